//! A path map turns paths in a worktree into the matching paths in the folder of a build.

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

/// A `PathMap` replaces one root folder with another, in paths and in text.
#[derive(Debug)]
pub struct PathMap {
    /// This is the root of the worktree, whose files the build must not read.
    pub disk: PathBuf,
    /// This is the root of the folder that the build runs in.
    pub checkout: PathBuf,
}

impl PathMap {
    /// Makes the map from `disk` to `checkout`.
    pub fn new(disk: &Path, checkout: &Path) -> Self {
        Self {
            disk: disk.to_owned(),
            checkout: checkout.to_owned(),
        }
    }

    /// Returns the counterpart of `path` in the checkout. A path outside the worktree is unchanged.
    pub fn map_path(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.disk) {
            Ok(relative) => self.checkout.join(relative),
            Err(_) => path.to_owned(),
        }
    }

    /// Returns `text` with each mention of the worktree replaced by the checkout.
    pub fn map_text(&self, text: &[u8]) -> Vec<u8> {
        let mut mapped = Vec::new();
        let mut copied_to = 0;

        for start in self.mentions(text) {
            mapped.extend(&text[copied_to..start]);
            mapped.extend(self.checkout.as_os_str().as_encoded_bytes());
            copied_to = start + self.disk.as_os_str().len();
        }
        mapped.extend(&text[copied_to..]);
        mapped
    }

    /// Returns whether `text` names the worktree, or a path in it.
    pub fn is_mentioned_in(&self, text: &[u8]) -> bool {
        self.mentions(text).next().is_some()
    }

    /// Returns the names and new values of this process's search paths that name the worktree.
    pub fn search_path_variables(&self) -> impl Iterator<Item = (OsString, OsString)> {
        env::vars_os().filter_map(|(name, value)| {
            let value = value.as_encoded_bytes();
            if !is_search_path(&name) || !self.is_mentioned_in(value) {
                return None;
            }
            Some((name, self.map_text(value).into_os_string().ok()?))
        })
    }

    /// Returns the offsets at which `text` names the worktree, and not a path that looks like it.
    fn mentions<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> {
        let disk = self.disk.as_os_str().as_encoded_bytes();

        text.find_iter(disk).filter(move |&start| {
            let before = text[..start].last().copied();
            let after = text.get(start + disk.len()).copied();
            !before.is_some_and(is_name_byte) && !after.is_some_and(is_name_byte)
        })
    }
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
    fn a_longer_path_is_no_mention() {
        for text in ["/src/apple", "/src/app-2", "/src/app.old", "/usr/src/app"] {
            assert!(!map().is_mentioned_in(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn search_paths_are_known_by_name() {
        assert!(is_search_path(OsStr::new("NODE_PATH")));
        assert!(is_search_path(OsStr::new("VIRTUAL_ENV")));
        assert!(!is_search_path(OsStr::new("HOME")));
    }
}
