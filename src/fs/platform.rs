//! Handles file modes, change times and symbolic links, which differ between Unix and Windows.

#[cfg(unix)]
pub use unix::{change_stamp, changed_at, make_private, mode_of, set_mode, symlink};
#[cfg(windows)]
pub use windows::{change_stamp, changed_at, make_private, mode_of, set_mode, symlink};

/// This is the mode of an ordinary file.
pub const PLAIN_MODE: u32 = 0o644;

/// This is the mode of a script.
pub const EXECUTABLE_MODE: u32 = 0o755;

/// This bit of a mode lets a file's owner run it.
pub const OWNER_EXECUTE: u32 = 0o100;

#[cfg(unix)]
mod unix {
    use std::fs::{self, File, Metadata, Permissions};
    use std::hash::Hash;
    use std::io;
    pub use std::os::unix::fs::symlink;
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::path::Path;

    /// The other bits of a mode give the file's type.
    const PERMISSION_BITS: u32 = 0o7777;

    const OWNER_BITS: u32 = 0o700;

    /// Returns a file's permissions.
    pub fn mode_of(metadata: &Metadata) -> u32 {
        metadata.permissions().mode() & PERMISSION_BITS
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
}

#[cfg(windows)]
mod windows {
    use std::fs::{File, Metadata};
    use std::hash::Hash;
    use std::io;
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::path::Path;

    /// Returns the mode of a script, because Windows has no executable bit that a hook could lack.
    pub fn mode_of(_metadata: &Metadata) -> u32 {
        super::EXECUTABLE_MODE
    }

    /// Does nothing, because Windows has no modes.
    pub fn set_mode(_file: &File, _mode: u32) -> io::Result<()> {
        Ok(())
    }

    /// Does nothing, because a user's own folders are private already.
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

    /// Makes `link` point to `target`. Windows has one kind of link for folders and one for files.
    pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
        if target.as_ref().is_dir() {
            symlink_dir(target, link)
        } else {
            symlink_file(target, link)
        }
    }
}
