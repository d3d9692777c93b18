//! Tells the remotes that are servers from those that are only other clones on this machine.
//!
//! What a server has is published. What another clone has may be anybody's unchecked work.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use gix::remote::Direction;

use super::id::Oid;
use super::refs::TRACKING_REFS;
use super::repo::Repo;

impl Repo {
    /// Returns the names of the remotes that are servers. A bare repository on this machine is one.
    pub fn server_remotes(&self) -> Vec<String> {
        server_remotes(self.gix())
    }

    /// Returns what the tracking refs of the other clones say that their own servers have.
    pub fn published_by_local_clones(&self) -> Vec<Oid> {
        let mut tips = Vec::new();
        for remote in self.remotes() {
            if let Some(clone) =
                clone_behind(self.gix(), &remote).and_then(|path| gix::open(path).ok())
            {
                for server in server_remotes(&clone) {
                    tips.extend(tracking_tips(&clone, &server).unwrap_or_default());
                }
            }
        }
        tips
    }

    /// Returns whether this repository began as a clone of another clone, whatever its remotes are now.
    pub fn was_cloned_locally(&self) -> bool {
        let log = File::open(self.common_dir().join("logs/HEAD"));
        let first_entry = log
            .ok()
            .and_then(|log| BufReader::new(log).split(b'\n').next()?.ok());
        let first_entry = first_entry.unwrap_or_default();
        let Some((_, source)) = first_entry.split_once_str("\tclone: from ") else {
            return false;
        };

        // A server that has moved away leaves the same trace as a clone that was deleted.
        let source = source.to_path_lossy();
        source.is_absolute() && source.exists() && !is_server(&source)
    }
}

fn server_remotes(repo: &gix::Repository) -> Vec<String> {
    let names = repo.remote_names();
    let names = names.iter().map(ToString::to_string);
    names
        .filter(|remote| clone_behind(repo, remote).is_none())
        .collect()
}

/// Returns the path of `remote`, if it is on this machine and is not a server. It may be gone.
fn clone_behind(repo: &gix::Repository, remote: &str) -> Option<PathBuf> {
    let remote = repo.find_remote(remote).ok()?;
    let url = remote.url(Direction::Fetch)?;
    if url.scheme != gix::url::Scheme::File {
        return None;
    }

    let path = repo
        .workdir()
        .unwrap_or(repo.git_dir())
        .join(url.path.to_path_lossy());
    // Git also tries the path with `.git` at its end.
    let is_server =
        is_server(&path) || (!path.exists() && is_server(&path.with_added_extension("git")));
    (!is_server).then_some(path)
}

/// Returns whether `path` is a repository in which nobody works.
fn is_server(path: &Path) -> bool {
    let has_working_tree = path.ends_with(".git") || path.join("worktrees").exists();
    path.join("HEAD").is_file() && path.join("objects").is_dir() && !has_working_tree
}

fn tracking_tips(repo: &gix::Repository, remote: &str) -> Option<Vec<Oid>> {
    let store = repo.references().ok()?;
    let folder = format!("{TRACKING_REFS}{remote}/");
    let refs = store.prefixed(folder.as_str()).ok()?.flatten();
    Some(
        refs.filter_map(|found| Some(found.try_id()?.detach()))
            .collect(),
    )
}
