//! This module chooses `since`, which exempts the commits that were made before steward came.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use crate::git::{BRANCHES, Repo};

/// Git reads a coarser clock than steward does, which lags by at most this much.
const GIT_CLOCK_LAG: Duration = Duration::from_millis(20);

/// Returns a time that no existing commit is after, and that every later commit will be after.
///
/// Git's dates are whole seconds. So if a commit was made in this very second, this waits it out.
pub fn start_of_policy(repo: &Repo) -> Result<Timestamp> {
    let branches = repo.refs(BRANCHES)?;
    let tips = branches.iter().map(|branch| branch.id).chain(repo.head()?);

    let now = Timestamp::now();
    let is_second_in_use = tips
        .filter_map(|tip| repo.commit(tip).ok())
        .any(|commit| commit.authored == now.as_second());
    if !is_second_in_use {
        return Ok(Timestamp::from_second(now.as_second() - 1)?);
    }

    let elapsed = Duration::from_millis(now.subsec_millisecond().unsigned_abs().into());
    thread::sleep(Duration::from_secs(1).saturating_sub(elapsed) + GIT_CLOCK_LAG);
    Ok(Timestamp::from_second(now.as_second())?)
}
