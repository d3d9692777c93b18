//! Loads the policy of a commit, or of the working tree.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use tracing::debug;

use super::gitleaks_ignore::GitleaksIgnore;
use super::limits::MAX_FILE_BYTES;
use super::parse::{parse, parse_leniently};
use super::tables::Config;
use crate::finding::Catalog;
use crate::fs::path::{RepoPath, working_tree_root};
use crate::git::{Blob, Oid, Repo};
use crate::secrets::CustomPattern;
use crate::{logging, text};

/// This is the name of the policy file, which is at the repository's root.
pub const FILE: &str = "steward.toml";

/// Returns whether `path` is the policy file, in any letter case.
pub fn is_policy_file(path: &RepoPath) -> bool {
    path.bytes().eq_ignore_ascii_case(FILE.as_bytes())
}

/// A `Policy` is everything that a repository's own files say about how to check it.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    /// This holds `steward.toml`, or the defaults if there is none.
    pub config: Config,
    /// This holds `.gitleaksignore`, or nothing if there is none.
    pub gitleaks_ignore: GitleaksIgnore,
    /// This is true if `steward.toml` exists.
    pub has_file: bool,
}

/// This says what happens when a policy file has a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Strictness {
    /// A mistake is an error.
    Strict,
    /// A mistake is skipped. This suits published history, which can no longer be fixed.
    Lenient,
}

impl Policy {
    /// Loads the policy of the working tree, or that of `HEAD` in a bare repository.
    pub fn on_disk(repo: &Repo, catalog: &Catalog, strictness: Strictness) -> Result<Self> {
        let Some(root) = repo.root() else {
            let tree = match repo.head()? {
                Some(head) => repo.tree_of(head)?,
                None => repo.empty_tree(),
            };
            return Self::in_tree(repo, catalog, tree, strictness, "HEAD");
        };

        let files = PolicyFiles {
            config: read_from_disk(repo, root, FILE)?,
            gitleaks_ignore: read_from_disk(repo, root, GitleaksIgnore::FILE)?,
            place: None,
        };
        files.parse(catalog, strictness)
    }

    /// Loads the policy of `tree`. An error names the tree as `place`.
    pub fn in_tree(
        repo: &Repo,
        catalog: &Catalog,
        tree: Oid,
        strictness: Strictness,
        place: &str,
    ) -> Result<Self> {
        let [config, gitleaks_ignore] = Self::blobs(repo, tree)?;
        let files = PolicyFiles {
            config: read_blob(repo, config)?,
            gitleaks_ignore: read_blob(repo, gitleaks_ignore)?,
            place: Some(place),
        };
        files.parse(catalog, strictness)
    }

    /// Returns the blobs of `steward.toml` and `.gitleaksignore`, in that order.
    ///
    /// Two trees with the same blobs have the same policy.
    pub fn blobs(repo: &Repo, tree: Oid) -> Result<[Option<Oid>; 2]> {
        Ok([
            find_in_tree(repo, tree, FILE)?,
            find_in_tree(repo, tree, GitleaksIgnore::FILE)?,
        ])
    }

    /// Returns the policy for a branch that was cut before this one was written.
    ///
    /// It is all of this policy but the counts, which describe the files of a later tree.
    pub fn for_older_branch(&self) -> Self {
        let mut policy = self.clone();
        policy.config.count.clear();
        policy.has_file = false;
        policy
    }

    /// Returns the policy for any other ref that has none of its own, such as a tag or `gh-pages`.
    ///
    /// It is this policy without its rules for messages and its builds, which are the project's habits.
    pub fn for_other_refs(&self) -> Self {
        let mut policy = self.for_older_branch();
        policy.config.commit = None;
        policy.config.build.clear();
        policy
    }
}

/// `PolicyFiles` are the contents of the files that make up a policy, where they exist.
struct PolicyFiles<'a> {
    config: Option<Vec<u8>>,
    gitleaks_ignore: Option<Vec<u8>>,
    /// This names the tree that the files are from. It is `None` for the working tree.
    place: Option<&'a str>,
}

