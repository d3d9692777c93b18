//! Reports `links/broken` for a link to a heading that is not there.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use percent_encoding::percent_decode_str;

use super::codes;
use super::destination::{LinkDestination, linked_path};
use super::source::{DeadReference, SourcePage, Unresolved};
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::tip::Tip;
use crate::checks::tip_findings::Instance;
use crate::fs::path::RepoPath;
use crate::text;

/// A page with one of these directives gets headings from a site generator.
const GENERATOR_DIRECTIVES: [&str; 7] = [
    "\n::: ",
    "--8<--",
    "{%",
    "{{#include",
    "<!--@include",
    "\nimport ",
    "{{<",
];

/// Browsers and GitHub resolve these anchors on any page.
const BUILT_IN_ANCHORS: [&str; 4] = ["", "top", "readme", "readmetop"];

/// This many of a page's headings are tried for a suggestion.
const MAX_HEADINGS_COMPARED: usize = 1000;

/// A heading is suggested only if its Jaro-Winkler similarity to the anchor is above this.
const MIN_SIMILARITY: f64 = 0.8;

/// Returns whether `page` surely has no such `anchor`.
pub fn is_missing(page: &MarkdownPage, anchor: &str) -> bool {
    // GitHub puts this prefix before each id, and accepts a link with or without it.
    let without_prefix = anchor.trim_start_matches("user-content-");
    let wanted = normalise(&percent_decode_str(without_prefix).decode_utf8_lossy());
    if BUILT_IN_ANCHORS.contains(&wanted.as_str()) || is_line_anchor(anchor) || page.is_over_limit {
        return false;
    }

    !anchors_of(page).contains(&wanted) && !has_generated_headings(page)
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
        let before = base.page(file.blob)?;
        if !anchors_of(&before).is_subset(anchors_of(&now)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Makes the finding for a `link` whose anchor [`is_missing`].
pub fn check(source: &SourcePage<'_, '_>, link: &Unresolved) -> Result<Instance> {
    let LinkDestination { file, anchor } =
        LinkDestination::parse(&link.written).unwrap_or_default();
    let anchor = anchor.unwrap_or_default();

    let mut target = RepoPath::default();
    let mut suggestion = None;
    if let Some(found) = source.tree.file(&linked_path(&source.path, file))? {
        let page = source.tree.page(found.blob)?;
        suggestion = nearest_anchor(&page, anchor);
        target = found.path;
    }

    let page_name = if file.is_empty() { "this page" } else { file };
    let help = match suggestion {
        Some(nearest) => {
            format!("the nearest heading is `#{nearest}`; link to that, or remove the link")
        }
        None => "link to a heading that is there, or remove the link".into(),
    };

    // A page's own table of contents goes stale as a whole.
    let group = if file.is_empty() {
        format!("{target}#")
    } else {
        format!("{target}#{anchor}")
    };

    let dead = DeadReference {
        code: codes::BROKEN,
        message: format!("links to `#{anchor}`, a heading that {page_name} does not have"),
        help,
        replacement: None,
        group,
        cause: None,
    };
    Ok(source.report(link, dead))
}

/// Returns only the letters and digits of `text`, because renderers differ on all else.
fn normalise(text: &str) -> String {
    text.chars()
        .flat_map(char::to_lowercase)
        .filter(|c| c.is_alphanumeric())
        .collect()
}

/// Returns true for `L12`, by which GitHub links to a line.
fn is_line_anchor(anchor: &str) -> bool {
    let number = anchor.strip_prefix('L');
    number.is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

fn has_generated_headings(page: &MarkdownPage) -> bool {
    // A directive may start with the newline before its line, so its second byte is tested.
    let is_outside_code = |at: usize| page.fence_at(at + 1).is_none() && page.code_at(at).is_none();

    *page.is_generated.get_or_init(|| {
        GENERATOR_DIRECTIVES
            .iter()
            .flat_map(|directive| page.text.match_indices(directive))
            .any(|(at, _)| is_outside_code(at))
    })
}

/// Returns the normalised anchors of `page`.
fn anchors_of(page: &MarkdownPage) -> &HashSet<String> {
    page.anchors.get_or_init(|| {
        let mut anchors: HashSet<String> = page.ids.iter().map(|id| normalise(id)).collect();
        add_heading_anchors(page, &mut anchors);
        add_custom_ids(&page.text, &mut anchors);
        anchors
    })
}

fn add_heading_anchors(page: &MarkdownPage, anchors: &mut HashSet<String>) {
    let mut last_numbers: HashMap<String, usize> = HashMap::new();
    for heading in &page.headings {
        let plain = normalise(&heading.text);

        // A repeated heading gets the first number that is free.
        let mut unique = plain.clone();
        while anchors.contains(&unique) {
            let number = last_numbers.entry(plain.clone()).or_default();
            *number += 1;
            unique = format!("{plain}{number}");
        }
        anchors.insert(unique);

        // Some renderers drop the letters that are not ASCII.
        anchors.insert(plain.chars().filter(char::is_ascii).collect());
    }
}

/// Adds the ids that site generators read after a heading, as in `## Setup {#install}`.
fn add_custom_ids(text: &str, anchors: &mut HashSet<String>) {
    for opening in ["{#", "{ #"] {
        for rest in text.split(opening).skip(1) {
            let id = rest.split(['}', ' ']).next().unwrap_or_default();
            anchors.insert(normalise(id));
        }
    }
}

/// Returns the anchor of the heading that `anchor` most likely meant, if any is close.
fn nearest_anchor(page: &MarkdownPage, anchor: &str) -> Option<String> {
    let headings = page.headings.iter().take(MAX_HEADINGS_COMPARED);
    let nearest =
        text::closest_match(anchor, headings.map(|heading| github_anchor(&heading.text)))?;
    (strsim::jaro_winkler(anchor, &nearest) > MIN_SIMILARITY).then_some(nearest)
}

/// Returns the anchor that GitHub makes of `heading`.
fn github_anchor(heading: &str) -> String {
    let lower = heading.trim().to_lowercase();
    let kept: String = lower
        .chars()
        .filter(|c| c.is_alphanumeric() || " -_".contains(*c))
        .collect();
    kept.replace(' ', "-")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(text: &str) -> MarkdownPage {
        MarkdownPage::parse(text.into())
    }

    #[test]
    fn an_anchor_is_found_however_a_renderer_writes_it() {
        let page = page("## 🚀 Set `up`!\n\n## Café\n\n## Use {#own}\n\n<a id=\"html\"></a>\n");

        for anchor in [
            "-set-up",
            "Set_Up",
            "user-content-set-up",
            "caf%C3%A9",
            "caf",
            "own",
            "html",
            "top",
            "L12",
            "",
        ] {
            assert!(!is_missing(&page, anchor), "{anchor}");
        }
        assert!(is_missing(&page, "nowhere"));
    }

    #[test]
    fn a_repeated_heading_gets_the_first_free_number() {
        let page = page("## A\n\n## A 1\n\n## A\n");

        assert!(!is_missing(&page, "a-2"));
        assert!(is_missing(&page, "a-3"));
    }

    #[test]
    fn a_generator_may_add_any_heading_unless_its_directive_is_only_shown() {
        assert!(!is_missing(&page("# A\n::: module\n"), "b"));
        assert!(is_missing(&page("# A\n```\n::: module\n```\n`{%`\n"), "b"));
    }

    #[test]
    fn only_a_close_heading_is_suggested() {
        let page = page("## Installing it!\n\n## Use\n");

        assert_eq!(nearest_anchor(&page, "install").unwrap(), "installing-it");
        assert_eq!(nearest_anchor(&page, "zzz"), None);
    }
}
