//! `[[count]]`: a number that the docs must get right.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Globs;
use crate::fs::path::RepoPath;

#[derive(Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Count {
    /// The words that follow the number in the docs, such as `skills` or `pro skills`.
    pub name: String,
    /// The files to count.
    paths: Option<Globs>,
    /// A file with a list to count, in place of `paths`.
    pub json: Option<String>,
    /// The keys that lead to that list, joined by dots.
    pub list: Option<String>,
    /// What an item's fields must hold for it to count.
    #[serde(default, rename = "where")]
    pub filter: BTreeMap<String, serde_json::Value>,
}

impl Count {
    pub fn of_paths(name: &str, glob: &str) -> anyhow::Result<Self> {
        let paths = Globs::try_from(vec![glob.to_owned()]).map_err(anyhow::Error::msg)?;
        Ok(Self {
            name: name.into(),
            paths: Some(paths),
            ..Self::default()
        })
    }

    fn words(&self) -> Vec<String> {
        self.name
            .split([' ', '-', '_'])
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    }

    /// The name's last word, in the singular.
    pub fn noun(&self) -> String {
        let last = self.words().pop().unwrap_or_default();
        last.strip_suffix('s').unwrap_or(&last).to_owned()
    }

    /// The name's other words, which a claim must have too. A total needs none.
    pub fn labels(&self) -> Vec<String> {
        self.words()
            .into_iter()
            .rev()
            .skip(1)
            .filter(|word| word != "total")
            .collect()
    }

    pub fn each_glob(&self) -> impl Iterator<Item = Globs> {
        let written = self.paths.iter().flat_map(|globs| &globs.written);
        written.filter_map(|glob| Globs::try_from(vec![glob.clone()]).ok())
    }

    pub fn depends_on(&self, path: &RepoPath) -> bool {
        self.paths.as_ref().is_some_and(|globs| globs.matches(path))
            || self
                .json
                .as_ref()
                .is_some_and(|file| RepoPath::new(file).normalised().as_ref() == Some(path))
    }

    pub(super) fn fault(&self) -> Option<&'static str> {
        if self.noun().is_empty() {
            Some("`name` is the words that follow the number in the docs, like \"skills\"")
        } else if self.paths.is_some() == self.json.is_some() {
            Some("a [[count]] needs either `paths` or `json`")
        } else {
            (self.json.is_none() && (self.list.is_some() || !self.filter.is_empty()))
                .then_some("`list` and `where` go with `json`")
        }
    }
}
