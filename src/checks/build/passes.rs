//! Builds that have passed: one empty file each, so that runs at the same time lose none.

use std::fs;
use std::path::PathBuf;

use crate::config::Build;
use crate::git::{Oid, Repo};
use crate::text;

const KEPT: usize = 500;

pub struct Passes(PathBuf);

impl Passes {
    pub fn of(repo: &Repo) -> Self {
        Self(repo.state_dir().join("builds"))
    }

    pub fn key(tree: Oid, build: &Build) -> String {
        format!("{tree}-{}", text::digest([&build.run, &build.dir]))
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.join(key).is_file()
    }

    /// A pass that cannot be stored is built again, which is slow but right.
    pub fn add(&self, key: &str) {
        let _ = fs::create_dir_all(&self.0).and_then(|()| fs::write(self.0.join(key), ""));
        let stored = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut by_age: Vec<_> = stored
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .collect();
        by_age.sort();
        by_age
            .iter()
            .rev()
            .skip(KEPT)
            .for_each(|(_, oldest)| drop(fs::remove_file(oldest)));
    }
}
