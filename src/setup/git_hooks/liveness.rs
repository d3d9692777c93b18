//! This module tells whether git will run steward, as far as reading the hooks can show.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use super::folder::default_folder;
use super::{configured, managers, script};
use crate::config::GitHook;
use crate::fs::platform::canonicalize;
use crate::git::Repo;
use crate::setup::binary::{self, is_executable};
use crate::setup::markers;

/// Returns the file that git runs for `hook` in this worktree. The file need not exist.
pub fn hook_file(repo: &Repo, hook: GitHook) -> Result<PathBuf> {
    let folder = match repo.hooks_setting()? {
        Some(setting) => setting.folder,
        None => default_folder(repo),
    };
    Ok(folder.join(hook.name()))
}

/// Returns `file`, and the script that it always runs if it is husky's, pre-commit's or prek's.
pub fn scripts_behind(file: &Path) -> Vec<PathBuf> {
    let mut scripts = vec![file.to_owned()];

    // Each hook in husky's `_` runs the hook of the same name one folder up.
    if let Some(folder) = file.parent()
        && folder.ends_with("_")
        && let Some(name) = file.file_name()
    {
        scripts.push(folder.with_file_name(name));
    }

    if let Some(legacy) = managers::legacy_hook(file)
        && is_executable(&legacy)
    {
        scripts.push(legacy);
    }
    scripts
}

/// Returns whether some line of `script` seems to call steward. The line may never be reached.
pub fn mentions_steward(script: &Path) -> bool {
    let Ok(bytes) = fs::read(script) else {
        return false;
    };
    bytes
        .lines()
        .filter(|line| !line.trim_start().starts_with(b"#"))
        .any(|line| line.contains_str("steward") && line.contains_str(" hook "))
}

/// Returns whether git would run a `hook` that seems to call steward. `steward doctor` makes sure.
pub fn calls_steward(repo: &Repo, hook: GitHook) -> bool {
    file_calls_steward(repo, hook) || configured::find(repo, hook).is_some()
}

/// Returns whether git would run a file for `hook` that seems to call steward.
pub fn file_calls_steward(repo: &Repo, hook: GitHook) -> bool {
    let Some(file) = hook_file(repo, hook)
        .ok()
        .filter(|file| is_executable(file))
    else {
        return false;
    };
    let mut scripts = scripts_behind(&file);
    scripts.extend(managers::lefthook_script(repo, hook, &file));

    scripts
        .iter()
        .any(|path| mentions_steward(path) && !is_dormant(repo, path))
}

/// Returns whether the hook at `path` has a committed block that finds no binary in this clone.
fn is_dormant(repo: &Repo, path: &Path) -> bool {
    if markers::is_installed(repo) {
        return false;
    }

    let content = fs::read(path).unwrap_or_default();
    let has_block = matches!(script::find_block(&content, path), Ok(Some(_)));
    has_block && !(script::needs_no_install(&content) && unrecorded_binary(repo).is_some())
}

/// Returns the binary that a committed block finds in a clone where steward was never installed.
fn unrecorded_binary(repo: &Repo) -> Option<PathBuf> {
    binary::of_clone(repo).or_else(binary::on_path)
}

/// Returns whether `hook` is certain to run steward, from a file or from git's configuration.
pub fn is_live(repo: &Repo, hook: GitHook) -> bool {
    is_file_live(repo, hook) || is_configured_live(repo, hook)
}

/// Returns whether the file of `hook` is certain to run steward.
///
/// Only an unchanged block is, and only if nothing comes before it that could exit.
pub fn is_file_live(repo: &Repo, hook: GitHook) -> bool {
    let Ok(file) = hook_file(repo, hook) else {
        return false;
    };
    // A block names the recorded binary, even if that is gone and a copy of it runs.
    let named = if markers::is_installed(repo) {
        binary::of_clone(repo).map(|_| markers::installed_binary(repo))
    } else {
        unrecorded_binary(repo)
    };
    let Some(binary) = named else {
        return false;
    };
    if !is_executable(&file) {
        return false;
    }

    scripts_behind(&file)
        .iter()
        .filter(|path| !is_dormant(repo, path))
        .filter_map(|path| fs::read(path).ok())
        .any(|bytes| script::runs_first(&bytes, hook, &binary))
}

fn is_configured_live(repo: &Repo, hook: GitHook) -> bool {
    let binary = markers::installed_binary(repo);
    let command = configured::command(hook, &binary);
    let hooks = repo.configured_hooks(hook.name());
    binary::of_clone(repo).is_some() && hooks.iter().any(|found| found.command == command)
}

/// Returns whether an empty list of refs may be lefthook's doing, and not a push of nothing.
///
/// Unless it is set up as the manual says, lefthook can give a job an empty pipe.
pub fn may_withhold_refs(repo: &Repo) -> bool {
    let hook = GitHook::PrePush;
    let Ok(file) = hook_file(repo, hook) else {
        return false;
    };

    managers::is_lefthook(&file)
        && managers::lefthook_script(repo, hook, &file).is_none()
        && !is_file_live(repo, hook)
}

/// Returns the files without which a push is not checked, or none if steward is in no hook.
pub fn gate_files(repo: &Repo) -> Vec<PathBuf> {
    let Ok(file) = hook_file(repo, GitHook::PrePush) else {
        return Vec::new();
    };
    let scripts = scripts_behind(&file);
    if !scripts.iter().any(|script| mentions_steward(script)) {
        let is_configured = configured::is_present(repo, GitHook::PrePush);
        return Vec::from_iter(is_configured.then(|| configured::file(repo)));
    }

    let mut files: Vec<PathBuf> = scripts
        .iter()
        .filter_map(|script| in_real_folder(script))
        .collect();
    files.push(markers::binary_marker(repo));
    files.push(binary::spare_path(repo));
    files
}

/// Resolves the links in the path of the folder that `file` is in. The file may itself be a link.
fn in_real_folder(file: &Path) -> Option<PathBuf> {
    let folder = canonicalize(file.parent()?).ok()?;
    Some(folder.join(file.file_name()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn huskys_generated_hook_has_the_committed_one_behind_it() {
        assert_eq!(
            scripts_behind(Path::new("missing/_/pre-push")),
            ["missing/_/pre-push", "missing/pre-push"].map(PathBuf::from)
        );
    }

    #[test]
    fn a_comment_is_no_mention_of_steward() {
        let file = tempfile::NamedTempFile::new().unwrap();

        fs::write(&file, "  # steward hook pre-push\n").unwrap();
        assert!(!mentions_steward(file.path()));

        fs::write(&file, "steward hook pre-push\n").unwrap();
        assert!(mentions_steward(file.path()));
    }
}
