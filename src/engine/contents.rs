//! One pass over file contents, shared by every check that reads them.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Read;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8};

use super::Part;
use crate::analysis::Analysis;
use crate::analysis::rules::{Rule, RuleSet};
use crate::checks::reading::{self, File, Reader, Spot};
use crate::fs::path::RepoPath;
use crate::git::{Blob, Oid, Repo};
use crate::parallel;
use crate::progress::Progress;
use crate::scope::{Kind, Scope, Step, Update};
use crate::text;

const WINDOW: usize = 4 << 20;
/// Longer than any secret with what marks it, so that one which straddles two windows is whole in one.
const OVERLAP: usize = 64 << 10;

/// A file as one policy reads it, with a digest of the enforced rules that are for it. Updates that read alike share the
/// index of the first of them.
type Key = (usize, RepoPath, Oid, String);

pub struct Contents<'a, 'r> {
    pub repo: &'a Repo,
    analysis: &'a Analysis<'r>,
    scope: &'a Scope,
    readers: Vec<Vec<&'static dyn Reader>>,
    reads_like: Vec<usize>,
    /// Each update's rules, where a reader needs them.
    rule_sets: Vec<Option<Arc<RuleSet<'r>>>>,
    /// None for a file that could not be read.
    spots: Mutex<HashMap<Key, Option<Arc<[Spot]>>>>,
    unread: Vec<String>,
}

impl<'a, 'r> Contents<'a, 'r> {
    /// Reads every changed file of `steps`, each version once.
    pub fn read(
        repo: &'a Repo,
        scope: &'a Scope,
        analysis: &'a Analysis<'r>,
        parts: &[Part],
        steps: &[Step],
    ) -> Self {
        let updates = 0..scope.updates.len();
        let mut firsts = HashMap::new();
        let manner = |index: usize| {
            (
                Arc::as_ptr(&scope.updates[index].policy),
                parts
                    .iter()
                    .map(|part| part.active[index])
                    .collect::<Vec<_>>(),
            )
        };
        let mut contents = Self {
            repo,
            analysis,
            scope,
            reads_like: updates
                .clone()
                .map(|index| *firsts.entry(manner(index)).or_insert(index))
                .collect(),
            readers: updates
                .map(|index| {
                    parts
                        .iter()
                        .filter(|part| part.active[index])
                        .filter_map(|part| part.check.reader())
                        .collect()
                })
                .collect(),
            rule_sets: Vec::new(),
            spots: Mutex::default(),
            unread: Vec::new(),
        };
        let rule_set = |(update, readers): (&Update, &Vec<&dyn Reader>)| {
            update
                .tree
                .filter(|_| readers.iter().any(|reader| reader.needs_rules()))
                .map(|_| analysis.joint_rules(update.rule_trees()))
        };
        contents.rule_sets = scope
            .updates
            .iter()
            .zip(&contents.readers)
            .map(rule_set)
            .collect();
        // The versions of one path are stored as differences from each other, so reading them together is faster.
        let mut seen = HashSet::new();
        let changed: Vec<_> = steps
            .iter()
            .rev()
            .flat_map(|step| step.changes.iter().map(|change| (step.update, change)))
            .collect();
        let is_read = |update: usize| !contents.readers[update].is_empty();
        repo.prefetch(
            changed
                .iter()
                .filter(|(update, _)| is_read(*update))
                .map(|(_, change)| change.blob),
        );
        let mut keys = parallel::map(&changed, |(update, change)| {
            (*update, contents.key(*update, &change.path, change.blob))
        });
        keys.retain(|(_, key)| seen.insert(key.clone()));
        keys.sort_by(|(_, a), (_, b)| a.1.cmp(&b.1));
        let progress = Progress::start("files read", Some(keys.len()));
        let read = parallel::map(&keys, |(update, key)| {
            progress.advance();
            contents.scan(*update, key)
        });
        let mut spots = HashMap::with_capacity(keys.len());
        for ((_, key), read) in keys.into_iter().zip(read) {
            let why = |error| {
                let failure = repo.fetch_failure().filter(|_| !repo.has(key.2));
                failure.unwrap_or_else(|| format!("cannot read {}: {error:#}", key.1))
            };
            contents.unread.extend(read.as_ref().err().map(why));
            spots.insert(key, read.ok());
        }
        Self {
            spots: Mutex::new(spots),
            ..contents
        }
    }

    /// Rules that cannot be read leave their own check incomplete, when it reads them in turn.
    fn rules(&self, update: usize, path: &RepoPath) -> Vec<Arc<Rule>> {
        self.rule_sets[update]
            .as_ref()
            .and_then(|rule_set| rule_set.governing(path).ok())
            .unwrap_or_default()
    }

