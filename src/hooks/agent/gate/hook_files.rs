//! Refuses changes to the files without which git would not run steward before a push.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::slice;

use super::globs::as_glob;
use super::messages::{CHANGING_CONFIGURED_HOOK, refuse_bypass};
use super::{changed_files, hook_settings};
use crate::config::GitHook;
use crate::fs::path::resolve_folders;
use crate::git::Repo;
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::request::FileEdit;
use crate::hooks::shell::{Call, comparable_path, native_path};
use crate::setup;

/// Decides whether a call of a shell command damages the gate's files.
pub fn check_call(call: &Call) -> Decision {
    let mut files = changed_files::of(call);
    if call.dir.is_none() {
        files.retain(|file| native_path(file).is_absolute());
    }

    let words = call.words.iter().map(|word| word.text.as_str());
    let content: String = words.chain(call.input.as_deref()).collect();
    let dir = call.dir.as_deref().unwrap_or(Path::new(""));
    check_write(dir, &files, &content)
}

/// Decides whether `edits`, whose paths are relative to `dir`, damage the gate's files.
pub fn check_edits(dir: &Path, edits: &[FileEdit]) -> Decision {
    let words = [".git/", GitHook::PrePush.name()];
    let is_suspect = |edit: &&FileEdit| {
        let path = comparable_path(&edit.path);
        words.iter().any(|word| path.contains(word))
    };

    let decisions = edits.iter().filter(is_suspect).map(|edit| {
        let content = edit.old_text() + "\n" + &edit.new_text();
        check_write(dir, slice::from_ref(&edit.path), &content)
    });
    decisions.max().unwrap_or(Decision::Silent)
}

/// Decides whether writing `content`, in any form, to `paths` damages the gate's files. The paths
/// are relative to `dir`, and may be globs.
fn check_write(dir: &Path, paths: &[String], content: &str) -> Decision {
    let mut protected_by_folder = HashMap::new();

    for typed in paths {
        let path = resolve_folders(&dir.join(native_path(typed)));
        let text = comparable(&path);
        if text.ends_with(".git/config") && content.to_lowercase().contains("hookspath") {
            return refuse_bypass("changing core.hooksPath");
        }
        // The path itself may have any word in it.
        if text.ends_with(".git/config")
            && hook_settings::may_be_edited_with(&content.replace(typed, ""))
        {
            return refuse_bypass(CHANGING_CONFIGURED_HOOK);
        }

        // Opening the repository costs more than all the rest, so only likely paths get that far.
        if !looks_like_gate_file(&text) {
            continue;
        }
        let Some(folder) = path.ancestors().find(|folder| folder.is_dir()) else {
            continue;
        };

        let protected = protected_by_folder
            .entry(folder.to_owned())
            .or_insert_with(|| protected_paths(folder));
        if matches_any(&path, protected) {
            return refuse_bypass("changing or removing steward's pre-push hook");
        }
    }
    Decision::Silent
}

fn looks_like_gate_file(path: &str) -> bool {
    let signs = [
        "hook",
        "husky",
        GitHook::PrePush.name(),
        ".git/steward",
        ".git/config",
    ];
    signs.iter().any(|sign| path.contains(sign))
}

/// Returns the gate's files, and the folders that hold them, in the repository around `folder`.
fn protected_paths(folder: &Path) -> Vec<PathBuf> {
    let Ok(repo) = Repo::at(folder) else {
        return Vec::new();
    };

    let is_below_top = |path: &&Path| *path != repo.common_dir() && Some(*path) != repo.root();
    setup::gate_files(&repo)
        .iter()
        .flat_map(|file| file.ancestors().take_while(is_below_top))
        .map(Path::to_owned)
        .collect()
}

fn comparable(path: &Path) -> String {
    comparable_path(&path.to_string_lossy())
}

fn matches_any(pattern: &Path, paths: &[PathBuf]) -> bool {
    let pattern = comparable(pattern);
    let paths: Vec<String> = paths.iter().map(|path| comparable(path)).collect();
    if paths.contains(&pattern) {
        return true;
    }
    as_glob(&pattern).is_some_and(|glob| paths.iter().any(|path| glob.is_match(path)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_matched_as_a_shell_would_expand_it() {
        let protected = [PathBuf::from("/r/hooks/pre-push")];

        for pattern in ["/r/hooks/*", "/r/hooks/pre-push{,.bak}", "/r/**/pre-push"] {
            assert!(matches_any(Path::new(pattern), &protected), "{pattern}");
        }
        for pattern in [
            "/r/*",
            "/r/hooks/**/*.sample",
            "/r/hooks/[",
            "/r/hooks/pre-commit",
        ] {
            assert!(!matches_any(Path::new(pattern), &protected), "{pattern}");
        }
    }
}
