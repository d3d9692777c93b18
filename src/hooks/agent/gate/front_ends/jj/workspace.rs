//! Finds a workspace of jj's on disk, and runs jj in a way that changes nothing there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use toml_edit::{DocumentMut, Item};

use crate::fs::path::candidates_on_path;
use crate::fs::platform::canonicalize;
use crate::git;
use crate::process::{self, CommandLog};

/// With these, jj takes no snapshot, and prints plain text.
const READ_ONLY: [&str; 4] = [
    "--ignore-working-copy",
    "--color=never",
    "--no-pager",
    "--config=ui.quiet=false",
];

/// This template prints each setting as a line of TOML, whatever template the user has chosen.
const SETTING_TEMPLATE: &str = r#"name ++ " = " ++ value ++ "\n""#;

/// This is jj's default for `snapshot.max-new-file-size`.
const MAX_NEW_FILE_SIZE: u64 = 1 << 20;

/// A `Workspace` is a folder with a `.jj` in it.
#[derive(Debug, PartialEq, Eq)]
pub struct Workspace {
    pub root: PathBuf,
    /// This is the `.jj/repo` that all workspaces of the repository share.
    pub repo_dir: PathBuf,
    /// The commits are stored in this repository of git's.
    pub git_dir: PathBuf,
}

/// `Settings` are all that the user and the repository have set. They may hold a token.
pub struct Settings {
    pub text: String,
    document: DocumentMut,
}

/// `Printed` is what jj printed. It may quote a secret, so it has no `Debug`.
pub struct Printed {
    pub output: String,
    pub messages: String,
}

impl Workspace {
    /// Returns the workspace that `dir` is in, or `None` if it is in none.
    pub fn find(dir: &Path) -> Result<Option<Self>> {
        let Ok(dir) = canonicalize(dir) else {
            return Ok(None);
        };
        let Some(root) = dir.ancestors().find(|folder| folder.join(".jj").is_dir()) else {
            return Ok(None);
        };

        // In a second workspace, this is a file that holds the path of the first one's folder.
        let mut repo_dir = root.join(".jj/repo");
        if repo_dir.is_file() {
            repo_dir = follow(&root.join(".jj"), "repo")?;
        }
        Ok(Some(Self {
            root: root.to_owned(),
            git_dir: follow(&repo_dir.join("store"), "git_target")?,
            repo_dir,
        }))
    }

    /// Returns whether git works in the same folder, so that jj keeps git's refs up to date.
    pub fn is_colocated(&self) -> bool {
        let own = canonicalize(self.root.join(".git"));
        own.is_ok_and(|own| own == self.git_dir)
    }

    /// Reads the settings that apply in this workspace.
    pub fn settings(&self, program: &Path) -> Result<Settings> {
        let mut jj = jj_in(program, &self.root);
        jj.args(["config", "list", "-T", SETTING_TEMPLATE]);

        let text = run(&mut jj)?.output;
        let document = text.parse().ok().context("cannot read `jj config list`")?;
        Ok(Settings { text, document })
    }
}

impl Settings {
    /// Returns the words that the alias `name` stands for.
    pub fn alias(&self, name: &str) -> Option<Vec<String>> {
        let alias = self.get("aliases", name)?;
        let words = alias.get("definition").unwrap_or(alias).as_array()?.iter();
        words.map(|word| word.as_str().map(str::to_owned)).collect()
    }

    /// Returns the size of the largest new file that a snapshot takes, or `None` if it takes none.
    pub fn max_new_file_size(&self) -> Option<u64> {
        if self.get("snapshot", "auto-track").and_then(Item::as_str) == Some("none()") {
            return None;
        }
        let Some(size) = self.get("snapshot", "max-new-file-size") else {
            return Some(MAX_NEW_FILE_SIZE);
        };

        // To jj, a size of zero is no limit. A size in words is not read, so no file is left out.
        let bytes = size
            .as_integer()
            .and_then(|bytes| u64::try_from(bytes).ok());
        Some(bytes.filter(|bytes| *bytes > 0).unwrap_or(u64::MAX))
    }

    fn get(&self, table: &str, key: &str) -> Option<&Item> {
        self.document.get(table)?.get(key)
    }
}

/// Returns where jj is installed, if it is on `PATH`.
pub fn find_program() -> Option<PathBuf> {
    candidates_on_path("jj").find(|path| path.is_file())
}

/// Returns a command that runs jj in `dir`, and leaves the files there alone.
pub fn jj_in(program: &Path, dir: &Path) -> Command {
    let mut jj = Command::new(program);
    git::clear_repository_variables(&mut jj)
        .current_dir(dir)
        .args(READ_ONLY);
    jj
}

/// Runs `jj`. It is an error if that fails.
pub fn run(jj: &mut Command) -> Result<Printed> {
    jj.stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let log = CommandLog::start(jj);
    let finished = process::spawn_helper(jj)
        .and_then(std::process::Child::wait_with_output)
        .context("cannot run jj")?;
    log.finish(finished.status);

    let messages = String::from_utf8_lossy(&finished.stderr).into_owned();
    if !finished.status.success() {
        let is_error = |line: &&str| line.to_lowercase().contains("error");
        let from_error = messages.lines().skip_while(|line| !is_error(line));
        bail!(
            "jj said: {}",
            from_error.take(3).collect::<Vec<_>>().join("; ")
        );
    }
    let output = String::from_utf8_lossy(&finished.stdout).into_owned();
    Ok(Printed { output, messages })
}

/// Returns the folder whose path, absolute or from `folder`, is in the file `name` there.
fn follow(folder: &Path, name: &str) -> Result<PathBuf> {
    let file = folder.join(name);
    let target = fs::read_to_string(&file).and_then(|path| {
        let path = path.trim_end_matches(['\r', '\n']);
        canonicalize(folder.join(path))
    });
    target.with_context(|| {
        format!(
            "cannot follow {}; see what `jj status` says",
            file.display()
        )
    })
}
