//! Tries jj's commands on a temporary copy of a workspace.
//!
//! Even a dry run of jj's changes the repository, because each command first imports git's refs and
//! records the files on disk. The copy has jj's own records, and a shadow of the git repository. It
//! has no files, so those two steps are done for it here.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::workspace::{self, Printed, Settings, Workspace};
use crate::fs::platform::canonicalize;
use crate::git::{self, Oid, Repo, Shadow};

/// With these settings, jj starts none of the user's programs, and waits for nobody.
const UNATTENDED: [&str; 7] = [
    "--config=signing.behavior=drop",
    "--config=git.sign-on-push=false",
    "--config=git.executable-path=git",
    "--config=fsmonitor.backend=none",
    "--config=ui.editor=/nonexistent/editor",
    "--config=ui.diff-editor=/nonexistent/editor",
    "--config=ui.merge-editor=/nonexistent/editor",
];

/// The copy goes without these. From its settings, jj would make new ones in the user's folder.
const NOT_COPIED: [&str; 4] = ["config-id", "config.toml", "repo.toml", "store/git"];

/// The files on disk are brought into the copy on a branch of this name.
const SNAPSHOT_BRANCH: &str = "steward-snapshot";

/// This template prints the id of a commit, and then those of its parents.
const IDS_TEMPLATE: &str = r#"commit_id ++ " " ++ parents.map(|it| it.commit_id())"#;

/// A `Rehearsal` is a copy of a workspace. It lasts as long as the `Repo` that it was made with.
#[derive(Debug)]
pub struct Rehearsal<'a> {
    program: &'a Path,
    workspace: &'a Workspace,
    shadow: Shadow,
    root: PathBuf,
    settings_file: PathBuf,
}

impl<'a> Rehearsal<'a> {
    /// Copies `workspace`, whose commits are in `repo`. `program` is jj.
    pub fn new(
        program: &'a Path,
        workspace: &'a Workspace,
        settings: &Settings,
        repo: &mut Repo,
    ) -> Result<Self> {
        let shadow = repo.shadow()?;
        let root = shadow.git_dir().join("workspace");
        let settings_file = shadow.git_dir().join("jj.toml");
        fs::write(&settings_file, &settings.text)?;

        let working_copy = workspace.root.join(".jj/working_copy");
        copy_folder(&working_copy, &root.join(".jj/working_copy"))?;
        copy_folder(&workspace.repo_dir, &root.join(".jj/repo"))?;
        let target = shadow.git_dir().as_os_str().as_encoded_bytes();
        fs::write(root.join(".jj/repo/store/git_target"), target)?;

        Ok(Self {
            program,
            workspace,
            shadow,
            root,
            settings_file,
        })
    }

    /// Does what jj does at the start of a command: it follows git, and records the files on disk.
    pub fn catch_up(&self, repo: &Repo, settings: &Settings) -> Result<()> {
        let (mut base, parent) = self.working_copy_commit()?;
        let is_colocated = self.workspace.is_colocated();

        let mut moved_head = None;
        if is_colocated {
            moved_head = repo.head()?.filter(|head| Some(*head) != parent);
            base = moved_head.unwrap_or(base);
        }

        let max_size = settings.max_new_file_size();
        let tree = self.shadow.snapshot(&self.workspace.root, base, max_size)?;
        if moved_head.is_none() && tree == repo.tree_of(base)? {
            if is_colocated {
                self.run(&["git", "import"])?;
            }
            return Ok(());
        }

        let snapshot = repo.make_trial_commit(tree, &[base])?;
        self.shadow.set_branch(SNAPSHOT_BRANCH, snapshot)?;
        self.run(&["git", "import"])?;
        if let Some(head) = moved_head {
            self.run(&["new", &head.to_string()])?;
        }

        // This keeps the snapshot's tree within reach, and its commit out of every revset.
        let snapshot = snapshot.to_string();
        self.run(&["abandon", "--ignore-immutable", &snapshot])?;
        self.run(&[
            "restore",
            "--ignore-immutable",
            "--from",
            &snapshot,
            "--to",
            "@",
        ])?;
        Ok(())
    }

    /// Runs jj with `arguments`, as if in the folder `dir` of the real workspace.
    pub fn run_in(&self, dir: &Path, arguments: &[&str]) -> Result<Printed> {
        let dir = canonicalize(dir)?;
        let subfolder = dir.strip_prefix(&self.workspace.root).ok();
        let dir = self.root.join(subfolder.unwrap_or(Path::new("")));
        fs::create_dir_all(&dir)?;

        let mut jj = workspace::jj_in(self.program, &dir);
        jj.env("JJ_CONFIG", &self.settings_file)
            .arg("--repository")
            .arg(&self.root)
            .args(UNATTENDED)
            .args(arguments);
        workspace::run(&mut jj)
    }

    fn run(&self, arguments: &[&str]) -> Result<Printed> {
        self.run_in(&self.workspace.root, arguments)
    }

    /// Returns the working-copy commit, and its first parent.
    fn working_copy_commit(&self) -> Result<(Oid, Option<Oid>)> {
        let printed = self.run(&["log", "--no-graph", "-r", "@", "-T", IDS_TEMPLATE])?;
        let mut ids = printed.output.split_whitespace().map(git::parse_id);

        let commit = ids.next().flatten();
        let commit = commit.context("jj did not name the working-copy commit")?;
        Ok((commit, ids.next().flatten()))
    }
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    let is_copied = |path: &Path| !NOT_COPIED.iter().any(|name| path == from.join(name));

    for entry in WalkDir::new(from)
        .into_iter()
        .filter_entry(|it| is_copied(it.path()))
    {
        let entry = entry.context("cannot read jj's records; see what `jj status` says")?;
        let copy = to.join(entry.path().strip_prefix(from)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else if entry.file_type().is_file() {
            fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}
