//! These tests cover the `Stage Complete` block of a subagent's report. Each way in which a block
//! can be invalid has a unit test in `src/memory/handoff`.

use serde_json::json;

use super::fixture::{report, subagent_returns, subagent_stops};
use crate::support::Repo;
use crate::support::agent::assert_has_and_lacks;

#[test]
fn an_invalid_handoff_is_refused_with_the_reason() {
    let repo = Repo::new();
    let missing_file = report("READY") + "### Artifacts Produced\n- a.txt\n- `src/gone.rs`: new\n";

    for (report, reason) in [
        (report("BLOCKED"), "lists no blocker"),
        (missing_file, "do not exist: src/gone.rs"),
    ] {
        let context = subagent_returns(&repo, "coder", &report);
        assert_has_and_lacks(&context, &["is invalid, and was not stored", reason], &[]);

        let reply = subagent_stops(&repo, "coder", &report);
        assert_has_and_lacks(reply["systemMessage"].as_str().unwrap(), &[reason], &[]);
    }

    assert_has_and_lacks(&repo.readiness(), &[], &["Last handoff"]);
}

#[test]
fn a_valid_handoff_is_stored_once_and_given_to_the_next_session() {
    let repo = Repo::new();
    let root = repo.path.display();
    let artifacts = format!("### Artifacts Produced\n- {root}/a.txt:3 (edited)\n- [b](b.txt)\n");

    // Models vary the heading, the letter case and the line endings, and may add a fence.
    let block = (report("READY") + &artifacts)
        .replace("Complete", "Complete: Review")
        .replace("**Status**:", "**status:**")
        .replace('\n', "\r\n");
    let report = format!("```markdown\n{block}```");

    // The host shows the same report twice.
    assert_eq!(subagent_stops(&repo, "coder", &report), json!({}));
    assert_has_and_lacks(
        &subagent_returns(&repo, "coder", &report),
        &["coder's READY is stored as memory 1"],
        &["approves"],
    );

    assert_has_and_lacks(
        &repo.readiness(),
        &["Last handoff", "| Done: It is sound."],
        &[],
    );
}
