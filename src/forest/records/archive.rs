//! `docs/SUSPECT_ARCHIVE.md`. Edits are spliced in, so that the prose around them stays.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use super::today;
use crate::analysis::markdown::Page;
use crate::text::printable;

const TEMPLATE: &str = include_str!("../../../templates/suspect-archive.md");
const SHELF: &str = "archive";
const LOG: &str = "coppice log";
const MARKUP: [char; 4] = ['\\', '<', '[', '*'];

#[derive(Clone, PartialEq)]
pub struct Archive {
    /// With plain line ends. Empty for no file.
    pub text: String,
}

#[derive(Default)]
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
    /// For a suspect that only the state describes.
    pub fn unlisted(name: String, conditions: String) -> Self {
        Self {
            name,
            conditions,
            ..Self::default()
        }
    }

    /// The whole name comes first, since a file's own may hold ` + `.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let parts = self
            .name
            .split(" + ")
            .map(|path| path.trim().trim_matches('`'));
        [self.name.as_str()]
            .into_iter()
            .chain(parts.filter(|path| *path != self.name))
    }

    pub fn is_for(&self, name: &str) -> bool {
        let name = bare(name);
        self.paths().any(|path| bare(path) == name)
    }
}

/// What two ways of writing one path have in common.
fn bare(path: &str) -> String {
    printable(path.trim_start_matches("./").trim_end_matches('/'))
}

/// The archive's entries beside the state's suspects, each found from the other in one step.
pub struct Pairing<'a> {
    entries: HashMap<String, &'a Entry>,
    suspects: HashSet<String>,
}

impl<'a> Pairing<'a> {
    pub fn of(entries: &'a [Entry], suspects: &[String]) -> Self {
        let named = entries
            .iter()
            .rev()
            .flat_map(|entry| entry.paths().map(move |path| (bare(path), entry)));
        Self {
            entries: named.collect(),
            suspects: suspects.iter().map(|name| bare(name)).collect(),
        }
    }

    /// The first entry for `name`.
    pub fn entry_for(&self, name: &str) -> Option<&'a Entry> {
        self.entries.get(&bare(name)).copied()
    }

    pub fn is_suspect(&self, entry: &Entry) -> bool {
        entry
            .paths()
            .any(|path| self.suspects.contains(&bare(path)))
    }
}

/// The offset of each `##` heading, with its words as they are written.
fn headings(page: &Page) -> Vec<(usize, &str)> {
    let own = page
        .headings
        .iter()
        .filter(|heading| heading.level == 2)
        .map(|heading| heading.span.start);
    own.filter_map(|at| Some((at, page.line(at).trim().strip_prefix("##")?.trim())))
        .collect()
}

/// The lines of `span` that are in no code block, each with its offset.
fn prose(page: &Page, span: Range<usize>) -> impl Iterator<Item = (usize, &str)> {
    let lines = page.text[span.clone()].split_inclusive('\n');
    let placed = lines.scan(span.start, |next, line| {
        Some((std::mem::replace(next, *next + line.len()), line.trim_end()))
    });
    placed.filter(|(at, _)| page.fence_at(*at).is_none())
}

/// Where the section that starts `span` ends: before a rule, a title or a footer, and the blank lines above those.
fn end_of(page: &Page, span: Range<usize>) -> usize {
    let is_rule = |line: &str| {
        line.len() >= 3
            && ['-', '*', '_']
                .iter()
                .any(|&mark| line.chars().all(|c| c == mark))
    };
    let stop = prose(page, span.clone())
        .skip(1)
        .find(|(_, line)| is_rule(line) || line.starts_with("# "));
    page.text[..stop.map_or(span.end, |(at, _)| at)]
        .trim_end()
        .len()
}

