//! This module works out the repaired commits. It writes objects, and changes nothing else.

use anyhow::Result;

use super::fold::{self, Folds};
use super::history::History;
use super::message;
use super::pages::{self, FixedTree};
use super::removals::Removals;
use super::rewrite::Rewrite;
use super::scrub::Scrubber;
use super::subjects::Subjects;
use super::target::Target;
use crate::checks::commit::codes::UNFINISHED;
use crate::checks::outcome::RawFinding;
use crate::engine::{self, Options};
use crate::finding::Repair;
use crate::git::{Repo, Signing, parse_id};
use crate::scope::Update;
use crate::secrets::Eraser;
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

/// `Scrubbed` is a history that holds no secret or private file which steward can take out.
pub struct Scrubbed {
    pub history: History,
    pub removals: Removals,
    /// These findings are left.
    pub findings: Vec<RawFinding>,
}

impl CommitRepair<'_> {
    /// Edits the messages, folds the fixups and fixes the pages. Returns the diff of the pages.
    pub fn edit(&self, history: &mut History) -> Result<String> {
        // A squashed body is added to another message, so its trailers go first.
        self.drop_trailers(history);
        let folds = self.find_folds()?;
        folds.fold_messages(history);
        self.subjects.apply(history);

        let Some(tip) = self.update.commits.last() else {
            return Ok(String::new());
        };
        let FixedTree { tree, paths, diff } =
            pages::fix_tree(self.repo, tip.tree, self.findings_about_pages())?;
        folds.fold_trees(self.repo, history, tip, tree)?;

        if !paths.is_empty()
            && let Some(last) = history.get_mut(fold::last_kept(history, tip.id))
        {
            last.changes
                .push(format!("fixed {}", text::join_with_and(&paths)));
        }
        Ok(diff)
    }

    /// Takes the secrets and private files out of `history`.
    ///
    /// Taking one out can bring another to light, such as the new name of a private file. So the
    /// result is checked, and scrubbed again until nothing new is found.
    pub fn scrub(&self, history: &History) -> Result<Scrubbed> {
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
            let scrubbed = scrubber.scrub(history)?;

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
                return Ok(Scrubbed {
                    history: scrubbed,
                    removals,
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
                && let Some(commit) = finding.commit.as_deref().and_then(parse_id)
                && let Some(draft) = history.get_mut(commit)
                && let Some(message) = message::without_trailer(&draft.text.message, key)
            {
                draft.text.message = message;
                draft.changes.push(format!("dropped the {key} line"));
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

    /// Returns the findings whose fixes go into the last commit.
    fn findings_about_pages(&self) -> &[RawFinding] {
        // A promotion must hold nothing that the work branch lacks.
        let rules = self.update.config().branch.as_ref();
        let is_release = rules.is_some_and(|rules| self.update.branch() == Some(&rules.release));
        if is_release && !self.must_move() {
            return &[];
        }
        self.findings
    }
}
