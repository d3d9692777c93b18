//! Defines `[[count]]`, a number that the docs must get right.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::globs::Globs;
use crate::fs::path::RepoPath;

/// A `[[count]]` table says how to work out one number that the docs must get right.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Count {
    /// Gives the words that follow the number in the docs, such as `skills` or `pro skills`.
    pub name: String,
    /// Lists the files to count.
    paths: Option<Globs>,
    /// Names a JSON file that holds a list to count, in place of `paths`.
    pub json: Option<String>,
    /// Gives the keys that lead to that list, joined by dots.
    pub list: Option<String>,
    /// An item of that list counts only if its fields have these values.
    #[serde(default, rename = "where")]
    pub filter: BTreeMap<String, serde_json::Value>,
}

impl Count {
    /// Makes a count of the files that match `glob`.
    pub fn of_paths(name: &str, glob: &str) -> anyhow::Result<Self> {
        let paths = Globs::try_from(vec![glob.to_owned()]).map_err(anyhow::Error::msg)?;
        Ok(Self {
            name: name.into(),
            paths: Some(paths),
            ..Self::default()
        })
    }

    /// Returns the last word of the name, in the singular.
    pub fn noun(&self) -> String {
        let last = self.words().pop().unwrap_or_default();
        last.strip_suffix('s').unwrap_or(&last).to_owned()
    }

    /// Returns the other words of the name, last first, which a claim in the docs must have too.
    pub fn labels(&self) -> Vec<String> {
        let mut labels = self.words();
        labels.pop();
        labels.reverse();

        // A claim with no label is about the total.
        labels.retain(|word| word != "total");
        labels
    }

    /// Returns each glob of `paths` on its own.
    pub fn each_glob(&self) -> impl Iterator<Item = Globs> {
        let written = self.paths.iter().flat_map(|globs| &globs.written);
        written.filter_map(|glob| Globs::try_from(vec![glob.clone()]).ok())
    }

    /// Returns whether a change to `path` can change the number.
    pub fn depends_on(&self, path: &RepoPath) -> bool {
        if self.paths.as_ref().is_some_and(|globs| globs.matches(path)) {
            return true;
        }
        let Some(file) = &self.json else {
            return false;
        };
        RepoPath::new(file).normalised().as_ref() == Some(path)
    }

    /// Returns an error message if the keys do not go together.
    pub(super) fn validate(&self) -> Result<(), &'static str> {
        if self.noun().is_empty() {
            return Err("`name` is the words that follow the number in the docs, like \"skills\"");
        }
        if self.paths.is_some() == self.json.is_some() {
            return Err("a [[count]] needs either `paths` or `json`");
        }
        if self.json.is_none() && (self.list.is_some() || !self.filter.is_empty()) {
            return Err("`list` and `where` go with `json`");
        }
        Ok(())
    }

    fn words(&self) -> Vec<String> {
        self.name
            .split([' ', '-', '_'])
            .filter(|word| !word.is_empty())
            .map(str::to_lowercase)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_split_into_a_noun_and_its_labels() {
        let count = Count::of_paths("Total free_pro-Skills", "skills/*").unwrap();

        assert_eq!(count.noun(), "skill");
        assert_eq!(count.labels(), ["pro", "free"]);
    }

    #[test]
    fn a_count_of_a_list_depends_on_its_file() {
        let count: Count = toml_edit::de::from_str("name = 'skills'\njson = './a.json'").unwrap();

        assert!(count.depends_on(&RepoPath::new("a.json")));
        assert!(!count.depends_on(&RepoPath::new("b.json")));
    }
}