/// The value of `- **Label**: value`, with the lines indented below it. Each item of a list there is an alternative.
fn field(page: &Page, span: Range<usize>, label: &str) -> Option<String> {
    let mut lines = prose(page, span).map(|(_, line)| line);
    let first = lines.find_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.trim_matches(['-', '*', '_', ' '])
            .eq_ignore_ascii_case(label)
            .then(|| value.trim_start_matches('*'))
    })?;
    let value = lines.take_while(|line| line.starts_with([' ', '\t'])).fold(
        first.to_owned(),
        |value, line| {
            let item = ["- ", "* "]
                .iter()
                .find_map(|bullet| line.trim().strip_prefix(bullet));
            item.map_or_else(
                || format!("{value} {}", line.trim()),
                |item| format!("{value}; {item}"),
            )
        },
    );
    let value = value.trim_start_matches([' ', ';']).to_owned();
    Some(MARKUP.iter().rev().fold(value, |value, mark| {
        value.replace(&format!("\\{mark}"), &mark.to_string())
    }))
}

/// A value as one line with no tag, link or emphasis.
fn as_text(value: &str) -> String {
    MARKUP.iter().fold(printable(value), |value, &mark| {
        value.replace(mark, &format!("\\{mark}"))
    })
}

/// A name that Markdown would take for markup, or this file for a heading of its own, is written as code.
fn as_heading(name: &str) -> String {
    let is_plain = !name.contains(MARKUP) && !name.contains(['~', '#']) && !name.contains("__");
    let is_own = [SHELF, LOG]
        .iter()
        .any(|own| name.eq_ignore_ascii_case(own));
    if is_plain && !is_own {
        printable(name)
    } else {
        format!("`{}`", printable(name))
    }
}

