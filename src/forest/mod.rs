//! The forestry cycle: what in a repository is alive, and the records of tending it. It proposes, and never deletes.

pub mod canopy;
pub mod planting;
pub mod records;
pub mod revival;
pub mod undergrowth;
