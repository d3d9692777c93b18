//! A handoff tells the next session or agent what was finished and what comes next.
//!
//! A person gives one with `steward memory add --done`. A subagent gives one by ending its report
//! with a `## Stage Complete` block, which is parsed and validated here.

mod artifacts;
mod block;
mod lists;
mod parts;
mod validation;

pub use block::{StageBlock, StageField};
pub use parts::HandoffParts;
pub use validation::find_problems;
