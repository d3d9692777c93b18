//! `[forest]`: what a repository declares of its own shape.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Globs;
use super::values::{Span, choose};

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// Files that are in use though nothing refers to them.
    pub roots: Globs,
    /// Where files are meant to be.
    pub topology: Option<Globs>,
    /// Classes that outrank the evidence. The last that matches holds.
    pub verdict: Vec<Verdict>,
    /// Commands that `steward forest canopy` runs.
    pub health: Vec<Health>,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    /// The files that it is about.
    pub paths: Globs,
    /// The class that they get.
    pub class: Class,
    /// Why.
    pub reason: String,
}

#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Health {
    /// What the survey calls it.
    pub name: String,
    /// Run through sh, in the root.
    pub run: String,
    /// By default, 30 seconds.
    pub timeout: Option<Span>,
}

/// In order of concern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub enum Class {
    Active,
    Nurse,
    Pioneer,
    Divergent,
    Suspect,
    Deadwood,
}

impl Class {
    pub const ALL: [Self; 6] = [
        Self::Active,
        Self::Nurse,
        Self::Pioneer,
        Self::Divergent,
        Self::Suspect,
        Self::Deadwood,
    ];

    pub fn name(self) -> &'static str {
        [
            "ACTIVE",
            "NURSE",
            "PIONEER",
            "DIVERGENT",
            "SUSPECT",
            "DEADWOOD",
        ][self as usize]
    }
}

impl TryFrom<String> for Class {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|class| (class.name(), class)))
    }
}
