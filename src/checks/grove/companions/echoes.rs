//! Finds the companions that used to get each new value of a source or each new file of a folder, and lack this one.
//!
//! A companion is first tested against the files as they are, which is cheap. Only then are the
//! source's earlier versions read.

use std::collections::BTreeMap;

use anyhow::Result;

use super::entries::{self, Entries, Slot, Vocabulary, Word};
use super::miss::{Lag, Miss, Record};
use super::past::{MergedChange, Past, common_files};
use super::subject::Subject;
use crate::analysis::file_kind::FileKind;
use crate::analysis::versions;
use crate::checks::grove::copies::{CodeFamily, without_inline_tests};
use crate::fs::path::RepoPath;
use crate::git::Change;
use crate::secrets::Redactor;
use crate::text::line_number_at;

/// Precedents are looked for in this many of a source's latest changes.
const MAX_SOURCE_CHANGES: usize = 40;
/// Only this many of the latest precedents count.
const MAX_PRECEDENTS: usize = 10;

/// A companion must have followed in the latest precedent, in this many, and in this share of all.
const MIN_FOLLOWED: usize = 3;
const MIN_FOLLOWED_PERCENT: usize = 75;

/// A companion lists a folder's files if it has this many of them, and this share.
const MIN_SIBLINGS: usize = 4;
const MIN_LISTED_PERCENT: usize = 85;

/// An edit that has new words in more slots is a rewrite.
const MAX_SLOTS: usize = 200;

/// A `Precedent` is an earlier change like this one, with the words that it brought.
struct Precedent<'p> {
    change: &'p MergedChange,
    words: Vec<Word>,
}

/// Returns the companions that keep a value which the change replaces in the file `source`.
pub fn of_edit(subject: &Subject<'_, '_>, source: &Change) -> Result<Vec<Miss>> {
    let past = &subject.past;
    let earlier: Vec<_> = past
        .writing(&source.path)
        .take(MAX_SOURCE_CHANGES)
        .collect();
    let companions = subject.untouched(common_files(&earlier, MIN_FOLLOWED).into_keys())?;
    if companions.is_empty() {
        return Ok(Vec::new());
    }
    let Some((old, new)) = past.texts(source)? else {
        return Ok(Vec::new());
    };

    let slots = entries::new_entries(&Vocabulary::of(&old), without_inline_tests(&new));
    if slots.len() > MAX_SLOTS {
        return Ok(Vec::new());
    }

    let edit = SourceEdit {
        subject,
        path: &source.path,
        new_words: Vocabulary::of(&new),
        new,
    };
    let mut lags = Vec::new();
    for (slot, entries) in &slots {
        let siblings = slot.words_near(&old, entries.line);
        for companion in &companions {
            let words = past.vocabulary(companion.blob)?;
            if entries.words.iter().any(|word| words.has(word)) {
                continue;
            }

            let Some(value) = edit.stale_value(entries, &siblings, &words) else {
                continue;
            };
            let lag = edit.value_lag(value, entries, &companion.path)?;
            if !edit.may_be_secret(entries) {
                lags.push((slot, &companion.path, lag));
            }
        }
    }
    if lags.is_empty() {
        return Ok(Vec::new());
    }

    let precedents = precedents_by_slot(past, &source.path, &earlier)?;
    let mut misses = Vec::new();
    for (slot, companion, lag) in lags {
        let precedents = precedents.get(slot).map_or(&[][..], Vec::as_slice);
        if let Some(record) = record_of(past, companion, precedents)? {
            misses.push(Miss {
                companion: companion.clone(),
                source: source.path.clone(),
                lag,
                record,
            });
        }
    }
    Ok(misses)
}

/// Returns the companions that list the files which match `pattern`, and lack the `added` ones.
pub fn of_new_files(
    subject: &Subject<'_, '_>,
    pattern: &str,
    added: &[&RepoPath],
) -> Result<Vec<Miss>> {
    let past = &subject.past;
    let names = member_names(pattern, added.iter().copied());

    let mut precedents = Vec::new();
    for change in &past.changes {
        let added = change.files.values().filter(|file| file.before.is_empty());
        let words = member_names(pattern, added.map(|file| &file.path));
        if !words.is_empty() && precedents.len() < MAX_PRECEDENTS {
            precedents.push(Precedent { change, words });
        }
    }

    let earlier: Vec<_> = precedents.iter().map(|one| one.change).collect();
    let mut companions = subject.untouched(common_files(&earlier, MIN_FOLLOWED).into_keys())?;
    companions.retain(|file| can_be_list(&file.path));
    if companions.is_empty() {
        return Ok(Vec::new());
    }

    let older_files = subject.tip.bases[0].files()?;
    let siblings = member_names(pattern, older_files.iter().map(|file| &file.path));

    let mut misses = Vec::new();
    for companion in companions {
        let words = past.vocabulary(companion.blob)?;
        if names.iter().any(|name| words.has(name)) || !has_most(&words, &siblings) {
            continue;
        }
        if let Some(record) = record_of(past, &companion.path, &precedents)? {
            misses.push(Miss {
                companion: companion.path,
                source: added[0].clone(),
                lag: name_lag(&names),
                record,
            });
        }
    }
    Ok(misses)
}

/// `SourceEdit` is the file that the change edits.
struct SourceEdit<'a, 's, 'r> {
    subject: &'a Subject<'s, 'r>,
    path: &'a RepoPath,
    new: String,
    new_words: Vocabulary,
}

