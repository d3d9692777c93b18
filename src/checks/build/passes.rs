//! This module remembers the builds that have passed, so that they are not run again.
//!
//! It also remembers the builds that write to tracked files, so that they are not tried in place.

use std::cmp::Reverse;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::selection::Job;
use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::text;

const MAX_PASSES: usize = 500;

/// This is part of each key. It changes when a pass comes to promise more than a stored one did.
const KEY_VERSION: &str = "2";

/// A `BuildKey` identifies one job, run on one tree.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct BuildKey(String);

impl BuildKey {
    /// Returns the key of running `job` on `tree`.
    pub fn new(tree: Oid, job: &Job<'_>) -> Self {
        let Job { build, files } = job;
        let place = if build.isolate {
            "isolated"
        } else {
            "anywhere"
        };

        let settings = [KEY_VERSION, &build.run, &build.dir, place].map(str::as_bytes);
        let files = files.iter().map(RepoPath::bytes);
        Self(format!(
            "{tree}-{}",
            text::digest(settings.into_iter().chain(files))
        ))
    }

    /// Returns the key which says that `build` writes to tracked files.
    fn of_writer(build: &Build) -> Self {
        Self(format!("writes-{}", text::digest([&build.run, &build.dir])))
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

    /// Returns whether `build` wrote to a tracked file when it last ran in a checkout.
    pub fn is_writer(&self, build: &Build) -> bool {
        self.contains(&BuildKey::of_writer(build))
    }

    /// Records that `build` writes to tracked files.
    pub fn mark_writer(&self, build: &Build) {
        self.insert(&BuildKey::of_writer(build));
    }

    /// Records that `build` leaves tracked files alone.
    pub fn unmark_writer(&self, build: &Build) {
        // Usually there is no mark.
        let _ = fs::remove_file(self.folder.join(BuildKey::of_writer(build).0));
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
    use std::time::{Duration, SystemTime};

    use super::*;
    use crate::git::parse_id;

    fn key(tree_digit: &str, build: &str, files: &[&str]) -> BuildKey {
        let job = Job {
            build: &toml_edit::de::from_str(build).unwrap(),
            files: files.iter().map(RepoPath::new).collect(),
        };
        BuildKey::new(parse_id(&tree_digit.repeat(40)).unwrap(), &job)
    }

    #[test]
    fn a_key_depends_on_what_runs_where_and_not_on_the_name() {
        let make = key("a", "run = 'make'", &[]);

        assert_eq!(make, key("a", "run = 'make'\nname = 'other'", &[]));
        assert_ne!(make, key("b", "run = 'make'", &[]));
        assert_ne!(make, key("a", "run = 'make test'", &[]));
        assert_ne!(make, key("a", "run = 'make'\ndir = 'app'", &[]));
        assert_ne!(make, key("a", "run = 'make'\nisolate = true", &[]));
        assert_ne!(make, key("a", "run = 'make'", &["a.c"]));
    }

    #[test]
    fn the_oldest_pass_makes_room_for_a_new_one() {
        let state_dir = tempfile::tempdir().unwrap();
        let cache = PassCache::new(state_dir.path());
        for number in 0..MAX_PASSES {
            cache.write(&BuildKey(number.to_string())).unwrap();
        }
        let oldest = fs::File::create(cache.folder.join("7")).unwrap();
        oldest
            .set_modified(SystemTime::now() - Duration::from_hours(1))
            .unwrap();
        drop(oldest);

        cache.insert(&BuildKey("new".into()));

        assert!(cache.contains(&BuildKey("new".into())));
        assert!(cache.contains(&BuildKey("0".into())));
        assert!(!cache.contains(&BuildKey("7".into())));
    }
}
