//! Checks an index between steward's markers, which `--fix` writes afresh.
//!
//! ```text
//! <!-- steward:index skills plugins/web -->
//! <!-- /steward:index -->
//! ```

use anyhow::Result;
use bstr::ByteSlice;

use super::sections::INDEXED_KINDS;
use crate::analysis::Analysis;
use crate::analysis::formatting::{has_same_meaning, markdown};
use crate::analysis::inventory::{Component, Inventory, InventoryKind};
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::drift::limits::MAX_PER_FILE;
use crate::checks::drift::{codes, files};
use crate::checks::outcome::Outcome;
use crate::finding::{Cause, Finding, Fix};
use crate::fs::path::RepoPath;
use crate::{parallel, text};

pub use crate::analysis::conventions::INDEX_OPENING as OPENING;

/// This marker ends the index.
pub const CLOSING: &str = "<!-- /steward:index -->";

/// Each index has two markers.
const MAX_MARKERS: usize = 2 * MAX_PER_FILE;

/// A description is cut at the first space after this many bytes.
const MAX_SUMMARY: usize = 160;

/// Reports the marked indexes in `paths` that are out of date, or whose markers are wrong.
pub fn check(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    paths: &[RepoPath],
    outcome: &mut Outcome,
) -> Result<()> {
    outcome.emit_new(tip, |tree| {
        let inventory = analysis.inventory(tree.id)?;
        let by_page = parallel::try_map(paths, |path| check_page(tree, &inventory, path))?;
        Ok(by_page.into_iter().flatten().collect())
    })
}

fn check_page(tree: &Tree<'_>, inventory: &Inventory, path: &RepoPath) -> Result<Vec<Finding>> {
    let Some(blob) = files::blob_stored_at(tree, path)? else {
        return Ok(Vec::new());
    };
    let text = tree.text(blob)?.unwrap_or_default();
    if !text.as_bytes().contains_str(OPENING) {
        return Ok(Vec::new());
    }
    let page = tree.page(blob)?;
    if page.is_over_limit {
        return Ok(Vec::new());
    }

    let markers = find_markers(&page);
    let mut findings = Vec::new();
    for (index, opening) in markers.iter().enumerate() {
        if !opening.line.starts_with(OPENING) {
            continue;
        }

        let marked = MarkedIndex {
            path,
            opening: opening.line,
            line_number: page.line_number(opening.start),
            content: content_between(&page, opening, markers.get(index + 1)),
        };
        if index >= MAX_MARKERS {
            findings.push(marked.over_limit());
            break;
        }
        findings.extend(marked.check(inventory));
    }
    Ok(findings)
}

/// A `MarkerLine` is a line that opens or closes an index.
struct MarkerLine<'p> {
    start: usize,
    line: &'p str,
}

/// Returns the markers of `page`. One in a code block is only an example.
fn find_markers(page: &MarkdownPage) -> Vec<MarkerLine<'_>> {
    page.lines()
        .filter(|(_, line)| line.starts_with(OPENING) || line.starts_with(CLOSING))
        .filter(|(start, _)| page.fence_at(*start).is_none())
        .map(|(start, line)| MarkerLine { start, line })
        .collect()
}

/// Returns the lines between `opening` and the `next` marker, if that one closes the index.
fn content_between<'p>(
    page: &'p MarkdownPage,
    opening: &MarkerLine<'_>,
    next: Option<&MarkerLine<'_>>,
) -> Option<&'p str> {
    let closing = next.filter(|next| next.line.starts_with(CLOSING))?;
    let (_, content) = page.text[opening.start..closing.start].split_once('\n')?;
    Some(content)
}

/// A `MarkedIndex` is an opening marker, with what follows it.
struct MarkedIndex<'a> {
    path: &'a RepoPath,
    opening: &'a str,
    line_number: usize,
    /// This is `None` if the index is not closed.
    content: Option<&'a str>,
}

impl MarkedIndex<'_> {
    fn check(&self, inventory: &Inventory) -> Option<Finding> {
        let (Some(query), Some(content)) = (IndexQuery::parse(self.opening), self.content) else {
            return Some(self.unreadable());
        };

        // The folder is more likely misspelled than emptied, so the fix must not erase the index.
        let components = inventory.within(query.kind, &query.folder);
        if components.is_empty() && !query.folder.is_root() {
            return Some(self.of_empty_folder(&query));
        }

        self.compare(
            query.kind,
            content,
            &rows_of(query.kind, components, self.path),
        )
    }

    /// Returns a finding with a fix, unless `content` already says what `rows` do.
    fn compare(&self, kind: InventoryKind, content: &str, rows: &[[String; 2]]) -> Option<Finding> {
        let tidy = |row: &[String; 2]| row.each_ref().map(|cell| markdown::inline(cell));
        let table = markdown::table(&rows.iter().map(tidy).collect::<Vec<_>>());

        let written = unpadded_rows(content);
        let wanted = unpadded_rows(&markdown::table(rows));
        if written == wanted || has_same_meaning(content, &table) {
            return None;
        }

        let identity = written.concat() + &wanted.concat();
        let message = format!("this index of {} is out of date", kind.plural());
        let mut finding = self
            .finding(&identity, &message, "write the index afresh")
            .caused_by(Cause::Listing(kind.singular()));
        finding.fixes.push(Fix::Text {
            path: self.path.clone(),
            line: self.line_number + 1,
            lead: String::new(),
            before: content.into(),
            after: format!("\n{table}\n"),
        });
        Some(finding)
    }

    fn unreadable(&self) -> Finding {
        let help = format!(
            "open it with `{OPENING} skills -->`, or agents or commands, and close it with \
            `{CLOSING}`"
        );
        self.finding(self.opening, "this index's markers cannot be read", &help)
    }

    fn of_empty_folder(&self, IndexQuery { kind, folder }: &IndexQuery) -> Finding {
        let message = format!("this index is of {folder}, which has no {}", kind.plural());
        let help = "correct the folder in the marker, or remove the index";
        self.finding(self.opening, &message, help)
    }

    fn over_limit(&self) -> Finding {
        let message =
            "this page is over the limit of 2,000 indexes, and those from here on are not checked";
        self.finding("limit", message, "split the page")
    }

    fn finding(&self, identity: &str, message: &str, help: &str) -> Finding {
        let identity = format!("{}\0{identity}", self.path);
        Finding::new(
            codes::INDEX,
            identity.as_bytes(),
            message.into(),
            help.into(),
        )
        .at(self.path, Some(self.line_number))
    }
}

