//! This module defines the JSON of `steward config`.

use serde::Serialize;

/// `steward config` prints this.
#[derive(Debug, Serialize)]
pub struct ConfigJson {
    /// Each file overrides those before it, and `steward.toml` is the last.
    pub files: Vec<String>,
    pub settings: Vec<SettingJson>,
}

/// This is one value of the merged policy, and the place where it is written.
#[derive(Debug, Serialize)]
pub struct SettingJson {
    pub key: String,
    pub value: serde_json::Value,
    pub path: String,
    pub line: usize,
}
