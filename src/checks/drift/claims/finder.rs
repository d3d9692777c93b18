//! Holds what the readers of pages, manifests and scripts share.

use std::ops::Range;

use super::claim::Claim;
use super::layout::Layout;
use crate::analysis::markdown::MarkdownPage;
use crate::checks::drift::phrases::{self, Nouns, Phrase};
use crate::fs::path::RepoPath;

/// A `ClaimFinder` finds the phrases in the text of one repository.
pub struct ClaimFinder<'a> {
    /// These are the nouns that can be counted.
    pub nouns: &'a Nouns,
    /// These are the words by which the project calls itself.
    pub own_names: Vec<String>,
    /// This says which paths and places the repository has.
    pub layout: &'a dyn Layout,
}

impl ClaimFinder<'_> {
    /// Returns the phrases of `line`.
    pub fn phrases(&self, line: &str) -> Vec<Phrase> {
        phrases::find(line, self.nouns, &self.own_names)
    }

    /// Returns a claim for each phrase in `span` of `page`, weighed by its wording alone.
    pub fn claims_in(
        &self,
        path: &RepoPath,
        page: &MarkdownPage,
        span: Range<usize>,
    ) -> Vec<Claim> {
        let start = span.start;
        let text = &page.text[span];
        if !self.nouns.is_in(text) {
            return Vec::new();
        }

        self.phrases(text)
            .into_iter()
            .map(|phrase| Claim::new(phrase, path, page, start))
            .collect()
    }
}
