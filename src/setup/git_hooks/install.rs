//! This module plans steward's blocks for all of a repository's hooks.

use std::path::Path;

use anyhow::Result;

use super::edit::{self, BlockPlacement, IfMissing};
use super::folder::{HookFolder, HookLocations, default_folder};
use super::hook::GitHook;
use super::{managers, script};
use crate::config::{Policy, Strictness};
use crate::fs::path::list_folder;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::setup::summary::InstallSummary;
use crate::{checks, text};

/// A `HookActivity` says whether git will run the hooks that were installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookActivity {
    Active,
    /// The user must do something first, and a warning says what.
    Inactive,
}

/// Plans the blocks that run `binary`, in the usual hooks and in `optional_hooks`.
pub fn install(
    repo: &Repo,
    binary: &Path,
    optional_hooks: &[GitHook],
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<HookActivity> {
    let locations = HookLocations::find(repo)?;
    let mut installer = HookInstaller {
        repo,
        binary,
        optional_hooks,
        plan,
        summary,
    };
    for (index, folder) in locations.folders.iter().enumerate() {
        tracing::info!("installing hooks in {}", folder.path.display());
        let has_chained_hook = installer
            .add_blocks(folder)?
            .contains(&BlockPlacement::Chained);

        if let Some(fallback) = folder.husky_fallback() {
            installer.add_block(&fallback, GitHook::PrePush)?;
        } else if folder.is_shared && index == 0 {
            installer.summary.note(
                "git runs no hook on a checkout that lacks these files, such as an older branch",
            );
        }

        if has_chained_hook {
            installer.link_helpers(folder)?;
        }
    }

    let mut activity = HookActivity::Active;
    if locations
        .folders
        .first()
        .is_some_and(HookFolder::awaits_husky)
    {
        activity = HookActivity::Inactive;
        summary.warn(
            "git runs no hook in this checkout until husky has set itself up; \
             run `npm install` or `npx husky`",
        );
    }
    if let Some(warning) = managers::lefthook_warning(repo) {
        summary.warn(warning);
    }
    if let Some(foreign_folder) = &locations.foreign_folder {
        activity = HookActivity::Inactive;
        summary.warn(foreign_folder_warning(repo, foreign_folder, binary));
    }
    Ok(activity)
}

/// Returns whether the working tree's policy has a build that only the optional `hook` would run.
pub fn is_needed_by_a_build(repo: &Repo, hook: GitHook) -> bool {
    let policy = || Policy::on_disk(repo, checks::catalog(), Strictness::Lenient);
    hook == GitHook::PreCommit && policy().is_ok_and(|policy| policy.config.builds_at_commit())
}

struct HookInstaller<'a> {
    repo: &'a Repo,
    binary: &'a Path,
    optional_hooks: &'a [GitHook],
    plan: &'a mut Plan,
    summary: &'a mut InstallSummary,
}

impl HookInstaller<'_> {
    /// Plans the blocks in `folder`, and returns how each is placed.
    fn add_blocks(&mut self, folder: &HookFolder) -> Result<Vec<BlockPlacement>> {
        let mut names = Vec::new();
        let mut placements = Vec::new();

        for hook in GitHook::ALL {
            edit::remove_stray_blocks(folder, hook, self.plan)?;

            let file = folder.block_file(hook);
            if let Some(script) = managers::lefthook_script(self.repo, hook, &file) {
                // Lefthook runs steward already, so a block would run it twice.
                edit::remove_block(&file, self.plan)?;
                let script = self.show(&script);
                let note = format!("hooks: {} through lefthook's {script}", hook.name());
                self.summary.note(note);
            } else if let Some(placement) = self.add_block(folder, hook)? {
                names.push(hook.name());
                placements.push(placement);
            }
        }

        if !names.is_empty() {
            let mut note = format!("hooks: {} in {}", names.join(", "), self.show(&folder.path));
            if folder.is_shared {
                note += " (commit them)";
            }
            self.summary.note(note);
        }
        Ok(placements)
    }

    fn add_block(&mut self, folder: &HookFolder, hook: GitHook) -> Result<Option<BlockPlacement>> {
        let is_wanted =
            self.optional_hooks.contains(&hook) || is_needed_by_a_build(self.repo, hook);
        let if_missing = if hook.is_optional() && !is_wanted {
            IfMissing::Skip
        } else {
            IfMissing::Add
        };
        edit::add_block(folder, hook, if_missing, self.binary, self.plan)
    }

    /// Links the other files of `folder` into its aside folder.
    ///
    /// A hook that was set aside may load `pre-push.d/` or a helper from the folder that it is in.
    fn link_helpers(&mut self, folder: &HookFolder) -> Result<()> {
        let aside_folder = folder.aside_folder();
        for file in list_folder(&folder.path) {
            let link = aside_folder.join(file.file_name().unwrap_or_default());
            if !is_hook_or_sample(folder, &file) && link.symlink_metadata().is_err() {
                self.plan.set(&link, folder.link_back_to(&file))?;
            }
        }

        let shown = self.show(&aside_folder);
        self.summary.note(format!(
            "hooks that cannot take a shell block are in {shown}, and run after steward"
        ));
        Ok(())
    }

    /// Returns `path` relative to the top of the repository.
    fn show(&self, path: &Path) -> String {
        let top = self.repo.root().unwrap_or(self.repo.common_dir());
        path.strip_prefix(top).unwrap_or(path).display().to_string()
    }
}

fn is_hook_or_sample(folder: &HookFolder, file: &Path) -> bool {
    let is_hook = GitHook::ALL
        .into_iter()
        .any(|hook| file.ends_with(hook.name()) || file == folder.block_file(hook));
    is_hook || file.extension() == Some("sample".as_ref())
}

fn foreign_folder_warning(repo: &Repo, folder: &Path, binary: &Path) -> String {
    format!(
        "the hooks are inactive: git runs hooks from {folder}, which is not this repository's own, \
         so steward did not write there. \
         Add this line near the top of {folder}/pre-push: `{pre_push}`, \
         and to {folder}/post-commit: `{post_commit}`. \
         Or, to use this repository's hooks alone, run `git config core.hooksPath {own_folder}`",
        folder = folder.display(),
        pre_push = script::manual_line(GitHook::PrePush, binary),
        post_commit = script::manual_line(GitHook::PostCommit, binary),
        own_folder = text::shell_quote(&default_folder(repo).to_string_lossy()),
    )
}
