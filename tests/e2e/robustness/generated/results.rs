//! Reads back what steward printed or wrote, and compares it with what the input meant.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::Repo;

/// Returns the string that each object of `list` has at `key`.
#[track_caller]
pub fn strings_at(list: &Value, key: &str) -> BTreeSet<String> {
    let objects = list.as_array().unwrap();
    objects
        .iter()
        .map(|object| object[key].as_str().unwrap().to_owned())
        .collect()
}

/// Asserts that two large sets are equal, and shows only how they differ if they are not.
#[track_caller]
pub fn assert_same_set(found: &BTreeSet<String>, expected: &BTreeSet<String>) {
    assert!(
        found == expected,
        "unexpected: {:?}\nmissing: {:?}",
        found - expected,
        expected - found
    );
}

/// Returns the text of a file in any encoding, with `\n` for each line end.
#[track_caller]
pub fn decoded_text(repo: &Repo, path: &str) -> String {
    decode(&fs::read(repo.path.join(path)).unwrap()).replace('\r', "")
}

/// Asserts that the file at `path` holds exactly the `expected` bytes.
#[track_caller]
pub fn assert_bytes(repo: &Repo, path: &str, expected: &[u8]) {
    let found = fs::read(repo.path.join(path)).unwrap();
    assert!(
        found == expected,
        "{path} should hold\n{:?}\nbut holds\n{:?}",
        decode(expected),
        decode(&found)
    );
}

/// A byte order mark overrides UTF-8 here, so this decodes UTF-16 too.
fn decode(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.into_owned()
}
