//! Makes large input, and runs steward on it with limited memory.

use crate::support::{Output, Repo};

/// Runs `script` with 1 GiB of memory, and asserts that steward does not panic.
#[track_caller]
pub fn run_capped(repo: &Repo, script: &str) -> Output {
    repo.sh(&format!("ulimit -d 1048576 2>/dev/null; {script}"))
        .lacks("panicked")
}

/// Joins the text that `piece` gives for each number below `count`.
pub fn numbered(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

/// Returns text of just over 4 MiB, which is the limit for most files.
pub fn oversized_text() -> String {
    format!("{}\n", "~ ".repeat(2047)).repeat(1025)
}

/// Returns empty arrays that are nested `depth` levels deep. They are both JSON and TOML.
pub fn nested_arrays(depth: usize) -> String {
    "[".repeat(depth) + &"]".repeat(depth)
}
