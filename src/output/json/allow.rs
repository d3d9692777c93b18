//! This module defines the JSON of `steward allow`.

use serde::Serialize;

/// `steward allow` adds these fields to those of every command that writes.
#[derive(Debug, Serialize)]
pub struct AllowJson {
    /// This is the number of new `[[allow]]` entries.
    pub accepted: usize,
}
