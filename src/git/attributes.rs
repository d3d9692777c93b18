//! Reads what a `.gitattributes` file says of one path.

use bstr::ByteSlice;
use gix::glob::pattern::Case;
use gix::glob::{Pattern, wildmatch};

use crate::fs::path::RepoPath;

/// Returns whether the `.gitattributes` with this `text` switches the attribute `name` on for
/// `path`, or `None` if it says nothing of that. `path` starts at the folder of that file.
pub fn attribute_in(text: &str, path: &RepoPath, name: &str) -> Option<bool> {
    // A later line overrides an earlier one.
    for line in text.lines().rev() {
        let Some((pattern, settings)) = split_pattern(line.trim()) else {
            continue;
        };
        let mut settings = settings.split_whitespace().rev();
        if let Some(is_on) = settings.find_map(|setting| state_of(setting, name))
            && matches(pattern, path)
        {
            return Some(is_on);
        }
    }
    None
}

/// Returns the pattern of `line`, which may be in quotes, and the rest. A comment has none.
fn split_pattern(line: &str) -> Option<(&str, &str)> {
    if line.starts_with('#') {
        return None;
    }
    match line.strip_prefix('"') {
        Some(quoted) => quoted.split_once('"'),
        None => line.split_once([' ', '\t']),
    }
}

fn state_of(setting: &str, name: &str) -> Option<bool> {
    let (key, value) = setting.split_once('=').unwrap_or((setting, "true"));
    if key.trim_start_matches(['-', '!']) != name {
        return None;
    }
    Some(key == name && value != "false")
}

fn matches(pattern: &str, path: &RepoPath) -> bool {
    let Some(pattern) = Pattern::from_bytes_without_negation(pattern.as_bytes()) else {
        return false;
    };
    let name_start = path.bytes().rfind_byte(b'/').map(|slash| slash + 1);
    pattern.matches_repo_relative_path(
        path.bytes().as_bstr(),
        name_start,
        Some(false),
        Case::Sensitive,
        wildmatch::Mode::NO_MATCH_SLASH_LITERAL,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_that_matches_and_names_the_attribute_decides() {
        for (text, expected) in [
            ("*.md made", Some(true)),
            ("docs/** text made=true\r\n*.md text", Some(true)),
            ("\"docs/a b.md\" made", Some(true)),
            ("*.md made\ndocs/* -made", Some(false)),
            ("*.md made=false", Some(false)),
            ("/*.md made\n# *.md made\n*.md made-up", None),
        ] {
            let path = RepoPath::new("docs/a b.md");

            assert_eq!(attribute_in(text, &path, "made"), expected, "{text}");
        }
    }
}
