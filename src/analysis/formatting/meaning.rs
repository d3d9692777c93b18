//! This module reduces a Markdown file to what it says, without the layout that a formatter chooses.

use std::collections::BTreeMap;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use serde_json::Value;

use super::samples::meaning_of_code;
use crate::analysis::frontmatter::{self, Document};
use crate::analysis::markdown::has_too_much_markup;
use crate::text;

/// Chinese and Japanese start here. They have no spaces, so a formatter may break a line anywhere.
const FIRST_UNSPACED_LETTER: char = '\u{2e80}';

/// Returns whether two Markdown files, with any frontmatter, differ only in their layout.
pub fn has_same_meaning(one: &str, other: &str) -> bool {
    one == other || meaning(one) == meaning(other)
}

/// Returns a digest that is equal for texts with the same meaning. It may change between releases.
pub fn digest_of_meaning(markdown: &str) -> String {
    text::digest(meaning(markdown))
}

fn meaning(markdown: &str) -> Vec<String> {
    let markdown = markdown.replace("\r\n", "\n");
    let document = Document::new(&markdown);

    let mut parts = meaning_of_frontmatter(&document, frontmatter::header(&markdown));
    if has_too_much_markup(document.body) {
        parts.push(document.body.trim().to_owned());
    } else {
        parts.extend(Reader::default().read(document.body));
    }
    parts
}

/// Returns each key with its value, and then the comments, in no particular order.
fn meaning_of_frontmatter(document: &Document<'_>, header: &str) -> Vec<String> {
    let lines: Vec<&str> = header.lines().map(str::trim).collect();
    let keys: Vec<_> = document.keys().collect();

    let mut parts = Vec::new();
    for (index, key) in keys.iter().enumerate() {
        // Some hosts take values that are not YAML, and a formatter leaves those alone.
        let end = keys.get(index + 1).map_or(lines.len(), |next| next.line);
        let as_written = lines.get(key.line - 1..end.saturating_sub(1));

        parts.push(match document.read_key::<Value>(key.name) {
            Ok(Some(value)) => value.to_string(),
            _ => collapsed(&as_written.unwrap_or_default().join(" ")),
        });
    }

    // A host reads no frontmatter that starts after a blank line.
    if header.starts_with(char::is_whitespace) {
        parts.push("late".to_owned());
    }
    let comments = lines.iter().filter(|line| line.starts_with('#'));
    parts.extend(comments.map(|&line| line.to_owned()));
    parts.sort();
    parts
}

/// A `Reader` turns the parser's events into parts: the edges of blocks, and the words between them.
#[derive(Default)]
struct Reader {
    parts: Vec<String>,
    /// This is the text since the last edge. A NUL, which Markdown cannot hold, precedes its markup.
    words: String,
    /// This is the language of the block of code that is being read.
    language: String,
    /// This is true if the text is itself a sample of Markdown. Samples inside that are not parsed.
    is_in_sample: bool,
}

impl Reader {
    fn read(mut self, body: &str) -> Vec<String> {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS;

        let mut events = Parser::new_ext(body, options);
        for event in events.by_ref() {
            self.add(event);
        }
        self.end_words();

        // A definition that no link uses makes no event, but an agent reads it all the same.
        let mut definitions = BTreeMap::new();
        for (label, definition) in events.reference_definitions().iter() {
            let title = collapsed(definition.title.as_deref().unwrap_or_default());
            definitions.insert(collapsed(label).to_lowercase(), (&*definition.dest, title));
        }
        self.parts.push(format!("{definitions:?}"));
        self.parts
    }

    fn add(&mut self, event: Event<'_>) {
        match event {
            Event::Text(words) | Event::Html(words) | Event::InlineHtml(words) => {
                self.words += &words;
            }
            Event::SoftBreak => self.words.push(' '),
            Event::Code(code) => self.add_markup(&format!("`{code}`")),
            Event::Start(tag) => self.start(&tag),
            Event::End(tag) => self.end(tag),
            Event::Rule => self.add_edge("rule".to_owned()),
            other => self.add_markup(&format!("{other:?}")),
        }
    }

    fn start(&mut self, tag: &Tag<'_>) {
        match tag {
            // A list's items are paragraphs only if there are blank lines between them.
            Tag::Paragraph => self.end_words(),
            Tag::Emphasis | Tag::Strong | Tag::Strikethrough => {
                self.add_markup(&format!("{tag:?}"));
            }
            Tag::Link {
                dest_url, title, ..
            }
            | Tag::Image {
                dest_url, title, ..
            } => {
                self.add_markup(&format!("{:?} {dest_url} {title}", tag.to_end()));
            }
            Tag::CodeBlock(kind) => {
                self.language = match kind {
                    CodeBlockKind::Fenced(info) => collapsed(info),
                    CodeBlockKind::Indented => String::new(),
                };
                self.add_edge(format!("code {}", self.language));
            }
            _ => self.add_edge(format!("{tag:?}")),
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph => self.end_words(),
            TagEnd::Emphasis
            | TagEnd::Strong
            | TagEnd::Strikethrough
            | TagEnd::Link
            | TagEnd::Image => {
                self.add_markup("end");
            }
            TagEnd::CodeBlock => {
                let code = std::mem::take(&mut self.words);
                self.add_code(&code);
            }
            _ => self.add_edge(format!("end {tag:?}")),
        }
    }

