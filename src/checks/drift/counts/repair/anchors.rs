//! Tells whether a link leads to a heading, whose anchor would change with its number.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use crate::analysis::markdown::MarkdownPage;
use crate::analysis::tree::Tree;
use crate::analysis::{Memo, conventions};
use crate::checks::drift::claims::Claim;

/// `LinkedAnchors` are the anchors that the pages of a tree link to. They are read when first asked.
pub struct LinkedAnchors<'a, 'r> {
    tree: &'a Tree<'r>,
    anchors: Memo<(), Arc<HashSet<String>>>,
}

impl<'a, 'r> LinkedAnchors<'a, 'r> {
    /// Prepares to ask about `tree`.
    pub fn new(tree: &'a Tree<'r>) -> Self {
        Self {
            tree,
            anchors: Memo::default(),
        }
    }

    /// Returns whether `claim` is in a heading of `page` whose anchor some link names.
    pub fn lead_to(&self, page: &MarkdownPage, claim: &Claim) -> Result<bool> {
        let innermost = page.headings_at(claim.offset()).next();
        let Some(heading) = innermost.filter(|heading| heading.span.contains(&claim.offset()))
        else {
            return Ok(false);
        };

        let anchors = self.anchors.get(&(), || self.read())?;
        Ok(anchors.contains(&letters_and_digits(&heading.text)))
    }

    fn read(&self) -> Result<Arc<HashSet<String>>> {
        let mut anchors = HashSet::new();
        for path in self.tree.paths()? {
            if conventions::is_markdown(&path) {
                let text = self.tree.text_at(&path)?.unwrap_or_default();
                anchors.extend(anchors_with_digits(&text));
            }
        }
        Ok(Arc::new(anchors))
    }
}

fn anchors_with_digits(text: &str) -> impl Iterator<Item = String> {
    let is_in_anchor = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
    text.split('#')
        .skip(1)
        .filter_map(move |rest| rest.split(|c| !is_in_anchor(c)).next())
        .filter(|anchor| anchor.contains(|c: char| c.is_ascii_digit()))
        .map(letters_and_digits)
}

/// Returns what all renderers keep of a heading in its anchor.
fn letters_and_digits(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}
