//! This module reads the `steward:` key of a rule, which says what steward enforces for the rule's
//! files.

use std::fmt;
use std::sync::OnceLock;

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::fault::RuleFault;
use super::glob_syntax;
use crate::analysis::frontmatter::{Document, StringList};
use crate::config::{Globs, Level};
use crate::finding::Severity;
use crate::secrets::Pattern;

const KEY: &str = "steward";

/// A rule may forbid this many patterns. Each is compiled, and is run on every line.
const MAX_BANS: usize = 100;

/// An `Enforcement` is what a rule demands of a change to its files.
pub struct Enforcement {
    /// No new line in the rule's files may match one of these.
    pub forbid: Vec<Ban>,
    /// A change to the rule's files must also touch one of these, which are called its partners.
    pub changes_with: Option<Globs>,
    /// A finding for either demand has this severity.
    pub severity: Severity,
}

/// A `Ban` is a regular expression that no new line may match.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ban {
    /// This is the regular expression as its author wrote it.
    pub pattern: String,
    /// The author of a line that matches is told this.
    pub message: Option<String>,
    #[serde(skip)]
    compiled: OnceLock<Result<Pattern, String>>,
}

impl Enforcement {
    /// Reads a rule's `steward:` key. Returns `None` if there is none, or its severity is `off`.
    pub fn read(document: &Document<'_>) -> Result<Option<Self>, RuleFault> {
        reject_stray_keys(document)?;
        let keys = document.read_key::<EnforcementKeys>(KEY).map_err(|error| {
            fault(
                Some(error.line),
                format!("`steward:` cannot be read: {}", error.reason),
            )
        })?;
        let Some(keys) = keys else {
            return Ok(None);
        };
        let written = keys.steward.unwrap_or_default();

        let line = document.line_of(KEY);
        let forbid = written.forbid.0;
        let changes_with = parse_partners(&written.changes_with)
            .map_err(|reason| fault(line, format!("`changes-with`: {reason}")))?;
        if forbid.is_empty() && changes_with.is_none() {
            let message = "`steward:` has neither `forbid` nor `changes-with` indented below it";
            return Err(fault(line, message));
        }

        let severity = match written.severity {
            None => Severity::Error,
            Some(Level(Some(severity))) => severity,
            Some(Level(None)) => return Ok(None),
        };
        Ok(Some(Self {
            forbid,
            changes_with,
            severity,
        }))
    }
}

impl Ban {
    /// Returns the compiled pattern, or why it cannot be used.
    ///
    /// It is compiled on first use, because most runs only show the rule to an agent.
    pub fn regex(&self) -> Result<&Pattern, &String> {
        self.compiled
            .get_or_init(|| compile(&self.pattern))
            .as_ref()
    }
}

fn compile(pattern: &str) -> Result<Pattern, String> {
    // A YAML block ends with a line break, which no line holds.
    let source = pattern.trim_end_matches(['\r', '\n']);

    if source.is_empty() {
        return Err("it is empty, so it would forbid every line".into());
    }
    if source.contains('\n') {
        return Err("it spans lines, and lines are matched one at a time".into());
    }
    if source.contains(|c: char| c.is_control() && c != '\t') {
        return Err("in double quotes, YAML makes a control character of `\\b`".into());
    }
    Pattern::try_from(source.to_owned())
}

/// Fails on a top-level key that was meant for steward, which would otherwise be ignored.
fn reject_stray_keys(document: &Document<'_>) -> Result<(), RuleFault> {
    for key in document.keys().filter(|key| key.name != KEY) {
        let correction = if strsim::damerau_levenshtein(&key.name.to_lowercase(), KEY) <= 1 {
            "is written `steward:`"
        } else if matches!(key.name, "forbid" | "changes-with") {
            "goes under `steward:`"
        } else {
            continue;
        };
        return Err(fault(
            Some(key.line),
            format!("`{}:` {correction}", key.name),
        ));
    }
    Ok(())
}

fn parse_partners(values: &StringList) -> Result<Option<Globs>, String> {
    let globs = glob_syntax::split_values(&values.0);
    if globs.is_empty() {
        return Ok(None);
    }
    Globs::try_from(globs).map(Some)
}

