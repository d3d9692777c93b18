//! Making commits, moving refs and talking to remotes, through the user's git so that their credentials, signing and hooks apply.

use anyhow::{Context, Result};

use super::command::Git;
use super::{Oid, Repo, parse_id};

const FETCH: [&str; 7] = [
    "fetch",
    "-q",
    "--refmap=",
    "--no-write-fetch-head",
    "--no-tags",
    "--no-prune",
    "--no-recurse-submodules",
];

/// Why a push did not go through.
pub enum Refusal {
    /// A ref on the remote is no longer where it was when it was fetched.
    Moved,
    /// The server would not take it.
    Declined,
    /// A hook here, or the connection.
    Other,
}

impl Repo {
    /// Moves no ref.
    pub fn make_commit(&self, tree: Oid, parents: &[Oid], message: &str) -> Result<Oid> {
        let mut git = self.git();
        git.args(["commit-tree", &tree.to_string()]).args(
            parents
                .iter()
                .flat_map(|parent| ["-p".into(), parent.to_string()]),
        );
        // Unlike `git commit`, this command does not read the setting.
        git.args(
            self.gix()
                .config_snapshot()
                .boolean("commit.gpgSign")
                .filter(|&signs| signs)
                .map(|_| "-S"),
        );
        let printed = git
            .bytes_from(message.as_bytes())
            .context("cannot make the commit")?;
        parse_id(String::from_utf8_lossy(&printed).trim()).context("git did not print a commit id")
    }

    /// One that is only for checking out, and so needs no identity or signature.
    pub fn make_trial_commit(&self, tree: Oid, parents: [Oid; 2]) -> Result<Oid> {
        let mut git = self.git();
        git.args([
            "-c",
            "user.name=steward",
            "-c",
            "user.email=steward@localhost",
            "commit-tree",
            "-m",
            "Trial merge",
        ]);
        git.arg(tree.to_string())
            .args(
                parents
                    .iter()
                    .flat_map(|parent| ["-p".into(), parent.to_string()]),
            )
            .id()
    }

    /// Fails if the ref exists.
    pub fn create_ref(&self, name: &str, id: Oid) -> Result<()> {
        self.git()
            .args(["update-ref", name, &id.to_string(), ""])
            .bytes()
            .map(drop)
            .with_context(|| format!("cannot create {name}"))
    }

    pub fn delete_ref(&self, name: &str) -> Result<()> {
        self.git()
            .args(["update-ref", "-d", name])
            .bytes()
            .map(drop)
            .with_context(|| format!("cannot delete {name}"))
    }

    /// Git refuses if the branch is checked out in any worktree, or would lose a commit.
    pub fn fast_forward(&self, branch: &str, to: Oid) -> bool {
        let fetch = [
            "fetch",
            "-q",
            "--no-write-fetch-head",
            "--no-tags",
            "--no-recurse-submodules",
            "--no-auto-gc",
            ".",
        ];
        self.git()
            .args(fetch)
            .arg(format!("{to}:refs/heads/{branch}"))
            .bytes()
            .is_ok()
    }

    pub fn is_branch_name(&self, name: &str) -> bool {
        !name.starts_with('-')
            && self
                .git()
                .args(["check-ref-format", &format!("refs/heads/{name}")])
                .bytes()
                .is_ok()
    }

    /// Fetches from `origin` for a job that nobody watches, with all of the history. `setting` is for this fetch alone.
    pub fn fetch_unattended(
        &self,
        refspecs: &[String],
        setting: Option<(String, String)>,
    ) -> Result<()> {
        let mut git = self.git();
        git.args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"])
            .env("GIT_TERMINAL_PROMPT", "0");
        if let Some((key, value)) = setting {
            // Other users can read a process's arguments.
            git.arg(format!("--config-env={key}=STEWARD_SETTING"))
                .env("STEWARD_SETTING", value);
        }
        git.args(FETCH)
            .args((!self.shallow.is_empty()).then_some("--unshallow"))
            .args(["--", "origin"])
            .args(refspecs)
            .bytes()
            .map(drop)
    }

    /// Updates only the refs that `refspecs` name as destinations.
    pub fn fetch(&self, remote: &str, refspecs: &[String]) -> Result<()> {
        if !refspecs.is_empty() {
            self.git()
                .args(FETCH)
                .args(["--", remote])
                .args(refspecs)
                .bytes()
                .with_context(|| format!("cannot fetch from {remote}"))?;
        }
        Ok(())
    }

    /// Moves all of the refs or none. A refusal comes with what git, the hooks and the server said.
    pub fn push(&self, remote: &str, refspecs: &[String]) -> Result<Option<(Refusal, String)>> {
        let mut git = self.git();
        git.args([
            "-c",
            "advice.pushUpdateRejected=false",
            "push",
            "--porcelain",
            "--no-follow-tags",
        ])
        .args((refspecs.len() > 1).then_some("--atomic"));
        let output = git.args(["--", remote]).args(refspecs).attempt(&[])?;
        let (results, said) = (
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr),
        );
        let refusal = if results.contains("[rejected]") || said.contains("cannot lock ref") {
            Refusal::Moved
        } else if results.contains("[remote rejected]") {
            Refusal::Declined
        } else {
            Refusal::Other
        };
        // Git's last line holds the URL, and adds nothing.
        let said = said
            .lines()
            .filter(|line| !line.starts_with("error: failed to push some refs"))
            .map(str::trim_end);
        let reasons = results
            .lines()
            .filter(|line| line.starts_with('!'))
            .filter_map(|line| line.rsplit('\t').next());
        Ok((!output.status.success())
            .then(|| (refusal, said.chain(reasons).collect::<Vec<_>>().join("\n"))))
    }
}
