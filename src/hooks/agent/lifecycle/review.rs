//! The named reviewer's verdict, as an approval of the commit that it read.

use anyhow::{Context, Result, bail, ensure};

use super::super::request::Task;
use super::HookContext;
use crate::checks;
use crate::config::{BranchRules, Config, Policy, Reading};
use crate::git::{Oid, Repo, parse_id};
use crate::memory::handoff::Stage;
use crate::promote;
use crate::scope::approvals;

/// The host says which agent it was. What the block calls itself counts for nothing.
fn rules_naming<'a>(config: Option<&'a Config>, task: &Task) -> Option<&'a BranchRules> {
    config?
        .branch
        .as_ref()
        .filter(|rules| rules.review_agent.as_ref() == Some(&task.kind))
}

fn reviewer(task: &Task) -> String {
    format!("{} (agent)", task.kind)
}

fn is_clean(repo: &Repo, head: Oid) -> Result<bool> {
    repo.disk_matches(repo.tree_of(head)?, |_| false)
}

/// A review is of the commit that was checked out when it began, whatever is committed meanwhile.
pub fn note_start(scene: &HookContext<'_>, task: &Task) -> Result<()> {
    if let Some(head) = scene
        .repo
        .head()?
        .filter(|_| rules_naming(scene.config, task).is_some())
    {
        let began = (head.to_string(), is_clean(scene.repo, head)?);
        let mut session = scene.session();
        session
            .notes()?
            .reviewed
            .extend(task.ids.iter().map(|id| (id.clone(), began.clone())));
        session.save();
    }
    Ok(())
}

/// The commit at its start, and whether the files were exactly that.
fn began(scene: &HookContext<'_>, task: &Task) -> Result<Option<(Oid, bool)>> {
    let reviewed = scene.session().notes()?.reviewed.clone();
    Ok(task
        .ids
        .iter()
        .find_map(|id| reviewed.get(id))
        .and_then(|(id, was_clean)| Some((parse_id(id)?, *was_clean))))
}

fn reviewed_commit(scene: &HookContext<'_>, task: &Task, stage: &Stage) -> Result<Oid> {
    match stage.field("commit") {
        "" => Ok(began(scene, task)?
            .context("steward did not see it start, and it names no Commit")?
            .0),
        // A branch's name may have moved since.
        named if named.len() >= 7 && named.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            scene.repo.resolve_commit(named)
        }
        _ => bail!("its Commit is not a commit id"),
    }
}

pub fn approve(scene: &HookContext<'_>, task: &Task, stage: &Stage) -> Result<Option<Oid>> {
    let Some(rules) = rules_naming(scene.config, task).filter(|_| stage.status() == "READY") else {
        return Ok(None);
    };
    ensure!(
        !stage.is_in_doubt,
        "its message goes on after the block, or gives another status too"
    );
    let (repo, commit) = (scene.repo, reviewed_commit(scene, task, stage)?);
    ensure!(
        began(scene, task)?.is_none_or(|(_, was_clean)| was_clean)
            && is_clean(repo, repo.head()?.context("there is no commit")?)?,
        "the files that it read have uncommitted changes; commit them, and review again"
    );
    let commit = promote::commit_to_approve(repo, rules, Some(&commit.to_string()))?;
    let committed = Policy::in_tree(
        repo,
        checks::catalog(),
        commit.tree,
        Reading::Strict,
        "that commit",
    )?
    .config;
    ensure!(
        rules_naming(Some(&committed), task).is_some(),
        "`review-agent` does not name it in that commit's steward.toml"
    );
    if !approvals::reviewers(repo, commit.id)?.contains(&reviewer(task)) {
        approvals::record(repo, commit.id, &reviewer(task))?;
    }
    Ok(Some(commit.id))
}

/// Takes back this agent's own approval, when it now gives any other status. Returns the commit that had one.
pub fn withdraw(scene: &HookContext<'_>, task: &Task, stage: &Stage) -> Result<Option<Oid>> {
    if rules_naming(scene.config, task).is_none() || stage.status() == "READY" {
        return Ok(None);
    }
    let Some(commit) = reviewed_commit(scene, task, stage)
        .ok()
        .or(scene.repo.head()?)
    else {
        return Ok(None);
    };
    Ok(approvals::withdraw(scene.repo, commit, &reviewer(task))?.then_some(commit))
}
