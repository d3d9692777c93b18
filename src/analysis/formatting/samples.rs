//! This module reduces a sample of code to what it says, as Prettier formats samples too.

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
        return without_optional_marks(&tokens(code)).join(" ");
    }

    let lines: Vec<&str> = code.trim_end().lines().map(str::trim_end).collect();
    lines.join("\n")
}

/// Splits `code` into words and single marks. A sample is often a fragment, which no parser takes.
fn tokens(code: &str) -> Vec<&str> {
    let is_mark = |letter: char| !letter.is_alphanumeric() && letter != '_';

    let mut tokens = Vec::new();
    let mut start = 0;
    for (at, mark) in code.match_indices(is_mark) {
        tokens.extend([&code[start..at], mark]);
        start = at + mark.len();
    }
    tokens.push(&code[start..]);
    tokens.retain(|token| !token.trim().is_empty());
    tokens
}

/// Leaves out semicolons, a list's last comma and the brackets of `(x) =>`, and makes quotes alike.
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
        kept.push(if token == "'" { "\"" } else { token });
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
        ] {
            assert!(!is_same("js", one, other), "{one}");
        }
    }
}
