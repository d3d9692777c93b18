//! Reports `links/broken` for a link to a heading that is not there.
//!
//! Every page has the anchors that [`github`] gives it. A page that a site generator builds may have
//! the [`generated`] ones too. [`successor`] finds the heading that a dead anchor means now.

mod generated;
mod github;
mod report;
mod successor;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;

use super::destination::decode_anchor;
use super::source::SourcePage;
use crate::analysis::site::Site;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Tree, TreeFile};
use crate::analysis::{Memo, conventions};
use crate::fs::path::RepoPath;
pub use github::has as has_anchor;
pub use report::check;

/// An `AnchorLookup` follows the anchors that one page links to.
pub struct AnchorLookup<'a, 'r> {
    source: &'a SourcePage<'a, 'r>,
    /// This holds the site that builds each page, if any does.
    sites: Memo<RepoPath, Option<Arc<Site>>>,
    /// This says of each page whether its site adds headings to it.
    has_includes: Memo<RepoPath, bool>,
    /// These are the labels of all the pages of the source's site.
    labels: Memo<(), Arc<HashSet<String>>>,
}

impl<'a, 'r> AnchorLookup<'a, 'r> {
    /// Prepares to follow the links of `source`.
    pub fn new(source: &'a SourcePage<'a, 'r>) -> Self {
        Self {
            source,
            sites: Memo::default(),
            has_includes: Memo::default(),
            labels: Memo::default(),
        }
    }

    /// Returns whether `file` is a page that surely has no such `anchor`.
    pub fn is_missing(&self, file: &TreeFile, anchor: &str) -> Result<bool> {
        let SourcePage { tree, path, .. } = self.source;
        if !conventions::is_markdown(&file.path) {
            return Ok(false);
        }

        let other_page;
        let page = if file.path == *path {
            self.source.page()
        } else {
            other_page = tree.page(file.blob)?;
            &other_page
        };
        let anchor = decode_anchor(anchor);
        if page.is_over_limit || github::has(page, &anchor) {
            return Ok(false);
        }

        // An agent reads a skill's pages as text, where an explicit id is there to be seen.
        if let Some(skill) = &self.source.skill
            && file.path.is_below(skill)
            && page.text.contains(&format!("{{#{anchor}}}"))
        {
            return Ok(false);
        }

        let find_site = || Ok(Site::of(tree, &file.path)?.map(Arc::new));
        let Some(site) = self.sites.get(&file.path, find_site)? else {
            return Ok(true);
        };
        let has_includes = || generated::has_includes(page, site.generator);
        if generated::may_have(page, &anchor)
            || self.has_includes.get_or_init(&file.path, has_includes)
        {
            return Ok(false);
        }

        if site.generator.shared_labels && file.path == *path {
            let labels = self.labels.get(&(), || labels_of(tree, &site))?;
            // The names of an API are labels too, and only the build knows them.
            return Ok(!anchor.contains('.') && !labels.contains(&anchor.to_lowercase()));
        }
        Ok(true)
    }
}

/// Returns whether the change takes any anchor from the page at `path`.
pub fn any_is_lost(tip: &Tip<'_>, path: &RepoPath) -> Result<bool> {
    let Some(file) = tip.tree.file(path)? else {
        return Ok(false);
    };
    let now = tip.tree.page(file.blob)?;

    for base in &tip.bases {
        let Some(file) = base.file(path)? else {
            continue;
        };
        if !github::anchors(&*base.page(file.blob)?).is_subset(github::anchors(&now)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns the ids that `line` gives to something, for a site generator.
pub fn ids_in(line: &str) -> Vec<&str> {
    // Few lines have these marks, so most pushes never compile the pattern.
    let marks = ["{#", " #", ":#", "[#", "id=", ")=", ":name:", ":label:"];
    if !marks.iter().any(|mark| line.contains(mark)) {
        return Vec::new();
    }
    generated::explicit_ids(line).collect()
}

/// Returns the labels of all the pages of `site`, in lower case.
fn labels_of(tree: &Tree<'_>, site: &Site) -> Result<Arc<HashSet<String>>> {
    let mut labels = HashSet::new();
    for file in tree.files_below(&site.content)? {
        if conventions::is_markdown(&file.path) || file.path.lower_extension() == "rst" {
            let text = tree.text(file.stored.blob)?.unwrap_or_default();
            labels.extend(generated::explicit_ids(&text).map(str::to_lowercase));
        }
    }
    Ok(Arc::new(labels))
}
