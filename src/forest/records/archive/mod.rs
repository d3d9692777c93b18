//! The archive, `docs/SUSPECT_ARCHIVE.md`, describes each suspect and what would bring it back.
//!
//! Edits are spliced into the text, so that the prose around them stays as it is.

mod damage;
mod entry;
mod escape;
mod outline;

use std::collections::HashSet;

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

pub use entry::{ArchiveEntry, SuspectIndex};
use escape::{escape, has_heading_markup};
use outline::Outline;

use crate::text::{count, printable};

/// A new archive starts as this text.
const TEMPLATE: &str = include_str!("../../../../templates/suspect-archive.md");

/// `Archive` is the text of the archive. It does not derive `Debug`, because it holds file content.
#[derive(Clone, Default, PartialEq)]
pub struct Archive {
    /// Lines end with `\n`. The text is empty if there is no file.
    text: String,
}

/// `NewEntry` holds what the archive is to say of a new suspect. It holds unredacted words, so it
/// has no `Debug`.
#[derive(Serialize, Deserialize)]
pub struct NewEntry {
    /// This is the suspect's path, which becomes the heading.
    pub name: String,
    /// These are the files that referred to it, or that it referred to.
    pub connected_to: String,
    /// This says why it is a suspect.
    pub evidence: String,
    /// This says what would bring it back.
    pub conditions: String,
}

/// `LoggedReview` holds what the log is to say of one review. It holds unredacted words, so it has
/// no `Debug`.
pub struct LoggedReview<'a> {
    /// This is the number of entries that were not retired before the review.
    pub evaluated: usize,
    /// These suspects are in use again.
    pub promoted: &'a [String],
    /// These suspects will not come back.
    pub retired: &'a [String],
    /// This is the reason that the user gave.
    pub reason: Option<&'a str>,
}

impl Archive {
    /// Takes `text` as the archive, whichever line ends it has.
    pub fn new(text: &str) -> Self {
        Self {
            text: text.replace("\r\n", "\n"),
        }
    }

    /// Returns the text, with `\n` for line ends.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns what makes the archive unsafe to read or edit, if anything does.
    pub fn damage(&self) -> Option<&'static str> {
        damage::find_damage(&self.text)
    }

    /// Returns the entries. Any edit makes them stale, since each knows its place in the text.
    pub fn entries(&self) -> Vec<ArchiveEntry> {
        Outline::parse(&self.text).entries()
    }

    /// Adds `entries` after the last one. A name that is given twice is added once.
    pub fn add(&mut self, entries: &[&NewEntry], day: Date) {
        if entries.is_empty() {
            return;
        }

        let mut seen = HashSet::new();
        let mut added = String::new();
        for entry in entries {
            if seen.insert(&entry.name) {
                added += &render_entry(entry, day);
            }
        }

        self.start_if_empty();
        let end = Outline::parse(&self.text).end_of_entries();
        self.text.insert_str(end, &added);
    }

    /// Removes `entry`, with the blank lines above it.
    pub fn remove(&mut self, entry: &ArchiveEntry) {
        let start = self.text[..entry.span.start].trim_end().len();
        self.text.replace_range(start..entry.span.end, "");
    }

    /// Strikes the heading of `entry` through, and adds the reason below its other fields.
    pub fn retire(&mut self, entry: &ArchiveEntry, reason: &str, day: Date) {
        // The end is edited first, since changing the heading would move it.
        let reason = escape(reason);
        let review = format!("\n- **Coppice review**: {day} — {reason} **RETIRED to DEADWOOD.**");
        self.text.insert_str(entry.span.end, &review);

        let start = entry.span.start;
        let heading = self.text[start..].lines().next().unwrap_or_default();
        let title = heading.trim().trim_start_matches('#').trim();
        let retired_heading = format!("## ~~{title}~~ → RETIRED");
        self.text
            .replace_range(start..start + heading.len(), &retired_heading);
    }

    /// Adds `review` to the end of the log, above any footer.
    pub fn log(&mut self, review: &LoggedReview<'_>, day: Date) {
        self.start_if_empty();
        let outline = Outline::parse(&self.text);
        let review = render_review(review, day);

        if let Some(end) = outline.end_of_log() {
            self.text.insert_str(end, &review);
        } else {
            let log = format!("\n\n## Coppice Log{review}");
            self.text.insert_str(outline.end_of_entries(), &log);
        }
    }

    fn start_if_empty(&mut self) {
        if self.text.trim().is_empty() {
            TEMPLATE.clone_into(&mut self.text);
        }
    }
}

