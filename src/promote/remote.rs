//! The remote's side of a promotion, freshly fetched.

use anyhow::{Context, Result, ensure};

use super::Request;
use crate::config::BranchRules;
use crate::git::{Oid, Ref, Repo};
use crate::scope::RefLine;
use crate::scope::approvals;

/// The remote that was named, or else the one that the two branches follow.
pub fn choose_remote(repo: &Repo, rules: &BranchRules, named: Option<&str>) -> Result<String> {
    let remotes = repo.remotes();
    if let Some(named) = named {
        ensure!(
            remotes.iter().any(|remote| remote == named),
            "there is no remote called `{named}`; `git remote` lists them"
        );
        return Ok(named.to_owned());
    }
    let followed = [&rules.release, &rules.work]
        .map(|branch| repo.setting(&format!("branch.{branch}.remote")));
    let only = remotes.first().filter(|_| remotes.len() == 1).cloned();
    let mut candidates = followed
        .into_iter()
        .chain([
            repo.setting("remote.pushDefault"),
            Some("origin".into()),
            only,
        ])
        .flatten();
    candidates.find(|name| remotes.contains(name)).context(
        "it is not clear which remote to use; add one with `git remote add`, or pass --remote NAME",
    )
}

pub struct Remote {
    pub release: Option<Oid>,
    pub work: Option<Oid>,
    listed: Vec<Ref>,
}

impl Remote {
    /// A dry run fetches objects, and moves no ref.
    pub fn fetch(repo: &Repo, rules: &BranchRules, request: &Request<'_>) -> Result<Self> {
        let name = request.remote;
        let listed = repo
            .ask_remote(name)
            .with_context(|| format!("cannot reach {name}; see what `git fetch {name}` says"))?;
        let tip = |branch: &str| {
            listed
                .iter()
                .find(|found| found.name.strip_prefix("refs/heads/") == Some(branch))
                .map(|found| found.id)
        };
        let refspec = |branch: &&String| match request.dry_run {
            true => format!("refs/heads/{branch}"),
            false => format!("+refs/heads/{branch}:refs/remotes/{name}/{branch}"),
        };
        repo.fetch(
            name,
            &[&rules.release, &rules.work]
                .iter()
                .filter(|branch| tip(branch).is_some())
                .map(refspec)
                .collect::<Vec<_>>(),
        )?;
        let (release, work) = (tip(&rules.release), tip(&rules.work));
        ensure!(
            release.iter().chain(&work).all(|&tip| repo.has(tip)),
            "{name} changed while it was being fetched; run this again"
        );
        Ok(Self {
            release,
            work,
            listed,
        })
    }

    /// Whether one of the refs of `lines` is now somewhere else than it was.
    pub fn has_moved(&self, repo: &Repo, request: &Request<'_>, lines: &[RefLine]) -> bool {
        let tip = |listed: &[Ref], line: &RefLine| {
            listed
                .iter()
                .find(|found| found.name == line.destination)
                .map(|found| found.id)
        };
        repo.ask_remote(request.remote).is_some_and(|now| {
            lines
                .iter()
                .any(|line| tip(&now, line) != tip(&self.listed, line))
        })
    }

    pub fn has(&self, record: &Ref) -> bool {
        self.listed.iter().any(|found| found.name == record.name)
    }

    /// This clone's records of `commit`, and the remote's.
    pub fn approvals_of(
        &self,
        repo: &Repo,
        commit: Oid,
        request: &Request<'_>,
    ) -> Result<Vec<Ref>> {
        let ours = approvals::records(repo, commit)?;
        let folder = approvals::folder_of(commit);
        let is_new = |found: &&Ref| {
            found.name.starts_with(&folder) && ours.iter().all(|record| record.name != found.name)
        };
        let theirs: Vec<_> = self.listed.iter().filter(is_new).cloned().collect();
        let refspecs = if request.dry_run {
            theirs.iter().map(|record| record.name.clone()).collect()
        } else {
            approvals::refspecs(&theirs)
        };
        repo.fetch(request.remote, &refspecs)?;
        Ok([ours, theirs].concat())
    }
}
