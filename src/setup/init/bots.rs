//! This module finds the programs among a repository's recent authors, and drafts `bots`.

use std::collections::BTreeSet;

use crate::config::{self, toml};
use crate::git::Commit;
use crate::setup::summary::InstallSummary;
use crate::text;

/// A name that ends with one of these words, as `Renovate Bot` does, is a program's.
const LAST_WORDS: [&str; 3] = ["bot", "robot", "automation"];

/// Workflows commit under these names, whatever joins their words.
const WORKFLOW_NAMES: [&str; 3] = ["github action", "github actions", "actions user"];

/// Returns whether a program is the author of `commit`.
pub fn is_program(commit: &Commit) -> bool {
    config::is_by_app(commit) || is_programs_name(&commit.author)
}

fn is_programs_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words: Vec<&str> = name.split(|it: char| !it.is_alphanumeric()).collect();
    words.retain(|word| !word.is_empty());

    words.last().is_some_and(|word| LAST_WORDS.contains(word))
        || WORKFLOW_NAMES.contains(&words.join(" ").as_str())
}

/// Returns the `bots` key for the programs that wrote `commits`, and for `others`.
pub fn draft<'a>(
    commits: &'a [Commit],
    others: impl Iterator<Item = &'a String>,
    summary: &mut InstallSummary,
) -> String {
    let by_programs = commits.iter().filter(|commit| is_program(commit));
    let mut names: BTreeSet<&String> = by_programs.map(|commit| &commit.author).collect();
    names.extend(others);
    // A wildcard in a name would exempt other authors too.
    names.retain(|name| !name.contains(['*', '?']));

    if names.is_empty() {
        return String::new();
    }

    let shown: Vec<String> = names.iter().map(|name| text::printable(name)).collect();
    summary.note(format!("bots: {}", text::join_with_and(&shown)));
    format!(
        "bots = {} # they may use any subject, and commit to a release branch\n",
        toml::list(names)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_known_by_a_whole_word_of_its_name() {
        for name in ["github-actions", "Renovate Bot", "semantic-release-bot"] {
            assert!(is_programs_name(name), "{name}");
        }
        for name in ["Talbot", "botanist", "Action Items", "Bot Keeper"] {
            assert!(!is_programs_name(name), "{name}");
        }
    }
}
