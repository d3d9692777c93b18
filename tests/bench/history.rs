//! A scan of a whole history, against the time that git takes just to read it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::lab::{GITLEAKS, KINGFISHER, Lab, Sample, heading, name_of, race, row};

const ROUNDS: usize = 7;
pub const FLOOR: &str = "git cat-file --batch-all-objects --batch";
pub const STEWARD: &str = "steward check --history --format json";

pub fn scan(lab: &Lab, folder: &Path, line: &str) -> Result<Sample> {
    let sample = lab.measure(folder, line)?;
    ensure!(
        matches!(sample.code, Some(0 | 1 | 200)),
        "`{line}` did not finish its scan"
    );
    Ok(sample)
}

pub fn table(lab: &Lab, repositories: &[PathBuf]) -> Result<()> {
    let all = [
        ("git", FLOOR),
        ("steward", STEWARD),
        ("gitleaks", GITLEAKS),
        ("kingfisher", KINGFISHER),
    ];
    let scanners: Vec<_> = all
        .into_iter()
        .filter(|(program, _)| lab.has(program))
        .collect();
    let columns: Vec<_> = ["Repository", "Commits"]
        .into_iter()
        .chain(scanners.iter().map(|(name, _)| *name))
        .collect();
    heading(
        &format!("Whole history; median of {ROUNDS}, and peak memory"),
        &columns,
    );
    for repository in repositories {
        let folder = lab.folder()?;
        let cloned = lab
            .command(&folder, "git")
            .args(["clone", "-q", "--no-local", "--no-checkout"])
            .arg(repository)
            .arg(".")
            .status()?;
        ensure!(cloned.success(), "cannot clone {}", repository.display());
        let samples = race(&scanners, ROUNDS, |(_, line), _| scan(lab, &folder, line))?;
        let cell = |sample: &Sample| {
            format!(
                "{:.3} s ({:.1}×), {:.0} MB",
                sample.seconds,
                sample.seconds / samples[0].seconds,
                sample.megabytes
            )
        };
        row([
            name_of(repository),
            lab.sh(&folder, "git rev-list --all --count")?,
        ]
        .into_iter()
        .chain(samples.iter().map(cell)));
    }
    Ok(())
}
