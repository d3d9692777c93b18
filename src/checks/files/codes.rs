//! This module declares the codes of the `files` check, and what the check tells the engine.

use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::finding::{Code, Severity, codes};

codes! {
    check = "files";

    /// A commit adds a file that should stay on one machine. One that may be shared is a warning.
    PRIVATE = Code::error("files/private").sometimes(Severity::Warning);

    /// A file has the markers of an unresolved merge. A lone or quoted marker is a warning.
    CONFLICT_MARKER = Code::error("files/conflict-marker").sometimes(Severity::Warning);

    /// A file has grown past `max-size`.
    LARGE = Code::warning("files/large");
}

/// This is what the engine needs to know of the check.
pub static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::ChangedFiles,
    refs: Refs::All,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: true,
};
