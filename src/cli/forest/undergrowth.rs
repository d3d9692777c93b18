//! `steward forest undergrowth`.

use anyhow::{Result, ensure};
use serde_json::json;

use super::{OutputArgs, storable};
use crate::analysis::Analysis;
use crate::analysis::near_duplicates;
use crate::engine::Verdict;
use crate::forest::records::{Probe, now};
use crate::forest::undergrowth::{self, Undergrowth};
use crate::git::Repo;
use crate::output::sheet::Sheet;
use crate::text::{count, listed};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    mode: Option<Mode>,
}

#[derive(clap::Subcommand)]
enum Mode {
    /// Find near copies and look-alike work. This is the default
    Wild,
    /// Record a time-boxed question, and later its finding; with no question, list the probes
    Probe {
        /// What you want to find out
        question: Option<String>,

        /// How long it may take
        #[arg(long, value_name = "TIME", default_value = "30m", value_parser = humantime::parse_duration)]
        time_box: std::time::Duration,

        /// The answer: yes, no or conditional, and the evidence
        #[arg(long, value_name = "TEXT", requires = "question")]
        finding: Option<String>,
    },
}

pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let Some(Mode::Probe {
        question,
        time_box,
        finding,
    }) = &args.mode
    else {
        return wild(repo, output);
    };
    let mut records = output.open(repo, question.is_some())?;
    if let Some(question) = question {
        ensure!(
            !question.trim().is_empty(),
            "QUESTION is empty; ask one that a yes or a no can answer"
        );
        ensure!(
            finding.as_ref().is_none_or(|text| !text.trim().is_empty()),
            "--finding is empty; say what was learnt"
        );
        let time_box = humantime::format_duration(*time_box).to_string();
        records.state.probe(Probe {
            question: storable(question),
            time_box,
            started: now(),
            finished: finding.is_some().then(now),
            finding: finding.as_deref().map(storable),
        });
    }
    let probes = records.state.probes();
    let line = |one: &Probe| {
        format!(
            "{} ({}, from {}{}): {}",
            one.question,
            one.time_box,
            one.started,
            if one.is_overrun() {
                ", past its time box"
            } else {
                ""
            },
            one.finding.as_deref().unwrap_or("open")
        )
    };
    let mut sheet = Sheet::new(format!("Undergrowth: {}", count(probes.len(), "probe")));
    sheet.section("Probes", probes.iter().rev().map(line));
    let entry = |probe: &Probe| {
        let mut entry = json!(probe);
        entry["overrun"] = probe.is_overrun().into();
        entry
    };
    output.finish(
        repo,
        Some(records),
        sheet,
        json!({ "probes": probes.iter().map(entry).collect::<Vec<_>>() }),
    )
}

fn wild(repo: &mut Repo, output: &OutputArgs) -> Result<Verdict> {
    let id = repo.working_tree()?;
    let Undergrowth {
        copies,
        alike,
        namesakes,
    } = undergrowth::full_scan(&Analysis::new(repo).tree(id))?;
    let line = |pair: &near_duplicates::NearDuplicates| {
        format!(
            "{} and {}: {:.0}% alike, {} shared",
            pair.paths[0],
            pair.paths[1],
            pair.likeness * 100.0,
            count(pair.shared_lines, "line")
        )
    };
    let entries = |pairs: &[near_duplicates::NearDuplicates]| -> Vec<_> {
        pairs.iter().map(|pair| json!({ "paths": pair.paths.each_ref().map(ToString::to_string), "percent": (pair.likeness * 100.0).round() as u8, "shared_lines": pair.shared_lines })).collect()
    };
    let mut sheet = Sheet::new(format!(
        "Undergrowth: {} of near copies, {} that look alike",
        count(copies.len(), "pair"),
        alike.len() + namesakes.len()
    ));
    sheet.section("Near copies", copies.iter().map(line));
    sheet.section("Look-alike work", alike.iter().map(line));
    sheet.section(
        "Look-alike names",
        namesakes.iter().map(|paths| listed(paths)),
    );
    output.finish(
        repo,
        None,
        sheet,
        json!({ "near_copies": entries(&copies), "look_alikes": entries(&alike), "namesakes": namesakes }),
    )
}
