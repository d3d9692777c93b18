//! The `steward:` key of a rule, which makes it enforceable.

use std::fmt;
use std::sync::OnceLock;

use serde::de::{self, Visitor, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

use super::Fault;
use crate::analysis::frontmatter::{Document, Texts};
use crate::config::{Globs, Level};
use crate::finding::Severity;
use crate::secrets::Pattern;

/// Each is compiled, and run on every line.
const MOST_BANS: usize = 100;

#[derive(Deserialize)]
struct Keys {
    steward: Option<Written>,
}

#[derive(Default, Deserialize)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "kebab-case",
    expecting = "`forbid` or `changes-with` below it"
)]
struct Written {
    forbid: Bans,
    changes_with: Texts,
    severity: Option<Level>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ban {
    pub pattern: String,
    pub message: Option<String>,
    #[serde(skip)]
    compiled: OnceLock<Result<Pattern, String>>,
}

impl Ban {
    /// Compiled on first use, since most calls only deliver the rule.
    pub fn regex(&self) -> Result<&Pattern, &String> {
        // A YAML block ends with a line break, which no line holds.
        let source = self.pattern.trim_end_matches(['\r', '\n']);
        let compile = || match source {
            "" => Err("it is empty, so it would forbid every line".into()),
            _ if source.contains('\n') => {
                Err("it spans lines, and lines are matched one at a time".into())
            }
            _ if source.contains(|c: char| c.is_control() && c != '\t') => {
                Err("in double quotes, YAML makes a control character of `\\b`".into())
            }
            _ => Pattern::try_from(source.to_owned()),
        };
        self.compiled.get_or_init(compile).as_ref()
    }
}

/// One ban or a list of them, each a pattern alone or with its message.
#[derive(Default)]
struct Bans(Vec<Ban>);

struct BansVisitor {
    is_item: bool,
}

impl<'de> Visitor<'de> for BansVisitor {
    type Value = Bans;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a `pattern` in quotes, with its `message`")
    }

    fn visit_str<E: de::Error>(self, pattern: &str) -> Result<Bans, E> {
        Ok(Bans(vec![Ban {
            pattern: pattern.into(),
            message: None,
            compiled: OnceLock::new(),
        }]))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Bans, A::Error> {
        Ok(Bans(vec![Ban::deserialize(MapAccessDeserializer::new(
            map,
        ))?]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Bans, A::Error> {
        if self.is_item {
            return Err(de::Error::invalid_type(de::Unexpected::Seq, &self));
        }
        let mut bans = Vec::new();
        while let Some(Bans(item)) = items.next_element_seed(Self { is_item: true })? {
            bans.extend(item);
            if bans.len() > MOST_BANS {
                return Err(de::Error::custom(format!(
                    "it is over the limit of {MOST_BANS} patterns; join them with `|`"
                )));
            }
        }
        Ok(Bans(bans))
    }
}

impl<'de> de::DeserializeSeed<'de> for BansVisitor {
    type Value = Bans;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Bans, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Deserialize<'de> for Bans {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(BansVisitor { is_item: false })
    }
}

pub struct Enforcement {
    pub forbid: Vec<Ban>,
    /// A change to the rule's files must touch one of these.
    pub changes_with: Option<Globs>,
    pub severity: Severity,
}

impl Enforcement {
    pub fn read(document: &Document<'_>) -> Result<Option<Self>, Fault> {
        let fault = |message: String, line| {
            Fault::error(
                line,
                message,
                "mend it, as nothing in this rule is enforced until then".into(),
            )
        };
        let is_misspelt =
            |key: &str| strsim::damerau_levenshtein(&key.to_lowercase(), "steward") <= 1;
        let is_stray = |key: &str| {
            key != "steward" && (is_misspelt(key) || ["forbid", "changes-with"].contains(&key))
        };
        if let Some((key, line)) = document.keys().find(|(key, _)| is_stray(key)) {
            let cure = if is_misspelt(key) {
                "is written `steward:`"
            } else {
                "goes under `steward:`"
            };
            return Err(fault(format!("`{key}:` {cure}"), Some(line)));
        }
        let written = match document.read_key::<Keys>("steward") {
            None => return Ok(None),
            Some(Err((reason, line))) => {
                return Err(fault(
                    format!("`steward:` cannot be read: {reason}"),
                    Some(line),
                ));
            }
            Some(Ok(keys)) => keys.steward.unwrap_or_default(),
        };
        let line = document.line_of("steward");
        let partners = super::patterns::listed(&written.changes_with.0);
        let changes_with = (!partners.is_empty())
            .then(|| Globs::try_from(partners))
            .transpose();
        let changes_with =
            changes_with.map_err(|reason| fault(format!("`changes-with`: {reason}"), line))?;
        if written.forbid.0.is_empty() && changes_with.is_none() {
            return Err(fault(
                "`steward:` has neither `forbid` nor `changes-with` indented below it".into(),
                line,
            ));
        }
        let severity = written
            .severity
            .map_or(Some(Severity::Error), |level| level.0);
        Ok(severity.map(|severity| Self {
            forbid: written.forbid.0,
            changes_with,
            severity,
        }))
    }
}
