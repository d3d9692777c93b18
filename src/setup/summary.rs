//! This module collects what a command that writes files has to tell its user.

/// An `InstallSummary` says what a command did, or would do in a dry run.
#[derive(Debug, Default)]
pub struct InstallSummary {
    pub notes: Vec<String>,
    /// These are the things that the user must attend to.
    pub warnings: Vec<String>,
    /// This shows the edits for whose sake a file was left alone. It is redacted and printable.
    pub kept_edits: String,
}

impl InstallSummary {
    /// Adds a line that only informs.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// Adds a line that the user must act on.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }
}
