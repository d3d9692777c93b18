//! Recognises a link that has no extension, and is one slip away from a heading or a page.
//!
//! Any other such link is a placeholder or a site's route, and is not reported.

use anyhow::Result;

use crate::analysis::conventions::{self, slug};
use crate::analysis::site::Site;
use crate::analysis::tree::{Resolution, TreeFile};
use crate::checks::links::anchors::has_anchor;
use crate::checks::links::codes;
use crate::checks::links::source::{DeadReference, SourcePage};
use crate::fs::path::RepoPath;
use crate::git::TreeItem;

/// Returns what is wrong with the link `written`, whose `target` never existed.
pub fn diagnose(
    source: &SourcePage<'_, '_>,
    written: &str,
    target: &RepoPath,
) -> Result<Option<DeadReference>> {
    // One word, as in `[text](url)`, may be a placeholder even if a heading has it too.
    let name = target.name();
    if written.contains(['/', '.']) || !name.contains(['-', '_']) {
        return Ok(None);
    }

    let is_on_site = Site::of(source.tree, &source.path)?.is_some();
    let meant = if !is_on_site && has_anchor(source.page(), written) {
        format!("#{written}")
    } else if let Some(page) = page_spelled_otherwise(source, target)? {
        page.path.name().into_owned()
    } else {
        return Ok(None);
    };

    Ok(Some(DeadReference {
        code: codes::BROKEN,
        message: format!("links to `{written}`, which does not exist"),
        help: format!("link to `{meant}`"),
        replacement: None,
        missing: None,
        group: target.to_string(),
        cause: None,
    }))
}

/// Returns the page beside `target` whose name differs only in its separators, as `a_b.md` and `a-b` do.
fn page_spelled_otherwise(
    source: &SourcePage<'_, '_>,
    target: &RepoPath,
) -> Result<Option<TreeFile>> {
    let tree = source.tree;
    let Resolution::Found(folder, TreeItem::Folder(id)) = tree.resolve(target.parent().bytes())?
    else {
        return Ok(None);
    };

    let name = target.name();
    let listing = tree.folder(id)?;
    let mut pages = listing.entries().map(|(entry, _)| folder.join(entry));
    let is_meant =
        |page: &RepoPath| conventions::is_markdown(page) && slug(&page.stem()) == slug(&name);
    let Some(file) = pages
        .find(is_meant)
        .map(|page| tree.file(&page))
        .transpose()?
        .flatten()
    else {
        return Ok(None);
    };

    // A page may give itself that route or label.
    let text = tree.text(file.blob)?.unwrap_or_default();
    let mut opening = text.lines().take(10);
    let claims_name = opening.any(|line| line.contains(&*name) && !line.contains("]("));
    Ok((!claims_name).then_some(file))
}
