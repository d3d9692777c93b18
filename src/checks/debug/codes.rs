//! This module declares the codes of the `debug` check, and what the check tells the engine.

use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::finding::{Code, codes};

codes! {
    check = "debug";

    /// Code prints to the console.
    CONSOLE = Code::warning("debug/console");

    /// Code stops in a debugger.
    DEBUGGER = Code::warning("debug/debugger");

    /// Code dumps a value.
    DUMP = Code::warning("debug/dump");

    /// A test is focused, so that the others do not run.
    FOCUSED_TEST = Code::warning("debug/focused-test");
}

/// This is what the engine needs to know of the check.
pub static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::ChangedFiles,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: false,
};
