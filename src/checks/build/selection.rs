//! This module picks the builds that fit an update, and the files that each of them gets.

use std::collections::BTreeSet;

use anyhow::Result;

use super::script;
use super::target::Target;
use crate::config::{Build, Moment};
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::parallel;
use crate::scope::Update;

/// For more files than this, listing the tree once is quicker than looking up each.
const MAX_SINGLE_LOOKUPS: usize = 200;

/// A `Job` is one build that is to be run.
#[derive(Clone, Debug)]
pub struct Job<'a> {
    pub build: &'a Build,
    /// `{files}` stands for these. There are none if the command does not use it.
    pub files: Vec<RepoPath>,
}

/// Yields the builds of `update` that run at its moment.
pub fn due_builds(update: &Update) -> impl Iterator<Item = &Build> {
    let moment = if update.is_staged {
        Moment::Commit
    } else {
        Moment::Push
    };

    let builds = update.config().build.iter();
    builds.filter(move |build| build.at.contains(&moment))
}

/// Returns the jobs that must pass for `update`, whose tip has `tip_tree`. They run on `target`.
pub fn select_jobs<'a>(
    repo: &Repo,
    update: &'a Update,
    tip_tree: Oid,
    target: &Target,
) -> Result<Vec<Job<'a>>> {
    let changed = changed_paths(repo, update, tip_tree)?;

    let mut jobs = Vec::new();
    for build in due_builds(update).filter(|build| is_selected(build, update, &changed)) {
        let mut job = Job {
            build,
            files: Vec::new(),
        };
        if script::takes_files(&build.run) {
            job.files = files_for(repo, update, build, tip_tree, &changed)?;
        }
        jobs.extend(job.on_target(repo, target)?);
    }
    Ok(jobs)
}

impl Job<'_> {
    /// Returns the job with only the files that `target` has, or `None` if it then has nothing to do.
    pub fn on_target(mut self, repo: &Repo, target: &Target) -> Result<Option<Self>> {
        if !script::takes_files(&self.build.run) {
            return Ok(Some(self));
        }

        if self.files.len() <= MAX_SINGLE_LOOKUPS {
            let blobs = parallel::try_map(&self.files, |path| repo.blob_at(target.tree, path))?;
            let found = self.files.into_iter().zip(blobs);
            self.files = found
                .filter_map(|(path, blob)| blob.and(Some(path)))
                .collect();
        } else {
            let files = target.files(repo)?;
            self.files
                .retain(|path| files.binary_search_by(|file| file.path.cmp(path)).is_ok());
        }

        // With no argument, a linter would read every file or wait for its input.
        Ok((!self.files.is_empty()).then_some(self))
    }
}

/// Returns the paths in which `tree` differs from the old tip, or else from its published bases.
fn changed_paths(repo: &Repo, update: &Update, tree: Oid) -> Result<BTreeSet<RepoPath>> {
    let bases = match &update.known_old {
        Some(old) => std::slice::from_ref(old),
        None => &update.bases,
    };
    if bases.is_empty() {
        return repo.touched_from_all(tree, &[]);
    }

    let mut changed = BTreeSet::new();
    for &base in bases {
        changed.extend(repo.touched(repo.tree_of(base)?, tree)?);
    }
    Ok(changed)
}

fn is_selected(build: &Build, update: &Update, changed: &BTreeSet<RepoPath>) -> bool {
    let has_changes = match &build.paths {
        Some(paths) => changed.iter().any(|path| paths.matches(path)),
        None => !changed.is_empty(),
    };
    let Some(branches) = &build.branches else {
        return has_changes;
    };

    // A new branch at a published commit changes nothing. But that commit was published under
    // another name, which may not have selected this build.
    let is_new_name =
        update.old.is_none() && update.commits.is_empty() && update.pending_on.is_none();

    let branch = update.branch();
    branch.is_some_and(|name| branches.matches_branch(name)) && (has_changes || is_new_name)
}

/// Returns those of the `changed` paths that `build` is given.
fn files_for(
    repo: &Repo,
    update: &Update,
    build: &Build,
    tree: Oid,
    changed: &BTreeSet<RepoPath>,
) -> Result<Vec<RepoPath>> {
    let folder = build.folder();
    let is_wanted = |path: &&RepoPath| match &build.paths {
        Some(paths) => paths.matches(path),
        None => path.is_below(&folder),
    };
    let mut files: Vec<RepoPath> = changed.iter().filter(is_wanted).cloned().collect();

    // What a merge or a rebase brings in is someone else's, and met this build when they pushed it.
    // That does not hold for a build that only some branches run.
    let has_own_work = !update.commits.is_empty() || update.pending_on.is_some();
    if update.baselines().len() > 1 && has_own_work && build.branches.is_none() {
        let own = repo.touched_from_all(tree, &update.baseline_trees(repo)?)?;
        files.retain(|path| own.contains(path));
    }
    Ok(files)
}
