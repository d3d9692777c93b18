//! The JSON form. Its types are its own, so that a refactoring cannot change what programs parse.

use serde::Serialize;

use crate::engine::{CheckResult, Report, Status};
use crate::finding::Finding;

#[derive(Default, Serialize)]
struct Document<'a> {
    verdict: &'static str,
    checks: Vec<Check>,
    findings: Vec<Entry<'a>>,
    accepted: usize,
    old_debt: Option<usize>,
    notes: &'a [String],
    error: Option<&'a str>,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    status: &'static str,
    reason: Option<String>,
}

#[derive(Serialize)]
struct Entry<'a> {
    code: &'a str,
    severity: &'static str,
    message: &'a str,
    help: String,
    path: Option<String>,
    line: Option<usize>,
    commit: Option<&'a str>,
    fingerprint: &'a str,
    r#ref: Option<&'a str>,
    commands: &'a [String],
    output: Option<&'a str>,
    in_head: Option<bool>,
    also: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    path: String,
    line: Option<usize>,
}

/// `body`'s fields in one object, after `"version": 1`.
pub fn versioned(body: impl Serialize) -> String {
    #[derive(Serialize)]
    struct Versioned<T> {
        version: u8,
        #[serde(flatten)]
        body: T,
    }
    pretty(Versioned { version: 1, body })
}

/// An Actions runner would obey `##[` in a log, so it is written as an escape.
pub(super) fn pretty(value: impl Serialize) -> String {
    serde_json::to_string_pretty(&value)
        .expect("the keys are strings")
        .replace("##[", "##\\u005b")
        + "\n"
}

/// What `--fix` did or would do.
#[derive(Serialize)]
pub struct Fixed {
    pub dry_run: bool,
    pub changed: Vec<String>,
    pub diff: Option<String>,
}

pub fn render(report: &Report, fixed: Option<Fixed>) -> String {
    #[derive(Serialize)]
    struct Both<T> {
        #[serde(flatten)]
        report: T,
        #[serde(flatten)]
        fixed: Option<Fixed>,
    }
    versioned(Both {
        report: value(report),
        fixed,
    })
}

/// A report as one field of another command's object.
pub fn value(report: &Report) -> impl Serialize {
    Document {
        verdict: report.verdict().name(),
        checks: report.checks.iter().map(check).collect(),
        findings: report.findings.iter().map(entry).collect(),
        accepted: report.accepted,
        old_debt: report.pre_existing,
        notes: &report.notes,
        error: None,
    }
}

/// For a run that could not start.
pub fn render_error(message: &str) -> String {
    versioned(Document {
        verdict: "incomplete",
        error: Some(message),
        ..Document::default()
    })
}

fn check(result: &CheckResult) -> Check {
    let (status, reason) = match &result.status {
        Status::Passed => ("passed", None),
        Status::Failed => ("failed", None),
        Status::Skipped(skip) => ("skipped", Some(skip.reason.clone())),
        Status::Incomplete(gaps) => ("incomplete", Some(gaps.join("; "))),
    };
    Check {
        name: result.name,
        status,
        reason,
    }
}

fn entry(finding: &Finding) -> Entry<'_> {
    Entry {
        code: finding.code.as_str(),
        severity: finding.severity.name(),
        message: &finding.message,
        help: finding.whole_help(),
        path: finding.path.as_ref().map(ToString::to_string),
        line: finding.line,
        commit: finding.commit.as_deref(),
        fingerprint: &finding.fingerprint,
        r#ref: finding.reference.as_deref(),
        commands: &finding.commands,
        output: finding.output.as_deref(),
        in_head: finding.in_head,
        also: finding
            .also
            .iter()
            .map(|(path, line)| Place {
                path: path.to_string(),
                line: *line,
            })
            .collect(),
    }
}
