//! This module words the outcome of `steward fix`, as text and as JSON.

use super::outcome::FixOutcome;
use crate::git::{Head, Oid, short_id};
use crate::output::json::fix::{FixJson, FixedCommitJson, MovedRefJson};
use crate::output::text::GREEN;
use crate::output::{self, json};
use crate::scope::short_name;
use crate::text::printable;

/// The text lists at most this many commits.
const MAX_COMMITS: usize = 200;

/// A `FixReport` renders an outcome, with every secret redacted.
pub struct FixReport<'a> {
    pub outcome: &'a FixOutcome,
    pub is_dry_run: bool,
    pub is_undo: bool,
}

/// A `Move` is a ref, or a detached `HEAD`, with what it held and what it holds.
#[derive(Debug)]
struct Move<'a> {
    name: &'a str,
    old: Option<Oid>,
    new: Option<Oid>,
}

impl FixReport<'_> {
    /// Returns what was changed, followed by the findings that are left.
    pub fn to_text(&self) -> String {
        let outcome = self.outcome;

        let mut details = self.commit_lines();
        details.extend(self.moves().iter().map(|moved| self.move_line(moved)));
        details.extend(outcome.notes.iter().cloned());

        let mut lines = Vec::new();
        for line in outcome.redactor.redact(&outcome.diff).lines() {
            lines.push(printable(line));
        }
        lines.push(format!("steward: {GREEN}{}{GREEN:#}", self.heading()));
        for detail in details {
            lines.push(format!(
                "  {}",
                printable(&outcome.redactor.redact(&detail))
            ));
        }

        let mut text = lines.join("\n") + "\n";
        if self.has_findings() {
            text += "\nThis is left to do:\n\n";
        }
        if let Some(report) = &outcome.report {
            text += &output::text::render(report);
        }
        text
    }

    /// Returns the outcome as one JSON document.
    pub fn to_json(&self) -> String {
        let outcome = self.outcome;
        let redact = |text: &String| outcome.redactor.redact(text);

        let commits = outcome.commits.iter().map(|commit| FixedCommitJson {
            old: commit.old.to_string(),
            new: self.if_written(commit.new).map(|id| id.to_string()),
            subject: redact(&commit.subject),
            changes: commit.changes.iter().map(redact).collect(),
        });
        let refs = self.moves().into_iter().map(|moved| MovedRefJson {
            name: outcome.redactor.redact(moved.name),
            old: moved.old.map(|id| id.to_string()),
            new: self.if_written(moved.new).map(|id| id.to_string()),
        });

        let mut diff = None;
        if !outcome.diff.is_empty() {
            diff = Some(redact(&outcome.diff));
        }

        json::versioned(FixJson {
            dry_run: self.is_dry_run,
            commits: commits.collect(),
            refs: refs.collect(),
            changed: outcome.changed_files.iter().map(redact).collect(),
            diff,
            notes: outcome.notes.iter().map(redact).collect(),
            check: outcome.report.as_ref().map(json::report_json),
        })
    }

    fn has_findings(&self) -> bool {
        let report = self.outcome.report.as_ref();
        report.is_some_and(|report| !report.findings.is_empty())
    }

    fn heading(&self) -> &'static str {
        if self.outcome.is_empty() && self.has_findings() {
            "nothing that steward can fix by itself"
        } else if self.outcome.is_empty() {
            "nothing to fix"
        } else if self.is_dry_run {
            "dry run, nothing changed"
        } else if self.is_undo {
            "took the last fix back"
        } else if self.outcome.transaction.is_empty() {
            "fixed"
        } else {
            "fixed; `steward fix --undo` takes it back"
        }
    }

    fn commit_lines(&self) -> Vec<String> {
        let commits = &self.outcome.commits;

        let mut lines = Vec::new();
        for commit in commits.iter().take(MAX_COMMITS) {
            let subject = self.outcome.redactor.short_subject(&commit.subject);
            let changes = commit.changes.join("; ");
            lines.push(format!("{} \"{subject}\": {changes}", short_id(commit.old)));
        }

        let hidden = commits.len().saturating_sub(MAX_COMMITS);
        if hidden > 0 {
            lines.push(format!(
                "… and {hidden} more; `--format json` lists them all"
            ));
        }
        lines
    }

    fn move_line(&self, moved: &Move<'_>) -> String {
        let name = short_name(moved.name);
        match (moved.old.map(short_id), moved.new.map(short_id)) {
            (None, _) if self.is_dry_run => format!("{name} would be created"),
            (_, None) if self.is_dry_run => format!("{name} would be deleted"),
            _ if self.is_dry_run => format!("{name} would move"),
            (Some(old), Some(new)) => format!("{name} moved from {old} to {new}"),
            (None, Some(new)) => format!("{name} was created at {new}"),
            (_, None) => format!("{name} was deleted"),
        }
    }

    fn moves(&self) -> Vec<Move<'_>> {
        let transaction = &self.outcome.transaction;
        let existing = |id: Oid| if id.is_null() { None } else { Some(id) };

        let mut moves = Vec::new();
        if let Some(head) = &transaction.head
            && let (&Head::Detached(old), &Head::Detached(new)) = (&head.old, &head.new)
        {
            moves.push(Move {
                name: "HEAD",
                old: Some(old),
                new: Some(new),
            });
        }
        for moved in &transaction.refs {
            moves.push(Move {
                name: &moved.name,
                old: existing(moved.old),
                new: existing(moved.new),
            });
        }
        moves
    }

    /// A dry run keeps no object, so the ids of what it made would name nothing.
    fn if_written(&self, id: Option<Oid>) -> Option<Oid> {
        if self.is_dry_run { None } else { id }
    }
}
