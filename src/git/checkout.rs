//! Puts a commit on disk for a build, away from the user's working tree.
//!
//! The checkout is a repository of its own that borrows the user's objects. So `git describe` works
//! in a build, and nothing that a build does can reach the user's refs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;

use super::command::{GitCommand, NO_HOOKS, git_in, nul_separated};
use super::id::{Oid, parse_id_bytes};
use super::repo::Repo;
use super::scratch::borrow_objects;
use crate::fs::path::RepoPath;

/// These settings override any of the user's that would not give a plain, whole checkout.
const PLAIN_CHECKOUT: [&str; 5] = [
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.bare=false",
    "submodule.recurse=false",
];

impl Repo {
    /// Makes `folder` a checkout of `commit`. Steward must own the folder, and hold its lock.
    ///
    /// Unchanged and ignored files stay as they are, so that a build can reuse its earlier work.
    pub fn check_out(&self, commit: Oid, folder: &Path) -> Result<()> {
        let checkout = BuildCheckout {
            source_git_dir: self.common_dir(),
            source_root: self.root(),
            commit,
            folder,
        };
        checkout.update()
    }
}

/// A `BuildCheckout` is a commit of the user's repository or of a submodule, and where it goes.
#[derive(Debug)]
struct BuildCheckout<'a> {
    source_git_dir: &'a Path,
    /// This is the user's working tree, in which submodules are looked for.
    source_root: Option<&'a Path>,
    commit: Oid,
    folder: &'a Path,
}

impl BuildCheckout<'_> {
    fn update(&self) -> Result<()> {
        self.init_repository()?;
        self.write_refs()?;
        self.write_files()?;

        let index = git_without_hooks(self.folder)
            .args(["ls-files", "-z", "--stage"])
            .read_bytes()?;
        for record in nul_separated(&index) {
            // Git lists a submodule as `160000 ID 0<tab>PATH`.
            if let Some(id_and_path) = record.strip_prefix(b"160000 ")
                && let Some((id, path)) = id_and_path.split_once_str(" 0\t")
            {
                let commit = parse_id_bytes(id).context("git listed a malformed id")?;
                self.update_submodule(&RepoPath::new(path), commit)?;
            }
        }
        Ok(())
    }

    fn init_repository(&self) -> Result<()> {
        let git_dir = self.git_dir();
        fs::create_dir_all(self.folder)?;

        // The caller holds the folder's lock, so these were left by a run that was killed.
        for name in ["index.lock", "config.lock", "HEAD.lock"] {
            let _ = fs::remove_file(git_dir.join(name));
        }

        let object_format = if self.commit.kind() == gix::hash::Kind::Sha1 {
            "sha1"
        } else {
            "sha256"
        };
        // The refs are written by hand, so they must not be in a reftable.
        git_without_hooks(self.folder)
            .env("GIT_DEFAULT_REF_FORMAT", "files")
            .args([
                "init",
                "-q",
                "--template=",
                "--object-format",
                object_format,
            ])
            .run()?;
        borrow_objects(
            &git_dir.join("objects"),
            &self.source_git_dir.join("objects"),
        )?;

        // Only a shallow clone has this file.
        let _ = fs::remove_file(git_dir.join("shallow"));
        let _ = fs::copy(self.source_git_dir.join("shallow"), git_dir.join("shallow"));
        Ok(())
    }

    /// Copies the user's tags, and detaches `HEAD` at the commit.
    fn write_refs(&self) -> Result<()> {
        let tags = self
            .source_git()
            .args(["for-each-ref", "--format=%(objectname) %(refname)"])
            .arg("refs/tags")
            .read_bytes()?;

        fs::write(self.git_dir().join("packed-refs"), tags)?;
        fs::write(self.git_dir().join("HEAD"), format!("{}\n", self.commit))?;
        Ok(())
    }

    fn write_files(&self) -> Result<()> {
        // The files may need the user's filters, such as Git LFS, or a partial clone's remote. So
        // it is the user's repository that writes them.
        self.source_git()
            .env("GIT_INDEX_FILE", self.git_dir().join("index"))
            .arg("--work-tree")
            .arg(self.folder)
            .settings(&PLAIN_CHECKOUT)
            .args(["read-tree", "--reset", "-u", &self.commit.to_string()])
            .run()?;

        git_without_hooks(self.folder)
            .args(["--git-dir=.git", "--work-tree=.", "clean", "-ffdq"])
            .run()
    }

    fn update_submodule(&self, path: &RepoPath, commit: Oid) -> Result<()> {
        let Some(source_root) = self.source_root else {
            return Ok(());
        };
        // A submodule that the user has not checked out is empty for their own builds too.
        let module_root = source_root.join(path.as_path());
        if !module_root.join(".git").exists() {
            return Ok(());
        }

        let common_dir = git_without_hooks(&module_root)
            .args(["rev-parse", "--git-common-dir"])
            .read_bytes()?;
        let has_commit = git_without_hooks(&module_root)
            .args(["cat-file", "-e", &commit.to_string()])
            .run()
            .is_ok();
        ensure!(
            has_commit,
            "the submodule {path} lacks commit {commit}; run `git submodule foreach git fetch`"
        );

        let module = BuildCheckout {
            source_git_dir: &module_root.join(common_dir.trim_ascii_end().to_path_lossy()),
            source_root: Some(&module_root),
            commit,
            folder: &self.folder.join(path.as_path()),
        };
        module.update()
    }

    fn git_dir(&self) -> PathBuf {
        self.folder.join(".git")
    }

    /// Returns a `git` command that runs in the checkout, but for the user's repository.
    fn source_git(&self) -> Command {
        let mut git = git_without_hooks(self.folder);
        git.arg("--git-dir").arg(self.source_git_dir);
        git
    }
}

fn git_without_hooks(folder: &Path) -> Command {
    let mut git = git_in(folder);
    git.arg("--no-replace-objects").settings(&[NO_HOOKS]);
    git
}
