//! Loads the vendors' patterns from `rules/secrets.toml`, and compiles each when a scan needs it.
//!
//! The comment at the top of that file explains its keys.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::checksums::Checksum;

const RULES: &str = include_str!("../../rules/secrets.toml");

/// This is the content of `rules/secrets.toml`.
pub static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| toml_edit::de::from_str(RULES).expect("the tests load the patterns"));

/// The `Library` holds all that steward knows about the vendors' tokens.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Library {
    /// A value that starts with one of these is made to be published.
    pub public_prefixes: Vec<String>,
    #[serde(rename = "pattern")]
    pub patterns: Vec<VendorPattern>,
}

impl Library {
    /// Returns the patterns of the tokens that hold no literal text to search for.
    pub fn unanchored(&self) -> impl Iterator<Item = &VendorPattern> {
        let patterns = self.patterns.iter();
        patterns.filter(|pattern| pattern.anchors.is_empty())
    }
}

/// A `VendorPattern` describes one shape of one vendor's tokens.
///
/// Unknown keys are ignored here, because only the tests read the recipes. A test refuses a typo.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct VendorPattern {
    pub kind: String,
    pub name: String,
    /// The token holds one of these literal texts.
    anchors: Vec<String>,
    lead: Option<String>,
    body: String,
    /// One of these words must stand shortly before the token.
    pub context: Vec<String>,
    /// A nearby secret of this kind takes the place of the context.
    pub beside: Option<String>,
    pub checksum: Option<Checksum>,
    pub public_near: Vec<String>,
    pub public_in: Vec<String>,
    pub harmless_after: Vec<String>,
    pub harmless_near: Vec<String>,
    #[serde(skip)]
    compiled_lead: OnceLock<Regex>,
    #[serde(skip)]
    compiled_body: OnceLock<Regex>,
}

impl VendorPattern {
    /// Returns the expression that matches the end of what precedes the anchor.
    pub fn lead(&self) -> Option<&Regex> {
        let lead = self.lead.as_ref()?;
        Some(
            self.compiled_lead
                .get_or_init(|| compile(&format!("(?:{lead})$"))),
        )
    }

    /// Returns the expression that matches the start of what follows the anchor.
    pub fn body(&self) -> &Regex {
        self.compiled_body
            .get_or_init(|| compile(&format!("^(?:{})", self.body)))
    }

    /// Returns whether the body matches the whole of `value`.
    pub fn matches_all_of(&self, value: &[u8]) -> bool {
        let found = self.body().find(value);
        found.is_some_and(|found| found.len() == value.len())
    }
}

fn compile(expression: &str) -> Regex {
    RegexBuilder::new(expression)
        .unicode(false)
        .build()
        .expect("the tests compile every pattern")
}

/// An `Anchor` is one place where a pattern's literal text occurs.
#[derive(Debug)]
pub struct Anchor {
    pub span: Range<usize>,
    /// This is the position of the pattern in the library.
    pub pattern_index: usize,
}

/// An `AnchorFinder` searches for the anchors of all patterns at once.
#[derive(Debug)]
pub struct AnchorFinder {
    automaton: AhoCorasick,
    /// For each of the automaton's literals, this holds the position of its pattern in the library.
    pattern_indexes: Vec<usize>,
}

impl AnchorFinder {
    /// Returns the finder to use on the next text, which has `length` bytes.
    ///
    /// A DFA searches twice as fast as an NFA, but building it takes longer than the whole scan of
    /// a small push. So it is built only when this process has been given enough to scan.
    pub fn for_text(length: usize) -> &'static Self {
        const BYTES_WORTH_A_DFA: usize = 128 * 1024;
        static BYTES_SCANNED: AtomicUsize = AtomicUsize::new(0);
        static NFA: OnceLock<AnchorFinder> = OnceLock::new();
        static DFA: OnceLock<AnchorFinder> = OnceLock::new();

        if let Some(finder) = DFA.get() {
            return finder;
        }

