//! Works out which of a host's tools its entries let through to the gate.

use regex::Regex;

use crate::hosts::{EntryScope, GateEntry, Host, ToolKind};

/// Returns whether the host runs `gate` before a call of `tool`.
pub fn lets_in(host: Host, gate: &GateEntry, tool: &str) -> bool {
    let aliases = host.facts().settings.matcher_aliases.iter();
    let mut aliases = aliases.filter(|alias| alias.tool == tool);

    selects(&gate.matcher, tool) || aliases.any(|alias| selects(&gate.matcher, alias.name))
}

/// Returns the tools that a new install would let in, but that none of `gates` does.
pub fn missed_tools(host: Host, gates: &[GateEntry]) -> Vec<&'static str> {
    let facts = host.facts();
    let wanted = facts.settings.gates_in_template(EntryScope::Project);

    let is_let_in = |gates: &[GateEntry], tool| gates.iter().any(|gate| lets_in(host, gate, tool));
    let is_missed = |tool| is_let_in(&wanted, tool) && !is_let_in(gates, tool);

    let mut missed = Vec::new();
    for tool in facts.payload.other_tools {
        // Only the memory needs to hear of subagents.
        if tool.kind != ToolKind::Delegate && is_missed(tool.name) {
            missed.push(tool.name);
        }
    }
    if is_missed(facts.payload.sample_mcp_tool) {
        missed.push("MCP tools");
    }
    missed
}

fn selects(matcher: &str, tool: &str) -> bool {
    if matches!(matcher, "" | "*") {
        return true;
    }
    Regex::new(&format!("^(?:{matcher})$")).is_ok_and(|matcher| matcher.is_match(tool))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_matcher_must_match_the_whole_name_of_the_tool() {
        for matcher in ["", "*", "Edit|Bash", "Ba.*"] {
            assert!(selects(matcher, "Bash"), "{matcher}");
        }
        for matcher in ["Ba", "Bash(git push*)", "Bash("] {
            assert!(!selects(matcher, "Bash"), "{matcher}");
        }
    }
}
