//! Git LFS, which will not install its pre-push hook where there is one already.

use std::io::Write;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::Repo;
use super::command::MISSING_GIT;

impl Repo {
    /// Does the job of LFS's hook where that is missing, as the push would otherwise send pointers to nothing.
    /// The arguments are those that git gave the pre-push hook.
    pub fn upload_lfs_objects(&self, remote: &str, url: &str, input: &[u8]) -> Result<()> {
        let store = self
            .common_dir
            .join(self.setting("lfs.storage").unwrap_or_else(|| "lfs".into()));
        if self.setting("filter.lfs.clean").is_none() || !store.join("objects").is_dir() {
            return Ok(());
        }
        let hooks = self
            .hooks_setting()?
            .map_or_else(|| self.common_dir.join("hooks"), |setting| setting.folder);
        if std::fs::read(hooks.join("pre-push")).is_ok_and(|hook| hook.contains_str("lfs pre-push"))
        {
            return Ok(());
        }
        let mut upload = self
            .git()
            .args(["lfs", "pre-push", "--", remote, url])
            .stdin(Stdio::piped())
            .spawn()
            .context(MISSING_GIT)?;
        // One that stops reading says why through its exit status.
        let _ = upload
            .stdin
            .take()
            .expect("stdin is piped")
            .write_all(input);
        ensure!(
            upload.wait()?.success(),
            "Git LFS did not upload its objects; mend what it says, and push again"
        );
        Ok(())
    }
}
