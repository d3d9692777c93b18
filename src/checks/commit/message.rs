//! This module checks the message of one commit.

use anyhow::Result;

use super::codes::{FORMAT, LENGTH, TRAILER, UNFINISHED};
use super::trailer::{SIGN_OFF, has_filled_trailer, has_trailer};
use super::{autosquash, body, generated, style, subject, suggestion};
use crate::config::{self, CommitRules, Config, trailer_keys};
use crate::finding::{Cause, Code, Finding, Repair, Severity};
use crate::git::{Commit, Repo};
use crate::secrets::Redactor;
use crate::text;

/// A message quotes this many characters of a subject.
const QUOTED_LENGTH: usize = 72;

/// This is the help for several subjects that have one fault.
const REWORD_EACH: &str = "reword each subject";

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
    pub config: &'a Config,
    /// These are the rules of `config`.
    pub rules: &'a CommitRules,
    pub branch_role: BranchRole,
    /// A fixup can be folded into one of these. It is `None` if the run does not look that far.
    pub earlier_commits: Option<&'a [Commit]>,
}

impl MessageCheck<'_> {
    /// Returns what is wrong with the subject and the body of `commit`, unless a program wrote them.
    pub fn wording(&self, commit: &Commit) -> Result<Vec<Finding>> {
        if self.is_by_bot(commit)
            || self.is_squashed_promotion(commit)
            || generated::has_tools_subject(commit)
        {
            return Ok(Vec::new());
        }
        if subject::is_unfinished(commit.subject()) {
            return Ok(vec![self.unfinished(commit)?]);
        }

        let mut findings = self.subject(commit);
        // The body of a squash is a pull request's description, which GitHub does not wrap.
        if !generated::is_made_on_github(commit) {
            findings.extend(self.body(commit));
        }
        Ok(findings)
    }

    /// Returns a finding for each forbidden trailer that `commit` has, and each required one it lacks.
    pub fn trailers(&self, commit: &Commit) -> Vec<Finding> {
        let mut findings = Vec::new();
        for key in trailer_keys(&self.rules.forbid_trailers) {
            if has_trailer(&commit.message, key) && !generated::is_githubs_trailer(commit, key) {
                let message = format!("the message has a {key} line, which is forbidden here");
                let found = finding(TRAILER, commit, key, message, "delete that line".to_owned());
                findings.push(found.repaired_by(Repair::DropTrailer(key.to_owned())));
            }
        }

        // A fixup's message is dropped when it is folded in.
        let needs_no_trailer = commit.is_merge()
            || self.is_by_bot(commit)
            || generated::is_worded_by_github(commit)
            || subject::is_unfinished(commit.subject());
        if needs_no_trailer {
            return findings;
        }

        for key in trailer_keys(&self.rules.require_trailers) {
            if !has_filled_trailer(commit, key) {
                findings.push(self.missing_trailer(commit, key));
            }
        }
        findings
    }

    fn is_by_bot(&self, commit: &Commit) -> bool {
        config::is_by_app(commit) || self.config.bots.lists_author_of(commit)
    }

    fn is_squashed_promotion(&self, commit: &Commit) -> bool {
        self.config
            .promotion()
            .is_some_and(|rules| rules.squash && rules.promoted_from(commit.subject()).is_some())
    }

    fn subject(&self, commit: &Commit) -> Vec<Finding> {
        // GitHub appends the pull request's number when it squashes, and the author cannot help that.
        let written = text::strip_pr_number(commit.subject());

        let mut findings = Vec::new();
        if !subject::fits(self.rules, written) && !subject::fits(self.rules, commit.subject()) {
            findings.push(self.wrong_format(commit));
        } else if !style::flaws(self.rules, written).is_empty() {
            findings.push(self.wrong_style(commit));
        }

        let length = written.chars().count();
        if let Some(limit) = self.rules.max_subject()
            && length > limit
        {
            findings.push(self.too_long(commit, length, limit));
        }
        findings
    }

    fn body(&self, commit: &Commit) -> Vec<Finding> {
        let mut findings = Vec::new();

        let second_line = commit.body_lines().next().unwrap_or_default();
        if self.rules.require_blank_line && !second_line.is_empty() {
            let message = "no blank line follows the subject".to_owned();
            let found = finding(FORMAT, commit, "blank line", message, "add one".to_owned());
            findings.push(found.repaired_by(Repair::Reflow));
        }

        if let Some(limit) = self.rules.max_body_line() {
            let too_long = commit
                .body_lines()
                .find(|line| body::is_too_long(line, limit));
            if let Some(line) = too_long {
                let length = line.chars().count();
                let message =
                    format!("a line of the body has {length} characters; the limit is {limit}");
                let found = finding(LENGTH, commit, "body", message, "wrap it".to_owned());
                let fault = format!("a line of the body has more than {limit} characters");
                let cause = Cause::fault(fault, "wrap each");
                findings.push(found.repaired_by(Repair::Reflow).caused_by(cause));
            }
        }
        findings
    }

    fn missing_trailer(&self, commit: &Commit, key: &str) -> Finding {
        let message = format!("the message has no {key} line, which is required here");
        let detail = format!("no {key}");

        if !key.eq_ignore_ascii_case(SIGN_OFF) {
            let option = text::shell_quote(&format!("{key}: VALUE"));
            let help = format!("add it, as `git commit --amend --trailer {option}` does");
            return finding(TRAILER, commit, &detail, message, help);
        }

        // A sign-off is a statement by the author, so steward makes it for nobody else.
        let own_email = self.repo.committer_email();
        if own_email.is_some_and(|email| email.eq_ignore_ascii_case(&commit.email)) {
            let help = "sign it off, as `git commit --signoff` does".to_owned();
            return finding(TRAILER, commit, &detail, message, help).repaired_by(Repair::SignOff);
        }
        let help = "have its author sign it off, as `git commit --signoff` does".to_owned();
        finding(TRAILER, commit, &detail, message, help)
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

        let cause = Cause::fault(
            "the commit is meant to be folded into another",
            "fold each in",
        );
        let mut found = finding(UNFINISHED, commit, "", message, help)
            .repaired_by(repair)
            .caused_by(cause);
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

        let fault = format!("the subject is not {}", subject::expected(self.rules));
        self.needs_rewording(commit, "", message)
            .caused_by(Cause::fault(fault, REWORD_EACH))
    }

    fn wrong_style(&self, commit: &Commit) -> Finding {
        let redacted = self.redacted_subject(commit);
        let flaws = style::flaws(self.rules, text::strip_pr_number(&redacted));
        let message = format!(
            "the subject \"{}\" {}",
            text::shorten(&redacted, QUOTED_LENGTH),
            text::join_with_and(&flaws)
        );

        let fault = format!("the subject {}", text::join_with_and(&flaws));
        self.needs_rewording(commit, "style", message)
            .caused_by(Cause::fault(fault, REWORD_EACH))
    }

    fn needs_rewording(&self, commit: &Commit, detail: &str, message: String) -> Finding {
        let suggestion = self.nearest_subject(&self.redacted_subject(commit));
        let help = match &suggestion {
            Some(better) => format!("write, say, \"{better}\""),
            None => "reword the subject".to_owned(),
        };
        finding(FORMAT, commit, detail, message, help).repaired_by(Repair::Reword { suggestion })
    }

    fn too_long(&self, commit: &Commit, length: usize, limit: usize) -> Finding {
        let message = format!("the subject has {length} characters; the limit is {limit}");

        let suggestion = self.nearest_subject(&self.redacted_subject(commit));
        let mut help = "move the detail to the body".to_owned();
        if let Some(shorter) = &suggestion {
            help += &format!(", leaving, say, \"{shorter}\"");
        }

        let fault = format!("the subject has more than {limit} characters");
        finding(LENGTH, commit, "", message, help)
            .repaired_by(Repair::Reword { suggestion })
            .caused_by(Cause::fault(fault, REWORD_EACH))
    }

    /// Returns a subject that has the right form, style and length, and is as like `written` as can be.
    fn nearest_subject(&self, written: &str) -> Option<String> {
        let mut nearest = subject::cut_to_limit(self.rules, written);
        if !subject::fits(self.rules, &nearest) {
            nearest = suggestion::suggest(self.rules, written, &self.repo.project_name())?;
        }
        style::corrected(self.rules, &nearest)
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
