//! Every gate notes what it blocked. Whatever comes of that, its verdict stands.

use crate::engine::{Report, Verdict};
use crate::git::Repo;
use crate::memory::{Memory, Timeout};
use crate::setup;

/// `occasion` is equal for a block that two hooks see.
pub fn record(repo: &Repo, report: &Report, occasion: Option<String>) {
    if report.verdict() == Verdict::Fail && !setup::is_gate_only(repo) {
        let occasion =
            occasion.unwrap_or_else(|| format!("{:x}", jiff::Timestamp::now().as_nanosecond()));
        let _ = Memory::open_or_create(repo, Timeout::Hook)
            .and_then(|memory| memory.record_block(&report.findings, &occasion));
    }
}
