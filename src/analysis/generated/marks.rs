//! This module finds the marks by which a file says that it, or a region of it, is generated.

use std::ops::Range;

use super::notices::{self, Comment};
use super::wording::{self, Extent};
use crate::analysis::conventions::{self, WORDS, slug, words};
use crate::analysis::frontmatter;
use crate::analysis::markdown::MarkdownPage;
use crate::fs::path::RepoPath;
use crate::text::{MAX_LINE_LENGTH, path_like_words};

/// A header is among this many lines at the top of a file, not counting blank ones.
const HEADER_LINES: usize = 10;

/// A footer is among this many lines at the end of a file.
const FOOTER_LINES: usize = 3;

/// The marker that opens a region is looked for among this many comments before its end.
const MAX_OPEN_COMMENTS: usize = 100;

/// No more marks of one file are read, because each may cost a search of the scripts.
const MAX_MARKS: usize = 1000;

const STARTS: [&str; 3] = ["begin", "beginning", "start"];
const ENDS: [&str; 2] = ["end", "stop"];

/// A `Mark` is a notice, or a pair of markers.
pub struct Mark {
    /// The mark is about these bytes. With `None`, it is about the whole file.
    pub region: Option<Range<usize>>,
    /// This says whether it says that they are generated. A bare pair of markers does not.
    pub is_explicit: bool,
    /// This is the text of the notice, or of the marker that opens the region.
    pub marker: String,
    /// This is all that the mark says, which may name the generator.
    pub words: String,
}

impl Mark {
    fn notice(text: &str, region: Option<Range<usize>>) -> Self {
        Self {
            region,
            is_explicit: true,
            marker: text.to_owned(),
            words: text.to_owned(),
        }
    }
}

/// Returns the marks of the file at `path`.
pub fn find(path: &RepoPath, page: &MarkdownPage) -> Vec<Mark> {
    let comments = notices::comments(path, page);
    let layout = Layout::of(page);

    let mut marks = Vec::new();
    let mut is_in_pair = vec![false; comments.len()];
    for pair in find_pairs(page, &comments).into_iter().take(MAX_MARKS) {
        marks.push(mark_of_pair(&comments, &pair));
        is_in_pair[pair.first..=pair.closing].fill(true);
    }

    for (comment, is_in_pair) in comments.iter().zip(is_in_pair) {
        if !is_in_pair
            && marks.len() < MAX_MARKS
            && let Some(extent) = extent_of_comment(path, comment)
        {
            let region = layout.reach(page, &comment.span, extent);
            marks.push(Mark::notice(comment.text, region));
        }
    }
    if conventions::is_markdown(path) {
        add_prose_notices(path, page, &layout, &mut marks);
    }
    for (key, value) in notices::keys(path, &page.text) {
        marks.extend(mark_of_key(&key, &value));
    }

    add_header_to_notices(&comments, &layout, &mut marks);
    marks
}

/// Returns how much of the file at `path` is generated, if `comment` says that any of it is.
fn extent_of_comment(path: &RepoPath, comment: &Comment<'_>) -> Option<Extent> {
    let text = with_this_file(comment.text, path);
    if comment.span.start > 0 || text != comment.text {
        return wording::of_comment(&text);
    }

    // A header is copied along with its page, so the name that it gives may be the original's.
    let mut paths = path_like_words(&text).map(|(_, word)| RepoPath::new(word));
    match paths.find(conventions::is_markdown) {
        Some(original) => wording::of_comment(&with_this_file(&text, &original)),
        None => wording::of_comment(&text),
    }
}

/// Returns `text` with "this file" in place of each mention of the file at `path`.
fn with_this_file(text: &str, path: &RepoPath) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for (at, word) in path_like_words(text) {
        if at >= copied && path.ends_with(&word.trim_start_matches("./").to_ascii_lowercase()) {
            result += text[copied..at].trim_end_matches('`');
            result += "this file";
            copied = at + word.len();
            copied += usize::from(text[copied..].starts_with('`'));
        }
    }
    result + &text[copied..]
}

/// A `Layout` says where a file's header ends, and where its footer starts.
struct Layout {
    header_end: usize,
    footer_start: usize,
}

impl Layout {
    fn of(page: &MarkdownPage) -> Self {
        let body_start = frontmatter::header(&page.text).len();
        let starts: Vec<usize> = page
            .lines()
            .filter(|(start, line)| *start >= body_start && !line.trim().is_empty())
            .map(|(start, _)| start)
            .collect();

        // The header also ends where the page's second heading starts.
        let after_header = starts.get(HEADER_LINES).copied().unwrap_or(page.text.len());
        let second_heading = page.headings.get(1).map(|heading| heading.span.start);
        let footer = starts.get(starts.len().saturating_sub(FOOTER_LINES));
        Self {
            header_end: after_header.min(second_heading.unwrap_or(usize::MAX)),
            footer_start: footer.copied().unwrap_or_default(),
        }
    }

