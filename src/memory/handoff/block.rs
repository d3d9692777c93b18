//! This module parses the `## Stage Complete` block with which a subagent ends its report.
//!
//! A model writes the block, so letter case, emphasis and the depth of headings may all vary.

use std::collections::{BTreeSet, HashMap};

use super::lists::says_nothing;
use super::parts::HandoffParts;
use crate::analysis::conventions::slug;

/// This status says that the work can go on to the next stage.
pub const READY: &str = "READY";
/// This status says that something stands in the way.
pub const BLOCKED: &str = "BLOCKED";
/// This status sends the work back to an earlier stage.
pub const NEEDS_REVISION: &str = "NEEDS_REVISION";

/// A line in bold with more words than this is a sentence, and not a section's label.
const MAX_LABEL_WORDS: usize = 4;

/// A `StageField` is one of the `**Name**: value` lines at the top of the block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StageField {
    Status,
    ReadyForNextStage,
    From,
    To,
    /// This optional field names the commit that a reviewer read.
    Commit,
}

impl StageField {
    /// Returns the field's name as the block spells it.
    pub fn label(self) -> &'static str {
        match self {
            Self::Status => "Status",
            Self::ReadyForNextStage => "Ready for next stage",
            Self::From => "From",
            Self::To => "To",
            Self::Commit => "Commit",
        }
    }

    fn from_slug(slug: &str) -> Option<Self> {
        match slug {
            "status" => Some(Self::Status),
            "ready-for-next-stage" => Some(Self::ReadyForNextStage),
            "from" => Some(Self::From),
            "to" => Some(Self::To),
            "commit" => Some(Self::Commit),
            _ => None,
        }
    }
}

/// A `StageSection` is one of the sections that follow the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StageSection {
    Summary,
    Artifacts,
    Blockers,
    Questions,
}

impl StageSection {
    fn from_word(word: &str) -> Option<Self> {
        match word {
            "summary" => Some(Self::Summary),
            "artifact" | "artifacts" => Some(Self::Artifacts),
            "blocker" | "blockers" => Some(Self::Blockers),
            "question" | "questions" => Some(Self::Questions),
            _ => None,
        }
    }
}

/// A `StageBlock` is a parsed block, which may still be invalid.
#[derive(Default)]
pub struct StageBlock {
    fields: HashMap<StageField, String>,
    sections: HashMap<StageSection, Vec<String>>,
    /// These are the slugs of the fields that are given twice with different values.
    pub(super) conflicting_fields: BTreeSet<String>,
    /// This says whether the report goes on after the block, or the block names a status other than
    /// READY. A READY block is then perhaps quoted from another agent.
    pub may_be_quoted: bool,
}

impl StageBlock {
    /// Parses the last block in `report`, since an earlier one may be quoted from another agent.
    pub fn find(report: &str) -> Option<Self> {
        let lines: Vec<&str> = report
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .collect();
        let heading = lines.iter().rposition(|line| is_block_heading(line))?;
        let end = find_end(&lines, heading);
        let body = &lines[heading + 1..end];

        let mut block = Self::parse_body(body);
        let report_goes_on = lines[end..].iter().any(|line| !is_fence(line));
        let names_objection = body
            .iter()
            .any(|line| line.contains(BLOCKED) || line.contains(NEEDS_REVISION));
        block.may_be_quoted = report_goes_on || names_objection;
        Some(block)
    }

    /// Returns the value of `field`, which is empty if the block lacks it.
    pub fn field(&self, field: StageField) -> &str {
        self.fields.get(&field).map_or("", String::as_str)
    }

    /// Returns the status in the form `NEEDS_REVISION`, however it was written.
    pub fn status(&self) -> String {
        let status = slug(self.field(StageField::Status));
        status.to_uppercase().replace('-', "_")
    }

    /// Returns whether the status is READY.
    pub fn is_ready(&self) -> bool {
        self.status() == READY
    }

    /// Returns the text of the handoff to store for this block.
    pub fn to_handoff(&self) -> String {
        let opening = format!(
            "{}, from {} to {}",
            self.status(),
            self.field(StageField::From),
            self.field(StageField::To)
        );
        let parts = HandoffParts {
            opening: &opening,
            done: &self.section_text(StageSection::Summary),
            next: &self.section_text(StageSection::Questions),
            blockers: &self.section_text(StageSection::Blockers),
            artifacts: &self.section_text(StageSection::Artifacts),
        };
        parts.to_text()
    }

    /// Returns every line of `section`.
    pub(super) fn section_lines(&self, section: StageSection) -> &[String] {
        self.sections.get(&section).map_or(&[], Vec::as_slice)
    }

    /// Returns the text of `section`. In a list, a line such as "None." is left out.
    pub(super) fn section_text(&self, section: StageSection) -> String {
        let mut lines = self.section_lines(section).to_vec();
        if section != StageSection::Summary {
            lines.retain(|line| !says_nothing(line));
        }
        lines.join("\n")
    }

    fn parse_body(lines: &[&str]) -> Self {
        let mut block = Self::default();
        let mut open: Option<OpenSection> = None;

        for &line in lines.iter().filter(|line| !is_fence(line)) {
            let depth = heading_depth(line);

            if let Some(title) = parse_section_title(line) {
                let section = Some(title.section);
                open = Some(OpenSection { section, depth });
                if !title.rest.is_empty() {
                    block.add_line(title.section, title.rest);
                }
            } else if depth > 0 && open.is_none_or(|open| open.ends_at_heading(depth)) {
                let section = None;
                open = Some(OpenSection { section, depth });
            } else if let Some(open) = open {
                if let Some(section) = open.section {
                    block.add_line(section, line);
                }
            } else {
                block.add_field(line);
            }
        }
        block
    }

