//! What a run comes to. Nothing in a `Report` holds a secret.

use crate::checks::outcome::Skip;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::scope::Kind;
use crate::secrets::Redactor;

pub struct Report {
    pub kind: Kind,
    /// What was looked at, such as "2 commits to dev".
    pub subject: String,
    pub checks: Vec<CheckResult>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    pub accepted: usize,
    /// Findings that were there before, where they were counted and not listed.
    pub pre_existing: Option<usize>,
    pub notes: Vec<String>,
    /// For what else is told of this run. It knows the secrets that the run saw.
    pub redactor: Redactor,
}

pub struct CheckResult {
    pub name: &'static str,
    pub status: Status,
}

pub enum Status {
    Passed,
    Failed,
    Skipped(Skip),
    /// With what could not be checked.
    Incomplete(Vec<String>),
}

impl Status {
    pub fn gaps(&self) -> &[String] {
        if let Self::Incomplete(gaps) = self {
            gaps
        } else {
            &[]
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Fail,
    Incomplete,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Fail => "fail",
            Self::Incomplete => "incomplete",
        }
    }

    pub fn exit_code(self) -> u8 {
        self as u8
    }
}

impl Report {
    /// What could not be checked, each once.
    pub fn gaps(&self) -> std::collections::BTreeSet<&String> {
        self.checks
            .iter()
            .flat_map(|check| check.status.gaps())
            .collect()
    }

    pub fn verdict(&self) -> Verdict {
        let of = |check: &CheckResult| match check.status {
            Status::Incomplete(_) => Verdict::Incomplete,
            Status::Failed => Verdict::Fail,
            Status::Passed | Status::Skipped(_) => Verdict::Pass,
        };
        self.checks.iter().map(of).max().unwrap_or(Verdict::Pass)
    }
}

pub fn redacted(finding: &Finding, redactor: &Redactor) -> Finding {
    let redact = |text: &String| redactor.redact(text);
    Finding {
        message: redact(&finding.message),
        help: redact(&finding.help),
        path: finding
            .path
            .as_ref()
            .map(|path| RepoPath::new(redact(&path.to_string()))),
        also: finding
            .also
            .iter()
            .map(|(path, line)| (RepoPath::new(redact(&path.to_string())), *line))
            .collect(),
        reference: finding.reference.as_ref().map(redact),
        commands: finding.commands.iter().map(redact).collect(),
        ..finding.clone()
    }
}
