//! This module reads the subjects that `--subject` gives, and holds them to the policy.

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};

use super::history::History;
use super::journal::Journal;
use super::message;
use super::rewrite::Rewrite;
use crate::checks::outcome::RawFinding;
use crate::finding::{Repair, Severity};
use crate::git::{Oid, Repo, short_id};

/// `Subjects` holds the new subject of each commit that gets one.
pub struct Subjects(BTreeMap<Oid, String>);

impl Subjects {
    /// Resolves pairs of a revision and a subject. Each must name an unpushed commit of `branch`.
    pub fn resolve(
        repo: &Repo,
        typed: &[[String; 2]],
        history: &History,
        journal: &Journal,
        branch: &str,
    ) -> Result<Self> {
        let is_own = |id| history.get(id).is_some_and(|draft| draft.is_own);

        let mut subjects = BTreeMap::new();
        for [revision, subject] in typed {
            let subject = subject.trim();
            ensure!(
                !subject.is_empty() && !subject.contains(['\n', '\r']),
                "the subject for `{revision}` must be one line of text"
            );

            // A command from the report of a push still works after another has been run.
            let mut commit = repo.resolve_commit(revision)?;
            if !is_own(commit) {
                commit = journal.latest_copy(commit);
            }
            ensure!(
                is_own(commit),
                "`{revision}` is not an unpushed commit of {branch}, and steward rewrites no other; \
                 `steward check` lists what is left to fix"
            );

            let earlier = subjects.insert(commit, subject.to_owned());
            ensure!(
                earlier.is_none_or(|earlier| earlier == subject),
                "commit {} is given two subjects; leave one out",
                short_id(commit)
            );
        }
        Ok(Self(subjects))
    }

    /// Returns whether `commit` gets a subject.
    pub fn has(&self, commit: Oid) -> bool {
        self.0.contains_key(&commit)
    }

    /// Gives each commit its subject.
    pub fn apply(&self, history: &mut History) {
        for (&commit, subject) in &self.0 {
            let draft = history.get_mut(commit).expect("the commit is unpushed");
            let reworded = message::with_subject(&draft.text.message, subject);
            if reworded != draft.text.message {
                draft.text.message = reworded;
                draft
                    .changes
                    .push(format!("changed the subject to \"{subject}\""));
            }
        }
    }

    /// Fails if one of `findings`, which are about the commits of `rewrite`, rejects a new subject.
    pub fn require_accepted(&self, rewrite: &Rewrite, findings: &[RawFinding]) -> Result<()> {
        for &commit in self.0.keys() {
            let copy = rewrite.new_id(commit).to_string();

            for finding in findings.iter().map(|raw| &raw.finding) {
                if matches!(finding.repair, Some(Repair::Reword { .. }))
                    && finding.severity == Severity::Error
                    && finding.commit.as_ref() == Some(&copy)
                {
                    bail!(
                        "{}, so nothing was changed; give {} another subject",
                        finding.message,
                        short_id(commit)
                    );
                }
            }
        }
        Ok(())
    }
}
