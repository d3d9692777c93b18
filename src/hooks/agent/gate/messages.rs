//! This module holds the sentences that several of the gate's denials share.

use crate::hooks::agent::decision::Decision;

/// This tells the agent how to push so that steward can check it.
pub const PUSH_ALONE: &str = "Run the other commands first, then a plain `git push` in a call of its own, from the repository";

/// This tells the agent what to do in place of bypassing the gate.
pub const WAY_OUT: &str = "If a finding is wrong, tell the person.";

/// Returns the denial of `what`, which is a way around the gate.
pub fn refuse_bypass(what: &str) -> Decision {
    Decision::Deny(format!(
        "{what} would switch the push gate off. \
         Push without it, and fix what steward reports. {WAY_OUT}"
    ))
}

/// This names the bypass of a hook that is set in git's configuration.
pub const CHANGING_CONFIGURED_HOOK: &str = "changing steward's hook in git's configuration";
