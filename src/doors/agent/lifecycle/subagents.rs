//! Briefing a subagent, counting how many there have been, and taking its handoff.

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::super::Decision;
use super::super::request::Task;
use super::{Scene, readiness};
use crate::config::{Policy, Reading};
use crate::hosts::Host;
use crate::memory::entries::{Entry, Storable};
use crate::memory::handoff::Stage;
use crate::memory::{Memory, Patience};
use crate::repo::{Oid, parse_id, short};
use crate::text::shorten;
use crate::{approvals, promotion};

const TAG: &str = "STEWARD_BRIEFING";
const LESSONS: usize = 3;
const YELLOW: usize = 4;
const RED: usize = 6;

/// The call's input, with the policy and the lessons after its prompt.
pub fn brief(scene: &Scene<'_>, task: &Task) -> Result<Decision> {
    let _ = note_start(scene, task);
    let field = |key: &str| task.input[key].as_str().unwrap_or_default();
    // Other hosts take a new input only with an "allow", or are untried.
    if scene.request.host != Host::Claude
        || field("prompt").is_empty()
        || field("prompt").trim_end().ends_with(&format!("</{TAG}>"))
    {
        return Ok(Decision::Silent);
    }
    let mut page = scene.page(TAG, 3000);
    readiness::policy(scene, &mut page);
    scene.remember(&mut page, |memory, page| {
        let (taught, own) = (
            memory.friction_lessons()?,
            memory.recall(&format!("{} {}", field("description"), field("prompt")), Some("lesson"))?,
        );
        taught.iter().take(LESSONS).for_each(|lesson| page.line("Lesson", &lesson.text));
        own.iter().take(LESSONS).for_each(|lesson| page.entry("Lesson", lesson, 300));
        if taught.len().max(own.len()) > LESSONS {
            page.leave_out("more lessons (`steward memory search --kind lesson`)");
        }
        Ok(())
    });
    scene.consult(
        "subagent",
        json!({ "agent_type": task.kind, "description": field("description"), "prompt": field("prompt") }),
        &mut page,
    );
    let mut input = task.input.clone();
    input["prompt"] = format!("{}\n\n{}", field("prompt"), page.finish().unwrap_or_default()).into();
    Ok(Decision::Rewrite(input.to_string()))
}

/// A review is of the commit that was checked out when it began, whatever is committed meanwhile.
pub fn note_start(scene: &Scene<'_>, task: &Task) -> Result<()> {
    let has_reviewer =
        scene.config.and_then(|config| config.branch.as_ref()).is_some_and(|rules| rules.review_agent.is_some());
    if let Some(head) = scene.repo.head()?.filter(|_| has_reviewer) {
        let mut session = scene.session();
        session.notes()?.reviewed.extend(task.ids.iter().map(|id| (id.clone(), head.to_string())));
        session.save();
    }
    Ok(())
}

pub fn debrief(scene: &Scene<'_>, task: &Task) -> Result<Option<String>> {
    let mut session = scene.session();
    let notes = session.notes()?;
    notes.spawns += 1;
    let spawns = notes.spawns;
    session.save();
    let mut page = scene.page("STEWARD_SUBAGENTS", 2000);
    if spawns >= YELLOW {
        let (level, remark) = if spawns >= RED {
            (
                "RED",
                "Their reports may now crowd out the task; a handoff stored with `steward memory add` outlasts a compaction",
            )
        } else {
            ("YELLOW", "Each one's report takes room in this context")
        };
        page.line("Context pressure", &format!("{level}. This session has started {spawns} subagents. {remark}."));
    }
    if let Ok(Some(said)) | Err(said) = take_handoff(scene, task) {
        page.line("Handoff", &said);
    }
    Ok(page.finish())
}

/// Says what became of its block, if it has one. It is seen twice, when the subagent stops and when its call returns.
pub fn take_handoff(scene: &Scene<'_>, task: &Task) -> Result<Option<String>, String> {
    let Some(stage) = Stage::find(&task.report) else { return Ok(None) };
    let name = shorten(&task.kind, 60);
    let faults = stage.faults(&[&scene.request.dir, scene.root]);
    if !faults.is_empty() {
        return Err(format!("{name}'s Stage Complete block is invalid, and was not stored: {}", faults.join("; ")));
    }
    let entry = Entry {
        kind: "handoff".into(),
        text: stage.as_handoff(),
        branch: scene.branch(),
        source: Some(name.clone()),
        ..Entry::default()
    };
    let store =
        || Memory::open_or_create(scene.repo, Patience::Hook)?.add(&Storable::new(entry, scene.redactor)?, false);
    let stored = store()
        .map_or_else(|error| format!("was not stored, as {error:#}"), |(id, _)| format!("is stored as memory {id}"));
    let said = format!("{name}'s {} {stored}", stage.status());
    match approve(scene, task, &stage) {
        Ok(None) => Ok(Some(said)),
        Ok(Some(commit)) => Ok(Some(format!("{said}, and approves commit {}", short(commit)))),
        Err(why) => Err(format!("{said}, and approves nothing: {why:#}")),
    }
}

/// The host says which agent it was. What the block calls itself counts for nothing.
fn approve(scene: &Scene<'_>, task: &Task, stage: &Stage) -> Result<Option<Oid>> {
    let (repo, is_reviewer) =
        (scene.repo, |rules: &&crate::config::BranchRules| rules.review_agent.as_ref() == Some(&task.kind));
    let Some(rules) = scene
        .config
        .and_then(|config| config.branch.as_ref())
        .filter(is_reviewer)
        .filter(|_| stage.status() == "READY")
    else {
        return Ok(None);
    };
    let commit = match stage.field("commit") {
        "" => {
            ensure!(
                repo.disk_matches(repo.tree_of(repo.head()?.context("there is no commit")?)?, |_| false)?,
                "the files that it read have uncommitted changes, and it names no Commit"
            );
            let began = scene.session().notes()?.reviewed.clone();
            task.ids
                .iter()
                .find_map(|id| parse_id(began.get(id)?))
                .context("steward did not see it start, and it names no Commit")?
        }
        // A branch's name may have moved since.
        named if named.len() >= 7 && named.bytes().all(|byte| byte.is_ascii_hexdigit()) => {
            repo.resolve_commit(named)?
        }
        _ => anyhow::bail!("its Commit is not a commit id"),
    };
    let commit = promotion::commit_to_approve(repo, rules, Some(&commit.to_string()))?;
    let committed = Policy::in_tree(repo, commit.tree, Reading::Strict, "that commit")?.config.branch;
    ensure!(
        committed.as_ref().filter(is_reviewer).is_some(),
        "`review-agent` does not name it in that commit's steward.toml"
    );
    let reviewer = format!("{} (agent)", task.kind);
    if !approvals::reviewers(repo, commit.id)?.contains(&reviewer) {
        approvals::record(repo, commit.id, &reviewer)?;
    }
    Ok(Some(commit.id))
}
