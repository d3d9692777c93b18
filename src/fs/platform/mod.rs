//! Handles what differs between the files of Unix and Windows: modes, links, locks and real paths.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// This says whether the system's disks usually take a name in any letter case.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

/// This is the mode of an ordinary file.
pub const PLAIN_MODE: u32 = 0o644;

/// This is the mode of a script.
pub const EXECUTABLE_MODE: u32 = 0o755;

/// This bit of a mode lets a file's owner run it.
pub const OWNER_EXECUTE: u32 = 0o100;
