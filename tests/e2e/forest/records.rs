//! This module holds the paths of the two records, and helpers for the tests that read them.

use serde_json::Value;

use crate::support::Repo;

/// This is the path of the state.
pub const STATE: &str = "forestry-state.json";
/// This is the path of the archive.
pub const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";

impl Repo {
    /// Runs a step of `steward forest` that must succeed, and returns its JSON.
    #[track_caller]
    pub fn forest(&self, arguments: &str) -> Value {
        self.sh(&format!("steward forest {arguments} --format json"))
            .exits(0)
            .json()
    }

    /// Returns the state as it is on disk.
    #[track_caller]
    pub fn state(&self) -> Value {
        serde_json::from_str(&self.read(STATE)).unwrap()
    }
}

/// Makes a repository with no commits and no records. It has `a.txt` and `b.txt` to archive.
pub fn two_files() -> Repo {
    let repo = Repo::empty();
    repo.write_empty(&["a.txt", "b.txt"]);
    repo
}

/// Returns the value of `key` in each object of a JSON list.
#[track_caller]
pub fn column(list: &Value, key: &str) -> Vec<Value> {
    let objects = list.as_array().unwrap();
    objects.iter().map(|object| object[key].clone()).collect()
}
