//! Each host gets its answer in the exact shape that it reads.

use std::io::{self, Write};

use serde_json::{Value, json};

use crate::support::agent::payload;
use crate::support::{Repo, tokens};

/// This stands for the text of a reply, so that the rest can be compared exactly.
const TEXT: &str = "TEXT";

/// Returns the reply to the recorded payload `name`, with [`TEXT`] for each string that has `words`.
fn reply_shape(repo: &Repo, name: &str, words: &str) -> Value {
    shape(&repo.hook("", &payload(repo, name)).exits(0).stdout, words)
}

fn shape(reply: &str, words: &str) -> Value {
    mask(serde_json::from_str(reply).unwrap(), words)
}

fn mask(value: Value, words: &str) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .map(|(key, value)| (key, mask(value, words)))
            .collect(),
        Value::String(text) if text.contains(words) => TEXT.into(),
        other => other,
    }
}

/// Returns each recorded push, with the denial that its host reads.
fn recorded_pushes() -> [(&'static str, Value); 13] {
    let claude = json!({
        "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": TEXT,
        }
    });
    let gemini = json!({ "decision": "deny", "reason": TEXT });
    let copilot = json!({ "permissionDecision": "deny", "permissionDecisionReason": TEXT });
    let cursor = json!({ "permission": "deny", "user_message": TEXT, "agent_message": TEXT });

    let mut copilot_in_editor = copilot.clone();
    copilot_in_editor["hookSpecificOutput"] = claude["hookSpecificOutput"].clone();

    [
        ("claude/pre-push", claude.clone()),
        ("claude/pre-powershell-push", claude.clone()),
        ("copilot/vscode-pre-push.from-docs", copilot_in_editor),
        (
            "opencode/pre-push",
            json!({ "decision": "deny", "reason": TEXT }),
        ),
        ("claude/pre-push-in-subagent", claude.clone()),
        ("codex/pre-push", claude.clone()),
        ("codex/pre-push-in-subdirectory", claude),
        ("gemini/pre-push", gemini.clone()),
        ("gemini/pre-push-in-subdirectory", gemini),
        ("copilot/pre-push", copilot.clone()),
        ("copilot/claude-settings-pre-push", copilot),
        ("cursor/pre-push.from-docs", cursor.clone()),
        ("cursor/before-shell-push.from-docs", cursor),
    ]
}

#[test]
fn each_recorded_push_is_denied_in_its_hosts_form_whatever_the_flag_says() {
    let repo = Repo::with("[[build]]\nrun = \"echo noise\"\n");
    let token = tokens::github();
    let answer = |name| repo.hook("--host claude", &payload(&repo, name)).exits(0);
    let answer_kiro = || repo.hook("", &payload(&repo, "kiro/cli-pre-push.from-docs"));
    repo.run("git switch -qc dev");

    repo.commit("src/x.txt", "clean", "feat: x");
    for (name, _) in recorded_pushes() {
        assert_eq!(answer(name).stdout, "{}\n", "{name}");
    }
    assert_eq!(answer_kiro().exits(0).text(), "");

    repo.commit("src/x.txt", &token, "feat: x");
    for (name, denial) in recorded_pushes() {
        let reply = answer(name).lacks(&token).stdout;
        assert_eq!(
            shape(&reply, "secrets/github src/x.txt:1"),
            denial,
            "{name}"
        );
    }
    assert_eq!(answer_kiro().exits(2).says("fix: ").stdout, "");
}

#[test]
fn other_calls_get_the_empty_reply_even_under_a_broken_policy() {
    let repo = Repo::with("[broken");
    for name in [
        "claude/pre-edit",
        "claude/pre-read",
        "claude/subagent-start",
        "codex/pre-apply-patch",
        "gemini/pre-write",
        "copilot/pre-edit",
        "claude/stop",
        "copilot/claude-settings-stop",
    ] {
        let output = repo.hook("", &payload(&repo, name)).exits(0);
        assert_eq!(output.stdout, "{}\n", "{name}");
    }
    repo.decides("pass", "", &["ls", "git status"]);

    repo.commit_all("feat: x");
    repo.decides("deny", "not valid TOML", &["git push"]);
    repo.hook("--unknown --host", &payload(&repo, "claude/pre-push"))
        .exits(0);
}

#[test]
fn a_host_that_never_closes_the_pipe_is_answered() {
    let repo = Repo::empty();
    let payload = payload(&repo, "kiro/ide-post-shell.from-docs");
    let (reader, mut open_writer) = io::pipe().unwrap();
    write!(open_writer, "{payload}").unwrap();

    let output = repo.steward("hook agent").stdin(reader).output();

    assert!(output.unwrap().status.success());
}

#[test]
fn a_commits_warnings_reach_the_agent_once_in_its_hosts_form() {
    let nested = |event: &str| {
        json!({
            "hookSpecificOutput": { "hookEventName": event, "additionalContext": TEXT }
        })
    };
    let flat = |key: &str| json!({ key: TEXT });
    let cases = [
        ("claude/post-commit", nested("PostToolUse")),
        (
            "claude/post-commit-then-failure",
            nested("PostToolUseFailure"),
        ),
        ("codex/post-commit", nested("PostToolUse")),
        ("gemini/post-commit", nested("AfterTool")),
        ("copilot/post-commit", flat("additionalContext")),
        (
            "copilot/claude-settings-post-commit",
            flat("additionalContext"),
        ),
        ("cursor/post-commit.from-docs", flat("additional_context")),
    ];
    let repo = Repo::new();
    let reply = |name| reply_shape(&repo, name, "debug/debugger");

    for (name, _) in &cases {
        assert_eq!(reply(name), json!({}), "{name} after a clean commit");
    }
    for (index, (name, warning)) in cases.iter().enumerate() {
        repo.commit(&format!("{index}.js"), "debugger;\n", "feat: leftover");

        assert_eq!(reply(name), *warning, "{name}");
        assert_eq!(reply(name), json!({}), "{name} the second time");
    }
}

#[test]
fn a_commits_warnings_follow_a_cd_and_do_not_repeat_gits_hook() {
    let repo = Repo::new();

    // Claude Code reports the folder in which the command ended.
    repo.commit("sub/a.js", "debugger;\n", "feat: in a folder");
    let mut after_cd = payload(&repo, "claude/post-commit");
    after_cd["cwd"] = json!(repo.path.join("sub"));
    after_cd["tool_input"] = json!({ "command": "cd sub && git commit -m x" });
    repo.hook("", &after_cd).says("debug/debugger");

    repo.write("z.js", "debugger;\n");
    let commit = repo.sh("git add -A && git commit -qm 'feat: z'");
    let mut already_told = payload(&repo, "codex/post-commit");
    already_told["tool_response"] = commit.says("debug/debugger").stderr.into();
    repo.hook("", &already_told).lacks("debug/");
}

#[test]
fn a_denial_is_short_however_much_is_wrong() {
    let repo = Repo::new();
    let secrets: Vec<String> = (0..500).map(|_| tokens::github()).collect();
    repo.commit("x.txt", secrets.join("\n"), "feat: x");

    let reason = repo.decision("git push").reason;

    assert!(reason.len() < 5000, "{reason}");
    assert!(reason.contains("more; `steward check`"), "{reason}");
}
