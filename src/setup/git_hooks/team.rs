//! This module tells whether steward's hooks will last, and whether they reach a teammate's clone.

use std::fs;

use anyhow::Result;

use super::folder::{HookFolder, HookLocations};
use super::project_scripts::{Destination, ProjectScripts};
use super::{configured, managers, script};
use crate::config::{FILE, GitHook};
use crate::fs::path::{RepoPath, display_path};
use crate::git::{Repo, TreeEntry};
use crate::setup::project_files::MANIFEST;
use crate::text::shell_quote;

/// Returns a line that says what it takes to guard a teammate's clone, unless that is done.
pub fn advice_for_teammates(repo: &Repo, is_required: bool) -> Result<Option<String>> {
    let scripts = ProjectScripts::read(repo);
    let has_shared_hooks = HookLocations::find(repo, &scripts)?.has_shared_folder();
    if scripts.installs_steward || (has_shared_hooks && is_required) {
        return Ok(None);
    }

    let advice = if has_shared_hooks {
        "the committed hooks guard those who have steward; \
         to insist on it, set `require = true` in [install] and run `steward install`"
    } else if repo
        .root()
        .is_some_and(|root| root.join(MANIFEST).is_file())
    {
        "to guard every clone, add `steward install` to the `prepare` script in package.json"
    } else {
        "a clone is guarded once `steward install` has run in it, so add that to your setup steps"
    };
    Ok(Some(format!("teammates: {advice}")))
}

/// Returns whether a committed hook stops someone who does not have steward.
pub fn requires_steward(repo: &Repo) -> bool {
    let Ok(locations) = HookLocations::find(repo, &ProjectScripts::read(repo)) else {
        return false;
    };

    let mut shared = locations.folders.iter().filter(|folder| folder.is_shared);
    shared.any(|folder| {
        let content = fs::read(folder.block_file(GitHook::PrePush)).unwrap_or_default();
        script::has_current_shared_block(&content, true)
    })
}

/// Returns what may later leave this clone or a teammate's unguarded. Each message gives its fix
/// after the last semicolon.
pub fn lasting_problems(repo: &Repo, is_required: bool) -> Result<Vec<String>> {
    let scripts = ProjectScripts::read(repo);
    let locations = HookLocations::find(repo, &scripts)?;

    let mut problems = Vec::from_iter(idle_requirement(&locations, &scripts, is_required));
    if configured::find(repo, GitHook::PrePush).is_none() {
        problems.extend(threats_to_files(repo, &locations, &scripts));
    }

    for folder in locations.folders.iter().filter(|folder| folder.is_shared) {
        let file = folder.block_file(GitHook::PrePush);
        let content = fs::read(&file).unwrap_or_default();
        if !script::has_current_shared_block(&content, is_required) {
            problems.push(format!(
                "steward's block in {} is outdated or missing; run `steward install`, and commit it",
                display_path(repo.require_root()?, &file)
            ));
        }

        // Elsewhere, the file on disk shows that.
        if cfg!(windows) && folder.needs_executable_bit() {
            problems.extend(unrunnable_hooks(repo, folder)?);
        }
    }
    Ok(problems)
}

/// Returns a message for each hook of `folder` that was committed without its executable bit.
fn unrunnable_hooks(repo: &Repo, folder: &HookFolder) -> Result<Vec<String>> {
    let Some(head) = repo.head()? else {
        return Ok(Vec::new());
    };
    let tree = repo.tree_of(head)?;

    let mut problems = Vec::new();
    for hook in GitHook::ALL {
        if let Some(path) = RepoPath::from_disk_path(repo.require_root()?, &folder.block_file(hook))
            && repo
                .entry_at(tree, &path)?
                .is_some_and(TreeEntry::is_plain_file)
        {
            problems.push(format!(
                "{path} is committed as not executable, so git skips it on Linux and macOS; \
                 run `git add --chmod=+x {}`, and commit it",
                shell_quote(&path.text())
            ));
        }
    }
    Ok(problems)
}

/// Returns a message for each of the project's tools and scripts that will displace the hook files.
pub fn threats_to_files(
    repo: &Repo,
    locations: &HookLocations,
    scripts: &ProjectScripts,
) -> Vec<String> {
    let mut threats = Vec::from_iter(managers::lefthook_warning(repo));
    if let Some(manifest) = &scripts.deleting_manifest {
        threats.push(format!(
            "simple-git-hooks deletes steward's hook files whenever it runs; \
             end the `prepare` script in {manifest} with `steward install`, \
             as in `simple-git-hooks && steward install`"
        ));
    }

    if let Some(script) = &scripts.copying_script {
        threats.push(format!(
            "{script} puts other hooks in place of steward's hook files; \
             have it run `steward install` afterwards"
        ));
    }

    // Once such a script has run, steward is installed wherever it pointed git.
    for found in &scripts.moves {
        if found.destination == Destination::Unknown && !locations.is_moved {
            threats.push(format!(
                "{} sets core.hooksPath, after which git skips steward's hook files; \
                 have it run `steward install` afterwards",
                found.script
            ));
        }
    }
    threats
}

/// Returns a message if steward is required, but nothing in a fresh clone would say so.
pub fn idle_requirement(
    locations: &HookLocations,
    scripts: &ProjectScripts,
    is_required: bool,
) -> Option<String> {
    if !is_required || locations.has_shared_folder() || scripts.installs_steward {
        return None;
    }
    Some(format!(
        "{FILE} requires steward, but no committed hook can enforce that; \
         use husky, or point core.hooksPath at a folder of the repository, and run `steward install`"
    ))
}
