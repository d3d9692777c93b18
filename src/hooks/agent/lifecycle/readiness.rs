//! The readiness block holds what an agent should know before its first step.

use std::fs::File;
use std::io::Read;
use std::thread;

use anyhow::Result;

use super::block::ContextBlock;
use super::context::HookContext;
use super::{breadcrumb, policy, providers};
use crate::analysis::disk::Disk;
use crate::config::GitHook;
use crate::forest::records::{RecordAccess, Records};
use crate::git::Repo;
use crate::hosts::EntryScope;
use crate::memory::entries::{HANDOFF, LESSON};
use crate::memory::{Memory, sections};
use crate::providers::ProviderEvent;
use crate::setup;
use crate::{hosts, secrets, text};

const MAX_BLOCK_BYTES: usize = 4200;

/// This many lessons from the gates are shown, and as many stored ones.
const MAX_LESSONS: usize = 3;
const MAX_LESSON_BYTES: usize = 250;
const MAX_HANDOFF_BYTES: usize = 600;
const MAX_BREADCRUMB_BYTES: usize = 600;
const MAX_SESSION_STATE_BYTES: usize = 900;

/// Far more of the session state is read than is shown, so that a secret at the cut is still whole
/// when it is redacted.
const SESSION_STATE_READ_BYTES: u64 = 32 << 10;

/// Returns the readiness block, and records that the session has started.
pub fn describe(context: &HookContext<'_>) -> Option<String> {
    let mut block = context.new_block("STEWARD_READINESS", MAX_BLOCK_BYTES);
    let repo = context.repo;

    thread::scope(|scope| {
        // Each of these two takes about as long as all the rest.
        scope.spawn(secrets::warm_up);
        let is_hook_live = scope.spawn(|| setup::is_live(repo, GitHook::PrePush));

        if let Err(error) = breadcrumb::record_start(context) {
            tracing::info!("the session's start is not recorded: {error:#}");
        }
        let host_gate = describe_host_gate(context);
        policy::add(context, &mut block);

        let git_hook = if is_hook_live.join().unwrap_or(false) {
            "is live"
        } else {
            "is NOT known to be live (`steward doctor` tests it, and `steward install` adds it)"
        };
        let gates = format!("git's pre-push hook {git_hook}; this host's gate {host_gate}");
        block.line("Gates", &gates);
    });

    if let Some(advice) = setup::binary::advice_on_running(repo.root()) {
        block.line("Command", &advice);
    }

    if let Err(error) = add_forestry(repo, &mut block) {
        tracing::info!("the season is left out: {error:#}");
        block.leave_out("the forestry records, which cannot be read");
    }
    context.add_from_memory(&mut block, |memory, block| {
        add_lessons(memory, block)?;
        add_last_session(context, memory, block)
    });
    add_session_state(&Disk::new(context.root), &mut block);

    let source = context.request.source.clone();
    providers::add_output(context, ProviderEvent::Start { source }, &mut block);
    block.finish()
}

fn describe_host_gate(context: &HookContext<'_>) -> &'static str {
    let request = context.request;
    if request.flags.scope != EntryScope::Plugin && request.host.gates(context.root).is_empty() {
        "is not installed"
    } else {
        "is installed"
    }
}

/// Adds the season, and the prescription if there is one.
fn add_forestry(repo: &Repo, block: &mut ContextBlock<'_>) -> Result<()> {
    let records = Records::open(repo, RecordAccess::Read)?;
    block.line("Season", records.season()?.name());

    if let Some(prescription) = records.state().prescription() {
        block.line("Prescription", &prescription.summary());
    }
    Ok(())
}

fn add_lessons(memory: &Memory, block: &mut ContextBlock<'_>) -> Result<()> {
    let from_gates = memory.friction_lessons()?;
    let stored = memory.latest(LESSON, MAX_LESSONS)?;

    for lesson in from_gates.iter().take(MAX_LESSONS) {
        block.line("Lesson", &lesson.text);
    }
    for lesson in &stored {
        block.entry("Lesson", lesson, MAX_LESSON_BYTES);
    }

    let unshown = from_gates.len().saturating_sub(MAX_LESSONS)
        + memory.count(LESSON)?.saturating_sub(stored.len());
    if unshown > 0 {
        let lessons = text::count(unshown, "more lesson");
        block.leave_out(&format!(
            "{lessons} (`steward memory search --kind lesson`)"
        ));
    }
    Ok(())
}

fn add_last_session(
    context: &HookContext<'_>,
    memory: &Memory,
    block: &mut ContextBlock<'_>,
) -> Result<()> {
    if let Some(handoff) = memory.latest(HANDOFF, 1)?.first() {
        block.entry("Last handoff", handoff, MAX_HANDOFF_BYTES);
    }
    if let Some(last) = memory.last_breadcrumb(context.root)? {
        let text = breadcrumb::describe(&last);
        block.quote("Last session", &text, MAX_BREADCRUMB_BYTES);
    }
    Ok(())
}

/// Quotes the notes that one session leaves for the next. Every host is given every host's notes.
fn add_session_state(disk: &Disk, block: &mut ContextBlock<'_>) {
    for path in hosts::all().filter_map(|facts| facts.instructions.session_state) {
        if let Some(text) = read_top(disk, path) {
            block.quote(path, &text, MAX_SESSION_STATE_BYTES);
        }
    }
}

fn read_top(disk: &Disk, path: &str) -> Option<String> {
    let path = disk.root().join(sections::find_file(disk, path)?.as_path());
    // Opening a named pipe would wait for a writer.
    if !path.is_file() {
        return None;
    }

    let mut bytes = Vec::new();
    let mut top = File::open(path).ok()?.take(SESSION_STATE_READ_BYTES);
    top.read_to_end(&mut bytes).ok()?;
    Some(text::decode(&bytes).into_owned())
}
