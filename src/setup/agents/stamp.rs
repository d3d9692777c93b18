//! Stamps the files that are wholly steward's.
//!
//! The last line of such a file is a digest of the rest. That tells an outdated file, which may be
//! replaced, from one that the user has edited. A formatter breaks the digest, so a file is unedited
//! too if it means what this release or an earlier one writes.

use crate::analysis::formatting::has_same_meaning;
use crate::hosts::STAMP;
use crate::text;

const STAMP_END: &str = " -->";

/// Earlier releases wrote these files with other words than this one does.
const RELEASED: [&str; 8] = [
    include_str!("../../../templates/released/commands-0.1.0/coppice.md"),
    include_str!("../../../templates/released/commands-0.1.0/deadwood.md"),
    include_str!("../../../templates/released/commands-0.1.0/mycelium.md"),
    include_str!("../../../templates/released/using-steward-0.1.0/branches.md"),
    include_str!("../../../templates/released/using-steward-0.1.0/forestry.md"),
    include_str!("../../../templates/released/using-steward-0.1.0/pushing.md"),
    include_str!("../../../templates/released/using-steward-0.1.0/rules.md"),
    include_str!("../../../templates/released/using-steward-0.1.0/secrets.md"),
];

/// Returns whether steward wrote `source`, and nobody has edited it since. `current` is the content
/// that this release gives the file.
pub fn is_unedited(source: &str, current: &str) -> bool {
    let Some((content, digest)) = split(source) else {
        return false;
    };
    let mut known = [current].into_iter().chain(RELEASED);
    digest == text::digest([&content]) || known.any(|known| has_same_meaning(known, &content))
}

/// Returns `content` with its stamp. If `existing` says the same, it stays as it is laid out.
pub fn refreshed(content: &str, existing: Option<&str>) -> String {
    let is_current =
        |file: &&str| split(file).is_some_and(|(it, _)| has_same_meaning(&it, content));
    match existing.filter(is_current) {
        Some(existing) => existing.to_owned(),
        None => stamped(content),
    }
}

fn stamped(content: &str) -> String {
    format!("{content}{STAMP}{}{STAMP_END}\n", text::digest([content]))
}

/// Returns the content of `source` and the digest in its stamp, if it ends with a stamp.
fn split(source: &str) -> Option<(String, String)> {
    // Git may change a file's line endings when it checks the file out.
    let source = source.replace("\r\n", "\n");
    let (content, rest) = source.rsplit_once(STAMP)?;
    let digest = rest.trim_end().strip_suffix(STAMP_END)?;

    let is_digest = digest.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_digest.then(|| (content.to_owned(), digest.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXT: &str = "Some *text*.\n";

    #[test]
    fn an_edit_anywhere_is_noticed() {
        let file = refreshed(TEXT, None);

        assert!(is_unedited(&file, TEXT));
        assert!(!is_unedited(&format!("Mine.\n{file}"), TEXT));
        assert!(!is_unedited(&format!("{file}Mine.\n"), TEXT));
        assert!(!is_unedited(&format!("{file}<!-- Mine. -->\n"), TEXT));
        assert!(!is_unedited(TEXT, TEXT));
    }

    #[test]
    fn another_layout_is_no_edit_and_is_kept() {
        let file = refreshed(TEXT, None);
        let formatted = file.replace(" *text*", "\n_text_").replace('\n', "\r\n");

        assert!(is_unedited(&formatted, TEXT));
        assert_eq!(refreshed(TEXT, Some(&formatted)), formatted);
        assert!(refreshed("New.\n", Some(&formatted)).starts_with("New.\n"));
    }

    #[test]
    fn an_outdated_file_is_known_by_its_digest_or_by_its_released_words() {
        let formatted = stamped(RELEASED[0]).replacen("\n\n", "\n\n\n", 1);

        assert!(is_unedited(&stamped("Old.\n"), TEXT));
        assert!(is_unedited(&formatted, TEXT));
    }
}
