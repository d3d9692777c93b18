//! This module takes a run of `steward fix` through its stages.

use std::collections::HashSet;

use anyhow::Result;

use super::commits::{CommitRepair, Repaired};
use super::followers::Followers;
use super::history::History;
use super::journal::{Journal, JournalEntry};
use super::leftovers;
use super::outcome::{FixOutcome, FixedCommit};
use super::pages::DiskFixes;
use super::release::BranchMove;
use super::rewrite::Rewrite;
use super::subjects::Subjects;
use super::target::Target;
use crate::checks::build;
use crate::checks::outcome::RawFinding;
use crate::config::BranchRules;
use crate::engine::{self, Options, Report};
use crate::finding::Repair;
use crate::git::{Oid, Repo, Signing};
use crate::scope::{Scope, Update};
use crate::secrets::{Eraser, Redactor};
use crate::text::{self, shell_quote};

/// A `FixRequest` is what the user asked for.
#[derive(Clone, Copy)]
pub struct FixRequest<'a> {
    /// This is the branch to repair, if it is not the current one.
    pub branch: Option<&'a str>,
    /// Each of these is a revision, and its new subject.
    pub subjects: &'a [[String; 2]],
    pub is_dry_run: bool,
}

/// Repairs a branch, and reports what is left to do by hand.
pub fn fix(mut repo: Repo, request: FixRequest<'_>) -> Result<FixOutcome> {
    let options = Options::from_flags(&[], &[]);
    let options = options.skipping_check(&build::codes::SPEC, "it runs when you push");

    let mut target = Target::find(&repo, request.branch)?;
    let mut journal = Journal::read(&repo)?;
    let on_disk = match &target.worktree {
        Some(worktree) => DiskFixes::plan(worktree, &options)?,
        None => DiskFixes::default(),
    };
    if request.is_dry_run {
        repo.use_scratch_store()?;
    }

    let scope = target.scope(&repo, target.tip, target.own_tag_objects(&repo)?)?;
    let planner = Planner {
        repo: &repo,
        target: &target,
        scope: &scope,
        options: &options,
        request,
    };
    let mut planned = planner.plan(&journal)?;
    let prepared = repo.prepare(&planned.outcome.transaction, "steward fix")?;
    planned.describe_disk(&on_disk);
    planned
        .outcome
        .notes
        .extend(leftovers::describe_staged(&prepared.still_staged));

    if request.is_dry_run {
        planned.outcome.report = Some(planner.report_what_would_be_left(&planned.findings)?);
        return Ok(planned.outcome);
    }

    // If the run ends between these two, it has done what `check --fix` does.
    on_disk.plan.apply()?;
    if !planned.outcome.transaction.is_empty() {
        journal.push(planned.journal_entry(&repo, &target)?);
        journal.store_with(&repo, &prepared)?;
    }

    if let Some(work) = &planned.work_branch {
        target.push_to(work);
    }
    let scope = target.scope(&repo, planned.tip, planned.tags)?;
    planned.outcome.report = Some(engine::check(&repo, &scope, &options)?);
    Ok(planned.outcome)
}

/// A `Planner` works out a repair, and moves nothing.
struct Planner<'a> {
    repo: &'a Repo,
    target: &'a Target,
    scope: &'a Scope,
    options: &'a Options,
    request: FixRequest<'a>,
}

/// A `PlannedFix` is a repair whose objects are written, and whose refs have yet to move.
struct PlannedFix {
    outcome: FixOutcome,
    rewrite: Rewrite,
    /// This is the commit to push afterwards.
    tip: Oid,
    /// The commits move to this branch, if they were made on the release branch.
    work_branch: Option<String>,
    /// These are the branch's unpushed annotated tags, as they will be.
    tags: Vec<Oid>,
    /// These findings are left in the repaired commits.
    findings: Vec<RawFinding>,
}

