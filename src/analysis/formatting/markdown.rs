//! This module writes tables, inline text and frontmatter as Prettier does.

use pulldown_cmark::{Event, Parser, Tag};
use unicode_width::UnicodeWidthStr;

use super::LINE_WIDTH;
use crate::analysis::frontmatter;

/// The row under a table's headings has at least this many dashes in each cell.
const MIN_COLUMN_WIDTH: usize = 3;

/// Returns a table whose columns line up. The first of `rows` holds the headings.
pub fn table<const N: usize>(rows: &[[String; N]]) -> String {
    let mut widths = [MIN_COLUMN_WIDTH; N];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.width().max(*width);
        }
    }

    let line = |cells: &[String; N]| {
        let mut line = String::new();
        for (cell, width) in cells.iter().zip(widths) {
            line += &format!("| {cell}{} ", " ".repeat(width - cell.width()));
        }
        line + "|\n"
    };

    let mut lines: Vec<String> = rows.iter().map(line).collect();
    lines.insert(
        lines.len().min(1),
        line(&widths.map(|width| "-".repeat(width))),
    );
    lines.concat()
}

/// Returns one line of Markdown with the same meaning, and with Prettier's `*` and `_`.
pub fn inline(line: &str) -> String {
    // After a word, nothing in the line can start a block.
    const LEAD: &str = "a ";
    let source = format!("{LEAD}{line}");

    let mut replacements = Vec::new();
    for (event, span) in Parser::new(&source).into_offset_iter() {
        let marks = match event {
            Event::Start(Tag::Strong) => "**",
            Event::Start(Tag::Emphasis) => {
                let is_in_word = source[..span.start].ends_with(char::is_alphanumeric)
                    || source[span.end..].starts_with(char::is_alphanumeric);
                if is_in_word { "*" } else { "_" }
            }
            Event::Text(_) => {
                for (offset, mark) in source[span.clone()].match_indices(['*', '_']) {
                    let at = span.start + offset;
                    if mark == "*" || !is_inside_word(&source, at) {
                        replacements.push((at..at, "\\"));
                    }
                }
                continue;
            }
            _ => continue,
        };
        replacements.push((span.start..span.start + marks.len(), marks));
        replacements.push((span.end - marks.len()..span.end, marks));
    }

    // Going backwards keeps the remaining offsets valid.
    replacements.sort_by_key(|(span, _)| (span.start, span.end));
    let mut tidy = source;
    for (span, marks) in replacements.into_iter().rev() {
        tidy.replace_range(span, marks);
    }
    tidy.split_off(LEAD.len())
}

/// Returns whether the `_` at the offset `at` has a letter or a digit on both sides.
///
/// Any other may be taken for emphasis.
pub fn is_inside_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(char::is_alphanumeric) && text[at + 1..].starts_with(char::is_alphanumeric)
}

/// Returns `page` with its frontmatter as Prettier would have it, and a blank line after that.
///
/// Each key must be on one line. A value is touched only if it is written as JSON.
pub fn with_tidy_frontmatter(page: &str) -> String {
    let header = frontmatter::header(page);
    if header.is_empty() {
        return page.to_owned();
    }

    let lines: Vec<String> = header.lines().map(tidy_key).collect();
    format!("{}\n\n{}", lines.join("\n"), &page[header.len()..])
}

fn tidy_key(line: &str) -> String {
    let Some((key, value)) = line.split_once(": ") else {
        return line.to_owned();
    };
    if let Ok(text) = serde_json::from_str::<String>(value) {
        return format!("{key}: {}", yaml_string(&text));
    }
    let Ok(items) = serde_json::from_str::<Vec<String>>(value) else {
        return line.to_owned();
    };

    let items: Vec<String> = items.iter().map(|item| yaml_string(item)).collect();
    let on_one_line = format!("{key}: [{}]", items.join(", "));
    if on_one_line.width() <= LINE_WIDTH {
        return on_one_line;
    }
    format!("{key}:\n  - {}", items.join("\n  - "))
}

/// Returns `text` as a YAML string. It is in single quotes if that saves every escape.
fn yaml_string(text: &str) -> String {
    let in_double_quotes = frontmatter::quoted(text);
    let has_other_escape = in_double_quotes.replace("\\\"", "").contains('\\');
    if text.contains('"') && !has_other_escape {
        return format!("'{}'", text.replace('\'', "''"));
    }
    in_double_quotes
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::formatting::has_same_meaning;

    #[test]
    fn columns_line_up_by_what_a_terminal_shows() {
        let rows = [["A", "B"], ["日本", ""]].map(|row| row.map(str::to_owned));

        assert_eq!(
            table(&rows),
            "| A    | B   |\n| ---- | --- |\n| 日本 |     |\n"
        );
    }

    #[test]
    fn inline_marks_change_and_the_meaning_does_not() {
        for (line, tidy) in [
            ("*a* and __b__ in c*d*e", "_a_ and **b** in c*d*e"),
            (
                "all *.py and _private, a_b",
                "all \\*.py and \\_private, a_b",
            ),
            ("`*.py` and `_a_`", "`*.py` and `_a_`"),
            ("# 1. not a block", "# 1. not a block"),
        ] {
            assert_eq!(inline(line), tidy);
            assert!(has_same_meaning(line, tidy), "{line}");
        }
    }

    #[test]
    fn only_a_long_list_is_spread_and_what_is_not_json_stays() {
        let long = "x".repeat(LINE_WIDTH);
        let page = format!("---\na: [\"b\"]\nc: [\"{long}\"]\nglobs: *.ts\n---\nText.\n");

        let expected = format!("---\na: [\"b\"]\nc:\n  - \"{long}\"\nglobs: *.ts\n---\n\nText.\n");
        assert_eq!(with_tidy_frontmatter(&page), expected);
    }

    #[test]
    fn single_quotes_are_used_only_to_save_escapes() {
        assert_eq!(yaml_string("it's"), r#""it's""#);
        assert_eq!(yaml_string(r#"it's "a""#), r#"'it''s "a"'"#);
        assert_eq!(yaml_string(r#""a" \d"#), r#""\"a\" \\d""#);
    }
}
