//! Opens the records of the working tree, and plans the writes for whatever a step records.

use std::fs::{self, File};
use std::io;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use super::archive::Archive;
use super::commit_work;
use super::event::Event;
use super::pending::{self, PendingRecord};
use super::placement::{BranchView, Placement};
use super::record_file::RecordFile;
use super::seasons::CurrentSeason;
use super::state::{self, ForestryState};
use crate::analysis::record_files::{ARCHIVE, PENDING, STATE, is_pending_record};
use crate::config::BranchPolicy;
use crate::fs::path::{self, RepoPath};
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

/// `Records` holds the state and the archive of the working tree, with its pending records applied.
///
/// It does not derive `Debug`, because it holds file content.
pub struct Records<'r> {
    repo: &'r Repo,
    state: ForestryState,
    archive: Archive,
    /// This is the state as its file has it.
    original_state: ForestryState,
    /// This is the archive as its file has it.
    original_archive: Archive,
    state_file: RecordFile,
    /// An unreadable archive stops only the steps that need it.
    archive_file: Result<RecordFile>,
    pending: Vec<PendingRecord>,
    pending_files: Vec<RecordFile>,
    /// This step has recorded these, and they are not written yet.
    events: Vec<Event>,
    /// This is the time of the step's events.
    now: Timestamp,
    is_fold_requested: bool,
    _lock: Option<File>,
}

impl<'r> Records<'r> {
    /// Reads the records. One that does not exist yet is empty.
    pub fn open(repo: &'r Repo, access: RecordAccess) -> Result<Self> {
        let lock = match access {
            RecordAccess::Read => None,
            RecordAccess::Write => {
                Some(lock(repo).context("cannot lock the forestry records in git's folder")?)
            }
        };

        let state_file = RecordFile::read(repo, STATE)?;
        let original_state = match &state_file.text {
            Some(text) => ForestryState::parse(text).with_context(|| left_as_it_is(STATE))?,
            None => ForestryState::default(),
        };

        let archive_file = RecordFile::read(repo, ARCHIVE);
        let original_archive = match &archive_file {
            Ok(file) => Archive::new(file.text.as_deref().unwrap_or_default()),
            Err(_) => Archive::default(),
        };

        let (pending, pending_files) = read_pending(repo)?;
        let mut state = original_state.clone();
        let mut archive = original_archive.clone();
        pending::overlay(&pending, &mut state, &mut archive);

        Ok(Self {
            repo,
            state,
            archive,
            original_state,
            original_archive,
            state_file,
            archive_file,
            pending,
            pending_files,
            events: Vec::new(),
            now: Timestamp::now(),
            is_fold_requested: false,
            _lock: lock,
        })
    }

    /// Returns the state, with all that has been recorded.
    pub fn state(&self) -> &ForestryState {
        &self.state
    }

    /// Returns the archive, with all that has been recorded. One that cannot be read is empty.
    pub fn archive(&self) -> &Archive {
        &self.archive
    }

    /// Works out the season, from the state and the commits.
    pub fn season(&self) -> Result<CurrentSeason> {
        let commits = commit_work::read(self.repo, &self.state)?;
        Ok(CurrentSeason::new(&self.state, &commits))
    }

    /// Fails if the archive is unreadable or damaged, since some of its entries would be missed.
    pub fn require_archive(&self) -> Result<()> {
        self.intact_archive_file()?;
        Ok(())
    }

    /// Records `event`. It is written by the [`plan`](Self::plan).
    pub fn record(&mut self, event: &Event) -> Result<()> {
        self.catch_up_with_commits()?;
        self.apply(event.storable()?);
        Ok(())
    }

    /// Records that something was cleared, which ends a fire season.
    pub fn record_clearing(&mut self) -> Result<()> {
        self.catch_up_with_commits()?;

        // Archiving a file does not start the count towards a fire. A session or a pass does.
        let growth = self.state.growth_since_deadwood();
        let was_scheduled = self.state.is_fire_scheduled();
        if growth > 0 || was_scheduled {
            self.apply(Event::Cleared {
                growth,
                was_scheduled,
            });
        }
        Ok(())
    }

