//! Everything that steward prints goes through this module.

mod result;
mod streams;
mod table;
mod write_args;

pub use result::{Format, error, report};
pub use streams::{delivered, to_runner, to_stderr, to_stdout};
pub use table::table;
pub use write_args::{WriteArgs, shown};
