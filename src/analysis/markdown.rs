//! A Markdown page's structure, as places in its text. This is the only place that names pulldown-cmark.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

/// A paragraph above a row of dashes is a heading too, and no more of it than this is kept.
const LONGEST_HEADING: usize = 1000;

/// The parser keeps about a hundred bytes for each.
const MOST_MARKS: usize = 500_000;

pub fn has_too_much_markup(text: &str) -> bool {
    text.len() > MOST_MARKS
        && text
            .bytes()
            .filter(|byte| b"\n[]*_<>|`&\\".contains(byte))
            .count()
            > MOST_MARKS
}

pub struct Heading {
    pub level: usize,
    /// Without its markup.
    pub text: String,
    pub span: Range<usize>,
    /// The index of the heading that it is under.
    parent: Option<usize>,
}

pub struct Link {
    pub target: String,
    /// Where the target is written, or else where the link starts.
    pub at: usize,
}

pub struct Fence {
    pub span: Range<usize>,
    pub language: String,
}

/// A table, or a list that is in no other.
pub struct Listing {
    /// A table's first heading.
    pub column: Option<String>,
    pub entries: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Page {
    pub text: Arc<str>,
    line_starts: Vec<usize>,
    /// It is past a limit, so nothing is known of its structure.
    pub is_unread: bool,
    pub headings: Vec<Heading>,
    pub links: Vec<Link>,
    /// Inline code, with its backticks.
    pub code: Vec<Range<usize>>,
    pub fences: Vec<Fence>,
    pub listings: Vec<Listing>,
    /// What HTML's `id` and `name` attributes hold.
    pub ids: Vec<String>,
    /// What a link's `#` may name, once a check has worked that out.
    pub anchors: OnceLock<HashSet<String>>,
    /// Whether a site generator adds headings to it, likewise.
    pub is_generated: OnceLock<bool>,
}

/// The values of `name="…"` in `html`, each with its offset.
fn attributes<'h>(html: &'h str, name: &'h str) -> impl Iterator<Item = (usize, &'h str)> {
    html.match_indices(name)
        .filter(|(at, _)| html[..*at].ends_with(char::is_whitespace))
        .filter_map(|(at, _)| {
            let rest = html[at + name.len()..].strip_prefix('=')?;
            let quote = rest
                .chars()
                .next()
                .filter(|quote| matches!(quote, '"' | '\''))?;
            Some((at + name.len() + 2, rest[1..].split(quote).next()?))
        })
}

impl Page {
    /// Text with no markup to read.
    pub fn plain(text: Arc<str>) -> Self {
        let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        Self {
            line_starts: [0].into_iter().chain(starts).collect(),
            text,
            ..Self::default()
        }
    }

    /// `text` is None for a file that is too large.
    pub fn within_limits(text: Option<Arc<str>>) -> Self {
        match text {
            Some(text) if !has_too_much_markup(&text) => Self::parse(text),
            text => Self {
                is_unread: true,
                ..Self::plain(text.unwrap_or_default())
            },
        }
    }