impl SourceEdit<'_, '_, '_> {
    /// Returns the pinned value that `entries` replace, if the `companion` still has it.
    fn stale_value<'w>(
        &self,
        entries: &Entries,
        siblings: &'w [Word],
        companion: &Vocabulary,
    ) -> Option<&'w Word> {
        let old = siblings.first()?;
        let is_replaced = !self.new_words.has(old) && is_pin(old) && is_pin(&entries.words[0]);
        if !is_replaced || !companion.has(old) {
            return None;
        }

        // A bot raises each pin in a change of its own, and `drift/version` looks after releases.
        let is_cared_for = self.subject.is_by_bots() || self.declares_version(entries.line);
        (!is_cared_for).then_some(old)
    }

    fn declares_version(&self, line: usize) -> bool {
        let declarations = versions::declarations(self.path, &self.new);
        let line_of = |offset| line_number_at(self.new.as_bytes(), offset);
        declarations
            .iter()
            .any(|one| line_of(one.span.start) == line)
    }

    fn value_lag(&self, old: &Word, entries: &Entries, companion: &RepoPath) -> Result<Lag> {
        let text = self
            .subject
            .tip
            .tree
            .text_at(companion)?
            .unwrap_or_default();
        Ok(Lag::Value {
            old: abridged(old),
            new: abridged(&entries.words[0]),
            line: entries::line_with(&text, old),
        })
    }

    /// Returns whether the line of `entries` may hold a secret, of which a word must not be quoted.
    fn may_be_secret(&self, entries: &Entries) -> bool {
        let line = self.new.lines().nth(entries.line - 1).unwrap_or_default();
        Redactor::default().redact(line) != line
    }
}

/// Returns whether `word` is a version or a commit's id. A plain number is more often a count.
fn is_pin(word: &Word) -> bool {
    let text = &word.text;
    let is_id = text.len() == 40 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id || text.contains('.')
}

/// Returns a version as it is, and the start of a commit's id.
fn abridged(pin: &Word) -> String {
    if pin.text.contains('.') {
        return pin.text.clone();
    }
    pin.text.chars().take(10).collect()
}

/// Returns whether a name that the file at `path` lacks would go unnoticed.
///
/// Code that lacks a name which it needs fails to build or to pass its tests.
fn can_be_list(path: &RepoPath) -> bool {
    let is_settings = path.lower_stem() == "config" && path.parent().name().starts_with('.');
    is_settings || (CodeFamily::of(path).is_none() && FileKind::of(path) != Some(FileKind::Test))
}

fn has_most(words: &Vocabulary, siblings: &[Word]) -> bool {
    let listed = siblings.iter().filter(|word| words.has(word)).count();
    listed >= MIN_SIBLINGS && listed * 100 >= siblings.len() * MIN_LISTED_PERCENT
}

fn name_lag(words: &[Word]) -> Lag {
    let mut names: Vec<String> = words.iter().map(|word| word.text.clone()).collect();
    names.sort_unstable();
    names.dedup();
    Lag::Names(names)
}

/// Returns the names of those of `paths` that match `pattern`.
fn member_names<'p>(pattern: &str, paths: impl Iterator<Item = &'p RepoPath>) -> Vec<Word> {
    let (folder, _) = pattern.split_once('*').unwrap_or_default();
    let members = paths
        .filter(|path| path.bytes().starts_with(folder.as_bytes()))
        .filter_map(entries::as_member);
    members
        .filter(|(kind, _)| kind == pattern)
        .map(|(_, name)| name)
        .collect()
}

/// Returns the `earlier` changes that brought new words into each slot of `source`.
fn precedents_by_slot<'p>(
    past: &Past<'_>,
    source: &RepoPath,
    earlier: &[&'p MergedChange],
) -> Result<BTreeMap<Slot, Vec<Precedent<'p>>>> {
    let mut by_slot: BTreeMap<Slot, Vec<Precedent<'p>>> = BTreeMap::new();
    for &change in earlier {
        let Some((old, new)) = past.texts(&change.files[source])? else {
            continue;
        };
        for (slot, Entries { words, .. }) in entries::new_entries(&Vocabulary::of(&old), &new) {
            let precedents = by_slot.entry(slot).or_default();
            if precedents.len() < MAX_PRECEDENTS {
                precedents.push(Precedent { change, words });
            }
        }
    }
    Ok(by_slot)
}

/// Returns how often `companion` got a word of the `precedents`, if it nearly always did.
fn record_of(
    past: &Past<'_>,
    companion: &RepoPath,
    precedents: &[Precedent<'_>],
) -> Result<Option<Record>> {
    let mut followed = Vec::new();
    for precedent in precedents {
        if is_echoed(past, companion, precedent)? {
            followed.push(precedent.change);
        } else if followed.is_empty() {
            // It missed the latest one too, so the habit may have ended.
            return Ok(None);
        }
    }

    let is_habit = followed.len() >= MIN_FOLLOWED
        && followed.len() * 100 >= precedents.len() * MIN_FOLLOWED_PERCENT;
    Ok(is_habit.then(|| Record::new(&followed, precedents.len())))
}

fn is_echoed(past: &Past<'_>, companion: &RepoPath, precedent: &Precedent<'_>) -> Result<bool> {
    let Some(file) = precedent.change.files.get(companion) else {
        return Ok(false);
    };
    let Some(&before) = file.before.first() else {
        return Ok(false);
    };

    let old = past.vocabulary(before)?;
    let new = past.vocabulary(file.blob)?;
    Ok(precedent
        .words
        .iter()
        .any(|word| new.has(word) && !old.has(word)))
}