impl PolicyFiles<'_> {
    fn parse(&self, catalog: &Catalog, strictness: Strictness) -> Result<Policy> {
        let has_file = self.config.is_some();
        if has_file {
            debug!("reading {}", self.describe(FILE));
        } else {
            debug!("there is no {}", self.describe(FILE));
        }

        let source = text::decode(self.gitleaks_ignore.as_deref().unwrap_or_default());
        let parsed = GitleaksIgnore::parse(&source);
        let gitleaks_ignore = match strictness {
            Strictness::Strict => parsed.with_context(|| self.describe(GitleaksIgnore::FILE))?,
            Strictness::Lenient => parsed.unwrap_or_default(),
        };

        let source = text::decode(self.config.as_deref().unwrap_or_default());
        let config = match strictness {
            Strictness::Strict => parse(&source, catalog).with_context(|| self.describe(FILE))?,
            Strictness::Lenient => parse_leniently(&source, catalog),
        };
        logging::mask_patterns(&config.secrets.pattern);

        Ok(Policy {
            config,
            gitleaks_ignore,
            has_file,
        })
    }

    /// Names one of the files for a message, as in "steward.toml in HEAD".
    fn describe(&self, file: &str) -> String {
        match self.place {
            Some(place) => format!("{file} in {place}"),
            None => file.to_owned(),
        }
    }
}

/// Returns the `[[secrets.pattern]]` tables of the working tree that holds `folder`.
///
/// This serves to redact text before any policy is loaded, or after loading has failed. So it opens
/// no repository, and returns what it can read.
pub fn custom_patterns_around(folder: &Path, catalog: &Catalog) -> Vec<CustomPattern> {
    let Some(root) = working_tree_root(folder) else {
        return Vec::new();
    };
    let Ok(Some(path)) = find_on_disk(root, FILE) else {
        return Vec::new();
    };
    // Opening a named pipe would wait for a writer.
    if !path.is_file() {
        return Vec::new();
    }

    let bytes = fs::File::open(path).and_then(read_bounded);
    let config = parse_leniently(&text::decode(&bytes.unwrap_or_default()), catalog);
    config.secrets.pattern
}

/// Makes the log mask what the patterns of the working tree at `folder` match.
///
/// An entry point calls this first, as it logs names and commands before it loads a policy.
pub fn mask_patterns_in_log(folder: &Path, catalog: &Catalog) {
    if logging::is_on() {
        logging::mask_patterns(&custom_patterns_around(folder, catalog));
    }
}

fn read_from_disk(repo: &Repo, root: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    if let Some(path) = find_on_disk(root, name)? {
        let bytes = fs::File::open(path).and_then(read_bounded);
        return bytes
            .map(Some)
            .with_context(|| format!("cannot read {name}"));
    }

    // A sparse checkout may leave the file out of the working tree, though it still applies.
    match repo.blob_outside_checkout(&RepoPath::new(name))? {
        Some(blob) => Ok(Some(repo.blob(blob)?)),
        None => Ok(None),
    }
}

fn read_blob(repo: &Repo, blob: Option<Oid>) -> Result<Option<Vec<u8>>> {
    let Some(blob) = blob else {
        return Ok(None);
    };
    match repo.open_blob(blob)? {
        Blob::Whole(bytes) => Ok(Some(bytes)),
        Blob::Stream(stream) => Ok(Some(read_bounded(stream)?)),
    }
}

/// Reads a file, but only as much of a huge one as shows that it is too large, even in UTF-16.
fn read_bounded(file: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(3 * MAX_FILE_BYTES as u64)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Returns the path of the file in `folder` that has `name` in any letter case.
///
/// A name in another letter case works on macOS and Windows, so steward makes it work everywhere.
pub fn find_on_disk(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let found: Vec<_> = entries
        .flatten()
        .filter(|entry| entry.file_name().eq_ignore_ascii_case(name))
        .collect();

    let entry = at_most_one(name, found, |entry| entry.file_name().display().to_string())?;
    Ok(entry.map(|entry| entry.path()))
}

/// Returns the blob of the file at the root of `tree` that has `name` in any letter case.
fn find_in_tree(repo: &Repo, tree: Oid, name: &str) -> Result<Option<Oid>> {
    let found = repo.root_files(tree, name)?;
    let Some(file) = at_most_one(name, found, |file| file.path.to_string())? else {
        return Ok(None);
    };
    if !file.is_link {
        return Ok(Some(file.blob));
    }

    // The blob of a symbolic link holds the path of its target.
    let target = repo.blob(file.blob)?;
    let target = RepoPath::new(target.strip_prefix(b"./").unwrap_or(&target));
    let Some(blob) = repo.blob_at(tree, &target)? else {
        bail!("{name} is a link to something that is not committed; commit the file itself");
    };
    Ok(Some(blob))
}

/// Returns the file that was `found` for `name`, or an error if it has several spellings.
fn at_most_one<T>(
    name: &str,
    mut found: Vec<T>,
    spelling: impl Fn(&T) -> String,
) -> Result<Option<T>> {
    if found.len() > 1 {
        let spellings: Vec<String> = found.iter().map(spelling).collect();
        bail!(
            "{} differ only in letter case; keep one, named {name}",
            spellings.join(" and ")
        );
    }
    Ok(found.pop())
}
