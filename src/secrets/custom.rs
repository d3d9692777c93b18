//! Patterns that a repository adds in `steward.toml`.

use std::ops::Deref;
use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_syntax::ParserBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::randomness::entropy;
use super::{Scan, Secret};

/// A user's regular expression. A mistake is found as the file is read, so that the error names its line.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Pattern {
    source: String,
    compiled: OnceLock<Regex>,
}

/// With no counted repetition, an expression this short cannot pass the size limit.
const SURELY_SMALL: usize = 120;

/// Unicode classes make a counted repetition hundreds of times slower to compile, so they are for patterns that ask.
fn wants_unicode(source: &str) -> bool {
    !source.is_ascii() || source.contains("\\p") || source.contains("\\P")
}

fn compile(source: &str) -> Result<Regex, regex::Error> {
    RegexBuilder::new(source)
        .unicode(wants_unicode(source))
        .multi_line(true)
        .crlf(true)
        .build()
}

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        // Most runs have no finding to hold an allowance against, so compiling can wait.
        let parses = || {
            ParserBuilder::new()
                .utf8(false)
                .unicode(wants_unicode(&source))
                .build()
                .parse(&source)
                .is_ok()
        };
        if source.len() <= SURELY_SMALL && !source.contains('{') && parses() {
            return Ok(Self {
                source,
                compiled: OnceLock::new(),
            });
        }
        let compiled = compile(&source).map_err(|error| {
            let reason = error.to_string();
            format!(
                "this is not a regular expression: {}",
                reason
                    .lines()
                    .last()
                    .unwrap_or("")
                    .trim_start_matches("error: ")
            )
        })?;
        Ok(Self {
            source,
            compiled: compiled.into(),
        })
    }
}

impl Pattern {
    pub fn as_str(&self) -> &str {
        &self.source
    }
}

impl Deref for Pattern {
    type Target = Regex;

    fn deref(&self) -> &Regex {
        self.compiled
            .get_or_init(|| compile(&self.source).expect("it parsed, and is small"))
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct CustomPattern {
    /// Its code is `secrets/KIND`.
    pub kind: String,
    /// What a secret looks like.
    regex: Pattern,
    /// The group that is the secret. By default the first that matched, or else the whole match.
    group: Option<usize>,
    /// One of these must be in the file, in any letter case.
    #[serde(default)]
    keywords: Vec<String>,
    /// The files to search. By default, every file and message.
    path_regex: Option<Pattern>,
    /// The secret must have more bits a character than this.
    entropy: Option<f64>,
}

impl CustomPattern {
    pub fn fault(&self) -> Option<&'static str> {
        if self.kind.is_empty()
            || !self
                .kind
                .bytes()
                .all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b'.'))
        {
            Some(
                "a pattern's `kind` is lower-case letters, digits and dashes, such as \"acme-token\"",
            )
        } else if self.regex.is_match(b"") {
            Some(
                "this pattern's `regex` matches empty text, and so every file; make part of it required",
            )
        } else {
            self.group
                .filter(|&group| group >= self.regex.captures_len())
                .map(|_| "this pattern's `regex` has no such `group`")
        }
    }
}

pub fn find(scan: &mut Scan<'_>) {
    let (text, path) = (scan.text, scan.source.path);
    for pattern in scan.source.custom {
        if pattern
            .path_regex
            .as_ref()
            .is_some_and(|only| !path.is_some_and(|path| only.is_match(path.bytes())))
        {
            continue;
        }
        let mut matches = pattern.regex.captures_iter(text).peekable();
        let keywords = || {
            pattern
                .keywords
                .iter()
                .map(|word| word.to_lowercase())
                .collect::<Vec<_>>()
        };
        if matches.peek().is_none()
            || !(pattern.keywords.is_empty() || scan.mentions(0..text.len(), &keywords()))
        {
            continue;
        }
        for groups in matches {
            let chosen = match pattern.group {
                Some(group) => groups.get(group),
                None => groups
                    .iter()
                    .skip(1)
                    .flatten()
                    .find(|group| !group.is_empty())
                    .or(groups.get(0)),
            };
            if let Some(value) = chosen.filter(|value| {
                !value.is_empty()
                    && pattern
                        .entropy
                        .is_none_or(|least| entropy(value.as_bytes()) > least)
            }) {
                scan.report(Secret::new(
                    &pattern.kind,
                    &format!("match of the pattern {}", pattern.kind),
                    text,
                    value.range(),
                ));
            }
        }
    }
}
