//! Lists the words that a change stops declaring. This reads only the files that the change touches.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::code_lines::CodeLine;
use super::name::spellings_of;
use super::word_search::{offset_in, words_of};
use super::{components, declarations, tasks};
use crate::analysis::conventions;
use crate::analysis::file_kind::{FileKind, with_text};
use crate::analysis::tip::Tip;
use crate::git::{Change, Oid, Repo};
use crate::parallel;

/// A page may have been written during the change. This many of its commits are looked at for that.
const MAX_COMMITS_OF_CHANGE: usize = 50;

/// Returns each spelling of the words that some file declared before the change, and does not now.
pub fn lost_words(tip: &Tip<'_>) -> Result<BTreeSet<String>> {
    if tip.is_unchanged() {
        return Ok(BTreeSet::new());
    }

    let repo = tip.tree.repo();
    let mut old_files = Vec::new();
    let mut seen = HashSet::new();
    for tree in earlier_trees(tip)? {
        for file in repo.changes(tree, &[tip.tree.id])? {
            if may_declare(&file) && seen.insert((file.path.clone(), file.blob)) {
                old_files.push(file);
            }
        }
    }

    // These are the files that the change replaces, so a partial clone fetches little.
    repo.prefetch(old_files.iter().map(|file| file.blob));

    let lost = parallel::try_map(&old_files, |file| lost_from(repo, file))?;
    Ok(lost.into_iter().flatten().collect())
}

/// Returns the trees in which a page of the tip may have been true: the published ones, and those of
/// the change's own commits if it touches a page.
fn earlier_trees(tip: &Tip<'_>) -> Result<Vec<Oid>> {
    let mut trees: Vec<Oid> = tip.bases.iter().map(|base| base.id).collect();
    if tip.touched()?.iter().any(conventions::is_markdown) {
        let commits = tip.update.commits.iter().rev().take(MAX_COMMITS_OF_CHANGE);
        trees.extend(commits.map(|commit| commit.tree));
    }
    Ok(trees)
}

fn may_declare(file: &Change) -> bool {
    let path = &file.path;
    let is_listing = components::is_definition(path) || tasks::runner_of(path).is_some();
    !file.is_link && (is_listing || FileKind::of(path).is_some())
}

/// Returns the words that the old version `file` declares, and the tip's version does not.
fn lost_from(repo: &Repo, file: &Change) -> Result<Vec<String>> {
    let read = |blob| with_text(repo, blob, str::to_owned);
    let old_text = read(file.blob)?.unwrap_or_default();
    let new_text = match file.before.first() {
        Some(&blob) => read(blob)?,
        None => None,
    };

    let mut listed = declarations::listed(&file.path, &old_text);
    if let Some(new_text) = &new_text {
        let still_listed: HashSet<_> = declarations::listed(&file.path, new_text)
            .into_iter()
            .collect();
        listed.retain(|name| !still_listed.contains(name));
    }
    let mut lost: Vec<String> = listed.into_iter().map(|name| name.text).collect();

    if let Some(kind) = FileKind::of(&file.path) {
        let words = undeclared_words(kind, &old_text, &new_text.unwrap_or_default());
        lost.extend(words.into_iter().flat_map(spellings_of));
    }
    Ok(lost)
}

/// Returns the words that a line of `old` declares, unless `new` has that line or declares them too.
fn undeclared_words<'t>(kind: FileKind, old: &'t str, new: &str) -> HashSet<&'t str> {
    let mut words = declared_on_own_lines(kind, old, new);
    if !words.is_empty() {
        let redeclared = declared_on_own_lines(kind, new, old);
        words.retain(|word| !redeclared.contains(word));
    }
    words
}

/// Returns the words that `text` declares on the lines that `other` lacks.
fn declared_on_own_lines<'t>(kind: FileKind, text: &'t str, other: &str) -> HashSet<&'t str> {
    let other_lines: foldhash::HashSet<&str> = other.lines().collect();

    let mut declared = HashSet::new();
    for line in text.lines().filter(|line| !other_lines.contains(line)) {
        for (_, word) in words_of(line) {
            let offset = offset_in(text, word);
            if !declared.contains(word)
                && declarations::declares_word(kind, &CodeLine::around(text, offset, word))
            {
                declared.insert(word);
            }
        }
    }
    declared
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_declaration_that_the_edit_takes_away_is_lost() {
        let old = "def load(a):\n    call_it()\ndef save(a):\n    pass\ndef keep():\n    pass\n";
        let new = "def load(a, b):\n    pass\ndef keep():\n    pass\n";

        assert_eq!(
            undeclared_words(FileKind::Source, old, new),
            ["save"].into()
        );
    }
}
