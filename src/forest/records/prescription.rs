//! A prescription says what one piece of work is for, and what it leaves alone.

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

use super::clock::today;
use super::storable::storable;
use crate::config::Globs;

/// A `Prescription` has the fields that the state stores.
///
/// It does not derive `Debug`, because it holds text from a file that anyone can edit.
#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Prescription {
    /// This is the intention, in a sentence.
    pub what: String,
    /// This says how to tell that the work is finished.
    pub done_when: String,
    /// Each is something that is left for another day, in prose or as a glob.
    pub not_today: Vec<String>,
    /// These globs match the files that the work is expected to touch.
    pub files: Vec<String>,
    /// This is the day on which it was recorded.
    pub date: String,
}

impl Prescription {
    /// Makes today's prescription from what a user typed.
    pub fn new(
        what: &str,
        done_when: &str,
        not_today: &[String],
        files: &[String],
    ) -> Result<Self> {
        ensure!(
            !what.trim().is_empty() && !done_when.trim().is_empty(),
            "TEXT or --done-when is empty; say what the work is, and how it ends"
        );
        Globs::try_from(files.to_vec()).map_err(|reason| anyhow!("--file: {reason}"))?;

        Ok(Self {
            what: storable(what),
            done_when: storable(done_when),
            not_today: storable_list(not_today),
            files: storable_list(files),
            date: today().to_string(),
        })
    }

    /// Returns the goal, its end and what it leaves out, on one line.
    pub fn summary(&self) -> String {
        let mut text = format!("{}. Done when: {}", self.what, self.done_when);
        if !self.not_today.is_empty() {
            text += &format!(". Not today: {}", self.not_today.join("; "));
        }
        text
    }

    /// Returns the files that the work should keep to, or `None` if it lists no valid globs.
    pub fn planned_files(&self) -> Option<Globs> {
        if self.files.is_empty() {
            return None;
        }
        Globs::try_from(self.files.clone()).ok()
    }
}

fn storable_list(items: &[String]) -> Vec<String> {
    items
        .iter()
        .map(|item| storable(item))
        .filter(|item| !item.is_empty())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_words_and_invalid_globs_are_refused() {
        assert!(Prescription::new(" ", "tidy", &[], &[]).is_err());
        assert!(Prescription::new("Tidy", "", &[], &[]).is_err());
        assert!(Prescription::new("Tidy", "tidy", &[], &["a[".into()]).is_err());
    }

    #[test]
    fn blank_items_are_dropped() {
        let not_today = [" ".into(), "web/".into()];

        let prescription = Prescription::new("Tidy", "tidy", &not_today, &[]).unwrap();

        assert_eq!(prescription.not_today, ["web/"]);
        assert!(prescription.planned_files().is_none());
    }
}