    fn key(&self, update: usize, path: &RepoPath, blob: Oid) -> Key {
        let rules = self.rules(update, path);
        let digest = (!rules.is_empty()).then(|| {
            text::digest(
                rules
                    .iter()
                    .flat_map(|rule| [rule.path.bytes(), rule.text.as_bytes()]),
            )
        });
        (
            self.reads_like[update],
            path.clone(),
            blob,
            digest.unwrap_or_default(),
        )
    }

    fn memo(&self) -> MutexGuard<'_, HashMap<Key, Option<Arc<[Spot]>>>> {
        self.spots.lock().expect("no panic holds the lock")
    }

    /// What the readers see in a file. An old version that cannot be read excuses nothing.
    pub fn spots(&self, update: usize, path: &RepoPath, blob: Oid) -> Arc<[Spot]> {
        let key = self.key(update, path, blob);
        let known = self.memo().get(&key).cloned();
        let spots = known.unwrap_or_else(|| {
            let spots = self.scan(update, &key).ok();
            self.memo().insert(key, spots.clone());
            spots
        });
        spots.unwrap_or_default()
    }

    pub fn readers(&self, update: usize) -> &[&'static dyn Reader] {
        &self.readers[update]
    }

    pub fn unread(&self) -> Vec<String> {
        self.unread
            .iter()
            .cloned()
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    pub fn secret_values(&self) -> BTreeSet<Vec<u8>> {
        self.memo()
            .values()
            .flatten()
            .flat_map(|spots| spots.iter())
            .map(|spot| spot.evidence.value.clone())
            .collect()
    }

    fn scan(&self, update: usize, (_, path, blob, digest): &Key) -> Result<Arc<[Spot]>> {
        if self.readers[update].is_empty() {
            return Ok(Arc::default());
        }
        let config = self.scope.updates[update].config();
        let rules = &if digest.is_empty() {
            Vec::new()
        } else {
            self.rules(update, path)
        };
        let mut spots = Vec::new();
        let mut read = |file: &File<'_>, first_line: usize, owned: std::ops::Range<usize>| {
            for (index, reader) in self.readers[update].iter().enumerate() {
                let mut hits = reader.read(file, config);
                hits.retain(|hit| owned.contains(&hit.span.start));
                spots.extend(reading::locate(file, index, hits, first_line));
            }
        };
        match self.repo.open_blob(*blob)? {
            Blob::Whole(bytes) => {
                if self.scope.full_scan && self.scope.kind != Kind::History {
                    self.analysis.keep(path, *blob, &bytes);
                }
                let file = File {
                    path: Some(path),
                    text: &bytes,
                    undecoded: None,
                    rules,
                };
                match Encoding::for_bom(&bytes) {
                    None => read(&file, 1, 0..usize::MAX),
                    Some((encoding, mark)) if encoding == UTF_8 => read(
                        &File {
                            text: &bytes[mark..],
                            ..file
                        },
                        1,
                        0..usize::MAX,
                    ),
                    Some(_) => read(
                        &File {
                            text: text::decode(&bytes).as_bytes(),
                            undecoded: Some(&bytes),
                            ..file
                        },
                        1,
                        0..usize::MAX,
                    ),
                }
            }
            Blob::Stream(mut stream) => {
                let (mut window, mut first_line, mut owned_from) =
                    (Vec::with_capacity(WINDOW), 1, 0);
                loop {
                    stream
                        .by_ref()
                        .take((WINDOW - window.len()) as u64)
                        .read_to_end(&mut window)?;
                    let is_last = window.len() < WINDOW;
                    let owned_to = if is_last {
                        usize::MAX
                    } else {
                        WINDOW - OVERLAP
                    };
                    read(
                        &File {
                            path: Some(path),
                            text: &window,
                            undecoded: None,
                            rules,
                        },
                        first_line,
                        owned_from..owned_to,
                    );
                    if is_last {
                        break;
                    }
                    first_line += text::line_at(&window, WINDOW - 2 * OVERLAP) - 1;
                    window.drain(..WINDOW - 2 * OVERLAP);
                    owned_from = OVERLAP;
                }
            }
        }
        Ok(once_for_each_secret(spots))
    }
}

/// A secret that a file repeats is one finding, at the first place where it is gravest and not waived.
fn once_for_each_secret(spots: Vec<Spot>) -> Arc<[Spot]> {
    if spots.is_empty() {
        return Arc::default();
    }
    let mut kept: Vec<Spot> = Vec::new();
    let mut places = HashMap::new();
    for spot in spots {
        let place = if spot.evidence.value.is_empty() {
            kept.len()
        } else {
            *places
                .entry(spot.content_hash.clone())
                .or_insert(kept.len())
        };
        match kept.get_mut(place) {
            Some(first)
                if (
                    spot.waiver == crate::checks::outcome::Waiver::None,
                    spot.finding.severity,
                ) > (
                    first.waiver == crate::checks::outcome::Waiver::None,
                    first.finding.severity,
                ) =>
            {
                *first = spot
            }
            Some(_) => {}
            None => kept.push(spot),
        }
    }
    kept.into()
}
