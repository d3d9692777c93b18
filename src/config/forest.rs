//! Defines `[forest]`, in which a repository describes its own shape.

use schemars::JsonSchema;
use serde::Deserialize;

use super::globs::Globs;
use super::values::{Timeout, choose};
use crate::fs::path::RepoPath;

/// The `[forest]` table describes the repository to the deadwood and grove reports.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// Lists the files that are in use although nothing refers to them.
    pub roots: Globs,
    /// Lists the places where files are meant to be.
    pub topology: Option<Globs>,
    /// Sets the class of some files, whatever the evidence says. The last entry that matches wins.
    pub verdict: Vec<ClassOverride>,
    /// Lists the commands that `steward forest canopy` runs.
    pub health: Vec<HealthCommand>,
    /// The policy extends these files, which puts them in use.
    #[serde(skip)]
    pub extended: Vec<RepoPath>,
}

impl Forest {
    /// Returns the verdict that holds for `path`, which is the last one that matches it.
    pub fn verdict_for(&self, path: &RepoPath) -> Option<&ClassOverride> {
        self.verdict.iter().rfind(|one| one.paths.matches(path))
    }
}

/// A `[[forest.verdict]]` table sets the class of some files.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClassOverride {
    /// Lists the files that the entry is about.
    pub paths: Globs,
    /// Names the class that the files get.
    pub class: Class,
    /// Tells a reviewer why.
    pub reason: String,
}

impl ClassOverride {
    /// Returns an error message if the entry gives no reason.
    pub(super) fn validate(&self) -> Result<(), &'static str> {
        if self.reason.trim().is_empty() {
            return Err("a [[forest.verdict]] needs a `reason` that a reviewer can read");
        }
        Ok(())
    }
}

/// A `[[forest.health]]` table gives one command that `steward forest canopy` runs.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HealthCommand {
    /// Names the command in the report.
    pub name: String,
    /// This command runs through sh, in the root.
    pub run: String,
    /// Limits how long the command may run. The default is 30 seconds.
    pub timeout: Option<Timeout>,
}

/// A `Class` is what the deadwood report concludes about a file. A greater one is of more concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Class {
    /// The file is an entry point, or is reached from one.
    Active,
    /// The file is reached, and has not changed for a long time.
    Nurse,
    /// Steward cannot tell whether the file is in use.
    Unknown,
    /// The file is deprecated, or has a successor next to it.
    Pioneer,
    /// The file is outside the declared topology.
    Divergent,
    /// Nothing in use reaches the file, and nothing shows how else it could be used.
    Suspect,
    /// The file is a leftover, or an old suspect with several signals.
    Deadwood,
}

impl Class {
    /// These are all the classes, in rising order of concern.
    pub const ALL: [Self; 7] = [
        Self::Active,
        Self::Nurse,
        Self::Unknown,
        Self::Pioneer,
        Self::Divergent,
        Self::Suspect,
        Self::Deadwood,
    ];

    /// Returns the name that reports use.
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "ACTIVE",
            Self::Nurse => "NURSE",
            Self::Unknown => "UNKNOWN",
            Self::Pioneer => "PIONEER",
            Self::Divergent => "DIVERGENT",
            Self::Suspect => "SUSPECT",
            Self::Deadwood => "DEADWOOD",
        }
    }
}

impl TryFrom<String> for Class {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|class| (class.name(), class)))
    }
}
