//! This module replays recent messages against a draft of `[commit]`, to see what the team keeps.

use anyhow::Result;

use crate::checks::{self, commit};
use crate::config;
use crate::git::{Commit, Repo};
use crate::text;

/// A `Key` is one line of the `[commit]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct Key {
    pub name: &'static str,
    /// This is the value in TOML's syntax.
    pub value: String,
    pub comment: Option<String>,
}

impl Key {
    /// Makes a key that has no comment.
    pub fn new(name: &'static str, value: impl Into<toml_edit::Value>) -> Self {
        Self {
            name,
            value: value.into().to_string(),
            comment: None,
        }
    }

    /// Returns the key with a `comment`, which must be steward's own words on one line.
    pub fn because(mut self, comment: impl Into<String>) -> Self {
        self.comment = Some(comment.into());
        self
    }
}

/// Returns the `[commit]` table that has `keys`, and whose defaults impose nothing.
pub fn table(keys: &[Key]) -> String {
    let has = |name| keys.iter().any(|key| key.name == name);

    let mut all = Vec::new();
    if !has("formats") && !has("pattern") {
        let any_format = Key::new("formats", toml_edit::Array::new());
        all.push(
            any_format.because("any subject; [\"conventional\"] asks for `type(scope): text`"),
        );
    }
    all.extend_from_slice(keys);
    if !has("max-subject") {
        all.push(Key::new("max-subject", 0).because("no limit"));
    }

    let mut table = String::from("[commit]\n");
    for key in all {
        let comment = key.comment.map(|words| format!(" # {words}"));
        table += &format!(
            "{} = {}{}\n",
            key.name,
            key.value,
            comment.unwrap_or_default()
        );
    }
    table
}

/// A `Basis` says what speaks for a rule, which decides how well history must bear it out.
#[derive(Clone, Copy, Debug)]
pub enum Basis {
    /// Nothing but history does.
    Habit,
    /// The repository's own settings or instructions state the rule.
    Stated,
}

impl Basis {
    /// At most this many commits in a hundred may break a rule that the team keeps.
    fn tolerance(self) -> usize {
        match self {
            Self::Habit => 4,
            Self::Stated => 10,
        }
    }

    /// A rule that this many commits in a row have kept is settled, whatever came before them.
    fn settled_after(self) -> usize {
        match self {
            Self::Habit => 60,
            Self::Stated => 20,
        }
    }

    /// History says nothing of a rule until it has this many commits.
    fn min_commits(self) -> usize {
        match self {
            Self::Habit => 5,
            Self::Stated => 0,
        }
    }
}

/// A `Trial` holds the messages that people wrote lately.
pub struct Trial<'a> {
    pub repo: &'a Repo,
    /// These are newest first.
    pub commits: Vec<&'a Commit>,
}

/// A `Record` says how often the commits of a trial break a rule.
#[derive(Debug)]
pub struct Record {
    pub breaks: usize,
    pub total: usize,
    /// This many of the newest commits keep the rule.
    streak: usize,
}

impl Trial<'_> {
    /// Counts the commits that `keys` would block, and that the `earlier` keys alone would not.
    pub fn replay(&self, earlier: &[Key], keys: &[Key]) -> Result<Record> {
        let before = self.blocked_by(earlier)?;
        let after = self.blocked_by(&[earlier, keys].concat())?;
        let breaks: Vec<bool> = before
            .into_iter()
            .zip(after)
            .map(|(before, after)| after > before)
            .collect();

        Ok(Record {
            breaks: breaks.iter().filter(|&&broke| broke).count(),
            total: breaks.len(),
            streak: breaks.iter().take_while(|&&broke| !broke).count(),
        })
    }

    /// Returns how many findings each commit has under `keys`.
    fn blocked_by(&self, keys: &[Key]) -> Result<Vec<usize>> {
        let config = config::parse(&table(keys), checks::catalog())?;

        let findings = |one: &&Commit| Ok(commit::check_alone(self.repo, &config, one)?.len());
        self.commits.iter().map(findings).collect()
    }
}

impl Record {
    /// Returns whether the team keeps the rule.
    pub fn is_kept(&self, basis: Basis) -> bool {
        let is_rare = self.breaks * 100 <= self.total * basis.tolerance();
        self.total >= basis.min_commits() && (is_rare || self.streak >= basis.settled_after())
    }

    /// Says how often the rule is broken, as in "it would block 12 of 90 recent commits".
    pub fn describe(&self) -> String {
        let total = text::count(self.total, "recent commit");
        format!("it would block {} of {total}", self.breaks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(breaks: usize, total: usize, streak: usize) -> Record {
        Record {
            breaks,
            total,
            streak,
        }
    }

    #[test]
    fn a_stated_rule_needs_less_from_history_than_a_habit() {
        for record in [record(0, 2, 2), record(8, 100, 3), record(40, 100, 25)] {
            assert!(record.is_kept(Basis::Stated), "{record:?}");
            assert!(!record.is_kept(Basis::Habit), "{record:?}");
        }
        assert!(record(0, 5, 5).is_kept(Basis::Habit));
        assert!(!record(15, 100, 3).is_kept(Basis::Stated));
    }

    #[test]
    fn a_table_imposes_only_the_keys_that_it_is_given() {
        let config = config::parse(&table(&[]), checks::catalog()).unwrap();
        let rules = config.commit.unwrap();

        assert!(rules.accepts_any_subject());
        assert_eq!(rules.max_subject(), None);
    }
}
