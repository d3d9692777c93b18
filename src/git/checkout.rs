//! Putting a commit on disk for a build, away from the user's working tree.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use super::command::{Git, entries, git_in};
use super::snapshot::{borrow_objects, sees_every_file};
use super::{Oid, Repo, parse_id};
use crate::fs::path::RepoPath;

fn hookless_git(folder: &Path) -> Command {
    let mut git = git_in(folder);
    git.args(["--no-replace-objects", "-c", "core.hooksPath=/dev/null"]);
    git
}

impl Repo {
    /// Whether the files on disk are exactly `tree`, apart from ignored ones and untracked ones that `spare` accepts.
    pub fn disk_matches(&self, tree: Oid, spare: impl Fn(&RepoPath) -> bool) -> Result<bool> {
        if self.root.is_none()
            || self.head()?.map(|head| self.tree_of(head)).transpose()? != Some(tree)
        {
            return Ok(false);
        }
        let status = self
            .git()
            .args([
                "-c",
                if cfg!(unix) {
                    "core.fileMode=true"
                } else {
                    "core.fileMode=false"
                },
            ])
            .args([
                "status",
                "--porcelain",
                "-z",
                "--untracked-files=normal",
                "--no-renames",
                "--ignore-submodules=none",
            ])
            .bytes()?;
        if !entries(&status).all(|entry| {
            entry
                .strip_prefix(b"?? ")
                .is_some_and(|path| spare(&RepoPath::new(path)))
        }) {
            return Ok(false);
        }
        sees_every_file(self.git())
    }

    /// The tops of the repository's other working trees.
    pub fn other_worktrees(&self) -> Result<Vec<PathBuf>> {
        let listing = self
            .git()
            .args(["worktree", "list", "--porcelain", "-z"])
            .bytes()?;
        let tops = entries(&listing)
            .filter_map(|entry| entry.strip_prefix(b"worktree "))
            .filter_map(|top| dunce::canonicalize(top.to_path_lossy()).ok());
        Ok(tops
            .filter(|top| Some(top) != self.root.as_ref() && *top != self.common_dir)
            .collect())
    }

    /// The files of the working tree that git tracks or would add, with those that a sparse checkout leaves out.
    pub fn working_files(&self) -> Result<Vec<RepoPath>> {
        let root = self.require_root()?;
        let listing = self
            .git()
            .args([
                "ls-files",
                "-z",
                "-t",
                "--cached",
                "--others",
                "--exclude-standard",
            ])
            .bytes()?;
        let file = |entry: &[u8]| {
            let file = RepoPath::new(entry.get(2..).filter(|name| !name.ends_with(b"/"))?);
            (entry[0] == b'S' || root.join(file.as_path()).symlink_metadata().is_ok())
                .then_some(file)
        };
        let mut files: Vec<_> = entries(&listing).filter_map(file).collect();
        // A conflicted file is listed once for each side.
        files.dedup();
        Ok(files)
    }

    /// Those that differ from `HEAD`, or are not in it.
    pub fn changed_files(&self) -> Result<Vec<RepoPath>> {
        let listing = self
            .git()
            .args([
                "status",
                "--porcelain",
                "-z",
                "--untracked-files=all",
                "--no-renames",
                "--ignore-submodules",
            ])
            .bytes()?;
        Ok(entries(&listing)
            .filter_map(|entry| entry.get(3..))
            .map(RepoPath::new)
            .collect())
    }

