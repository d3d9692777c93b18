//! Recognises an archive in which entries would be missed, or an edit would land in the wrong place.

use crate::analysis::markdown::MarkdownPage;

/// Returns what is wrong with `text`, in words that can follow "the archive has".
pub fn find_damage(text: &str) -> Option<&'static str> {
    if text.contains('\0') {
        Some("NUL bytes, as UTF-16 with no byte order mark does")
    } else if text.contains('\r') && !text.contains('\n') {
        Some("carriage returns alone for line ends")
    } else if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
        Some("conflict markers")
    } else if has_open_comment(text) {
        Some("an open comment")
    } else if has_open_fence(text) {
        Some("an open code fence")
    } else {
        None
    }
}

fn has_open_comment(text: &str) -> bool {
    text.rsplit_once("\n<!--")
        .is_some_and(|(_, rest)| !rest.contains("-->"))
}

fn has_open_fence(text: &str) -> bool {
    let page = MarkdownPage::parse(text.into());
    page.fences
        .iter()
        .any(|fence| is_open(text[fence.span.clone()].trim()))
}

/// Returns whether a code block starts with a fence and does not end with one.
fn is_open(block: &str) -> bool {
    let mark = if block.starts_with("```") {
        '`'
    } else if block.starts_with("~~~") {
        '~'
    } else {
        return false;
    };
    !block.contains('\n') || !block.ends_with(mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_damage_is_named() {
        let cases = [
            ("## Archive\n<<<<<<< ours\n", "conflict markers"),
            ("~~~\n## Archive\n## b.txt\n", "open code fence"),
            ("## Archive\n```", "open code fence"),
            ("#\0 \0", "UTF-16"),
            ("## Archive\n<!--\n## b.txt\n", "open comment"),
            ("## Archive\r## b.txt\r", "carriage returns"),
        ];
        for (text, cause) in cases {
            assert!(find_damage(text).unwrap().contains(cause), "{text:?}");
        }
    }

    #[test]
    fn closed_fences_and_comments_and_indented_code_are_intact() {
        assert_eq!(find_damage("```\na\n```\n<!-- b -->\n\n    c\n"), None);
    }
}
