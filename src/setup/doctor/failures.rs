//! This module holds the trace that a failed agent hook leaves for `steward doctor`.
//!
//! It is one small file in steward's state folder. It never holds a payload, and its text is
//! redacted before it is stored.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::fs::plan::{FileState, PLAIN_MODE};
use crate::hosts::Host;
use crate::secrets::Redactor;
use crate::text::shorten;

const MAX_FAILURES: usize = 10;
const MAX_TEXT_CHARS: usize = 300;
const SHOWN_FOR_SECONDS: i64 = 7 * 24 * 60 * 60;

/// A `HookFailure` is one way in which the agent hook failed.
#[derive(Debug, Serialize, Deserialize)]
pub struct HookFailure {
    /// This is when it last happened, in seconds since the Unix epoch.
    time: i64,
    host: Option<String>,
    event: Option<String>,
    /// This says what went wrong. It is redacted.
    pub problem: String,
}

impl HookFailure {
    /// Describes a failure that has just happened. The text is redacted and shortened.
    pub fn new(
        host: Option<Host>,
        event: Option<&str>,
        problem: &str,
        redactor: &Redactor,
    ) -> Self {
        let storable = |text: &str| shorten(&redactor.redact(text), MAX_TEXT_CHARS);

        Self {
            time: Timestamp::now().as_second(),
            host: host.map(|host| host.name().to_owned()),
            event: event.map(storable),
            problem: storable(problem),
        }
    }

    fn repeats(&self, other: &Self) -> bool {
        self.host == other.host && self.event == other.event && self.problem == other.problem
    }
}

impl fmt::Display for HookFailure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = Timestamp::from_second(self.time).unwrap_or_default();
        write!(formatter, "the agent hook failed at {time}")?;

        if let Some(host) = &self.host {
            write!(formatter, " in {host}")?;
        }
        if let Some(event) = &self.event {
            write!(formatter, " on {event}")?;
        }
        write!(formatter, ": {}", self.problem)
    }
}

/// Returns the file that holds the trace.
pub fn path(state_dir: &Path) -> PathBuf {
    state_dir.join("agent-failures.json")
}

/// Returns the failures of the last week, newest first. A damaged file counts as empty.
pub fn recent(state_dir: &Path) -> Vec<HookFailure> {
    let bytes = fs::read(path(state_dir)).unwrap_or_default();
    let mut failures: Vec<HookFailure> = serde_json::from_slice(&bytes).unwrap_or_default();

    let oldest = Timestamp::now().as_second() - SHOWN_FOR_SECONDS;
    failures.retain(|failure| failure.time >= oldest);
    failures.truncate(MAX_FAILURES);
    failures
}

/// Adds `failure` to the trace. It replaces an equal one, so that repeats do not crowd out others.
pub fn add(state_dir: &Path, failure: HookFailure) -> Result<()> {
    let mut failures = recent(state_dir);
    failures.retain(|earlier| !failure.repeats(earlier));
    failures.insert(0, failure);
    failures.truncate(MAX_FAILURES);

    // A failing hook must not wait for a lock. Of two that write at once, one entry may be lost.
    let json = serde_json::to_string_pretty(&failures)? + "\n";
    FileState::file(json, PLAIN_MODE).write_atomically(&path(state_dir))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples;

    fn failure(problem: &str) -> HookFailure {
        HookFailure::new(None, None, problem, &Redactor::default())
    }

    fn problems(state_dir: &Path) -> Vec<String> {
        recent(state_dir)
            .into_iter()
            .map(|failure| failure.problem)
            .collect()
    }

    #[test]
    fn the_newest_distinct_failures_are_kept() {
        let state = tempfile::tempdir().unwrap();

        for problem in "a b c d e f g h i j k e e".split(' ') {
            add(state.path(), failure(problem)).unwrap();
        }

        assert_eq!(problems(state.path()).join(" "), "e k j i h g f d c b");
    }

    #[test]
    fn a_secret_is_redacted_even_where_the_text_is_cut() {
        let token = samples::github();
        let padding = "x ".repeat(MAX_TEXT_CHARS / 2 - 10);

        let problem = failure(&format!("{padding}{token} {padding}")).problem;

        assert!(!problem.contains(&token[..12]), "{problem}");
        assert_eq!(problem.chars().count(), MAX_TEXT_CHARS + 1);
    }

    #[test]
    fn old_failures_and_a_damaged_file_are_passed_over() {
        let state = tempfile::tempdir().unwrap();
        fs::write(path(state.path()), "[{").unwrap();

        add(
            state.path(),
            HookFailure {
                time: 0,
                ..failure("old")
            },
        )
        .unwrap();

        assert!(problems(state.path()).is_empty());
    }
}