    fn add_code(&mut self, code: &str) {
        if self.is_in_sample || !matches!(self.language.as_str(), "markdown" | "md") {
            self.parts.push(meaning_of_code(&self.language, code));
            return;
        }

        let reader = Self {
            is_in_sample: true,
            ..Self::default()
        };
        self.parts.push(text::digest(reader.read(code)));
    }

    fn add_markup(&mut self, markup: &str) {
        self.words += &format!("\0{markup}\0");
    }

    fn add_edge(&mut self, edge: String) {
        self.end_words();
        self.parts.push(edge + "\0");
    }

    fn end_words(&mut self) {
        let words = collapsed(&std::mem::take(&mut self.words));
        if !words.is_empty() {
            self.parts.push(words);
        }
    }
}

/// Returns `words` with one space between each two, wherever their lines were broken.
fn collapsed(words: &str) -> String {
    let is_unspaced = |letter: char| letter >= FIRST_UNSPACED_LETTER;

    let mut joined = String::new();
    for word in words.split_ascii_whitespace() {
        if !joined.is_empty() && !joined.ends_with(is_unspaced) && !word.starts_with(is_unspaced) {
            joined.push(' ');
        }
        joined += word;
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_formatter_changes_is_no_difference() {
        for (one, other) in [
            ("One two\nthree.", "\nOne\r\ntwo   three.\r\n\r\n"),
            ("*a* __b__ a_b \\* &amp;", "_a_ **b** a\\_b * &"),
            ("Title\n===\ntext\n***", "# Title\n\ntext\n\n---\n"),
            ("* a\n    * b\n* c", "-   a\n\n\t-   b\n\n-   c"),
            ("1. a\n1. b", "1) a\n2) b"),
            (
                "a|b\n-|-\nc|d",
                "| a   | b   |\n| --- | --- |\n| c   | d   |",
            ),
            ("`git\npush` [a](<b> 'c')", "`git push` [a](b \"c\")"),
            ("    code\n", "~~~\ncode\n~~~"),
            ("```json\n{\"a\":[1]}\n```", "```json\n{ \"a\": [1] }\n```"),
            ("```yaml\na:   'b'\n```", "```yaml\na: \"b\"\n```"),
            ("```md\n# a\n* b\n```", "```md\n# a\n\n- b\n```"),
            ("日本語の\n文です", "日本語の文です"),
            (
                "---\na: 'b c'\nd: [e]\n---\nf",
                "---\nd:\n    - \"e\"\na: b\n  c\n---\n\nf",
            ),
            (
                "---\na: \"b\"\nglobs: **/*.ts\n---\n",
                "---\na: 'b'\nglobs: **/*.ts\n---\n",
            ),
        ] {
            assert!(
                has_same_meaning(one, other),
                "{one:?}: {:?}",
                meaning(other)
            );
        }
    }

    #[test]
    fn an_edit_is_a_difference() {
        for (one, other) in [
            ("Do it.", "Do not do it."),
            ("a b", "ab"),
            ("a b", "a\n\nb"),
            ("a", "*a*"),
            ("*a* b", "*a b*"),
            ("a", "`a`"),
            ("# a", "## a"),
            ("- a\n- b", "- b\n- a"),
            ("- a\n- b", "- a\n  - b"),
            ("- a", "1. a"),
            ("- [ ] a", "- [x] a"),
            ("[a](b)", "[a](c)"),
            ("a", "a\n\n<!-- b -->"),
            ("a", "a\n\n[b]: c"),
            ("```py\nif a:\n  b\n```", "```py\nif a:\nb\n```"),
            ("```md\na\n```", "```md\nb\n```"),
            ("```json\n[1]\n```", "```json\n[2]\n```"),
            ("```yaml\na: 1\n```", "```yaml\na: 1 # b\n```"),
            ("---\na: b\n---\n", "---\nc: b\n---\n"),
            ("---\na: b\n---\n", "---\na: b\nc: d\n---\n"),
            ("---\na: b\n---\n", "---\n# c\na: b\n---\n"),
            ("---\na: b\n---\n", "\n---\na: b\n---\n"),
            ("---\na: true\n---\n", "---\na: 'true'\n---\n"),
            ("---\nglobs: *.ts\n---\n", "---\nglobs: *.js\n---\n"),
        ] {
            assert!(!has_same_meaning(one, other), "{one:?} and {other:?}");
        }
    }
}
