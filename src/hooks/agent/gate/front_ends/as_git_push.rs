//! Checks a front end's push by way of the `git push` that would send the same commits.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use crate::git::{self, BRANCHES, Ref, Repo, TRACKING_REFS};
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::gate::push;
use crate::hooks::agent::request::HookRequest;
use crate::hooks::shell::{Call, Word, native_path};
use crate::scope::{local, short_name};
use crate::{checks, config};

/// This tells the agent how to push so that steward can check it.
pub const PUSH_ALONE: &str = "Run the other commands first, and then the push in a call of its own";

/// A `GitPush` is a `git push` that is only ever tried as a dry run.
///
/// It does not derive `Debug`, because the remote may be a URL with a password.
pub struct GitPush {
    pub repo: Repo,
    dir: PathBuf,
    /// This is `None` for the remote that git would choose.
    pub remote: Option<String>,
    pub refspecs: Vec<String>,
    /// These are the names of long options, such as `force`.
    pub switches: Vec<&'static str>,
}

impl GitPush {
    /// Starts a push of nothing, from the repository that `dir` is in.
    pub fn open(dir: &Path) -> Result<Self> {
        config::mask_patterns_in_log(dir, checks::catalog());
        Ok(Self {
            repo: Repo::at(dir)?,
            dir: dir.to_owned(),
            remote: None,
            refspecs: Vec::new(),
            switches: Vec::new(),
        })
    }

    /// Returns the name of the remote.
    ///
    /// The dry run comes before the person has agreed to the call, so it reaches no other place.
    pub fn remote_name(&self) -> Result<String> {
        let Some(given) = &self.remote else {
            let branch = self.repo.head_branch().unwrap_or_default();
            return Ok(local::push_remote(&self.repo, short_name(&branch)));
        };

        let mut remotes = self.repo.remotes().into_iter();
        let has_url = |name: &str| self.repo.remote_values(name, "url").contains(given);
        match remotes.find(|name| name == given || has_url(name)) {
            Some(name) => Ok(name),
            None => bail!("it goes to none of the repository's remotes. Use `git push` for that"),
        }
    }

    /// Returns the local branches that have a commit which the remote is not known to have there.
    pub fn unpushed_branches(&self) -> Result<Vec<Ref>> {
        let mut unpushed = Vec::new();
        for branch in self.repo.refs(BRANCHES)? {
            let is_pushed = match self.last_seen(short_name(&branch.name))? {
                Some(tip) => self.repo.is_ancestor(branch.id, tip)?,
                None => false,
            };
            if !is_pushed {
                unpushed.push(branch);
            }
        }
        Ok(unpushed)
    }

    /// Returns the commit at which this clone last saw `branch` on the remote.
    pub fn last_seen(&self, branch: &str) -> Result<Option<git::Oid>> {
        let remote = self.remote_name()?;
        Ok(self
            .repo
            .find_ref(&format!("{TRACKING_REFS}{remote}/{branch}")))
    }

    /// Checks the push. `call` is the front end's own.
    pub fn check(&self, request: &HookRequest, call: &Call) -> Result<Decision> {
        if self.refspecs.is_empty() && self.switches.iter().all(|name| *name == "force") {
            return Ok(Decision::Silent);
        }

        let mut arguments: Vec<String> = self.switches.iter().map(|it| format!("--{it}")).collect();
        arguments.extend(["--".to_owned(), self.remote_name()?]);
        arguments.extend(self.refspecs.iter().cloned());

        let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
        let hook_calls = git::dry_run_push(&self.dir, &[], &arguments)?;
        push::check_known(request, call, &self.repo, &hook_calls)
    }
}

/// Fails unless the value of each of `words` is known.
pub fn ensure_known(words: &[Word]) -> Result<()> {
    ensure!(
        words.iter().all(|word| word.is_known),
        "its arguments are not known until it runs. Spell them out"
    );
    Ok(())
}

/// Returns the folder that `call` runs in, or the one that `option` names from there.
pub fn folder_of(call: &Call, option: Option<&Word>) -> Result<PathBuf> {
    let Some(dir) = &call.dir else {
        bail!("steward cannot tell which repository it is from. {PUSH_ALONE}");
    };
    Ok(option.map_or(dir.clone(), |folder| dir.join(native_path(&folder.text))))
}

/// Returns the error for a push that comes after `other`, which may change what it sends.
pub fn comes_after(other: &Call) -> anyhow::Error {
    let name = match other.program() {
        "" => "a redirection".to_owned(),
        program => format!("`{program}`"),
    };
    anyhow::anyhow!("{name} may change what it sends. {PUSH_ALONE}")
}
