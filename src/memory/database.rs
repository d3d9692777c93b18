//! This module creates and opens the database, and runs transactions in it.
//!
//! A database that cannot be read is reported, and never replaced.

use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

use crate::fs::plan;
use crate::git::Repo;

/// This release writes this version of the schema.
pub const SCHEMA_VERSION: i64 = 1;

const SCHEMA: &str = include_str!("schema.sql");

/// A new database is drafted in a temporary folder whose name starts with this.
const DRAFT_PREFIX: &str = ".memory";

/// A `BusyTimeout` says how long to wait for another writer.
#[derive(Clone, Copy, Debug)]
pub enum BusyTimeout {
    /// A hook waits so briefly that nobody notices.
    Hook,
    /// A command that a person typed can wait longer.
    Command,
}

impl BusyTimeout {
    fn duration(self) -> Duration {
        match self {
            Self::Hook => Duration::from_millis(400),
            Self::Command => Duration::from_secs(15),
        }
    }
}

/// A `WriteMode` says what becomes of a transaction once its work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WriteMode {
    /// The changes are kept.
    Commit,
    /// The changes are rolled back.
    DryRun,
}

/// A `Memory` is an open database.
#[derive(Debug)]
pub struct Memory {
    connection: Connection,
    path: PathBuf,
}

impl Memory {
    /// Returns the path of the repository's database, which need not exist.
    pub fn path(repo: &Repo) -> PathBuf {
        repo.state_dir().join("memory.db")
    }

    /// Opens the repository's database. Returns `None` if nothing has been stored yet.
    pub fn open(repo: &Repo, timeout: BusyTimeout) -> Result<Option<Self>> {
        Self::open_file(Self::path(repo), timeout)
    }

    /// Opens the repository's database, and creates it first if there is none.
    pub fn open_or_create(repo: &Repo, timeout: BusyTimeout) -> Result<Self> {
        let path = Self::path(repo);
        if !path.exists() {
            tracing::info!("creating the memory in {}", path.display());
            create(&path).with_context(|| format!("cannot create {}", path.display()))?;
        }

        Self::open(repo, timeout)?
            .with_context(|| format!("{} is a broken link; remove it", path.display()))
    }

    /// Opens the repository's database, or an empty one in RAM if nothing has been stored yet.
    pub fn open_or_empty(repo: &Repo, timeout: BusyTimeout) -> Result<Self> {
        match Self::open(repo, timeout)? {
            Some(memory) => Ok(memory),
            None => Self::in_ram(),
        }
    }

    /// Reads every page of the database, and checks that a writer can get its lock.
    pub fn check_integrity(&self) -> Result<()> {
        let report: String = self.read(|connection| {
            connection.pragma_query_value(None, "integrity_check", |row| row.get(0))
        })?;
        if report != "ok" {
            let last_line = report.lines().next_back().unwrap_or_default();
            return Err(explain(&self.path, &anyhow!("{last_line}")));
        }

        self.write(WriteMode::DryRun, |_| Ok(()))
    }

    /// Returns the size of the database's file, in bytes.
    pub fn size(&self) -> u64 {
        fs::metadata(&self.path).map_or(0, |metadata| metadata.len())
    }

    /// Makes an empty database that has no file.
    pub(super) fn in_ram() -> Result<Self> {
        let connection = Connection::open_in_memory()?;
        connection.execute_batch(SCHEMA)?;
        Ok(Self {
            connection,
            path: PathBuf::new(),
        })
    }

    /// Runs `work`, and turns an error of SQLite's into one that says what to do.
    pub(super) fn read<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        work(&self.connection).map_err(|error| explain(&self.path, &error.into()))
    }

    /// Runs `work` in one transaction, so that all of it takes effect or none of it does.
    pub(super) fn write<T>(
        &self,
        mode: WriteMode,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T> {
        self.read(|connection| {
            // SQLite otherwise leaves deleted text in the file's free pages.
            connection.pragma_update(None, "secure_delete", true)?;

            let transaction =
                Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            let result = work(&transaction)?;
            match mode {
                WriteMode::Commit => transaction.commit()?,
                WriteMode::DryRun => transaction.rollback()?,
            }
            Ok(result)
        })
    }

    fn open_file(path: PathBuf, timeout: BusyTimeout) -> Result<Option<Self>> {
        let Ok(metadata) = fs::metadata(&path) else {
            return Ok(None);
        };

        let connection =
            connect(&path, &metadata, timeout).map_err(|error| explain(&path, &error))?;
        let version = schema_version(&connection).map_err(|error| explain(&path, &error))?;
        ensure!(
            version <= SCHEMA_VERSION,
            "{} is from a newer steward, and was left as it is; upgrade steward",
            path.display()
        );
        Ok(Some(Self { connection, path }))
    }
}

