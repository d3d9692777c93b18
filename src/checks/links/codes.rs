//! Declares the codes of the `links` check, and what the engine needs to know of it.

use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::finding::{Code, codes};

codes! {
    check = "links";

    /// A link leads nowhere.
    BROKEN = Code::warning("links/broken");

    /// A page names a path that is gone.
    PATH = Code::warning("links/path");

    /// A hook runs a script that is not there.
    HOOK = Code::warning("links/hook");
}

/// This describes the check to the engine.
pub static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};
