//! This module finds what a build has that a fresh clone of its tree would lack.

mod imports;
mod packages;

use std::path::Path;

use anyhow::Result;

use self::imports::IgnoredImport;
use self::packages::StalePackages;
use super::codes::UNCOMMITTED;
use super::disk::Disk;
use super::target::Target;
use crate::config::Build;
use crate::finding::Finding;
use crate::git::{Repo, Submodule, short_id};
use crate::scope::Update;

/// `Uncommitted` holds everything of that kind for one target, as it was before any build ran.
#[derive(Debug, Default)]
pub struct Uncommitted {
    imports: Vec<IgnoredImport>,
    packages: Vec<StalePackages>,
    /// No remote is known to have the commits of these submodules.
    submodules: Vec<Submodule>,
}

impl Uncommitted {
    /// Compares `target`, and what `update` changes in it, with the `disk`.
    pub fn find(
        repo: &Repo,
        update: &Update,
        target: &Target,
        disk: Option<&Disk<'_>>,
    ) -> Result<Self> {
        let Some(disk) = disk else {
            return Ok(Self::default());
        };
        let published = update.baseline_trees(repo)?;
        let mut diff = repo.diff(target.tree, &published)?;
        diff.submodules
            .retain(|submodule| !repo.pushes_submodules(None) && repo.is_unpushed(submodule));

        let mut found = Self {
            imports: imports::find(repo, disk, target, &published, &diff.files)?,
            packages: Vec::new(),
            submodules: diff.submodules,
        };
        if !disk.holds_target() {
            found.packages = packages::find(repo, disk, target)?;
        }
        Ok(found)
    }

    /// Returns the warnings for `build`, which has run in the tree at `root`.
    pub fn findings_for(&self, root: &Path, build: &Build) -> Vec<Finding> {
        let imports = self
            .imports
            .iter()
            .filter(|import| !import.was_generated_in(root));
        // One new dependency changes a manifest and a lock file, which may be in different projects.
        let packages = self
            .packages
            .iter()
            .find(|packages| packages.are_used_by(build));

        let mut findings: Vec<Finding> = imports.map(IgnoredImport::finding).collect();
        findings.extend(packages.map(StalePackages::finding));
        findings.extend(self.submodules.iter().map(unpushed_submodule));
        findings
    }
}

fn unpushed_submodule(submodule: &Submodule) -> Finding {
    let message = format!(
        "the build had commit {} of this submodule, which is on none of its remote-tracking branches",
        short_id(submodule.commit)
    );
    let help =
        "push the submodule too, unless this push does, or no other clone can check this out";

    let identity = submodule.path.bytes();
    Finding::new(UNCOMMITTED, identity, message, help.to_owned()).at(&submodule.path, None)
}
