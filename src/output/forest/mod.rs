//! Renders the steps of `steward forest`, with one file for each step.

pub mod canopy;
pub mod coppice;
pub mod greenwood;
pub mod mycelium;
pub mod prescribe;
mod record_changes;
pub mod undergrowth;

pub use record_changes::RecordChanges;