/// Converts a count or an index to SQLite's type of integer.
pub(super) fn to_sql_integer(number: usize) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

/// Converts a count or an index from SQLite's type of integer.
pub(super) fn from_sql_integer(number: i64) -> usize {
    usize::try_from(number).unwrap_or_default()
}

fn connect(path: &Path, metadata: &Metadata, timeout: BusyTimeout) -> Result<Connection> {
    // SQLite would take an emptied file for a new database.
    ensure!(metadata.is_file() && metadata.len() > 0, "it is empty");

    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(timeout.duration())?;
    Ok(connection)
}

fn schema_version(connection: &Connection) -> Result<i64> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version > 0, "it is not steward's");
    Ok(version)
}

/// Creates an empty database at `path`.
///
/// It is drafted elsewhere and then linked into place. So when several processes create it at once,
/// one of them wins, and none sees half a database.
fn create(path: &Path) -> Result<()> {
    let folder = path.parent().expect("the path is in steward's folder");
    fs::create_dir_all(folder)?;

    let lock = plan::lock_folder(folder);
    if path.exists() {
        return Ok(());
    }
    if lock.is_some() {
        // Nobody else is drafting, so any draft here is from a run that was killed.
        remove_drafts(folder)?;
    }

    let draft_folder = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .tempdir_in(folder)?;
    let draft = tempfile::NamedTempFile::new_in(&draft_folder)?.into_temp_path();
    write_schema(&draft)?;

    match draft.persist_noclobber(path) {
        Err(failure) if !path.exists() => Err(failure.error.into()),
        _ => Ok(()),
    }
}

fn remove_drafts(folder: &Path) -> Result<()> {
    for child in fs::read_dir(folder)?.flatten() {
        if child
            .file_name()
            .to_string_lossy()
            .starts_with(DRAFT_PREFIX)
        {
            // A draft that cannot be removed is in nobody's way.
            let _ = fs::remove_dir_all(child.path());
        }
    }
    Ok(())
}

fn write_schema(path: &Path) -> Result<()> {
    let connection = Connection::open(path)?;
    connection.execute_batch("PRAGMA synchronous = NORMAL;")?;
    connection.execute_batch(SCHEMA)?;

    // Closing would do this too, but on a full disk it gives up in silence, and leaves half a file.
    connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?;
    connection.close().map_err(|(_, error)| error)?;
    Ok(())
}

/// Turns a failure to use the database at `path` into an error that says what to do.
fn explain(path: &Path, error: &anyhow::Error) -> anyhow::Error {
    let path = path.display();
    let code = error
        .downcast_ref()
        .and_then(rusqlite::Error::sqlite_error_code);

    match code {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => {
            anyhow!("{path} is locked by another program; close that program, and try again")
        }
        Some(
            ErrorCode::DiskFull
            | ErrorCode::ReadOnly
            | ErrorCode::CannotOpen
            | ErrorCode::SystemIoFailure,
        ) => anyhow!(
            "cannot use {path} ({error}); check that the disk has room, and that you may write there"
        ),
        _ => anyhow!(
            "{path} is damaged ({error}), and was left as it is; \
             restore it, or move it aside and import an export"
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open_and_check(path: &Path) -> Result<()> {
        let memory = Memory::open_file(path.to_owned(), BusyTimeout::Hook)?;
        memory.expect("the file exists").check_integrity()
    }

    #[test]
    fn a_missing_file_is_no_error_and_is_not_created() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");

        let memory = Memory::open_file(path.clone(), BusyTimeout::Hook).unwrap();

        assert!(memory.is_none());
        assert!(!path.exists());
    }

    #[test]
    fn a_new_database_is_sound_and_leaves_no_draft() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");
        fs::create_dir(folder.path().join(".memory-of-a-killed-run")).unwrap();

        create(&path).unwrap();

        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        open_and_check(&path).unwrap();
    }

    #[test]
    fn a_damaged_or_newer_database_is_reported_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("memory.db");
        create(&path).unwrap();
        let sound = fs::read(&path).unwrap();

        // SQLite's header keeps `user_version` in bytes 60 to 63, and its first page is 4 KiB.
        let mut newer = sound.clone();
        newer[63] = 9;
        let mut torn = sound;
        torn[4096..].fill(7);

        for (bytes, problem) in [
            (b"garbage".repeat(99), "is damaged"),
            (Vec::new(), "is damaged"),
            (torn, "is damaged"),
            (newer, "newer steward"),
        ] {
            fs::write(&path, &bytes).unwrap();

            let error = open_and_check(&path).unwrap_err().to_string();

            assert!(error.contains(problem), "{error}");
            assert!(fs::read(&path).unwrap() == bytes);
        }
    }
}
