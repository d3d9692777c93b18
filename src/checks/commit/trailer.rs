//! This module recognises the trailers of a commit's message.

use crate::git::Commit;

/// `git commit --signoff` writes this trailer.
pub const SIGN_OFF: &str = "Signed-off-by";

/// Returns whether `line` is a trailer with `key`, in any letter case.
pub fn is_trailer(line: &str, key: &str) -> bool {
    line.split_once(':')
        .is_some_and(|(found, _value)| found.trim().eq_ignore_ascii_case(key))
}

/// Returns whether any line is such a trailer, as a squash moves them into the middle of a message.
pub fn has_trailer(message: &str, key: &str) -> bool {
    message.lines().any(|line| is_trailer(line, key))
}

/// Returns whether some line below the subject of `commit` is such a trailer, and has a value.
pub(super) fn has_filled_trailer(commit: &Commit, key: &str) -> bool {
    // Conventional Commits also allows the form `Refs #12`.
    let is_reference = |line: &str| {
        let parts = line.split_once(" #");
        parts.is_some_and(|(found, _number)| found.eq_ignore_ascii_case(key))
    };

    let mut lines = commit.body_lines();
    lines.any(|line| (is_trailer(line, key) && !line.ends_with(':')) || is_reference(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trailer_is_found_in_any_case_place_and_line_ending() {
        for message in [
            "fix: a\r\n\r\nCo-authored-by: A <a@example.invalid>\r\n",
            "fix: a\n\nCO-AUTHORED-BY: A <a@example.invalid>\n",
            "fix: a\n\nCo-Authored-By: A <a@example.invalid>\nand more prose\n",
        ] {
            assert!(has_trailer(message, "Co-Authored-By"), "{message}");
        }
    }

    #[test]
    fn another_trailer_or_a_mention_is_not_it() {
        for message in [
            "fix: a\r\n\r\nSigned-off-by: A\r\n",
            "fix: a\n\nWe ban Co-Authored-By: lines.\n",
        ] {
            assert!(!has_trailer(message, "Co-Authored-By"), "{message}");
        }
    }
}
