//! A severity says how serious a finding is.

/// A `Severity` says how serious a finding is, and whether it fails a run. Severities are ordered,
/// and only an error blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The finding is for information only.
    Note,
    /// The finding is shown, and fails a run only under `--strict`.
    Warning,
    /// The finding fails the run.
    Error,
}

impl Severity {
    /// Returns the word that reports and `steward.toml` use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}
