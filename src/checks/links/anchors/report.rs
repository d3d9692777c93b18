//! Makes the finding for a dead anchor, with the commit that broke it and the anchor to use now.

use std::sync::Arc;

use anyhow::Result;

use super::successor::{self, Successor};
use super::{generated, github};
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::site::Site;
use crate::analysis::timeline::Proof;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::links::destination::{LinkDestination, decode_anchor};
use crate::checks::links::source::{DeadReference, SourcePage, Unresolved};
use crate::checks::links::{codes, routes};
use crate::checks::tip_findings::Instance;
use crate::finding::Cause;
use crate::fs::path::RepoPath;

/// No heading is suggested from a page with more than this many, since each is tried for each link.
const MAX_TITLES: usize = 1000;

/// Makes the finding for a `link` whose anchor is missing.
pub fn check(tip: &Tip<'_>, source: &SourcePage<'_, '_>, link: &Unresolved) -> Result<Instance> {
    let LinkDestination { file, anchor } =
        LinkDestination::parse(&link.written).unwrap_or_default();
    let anchor = anchor.unwrap_or_default();
    let page_name = if file.is_empty() { "this page" } else { file };

    let mut dead = DeadReference {
        code: codes::BROKEN,
        message: format!("links to `#{anchor}`, a heading that {page_name} does not have"),
        help: "link to a heading that is there, or remove the link".into(),
        replacement: None,
        missing: None,
        group: String::new(),
        cause: None,
    };
    let Some(found) = routes::linked_page(source, file)? else {
        return Ok(source.report(link, dead));
    };

    dead.missing = Some(Cause::fault(
        format!(
            "links to `#{anchor}`, a heading that {} does not have",
            found.path
        ),
        "link to a heading that is there",
    ));

    // A page's own table of contents goes stale as a whole.
    dead.group = if file.is_empty() {
        format!("{}#", found.path)
    } else {
        format!("{}#{anchor}", found.path)
    };

    let page = source.tree.page(found.blob)?;
    if page.titles.len() > MAX_TITLES {
        return Ok(source.report(link, dead));
    }

    let target = TargetPage {
        page,
        site: Site::of(source.tree, &found.path)?,
        path: found.path,
        anchor: decode_anchor(anchor),
    };
    let mut meant = None;
    if let Some(proof) = target.prove_loss(tip, source, link)? {
        meant = target.renamed_title(tip, &proof)?;
        dead.message += &match meant {
            Some(title) if title.is_sure => {
                format!(": it became `#{}` {proof}", target.anchor_of(title).0)
            }
            _ => format!(": it was removed {proof}"),
        };
    }

    let meant = meant
        .or_else(|| successor::respelt(&target.page, &target.anchor))
        .or_else(|| successor::nearest(&target.page, &target.anchor));
    match meant.map(|title| target.anchor_of(title)) {
        Some((new, true)) => {
            let before_anchor = link.written.strip_suffix(anchor).unwrap_or_default();
            dead.help = format!("link to `#{new}`");
            dead.replacement = Some(format!("{before_anchor}{new}"));
        }
        Some((new, false)) => {
            dead.help =
                format!("the nearest heading is `#{new}`; link to that, or remove the link");
        }
        None => {}
    }
    Ok(source.report(link, dead))
}

/// A `TargetPage` is a page of the tip, with an anchor that it lacks.
struct TargetPage {
    path: RepoPath,
    page: Arc<MarkdownPage>,
    site: Option<Site>,
    anchor: String,
}

impl TargetPage {
    /// Returns the proof that the page had the anchor while `source` had the `link`.
    fn prove_loss(
        &self,
        tip: &Tip<'_>,
        source: &SourcePage<'_, '_>,
        link: &Unresolved,
    ) -> Result<Option<Proof>> {
        let timeline = tip.timeline()?;
        timeline.trace(&source.path, &link.written)?.prove(|tree| {
            let Some(page) = self.version_in(tree)? else {
                return Ok(false);
            };
            Ok(github::has(&page, &self.anchor)
                || (self.site.is_some() && generated::may_have(&page, &self.anchor)))
        })
    }

    /// Returns the title that had the anchor before the commit of `proof`, as it is at the tip.
    fn renamed_title(&self, tip: &Tip<'_>, proof: &Proof) -> Result<Option<Successor>> {
        let step = proof.made_false_by;
        let (Some(before), Some(after)) = (
            self.version_in(&tip.tree.other_tree(step.old))?,
            self.version_in(&tip.tree.other_tree(step.new))?,
        ) else {
            return Ok(None);
        };
        let Some(old) = successor::title_with(&before, &self.anchor) else {
            return Ok(None);
        };
        let Some(new) = successor::renamed(&before, old, &after) else {
            return Ok(None);
        };

        // Later commits may have moved the heading, or renamed it again.
        let slug = &github::slugs(&after)[new.index];
        let slugs_now = github::slugs(&self.page);
        let mut latest = match slugs_now.iter().position(|now| now == slug) {
            Some(index) => Some(Successor { index, ..new }),
            None => successor::renamed(&after, new.index, &self.page),
        };
        if let Some(latest) = &mut latest {
            latest.is_sure &= new.is_sure;
        }
        Ok(latest)
    }

    /// Returns the anchor of `title`, and whether a fix may write it.
    fn anchor_of(&self, title: Successor) -> (String, bool) {
        let slug = github::slugs(&self.page)[title.index].clone();
        if self.site.is_none() {
            return (slug, title.is_sure);
        }
        if let Some(id) = successor::explicit_id(&self.page, title.index) {
            return (id.to_owned(), title.is_sure);
        }

        // Generators agree with GitHub only on plain words.
        let text = &self.page.titles[title.index].text;
        let is_word =
            |word: &str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_alphanumeric());
        let is_plain = text.starts_with(char::is_alphabetic)
            && text.split([' ', '-']).all(is_word)
            && slug.len() == text.len();
        (slug, title.is_sure && is_plain)
    }

    /// Returns the page as an earlier `tree` has it, unless it or this clone lacks it.
    fn version_in(&self, tree: &Tree<'_>) -> Result<Option<Arc<MarkdownPage>>> {
        match tree.file(&self.path)? {
            Some(file) if tree.text_if_fetched(file.blob)?.is_some() => {
                tree.page(file.blob).map(Some)
            }
            _ => Ok(None),
        }
    }
}
