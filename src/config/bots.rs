//! Compiles `bots`, the list of authors that are programs.

use std::fmt;

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::git::Commit;

/// GitHub ends the name of every app's account with this, which no person's login can contain.
const APP_SUFFIX: &str = "[bot]";

/// Copilot's coding agent is an app, but GitHub shows it without the suffix.
const COPILOT_EMAIL: &str = "198982749+Copilot@users.noreply.github.com";

/// `Bots` match authors' names, emails and logins, in any letter case.
///
/// Only `*` and `?` are wildcards, since square brackets are part of most bots' names.
#[derive(Clone, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub struct Bots {
    /// These are the entries as the user wrote them.
    pub written: Vec<String>,
    /// This holds the entries that have a wildcard. Most lists have none, and cost nothing to compile.
    globs: GlobSet,
}

impl Bots {
    /// Returns whether the list has `name`.
    pub fn lists(&self, name: &str) -> bool {
        let mut written = self.written.iter();
        written.any(|bot| bot.eq_ignore_ascii_case(name)) || self.globs.is_match(name)
    }

    /// Returns whether the list has the author of `commit`, by name or by email.
    pub fn lists_author_of(&self, commit: &Commit) -> bool {
        self.lists(&commit.author) || self.lists(&commit.email)
    }
}

/// Returns whether `name` is that of a GitHub app, such as `dependabot[bot]`.
pub fn is_app(name: &str) -> bool {
    name.ends_with(APP_SUFFIX)
}

/// Returns whether a GitHub app is the author of `commit`.
pub fn is_by_app(commit: &Commit) -> bool {
    let (mailbox, _host) = commit.email.split_once('@').unwrap_or_default();
    is_app(&commit.author) || is_app(mailbox) || commit.email == COPILOT_EMAIL
}

impl TryFrom<Vec<String>> for Bots {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let mut globs = GlobSet::builder();
        for entry in written.iter().filter(|entry| entry.contains(['*', '?'])) {
            let glob = GlobBuilder::new(&escape_all_but_wildcards(entry))
                .case_insensitive(true)
                .backslash_escape(false)
                .build()
                .map_err(|error| format!("`{entry}` is not a glob: {}", error.kind()))?;
            globs.add(glob);
        }

        let globs = globs.build().map_err(|error| error.to_string())?;
        Ok(Self { written, globs })
    }
}

fn escape_all_but_wildcards(entry: &str) -> String {
    let mut glob = String::new();
    for character in entry.chars() {
        match character {
            '*' | '?' => glob.push(character),
            _ => glob += &globset::escape(&character.to_string()),
        }
    }
    glob
}

impl fmt::Debug for Bots {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.written.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bots(entry: &str) -> Bots {
        Bots::try_from(vec![entry.to_owned()]).unwrap()
    }

    #[test]
    fn square_brackets_are_part_of_a_name() {
        assert!(bots("updater[bot]").lists("Updater[bot]"));
        assert!(!bots("updater[bot]").lists("updaterb"));

        assert!(bots("*[bot]").lists("Updater[BOT]"));
        assert!(!bots("*[bot]").lists("Robert"));
    }

    #[test]
    fn a_glob_matches_the_whole_name() {
        assert!(bots("release-*@example.com").lists("release-1@example.com"));
        assert!(!bots("release-*@example.com").lists("release-1@example.com.invalid"));
        assert!(bots("{ci}?").lists("{ci}1"));
    }
}
