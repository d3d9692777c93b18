//! Makes up credentials, with the same code that the unit tests use.

#[path = "../../../src/secrets/samples.rs"]
mod samples;

pub use samples::*;
