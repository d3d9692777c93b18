//! Reads and writes the two records of the forestry cycle: the state and the archive.
//!
//! People edit and commit both, so an update changes only the bytes that it must. Their formats are
//! released.

mod archive;
mod clock;
mod prescription;
mod probe;
mod record_file;
mod seasons;
mod splice;
mod state;
mod storable;
mod store;

pub use archive::{Archive, ArchiveEntry, LoggedReview, NewEntry, SuspectIndex};
pub use clock::today;
pub use prescription::Prescription;
pub use probe::Probe;
pub use seasons::{Season, SessionKind};
pub use state::{CycleStep, ForestryState, NameList};
pub use storable::storable;
pub use store::{RecordAccess, Records};

pub use crate::analysis::record_files::{ARCHIVE, STATE};
