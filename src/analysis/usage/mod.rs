//! Classes each file by whether anything that runs or ships reaches it.
//!
//! | Step | Module |
//! |---|---|
//! | Weigh each link: does it put its target to use? | `hold` |
//! | Follow the links from every start, and from the tests | `reach` |
//! | Flag what is not reached, unless it can be used in some other way | `flagging`, `signals` |
//! | Say why, in sentences that are literally true | `evidence` |
//! | Join the flagged files that belong together | `clusters` |
//!
//! [`full_scan()`] does this for a whole tree. [`orphaned`], [`unconnected`] and [`cleared`] compare
//! the tree after a change with the trees before it.

mod change;
mod clusters;
mod component;
mod evidence;
mod flagging;
mod full_scan;
mod graph;
mod hold;
mod islands;
mod lost_references;
mod names;
mod own_tests;
mod packages;
mod peers;
mod reach;
mod set_aside;
mod signals;
mod successors;

pub use change::{ChangeUsage, cleared, orphaned, unconnected};
pub use clusters::{Cluster, clusters};
pub use component::{UsageComponent, outermost};
pub use evidence::{NO_PATH_LEADS_TO_IT, NOTHING_REFERS_TO_IT, explain_chain, list_files};
pub use full_scan::full_scan;
pub use graph::UsageGraph;
pub use set_aside::{SetAside, Standing};
