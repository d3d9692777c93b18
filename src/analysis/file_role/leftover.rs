//! Recognises the files that tools and slips leave behind, going by `rules/leftovers.toml`.

use std::sync::{LazyLock, OnceLock};

use anyhow::Result;
use globset::{Glob, GlobSet, GlobSetBuilder};
use regex::RegexSet;
use serde::Deserialize;

use crate::analysis::conventions::{self, WORDS};
use crate::analysis::file_set::{FileId, FileSet};
use crate::fs::path::RepoPath;

/// What a file is shows within this many bytes at its start.
const OPENING_BYTES: usize = 4096;

/// Jest and Vitest keep a test's snapshots in a folder of this name beside it.
const SNAPSHOT_FOLDER: &str = "__snapshots__";

static KINDS: LazyLock<Vec<Kind>> = LazyLock::new(|| {
    let data = include_str!("../../../rules/leftovers.toml");
    let kinds: Kinds = toml_edit::de::from_str(data).expect("the tests load the kinds");
    kinds.leftover
});

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Kinds {
    leftover: Vec<Kind>,
}

/// A `Kind` is one sort of leftover. `rules/leftovers.toml` describes each field.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Kind {
    evidence: String,
    names: Vec<String>,
    folders: Vec<String>,
    holding: Vec<String>,
    #[serde(skip)]
    compiled_names: OnceLock<GlobSet>,
    #[serde(skip)]
    compiled_holding: OnceLock<RegexSet>,
}

/// A `Leftover` says why a file is one that nobody means to commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leftover {
    /// These are the words for a report. They feed the fingerprint of `grove/orphan`.
    pub evidence: &'static str,
}

impl Leftover {
    /// Returns the kind of leftover that the file `id` is, if any.
    pub fn detect(files: &FileSet<'_>, id: FileId) -> Result<Option<Self>> {
        let path = files.path(id);
        if is_abandoned_snapshot(files, id)? {
            let evidence = "it is the snapshot of a test that is gone";
            return Ok(Some(Self { evidence }));
        }

        // A test's fixture may look like a leftover on purpose.
        let folder = path.parent();
        let is_among_samples = conventions::holds_samples(&folder);
        if is_among_samples && WORDS.forestry.fixtures.is_in(&folder.text()) {
            return Ok(None);
        }
        if is_file_managers_copy(files, path) {
            let evidence = "it is named as a file manager names a copy, and the original is there";
            return Ok(Some(Self { evidence }));
        }

        let lower = RepoPath::new(path.lower_text());
        for kind in KINDS.iter() {
            // An example or a test may keep some output in order to show or to parse it.
            let may_be_kept = is_among_samples && !kind.holding.is_empty();
            if !may_be_kept && kind.fits_path(&lower) && kind.fits_text(files, id)? {
                let evidence = &kind.evidence;
                return Ok(Some(Self { evidence }));
            }
        }
        Ok(None)
    }
}

impl Kind {
    fn fits_path(&self, lower: &RepoPath) -> bool {
        let names = self.compiled_names.get_or_init(|| {
            let mut set = GlobSetBuilder::new();
            for name in &self.names {
                set.add(Glob::new(name).expect("the tests compile every glob"));
            }
            set.build().expect("the tests compile every glob")
        });

        let is_listed = |name: &[u8]| self.folders.iter().any(|one| one.as_bytes() == name);
        names.is_match(&*lower.name()) || lower.components().rev().skip(1).any(is_listed)
    }

    fn fits_text(&self, files: &FileSet<'_>, id: FileId) -> Result<bool> {
        if self.holding.is_empty() {
            return Ok(true);
        }
        let holding = self
            .compiled_holding
            .get_or_init(|| RegexSet::new(&self.holding).expect("the tests compile them"));

        let text = files.text(id)?.unwrap_or_default();
        Ok(holding.is_match(&text[..text.floor_char_boundary(OPENING_BYTES)]))
    }
}