/// An `IndexQuery` is what an opening marker asks for.
struct IndexQuery {
    kind: InventoryKind,
    folder: RepoPath,
}

impl IndexQuery {
    fn parse(opening: &str) -> Option<Self> {
        let arguments = opening.strip_prefix(OPENING)?.trim_end();
        let mut words = arguments.trim_end_matches("-->").split_whitespace();

        let kind = InventoryKind::named(&words.next()?.to_lowercase())?;
        if !INDEXED_KINDS.contains(&kind) {
            return None;
        }

        let folder = RepoPath::new(words.next().unwrap_or_default());
        Some(Self {
            kind,
            folder: folder.normalised().unwrap_or_default(),
        })
    }
}

/// Returns the headings, and then a row for each of `components`, for the page at `page`.
fn rows_of(
    kind: InventoryKind,
    mut components: Vec<&Component>,
    page: &RepoPath,
) -> Vec<[String; 2]> {
    components.sort_by_key(|component| (component.name.to_lowercase(), &component.path));

    let (initial, rest) = kind.singular().split_at(1);
    let title = initial.to_uppercase() + rest;
    let mut rows = vec![[title, "Description".to_owned()]];

    for component in components {
        let name = escape_cell(&component.name);
        let target = text::encode_link_target(&component.path.relative_to(&page.parent()));
        let summary = escape_cell(&summary(&component.description));
        rows.push([format!("[{name}]({target})"), summary]);
    }
    rows
}

/// Returns the first sentence of `description`, shortened if it is long.
fn summary(description: &str) -> String {
    let sentence = description.split_inclusive(". ").next().unwrap_or_default();

    // It is cut at a space, since half of a secret would not be redacted.
    let mut spaces = sentence.match_indices(' ').map(|(at, _)| at);
    match spaces.find(|at| *at > MAX_SUMMARY) {
        Some(end) => format!("{}…", &sentence[..end]),
        None => sentence.to_owned(),
    }
}

/// Returns `text` on one line, and escaped so that it stays plain text in a table's cell.
fn escape_cell(text: &str) -> String {
    let words: Vec<&str> = text.split_whitespace().collect();
    words
        .join(" ")
        .replace('\\', "\\\\")
        .replace('|', "\\|")
        .replace('<', "&lt;")
        .replace('[', "\\[")
        .replace(']', "\\]")
}

/// Returns rows that are equal for tables which differ only in how a formatter pads them.
fn unpadded_rows(table: &str) -> Vec<String> {
    table
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric))
        .map(|row| row.split_whitespace().collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_marker_names_a_kind_and_perhaps_a_folder() {
        let parse = |arguments: &str| {
            let query = IndexQuery::parse(&format!("{OPENING}{arguments}"))?;
            Some(format!("{}:{}", query.kind.plural(), query.folder))
        };

        assert_eq!(parse(" Skills-->").unwrap(), "skills:");
        assert_eq!(parse(" agent ./a/b/ --> ").unwrap(), "agents:a/b");
        assert_eq!(parse(" hooks -->"), None);
        assert_eq!(parse(" -->"), None);
    }

    #[test]
    fn a_marker_in_a_code_block_is_an_example() {
        let page =
            MarkdownPage::parse(format!("```\n{OPENING} skills -->\n```\n{CLOSING}\n").into());

        let markers = find_markers(&page);

        assert_eq!(markers.len(), 1);
        assert_eq!(markers[0].line, CLOSING);
    }

    #[test]
    fn a_table_is_sorted_by_name_and_has_the_first_sentence_as_plain_text() {
        let agent = |name: &str, description: &str| Component {
            description: description.into(),
            ..Component::bare(
                InventoryKind::Agent,
                name.into(),
                &RepoPath::new(format!("{name}.md")),
            )
        };
        let agents = [agent("B", "Pipes | and\n<tags>. More."), agent("a", "[x]")];

        let rows = rows_of(
            InventoryKind::Agent,
            agents.iter().collect(),
            &RepoPath::new("docs/i.md"),
        );

        insta::assert_snapshot!(markdown::table(&rows).trim(), @r"
        | Agent        | Description             |
        | ------------ | ----------------------- |
        | [a](../a.md) | \[x\]                   |
        | [B](../B.md) | Pipes \| and &lt;tags>. |
        ");
    }

    #[test]
    fn a_long_summary_is_cut_between_words() {
        let word = "x".repeat(MAX_SUMMARY + 10);

        assert_eq!(summary(&format!("a {word} b")), format!("a {word}…"));
    }

    #[test]
    fn padding_does_not_make_tables_differ() {
        assert_eq!(
            unpadded_rows("| a   | b |\r\n| --- | - |\r\n"),
            unpadded_rows("\n|a|b|\n|---|---|\n")
        );
    }
}
