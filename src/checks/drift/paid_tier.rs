//! Detects a repository that also sells skills which it does not hold.
//!
//! Its totals and indexes then rightly take in more than the inventory has.

use anyhow::Result;

use super::phrases::{self, Nouns, Phrase};
use crate::analysis::Memo;
use crate::analysis::conventions::{self, WORDS};
use crate::analysis::inventory::InventoryKind;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

/// A `PaidTier` answers whether a tree has paid skills. It reads the pages only when first asked.
pub struct PaidTier<'a, 'r> {
    tree: &'a Tree<'r>,
    exists: Memo<(), bool>,
}

impl<'a, 'r> PaidTier<'a, 'r> {
    /// Prepares to ask about `tree`.
    pub fn new(tree: &'a Tree<'r>) -> Self {
        Self {
            tree,
            exists: Memo::default(),
        }
    }

    /// Returns whether a page at the top of the tree counts paid skills, as in "44 Pro skills".
    pub fn exists(&self) -> Result<bool> {
        self.exists.get(&(), || self.search_top_pages())
    }

    fn search_top_pages(&self) -> Result<bool> {
        let top = self.tree.folder(self.tree.id)?;
        let nouns = Nouns::new(&[])?;

        for (name, _) in top.entries() {
            let path = RepoPath::new(name);
            if !conventions::is_markdown(&path) || conventions::is_record(&path) {
                continue;
            }

            let text = self.tree.text_at(&path)?.unwrap_or_default();
            if counts_paid_skills(&text, &nouns) {
                tracing::info!("{path} counts paid skills, so drift leaves totals of skills alone");
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn counts_paid_skills(text: &str, nouns: &Nouns) -> bool {
    let is_paid_skills =
        |phrase: Phrase| phrase.counts(InventoryKind::Skill) && phrase.has_paid_label();
    nouns
        .lines_that_may_count(text)
        .into_iter()
        .filter(|line| WORDS.counts.paid.is_in(line.text))
        .flat_map(|line| phrases::find(line.text, nouns, &[]))
        .any(is_paid_skills)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_count_of_paid_skills_makes_a_paid_tier() {
        let nouns = Nouns::new(&[]).unwrap();

        assert!(counts_paid_skills("It has 44 Pro skills.", &nouns));
        assert!(counts_paid_skills("9 skills (6 free + 3 Pro).", &nouns));
        assert!(!counts_paid_skills("It has 4 premium agents.", &nouns));
        assert!(!counts_paid_skills("12 skills. Go Pro today.", &nouns));
    }
}
