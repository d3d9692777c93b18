//! Stamps the files that are wholly steward's.
//!
//! The last line of such a file is a digest of the rest. That tells an outdated file, which may be
//! replaced, from one that the user has edited.

use crate::hosts::STAMP;
use crate::text;

/// Returns whether steward wrote `source`, and nobody has edited it since.
pub fn is_unedited(source: &str) -> bool {
    let source = with_unix_newlines(source);
    source
        .rsplit_once(STAMP)
        .is_some_and(|(content, _)| stamped(content) == source)
}

/// Returns `content` with its stamp. If `existing` says the same, it keeps its line endings.
pub fn refreshed(content: &str, existing: Option<&str>) -> String {
    let current = stamped(content);
    match existing {
        Some(existing) if with_unix_newlines(existing) == current => existing.to_owned(),
        _ => current,
    }
}

fn stamped(content: &str) -> String {
    format!("{content}{STAMP}{} -->\n", text::digest([content]))
}

/// Git may change a file's line endings when it checks the file out.
fn with_unix_newlines(source: &str) -> String {
    source.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_anywhere_is_noticed() {
        let file = refreshed("Text.\n", None);

        assert!(is_unedited(&file));
        assert!(!is_unedited(&format!("Mine.\n{file}")));
        assert!(!is_unedited(&format!("{file}Mine.\n")));
        assert!(!is_unedited("Text.\n"));
    }

    #[test]
    fn other_line_endings_are_no_edit() {
        let checked_out = refreshed("Text.\n", None).replace('\n', "\r\n");

        assert!(is_unedited(&checked_out));
        assert_eq!(refreshed("Text.\n", Some(&checked_out)), checked_out);
        assert!(refreshed("New.\n", Some(&checked_out)).starts_with("New.\n"));
    }
}
