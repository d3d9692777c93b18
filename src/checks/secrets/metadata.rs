//! This module finds secrets in what git sends besides files: messages, headers, and the names of
//! files and refs.

use anyhow::Result;

use super::advice::{self, Advice};
use super::contents::SecretsReader;
use crate::checks::context::Context;
use crate::checks::outcome::{Origin, RawFinding};
use crate::checks::reading::{self, ContentReader, FileContent};
use crate::git::{Commit, Oid, TAGS};
use crate::parallel;
use crate::scope::{DiffStep, Update};

/// A `MetadataScan` reads the metadata of one update, under that update's policy.
pub struct MetadataScan<'a, 'r> {
    context: &'a Context<'a, 'r>,
    update: &'a Update,
    /// This is the index of `update` in the scope.
    index: usize,
}

impl<'a, 'r> MetadataScan<'a, 'r> {
    /// Prepares to scan the update at `index` in the scope.
    pub fn new(context: &'a Context<'a, 'r>, index: usize) -> Self {
        Self {
            context,
            update: &context.scope.updates[index],
            index,
        }
    }

    /// Adds to `findings` the secrets in the update's commits, tags, title and name.
    pub fn scan_update(&self, findings: &mut Vec<RawFinding>) -> Result<()> {
        let update = self.update;

        let in_commits = parallel::map(&update.commits, |commit| self.scan_commit(commit));
        findings.extend(in_commits.into_iter().flatten());

        let in_tags = parallel::try_map(&update.tags, |&tag| self.scan_tag(tag))?;
        findings.extend(in_tags.into_iter().flatten());

        for squash in &update.pr_context.squashes {
            findings.extend(self.scan_commit(squash));
        }

        if let Some(pull_request) = &update.pr_context.pull_request
            && let Some(title) = &pull_request.title
        {
            findings.extend(self.scan_text(title, "the pull request's title", || {
                Advice::by_hand("revoke it with its issuer, and edit the title")
            }));
        }

        // The name of a ref that exists has been published already.
        if let Some(name) = &update.name
            && update.old.is_none()
        {
            let advice = || Advice::by_hand("rename the ref");
            findings.extend(self.scan_text(name, "the ref's name", advice));
        }
        Ok(())
    }

    /// Returns the secrets in the names of the files that `step` adds.
    pub fn scan_file_names(&self, step: &DiffStep) -> Vec<RawFinding> {
        let advice = || advice::for_file_name(self.context.scope.kind, step);

        let mut findings = Vec::new();
        for added in step.changes.iter().filter(|one| one.before.is_empty()) {
            for raw in self.scan_text(&added.path.to_string(), "the file's name", advice) {
                findings.push(RawFinding {
                    finding: raw.finding.at(&added.path, None).in_commit(step.commit),
                    origin: Origin::of(step),
                    ..raw
                });
            }
        }
        findings
    }

    fn scan_commit(&self, commit: &Commit) -> Vec<RawFinding> {
        let advice = || advice::for_commit(self.context.scope.kind, commit);
        let in_message = self.scan_text(&commit.message, "the commit message", advice);
        let in_header = self.scan_text(&commit.header, "the commit's header", advice);

        let mut findings = Vec::new();
        for raw in in_message.into_iter().chain(in_header) {
            findings.push(RawFinding {
                finding: raw.finding.in_commit(commit.stored_id()),
                ..raw
            });
        }
        findings
    }

    fn scan_tag(&self, tag: Oid) -> Result<Vec<RawFinding>> {
        let text = self.context.repo.tag_text(tag)?;

        // A tag object records a name, but it can be pushed under another.
        let reference = self.update.name.as_deref().unwrap_or_default();
        let name = reference
            .strip_prefix(TAGS)
            .or_else(|| text.lines().find_map(|line| line.strip_prefix("tag ")))
            .unwrap_or_default();

        let place = format!("the message of tag {name}");
        Ok(self.scan_text(&text, &place, || advice::for_tag(self.context.scope.kind)))
    }

    /// Returns the secrets in `text`. `place` says what the text is, such as "the commit message".
    fn scan_text(&self, text: &str, place: &str, advice: impl Fn() -> Advice) -> Vec<RawFinding> {
        let file = FileContent {
            path: None,
            text: text.as_bytes(),
            undecoded: None,
            rules: &[],
        };
        let hits = SecretsReader.read(&file, self.update.config());

        let mut findings = Vec::new();
        for located in reading::locate(&file, 0, hits, 1) {
            let mut finding = located.finding;
            finding.message += &format!(" in {place}");
            advice().add_to(&mut finding);

            findings.push(RawFinding {
                waiver: located.waiver,
                evidence: located.evidence,
                ..RawFinding::new(self.index, finding)
            });
        }
        findings
    }
}
