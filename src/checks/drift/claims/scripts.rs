//! Finds the claims in what a script prints, such as `echo "12 skills loaded"`.
//!
//! A script's comments are left alone, because they are too often examples.

use super::claim::{Claim, Strength};
use super::finder::ClaimFinder;
use crate::analysis::markdown::MarkdownPage;
use crate::fs::path::RepoPath;

const PRINT_COMMANDS: [&str; 4] = ["echo ", "@echo ", "printf ", "Write-Host "];

/// Returns the claims of the script at `path`. None of them is strong.
pub fn find(finder: &ClaimFinder<'_>, path: &RepoPath, script: &MarkdownPage) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (start, line) in script.lines() {
        let Some(printed) = printed_text(line) else {
            continue;
        };

        let end = start + line.len();
        for mut claim in finder.claims_in(path, script, end - printed.len()..end) {
            claim.strength = claim.strength.min(Strength::Medium);
            claims.push(claim);
        }
    }
    claims
}

/// Returns the rest of `line`, if it starts with a command that prints.
fn printed_text(line: &str) -> Option<&str> {
    let command = line.trim_start();
    PRINT_COMMANDS
        .iter()
        .find_map(|print| command.strip_prefix(print))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_starts_by_printing_is_read() {
        assert_eq!(printed_text("  echo 6 skills"), Some("6 skills"));
        assert_eq!(printed_text("Write-Host '6 skills'"), Some("'6 skills'"));
        assert_eq!(printed_text("# echo 6 skills"), None);
    }
}