    /// Those of `paths` that git ignores and does not track.
    pub fn ignored_among<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p RepoPath>,
    ) -> Result<Vec<RepoPath>> {
        let names: Vec<u8> = paths
            .into_iter()
            .flat_map(|path| [b"./", path.bytes(), b"\0"].concat())
            .collect();
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let output = self
            .git()
            .args(["check-ignore", "-z", "--stdin"])
            .attempt(&names)?;
        Ok(entries(&output.stdout)
            .map(|name| RepoPath::new(name.strip_prefix(b"./").unwrap_or(name)))
            .collect())
    }

    /// The outermost ignored files and folders of the working tree.
    pub fn ignored(&self) -> Result<Vec<RepoPath>> {
        let listing = self
            .git()
            .args([
                "status",
                "--porcelain",
                "-z",
                "--ignored=matching",
                "--untracked-files=normal",
                "--no-renames",
            ])
            .bytes()?;
        let ignored = entries(&listing).filter_map(|entry| entry.strip_prefix(b"!! "));
        Ok(ignored
            .map(|path| RepoPath::new(path.strip_suffix(b"/").unwrap_or(path)))
            .collect())
    }

    /// Makes `folder`, which steward owns, a checkout of `commit`. Unchanged and ignored files stay, so builds stay warm.
    pub fn check_out(&self, commit: Oid, folder: &Path) -> Result<()> {
        check_out(&self.common_dir, self.root(), commit, folder)
    }
}

/// The checkout is a repository of its own, so that `git describe` works in a build and nothing a build does reaches the user's refs.
fn check_out(source: &Path, source_root: Option<&Path>, commit: Oid, folder: &Path) -> Result<()> {
    let private = folder.join(".git");
    fs::create_dir_all(folder)?;
    // The caller holds the lock, so these were left by a run that was killed.
    ["index.lock", "config.lock", "HEAD.lock"]
        .iter()
        .for_each(|name| drop(fs::remove_file(private.join(name))));
    let format = if commit.as_slice().len() == 20 {
        "sha1"
    } else {
        "sha256"
    };
    hookless_git(folder)
        .env("GIT_DEFAULT_REF_FORMAT", "files")
        .args(["init", "-q", "--template=", "--object-format", format])
        .bytes()?;
    borrow_objects(&private.join("objects"), &source.join("objects"))?;
    let _ = fs::remove_file(private.join("shallow"));
    let _ = fs::copy(source.join("shallow"), private.join("shallow"));
    let in_source = || {
        let mut git = hookless_git(folder);
        git.arg("--git-dir").arg(source);
        git
    };
    fs::write(
        private.join("packed-refs"),
        in_source()
            .args([
                "for-each-ref",
                "--format=%(objectname) %(refname)",
                "refs/tags",
            ])
            .bytes()?,
    )?;
    fs::write(private.join("HEAD"), format!("{commit}\n"))?;

    // Run from the user's repository, whose filters (Git LFS) and lazy fetching the files may need.
    let plain = [
        "core.sparseCheckout=false",
        "core.splitIndex=false",
        "core.fsmonitor=false",
        "core.bare=false",
        "submodule.recurse=false",
    ];
    (in_source()
        .env("GIT_INDEX_FILE", private.join("index"))
        .arg("--work-tree")
        .arg(folder))
    .args(plain.iter().flat_map(|setting| ["-c", setting]))
    .args(["read-tree", "--reset", "-u", &commit.to_string()])
    .bytes()?;
    hookless_git(folder)
        .args(["--git-dir=.git", "--work-tree=.", "clean", "-ffdq"])
        .bytes()?;

    let listing = hookless_git(folder)
        .args(["ls-files", "-z", "--stage"])
        .bytes()?;
    for entry in entries(&listing).filter_map(|entry| entry.strip_prefix(b"160000 ")) {
        let Some((id, path)) = entry.split_once_str(" 0\t") else {
            continue;
        };
        let (id, path) = (&*id.to_str_lossy(), RepoPath::new(path));
        // A submodule that the user has not checked out is empty for their own builds too.
        let Some(module) = source_root
            .map(|root| root.join(path.as_path()))
            .filter(|module| module.join(".git").exists())
        else {
            continue;
        };
        let common_dir = hookless_git(&module)
            .args(["rev-parse", "--git-common-dir"])
            .bytes()?;
        let module_source = module.join(common_dir.trim_ascii_end().to_path_lossy());
        if hookless_git(&module)
            .args(["cat-file", "-e", id])
            .bytes()
            .is_err()
        {
            bail!("the submodule {path} lacks commit {id}; run `git submodule foreach git fetch`");
        }
        check_out(
            &module_source,
            Some(&module),
            parse_id(id).context("git listed a malformed id")?,
            &folder.join(path.as_path()),
        )?;
    }
    Ok(())
}
