//! Reads the name that a row of a table or an item of a list opens with.

use std::ops::Range;

use crate::analysis::conventions::slug;
use crate::analysis::markdown::MarkdownPage;

/// A link names a component by its last two names, as `skills/review/SKILL.md` does.
const NAMES_PER_LINK: usize = 2;

/// An `IndexEntry` is one row or item of an index.
pub struct IndexEntry {
    /// This is where it starts in the page.
    pub start: usize,
    /// This is the name that it opens with.
    pub name: String,
    /// This is how that name is written.
    pub style: EntryStyle,
    /// This holds the slug of its name, and then those of the last names in the path that it links
    /// to.
    pub slugs: Vec<String>,
}

/// An `EntryStyle` is how a name is written. An index writes all its components alike.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct EntryStyle {
    /// This is the punctuation before the name, such as a backtick or `**`.
    pub markup: String,
    /// This says whether it is written like "Code review", and not like `code-review`.
    pub is_prose: bool,
}

impl IndexEntry {
    /// Reads the row or item at `span` of `page`.
    pub fn read(page: &MarkdownPage, span: &Range<usize>) -> Self {
        let line = page.text[span.clone()].lines().next().unwrap_or_default();
        let cell = opening_cell(line);
        let (markup, rest) = cell.split_at(cell.find(char::is_alphanumeric).unwrap_or(0));
        let name = leading_name(rest);

        let mut slugs = vec![slug(name)];
        if cell.contains("](")
            && let Some(target) = first_link(page, span)
        {
            let names = target.trim_end_matches(".md").rsplit('/');
            slugs.extend(names.take(NAMES_PER_LINK).map(slug));
        }

        Self {
            start: span.start,
            name: name.to_owned(),
            style: EntryStyle {
                markup: markup.chars().filter(char::is_ascii_punctuation).collect(),
                is_prose: name.contains(' ') || name.starts_with(char::is_uppercase),
            },
            slugs,
        }
    }

    /// Returns the slug of its name.
    pub fn name_slug(&self) -> &str {
        &self.slugs[0]
    }
}

/// Returns a row's first cell that is not just a number, or an item without its bullet.
fn opening_cell(line: &str) -> &str {
    let mut cells = line.split('|');
    let cell = cells.find(|cell| cell.contains(char::is_alphabetic));
    let cell = cell.unwrap_or_default();
    if line.contains('|') {
        return cell.trim();
    }

    match cell.trim_start().split_once(' ') {
        Some((_bullet, item)) => item.trim(),
        None => "",
    }
}

/// Returns the name that `text` starts with, without its description, folder or namespace.
fn leading_name(text: &str) -> &str {
    let mut name = text
        .split(['`', '*', ']', '(', '—', '–', '<', '['])
        .next()
        .unwrap_or_default();
    for separator in [" - ", ": "] {
        name = name.split(separator).next().unwrap_or_default();
    }

    // These are `agents/review.md`, `skills/review/` and `kit:review`.
    let path = name
        .trim_end_matches([':', ' '])
        .trim_end_matches(".md")
        .trim_end_matches('/');
    path.rsplit([':', '/']).next().unwrap_or_default().trim()
}

fn first_link<'p>(page: &'p MarkdownPage, span: &Range<usize>) -> Option<&'p str> {
    let index = page.links.partition_point(|link| link.at < span.start);
    let link = page.links.get(index)?;
    (link.at < span.end).then_some(link.target.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_entry(text: &str) -> IndexEntry {
        let page = MarkdownPage::parse(text.into());
        IndexEntry::read(&page, &page.listings[0].entries[0])
    }

    #[test]
    fn a_name_is_read_without_its_markup_path_and_description() {
        for text in [
            "- review",
            "1. **review**: Reads a diff.",
            "- `/kit:review` - Reads a diff.",
            "- agents/review.md — Reads a diff.",
            "- skills/review/ (new)",
            "| # | Skill |\n|---|---|\n| 1 | [review](a.md) |",
        ] {
            assert_eq!(first_entry(text).name, "review", "{text}");
        }
    }

    #[test]
    fn only_a_link_in_the_opening_cell_names_the_entry() {
        let linked = first_entry("- [Code review](skills/review/SKILL.md)");
        let described = first_entry("| A | B |\n|---|---|\n| review | [docs](a/b.md) |");

        assert_eq!(linked.slugs, ["code-review", "skill", "review"]);
        assert_eq!(described.slugs, ["review"]);
    }

    #[test]
    fn the_style_has_the_markup_and_the_form_of_the_name() {
        let style = first_entry("- **Code review**").style;

        assert_eq!(style.markup, "**");
        assert!(style.is_prose);
        assert!(!first_entry("- `code-review`").style.is_prose);
    }
}
