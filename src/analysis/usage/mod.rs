//! Classes each file by the evidence that it is in use.
//!
//! A file that nothing refers to is not yet dead: it takes a second signal to make it a suspect.
//! [`full_scan()`] looks for those signals all through a tree and its history. [`orphaned`] and
//! [`cleared`] compare the tree after a change with the trees before it.

mod change;
mod component;
mod flagging;
mod full_scan;
mod graph;
mod lost_references;
mod names;
mod set_aside;
mod successors;

pub use change::{ChangeUsage, cleared, orphaned};
pub use component::{UsageComponent, outermost};
pub use full_scan::full_scan;
pub use graph::UsageGraph;
pub use set_aside::{SetAside, Standing};