impl Planner<'_> {
    fn plan(&self, journal: &Journal) -> Result<PlannedFix> {
        let Self { repo, target, .. } = *self;
        let update = self.update();

        let history = History::read(repo, target, &update.commits)?;
        let subjects = Subjects::resolve(
            repo,
            self.request.subjects,
            &history,
            journal,
            target.name(),
        )?;
        let repair = CommitRepair {
            repo,
            target,
            update,
            findings: &engine::standing_findings(repo, self.scope, self.options)?,
            subjects: &subjects,
            options: self.options,
        };
        let Repaired {
            folded,
            scrubbed,
            removals,
            diff,
            findings,
        } = repair.repair(history)?;

        let patterns = &update.config().secrets.pattern;
        let eraser = Eraser::new(&removals.secrets, patterns)?;
        let rewrite = Rewrite::write(repo, scrubbed, self.signing())?;
        let tip = rewrite.new_id(target.tip);

        let unscrubbed_tree = folded.tree_of(repo, target.tip)?;
        let mut notes =
            leftovers::describe(repo, target, &eraser, unscrubbed_tree, repo.tree_of(tip)?)?;
        let followers = Followers {
            repo,
            target,
            folded: &folded,
            rewrite: &rewrite,
            eraser: &eraser,
        };
        let transaction = followers.plan(&mut notes)?;

        // A tag that is signed again gets another id each time, so the moves say what it became.
        let mut tags = update.tags.clone();
        for moved in &transaction.refs {
            if let Some(tag) = tags.iter_mut().find(|tag| **tag == moved.old) {
                *tag = moved.new;
            }
        }

        if !transaction.is_empty() && !target.published.silent_remotes.is_empty() {
            notes.push(format!(
                "{} did not answer, so only remote-tracking branches showed what is pushed",
                text::join_with_and(&target.published.silent_remotes)
            ));
        }

        let mut planned = PlannedFix {
            outcome: FixOutcome {
                commits: fixed_commits(&rewrite),
                transaction,
                diff,
                notes,
                redactor: Redactor::new(patterns.clone(), removals.secrets.iter().cloned()),
                ..FixOutcome::default()
            },
            rewrite,
            tip,
            work_branch: None,
            tags,
            findings,
        };
        if repair.must_move() {
            self.move_to_work_branch(&mut planned)?;
        }
        Ok(planned)
    }

    fn move_to_work_branch(&self, planned: &mut PlannedFix) -> Result<()> {
        let Self { repo, target, .. } = *self;
        let (Some(rules), Some(published)) = (self.branch_rules(), self.update().known_old) else {
            return Ok(());
        };
        // Nothing may be left of the commits, once their private files have gone.
        if repo.is_ancestor(planned.tip, published)? {
            return Ok(());
        }

        let branch_move = BranchMove {
            repo,
            target,
            rules,
            published,
            tip: planned.tip,
            signing: self.signing(),
        };
        let outcome = &mut planned.outcome;
        planned.tip = branch_move.add_to(&mut outcome.transaction, &mut outcome.notes)?;
        planned.work_branch = Some(rules.work.clone());

        outcome.notes.push(format!(
            "the commits go from {} to {}; push them with `git push {} {}`",
            rules.release,
            rules.work,
            shell_quote(&target.remote),
            shell_quote(&rules.work)
        ));
        Ok(())
    }

    /// Returns the findings that would be `left`, but as they are in the commits that exist now.
    fn report_what_would_be_left(&self, left: &[RawFinding]) -> Result<Report> {
        let mut fingerprints = HashSet::new();
        for finding in left.iter().map(|raw| &raw.finding) {
            if finding.repair != Some(Repair::MoveToWorkBranch) {
                fingerprints.insert(&finding.fingerprint);
            }
        }

        let mut report = engine::check(self.repo, self.scope, self.options)?;
        report.retain_findings(|finding| fingerprints.contains(&finding.fingerprint));
        Ok(report)
    }

    /// Returns the branch policy. That of the remote's tip applies even if the commits drop it.
    fn branch_rules(&self) -> Option<&BranchRules> {
        let update = self.update();
        let old_policy = update.old_policy.as_ref();
        let old_rules = old_policy.and_then(|policy| policy.config.promotion());
        old_rules.or(update.config().promotion())
    }

    fn update(&self) -> &Update {
        &self.scope.updates[0]
    }

    fn signing(&self) -> Signing {
        if self.request.is_dry_run {
            Signing::Skip
        } else {
            Signing::AsUserDoes
        }
    }
}

impl PlannedFix {
    fn describe_disk(&mut self, on_disk: &DiskFixes) {
        let outcome = &mut self.outcome;
        outcome.changed_files = on_disk.paths();
        outcome.notes.extend_from_slice(&on_disk.notes);

        // The fixes on disk are usually those of the commit, which need not be shown twice.
        let diff = on_disk.diff();
        if diff.is_empty() || diff == outcome.diff {
            return;
        }

        if outcome.diff.is_empty() {
            let files = text::join_with_and(&outcome.changed_files);
            outcome.notes.push(format!(
                "the fixes to {files} are on disk only; commit them"
            ));
            outcome.diff = diff;
        } else {
            outcome.diff = format!("In the last commit:\n{}On disk:\n{diff}", outcome.diff);
        }
    }

    fn journal_entry(&self, repo: &Repo, target: &Target) -> Result<JournalEntry> {
        let transaction = self.outcome.transaction.clone();
        let mut old_tips = target.published.tips.clone();
        let mut new_tips = vec![self.tip];
        for moved in &transaction.refs {
            old_tips.extend(repo.as_commit(moved.old));
            new_tips.extend(repo.as_commit(moved.new));
        }
        old_tips.push(target.tip);

        let written = repo.walk(&new_tips, &old_tips)?;
        let mut unpushed: Vec<String> = written.iter().map(|node| node.id.to_string()).collect();
        if self.work_branch.is_some() {
            unpushed.push(self.tip.to_string());
        }

        let copies = self.rewrite.copies.iter();
        Ok(JournalEntry {
            transaction,
            remote: target.remote.clone(),
            copies: copies
                .map(|(old, new)| (old.to_string(), new.to_string()))
                .collect(),
            unpushed,
        })
    }
}

fn fixed_commits(rewrite: &Rewrite) -> Vec<FixedCommit> {
    let mut commits = Vec::new();
    for draft in &rewrite.history.drafts {
        if !draft.changes.is_empty() {
            commits.push(FixedCommit {
                old: draft.original.id,
                new: rewrite.copies.get(&draft.original.id).copied(),
                subject: draft.original.subject().to_owned(),
                changes: draft.changes.clone(),
            });
        }
    }
    commits
}
