//! This module finds the parts of a file that speak about the file: its comments and its keys.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::Value;

use crate::analysis::markdown::MarkdownPage;
use crate::analysis::{conventions, frontmatter};
use crate::fs::path::RepoPath;

/// Each pair opens and closes a comment in Markdown or in MDX.
const PAGE_COMMENTS: [(&str, &str); 4] = [
    ("<!--", "-->"),
    ("{/*", "*/}"),
    ("[//]: #", "\n"),
    ("[comment]: #", "\n"),
];

/// A line of a script or of a settings file that starts with one of these is a comment.
const LINE_COMMENTS: [&str; 7] = ["#", "//", "/*", "::", "REM ", "rem ", "<!--"];

/// A `Comment` is a comment that is in effect, and not one that a sample of code shows.
pub struct Comment<'t> {
    /// The span includes the signs that open and close it.
    pub span: Range<usize>,
    /// This is the text between those signs.
    pub text: &'t str,
}

/// Returns the comments of the file at `path`, in order.
pub fn comments<'t>(path: &RepoPath, page: &'t MarkdownPage) -> Vec<Comment<'t>> {
    if !conventions::is_markdown(path) {
        return line_comments(&page.text);
    }

    let mut comments = line_comments(frontmatter::header(&page.text));
    for (opening, closing) in PAGE_COMMENTS {
        add_page_comments(page, opening, closing, &mut comments);
    }
    comments.sort_by_key(|comment| comment.span.start);
    comments
}

/// Returns the top-level keys of a JSON file or of a page's frontmatter, each with its value.
pub fn keys(path: &RepoPath, text: &str) -> Vec<(String, String)> {
    let mut keys = Vec::new();
    if path.lower_extension() == "json" {
        let object: BTreeMap<String, Value> = serde_json::from_str(text).unwrap_or_default();
        for (key, value) in object {
            let value = value.as_str().map_or_else(|| value.to_string(), Into::into);
            keys.push((key, value));
        }
        return keys;
    }

    for line in frontmatter::header(text).lines() {
        if let Some((key, value)) = line.split_once(':')
            && !key.starts_with([' ', '\t', '#'])
        {
            let value = value.trim().trim_matches(['"', '\'']);
            keys.push((key.to_owned(), value.to_owned()));
        }
    }
    keys
}

fn line_comments(text: &str) -> Vec<Comment<'_>> {
    let mut comments = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        if let Some(rest) = LINE_COMMENTS
            .iter()
            .find_map(|sign| code.strip_prefix(sign))
        {
            comments.push(Comment {
                span: start..start + line.trim_end().len(),
                text: rest.trim(),
            });
        }
        start += line.len();
    }
    comments
}

fn add_page_comments<'t>(
    page: &'t MarkdownPage,
    opening: &str,
    closing: &str,
    comments: &mut Vec<Comment<'t>>,
) {
    let mut read_to = 0;
    for (start, _) in page.text.match_indices(opening) {
        if start < read_to || page.fence_at(start).is_some() || page.code_at(start).is_some() {
            continue;
        }

        let text_start = start + opening.len();
        let Some(length) = page.text[text_start..].find(closing) else {
            return;
        };
        read_to = text_start + length + closing.trim_end().len();
        comments.push(Comment {
            span: start..read_to,
            text: page.text[text_start..text_start + length].trim(),
        });
    }
}
