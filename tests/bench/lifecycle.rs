//! What an agent pays at its start and for each prompt, with a full memory.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::json;

use crate::lab::{Lab, Sample, heading, name_of, race, row};
use crate::push;

const ROUNDS: usize = 301;
const ENTRIES: usize = 10_000;
const HOOK: &str = "steward hook agent --host claude";

pub fn table(lab: &Lab, repository: &Path) -> Result<()> {
    heading(
        &format!("Lifecycle hooks, with {ENTRIES} entries stored; median of {ROUNDS}"),
        &["Repository", "`git rev-parse HEAD`", "Start", "Prompt"],
    );
    let work = push::prepare(lab, repository, push::STEWARD)?;
    // The repository's own prose, so that words are as common as they really are.
    let prose = lab.sh(&work, "git grep -h '' -- '*.md'")?;
    let (words, mut random) = (
        prose.split_whitespace().collect::<Vec<_>>(),
        fastrand::Rng::with_seed(1),
    );
    let mut passage = |length| {
        words[random.usize(..words.len().saturating_sub(length).max(1))..]
            .iter()
            .take(length)
            .copied()
            .collect::<Vec<_>>()
            .join(" ")
    };
    let kinds = ["note", "decision", "plan", "handoff", "lesson"];
    let entries: Vec<_> = (0..ENTRIES)
        .map(|index| json!({ "kind": kinds[index % 5], "text": format!("{} ({index})", passage(30)) }))
        .collect();
    std::fs::write(
        work.with_file_name("export"),
        json!({ "entries": entries }).to_string(),
    )?;
    lab.sh(
        &work,
        "steward memory import ../export && steward install --host claude",
    )?;

    let mut contenders = vec![("git rev-parse HEAD", None)];
    for (event, tag) in [
        ("SessionStart", "STEWARD_READINESS"),
        ("UserPromptSubmit", "STEWARD_MEMORY"),
    ] {
        let prompt = format!("{} {}", entries[0]["text"], passage(10));
        let file = work.with_file_name(event);
        std::fs::write(
            &file,
            json!({ "hook_event_name": event, "cwd": work, "session_id": "one", "prompt": prompt })
                .to_string(),
        )?;
        ensure!(
            lab.sh(&work, &format!("{HOOK} < ../{event}"))?
                .contains(tag),
            "{event} got no answer"
        );
        contenders.push((HOOK, Some(file)));
    }
    let samples = race(&contenders, ROUNDS, |(line, input), _| {
        lab.measure_with(&work, line, input.as_deref())
    })?;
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
    Ok(())
}
