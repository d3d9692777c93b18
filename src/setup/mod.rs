//! What steward owns in a repository, and putting it there or taking it away.

mod agents;
pub mod allowances;
mod branches;
mod detect;
pub mod doctor;
mod git_hooks;
mod gitguard;
mod gitleaks;
mod hook_script;
mod liveness;
pub mod managers;
pub mod rules;
mod starter;
pub mod workflow;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use agents::{Extent, Extras, STEPS, Site};
pub use branches::BranchWish;
pub use git_hooks::Hook;
pub use liveness::{
    gate_files, hook_file, is_executable, is_live, mentions_steward, scripts_behind,
};
pub use starter::write_starter;

use crate::fs::path::{RepoPath, children};
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::git::Repo;
use crate::scope;
use crate::text;

/// What a command did or would do, for the person who ran it.
#[derive(Debug, Default)]
pub struct InstallSummary {
    pub notes: Vec<String>,
    /// Things that the person must see to.
    pub warnings: Vec<String>,
}

/// Holds the binary's path. That it exists says that this clone's owner trusts its commands.
fn marker(repo: &Repo) -> PathBuf {
    repo.state_dir().join("binary")
}

pub fn is_installed(repo: &Repo) -> bool {
    marker(repo).is_file()
}

fn gate_only_marker(repo: &Repo) -> PathBuf {
    repo.state_dir().join("gate-only")
}

/// Whether this clone's owner wants nothing remembered.
pub fn is_gate_only(repo: &Repo) -> bool {
    gate_only_marker(repo).is_file()
}

pub fn set_gate_only(repo: &Repo, is_gate_only: bool, plan: &mut Plan) -> Result<()> {
    plan.set(
        &gate_only_marker(repo),
        if is_gate_only {
            Entry::file("", PLAIN)
        } else {
            Entry::Absent
        },
    )
}

/// The running binary, by its name on PATH where it has one there: a package manager's link outlives an upgrade.
fn binary() -> Result<PathBuf> {
    let running = std::env::current_exe()
        .and_then(dunce::canonicalize)
        .context("cannot tell where the steward binary is")?;
    let search_path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&search_path)
        .filter(|folder| folder.is_absolute())
        .map(|folder| folder.join("steward"));
    Ok(candidates
        .find(|candidate| dunce::canonicalize(candidate).is_ok_and(|real| real == running))
        .unwrap_or(running))
}

/// `optional` are the opt-in hooks to add. Those already there are refreshed. Returns whether git will run the hooks.
pub fn install(
    repo: &Repo,
    optional: &[Hook],
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<bool> {
    let binary = binary()?;
    plan.set(
        &marker(repo),
        Entry::file(
            [binary.as_os_str().as_encoded_bytes(), b"\n"].concat(),
            PLAIN,
        ),
    )?;
    scope::remember_remotes(repo, plan)?;
    git_hooks::install(repo, &binary, optional, plan, account)
}

pub fn uninstall(repo: &Repo, plan: &mut Plan, account: &mut InstallSummary) -> Result<()> {
    git_hooks::uninstall(repo, plan, account)?;
    plan.set(&marker(repo), Entry::Absent)?;
    set_gate_only(repo, false, plan)?;
    let memory = crate::memory::Memory::path(repo);
    account.notes.extend(
        memory
            .exists()
            .then(|| format!("the memory is yours too, and stays in {}", memory.display())),
    );
    plan.set(&repo.state_dir().join("forest.lock"), Entry::Absent)?;
    for cache in ["remotes", "builds", "told", "sessions"].map(|name| repo.state_dir().join(name)) {
        children(&cache)
            .iter()
            .try_for_each(|file| plan.set(file, Entry::Absent))?;
        plan.prune(cache);
    }
    plan.prune(repo.state_dir());
    Ok(())
}

/// Warns of planned files that are meant to be committed, and that git would ignore.
pub fn warn_of_ignored(repo: &Repo, plan: &Plan, account: &mut InstallSummary) {
    let in_tree = plan
        .paths()
        .filter_map(|path| RepoPath::within(repo.root()?, path));
    // Husky's `_` is each clone's own.
    let shared: Vec<_> = in_tree
        .filter(|path| !path.parent().ends_with("_"))
        .collect();
    let ignored: Vec<_> = repo
        .ignored_among(&shared)
        .iter()
        .flatten()
        .map(RepoPath::to_string)
        .collect();
    account.warnings.extend((!ignored.is_empty()).then(|| {
        format!(
            "git ignores {}, so teammates will not get that; to share it, take the pattern that `git check-ignore -v` names out of .gitignore",
            text::listed(&ignored)
        )
    }));
}
