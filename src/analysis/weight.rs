//! This module measures what a document would take up in memory, without building it.

use std::fmt;

use serde::de::{EnumAccess, MapAccess, SeqAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Each value takes about this many bytes, besides its text.
const BYTES_PER_VALUE: usize = 64;

/// A `Weight` is the size of a document in bytes, with each of its aliases expanded.
#[derive(Clone, Copy, Debug)]
pub struct Weight(pub usize);

impl<'de> Deserialize<'de> for Weight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let inside = deserializer.deserialize_any(WeightVisitor)?;
        Ok(Self(inside + BYTES_PER_VALUE))
    }
}

struct WeightVisitor;

impl<'de> Visitor<'de> for WeightVisitor {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_str<E>(self, text: &str) -> Result<usize, E> {
        Ok(text.len())
    }

    fn visit_bool<E>(self, _: bool) -> Result<usize, E> {
        Ok(0)
    }

    fn visit_i64<E>(self, _: i64) -> Result<usize, E> {
        Ok(0)
    }

    fn visit_u64<E>(self, _: u64) -> Result<usize, E> {
        Ok(0)
    }

    fn visit_f64<E>(self, _: f64) -> Result<usize, E> {
        Ok(0)
    }

    fn visit_unit<E>(self) -> Result<usize, E> {
        Ok(0)
    }

    fn visit_none<E>(self) -> Result<usize, E> {
        Ok(0)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<usize, A::Error> {
        let mut total = 0;
        while let Some(Weight(item)) = items.next_element()? {
            total += item;
        }
        Ok(total)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<usize, A::Error> {
        let mut total = 0;
        while let Some((Weight(key), Weight(value))) = entries.next_entry()? {
            total += key + value;
        }
        Ok(total)
    }

    /// YAML presents a value with a tag in this way.
    fn visit_enum<A: EnumAccess<'de>>(self, tagged: A) -> Result<usize, A::Error> {
        let (Weight(tag), content) = tagged.variant()?;
        let Weight(value) = content.newtype_variant()?;
        Ok(tag + value)
    }
}