    fn is_at_edge(&self, offset: usize) -> bool {
        offset < self.header_end || offset >= self.footer_start
    }

    /// Returns the region that the notice at `span` speaks for, or `None` for the whole file.
    fn reach(
        &self,
        page: &MarkdownPage,
        span: &Range<usize>,
        extent: Extent,
    ) -> Option<Range<usize>> {
        let is_last = page.text[span.end..].trim().is_empty();
        let is_whole_file = match extent {
            Extent::File => self.is_at_edge(span.start),
            Extent::Unstated => span.start < self.header_end || is_last,
            Extent::Part => false,
        };
        if is_whole_file {
            return None;
        }
        if page.text[span.clone()]
            .to_lowercase()
            .contains("below this")
        {
            return Some(span.start..page.text.len());
        }
        Some(span.start..end_of_section_after(page, span.end))
    }
}

/// Returns the last byte of the section that starts after `offset`, or else of the one it is in.
fn end_of_section_after(page: &MarkdownPage, offset: usize) -> usize {
    let next = page
        .headings
        .partition_point(|heading| heading.span.start < offset);
    let Some(heading) = page.headings.get(next) else {
        return page.text.len();
    };

    if page.text[offset..heading.span.start].trim().is_empty() {
        page.section(next).end - 1
    } else {
        heading.span.start - 1
    }
}

/// A `Pair` is two markers, given as indexes of comments.
struct Pair {
    /// This is a notice just above the opening marker, or else that marker itself.
    first: usize,
    opening: usize,
    closing: usize,
}

