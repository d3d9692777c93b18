//! This module answers the hook that agent hosts call. Whatever goes wrong, the host gets a reply
//! that it can read, and gets it in time.
//!
//! A payload is read into a [`HookRequest`]. The `gate`, `lifecycle`, `commit` and `rules` modules each
//! contribute to one [`Decision`], which `reply` puts in the host's own form.

mod commit;
mod deadline;
mod decision;
mod failure;
mod gate;
mod lifecycle;
mod precedence;
mod questions;
mod reply;
mod request;
mod rules;
mod session;
mod work_notes;
mod worktree;

use std::io::Read;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::info;

pub use request::Flags;

use crate::fs::path::working_tree_root;
use crate::hooks::shell::{self, Call};
use crate::hosts::{Host, Reply};
use crate::setup::binary;
use crate::{checks, config};
use deadline::{Cause, Deadline, Unfinished};
use decision::Decision;
use request::{Action, HookRequest, InputError, LifecycleEvent};

/// A tool call gets this long, until a push is found in it.
const TOOL_TIMEOUT: Duration = Duration::from_secs(20);

/// Reads a host's payload from `input`, and returns the reply.
pub fn answer(flags: &Flags, input: impl Read) -> Reply {
    failure::note_panic_locations();

    let answered = failure::catch_panic(|| read_and_answer(flags, input));
    answered.flatten().unwrap_or_else(|problem| {
        failure::record_without_request(flags, &problem);
        reply::silence(flags.host.unwrap_or(Host::PRIMARY))
    })
}

fn read_and_answer(flags: &Flags, input: impl Read) -> Result<Reply, String> {
    let started = Instant::now();
    let request = HookRequest::read(flags, input)
        .map_err(|error| format!("steward could not find its working directory: {error}"))?;
    let request = Arc::new(request);
    config::mask_patterns_in_log(&request.dir, checks::catalog());
    info!(
        "{} sent {}: {}",
        request.host.title(),
        request.event,
        request.action.summary()
    );

    precedence::note_start(&request);
    let decision = if precedence::is_plugin_superseded(&request) {
        info!("the plugin leaves this call to the entry in the host's settings");
        Decision::Silent
    } else if let Some(denial) = check_input(&request) {
        denial
    } else if matches!(request.action, Action::Other) {
        Decision::Silent
    } else {
        decide_in_time(&request, started, decide)
    };

    decision.log();
    Ok(reply::render(request.replies, &request.event, decision))
}

/// Records a payload that could not be read, and returns a denial if a push could be hiding in it.
fn check_input(request: &HookRequest) -> Option<Decision> {
    let error = request.input_error.as_ref()?;
    failure::record(request, &error.to_string());

    if !request.is_before_tool() {
        return None;
    }
    match error {
        InputError::OverLimit(limit) => Some(Decision::Deny(format!(
            "its input is past the limit of {limit}, so it was not checked. \
             Do the work in smaller calls."
        ))),
        InputError::Malformed(json) | InputError::NoCommand(json) => {
            let text = json
                .replace('\0', "")
                .replace("\\n", " ")
                .replace("\\t", " ");
            let why = "it seems to push or to change the gate, and the host's payload cannot be \
                       read. Ask the person to run it, and to run `steward doctor`.";
            gate::may_matter(&text).then(|| Decision::Deny(why.to_owned()))
        }
    }
}

/// Returns what `work` decides, or a safe answer if it crashes or runs out of time.
fn decide_in_time(
    request: &Arc<HookRequest>,
    started: Instant,
    work: fn(&HookRequest, &Deadline) -> Decision,
) -> Decision {
    let limit = match request.action {
        Action::Lifecycle(_) | Action::Start { .. } => lifecycle::TIMEOUT,
        _ => TOOL_TIMEOUT,
    };

    let shared = Arc::clone(request);
    match deadline::run(started, limit, move |deadline| work(&shared, deadline)) {
        Ok(decision) => add_advice_on_running(request, decision).redacted(),
        Err(unfinished) => give_up(request, &unfinished).and(unfinished.fallback),
    }
}

/// A denial may name one of steward's commands, which the agent must be able to run.
fn add_advice_on_running(request: &HookRequest, decision: Decision) -> Decision {
    if let Decision::Deny(why) = &decision
        && why.contains("steward ")
        && let Some(advice) = binary::advice_on_running(working_tree_root(&request.dir))
    {
        return Decision::Deny(format!("{why}\n{advice}."));
    }
    decision
}

/// Records why there is no decision, and denies the call if it may push or change the gate.
fn give_up(request: &HookRequest, unfinished: &Unfinished) -> Decision {
    let why = match &unfinished.cause {
        Cause::Crashed(problem) => {
            failure::record(request, problem);
            "steward failed while checking this push, which is a bug. Ask the person to push"
                .to_owned()
        }
        Cause::TimedOut(limit) => {
            let seconds = limit.as_secs().max(1);
            if !is_best_effort(&request.action) {
                failure::record(
                    request,
                    &format!("steward ran out of time after {seconds} s"),
                );
            }
            format!(
                "this push could not be checked in the {seconds} s that the host allows. \
                 Run `steward check`, which caches a passing build, then push again"
            )
        }
    };

    if gate::may_write_to_forge(&request.action) {
        let why = "steward ran out of time or failed, so this write to the forge was not checked. \
                   Send less in one call, or ask the person to run `steward doctor`.";
        return Decision::Deny(why.to_owned());
    }

    let may_matter = match &request.action {
        Action::Run(command) => gate::may_matter(command),
        Action::Write { paths, .. } => gate::may_matter(&paths.join("\n")),
        _ => false,
    };
    if unfinished.has_push || may_matter {
        Decision::Deny(why)
    } else {
        Decision::Silent
    }
}

