//! Reads the head and the directives of one Go file.

use crate::analysis::imports::parsing::{Written, line_end};
use crate::text::lines_containing;

/// A `Source` is what one Go file says, before any path is resolved.
#[derive(Default)]
pub struct Source {
    pub package: String,
    pub imports: Vec<Written>,
    /// These are the patterns of `//go:embed`.
    pub embedded: Vec<Written>,
    /// These are the words of `//go:generate`.
    pub generator_words: Vec<Written>,
    /// Something follows the imports, so the file is more than its package's documentation.
    pub has_declarations: bool,
    pub has_main: bool,
    /// A constraint such as `//go:build ignore` keeps the file out of its package.
    pub is_left_out: bool,
}

impl Source {
    /// Reads `text`, which need not be valid Go.
    pub fn parse(text: &str) -> Self {
        let mut source = Self::default();
        source.read_head(text);
        source.has_main = source.package == "main" && text.contains("\nfunc main(");

        for (offset, line) in lines_containing(text, "//go:") {
            if !line.trim_start().starts_with("//go:") {
                continue;
            }
            let mut words = arguments(line.trim_start(), offset).into_iter();
            match words.next().as_ref().map(|word| word.text.as_str()) {
                Some("//go:embed") => source.embedded.extend(words),
                Some("//go:generate") => source.generator_words.extend(words),
                Some("//go:build") => {
                    source.is_left_out |=
                        words.any(|tag| tag.text == "ignore" || tag.text == "tools");
                }
                _ => {}
            }
        }
        source.is_left_out |= text.starts_with("// +build ignore");
        source
    }

    /// Reads the package's name and the imports, which Go puts before all else.
    fn read_head(&mut self, text: &str) {
        let mut previous_word = "";
        let mut at = 0;
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            if rest.starts_with("//") {
                at = line_end(text, at);
            } else if let Some(comment) = rest.strip_prefix("/*") {
                at += comment
                    .find("*/")
                    .map_or(rest.len(), |length| length + "/**/".len());
            } else if first == '"' || first == '`' {
                let Some((path, _)) = rest[1..].split_once(first) else {
                    return;
                };
                self.imports.push(Written::new(path, at + 1));
                at += path.len() + 2;
            } else if first.is_alphabetic() {
                let word = rest
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .next()
                    .unwrap_or(rest);
                if ["func", "type", "var", "const"].contains(&word) {
                    self.has_declarations = true;
                    return;
                }
                if previous_word == "package" {
                    word.clone_into(&mut self.package);
                }
                previous_word = word;
                at += word.len();
            } else {
                at += first.len_utf8();
            }
        }
    }
}

/// Splits a directive, which starts at the byte `start`, at the spaces outside its quotes.
fn arguments(directive: &str, mut start: usize) -> Vec<Written> {
    let mut is_quoted = false;
    let is_separator = |character: char| {
        is_quoted ^= character == '"' || character == '`';
        character.is_ascii_whitespace() && !is_quoted
    };

    let mut words = Vec::new();
    for word in directive.split(is_separator) {
        if !word.is_empty() {
            words.push(Written::new(word.trim_matches(['"', '`']), start));
        }
        start += word.len() + 1;
    }
    words
}
