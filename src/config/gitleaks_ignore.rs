//! `.gitleaksignore`, whose lines are `[COMMIT:]PATH:RULE:LINE`.

use std::collections::HashSet;

use anyhow::{Result, ensure};

use super::parse::LARGEST;
use crate::finding::Finding;
use crate::git::parse_id;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Entry {
    commit: Option<String>,
    path: String,
    line: usize,
}

/// The rule is not compared: gitleaks' names are not steward's, and the place is precise enough.
#[derive(Clone, Default)]
pub struct GitleaksIgnore {
    entries: HashSet<Entry>,
    places: HashSet<(String, usize)>,
}

impl GitleaksIgnore {
    pub const FILE: &str = ".gitleaksignore";

    pub fn parse(text: &str) -> Result<Self> {
        ensure!(
            text.len() <= LARGEST,
            "the file is over the limit of 4 MiB; accept findings by `paths` in steward.toml"
        );
        let parse = |line: &str| {
            let (rest, number) = line
                .trim()
                .rsplit_once(':')
                .filter(|(rest, _)| !rest.starts_with('#'))?;
            let (place, _rule) = rest.rsplit_once(':')?;
            let (commit, path) = match place.split_once(':') {
                Some((commit, path)) if parse_id(commit).is_some() => {
                    (Some(commit.to_lowercase()), path)
                }
                _ => (None, place),
            };
            Some(Entry {
                commit,
                path: path.replace('\\', "/").trim_start_matches("./").to_owned(),
                line: number.parse().ok()?,
            })
        };
        let entries: HashSet<_> = text.split(['\r', '\n']).filter_map(parse).collect();
        Ok(Self {
            places: entries
                .iter()
                .map(|entry| (entry.path.clone(), entry.line))
                .collect(),
            entries,
        })
    }

    /// Old debt has no commit of its own, so any entry for its place accepts it.
    pub fn accepts(&self, finding: &Finding, is_pre_existing: bool) -> bool {
        let (Some(path), Some(line), "secrets") = (&finding.path, finding.line, finding.check())
        else {
            return false;
        };
        let lists = |commit| {
            self.entries.contains(&Entry {
                commit,
                path: path.to_string(),
                line,
            })
        };
        !self.entries.is_empty()
            && (lists(None)
                || lists(finding.commit.clone())
                || (is_pre_existing && self.places.contains(&(path.to_string(), line))))
    }
}
