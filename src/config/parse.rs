//! Turns the text of `steward.toml` into a [`Config`].

use std::mem;

use serde::Deserialize;
use toml_edit::de::Deserializer;
use toml_edit::{Document, Item, Table};
use tracing::debug;

use super::error::{ConfigError, Mistake, reword};
use super::limits::{self, MAX_FILE_BYTES};
use super::tables::Config;
use super::validate;
use crate::finding::Catalog;

/// A lenient reading gives up after it has dropped this many mistakes.
const MAX_MISTAKES: usize = 100;

/// Parses `source`, or returns its first mistake. The `catalog` says which codes exist.
pub fn parse(source: &str, catalog: &Catalog) -> Result<Config, ConfigError> {
    read(source, catalog).map_err(|mistake| ConfigError::new(&mistake, source))
}

/// Parses as much of `source` as it can, by dropping each line or table that has a mistake.
///
/// This is for a file in published history, which nobody can fix any more.
pub(super) fn parse_leniently(source: &str, catalog: &Catalog) -> Config {
    // Each attempt parses the whole text again, so a large file gets fewer.
    let attempts = (MAX_FILE_BYTES / source.len().max(1)).min(MAX_MISTAKES);

    let mut lines: Vec<&str> = source.lines().collect();
    for _ in 0..attempts {
        let remaining = lines.join("\n");
        match read(&remaining, catalog) {
            Ok(config) => return config,
            Err(mistake) => {
                debug!("ignoring a part of steward.toml that has a mistake");
                drop_line_or_table(&mut lines, mistake.line(&remaining) - 1);
            }
        }
    }

    debug!("steward.toml is too large or has too many mistakes, so the defaults apply");
    Config::default()
}

/// Removes the line at `index`. If that is the header of a table, the table's keys go with it.
fn drop_line_or_table(lines: &mut Vec<&str>, index: usize) {
    let Some(last) = lines.len().checked_sub(1) else {
        return;
    };
    let is_header = |line: &str| line.starts_with('[');

    let start = index.min(last);
    let mut end = start + 1;
    if is_header(lines[start]) {
        while end <= last && !is_header(lines[end]) {
            end += 1;
        }
    }
    lines.drain(start..end);
}

fn read(source: &str, catalog: &Catalog) -> Result<Config, Mistake> {
    limits::check_text(source)?;
    let document = parse_toml(source)?;

    // The version comes first, because a newer steward may know keys that this one would refuse.
    validate::min_version(&document)?;
    limits::check_patterns(&document)?;

    let mut config = Config::deserialize(Deserializer::from(document.clone()))
        .map_err(|error| Mistake::at(error.span(), reword(error.message())))?;
    lowercase_names(&mut config);
    record_allow_lines(&mut config, &document, source);

    validate::tables(&config, &document, catalog)?;
    Ok(config)
}

fn parse_toml(source: &str) -> Result<Document<&str>, Mistake> {
    if let Some(at) = source.find('\0') {
        return Err(Mistake::at(
            Some(at..at),
            "it holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8",
        ));
    }

    Document::parse(source).map_err(|error| {
        let message = format!("this is not valid TOML: {}", error.message());
        Mistake::at(error.span(), message)
    })
}

/// Puts codes and ids in lower case, so that they may be written in any.
fn lowercase_names(config: &mut Config) {
    for (name, level) in mem::take(&mut config.severity) {
        config.severity.insert(name.to_lowercase(), level);
    }
    for allow in &mut config.allow {
        allow.normalize();
    }
}

/// Tells each `[[allow]]` the line that it starts on.
fn record_allow_lines(config: &mut Config, document: &Table, source: &str) {
    // There may be thousands of entries, so the count goes on from the previous one.
    let mut line = 1;
    let mut counted = 0;

    for (index, allow) in config.allow.iter_mut().enumerate() {
        if let Some(span) = document["allow"].get(index).and_then(Item::span)
            && span.start > counted
        {
            line += source[counted..span.start].matches('\n').count();
            counted = span.start;
        }
        allow.line = line;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::catalog;

    const MISTAKES: &[&str] = &[
        "\n[commit]\nformat = []\n",
        "[commit]\nmax_subject = 72\n",
        "[Commit]\n",
        "[commit]\nformats = [\"convential\"]\n",
        "[commit]\nmax-subject = \"long\"\n",
        "[commit]\npattern = \"(\"\n",
        "[commit]\nsince = \"soon\"\n",
        "[build]\nrun = \"make\"\n",
        "\n[[build]]\nname = \"x\"\n",
        "[[build]]\nrun = \" \"\n",
        "[[build]]\nrun = \"make\"\ntimeout = \"ten\"\n",
        "[[build]]\nrun = \"make\"\ndir = \"../up\"\n",
        "[files]\ndeny = [\"a[\"]\n",
        "[severity]\ndebug = \"warn\"\n",
        "[severity]\n\n\"files/larg\" = \"off\"\n",
        "[[allow]]\ncode = \"secrets\"\n",
        "\n[[allow]]\nreason = \"r\"\n",
        "allow = [{ code = \"secret\", reason = \"r\" }]\n",
        "[[secrets.pattern]]\nkind = \"k\"\nregex = \"a*\"\n",
        "[[count]]\nname = \"skills\"\n",
        "[[forest.verdict]]\npaths = []\nclass = \"active\"\nreason = \"\"\n",
        "[branch]\nwork = \"master\"\n",
        "bots = [\n",
        "min-version = 1\n",
    ];

    #[test]
    fn a_mistake_names_its_line_and_the_fix() {
        let mut errors = Vec::new();
        for source in MISTAKES {
            let error = parse(source, catalog()).unwrap_err();
            errors.push(format!("{error}\n{}", error.snippet().unwrap_or_default()));
        }

        insta::assert_snapshot!(errors.join("\n\n"));
    }

    #[test]
    fn a_newer_version_is_reported_before_an_unknown_key() {
        let error = parse("future-key = 1\nmin-version = \"99.0\"\n", catalog()).unwrap_err();

        assert!(error.to_string().contains("needs steward 99.0 or later"));
    }

    #[test]
    fn each_allowance_knows_its_line_and_has_its_code_in_lower_case() {
        let entry = "[[allow]]\ncode = 'Debug'\nreason = 'r'\n";

        let config = parse(&format!("\n{entry}\n{entry}"), catalog()).unwrap();

        let lines: Vec<_> = config.allow.iter().map(|allow| allow.line).collect();
        assert_eq!(lines, [2, 6]);
        assert_eq!(config.allow[0].code.as_deref(), Some("debug"));
    }

    #[test]
    fn a_lenient_reading_drops_only_the_line_or_table_at_fault() {
        let source = "[comit]\nbots = ['a']\n[rules]\ntypo = 1\nmax-lines = 7\n";

        let config = parse_leniently(source, catalog());

        assert!(config.bots.written.is_empty());
        assert_eq!(config.rules.max_lines, 7);
    }
}
