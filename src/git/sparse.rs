//! Finds the tracked files that a sparse checkout leaves off the disk.

use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::command::{GitCommand, nul_separated};
use super::id::{Oid, parse_id_bytes};
use super::repo::Repo;
use crate::fs::path::RepoPath;
use crate::text;

impl Repo {
    /// Returns whether the working tree is a sparse checkout.
    pub fn is_sparse(&self) -> bool {
        self.root().is_some() && self.is_enabled("core.sparseCheckout")
    }

    /// Returns the blob that the index has for `path`, if the sparse checkout leaves that file out.
    pub fn blob_outside_checkout(&self, path: &RepoPath) -> Result<Option<Oid>> {
        if !self.is_sparse() {
            return Ok(None);
        }
        // In cone mode, the files at the top are always checked out.
        if path.parent().is_root() && self.is_enabled("core.sparseCheckoutCone") {
            return Ok(None);
        }

        let listing = self
            .git()
            .args(["--literal-pathspecs", "ls-files", "-z", "-t", "--stage"])
            .arg("--")
            .arg(&*path.as_path())
            .read_bytes()?;
        Ok(nul_separated(&listing).find_map(|record| parse_skipped_blob(record, path)))
    }

    /// Fails if the sparse checkout leaves `file` out.
    ///
    /// Such a file looks absent, and one written in its place would replace it at the next commit.
    pub fn require_checked_out(&self, file: &Path) -> Result<()> {
        let Some(path) = self
            .root()
            .and_then(|root| RepoPath::from_disk_path(root, file))
        else {
            return Ok(());
        };
        if self.blob_outside_checkout(&path)?.is_none() {
            return Ok(());
        }

        let folder = path.parent();
        let pattern = if folder.is_root() {
            format!("/{path}")
        } else {
            folder.to_string()
        };
        bail!(
            "{path} is outside this sparse checkout; run `git sparse-checkout add -- {}`",
            text::shell_quote(&pattern)
        )
    }
}

/// Returns the id in `S MODE ID 0<tab>PATH`, which is how git lists a skip-worktree file.
fn parse_skipped_blob(record: &[u8], path: &RepoPath) -> Option<Oid> {
    let mode_and_id = record
        .strip_prefix(b"S ")?
        .strip_suffix(path.bytes())?
        .strip_suffix(b" 0\t")?;
    let (_mode, id) = mode_and_id.rsplit_once_str(" ")?;
    parse_id_bytes(id)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::git::id::sample_id;

    #[test]
    fn only_a_skipped_entry_for_the_very_path_gives_a_blob() {
        let id = sample_id(1);
        let parse = |record: String| parse_skipped_blob(record.as_bytes(), &RepoPath::new("a b"));

        assert_eq!(parse(format!("S 100644 {id} 0\ta b")), Some(id));
        assert_eq!(parse(format!("H 100644 {id} 0\ta b")), None);
        assert_eq!(parse(format!("S 100644 {id} 2\ta b")), None);
        assert_eq!(parse(format!("S 100644 {id} 0\ta b/a b")), None);
    }
}
