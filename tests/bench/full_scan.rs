//! This table compares scans of a whole tree with the time that git takes just to read it.

use std::path::PathBuf;

use anyhow::Result;

use crate::sample::compare;
use crate::sandbox::Sandbox;
use crate::{push, table};

/// Git does not trust its index for a file that is as new as the index. This script ends that.
pub const REFRESH_INDEX: &str = "sleep 1; git status";

const ROUNDS: usize = 15;

/// The first of these commands is the baseline.
const COMMANDS: [&str; 4] = [
    "git archive HEAD",
    "steward check --all",
    "steward deadwood",
    "steward grove",
];

/// Measures each command in a clone of each of `repositories`.
pub fn print_table(sandbox: &Sandbox, repositories: &[PathBuf]) -> Result<()> {
    let mut columns = vec!["Repository", "Commits", "Files"];
    columns.extend(COMMANDS);
    table::print_heading(&format!("A whole tree; median of {ROUNDS}"), &columns);

    for repository in repositories {
        let work = push::prepare_clone(sandbox, repository, REFRESH_INDEX)?;
        let samples = compare(&COMMANDS, ROUNDS, |line, _| {
            sandbox.measure_scan(&work, line)
        })?;

        let commits = sandbox.sh(&work, "git rev-list --count HEAD")?;
        let files = sandbox.sh(&work, "git ls-files | wc -l")?;
        let mut cells = vec![table::name_of(repository), commits, files];
        for sample in &samples {
            let ratio = sample.ratio_to(samples[0]);
            cells.push(format!("{:.0} ms ({ratio:.1}×)", sample.milliseconds()));
        }
        table::print_row(&cells);
    }
    Ok(())
}
