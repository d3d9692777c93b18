//! This module decides what the checkout gets of the files that are not in the tree.
//!
//! Installed packages are mirrored, and outputs are left out. Any other ignored file is copied for
//! as long as the builds run, and so is a folder beside the repository that the project depends on.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::copy::{CopyPlan, CopyStyle, Size, is_reached_directly, make_folder_for};
use super::mirror::mirror;
use super::path_map::PathMap;
use super::python_environments::PythonEnvironments;
use super::siblings;
use super::store::{self, CheckoutHome};
use crate::checks::build::disk::Disk;
use crate::checks::build::ignored::{self, NODE_MODULES};
use crate::checks::build::inventory::{Inventory, is_tracked};
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;
use crate::git::{Change, Repo};
use crate::process::{Cleanup, remove_all};
use crate::text;

/// The copies of one run stay within this size, apart from what a build's command names.
const ROOM_FOR_COPIES: Size = Size {
    bytes: 256 << 20,
    files: 10_000,
};

/// These files of the home list what a run put in the checkout, with a NUL after each path.
const COPIES_FILE: &str = "copies";
const MIRRORS_FILE: &str = "mirrors";

/// `Loans` are what the checkout has been given. Dropping them removes the copies.
#[derive(Debug)]
pub struct Loans<'a> {
    pub disk: &'a Disk<'a>,
    pub path_map: PathMap,
    pub python: PythonEnvironments,
    /// These are the folders of packages that the checkout has a mirror of.
    pub mirrored: Vec<PathBuf>,
    pub withheld: Withheld,
    /// This committed symbolic link leads back to the working tree.
    pub link_to_disk: Option<RepoPath>,
    _copies: Cleanup,
}

/// `Withheld` names the ignored files that the checkout lacks, and that the user might expect there.
#[derive(Debug)]
pub struct Withheld {
    pub too_large: Vec<RepoPath>,
    /// A build was seen to make these in the working tree.
    pub seen_outputs: Vec<RepoPath>,
}

/// Removes any copies that a killed run left in the checkout, and returns the last run's mirrors.
pub fn recall(home: &CheckoutHome) -> Result<Vec<PathBuf>> {
    for copy in read_list(home, COPIES_FILE) {
        remove_if_own(&copy)?;
    }
    write_list(home, COPIES_FILE, &[])?;
    Ok(read_list(home, MIRRORS_FILE))
}

/// A `Lender` holds what decides the loans to a checkout that has just been given its `files`.
pub struct Lender<'a, 'd> {
    pub repo: &'a Repo,
    pub disk: &'d Disk<'d>,
    pub home: &'a CheckoutHome,
    pub files: &'a [Change],
    pub builds: &'a [&'a Build],
}

/// A `Loan` is one file or folder of the user's, and its place in the checkout.
#[derive(Debug)]
struct Loan {
    /// This is the path from the root, which for a sibling starts with `..`.
    name: RepoPath,
    from: PathBuf,
    to: PathBuf,
}

