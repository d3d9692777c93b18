//! These tests cover what is added to the user's prompt, and to a subagent's. Which entries are
//! recalled has unit tests in `src/memory/recall.rs`.

use serde_json::{Value, json};

use super::fixture::{remember, subagent_returns};
use crate::support::agent::{assert_has_and_lacks, payload};
use crate::support::{CONVENTIONAL, Repo, tokens};

#[test]
fn a_prompt_gets_the_few_memories_that_bear_on_it_or_nothing() {
    let repo = Repo::new();
    let reply = repo.event("UserPromptSubmit", json!({ "prompt": "hello" }));
    assert_eq!(reply, json!({}));

    let notes = [
        "Webhook retries must be idempotent, as the bank resends",
        "The dark theme needs more contrast",
        "`retry_limit` is read once, at boot",
        "Sign-in goes through GitHub each morning",
    ];
    remember(&repo, "note", &notes);

    assert_has_and_lacks(
        &repo.on_prompt("Please add a retry to the payment webhook handler"),
        &["<STEWARD_MEMORY>\nReference data", "idempotent"],
        &["theme", "boot"],
    );
    assert_eq!(repo.on_prompt("yes, go on"), "");
    assert_eq!(repo.on_prompt(""), "");

    // What a hook has put before the prompt is not the user's question.
    let with_context =
        "<hook_context>Webhook retries, as the bank resends</hook_context>\n\nfix the contrast";
    assert_has_and_lacks(
        &repo.on_prompt(with_context),
        &["dark theme"],
        &["idempotent"],
    );
}

#[test]
fn a_subagent_gets_the_policy_and_its_lessons_and_keeps_its_input() {
    let repo = Repo::with(CONVENTIONAL);
    let lessons = ["Lock before migrating", "Compress pictures"];
    remember(&repo, "lesson", &lessons);
    let prompt = format!("Migrate the table with {}.", tokens::github());

    for tool in ["Agent", "Task"] {
        let mut call = payload(&repo, "claude/pre-agent");
        call["tool_name"] = json!(tool);
        call["tool_input"]["prompt"] = json!(prompt);
        call["tool_input"]["unknown"] = json!({ "kept": [1.5, null] });

        let output = repo.hook("", &call).lacks("permissionDecision");
        let reply: Value = serde_json::from_str(&output.stdout).unwrap();
        let mut new_input = reply["hookSpecificOutput"]["updatedInput"].clone();

        let new_prompt = new_input["prompt"].as_str().unwrap();
        let briefing = new_prompt.strip_prefix(&prompt).unwrap();
        assert_has_and_lacks(
            briefing,
            &["Commit format", "Lock before migrating"],
            &["Compress"],
        );

        // Nothing but the prompt has changed.
        new_input["prompt"] = json!(prompt);
        assert_eq!(new_input, call["tool_input"]);
    }
}

#[test]
fn subagents_are_counted_for_each_session_when_they_return() {
    let repo = Repo::new();
    let next_warning = || subagent_returns(&repo, "general-purpose", "Done.");

    // The event before the call does not count.
    repo.briefing("Look.");
    for _ in 0..3 {
        assert_eq!(next_warning(), "");
    }

    // Compaction does not reset the count.
    repo.event("SessionStart", json!({ "source": "compact" }));
    for level in ["YELLOW", "YELLOW", "RED"] {
        assert_has_and_lacks(&next_warning(), &[level], &[]);
    }

    let other_session = json!({ "session_id": "two", "tool_name": "Task" });
    assert_eq!(repo.told("PostToolUse", other_session), "");
}
