//! Adds to a step's report what it wrote to the records, or would write.

use crate::analysis::record_files::is_pending_record;
use crate::fs::path::RepoPath;
use crate::output::sheet::Sheet;
use crate::text::printable;

/// `RecordChanges` says what a step did to the records.
#[derive(Debug)]
pub struct RecordChanges {
    /// These are the records that changed, relative to the root.
    pub paths: Vec<String>,
    /// If the step wrote a pending record, this says why, in words that follow "because".
    pub pending_because: Option<String>,
    /// This holds the changes as a redacted unified diff. Only a dry run has one.
    pub diff: Option<String>,
}

impl RecordChanges {
    /// Returns whether the changes were only planned.
    pub fn is_dry_run(&self) -> bool {
        self.diff.is_some()
    }

    /// Renders `sheet` for a terminal, below the diff of a dry run.
    pub fn text(&self, mut sheet: Sheet) -> String {
        self.add_paths(&mut sheet);
        self.diff_lines("") + &sheet.text()
    }

    /// Renders `sheet` as Markdown, above the diff of a dry run.
    pub fn markdown(&self, mut sheet: Sheet) -> String {
        self.add_paths(&mut sheet);
        if !self.is_dry_run() || self.paths.is_empty() {
            return sheet.markdown();
        }

        // The block is indented, because a line of the diff could close a fence.
        format!(
            "{}\n### Diff\n\n{}",
            sheet.markdown(),
            self.diff_lines("    ")
        )
    }

    fn add_paths(&self, sheet: &mut Sheet) {
        let heading = if self.is_dry_run() {
            "Would be recorded in"
        } else {
            "Recorded in"
        };

        if let Some(reason) = &self.pending_because {
            let lines = self
                .paths
                .iter()
                .map(|path| format!("{path}, because {reason}"));
            sheet.section(heading, lines);
            return;
        }

        let (folded, written): (Vec<_>, Vec<_>) = self
            .paths
            .iter()
            .partition(|path| is_pending_record(&RepoPath::new(path)));
        sheet.section(heading, written);
        sheet.section("Folded into those", folded);
    }

    fn diff_lines(&self, indent: &str) -> String {
        let mut text = String::new();
        for line in self.diff.as_deref().unwrap_or_default().lines() {
            text += &format!("{indent}{}\n", printable(line));
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dry_run_shows_its_diff_in_both_formats() {
        let changes = RecordChanges {
            paths: vec!["a".into()],
            pending_because: None,
            diff: Some("+new\n".into()),
        };

        assert_eq!(
            changes.text(Sheet::new("Step")),
            "+new\nStep\n\nWould be recorded in\n  a\n"
        );
        assert!(
            changes
                .markdown(Sheet::new("Step"))
                .ends_with("- a\n\n### Diff\n\n    +new\n")
        );
    }
}
