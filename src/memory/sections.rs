//! The sections of the agents' instruction files are searched together with the stored entries.

use std::collections::BTreeSet;
use std::ops::Range;

use super::entries::{MemoryEntry, SECTION};
use crate::analysis::disk::Disk;
use crate::analysis::markdown::MarkdownPage;
use crate::config;
use crate::fs::path::RepoPath;
use crate::hosts::{self, BLOCK_END, BLOCK_START};

/// Returns each section of the instruction files as an entry.
pub fn read(disk: &Disk) -> Vec<MemoryEntry> {
    // One of the files is often a link to another, and must not be read twice.
    let paths: BTreeSet<RepoPath> = hosts::checked_instruction_files()
        .filter_map(|path| find_file(disk, path))
        .collect();

    let mut sections = Vec::new();
    for path in paths {
        let text = disk.text(&path).unwrap_or_default();
        sections.extend(split(&path, &text));
    }
    sections
}

/// Finds the file at `path`, whose name may be in any letter case, and follows any link to it.
///
/// Returns `None` if there is no such file, or if a link leads out of the working tree.
pub fn find_file(disk: &Disk, path: &str) -> Option<RepoPath> {
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    let found = config::find_on_disk(&disk.root().join(folder), name).ok()??;
    disk.real_path(&RepoPath::from_disk_path(disk.root(), &found)?)
}

/// Splits a Markdown file at its headings, and leaves out the block that steward wrote in it.
fn split(path: &RepoPath, text: &str) -> Vec<MemoryEntry> {
    let page = MarkdownPage::parse(text.replace("\r\n", "\n").into());
    let own_block = find_own_block(&page.text);

    let mut bounds = vec![0];
    bounds.extend(page.headings.iter().map(|heading| heading.span.start));
    bounds.push(page.text.len());

    let mut sections = Vec::new();
    for pair in bounds.windows(2) {
        let start = match &own_block {
            Some(block) if block.contains(&pair[0]) => block.end + BLOCK_END.len(),
            _ => pair[0],
        };

        // The block's opening marker stands above its heading, so it ends the section before.
        let text = page.text.get(start..pair[1]).unwrap_or_default();
        let text = text.replace(BLOCK_START, "");
        if text.trim().is_empty() {
            continue;
        }

        let line = page.line_number(start);
        sections.push(MemoryEntry {
            source: Some(format!("{path}:{line}")),
            ..MemoryEntry::new(SECTION, text.trim())
        });
    }
    sections
}

/// Returns the span from the start of steward's opening marker to the start of its closing marker.
fn find_own_block(text: &str) -> Option<Range<usize>> {
    Some(text.find(BLOCK_START)?..text.find(BLOCK_END)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sections(text: &str) -> Vec<String> {
        split(&RepoPath::new("a.md"), text)
            .into_iter()
            .map(|section| format!("{} {}", section.source.unwrap(), section.text))
            .collect()
    }

    #[test]
    fn each_heading_outside_a_code_block_starts_a_section() {
        let text = "Lead.\r\n\r\n# App\r\n\r\n## Deploying\r\n```\r\n# not a heading\r\n```\r\n";

        assert_eq!(
            sections(text),
            [
                "a.md:1 Lead.",
                "a.md:3 # App",
                "a.md:5 ## Deploying\n```\n# not a heading\n```"
            ]
        );
    }

    #[test]
    fn stewards_own_block_is_left_out() {
        let text = format!("# App\n\n{BLOCK_START}\n## Steward\nOurs.\n{BLOCK_END}\nTheirs.\n");
        assert_eq!(sections(&text), ["a.md:1 # App", "a.md:6 Theirs."]);
    }

    #[test]
    fn an_empty_file_has_no_section() {
        assert!(sections("\n").is_empty());
    }
}
