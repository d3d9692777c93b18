//! This module plans to put a repository's hooks back as they were before steward.

use anyhow::Result;

use super::folder::{HUSKY_FOLDER, HookFolder, HookLocations, default_folder};
use super::hook::GitHook;
use super::{edit, managers};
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
    Ok(())
}

/// Returns every folder in which an install may have put a block.
fn folders_to_clean(repo: &Repo) -> Result<Vec<HookFolder>> {
    let mut folders = HookLocations::find(repo)?.folders;

    // `core.hooksPath` may have changed since the install.
    let mut usual_paths = vec![default_folder(repo)];
    if let Some(root) = repo.root() {
        usual_paths.push(root.join(HUSKY_FOLDER));
    }
    for path in usual_paths {
        if let Some(folder) = HookFolder::at(repo, &path)
            && folders.iter().all(|known| known.path != folder.path)
        {
            folders.push(folder);
        }
    }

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
