//! `[[allow]]`: findings that a repository has accepted.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Globs;
use crate::finding::Finding;
use crate::secrets::Pattern;

/// Every condition that an entry states must hold.
#[derive(Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Allow {
    /// A check or a code.
    pub code: Option<String>,
    /// The 16 hex digits of one finding.
    pub fingerprint: Option<String>,
    /// The files that the finding may be in.
    pub paths: Option<Globs>,
    /// What the file's path must match.
    pub path_regex: Option<Pattern>,
    /// What a secret's value must match.
    pub value_regex: Option<Pattern>,
    /// What the finding's line must match.
    pub line_regex: Option<Pattern>,
    /// Commit ids, or their first seven or more digits.
    pub commits: Option<Vec<String>>,
    /// The finding is in no file of the tip, so its absence there does not make the entry unused.
    #[serde(default)]
    pub in_history: bool,
    /// Why it is harmless.
    pub reason: String,
    /// Where the entry starts in `steward.toml`.
    #[serde(skip)]
    pub line: usize,
}

/// The text behind a finding, which allowances may match and no output may show.
#[derive(Clone, Default)]
pub struct Evidence {
    pub value: Vec<u8>,
    pub line: Vec<u8>,
}

impl Allow {
    pub fn accepts(&self, finding: &Finding, evidence: &Evidence) -> bool {
        let path = finding.path.as_ref();
        self.fingerprint
            .as_ref()
            .is_none_or(|fingerprint| *fingerprint == finding.fingerprint)
            && self
                .code
                .as_ref()
                .is_none_or(|code| finding.code.is_covered_by(code))
            && self
                .paths
                .as_ref()
                .is_none_or(|globs| path.is_some_and(|path| globs.matches(path)))
            && self
                .path_regex
                .as_ref()
                .is_none_or(|regex| path.is_some_and(|path| regex.is_match(path.bytes())))
            && self
                .value_regex
                .as_ref()
                .is_none_or(|regex| !evidence.value.is_empty() && regex.is_match(&evidence.value))
            && self
                .line_regex
                .as_ref()
                .is_none_or(|regex| !evidence.line.is_empty() && regex.is_match(&evidence.line))
            && self.commits.as_ref().is_none_or(|ids| {
                finding
                    .commit
                    .as_ref()
                    .is_some_and(|commit| ids.iter().any(|id| commit.starts_with(id)))
            })
    }

    pub fn is_by_path(&self) -> bool {
        self.paths.is_some() || self.path_regex.is_some()
    }

    /// Whether this accepts nothing that `other` does not, going by how the two are written.
    pub fn is_within(&self, other: &Self) -> bool {
        fn narrower<T>(
            mine: &Option<T>,
            theirs: &Option<T>,
            within: impl Fn(&T, &T) -> bool,
        ) -> bool {
            theirs
                .as_ref()
                .is_none_or(|theirs| mine.as_ref().is_some_and(|mine| within(mine, theirs)))
        }
        let subset = |mine: &Vec<String>, theirs: &Vec<String>| {
            mine.iter().all(|item| theirs.contains(item))
        };
        narrower(&self.fingerprint, &other.fingerprint, PartialEq::eq)
            && narrower(&self.code, &other.code, |mine, theirs| {
                theirs == mine || theirs == crate::finding::check_of(mine)
            })
            && narrower(&self.paths, &other.paths, |mine, theirs| {
                subset(&mine.written, &theirs.written)
            })
            && narrower(&self.path_regex, &other.path_regex, PartialEq::eq)
            && narrower(&self.value_regex, &other.value_regex, PartialEq::eq)
            && narrower(&self.line_regex, &other.line_regex, PartialEq::eq)
            && narrower(&self.commits, &other.commits, subset)
    }

    /// What it accepts, in words. A value's pattern is left out, as it may spell the value.
    pub fn describe(&self) -> String {
        let conditions = [
            self.fingerprint
                .as_ref()
                .map(|fingerprint| format!(" with fingerprint {fingerprint}")),
            self.paths
                .as_ref()
                .map(|globs| format!(" in {}", globs.written.join(", "))),
            self.path_regex
                .as_ref()
                .map(|regex| format!(" in paths like {}", regex.as_str())),
            self.value_regex.as_ref().map(|_| " by value".to_owned()),
            self.line_regex.as_ref().map(|_| " by line".to_owned()),
            self.commits.as_ref().map(|_| " by commit".to_owned()),
        ];
        self.code.as_deref().unwrap_or("finding").to_owned()
            + &conditions.into_iter().flatten().collect::<String>()
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        let is_hex = |id: &String, lengths: std::ops::RangeInclusive<usize>| {
            lengths.contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
        };
        if self.code.is_none() && self.fingerprint.is_none() {
            Some("an [[allow]] needs a `code` or a `fingerprint`")
        } else if self.reason.trim().is_empty() {
            Some("an [[allow]] needs a `reason` that a reviewer can read")
        } else if self
            .fingerprint
            .as_ref()
            .is_some_and(|fingerprint| !is_hex(fingerprint, 16..=16))
        {
            Some("a `fingerprint` is the 16 hex digits that a finding shows")
        } else {
            self.commits
                .iter()
                .flatten()
                .any(|id| !is_hex(id, 7..=64))
                .then_some("`commits` are ids of seven hex digits or more")
        }
    }
}

/// Allowances by their fingerprints, since `allow --all` can write thousands.
pub struct AllowIndex<'a>(HashMap<Option<&'a str>, Vec<&'a Allow>>);

impl<'a> AllowIndex<'a> {
    pub fn of(all: &'a [Allow]) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        all.iter().for_each(|allow| {
            index
                .entry(allow.fingerprint.as_deref())
                .or_default()
                .push(allow)
        });
        Self(index)
    }

    /// Whether `holds` is true of an entry with that fingerprint, or with none.
    pub fn any(&self, fingerprint: Option<&'a str>, holds: impl Fn(&Allow) -> bool) -> bool {
        [fingerprint, None]
            .iter()
            .filter_map(|key| self.0.get(key))
            .flatten()
            .any(|allow| holds(allow))
    }
}
