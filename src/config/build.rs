//! Defines `[[build]]`, a command that must pass on the pushed tree.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::globs::Globs;
use super::values::{Timeout, choose};
use crate::fs::path::RepoPath;

const DEFAULT_TIMEOUT: Duration = Duration::from_mins(10);

/// A `[[build]]` table gives one command that must pass on the pushed tree.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Build {
    /// Names the build in reports. The default is the command.
    pub(super) name: Option<String>,
    /// This command runs through sh, in the tree that is being checked. `{files}` stands for the
    /// changed files.
    pub run: String,
    /// Names the folder to run in. The default is the root.
    #[serde(default)]
    pub dir: String,
    /// The build runs only when one of these files changes.
    pub paths: Option<Globs>,
    /// The build runs only for these branches.
    pub branches: Option<Globs>,
    /// Limits how long the command may run. The default is 10 minutes.
    pub(super) timeout: Option<Timeout>,
    /// Says when the build runs. The default is at a push only.
    #[serde(default = "default_moments")]
    pub at: Vec<Moment>,
    /// If true, the build never runs in the working tree.
    #[serde(default)]
    pub isolate: bool,
}

impl Build {
    /// Returns the name that reports use.
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.run)
    }

    /// Returns how long the command may run.
    pub fn timeout(&self) -> Duration {
        self.timeout.map_or(DEFAULT_TIMEOUT, |timeout| timeout.0)
    }

    /// Returns the folder to run in, however `dir` spells it.
    pub fn folder(&self) -> RepoPath {
        RepoPath::new(self.dir.replace('\\', "/"))
            .normalised()
            .unwrap_or_default()
    }

    /// Returns whether the command holds `name` as a word, or as whole parts of a path.
    pub fn names(&self, name: &str) -> bool {
        let is_name_char = |c: char| c.is_alphanumeric() || "-_.".contains(c);

        self.run.match_indices(name).any(|(start, _)| {
            !self.run[..start].ends_with(is_name_char)
                && !self.run[start + name.len()..].starts_with(is_name_char)
        })
    }
}

/// A `Moment` is a time at which a build can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Moment {
    /// The build runs on the staged content, before it is committed.
    Commit,
    /// The build runs on a pushed tree, and in the runs that stand in for a push.
    Push,
}

impl Moment {
    pub(super) const ALL: [Self; 2] = [Self::Commit, Self::Push];

    /// Returns the name that `steward.toml` uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Commit => "commit",
            Self::Push => "push",
        }
    }
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        choose(&typed, &Self::ALL.map(|moment| (moment.name(), moment)))
    }
}

fn default_moments() -> Vec<Moment> {
    vec![Moment::Push]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn build(text: &str) -> Build {
        toml_edit::de::from_str(text).unwrap()
    }

    #[test]
    fn a_name_counts_only_if_it_is_whole() {
        let build = build("run = 'digit && cd ./out/bin; cargo-deny'");

        assert!(build.names("out") && build.names("out/bin"));
        assert!(!build.names("git") && !build.names("cargo"));
    }

    #[test]
    fn a_moment_may_be_in_any_letter_case_and_defaults_to_the_push() {
        assert_eq!(build("run = 'a'").at, [Moment::Push]);
        assert_eq!(build("run = 'a'\nat = ['Commit']").at, [Moment::Commit]);
    }
}
