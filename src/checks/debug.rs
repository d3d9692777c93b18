//! `debug`: debugging statements left in code.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use bstr::ByteSlice;
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::reading::{File, Hit, Reader};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::Config;
use crate::finding::{Code, codes};
use crate::finding::{Finding, Severity};
use crate::scope::{Reach, Step};

codes! {
    check = "debug";

    /// Code prints to the console.
    CONSOLE = Code::warning("debug/console");

    /// Code stops in a debugger.
    DEBUGGER = Code::warning("debug/debugger");

    /// Code dumps a value.
    DUMP = Code::warning("debug/dump");

    /// A test is focused, so that the others do not run.
    FOCUSED_TEST = Code::warning("debug/focused-test");
}

/// What the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::ChangedFiles,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};

/// A longer line was written by a bundler.
const LONGEST_LINE: usize = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Library {
    foreign_folders: Vec<String>,
    script_folders: Vec<String>,
    language: Vec<Language>,
}

#[derive(Deserialize)]
struct Language {
    extensions: Vec<String>,
    comments: Vec<String>,
    /// Strings that end with their line at the latest.
    quotes: Vec<String>,
    /// The openings and closings of comments and strings that may span lines.
    blocks: Vec<[String; 2]>,
    pattern: Vec<Pattern>,
}

#[derive(Deserialize)]
struct Pattern {
    kind: Kind,
    words: Vec<String>,
    regex: String,
    #[serde(default)]
    prints: bool,
    #[serde(skip)]
    compiled: OnceLock<Regex>,
}

/// The kinds of statement that `rules/debug.toml` may name.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Console,
    Debugger,
    Dump,
    FocusedTest,
}

impl Kind {
    fn code(self) -> Code {
        match self {
            Self::Console => CONSOLE,
            Self::Debugger => DEBUGGER,
            Self::Dump => DUMP,
            Self::FocusedTest => FOCUSED_TEST,
        }
    }
}

static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../rules/debug.toml"))
        .expect("the tests load the patterns")
});

impl Pattern {
    fn regex(&self) -> &Regex {
        let compile = || {
            RegexBuilder::new(&self.regex)
                .unicode(false)
                .multi_line(true)
                .crlf(true)
                .build()
        };
        self.compiled
            .get_or_init(|| compile().expect("the tests compile every pattern"))
    }
}

impl Language {
    /// The comments and strings of `text`, in order.
    fn inert(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut at = 0;
        while at < text.len() {
            let opens = |mark: &&String| text[at..].starts_with(mark.as_bytes());
            let (opening, closing, is_one_line) = if let Some([opening, closing]) =
                self.blocks.iter().find(|[opening, _]| opens(&opening))
            {
                (opening, closing.as_str(), false)
            } else if let Some(comment) = self.comments.iter().find(opens) {
                (comment, "\n", true)
            } else if let Some(quote) = self.quotes.iter().find(opens) {
                (quote, quote.as_str(), true)
            } else {
                at += 1;
                continue;
            };
            let mut end = at + opening.len();
            while end < text.len()
                && !text[end..].starts_with(closing.as_bytes())
                && !(is_one_line && text[end] == b'\n')
            {
                end += if text[end] == b'\\' && closing != "\n" {
                    2
                } else {
                    1
                };
            }
            spans.push(at..end);
            at = end + closing.len();
        }
        spans
    }
}

pub struct DebugCheck;

impl Check for DebugCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn warm_up(&self) {
        LazyLock::force(&LIBRARY);
    }

    fn reader(&self) -> Option<&dyn Reader> {
        Some(self)
    }
}

impl Reader for DebugCheck {
    fn reach(&self) -> Reach {
        Reach::Tip
    }

    fn read(&self, file: &File<'_>, _: &Config) -> Vec<Hit> {
        let (Some(path), text) = (file.path, file.text) else {
            return Vec::new();
        };
        let extension = path.lower_extension();
        let Some(language) = LIBRARY
            .language
            .iter()
            .find(|language| language.extensions.contains(&extension))
        else {
            return Vec::new();
        };
        let lower = path.lower();
        let is_under = |folders: &[String]| {
            lower
                .rsplit('/')
                .skip(1)
                .any(|folder| folders.iter().any(|known| known == folder))
        };
        if is_under(&LIBRARY.foreign_folders) || lower.contains(".min.") {
            return Vec::new();
        }
        let is_script = text.starts_with(b"#!") || is_under(&LIBRARY.script_folders);
        let wanted = |pattern: &&Pattern| {
            !(pattern.prints && is_script)
                && pattern.words.iter().any(|word| text.contains_str(word))
        };
        let inert = OnceLock::new();
        let mut hits = Vec::new();
        for pattern in language.pattern.iter().filter(wanted) {
            for found in pattern.regex().find_iter(text) {
                let start = found.start()
                    + found
                        .as_bytes()
                        .iter()
                        .position(u8::is_ascii_alphabetic)
                        .unwrap_or(0);
                let inert = inert.get_or_init(|| language.inert(text));
                let is_inert = inert[..inert.partition_point(|span| span.start <= start)]
                    .last()
                    .is_some_and(|span| span.contains(&start));
                let before = text[start.saturating_sub(LONGEST_LINE)..start]
                    .rsplit_str("\n")
                    .next()
                    .unwrap_or_default();
                let rest = text[start..text.len().min(start + LONGEST_LINE)]
                    .lines()
                    .next()
                    .unwrap_or_default();
                let is_kept = ["// keep", "//keep", "# keep", "eslint-disable"]
                    .iter()
                    .any(|mark| rest.contains_str(mark));
                if !is_inert && !is_kept && before.len() + rest.len() < LONGEST_LINE {
                    let message = if pattern.kind == Kind::FocusedTest {
                        "a focused test, which switches the others off"
                    } else {
                        "a debugging statement"
                    };
                    let code = pattern.kind.code();
                    hits.push(Hit {
                        code,
                        severity: Severity::Warning,
                        message: message.into(),
                        span: start..start,
                        secret: None,
                        cause: None,
                    });
                }
            }
        }
        hits
    }

    fn help(&self, _: &Context<'_, '_>, _: &Step, _: &Finding) -> String {
        "remove it, or end the line with a `keep` comment if it is meant".into()
    }
}
