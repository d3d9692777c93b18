//! Whether git will run steward, as far as reading its hooks can tell.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use bstr::ByteSlice;

use super::{Hook, hook_script, managers, marker};
use crate::fs::plan::mode_of;
use crate::git::Repo;

/// The file that git runs for `hook` in this worktree, which need not exist.
pub fn hook_file(repo: &Repo, hook: Hook) -> Result<PathBuf> {
    Ok(repo
        .hooks_setting()?
        .map_or_else(|| repo.common_dir().join("hooks"), |setting| setting.folder)
        .join(hook.name()))
}

pub fn is_executable(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|meta| meta.is_file() && mode_of(&meta) & 0o100 != 0)
}

/// `file`, and the script that it always runs if it is husky's, pre-commit's or prek's.
pub fn scripts_behind(file: &Path) -> Vec<PathBuf> {
    let husky = file
        .parent()
        .filter(|folder| folder.ends_with("_"))
        .and_then(Path::parent)
        .zip(file.file_name());
    let legacy = managers::legacy_hook(file).filter(|legacy| is_executable(legacy));
    [file.to_owned()]
        .into_iter()
        .chain(husky.map(|(folder, name)| folder.join(name)))
        .chain(legacy)
        .collect()
}

pub fn mentions_steward(script: &Path) -> bool {
    fs::read(script).is_ok_and(|bytes| {
        bytes.lines().any(|line| {
            line.contains_str("steward")
                && line.contains_str(" hook ")
                && !line.trim_start().starts_with(b"#")
        })
    })
}

/// Only an untouched block, with nothing that could exit before it, is certain to run.
pub fn is_live(repo: &Repo, hook: Hook) -> bool {
    let Ok(file) = hook_file(repo, hook) else {
        return false;
    };
    let noted = fs::read(marker(repo)).unwrap_or_default();
    let binary = noted.trim_end().to_path_lossy();
    let runs_first = |script: &PathBuf| {
        fs::read(script).is_ok_and(|bytes| hook_script::runs_first(&bytes, hook, &binary))
    };
    is_executable(&file) && is_executable(&binary) && scripts_behind(&file).iter().any(runs_first)
}

/// The files without which a push is not sealed.
pub fn gate_files(repo: &Repo) -> Vec<PathBuf> {
    let scripts = hook_file(repo, Hook::PrePush)
        .map(|file| scripts_behind(&file))
        .unwrap_or_default();
    let real = |script: PathBuf| {
        Some(
            dunce::canonicalize(script.parent()?)
                .ok()?
                .join(script.file_name()?),
        )
    };
    let is_installed = scripts.iter().any(|script| mentions_steward(script));
    scripts
        .into_iter()
        .filter_map(real)
        .chain([marker(repo)])
        .filter(|_| is_installed)
        .collect()
}
