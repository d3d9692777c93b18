//! Describes what the forestry records say of a file or a folder.

use super::component::Assessment;
use crate::config::Class;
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

impl SetAside {
    /// Returns the class that the record gives, with the record as the evidence.
    pub(super) fn assessment(&self) -> Assessment {
        let (class, says) = match self.standing {
            Standing::Proposed => (Class::Deadwood, "proposes to remove it"),
            Standing::Archived => (Class::Suspect, "has it archived as a suspect"),
            Standing::Retired => (Class::Deadwood, "has it retired"),
        };
        Assessment::new(class, [format!("{} {says}", self.record)])
    }
}

/// `Standing` says how far a file or a folder is on its way out. A greater one has the last word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// A recorded pass proposed to remove it.
    Proposed,
    /// It is a suspect, which may come back.
    Archived,
    /// It will not come back.
    Retired,
}
