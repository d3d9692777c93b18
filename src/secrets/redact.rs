//! Taking secrets out of text that steward is about to show.

use std::fs;
use std::ops::Range;
use std::path::Path;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::randomness::is_opaque;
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
    /// Whether the text is what a person or a model wrote.
    is_prose: bool,
}

/// Random values given as a sentence does, as in "the password is …", or to a client's `-p`.
fn spoken(text: &str) -> Vec<Range<usize>> {
    const NAMES: [&str; 7] = [
        "password",
        "passwd",
        "passphrase",
        "secret",
        "token",
        "key",
        "pass",
    ];
    const CLIENTS: [&str; 4] = ["mysql", "mysqldump", "mariadb", "sshpass"];
    let is_one_of = |word: &str, names: &[&str]| {
        names.iter().any(|name| {
            word.trim_matches(|c: char| !c.is_alphanumeric())
                .eq_ignore_ascii_case(name)
        })
    };
    let words: Vec<_> = text.split_whitespace().collect();
    let value = |(index, word): (usize, &&str)| {
        let word = word.trim_matches(['"', '\'', '`', '.', ',', ';', '(', ')']);
        let before = &words[index.saturating_sub(8)..index];
        let follows = |names: &[&str]| before.iter().any(|word| is_one_of(word, names));
        let value = word
            .strip_prefix("-p")
            .unwrap_or(word)
            .trim_start_matches(['"', '\'']);
        let last = before.last().filter(|_| value.len() >= 8)?;
        let is_named = is_one_of(last, &NAMES)
            || (is_one_of(last, &["is", "was", "to", "now"]) && follows(&NAMES));
        let is_flagged = (word.starts_with("-p") || *last == "-p") && follows(&CLIENTS);
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        ((is_named || is_flagged) && is_opaque(value.as_bytes()))
            .then(|| start..start + value.len())
    };
    words.iter().enumerate().filter_map(value).collect()
}

impl Redactor {
    pub fn new(custom: Vec<CustomPattern>, known: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let known: Vec<_> = known
            .into_iter()
            .filter(|value| value.len() >= SHORTEST_VALUE)
            .collect();
        let finder = || {
            AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::NoncontiguousNFA))
                .prefilter(false)
                .match_kind(MatchKind::LeftmostLongest)
                .build(&known)
                .ok()
        };
        Self {
            custom,
            known: if known.is_empty() { None } else { finder() },
            is_prose: false,
        }
    }

    /// For text that is kept, or handed to a model.
    pub fn for_storing(custom: Vec<CustomPattern>) -> Self {
        Self {
            is_prose: true,
            ..Self::new(custom, Self::from_environment())
        }
    }

    /// The values of variables with names like `API_TOKEN`, which a build may print.
    pub fn from_environment() -> impl Iterator<Item = Vec<u8>> {
        let is_secret = |name: &str| {
            ["TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY", "APIKEY"]
                .iter()
                .any(|word| name.contains(word))
        };
        std::env::vars_os()
            .filter(move |(name, value)| {
                is_secret(&name.to_string_lossy().to_uppercase()) && value.len() >= 8
            })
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
        let texts = files
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| fs::read(entry.path()).ok());
        texts
            .flat_map(|bytes| {
                scan(
                    text::decode(&bytes).as_bytes(),
                    Source {
                        holds_credentials: true,
                        ..Source::default()
                    },
                )
            })
            .map(|secret| secret.value)
    }

    pub fn redact(&self, text: &str) -> String {
        let bytes = text.as_bytes();
        let source = Source {
            path: None,
            custom: &self.custom,
            holds_credentials: true,
        };
        let mut spans: Vec<_> = scan(bytes, source)
            .into_iter()
            .map(|secret| secret.span)
            .collect();
        spans.extend(
            self.known
                .iter()
                .flat_map(|known| known.find_iter(bytes))
                .map(|found| found.range()),
        );
        spans.extend(if self.is_prose {
            spoken(text)
        } else {
            Vec::new()
        });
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
