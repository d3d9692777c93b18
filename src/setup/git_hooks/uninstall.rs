//! This module plans to put a repository's hooks back as they were before steward.

use anyhow::Result;

use super::folder::{HookFolder, HookLocations, default_folder};
use super::project_scripts::{HUSKY_FOLDER, ProjectScripts};
use super::{configured, edit, managers};
use crate::config::GitHook;
use crate::fs::path::list_folder;
use crate::fs::plan::{FileState, Plan};
use crate::git::Repo;
use crate::setup::summary::InstallSummary;

/// Plans to remove every block, and to put back the hooks that were set aside.
pub fn uninstall(repo: &Repo, plan: &mut Plan, summary: &mut InstallSummary) -> Result<()> {
    for folder in folders_to_clean(repo)? {
        tracing::info!("removing hooks from {}", folder.path.display());

        for hook in GitHook::ALL {
            edit::restore_hook(&folder, hook, plan, summary)?;
            edit::remove_stray_blocks(&folder, hook, plan)?;

            if let Some(script) = managers::lefthook_script(repo, hook, &folder.block_file(hook)) {
                summary.warn(format!(
                    "lefthook still runs steward; delete {}, and its job in lefthook's settings",
                    script.display()
                ));
            }
        }
        unlink_helpers(&folder, plan)?;
    }
    configured::remove(repo, plan)
}

/// Returns every folder in which an install may have put a block.
fn folders_to_clean(repo: &Repo) -> Result<Vec<HookFolder>> {
    let mut locations = HookLocations::find(repo, &ProjectScripts::read(repo))?;

    // `core.hooksPath` may have changed since the install.
    locations.add(HookFolder::at(repo, &default_folder(repo)));
    if let Some(root) = repo.root() {
        locations.add(HookFolder::at(repo, &root.join(HUSKY_FOLDER)));
    }

    let mut folders = locations.folders;
    let fallbacks: Vec<HookFolder> = folders
        .iter()
        .filter_map(HookFolder::husky_fallback)
        .collect();
    folders.extend(fallbacks);
    Ok(folders)
}

/// Plans to remove the links that an install put in the aside folder, and then that folder if empty.
fn unlink_helpers(folder: &HookFolder, plan: &mut Plan) -> Result<()> {
    let aside_folder = folder.aside_folder();
    for file in list_folder(&aside_folder) {
        if file.is_symlink() && FileState::read(&file)? == folder.link_back_to(&file) {
            plan.set(&file, FileState::Absent)?;
        }
    }

    plan.prune(aside_folder);
    Ok(())
}
