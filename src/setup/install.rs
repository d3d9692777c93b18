//! This module plans the part of an install that belongs to one clone: git's hooks, and steward's
//! own files in git's folder. The agent hosts' part is in `agents`.

use anyhow::Result;

use super::doctor::failures;
use super::git_hooks::{self, HookActivity, HookOptions};
use super::summary::InstallSummary;
use super::{binary, choices, markers};
use crate::config::{Config, FILE, GitHook};
use crate::engine::edited_copies;
use crate::fs::path::{RepoPath, list_folder};
use crate::fs::plan::{FileState, Plan};
use crate::git::Repo;
use crate::hosts::Host;
use crate::memory::Memory;
use crate::{checks, scope, text};

/// This folder in steward's state holds what one run of a git hook leaves for the next.
pub const HOOK_RECORDS: &str = "hook-runs";

/// These folders in steward's state hold only what steward can do without.
const CACHE_FOLDERS: [&str; 10] = [
    HOOK_RECORDS,
    "remotes",
    "leaks",
    "builds",
    checks::build::FAILURES_FOLDER,
    "outputs",
    "told",
    "sessions",
    "reviews",
    edited_copies::RECORD_FOLDER,
];

/// Plans to install steward in this clone, and returns whether git will then run its hooks.
pub fn install(
    repo: &Repo,
    options: &HookOptions,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<HookActivity> {
    let binary = binary::settle(repo, plan)?;
    tracing::info!("the hooks will run {}", binary.display());

    markers::mark_installed(repo, &binary, plan)?;
    scope::remember_remotes(repo, plan)?;
    git_hooks::install(repo, &binary, options, plan, summary)
}

/// Returns a remark for a report, if git would not run steward where the policy needs it to.
pub fn note_on_missing_hooks(repo: &Repo, config: &Config) -> Option<String> {
    let is_missing = |hook: &GitHook| !git_hooks::calls_steward(repo, *hook);
    let mut needed = choices::needed_hooks(config);
    needed.insert(0, GitHook::PrePush);

    let problem = match needed.into_iter().find(is_missing)? {
        GitHook::PrePush => "no hook checks this clone's pushes".to_owned(),
        GitHook::PreCommit if config.builds_at_commit() => {
            "no hook runs the builds that are set for a commit".to_owned()
        }
        hook => format!(
            "this clone lacks the {} hook that {FILE} lists",
            hook.name()
        ),
    };
    Some(format!("{problem} (run `steward install`)"))
}

/// Plans to remove steward's hooks, markers and caches from this clone. The memory stays.
pub fn uninstall(repo: &Repo, plan: &mut Plan, summary: &mut InstallSummary) -> Result<()> {
    git_hooks::uninstall(repo, plan, summary)?;
    plan.set(&markers::binary_marker(repo), FileState::Absent)?;
    if cfg!(windows) && binary::is_spare_running(repo) {
        let spare = binary::spare_path(repo);
        let shown = spare.display();
        summary.note(format!("{shown} is running, so delete it yourself"));
    } else {
        binary::remove_spare(repo, plan)?;
    }
    markers::unmark_gate_only(repo, plan)?;

    let memory = Memory::path(repo);
    if memory.exists() {
        let memory = memory.display();
        summary.note(format!("the memory is yours too, and stays in {memory}"));
    }

    let state_dir = repo.state_dir();
    plan.set(&state_dir.join("forest.lock"), FileState::Absent)?;
    plan.set(&failures::path(&state_dir), FileState::Absent)?;
    for name in CACHE_FOLDERS {
        let cache = state_dir.join(name);
        for file in list_folder(&cache) {
            plan.set(&file, FileState::Absent)?;
        }
        plan.prune(cache);
    }
    plan.prune(state_dir);
    Ok(())
}

/// Removes the private checkouts of this clone and its worktrees, or in a dry run only names them.
///
/// They are caches of any size, so they are no part of a plan.
pub fn remove_checkouts(repo: &Repo, is_dry_run: bool, summary: &mut InstallSummary) {
    for home in checks::build::checkouts_of(repo) {
        let shown = home.display();
        if is_dry_run {
            summary.note(format!("the private checkout in {shown} would go too"));
            continue;
        }

        match checks::build::remove_checkout(&home) {
            Ok(()) => summary.note(format!("removed the private checkout in {shown}")),
            Err(error) => summary.warn(format!(
                "the private checkout in {shown} stays ({error:#}); delete it yourself"
            )),
        }
    }
}

/// Warns of those of `hosts` whose entries will not find steward, as it is not on `PATH`.
///
/// An install for the user has no `repo`, and so no place to record where steward is.
pub fn warn_of_hosts_that_need_path(
    repo: Option<&Repo>,
    hosts: &[Host],
    summary: &mut InstallSummary,
) {
    let mut names = Vec::new();
    for host in hosts {
        if repo.is_none() || !host.facts().settings.looks_beyond_path() {
            names.push(host.name());
        }
    }

    if !names.is_empty() && !binary::is_on_usual_path(repo.and_then(Repo::root)) {
        summary.warn(format!(
            "`steward` is not on PATH, where the entries of {} look for it, so the agent gate is \
             off there; put steward on the PATH that the hosts start with",
            text::join_with_and(&names)
        ));
    }
}

/// Warns of the files in `plan` that are meant to be committed, but that git would ignore.
pub fn warn_of_ignored(repo: &Repo, plan: &Plan, summary: &mut InstallSummary) {
    // Husky's `_` folder is meant to be ignored, since each clone generates its own.
    let shared: Vec<RepoPath> = plan
        .paths()
        .filter_map(|path| RepoPath::from_disk_path(repo.root()?, path))
        .filter(|path| !path.parent().ends_with("_"))
        .collect();

    let ignored: Vec<String> = repo
        .ignored_among(&shared)
        .iter()
        .flatten()
        .map(RepoPath::to_string)
        .collect();
    if !ignored.is_empty() {
        summary.warn(format!(
            "git ignores {}, so teammates will not get that; to share it, take the pattern that \
             `git check-ignore -v` names out of .gitignore",
            text::join_with_and(&ignored)
        ));
    }
}
