//! Runs the steps of the forestry cycle, and keeps their records.
//!
//! The cycle finds out what in a repository is in use. It proposes removals, and never deletes.

pub mod canopy;
pub mod coppice;
mod deadline;
pub mod deadwood;
mod file_names;
pub mod greenwood;
pub mod records;
pub mod revival;
pub mod set_aside;
pub mod undergrowth;
