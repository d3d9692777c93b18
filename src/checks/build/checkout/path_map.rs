//! A path map turns paths in the user's folders into the matching paths in the folder of a build.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};

use super::spellings::{Spelling, searchable, spellings_of};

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
    /// These are the ways in which a text may name those folders.
    spellings: Vec<Spelling>,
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
            spellings: Vec::new(),
        };
        map.add(disk, checkout);
        map
    }

    /// Maps the folder `from` to `to` as well.
    pub fn add(&mut self, from: &Path, to: &Path) {
        self.spellings.extend(spellings_of(from, to));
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
        let searchable = searchable(text);
        let mut found = Vec::new();
        for Spelling { from, to } in &self.spellings {
            found.extend(mentions(from, &searchable).map(|start| (start..start + from.len(), to)));
        }
        found.sort_by_key(|(span, _)| span.start);

        let mut mapped = Vec::new();
        let mut copied_to = 0;
        for (span, to) in found {
            if span.start >= copied_to {
                mapped.extend(&text[copied_to..span.start]);
                mapped.extend(to);
                copied_to = span.end;
            }
        }
        mapped.extend(&text[copied_to..]);
        mapped
    }

    /// Returns whether `text` names the worktree, or a path in it.
    pub fn names_the_disk(&self, text: &[u8]) -> bool {
        let searchable = searchable(text);
        spellings_of(&self.disk, &self.checkout)
            .iter()
            .any(|spelling| mentions(&spelling.from, &searchable).next().is_some())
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
fn mentions<'a>(folder: &'a [u8], text: &'a [u8]) -> impl Iterator<Item = usize> {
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
    // Windows spells it `Path`.
    let name = variable.to_string_lossy().to_ascii_uppercase();
    name.ends_with("PATH") || SEARCH_PATH_VARIABLES.contains(&name.as_str())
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

    #[cfg(windows)]
    #[test]
    fn a_mention_on_windows_keeps_its_spelling_and_may_have_any_case() {
        let map = PathMap::new(Path::new(r"C:\Src\app"), Path::new(r"D:\Cache\app"));

        for (text, expected) in [
            (
                r"c:\src\APP\Lib;C:\Src\apple",
                r"D:\Cache\app\Lib;C:\Src\apple",
            ),
            (r"'C:\\Src\\app\\lib'", r"'D:\\Cache\\app\\lib'"),
            ("file:///C:/Src/app", "file:///D:/Cache/app"),
            ("cd /c/Src/app", "cd /d/Cache/app"),
        ] {
            assert_eq!(map.map_text(text.as_bytes()).as_bstr(), expected);
            assert!(map.names_the_disk(text.as_bytes()), "{text}");
        }
    }

    #[cfg(target_os = "macos")]
    #[test]
    fn a_mac_names_a_temporary_folder_without_private() {
        let map = PathMap::new(Path::new("/private/var/app"), Path::new("/cache/app"));

        let mapped = map.map_text(b"/var/app:/private/var/app");
        assert_eq!(mapped, b"/cache/app:/cache/app");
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
