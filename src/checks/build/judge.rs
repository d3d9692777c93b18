//! This module decides where each job runs, and what its result is worth.
//!
//! A job runs in the working tree only if that holds the target, and its result counts only if
//! nothing changed there meanwhile. In every other case the private checkout decides.

use anyhow::Result;
use tracing::info;

use super::checkout::{self, Checkout};
use super::disk::Disk;
use super::passes::{BuildKey, PassCache};
use super::runner::{Attempt, Ending, Runner};
use super::seen_outputs;
use super::selection::Job;
use super::target::{Source, Target};
use super::uncommitted::Uncommitted;
use super::wording::{Place, Wording};
use crate::checks::context::Context;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::scope::Update;

/// A `Judgement` is what came of one job.
pub struct Judgement<'a> {
    pub job: Job<'a>,
    pub ending: Ending,
    pub findings: Vec<Finding>,
}

/// A `Judge` runs jobs on one target.
struct Judge<'a, 'r> {
    context: &'a Context<'a, 'r>,
    target: &'a Target,
    passes: PassCache,
    disk: Option<Disk<'a>>,
    uncommitted: Uncommitted,
}

/// Runs those of `jobs` that have not passed on `target` before, and returns what came of each.
pub fn judge<'j>(
    context: &Context<'_, '_>,
    update: &Update,
    target: &Target,
    mut jobs: Vec<Job<'j>>,
) -> Result<Vec<Judgement<'j>>> {
    let passes = PassCache::new(&context.repo.state_dir());
    drop_passed(context, &passes, target, &mut jobs);
    if jobs.is_empty() {
        return Ok(Vec::new());
    }

    checkout::prune(context.repo);
    let disk = Disk::read(context.repo, target)?;
    let judge = Judge {
        context,
        target,
        passes,
        uncommitted: Uncommitted::find(context.repo, update, target, disk.as_ref())?,
        disk,
    };
    judge.run(jobs)
}

