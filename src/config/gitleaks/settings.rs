//! This module parses `.gitleaks.toml`.
//!
//! An allowlist may spell out a secret, so these types do not derive `Debug`.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::secrets::Pattern;
use crate::text::byte_size;

/// This is several times the size of gitleaks' own rules.
const MAX_FILE_BYTES: usize = 512 << 10;

/// `GitleaksSettings` are the content of `.gitleaks.toml`, with every key in lower case.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GitleaksSettings {
    pub extend: BTreeMap<String, Value>,
    pub rules: Vec<GitleaksRule>,
    allowlist: Option<Allowlist>,
    allowlists: Vec<Allowlist>,
    #[serde(flatten)]
    pub other_keys: BTreeMap<String, Value>,
}

/// A `GitleaksRule` is one `[[rules]]` table.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct GitleaksRule {
    pub id: String,
    pub regex: Option<String>,
    #[serde(rename = "secretgroup")]
    pub secret_group: Option<usize>,
    pub entropy: Option<f64>,
    pub path: Option<String>,
    pub keywords: Vec<String>,
    allowlist: Option<Allowlist>,
    allowlists: Vec<Allowlist>,
    /// This names other rules that must match nearby.
    pub required: Option<IgnoredAny>,
}

/// An `Allowlist` says which matches gitleaks accepts.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Allowlist {
    pub description: String,
    condition: String,
    pub commits: Vec<String>,
    pub paths: Vec<String>,
    #[serde(rename = "regextarget")]
    regex_target: String,
    pub regexes: Vec<String>,
    pub stopwords: Vec<String>,
    /// These are the ids of the rules that a global allowlist applies to. It applies to all if this
    /// is empty.
    #[serde(rename = "targetrules")]
    pub target_rules: Vec<String>,
}

impl GitleaksSettings {
    /// Parses `source`. An error says why it cannot be read.
    pub fn parse(source: &str) -> Result<Self, String> {
        if source.len() > MAX_FILE_BYTES {
            return Err(format!(
                "it is over the limit of {}; split it, or write its rules in steward.toml",
                byte_size(MAX_FILE_BYTES as u64)
            ));
        }

        // The whole error would quote the line, which may hold a secret.
        let value = toml_edit::de::from_str(source).map_err(|error| error.message().to_owned())?;
        // Gitleaks reads keys in any letter case.
        serde_json::from_value(lowercase_keys(value)).map_err(|error| error.to_string())
    }

    /// Returns the global allowlists, under both the older key and the newer one.
    pub fn allowlists(&self) -> impl Iterator<Item = &Allowlist> {
        self.allowlist.iter().chain(&self.allowlists)
    }
}

impl GitleaksRule {
    /// Returns the rule's own allowlists, under both the older key and the newer one.
    pub fn allowlists(&self) -> impl Iterator<Item = &Allowlist> {
        self.allowlist.iter().chain(&self.allowlists)
    }
}

impl Allowlist {
    /// Returns whether all of the conditions must hold. Otherwise any one of them is enough.
    pub fn needs_all(&self) -> bool {
        self.condition.eq_ignore_ascii_case("and") || self.condition == "&&"
    }

    /// Returns whether the `regexes` are matched against the secret, and not the text around it.
    pub fn targets_secret(&self) -> bool {
        self.regex_target.is_empty() || self.regex_target == "secret"
    }
}

/// Compiles one of gitleaks' patterns. An error says why steward cannot use it.
pub fn compile(regex: &str) -> Result<Pattern, String> {
    let pattern = Pattern::try_from(regex.to_owned())?;
    if pattern.is_match(b"") {
        return Err("it matches everything".to_owned());
    }
    Ok(pattern)
}

fn lowercase_keys(value: Value) -> Value {
    match value {
        Value::Object(table) => table
            .into_iter()
            .map(|(key, value)| (key.to_lowercase(), lowercase_keys(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(lowercase_keys).collect(),
        other => other,
    }
}
