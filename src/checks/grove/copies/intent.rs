//! Tells the code that is meant to repeat other code.

use anyhow::Result;
use foldhash::HashSet;

use crate::analysis::conventions;
use crate::analysis::file_kind::FileKind;
use crate::analysis::frameworks::MANIFESTS;
use crate::analysis::inventory::{places, plugins};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

/// A folder with one of these words in its name holds code that is built, frozen, for show or run alone.
#[rustfmt::skip]
const UNSHARED_FOLDERS: [&str; 16] = [
    "migrations", "migrate", "alembic", "dist", "generated", "i18n", "l10n", "locales", "translations", "bench", "benches",
    "benchmarks", "tutorial", "tutorials", "snippets", "workflows",
];

/// A file with one of these words in its name stands in for another, or is a tool's output.
const UNSHARED_NAMES: [&str; 7] = ["mock", "mocks", "stories", "min", "bundle", "pb", "pb2"];

/// Files whose names differ only by these words are editions of one thing.
#[rustfmt::skip]
const EDITION_WORDS: [&str; 15] = [
    "unix", "windows", "win", "linux", "darwin", "macos", "posix", "wasm", "ios", "android", "native", "web", "browser", "async",
    "sync",
];

/// A comment with one of these phrases says that its author knows of the repetition.
#[rustfmt::skip]
const ADMISSIONS: [&str; 14] = [
    "in-sync", "copied-from", "copy-of", "adapted-from", "ported-from", "mirrors", "mirror", "duplicated", "vendored", "same-as",
    "mirrored", "mirroring", "standalone", "self-contained",
];

/// An admission counts this many lines above a block, and in this many at the top of its file.
const ADMISSION_LINES: usize = 20;

/// Besides a manifest, a file of one of these names shows that its folder is shipped alone.
const BUNDLE_MARKS: [&str; 2] = ["Dockerfile", "manifest.json"];

/// This many files of one name are a family, in which each has the same job.
const MIN_FAMILY: usize = 3;

/// Returns whether the file at `path` is the project's own working code, going by the path.
pub fn is_working_code(path: &RepoPath) -> bool {
    let has_any = |text: &str, list: &[&str]| {
        conventions::words(text).any(|word| list.contains(&word.as_str()))
    };

    FileKind::of(path) == Some(FileKind::Source)
        && !conventions::is_retired(path)
        && !conventions::is_template_name(&path.name())
        && !has_any(&path.parent().text(), &UNSHARED_FOLDERS)
        && !has_any(&path.name(), &UNSHARED_NAMES)
        && !conventions::words(&path.name()).any(|word| word == "test" || word == "spec")
}

/// Returns whether `path` is among scripts, each of which carries the small helpers that it needs.
pub fn is_standalone_script(path: &RepoPath) -> bool {
    let folder = path.parent().lower_name();
    conventions::WORDS.forestry.script_folders.has(&folder)
}

/// `Layout` tells from the places of two files whether they are meant to be alike.
pub struct Layout<'a, 'r> {
    tree: &'a Tree<'r>,
    /// These are the folders of packages, skills and plugins. Each is shipped alone.
    bundles: HashSet<RepoPath>,
}

impl<'a, 'r> Layout<'a, 'r> {
    /// Reads the layout of `tree`.
    pub fn read(tree: &'a Tree<'r>) -> Result<Self> {
        let mut bundles = HashSet::default();
        for file in tree.files()?.iter() {
            bundles.extend(plugins::root_of(&file.path));
            let name = file.path.name();
            let is_manifest = MANIFESTS.contains(&&*name) || BUNDLE_MARKS.contains(&&*name);
            if is_manifest || places::is_skill_file(&file.path) {
                bundles.insert(file.path.parent());
            }
        }
        Ok(Self { tree, bundles })
    }

    /// Returns whether two files are editions of one thing, members of a family, or shipped apart.
    pub fn are_alike_by_design(&self, copy: &RepoPath, original: &RepoPath) -> Result<bool> {
        if copy == original {
            return Ok(false);
        }
        if edition_of(copy) == edition_of(original)
            || self.bundle_of(copy) != self.bundle_of(original)
        {
            return Ok(true);
        }
        Ok(copy.name() == original.name() && is_in_family(self.tree, copy, original)?)
    }

    fn bundle_of(&self, path: &RepoPath) -> Option<RepoPath> {
        let folders = path.folders().map(RepoPath::new);
        folders
            .filter(|folder| self.bundles.contains(folder))
            .last()
    }
}

/// Returns whether `text` admits to a repetition at its top, or in or just above these `lines`.
pub fn admits_repetition(text: &str, [first, last]: [usize; 2]) -> bool {
    let lines = text
        .lines()
        .take(last)
        .skip(first.saturating_sub(ADMISSION_LINES + 1));
    let comments = lines.filter(|line| line.trim_start().starts_with(['#', '/', '*', '"']));

    // The lines of a docstring have no mark of their own.
    let top = text
        .lines()
        .take(ADMISSION_LINES.min(first.saturating_sub(1)));
    top.chain(comments).any(|comment| {
        let slug = conventions::slug(comment);
        ADMISSIONS
            .iter()
            .any(|phrase| conventions::has_phrase(&slug, phrase))
    })
}

/// Returns the words of `path` without its extension, its platform and its version.
fn edition_of(path: &RepoPath) -> Vec<String> {
    let mut words: Vec<String> = conventions::words(&path.text()).collect();
    words.pop();
    words.retain(|word| !EDITION_WORDS.contains(&word.as_str()) && !conventions::has_version(word));
    words
}

/// Returns whether two files of one name are in sibling folders, and a third sibling has one too.
fn is_in_family(tree: &Tree<'_>, copy: &RepoPath, original: &RepoPath) -> Result<bool> {
    let home = copy.parent().parent();
    if home != original.parent().parent() {
        return Ok(false);
    }

    let namesakes = tree.paths_ending_with(&copy.name())?;
    let siblings = namesakes
        .iter()
        .filter(|path| path.parent().parent() == home);
    Ok(siblings.count() >= MIN_FAMILY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_samples_and_frozen_code_are_not_working_code() {
        for path in [
            "src/cart.test.ts",
            "tests/cart.py",
            "examples/cart.rs",
            "vendor/kit/cart.go",
            "db/migrations/002_cart.py",
            "old/cart.py",
            "web/cart.min.js",
        ] {
            assert!(!is_working_code(&RepoPath::new(path)), "{path}");
        }
        assert!(is_working_code(&RepoPath::new("src/cart.py")));
    }

    #[test]
    fn a_platform_a_version_or_an_extension_makes_an_edition() {
        let edition = |path| edition_of(&RepoPath::new(path));

        assert_eq!(edition("os/pty_unix.go"), edition("os/pty_windows.go"));
        assert_eq!(edition("api/v1/cart.ts"), edition("api/v2/cart.js"));
        assert_ne!(edition("src/cart.py"), edition("src/order.py"));
    }
}
