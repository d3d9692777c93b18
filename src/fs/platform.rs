//! Handles file modes and symbolic links, which differ between Unix and Windows.

#[cfg(unix)]
pub use unix::{mode_of, set_mode, symlink};
#[cfg(windows)]
pub use windows::{mode_of, set_mode, symlink};

/// This is the mode of an ordinary file.
pub const PLAIN_MODE: u32 = 0o644;

/// This is the mode of a script.
pub const EXECUTABLE_MODE: u32 = 0o755;

/// This bit of a mode lets a file's owner run it.
pub const OWNER_EXECUTE: u32 = 0o100;

#[cfg(unix)]
mod unix {
    use std::fs::{File, Metadata, Permissions};
    use std::io;
    use std::os::unix::fs::PermissionsExt;
    pub use std::os::unix::fs::symlink;

    /// The other bits of a mode give the file's type.
    const PERMISSION_BITS: u32 = 0o7777;

    /// Returns a file's permissions.
    pub fn mode_of(metadata: &Metadata) -> u32 {
        metadata.permissions().mode() & PERMISSION_BITS
    }

    /// Sets a file's permissions.
    pub fn set_mode(file: &File, mode: u32) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(mode))
    }
}

#[cfg(windows)]
mod windows {
    use std::fs::{File, Metadata};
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

    /// Makes `link` point to `target`. Windows has one kind of link for folders and one for files.
    pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> io::Result<()> {
        if target.as_ref().is_dir() {
            symlink_dir(target, link)
        } else {
            symlink_file(target, link)
        }
    }
}
