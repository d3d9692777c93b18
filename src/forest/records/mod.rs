//! The two files that the cycle keeps in a repository.

mod archive;
mod splice;
mod state;

use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};

pub use archive::{Archive, Entry as Archived, Pairing};
pub use state::{Prescription, Probe, Season, Session, State};

use crate::config;
use crate::fs::path;
use crate::fs::path::RepoPath;
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::git::Repo;
use crate::text;

pub const STATE: &str = "forestry-state.json";
pub const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";

/// A record as it was found on disk.
struct Stored {
    path: PathBuf,
    entry: Entry,
    /// With plain line ends. None for no file.
    text: Option<String>,
}

impl Stored {
    fn read(repo: &Repo, name: &str) -> Result<Self> {
        let root = repo.require_root()?;
        let path = dunce::canonicalize(root.join(name))
            .unwrap_or_else(|_| path::resolved(&root.join(name)));
        ensure!(
            RepoPath::within(root, &path).is_some() && !path.is_symlink(),
            "{name} is behind a link that leads nowhere, or out of the working tree; keep it inside"
        );
        repo.require_checked_out(&path)?;
        let entry = Entry::read(&path)?;
        if let (Entry::Absent, Some(folder)) = (&entry, path.parent())
            && let Ok(Some(other)) = config::find_on_disk(folder, &RepoPath::new(name).name())
        {
            bail!(
                "{} has another letter case; rename it to {name}",
                other.display()
            );
        }
        let text = if let Entry::File { bytes, .. } = &entry {
            Some(text::decode(bytes).replace("\r\n", "\n"))
        } else {
            None
        };
        Ok(Self { path, entry, text })
    }

    /// In the encoding and line ends that it had.
    fn replace(&self, with: &str, plan: &mut Plan) -> Result<()> {
        let (bytes, mode) = if let Entry::File { bytes, mode } = &self.entry {
            (&bytes[..], *mode)
        } else {
            (&[][..], PLAIN)
        };
        let source = text::decode(bytes);
        ensure!(
            text::encode_like(bytes, &source) == bytes,
            "{} is not valid UTF-8, so it was left as it is; save it as UTF-8",
            self.path.display()
        );
        let saved = text::encode_like(bytes, &splice::line_ends(&source, with));
        plan.change(&self.path, self.entry.clone(), Entry::file(saved, mode));
        Ok(())
    }
}

pub struct Records {
    pub state: State,
    pub archive: Archive,
    as_read: (State, Archive),
    state_file: Stored,
    /// A fault in the archive stops only the steps that need it.
    archive_file: Result<Stored>,
    /// Held until the update is written, so that two at once take turns.
    _lock: Option<File>,
}

impl Records {
    pub fn open(repo: &Repo, is_for_writing: bool) -> Result<Self> {
        let lock = || {
            crate::fs::plan::sweep();
            std::fs::create_dir_all(repo.state_dir())?;
            let file = File::create(repo.state_dir().join("forest.lock"))?;
            file.lock().map(|()| file)
        };
        let _lock = is_for_writing
            .then(lock)
            .transpose()
            .context("cannot lock the forestry records in git's folder")?;
        let (state_file, archive_file) = (Stored::read(repo, STATE)?, Stored::read(repo, ARCHIVE));
        let damaged = || format!("{STATE} was left as it is; mend it, or restore it from git");
        let state = state_file
            .text
            .as_deref()
            .map(State::parse)
            .transpose()
            .with_context(damaged)?
            .unwrap_or_default();
        let archive = Archive::new(
            archive_file
                .as_ref()
                .ok()
                .and_then(|file| file.text.as_deref())
                .unwrap_or_default(),
        );
        Ok(Self {
            as_read: (state.clone(), archive.clone()),
            state,
            archive,
            state_file,
            archive_file,
            _lock,
        })
    }

    fn sound_archive(&self) -> Result<&Stored> {
        match (&self.archive_file, self.as_read.1.damage()) {
            (Err(error), _) => bail!("{error:#}"),
            (_, Some(damage)) => {
                bail!(
                    "{ARCHIVE} has {damage}, so it was left as it is; mend it, or restore it from git"
                )
            }
            (Ok(file), None) => Ok(file),
        }
    }

    /// Fails where `archive` would hold less than its file does.
    pub fn require_archive(&self) -> Result<()> {
        self.sound_archive().map(drop)
    }

    /// The writes for whatever has been changed since they were opened.
    pub fn plan(&mut self) -> Result<Plan> {
        let mut plan = Plan::default();
        // The archive goes first, since an entry with no suspect loses less than a suspect with no entry.
        if self.archive != self.as_read.1 {
            self.sound_archive()?
                .replace(&self.archive.text, &mut plan)?;
        }
        if self.state != self.as_read.0 {
            self.state.stamp("last_updated");
            let source = self.state_file.text.as_deref().unwrap_or(state::TEMPLATE);
            self.state_file
                .replace(&self.state.render(source)?, &mut plan)?;
        }
        Ok(plan)
    }
}

/// To the second, in UTC.
pub fn now() -> String {
    jiff::Timestamp::now()
        .strftime("%Y-%m-%dT%H:%M:%SZ")
        .to_string()
}

/// In UTC.
pub fn today() -> String {
    jiff::Timestamp::now().strftime("%Y-%m-%d").to_string()
}
