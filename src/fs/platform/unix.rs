//! Handles files on Unix.

use std::fs::{self, File, Metadata, Permissions};
pub use std::fs::{canonicalize, read_link, remove_file};
use std::hash::Hash;
use std::io;
pub use std::os::unix::fs::symlink;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use tempfile::TempPath;

/// The other bits of a mode give the file's type.
const PERMISSION_BITS: u32 = 0o7777;

const OWNER_BITS: u32 = 0o700;

/// Returns a file's permissions.
pub fn mode_of(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & PERMISSION_BITS
}

/// Returns the permissions that a file has once it is given `mode`.
pub fn effective_mode(mode: u32) -> u32 {
    mode
}

/// Sets a file's permissions.
pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    file.set_permissions(Permissions::from_mode(mode))
}

/// Takes every permission for `path` away from all but its owner.
pub fn make_private(path: &Path) -> io::Result<()> {
    let mode = mode_of(&fs::metadata(path)?);
    fs::set_permissions(path, Permissions::from_mode(mode & OWNER_BITS))
}

/// Returns a value that changes whenever the file does, even if its date is then set back.
pub fn change_stamp(metadata: &Metadata) -> impl Hash + use<> {
    (metadata.ino(), metadata.len(), changed_at(metadata))
}

/// Returns a value that orders files by when they last changed, whatever date they were given.
pub fn changed_at(metadata: &Metadata) -> impl Ord + Hash + use<> {
    (metadata.ctime(), metadata.ctime_nsec())
}

/// Makes `link` point to `target`, as a stand-in for the link at `_original`.
pub fn link_like(_original: &Path, target: &Path, link: &Path) -> io::Result<()> {
    symlink(target, link)
}

/// Renames `draft` to `path`, in place of any file there.
pub fn put_in_place(draft: TempPath, path: &Path) -> io::Result<()> {
    Ok(draft.persist(path)?)
}

/// Waits for a lock on `folder`, and returns the handle that holds it.
///
/// The lock is on the folder itself, so it leaves no file and ends with the process. Returns `None`
/// on a file system that cannot lock folders.
pub fn lock_folder(folder: &Path) -> Option<File> {
    let handle = File::open(folder).ok()?;
    handle.lock().ok()?;
    Some(handle)
}
