//! The tracked files that a sparse checkout leaves off the disk.

use std::path::Path;

use anyhow::{Result, bail};

use super::command::{Git, entries};
use super::{Oid, Repo, parse_id};
use crate::fs::path::RepoPath;
use crate::text;

impl Repo {
    /// The blob that the index has for `path`, if the checkout leaves that file out.
    pub fn left_out(&self, path: &RepoPath) -> Result<Option<Oid>> {
        // A cone always holds the top folder's files.
        let is_cone = self
            .gix()
            .config_snapshot()
            .boolean("core.sparseCheckoutCone")
            == Some(true);
        if !self.is_sparse() || (is_cone && path.parent().is_root()) {
            return Ok(None);
        }
        let mut git = self.git();
        let listing = git
            .args([
                "--literal-pathspecs",
                "ls-files",
                "-z",
                "-t",
                "--stage",
                "--",
            ])
            .arg(&*path.as_path())
            .bytes()?;
        let blob = |entry: &[u8]| {
            let fields = entry
                .strip_prefix(b"S ")?
                .strip_suffix(path.bytes())?
                .strip_suffix(b" 0\t")?;
            parse_id(str::from_utf8(fields).ok()?.rsplit(' ').next()?)
        };
        Ok(entries(&listing).find_map(blob))
    }

    /// A file that is left out looks absent, and one written in its place would replace it at the next commit.
    pub fn require_checked_out(&self, file: &Path) -> Result<()> {
        let Some(path) = self.root().and_then(|root| RepoPath::within(root, file)) else {
            return Ok(());
        };
        if self.left_out(&path)?.is_some() {
            let wanted = if path.parent().is_root() {
                format!("/{path}")
            } else {
                path.parent().to_string()
            };
            bail!(
                "{path} is outside this sparse checkout; run `git sparse-checkout add {}`",
                text::shell_word(&wanted)
            );
        }
        Ok(())
    }
}
