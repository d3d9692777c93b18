//! Finding the policy of a commit, or of the working tree.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::parse::{LARGEST, parse, parse_leniently};
use super::{Config, GitleaksIgnore};
use crate::finding::Catalog;
use crate::fs::path::RepoPath;
use crate::git::{Blob, Oid, Repo};
use crate::text;

pub const FILE: &str = "steward.toml";

#[derive(Clone, Default)]
pub struct Policy {
    pub config: Config,
    pub gitleaks_ignore: GitleaksIgnore,
    pub has_file: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reading {
    /// A mistake is an error.
    Strict,
    /// For published history, where a mistake can no longer be mended.
    Lenient,
}

impl Policy {
    pub fn on_disk(repo: &Repo, catalog: &Catalog, reading: Reading) -> Result<Self> {
        let Some(root) = repo.root() else {
            let tree = repo
                .head()?
                .map_or(Ok(repo.empty_tree()), |head| repo.tree_of(head))?;
            return Self::in_tree(repo, catalog, tree, reading, "HEAD");
        };
        let read = |name| match find_on_disk(root, name)? {
            Some(path) => fs::File::open(&path)
                .and_then(bounded)
                .map(Some)
                .with_context(|| format!("cannot read {name}")),
            None => repo
                .left_out(&RepoPath::new(name))?
                .map(|blob| repo.blob(blob))
                .transpose(),
        };
        Self::from_files(
            catalog,
            read(FILE)?,
            read(GitleaksIgnore::FILE)?,
            reading,
            "",
        )
    }

    /// `place` says which tree this is, for an error.
    pub fn in_tree(
        repo: &Repo,
        catalog: &Catalog,
        tree: Oid,
        reading: Reading,
        place: &str,
    ) -> Result<Self> {
        let read = |blob| -> Result<_> {
            Ok(match repo.open_blob(blob)? {
                Blob::Whole(bytes) => bytes,
                Blob::Stream(stream) => bounded(stream)?,
            })
        };
        let [config, ignore] = Self::blobs(repo, tree)?.map(|blob| blob.map(read).transpose());
        Self::from_files(catalog, config?, ignore?, reading, &format!(" in {place}"))
    }

    /// Two trees with the same blobs have the same policy.
    pub fn blobs(repo: &Repo, tree: Oid) -> Result<[Option<Oid>; 2]> {
        Ok([
            find_in_tree(repo, tree, FILE)?,
            find_in_tree(repo, tree, GitleaksIgnore::FILE)?,
        ])
    }

    fn from_files(
        catalog: &Catalog,
        config: Option<Vec<u8>>,
        ignore: Option<Vec<u8>>,
        reading: Reading,
        place: &str,
    ) -> Result<Self> {
        let [source, ignore] =
            [&config, &ignore].map(|bytes| text::decode(bytes.as_deref().unwrap_or_default()));
        let is_strict = reading == Reading::Strict;
        let gitleaks_ignore = GitleaksIgnore::parse(&ignore).or_else(|fault| match is_strict {
            true => Err(fault.context(format!("{}{place}", GitleaksIgnore::FILE))),
            false => Ok(GitleaksIgnore::default()),
        })?;
        Ok(Self {
            config: if is_strict {
                parse(&source, catalog).with_context(|| format!("{FILE}{place}"))?
            } else {
                parse_leniently(&source, catalog)
            },
            gitleaks_ignore,
            has_file: config.is_some(),
        })
    }

    /// For a ref that has no policy of its own: the defaults, with these branches and allowances.
    pub fn for_other_refs(&self) -> Self {
        let Config {
            branch,
            allow,
            push,
            ..
        } = self.config.clone();
        Self {
            config: Config {
                branch,
                allow,
                push,
                ..Config::default()
            },
            gitleaks_ignore: self.gitleaks_ignore.clone(),
            has_file: false,
        }
    }
}

/// Of a huge file, enough to show that it is, even in UTF-16.
fn bounded(file: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.take(3 * LARGEST as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// A name typed in another letter case works on macOS and Windows, so it works everywhere.
fn pick<T>(name: &str, mut found: Vec<(String, T)>) -> Result<Option<T>> {
    if found.len() > 1 {
        let names: Vec<_> = found.into_iter().map(|(name, _)| name).collect();
        bail!(
            "{} differ only in letter case; keep one, named {name}",
            names.join(" and ")
        );
    }
    Ok(found.pop().map(|(_, found)| found))
}

pub fn find_on_disk(folder: &Path, name: &str) -> Result<Option<PathBuf>> {
    let entries = fs::read_dir(folder)
        .with_context(|| format!("cannot read {}", folder.display()))?
        .flatten();
    let named = entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name));
    pick(
        name,
        named
            .map(|entry| (entry.file_name().display().to_string(), entry.path()))
            .collect(),
    )
}

fn find_in_tree(repo: &Repo, tree: Oid, name: &str) -> Result<Option<Oid>> {
    match pick(
        name,
        repo.root_files(tree, name)?
            .into_iter()
            .map(|file| (file.path.to_string(), file))
            .collect(),
    )? {
        Some(link) if link.is_link => {
            let target = repo.blob(link.blob)?;
            let found = repo.blob_at(
                tree,
                &RepoPath::new(target.strip_prefix(b"./").unwrap_or(&target)),
            )?;
            found.map(Some).with_context(|| {
                format!(
                    "{name} is a link to something that is not committed; commit the file itself"
                )
            })
        }
        file => Ok(file.map(|file| file.blob)),
    }
}
