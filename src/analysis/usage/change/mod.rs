//! Finds what a change does to the use of files: what it orphans, adds unused, and clears.

mod cleared;
mod graphs;
mod orphans;
mod unconnected;

pub use cleared::cleared;
pub use graphs::ChangeUsage;
pub use orphans::orphaned;
pub use unconnected::unconnected;
