//! Describes what the forestry records say of a file or a folder.

use crate::fs::path::RepoPath;

/// `SetAside` is a file or a folder that the records list as out of use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetAside {
    /// A folder's path has no final slash.
    pub path: RepoPath,
    /// This is what the records say of it.
    pub standing: Standing,
    /// This is the file that says so.
    pub record: RepoPath,
}

/// `Standing` says how far a file or a folder is on its way out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// It is a suspect, which may come back.
    Archived,
    /// It will not come back.
    Retired,
    /// A recorded pass proposed to remove it.
    Proposed,
}
