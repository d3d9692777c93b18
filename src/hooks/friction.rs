//! Records what a gate blocked, so that memory can show which problems keep coming back.

use anyhow::Result;
use jiff::Timestamp;
use tracing::debug;

use crate::engine::{Report, Verdict};
use crate::git::Repo;
use crate::memory::{BusyTimeout, Memory};
use crate::setup;

/// Records the findings of `report`, if it blocks. A failure to record never changes the verdict.
///
/// Two hooks that see the same block pass the same `occasion`, so that it is counted once. With
/// `None`, the block is an occasion of its own.
pub fn record(repo: &Repo, report: &Report, occasion: Option<String>) {
    if report.verdict() != Verdict::Fail || setup::is_gate_only(repo) {
        return;
    }

    let occasion = occasion.unwrap_or_else(unique_occasion);
    if let Err(error) = store(repo, report, &occasion) {
        debug!("the block was not recorded in memory: {error:#}");
    }
}

fn store(repo: &Repo, report: &Report, occasion: &str) -> Result<()> {
    let memory = Memory::open_or_create(repo, BusyTimeout::Hook)?;
    memory.record_block(&report.findings, occasion)?;
    Ok(())
}

fn unique_occasion() -> String {
    format!("{:x}", Timestamp::now().as_nanosecond())
}
