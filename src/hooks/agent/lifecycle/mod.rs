//! The lifecycle hooks brief an agent when it starts, gets a prompt or starts a subagent. When it
//! stops, they tell it of its own errors, and store what it leaves behind.
//!
//! Nothing here writes to the working tree, reads a transcript or runs a build. Only a provider may
//! use the network.

mod block;
mod breadcrumb;
mod context;
mod dossier;
mod dossier_files;
mod handoff;
mod inspection;
mod ownership;
mod policy;
mod prompt;
mod providers;
mod readiness;
mod review;
mod stock;
mod subagents;
mod turns;
mod unfinished;

use std::time::Duration;

use anyhow::Result;

pub use context::TIMEOUT;

use self::context::HookContext;
use self::handoff::HandoffOutcome;
use super::decision::Decision;
use super::precedence;
use super::request::{Action, HookRequest, LifecycleEvent, TurnEnd};
use crate::config::{Config, Policy, Strictness};
use crate::git::Repo;
use crate::providers::ProviderEvent;
use crate::secrets::Redactor;
use crate::{checks, setup};

/// Answers `request` if it is a lifecycle event. `extend_deadline` asks for more time.
pub fn answer(request: &HookRequest, extend_deadline: &dyn Fn(Duration)) -> Result<Decision> {
    in_context(request, extend_deadline, |context| match &request.action {
        Action::Lifecycle(event) => answer_event(context, event),
        _ => Ok(to_decision(readiness::describe(context))),
    })
}

/// Notes the state of the working tree when the session in `request` starts.
pub fn take_stock(request: &HookRequest) {
    let begin =
        |context: &HookContext<'_>| turns::begin_session(context).map(|()| Decision::Silent);
    if let Err(error) = in_context(request, &|_| {}, begin) {
        tracing::info!("the state from before the session is not known: {error:#}");
    }
}

/// Returns what `decide` makes of `request`, if this call of the hook is to answer it.
fn in_context(
    request: &HookRequest,
    extend_deadline: &dyn Fn(Duration),
    decide: impl FnOnce(&HookContext<'_>) -> Result<Decision>,
) -> Result<Decision> {
    if !is_lifecycle_event(request) {
        return Ok(Decision::Silent);
    }

    let repo = Repo::at(&request.dir)?.offline();
    let root = repo.require_root()?;
    if setup::is_gate_only(&repo) {
        tracing::info!("the event is skipped, as this clone is gate-only");
        return Ok(Decision::Silent);
    }
    if precedence::is_lifecycle_left_to_project(request, root) {
        tracing::info!("the event is left to the host's own entry in the project");
        return Ok(Decision::Silent);
    }

    let config = read_config(&repo);
    let custom_patterns = config.as_ref().map(|config| config.secrets.pattern.clone());
    let context = HookContext {
        request,
        repo: &repo,
        root,
        config: config.as_ref(),
        redactor: &Redactor::for_storing(custom_patterns.unwrap_or_default()),
        extend_deadline,
    };
    decide(&context)
}

fn answer_event(context: &HookContext<'_>, event: &LifecycleEvent) -> Result<Decision> {
    let decision = match event {
        LifecycleEvent::Prompt(text) => {
            turns::begin_turn(context)?;
            to_decision(prompt::recall(context, text))
        }
        LifecycleEvent::Delegating(subagent) => subagents::brief(context, subagent),
        LifecycleEvent::Delegated(subagent) => to_decision(subagents::debrief(context, subagent)?),
        LifecycleEvent::SubagentStart(subagent) => {
            to_decision(review::present(context, subagent, review::Route::Context))
        }
        LifecycleEvent::SubagentStop(subagent) => {
            dossier_files::remove(context, &subagent.ids);
            match handoff::accept(context, subagent) {
                Some(HandoffOutcome::Refused(reason)) => Decision::Remark(reason),
                Some(HandoffOutcome::Accepted(_)) | None => Decision::Silent,
            }
        }
        LifecycleEvent::Turn(stop) => {
            let reply = stop.reply.clone();
            wind_up(context, Some(stop), ProviderEvent::Turn { reply })
        }
        LifecycleEvent::End => {
            dossier_files::remove_all(context);
            wind_up(context, None, ProviderEvent::End {})
        }
    };
    Ok(decision)
}

fn is_lifecycle_event(request: &HookRequest) -> bool {
    if request.flags.is_gate_only || !request.host.facts().behaviour.has_lifecycle {
        return false;
    }
    match request.action {
        Action::Lifecycle(_) => true,
        Action::Start { has_reply, .. } => has_reply,
        _ => false,
    }
}

fn read_config(repo: &Repo) -> Option<Config> {
    let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Strict).ok()?;
    Some(policy.config)
}

/// Handles the end of a turn, which has a `stop`, or of a session.
fn wind_up(context: &HookContext<'_>, stop: Option<&TurnEnd>, event: ProviderEvent) -> Decision {
    let decision = turns::wind_up(context, stop).unwrap_or_else(|error| {
        tracing::info!("the working tree could not be checked: {error:#}");
        Decision::Silent
    });
    providers::notify(context, event);
    decision
}

fn to_decision(briefing: Option<String>) -> Decision {
    briefing.map_or(Decision::Silent, Decision::Briefing)
}
