//! Every change that steward makes to files: shown as a diff, or applied by rename.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::text;

/// What is at a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Absent,
    File { bytes: Vec<u8>, mode: u32 },
    Link(PathBuf),
}

pub const PLAIN: u32 = 0o644;
pub const EXECUTABLE: u32 = 0o755;

impl Entry {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || match fs::symlink_metadata(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Absent),
            Err(error) => Err(error),
            Ok(meta) if meta.is_symlink() => fs::read_link(path).map(Self::Link),
            Ok(meta) => fs::read(path).map(|bytes| Self::File { bytes, mode: mode_of(&meta) }),
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn file(bytes: impl Into<Vec<u8>>, mode: u32) -> Self {
        Self::File { bytes: bytes.into(), mode }
    }

    fn shown(&self) -> String {
        match self {
            Self::Absent => String::new(),
            Self::File { bytes, .. } if text::decode(bytes).contains('\0') => "(binary file)\n".into(),
            Self::File { bytes, .. } => text::decode(bytes).into_owned(),
            Self::Link(target) => format!("(link to {})\n", target.display()),
        }
    }

    /// Makes `path` hold this entry in one step, so that no reader sees half of it.
    pub fn put(&self, path: &Path) -> Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        let put = || -> std::io::Result<()> {
            match self {
                Self::Absent => fs::remove_file(path),
                Self::File { bytes, mode } => {
                    fs::create_dir_all(folder)?;
                    let mut file = tempfile::Builder::new().prefix(".steward").tempfile_in(folder)?;
                    file.write_all(bytes)?;
                    set_mode(file.as_file(), *mode)?;
                    file.persist(path).map(drop).map_err(|error| error.error)
                }
                Self::Link(target) => {
                    fs::create_dir_all(folder)?;
                    let link = tempfile::Builder::new().prefix(".steward").make_in(folder, |at| symlink(target, at))?;
                    link.persist(path).map_err(|error| error.error)
                }
            }
        };
        put().with_context(|| format!("cannot write {}", path.display()))
    }
}

struct Edit {
    path: PathBuf,
    before: Entry,
    after: Entry,
}

/// Edits are applied in the order given, so plan a copy before the write that replaces its original.
#[derive(Default)]
pub struct Plan {
    edits: Vec<Edit>,
    folders_to_prune: Vec<PathBuf>,
}

impl Plan {
    /// `before` is what the caller read, and based `after` on.
    pub fn change(&mut self, path: &Path, before: Entry, after: Entry) {
        if before != after {
            self.edits.push(Edit { path: path.to_owned(), before, after });
        }
    }

    pub fn set(&mut self, path: &Path, after: Entry) -> Result<()> {
        self.change(path, Entry::read(path)?, after);
        Ok(())
    }

    /// Removes a folder of steward's own, if the edits leave it empty.
    pub fn prune(&mut self, folder: PathBuf) {
        self.folders_to_prune.push(folder);
    }

    /// What `path` is to hold.
    pub fn text_of(&self, path: &Path) -> Option<String> {
        self.edits.iter().rfind(|edit| edit.path == path).map(|edit| edit.after.shown().to_string())
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.edits.iter().map(|edit| edit.path.as_path())
    }

    pub fn diff(&self, root: &Path) -> String {
        let diff = |Edit { path, before, after }: &Edit| {
            let name = path.strip_prefix(root).unwrap_or(path).display();
            let side = |entry: &Entry, side| match entry {
                Entry::Absent => "/dev/null".to_owned(),
                _ => format!("{side}/{name}"),
            };
            let (old, new) = (before.shown(), after.shown());
            let lines = similar::TextDiff::from_lines(&old, &new);
            lines.unified_diff().header(&side(before, "a"), &side(after, "b")).to_string()
        };
        self.edits.iter().map(diff).collect()
    }

    pub fn apply(&self) -> Result<()> {
        for edit in &self.edits {
            if Entry::read(&edit.path)? != edit.before {
                bail!(
                    "{} changed while steward was working, so nothing was written; run the command again",
                    edit.path.display()
                );
            }
        }
        for edit in &self.edits {
            edit.after.put(&edit.path)?;
        }
        for folder in &self.folders_to_prune {
            let _ = fs::remove_dir(folder);
        }
        Ok(())
    }
}

#[cfg(unix)]
pub use unix::{mode_of, set_mode, symlink};
#[cfg(windows)]
pub use windows::{mode_of, set_mode, symlink};

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::PermissionsExt;
    pub use std::os::unix::fs::symlink;
    use std::{fs, io};

    pub fn mode_of(meta: &fs::Metadata) -> u32 {
        meta.permissions().mode() & 0o7777
    }

    pub fn set_mode(file: &fs::File, mode: u32) -> io::Result<()> {
        file.set_permissions(fs::Permissions::from_mode(mode))
    }
}

#[cfg(windows)]
mod windows {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::{fs, io, path::Path};

    pub fn mode_of(_: &fs::Metadata) -> u32 {
        super::EXECUTABLE
    }

    pub fn set_mode(_: &fs::File, _: u32) -> io::Result<()> {
        Ok(())
    }

    pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
        if target.as_ref().is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) }
    }
}
