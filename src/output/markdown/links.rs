//! This module makes the links to a repository's commits and lines.

use crate::output::markup::code_span;
use crate::reports::review_summary::ReviewPlace;
use crate::text::{self, shorten};

const MAX_LABEL_CHARS: usize = 200;
const MAX_LINKED_PATH_BYTES: usize = 800;
const SHORT_ID_LENGTH: usize = 10;

/// GitHub shows these files rendered, with no line numbers, unless it is asked for the source.
const RENDERED_EXTENSIONS: [&str; 12] = [
    "md", "mdx", "mdc", "markdown", "rst", "adoc", "asciidoc", "org", "csv", "tsv", "ipynb", "svg",
];

/// A `Linker` shows places as code, and links them if it knows the repository's address.
#[derive(Clone, Copy, Debug)]
pub struct Linker<'a> {
    web_url: Option<&'a str>,
    head: Option<&'a str>,
}

impl<'a> Linker<'a> {
    /// Makes a linker that shows a file as the commit `head` has it, unless a place names another.
    pub fn new(web_url: Option<&'a str>, head: Option<&'a str>) -> Self {
        let head = head.filter(|id| is_commit_id(id));
        Self { web_url, head }
    }

    /// Returns the commit that was checked.
    pub fn head(&self) -> Option<String> {
        self.head.map(|id| self.commit(id))
    }

    /// Returns the file and line of `place`, or else its commit.
    pub fn place(&self, place: &ReviewPlace) -> Option<String> {
        let commit = place.commit.as_deref().filter(|id| is_commit_id(id));
        let Some(path) = &place.path else {
            return commit.map(|id| self.commit(id));
        };

        let mut label = shorten(path, MAX_LABEL_CHARS);
        if let Some(line) = place.line {
            label += &format!(":{line}");
        }

        match commit.or(self.head) {
            Some(id) if is_linkable(path) => {
                Some(self.link(&label, &file_route(id, path, place.line)))
            }
            _ => Some(code_span(&label)),
        }
    }

    fn commit(&self, id: &str) -> String {
        self.link(&id[..SHORT_ID_LENGTH], &format!("commit/{id}"))
    }

    /// Returns `label` as code, linked to `route` below the repository if its address is known.
    fn link(&self, label: &str, route: &str) -> String {
        match self.web_url {
            Some(web_url) => format!("[{}]({web_url}/{route})", code_span(label)),
            None => code_span(label),
        }
    }
}

/// Returns whether `text` is a full SHA-1 or SHA-256 id.
fn is_commit_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Returns whether a link to `path` would be of a sensible length, and stay in the repository.
fn is_linkable(path: &str) -> bool {
    path.len() <= MAX_LINKED_PATH_BYTES && path.split('/').all(|name| name != "..")
}

fn file_route(commit: &str, path: &str, line: Option<usize>) -> String {
    let mut route = format!("blob/{commit}/{}", text::encode_url_path(path));

    if let Some(line) = line {
        let (_, extension) = path.rsplit_once('.').unwrap_or_default();
        if RENDERED_EXTENSIONS.contains(&extension.to_lowercase().as_str()) {
            route += "?plain=1";
        }
        route += &format!("#L{line}");
    }
    route
}
