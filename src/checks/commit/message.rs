//! This module checks the message of one commit.

use super::codes::{FORMAT, LENGTH, TRAILER, UNFINISHED};
use super::{subject, suggestion};
use crate::checks::rewrite;
use crate::config::CommitRules;
use crate::finding::{Code, Finding, Severity};
use crate::git::{Commit, Repo, short_id};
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
}

impl MessageCheck<'_> {
    /// Returns what is wrong with the subject of `commit`.
    pub fn subject(&self, commit: &Commit) -> Vec<Finding> {
        // GitHub appends the pull request's number when it squashes, and the author cannot help that.
        let written = text::strip_pr_number(commit.subject());
        if commit.is_merge() || subject::is_revert(written) {
            return Vec::new();
        }
        if subject::is_unfinished(written) {
            return vec![self.unfinished(commit)];
        }

        let mut findings = Vec::new();
        if !subject::fits(self.rules, written) && !subject::fits(self.rules, commit.subject()) {
            findings.push(self.wrong_format(commit));
        }

        let length = written.chars().count();
        if length > self.rules.max_subject {
            findings.push(self.too_long(commit, length));
        }
        findings
    }

    /// Returns a finding for each forbidden trailer in the message of `commit`.
    pub fn trailers(&self, commit: &Commit) -> Vec<Finding> {
        let mut findings = Vec::new();
        for typed in &self.rules.forbid_trailers {
            let key = typed.trim().trim_end_matches(':');
            if has_trailer(&commit.message, key) {
                let message = format!("the message has a {key} line, which is forbidden here");
                let help = self.how_to_reword(commit, "delete that line");
                findings.push(finding(TRAILER, commit, key, message, help));
            }
        }
        findings
    }

    /// Returns the finding for a `fixup!`, `squash!` or `amend!` commit.
    pub fn unfinished(&self, commit: &Commit) -> Finding {
        let quoted = text::shorten(&self.redacted_subject(commit), QUOTED_LENGTH);
        let message = format!("\"{quoted}\" is meant to be folded into another commit");

        let id = commit.stored_id().map_or_else(|| "it".to_owned(), short_id);
        let fold = format!(
            "fold {id} in with `git rebase -i --autosquash BASE`, where BASE is the commit before the one it fixes"
        );

        match self.branch_role {
            BranchRole::Protected => finding(UNFINISHED, commit, "", message, fold),
            BranchRole::Topic => {
                let help = format!("before it is merged, {fold}");
                finding(UNFINISHED, commit, "", message, help).with_severity(Severity::Warning)
            }
        }
    }

    fn wrong_format(&self, commit: &Commit) -> Finding {
        let redacted = self.redacted_subject(commit);
        let message = format!(
            "the subject \"{}\" is not {}",
            text::shorten(&redacted, QUOTED_LENGTH),
            subject::expected(self.rules)
        );

        let change = match suggestion::suggest(self.rules, &redacted, &self.repo.project_name()) {
            Some(better) => format!("write, say, \"{better}\""),
            None => "reword the subject".to_owned(),
        };
        let help = self.how_to_reword(commit, &change);
        finding(FORMAT, commit, "", message, help)
    }

    fn too_long(&self, commit: &Commit, length: usize) -> Finding {
        let limit = self.rules.max_subject;
        let message = format!("the subject has {length} characters; the limit is {limit}");

        let shorter = subject::cut(&self.redacted_subject(commit), limit);
        let change = format!("move the detail to the body, leaving, say, \"{shorter}\"");
        let help = self.how_to_reword(commit, &change);
        finding(LENGTH, commit, "", message, help)
    }

    /// Cutting or rewording a subject would hide a secret from the engine, so it is redacted first.
    fn redacted_subject(&self, commit: &Commit) -> String {
        self.redactor.redact(commit.subject())
    }

    fn how_to_reword(&self, commit: &Commit, change: &str) -> String {
        match commit.stored_id() {
            Some(id) => rewrite::message(self.repo, id, change),
            None => change.to_owned(),
        }
    }
}

/// Makes a finding that keeps its fingerprint through a rebase. `detail` tells apart those of one code.
fn finding(code: Code, commit: &Commit, detail: &str, message: String, help: String) -> Finding {
    let identity = format!("{}\0{detail}", commit.subject());
    Finding::new(code, identity.as_bytes(), message, help).in_commit(commit.stored_id())
}

/// A squash moves a trailer into the middle of a message, so any line counts.
fn has_trailer(message: &str, key: &str) -> bool {
    let mut pairs = message.lines().filter_map(|line| line.split_once(':'));
    pairs.any(|(found, _value)| found.trim().eq_ignore_ascii_case(key))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trailer_is_found_in_any_case_place_and_line_ending() {
        for message in [
            "fix: a\r\n\r\nCo-authored-by: A <a@example.invalid>\r\n",
            "fix: a\n\nCO-AUTHORED-BY: A <a@example.invalid>\n",
            "fix: a\n\nCo-Authored-By: A <a@example.invalid>\nand more prose\n",
        ] {
            assert!(has_trailer(message, "Co-Authored-By"), "{message}");
        }
    }

    #[test]
    fn another_trailer_or_a_mention_is_not_it() {
        for message in [
            "fix: a\r\n\r\nSigned-off-by: A\r\n",
            "fix: a\n\nWe ban Co-Authored-By: lines.\n",
        ] {
            assert!(!has_trailer(message, "Co-Authored-By"), "{message}");
        }
    }
}
