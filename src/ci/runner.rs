//! The files through which a step speaks to its workflow.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::ci::github::event::variable;
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::output::summary::ReviewSummary;

/// A build runs as the same user, and could otherwise read the token from `/proc`.
pub fn hide_environment() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
}

fn append(name: &str, text: &str) -> Result<()> {
    let Some(path) = variable(name) else {
        return Ok(());
    };
    let opened = OpenOptions::new().create(true).append(true).open(path);
    opened
        .and_then(|mut file| file.write_all(text.as_bytes()))
        .with_context(|| format!("cannot write to {name}"))
}

/// Writes the step's outputs and summary.
pub fn tell(digest: &ReviewSummary, summary: &str) -> Result<()> {
    let outputs = format!(
        "verdict={}\nerrors={}\nwarnings={}\n",
        digest.verdict().name(),
        digest.errors.total,
        digest.warnings.total
    );
    append("GITHUB_OUTPUT", &outputs).and(append("GITHUB_STEP_SUMMARY", summary))
}

pub fn write(file: &Path, content: &str) -> Result<()> {
    let mut plan = Plan::default();
    plan.set(&std::path::absolute(file)?, Entry::file(content, PLAIN))?;
    plan.apply()
}
