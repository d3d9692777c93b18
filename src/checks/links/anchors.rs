//! `links/broken`: a link to a heading that is not there.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::codes;
use super::{Advice, Dead, Source, targets};
use crate::analysis::markdown::Page;
use crate::analysis::tip::Tip;
use crate::checks::tip_findings::Instance;
use crate::fs::path::RepoPath;

/// A page with one of these gets headings from a site generator.
const GENERATED: [&str; 7] = [
    "\n::: ",
    "--8<--",
    "{%",
    "{{#include",
    "<!--@include",
    "\nimport ",
    "{{<",
];

/// How many of a page's headings are tried for a suggestion.
const MOST_COMPARED: usize = 1000;

/// Renderers differ on punctuation and emoji, so only letters and digits are compared.
fn letters(text: &str) -> String {
    text.chars()
        .flat_map(char::to_lowercase)
        .filter(|c| c.is_alphanumeric())
        .collect()
}

fn anchors(page: &Page) -> &HashSet<String> {
    page.anchors.get_or_init(|| find_anchors(page))
}

fn find_anchors(page: &Page) -> HashSet<String> {
    let mut anchors: HashSet<_> = page.ids.iter().map(|id| letters(id)).collect();
    let mut repeats: HashMap<String, std::ops::RangeFrom<usize>> = HashMap::new();
    for heading in &page.headings {
        let own = letters(&heading.text);
        let ascii: String = own.chars().filter(char::is_ascii).collect();
        // A repeated heading gets a number.
        let free = (repeats.entry(own.clone()).or_insert(0..))
            .map(|number| {
                if number == 0 {
                    own.clone()
                } else {
                    format!("{own}{number}")
                }
            })
            .find(|name| !anchors.contains(name));
        anchors.extend(free.into_iter().chain([ascii]));
    }
    anchors.extend(
        page.text
            .split("{#")
            .skip(1)
            .filter_map(|rest| Some(letters(rest.split(['}', ' ']).next()?))),
    );
    anchors.extend(
        page.text
            .split("{ #")
            .skip(1)
            .filter_map(|rest| Some(letters(rest.split(['}', ' ']).next()?))),
    );
    anchors
}

pub(super) fn is_missing(page: &Page, anchor: &str) -> bool {
    let wanted = letters(
        &percent_decode_str(anchor.trim_start_matches("user-content-")).decode_utf8_lossy(),
    );
    let is_line = anchor
        .strip_prefix('L')
        .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let is_generated = |mark: &&str| {
        page.text
            .match_indices(mark)
            .any(|(at, _)| page.fence_at(at + 1).is_none() && page.code_at(at).is_none())
    };
    !matches!(&*wanted, "" | "top" | "readme" | "readmetop")
        && !is_line
        && !page.is_unread
        && !anchors(page).contains(&wanted)
        && !page
            .is_generated
            .get_or_init(|| GENERATED.iter().any(is_generated))
}

/// Whether the change takes an anchor from the page at `path`.
pub(super) fn are_lost(tip: &Tip<'_>, path: &RepoPath) -> Result<bool> {
    let Some(now) = tip.tree.file(path)? else {
        return Ok(false);
    };
    let now = tip.tree.page(now.blob)?;
    for base in &tip.bases {
        if let Some(before) = base.file(path)?
            && !anchors(&*base.page(before.blob)?).is_subset(anchors(&now))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    heading
        .trim()
        .to_lowercase()
        .chars()
        .filter(|c| c.is_alphanumeric() || " -_".contains(*c))
        .collect::<String>()
        .replace(' ', "-")
}

pub(super) fn check(source: &Source<'_, '_>, dead: &Dead) -> Result<Instance> {
    let (file, anchor) = targets::split(&dead.written).unwrap_or_default();
    let (target, anchor) = (
        source.tree.file(&targets::joined(source, file))?,
        anchor.unwrap_or_default(),
    );
    let page = target
        .as_ref()
        .map(|target| source.tree.page(target.blob))
        .transpose()?
        .unwrap_or_default();
    let nearest = crate::text::nearest(
        anchor,
        page.headings
            .iter()
            .take(MOST_COMPARED)
            .map(|heading| anchor_of(&heading.text)),
    );
    let help = match nearest.filter(|nearest| strsim::jaro_winkler(anchor, nearest) > 0.8) {
        Some(nearest) => {
            format!("the nearest heading is `#{nearest}`; link to that, or remove the link")
        }
        None => "link to a heading that is there, or remove the link".into(),
    };
    let message = format!(
        "links to `#{anchor}`, a heading that {} does not have",
        if file.is_empty() { "this page" } else { file }
    );
    // A table of contents goes stale as a whole.
    let group = format!(
        "{}#{}",
        target.map(|target| target.path).unwrap_or_default(),
        if file.is_empty() { "" } else { anchor }
    );
    Ok(source.finding(
        codes::BROKEN,
        dead,
        message,
        Advice {
            help,
            replacement: None,
            group,
            cause: None,
        },
    ))
}
