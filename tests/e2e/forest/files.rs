//! This module has quick ways to fill a repository, for the tests that are about which files it
//! has.

use crate::support::Repo;

impl Repo {
    /// Makes a repository with no hooks, whose one commit holds `files`: each a path and its text.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let repo = Self::empty();
        for (path, text) in files {
            repo.write(path, text);
        }

        repo.commit_all("feat: start");
        repo
    }

    /// Writes an empty file at each of `paths`.
    pub fn write_empty(&self, paths: &[&str]) {
        for path in paths {
            self.write(path, "");
        }
    }
}
