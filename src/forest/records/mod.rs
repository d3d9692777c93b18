//! Reads and writes the records of the forestry cycle: the state, the archive and the pending records.
//!
//! People edit and commit the first two, so an update changes only the bytes that it must. Their
//! formats are released.

mod archive;
mod clock;
mod commit_work;
mod committed;
mod event;
mod pending;
mod placement;
mod prescription;
mod probe;
mod record_file;
mod seasons;
mod sessions;
mod splice;
mod state;
mod storable;
mod store;
mod suspects;

pub use archive::{Archive, ArchiveEntry, NewEntry, SuspectIndex};
pub use clock::today;
pub use committed::CommittedRecords;
pub use event::Event;
pub use placement::Placement;
pub use prescription::Prescription;
pub use probe::Probe;
pub use seasons::{CurrentSeason, HOW_TO_END_A_FIRE, Season, SeasonSource};
pub use sessions::SessionKind;
pub use state::{CycleStep, ForestryState, NameList};
pub use storable::storable;
pub use store::{RecordAccess, Records};
pub use suspects::Review;

pub use crate::analysis::record_files::{ARCHIVE, STATE};
