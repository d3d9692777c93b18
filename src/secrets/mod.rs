//! Finds credentials in bytes, offline.
//!
//! Nearly every credential is an unbroken run of sixteen or more characters. The scan skips
//! through the text to those runs, and looks closely only at them.

mod checksums;
mod credential_files;
mod custom;
mod encoded;
mod jwt;
mod named;
mod patterns;
mod randomness;
mod redact;
mod runs;
#[cfg(test)]
pub mod samples;
mod shaped;
mod structured;

use std::collections::BTreeMap;
use std::ops::Range;

pub use custom::{CustomPattern, Pattern};
pub use redact::Redactor;

use crate::finding::{Code, Severity};
use crate::fs::path::RepoPath;

/// The kinds that code finds; `rules/secrets.toml` has the others.
const BUILT_IN_KINDS: [&str; 5] = [
    "connection-url",
    "generic",
    "jwt",
    "key-store",
    "private-key",
];

pub fn kinds() -> impl Iterator<Item = &'static str> {
    BUILT_IN_KINDS.into_iter().chain(
        patterns::LIBRARY
            .patterns
            .iter()
            .map(|pattern| pattern.kind.as_str()),
    )
}

/// Returns the code of a kind of secret. Its findings are errors, or warnings where there is doubt.
pub fn code(kind: &str) -> Code {
    Code::from_data(format!("secrets/{kind}"), Severity::Error).sometimes(Severity::Warning)
}

/// Loads the patterns, which the first scan would otherwise wait for.
pub fn warm_up() {
    patterns::Anchors::for_text(0);
    structured::warm_up();
}

#[derive(Clone, Debug)]
pub struct Secret {
    pub kind: String,
    /// What to call it, such as "GitHub token".
    pub name: String,
    /// Where it is in the scanned bytes, encoded or not.
    pub span: Range<usize>,
    pub value: Vec<u8>,
    /// Why it may be harmless. A doubtful secret warns, and does not block.
    pub doubt: Option<&'static str>,
    /// The encoding that hid it.
    pub inside: Option<&'static str>,
}

impl Secret {
    fn new(kind: &str, name: &str, text: &[u8], span: Range<usize>) -> Self {
        Self {
            kind: kind.into(),
            name: name.into(),
            value: text[span.clone()].to_vec(),
            span,
            doubt: None,
            inside: None,
        }
    }

    fn doubted(self, doubt: Option<&'static str>) -> Self {
        Self { doubt, ..self }
    }
}

/// Where the bytes come from, which decides how much benefit of the doubt they get.
#[derive(Clone, Copy, Default)]
pub struct Source<'a> {
    pub path: Option<&'a RepoPath>,
    pub custom: &'a [CustomPattern],
    /// Treat the text as a file that exists to hold credentials, whatever its path.
    pub holds_credentials: bool,
}

/// One text under scan, and the stretches of it that are already accounted for.
struct Scan<'a> {
    text: &'a [u8],
    source: Source<'a>,
    is_binary: bool,
    /// Start to end, never overlapping.
    claimed: BTreeMap<usize, usize>,
    secrets: Vec<Secret>,
}

impl Scan<'_> {
    fn is_free(&self, span: &Range<usize>) -> bool {
        self.claimed
            .range(..span.end)
            .next_back()
            .is_none_or(|(_, &end)| end <= span.start)
    }

    /// Keeps the less specific searches away from a value that is known to be harmless.
    fn excuse(&mut self, span: Range<usize>) {
        if self.is_free(&span) {
            self.claimed.insert(span.start, span.end);
        }
    }

    fn report(&mut self, secret: Secret) {
        if self.is_free(&secret.span) {
            self.claimed.insert(secret.span.start, secret.span.end);
            self.secrets.push(secret);
        }
    }

    /// Whether one of `words`, which are in lower case, stands in `window`.
    fn mentions(&self, window: Range<usize>, words: &[String]) -> bool {
        !words.is_empty() && {
            let nearby =
                self.text[window.start..window.end.min(self.text.len())].to_ascii_lowercase();
            words
                .iter()
                .any(|word| memchr::memmem::find(&nearby, word.as_bytes()).is_some())
        }
    }
}

/// The secrets in `text`, in order.
pub fn scan(text: &[u8], source: Source<'_>) -> Vec<Secret> {
    let holds_credentials = source.holds_credentials
        || source
            .path
            .is_some_and(|path| credential_files::holds_credentials(path, text));
    let source = Source {
        holds_credentials,
        ..source
    };
    let mut secrets = scan_layer(text, source, true);
    secrets.extend(encoded::in_wide_text(text, source));
    secrets.sort_by_key(|secret| secret.span.start);
    secrets
}

/// The searches go from the most specific to the least, and the first to claim a stretch keeps it.
fn scan_layer(text: &[u8], source: Source<'_>, open_base64: bool) -> Vec<Secret> {
    let is_binary = memchr::memchr(0, text).is_some();
    let mut scan = Scan {
        text,
        source,
        is_binary,
        claimed: BTreeMap::new(),
        secrets: Vec::new(),
    };
    let shortest = if source.holds_credentials {
        named::SHORTEST_PASSWORD
    } else {
        runs::SHORTEST_TOKEN
    };
    let mut assigned = Vec::new();
    let mut encoded = Vec::new();
    custom::find(&mut scan);
    let links = structured::find_keys(&mut scan);
    let anchors = patterns::Anchors::for_text(text.len());
    for run in runs::of(text, shortest) {
        shaped::find(&mut scan, anchors, &run);
        assigned.extend(named::assignment(&scan, &run));
        if open_base64 && encoded::may_be_base64(&text[run.clone()]) {
            encoded.push(run);
        }
    }
    shaped::find_companions(&mut scan);
    structured::find_passwords(&mut scan, &links);
    encoded::find_in_base64(&mut scan, &encoded);
    named::find(&mut scan, assigned);
    scan.secrets
}
