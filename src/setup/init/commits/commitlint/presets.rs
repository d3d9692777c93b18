//! This module knows what commitlint's two usual presets refuse, since their code is never run.

use serde_json::{Map, Value, json};

use crate::config::USUAL_TYPES;

/// Returns the rules that make an error in the preset `name`, or `None` if it is another preset.
pub fn rules_of(name: &str) -> Option<Map<String, Value>> {
    let mut rules = Map::new();
    let mut set = |rule: &str, when: &str, value: Value| {
        rules.insert(rule.to_owned(), json!([2, when, value]));
    };

    match name {
        "@commitlint/config-conventional" => {
            set("type-enum", "always", json!(USUAL_TYPES));
            set("header-max-length", "always", json!(100));
            set("body-max-line-length", "always", json!(100));
            set("footer-max-line-length", "always", json!(100));
        }
        "@commitlint/config-angular" => {
            let types: Vec<&str> = USUAL_TYPES
                .into_iter()
                .filter(|&kind| kind != "chore")
                .collect();
            set("type-enum", "always", json!(types));
            set("header-max-length", "always", json!(72));
            set("scope-case", "always", json!("lower-case"));
            set("subject-exclamation-mark", "never", Value::Null);
        }
        _ => return None,
    }

    set("type-empty", "never", Value::Null);
    set("type-case", "always", json!("lower-case"));
    set("subject-case", "never", json!("sentence-case"));
    set("subject-full-stop", "never", json!("."));
    Some(rules)
}
