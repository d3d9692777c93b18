//! What each release printed and stored still holds. README.md describes the fixtures.

mod fingerprints;
mod installation;
mod json;
mod names;
mod records;

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Output, Repo};

/// Every release that has a folder of fixtures.
const RELEASES: &[Release] = &[Release { version: "0.1.0" }];

/// The fixtures that one release made.
#[derive(Debug)]
struct Release {
    version: &'static str,
}

impl Release {
    /// Returns the folder that holds the fixtures.
    fn folder(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/e2e/released")
            .join(self.version)
    }

    /// Returns the text of one fixture, which must not be empty.
    fn read(&self, name: &str) -> String {
        let text = fs::read_to_string(self.folder().join(name))
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!text.is_empty(), "{name} is empty");
        text
    }

    /// Runs `script` in `repo`, with the fixtures' folder in `$RELEASE`.
    fn sh(&self, repo: &Repo, script: &str) -> Output {
        let folder = self.folder();
        let quoted = shlex::try_quote(folder.to_str().unwrap()).unwrap();
        repo.sh(&format!("export RELEASE={quoted}; {script}"))
    }

    /// Builds one of the sample projects. It has no hooks.
    fn project(&self, name: &str) -> Repo {
        let repo = Repo::empty();
        self.sh(&repo, &format!("sh -e \"$RELEASE/projects/{name}.sh\""))
            .exits(0);
        repo
    }

    /// Puts the files of `stored/SUBJECT` where the release wrote them, and returns their paths in `repo`.
    fn restore(&self, subject: &str, repo: &Repo) -> Vec<String> {
        let folder = self.folder().join("stored").join(subject);
        let mut paths = Vec::new();

        for entry in walkdir::WalkDir::new(&folder) {
            let file = entry.unwrap().into_path();
            if file.is_dir() {
                continue;
            }

            let stored_name = file.strip_prefix(&folder).unwrap().to_str().unwrap();
            let path = stored_name.trim_end_matches(".stored").replace("dot-", ".");
            match String::from_utf8(fs::read(&file).unwrap()) {
                Ok(text) if path.starts_with(".git/hooks/") => {
                    repo.script(
                        &path,
                        &text.replace("@STEWARD@", &shlex::try_quote(BINARY).unwrap()),
                    );
                }
                Ok(text) => repo.write(&path, text.replace("@STEWARD@", BINARY)),
                Err(not_text) => repo.write(&path, not_text.into_bytes()),
            }
            paths.push(path);
        }
        paths
    }
}
