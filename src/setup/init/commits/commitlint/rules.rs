//! This module converts each of commitlint's rules into the keys of `[commit]` that say the same.

use serde_json::{Map, Value};

use super::script::UNREAD_KEY;
use crate::checks::commit::trailer::SIGN_OFF;
use crate::config::{ANY_TYPE, Case, SubjectFormat, USUAL_TYPES, toml, trailer_keys};
use crate::setup::init::commits::trial::Key;
use crate::text;

/// A conventional subject meets these rules by its form.
const IMPLIED_RULES: [&str; 3] = ["type-empty", "subject-empty", "header-trim"];

/// Steward has one limit for both of these.
const LINE_LIMITS: [&str; 2] = ["body-max-line-length", "footer-max-line-length"];

/// Steward has one list for both of these.
const TRAILER_RULES: [&str; 2] = ["signed-off-by", "trailer-exists"];

/// A `Rule` is one or more of commitlint's rules, in steward's terms.
#[derive(Debug)]
pub struct Rule {
    /// This is what commitlint calls it.
    pub name: String,
    pub keys: Vec<Key>,
}

impl Rule {
    /// Returns whether this is the rule that asks for a conventional subject.
    pub fn is_format(&self) -> bool {
        self.keys.iter().any(|key| key.name == "formats")
    }
}

/// A `Setting` is a rule that makes commitlint refuse a message.
struct Setting<'a> {
    /// This is false if the rule says "never".
    is_always: bool,
    value: &'a Value,
}

/// Returns the rules that can be stated, with the format first. Each other one goes into `skipped`.
pub fn convert(rules: &Map<String, Value>, skipped: &mut Vec<String>) -> Vec<Rule> {
    let mut errors = read_errors(rules, skipped);

    let mut converted = Vec::from_iter(take_format(&mut errors));
    let line_limit = take_line_limit(&mut errors);
    let trailers = take_trailers(&mut errors);

    let mut unmatched = Vec::new();
    for (name, setting) in errors {
        match to_keys(name, &setting) {
            Some(keys) if keys.is_empty() => {}
            Some(keys) => converted.push(Rule {
                name: name.to_owned(),
                keys,
            }),
            None => unmatched.push(name),
        }
    }
    skip_all(
        skipped,
        &unmatched,
        "steward has no rule that means the same",
    );

    converted.extend(line_limit);
    converted.extend(trailers);
    converted
}

type Errors<'a> = Vec<(&'a str, Setting<'a>)>;

/// Returns the rules whose level is an error, and whose value is known.
fn read_errors<'a>(rules: &'a Map<String, Value>, skipped: &mut Vec<String>) -> Errors<'a> {
    let mut errors = Vec::new();
    let mut warnings = Vec::new();
    let mut computed = Vec::new();

    for (name, rule) in rules {
        let needs_value = ["-enum", "-length", "-case"]
            .iter()
            .any(|end| name.ends_with(end));
        let value = &rule[2];
        let is_unread = match value {
            Value::Null => needs_value,
            Value::Array(items) => items.contains(&Value::Null),
            _ => false,
        };

        match rule[0].as_u64() {
            Some(0) => {}
            Some(1) => warnings.push(name.as_str()),
            Some(2) if !is_unread => {
                let is_always = rule[1] != "never";
                errors.push((name.as_str(), Setting { is_always, value }));
            }
            _ if name == UNREAD_KEY => computed.push("the rules that have no plain name"),
            _ => computed.push(name),
        }
    }

    skip_all(
        skipped,
        &computed,
        "only running the file would give the value",
    );
    skip_all(skipped, &warnings, "commitlint only warns");
    errors
}

fn skip_all(skipped: &mut Vec<String>, names: &[&str], reason: &str) {
    if !names.is_empty() {
        skipped.push(format!("{}, as {reason}", names.join(", ")));
    }
}

/// Takes out the rules that ask for a conventional subject.
fn take_format(errors: &mut Errors<'_>) -> Option<Rule> {
    let is_list = |name: &str, setting: &Setting<'_>| name == "type-enum" && setting.is_always;
    let is_needed = |name: &str, setting: &Setting<'_>| name == "type-empty" && !setting.is_always;

    let listed = errors
        .extract_if(.., |(name, setting)| is_list(name, setting))
        .next();
    let (name, mut types) = match listed {
        Some((name, setting)) => (name, strings(setting.value)),
        None if errors
            .iter()
            .any(|(name, setting)| is_needed(name, setting)) =>
        {
            ("type-empty", Vec::new())
        }
        None => return None,
    };
    errors.retain(|(name, _)| !IMPLIED_RULES.contains(name));

    if types.is_empty() {
        types.push(ANY_TYPE.to_owned());
    }
    let format = Key::new("formats", toml::list([SubjectFormat::Conventional.name()]));
    let mut keys = vec![format.because("`type(scope): text`")];
    if types != USUAL_TYPES {
        keys.push(Key::new("types", toml::list(types)));
    }

    Some(Rule {
        name: name.to_owned(),
        keys,
    })
}

