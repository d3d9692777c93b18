//! This table shows how each cost grows, from a generated repository to one ten times its size.

use std::path::Path;

use anyhow::Result;

use crate::generate::{self, Size};
use crate::sample::{Sample, compare};
use crate::sandbox::Sandbox;
use crate::{full_scan, history, push, table};

const FULL_SIZE: Size = Size {
    commits: 50_000,
    files: 100_000,
    skills: 2000,
    branches: 5000,
};

const SCAN_ROUNDS: usize = 3;
const PUSH_ROUNDS: usize = 11;

const SCANS: [&str; 11] = [
    "git archive HEAD",
    "steward check",
    "steward check --all",
    "steward skills list",
    "steward rules list",
    "steward deadwood",
    "steward grove",
    "steward forest canopy",
    "steward forest undergrowth",
    history::BASELINE,
    "steward check --history",
];

/// Generates the two repositories, and measures each.
pub fn print_table(sandbox: &Sandbox) -> Result<()> {
    let Size {
        commits,
        files,
        skills,
        branches,
    } = FULL_SIZE;
    let title = format!(
        "{files} files, {commits} commits, {skills} skills and {branches} branches; \
         a push shows what steward adds"
    );
    table::print_heading(&title, &["Run", "A tenth", "Full size", "Growth"]);

    let tenth = measure_all(sandbox, FULL_SIZE.tenth())?;
    let full = measure_all(sandbox, FULL_SIZE)?;
    for (tenth, full) in tenth.into_iter().zip(full) {
        let growth = format!("{:.1}×", full.sample.ratio_to(tenth.sample));
        table::print_row(&[full.name, tenth.cell, full.cell, growth]);
    }
    Ok(())
}

/// A `Measurement` is the result for one row of the table, at one size.
#[derive(Debug)]
struct Measurement {
    name: String,
    cell: String,
    sample: Sample,
}

fn measure_all(sandbox: &Sandbox, size: Size) -> Result<Vec<Measurement>> {
    let source = generate::repository(sandbox, size)?;
    let without_hook = push::prepare_clone(sandbox, &source, push::WITHOUT_HOOK)?;
    let with_steward = push::prepare_clone(sandbox, &source, push::WITH_STEWARD)?;
    sandbox.sh(&with_steward, full_scan::REFRESH_INDEX)?;

    let mut measurements = Vec::new();
    let scans = compare(&SCANS, SCAN_ROUNDS, |line, _| {
        sandbox.measure_scan(&with_steward, line)
    })?;
    for (line, sample) in SCANS.iter().zip(scans) {
        measurements.push(Measurement {
            name: format!("`{line}`"),
            cell: format!("{:.2} s, {:.0} MB", sample.seconds, sample.megabytes),
            sample,
        });
    }

    let clones = [&without_hook, &with_steward];
    for kind in PushKind::ALL {
        let samples = compare(&clones, PUSH_ROUNDS, |work, round| {
            kind.measure(sandbox, work, round)
        })?;
        let baseline = samples[0];
        let sample = samples[1];

        let added = sample.milliseconds() - baseline.milliseconds();
        measurements.push(Measurement {
            name: kind.name().to_owned(),
            cell: format!("{added:+.0} ms ({:.2}×)", sample.ratio_to(baseline)),
            sample,
        });
    }
    Ok(measurements)
}

/// A `PushKind` says what a push does besides adding one small file.
#[derive(Clone, Copy, Debug)]
enum PushKind {
    Small,
    NewBranch,
    SkillEdit,
    Removal,
}

impl PushKind {
    /// The order matters, because `Removal` removes the files that `Small` added.
    const ALL: [Self; 4] = [Self::Small, Self::NewBranch, Self::SkillEdit, Self::Removal];

    fn name(self) -> &'static str {
        match self {
            Self::Small => "A small push",
            Self::NewBranch => "The same, to a new branch",
            Self::SkillEdit => "One that edits a skill",
            Self::Removal => "One that removes a file",
        }
    }

    fn measure(self, sandbox: &Sandbox, work: &Path, round: usize) -> Result<Sample> {
        let add_and_push = |branch: &str, name: &str| {
            push::measure_push(sandbox, work, branch, &format!("{name}{round}"))
        };

        match self {
            Self::Small => add_and_push("main", "added"),
            Self::NewBranch => add_and_push(&format!("new{round}"), "branched"),
            Self::SkillEdit => {
                sandbox.sh(
                    work,
                    &format!("echo More. >> skills/task{round}/SKILL.md; git add -u"),
                )?;
                add_and_push("main", "edited")
            }
            Self::Removal => {
                sandbox.sh(work, &format!("git rm -q added{round}.js; git add -u"))?;
                add_and_push("main", "removed")
            }
        }
    }
}
