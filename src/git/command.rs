//! Running the user's `git`.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

use super::{Oid, Repo, parse_id};

/// What `git rev-parse --local-env-vars` lists, and what git adds for a hook.
const REPOSITORY_VARIABLES: [&str; 18] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_PARAMETERS",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_INTERNAL_SUPER_PREFIX",
    "GIT_NAMESPACE",
    "GIT_NO_REPLACE_OBJECTS",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_QUARANTINE_PATH",
    "GIT_REPLACE_REF_BASE",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
];

/// `GIT_DIR` beats `git -C`, so a child that inherits it would act on the user's repository.
pub fn forget_repository(command: &mut Command) -> &mut Command {
    REPOSITORY_VARIABLES
        .iter()
        .fold(command, |command, name| command.env_remove(name))
}

/// `git`, for whichever repository `folder` is in.
pub(super) fn git_in(folder: &Path) -> Command {
    let mut git = Command::new("git");
    forget_repository(&mut git).current_dir(folder);
    git
}

impl Repo {
    /// `git`, aimed at this repository from its top, taking no lock that it can do without.
    pub(super) fn git(&self) -> Command {
        let mut command = self.lasting_git();
        command.envs(
            self.scratch
                .iter()
                .map(|scratch| ("GIT_OBJECT_DIRECTORY", scratch.path().join("objects"))),
        );
        command
    }

    /// The same, blind to snapshots, so that the objects which it writes are kept.
    pub(super) fn lasting_git(&self) -> Command {
        let mut command = Command::new("git");
        command
            .arg("--no-replace-objects")
            .env("GIT_OPTIONAL_LOCKS", "0")
            .env("GIT_DIR", &self.git_dir);
        command.envs(
            self.fetching
                .is_forbidden
                .then_some(("GIT_NO_LAZY_FETCH", "1")),
        );
        match &self.root {
            Some(root) => command.current_dir(root).env("GIT_WORK_TREE", root),
            None => command.current_dir(&self.git_dir),
        };
        command
    }
}

pub(super) trait Git {
    /// Runs to the end; only a git that cannot start is an error.
    fn attempt(&mut self, input: &[u8]) -> Result<Output>;

    fn bytes_from(&mut self, input: &[u8]) -> Result<Vec<u8>> {
        let output = self.attempt(input)?;
        if !output.status.success() {
            bail!("git said: {}", complaint(&output));
        }
        Ok(output.stdout)
    }

    fn bytes(&mut self) -> Result<Vec<u8>> {
        self.bytes_from(&[])
    }

    fn text(&mut self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?)
            .trim_end_matches(['\r', '\n'])
            .to_owned())
    }

    fn id(&mut self) -> Result<Oid> {
        parse_id(&self.text()?).context("git did not print an object id")
    }
}

pub(super) const MISSING_GIT: &str = "cannot run git; install it, or put it on PATH";

impl Git for Command {
    fn attempt(&mut self, input: &[u8]) -> Result<Output> {
        let piped = self
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = piped.spawn().context(MISSING_GIT)?;
        let mut stdin = child.stdin.take().expect("stdin is piped");
        std::thread::scope(|threads| {
            // A git that stops reading says why through its exit status.
            threads.spawn(move || stdin.write_all(input));
            Ok(child.wait_with_output()?)
        })
    }
}

pub(super) fn complaint(output: &Output) -> String {
    let said = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = said
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .take(4)
        .collect();
    if lines.is_empty() {
        output.status.to_string()
    } else {
        lines.join("; ")
    }
}

/// The names in the output of a command run with `-z`.
pub(super) fn entries(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output
        .split(|&byte| byte == 0)
        .filter(|entry| !entry.is_empty())
}
