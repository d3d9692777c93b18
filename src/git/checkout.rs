//! Puts a tree on disk for a build, away from the user's working tree.
//!
//! The checkout is a repository of its own that borrows the user's objects. So `git describe` works
//! in a build, and nothing that a build does can reach the user's refs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::command::{GitCommand, NO_HOOKS, git_in, nul_separated};
use super::diff::Submodule;
use super::id::Oid;
use super::repo::Repo;
use super::scratch::borrow_objects;
use super::submodules::{ignored_in_submodules, list_ignored, list_submodules};
use crate::fs::path::RepoPath;

/// These settings override any of the user's that would not give a plain, whole checkout.
const PLAIN_CHECKOUT: [&str; 6] = [
    // The checkout is deeper than the working tree, and Git for Windows stops at 260 characters.
    "core.longpaths=true",
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.bare=false",
    "submodule.recurse=false",
];

/// `CheckoutContent` says what a checkout holds.
#[derive(Clone, Copy, Debug)]
pub struct CheckoutContent {
    /// The index and the files are those of this tree, which may be a snapshot's.
    pub tree: Oid,
    /// `HEAD` is this commit. If that has another tree, the difference shows as staged.
    pub head: Option<Oid>,
}

/// A `BuildTree` is a folder in which steward checks trees out. The caller holds its lock.
#[derive(Clone, Copy, Debug)]
pub struct BuildTree<'a>(pub &'a Path);

impl BuildTree<'_> {
    /// Makes the folder hold `content` of `repo`.
    ///
    /// Unchanged and ignored files stay as they are, so that a build can reuse its earlier work.
    pub fn check_out(self, repo: &Repo, content: CheckoutContent) -> Result<()> {
        self.checkout_of(repo, &repo.objects_dir()?, content)
            .update()
    }

    /// Undoes the changes to the files of `content`, and leaves every other file.
    pub fn restore(self, repo: &Repo, content: CheckoutContent) -> Result<()> {
        self.checkout_of(repo, &repo.objects_dir()?, content)
            .write_files()
    }

    /// Returns the outermost ignored files and folders, which are what earlier builds left.
    pub fn ignored(self) -> Result<Vec<RepoPath>> {
        if !self.0.join(".git/index").is_file() {
            return Ok(Vec::new());
        }

        let mut paths = list_ignored(self.0)?;
        paths.extend(ignored_in_submodules(self.0)?);
        Ok(paths)
    }

    /// Returns the files of `tree` that are gone from the folder, or have another content there.
    pub fn altered_files(self, repo: &Repo, tree: Oid) -> Result<Vec<RepoPath>> {
        let content = CheckoutContent { tree, head: None };
        let listing = self
            .checkout_of(repo, &repo.objects_dir()?, content)
            .git_for_files()
            .settings(&["diff.autoRefreshIndex=true"])
            .args(["diff", "-z", "--name-only", "--no-renames"])
            .args(["--ignore-submodules=untracked", &tree.to_string(), "--"])
            .read_bytes()?;
        Ok(nul_separated(&listing).map(RepoPath::new).collect())
    }

    fn checkout_of<'a>(
        &'a self,
        repo: &'a Repo,
        objects: &'a Path,
        content: CheckoutContent,
    ) -> BuildCheckout<'a> {
        BuildCheckout {
            source_git_dir: repo.common_dir(),
            source_objects: objects,
            source_root: repo.root(),
            content,
            folder: self.0,
        }
    }
}

/// A `BuildCheckout` is a tree of the user's repository or of a submodule, and where it goes.
#[derive(Debug)]
struct BuildCheckout<'a> {
    source_git_dir: &'a Path,
    source_objects: &'a Path,
    /// This is the user's working tree, in which submodules are looked for.
    source_root: Option<&'a Path>,
    content: CheckoutContent,
    folder: &'a Path,
}

impl BuildCheckout<'_> {
    fn update(&self) -> Result<()> {
        self.init_repository()?;
        self.write_refs()?;
        self.write_files()?;
        own_git(self.folder).args(["clean", "-ffdq"]).run()?;

        for Submodule { path, commit } in list_submodules(self.folder)? {
            self.update_submodule(&path, commit)?;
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

        let object_format = if self.content.tree.kind() == gix::hash::Kind::Sha1 {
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
        borrow_objects(&git_dir.join("objects"), self.source_objects)?;

        // A repository need not have either file.
        fs::create_dir_all(git_dir.join("info"))?;
        for name in ["shallow", "info/exclude"] {
            let _ = fs::remove_file(git_dir.join(name));
            let _ = fs::copy(self.source_git_dir.join(name), git_dir.join(name));
        }
        Ok(())
    }

    /// Copies the user's tags, and detaches `HEAD`.
    fn write_refs(&self) -> Result<()> {
        let tags = self
            .source_git()
            .args(["for-each-ref", "--format=%(objectname) %(refname)"])
            .arg("refs/tags")
            .read_bytes()?;

        fs::write(self.git_dir().join("packed-refs"), tags)?;
        let head = match self.content.head {
            Some(commit) => format!("{commit}\n"),
            None => "ref: refs/heads/unborn\n".to_owned(),
        };
        fs::write(self.git_dir().join("HEAD"), head)?;
        Ok(())
    }

    fn write_files(&self) -> Result<()> {
        self.git_for_files()
            .args(["read-tree", "--reset", "-u"])
            .arg(self.content.tree.to_string())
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

        let git_dir = module_root.join(common_dir.trim_ascii_end().to_path_lossy());
        let module = BuildCheckout {
            source_git_dir: &git_dir,
            source_objects: &git_dir.join("objects"),
            source_root: Some(&module_root),
            // Git takes a commit wherever it wants a tree.
            content: CheckoutContent {
                tree: commit,
                head: Some(commit),
            },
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
        git.env("GIT_OBJECT_DIRECTORY", self.source_objects);
        git
    }

    /// Returns a `git` command that reads and writes the checkout's files and index.
    ///
    /// The files may need the user's filters, such as Git LFS, or a partial clone's remote. So it
    /// is the user's repository that handles them.
    fn git_for_files(&self) -> Command {
        let mut git = self.source_git();
        git.env("GIT_INDEX_FILE", self.git_dir().join("index"))
            .arg("--work-tree")
            .arg(self.folder)
            .settings(&PLAIN_CHECKOUT);
        git
    }
}

/// Returns a `git` command for the checkout's own repository, and never for one around it.
fn own_git(folder: &Path) -> Command {
    let mut git = git_without_hooks(folder);
    git.args(["--git-dir=.git", "--work-tree=."])
        .settings(&PLAIN_CHECKOUT);
    git
}

fn git_without_hooks(folder: &Path) -> Command {
    let mut git = git_in(folder);
    git.arg("--no-replace-objects").settings(&NO_HOOKS);
    git
}
