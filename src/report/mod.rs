//! A report in each format.

pub mod brief;
pub mod json;
pub mod sheet;
pub mod text;
