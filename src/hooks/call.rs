//! Describes one call of a git hook, so that it can be recognised again or handed on.

use std::ffi::OsString;

use crate::config::GitHook;
use crate::engine::Verdict;

/// A `GitHookCall` is all that git gave a hook.
///
/// It does not derive `Debug`, because a remote's URL may hold a password.
pub struct GitHookCall {
    pub hook: GitHook,
    pub arguments: Vec<OsString>,
    pub input: Vec<u8>,
}

/// Returns the verdict that a run of steward gave by its exit code. One that was killed has none.
pub(super) fn verdict_of(exit_code: Option<i32>) -> Verdict {
    [Verdict::Pass, Verdict::Fail]
        .into_iter()
        .find(|verdict| exit_code == Some(verdict.exit_code().into()))
        .unwrap_or(Verdict::Incomplete)
}
