//! Stores what steward last saw of each remote, which says whether its tracking refs can be trusted.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::git::{Ref, Repo};
use crate::text;

/// A `RemoteRecord` is what steward last saw of a remote. Losing it costs one `git ls-remote`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct RemoteRecord {
    /// This is a digest, because a URL can hold a password.
    url: String,
    /// This says whether the tracking refs were ever compared with the remote at this URL.
    pub compared: bool,
    /// This holds the [`stale_mark`] of each tracking ref whose commit the remote lacked then.
    pub stale: Vec<String>,
}

impl RemoteRecord {
    /// Returns the record of a remote whose tracking refs have not been compared with it.
    pub(super) fn new(url: &str) -> Self {
        Self {
            url: text::digest([url]),
            compared: false,
            stale: Vec::new(),
        }
    }

    /// Reads the record of `remote`. One that is damaged counts as absent.
    pub(super) fn read(repo: &Repo, remote: &str) -> Option<Self> {
        let bytes = fs::read(record_path(repo, remote)).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// Stores this as the record of `remote`, unless it is that already.
    pub(super) fn write(&self, repo: &Repo, remote: &str) -> Result<()> {
        if Self::read(repo, remote).as_ref() == Some(self) {
            return Ok(());
        }
        self.to_file()?.write_atomically(&record_path(repo, remote))
    }

    /// Returns whether the remote was at `url` when this was recorded.
    pub(super) fn has_url(&self, url: &str) -> bool {
        self.url == text::digest([url])
    }

    fn to_file(&self) -> Result<FileState> {
        Ok(FileState::file(
            serde_json::to_string(self)? + "\n",
            PLAIN_MODE,
        ))
    }
}

/// Plans to record the URL of each remote that has no record, so that a later change is noticed.
pub fn remember_remotes(repo: &Repo, plan: &mut Plan) -> Result<()> {
    for remote in repo.remotes() {
        if RemoteRecord::read(repo, &remote).is_some() {
            continue;
        }
        if let Ok(url) = repo.push_url(&remote) {
            let record = RemoteRecord::new(&url);
            plan.set(&record_path(repo, &remote), record.to_file()?)?;
        }
    }
    Ok(())
}

/// Returns how a record names a stale tracking ref. The mark no longer matches once the ref moves.
pub(super) fn stale_mark(tracking: &Ref) -> String {
    format!("{} {}", tracking.id, tracking.name)
}

/// The file is named by a digest, because a remote's name need not be a valid file name.
fn record_path(repo: &Repo, remote: &str) -> PathBuf {
    let name = text::digest([remote]);
    repo.state_dir().join("remotes").join(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_holds_only_a_digest_of_the_url() {
        let record = RemoteRecord::new("one");

        let stored = serde_json::to_string(&record).unwrap();

        let digest = text::digest(["one"]);
        assert_eq!(
            stored,
            format!(r#"{{"url":"{digest}","compared":false,"stale":[]}}"#)
        );
        assert!(record.has_url("one") && !record.has_url("two"));
    }
}
