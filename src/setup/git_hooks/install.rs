//! This module plans steward's blocks for all of a repository's hooks.

use std::path::Path;

use anyhow::Result;

use super::edit::{self, BlockPlacement, BlockTarget, IfMissing};
use super::folder::{HookFolder, HookLocations, default_folder};
use super::project_scripts::ProjectScripts;
use super::{configured, liveness, managers, script, team};
use crate::config::GitHook;
use crate::fs::path::display_path;
use crate::fs::path::list_folder;
use crate::fs::plan::Plan;
use crate::git::{self, Repo};
use crate::setup::summary::InstallSummary;
use crate::text;

/// A `HookActivity` says whether git will run the hooks that were installed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HookActivity {
    Active,
    /// The user must do something first, and a warning says what.
    Inactive,
}

/// `HookOptions` say which hooks a clone gets.
#[derive(Debug)]
pub struct HookOptions {
    /// These optional hooks are added. One that is already installed is always refreshed.
    pub optional_hooks: Vec<GitHook>,
    /// This says whether a committed hook stops someone who does not have steward.
    pub is_required: bool,
}

/// Plans the hooks that run `binary`, in files and in git's configuration.
pub fn install(
    repo: &Repo,
    binary: &Path,
    options: &HookOptions,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<HookActivity> {
    let scripts = ProjectScripts::read(repo);
    let locations = HookLocations::find(repo, &scripts)?;
    let mut installer = HookInstaller {
        repo,
        target: BlockTarget {
            binary,
            is_required: options.is_required,
        },
        optional_hooks: &options.optional_hooks,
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

    let configured_activity = installer.configure()?;

    if let Some(warning) = team::idle_requirement(&locations, &scripts, options.is_required) {
        summary.warn(warning);
    }

    let mut problems = obstacles_to_files(repo, &locations, binary);
    let file_activity = if problems.is_empty() {
        HookActivity::Active
    } else {
        HookActivity::Inactive
    };
    problems.extend(team::threats_to_files(repo, &locations, &scripts));

    if configured_activity == HookActivity::Active {
        for problem in problems {
            summary.note(format!(
                "git runs steward from its configuration, but with a git before 2.54, {problem}"
            ));
        }
        return Ok(HookActivity::Active);
    }
    summary.warnings.extend(problems);
    Ok(file_activity)
}

/// Returns what keeps git from running the hook files now, each with its fix.
fn obstacles_to_files(repo: &Repo, locations: &HookLocations, binary: &Path) -> Vec<String> {
    let mut obstacles = Vec::new();
    let in_use = locations.folders.first();
    if in_use.is_some_and(HookFolder::awaits_husky) {
        obstacles.push(
            "git runs no hook in this checkout until husky has set itself up; \
             run `npm install` or `npx husky`"
                .to_owned(),
        );
    }
    if let Some(foreign_folder) = &locations.foreign_folder {
        obstacles.push(foreign_folder_warning(repo, foreign_folder, binary));
    }
    obstacles
}

struct HookInstaller<'a> {
    repo: &'a Repo,
    target: BlockTarget<'a>,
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
            if cfg!(windows) && folder.needs_executable_bit() {
                note += " (commit them, after `git add --chmod=+x` of each)";
            } else if folder.is_shared {
                note += " (commit them)";
            }
            self.summary.note(note);
        }
        Ok(placements)
    }

    fn add_block(&mut self, folder: &HookFolder, hook: GitHook) -> Result<Option<BlockPlacement>> {
        let if_missing = if self.is_wanted(hook) {
            IfMissing::Add
        } else {
            IfMissing::Skip
        };
        edit::add_block(folder, hook, if_missing, self.target, self.plan)
    }

    fn is_wanted(&self, hook: GitHook) -> bool {
        !hook.is_optional()
            || self.optional_hooks.contains(&hook)
            || configured::is_present(self.repo, hook)
    }

    /// Plans the hooks in git's configuration, and returns whether they will check a push.
    fn configure(&mut self) -> Result<HookActivity> {
        let repo = self.repo;
        let is_supported = git::runs_configured_hooks();

        let mut hooks = Vec::new();
        for hook in GitHook::ALL {
            // A newer git may use this clone too, so a section that is there is always refreshed.
            let is_present = configured::is_present(repo, hook);
            let is_missing = is_supported
                && !is_present
                && (self.is_wanted(hook) || liveness::calls_steward(repo, hook))
                && configured::find(repo, hook).is_none();
            if is_present || is_missing {
                hooks.push(hook);
            }
        }
        configured::add(repo, &hooks, self.target.binary, self.plan)?;

        if !is_supported || configured::is_disabled(repo, GitHook::PrePush) {
            return Ok(HookActivity::Inactive);
        }
        Ok(HookActivity::Active)
    }

    /// Links the other files of `folder` into its aside folder.
    ///
    /// A hook that was set aside may load `pre-push.d/` or a helper from the folder that it is in.
    fn link_helpers(&mut self, folder: &HookFolder) -> Result<()> {
        let aside_folder = folder.aside_folder();
        for file in list_folder(&folder.path) {
            let link = aside_folder.join(file.file_name().unwrap_or_default());
            if is_hook_or_sample(folder, &file) || link.symlink_metadata().is_ok() {
                continue;
            }

            // Most users of Windows may make no symbolic link.
            if cfg!(windows) {
                self.summary.note(format!(
                    "if a hook that was set aside loads {}, copy that to {}",
                    self.show(&file),
                    self.show(&link)
                ));
            } else {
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
        display_path(top, path)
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
        folder = text::with_slashes(folder),
        pre_push = script::manual_line(GitHook::PrePush, binary),
        post_commit = script::manual_line(GitHook::PostCommit, binary),
        own_folder = text::quote_path(&default_folder(repo)),
    )
}
