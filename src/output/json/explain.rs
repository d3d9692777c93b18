//! This module defines the JSON of `steward explain`.

use serde::Serialize;

/// `steward explain` prints this when it is given no code.
#[derive(Debug, Serialize)]
pub struct CodeListJson {
    pub codes: Vec<String>,
}

/// `steward explain CODE` prints this.
#[derive(Debug, Serialize)]
pub struct ExplanationJson<'a> {
    pub code: &'a str,
    /// This is the code's part of the manual, in Markdown.
    pub explanation: &'a str,
}