    fn add_line(&mut self, section: StageSection, line: &str) {
        let lines = self.sections.entry(section).or_default();
        lines.push(line.to_owned());
    }

    /// Records the field that `line` gives, if it gives one.
    fn add_field(&mut self, line: &str) {
        let Some((name, value)) = line.split_once(':') else {
            return;
        };
        let name = slug(name);
        let Some(field) = StageField::from_slug(&name) else {
            return;
        };

        let value = value.trim_matches(['*', '`', ' ', '_']);
        let earlier = self.fields.insert(field, value.to_owned());
        if earlier.is_some_and(|earlier| earlier != value) {
            self.conflicting_fields.insert(name);
        }
    }
}

/// An `OpenSection` is the section that the parser is in.
#[derive(Clone, Copy, Debug)]
struct OpenSection {
    /// This is `None` under a heading that steward has no use for.
    section: Option<StageSection>,
    /// This is the depth of the section's heading, or 0 if a bold label opened it.
    depth: usize,
}

impl OpenSection {
    fn ends_at_heading(self, depth: usize) -> bool {
        self.depth == 0 || depth <= self.depth
    }
}

struct SectionTitle<'a> {
    section: StageSection,
    /// This text follows the title's colon on the same line.
    rest: &'a str,
}

/// Parses a heading or a bold label that opens one of the known sections.
fn parse_section_title(line: &str) -> Option<SectionTitle<'_>> {
    let (title, rest) = line.split_once(':').unwrap_or((line, ""));
    let title = slug(title).replace("blocking-issues", "blockers");

    let is_label = line.starts_with("**") && title.split('-').count() <= MAX_LABEL_WORDS;
    if !line.starts_with('#') && !is_label {
        return None;
    }

    // "Non-blockers" and "No questions" open no section.
    let section = title
        .split('-')
        .take_while(|word| !matches!(*word, "no" | "non"))
        .find_map(StageSection::from_word)?;
    Some(SectionTitle {
        section,
        rest: rest.trim_matches(['*', ' ']),
    })
}

/// Returns the index of the first line after the block whose heading is at the index `heading`.
///
/// The block ends with the code fence that it is in, or at a main heading that is not its own.
fn find_end(lines: &[&str], heading: usize) -> usize {
    let fences_before = lines[..heading].iter().filter(|line| is_fence(line));
    let is_fenced = fences_before.count() % 2 == 1;
    let main_depths = 1..=heading_depth(lines[heading]).min(2);

    for (index, line) in lines.iter().enumerate().skip(heading + 1) {
        let is_other_heading =
            main_depths.contains(&heading_depth(line)) && parse_section_title(line).is_none();
        if is_other_heading || (is_fenced && is_fence(line)) {
            return index;
        }
    }
    lines.len()
}

fn is_block_heading(line: &str) -> bool {
    if !line.starts_with('#') {
        return false;
    }
    let title = slug(line);
    title == "stage-complete" || title.starts_with("stage-complete-")
}

/// Returns how many `#` start the line, which is 0 for a line that is no heading.
fn heading_depth(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b'#').count()
}

fn is_fence(line: &str) -> bool {
    line.starts_with("```")
}

#[cfg(test)]
mod tests {
    use super::*;

    const BLOCK: &str = "## Stage Complete\n**Status**: READY\n**From**: coder\n**To**: tester\n\
                         ### Summary\nIt is sound.\n";

    fn parse(report: &str) -> StageBlock {
        StageBlock::find(report).unwrap()
    }

    #[test]
    fn only_a_heading_starts_a_block() {
        for report in ["", "Stage Complete\nStatus: READY", "## Stage Completed"] {
            assert!(StageBlock::find(report).is_none(), "{report}");
        }
    }

    #[test]
    fn fields_may_be_in_any_letter_case_and_emphasis() {
        let block =
            parse("# STAGE COMPLETE: Review\r\n**status:** needs revision\r\nCommit: `abc`");

        assert_eq!(block.status(), NEEDS_REVISION);
        assert_eq!(block.field(StageField::Commit), "abc");
        assert_eq!(block.field(StageField::From), "");
    }

    #[test]
    fn the_last_block_counts() {
        let report = format!("{BLOCK}{}", BLOCK.replace(READY, BLOCKED));
        assert_eq!(parse(&report).status(), BLOCKED);
    }

    #[test]
    fn a_field_inside_a_section_is_text() {
        let block = parse(&format!("{BLOCK}From: elsewhere"));
        assert_eq!(block.field(StageField::From), "coder");
    }

    #[test]
    fn the_handoff_has_the_known_sections_without_their_denials() {
        let block = parse(&format!(
            "{BLOCK}#### Detail\nMore.\n### Aside\nIgnored.\n### Blocking issues\n- None.\n\
             **Open questions**: Why?\n### Artifacts Produced\n- a.txt"
        ));

        assert_eq!(
            block.to_handoff(),
            "READY, from coder to tester\nDone: It is sound.\n#### Detail\nMore.\n\
             Next: Why?\nArtifacts: - a.txt"
        );
    }

    #[test]
    fn a_block_that_ends_the_report_is_the_agents_own() {
        assert!(!parse(&format!("Done.\n{BLOCK}")).may_be_quoted);
        assert!(!parse(&format!("```markdown\n{BLOCK}```")).may_be_quoted);
    }

    #[test]
    fn a_block_that_is_followed_or_contradicted_may_be_quoted() {
        for report in [
            format!("```\n{BLOCK}```\nI disagree."),
            format!("{BLOCK}## Verdict\nNo."),
            format!("{BLOCK}NEEDS_REVISION"),
        ] {
            assert!(parse(&report).may_be_quoted, "{report}");
        }
    }
}
