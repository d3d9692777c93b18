//! This module runs the user's providers at an event, and hands on what they print.

use std::thread;

use anyhow::{Result, anyhow};

use super::block::ContextBlock;
use super::context::{HookContext, TIMEOUT};
use crate::git::Repo;
use crate::providers::{self, Provider, ProviderEvent, ProviderInput};

/// The providers of one event share this much of a block equally.
const MAX_OUTPUT_BYTES: usize = 4000;

/// Runs the providers of `event`, and adds what they print to `block`.
pub fn add_output(context: &HookContext<'_>, event: ProviderEvent, block: &mut ContextBlock<'_>) {
    let Ok(runs) = run_for(context, event) else {
        block.leave_out("the providers, whose file cannot be read");
        return;
    };
    if runs.is_empty() {
        return;
    }

    block.set_free_bytes(MAX_OUTPUT_BYTES);
    let share = MAX_OUTPUT_BYTES / runs.len();
    for ProviderRun { name, output } in runs {
        match output {
            Ok(text) => block.quote(&format!("From the provider {name}"), &text, share),
            Err(reason) => block.leave_out(&format!("the provider {name}, as {reason}")),
        }
    }
}

/// Runs the providers of `event`, and drops what they print.
pub fn notify(context: &HookContext<'_>, event: ProviderEvent) {
    if let Err(error) = run_for(context, event) {
        tracing::info!("no provider runs: {error}");
    }
}

struct ProviderRun {
    name: String,
    output: Result<String>,
}

/// Runs the providers of `event`. Fails only if the list of providers cannot be read.
fn run_for(context: &HookContext<'_>, event: ProviderEvent) -> Result<Vec<ProviderRun>> {
    let mut due = providers::load(context.repo)?;
    due.retain(|_, provider| provider.runs_at(event.name()));

    let timeouts = due
        .values()
        .map(|provider| provider.timeout().unwrap_or_default());
    let Some(longest_timeout) = timeouts.max() else {
        return Ok(Vec::new());
    };
    (context.extend_deadline)(longest_timeout + TIMEOUT);

    let input = to_input(context, event);
    let outputs = run_together(context.repo, due.values(), &input);

    let mut runs = Vec::new();
    for (name, output) in due.into_keys().zip(outputs) {
        match &output {
            Ok(text) => tracing::info!("the provider {name} printed {} bytes", text.len()),
            Err(reason) => tracing::info!("the provider {name} is left out, as {reason}"),
        }
        runs.push(ProviderRun { name, output });
    }
    Ok(runs)
}

/// Returns the redacted line of JSON that each provider reads.
fn to_input(context: &HookContext<'_>, mut event: ProviderEvent) -> String {
    for text in event.texts_mut() {
        *text = context.redactor.redact(text);
    }

    let branch = context.branch();
    let input = ProviderInput {
        version: ProviderInput::VERSION,
        event: event.name(),
        host: context.request.host.name(),
        session_id: &context.request.session_id,
        root: &context.root.to_string_lossy(),
        project: &context.repo.project_name(),
        branch: branch.as_deref(),
        details: &event,
    };
    input.to_line()
}

/// Gives each provider a thread of its own, so that the wait is only that for the slowest.
fn run_together<'a>(
    repo: &Repo,
    providers: impl Iterator<Item = &'a Provider>,
    input: &str,
) -> Vec<Result<String>> {
    thread::scope(|scope| {
        let threads: Vec<_> = providers
            .map(|provider| scope.spawn(|| provider.run_with(repo, input)))
            .collect();

        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("it failed"))))
            .collect()
    })
}
