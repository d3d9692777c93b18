//! This module renders the report for an agent: each finding's code, place and fix, within every
//! host's limit on context.

use super::text::full_location;
use crate::engine::Report;
use crate::finding::Finding;
use crate::text::{printable, shorten};

/// The entries take at most this many bytes. The smallest limit of any host is 10,000.
const MAX_BYTES: usize = 4000;
/// Each part of an entry is cut to this many characters.
const MAX_PART_LENGTH: usize = 400;
/// An entry shows this many of the last lines that a failed command printed.
const OUTPUT_LINES: usize = 12;
/// Each of those lines is cut to this many characters.
const MAX_OUTPUT_LINE_LENGTH: usize = 120;

/// Renders what could not be checked, and then the findings for which `is_shown` holds.
pub fn render(report: &Report, is_shown: impl Fn(&Finding) -> bool) -> String {
    let mut entries = Vec::new();
    for check in &report.checks {
        if let Some(gap) = check.status.gaps().first() {
            entries.push(format!("- could not check: {}", one_line(gap)));
        }
    }
    // One unreadable file is a gap in each check that reads files.
    entries.dedup();

    for finding in &report.findings {
        if is_shown(finding) {
            entries.push(entry(finding));
        }
    }
    within_limit(entries).join("\n")
}

/// Keeps the entries that fit, but at least one, and says how many were left out.
fn within_limit(mut entries: Vec<String>) -> Vec<String> {
    let mut bytes = 0;
    let mut kept = 0;
    for entry in &entries {
        bytes += entry.len();
        if bytes > MAX_BYTES && kept > 0 {
            break;
        }
        kept += 1;
    }

    let left_out = entries.len() - kept;
    if left_out > 0 {
        entries.truncate(kept);
        entries.push(format!("- and {left_out} more; `steward check` lists them"));
    }
    entries
}

fn entry(finding: &Finding) -> String {
    let heading = format!("{} {}", finding.code, one_line(&full_location(finding)));
    let mut entry = format!("- {}: {}", heading.trim_end(), one_line(&finding.message));

    let output = finding.output.as_deref().unwrap_or_default();
    let skipped_lines = output.lines().count().saturating_sub(OUTPUT_LINES);
    for line in output.lines().skip(skipped_lines) {
        let line = printable(&shorten(line, MAX_OUTPUT_LINE_LENGTH));
        entry += &format!("\n  | {line}");
    }

    entry += &format!("\n  fix: {}", one_line(&finding.help));
    if !finding.commands.is_empty() {
        // A command that is cut short cannot be run.
        entry += &format!(": `{}`", printable(&finding.commands.join(" && ")));
    }
    entry
}

fn one_line(text: &str) -> String {
    printable(&shorten(text, MAX_PART_LENGTH))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding::Code;
    use crate::fs::path::RepoPath;

    #[test]
    fn an_entry_has_the_place_the_end_of_the_output_and_the_commands() {
        let code = Code::error("test/word");
        let mut finding = Finding::new(code, b"", "it\nfailed".into(), "run".into())
            .at(&RepoPath::new("a.rs"), Some(3));
        finding.output = Some(format!("first\n{}", "later\n".repeat(OUTPUT_LINES)));
        finding.commands = vec!["one".into(), "two".into()];

        let output = "\n  | later".repeat(OUTPUT_LINES);
        assert_eq!(
            entry(&finding),
            format!("- test/word a.rs:3: it\\nfailed{output}\n  fix: run: `one && two`")
        );
    }

    #[test]
    fn entries_past_the_limit_are_counted_but_the_first_is_always_kept() {
        let half = "x".repeat(MAX_BYTES / 2);
        let kept = within_limit(vec![half; 5]);
        assert_eq!(kept[2..], ["- and 3 more; `steward check` lists them"]);

        let huge = vec!["x".repeat(MAX_BYTES + 1)];
        assert_eq!(within_limit(huge.clone()), huge);
    }
}
