//! This module remembers the builds that have passed, so that they are not run again.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::config::Build;
use crate::git::Oid;
use crate::text;

const MAX_PASSES: usize = 500;

/// A `BuildKey` identifies one command, run in one folder of one tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BuildKey(String);

impl BuildKey {
    /// Returns the key of running `build` on `tree`.
    pub fn new(tree: Oid, build: &Build) -> Self {
        Self(format!("{tree}-{}", text::digest([&build.run, &build.dir])))
    }
}

/// A `PassCache` stores each pass as an empty file, so that concurrent runs lose none.
#[derive(Debug)]
pub struct PassCache {
    folder: PathBuf,
}

impl PassCache {
    /// Opens the cache in a repository's `state_dir`.
    pub fn new(state_dir: &Path) -> Self {
        Self {
            folder: state_dir.join("builds"),
        }
    }

    /// Returns whether the build with this `key` has passed.
    pub fn contains(&self, key: &BuildKey) -> bool {
        self.folder.join(&key.0).is_file()
    }

    /// Records a pass. If that fails, the build merely runs again next time.
    pub fn insert(&self, key: &BuildKey) {
        if let Err(error) = self.write(key) {
            tracing::debug!("the build's pass could not be stored: {error}");
        }
        self.remove_oldest();
    }

    fn write(&self, key: &BuildKey) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(&key.0), "")
    }

    fn remove_oldest(&self) {
        let Ok(entries) = fs::read_dir(&self.folder) else {
            return;
        };

        let mut newest_first = Vec::new();
        for entry in entries.flatten() {
            if let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified()) {
                newest_first.push(Reverse((modified, entry.path())));
            }
        }
        newest_first.sort();

        for Reverse((_, path)) in newest_first.iter().skip(MAX_PASSES) {
            // Another run may have removed it first.
            let _ = fs::remove_file(path);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::git::parse_id;

    fn key(tree_digit: &str, build: &str) -> BuildKey {
        let tree = parse_id(&tree_digit.repeat(40)).unwrap();
        BuildKey::new(tree, &toml_edit::de::from_str(build).unwrap())
    }

    #[test]
    fn a_key_depends_on_the_tree_the_command_and_the_folder_only() {
        let make = key("a", "run = 'make'");

        assert_eq!(make, key("a", "run = 'make'\nname = 'other'"));
        assert_ne!(make, key("b", "run = 'make'"));
        assert_ne!(make, key("a", "run = 'make test'"));
        assert_ne!(make, key("a", "run = 'make'\ndir = 'app'"));
    }

    #[test]
    fn the_oldest_pass_makes_room_for_a_new_one() {
        let state_dir = tempfile::tempdir().unwrap();
        let cache = PassCache::new(state_dir.path());
        for number in 0..MAX_PASSES {
            cache.write(&BuildKey(number.to_string())).unwrap();
        }
        let oldest = fs::File::create(cache.folder.join("7")).unwrap();
        oldest.set_modified(SystemTime::UNIX_EPOCH).unwrap();

        cache.insert(&BuildKey("new".into()));

        assert!(cache.contains(&BuildKey("new".into())));
        assert!(cache.contains(&BuildKey("0".into())));
        assert!(!cache.contains(&BuildKey("7".into())));
    }
}
