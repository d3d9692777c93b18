//! The private checkout is steward's own copy of a tree, in which a build cannot read or change the
//! working tree. Each worktree has one, which is reused so that builds stay warm.
//!
//! Preparing it takes these steps:
//!
//! 1. [`store`] finds its folder, and waits for the lock.
//! 2. [`outputs`] puts away what earlier builds left, if it could mislead this one.
//! 3. Git writes the tree's files.
//! 4. [`loans`] adds the ignored files that a build may need.
//!
//! A [`PathMap`] then turns each path that leads to the working tree into one that leads here.

mod copy;
mod loans;
mod mirror;
mod output_variables;
mod outputs;
mod path_map;
mod python;
mod python_environments;
mod siblings;
mod spellings;
mod store;
mod yarn;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::loans::Loans;
pub use self::loans::Withheld;
pub use self::output_variables::shares_outputs;
use self::path_map::PathMap;
use self::store::CheckoutHome;
pub use self::store::{checkouts_of, has_dot_folder, prune, remove_checkout};
use super::disk::Disk;
use super::runner::Environment;
use super::selection::Job;
use super::target::Target;
use super::watch::Watch;
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::git::{BuildTree, Change, Repo};
use crate::progress::Progress;

/// A `Checkout` holds a lock, so no other run can use the folder until it is dropped.
pub struct Checkout<'a> {
    repo: &'a Repo,
    target: &'a Target,
    files: &'a [Change],
    /// A bare repository has nothing to lend. The loans are taken back before the lock is released.
    loans: Option<Loans<'a>>,
    home: CheckoutHome,
}

impl<'a> Checkout<'a> {
    /// Makes the checkout ready to run `jobs` on `target`, once any other run is done with it.
    pub fn prepare(
        repo: &'a Repo,
        target: &'a Target,
        disk: Option<&'a Disk<'a>>,
        jobs: &[Job<'_>],
    ) -> Result<Self> {
        let _progress = Progress::start(
            "preparing a private checkout (or waiting for another run's)",
            None,
        );
        let mut checkout = Self {
            repo,
            target,
            files: target.files(repo)?,
            loans: None,
            home: CheckoutHome::lock(repo)?,
        };

        let builds: Vec<&Build> = jobs.iter().map(|job| job.build).collect();
        checkout.fill(disk, &builds).with_context(|| {
            format!(
                "cannot prepare the private checkout; delete {} to start afresh",
                checkout.home.path.display()
            )
        })?;
        Ok(checkout)
    }

    fn fill(&mut self, disk: Option<&'a Disk<'a>>, builds: &[&Build]) -> Result<()> {
        let Self { repo, target, .. } = *self;

        let earlier_packages = loans::recall(&self.home)?;
        outputs::switch_to(repo, &self.home, target, builds, &earlier_packages)?;
        BuildTree(&self.home.root).check_out(repo, target.content())?;

        if let Some(disk) = disk {
            let lender = loans::Lender {
                repo,
                disk,
                home: &self.home,
                files: self.files,
                builds,
            };
            self.loans = Some(lender.lend(&earlier_packages)?);
        }
        Ok(())
    }

    /// Returns the folder that holds the root of the tree.
    pub fn root(&self) -> &Path {
        &self.home.root
    }

    /// Returns the ignored files that the checkout did not get. A bare repository has none.
    pub fn withheld(&self) -> Option<&Withheld> {
        Some(&self.loans.as_ref()?.withheld)
    }

    /// Starts to watch the tree's files.
    pub fn watch(&self) -> Watch {
        Watch::start(self.root(), self.files.iter().map(|file| &file.path))
    }

    /// Returns the tree's files that a build has changed or removed.
    pub fn altered_files(&self) -> Result<Vec<RepoPath>> {
        BuildTree(self.root()).altered_files(self.repo, self.target.tree)
    }

    /// Undoes a build's changes to the tree's files.
    pub fn restore(&self) -> Result<()> {
        BuildTree(self.root()).restore(self.repo, self.target.content())
    }

    /// Returns the variables that keep `build` and its outputs in the checkout.
    pub fn environment(&self, build: &Build) -> Environment {
        let mut environment = match &self.loans {
            Some(loans) => self.environment_of_loans(loans, build),
            None => Environment::default(),
        };

        for name in output_variables::leading_out(self.root(), build) {
            let is_mapped = environment.variables.iter().any(|(set, _)| set == name);
            if !is_mapped {
                let folder = self.home.variable_outputs().join(name);
                environment.variables.push((name.into(), folder.into()));
            }
        }
        environment
    }

    fn environment_of_loans(&self, loans: &Loans<'_>, build: &Build) -> Environment {
        let path_map = &loans.path_map;
        let mut variables = path_map.variables();
        variables.extend(loans.python.variable_for(build, path_map));

        let others = maps_to(self.root(), &loans.disk.other_worktrees);
        let own = python::OwnCheckout {
            path_map,
            mirrored: &loans.mirrored,
        };
        let redirection = python::redirect_installs(&build.run, Some(own), &others);
        variables.extend(redirection.variables);

        let leak = if path_map.names_the_disk(build.run.as_bytes()) {
            Some("its command names that folder".to_owned())
        } else if let Some(link) = &loans.link_to_disk {
            Some(format!("the link {link} leads there"))
        } else {
            redirection.leak
        };
        Environment { variables, leak }
    }
}

/// Returns the variables that keep `build`, which runs in the working tree, out of other worktrees.
pub fn environment_in_place(disk: &Disk<'_>, build: &Build) -> Environment {
    let others = maps_to(disk.root, &disk.other_worktrees);
    python::redirect_installs(&build.run, None, &others)
}

fn maps_to(root: &Path, worktrees: &[PathBuf]) -> Vec<PathMap> {
    let map_of = |worktree: &PathBuf| PathMap::new(worktree, root);
    worktrees.iter().map(map_of).collect()
}
