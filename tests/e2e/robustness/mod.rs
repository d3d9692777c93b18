//! Steward survives faults, huge input and malformed input.

mod faults;
mod limits;
mod parser_properties;
