//! This module describes a job of CI, whichever service runs it.

use serde_json::Value;

use crate::fs::path::RepoPath;

/// A variable with one of these in its name sets up CI's own tools, and not the project.
#[rustfmt::skip]
const TOOLING_WORDS: &[&str] = &[
    "COLOR", "CACHE", "VERSION", "TELEMETRY", "CARGO", "RUST", "TURBO", "NX_", "NODE_", "NPM_", "HUSKY", "GITHUB_", "GH_", "CODECOV",
];

/// A `Job` is a list of steps that run on one machine, for a push or a pull request.
#[derive(Debug)]
pub struct Job {
    /// This file defines it.
    pub file: RepoPath,
    pub steps: Vec<Step>,
}

/// A `Step` is one script of a job.
#[derive(Debug)]
pub struct Step {
    pub script: String,
    pub dir: RepoPath,
    /// This says whether the step runs for any change, and its failure fails CI.
    pub is_gate: bool,
    /// This says whether CI gives the step services or variables, which a push would lack.
    pub has_provisions: bool,
}

/// Returns whether `part` of a job has services, or sets variables for the project under `key`.
pub fn has_provisions(part: &Value, key: &str) -> bool {
    let is_tooling = |name: &str| name == "CI" || TOOLING_WORDS.iter().any(|it| name.contains(it));
    let mut variables = part[key].as_object().into_iter().flatten();
    !part["services"].is_null() || variables.any(|(name, _)| !is_tooling(name))
}

/// Returns the strings in `value`, which may be one string or lists of them.
pub fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

/// Returns whether a setting such as `continue-on-error` is there, and is anything but `false`.
pub fn is_set(value: &Value) -> bool {
    !matches!(value, Value::Null | Value::Bool(false))
}
