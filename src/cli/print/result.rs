//! This module prints a command's result, or its error, as text or as JSON.

use anyhow::Result;
use serde::Serialize;

use super::streams::{to_stderr, to_stdout, unless_output_was_lost};
use crate::config::ConfigError;
use crate::engine::Verdict;
use crate::engine::hand_edits::UncommittedEdits;
use crate::output::json;
use crate::output::text::RED;
use crate::secrets::Redactor;
use crate::text::printable;

/// These are the values of `--format` for most commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum OutputFormat {
    #[default]
    Text,
    Json,
}

/// Prints either `text` or the JSON of `fields`, redacted. `text` must be printable already.
pub fn report(format: OutputFormat, text: &str, fields: impl Serialize) -> Result<Verdict> {
    let redactor = Redactor::default();
    let output = match format {
        OutputFormat::Text => redactor.redact(text),
        OutputFormat::Json => redactor.redact(&json::versioned(fields)),
    };

    to_stdout(&output);
    unless_output_was_lost(Verdict::Pass)
}

/// Prints an error on standard error. A program that asked for JSON gets a document too.
pub fn error(error: &anyhow::Error, format: OutputFormat) {
    let message = Redactor::default().redact(&format!("{error:#}"));

    to_stderr(&format!(
        "steward: {RED}error{RED:#}: {}\n",
        printable(&message)
    ));
    if let Some(snippet) = error.downcast_ref().and_then(ConfigError::snippet) {
        to_stderr(&format!("{snippet}\n"));
    }
    if let Some(edits) = error.downcast_ref::<UncommittedEdits>() {
        to_stderr(edits.diff());
    }
    if format == OutputFormat::Json {
        to_stdout(&json::render_error(&message));
    }
}
