//! Reads what is at a path, and replaces it in one step.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use anyhow::{Context, Result};
use tempfile::TempPath;

use super::path::parent_folder;
use super::platform::{effective_mode, mode_of, put_in_place, remove_file, set_mode, symlink};
use crate::text;

/// A `FileState` is what a path holds, or is meant to hold.
#[derive(Clone, PartialEq, Eq)]
pub enum FileState {
    /// Nothing is at the path.
    Absent,
    /// The path is a regular file.
    File {
        /// These are the file's contents.
        bytes: Vec<u8>,
        /// These are the file's permission bits.
        mode: u32,
    },
    /// The path is a symbolic link to this target.
    Link(PathBuf),
}

/// A `Durability` says whether a file's bytes must be on the disk before it gets its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Durability {
    /// The bytes are flushed first.
    Flushed,
    /// A power cut may keep the rename and lose the bytes.
    Unflushed,
}

impl FileState {
    /// Returns the state of a regular file.
    pub fn file(bytes: impl Into<Vec<u8>>, mode: u32) -> Self {
        Self::File {
            bytes: bytes.into(),
            mode: effective_mode(mode),
        }
    }

    /// Reads what is at `path`, without following a link. A folder or a device is an error.
    pub fn read(path: &Path) -> Result<Self> {
        match Self::read_from_disk(path) {
            // Another writer may remove the file between any two steps of reading it.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Self::Absent),
            result => result.with_context(|| format!("cannot read {}", path.display())),
        }
    }

    /// Makes `path` hold this state in one step, so that no reader sees half of it.
    ///
    /// Unlike a plan, this takes no lock and does not wait for the disk.
    pub fn write_atomically(&self, path: &Path) -> Result<()> {
        self.replace(path, Durability::Unflushed)
            .with_context(|| format!("cannot write {}", path.display()))
    }

    /// Makes `path` hold this state, by way of a draft in the same folder.
    pub(super) fn replace(&self, path: &Path, durability: Durability) -> io::Result<()> {
        if *self == Self::Absent {
            return remove_file(path);
        }

        let folder = parent_folder(path);
        fs::create_dir_all(folder)?;
        let draft = self.write_draft(folder, durability)?;
        put_in_place(draft, path)
    }

    /// Writes this state to a temporary name in `folder`.
    pub(super) fn write_draft(
        &self,
        folder: &Path,
        durability: Durability,
    ) -> io::Result<TempPath> {
        let mut builder = tempfile::Builder::new();
        builder.prefix(".steward");

        if let Self::Link(target) = self {
            let link = builder.make_in(folder, |path| symlink(target, path))?;
            return Ok(link.into_temp_path());
        }

        let (mut file, path) = builder.tempfile_in(folder)?.into_parts();
        if let Self::File { bytes, mode } = self {
            file.write_all(bytes)?;
            set_mode(&file, *mode)?;
        }
        if durability == Durability::Flushed {
            file.sync_all()?;
        }
        Ok(path)
    }

    /// Returns the text that stands for this state in a diff.
    pub(super) fn diff_text(&self) -> String {
        match self {
            Self::Absent => String::new(),
            Self::Link(target) => format!("(link to {})\n", target.display()),
            Self::File { bytes, .. } => {
                let text = text::decode(bytes);
                if text.contains('\0') {
                    return "(binary file)\n".to_owned();
                }
                text.into_owned()
            }
        }
    }

    fn read_from_disk(path: &Path) -> io::Result<Self> {
        let metadata = fs::symlink_metadata(path)?;

        if metadata.is_symlink() {
            return Ok(Self::Link(fs::read_link(path)?));
        }
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok(Self::file(fs::read(path)?, mode_of(&metadata)))
    }
}

/// A file's bytes are left out, because they may hold a secret.
impl fmt::Debug for FileState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Absent => formatter.write_str("Absent"),
            Self::File { bytes, mode } => {
                write!(formatter, "File({} bytes, mode {mode:o})", bytes.len())
            }
            Self::Link(target) => formatter.debug_tuple("Link").field(target).finish(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fs::platform::{EXECUTABLE_MODE, PLAIN_MODE};

    #[test]
    fn each_state_is_read_back_as_it_was_written() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/folder/file");
        let states = [
            FileState::file("text", PLAIN_MODE),
            FileState::file("#!/bin/sh", EXECUTABLE_MODE),
            #[cfg(unix)]
            FileState::Link("nowhere".into()),
            FileState::Absent,
        ];

        for state in states {
            state.write_atomically(&path).unwrap();
            assert_eq!(FileState::read(&path).unwrap(), state);
        }
    }

    #[test]
    fn a_file_is_replaced_while_another_program_reads_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        let reader = fs::File::open(&path).unwrap();

        std::thread::scope(|threads| {
            threads.spawn(|| io::read_to_string(reader));
            let new = FileState::file("new", PLAIN_MODE);
            new.write_atomically(&path).unwrap();
        });

        assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    }

    #[test]
    fn a_folder_cannot_be_read() {
        let folder = tempfile::tempdir().unwrap();

        let error = FileState::read(folder.path()).unwrap_err();

        assert!(format!("{error:#}").ends_with("it is not a regular file"));
    }

    #[test]
    fn a_diff_describes_what_is_not_text() {
        assert_eq!(
            FileState::file("a\0b", PLAIN_MODE).diff_text(),
            "(binary file)\n"
        );
        assert_eq!(
            FileState::file(*b"\xff\xfea\0", PLAIN_MODE).diff_text(),
            "a"
        );
        assert_eq!(FileState::Link("x".into()).diff_text(), "(link to x)\n");
    }

    #[test]
    fn debug_output_leaves_out_the_bytes() {
        let shown = format!("{:?}", FileState::file("private", EXECUTABLE_MODE));

        assert_eq!(shown, "File(7 bytes, mode 755)");
    }
}
