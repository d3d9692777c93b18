//! These tests run the recipes for other projects' tools against stand-ins for their servers.

use serde_json::{Value, json};

use super::server::{ReceivedRequest, Server, dead_port, silent_port};
use crate::support::Repo;
use crate::support::agent::assert_has_and_lacks;

/// Sends the agent hook an event that has `fields`, with the shell's `variables` set.
/// Returns the reply.
fn send(repo: &Repo, variables: &str, mut fields: Value) -> String {
    fields["session_id"] = json!("one");
    fields["cwd"] = json!(repo.path);
    repo.write("../payload", fields.to_string());

    repo.run(&format!("{variables} steward hook agent < ../payload"))
}

fn prompt_event(prompt: &str) -> Value {
    json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt })
}

/// Returns the event before a subagent starts on a task of 300 characters.
fn subagent_event() -> Value {
    json!({
        "hook_event_name": "PreToolUse",
        "tool_name": "Task",
        "tool_input": { "description": "Look", "prompt": "x".repeat(300) },
    })
}

fn repo_with_pps() -> Repo {
    let repo = Repo::new();
    repo.write("../helper/.entity_token", "sesame\n");
    repo.run("steward provider add pps");
    repo
}

/// Returns the variables that lead the recipe to a PPS server on `port`.
fn pps_at(port: u16) -> String {
    format!("PPS_PORT={port} ENTITY_PATH=../helper")
}

fn pps_reply(route: &str) -> Value {
    match route {
        "/tools/ambient_recall" => json!({
            "results": [{ "layer": "anchors", "content": "We met in spring." }],
        }),
        "/context/agent" => json!({
            "entity": "helper",
            "compact_context": "Be brief.",
            "chars": 9,
        }),
        "/friction/search" => json!({
            "results": [{ "id": "FRIC-007", "severity": "high", "lesson": "Lock first" }],
            "count": 1,
        }),
        _ => json!({ "success": true }),
    }
}

/// Returns the variables that lead the `tokenstack` and `memstack` recipes to a server on `port`.
fn stacks_at(port: u16) -> String {
    format!("TOKENSTACK_PORT={port} MEMSTACK_DEVLOG_WEBHOOK=http://127.0.0.1:{port}/hook")
}

/// Returns the request with which the `memstack` recipe reports a session's status.
fn status_report(status: &str, last_output: &str) -> ReceivedRequest {
    ReceivedRequest {
        route: "/hook".to_owned(),
        body: json!({
            "session_name": "CC Session",
            "project": "origin",
            "status": status,
            "last_output": last_output,
        }),
    }
}

#[test]
fn the_pps_recipe_recalls_briefs_and_stores_turns() {
    let repo = repo_with_pps();
    let server = Server::answering(pps_reply);
    let variables = pps_at(server.port);

    // So short a prompt makes no request.
    assert_eq!(send(&repo, &variables, prompt_event("ok")), "{}");

    let reply = send(&repo, &variables, prompt_event("When did we meet?"));
    assert_has_and_lacks(&reply, &["We met in spring."], &[]);

    let reply = send(&repo, &variables, subagent_event());
    assert_has_and_lacks(&reply, &["Be brief.", "- [HIGH] Lock first"], &[]);

    let turn = json!({ "hook_event_name": "Stop", "last_assistant_message": "It was in spring." });
    send(&repo, &variables, turn);

    let requests = server.take_requests();
    let [stored_prompt, recall, briefing, lessons, stored_turn] = &requests[..] else {
        panic!("expected five requests: {requests:?}");
    };
    for request in &requests {
        assert_eq!(request.body["token"], "sesame");
    }

    assert_eq!(stored_prompt.route, "/tools/store_message");

    assert_eq!(recall.route, "/tools/ambient_recall");
    assert_eq!(recall.body["context"], "When did we meet?");
    assert_eq!(recall.body["consumer_key"], "one");

    assert_eq!(briefing.route, "/context/agent");

    assert_eq!(lessons.route, "/friction/search");
    assert_eq!(lessons.body["min_severity"], "medium");
    assert_eq!(lessons.body["query"].as_str().unwrap().len(), 200);

    assert_eq!(stored_turn.route, "/tools/store_message");
    assert_eq!(stored_turn.body["author_name"], "helper");
}

#[test]
fn a_pps_server_that_is_down_or_silent_is_left_out() {
    let repo = repo_with_pps();

    let down = pps_at(dead_port());
    assert_eq!(send(&repo, &down, prompt_event("When did we meet?")), "{}");
    let reply = send(&repo, &down, subagent_event());
    assert_has_and_lacks(&reply, &["pps, as it failed"], &[]);

    repo.run("steward provider add pps --timeout 1s");
    let reply = send(&repo, &pps_at(silent_port()), subagent_event());
    assert_has_and_lacks(
        &reply,
        &["Commit format", "pps, as it ran out of time"],
        &[],
    );
}

#[test]
fn the_memstack_recipe_reports_and_the_tokenstack_recipe_probes() {
    let repo = Repo::new();
    repo.run(
        "steward provider add memstack --timeout 30s &&
         steward provider add tokenstack --timeout 30s",
    );
    let server = Server::answering(|_| json!({}));
    let variables = stacks_at(server.port);
    let start = json!({ "hook_event_name": "SessionStart" });
    let end = json!({ "hook_event_name": "SessionEnd" });

    let reply = send(&repo, &variables, start.clone());
    assert_has_and_lacks(&reply, &["is up."], &["Left out"]);
    send(&repo, &variables, end);

    let requests = server.take_requests();
    let probe = ReceivedRequest {
        route: "/health".to_owned(),
        body: Value::Null,
    };
    for expected in [
        status_report("working", "Session started"),
        status_report("completed", "Session ended"),
        probe,
    ] {
        assert!(requests.contains(&expected), "{expected:?} in {requests:?}");
    }

    let reply = send(&repo, &stacks_at(dead_port()), start);
    assert_has_and_lacks(&reply, &["is down.", "memstack, as it failed"], &[]);
}

#[test]
fn lwc_needs_no_recipe_as_its_hooks_and_markers_live_beside_stewards() {
    let repo = Repo::new();
    let lwc_group = json!({
        "hooks": [{ "type": "command", "command": "lwc agent hook --agent claude" }],
    });
    let settings = json!({
        "hooks": { "SessionStart": [lwc_group], "UserPromptSubmit": [lwc_group] },
    });
    let lwc_block = "<!-- LWC_AGENT_START -->\nUse the wiki.\n<!-- LWC_AGENT_END -->\n";
    repo.write(".claude/settings.json", settings.to_string());
    repo.write(".claude/CLAUDE.md", lwc_block);

    repo.run("steward install");

    let installed: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    for event in ["SessionStart", "UserPromptSubmit"] {
        let groups = &installed["hooks"][event];
        assert_eq!(groups[0], lwc_group);

        // LWC's refresh drops each whole group that has its command, so steward needs its own.
        let own_group = groups[1].to_string();
        assert_has_and_lacks(&own_group, &["steward hook agent"], &["agent hook --agent"]);
    }
    assert_has_and_lacks(
        &repo.read(".claude/CLAUDE.md"),
        &[lwc_block, "<!-- STEWARD_START -->"],
        &[],
    );

    repo.run("steward install --gate-only && steward uninstall");
    assert_eq!(repo.read(".claude/settings.json"), settings.to_string());
    assert_eq!(repo.read(".claude/CLAUDE.md"), lwc_block);
}
