//! A short report of headed lists, for a terminal or as Markdown.

use super::markup;
use crate::secrets::Redactor;
use crate::text::printable;

/// Past this many lines, a section says how many more there are.
const LONGEST_SECTION: usize = 40;

pub struct Sheet {
    title: String,
    sections: Vec<(String, Vec<String>)>,
}

impl Sheet {
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            sections: Vec::new(),
        }
    }

    /// A section with no lines is left out.
    pub fn section(&mut self, heading: impl Into<String>, lines: impl IntoIterator<Item = String>) {
        let mut lines: Vec<_> = lines.into_iter().collect();
        let more = lines.len().saturating_sub(LONGEST_SECTION);
        lines.truncate(LONGEST_SECTION);
        lines
            .extend((more > 0).then(|| format!("and {more} more; `--format json` lists them all")));
        self.sections
            .extend((!lines.is_empty()).then(|| (heading.into(), lines)));
    }

    fn render(&self, [title, heading, item]: [&str; 3], safe: impl Fn(&str) -> String) -> String {
        // Redacting comes first, since an escape in a secret would hide it.
        let safe = |line: &str| safe(&Redactor::default().redact(line));
        let section = |(name, lines): &(String, Vec<String>)| {
            format!(
                "\n{heading}{}\n{}",
                safe(name),
                lines
                    .iter()
                    .map(|line| format!("{item}{}\n", safe(line)))
                    .collect::<String>()
            )
        };
        format!(
            "{title}{}\n{}",
            safe(&self.title),
            self.sections.iter().map(section).collect::<String>()
        )
    }

    pub fn text(&self) -> String {
        self.render(["", "", "  "], printable)
    }

    pub fn markdown(&self) -> String {
        self.render(["## ", "### ", "- "], markup::prose)
    }
}
