//! This module checks the message of one commit.

use anyhow::Result;

use super::codes::{FORMAT, LENGTH, TRAILER, UNFINISHED};
use super::trailer::has_trailer;
use super::{autosquash, subject, suggestion};
use crate::config::CommitRules;
use crate::finding::{Code, Finding, Repair, Severity};
use crate::git::{Commit, Repo};
use crate::secrets::Redactor;
use crate::text;

/// A message quotes this many characters of a subject.
const QUOTED_LENGTH: usize = 72;

/// A `BranchRole` is the kind of branch that a commit is going to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BranchRole {
    /// History there is final.
    Protected,
    /// History there may still be rewritten.
    Topic,
}

/// A `MessageCheck` holds what is needed to check the messages of one update.
pub struct MessageCheck<'a> {
    pub repo: &'a Repo,
    pub redactor: &'a Redactor,
    pub rules: &'a CommitRules,
    pub branch_role: BranchRole,
    /// A fixup can be folded into one of these. It is `None` if the run does not look that far.
    pub earlier_commits: Option<&'a [Commit]>,
}

impl MessageCheck<'_> {
    /// Returns what is wrong with the subject of `commit`.
    pub fn subject(&self, commit: &Commit) -> Result<Vec<Finding>> {
        // GitHub appends the pull request's number when it squashes, and the author cannot help that.
        let written = text::strip_pr_number(commit.subject());
        if commit.is_merge() || subject::is_revert(written) {
            return Ok(Vec::new());
        }
        if subject::is_unfinished(written) {
            return Ok(vec![self.unfinished(commit)?]);
        }

        let mut findings = Vec::new();
        if !subject::fits(self.rules, written) && !subject::fits(self.rules, commit.subject()) {
            findings.push(self.wrong_format(commit));
        }

        let length = written.chars().count();
        if length > self.rules.max_subject {
            findings.push(self.too_long(commit, length));
        }
        Ok(findings)
    }

    /// Returns a finding for each forbidden trailer in the message of `commit`.
    pub fn trailers(&self, commit: &Commit) -> Vec<Finding> {
        let mut findings = Vec::new();
        for typed in &self.rules.forbid_trailers {
            let key = typed.trim().trim_end_matches(':');
            if has_trailer(&commit.message, key) {
                let message = format!("the message has a {key} line, which is forbidden here");
                let found = finding(TRAILER, commit, key, message, "delete that line".to_owned());
                findings.push(found.repaired_by(Repair::DropTrailer(key.to_owned())));
            }
        }
        findings
    }

    /// Returns the finding for a `fixup!`, `squash!` or `amend!` commit.
    pub fn unfinished(&self, commit: &Commit) -> Result<Finding> {
        let redacted = self.redacted_subject(commit);
        let quoted = text::shorten(&redacted, QUOTED_LENGTH);
        let message = format!("\"{quoted}\" is meant to be folded into another commit");

        let mut help = "fold it in".to_owned();
        let mut repair = Repair::Fold;
        if let Some(earlier) = self.earlier_commits
            && autosquash::find_target(self.repo, commit, earlier)?.is_none()
        {
            let named = autosquash::parse(&redacted).map_or("", |(_, named)| named);
            help = "give it a subject of its own, as no unpushed commit has that one".into();
            repair = Repair::Reword {
                suggestion: self.nearest_subject(named),
            };
        }

        let mut found = finding(UNFINISHED, commit, "", message, help).repaired_by(repair);
        if self.branch_role == BranchRole::Topic {
            found.help = format!("before it is merged, {}", found.help);
            found = found.with_severity(Severity::Warning);
        }
        Ok(found)
    }

    fn wrong_format(&self, commit: &Commit) -> Finding {
        let redacted = self.redacted_subject(commit);
        let message = format!(
            "the subject \"{}\" is not {}",
            text::shorten(&redacted, QUOTED_LENGTH),
            subject::expected(self.rules)
        );

        let suggestion = self.nearest_subject(&redacted);
        let help = match &suggestion {
            Some(better) => format!("write, say, \"{better}\""),
            None => "reword the subject".to_owned(),
        };
        finding(FORMAT, commit, "", message, help).repaired_by(Repair::Reword { suggestion })
    }

    fn too_long(&self, commit: &Commit, length: usize) -> Finding {
        let limit = self.rules.max_subject;
        let message = format!("the subject has {length} characters; the limit is {limit}");

        let suggestion = self.nearest_subject(&self.redacted_subject(commit));
        let mut help = "move the detail to the body".to_owned();
        if let Some(shorter) = &suggestion {
            help += &format!(", leaving, say, \"{shorter}\"");
        }
        finding(LENGTH, commit, "", message, help).repaired_by(Repair::Reword { suggestion })
    }

    /// Returns a subject that has the right form and length, and is as like `written` as can be.
    fn nearest_subject(&self, written: &str) -> Option<String> {
        let shortened = subject::cut(written, self.rules.max_subject);
        if subject::fits(self.rules, &shortened) {
            return Some(shortened);
        }
        suggestion::suggest(self.rules, written, &self.repo.project_name())
    }

    /// Cutting or rewording a subject would hide a secret from the engine, so it is redacted first.
    fn redacted_subject(&self, commit: &Commit) -> String {
        self.redactor.redact(commit.subject())
    }
}

/// Makes a finding that keeps its fingerprint through a rebase. `detail` tells apart those of one code.
fn finding(code: Code, commit: &Commit, detail: &str, message: String, help: String) -> Finding {
    let identity = format!("{}\0{detail}", commit.subject());
    Finding::new(code, identity.as_bytes(), message, help).in_commit(commit.stored_id())
}
