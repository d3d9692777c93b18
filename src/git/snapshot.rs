//! The index and the working tree as trees, so that checks read one kind of thing.
//!
//! Git builds them, with the user's filters and line endings, in a scratch object store and from
//! a copy of the index. The repository itself is not written to.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::command::{Git, entries};
use super::{Oid, Repo, WHOLE_OBJECT_LIMIT};

const CHEAP_WRITES: [&str; 5] = [
    "core.looseCompression=0",
    "core.fsync=none",
    "core.splitIndex=false",
    "core.safecrlf=false",
    "core.hooksPath=/dev/null",
];

/// Makes `objects` an empty store that also reads from `source`.
pub(super) fn borrow_objects(objects: &Path, source: &Path) -> std::io::Result<()> {
    fs::create_dir_all(objects.join("info"))?;
    fs::create_dir_all(objects.join("pack"))?;
    fs::write(
        objects.join("info/alternates"),
        [source.as_os_str().as_encoded_bytes(), b"\n"].concat(),
    )
}

impl Repo {
    pub fn staged_tree(&mut self) -> Result<Oid> {
        let index = self.copy_index()?;
        (self
            .git_with_index(&index)
            .args(["write-tree", "--missing-ok"])
            .id())
        .inspect(|&tree| self.keep_in_view([tree]))
        .context(
            "cannot read the index; if a merge is under way, resolve it and `git add` the files",
        )
    }

    /// The working tree, less ignored files.
    pub fn working_tree(&mut self) -> Result<Oid> {
        let index = self.copy_index()?;
        let snapshot = || {
            let write = || {
                self.git_with_index(&index)
                    .args(["write-tree", "--missing-ok"])
                    .id()
            };
            let list = || {
                self.git_with_index(&index)
                    .args(["ls-files", "-z", "-m", "-o", "-d", "--exclude-standard"])
                    .bytes()
            };
            // If nothing has changed, the index's tree is the answer, and is ready by the time that is known.
            let (listing, as_staged) = std::thread::scope(|threads| {
                let as_staged = threads.spawn(write);
                (list(), as_staged.join())
            });
            let listing = listing?;
            // A name that ends in a slash is another repository, which a push would not carry.
            let changed: Vec<u8> = entries(&listing)
                .filter(|name| !name.ends_with(b"/"))
                .flat_map(|name| [name, b"\0"].concat())
                .collect();
            if let (true, Ok(Ok(tree))) = (changed.is_empty(), as_staged) {
                return Ok(tree);
            }
            let update = [
                "update-index",
                "--add",
                "--remove",
                "--replace",
                "-z",
                "--stdin",
            ];
            self.git_with_index(&index)
                .args(update)
                .bytes_from(&changed)?;
            write()
        };
        snapshot()
            .inspect(|&tree| self.keep_in_view([tree]))
            .context("cannot read the working tree")
    }

    /// Whether the disk holds all of the working tree's snapshot, as that has it.
    pub fn snapshot_is_current(&self) -> Result<bool> {
        let index = self
            .scratch
            .as_ref()
            .context("no snapshot was taken")?
            .path()
            .join("index");
        let diff = [
            "-c",
            "diff.autoRefreshIndex=true",
            "diff",
            "--name-only",
            "--ignore-submodules=untracked",
        ];
        Ok(self.git_with_index(&index).args(diff).bytes()?.is_empty()
            && sees_every_file(self.git_with_index(&index))?)
    }

    fn git_with_index(&self, index: &Path) -> Command {
        let mut git = self.git();
        git.env("GIT_INDEX_FILE", index)
            .args(CHEAP_WRITES.iter().flat_map(|setting| ["-c", setting]));
        git
    }

    pub(super) fn objects_dir(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.shared.objects_dir())?)
    }

    fn copy_index(&mut self) -> Result<PathBuf> {
        self.require_root()?;
        let scratch = scratch_folder()?;
        let objects = scratch.path().join("objects");
        borrow_objects(&objects, &self.objects_dir()?)?;
        let options = gix::odb::store::init::Options {
            alloc_limit_bytes: Some(WHOLE_OBJECT_LIMIT),
            ..Default::default()
        };
        let store = gix::odb::Store::at_opts(
            objects,
            self.gix().object_hash(),
            &mut std::iter::empty(),
            options,
        )?;

        // During `git commit -a`, the index that counts is the one git names.
        let index = std::env::var_os("GIT_INDEX_FILE")
            .map_or_else(|| self.git_dir.join("index"), PathBuf::from);
        let copy = scratch.path().join("index");
        if let Ok(written) = fs::metadata(&index).and_then(|meta| meta.modified()) {
            fs::write(&copy, fs::read(&index).context("cannot read the index")?)?;
            // Git rereads a file that is as young as the index, so the copy must keep its age.
            fs::File::options()
                .write(true)
                .open(&copy)?
                .set_modified(written)?;
        }
        self.shared.objects = Arc::new(store);
        self.per_thread.clear();
        let earlier = self.scratch.replace(scratch);
        debug_assert!(earlier.is_none(), "a repository takes one snapshot");
        Ok(copy)
    }
}

/// Git does not look at a file marked assume-unchanged or skip-worktree, as those outside a sparse checkout are.
pub(super) fn sees_every_file(mut git: Command) -> Result<bool> {
    Ok(
        entries(&git.args(["ls-files", "-z", "-v", "--sparse"]).bytes()?)
            .all(|entry| entry.starts_with(b"H ")),
    )
}

pub(super) fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::Builder::new()
        .prefix("steward")
        .tempdir()
        .context("cannot make a temporary folder; check TMPDIR")
}
