//! Opens both records together, and plans the writes for whatever a step changes in them.

use std::fs::{self, File};
use std::io;

use anyhow::{Context, Result, bail};

use super::archive::Archive;
use super::record_file::RecordFile;
use super::state::{self, ForestryState};
use crate::analysis::record_files::{ARCHIVE, STATE};
use crate::fs::plan::{self, Plan};
use crate::git::Repo;

/// This file is in steward's folder below `.git`.
const LOCK_FILE: &str = "forest.lock";

/// `RecordAccess` says what a step means to do with the records.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecordAccess {
    /// The step takes no lock.
    Read,
    /// Other writers wait until the records are dropped, so that no update is lost.
    Write,
}

impl RecordAccess {
    /// Returns `Write` if the condition holds, and `Read` otherwise.
    pub fn write_if(condition: bool) -> Self {
        if condition { Self::Write } else { Self::Read }
    }
}

/// `Records` holds the state and the archive of the working tree.
///
/// It does not derive `Debug`, because it holds file content.
pub struct Records {
    /// A change to the state is written by the [`plan`](Self::plan).
    pub state: ForestryState,
    /// The archive is empty if it is missing or cannot be read.
    pub archive: Archive,
    original_state: ForestryState,
    original_archive: Archive,
    state_file: RecordFile,
    /// An unreadable archive stops only the steps that need it.
    archive_file: Result<RecordFile>,
    _lock: Option<File>,
}

impl Records {
    /// Reads both records. One that does not exist yet is empty.
    pub fn open(repo: &Repo, access: RecordAccess) -> Result<Self> {
        let lock = match access {
            RecordAccess::Read => None,
            RecordAccess::Write => {
                Some(lock(repo).context("cannot lock the forestry records in git's folder")?)
            }
        };

        let state_file = RecordFile::read(repo, STATE)?;
        let state = match &state_file.text {
            Some(text) => ForestryState::parse(text).with_context(|| {
                format!("{STATE} was left as it is; fix it, or restore it from git")
            })?,
            None => ForestryState::default(),
        };

        let archive_file = RecordFile::read(repo, ARCHIVE);
        let archive = match &archive_file {
            Ok(file) => Archive::new(file.text.as_deref().unwrap_or_default()),
            Err(_) => Archive::default(),
        };

        Ok(Self {
            original_state: state.clone(),
            original_archive: archive.clone(),
            state,
            archive,
            state_file,
            archive_file,
            _lock: lock,
        })
    }

    /// Fails if the archive is unreadable or damaged, since some of its entries would be missed.
    pub fn require_archive(&self) -> Result<()> {
        self.intact_archive_file()?;
        Ok(())
    }

    /// Returns the writes for whatever has changed since the records were opened.
    pub fn plan(&mut self) -> Result<Plan> {
        let mut plan = Plan::default();

        // The archive goes first. If the second write fails, an entry with no suspect has lost less
        // than a suspect with no entry.
        if self.archive != self.original_archive {
            self.intact_archive_file()?
                .replace(self.archive.text(), &mut plan)?;
        }

        if self.state != self.original_state {
            self.state.record_update();
            let source = self.state_file.text.as_deref().unwrap_or(state::TEMPLATE);
            self.state_file
                .replace(&self.state.render(source)?, &mut plan)?;
        }

        for path in plan.paths() {
            tracing::debug!("the record {} has changed", path.display());
        }
        Ok(plan)
    }

    fn intact_archive_file(&self) -> Result<&RecordFile> {
        let file = match &self.archive_file {
            Ok(file) => file,
            Err(error) => bail!("{error:#}"),
        };
        if let Some(damage) = self.original_archive.damage() {
            bail!(
                "{ARCHIVE} has {damage}, so it was left as it is; fix it, or restore it from git"
            );
        }
        Ok(file)
    }
}

/// Waits until no other process is updating the records. The lock lasts as long as the file is open.
fn lock(repo: &Repo) -> io::Result<File> {
    plan::remove_stale_drafts();
    fs::create_dir_all(repo.state_dir())?;

    tracing::debug!("waiting for the lock on the forestry records");
    let file = File::create(repo.state_dir().join(LOCK_FILE))?;
    file.lock()?;
    Ok(file)
}