fn find_pairs(page: &MarkdownPage, comments: &[Comment<'_>]) -> Vec<Pair> {
    let mut pairs = Vec::new();
    let mut open: Vec<(usize, String)> = Vec::new();

    for (closing, comment) in comments.iter().enumerate() {
        let Some(name) = name_of_closing(comment.text) else {
            open.push((closing, name_of_marker(comment.text)));
            continue;
        };

        let nearest = || open.iter().enumerate().rev().take(MAX_OPEN_COMMENTS);
        let by_name = nearest().find(|(_, (_, other))| is_same_name(&name, other));
        let found = by_name.or_else(|| nearest().find(|(_, (at, _))| opens_region(&comments[*at])));
        let Some((depth, &(opening, _))) = found else {
            continue;
        };
        open.truncate(depth);

        if !is_stewards_own(comments[opening].text) {
            let first = notice_above(page, comments, opening).unwrap_or(opening);
            pairs.push(Pair {
                first,
                opening,
                closing,
            });
        }
    }
    pairs
}

/// Returns the comment that stands directly above the marker `opening`, if it is about its region.
fn notice_above(page: &MarkdownPage, comments: &[Comment<'_>], opening: usize) -> Option<usize> {
    let above = opening.checked_sub(1)?;
    let gap = page
        .text
        .get(comments[above].span.end..comments[opening].span.start)?;
    if !gap.trim().is_empty() || name_of_closing(comments[above].text).is_some() {
        return None;
    }

    // The first thing in a file is its header, unless it says otherwise.
    match wording::of_comment(comments[above].text)? {
        Extent::File => None,
        Extent::Unstated if comments[above].span.start == 0 => None,
        Extent::Unstated | Extent::Part => Some(above),
    }
}

fn mark_of_pair(comments: &[Comment<'_>], pair: &Pair) -> Mark {
    let opening = &comments[pair.opening];
    let mut words = opening.text.to_owned();
    let mut is_explicit = is_explicit_marker(opening.text);

    for index in [pair.first, pair.opening + 1] {
        let text = comments[index].text;
        if index != pair.opening && wording::of_comment(text).is_some() {
            is_explicit = true;
            words += &format!("\n{text}");
        }
    }

    Mark {
        region: Some(opening.span.start..comments[pair.closing].span.end),
        is_explicit,
        marker: opening.text.to_owned(),
        words,
    }
}

fn is_explicit_marker(text: &str) -> bool {
    WORDS.generated.markers.is_in(text)
        || wording::known_tool(text).is_some()
        || wording::of_comment(text).is_some()
}

/// Returns true for `BEGIN GENERATED` and cog's marker, whose end need not repeat their name.
fn opens_region(comment: &Comment<'_>) -> bool {
    let has_start = words(comment.text).any(|word| STARTS.contains(&word.as_str()));
    wording::known_tool(comment.text).is_some() || (has_start && is_explicit_marker(comment.text))
}

/// Returns the name in `END name`, `name:end`, `/name` or `namestop`, if `text` is such a marker.
fn name_of_closing(text: &str) -> Option<String> {
    let words: Vec<String> = words(text).collect();
    if let [only] = &words[..]
        && let Some(name) = only.strip_suffix("stop")
    {
        return Some(name.to_owned());
    }

    let is_end = |word: Option<&String>| word.is_some_and(|word| ENDS.contains(&word.as_str()));
    let is_closing = text.starts_with('/')
        || is_end(words.first())
        || is_end(words.last())
        || text.to_lowercase().contains(":end");
    if !is_closing {
        return None;
    }
    Some(name_of_marker(text))
}

/// Returns the words of a marker as a slug, without those that say which end it is.
fn name_of_marker(text: &str) -> String {
    let is_direction = |word: &str| STARTS.contains(&word) || ENDS.contains(&word) || word == "of";
    let name: Vec<String> = words(text).filter(|word| !is_direction(word)).collect();
    name.join("-")
}

/// An opening marker may go on with options or a warning, which the closing one lacks.
fn is_same_name(closing: &str, opening: &str) -> bool {
    let rest = opening.strip_prefix(closing);
    !closing.is_empty() && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
}

/// Steward itself keeps what is in a marked index and in `<!-- SKILL_COUNT -->`.
fn is_stewards_own(marker: &str) -> bool {
    let name = slug(marker);
    name.starts_with("steward-") || name.ends_with("-count")
}

fn add_prose_notices(path: &RepoPath, page: &MarkdownPage, layout: &Layout, marks: &mut Vec<Mark>) {
    let body_start = frontmatter::header(&page.text).len();
    for (start, line) in page.lines() {
        if marks.len() >= MAX_MARKS {
            return;
        }
        let is_prose = start >= body_start
            && line.len() < MAX_LINE_LENGTH
            && !line.contains("<!--")
            && !line.starts_with('|')
            && page
                .fence_at(start + line.len().saturating_sub(1))
                .is_none();
        if !is_prose {
            continue;
        }

        let Some(extent) = wording::of_prose(&with_this_file(line, path)) else {
            continue;
        };
        // Far from both ends of the page, such a line is more likely quoted from another file.
        if extent != Extent::Part && !layout.is_at_edge(start) {
            continue;
        }

        let is_in_pair = marks.iter().any(|mark| {
            mark.is_explicit
                && mark
                    .region
                    .as_ref()
                    .is_some_and(|region| region.contains(&start))
        });
        if !is_in_pair {
            let region = layout.reach(page, &(start..start + line.len()), extent);
            marks.push(Mark::notice(line, region));
        }
    }
}

/// Returns the mark that `generated: true`, `generator: docs.py` or a JSON `_comment` makes.
fn mark_of_key(key: &str, value: &str) -> Option<Mark> {
    let name = slug(key).replace('-', "");
    if WORDS.generated.keys.has(&name) {
        let words = match value {
            "false" | "no" | "null" => return None,
            "true" | "yes" => String::new(),
            _ if name.ends_with("by") || name == "generator" => format!("generated by {value}"),
            _ => format!("generated {value}"),
        };
        return Some(Mark::notice(&words, None));
    }

    // JSON has no comments, so it makes do with keys such as `//` and `_comment`.
    let is_comment = key.starts_with(['_', '$', '/']) || WORDS.generated.comment_keys.has(&name);
    if is_comment && wording::of_comment(value).is_some() {
        return Some(Mark::notice(value, None));
    }
    None
}

/// A header of several comments may name the generator in any of them.
fn add_header_to_notices(comments: &[Comment<'_>], layout: &Layout, marks: &mut [Mark]) {
    let header = comments
        .iter()
        .take_while(|comment| comment.span.start < layout.header_end);
    let mut all_words: Vec<String> = Vec::new();
    for mark in marks.iter().filter(|mark| mark.region.is_none()) {
        all_words.push(mark.words.clone());
    }
    all_words.extend(header.map(|comment| comment.text.to_owned()));

    if let Some(first) = marks.iter_mut().find(|mark| mark.region.is_none()) {
        first.words = all_words.join("\n");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the words among `one`, `two` and `three` that `text` says are generated.
    fn generated_words(name: &str, text: &str) -> Vec<&'static str> {
        let path = RepoPath::new(name);
        let page = if conventions::is_markdown(&path) {
            MarkdownPage::parse(text.into())
        } else {
            MarkdownPage::plain(text.into())
        };
        let marks = find(&path, &page);

        let mut words = vec!["one", "two", "three"];
        words.retain(|word| {
            let Some(offset) = text.find(word) else {
                return false;
            };
            let mut explicit = marks.iter().filter(|mark| mark.is_explicit);
            explicit.any(|mark| {
                mark.region
                    .as_ref()
                    .is_none_or(|span| span.contains(&offset))
            })
        });
        words
    }

    #[test]
    fn a_header_a_footer_or_a_key_speaks_for_the_whole_file() {
        for (name, text) in [
            (
                "a.md",
                "<!--\r\n  Generated by x.\r\n-->\r\n# A\r\none\r\n## B\r\ntwo",
            ),
            (
                "a.md",
                "# A\n\n> **Note:** This page is generated.\n\none\n## B\ntwo",
            ),
            (
                "a.md",
                "# A\none\n## B\ntwo\n\n*Auto-generated on Monday*\n",
            ),
            (
                "a.md",
                "<!-- a.md is generated from a.Rmd. Please edit that file -->\none two",
            ),
            (
                "a.md",
                "# A\n<!-- Do not edit `a.md` directly; edit a.tpl -->\none two",
            ),
            (
                "b.md",
                "<!-- Do not edit a.md directly; edit a.tpl -->\none two",
            ),
            (
                "a.md",
                "# A\n\n> Do not edit this file by hand.\n\none\n## B\ntwo",
            ),
            ("a.md", "---\ngenerated: true\n---\none two"),
            ("a.md", "---\n# @generated\ntitle: A\n---\none two"),
            ("a.md", "[//]: # (Generated by x)\n\none two"),
            ("a.mdx", "{/* DO NOT EDIT */}\n\none two"),
            ("a.sh", "#!/bin/sh\n# Code generated by x.\necho one two"),
            (
                "a.json",
                r#"{"a": "one two", "_comment": "Generated by x"}"#,
            ),
            ("a.json", r#"{"a": "one two", "_generated": {"by": "x"}}"#),
        ] {
            assert_eq!(generated_words(name, text), ["one", "two"], "{text}");
        }
    }

    #[test]
    fn markers_speak_only_for_what_is_between_them() {
        for (opening, closing) in [
            ("BEGIN GENERATED CATALOG", "END GENERATED CATALOG"),
            ("BEGIN GENERATED: catalog", "END"),
            (
                "START doctoc generated TOC -->\n<!-- DON'T EDIT",
                "END doctoc generated TOC",
            ),
            (
                "ALL-CONTRIBUTORS-LIST:START - Do not remove",
                "ALL-CONTRIBUTORS-LIST:END",
            ),
            ("BEGIN_TF_DOCS", "END_TF_DOCS"),
            ("[[[cog\nprint()\n]]]", "[[[end]]]"),
            ("toc", "tocstop"),
            ("AUTOGEN", "/AUTOGEN"),
            ("list:start -->\n<!-- Generated by x", "list:end"),
            ("Generated by x -->\n<!-- list:start", "list:end"),
        ] {
            let text = format!("one\n\n<!-- {opening} -->\ntwo\n<!-- {closing} -->\n\nthree\n");

            assert_eq!(generated_words("a.md", &text), ["two"], "{text}");
        }
    }

    #[test]
    fn a_notice_with_no_end_speaks_for_its_section() {
        for notice in [
            "## B\n<!-- Generated by x -->",
            "## B\nThis table is generated.",
            "<!-- This section is generated. -->\n## B",
        ] {
            let text = format!("# A\none\n\n{notice}\n\ntwo\n\n## C\nthree\n");

            assert_eq!(generated_words("a.md", &text), ["two"], "{text}");
        }
    }

    #[test]
    fn a_sample_a_plain_pair_and_stewards_own_markers_say_nothing() {
        for text in [
            "```\n<!-- Generated by x -->\n```\none",
            "Look for `<!-- BEGIN GENERATED -->` one `<!-- END GENERATED -->`.",
            "# Generated files\n\none",
            "# A\n<!-- b.md is generated from a.md -->\none",
            "# A\n\n> Do not edit b.md by hand.\n\none",
            "---\ngenerated: false\ndescription: Generated by x\n---\none",
            "<!-- prettier-ignore-start -->\none\n<!-- prettier-ignore-end -->",
            "<!-- steward:index skills generated -->\none\n<!-- /steward:index -->",
            "<!-- SKILL_COUNT -->one<!-- /SKILL_COUNT -->",
        ] {
            assert!(generated_words("a.md", text).is_empty(), "{text}");
        }
    }
}
