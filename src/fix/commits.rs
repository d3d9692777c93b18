//! This module works out the repaired commits. It writes objects, and changes nothing else.

use anyhow::Result;

use super::fold::{self, Folds};
use super::history::History;
use super::message;
use super::pages;
use super::removals::Removals;
use super::rewrite::Rewrite;
use super::scrub::Scrubber;
use super::subjects::Subjects;
use super::target::Target;
use crate::checks::commit::codes::UNFINISHED;
use crate::checks::commit::trailer::SIGN_OFF;
use crate::checks::outcome::RawFinding;
use crate::engine::{self, Options};
use crate::finding::Repair;
use crate::git::{Repo, Signing};
use crate::scope::Update;
use crate::secrets::{Eraser, Redactor};
use crate::text;

/// A `CommitRepair` holds what a push of the branch would send, and what is wrong with that.
pub struct CommitRepair<'a> {
    pub repo: &'a Repo,
    pub target: &'a Target,
    pub update: &'a Update,
    pub findings: &'a [RawFinding],
    pub subjects: &'a Subjects,
    pub options: &'a Options,
}

/// `Repaired` is the history once everything that steward can do has been done to it.
pub struct Repaired {
    /// This is the history as it was before its secrets and private files were taken out.
    pub folded: History,
    pub scrubbed: History,
    pub removals: Removals,
    /// This shows the fixes to pages as a unified diff.
    pub diff: String,
    /// These findings are left.
    pub findings: Vec<RawFinding>,
}

impl CommitRepair<'_> {
    /// Makes every repair to `history`.
    pub fn repair(&self, mut history: History) -> Result<Repaired> {
        // A squashed body is added to another message, so its trailers go first.
        self.drop_trailers(&mut history);
        let folds = self.find_folds()?;
        folds.fold_messages(&mut history);
        self.subjects.apply(&mut history);
        self.complete_messages(&mut history);

        let Some(tip) = self.update.commits.last() else {
            return self.scrub(history);
        };
        let redactor = Redactor::new(self.update.config().secrets.pattern.clone(), []);
        let fold_onto = |final_tree| -> Result<History> {
            let mut folded = history.clone();
            folds.fold_trees(self.repo, &mut folded, tip, final_tree, &redactor)?;
            Ok(folded)
        };
        let repaired = self.scrub(fold_onto(tip.tree)?)?;

        // What a page should say depends on the files that are left, so its fixes are known only now.
        let fixed = pages::fix_tree(self.repo, tip.tree, &repaired.findings)?;
        if fixed.paths.is_empty() || self.is_promotion() {
            return Ok(repaired);
        }

        let mut folded = fold_onto(fixed.tree)?;
        if let Some(last) = folded.get_mut(fold::last_kept(&history, tip.id)) {
            last.changes
                .push(format!("fixed {}", text::join_with_and(&fixed.paths)));
        }
        Ok(Repaired {
            diff: fixed.diff,
            ..self.scrub(folded)?
        })
    }

    /// Takes the secrets and private files out of `folded`.
    ///
    /// Taking one out can bring another to light, such as the new name of a private file. So the
    /// result is checked, and scrubbed again until nothing new is found.
    fn scrub(&self, folded: History) -> Result<Repaired> {
        let repo = self.repo;
        let mut removals = Removals::default();
        removals.add(repo, self.update, self.findings)?;

        loop {
            let eraser = Eraser::new(&removals.secrets, &self.update.config().secrets.pattern)?;
            let scrubber = Scrubber {
                repo,
                removals: &removals,
                eraser: &eraser,
            };
            let scrubbed = scrubber.scrub(&folded)?;

            let trial = Rewrite::write(repo, scrubbed.clone(), Signing::Skip)?;
            let mut tags = Vec::new();
            for &tag in &self.update.tags {
                tags.push(trial.new_object(repo, tag, &eraser)?);
            }
            let scope = self
                .target
                .scope(repo, trial.new_id(self.target.tip), tags)?;
            let findings = engine::standing_findings(repo, &scope, self.options)?;

            if !removals.add(repo, &scope.updates[0], &findings)? {
                self.subjects.require_accepted(&trial, &findings)?;
                return Ok(Repaired {
                    folded,
                    scrubbed,
                    removals,
                    diff: String::new(),
                    findings,
                });
            }
        }
    }

    /// Returns whether the commits were made on the release branch, and belong on the work branch.
    pub fn must_move(&self) -> bool {
        let mut findings = self.findings.iter();
        findings.any(|raw| raw.finding.repair == Some(Repair::MoveToWorkBranch))
    }

    fn drop_trailers(&self, history: &mut History) {
        for finding in self.findings.iter().map(|raw| &raw.finding) {
            if let Some(Repair::DropTrailer(key)) = &finding.repair
                && let Some(commit) = finding.commit_id()
                && let Some(draft) = history.get_mut(commit)
                && let Some(message) = message::without_trailer(&draft.text.message, key)
            {
                draft.text.message = message;
                draft.changes.push(format!("dropped the {key} line"));
            }
        }
    }

    /// Signs off and wraps the messages that need it. A long body may also come of a fold.
    fn complete_messages(&self, history: &mut History) {
        let Some(rules) = &self.update.config().commit else {
            return;
        };

        for commit in &self.update.commits {
            let Some(draft) = history.get_mut(commit.id) else {
                continue;
            };
            let needs = |repair: Repair| {
                let mut findings = self.findings.iter().map(|raw| &raw.finding);
                findings.any(|found| {
                    found.repair.as_ref() == Some(&repair) && found.commit_id() == Some(commit.id)
                })
            };

            let is_edited = !draft.changes.is_empty();
            if needs(Repair::Reflow) || (is_edited && rules.max_body_line().is_some()) {
                let reflowed = message::reflowed(&draft.text.message, rules.max_body_line());
                if reflowed != draft.text.message {
                    draft.text.message = reflowed;
                    draft.changes.push("laid the body out anew".to_owned());
                }
            }

            if needs(Repair::SignOff) {
                let line = format!("{SIGN_OFF}: {} <{}>", commit.author, commit.email);
                draft.text.message = message::with_body_added(&draft.text.message, line.as_bytes());
                draft.changes.push(format!("added the {SIGN_OFF} line"));
            }
        }
    }

    fn find_folds(&self) -> Result<Folds> {
        let config = self.update.config();
        if config
            .severity_of(&UNFINISHED, UNFINISHED.severity())
            .is_none()
        {
            return Ok(Folds::default());
        }

        // A fixup that is given a subject stays a commit of its own.
        Folds::find(self.repo, &self.update.commits, |id| self.subjects.has(id))
    }

    /// Returns whether the commits stay on the release branch, where they may hold nothing that
    /// the work branch lacks.
    fn is_promotion(&self) -> bool {
        let rules = self.update.config().promotion();
        let is_release = rules.is_some_and(|rules| self.update.branch() == Some(&rules.release));
        is_release && !self.must_move()
    }
}
