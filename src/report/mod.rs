//! A report in each format.

pub mod json;
pub mod text;