/// Returns whether running out of time is no failure. At the end of a turn, steward stores what
/// matters first, and then checks the working tree only for as long as it may.
fn is_best_effort(action: &Action) -> bool {
    matches!(
        action,
        Action::Lifecycle(LifecycleEvent::Turn(_) | LifecycleEvent::End)
    )
}

fn decide(request: &HookRequest, deadline: &Deadline) -> Decision {
    let calls = parse_command(request);
    let calls = calls.as_deref();

    let decision = match &request.action {
        Action::Lifecycle(_) => return answer_lifecycle(request, deadline),
        Action::Start { .. } => return answer_start(request, deadline),
        Action::Run(command) => gate::check_command(request, command, calls, deadline),
        Action::Write { edits, .. } => gate::check_edits(&request.dir, edits),
        Action::Read(paths) if request.is_before_tool() => gate::check_reads(&request.dir, paths),
        Action::Ran { command, output } => {
            let warnings = commit::warnings(request, command, calls, output);
            failure::value_or_record(request, "check the commit", warnings)
                .unwrap_or(Decision::Silent)
        }
        Action::OtherTool { name, input } => {
            return gate::check_tool(request, name, input, deadline);
        }
        Action::Wrote(_) | Action::Read(_) | Action::Other => Decision::Silent,
    };
    add_rules(request, calls.unwrap_or_default(), decision)
}

/// Returns the calls in the request's shell command, if it has one that can be parsed.
fn parse_command(request: &HookRequest) -> Option<Vec<Call>> {
    let mut calls = shell::calls(request.action.command()?, request.shell, &request.dir)?;

    // Some hosts report the directory that the command ended in. Its own `cd` then leads nowhere.
    if request.is_after_tool() {
        for dir in calls.iter_mut().filter_map(|call| call.dir.as_mut()) {
            if !dir.is_dir() {
                dir.clone_from(&request.dir);
            }
        }
    }
    Some(calls)
}

/// The briefing does not depend on the look at the working tree, which may run out of time.
fn answer_start(request: &HookRequest, deadline: &Deadline) -> Decision {
    deadline.answer_beside(
        || add_rules(request, &[], answer_lifecycle(request, deadline)),
        || lifecycle::take_stock(request),
    )
}

fn answer_lifecycle(request: &HookRequest, deadline: &Deadline) -> Decision {
    let answer = lifecycle::answer(request, &|more| deadline.extend(more));
    failure::value_or_record(request, "answer the event", answer).unwrap_or(Decision::Silent)
}

/// Adds the rules that are due to `decision`, unless it stops the call.
fn add_rules(request: &HookRequest, calls: &[Call], decision: Decision) -> Decision {
    let mut paragraphs = match decision {
        Decision::Silent => Vec::new(),
        Decision::Context(text) | Decision::Briefing(text) => vec![text],
        _ => return decision,
    };

    if request.host.facts().replies.add_context.is_some() {
        let bytes_used = paragraphs.iter().map(String::len).sum();
        let rules = rules::context(request, calls, bytes_used);
        let rules = failure::value_or_record(request, "deliver the rules", rules);
        paragraphs.extend(rules.unwrap_or_default());
    }

    if paragraphs.is_empty() {
        return Decision::Silent;
    }
    Decision::Context(paragraphs.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;
    use crate::setup::doctor::failures;

    #[test]
    fn a_crash_keeps_the_question_that_the_work_left_for_it() {
        let root = tempfile::tempdir().unwrap();
        let payload = json!({ "cwd": root.path(), "command": "rm -r a" }).to_string();
        let request = Arc::new(HookRequest::read(&Flags::default(), payload.as_bytes()).unwrap());

        let decision = decide_in_time(&request, Instant::now(), |_, deadline| {
            deadline.if_unfinished(Decision::Ask("unsure".to_owned()));
            panic!("oops")
        });

        assert!(decision == Decision::Ask("unsure".to_owned()));
    }

    #[test]
    fn a_crash_leaves_a_trace_and_denies_only_a_push() {
        for (command, is_denied) in [
            ("ls", false),
            ("git push", true),
            ("gh pr view", false),
            ("gh pr create", true),
            ("sl push", true),
        ] {
            let root = tempfile::tempdir().unwrap();
            fs::create_dir_all(root.path().join(".git/objects")).unwrap();
            let payload = json!({ "cwd": root.path(), "command": command }).to_string();
            let request =
                Arc::new(HookRequest::read(&Flags::default(), payload.as_bytes()).unwrap());

            let decision = decide_in_time(&request, Instant::now(), |_, _| panic!("oops"));

            assert_eq!(decision.is_denial(), is_denied);
            let trace = failures::recent(&root.path().join(".git/steward"));
            assert_eq!(trace[0].problem, "steward crashed, which is a bug: oops");
        }
    }
}