/// Takes out the limits on lines. If only one of the two is set, it stays, as steward has no such rule.
fn take_line_limit(errors: &mut Errors<'_>) -> Option<Rule> {
    let is_limit = |name: &&str| LINE_LIMITS.contains(name);
    let limits: Vec<Option<i64>> = errors
        .iter()
        .filter(|(name, _)| is_limit(name))
        .map(|(_, setting)| setting.value.as_i64())
        .collect();

    let [Some(one), Some(other)] = limits[..] else {
        return None;
    };
    errors.retain(|(name, _)| !is_limit(name));

    Some(Rule {
        name: LINE_LIMITS.join(" with "),
        keys: vec![Key::new("max-body-line", one.max(other).max(0))],
    })
}

fn take_trailers(errors: &mut Errors<'_>) -> Option<Rule> {
    let mut names = Vec::new();
    let mut typed = Vec::new();
    for (name, setting) in errors.extract_if(.., |(name, setting)| {
        TRAILER_RULES.contains(name) && setting.is_always
    }) {
        names.push(name);
        typed.push(setting.value.as_str().unwrap_or(SIGN_OFF).to_owned());
    }

    let mut keys: Vec<&str> = trailer_keys(&typed).collect();
    keys.dedup();
    (!keys.is_empty()).then(|| Rule {
        name: text::join_with_and(&names),
        keys: vec![Key::new("require-trailers", toml::list(keys))],
    })
}

/// Returns the keys for one rule, which are none if it forbids nothing, or `None` if it has no like.
fn to_keys(name: &str, setting: &Setting<'_>) -> Option<Vec<Key>> {
    let Setting { is_always, value } = *setting;
    let is_unlimited = name.ends_with("-length") && value.as_u64() == Some(u64::MAX);
    let is_empty_list = value.as_array().is_some_and(Vec::is_empty);
    if is_unlimited || is_empty_list {
        return Some(Vec::new());
    }

    let key = match (name, is_always) {
        ("scope-enum", true) if value.is_array() => Key::new("scopes", toml::list(strings(value))),
        ("scope-empty", false) => Key::new("require-scope", true),
        ("header-max-length", true) => Key::new("max-subject", value.as_i64()?.max(0)),
        ("body-leading-blank", true) => Key::new("require-blank-line", true),
        ("subject-full-stop", false) if value.is_null() || value == "." => {
            Key::new("forbid-full-stop", true)
        }
        ("type-case", true) => Key::new("type-case", required_case(value)?.name()),
        ("scope-case", true) => Key::new("scope-case", required_case(value)?.name()),
        ("subject-case", true) => Key::new("subject-case", required_case(value)?.name()),
        // To commitlint, every text that starts with a capital is in sentence case.
        ("subject-case", false) if strings(value).iter().any(|case| case == "sentence-case") => {
            Key::new("subject-case", Case::Lower.name())
        }
        _ => return None,
    };
    Some(vec![key])
}

/// Returns the case that `value` asks for, if it asks for one that steward knows and for no other.
fn required_case(value: &Value) -> Option<Case> {
    match strings(value).as_slice() {
        [only] if only.replace('-', "").eq_ignore_ascii_case("lowercase") => Some(Case::Lower),
        [only] if only.replace('-', "").eq_ignore_ascii_case("sentencecase") => {
            Some(Case::Sentence)
        }
        _ => None,
    }
}

/// Returns the strings of a list, or the one string that stands in place of a list.
fn strings(value: &Value) -> Vec<String> {
    let items = value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice);
    items
        .iter()
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::presets;
    use super::*;

    /// Returns the keys for `rules`, and then what is skipped, one to a line.
    fn converted(rules: &Map<String, Value>) -> String {
        let mut skipped = Vec::new();
        let keys = convert(rules, &mut skipped)
            .into_iter()
            .flat_map(|rule| rule.keys);

        let mut lines: Vec<String> = keys
            .map(|key| format!("{} = {}", key.name, key.value))
            .collect();
        lines.extend(skipped);
        lines.join("\n")
    }

    #[test]
    fn the_conventional_preset_is_carried_whole() {
        let preset = presets::rules_of("@commitlint/config-conventional").unwrap();

        insta::assert_snapshot!(converted(&preset), @r#"
        formats = ["conventional"]
        max-subject = 100
        type-case = "lower"
        subject-case = "lower"
        forbid-full-stop = true
        max-body-line = 100
        "#);
    }

    #[test]
    fn each_rule_is_carried_dropped_as_off_or_named() {
        let rules = json!({
            "type-empty": [2, "never"],
            "scope-enum": [2, "always", ["api"]],
            "scope-empty": [2, "never"],
            "signed-off-by": [2, "always", "Signed-off-by:"],
            "trailer-exists": [2, "always", "Refs:"],
            "header-max-length": [2, "always", u64::MAX],
            "subject-case": [0],
            "body-leading-blank": [1, "always"],
            "type-enum": [2, "always", ["feat", null]],
            "scope-case": [2, "always", ["lower-case", "camel-case"]],
            "body-max-line-length": [2, "always", 72],
            "references-empty": "nonsense",
        });

        insta::assert_snapshot!(converted(rules.as_object().unwrap()), @r#"
        formats = ["conventional"]
        types = ["*"]
        scopes = ["api"]
        require-scope = true
        require-trailers = ["Signed-off-by", "Refs"]
        type-enum, references-empty, as only running the file would give the value
        body-leading-blank, as commitlint only warns
        scope-case, body-max-line-length, as steward has no rule that means the same
        "#);
    }
}
