//! This module reads the keys of a rule's frontmatter that hosts know.

use std::fmt;

use serde::de::{self, IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::format::RuleFormat;
use crate::analysis::frontmatter::StringList;

/// This key says what the rule is about.
pub const DESCRIPTION: &str = "description";
/// In some formats, this key makes the host load the rule whatever its globs are.
pub const ALWAYS_APPLY: &str = "alwaysApply";
/// In some formats, this key names the way in which the rule is loaded.
pub const INCLUSION: &str = "inclusion";

/// `RuleKeys` holds the value of each key that any host reads. It has no `Debug`, as it is content.
///
/// Every format's key for globs is read in every rule, because authors often use the wrong one.
#[derive(Default)]
pub struct RuleKeys(Vec<(&'static str, StringList)>);

impl RuleKeys {
    /// Returns the value of `key`, which is empty if the rule lacks that key.
    pub fn get(&self, key: &str) -> &StringList {
        static EMPTY: StringList = StringList(Vec::new());
        self.find(key).unwrap_or(&EMPTY)
    }

    fn find(&self, key: &str) -> Option<&StringList> {
        let (_, value) = self.0.iter().find(|(known, _)| *known == key)?;
        Some(value)
    }
}

// This cannot be derived, because the hosts supply the names of the keys. Its errors are worded as
// serde's derived ones are, because they are part of the fingerprint of `rules/invalid`.
impl<'de> Deserialize<'de> for RuleKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(RuleKeysVisitor)
    }
}

struct RuleKeysVisitor;

impl<'de> Visitor<'de> for RuleKeysVisitor {
    type Value = RuleKeys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("struct Keys")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<RuleKeys, A::Error> {
        let mut keys = RuleKeys::default();
        while let Some(KnownKey(known)) = map.next_key()? {
            let Some(key) = known else {
                map.next_value::<IgnoredAny>()?;
                continue;
            };
            if keys.find(key).is_some() {
                return Err(de::Error::duplicate_field(key));
            }
            keys.0.push((key, map.next_value()?));
        }
        Ok(keys)
    }
}

/// `KnownKey` holds the name of a key, or `None` if no host reads it.
struct KnownKey(Option<&'static str>);

impl<'de> Deserialize<'de> for KnownKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_identifier(KnownKeyVisitor)
    }
}

struct KnownKeyVisitor;

impl Visitor<'_> for KnownKeyVisitor {
    type Value = KnownKey;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<KnownKey, E> {
        let globs_keys = RuleFormat::all().map(|format| format.facts().globs_key);
        let mut known = globs_keys.chain([DESCRIPTION, ALWAYS_APPLY, INCLUSION]);
        Ok(KnownKey(known.find(|key| *key == name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::frontmatter::parse_yaml_file;

    #[test]
    fn every_formats_key_is_read_and_others_are_skipped() {
        let keys: RuleKeys = parse_yaml_file("paths: a\nother: {b: c}\napplyTo: [d, e]").unwrap();

        assert_eq!(keys.get("paths").0, ["a"]);
        assert_eq!(keys.get("applyTo").0, ["d", "e"]);
        assert!(keys.get("other").0.is_empty());
    }

    #[test]
    fn only_a_known_key_may_not_repeat() {
        assert!(parse_yaml_file::<RuleKeys>("paths: a\npaths: b").is_none());
        assert!(parse_yaml_file::<RuleKeys>("other: a\nother: b").is_some());
    }
}