        let scanned = BYTES_SCANNED.fetch_add(length, Ordering::Relaxed) + length;
        if scanned < BYTES_WORTH_A_DFA {
            NFA.get_or_init(|| Self::new(AhoCorasickKind::ContiguousNFA))
        } else {
            DFA.get_or_init(|| Self::new(AhoCorasickKind::DFA))
        }
    }

    fn new(kind: AhoCorasickKind) -> Self {
        let mut literals = Vec::new();
        let mut pattern_indexes = Vec::new();
        for (index, pattern) in LIBRARY.patterns.iter().enumerate() {
            for anchor in &pattern.anchors {
                literals.push(anchor);
                pattern_indexes.push(index);
            }
        }

        let automaton = AhoCorasick::builder()
            .kind(Some(kind))
            .dense_depth(1)
            .prefilter(false)
            .build(literals)
            .expect("the anchors are few and short");
        Self {
            automaton,
            pattern_indexes,
        }
    }

    /// Returns the anchors in `window` of `text`, including those that overlap each other.
    pub fn find(&self, text: &[u8], window: Range<usize>) -> impl Iterator<Item = Anchor> {
        let offset = window.start;
        let matches = self.automaton.find_overlapping_iter(&text[window]);
        matches.map(move |found| Anchor {
            span: offset + found.start()..offset + found.end(),
            pattern_index: self.pattern_indexes[found.pattern()],
        })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;
    use crate::secrets::samples::{make, placeholder};
    use crate::secrets::testing::{assert_clean, assert_finds, findings};

    /// These are the parts of a pattern that only the tests read.
    #[derive(Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct Examples {
        kind: String,
        recipes: Vec<String>,
        #[serde(default)]
        look_alikes: Vec<String>,
        #[serde(flatten)]
        other_keys: BTreeMap<String, serde_json::Value>,
    }

    fn examples() -> Vec<Examples> {
        #[derive(Deserialize)]
        struct Rules {
            pattern: Vec<Examples>,
        }
        toml_edit::de::from_str::<Rules>(RULES).unwrap().pattern
    }

    #[test]
    fn every_pattern_has_a_recipe_and_only_known_keys() {
        let known = [
            "name",
            "anchors",
            "lead",
            "body",
            "context",
            "beside",
            "checksum",
            "public-near",
            "public-in",
            "harmless-after",
            "harmless-near",
        ];
        for pattern in examples() {
            let kind = &pattern.kind;
            assert!(!pattern.recipes.is_empty(), "{kind} has no recipe");
            for key in ["name", "body"] {
                assert!(pattern.other_keys.contains_key(key), "{kind} has no {key}");
            }
            for key in pattern.other_keys.keys() {
                assert!(
                    known.contains(&key.as_str()),
                    "{kind} has the unknown key {key}"
                );
            }
        }
    }

    #[test]
    fn every_recipe_is_an_error_in_any_surroundings() {
        let surroundings = [
            "@",
            "Use @ for this example.",
            "NEXT_PUBLIC_KEY=\"@\"",
            "{\"log\": \"line\\n@\\n\"}",
            "`@`, or so",
        ];
        for pattern in examples() {
            let expected = format!("error {}", pattern.kind);
            for recipe in &pattern.recipes {
                for text in surroundings {
                    assert_finds("notes.md", &text.replace('@', &make(recipe)), &expected);
                }
            }
        }
    }

    #[test]
    fn no_placeholder_is_reported() {
        for recipe in examples().iter().flat_map(|pattern| &pattern.recipes) {
            assert_clean(".env.example", &placeholder(recipe));
        }
    }

    #[test]
    fn no_look_alike_is_an_error() {
        for recipe in examples().iter().flat_map(|pattern| &pattern.look_alikes) {
            for finding in findings(".env.example", &make(recipe)) {
                assert!(finding.starts_with("warning"), "{recipe}: {finding}");
            }
        }
    }
}