    /// Has the plan fold the pending records, whichever branch is checked out.
    pub fn request_fold(&mut self) {
        self.is_fold_requested = true;
    }

    /// Returns whether the step has anything to write.
    pub fn has_changes(&self) -> bool {
        self.is_fold_requested || !self.events.is_empty()
    }

    /// Returns the writes for what has been recorded, and where they go. `policy` is `[branch]`.
    pub fn plan(&mut self, policy: Option<&BranchPolicy>) -> Result<(Plan, Placement)> {
        let branches = BranchView::new(self.repo, policy);
        let placement = if self.is_fold_requested {
            branches.take_over()
        } else {
            branches.choose(self.state.kept_on())?
        };

        let mut plan = Plan::default();
        match &placement {
            Placement::Files { side_branch } => {
                self.state.keep_on(side_branch.as_deref());
                self.plan_files(&mut plan)?;
            }
            Placement::Pending { .. } => {
                let (path, content) = PendingRecord::render(&self.events, self.now)?;
                RecordFile::read(self.repo, &path.text())?.replace(&content, &mut plan)?;
            }
        }

        for path in plan.paths() {
            tracing::debug!("the record {} has changed", path.display());
        }
        Ok((plan, placement))
    }

    /// Counts the growth and the clearings of the latest commits, before an event can hide them.
    fn catch_up_with_commits(&mut self) -> Result<()> {
        if self.events.is_empty() {
            for event in self.season()?.events_from_commits(&self.state) {
                self.apply(event);
            }
        }
        Ok(())
    }

    fn apply(&mut self, event: Event) {
        event.apply(self.now, &mut self.state, &mut self.archive);
        self.events.push(event);
    }

    /// Plans to write the state and the archive, and to remove the pending records that they hold.
    fn plan_files(&mut self, plan: &mut Plan) -> Result<()> {
        // The archive goes first. If the second write fails, an entry with no suspect has lost less
        // than a suspect with no entry.
        if self.archive != self.original_archive {
            self.intact_archive_file()?
                .replace(self.archive.text(), plan)?;
        }

        let ids: Vec<String> = self.pending.iter().map(PendingRecord::id).collect();
        self.state.record_folded(&ids);
        if self.state != self.original_state {
            self.state.pin_times(self.now);
            self.state.record_update(self.season()?.name());
            let source = self.state_file.text.as_deref().unwrap_or(state::TEMPLATE);
            self.state_file.replace(&self.state.render(source)?, plan)?;
        }

        for file in &self.pending_files {
            file.remove(plan);
        }
        plan.prune(self.repo.require_root()?.join(PENDING));
        Ok(())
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

/// Reads the pending records in the order of their events, with the file of each.
fn read_pending(repo: &Repo) -> Result<(Vec<PendingRecord>, Vec<RecordFile>)> {
    let root = repo.require_root()?;
    let mut records = Vec::new();
    let mut files = Vec::new();

    for on_disk in path::list_folder(&root.join(PENDING)) {
        let Some(path) = RepoPath::from_disk_path(root, &on_disk).filter(is_pending_record) else {
            continue;
        };
        // Folding would remove the file that the link leads to.
        ensure!(
            !on_disk.is_symlink(),
            "{path} is a link; put the record in its place"
        );

        let file = RecordFile::read(repo, &path.text())?;
        let Some(text) = &file.text else {
            continue;
        };
        let record = PendingRecord::parse(path.clone(), text);
        records.push(record.with_context(|| left_as_it_is(&path.text()))?);
        files.push(file);
    }
    Ok((records, files))
}

fn left_as_it_is(name: &str) -> String {
    format!("{name} was left as it is; fix it, or restore it from git")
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
