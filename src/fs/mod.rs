//! Paths, and safe writes to the file system.

pub mod lock;
pub mod path;
pub mod plan;
