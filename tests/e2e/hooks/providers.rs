//! Providers, and the recipes against stand-ins on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::agent::holds;
use crate::support::{Repo, tokens};

type Heard = Arc<Mutex<Vec<(String, Value)>>>;

/// Returns its port. Where `answer` gives none, it keeps the caller waiting.
fn stand_in(answer: fn(&str) -> Option<Value>) -> (u16, Heard) {
    let (listener, heard) = (TcpListener::bind("127.0.0.1:0").unwrap(), Heard::default());
    let (port, log) = (listener.local_addr().unwrap().port(), heard.clone());
    std::thread::spawn(move || {
        let mut waiting = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head: Vec<_> = reader
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let mut body = vec![
                0;
                head.iter()
                    .find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())
                    .unwrap_or(0)
            ];
            reader.read_exact(&mut body).unwrap();
            let route = head[0].split(' ').nth(1).unwrap();
            log.lock().unwrap().push((
                route.into(),
                serde_json::from_slice(&body).unwrap_or_default(),
            ));
            match answer(route) {
                Some(reply) => write!(stream, "HTTP/1.0 200 OK\r\n\r\n{reply}").unwrap(),
                None => waiting.push(stream),
            }
        }
    });
    (port, heard)
}

/// The port is bound, so that no other test takes it, and hangs up on every caller.
fn dead_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    port
}

fn with_variables(repo: &Repo, variables: &str, event: &str, mut fields: Value) -> String {
    (
        fields["hook_event_name"],
        fields["session_id"],
        fields["cwd"],
    ) = (event.into(), "one".into(), json!(repo.path));
    repo.write("../payload", fields.to_string());
    repo.sh(&format!("{variables} steward hook agent < ../payload"))
        .exits(0)
        .stdout
}

#[test]
fn a_provider_runs_only_in_the_clone_that_turned_it_on() {
    let (repo, secret) = (Repo::new(), tokens::github());
    repo.run(&format!("steward provider add echo --on start,prompt,subagent,turn,end --run 'cat >> ../heard; echo noise >&2; echo Said {secret}'"));
    repo.run("mkdir -p .steward steward && cp .git/steward/providers.toml .steward && cp .git/steward/providers.toml steward");
    repo.settle();
    holds(&repo.teammate("clone").readiness(), &["Branch"], &["Said"]);
    assert!(!repo.has("../heard"));
    for told in [
        repo.readiness(),
        repo.on_prompt(&format!("Use {secret}")),
        repo.briefing("Look."),
    ] {
        holds(
            &told,
            &["From the provider echo:\n  | Said [redacted]"],
            &["noise"],
        );
    }
    assert_eq!(
        [
            repo.event("Stop", json!({ "last_assistant_message": "Done." })),
            repo.event("SessionEnd", json!({}))
        ],
        [json!({}), json!({})]
    );
    let heard: Vec<Value> = repo
        .read("../heard")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        heard
            .iter()
            .map(|event| &event["event"])
            .collect::<Vec<_>>(),
        ["start", "prompt", "subagent", "turn", "end"]
    );
    assert_eq!(
        [
            &heard[0]["branch"],
            &heard[1]["prompt"],
            &heard[2]["prompt"],
            &heard[3]["reply"]
        ],
        ["master", "Use [redacted]", "Look.", "Done."]
    );

    repo.sh("steward provider list")
        .says("echo  start,prompt")
        .lacks(&secret);
    repo.decides(
        "ask",
        "every later session",
        &["steward provider add x --on start --run true"],
    );
    repo.sh("steward provider add x --on start --run true --timeout 5m")
        .exits(2)
        .says("at most 45 seconds");
    repo.sh("steward provider add unknown")
        .exits(2)
        .says("not a recipe");
    repo.run("steward provider remove echo");
    assert_eq!(repo.on_prompt("Use it"), "");
    repo.write(".git/steward/providers.toml", "[broken");
    holds(
        &repo.readiness(),
        &["Branch", "Left out: the providers"],
        &[],
    );
    repo.sh("steward doctor").says("providers.toml");
}

#[test]
fn a_slow_failing_or_wordy_provider_costs_only_its_own_part() {
    let repo = Repo::new();
    for (name, run) in [
        ("slow", "'sleep 600' --timeout 300ms"),
        ("failing", "'echo half; exit 1'"),
        ("wordy", "'yes | head -c 3000000'"),
        ("well", "'echo Fine'"),
    ] {
        repo.run(&format!(
            "steward provider add {name} --on start --run {run}"
        ));
    }
    let told = repo.readiness();
    holds(
        &told,
        &[
            "Branch",
            "| Fine",
            "slow, as it ran out of time",
            "failing, as it failed",
            "the rest of: From the provider wordy",
        ],
        &["half"],
    );
    assert!(told.len() < 9500);
}

