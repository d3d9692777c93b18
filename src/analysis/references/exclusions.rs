//! Recognises a path in a list of files that a tool is to leave out.
//!
//! Such lists look alike in JSON, YAML, TOML, INI and scripts, so one reading of the text serves all.

/// The key of a list is looked for in this many bytes before an item.
const REACH_BYTES: usize = 1500;

/// A key that has one of these lists what to leave out, as `paths-ignore` and `excludedFiles` do.
const EXCLUDING_WORDS: [&str; 3] = ["ignore", "exclude", "omit"];

/// Returns whether the path at `offset` of `text` is negated, or is an item of an excluding key.
pub fn is_excluded(text: &str, offset: usize) -> bool {
    let before = &text[text.floor_char_boundary(offset.saturating_sub(REACH_BYTES))..offset];
    let negated = before.trim_end_matches(['*', '/']).strip_suffix('!');
    if negated.is_some_and(|lead| lead.ends_with(['"', '\''])) {
        return true;
    }

    key_before(before).is_some_and(|key| {
        let key = key.to_ascii_lowercase();
        EXCLUDING_WORDS.iter().any(|word| key.contains(word))
    })
}

/// Returns the key of the list that `before` ends in, if nothing but items stand between.
fn key_before(before: &str) -> Option<&str> {
    let (earlier, line) = before.rsplit_once('\n').unwrap_or(("", before));
    let is_table_key = |line: &str| line.starts_with(['"', '\'']) && !line.contains(':');

    let mark = before.rfind(|c: char| !is_in_item(c))?;
    let (lead, items) = before.split_at(mark);
    if items.starts_with(']') && is_table_key(line) {
        // In TOML a path may be a key, below a header such as `[lint.per-file-ignores]`.
        return earlier.lines().rev().find(|line| line.starts_with('['));
    }
    if !items.starts_with(['[', ':', '=']) || !is_list(&items[1..]) {
        return None;
    }

    let lead = lead.trim_end_matches([' ', ':', '=', '"', '\'']);
    let key = lead
        .rsplit(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
        .next()?;

    // After a flag such as `--ignore=`, the command goes on.
    (!key.starts_with('-')).then_some(key)
}

fn is_in_item(c: char) -> bool {
    c.is_alphanumeric() || c.is_whitespace() || "\"'`,./\\*-_!<>@$^".contains(c)
}

/// Returns whether each item is a single word, where a command or a sentence would have several.
fn is_list(items: &str) -> bool {
    items.split([',', '\n']).all(|item| {
        let item = item.trim_start().trim_start_matches("- ");
        !item.trim_end().contains(' ') && !item.trim_start().ends_with(' ')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excludes(text: &str) -> bool {
        is_excluded(text, text.find("src/a").unwrap())
    }

    #[test]
    fn an_item_of_an_excluding_key_is_excluded_in_any_syntax() {
        for text in [
            r#"{"exclude": ["dist", "src/a.js"]}"#,
            "coveragePathIgnorePatterns: [\r\n  '<rootDir>/b.js',\r\n  'src/a.js'",
            "paths-ignore:\n  - docs/**\n  - 'src/a.js'",
            "omit =\n    src/b.py\n    src/a.py",
            "[lint.per-file-ignores]\n\"b.py\" = [\"E1\"]\n\"src/a.py\" = []",
            "glob(['./*.js', '!src/a.js'])",
        ] {
            assert!(excludes(text), "{text}");
        }
    }

    #[test]
    fn a_command_or_another_key_excludes_nothing() {
        for text in [
            r#"{"exclude": ["dist"], "files": ["src/a.js"]}"#,
            "pytest --ignore=old src/a.py",
            "ignore_errors: true\nrun: src/a.sh",
            "if not ignored:\n    python src/a.py",
            "if ! src/a.sh; then",
        ] {
            assert!(!excludes(text), "{text}");
        }
    }
}
