//! `[forest]`: what a repository declares of its own shape.

use serde::Deserialize;

use super::Globs;
use super::values::{Span, choose};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forest {
    /// Files that are in use though nothing refers to them.
    pub roots: Globs,
    /// Where files are meant to be.
    pub topology: Option<Globs>,
    pub verdict: Vec<Verdict>,
    pub health: Vec<Health>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Verdict {
    pub paths: Globs,
    pub class: Class,
    pub reason: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Health {
    pub name: String,
    pub run: String,
    pub timeout: Option<Span>,
}

/// In order of concern.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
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
    pub const ALL: [Self; 6] =
        [Self::Active, Self::Nurse, Self::Pioneer, Self::Divergent, Self::Suspect, Self::Deadwood];

    pub fn name(self) -> &'static str {
        ["ACTIVE", "NURSE", "PIONEER", "DIVERGENT", "SUSPECT", "DEADWOOD"][self as usize]
    }
}

impl TryFrom<String> for Class {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|class| (class.name(), class)))
    }
}
