//! These tests cover providers that are plain shell commands.

use serde_json::{Value, json};

use crate::support::agent::assert_has_and_lacks;
use crate::support::{Repo, tokens};

/// Adds a provider that logs each event to `../events`, and prints `text`.
fn add_echo(repo: &Repo, text: &str) {
    repo.run(&format!(
        "steward provider add echo --on start,prompt,subagent,turn,end \
         --run 'cat >> ../events; echo noise >&2; echo Said {text}'"
    ));
}

#[test]
fn a_provider_gets_each_event_and_no_secret_passes_either_way() {
    let repo = Repo::new();
    let secret = tokens::github();
    add_echo(&repo, &secret);

    for context in [
        repo.readiness(),
        repo.on_prompt(&format!("Use {secret}")),
        repo.briefing("Look."),
    ] {
        let quotation = "From the provider echo:\n  | Said [redacted]";
        assert_has_and_lacks(&context, &[quotation], &["noise"]);
    }

    // At the end of a turn or a session, the provider's output goes nowhere.
    let turn = json!({ "last_assistant_message": "Done." });
    assert_eq!(repo.event("Stop", turn), json!({}));
    assert_eq!(repo.event("SessionEnd", json!({})), json!({}));

    let log = repo.read("../events");
    let events: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let names: Vec<&Value> = events.iter().map(|event| &event["event"]).collect();
    assert_eq!(names, ["start", "prompt", "subagent", "turn", "end"]);
    assert_eq!(events[0]["branch"], "master");
    assert_eq!(events[1]["prompt"], "Use [redacted]");
    assert_eq!(events[2]["prompt"], "Look.");
    assert_eq!(events[3]["reply"], "Done.");

    repo.sh("steward provider list")
        .says("echo  start,prompt")
        .lacks(&secret);

    repo.run("steward provider remove echo");
    assert_eq!(repo.on_prompt("Use it"), "");
}

#[test]
fn a_committed_list_of_providers_does_not_run_in_another_clone() {
    let repo = Repo::new();
    add_echo(&repo, "hello");
    let providers = repo.read(".git/steward/providers.toml");
    repo.write(".steward/providers.toml", &providers);
    repo.write("steward/providers.toml", &providers);
    repo.settle();

    let context = repo.teammate("clone").readiness();

    assert_has_and_lacks(&context, &["Branch"], &["Said"]);
    assert!(!repo.has("../events"));
}

#[test]
fn an_agent_must_ask_before_it_adds_a_provider() {
    Repo::new().decides(
        "ask",
        "every later session",
        &["steward provider add x --on start --run true"],
    );
}

#[test]
fn a_long_timeout_and_an_unknown_recipe_are_refused() {
    let repo = Repo::empty();

    repo.sh("steward provider add x --on start --run true --timeout 5m")
        .exits(2)
        .says("at most 45 seconds");
    repo.sh("steward provider add unknown")
        .exits(2)
        .says("not a recipe");
}

#[test]
fn a_damaged_list_of_providers_is_left_out_and_reported() {
    let repo = Repo::new();
    repo.write(".git/steward/providers.toml", "[broken");

    assert_has_and_lacks(
        &repo.readiness(),
        &["Branch", "Left out: the providers"],
        &[],
    );
    repo.sh("steward doctor").says("providers.toml");
}

#[test]
fn a_slow_failing_or_wordy_provider_costs_only_its_own_part() {
    let repo = Repo::new();
    repo.run(
        "steward provider add slow --on start --run 'sleep 600' --timeout 300ms &&
         steward provider add failing --on start --run 'echo half; exit 1' &&
         steward provider add wordy --on start --run 'yes | head -c 3000000' &&
         steward provider add well --on start --run 'echo Fine'",
    );

    let context = repo.readiness();

    let expected = [
        "Branch",
        "| Fine",
        "slow, as it ran out of time",
        "failing, as it failed",
        "the rest of: From the provider wordy",
    ];
    assert_has_and_lacks(&context, &expected, &["half"]);
    assert!(context.len() < 9500);
}