impl<'d> Lender<'_, 'd> {
    /// Makes the loans, and removes those of the `earlier_mirrors` that are no longer wanted.
    pub fn lend(&self, earlier_mirrors: &[PathBuf]) -> Result<Loans<'d>> {
        let mut path_map = PathMap::new(self.disk.root, &self.home.root);
        let python = PythonEnvironments::find(&path_map, self.files, self.builds);

        let inventory = Inventory::take(self.repo, self.disk, self.files);
        let mut mirrors = self.loans_of(&inventory.packages);
        let mut wanted = self.loans_of(&inventory.others);
        wanted.extend(self.sibling_loans()?);
        let Copies { planned, left_out } = self.plan_copies(wanted);

        let mut outside = self.environment_loans(&python);
        for loan in outside.iter().chain(planned.iter().map(|(loan, _)| loan)) {
            if !loan.from.starts_with(self.disk.root) {
                path_map.add(&loan.from, &loan.to);
            }
        }
        mirrors.append(&mut outside);
        mirrors.extend(self.outer_packages());
        if let Some(worktree) = self.disk.worktree_providing_packages() {
            path_map.add(worktree, &self.home.root);
        }

        self.make_mirrors(&mirrors, earlier_mirrors, &path_map)?;
        let copies = self.make_copies(&planned, &path_map)?;
        for output in &self.loans_of(&inventory.outputs) {
            self.seed_cmake_folder(output, &path_map)?;
        }

        Ok(Loans {
            disk: self.disk,
            link_to_disk: self.link_to_disk(),
            path_map,
            python,
            mirrored: mirrors.into_iter().map(|loan| loan.from).collect(),
            withheld: Withheld {
                too_large: left_out,
                seen_outputs: Vec::from_iter(inventory.seen_outputs),
            },
            _copies: copies,
        })
    }

    fn loans_of(&self, ignored: &BTreeSet<RepoPath>) -> Vec<Loan> {
        let loan_of = |path: &RepoPath| Loan {
            name: path.clone(),
            from: self.disk.root.join(path.as_path()),
            to: self.home.root.join(path.as_path()),
        };
        ignored.iter().map(loan_of).collect()
    }

    fn sibling_loans(&self) -> Result<Vec<Loan>> {
        let mut loans = Vec::new();
        for name in siblings::named_by(self.repo, self.files, self.builds)? {
            let from = self.disk.root.with_file_name(&*name.as_path());
            let to = self.home.root.with_file_name(&*name.as_path());
            if from.exists() && from != self.disk.root && to != self.home.root {
                let name = RepoPath::new("..").join(name.bytes());
                loans.push(Loan { name, from, to });
            }
        }
        Ok(loans)
    }

    fn environment_loans(&self, python: &PythonEnvironments) -> Vec<Loan> {
        let loan_of = |folder: &PathBuf| {
            let path = folder.as_os_str().as_encoded_bytes();
            Loan {
                name: RepoPath::new(path),
                from: folder.clone(),
                to: self
                    .home
                    .path
                    .join("environments")
                    .join(text::digest([path])),
            }
        };
        python.folders.iter().map(loan_of).collect()
    }

    /// Returns the loan of the outer worktree's packages, if Node would use those.
    fn outer_packages(&self) -> Option<Loan> {
        let outer = self.disk.outer_worktree_with_packages()?;
        Some(Loan {
            name: RepoPath::new(NODE_MODULES),
            from: outer.join(NODE_MODULES),
            to: self.home.root.join(NODE_MODULES),
        })
    }

    /// Chooses which of `wanted` are copied. The smallest go first, since settings files are small.
    fn plan_copies(&self, wanted: Vec<Loan>) -> Copies {
        let mut excluded = store::known_stores();
        excluded.extend_from_slice(&self.disk.other_worktrees);
        let survey = |loan: &Loan, limit| {
            let mut excluded = excluded.clone();
            // A sibling that the project names is wanted even if it is a worktree.
            excluded.retain(|folder| !is_sibling(loan) || *folder != loan.from);
            CopyPlan::survey(&loan.from, self.disk.root, &excluded, limit)
        };

        let mut copies = Copies::default();
        let mut optional = Vec::new();
        for loan in wanted {
            let is_named = self.is_named(&loan.name);
            let limit = if is_named {
                Size::UNLIMITED
            } else {
                ROOM_FOR_COPIES
            };
            match survey(&loan, limit) {
                Some(plan) if is_named => copies.planned.push((loan, plan)),
                Some(plan) => optional.push((loan, plan)),
                None => copies.left_out.push(loan.name),
            }
        }

        optional.sort_by_key(|(_, plan)| plan.size);
        let mut room = ROOM_FOR_COPIES;
        for (loan, plan) in optional {
            match room.less(plan.size) {
                Some(rest) => {
                    room = rest;
                    copies.planned.push((loan, plan));
                }
                None => copies.left_out.push(loan.name),
            }
        }
        copies
    }

    fn is_named(&self, path: &RepoPath) -> bool {
        self.builds.iter().any(|build| {
            let folder = build.folder();
            folder == *path || folder.is_below(path) || build.names(&path.relative_to(&folder))
        })
    }

    fn make_mirrors(
        &self,
        mirrors: &[Loan],
        earlier: &[PathBuf],
        path_map: &PathMap,
    ) -> Result<()> {
        let places: Vec<PathBuf> = mirrors.iter().map(|loan| loan.to.clone()).collect();
        for place in earlier.iter().filter(|place| !places.contains(place)) {
            let in_tree = RepoPath::from_disk_path(&self.home.root, place);
            if !in_tree.is_some_and(|path| is_tracked(self.files, &path)) {
                remove_if_own(place)?;
            }
        }
        write_list(self.home, MIRRORS_FILE, &places)?;

        for Loan { name, from, to } in mirrors {
            tracing::debug!("mirroring {name} in the private checkout");
            make_folder_for(to)
                .and_then(|()| mirror(path_map, from, to))
                .with_context(|| format!("cannot mirror {name}"))?;
        }
        Ok(())
    }

    fn make_copies(&self, planned: &[(Loan, CopyPlan)], path_map: &PathMap) -> Result<Cleanup> {
        // The list is written first, so that it is complete even if this run is killed.
        let places: Vec<PathBuf> = planned.iter().map(|(loan, _)| loan.to.clone()).collect();
        places.iter().try_for_each(|place| make_folder_for(place))?;
        write_list(self.home, COPIES_FILE, &places)?;
        let cleanup = Cleanup::new(places, self.home.lock.try_clone().ok());

        for (loan, plan) in planned {
            tracing::debug!("copying {} into the private checkout", loan.name);
            let style = if is_sibling(loan) {
                CopyStyle::Dated
            } else {
                CopyStyle::Stale
            };
            remove_all(&loan.to)
                .and_then(|()| plan.copy_to(&loan.to, path_map, style))
                .with_context(|| format!("cannot copy {}", loan.name))?;
        }
        Ok(cleanup)
    }

    /// Gives the checkout the configuration in `output`, if it is CMake's and a build relies on it.
    fn seed_cmake_folder(&self, output: &Loan, path_map: &PathMap) -> Result<()> {
        let configures_itself = |build: &&Build| build.names("cmake") && build.run.contains(" -B");
        if !ignored::is_cmake_folder(&output.from)
            || output.to.exists()
            || !self.is_named(&output.name)
            || self.builds.iter().any(configures_itself)
        {
            return Ok(());
        }

        if let Some(plan) = CopyPlan::survey(&output.from, self.disk.root, &[], Size::UNLIMITED) {
            make_folder_for(&output.to)?;
            plan.copy_to(&output.to, path_map, CopyStyle::StaleText)?;
        }
        Ok(())
    }

    /// Returns a committed symbolic link that resolves to one of the files on disk.
    fn link_to_disk(&self) -> Option<RepoPath> {
        let leads_to_disk = |file: &&Change| {
            let target = canonicalize(self.home.root.join(file.path.as_path()));
            // The checkout may itself be inside the worktree.
            target.is_ok_and(|path| {
                path.starts_with(self.disk.root) && !path.starts_with(&self.home.path)
            })
        };
        let mut links = self.files.iter().filter(|file| file.is_link);
        links.find(leads_to_disk).map(|file| file.path.clone())
    }
}

