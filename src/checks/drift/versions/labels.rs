//! Reads whether a line says, in its own words, that it states the version of a manifest.

use std::ops::Range;

use super::mentions::Mention;
use crate::analysis::conventions::{self, slug, words};
use crate::analysis::versions::{Declaration, RULES};

/// A `Label` is what a line says of its version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// It is the manifest's, but may be meant as an example: `npx kit@1.2.0`.
    Own,
    /// It is the manifest's current version, as in a badge or in "Latest release: 1.2.0".
    Current,
}

/// Returns the strongest label that `mention` has for `source`.
pub fn label_of(mention: &Mention, source: &Declaration) -> Option<Label> {
    let labels = mention.spans.iter();
    labels
        .filter_map(|span| label_at(mention, span, source))
        .max()
}

/// Returns whether the version follows the name of a package, as it does in a command that installs it.
pub fn is_pin(mention: &Mention) -> bool {
    let mut spans = mention.spans.iter();
    spans.any(|span| pinned_name(mention.lead(span)).is_some())
}

/// Returns whether the line says nothing of its release but the version, which can thus be replaced.
pub fn states_only_version(mention: &Mention) -> bool {
    if conventions::has_date(&mention.line) {
        return false;
    }
    if let [span] = &mention.spans[..] {
        let has_tail = mention.line[span.end..].contains(char::is_alphanumeric);
        return !has_tail || badge_label(mention.lead(span)).is_some();
    }

    // A badge repeats its version in its alt text, and in its link to the release.
    mention.spans.iter().all(|span| {
        let last_word = words(mention.lead(span)).last().unwrap_or_default();
        RULES.badge_labels.has(&last_word) || last_word == "tag"
    })
}

fn label_at(mention: &Mention, span: &Range<usize>, source: &Declaration) -> Option<Label> {
    let lead = mention.lead(span);
    let name = source.name.as_deref();
    if name.is_some() && pinned_name(lead).as_deref() == name {
        return Some(Label::Own);
    }

    // A page that is further from the manifest may be about a part that has versions of its own.
    let folder = mention.path.parent();
    if folder != source.root && folder != source.root.join(b"docs") {
        return None;
    }
    if let Some(label) = badge_label(lead) {
        let is_ours = RULES.badge_labels.has(&label) || name == Some(&label);
        return is_ours.then_some(Label::Current);
    }

    let is_in_name = |word: &str| name.is_some_and(|name| name.split('-').any(|it| it == word));
    let mut lead_words: Vec<String> = words(lead).collect();
    lead_words.retain(|word| !RULES.fillers.has(word) && !is_in_name(word));
    match &lead_words[..] {
        [now, noun] if RULES.nows.has(now) && RULES.nouns.has(noun) => Some(Label::Current),
        // On any other page, this may be the version of the page.
        [noun] if noun == "version" && conventions::is_readme(&mention.path) => Some(Label::Own),
        _ => None,
    }
}

/// Returns the label of the badge whose address `lead` ends in, as in `/badge/version-`.
fn badge_label(lead: &str) -> Option<String> {
    let (_, label) = lead.strip_suffix('-')?.rsplit_once("/badge/")?;
    Some(slug(&label.replace("%20", " ")))
}

/// Returns the name of the package that `lead` ends with, as in `npx kit@` or `pip install kit==`.
fn pinned_name(lead: &str) -> Option<String> {
    let rest = lead.strip_suffix('@').or_else(|| lead.strip_suffix("=="))?;
    let mut names = rest.rsplit(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    names.next().map(slug)
}

#[cfg(test)]
mod tests {
    use super::super::mentions::sample;
    use super::*;
    use crate::analysis::versions::declarations;
    use crate::fs::path::RepoPath;

    const BADGE: &str = "![Version 1.2.0](https://img.shields.io/badge/Version-v1.2.0-blue)";

    #[test]
    fn a_line_says_whose_version_it_states() {
        let manifest = r#"{"name": "my-kit", "version": "1.3.0"}"#;
        let source = &declarations(&RepoPath::new("package.json"), manifest)[0];

        for (line, expected) in [
            (BADGE, Some(Label::Current)),
            ("**Current version:** `1.2.0`", Some(Label::Current)),
            ("The latest My Kit release is v1.2.0.", Some(Label::Current)),
            ("| Version | 1.2.0 |", Some(Label::Own)),
            ("npx @shop/my-kit@1.2.0 init", Some(Label::Own)),
            ("npx not-my-kit@1.2.0", None),
            ("![](https://img.shields.io/badge/node-1.2.0-blue)", None),
            ("The latest Node version is 1.2.0.", None),
        ] {
            assert_eq!(label_of(&sample(line), source), expected, "{line}");
        }
    }

    #[test]
    fn a_date_or_a_description_belongs_to_the_old_release() {
        assert!(states_only_version(&sample(BADGE)));
        assert!(states_only_version(&sample("Latest release: **1.2.0**.")));
        assert!(!states_only_version(&sample(
            "Latest release: 1.2.0, with tabs"
        )));
        assert!(!states_only_version(&sample(
            "2026-03-01, latest release: 1.2.0"
        )));
    }
}
