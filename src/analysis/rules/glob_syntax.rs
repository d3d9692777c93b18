//! This module reads the syntax that all hosts' globs share: lists with commas, and choices in
//! braces.

use std::ops::Range;

/// Returns the globs in the values of a frontmatter key, each of which may hold several.
pub fn split_values(values: &[String]) -> Vec<String> {
    let mut globs = Vec::new();
    for value in values {
        for item in without_list_brackets(value)
            .lines()
            .flat_map(split_at_commas)
        {
            // A value that is not valid YAML still has the quotes around its items.
            let glob = item.trim().trim_matches(['"', '\'']);
            if !glob.is_empty() {
                globs.push(glob.to_owned());
            }
        }
    }
    globs
}

/// Returns one glob for each choice in `glob`'s braces, or `None` if there are over `limit`.
pub fn expand_braces(glob: &str, limit: usize) -> Option<Vec<String>> {
    let mut expanded = Vec::new();
    let mut pending = vec![glob.to_owned()];
    while let Some(glob) = pending.pop() {
        match find_braces(&glob) {
            None => expanded.push(glob),
            Some(inside) => {
                let before = &glob[..inside.start - 1];
                let after = &glob[inside.end + 1..];
                // The stack reverses them again, so they come out as they were written.
                for choice in split_at_commas(&glob[inside]).iter().rev() {
                    pending.push(format!("{before}{choice}{after}"));
                }
            }
        }
        if expanded.len() + pending.len() > limit {
            return None;
        }
    }
    Some(expanded)
}

/// Strips the brackets that a list still has where it is not valid YAML, as in `[*.rs, *.md]`.
///
/// A character class such as `[abc]` keeps its brackets.
fn without_list_brackets(value: &str) -> &str {
    let value = value.trim();
    let inside = value
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    match inside {
        Some(inside) if inside.contains(['*', '/']) && !inside.contains(']') => inside,
        _ => value,
    }
}

/// Splits `text` at the commas that are not escaped, and are outside braces and brackets.
fn split_at_commas(text: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    let mut start = 0;
    let mut depth = 0_usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth = depth.saturating_sub(1),
            b',' if depth == 0 => {
                parts.push(&text[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    parts.push(&text[start..]);
    parts
}

/// Returns the span inside the first outermost pair of braces that is not escaped.
fn find_braces(glob: &str) -> Option<Range<usize>> {
    let mut start = 0;
    let mut depth = 0_usize;
    let mut bytes = glob.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'{' => {
                if depth == 0 {
                    start = at + 1;
                }
                depth += 1;
            }
            b'}' if depth == 1 => return Some(start..at),
            b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(value: &str) -> Vec<String> {
        split_values(&[value.to_owned()])
    }

    #[test]
    fn a_value_splits_at_lines_and_at_commas_outside_groups() {
        assert_eq!(
            split("a, *.{c,h},\n[x,y]z, b\\,c"),
            ["a", "*.{c,h}", "[x,y]z", "b\\,c"]
        );
    }

    #[test]
    fn a_list_loses_its_brackets_and_quotes_but_a_class_keeps_them() {
        assert_eq!(split("[*.rs, \"a/b\"]"), ["*.rs", "a/b"]);
        assert_eq!(split("[abc]"), ["[abc]"]);
        assert_eq!(split("[a]*[b]"), ["[a]*[b]"]);
    }

    #[test]
    fn braces_expand_in_order_and_may_nest() {
        assert_eq!(
            expand_braces("{a,b{c,d}}.{x,}", 10).unwrap(),
            ["a.x", "a.", "bc.x", "bc.", "bd.x", "bd."]
        );
    }

    #[test]
    fn escaped_or_unpaired_braces_stay() {
        for glob in ["\\{a,b}", "{a,b", "a}"] {
            assert_eq!(expand_braces(glob, 10).unwrap(), [glob]);
        }
    }

    #[test]
    fn expansion_stops_at_the_limit() {
        assert!(expand_braces("{a,b}{c,d}", 4).is_some());
        assert!(expand_braces("{a,b}{c,d}", 3).is_none());
    }
}
