//! Finds the parts of the archive's text: its sections, its entries and its log.

use std::ops::Range;

use super::entry::ArchiveEntry;
use super::escape::unescape;
use crate::analysis::markdown::MarkdownPage;

/// The entries follow this heading.
const ARCHIVE_HEADING: &str = "archive";
/// The reviews follow this heading.
const LOG_HEADING: &str = "coppice log";
const SECTION_LEVEL: usize = 2;

/// Returns whether `title` is one of the two headings that give the file its structure.
pub fn is_reserved_title(title: &str) -> bool {
    title.eq_ignore_ascii_case(ARCHIVE_HEADING) || title.eq_ignore_ascii_case(LOG_HEADING)
}

/// `Outline` is the parsed text of the archive. All positions are byte offsets.
pub struct Outline {
    page: MarkdownPage,
    sections: Vec<SectionHeading>,
    archive_start: Option<usize>,
    log_start: Option<usize>,
}

/// `SectionHeading` is a `##` heading.
struct SectionHeading {
    start: usize,
    /// This is the words as they are written, with any markup.
    title: String,
}

/// `OutlineLine` is a line that is in no code block, without the white space at its end.
struct OutlineLine<'t> {
    start: usize,
    text: &'t str,
}

impl Outline {
    /// Parses `text`, whose lines end with `\n`.
    pub fn parse(text: &str) -> Self {
        let page = MarkdownPage::parse(text.into());

        let mut sections = Vec::new();
        for heading in &page.headings {
            let start = heading.span.start;
            if heading.level == SECTION_LEVEL
                && let Some(title) = page.line(start).trim().strip_prefix("##")
            {
                let title = title.trim().to_owned();
                sections.push(SectionHeading { start, title });
            }
        }

        Self {
            archive_start: start_of(&sections, ARCHIVE_HEADING),
            log_start: start_of(&sections, LOG_HEADING),
            page,
            sections,
        }
    }

    /// Returns each section from the `Archive` heading to the log, and any other section that has
    /// revival conditions.
    pub fn entries(&self) -> Vec<ArchiveEntry> {
        let mut entries = Vec::new();
        for (index, heading) in self.sections.iter().enumerate() {
            let limit = match self.sections.get(index + 1) {
                Some(next) => next.start,
                None => self.page.text.len(),
            };
            entries.extend(self.entry(heading, limit));
        }
        entries
    }

    /// Returns where a new entry goes: after the last one, or else at the end of the `Archive`
    /// section, or else above the log.
    pub fn end_of_entries(&self) -> usize {
        if let Some(last) = self.entries().last() {
            return last.span.end;
        }

        let text = &self.page.text;
        let Some(start) = self.archive_start else {
            return text[..self.log_start.unwrap_or(text.len())]
                .trim_end()
                .len();
        };
        let limit = self
            .log_start
            .filter(|log| *log > start)
            .unwrap_or(text.len());
        self.end_of_section(start..limit)
    }

    /// Returns where a new review goes, or `None` if there is no log.
    pub fn end_of_log(&self) -> Option<usize> {
        let log_start = self.log_start?;

        let mut last_review = log_start;
        let mut limit = self.page.text.len();
        for heading in &self.page.headings {
            if heading.span.start <= log_start {
                continue;
            }
            if heading.level <= SECTION_LEVEL {
                limit = heading.span.start;
                break;
            }
            last_review = heading.span.start;
        }
        Some(self.end_of_section(last_review..limit))
    }

    /// Reads the section from `heading` to `limit`, if it is an entry.
    fn entry(&self, heading: &SectionHeading, limit: usize) -> Option<ArchiveEntry> {
        let start = heading.start;
        if [self.archive_start, self.log_start].contains(&Some(start)) {
            return None;
        }

        let span = start..self.end_of_section(start..limit);
        let conditions = self.field(span.clone(), "revival conditions");
        let is_among_entries = self.archive_start.is_some_and(|archive| archive < start)
            && self.log_start.is_none_or(|log| start < log);
        if !is_among_entries && conditions.is_none() {
            return None;
        }

        let retired_name = struck_through(&heading.title);
        Some(ArchiveEntry {
            name: name_in(retired_name.unwrap_or(&heading.title)),
            is_retired: retired_name.is_some(),
            conditions: conditions.unwrap_or_default(),
            archived: self.field(span.clone(), "archived").unwrap_or_default(),
            line: self.page.line_number(start),
            span,
        })
    }

