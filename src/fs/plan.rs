//! Every change that steward makes to files: shown as a diff, or applied by rename.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result, bail, ensure};
use tempfile::{NamedTempFile, TempPath};

pub use super::lock::{lock, sweep};

use super::lock::WriteLock;
use crate::fs::path::RepoPath;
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
            Ok(meta) if !meta.is_file() => Err(io::Error::other("it is not a regular file")),
            Ok(meta) => fs::read(path).map(|bytes| Self::File {
                bytes,
                mode: mode_of(&meta),
            }),
        };
        read().with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn file(bytes: impl Into<Vec<u8>>, mode: u32) -> Self {
        Self::File {
            bytes: bytes.into(),
            mode,
        }
    }

    fn shown(&self) -> String {
        match self {
            Self::Absent => String::new(),
            Self::File { bytes, .. } if text::decode(bytes).contains('\0') => {
                "(binary file)\n".into()
            }
            Self::File { bytes, .. } => text::decode(bytes).into_owned(),
            Self::Link(target) => format!("(link to {})\n", target.display()),
        }
    }

    /// Makes `path` hold this entry in one step, so that no reader sees half of it. Unlike a plan, it waits for nothing.
    pub fn put(&self, path: &Path) -> Result<()> {
        self.put_from_beside(path, false)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    fn put_from_beside(&self, path: &Path, is_flushed: bool) -> io::Result<()> {
        if *self == Self::Absent {
            return fs::remove_file(path);
        }
        fs::create_dir_all(folder_of(path))?;
        Ok(self.draft(folder_of(path), is_flushed)?.persist(path)?)
    }

    /// Without a flush, a power cut may keep the rename and lose the bytes.
    fn draft(&self, folder: &Path, is_flushed: bool) -> io::Result<TempPath> {
        let mut names = tempfile::Builder::new();
        names.prefix(".steward");
        if let Self::Link(target) = self {
            return names
                .make_in(folder, |at| symlink(target, at))
                .map(NamedTempFile::into_temp_path);
        }
        let (mut file, path) = names.tempfile_in(folder)?.into_parts();
        if let Self::File { bytes, mode } = self {
            file.write_all(bytes)?;
            set_mode(&file, *mode)?;
        }
        if is_flushed {
            file.sync_all()?;
        }
        Ok(path)
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

/// The first folder above `path` that is a link in a working tree, as a clone can bring, and leads out of it.
fn link_out_above(path: &Path) -> Option<&Path> {
    path.ancestors()
        .skip(1)
        .filter(|folder| folder.is_symlink())
        .find(|link| {
            let Ok(folder) = dunce::canonicalize(folder_of(link)) else {
                return false;
            };
            let Some(root) = folder.ancestors().find(|root| root.join(".git").exists()) else {
                return false;
            };
            let is_inside = |path: &Path| RepoPath::within(root, path).is_some();
            is_inside(&folder) && !dunce::canonicalize(link).is_ok_and(|target| is_inside(&target))
        })
}

/// A file is no longer what the plan was based on. Nothing was written, so the command can start again.
#[derive(Debug)]
pub struct ConcurrentModification(PathBuf);

impl fmt::Display for ConcurrentModification {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let path = self.0.display();
        write!(
            out,
            "{path} changed while steward was working, so nothing was written; run the command again"
        )
    }
}

struct Edit {
    path: PathBuf,
    before: Entry,
    after: Entry,
}

/// Steps are taken in the order given, and a kill can stop them after any one.
/// So plan a copy before the write that replaces its original.
#[derive(Default)]
pub struct Plan {
    edits: Vec<Edit>,
    /// Each with the number of edits that come before it.
    folders_to_prune: Vec<(usize, PathBuf)>,
    /// Those of files that need no change too, since a run that was killed may have left drafts there.
    tops: BTreeSet<PathBuf>,
}

impl Plan {
    /// `before` is what the caller read, and based `after` on.
    pub fn change(&mut self, path: &Path, before: Entry, after: Entry) {
        self.tops.insert(super::lock::top_of(folder_of(path)));
        if before != after {
            self.edits.push(Edit {
                path: path.to_owned(),
                before,
                after,
            });
        }
    }

    pub fn set(&mut self, path: &Path, after: Entry) -> Result<()> {
        self.change(path, Entry::read(path)?, after);
        Ok(())
    }

    /// Like `set`, but ahead of every step so far.
    pub fn set_first(&mut self, path: &Path, after: Entry) -> Result<()> {
        let planned = self.edits.len();
        self.set(path, after)?;
        let added = self.edits.len() - planned;
        self.edits.rotate_right(added);
        self.folders_to_prune
            .iter_mut()
            .for_each(|(place, _)| *place += added);
        Ok(())
    }

    /// Removes a folder of steward's own, if the edits so far leave it empty.
    pub fn prune(&mut self, folder: PathBuf) {
        self.folders_to_prune.push((self.edits.len(), folder));
    }

    /// What `path` is to hold.
    pub fn text_of(&self, path: &Path) -> Option<String> {
        self.edits
            .iter()
            .rfind(|edit| edit.path == path)
            .map(|edit| edit.after.shown().to_string())
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.edits.iter().map(|edit| edit.path.as_path())
    }

    pub fn diff(&self, root: &Path) -> String {
        let diff = |Edit {
                        path,
                        before,
                        after,
                    }: &Edit| {
            let name = path.strip_prefix(root).unwrap_or(path).display();
            let side = |entry: &Entry, side| match entry {
                Entry::Absent => "/dev/null".to_owned(),
                _ => format!("{side}/{name}"),
            };
            let (old, new) = (before.shown(), after.shown());
            let lines = similar::TextDiff::from_lines(&old, &new);
            lines
                .unified_diff()
                .header(&side(before, "a"), &side(after, "b"))
                .to_string()
        };
        self.edits.iter().map(diff).collect()
    }

    /// Every file is drafted before any is replaced, so a full disk changes nothing.
    pub fn apply(&self) -> Result<()> {
        let turn = WriteLock::take(&self.tops);
        for Edit { path, before, .. } in &self.edits {
            if let Some(link) = link_out_above(path) {
                bail!(
                    "{} is a link that leads out of the working tree, so nothing was written; put a folder in its place",
                    link.display()
                );
            }
            ensure!(
                Entry::read(path)? == *before,
                ConcurrentModification(path.clone())
            );
        }
        let drafts = self.edits.iter().map(|edit| {
            edit.draft(&turn).with_context(|| {
                format!(
                    "cannot write {}, so nothing was changed; {SEE_TO_THE_DISK}",
                    edit.path.display()
                )
            })
        });
        let drafts = drafts.collect::<Result<Vec<_>>>()?;
        let prune_at = |now: usize| {
            let due = self
                .folders_to_prune
                .iter()
                .filter(|(place, _)| *place == now);
            due.filter(|(_, folder)| link_out_above(folder).is_none())
                .for_each(|(_, folder)| drop(fs::remove_dir(folder)));
        };
        for (index, (edit, draft)) in self.edits.iter().zip(drafts).enumerate() {
            prune_at(index);
            edit.land(draft).with_context(|| {
                format!("cannot write {}; {SEE_TO_THE_DISK}", edit.path.display())
            })?;
        }
        prune_at(self.edits.len());
        Ok(())
    }
}

const SEE_TO_THE_DISK: &str =
    "see that the disk has room and that you may write there, then run the command again";

impl Edit {
    fn draft(&self, turn: &WriteLock) -> io::Result<Option<TempPath>> {
        let folder = if self.after == Entry::Absent {
            None
        } else {
            turn.drafts_for(folder_of(&self.path))?
        };
        folder
            .map(|folder| self.after.draft(&folder, true))
            .transpose()
    }

    fn land(&self, draft: Option<TempPath>) -> io::Result<()> {
        let Some(draft) = draft else {
            return self.after.put_from_beside(&self.path, true);
        };
        fs::create_dir_all(folder_of(&self.path))?;
        match draft.persist(&self.path) {
            Err(refusal) if refusal.error.kind() == ErrorKind::CrossesDevices => self.land(None),
            landed => Ok(landed?),
        }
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
        if target.as_ref().is_dir() {
            symlink_dir(target, link)
        } else {
            symlink_file(target, link)
        }
    }
}
