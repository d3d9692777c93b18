//! Made-up credentials, which come from the same code as those of the unit tests.

#[path = "../../../src/secrets/samples.rs"]
mod samples;

pub use samples::*;
