//! `docs/SUSPECT_ARCHIVE.md`. Edits are spliced in, so that the prose around them stays.

use std::ops::Range;

use super::today;
use crate::knowledge::markdown::Page;
use crate::text::printable;

const TEMPLATE: &str = include_str!("../../../templates/suspect-archive.md");
const LOG: &str = "coppice log";

#[derive(Clone, PartialEq)]
pub struct Archive {
    /// With plain line ends. Empty for no file.
    pub text: String,
}

pub struct Entry {
    /// A path, several joined by ` + `, or prose.
    pub name: String,
    pub is_retired: bool,
    pub conditions: String,
    pub archived: String,
    pub line: usize,
    span: Range<usize>,
}

impl Entry {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.name.split(" + ").map(|path| path.trim().trim_matches('`'))
    }

    pub fn is_for(&self, name: &str) -> bool {
        self.name == name || self.paths().any(|path| path.trim_end_matches('/') == name.trim_end_matches('/'))
    }
}

/// The offset of each `##` heading, with its words as they are written.
fn headings(page: &Page) -> Vec<(usize, &str)> {
    let own = page.headings.iter().filter(|heading| heading.level == 2).map(|heading| heading.span.start);
    own.filter_map(|at| Some((at, page.line(at).trim().strip_prefix("##")?.trim()))).collect()
}

/// Where `span` ends, less the blank lines and the rule that close it.
fn end_of(text: &str, span: &Range<usize>) -> usize {
    span.start + text[span.clone()].trim_end().trim_end_matches("\n---").trim_end().len()
}

impl Archive {
    pub fn new(text: &str) -> Self {
        Self { text: text.replace("\r\n", "\n") }
    }

    pub fn is_damaged(&self) -> bool {
        let starting = |mark: &str| self.text.lines().filter(|line| line.starts_with(mark)).count();
        starting("<<<<<<< ") > 0 || starting("```") % 2 == 1 || self.text.contains('\0')
    }

    /// From the `Archive` heading to the log's. None where there is no such heading.
    fn shelf(&self, page: &Page) -> Option<Range<usize>> {
        let headings = headings(page);
        let start = headings.iter().find(|(_, words)| words.eq_ignore_ascii_case("archive"))?.0;
        let log = headings.iter().find(|(at, words)| *at > start && words.eq_ignore_ascii_case(LOG));
        Some(start..log.map_or(self.text.len(), |(at, _)| *at))
    }

    pub fn entries(&self) -> Vec<Entry> {
        let page = Page::parse(self.text.as_str().into());
        let shelf = self.shelf(&page).unwrap_or_default();
        let inside: Vec<_> =
            headings(&page).into_iter().filter(|(at, _)| *at > shelf.start && *at < shelf.end).collect();
        let ends = inside.iter().skip(1).map(|(at, _)| *at).chain([shelf.end]);
        let entry = |(&(start, words), end): (&(usize, &str), usize)| {
            let field = |label: &str| {
                let is_it = |line: &&str| {
                    line.to_lowercase().trim_start_matches(['-', '*', ' ']).starts_with(&format!("{label}*"))
                };
                let mut lines = self.text[start..end]
                    .lines()
                    .skip_while(|line| !is_it(line) && !line.to_lowercase().contains(&format!("{label}:**")));
                let first = lines
                    .next()
                    .and_then(|line| line.split_once(':'))
                    .map_or("", |(_, value)| value.trim_start_matches('*'));
                [first]
                    .into_iter()
                    .chain(lines.take_while(|line| line.starts_with(' ')))
                    .map(str::trim)
                    .collect::<Vec<_>>()
                    .join(" ")
            };
            let name = words.strip_prefix("~~").and_then(|rest| rest.rsplit_once("~~")).map(|(name, _)| name);
            Entry {
                name: name.unwrap_or(words).to_owned(),
                is_retired: name.is_some(),
                conditions: field("revival conditions"),
                archived: field("archived"),
                line: page.line_at(start).0,
                span: start..end_of(&self.text, &(start..end)),
            }
        };
        inside.iter().zip(ends).map(entry).collect()
    }

    fn opened_shelf(&mut self) -> Range<usize> {
        if self.text.trim().is_empty() {
            self.text = TEMPLATE.into();
        } else if self.shelf(&Page::parse(self.text.as_str().into())).is_none() {
            self.text += "\n## Archive\n";
        }
        self.shelf(&Page::parse(self.text.as_str().into())).unwrap_or(0..self.text.len())
    }

    /// Each of `entries` is a name, what it was connected to, why it is not dead, and its revival conditions.
    pub fn add(&mut self, entries: &[[String; 4]]) {
        let shelf = self.opened_shelf();
        let entry = |fields: &[String; 4]| {
            let [name, connected, why, conditions] = fields.each_ref().map(|field| printable(field));
            format!(
                "\n\n## {name}\n- **Was connected to**: {connected}\n- **Why SUSPECT not DEAD**: {why}\n- **Revival conditions**: {conditions}\n- **Archived**: {}\n- **Archived by**: steward deadwood",
                today()
            )
        };
        self.text.insert_str(end_of(&self.text, &shelf), &entries.iter().map(entry).collect::<String>());
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.text.replace_range(self.text[..entry.span.start].trim_end().len()..entry.span.end, "");
    }

    pub fn retire(&mut self, entry: &Entry, reason: &str) {
        self.text.insert_str(
            entry.span.end,
            &format!("\n- **Coppice review**: {} — {} **RETIRED to DEADWOOD.**", today(), printable(reason)),
        );
        let length = self.text[entry.span.start..].find('\n').unwrap_or(0);
        self.text
            .replace_range(entry.span.start..entry.span.start + length, &format!("## ~~{}~~ → RETIRED", entry.name));
    }

    /// Adds a review to the end of the log, above any footer.
    pub fn log(&mut self, fields: &[(&str, String)]) {
        if self.opened_shelf().end == self.text.len() {
            self.text += "\n## Coppice Log\n";
        }
        let start = self.opened_shelf().end;
        let page = Page::parse(self.text.as_str().into());
        let end = headings(&page).iter().map(|(at, _)| *at).find(|at| *at > start).unwrap_or(self.text.len());
        let last = page
            .headings
            .iter()
            .map(|heading| heading.span.start)
            .rfind(|at| (start..end).contains(at))
            .unwrap_or(start);
        let end = self.text[last..end].find("\n\n---").map_or(end, |at| last + at);
        let bullets: String =
            fields.iter().map(|(label, value)| format!("\n- **{label}**: {}", printable(value))).collect();
        self.text.insert_str(
            end_of(&self.text, &(start..end)),
            &format!("\n\n### Review: {} (steward coppice){bullets}", today()),
        );
    }
}
