//! This module copies a prepared sandbox, which is much quicker than running git to make another.

use std::fs::{self, Permissions};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use walkdir::WalkDir;

/// A `Template` holds the folders and files of a sandbox in memory.
#[derive(Debug)]
pub struct Template {
    original: PathBuf,
    /// Each folder comes after its parent.
    folders: Vec<PathBuf>,
    files: Vec<TemplateFile>,
}

#[derive(Debug)]
struct TemplateFile {
    path: PathBuf,
    permissions: Permissions,
    content: Vec<u8>,
}

impl Template {
    /// Reads the sandbox at `original`.
    pub fn of(original: &Path) -> Self {
        let mut folders = Vec::new();
        let mut files = Vec::new();
        for entry in WalkDir::new(original).min_depth(1) {
            let entry = entry.unwrap();
            let path = entry.path().strip_prefix(original).unwrap().to_owned();

            if entry.file_type().is_dir() {
                folders.push(path);
            } else if !is_unused_sample(&path) {
                files.push(TemplateFile {
                    path,
                    permissions: fs::metadata(entry.path()).unwrap().permissions(),
                    content: fs::read(entry.path()).unwrap(),
                });
            }
        }

        Self {
            original: original.to_owned(),
            folders,
            files,
        }
    }

    /// Writes a copy into the empty folder `sandbox`.
    pub fn copy_to(&self, sandbox: &Path) {
        for folder in &self.folders {
            fs::create_dir(sandbox.join(folder)).unwrap();
        }

        // Git's configuration names the remote by its full path, in git's own spelling. Only the
        // last name of that path differs from one sandbox to the next.
        let old_name = self.original.file_name().unwrap().as_encoded_bytes();
        let new_name = sandbox.file_name().unwrap().as_encoded_bytes();
        for file in &self.files {
            let path = sandbox.join(&file.path);
            fs::write(&path, file.content.replace(old_name, new_name)).unwrap();
            fs::set_permissions(&path, file.permissions.clone()).unwrap();
        }
    }
}

/// Returns true for git's sample hooks, which are most of a new repository's files. The clone keeps
/// one of them, so that its hooks folder looks like a user's.
fn is_unused_sample(path: &Path) -> bool {
    let is_sample = path
        .extension()
        .is_some_and(|extension| extension == "sample");
    is_sample && !path.ends_with("work/.git/hooks/pre-commit.sample")
}
