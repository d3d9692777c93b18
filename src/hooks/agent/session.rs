//! What one session, or one subagent of it, has been told. Losing these notes costs a repeat, and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::git::Repo;
use crate::text;

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    /// The essence of each rule that it has.
    pub rules: BTreeSet<String>,
    /// For each file, the fingerprints of the forbidden lines that it knows of.
    pub forbidden: BTreeMap<String, Vec<String>>,
    pub command_began: Option<SystemTime>,
    /// When it started, and at which commit.
    pub began: Option<(i64, Option<String>)>,
    pub spawns: usize,
    /// The commit that was checked out when each reviewer started, and whether the files were exactly that.
    pub reviewed: BTreeMap<String, (String, bool)>,
}

struct Open {
    /// Locked, so that of two hooks that run at once, one speaks. None where git's folder cannot be written.
    file: Option<File>,
    as_read: Notes,
    notes: Notes,
}

pub struct Session {
    root: PathBuf,
    name: String,
    open: Option<Open>,
}

impl Session {
    pub fn new(root: &Path, id: &str) -> Self {
        Self {
            root: root.to_owned(),
            name: text::digest([id]),
            open: None,
        }
    }

    fn folder(&self) -> Result<PathBuf> {
        // The usual layout needs no reading of git's settings.
        let git_dir = self.root.join(".git");
        let state = if git_dir.join("objects").is_dir() {
            git_dir.join("steward")
        } else {
            Repo::at(&self.root)?.state_dir()
        };
        Ok(state.join("sessions"))
    }

    fn lock(&self, folder: &Path) -> std::io::Result<File> {
        let path = folder.join(&self.name);
        if !path.exists() {
            fs::create_dir_all(folder)?;
            let is_stale = |entry: &fs::DirEntry| {
                entry
                    .metadata()
                    .and_then(|meta| meta.modified())
                    .is_ok_and(|at| at + KEPT_FOR < SystemTime::now())
            };
            fs::read_dir(folder)?
                .flatten()
                .filter(is_stale)
                .for_each(|entry| drop(fs::remove_file(entry.path())));
        }
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        file.lock().map(|()| file)
    }

    pub fn notes(&mut self) -> Result<&mut Notes> {
        let open = match self.open.take() {
            Some(open) => open,
            None => {
                let file = self.lock(&self.folder()?).ok();
                let stored = file
                    .as_ref()
                    .and_then(|file| std::io::read_to_string(file).ok());
                let notes: Notes = stored
                    .and_then(|stored| serde_json::from_str(&stored).ok())
                    .unwrap_or_default();
                Open {
                    file,
                    as_read: notes.clone(),
                    notes,
                }
            }
        };
        Ok(&mut self.open.insert(open).notes)
    }

    pub fn forget(&mut self) -> Result<()> {
        if self.folder()?.join(&self.name).exists() {
            *self.notes()? = Notes::default();
        }
        Ok(())
    }

    pub fn save(self) {
        if let Some(Open {
            file: Some(mut file),
            notes,
            ..
        }) = self.open.filter(|open| open.notes != open.as_read)
        {
            let _ = overwrite(&mut file, serde_json::to_vec(&notes).unwrap_or_default());
        }
    }
}

/// The lock is on this file, so it cannot be renamed over. Blanks claim the room first, and then one write replaces the
/// text, so that a kill or a full disk leaves the earlier notes.
fn overwrite(file: &mut File, mut json: Vec<u8>) -> std::io::Result<()> {
    let length = file.seek(SeekFrom::End(0))? as usize;
    json.resize(json.len().max(length), b' ');
    file.write_all(&b" ".repeat(json.len() - length))?;
    file.rewind()?;
    file.write_all(&json)
}
