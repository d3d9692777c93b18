//! What an agent pays on a tool call that needs nothing from steward.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::lab::{Lab, Sample, heading, name_of, race, row};
use crate::push;

const ROUNDS: usize = 301;
const COMMANDS: [&str; 2] = [
    "cargo test --quiet 2>&1 | tail -20",
    "git status --short && git diff --stat",
];

pub fn table(lab: &Lab, repositories: &[PathBuf]) -> Result<()> {
    heading(
        &format!("An agent's call that needs nothing; median of {ROUNDS}"),
        &[
            "Repository",
            "`git rev-parse HEAD`",
            "No git in it",
            "Git, but no push",
        ],
    );
    for repository in repositories {
        let work = push::prepare(lab, repository, push::STEWARD)?;
        let mut contenders = vec![("git rev-parse HEAD", None)];
        for (index, command) in COMMANDS.iter().enumerate() {
            let payload = serde_json::json!({ "hook_event_name": "PreToolUse", "cwd": work, "tool_name": "Bash", "tool_input": { "command": command } });
            let file = work.with_file_name(format!("payload{index}"));
            std::fs::write(&file, payload.to_string())?;
            contenders.push(("steward hook agent --host claude", Some(file)));
        }
        let samples = race(&contenders, ROUNDS, |(line, input), _| {
            lab.measure_with(&work, line, input.as_deref())
        })?;
        ensure!(
            samples.iter().all(|sample| sample.code == Some(0)),
            "a call failed"
        );
        let cell = |sample: &Sample| {
            format!(
                "{:.2} ms ({:.2}×)",
                sample.seconds * 1e3,
                sample.seconds / samples[0].seconds
            )
        };
        row([name_of(repository)]
            .into_iter()
            .chain(samples.iter().map(cell)));
    }
    Ok(())
}
