//! Refuses a `steward.toml` that would take too much time or memory to read.

use toml_edit::visit::{self, Visit};
use toml_edit::{Formatted, Item, Table};

use super::error::Mistake;
use super::globs::has_wildcard;
use crate::text::byte_size;

/// This is the size of the largest policy, with all that it extends, in bytes.
pub(super) const MAX_FILE_BYTES: usize = 4 << 20;

/// A policy may extend this many files, directly or through others.
pub(super) const MAX_EXTENDED_FILES: usize = 32;

/// Each of these may start a value or a table, which takes hundreds of times the room of its text.
const PUNCTUATION: &[u8] = b"=,.[{";
const MAX_PUNCTUATION: usize = 200_000;

/// Globs and regular expressions take more room again once they are compiled.
const MAX_PATTERNS: usize = 5000;
const MAX_PATTERN_BYTES: usize = 256 << 10;

/// Checks the limits that must hold before `sources`, the texts of a policy's files, are parsed.
pub(super) fn check_text(sources: &[&str]) -> Result<(), Mistake> {
    let subject = subject(sources.len());

    if sources.iter().map(|source| source.len()).sum::<usize>() > MAX_FILE_BYTES {
        return Err(Mistake::in_file(&format!(
            "{subject} is over the limit of {}; accept findings by `paths`, not one by one",
            byte_size(MAX_FILE_BYTES as u64)
        )));
    }

    let bytes = sources.iter().flat_map(|source| source.bytes());
    let punctuation = bytes.filter(|byte| PUNCTUATION.contains(byte));
    if punctuation.count() > MAX_PUNCTUATION {
        return Err(Mistake::in_file(&format!(
            "{subject} is over the limit of 200,000 of `=,.[{{`; \
             accept findings by `paths`, not one by one",
        )));
    }
    Ok(())
}

/// Checks the limits that must hold before the patterns in `documents` are compiled.
pub(super) fn check_patterns(documents: &[Table]) -> Result<(), Mistake> {
    let mut counter = PatternCounter::default();
    for document in documents {
        counter.visit_table(document);
    }

    if counter.patterns > MAX_PATTERNS || counter.bytes > MAX_PATTERN_BYTES {
        return Err(Mistake::in_file(&format!(
            "{} is over the limit of 5,000 globs and patterns, or {} of them; \
             use fewer and wider ones",
            subject(documents.len()),
            byte_size(MAX_PATTERN_BYTES as u64)
        )));
    }
    Ok(())
}

/// Names what is over a limit, which all of a policy's files share.
fn subject(files: usize) -> &'static str {
    if files == 1 {
        "the file"
    } else {
        "the policy as a whole"
    }
}

/// A `PatternCounter` adds up the strings that look like globs or regular expressions.
#[derive(Debug, Default)]
struct PatternCounter {
    /// This is true while the value of a key that takes a regular expression is visited.
    is_in_regex: bool,
    patterns: usize,
    bytes: usize,
}

impl<'d> Visit<'d> for PatternCounter {
    fn visit_table_like_kv(&mut self, key: &'d str, item: &'d Item) {
        self.is_in_regex = key.ends_with("regex") || key == "pattern";

        // A reason is prose, in which `?` and `*` are not wildcards.
        if key != "reason" {
            visit::visit_table_like_kv(self, key, item);
        }
    }

    fn visit_string(&mut self, text: &'d Formatted<String>) {
        if self.is_in_regex || has_wildcard(text.value()) {
            self.patterns += 1;
            self.bytes += text.value().len();
        }
    }
}

#[cfg(test)]
mod tests {
    use toml_edit::DocumentMut;

    use super::*;

    fn accepts_strings(key: &str, string: &str, count: usize) -> bool {
        let source = format!("{key} = [{}]", format!("'{string}',").repeat(count));
        check_patterns(&[source.parse::<DocumentMut>().unwrap().into_table()]).is_ok()
    }

    #[test]
    fn only_globs_and_regular_expressions_count_as_patterns() {
        assert!(accepts_strings("paths", "a*", MAX_PATTERNS));
        assert!(!accepts_strings("paths", "a*", MAX_PATTERNS + 1));
        assert!(!accepts_strings("path-regex", "a", MAX_PATTERNS + 1));

        assert!(accepts_strings("paths", "a", MAX_PATTERNS + 1));
        assert!(accepts_strings("reason", "why?", MAX_PATTERNS + 1));
    }
}
