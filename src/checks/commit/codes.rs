//! This module declares the codes of the `commit` check, and what the check tells the engine.

use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::finding::{Code, Severity, codes};

codes! {
    check = "commit";

    /// The subject or the body does not have an allowed form.
    FORMAT = Code::error("commit/format").about_a_message();

    /// The subject or a line of the body is too long.
    LENGTH = Code::error("commit/length").about_a_message();

    /// The message has a forbidden trailer, or lacks a required one.
    TRAILER = Code::error("commit/trailer").about_a_message();

    /// The commit is meant to be folded into another. It is a warning on a topic branch.
    UNFINISHED = Code::error("commit/unfinished").sometimes(Severity::Warning).about_a_message();
}

/// This is what the engine needs to know of the check.
pub static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Messages,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};
