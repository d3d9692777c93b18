//! Stands in for the pre-push hook of Git LFS, which LFS will not install over steward's.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::command::GitCommand;
use super::repo::Repo;

impl Repo {
    /// Uploads the LFS objects of a push, unless LFS's own hook is going to.
    ///
    /// The push would otherwise send pointers to files that the server lacks. The arguments are
    /// those that git gave the pre-push hook.
    pub fn upload_lfs_objects(&self, remote: &str, url: &str, input: &[u8]) -> Result<()> {
        if !self.has_lfs_objects() || self.has_lfs_hook()? {
            return Ok(());
        }

        // Its progress and its errors go straight to the user.
        let (mut upload, log) = self
            .git()
            .args(["lfs", "pre-push", "--", remote, url])
            .stdin(Stdio::piped())
            .start()?;
        if let Some(mut stdin) = upload.stdin.take() {
            // If it stops reading, it says why through its exit status.
            let _ = stdin.write_all(input);
        }

        let status = upload.wait()?;
        log.finish(status);
        ensure!(
            status.success(),
            "Git LFS did not upload its objects; fix what it reports, and push again"
        );
        Ok(())
    }

    fn has_lfs_objects(&self) -> bool {
        let storage = self.setting("lfs.storage");
        let store = self.common_dir().join(storage.as_deref().unwrap_or("lfs"));
        self.setting("filter.lfs.clean").is_some() && store.join("objects").is_dir()
    }

    fn has_lfs_hook(&self) -> Result<bool> {
        let hooks = match self.hooks_setting()? {
            Some(setting) => setting.folder,
            None => self.common_dir().join("hooks"),
        };

        let hook = fs::read(hooks.join("pre-push")).unwrap_or_default();
        Ok(hook.contains_str("lfs pre-push"))
    }
}
