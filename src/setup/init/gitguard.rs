//! This module converts git-guard's `.gitguard-deny` into the `[files]` table.

use std::path::Path;

use anyhow::Result;

use super::root_file;
use crate::checks;
use crate::config::{self, Globs, toml};
use crate::setup::summary::InstallSummary;
use crate::text::byte_size;

const DENY_FILE: &str = ".gitguard-deny";
const MAX_FILE_BYTES: usize = 64 << 10;

/// Each inner `*` doubles a pattern's globs. Once there are more than this, the doubling stops.
const MAX_GLOBS_TO_DOUBLE: usize = 8;

/// Returns the table for the repository's `.gitguard-deny`, which is empty if there is no such file.
pub fn import(root: &Path, summary: &mut InstallSummary) -> Result<String> {
    let source = root_file::read(root, DENY_FILE)?.unwrap_or_default();
    Ok(convert(&source, summary))
}

fn convert(source: &str, summary: &mut InstallSummary) -> String {
    if source.len() > MAX_FILE_BYTES {
        skip(
            summary,
            &format!(
                "all of it, as it is over the limit of {}; write wider globs in [files] deny",
                byte_size(MAX_FILE_BYTES as u64)
            ),
        );
        return String::new();
    }

    let mut globs = Vec::new();
    for pattern in patterns(source) {
        match Globs::try_from(to_globs(pattern)) {
            Ok(valid) if !pattern.starts_with('!') => globs.extend(valid.written),
            _ => skip(
                summary,
                &format!("`{pattern}`, which is not a pattern that steward can match"),
            ),
        }
    }
    if globs.is_empty() {
        return String::new();
    }

    let table = to_table(&globs);
    if let Err(error) = config::parse(&table, checks::catalog()) {
        let what = format!("all of it, as steward.toml cannot hold it ({error})");
        skip(summary, &what);
        return String::new();
    }

    summary.note(format!("private files: the patterns of {DENY_FILE}"));
    table
}

fn skip(summary: &mut InstallSummary, what: &str) {
    root_file::warn_of_skipped(summary, DENY_FILE, what);
}

fn to_table(globs: &[String]) -> String {
    let mut table = format!("\n[files]\n# From {DENY_FILE}.\ndeny = [\n");
    for glob in globs {
        table += &format!("  {},\n", toml::string(glob));
    }
    table + "]\n"
}

/// Returns the file's lines, without comments and blank lines.
fn patterns(source: &str) -> impl Iterator<Item = &str> {
    source
        .split(['\r', '\n'])
        .map(|line| line.split_once(" #").map_or(line, |(pattern, _)| pattern))
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
}

/// Returns globs that together match what git-guard matches with `pattern`.
///
/// Git-guard uses shell patterns, which match at any depth, and may name a file or a folder.
fn to_globs(pattern: &str) -> Vec<String> {
    let bare = pattern
        .trim_start_matches("./")
        .trim_start_matches("*/")
        .trim_matches('/')
        .replace("**", "*");

    let mut globs = expand_stars(&bare);
    let contents: Vec<String> = globs.iter().map(|glob| format!("{glob}/**")).collect();
    if pattern.ends_with('/') {
        return contents;
    }

    let may_be_folder = bare.ends_with('*') || !bare.contains('.');
    if may_be_folder {
        globs.extend(contents);
    }
    globs
}

/// Spells each inner `*` both within one name and across folders.
///
/// A shell pattern's `*` matches `/`, and a glob's does not. A `*` at either end needs no second
/// spelling, because the globs already match at any depth and cover a folder's contents.
fn expand_stars(pattern: &str) -> Vec<String> {
    let mut literals = pattern.split('*');
    let mut globs = vec![format!("**/{}", literals.next().unwrap_or_default())];

    for (index, literal) in literals.enumerate() {
        let is_leading = index == 0 && pattern.starts_with('*');
        let crosses_folders =
            !is_leading && !literal.is_empty() && globs.len() <= MAX_GLOBS_TO_DOUBLE;

        let mut longer = Vec::new();
        for glob in &globs {
            longer.push(format!("{glob}*{literal}"));
            if crosses_folders {
                longer.push(format!("{glob}*/**/*{literal}"));
            }
        }
        globs = longer;
    }
    globs
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_name_without_a_dot_may_be_a_folder() {
        assert_eq!(to_globs("./PLAN.md"), ["**/PLAN.md"]);
        assert_eq!(to_globs("research/"), ["**/research/**"]);
        assert_eq!(to_globs("*/notes"), ["**/notes", "**/notes/**"]);
    }

    #[test]
    fn only_an_inner_star_is_spelled_twice() {
        assert_eq!(to_globs("*.draft.md"), ["**/*.draft.md"]);
        assert_eq!(to_globs("a.*"), ["**/a.*", "**/a.*/**"]);
        assert_eq!(to_globs("a/**.txt"), ["**/a/*.txt", "**/a/*/**/*.txt"]);
    }

    #[test]
    fn many_stars_make_few_globs() {
        assert_eq!(expand_stars(&"a*".repeat(40)).len(), 16);
    }

    #[test]
    fn a_negated_or_broken_pattern_is_named_and_the_rest_are_kept() {
        let mut summary = InstallSummary::default();

        let table = convert("!a.md\n[b\nc.md # why\n", &mut summary);

        assert!(table.ends_with("deny = [\n  \"**/c.md\",\n]\n"), "{table}");
        assert_eq!(summary.warnings.len(), 2);
    }

    #[test]
    fn the_file_is_read_however_an_editor_saved_it() {
        let text = "# Ours.\nresearch/\n\nPLAN.md\n";
        let expected = convert(text, &mut InstallSummary::default());
        let with_bom = format!("\u{feff}{text}");
        let utf16 = || with_bom.encode_utf16();
        let root = tempfile::tempdir().unwrap();

        for bytes in [
            with_bom.clone().into_bytes(),
            text.replace('\n', "\r\n").into_bytes(),
            text.trim_end().into(),
            utf16().flat_map(u16::to_le_bytes).collect(),
            utf16().flat_map(u16::to_be_bytes).collect(),
        ] {
            fs::write(root.path().join(DENY_FILE), bytes).unwrap();

            let table = import(root.path(), &mut InstallSummary::default()).unwrap();

            assert_eq!(table, expected);
        }
    }
}
