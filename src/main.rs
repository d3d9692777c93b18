//! The `steward` binary.