fn render_entry(entry: &NewEntry, day: Date) -> String {
    let mut text = format!("\n\n## {}\n", render_title(&entry.name));
    text += &render_field("Was connected to", &entry.connected_to);
    text += &render_field("Why SUSPECT not DEAD", &entry.evidence);
    text += &render_field("Revival conditions", &entry.conditions);
    text += &render_field("Archived", &day.to_string());
    text += &render_field("Archived by", "steward deadwood");
    text
}

fn render_review(review: &LoggedReview<'_>, day: Date) -> String {
    let mut text = format!("\n\n### Review: {day} (steward coppice)\n");
    text += &render_field("Evaluated", &count(review.evaluated, "item"));
    text += &render_field("Promoted", &count_and_name(review.promoted));
    text += &render_field("Retired", &count_and_name(review.retired));
    if let Some(reason) = review.reason {
        text += &render_field("Reason", reason);
    }
    text
}

fn render_field(label: &str, value: &str) -> String {
    let field = format!("\n- **{label}**: {}", escape(value));
    field.trim_end().to_owned()
}

/// Writes `name` as code if it would be taken for markup, or for one of the file's own headings.
fn render_title(name: &str) -> String {
    if has_heading_markup(name) || outline::is_reserved_title(name) {
        format!("`{}`", printable(name))
    } else {
        printable(name)
    }
}

fn count_and_name(names: &[String]) -> String {
    if names.is_empty() {
        return "0".to_owned();
    }
    format!("{} — {}", names.len(), names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    const EMPTY_REVIEW: LoggedReview<'_> = LoggedReview {
        evaluated: 0,
        promoted: &[],
        retired: &[],
        reason: None,
    };

    fn new_entry(name: &str) -> NewEntry {
        NewEntry {
            name: name.into(),
            connected_to: "nothing".into(),
            evidence: "idle".into(),
            conditions: "*.db exists".into(),
        }
    }

    #[test]
    fn any_name_is_read_back_as_it_was_added_and_only_once() {
        let names = ["a.txt", "Archive", "__init__.py", "~~b~~", "[id].tsx"];
        let mut archive = Archive::default();

        let added = names.map(new_entry);
        archive.add(&[added.each_ref(), added.each_ref()].concat(), Date::ZERO);

        let entries = archive.entries();
        let read: Vec<_> = entries.iter().map(|entry| &entry.name).collect();
        assert_eq!(read, names);
        assert!(entries.iter().all(|entry| !entry.is_retired));
        assert_eq!(entries[0].conditions, "*.db exists");
    }

    #[test]
    fn adding_nothing_starts_no_archive() {
        let mut archive = Archive::default();

        archive.add(&[], Date::ZERO);

        assert_eq!(archive.text(), "");
    }

    #[test]
    fn an_archive_without_the_usual_headings_keeps_its_footer() {
        let above = "# Set aside\n\n## Why\nFor later.";
        let footer = "\n\n---\nThe footer.\n";
        let entry = "\n\n## a.txt\nRevival conditions: b.txt exists";
        let mut archive = Archive::new(&format!("{above}{entry}{footer}"));
        let entries = archive.entries();
        assert_eq!(entries.len(), 1);

        archive.remove(&entries[0]);
        archive.log(&EMPTY_REVIEW, Date::ZERO);

        let expected_start = format!("{above}{footer}\n## Coppice Log\n\n### Review: ");
        assert!(
            archive.text().starts_with(&expected_start),
            "{}",
            archive.text()
        );
    }
}
