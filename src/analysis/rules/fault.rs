//! This module describes what can be wrong with a rule file.

use crate::finding::Severity;

/// A `RuleFault` is one thing that is wrong with a rule. It becomes a `rules/invalid` finding.
#[derive(Clone)]
pub struct RuleFault {
    /// The finding has this severity, unless the policy overrides it.
    pub severity: Severity,
    /// The fault is on this line, unless it is in the file as a whole.
    pub line: Option<usize>,
    /// The message says what is wrong. It is part of the finding's fingerprint, so its wording must
    /// not change.
    pub message: String,
    /// The help says how to fix it.
    pub help: String,
}

impl RuleFault {
    /// Makes a fault that keeps the rule from doing its job.
    pub fn error(line: Option<usize>, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            line,
            message: message.into(),
            help: help.into(),
        }
    }

    /// Makes a fault with which the rule is still readable, but may not load as its author meant.
    pub fn warning(
        line: Option<usize>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self {
            severity: Severity::Warning,
            ..Self::error(line, message, help)
        }
    }
}
