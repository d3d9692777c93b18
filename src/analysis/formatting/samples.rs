//! This module reduces a sample of code to what it says, as Prettier formats samples too.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::analysis::frontmatter;

/// A longer sample of YAML is compared as text, as parsing it may be slow.
const MAX_YAML_BYTES: usize = 2 << 10;

/// Prettier rewrites samples in these languages, and their layout has no meaning.
const FREE_FORM_LANGUAGES: [&str; 15] = [
    "cjs",
    "css",
    "graphql",
    "javascript",
    "js",
    "json",
    "json5",
    "jsonc",
    "jsx",
    "less",
    "mjs",
    "scss",
    "ts",
    "tsx",
    "typescript",
];

/// This matches a string on one line, a word with any apostrophes inside it, or a single mark.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"#;
    let word = r"[0-9A-Za-z_]+(?:'(?:s|t|d|m|ll|re|ve)(?-u:\b))?";
    Regex::new(&format!(r"{string}|{word}|[^ \t\r\n]")).expect("the tests compile it")
});

/// Returns a text that is equal for samples which differ only in what a formatter changes.
///
/// `info` is what follows the opening fence. In an unknown language, any character may matter.
pub(super) fn meaning_of_code(info: &str, code: &str) -> String {
    let language = info.split(' ').next().unwrap_or_default();

    // Parsing would lose a comment.
    let is_plain_yaml = code.len() <= MAX_YAML_BYTES && !code.contains('#');
    let value: Option<Value> = match language {
        "json" => serde_json::from_str(code).ok(),
        "yaml" | "yml" if is_plain_yaml => frontmatter::parse_yaml_file(code),
        _ => None,
    };
    if let Some(value) = value {
        return value.to_string();
    }
    if FREE_FORM_LANGUAGES.contains(&language) {
        let is_style_sheet = matches!(language, "css" | "less" | "scss");
        let tokens = tokens(code, is_style_sheet);
        let tokens: Vec<&str> = tokens.iter().map(String::as_str).collect();
        return without_optional_marks(&tokens).join(" ");
    }

    let lines: Vec<&str> = code.trim_end().lines().map(str::trim_end).collect();
    lines.join("\n")
}

/// Splits `code` into strings, words and marks. A sample is often a fragment, which no parser takes.
fn tokens(code: &str, is_style_sheet: bool) -> Vec<String> {
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';

    let mut tokens = Vec::new();
    for found in TOKEN.find_iter(code) {
        let token = found.as_str();
        let before = &code[..found.start()];

        // The selectors `.a .b` and `.a.b` differ.
        let follows_gap = before.ends_with(char::is_whitespace);
        if is_style_sheet
            && matches!(token, "." | "#")
            && follows_gap
            && before.trim_end().ends_with(is_word)
        {
            tokens.push(String::new());
        }

        // A formatter may change a string's quotes, and with them what it must escape.
        let is_string = token.len() > 1 && token.starts_with(['"', '\'']);
        if is_string {
            let inside = &token[1..token.len() - 1];
            tokens.push(format!(
                "\"{}\"",
                inside.replace("\\\"", "\"").replace("\\'", "'")
            ));
        } else {
            tokens.push(token.to_owned());
        }
    }
    tokens
}

/// Leaves out semicolons, a list's last comma and the brackets of `(x) =>`.
fn without_optional_marks<'c>(tokens: &[&'c str]) -> Vec<&'c str> {
    let mut kept = Vec::new();
    for &token in tokens {
        match (token, kept.as_slice()) {
            (";", _) => continue,
            (")" | "]" | "}", [.., ","]) => {
                kept.pop();
            }
            (">", &[.., "(", parameter, ")", "="]) => {
                kept.truncate(kept.len() - 4);
                kept.extend([parameter, "="]);
            }
            _ => {}
        }
        kept.push(token);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(language: &str, one: &str, other: &str) -> bool {
        meaning_of_code(language, one) == meaning_of_code(language, other)
    }

    #[test]
    fn a_scripts_layout_and_optional_marks_are_no_difference() {
        assert!(is_same(
            "ts",
            "f('a', x => {g(x)})",
            "f(\n\t\"a\",\n\t(x) => { g(x); },\n);\n"
        ));
        assert!(!is_same("sh", "echo '$a'", "echo \"$a\""));
    }

    #[test]
    fn any_other_change_to_a_script_is_one() {
        for (one, other) in [
            ("a == b", "a === b"),
            ("(a + b) * c", "a + b * c"),
            ("let a", "leta"),
            ("f(a, b)", "f(a b)"),
            ("a // Good.", "a // Bad."),
            ("a.split(' ')", "a.split(';')"),
        ] {
            assert!(!is_same("js", one, other), "{one}");
        }
    }

    #[test]
    fn a_space_in_a_selector_has_a_meaning() {
        assert!(is_same("css", ".a>.b{top:0}", ".a > .b {\n  top: 0;\n}"));
        assert!(!is_same("css", ".a .b {}", ".a.b {}"));
    }
}
