//! Opening the database. One that cannot be read is reported, and never replaced.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::fs::plan;
use crate::git::Repo;

pub const VERSION: i64 = 1;
const DRAFT: &str = ".memory";

/// How long to wait for another writer.
#[derive(Clone, Copy)]
pub enum Timeout {
    /// A gate or a hook, which nobody should notice.
    Hook,
    Command,
}

pub struct Memory {
    pub(super) connection: Connection,
    path: PathBuf,
}

/// Made aside and then linked into place, so that of several first writers one wins, and none sees half a database.
fn create(path: &Path) -> Result<()> {
    let folder = path.parent().expect("it is in steward's folder");
    std::fs::create_dir_all(folder)?;
    let turn = plan::lock(folder);
    if path.exists() {
        return Ok(());
    } else if turn.is_some() {
        // Nobody else is drafting, so these are from a run that was killed.
        let left = std::fs::read_dir(folder)?
            .flatten()
            .filter(|file| file.file_name().to_string_lossy().starts_with(DRAFT));
        left.for_each(|file| drop(std::fs::remove_dir_all(file.path())));
    }
    let aside = tempfile::Builder::new().prefix(DRAFT).tempdir_in(folder)?;
    let draft = tempfile::NamedTempFile::new_in(&aside)?.into_temp_path();
    let connection = Connection::open(&draft)?;
    connection.execute_batch(concat!(
        "PRAGMA synchronous = NORMAL;",
        include_str!("schema.sql")
    ))?;
    // Closing would do this too, but on a full disk it gives up in silence, and leaves half a file.
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
    connection.close().map_err(|(_, error)| error)?;
    draft.persist_noclobber(path).or_else(|refusal| {
        if path.exists() {
            Ok(())
        } else {
            Err(refusal.error.into())
        }
    })
}

impl Memory {
    pub fn path(repo: &Repo) -> PathBuf {
        repo.state_dir().join("memory.db")
    }

    /// None if nothing has been stored yet.
    pub fn open(repo: &Repo, patience: Timeout) -> Result<Option<Self>> {
        let path = Self::path(repo);
        let Ok(found) = std::fs::metadata(&path) else {
            return Ok(None);
        };
        let open = || {
            // SQLite would take an emptied file for a new database.
            ensure!(found.is_file() && found.len() > 0, "it is empty");
            let connection = Connection::open_with_flags(
                &path,
                OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
            )?;
            connection.busy_timeout(Duration::from_millis(
                if matches!(patience, Timeout::Hook) {
                    400
                } else {
                    15_000
                },
            ))?;
            let version: i64 =
                connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
            ensure!(version > 0, "it is not steward's");
            Ok((connection, version))
        };
        let (connection, version) = open().map_err(|error| explained(&path, error))?;
        ensure!(
            version <= VERSION,
            "{} is from a newer steward, and was left as it is; upgrade steward",
            path.display()
        );
        Ok(Some(Self { connection, path }))
    }

    pub fn open_or_create(repo: &Repo, patience: Timeout) -> Result<Self> {
        let path = Self::path(repo);
        if !path.exists() {
            create(&path).with_context(|| format!("cannot create {}", path.display()))?;
        }
        Self::open(repo, patience)?
            .with_context(|| format!("{} leads nowhere; remove that link", path.display()))
    }

    /// An empty one that is stored nowhere.
    pub fn scratch() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(include_str!("schema.sql"))?;
        Ok(Self {
            connection,
            path: PathBuf::new(),
        })
    }

    pub(super) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        work(&self.connection).map_err(|error| explained(&self.path, error.into()))
    }

    /// All of `work`, or none of it. A dry run is rolled back.
    pub(super) fn write<T>(
        &self,
        is_dry_run: bool,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.read(|connection| {
            connection.pragma_update(None, "secure_delete", true)?;
            let transaction =
                Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let done = work(&transaction)?;
            if is_dry_run {
                transaction.rollback()
            } else {
                transaction.commit()
            }
            .map(|()| done)
        })
    }

    /// Reads every page, and sees that a writer could get in.
    pub fn examine(&self) -> Result<()> {
        let found: String = self.read(|connection| {
            connection.pragma_query_value(None, "integrity_check", |row| row.get(0))
        })?;
        if found != "ok" {
            bail!(explained(
                &self.path,
                anyhow!("{}", found.lines().next_back().unwrap_or_default())
            ));
        }
        self.write(true, |_| Ok(()))
    }

    pub fn size(&self) -> u64 {
        std::fs::metadata(&self.path).map_or(0, |found| found.len())
    }
}

fn explained(path: &Path, error: anyhow::Error) -> anyhow::Error {
    let path = path.display();
    match error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code)
    {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            anyhow!("{path} is locked by another program; close that, and try again")
        }
        Some(
            ErrorCode::DiskFull
            | ErrorCode::ReadOnly
            | ErrorCode::CannotOpen
            | ErrorCode::SystemIoFailure,
        ) => {
            anyhow!(
                "cannot use {path} ({error}); see that the disk has room, and that you may write there"
            )
        }
        _ => anyhow!(
            "{path} is damaged ({error}), and was left as it is; restore it, or move it aside and import an export"
        ),
    }
}
