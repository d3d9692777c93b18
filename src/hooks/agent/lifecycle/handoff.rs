//! This module acts on the `## Stage Complete` block with which a subagent ends its report.
//!
//! A block is seen twice: when the subagent stops, and when the call that started it returns. So
//! every step here is safe to repeat.

use anyhow::Result;

use super::context::HookContext;
use super::review;
use crate::git::short_id;
use crate::hooks::agent::request::Subagent;
use crate::memory::entries::{HANDOFF, MemoryEntry, RedactedEntry};
use crate::memory::handoff::{StageBlock, find_problems};
use crate::memory::{BusyTimeout, Memory, WriteMode};
use crate::text::shorten;

const MAX_NAME_CHARS: usize = 60;

/// A `HandoffOutcome` says in a sentence what became of a block.
pub enum HandoffOutcome {
    Accepted(String),
    /// The block is invalid, or it should have approved a commit and could not.
    Refused(String),
}

/// Stores the block in the report of `subagent`, and records or withdraws a reviewer's approval.
///
/// Returns `None` if the report has no block.
pub fn accept(context: &HookContext<'_>, subagent: &Subagent) -> Option<HandoffOutcome> {
    let stage = StageBlock::find(&subagent.report)?;
    let name = shorten(&subagent.kind, MAX_NAME_CHARS);

    // An objection counts even if its block is invalid.
    let withdrawal = match review::withdraw(context, subagent, &stage) {
        Ok(Some(commit)) => format!(". Its approval of {} is withdrawn", short_id(commit)),
        Ok(None) => String::new(),
        Err(error) => format!(". An earlier approval may stand: {error:#}"),
    };

    let problems = find_problems(&stage, &[&context.request.dir, context.root]);
    if !problems.is_empty() {
        return Some(HandoffOutcome::Refused(format!(
            "{name}'s Stage Complete block is invalid, and was not stored: {}{withdrawal}",
            problems.join("; ")
        )));
    }

    let storage = match store(context, &stage, &name) {
        Ok(id) => format!("is stored as memory {id}"),
        Err(error) => format!("was not stored, as {error:#}"),
    };
    let text = format!("{name}'s {} {storage}{withdrawal}", stage.status());

    Some(match review::approve(context, subagent, &stage) {
        Ok(None) => HandoffOutcome::Accepted(text),
        Ok(Some(commit)) => {
            HandoffOutcome::Accepted(format!("{text}, and approves commit {}", short_id(commit)))
        }
        Err(error) => HandoffOutcome::Refused(format!("{text}, and approves nothing: {error:#}")),
    })
}

/// Stores `stage` as a handoff from the agent called `name`, and returns the entry's id.
fn store(context: &HookContext<'_>, stage: &StageBlock, name: &str) -> Result<i64> {
    let memory = Memory::open_or_create(context.repo, BusyTimeout::Hook)?;

    let entry = MemoryEntry {
        branch: context.branch(),
        source: Some(name.to_owned()),
        ..MemoryEntry::new(HANDOFF, stage.to_handoff())
    };
    let entry = RedactedEntry::new(entry, context.redactor)?;
    Ok(memory.add(&entry, WriteMode::Commit)?.id)
}
