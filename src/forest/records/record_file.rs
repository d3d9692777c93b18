//! Reads one record from the working tree, and plans to write it back as it was saved.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::splice;
use crate::fs::path::{self, RepoPath};
use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::fs::platform::canonicalize;
use crate::git::Repo;
use crate::{config, text};

/// `RecordFile` is a record as it was found on disk. It does not derive `Debug`, because it holds
/// file content.
pub struct RecordFile {
    path: PathBuf,
    on_disk: FileState,
    /// This is the content, with `\n` for line ends. It is `None` if there is no file.
    pub text: Option<String>,
}

impl RecordFile {
    /// Reads the record at `name`, which is relative to the root. It may be absent.
    pub fn read(repo: &Repo, name: &str) -> Result<Self> {
        let path = real_path(repo.require_root()?, name)?;
        repo.require_checked_out(&path)?;

        let on_disk = FileState::read(&path)?;
        let text = match &on_disk {
            FileState::File { bytes, .. } => Some(text::decode(bytes).replace("\r\n", "\n")),
            FileState::Link(_) => None,
            FileState::Absent => {
                refuse_other_letter_case(&path, name)?;
                None
            }
        };
        Ok(Self {
            path,
            on_disk,
            text,
        })
    }

    /// Plans to replace the content with `new_text`, in the encoding and line ends that it had.
    pub fn replace(&self, new_text: &str, plan: &mut Plan) -> Result<()> {
        let (old_bytes, mode) = match &self.on_disk {
            FileState::File { bytes, mode } => (bytes.as_slice(), *mode),
            _ => (b"".as_slice(), PLAIN_MODE),
        };

        // Decoding replaces invalid bytes, so writing the text back would lose them.
        let old_text = text::decode(old_bytes);
        ensure!(
            text::encode_like(old_bytes, &old_text) == old_bytes,
            "{} is not valid UTF-8, so it was left as it is; save it as UTF-8",
            self.path.display()
        );

        let new_text = splice::restore_line_ends(&old_text, new_text);
        let new_file = FileState::file(text::encode_like(old_bytes, &new_text), mode);
        plan.change(&self.path, self.on_disk.clone(), new_file);
        Ok(())
    }

    /// Plans to remove the file.
    pub fn remove(&self, plan: &mut Plan) {
        plan.change(&self.path, self.on_disk.clone(), FileState::Absent);
    }
}

/// Follows the symbolic links on the way to a record, but only within the working tree.
fn real_path(root: &Path, name: &str) -> Result<PathBuf> {
    let named = root.join(name);
    let real = canonicalize(&named).unwrap_or_else(|_| path::resolve_folders(&named));

    ensure!(
        RepoPath::from_disk_path(root, &real).is_some() && !real.is_symlink(),
        "{name} is behind a link that leads nowhere, or out of the working tree; keep it inside"
    );
    Ok(real)
}

/// Fails if the record exists in another letter case, as macOS and Windows could not hold both.
fn refuse_other_letter_case(path: &Path, name: &str) -> Result<()> {
    if let Some(folder) = path.parent()
        && let Ok(Some(other)) = config::find_on_disk(folder, &RepoPath::new(name).name())
    {
        bail!(
            "{} has another letter case; rename it to {name}",
            other.display()
        );
    }
    Ok(())
}
