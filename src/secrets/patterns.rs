//! The patterns of `rules/secrets.toml`, compiled only as far as a scan needs them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::checksums::Checksum;

/// The tests read the recipes, and refuse a key that is not known.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Pattern {
    pub kind: String,
    pub name: String,
    pub anchors: Vec<String>,
    lead: Option<String>,
    body: String,
    pub context: Vec<String>,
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

fn compile(expression: &str) -> Regex {
    RegexBuilder::new(expression)
        .unicode(false)
        .build()
        .expect("the tests compile every pattern")
}

impl Pattern {
    /// Matches at the end of what precedes the anchor.
    pub fn lead(&self) -> Option<&Regex> {
        self.lead.as_ref().map(|lead| {
            self.compiled_lead
                .get_or_init(|| compile(&format!("(?:{lead})$")))
        })
    }

    /// Matches at the start of what follows the anchor.
    pub fn body(&self) -> &Regex {
        self.compiled_body
            .get_or_init(|| compile(&format!("^(?:{})", self.body)))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Library {
    pub public_prefixes: Vec<String>,
    #[serde(rename = "pattern")]
    pub patterns: Vec<Pattern>,
}

pub static LIBRARY: LazyLock<Library> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../rules/secrets.toml"))
        .expect("the tests load the patterns")
});

/// Once this many bytes have been scanned, the faster finder is worth building.
const LONG_SCAN: usize = 128 * 1024;

pub struct Anchors {
    pub finder: AhoCorasick,
    /// For each of the finder's literals, the index of its pattern.
    pub owners: Vec<usize>,
}

impl Anchors {
    /// A DFA searches twice as fast, but building it takes longer than all the rest of a small push's scan.
    pub fn for_text(length: usize) -> &'static Self {
        static QUICK_TO_BUILD: OnceLock<Anchors> = OnceLock::new();
        static QUICK_TO_SEARCH: OnceLock<Anchors> = OnceLock::new();
        static SCANNED: AtomicUsize = AtomicUsize::new(0);
        match QUICK_TO_SEARCH.get() {
            None if SCANNED.fetch_add(length, Ordering::Relaxed) + length < LONG_SCAN => {
                QUICK_TO_BUILD.get_or_init(|| Self::new(AhoCorasickKind::ContiguousNFA))
            }
            _ => QUICK_TO_SEARCH.get_or_init(|| Self::new(AhoCorasickKind::DFA)),
        }
    }

    fn new(kind: AhoCorasickKind) -> Self {
        let patterns = LIBRARY.patterns.iter().enumerate();
        let each = patterns
            .flat_map(|(index, pattern)| pattern.anchors.iter().map(move |anchor| (anchor, index)));
        let (literals, owners): (Vec<_>, Vec<_>) = each.unzip();
        let finder = AhoCorasick::builder()
            .kind(Some(kind))
            .dense_depth(1)
            .prefilter(false)
            .build(literals);
        Self {
            finder: finder.expect("the anchors are few and short"),
            owners,
        }
    }
}
