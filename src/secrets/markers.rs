//! Finds, in one pass, the fixed texts that mark a private key or a connection string.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

/// A `Marker` is a place at which a private key or a connection string may be.
#[derive(Debug)]
pub struct Marker {
    pub kind: MarkerKind,
    pub span: Range<usize>,
}

/// A `MarkerKind` is the format that a marker belongs to.
#[derive(Clone, Copy, Debug)]
pub enum MarkerKind {
    Pem,
    Putty,
    JsonWebKey,
    Url,
    PasswordParameter,
}

const MARKERS: [(&str, MarkerKind); 9] = [
    ("PRIVATE KEY", MarkerKind::Pem),
    ("Private-Lines:", MarkerKind::Putty),
    ("\"kty", MarkerKind::JsonWebKey),
    ("://", MarkerKind::Url),
    // Leaving out the first letter covers both `Password=` and `password=`.
    ("assword=", MarkerKind::PasswordParameter),
    ("ASSWORD=", MarkerKind::PasswordParameter),
    ("Pwd=", MarkerKind::PasswordParameter),
    ("pwd=", MarkerKind::PasswordParameter),
    ("PWD=", MarkerKind::PasswordParameter),
];

static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostFirst)
        .build(MARKERS.map(|(text, _)| text))
        .expect("the markers are few and short")
});

/// Builds the finder, which the first search would otherwise wait for.
pub fn warm_up() {
    LazyLock::force(&FINDER);
}

/// Returns the markers in `text`, in order.
pub fn find(text: &[u8]) -> Vec<Marker> {
    let mut markers = Vec::new();
    for found in FINDER.find_iter(text) {
        let (_, kind) = MARKERS[found.pattern()];
        markers.push(Marker {
            kind,
            span: found.range(),
        });
    }
    markers
}