    pub fn parse(text: Arc<str>) -> Self {
        let mut page = Self::plain(text.clone());
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
            | Options::ENABLE_FOOTNOTES;
        let mut events = Parser::new_ext(&text, options).into_offset_iter();
        let (mut is_in_heading, mut depth) = (false, 0);
        for (event, span) in events.by_ref() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => {
                    let level = level as usize;
                    let mut above =
                        std::iter::successors(page.headings.len().checked_sub(1), |&at| {
                            page.headings[at].parent
                        });
                    let parent = above.find(|&at| page.headings[at].level < level);
                    page.headings.push(Heading {
                        level,
                        text: String::new(),
                        span,
                        parent,
                    });
                    is_in_heading = true;
                }
                Event::End(TagEnd::Heading(_)) => is_in_heading = false,
                Event::Text(words) | Event::Code(words) if is_in_heading => {
                    if let Some(Heading { text, .. }) = page.headings.last_mut() {
                        *text += &words[..words.floor_char_boundary(LONGEST_HEADING - text.len())];
                    }
                }
                Event::Code(_) => page.code.push(span),
                Event::Start(
                    Tag::Link {
                        link_type: LinkType::Inline,
                        dest_url,
                        ..
                    }
                    | Tag::Image {
                        link_type: LinkType::Inline,
                        dest_url,
                        ..
                    },
                ) => page.add_link(&dest_url, span),
                Event::Start(Tag::CodeBlock(kind)) => {
                    let info = if let CodeBlockKind::Fenced(info) = &kind {
                        &**info
                    } else {
                        ""
                    };
                    page.fences.push(Fence {
                        span,
                        language: info.split([' ', ',']).next().unwrap_or("").to_lowercase(),
                    });
                }
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => page.add_html(span),
                Event::Start(Tag::Table(_) | Tag::List(_)) => {
                    page.listings.extend((depth == 0).then(|| Listing {
                        column: None,
                        entries: Vec::new(),
                    }));
                    depth += 1;
                }
                Event::End(TagEnd::Table | TagEnd::List(_)) => depth -= 1,
                Event::Start(Tag::TableHead) if depth == 1 => {
                    let first = text[span]
                        .trim_start_matches(['|', ' '])
                        .split('|')
                        .next()
                        .map(|cell| cell.trim().to_owned());
                    page.listings
                        .last_mut()
                        .into_iter()
                        .for_each(|table| table.column = first.clone());
                }
                Event::Start(Tag::TableRow | Tag::Item) if depth == 1 => {
                    page.listings
                        .last_mut()
                        .into_iter()
                        .for_each(|listing| listing.entries.push(span.clone()));
                }
                _ => {}
            }
        }
        // `[//]: # (a comment)` and `[note]: some words` are definitions to the parser alone.
        for (_, definition) in events
            .reference_definitions()
            .iter()
            .filter(|(_, found)| found.dest.contains(['/', '.']))
        {
            page.add_link(&definition.dest, definition.span.clone());
        }
        page.links.sort_by_key(|link| link.at);
        page
    }

    fn add_link(&mut self, target: &str, span: Range<usize>) {
        let written = &self.text[span.clone()];
        let after_label = written
            .rfind("](")
            .or_else(|| written.find("]:"))
            .unwrap_or(0);
        let at = span.start
            + written[after_label..]
                .find(target)
                .map_or(0, |at| after_label + at);
        self.links.push(Link {
            target: target.to_owned(),
            at,
        });
    }

    fn add_html(&mut self, span: Range<usize>) {
        let html = &self.text[span.clone()];
        if !html.trim_start().starts_with("<!--") {
            let targets = attributes(html, "href").chain(attributes(html, "src"));
            self.links.extend(targets.map(|(at, target)| Link {
                target: target.to_owned(),
                at: span.start + at,
            }));
            self.ids.extend(
                attributes(html, "id")
                    .chain(attributes(html, "name"))
                    .map(|(_, id)| id.to_owned()),
            );
        }
    }

    /// The number of the line that holds `offset`, and that line's span less its ending.
    pub fn line_at(&self, offset: usize) -> (usize, Range<usize>) {
        let number = self.line_starts.partition_point(|&start| start <= offset);
        let (start, end) = (
            self.line_starts[number - 1],
            self.line_starts
                .get(number)
                .copied()
                .unwrap_or(self.text.len()),
        );
        (
            number,
            start..start + self.text[start..end].trim_end_matches(['\r', '\n']).len(),
        )
    }

    pub fn line(&self, offset: usize) -> &str {
        &self.text[self.line_at(offset).1]
    }

    /// Each line with its offset.
    pub fn lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.line_starts.iter().copied().zip(self.text.lines())
    }

    pub fn lines_in(&self, span: &Range<usize>) -> impl Iterator<Item = (usize, &str)> {
        let starts = &self.line_starts[self.line_at(span.start).0 - 1..];
        starts
            .iter()
            .take_while(|start| **start < span.end)
            .map(|&start| (start, self.line(start)))
    }

    pub fn fence_at(&self, offset: usize) -> Option<&Fence> {
        let before = &self.fences[..self
            .fences
            .partition_point(|fence| fence.span.start <= offset)];
        before.last().filter(|fence| fence.span.contains(&offset))
    }

    pub fn code_at(&self, offset: usize) -> Option<&Range<usize>> {
        self.code[..self.code.partition_point(|span| span.start <= offset)]
            .last()
            .filter(|span| span.contains(&offset))
    }

    /// The headings that `offset` is under or in, the innermost first.
    pub fn headings_at(&self, offset: usize) -> impl Iterator<Item = &Heading> {
        let last = self
            .headings
            .partition_point(|heading| heading.span.start <= offset)
            .checked_sub(1);
        std::iter::successors(last, |&at| self.headings[at].parent).map(|at| &self.headings[at])
    }

    /// From the heading at `index` to the next that is no deeper.
    pub fn section(&self, index: usize) -> Range<usize> {
        let heading = &self.headings[index];
        let next = self.headings[index + 1..]
            .iter()
            .find(|next| next.level <= heading.level);
        heading.span.start..next.map_or(self.text.len(), |next| next.span.start)
    }
}