impl Archive {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.replace("\r\n", "\n"),
        }
    }

    fn page(&self) -> Page {
        Page::parse(self.text.as_str().into())
    }

    /// What would hide entries, or make an edit land in the wrong place.
    pub fn damage(&self) -> Option<&'static str> {
        let is_open = |block: &str| {
            let mark = block
                .chars()
                .next()
                .filter(|_| block.starts_with("```") || block.starts_with("~~~"));
            mark.is_some_and(|mark| {
                block
                    .rsplit_once('\n')
                    .is_none_or(|(_, last)| !last.ends_with(mark))
            })
        };
        let faults = [
            (
                self.text.contains('\0'),
                "NUL bytes, as UTF-16 with no byte order mark does",
            ),
            (
                self.text.contains('\r') && !self.text.contains('\n'),
                "carriage returns alone for line ends",
            ),
            (
                self.text.lines().any(|line| line.starts_with("<<<<<<< ")),
                "conflict markers",
            ),
            (
                self.text
                    .rsplit_once("\n<!--")
                    .is_some_and(|(_, rest)| !rest.contains("-->")),
                "an open comment",
            ),
            (
                self.page()
                    .fences
                    .iter()
                    .any(|fence| is_open(self.text[fence.span.clone()].trim())),
                "an open code fence",
            ),
        ];
        faults
            .into_iter()
            .find_map(|(holds, fault)| holds.then_some(fault))
    }

    /// The offsets of the `Archive` heading, and of the log's.
    fn landmarks(page: &Page) -> (Option<usize>, Option<usize>) {
        let headings = headings(page);
        let find = |name| {
            headings
                .iter()
                .find(|(_, words)| words.eq_ignore_ascii_case(name))
                .map(|(at, _)| *at)
        };
        (find(SHELF), find(LOG))
    }

    /// Each section from the `Archive` heading to the log, and any other that has revival conditions.
    pub fn entries(&self) -> Vec<Entry> {
        let page = self.page();
        let ((cache, log), headings) = (Self::landmarks(&page), headings(&page));
        let ends = headings
            .iter()
            .skip(1)
            .map(|(at, _)| *at)
            .chain([self.text.len()]);
        let entry = |(&(start, words), end): (&(usize, &str), usize)| {
            let span = start..end_of(&page, start..end);
            let conditions = field(&page, span.clone(), "revival conditions");
            let is_shelved =
                cache.is_some_and(|cache| cache < start && log.is_none_or(|log| start < log));
            let struck = words
                .strip_prefix("~~")
                .and_then(|rest| rest.rsplit_once("~~"))
                .map(|(name, _)| name);
            let name = struck.unwrap_or(words);
            let code = name
                .strip_prefix('`')
                .and_then(|rest| rest.strip_suffix('`'))
                .filter(|code| !code.contains('`'));
            (![cache, log].contains(&Some(start)) && (is_shelved || conditions.is_some())).then(
                || Entry {
                    name: code.unwrap_or(name).to_owned(),
                    is_retired: struck.is_some(),
                    conditions: conditions.unwrap_or_default(),
                    archived: field(&page, span.clone(), "archived").unwrap_or_default(),
                    line: page.line_at(start).0,
                    span,
                },
            )
        };
        headings.iter().zip(ends).filter_map(entry).collect()
    }

    /// Where a new entry goes: after the last one, or else after the `Archive` heading's own text.
    fn end_of_shelf(&mut self) -> usize {
        if self.text.trim().is_empty() {
            self.text = TEMPLATE.into();
        }
        let page = self.page();
        let (cache, log) = Self::landmarks(&page);
        match (self.entries().last(), cache) {
            (Some(last), _) => last.span.end,
            (None, Some(cache)) => end_of(
                &page,
                cache..log.filter(|log| *log > cache).unwrap_or(self.text.len()),
            ),
            (None, None) => self.text[..log.unwrap_or(self.text.len())].trim_end().len(),
        }
    }

    /// Each of `entries` is a name, what it was connected to, why it is not dead, and its revival conditions.
    pub fn add(&mut self, entries: &[[String; 4]]) {
        let entry = |[name, fields @ ..]: &[String; 4]| {
            let [connected, why, conditions] = fields.each_ref().map(|field| as_text(field));
            format!(
                "\n\n## {}\n- **Was connected to**: {connected}\n- **Why SUSPECT not DEAD**: {why}\n- **Revival conditions**: {conditions}\n- **Archived**: {}\n- **Archived by**: steward deadwood",
                as_heading(name),
                today()
            )
        };
        let mut seen = BTreeSet::new();
        let added: String = entries
            .iter()
            .filter(|[name, ..]| seen.insert(name))
            .map(entry)
            .collect();
        let at = self.end_of_shelf();
        self.text.insert_str(at, &added);
    }

    pub fn remove(&mut self, entry: &Entry) {
        self.text.replace_range(
            self.text[..entry.span.start].trim_end().len()..entry.span.end,
            "",
        );
    }

    pub fn retire(&mut self, entry: &Entry, reason: &str) {
        let review = format!(
            "\n- **Coppice review**: {} — {} **RETIRED to DEADWOOD.**",
            today(),
            as_text(reason)
        );
        self.text.insert_str(entry.span.end, &review);
        let heading = self.text[entry.span.start..]
            .lines()
            .next()
            .unwrap_or_default();
        let struck = format!(
            "## ~~{}~~ → RETIRED",
            heading.trim().trim_start_matches('#').trim()
        );
        self.text
            .replace_range(entry.span.start..entry.span.start + heading.len(), &struck);
    }

    /// Adds a review to the end of the log, above any footer.
    pub fn log(&mut self, fields: &[(&str, String)]) {
        let after_entries = self.end_of_shelf();
        let page = self.page();
        let (at, heading) = match Self::landmarks(&page) {
            (_, None) => (after_entries, "\n\n## Coppice Log"),
            (_, Some(log)) => {
                let below = page
                    .headings
                    .iter()
                    .filter(|heading| heading.span.start > log);
                let end = below
                    .clone()
                    .find(|heading| heading.level <= 2)
                    .map_or(self.text.len(), |next| next.span.start);
                let last = below
                    .map(|heading| heading.span.start)
                    .rfind(|at| *at < end)
                    .unwrap_or(log);
                (end_of(&page, last..end), "")
            }
        };
        let bullets: String = fields
            .iter()
            .map(|(label, value)| format!("\n- **{label}**: {}", as_text(value)))
            .collect();
        self.text.insert_str(
            at,
            &format!(
                "{heading}\n\n### Review: {} (steward coppice){bullets}",
                today()
            ),
        );
    }
}
