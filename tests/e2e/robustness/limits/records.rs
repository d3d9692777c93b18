//! Tests the limits on what steward stores in its memory.

use serde_json::json;

use super::large_input::run_capped;
use crate::support::Repo;

/// Returns a memory export that holds the note "Lock first" `count` times.
fn export_with_notes(count: usize) -> String {
    let notes = vec![r#"{"kind":"note","text":"Lock first"}"#; count];
    format!(r#"{{"entries": [{}]}}"#, notes.join(","))
}

#[test]
fn an_export_past_its_limit_is_not_imported() {
    let repo = Repo::new();

    repo.write("../export", export_with_notes(200_001));
    run_capped(&repo, "steward memory import ../export")
        .exits(2)
        .says("200,000 entries");
    repo.sh("steward memory export").lacks("Lock first");

    repo.write("../export", export_with_notes(1));
    run_capped(&repo, "steward memory import ../export").exits(0);
    run_capped(&repo, "steward memory export")
        .exits(0)
        .says("Lock first");
}

/// This is a valid stage block, up to its list of artifacts.
const STAGE_BLOCK: &str = "\
## Stage Complete
Status: READY
Ready for next stage: yes
From: a
To: b
### Summary
Done.
### Artifacts
";

#[test]
fn a_stage_block_past_its_limit_is_not_stored() {
    let repo = Repo::new();
    let reply_to = |artifacts: usize| {
        let message = format!("{STAGE_BLOCK}{}", "- a.txt\n".repeat(artifacts));
        repo.event("SubagentStop", json!({ "last_assistant_message": message }))
    };

    assert_eq!(reply_to(500), json!({}));

    let refusal = reply_to(501).to_string();
    assert!(refusal.contains("more than 500 artifacts"), "{refusal}");
}
