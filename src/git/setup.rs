//! How a repository is set up: its hooks folder, and the habits its history shows.

use std::path::PathBuf;

use anyhow::Result;

use super::command::Git;
use super::{Commit, Repo, parse_id};

/// A `core.hooksPath` that some configuration file sets.
pub struct HooksSetting {
    pub folder: PathBuf,
    /// Set for this user or machine, and so for other repositories too.
    pub is_global: bool,
}

impl Repo {
    /// The last part of the origin's URL, or else of the repository's path.
    pub fn project_name(&self) -> String {
        let place = self
            .setting("remote.origin.url")
            .filter(|url| !url.contains(['?', '#']))
            .or_else(|| Some(self.root()?.display().to_string()));
        let name = place.as_deref().and_then(|place| {
            place
                .trim_end_matches('/')
                .rsplit(['/', '\\', ':', '@'])
                .next()
        });
        name.map_or("Project", |name| name.trim_end_matches(".git"))
            .to_owned()
    }

    /// A value from the command line or the environment lasts for one command, so it is passed over.
    pub fn hooks_setting(&self) -> Result<Option<HooksSetting>> {
        let output = self
            .git()
            .args([
                "config",
                "-z",
                "--show-scope",
                "--type=path",
                "--get-all",
                "core.hooksPath",
            ])
            .attempt(&[])?;
        let listing = String::from_utf8_lossy(&output.stdout);
        let fields: Vec<&str> = listing.split('\0').collect();
        let last = fields.chunks_exact(2).rfind(|pair| pair[0] != "command");
        Ok(last.map(|pair| HooksSetting {
            // An empty value turns hooks off.
            folder: self
                .root()
                .unwrap_or(&self.git_dir)
                .join(if pair[1].is_empty() {
                    "/dev/null"
                } else {
                    pair[1]
                }),
            is_global: !matches!(pair[0], "local" | "worktree"),
        }))
    }

    /// The latest commits of the checked-out branch that are not merges, newest first.
    pub fn recent_commits(&self, limit: usize) -> Result<Vec<Commit>> {
        let Some(head) = self.head()? else {
            return Ok(Vec::new());
        };
        let listing = self
            .git()
            .args([
                "rev-list",
                "--no-merges",
                &format!("-{limit}"),
                &head.to_string(),
            ])
            .text()?;
        listing
            .lines()
            .filter_map(parse_id)
            .map(|id| self.commit(id))
            .collect()
    }
}
