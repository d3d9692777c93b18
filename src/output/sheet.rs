//! A sheet is a short report of headed lists, for a terminal or as Markdown.

use super::markup;
use crate::secrets::Redactor;
use crate::text::printable;

/// A section shows this many lines, and then says how many more there are.
const MAX_SECTION_LINES: usize = 40;

/// `Sheet` is a report with a title and sections. It has no `Debug`, because it is redacted only
/// when rendered.
pub struct Sheet {
    title: String,
    sections: Vec<SheetSection>,
}

struct SheetSection {
    heading: String,
    lines: Vec<String>,
}

/// `SheetStyle` says what starts each kind of line in one format, and how its text is escaped.
#[derive(Debug)]
struct SheetStyle {
    title: &'static str,
    heading: &'static str,
    item: &'static str,
    escape: fn(&str) -> String,
}

impl SheetStyle {
    fn line(&self, prefix: &str, text: &str) -> String {
        // Redacting comes first, since an escape inside a secret would hide it.
        let redacted = Redactor::default().redact(text);
        format!("{prefix}{}\n", (self.escape)(&redacted))
    }
}

impl Sheet {
    /// Makes a sheet with no sections.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            sections: Vec::new(),
        }
    }

    /// Adds a section, unless it has no lines.
    pub fn section(
        &mut self,
        heading: impl Into<String>,
        lines: impl IntoIterator<Item = impl Into<String>>,
    ) {
        let mut lines: Vec<String> = lines.into_iter().map(Into::into).collect();
        if lines.is_empty() {
            return;
        }

        if lines.len() > MAX_SECTION_LINES {
            let more = lines.len() - MAX_SECTION_LINES;
            lines.truncate(MAX_SECTION_LINES);
            lines.push(format!("and {more} more; `--format json` lists them all"));
        }
        self.sections.push(SheetSection {
            heading: heading.into(),
            lines,
        });
    }

    /// Renders the sheet for a terminal.
    pub fn text(&self) -> String {
        self.render(&SheetStyle {
            title: "",
            heading: "",
            item: "  ",
            escape: printable,
        })
    }

    /// Renders the sheet as Markdown.
    pub fn markdown(&self) -> String {
        self.render(&SheetStyle {
            title: "## ",
            heading: "### ",
            item: "- ",
            escape: markup::escape_prose,
        })
    }

    fn render(&self, style: &SheetStyle) -> String {
        let mut text = style.line(style.title, &self.title);
        for section in &self.sections {
            text.push('\n');
            text += &style.line(style.heading, &section.heading);
            for line in &section.lines {
                text += &style.line(style.item, line);
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_section_is_left_out() {
        let mut sheet = Sheet::new("Title");

        sheet.section("Empty", [""; 0]);
        sheet.section("Files", ["a_b"]);

        assert_eq!(sheet.text(), "Title\n\nFiles\n  a_b\n");
        assert_eq!(sheet.markdown(), "## Title\n\n### Files\n- a\\_b\n");
    }

    #[test]
    fn a_long_section_counts_what_it_leaves_out() {
        let mut sheet = Sheet::new("Title");

        sheet.section("Numbers", (1..=42).map(|number| number.to_string()));

        assert!(
            sheet
                .text()
                .ends_with("  40\n  and 2 more; `--format json` lists them all\n")
        );
    }
}
