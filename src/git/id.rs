//! Reads and shows the ids of git's objects.

/// Reports show this many hex digits of an id.
const SHORT_LENGTH: usize = 10;

/// An `Oid` is the id of a commit, tree, blob or tag, in SHA-1 or SHA-256.
pub type Oid = gix::ObjectId;

/// Parses a full object id.
pub fn parse_id(hex: &str) -> Option<Oid> {
    Oid::from_hex(hex.as_bytes()).ok()
}

/// Parses a full object id from what git printed.
pub(super) fn parse_id_bytes(hex: &[u8]) -> Option<Oid> {
    Oid::from_hex(hex).ok()
}

/// Returns the abbreviation of `id` that reports show.
pub fn short_id(id: Oid) -> String {
    id.to_hex_with_len(SHORT_LENGTH).to_string()
}

/// This module lets serde store an id as hex digits.
pub mod as_hex {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{Oid, parse_id};

    /// Writes `id` in full.
    pub fn serialize<S: Serializer>(id: &Oid, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(id)
    }

    /// Reads a full id.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Oid, D::Error> {
        let hex = String::deserialize(deserializer)?;
        parse_id(&hex).ok_or_else(|| D::Error::custom("not an object id"))
    }
}

/// Returns the id that is made of `byte` alone, for tests that need no repository.
#[cfg(test)]
pub fn sample_id(byte: u8) -> Oid {
    Oid::from_bytes_or_panic(&[byte; 20])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_full_id_of_either_hash_is_parsed() {
        assert_eq!(parse_id(&"ab".repeat(20)), Some(sample_id(0xab)));
        assert!(parse_id(&"ab".repeat(32)).is_some());

        for malformed in ["", "abcdef1234", &"a".repeat(41), &"g".repeat(40)] {
            assert_eq!(parse_id(malformed), None, "{malformed}");
        }
    }

    #[test]
    fn a_short_id_has_ten_digits() {
        assert_eq!(short_id(sample_id(0xab)), "ababababab");
    }
}
