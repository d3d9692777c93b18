//! The codes of the `links` check, and what it tells the engine.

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

/// What the engine needs to know of this check.
pub static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};
