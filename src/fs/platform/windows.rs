//! Handles files on Windows.

use std::fs::{self, File, Metadata};
use std::hash::Hash;
use std::io::{self, ErrorKind};
use std::os::windows::fs::{FileTypeExt, OpenOptionsExt, symlink_dir, symlink_file};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use tempfile::TempPath;

use crate::text;

const ERROR_SHARING_VIOLATION: i32 = 32;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;

/// A virus scanner or an indexer may keep a new file open for about this long.
const MAX_WAIT_FOR_FILE: Duration = Duration::from_secs(2);

const RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// Returns the mode of a script, because Windows has no executable bit that a hook could lack.
pub fn mode_of(_metadata: &Metadata) -> u32 {
    super::EXECUTABLE_MODE
}

/// Returns the one mode that every file has.
pub fn effective_mode(_mode: u32) -> u32 {
    super::EXECUTABLE_MODE
}

/// Does nothing, because Windows has no modes.
#[expect(clippy::unnecessary_wraps, reason = "this can fail on Unix")]
pub fn set_mode(_file: &File, _mode: u32) -> io::Result<()> {
    Ok(())
}

/// Does nothing, because a user's own folders are private already.
#[expect(clippy::unnecessary_wraps, reason = "this can fail on Unix")]
pub fn make_private(_path: &Path) -> io::Result<()> {
    Ok(())
}

/// Returns a value that changes whenever the file is written.
pub fn change_stamp(metadata: &Metadata) -> impl Hash + use<> {
    (metadata.len(), metadata.modified().ok())
}

/// Returns a value that orders files by when they were made, whatever date they were given.
pub fn changed_at(metadata: &Metadata) -> impl Ord + Hash + use<> {
    metadata.created().ok()
}

/// Returns the absolute form of `path`, with links followed and each name spelled as on disk.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs::canonicalize(path).map(without_verbatim_prefix)
}

/// Returns the target of a symbolic link or a junction.
pub fn read_link(link: impl AsRef<Path>) -> io::Result<PathBuf> {
    fs::read_link(link).map(without_verbatim_prefix)
}

/// Returns `path` without a leading `\\?\`.
///
/// Git cannot use such a path, and it is never found to be inside a folder that is written without.
/// The standard library puts the prefix back where a long path needs it.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let Some(rest) = path.to_str().and_then(|text| text.strip_prefix(r"\\?\")) else {
        return path;
    };
    match rest.strip_prefix(r"UNC\") {
        Some(share) => format!(r"\\{share}").into(),
        None if Path::new(rest).is_absolute() => rest.into(),
        None => path,
    }
}

/// Makes `link` point to `target`. Windows has one kind of link for folders and one for files.
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
    // Windows does not follow a link that has forward slashes.
    let target: PathBuf = target.as_ref().components().collect();
    if resolve_target(&target, link.as_ref()).is_dir() {
        symlink_dir(target, link)
    } else {
        symlink_file(target, link)
    }
}

/// Makes `link` point to `target`, as a stand-in for the link at `original`.
///
/// Most users may make no symbolic link. So a folder gets a junction, and a file may get a copy.
pub fn link_like(original: &Path, target: &Path, link: &Path) -> io::Result<()> {
    let resolved = resolve_target(target, link);
    if fs::symlink_metadata(original)?.file_type().is_symlink_dir() {
        return junction::create(resolved, link);
    }
    symlink(target, link).or_else(|_| fs::copy(resolved, link).map(drop))
}

fn resolve_target(target: &Path, link: &Path) -> PathBuf {
    link.parent().unwrap_or(link).join(target)
}

/// Removes a file or a link. To Windows, a link to a folder is itself a folder.
pub fn remove_file(path: &Path) -> io::Result<()> {
    if fs::symlink_metadata(path)?.file_type().is_symlink_dir() {
        return fs::remove_dir(path);
    }
    retry_while_in_use(|| fs::remove_file(path))
}

/// Renames `draft` to `path`, in place of any file there.
pub fn put_in_place(draft: TempPath, path: &Path) -> io::Result<()> {
    // Unlike `persist`, the standard library takes a long path, and replaces a file that is open.
    let draft = draft.keep()?;
    retry_while_in_use(|| fs::rename(&draft, path)).inspect_err(|_| {
        let _ = fs::remove_file(&draft);
    })
}

/// Waits for a lock on `folder`, and returns the handle that holds it.
///
/// Windows cannot lock a folder. The lock is a temporary file that only one process can have open,
/// and that goes when it is closed. Returns `None` if there can be no such file.
pub fn lock_folder(folder: &Path) -> Option<File> {
    let name = text::digest([canonicalize(folder).ok()?.as_os_str().as_encoded_bytes()]);
    let path = env::temp_dir().join(format!("steward-{name}.lock"));

    let mut options = File::options();
    options
        .write(true)
        .create(true)
        .share_mode(0)
        .custom_flags(FILE_FLAG_DELETE_ON_CLOSE);

    loop {
        match retry_while_in_use(|| options.open(&path)) {
            Err(error) if is_sharing_violation(&error) => {}
            result => return result.ok(),
        }
    }
}

/// Repeats `action` for a short while, for as long as another program may have its file open.
fn retry_while_in_use<T>(action: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let may_be_in_use = |error: &io::Error| {
        error.kind() == ErrorKind::PermissionDenied || is_sharing_violation(error)
    };

    let started = Instant::now();
    loop {
        match action() {
            Err(error) if may_be_in_use(&error) && started.elapsed() < MAX_WAIT_FOR_FILE => {
                thread::sleep(RETRY_INTERVAL);
            }
            result => return result,
        }
    }
}

fn is_sharing_violation(error: &io::Error) -> bool {
    error.raw_os_error() == Some(ERROR_SHARING_VIOLATION)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_path_is_written_as_git_and_people_write_it() {
        for (verbatim, plain) in [
            (r"\\?\C:\a", r"C:\a"),
            (r"\\?\UNC\server\share\a", r"\\server\share\a"),
            (r"\\?\Volume{1}\a", r"\\?\Volume{1}\a"),
            (r"..\a", r"..\a"),
        ] {
            assert_eq!(without_verbatim_prefix(verbatim.into()), Path::new(plain));
        }
    }

    #[test]
    fn a_long_path_stays_inside_its_folder() {
        let folder = tempfile::tempdir().unwrap();
        let top = canonicalize(folder.path()).unwrap();
        let deep = top.join("a".repeat(200)).join("b".repeat(200));
        fs::create_dir_all(&deep).unwrap();

        assert_eq!(canonicalize(&deep).unwrap(), deep);
    }
}
