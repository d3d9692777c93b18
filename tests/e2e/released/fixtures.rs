//! Reads the fixtures of a release, and puts them back into a repository.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{BINARY, Output, Repo, quoted, slashed};

/// These releases have a folder of fixtures.
pub const RELEASES: &[Release] = &[Release { version: "0.1.0" }];

/// A `Release` stands for the fixtures that one version of steward made.
#[derive(Debug)]
pub struct Release {
    /// This is also the name of the fixtures' folder.
    pub version: &'static str,
}

impl Release {
    /// Returns the folder that holds the fixtures.
    fn folder(&self) -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("tests/e2e/released")
            .join(self.version)
    }

    /// Returns the text of one fixture, which must not be empty.
    pub fn read(&self, name: &str) -> String {
        let text = fs::read_to_string(self.folder().join(name))
            .unwrap_or_else(|error| panic!("{name}: {error}"));
        assert!(!text.is_empty(), "{name} is empty");
        text
    }

    /// Runs `script` in `repo`, with the fixtures' folder in `$RELEASE`.
    pub fn sh(&self, repo: &Repo, script: &str) -> Output {
        // The commands were recorded on Unix. Windows has no executable bit to take from a hook, and
        // its programs do not understand the shell's spelling of a folder.
        let mut script = script.to_owned();
        if cfg!(windows) {
            script = script.replace("chmod -x", "rm");
            script = script.replace("$PWD", "$(pwd -W)");
        }

        let folder = quoted(self.folder());
        repo.sh(&format!("export RELEASE={folder}; {script}"))
    }

    /// Builds one of the sample projects. It has no hooks.
    pub fn project(&self, name: &str) -> Repo {
        let repo = Repo::empty();
        self.sh(&repo, &format!("sh -e \"$RELEASE/projects/{name}.sh\""))
            .exits(0);
        repo
    }

    /// Puts the files of `stored/SUBJECT` where the release wrote them, and returns those paths.
    pub fn restore(&self, subject: &str, repo: &Repo) -> Vec<String> {
        let folder = self.folder().join("stored").join(subject);
        let mut paths = Vec::new();

        for entry in walkdir::WalkDir::new(&folder) {
            let file = entry.unwrap().into_path();
            if file.is_dir() {
                continue;
            }

            let stored_name = slashed(file.strip_prefix(&folder).unwrap());
            let path = stored_name.trim_end_matches(".stored").replace("dot-", ".");
            restore_file(repo, &path, fs::read(&file).unwrap());
            paths.push(path);
        }
        paths
    }
}

/// Writes one stored file. In text, `@STEWARD@` stands for the path of the binary.
fn restore_file(repo: &Repo, path: &str, bytes: Vec<u8>) {
    let Ok(text) = str::from_utf8(&bytes) else {
        repo.write(path, bytes);
        return;
    };

    if path.starts_with(".git/hooks/") {
        repo.script(path, &text.replace("@STEWARD@", &quoted(BINARY)));
    } else {
        repo.write(path, text.replace("@STEWARD@", BINARY));
    }
}
