//! Briefing a subagent, counting how many there have been, and taking its handoff.

use anyhow::Result;
use serde_json::json;

use super::super::Decision;
use super::super::request::Task;
use super::{HookContext, readiness, review};
use crate::git::short;
use crate::hosts::Host;
use crate::memory::entries::{Entry, Storable};
use crate::memory::handoff::Stage;
use crate::memory::{Memory, Timeout};
use crate::text::shorten;

const TAG: &str = "STEWARD_BRIEFING";
const LESSONS: usize = 3;
const YELLOW: usize = 4;
const RED: usize = 6;

/// The call's input, with the policy and the lessons after its prompt.
pub fn brief(scene: &HookContext<'_>, task: &Task) -> Result<Decision> {
    let _ = review::note_start(scene, task);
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
            memory.recall(
                &format!("{} {}", field("description"), field("prompt")),
                Some("lesson"),
            )?,
        );
        taught
            .iter()
            .take(LESSONS)
            .for_each(|lesson| page.line("Lesson", &lesson.text));
        own.iter()
            .take(LESSONS)
            .for_each(|lesson| page.entry("Lesson", lesson, 300));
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
    input["prompt"] = format!(
        "{}\n\n{}",
        field("prompt"),
        page.finish().unwrap_or_default()
    )
    .into();
    Ok(Decision::Rewrite(input.to_string()))
}

pub fn debrief(scene: &HookContext<'_>, task: &Task) -> Result<Option<String>> {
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
        page.line(
            "Context pressure",
            &format!("{level}. This session has started {spawns} subagents. {remark}."),
        );
    }
    if let Ok(Some(said)) | Err(said) = take_handoff(scene, task) {
        page.line("Handoff", &said);
    }
    Ok(page.finish())
}

/// Says what became of its block, if it has one. It is seen twice, when the subagent stops and when its call returns.
pub fn take_handoff(scene: &HookContext<'_>, task: &Task) -> Result<Option<String>, String> {
    let Some(stage) = Stage::find(&task.report) else {
        return Ok(None);
    };
    let name = shorten(&task.kind, 60);
    // An objection counts however badly it is written.
    let withdrawal = match review::withdraw(scene, task, &stage) {
        Ok(commit) => {
            commit.map(|commit| format!(". Its approval of {} is withdrawn", short(commit)))
        }
        Err(why) => Some(format!(". An earlier approval may stand: {why:#}")),
    }
    .unwrap_or_default();
    let faults = stage.faults(&[&scene.request.dir, scene.root]);
    if !faults.is_empty() {
        let faults = faults.join("; ");
        return Err(format!(
            "{name}'s Stage Complete block is invalid, and was not stored: {faults}{withdrawal}"
        ));
    }
    let entry = Entry {
        kind: "handoff".into(),
        text: stage.as_handoff(),
        branch: scene.branch(),
        source: Some(name.clone()),
        ..Entry::default()
    };
    let store = || {
        Memory::open_or_create(scene.repo, Timeout::Hook)?
            .add(&Storable::new(entry, scene.redactor)?, false)
    };
    let stored = store().map_or_else(
        |error| format!("was not stored, as {error:#}"),
        |(id, _)| format!("is stored as memory {id}"),
    );
    let said = format!("{name}'s {} {stored}{withdrawal}", stage.status());
    match review::approve(scene, task, &stage) {
        Ok(None) => Ok(Some(said)),
        Ok(Some(commit)) => Ok(Some(format!(
            "{said}, and approves commit {}",
            short(commit)
        ))),
        Err(why) => Err(format!("{said}, and approves nothing: {why:#}")),
    }
}
