//! A look at all of a tree, against the time that git takes just to read it.

use std::path::PathBuf;

use anyhow::Result;

use crate::lab::{Lab, Sample, heading, name_of, race, row};
use crate::{history, push};

const ROUNDS: usize = 15;
const LINES: [&str; 4] = [
    "git archive HEAD",
    "steward check --all",
    "steward deadwood",
    "steward grove",
];

pub fn table(lab: &Lab, repositories: &[PathBuf]) -> Result<()> {
    heading(
        &format!("A whole tree; median of {ROUNDS}"),
        &[&["Repository", "Commits", "Files"][..], &LINES].concat(),
    );
    for repository in repositories {
        let work = push::prepare(lab, repository, "sleep 1; git status")?;
        let samples = race(&LINES, ROUNDS, |line, _| history::scan(lab, &work, line))?;
        let cell = |sample: &Sample| {
            format!(
                "{:.0} ms ({:.1}×)",
                sample.seconds * 1e3,
                sample.seconds / samples[0].seconds
            )
        };
        let [commits, files] =
            ["git rev-list --count HEAD", "git ls-files | wc -l"].map(|line| lab.sh(&work, line));
        row([name_of(repository), commits?, files?]
            .into_iter()
            .chain(samples.iter().map(cell)));
    }
    Ok(())
}
