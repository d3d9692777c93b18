//! Chooses which of a host's events call steward.

use serde_json::Value;

use super::groups;
use crate::config::HookExtent;
use crate::hosts::{COMMAND, EventKind, Host};

/// This flag tells the hook to remember nothing.
pub const GATE_ONLY_FLAG: &str = "--gate-only";

impl HookExtent {
    /// Returns what an earlier install chose, so that a teammate's install leaves committed
    /// settings as they are. Settings without steward's entries get everything.
    pub(super) fn found_in(host: Host, settings: &Value) -> Self {
        let hooks = &settings["hooks"];
        let gate_only_command = format!("{COMMAND} {GATE_ONLY_FLAG}");
        if hooks.to_string().contains(&gate_only_command) {
            return Self::GateOnly;
        }

        let mut widest = Self::GateOnly;
        for (event, list) in hooks.as_object().into_iter().flatten() {
            if groups::members(list).iter().any(groups::has_stewards_entry) {
                widest = widest.max(Self::needed_for(host, event));
            }
        }

        // The gate's events alone, without the flag, are an incomplete install and not a choice.
        if widest == Self::NoPrompt {
            Self::NoPrompt
        } else {
            Self::All
        }
    }

    /// Returns whether the host's `event` calls steward.
    pub(super) fn includes(self, host: Host, event: &str) -> bool {
        self >= Self::needed_for(host, event)
    }

    fn needed_for(host: Host, event: &str) -> Self {
        use EventKind::{Prompt, SessionEnd, SubagentStart, SubagentStop, TurnEnd};

        match host.event_kind(event) {
            Some(Prompt) => Self::All,
            Some(SubagentStart | SubagentStop | TurnEnd | SessionEnd) => Self::NoPrompt,
            _ => Self::GateOnly,
        }
    }
}
