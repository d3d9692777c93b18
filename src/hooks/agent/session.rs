//! This module keeps notes on what one session, or one of its subagents, has been told.
//!
//! Losing them only makes steward repeat itself, so a failure to store them is never an error.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tracing::debug;

use super::work_notes::{Stock, WorkNotes};
use super::worktree;
use crate::text;

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const SWEEP_INTERVAL: Duration = Duration::from_hours(24);

/// `Notes` are what is stored for a session between calls of the hook.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// These are the content hashes of the rules that the session has.
    pub rules: BTreeSet<String>,
    /// For each file, these are the fingerprints of the forbidden lines that it was told of.
    pub forbidden: BTreeMap<String, Vec<String>>,
    /// This is when the shell command that is now running began.
    pub command_began: Option<SystemTime>,
    pub began: Option<SessionStart>,
    /// This counts the subagents that the session has started.
    pub spawns: usize,
    /// This is what each reviewer started from, by the reviewer's id.
    pub reviewed: BTreeMap<String, ReviewStart>,
    /// This is the commit whose dossier each reviewer was given, by the reviewer's id.
    pub shown: BTreeMap<String, String>,
    pub work: WorkNotes,
    pub stock: Option<Stock>,
    pub start_times: StartTimes,
}

/// `StartTimes` say when each kind of entry last heard that the session starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StartTimes {
    /// This is for an entry in the host's settings.
    pub entry: Option<SystemTime>,
    pub plugin: Option<SystemTime>,
}

/// A `SessionStart` says when a session began, and at which commit. It is stored as a pair.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "(i64, Option<String>)")]
pub struct SessionStart {
    /// This is in seconds since the Unix epoch.
    pub time: i64,
    pub commit: Option<String>,
}

impl From<SessionStart> for (i64, Option<String>) {
    fn from(start: SessionStart) -> Self {
        (start.time, start.commit)
    }
}

/// A `ReviewStart` is the state of the working tree when a reviewer started. It is stored as a pair.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "(String, bool)")]
pub struct ReviewStart {
    pub commit: String,
    /// This says whether the files were exactly those of the commit.
    pub is_clean: bool,
}

impl From<ReviewStart> for (String, bool) {
    fn from(start: ReviewStart) -> Self {
        (start.commit, start.is_clean)
    }
}

/// A `Session` gives access to one session's notes. It touches no file until they are asked for.
#[derive(Debug)]
pub struct Session {
    root: PathBuf,
    file_name: String,
    open: Option<OpenNotes>,
}

#[derive(Debug)]
struct OpenNotes {
    /// The file is locked, so that of two hooks that run at once, only one speaks. It is `None`
    /// where git's folder cannot be written.
    file: Option<File>,
    as_read: Notes,
    notes: Notes,
}

impl Session {
    /// Returns the session called `id` in the working tree at `root`.
    pub fn new(root: &Path, id: &str) -> Self {
        Self {
            root: root.to_owned(),
            file_name: text::digest([id]),
            open: None,
        }
    }

    /// Returns the notes, which stay locked until the session is saved or dropped.
    pub fn notes(&mut self) -> Result<&mut Notes> {
        let open = match self.open.take() {
            Some(open) => open,
            None => OpenNotes::read(&self.folder()?, &self.file_name),
        };
        Ok(&mut self.open.insert(open).notes)
    }

    /// Clears the notes, if there are any.
    pub fn forget(&mut self) -> Result<()> {
        if self.folder()?.join(&self.file_name).exists() {
            *self.notes()? = Notes::default();
        }
        Ok(())
    }

    /// Stores the notes if they have changed, and unlocks them.
    pub fn save(self) {
        if let Some(open) = self.open
            && open.notes != open.as_read
            && let Some(mut file) = open.file
            && let Err(error) = overwrite(&mut file, &open.notes)
        {
            debug!("the session's notes could not be stored: {error:#}");
        }
    }

    fn folder(&self) -> Result<PathBuf> {
        Ok(worktree::state_dir(&self.root)?.join("sessions"))
    }
}

impl OpenNotes {
    fn read(folder: &Path, file_name: &str) -> Self {
        let file = open_locked(folder, file_name).ok();
        let notes: Notes = file
            .as_ref()
            .and_then(|file| io::read_to_string(file).ok())
            .and_then(|stored| serde_json::from_str(&stored).ok())
            .unwrap_or_default();

        Self {
            file,
            as_read: notes.clone(),
            notes,
        }
    }
}

fn open_locked(folder: &Path, file_name: &str) -> io::Result<File> {
    let path = folder.join(file_name);
    if !path.exists() {
        fs::create_dir_all(folder)?;
        remove_stale_notes(folder)?;
    }

    let file = File::options()
        .read(true)
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)?;
    file.lock()?;
    Ok(file)
}

/// A month's notes are many files, so an empty file among them records when they were last swept.
fn remove_stale_notes(folder: &Path) -> io::Result<()> {
    let marker = folder.join("swept");
    if marker.exists() && !is_older_than(&marker, SWEEP_INTERVAL) {
        return Ok(());
    }
    File::create(marker)?.set_modified(SystemTime::now())?;

    for entry in fs::read_dir(folder)?.flatten() {
        if is_older_than(&entry.path(), KEPT_FOR) {
            let _ = fs::remove_file(entry.path());
        }
    }
    Ok(())
}

fn is_older_than(path: &Path, age: Duration) -> bool {
    let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
    modified.is_ok_and(|time| time + age < SystemTime::now())
}

/// Replaces the file's content in place. The lock is on this file, so another cannot be renamed
/// over it.
fn overwrite(file: &mut File, notes: &Notes) -> Result<()> {
    let mut json = serde_json::to_vec(notes)?;
    let old_length = usize::try_from(file.seek(SeekFrom::End(0))?)?;
    json.resize(json.len().max(old_length), b' ');

    // Blanks claim the room first, and then one write replaces the text. A kill or a full disk
    // therefore leaves the earlier notes.
    file.write_all(&b" ".repeat(json.len() - old_length))?;
    file.rewind()?;
    Ok(file.write_all(&json)?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn starts_are_stored_as_pairs() {
        let stored = json!({ "began": [7, null], "reviewed": { "id": ["abc", true] } });

        let notes: Notes = serde_json::from_value(stored.clone()).unwrap();
        let written = serde_json::to_value(&notes).unwrap();

        assert!(notes.reviewed["id"].is_clean);
        assert_eq!(written["began"], stored["began"]);
        assert_eq!(written["reviewed"], stored["reviewed"]);
    }

    #[test]
    fn shorter_notes_replace_longer_ones() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join(".git/objects")).unwrap();

        for spawns in [1_000_000, 1] {
            let mut session = Session::new(root.path(), "id");
            session.notes().unwrap().spawns = spawns;
            session.save();
        }

        assert_eq!(Session::new(root.path(), "id").notes().unwrap().spawns, 1);
    }
}
