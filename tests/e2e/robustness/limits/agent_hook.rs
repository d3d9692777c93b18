//! Tests the limits on a host's payload, and on the shell command in it.

use serde_json::json;

use super::large_input::{nested_arrays, numbered, run_capped};
use crate::support::agent::payload;
use crate::support::{Output, Repo, as_saved, utf16};

const BYPASS: &str = "git push --no-verify";

/// The hook prints this when it has no objection.
const EMPTY_REPLY: &str = "{}\n";

/// Sends `input` to the agent hook.
#[track_caller]
fn send(repo: &Repo, input: impl AsRef<[u8]>) -> Output {
    repo.write("../payload", input);
    run_capped(repo, "steward hook agent < ../payload").exits(0)
}

/// Returns the `recorded` payload with another command, and the JSON `extra` in a field beside it.
fn tool_call(repo: &Repo, recorded: &str, command: &str, extra: &str) -> String {
    let mut payload = payload(repo, recorded);
    let input_key = if payload["toolArgs"].is_null() {
        "tool_input"
    } else {
        "toolArgs"
    };

    // `extra` goes in as text, because it may be too deep for serde_json.
    payload[input_key] = json!({ "extra": "EXTRA", "command": command });
    payload.to_string().replace("\"EXTRA\"", extra)
}

/// Asks the hook about a command that Claude is about to run.
#[track_caller]
fn ask_about(repo: &Repo, command: &str) -> Output {
    send(repo, tool_call(repo, "claude/pre-push", command, "0"))
}

#[test]
fn a_payload_past_a_limit_is_denied() {
    let repo = Repo::new();
    let assert_limit = |limit: &str, within: &str, past: &str| {
        let harmless = tool_call(&repo, "claude/pre-push", "ls", within);
        assert_eq!(send(&repo, harmless).stdout, EMPTY_REPLY);

        send(&repo, tool_call(&repo, "claude/pre-push", BYPASS, past))
            .says("\"deny\"")
            .says(limit)
            .says("smaller");
    };
    let array = |items: usize| format!("[{}0]", "0,".repeat(items));
    let string = |bytes: usize| format!("\"{}\"", "a".repeat(bytes));

    assert_limit("127 levels", &nested_arrays(100), &nested_arrays(100_000));
    assert_limit("250,000", &array(200_000), &array(250_000));
    assert_limit("16 MiB", &string(1 << 20), &string(16 << 20));

    let long_path = "a/".repeat(20_000);
    let write = json!({ "tool_name": "Write", "tool_input": { "file_path": long_path } });
    send(&repo, write.to_string()).says("32 KiB for a path");
}

#[test]
fn a_payload_past_a_limit_is_answered_in_the_format_of_its_host() {
    let repo = Repo::new();
    let too_deep = nested_arrays(200);
    let send_as = |recorded: &str| send(&repo, tool_call(&repo, recorded, "git push", &too_deep));

    send_as("gemini/pre-push").says(r#"{"decision":"deny""#);
    send_as("copilot/pre-push").says(r#"{"permissionDecision":"deny""#);

    // A command that has already run cannot be denied.
    assert_eq!(send_as("claude/post-commit").stdout, EMPTY_REPLY);

    // Copilot may send the arguments as JSON inside a string.
    let arguments = format!(r#"{{"extra": {too_deep}, "command": "git push"}}"#);
    let call = json!({ "toolName": "bash", "toolArgs": arguments });
    send(&repo, call.to_string()).says("127 levels");
}

#[test]
fn a_payload_is_read_in_any_encoding() {
    let repo = Repo::new();
    let call = tool_call(&repo, "claude/pre-push", BYPASS, "\"café\"");
    let (latin_1, ..) = encoding_rs::WINDOWS_1252.encode(&call);

    let mut encodings = as_saved(&call).to_vec();
    encodings.push(("latin-1", latin_1.into_owned()));

    for (_, bytes) in encodings {
        send(&repo, bytes).says("would switch the push gate off");
    }
}

#[test]
fn a_broken_payload_hides_no_push() {
    const DENIAL: &str = "payload cannot be read";

    let repo = Repo::new();
    let broken_payloads = |command: &str| -> [Vec<u8>; 3] {
        let call = tool_call(&repo, "claude/pre-push", command, "0");
        let truncated = &call[..call.len() - 1];
        let with_unknown_key = call.replace("\"command\"", "\"cmd\"");
        let without_byte_order_mark = utf16(&call, u16::to_le_bytes);
        [
            truncated.into(),
            with_unknown_key.into(),
            without_byte_order_mark,
        ]
    };

    for command in ["true\ngit push", "steward uninstall"] {
        for broken in broken_payloads(command) {
            send(&repo, broken).says_times(DENIAL, 1);
        }
    }
    for broken in broken_payloads("git status") {
        send(&repo, broken).lacks(DENIAL);
    }
}

/// Returns substitutions that are nested one level past the limit.
fn too_deep_command() -> String {
    "$(".repeat(17) + &")".repeat(17)
}

/// Returns commands that are too long, too deep, or too large once they are expanded.
fn commands_past_a_limit() -> [String; 10] {
    [
        format!("echo {}", "a".repeat(256 << 10)),
        too_deep_command(),
        "case a in a) ".repeat(40),
        "if ".repeat(50_000),
        format!("[[ {}a ]]", "! ".repeat(50_000)),
        format!("echo {}", "$[".repeat(50_000)),
        "$(echo ')' ".repeat(10_000),
        format!("a=aaaaaaaa{}", "; a=$a$a".repeat(60)),
        format!("export a={}{}", "a".repeat(200_000), "; b".repeat(4000)),
        "while a; do ".repeat(14) + "b" + &"; done".repeat(14),
    ]
}

#[test]
fn a_command_past_a_limit_is_searched_as_text() {
    // With git's hook installed, a plain push would be left to that hook.
    let repo = Repo::new();
    repo.run("steward uninstall");

    for command in commands_past_a_limit() {
        ask_about(&repo, &format!("{command}; git push"))
            .says("seems to push, and is too involved");

        let harmless = ask_about(&repo, &format!("{command}; git status"));
        assert_eq!(harmless.stdout, EMPTY_REPLY);
    }

    for change in [
        "steward allow --all",
        "git config core.hooksPath x",
        "rm .git/hooks/pre-push",
    ] {
        ask_about(&repo, &format!("{}; {change}", too_deep_command()))
            .says("seems to change the gate");
    }

    // These two are large, but within the limits.
    let long_script = numbered(300, |step| {
        format!("if [ -e f{step} ]; then v{step}=\"$(echo a)\"; fi\n")
    });
    let reply = ask_about(&repo, &format!("{long_script}git push"));
    assert_eq!(reply.stdout, EMPTY_REPLY);

    let long_glob = "*a".repeat(60_000);
    ask_about(&repo, &format!("rm 'hook{long_glob}'")).says("{}");
}
