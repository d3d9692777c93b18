//! A report in each format.

pub mod brief;
pub mod json;
pub mod text;
