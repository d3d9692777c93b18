//! This module finds the programs among a repository's recent authors, and drafts `bots`.

use std::collections::BTreeSet;

use crate::config::{self, toml};
use crate::git::Commit;

/// A name that has one of these words, as `github-actions` and `Renovate Bot` do, is a program's.
const PROGRAM_WORDS: [&str; 5] = ["bot", "robot", "action", "actions", "automation"];

/// Returns whether a program is the author of `commit`.
pub fn is_program(commit: &Commit) -> bool {
    config::is_by_app(commit) || is_programs_name(&commit.author)
}

fn is_programs_name(name: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.split(|letter: char| !letter.is_alphanumeric());

    words.any(|word| PROGRAM_WORDS.contains(&word))
}

/// Returns the `bots` key for the programs that wrote `commits`, and for `others`.
pub fn draft<'a>(commits: &'a [Commit], others: impl Iterator<Item = &'a String>) -> String {
    let by_programs = commits.iter().filter(|commit| is_program(commit));
    let mut names: BTreeSet<&String> = by_programs.map(|commit| &commit.author).collect();
    names.extend(others);
    // A wildcard in a name would exempt other authors too.
    names.retain(|name| !name.contains(['*', '?']));

    if names.is_empty() {
        return String::new();
    }
    format!(
        "bots = {} # their subjects are not judged, but what they commit is scanned\n",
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
        for name in ["Talbot", "botanist", "Dev"] {
            assert!(!is_programs_name(name), "{name}");
        }
    }
}
