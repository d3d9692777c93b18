//! Reading the text of `steward.toml`, and saying what is wrong with it.

use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use toml_edit::visit::{self, Visit};
use toml_edit::{Document, Item};

use super::Config;
use crate::finding::Catalog;
use crate::text;

pub(super) const LARGEST: usize = 4 << 20;
/// Each of these marks may start a value or a table, which takes hundreds of times the room of its text.
const MOST_MARKS: usize = 200_000;
/// Globs and regular expressions, which take more again once they are compiled.
const MOST_PATTERNS: usize = 5000;
const MOST_PATTERN_BYTES: usize = 256 << 10;
/// How many mistakes are cut from a published file, if parsing it each time comes to no more than `LARGEST`.
const MOST_MISTAKES: usize = 100;

#[derive(Debug)]
pub struct Fault {
    line: usize,
    message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for Fault {}

#[derive(Default)]
struct Patterns {
    is_regex: bool,
    count: usize,
    bytes: usize,
}

impl<'d> Visit<'d> for Patterns {
    fn visit_table_like_kv(&mut self, key: &'d str, item: &'d Item) {
        self.is_regex = key.ends_with("regex") || key == "pattern";
        if key != "reason" {
            visit::visit_table_like_kv(self, key, item);
        }
    }

    fn visit_string(&mut self, text: &'d toml_edit::Formatted<String>) {
        if self.is_regex || text.value().contains(['*', '?', '[', '{']) {
            self.count += 1;
            self.bytes += text.value().len();
        }
    }
}

pub fn parse(source: &str, catalog: &Catalog) -> Result<Config, Fault> {
    let fault = |span: Option<Range<usize>>, message: &str| Fault {
        line: text::line_at(source.as_bytes(), span.map_or(0, |span| span.start)),
        message: message.trim().replace('\n', "; "),
    };
    if source.len() > LARGEST {
        return Err(fault(
            None,
            "the file is over the limit of 4 MiB; accept findings by `paths`, not one by one",
        ));
    }
    if source
        .bytes()
        .filter(|byte| b"=,.[{".contains(byte))
        .count()
        > MOST_MARKS
    {
        return Err(fault(
            None,
            "the file is over the limit of 200,000 of `=,.[{`; accept findings by `paths`, not one by one",
        ));
    }
    if source.contains('\0') {
        return Err(fault(
            source.find('\0').map(|at| at..at),
            "it holds NUL bytes, as UTF-16 with no byte order mark does; save it as UTF-8",
        ));
    }
    let document = Document::parse(source).map_err(|error| {
        fault(
            error.span(),
            &format!("this is not valid TOML: {}", error.message()),
        )
    })?;
    if let Some(version) = document.get("min-version") {
        check_version(version).map_err(|message| fault(version.span(), &message))?;
    }
    let mut patterns = Patterns::default();
    patterns.visit_table(document.as_table());
    if patterns.count > MOST_PATTERNS || patterns.bytes > MOST_PATTERN_BYTES {
        return Err(fault(
            None,
            "the file is over the limit of 5,000 globs and patterns, or 256 KiB of them; use fewer and wider ones",
        ));
    }
    let mut config = Config::deserialize(toml_edit::de::Deserializer::from(document.clone()))
        .map_err(|error| fault(error.span(), &reword(error.message())))?;
    normalise(&mut config, &document, source);
    match first_mistake(catalog, &config, &document) {
        Some((span, message)) => Err(fault(span, &message)),
        None => Ok(config),
    }
}

/// For a file that is already published, and that nobody can mend: keeps whatever can be read.
pub fn parse_leniently(source: &str, catalog: &Catalog) -> Config {
    let mut lines: Vec<&str> = source.lines().collect();
    for _ in 0..(LARGEST / source.len().max(1)).min(MOST_MISTAKES) {
        let at = match parse(&lines.join("\n"), catalog) {
            Ok(config) => return config,
            Err(fault) => (fault.line - 1).min(lines.len().saturating_sub(1)),
        };
        let is_header = |line: &&str| line.starts_with('[');
        let below = if lines.get(at).is_some_and(is_header) {
            lines[at + 1..]
                .iter()
                .take_while(|line| !is_header(line))
                .count()
        } else {
            0
        };
        lines.drain(at..lines.len().min(at + 1 + below));
    }
    Config::default()
}

fn check_version(written: &Item) -> Result<(), String> {
    let ours = env!("CARGO_PKG_VERSION");
    let typed = written
        .as_str()
        .map(|typed| typed.trim().trim_start_matches('v'));
    let wanted = typed.and_then(|typed| semver::VersionReq::parse(&format!(">={typed}")).ok());
    match (typed, wanted) {
        (Some(_), Some(wanted)) if ours.parse().is_ok_and(|ours| wanted.matches(&ours)) => Ok(()),
        (Some(typed), Some(_)) => Err(format!(
            "this repository needs steward {typed} or later, and this is {ours}; upgrade steward"
        )),
        _ => Err("`min-version` is a version in quotes, like \"0.1\"".into()),
    }
}

/// Puts serde's complaints in the words of someone who edits a TOML file.
pub fn reword(message: &str) -> String {
    if let Some((typed, expected)) = message
        .split_once("unknown field `")
        .and_then(|(_, rest)| rest.split_once("`, expected"))
    {
        let nearest = text::nearest(
            &typed.replace('_', "-"),
            expected.split('`').skip(1).step_by(2),
        )
        .unwrap_or_default();
        return format!("unknown key `{typed}`; did you mean `{nearest}`?");
    }
    let message = match message.split_once("expected struct ") {
        Some((start, _)) => format!("{start}expected a table, written [name] on a line of its own"),
        None => message.replace(
            "map, expected a sequence",
            "a single table; write its name in double brackets, like [[build]]",
        ),
    };
    message
        .replace("missing field", "this table needs the key")
        .replace("a sequence", "a list in square brackets")
        .replace("usize", "a whole number")
}

fn normalise(config: &mut Config, document: &Document<&str>, source: &str) {
    config.severity = std::mem::take(&mut config.severity)
        .into_iter()
        .map(|(name, level)| (name.to_lowercase(), level))
        .collect();
    let (mut line, mut counted) = (1, 0);
    for (index, allow) in config.allow.iter_mut().enumerate() {
        let start = document["allow"]
            .get(index)
            .and_then(Item::span)
            .map_or(counted, |span| span.start.max(counted));
        line += text::line_at(&source.as_bytes()[counted..], start - counted) - 1;
        (allow.line, counted) = (line, start);
        let names = allow
            .code
            .iter_mut()
            .chain(&mut allow.fingerprint)
            .chain(allow.commits.iter_mut().flatten());
        names.for_each(|name| name.make_ascii_lowercase());
    }
}

/// What the types alone do not rule out.
fn first_mistake(
    catalog: &Catalog,
    config: &Config,
    document: &Document<&str>,
) -> Option<(Option<Range<usize>>, String)> {
    let entry = |table: &Item, index: usize| table.get(index).and_then(Item::span);
    let custom: Vec<_> = config
        .secrets
        .pattern
        .iter()
        .map(|pattern| crate::secrets::code(&pattern.kind))
        .collect();
    for (name, level) in document
        .get("severity")
        .and_then(Item::as_table_like)
        .into_iter()
        .flat_map(|table| table.iter())
    {
        if let Err(message) = catalog.validate(&name.to_lowercase(), &custom) {
            return Some((level.span(), message));
        }
    }
    let mut valid = std::collections::HashSet::new();
    for (index, allow) in config.allow.iter().enumerate() {
        if let Some(Err(message)) = allow
            .code
            .as_ref()
            .filter(|&code| valid.insert(code))
            .map(|code| catalog.validate(code, &custom))
        {
            return Some((document["allow"][index]["code"].span(), message));
        }
        if let Some(message) = allow.fault() {
            return Some((entry(&document["allow"], index), message.into()));
        }
    }
    for (index, pattern) in config.secrets.pattern.iter().enumerate() {
        if let Err(message) = pattern.validate() {
            return Some((
                entry(&document["secrets"]["pattern"], index),
                message.into(),
            ));
        }
    }
    if let Some((index, message)) = config
        .count
        .iter()
        .enumerate()
        .find_map(|(index, count)| Some((index, count.fault()?)))
    {
        return Some((entry(&document["count"], index), message.into()));
    }
    if let Some(index) = config
        .forest
        .verdict
        .iter()
        .position(|verdict| verdict.reason.trim().is_empty())
    {
        return Some((
            entry(&document["forest"]["verdict"], index),
            "a [[forest.verdict]] needs a `reason` that a reviewer can read".into(),
        ));
    }
    for (index, build) in config.build.iter().enumerate() {
        let leaves_tree = std::path::Path::new(&build.dir).has_root()
            || build.dir.split(['/', '\\']).any(|name| name == "..");
        if build.run.trim().is_empty() {
            return Some((
                document["build"][index]["run"].span(),
                "`run` is empty; give a command, or remove this [[build]]".into(),
            ));
        } else if leaves_tree {
            return Some((
                document["build"][index]["dir"].span(),
                "`dir` is a folder inside the repository, relative to its root".into(),
            ));
        }
    }
    let branch = config.branch.as_ref()?;
    let is_name = |name: &str| {
        !name.is_empty()
            && !name.starts_with(['-', '/'])
            && !name.starts_with("refs/")
            && !name.contains([' ', '*', ':', '~', '^', '?', '[', '\\'])
    };
    let is_sound =
        branch.work != branch.release && is_name(&branch.work) && is_name(&branch.release);
    (!is_sound).then(|| {
        (
            document["branch"].span(),
            "`work` and `release` name two different branches, like \"dev\" and \"master\"".into(),
        )
    })
}
