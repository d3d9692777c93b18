//! Finds the files that a word of a command names, as the shell would.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use crate::fs::path::{list_folder, resolve_folders};
use crate::fs::platform::canonicalize;
use crate::hooks::shell::{Word, native_path};

/// Returns the paths on disk that the absolute path `pattern` names.
pub fn expand(pattern: &Path) -> Vec<PathBuf> {
    let mut paths = vec![PathBuf::new()];
    for component in pattern.components() {
        paths = paths
            .iter()
            .flat_map(|folder| matches_in(folder, component))
            .collect();
    }
    paths
}

/// Returns whether `pattern` names `path`, which need not exist.
pub fn matches(pattern: &Path, path: &Path) -> bool {
    pattern == path || as_glob(&pattern.to_string_lossy()).is_some_and(|glob| glob.is_match(path))
}

/// Returns the paths that exist and that `word` names in `dir`. Links among their folders are followed.
pub fn existing_paths(dir: &Path, word: &Word) -> Vec<PathBuf> {
    // The reader of commands leaves braces unexpanded, and so calls a word with them unknown.
    let has_unknown_part = !word.is_known && word.text.contains(['$', '`']);
    if has_unknown_part || word.text.is_empty() {
        return Vec::new();
    }

    let paths = expand(&dir.join(native_path(&word.text)));

    // With a slash at its end, the name of a link stands for the folder that it leads to.
    if word.text.ends_with('/') {
        let folders = paths.iter().filter(|path| path.is_dir());
        return folders.flat_map(canonicalize).collect();
    }
    paths.iter().map(|path| resolve_folders(path)).collect()
}

/// Returns the paths in `folder` that one `component` of a word names.
fn matches_in(folder: &Path, component: Component<'_>) -> Vec<PathBuf> {
    // A name such as `[id]` is more likely meant as it stands, in quotes, than as a pattern.
    let literal = folder.join(component);
    if matches!(component, Component::Prefix(_)) || literal.symlink_metadata().is_ok() {
        return vec![literal];
    }

    let pattern = component.as_os_str().to_string_lossy();
    let Some(glob) = as_glob(&pattern) else {
        return Vec::new();
    };
    let finds_hidden = pattern.starts_with(['.', '{']);

    let mut paths = list_folder(folder);
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default();
        let is_hidden = name.as_encoded_bytes().starts_with(b".");
        (finds_hidden || !is_hidden) && glob.is_match(name)
    });
    paths
}

/// Compiles `pattern` as a shell reads it, if it is more than a plain path.
pub fn as_glob(pattern: &str) -> Option<GlobSet> {
    if !pattern.contains(['*', '?', '[', '{']) {
        return None;
    }

    let glob = GlobBuilder::new(pattern)
        .literal_separator(true)
        .empty_alternates(true)
        .build();
    // A set reports a pattern that is too large to compile, where a single matcher would panic.
    GlobSet::new([glob.ok()?]).ok()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_word_is_expanded_as_by_a_shell() {
        let folder = tempfile::tempdir().unwrap();
        let root = canonicalize(folder.path()).unwrap();
        for name in ["a/x", "b/x", "b/[x]", ".c/x"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }

        for (word, expected) in [
            (Word::known("*/x"), &["a/x", "b/x"][..]),
            (Word::known(".*"), &[".c"]),
            (Word::known("a/../b/"), &["b"]),
            (Word::known("b/[x]"), &["b/[x]"]),
            (Word::unknown("{a,.c,d}/x"), &[".c/x", "a/x"]),
            (Word::unknown("$A/.."), &[]),
            (Word::known(""), &[]),
        ] {
            let expected: Vec<PathBuf> = expected.iter().map(|name| root.join(name)).collect();
            assert_eq!(existing_paths(&root, &word), expected, "{}", word.text);
        }
    }
}