/// Returns whether the file is a snapshot whose own name or header names a test that is not there.
fn is_abandoned_snapshot(files: &FileSet<'_>, id: FileId) -> Result<bool> {
    let path = files.path(id);
    let name = path.name();
    let Some(test_name) = name.strip_suffix(".snap") else {
        return Ok(false);
    };

    let text = files.text(id)?.unwrap_or_default();
    let is_of_javascript = text.starts_with("// Jest") || text.starts_with("// Vitest");
    if is_of_javascript && path.parent().name() == SNAPSHOT_FOLDER {
        // A runner can be told to keep snapshots elsewhere, so the test may be in any folder.
        return Ok(files.named(test_name).is_empty());
    }
    Ok(false)
}

/// Returns whether `path` is like `feed copy.py`, `feed - Copy.py` or `feed (1).py`, beside `feed.py`.
fn is_file_managers_copy(files: &FileSet<'_>, path: &RepoPath) -> bool {
    let name = path.name();
    let Some((stem, extension)) = name.rsplit_once('.') else {
        return false;
    };

    let unnumbered = stem.trim_end_matches(|c: char| c.is_ascii_digit() || " ()".contains(c));
    let original = if let Some(rest) = unnumbered.strip_suffix(" - Copy") {
        rest
    } else if let Some(rest) = unnumbered.strip_suffix(" copy") {
        rest
    } else if stem.ends_with(')') && stem[unnumbered.len()..].starts_with(" (") {
        unnumbered
    } else {
        return false;
    };

    let original = format!("{original}.{extension}");
    files.find_in(&path.parent(), &original).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the evidence for the first of `files`.
    fn evidence(files: &[(&str, &str)]) -> Option<&'static str> {
        let set = FileSet::sample(files);
        let leftover = Leftover::detect(&set, set.id(files[0].0)).unwrap();
        leftover.map(|leftover| leftover.evidence)
    }

    #[test]
    fn a_kind_is_known_by_its_name() {
        let cases = [
            ("src/feed.py.orig", "a merge"),
            ("src/feed_REMOTE_4711.py", "a merge"),
            ("src/feed.py.bak.2", "backup"),
            ("src/feed.py.backup-0301", "backup"),
            ("src/#feed.py#", "backup"),
            ("tsconfig.tsbuildinfo", "compiled"),
            (".playwright-mcp/page.png", "its folder"),
            ("=1.2,<2", "a shell"),
            ("docs/.DS_Store", "a tool"),
            ("shop.iml", "settings"),
        ];
        for (path, expected) in cases {
            assert!(
                evidence(&[(path, "")]).unwrap().contains(expected),
                "{path}"
            );
        }

        for path in ["src/db.backup.sql", "db.backup.2", "=latest", "#notes"] {
            assert_eq!(evidence(&[(path, "")]), None, "{path}");
        }
    }

    #[test]
    fn output_is_known_by_its_text() {
        let cases = [
            ("coverage.json", r#"{"a.js": {"statementMap": {}}}"#),
            ("lcov.info", "TN:\nSF:a.js\n"),
            ("junit.xml", r#"<testsuite name="a" time="0.1">"#),
            ("out.txt", "==== test session starts ====\n"),
            ("2.0", "Requirement already satisfied: kit\n"),
        ];
        for (path, text) in cases {
            assert!(evidence(&[(path, text)]).is_some(), "{path}");
            assert_eq!(evidence(&[(path, "{}")]), None, "{path}");
        }
    }

    #[test]
    fn a_backup_beside_tests_is_a_leftover_and_one_among_fixtures_is_not() {
        assert!(evidence(&[("tests/test_a.py.bak", "")]).is_some());
        assert_eq!(evidence(&[("tests/fixtures/a.py.bak", "")]), None);
        assert_eq!(evidence(&[("tests/lcov.info", "SF:a.js")]), None);
    }

    #[test]
    fn a_copy_needs_its_original_and_a_snapshot_must_lack_its_test() {
        for copy in ["a copy.py", "a copy 2.py", "a - Copy.py", "a (1).py"] {
            assert!(evidence(&[(copy, ""), ("a.py", "")]).is_some(), "{copy}");
            assert_eq!(evidence(&[(copy, "")]), None, "{copy}");
        }

        let snapshot = ("test/__snapshots__/a.test.js.snap", "// Jest Snapshot v1");
        assert!(evidence(&[snapshot]).is_some());
        assert_eq!(evidence(&[snapshot, ("test/a.test.js", "")]), None);
    }
}
