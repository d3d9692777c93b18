//! This module prints a command's result, or its error, as text or as JSON.

use anyhow::Result;
use serde::Serialize;

use super::streams::{delivered, to_stderr, to_stdout};
use crate::config::ConfigError;
use crate::engine::Verdict;
use crate::output::json;
use crate::output::text::RED;
use crate::secrets::Redactor;
use crate::text::printable;

// RENAME: OutputFormat
/// These are the values of `--format` for most commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Prints either `text` or the JSON of `fields`, redacted. `text` must be printable already.
pub fn report(format: Format, text: &str, fields: impl Serialize) -> Result<Verdict> {
    let redactor = Redactor::default();
    let output = match format {
        Format::Text => redactor.redact(text),
        Format::Json => redactor.redact(&json::versioned(fields)),
    };

    to_stdout(&output);
    delivered(Verdict::Pass)
}

/// Prints an error on standard error. A program that asked for JSON gets a document too.
pub fn error(error: &anyhow::Error, format: Format) {
    let message = Redactor::default().redact(&format!("{error:#}"));

    to_stderr(&format!(
        "steward: {RED}error{RED:#}: {}\n",
        printable(&message)
    ));
    if let Some(snippet) = error.downcast_ref().and_then(ConfigError::snippet) {
        to_stderr(&format!("{snippet}\n"));
    }
    if format == Format::Json {
        to_stdout(&json::render_error(&message));
    }
}