fn fault(line: Option<usize>, message: impl Into<String>) -> RuleFault {
    RuleFault::error(
        line,
        message,
        "fix it; until then, nothing in this rule is enforced",
    )
}

// What a parse error says it expected is part of the fingerprint of `rules/invalid`.
#[derive(Deserialize)]
#[serde(expecting = "struct Keys")]
struct EnforcementKeys {
    steward: Option<WrittenEnforcement>,
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "`forbid` or `changes-with` below it"
)]
struct WrittenEnforcement {
    forbid: Bans,
    changes_with: StringList,
    severity: Option<Level>,
}

/// `Bans` are written as one ban, or as a list of them. Each is a pattern alone, or a map with
/// `pattern` and `message`.
#[derive(Default)]
struct Bans(Vec<Ban>);

impl<'de> Deserialize<'de> for Bans {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BansVisitor::Value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum BansVisitor {
    /// It reads the whole value of `forbid`, which may be a list.
    Value,
    /// It reads one item of that list, which may not be a list itself.
    Item,
}

impl<'de> Visitor<'de> for BansVisitor {
    type Value = Bans;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a `pattern` in quotes, with its `message`")
    }

    fn visit_str<E: de::Error>(self, pattern: &str) -> Result<Bans, E> {
        let ban = Ban {
            pattern: pattern.into(),
            message: None,
            compiled: OnceLock::new(),
        };
        Ok(Bans(vec![ban]))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Bans, A::Error> {
        let ban = Ban::deserialize(MapAccessDeserializer::new(map))?;
        Ok(Bans(vec![ban]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Bans, A::Error> {
        if self == Self::Item {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }

        let mut bans = Vec::new();
        while let Some(Bans(item)) = items.next_element_seed(Self::Item)? {
            bans.extend(item);
            if bans.len() > MAX_BANS {
                return Err(de::Error::custom(format!(
                    "it is over the limit of {MAX_BANS} patterns; join them with `|`"
                )));
            }
        }
        Ok(Bans(bans))
    }
}

impl<'de> DeserializeSeed<'de> for BansVisitor {
    type Value = Bans;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Bans, D::Error> {
        deserializer.deserialize_any(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::test_files::with_frontmatter;

    fn read(frontmatter: &str) -> Result<Option<Enforcement>, String> {
        let text = with_frontmatter(frontmatter);
        Enforcement::read(&Document::new(&text)).map_err(|fault| fault.message)
    }

    #[test]
    fn a_ban_is_a_pattern_or_a_map_alone_or_in_a_list() {
        for value in ["a", "[a]", "{pattern: a, message: No.}", "[{pattern: a}]"] {
            let enforcement = read(&format!("steward:\n  forbid: {value}"))
                .unwrap()
                .unwrap();

            assert_eq!(enforcement.forbid[0].pattern, "a");
            assert_eq!(enforcement.severity, Severity::Error);
        }
    }

    #[test]
    fn nothing_is_enforced_without_the_key_or_with_the_severity_off() {
        assert!(read("paths: a").unwrap().is_none());
        assert!(
            read("steward:\n  forbid: a\n  severity: off")
                .unwrap()
                .is_none()
        );
    }

    #[test]
    fn a_key_that_cannot_be_enforced_is_a_fault() {
        let too_many = format!("steward:\n  forbid: [{}]", "a, ".repeat(MAX_BANS + 1));
        for (frontmatter, words) in [
            ("steward:", "has neither"),
            ("steward:\n  forbid: [[a]]", "a `pattern` in quotes"),
            ("steward:\n  changes-with: 'a/[b'", "`changes-with`: "),
            (&too_many, "100 patterns"),
        ] {
            let message = read(frontmatter).err().unwrap();

            assert!(message.contains(words), "{message}");
        }
    }

    #[test]
    fn a_pattern_must_be_one_line_of_text() {
        assert!(compile("a\tb\n").is_ok());
        assert!(compile("\n").unwrap_err().contains("empty"));
        assert!(compile("a\nb").unwrap_err().contains("spans lines"));
        assert!(compile("\u{8}a").unwrap_err().contains("control character"));
    }
}