    /// Returns where the text of the section at the start of `span` ends. A horizontal rule or a
    /// title ends it early, since a footer or another part of the page follows.
    fn end_of_section(&self, span: Range<usize>) -> usize {
        let lines = self.prose_lines(span.clone());
        let boundary = lines
            .iter()
            .skip(1)
            .find(|line| is_horizontal_rule(line.text) || line.text.starts_with("# "));

        let end = boundary.map_or(span.end, |line| line.start);
        self.page.text[..end].trim_end().len()
    }

    /// Returns the value of `- **Label**: value`, with the lines that are indented below it.
    fn field(&self, span: Range<usize>, label: &str) -> Option<String> {
        let mut lines = self.prose_lines(span).into_iter().map(|line| line.text);
        let mut value = lines
            .find_map(|line| value_after_label(line, label))?
            .to_owned();

        for line in lines.take_while(|line| line.starts_with([' ', '\t'])) {
            let line = line.trim();

            // Each item of a nested list is an alternative.
            match line.strip_prefix("- ").or(line.strip_prefix("* ")) {
                Some(item) => value += &format!("; {item}"),
                None => value += &format!(" {line}"),
            }
        }
        Some(unescape(value.trim_start_matches([' ', ';'])))
    }

    fn prose_lines(&self, span: Range<usize>) -> Vec<OutlineLine<'_>> {
        let mut lines = Vec::new();
        let mut start = span.start;
        for line in self.page.text[span].split_inclusive('\n') {
            if self.page.fence_at(start).is_none() {
                let text = line.trim_end();
                lines.push(OutlineLine { start, text });
            }
            start += line.len();
        }
        lines
    }
}

fn start_of(sections: &[SectionHeading], title: &str) -> Option<usize> {
    let heading = sections
        .iter()
        .find(|heading| heading.title.eq_ignore_ascii_case(title))?;
    Some(heading.start)
}

fn is_horizontal_rule(line: &str) -> bool {
    let is_made_of = |mark| line.chars().all(|c| c == mark);
    line.len() >= "---".len() && ['-', '*', '_'].into_iter().any(is_made_of)
}

/// Returns what follows `label` in a line such as `- **Label**: value` or `**Label:** value`.
fn value_after_label<'l>(line: &'l str, label: &str) -> Option<&'l str> {
    let (name, value) = line.split_once(':')?;
    if !name
        .trim_matches(['-', '*', '_', ' '])
        .eq_ignore_ascii_case(label)
    {
        return None;
    }
    Some(value.trim_start_matches('*'))
}

/// Returns the name that `title` spells. A formatter may have escaped one that is not written as code.
fn name_in(title: &str) -> String {
    if title.contains('`') {
        return without_backticks(title).to_owned();
    }
    unescape(title)
}

/// Returns the name in a title such as `~~name~~ → RETIRED`.
fn struck_through(title: &str) -> Option<&str> {
    let (name, _) = title.strip_prefix("~~")?.rsplit_once("~~")?;
    Some(name)
}

/// Returns the content of `name` if all of it is one code span.
fn without_backticks(name: &str) -> &str {
    match name
        .strip_prefix('`')
        .and_then(|rest| rest.strip_suffix('`'))
    {
        Some(code) if !code.contains('`') => code,
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<String> {
        let entries = Outline::parse(text).entries();
        entries.into_iter().map(|entry| entry.name).collect()
    }

    fn conditions(lines: &str) -> String {
        let mut entries = Outline::parse(&format!("## Archive\n## a\n{lines}")).entries();
        entries.remove(0).conditions
    }

    #[test]
    fn outside_the_archive_section_an_entry_needs_conditions() {
        let text = "## Why\n## a\nRevival conditions: x\n## Archive\n## b\n## Coppice Log\n## c\n";
        assert_eq!(names(text), ["a", "b"]);
    }

    #[test]
    fn a_sample_in_a_code_block_is_no_entry() {
        assert!(names("## Format\n```\n## a\n- **Revival conditions**: x\n```\n").is_empty());
    }

    #[test]
    fn a_name_loses_its_strike_and_its_backticks() {
        let text = "## Archive\n## ~~`a`~~ → RETIRED\n## `b` + `c`\n";

        assert_eq!(names(text), ["a", "`b` + `c`"]);
        assert!(Outline::parse(text).entries()[0].is_retired);
    }

    #[test]
    fn a_field_continues_on_indented_lines() {
        assert_eq!(conditions("- **Revival conditions:** x\n  y\nz\n"), "x y");
        assert_eq!(conditions("- Revival conditions:\n  - x\n  * y\n"), "x; y");
    }

    #[test]
    fn a_rule_ends_an_entry() {
        assert_eq!(conditions("\n---\nRevival conditions: x\n"), "");
    }
}
