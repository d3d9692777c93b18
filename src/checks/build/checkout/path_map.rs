//! A path map turns paths in the user's folders into the matching paths in the folder of a build.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};

/// Tools look for code in these variables, as well as in those whose names end in `PATH`.
const SEARCH_PATH_VARIABLES: [&str; 5] = [
    "VIRTUAL_ENV",
    "CONDA_PREFIX",
    "RUBYLIB",
    "PERL5LIB",
    "INIT_CWD",
];

/// A `PathMap` replaces some folders with others, in paths and in text.
#[derive(Debug)]
pub struct PathMap {
    /// This is the root of the worktree, whose files the build must not read.
    pub disk: PathBuf,
    /// This is the root of the folder that the build runs in.
    pub checkout: PathBuf,
    /// This holds the worktree, and each folder outside it of which the build gets a copy.
    replacements: Vec<Replacement>,
}

#[derive(Debug)]
struct Replacement {
    from: PathBuf,
    to: PathBuf,
}

impl PathMap {
    /// Makes the map from `disk` to `checkout`.
    pub fn new(disk: &Path, checkout: &Path) -> Self {
        let mut map = Self {
            disk: disk.to_owned(),
            checkout: checkout.to_owned(),
            replacements: Vec::new(),
        };
        map.add(disk, checkout);
        map
    }

    /// Maps the folder `from` to `to` as well.
    pub fn add(&mut self, from: &Path, to: &Path) {
        self.replacements.push(Replacement {
            from: from.to_owned(),
            to: to.to_owned(),
        });
    }

    /// Returns the counterpart of `path`. A path outside the mapped folders is unchanged.
    pub fn map_path(&self, path: &Path) -> PathBuf {
        for Replacement { from, to } in &self.replacements {
            if let Ok(relative) = path.strip_prefix(from) {
                // Unlike `join`, this adds no trailing slash when `path` is `from` itself.
                return to.components().chain(relative.components()).collect();
            }
        }
        path.to_owned()
    }

    /// Returns whether `path` is in one of the mapped folders.
    pub fn covers(&self, path: &Path) -> bool {
        self.replacements
            .iter()
            .any(|one| path.starts_with(&one.from))
    }

    /// Returns `text` with each mention of a mapped folder replaced by its counterpart.
    pub fn map_text(&self, text: &[u8]) -> Vec<u8> {
        let mut found = Vec::new();
        for replacement in &self.replacements {
            found.extend(mentions(&replacement.from, text).map(|start| (start, replacement)));
        }
        found.sort_by_key(|&(start, _)| start);

        let mut mapped = Vec::new();
        let mut copied_to = 0;
        for (start, Replacement { from, to }) in found {
            if start >= copied_to {
                mapped.extend(&text[copied_to..start]);
                mapped.extend(to.as_os_str().as_encoded_bytes());
                copied_to = start + from.as_os_str().len();
            }
        }
        mapped.extend(&text[copied_to..]);
        mapped
    }

    /// Returns whether `text` names the worktree, or a path in it.
    pub fn names_the_disk(&self, text: &[u8]) -> bool {
        mentions(&self.disk, text).next().is_some()
    }

    /// Returns the names and new values of this process's variables that name a mapped folder.
    pub fn variables(&self) -> Vec<(OsString, OsString)> {
        // In a repository of dotfiles, every tool's own folder is inside the worktree.
        let holds_home = env::home_dir().is_some_and(|home| home.starts_with(&self.disk));

        let mut variables = Vec::new();
        for (name, value) in env::vars_os() {
            let mapped = self.map_text(value.as_encoded_bytes());
            if mapped != value.as_encoded_bytes()
                && (!holds_home || is_search_path(&name))
                && let Ok(mapped) = mapped.into_os_string()
            {
                variables.push((name, mapped));
            }
        }
        variables
    }
}

/// Returns the offsets at which `text` names `folder`, and not a path that looks like it.
fn mentions<'a>(folder: &'a Path, text: &'a [u8]) -> impl Iterator<Item = usize> {
    let folder = folder.as_os_str().as_encoded_bytes();

    text.find_iter(folder).filter(move |&start| {
        let before = text[..start].last().copied();
        let after = text.get(start + folder.len()).copied();
        !before.is_some_and(is_name_byte) && !after.is_some_and(is_name_byte)
    })
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)
}

fn is_search_path(variable: &OsStr) -> bool {
    variable
        .to_str()
        .is_some_and(|name| name.ends_with("PATH") || SEARCH_PATH_VARIABLES.contains(&name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn map() -> PathMap {
        PathMap::new(Path::new("/src/app"), Path::new("/cache/app"))
    }

    #[test]
    fn only_paths_in_the_worktree_are_mapped() {
        for (path, expected) in [
            ("/src/app/lib", "/cache/app/lib"),
            ("/src/apple", "/src/apple"),
            ("lib", "lib"),
        ] {
            assert_eq!(map().map_path(Path::new(path)), Path::new(expected));
        }
    }

    #[test]
    fn every_mention_in_a_text_is_mapped() {
        let mapped = map().map_text(b"/src/app:'/src/app/bin':/usr/bin");
        assert_eq!(mapped, b"/cache/app:'/cache/app/bin':/usr/bin");
    }

    #[test]
    fn a_second_folder_is_mapped_in_the_same_pass() {
        let mut map = map();
        map.add(Path::new("/cache"), Path::new("/other"));

        assert_eq!(map.map_text(b"/cache/x:/src/app"), b"/other/x:/cache/app");
    }

    #[test]
    fn a_longer_path_is_no_mention() {
        for text in ["/src/apple", "/src/app-2", "/src/app.old", "/usr/src/app"] {
            assert!(!map().names_the_disk(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn search_paths_are_known_by_name() {
        assert!(is_search_path(OsStr::new("NODE_PATH")));
        assert!(is_search_path(OsStr::new("VIRTUAL_ENV")));
        assert!(!is_search_path(OsStr::new("HOME")));
    }
}
