//! This module declares the codes of the `build` check, and what it tells the engine.

use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::finding::{Code, codes};

codes! {
    check = "build";

    /// A build of the pushed tree failed.
    FAILED = Code::error("build/failed");

    /// A build ran for longer than its timeout.
    TIMEOUT = Code::error("build/timeout");

    /// A build passed, but may have read files on disk.
    UNISOLATED = Code::warning("build/unisolated");

    /// A build passed, but changed a tracked file.
    REWROTE = Code::warning("build/rewrote");

    /// A build had something that a fresh clone would not have.
    UNCOMMITTED = Code::warning("build/uncommitted");
}

/// This is what the engine needs to know of the check.
pub static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Checkout,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};
