//! This module holds what every JSON document that steward prints has in common.

use serde::Serialize;

/// This is the version of the JSON output. A new field does not change it.
const VERSION: u8 = 1;

#[derive(Debug, Serialize)]
struct Versioned<T> {
    version: u8,
    #[serde(flatten)]
    body: T,
}

/// Renders the fields of `body` as one object, after its `version`.
pub fn versioned(body: impl Serialize) -> String {
    pretty(Versioned {
        version: VERSION,
        body,
    })
}

/// Renders `value` with indentation and a final newline.
pub fn pretty(value: impl Serialize) -> String {
    let json = serde_json::to_string_pretty(&value).expect("every key is a string");

    // An Actions runner obeys `##[` anywhere in a log. The escape means the same to a JSON parser.
    json.replace("##[", "##\\u005b") + "\n"
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn the_version_comes_first_and_a_workflow_command_is_escaped() {
        let json = versioned(BTreeMap::from([("a", "##[error]")]));

        assert_eq!(
            json,
            "{\n  \"version\": 1,\n  \"a\": \"##\\u005berror]\"\n}\n"
        );
    }
}