/// `Copies` sorts what the checkout should get a copy of into what fits and what does not.
#[derive(Debug, Default)]
struct Copies {
    planned: Vec<(Loan, CopyPlan)>,
    left_out: Vec<RepoPath>,
}

fn is_sibling(loan: &Loan) -> bool {
    loan.name.bytes().starts_with(b"../")
}

fn remove_if_own(path: &Path) -> Result<()> {
    if is_reached_directly(path) {
        remove_all(path)?;
    }
    Ok(())
}

/// Returns the paths in one of the home's lists. Any that is not inside the home is ignored.
fn read_list(home: &CheckoutHome, name: &str) -> Vec<PathBuf> {
    let list = fs::read(home.path.join(name)).unwrap_or_default();
    let records = list.split_inclusive(|&byte| byte == 0);
    let paths =
        records.filter_map(|record| Some(record.strip_suffix(b"\0")?.to_path().ok()?.to_owned()));
    paths.filter(|path| path.starts_with(&home.path)).collect()
}

fn write_list(home: &CheckoutHome, name: &str, paths: &[PathBuf]) -> Result<()> {
    let records = paths
        .iter()
        .flat_map(|path| [path.as_os_str().as_encoded_bytes(), b"\0"]);
    Ok(fs::write(home.path.join(name), bstr::concat(records))?)
}
