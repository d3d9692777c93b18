//! Taking secrets out of text that steward is about to show.

use std::fs;
use std::path::Path;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{CustomPattern, Source, scan};
use crate::text;

const MASK: &str = "[redacted]";
/// Masking a shorter value would blank ordinary words.
const SHORTEST_VALUE: usize = 6;

#[derive(Default)]
pub struct Redactor {
    custom: Vec<CustomPattern>,
    /// Values known to be secret, which other text may repeat without the name that marked them.
    known: Option<AhoCorasick>,
}

impl Redactor {
    pub fn new(custom: Vec<CustomPattern>, known: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let known: Vec<_> = known.into_iter().filter(|value| value.len() >= SHORTEST_VALUE).collect();
        let finder = || {
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .prefilter(false)
                .match_kind(MatchKind::LeftmostLongest)
                .build(&known)
                .ok()
        };
        Self { custom, known: if known.is_empty() { None } else { finder() } }
    }

    /// For text that is kept, or handed to a model.
    pub fn for_storing(custom: Vec<CustomPattern>) -> Self {
        Self::new(custom, Self::from_environment())
    }

    /// The values of variables with names like `API_TOKEN`, which a build may print.
    pub fn from_environment() -> impl Iterator<Item = Vec<u8>> {
        let is_secret = |name: &str| {
            ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY", "APIKEY"].iter().any(|word| name.contains(word))
        };
        std::env::vars_os()
            .filter(move |(name, value)| is_secret(&name.to_string_lossy().to_uppercase()) && value.len() >= 8)
            .filter(|(name, _)| !name.to_string_lossy().starts_with("GIT_CONFIG_KEY"))
            .map(|(_, value)| value.into_encoded_bytes())
    }

    /// The secrets in a folder's `.env` files, which a build may load and print.
    pub fn from_env_files(folder: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
        let files = fs::read_dir(folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(b".env"));
        let texts = files.filter(|entry| entry.path().is_file()).filter_map(|entry| fs::read(entry.path()).ok());
        texts
            .flat_map(|bytes| {
                scan(text::decode(&bytes).as_bytes(), Source { holds_credentials: true, ..Source::default() })
            })
            .map(|secret| secret.value)
    }

    pub fn redact(&self, text: &str) -> String {
        let bytes = text.as_bytes();
        let source = Source { path: None, custom: &self.custom, holds_credentials: true };
        let mut spans: Vec<_> = scan(bytes, source).into_iter().map(|secret| secret.span).collect();
        spans.extend(self.known.iter().flat_map(|known| known.find_iter(bytes)).map(|found| found.range()));
        spans.sort_by_key(|span| span.start);
        let mut shown = Vec::with_capacity(bytes.len());
        let mut done = 0;
        for span in spans {
            if span.start >= done {
                shown.extend(&bytes[done..span.start]);
                shown.extend(MASK.as_bytes());
            }
            done = done.max(span.end);
        }
        shown.extend(&bytes[done..]);
        String::from_utf8_lossy(&shown).into_owned()
    }
}