impl Judge<'_, '_> {
    fn run<'j>(&self, jobs: Vec<Job<'j>>) -> Result<Vec<Judgement<'j>>> {
        let mut judgements = Vec::new();
        let mut remaining = jobs.clone();

        if let Some(disk) = &self.disk {
            let (in_place, others): (Vec<_>, Vec<_>) = jobs
                .into_iter()
                .partition(|job| self.may_run_in_place(disk, job));
            if let Some(done) = self.run_in_place(disk, &in_place)? {
                judgements = done;
                remaining = others;
            }
        }

        if !remaining.is_empty() {
            judgements.extend(self.run_in_checkout(remaining)?);
        }
        Ok(judgements)
    }

    fn may_run_in_place(&self, disk: &Disk<'_>, job: &Job<'_>) -> bool {
        let build = job.build;
        let is_in_ci = self.context.scope.kind.is_ci();

        let obstacle = if !disk.holds_target() {
            "the working tree differs from it"
        } else if build.isolate {
            "`isolate` is set"
        } else if self.passes.is_writer(build) {
            "it writes to tracked files"
        } else if disk.worktree_providing_packages().is_some() {
            "another worktree's packages would lead it to that worktree's files"
        } else if !is_in_ci && checkout::shares_outputs(disk.root, build) {
            "other clones may share its outputs"
        } else if self.target.source == Source::WorkingTree
            && build.names("git")
            && !disk.status.is_every_file_listed()
        {
            "git would not list the files that are not added yet"
        } else {
            return true;
        };

        let name = self.context.redactor.redact(build.name());
        info!("the build `{name}` needs the private checkout, because {obstacle}");
        false
    }

    /// Runs `jobs` in the working tree. Returns `None` if that changed meanwhile.
    fn run_in_place<'j>(
        &self,
        disk: &Disk<'_>,
        jobs: &[Job<'j>],
    ) -> Result<Option<Vec<Judgement<'j>>>> {
        if jobs.is_empty() {
            return Ok(Some(Vec::new()));
        }

        let runner = Runner {
            context: self.context,
            target: self.target,
            root: disk.root,
            environment_of: &|job| checkout::environment_in_place(disk, job.build),
        };
        let attempts = runner.run_all(jobs)?;
        let Some(new_outputs) = disk.new_outputs_if_undisturbed()? else {
            info!("the working tree changed during the build, so the private checkout decides");
            return Ok(None);
        };
        seen_outputs::record(self.context.repo, disk.root, &new_outputs);

        // A snapshot may hold files that are not on disk, or that git does not list yet.
        let was_whole_tree = self.target.source == Source::Commit
            || (disk.status.is_every_file_listed() && self.context.repo.snapshot_is_current()?);

        let mut judgements = Vec::new();
        for attempt in attempts {
            let warnings = self.uncommitted.findings_for(disk.root, attempt.job.build);
            judgements.push(self.conclude(
                attempt,
                Place::WorkingTree { was_whole_tree },
                warnings,
            ));
        }
        Ok(Some(judgements))
    }

    fn run_in_checkout<'j>(&self, mut jobs: Vec<Job<'j>>) -> Result<Vec<Judgement<'j>>> {
        let checkout =
            Checkout::prepare(self.context.repo, self.target, self.disk.as_ref(), &jobs)?;

        // Preparing waits for any other run that has the checkout, which may have built these.
        drop_passed(self.context, &self.passes, self.target, &mut jobs);

        let (attempts, altered) = self.attempt_in(&checkout, &jobs)?;
        if altered.is_empty() || jobs.len() == 1 {
            return Ok(self.conclude_in(&checkout, attempts, &altered));
        }

        // Only a job that runs alone shows whose change it was, and is not helped by another's.
        let mut judgements = Vec::new();
        for job in jobs.chunks(1) {
            checkout.restore()?;
            let (attempts, altered) = self.attempt_in(&checkout, job)?;
            judgements.extend(self.conclude_in(&checkout, attempts, &altered));
        }
        Ok(judgements)
    }

    /// Runs `jobs` in `checkout`, and returns their attempts and the tracked files that they altered.
    fn attempt_in<'j>(
        &self,
        checkout: &Checkout<'_>,
        jobs: &[Job<'j>],
    ) -> Result<(Vec<Attempt<'j>>, Vec<RepoPath>)> {
        let runner = Runner {
            context: self.context,
            target: self.target,
            root: checkout.root(),
            environment_of: &|job| checkout.environment(job.build),
        };
        let watch = checkout.watch();
        let attempts = runner.run_all(jobs)?;

        if !watch.saw_a_write() {
            for job in jobs {
                self.passes.unmark_writer(job.build);
            }
            return Ok((attempts, Vec::new()));
        }

        // Even a write that changes nothing would void the next run in place.
        for job in jobs {
            self.passes.mark_writer(job.build);
        }
        Ok((attempts, checkout.altered_files()?))
    }

    fn conclude_in<'j>(
        &self,
        checkout: &Checkout<'_>,
        attempts: Vec<Attempt<'j>>,
        altered: &[RepoPath],
    ) -> Vec<Judgement<'j>> {
        let mut judgements = Vec::new();
        for attempt in attempts {
            let warnings = self
                .uncommitted
                .findings_for(checkout.root(), attempt.job.build);
            let place = Place::Checkout {
                root: checkout.root(),
                withheld: checkout.withheld(),
                altered,
            };
            judgements.push(self.conclude(attempt, place, warnings));
        }
        judgements
    }

    /// Words the findings of `attempt`, and remembers it if it proves that the target builds.
    fn conclude<'j>(
        &self,
        attempt: Attempt<'j>,
        place: Place<'_>,
        warnings: Vec<Finding>,
    ) -> Judgement<'j> {
        let wording = Wording {
            context: self.context,
            target: self.target,
            attempt: &attempt,
            place,
        };
        let mut findings = wording.findings();
        findings.extend(warnings);

        let was_whole_tree = match place {
            Place::WorkingTree { was_whole_tree } => was_whole_tree,
            Place::Checkout { .. } => true,
        };
        if findings.is_empty() && was_whole_tree && !attempt.depends_on_git {
            self.passes
                .insert(&BuildKey::new(self.target.tree, &attempt.job));
        }

        Judgement {
            ending: attempt.ending,
            job: attempt.job,
            findings,
        }
    }
}

fn drop_passed(
    context: &Context<'_, '_>,
    passes: &PassCache,
    target: &Target,
    jobs: &mut Vec<Job<'_>>,
) {
    jobs.retain(|job| {
        let has_passed = passes.contains(&BuildKey::new(target.tree, job));
        if has_passed {
            let name = context.redactor.redact(job.build.name());
            info!("the build `{name}` has already passed on this tree");
        }
        !has_passed
    });
}
