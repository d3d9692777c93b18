//! This table shows what an agent pays on a tool call that needs nothing from steward.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::json;

use crate::sample::{Sample, compare};
use crate::sandbox::Sandbox;
use crate::{push, table};

/// Each call to a hook is timed this many times.
pub const ROUNDS: usize = 301;

/// This is the command that the agent's host runs.
pub const HOOK: &str = "steward hook agent --host claude";

const BASELINE: &str = "git rev-parse HEAD";
const TOOL_CALLS: [&str; 2] = [
    "cargo test --quiet 2>&1 | tail -20",
    "git status --short && git diff --stat",
];

/// Measures the hook in a clone of `repository`.
pub fn print_table(sandbox: &Sandbox, repository: &Path) -> Result<()> {
    table::print_heading(
        &format!("An agent's call that needs nothing; median of {ROUNDS}"),
        &[
            "Repository",
            "`git rev-parse HEAD`",
            "No git in it",
            "Git, but no push",
        ],
    );
    let work = push::prepare_clone(sandbox, repository, push::WITH_STEWARD)?;

    let mut payloads = Vec::new();
    for (index, command) in TOOL_CALLS.iter().enumerate() {
        let payload = json!({
            "hook_event_name": "PreToolUse",
            "cwd": work,
            "tool_name": "Bash",
            "tool_input": { "command": command },
        });
        let file = work.with_file_name(format!("payload{index}"));
        std::fs::write(&file, payload.to_string())?;
        payloads.push(file);
    }

    let samples = measure_hook(sandbox, &work, &payloads)?;
    ensure!(
        samples.iter().all(|sample| sample.exit_code == Some(0)),
        "a call failed"
    );
    print_row(repository, &samples);
    Ok(())
}

/// Times git's cheapest command, and then the hook with each of the files `payloads`.
pub fn measure_hook(sandbox: &Sandbox, work: &Path, payloads: &[PathBuf]) -> Result<Vec<Sample>> {
    let mut contenders = vec![None];
    contenders.extend(payloads.iter().map(Some));

    compare(&contenders, ROUNDS, |payload, _| match payload {
        None => sandbox.measure(work, BASELINE),
        Some(payload) => sandbox.measure_with_input(work, HOOK, payload),
    })
}

/// Prints the samples that [`measure_hook`] took.
pub fn print_row(repository: &Path, samples: &[Sample]) {
    let mut cells = vec![table::name_of(repository)];
    for sample in samples {
        let ratio = sample.ratio_to(samples[0]);
        cells.push(format!("{:.2} ms ({ratio:.2}×)", sample.milliseconds()));
    }
    table::print_row(&cells);
}
