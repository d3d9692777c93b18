//! Defines `[install]`, which says what `steward install` gives every clone.

use schemars::JsonSchema;
use serde::Deserialize;

/// The `[install]` table says what `steward install` gives every clone.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct InstallRules {
    /// If true, a committed hook blocks anyone who does not have steward.
    pub require: bool,
}

impl InstallRules {
    /// Describes each way in which these rules guard a clone less than `old` did.
    pub(super) fn loosenings(&self, old: &Self) -> Vec<String> {
        let Self { require } = self;

        let mut found = Vec::new();
        if old.require && !require {
            found.push("steward is no longer required".to_owned());
        }
        found
    }
}
