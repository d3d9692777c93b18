//! This module renders the text that `steward memory` prints.

use bytesize::ByteSize;

use super::json::memory::MemoryStats;
use crate::memory::entries::MemoryEntry;
use crate::memory::format_date;
use crate::text::{count, printable, shorten};

/// Only this many lines of each search result are shown.
const MAX_RESULT_LINES: usize = 6;
const MAX_LINE_CHARS: usize = 300;

/// Renders the results of a search, which are already redacted.
pub fn render_results(entries: &[MemoryEntry]) -> String {
    if entries.is_empty() {
        return "nothing matches\n".to_owned();
    }
    entries.iter().map(render_entry).collect()
}

/// Renders the counts of what is stored.
pub fn render_stats(stats: &MemoryStats) -> String {
    let kinds: Vec<String> = stats
        .kinds
        .iter()
        .map(|kind| count(kind.count, kind.kind))
        .collect();

    format!(
        "{}, and {} from the gates\n{} in {}\n",
        kinds.join(", "),
        count(stats.gate_lessons, "lesson"),
        ByteSize(stats.bytes),
        printable(&stats.path)
    )
}

/// Renders `text` as the lines of a diff, each after `sign`.
pub fn render_diff(sign: char, text: &str) -> String {
    let mut diff = String::new();
    for line in text.lines() {
        diff += &format!("{sign}{}\n", printable(line));
    }
    diff
}

fn render_entry(entry: &MemoryEntry) -> String {
    let mut heading = vec![entry.kind.clone()];
    heading.extend(entry.id.map(|id| id.to_string()));
    heading.extend(entry.created.map(format_date));
    heading.extend(entry.source.clone());
    let mut text = printable(&heading.join("  ")) + "\n";

    let mut lines = entry.text.lines().filter(|line| !line.trim().is_empty());
    for line in lines.by_ref().take(MAX_RESULT_LINES) {
        text += &format!("  {}\n", printable(&shorten(line, MAX_LINE_CHARS)));
    }
    if lines.next().is_some() {
        text += "  … `--format json` has the rest\n";
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_result_has_a_heading_and_its_first_lines() {
        let stored = MemoryEntry {
            id: Some(4),
            created: Some(0),
            ..MemoryEntry::new("note", "one\n\ntwo \x1b[2J")
        };
        let section = MemoryEntry {
            source: Some("README.md:5".to_owned()),
            ..MemoryEntry::new("section", "1\n2\n3\n4\n5\n6\n7")
        };

        insta::assert_snapshot!(render_results(&[stored, section]));
    }

    #[test]
    fn no_results_are_said_in_words() {
        assert_eq!(render_results(&[]), "nothing matches\n");
    }

    #[test]
    fn each_line_of_a_diff_has_the_sign() {
        assert_eq!(render_diff('+', "a\nb"), "+a\n+b\n");
        assert_eq!(render_diff('+', ""), "");
    }
}