#[test]
fn the_pps_recipe_recalls_briefs_and_stores_turns() {
    let (port, heard) = stand_in(|route| match route {
        "/tools/ambient_recall" => {
            Some(json!({ "results": [{ "layer": "anchors", "content": "We met in spring." }] }))
        }
        "/context/agent" => {
            Some(json!({ "entity": "helper", "compact_context": "Be brief.", "chars": 9 }))
        }
        "/friction/search" => Some(
            json!({ "results": [{ "id": "FRIC-007", "severity": "high", "lesson": "Lock first" }], "count": 1 }),
        ),
        _ => Some(json!({ "success": true })),
    });
    let repo = Repo::new();
    repo.write("../helper/.entity_token", "sesame\n");
    repo.run("steward provider add pps");
    let at = |port: u16, event, fields| {
        with_variables(
            &repo,
            &format!("PPS_PORT={port} ENTITY_PATH=../helper"),
            event,
            fields,
        )
    };
    let (prompt, spawn) = (
        json!({ "prompt": "When did we meet?" }),
        json!({ "tool_name": "Task", "tool_input": { "description": "Look", "prompt": "x".repeat(300) } }),
    );
    assert_eq!(
        at(port, "UserPromptSubmit", json!({ "prompt": "ok" })),
        "{}\n"
    );
    holds(
        &at(port, "UserPromptSubmit", prompt.clone()),
        &["We met in spring."],
        &[],
    );
    holds(
        &at(port, "PreToolUse", spawn.clone()),
        &["Be brief.", "- [HIGH] Lock first"],
        &[],
    );
    at(
        port,
        "Stop",
        json!({ "last_assistant_message": "It was in spring." }),
    );
    let (routes, bodies): (Vec<_>, Vec<_>) = heard.lock().unwrap().iter().cloned().unzip();
    assert_eq!(
        routes,
        [
            "/tools/store_message",
            "/tools/ambient_recall",
            "/context/agent",
            "/friction/search",
            "/tools/store_message"
        ]
    );
    assert!(bodies.iter().all(|body| body["token"] == "sesame"));
    assert_eq!(
        [
            &bodies[1]["context"],
            &bodies[1]["consumer_key"],
            &bodies[3]["min_severity"],
            &bodies[4]["author_name"]
        ],
        ["When did we meet?", "one", "medium", "helper"]
    );
    assert_eq!(bodies[3]["query"].as_str().unwrap().len(), 200);

    assert_eq!(at(dead_port(), "UserPromptSubmit", prompt), "{}\n");
    holds(
        &at(dead_port(), "PreToolUse", spawn.clone()),
        &["pps, as it failed"],
        &[],
    );
    repo.run("steward provider add pps --timeout 1s");
    holds(
        &at(stand_in(|_| None).0, "PreToolUse", spawn),
        &["Commit format", "pps, as it ran out of time"],
        &[],
    );
}

#[test]
fn the_memstack_and_tokenstack_recipes_report_and_probe() {
    let ((port, heard), repo) = (stand_in(|_| Some(json!({}))), Repo::new());
    repo.run("steward provider add memstack --timeout 30s && steward provider add tokenstack --timeout 30s");
    let at = |port: u16, event| {
        with_variables(
            &repo,
            &format!("TOKENSTACK_PORT={port} MEMSTACK_DEVLOG_WEBHOOK=http://127.0.0.1:{port}/hook"),
            event,
            json!({}),
        )
    };
    holds(&at(port, "SessionStart"), &["is up."], &["Left out"]);
    at(port, "SessionEnd");
    let said = |status, words| {
        (
            "/hook".to_owned(),
            json!({ "session_name": "CC Session", "project": "origin", "status": status, "last_output": words }),
        )
    };
    let expected = [
        said("working", "Session started"),
        said("completed", "Session ended"),
        ("/health".into(), Value::Null),
    ];
    assert!(
        expected
            .iter()
            .all(|one| heard.lock().unwrap().contains(one)),
        "{heard:?}"
    );
    holds(
        &at(dead_port(), "SessionStart"),
        &["is down.", "memstack, as it failed"],
        &[],
    );
}

#[test]
fn lwcs_hooks_and_markers_live_beside_stewards() {
    let repo = Repo::new();
    let theirs =
        json!({ "hooks": [{ "type": "command", "command": "lwc agent hook --agent claude" }] });
    let settings =
        json!({ "hooks": { "SessionStart": [theirs], "UserPromptSubmit": [theirs] } }).to_string();
    let block = "<!-- LWC_AGENT_START -->\nUse the wiki.\n<!-- LWC_AGENT_END -->\n";
    repo.write(".claude/settings.json", &settings);
    repo.write(".claude/CLAUDE.md", block);
    repo.run("steward install");
    // LWC's refresh drops each whole group that has its command.
    let installed: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    for event in ["SessionStart", "UserPromptSubmit"] {
        let kept = installed["hooks"][event]
            .as_array()
            .unwrap()
            .iter()
            .map(Value::to_string)
            .filter(|group| !group.contains("agent hook --agent"));
        assert!(
            installed["hooks"][event][0] == theirs
                && kept.collect::<String>().contains("steward hook agent")
        );
    }
    holds(
        &repo.read(".claude/CLAUDE.md"),
        &[block, "<!-- STEWARD_START -->"],
        &[],
    );
    repo.run("steward install --gate-only && steward uninstall");
    assert_eq!(
        [
            repo.read(".claude/settings.json"),
            repo.read(".claude/CLAUDE.md")
        ],
        [&settings, block]
    );
}
