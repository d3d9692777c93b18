//! Rules reach an agent once, and only where its host would not load them.

use serde_json::{Value, json};

use crate::support::agent::payload;
use crate::support::{Repo, rule, tokens};

const WORDS: &str = "Return an array.";

fn project() -> Repo {
    let repo = Repo::new();
    repo.write(
        ".claude/rules/lib.md",
        rule("paths: [\"src/**\"]\nsteward:\n  forbid: 'puts\\s'", WORDS),
    );
    repo.commit("src/lib.rs", "puts 'old'\n", "feat: lib");
    repo.publish("origin master");
    repo
}

fn context(repo: &Repo, payload: &Value) -> String {
    let reply: Value = serde_json::from_str(&repo.hook("", payload).exits(0).stdout).unwrap();
    let places = [
        &reply["hookSpecificOutput"]["additionalContext"],
        &reply["additionalContext"],
        &reply["additional_context"],
    ];
    places
        .iter()
        .find_map(|text| text.as_str())
        .unwrap_or_default()
        .to_owned()
}

/// What Claude is told before and after a command that really runs.
fn shell(repo: &Repo, session: &str, command: &str) -> String {
    let [before, after] = ["claude/pre-push", "claude/post-commit"].map(|name| {
        let mut payload = payload(repo, name);
        (payload["session_id"], payload["tool_input"]) =
            (json!(session), json!({ "command": command }));
        payload
    });
    let told = context(repo, &before);
    repo.run(command);
    told + &context(repo, &after)
}

#[test]
fn a_shell_edit_brings_the_rule_once() {
    let repo = project();
    repo.write("make.sh", "echo x > src/made.rs\n");
    let edits = [
        "sed -i.old 's/a/b/' src/lib.rs",
        "echo x >> src/new.rs",
        "cat > src/here.rs <<'EOF'\nx\nEOF",
        "echo x | tee -a src/lib.rs",
        "cp a.txt src/",
        "git mv b.txt src/b.txt",
        "cd src && mv new.rs newer.rs",
        "for file in src/*.rs; do echo x >> \"$file\"; done",
        "sh make.sh",
    ];
    for command in edits {
        assert_eq!(
            shell(&repo, command, command).matches(WORDS).count(),
            1,
            "{command}"
        );
        assert_eq!(
            shell(&repo, command, "echo x >> src/lib.rs"),
            "",
            "{command}"
        );
    }
    repo.commit_all("chore: settle");
    for command in [
        "sed -i.old 's/src/x/' a.txt",
        "echo src/lib.rs > a.txt",
        "ls src 2>/dev/null",
        "cat src/lib.rs | wc -l",
        "sh -c true",
    ] {
        assert_eq!(shell(&repo, "other", command), "", "{command}");
    }
}

#[test]
fn a_rule_that_the_host_loads_is_never_sent() {
    for name in ["claude/pre-read", "claude/pre-edit", "claude/post-edit"] {
        let repo = project();
        let seen = payload(&repo, name);
        assert_eq!(context(&repo, &seen), "", "{name}");
        assert_eq!(
            shell(
                &repo,
                seen["session_id"].as_str().unwrap(),
                "echo x >> src/lib.rs"
            ),
            "",
            "{name}"
        );
    }
    let repo = project();
    assert_eq!(
        shell(&repo, "one", "head -n 3 src/lib.rs") + &shell(&repo, "one", "echo x >> src/lib.rs"),
        ""
    );
    assert_eq!(context(&repo, &payload(&repo, "copilot/pre-read")), "");
}

#[test]
fn other_hosts_get_it_in_their_envelopes_and_a_synced_copy_is_no_second_rule() {
    for name in [
        "codex/pre-apply-patch",
        "gemini/post-read",
        "copilot/pre-write",
        "copilot/claude-settings-pre-edit",
    ] {
        let repo = project();
        repo.run("steward rules sync --host all");
        assert_eq!(
            context(&repo, &payload(&repo, "gemini/pre-edit")),
            "",
            "Gemini hears nothing before a tool"
        );
        assert_eq!(
            context(&repo, &payload(&repo, name)).matches(WORDS).count(),
            1,
            "{name}"
        );
        assert_eq!(context(&repo, &payload(&repo, name)), "", "{name}");
    }
    let repo = project();
    repo.write(
        ".cursor/rules/own.mdc",
        rule("globs: src/*.rs", "Cursor's words."),
    );
    let told = context(&repo, &payload(&repo, "claude/pre-edit"));
    assert!(
        told.contains("Cursor's words.") && !told.contains(WORDS),
        "{told}"
    );

    let mut edit = payload(&repo, "cursor/post-commit.from-docs");
    (edit["tool_name"], edit["tool_input"]) =
        (json!("Write"), json!({ "file_path": "src/lib.rs" }));
    edit["conversation_id"] = json!("unsynced");
    assert!(context(&repo, &edit).contains(WORDS));
    repo.run("steward rules sync");
    edit["conversation_id"] = json!("synced");
    assert_eq!(context(&repo, &edit), "");
}

#[test]
fn a_subagent_and_a_compacted_session_get_it_again() {
    let repo = project();
    let patch = payload(&repo, "codex/pre-apply-patch");
    let mut in_subagent = patch.clone();
    in_subagent["agent_id"] = json!("agent-1");
    let mut start = payload(&repo, "codex/session-start");
    assert!(context(&repo, &patch).contains(WORDS) && context(&repo, &in_subagent).contains(WORDS));
    for (source, is_again) in [("resume", false), ("compact", true), ("clear", true)] {
        start["source"] = json!(source);
        assert!(!context(&repo, &start).contains(WORDS));
        assert_eq!(context(&repo, &patch).contains(WORDS), is_again, "{source}");
        assert_eq!(context(&repo, &in_subagent), "");
    }
}

#[test]
fn a_rule_that_always_applies_comes_at_the_start_to_hosts_that_lack_it() {
    let repo = Repo::new();
    repo.write(
        ".claude/rules/all.md",
        format!("Be brief. {}", tokens::github()),
    );
    assert!(!context(&repo, &payload(&repo, "claude/session-start")).contains("Be brief."));
    let told = context(&repo, &payload(&repo, "gemini/session-start"));
    assert!(
        told.contains("Be brief.") && !told.contains("ghp_"),
        "{told}"
    );
    assert_eq!(context(&repo, &payload(&repo, "gemini/post-read")), "");
}

#[test]
fn whole_rules_fit_the_budget_and_the_rest_are_named() {
    let repo = Repo::new();
    for (name, size) in [("a", 2500), ("b", 2500), ("c", 100), ("huge", 9000)] {
        repo.write(
            &format!(".claude/rules/{name}.md"),
            rule("paths: src/**", &format!("{} END-{name}", "é".repeat(size))),
        );
    }
    let patch = payload(&repo, "codex/pre-apply-patch");
    let first = context(&repo, &patch);
    assert!(first.len() < 10_000 && first.contains("END-a") && first.contains("END-c"));
    assert!(
        first.ends_with("left out for length: .claude/rules/b.md, .claude/rules/huge.md."),
        "{first}"
    );
    assert!(context(&repo, &patch).ends_with("END-b"));
    assert_eq!(context(&repo, &patch), "");
}

#[test]
fn hooks_that_run_at_once_send_it_once_and_a_refused_call_keeps_it() {
    let repo = project();
    repo.decides(
        "deny",
        "--no-verify",
        &["echo x >> src/lib.rs && git push --no-verify"],
    );
    repo.write(
        "../payload",
        payload(&repo, "codex/pre-apply-patch").to_string(),
    );
    repo.sh("for _ in 1 2 3 4 5 6 7 8; do steward hook agent < ../payload & done; wait")
        .says_times(WORDS, 1);
}

#[test]
fn a_forbidden_line_is_reported_right_after_the_edit_that_writes_it() {
    let repo = project();
    let edited = payload(&repo, "claude/post-edit");
    for (text, is_told) in [
        ("puts 'old'\nfine\n", false),
        ("puts 'old'\nputs 1\n", true),
        ("x\nputs 'old'\nputs 1\n", false),
        ("", false),
        ("x\nputs 1\n", true),
    ] {
        repo.write("src/lib.rs", text);
        assert_eq!(
            context(&repo, &edited).contains("rules/forbidden src/lib.rs:2"),
            is_told,
            "{text}"
        );
    }
    repo.write("make.sh", "echo 'puts 2' > src/made.rs\n");
    assert!(shell(&repo, "one", "sh make.sh").contains("rules/forbidden src/made.rs:1"));
    assert!(
        shell(
            &repo,
            "one",
            "echo 'puts 3' > src/c.rs && git add src/c.rs && git commit -qm c"
        )
        .contains("src/c.rs:1")
    );
    repo.run("git worktree add -q ../side");
    for (number, command) in [
        "mv tmp src/moved",
        "cp -p tmp/*.rs src/",
        "git add tmp && git mv tmp src/staged",
        "cp tmp/z.rs ../side/src/",
    ]
    .iter()
    .enumerate()
    {
        repo.write("tmp/z.rs", format!("puts 'moved {number}'\n"));
        repo.run("touch -t 202001010000 tmp/z.rs");
        assert!(shell(&repo, "one", command).contains("z.rs:1"), "{command}");
    }
    assert!(!shell(&repo, "one", "echo 'puts 4 # steward:allow' > src/d.rs").contains("forbidden"));
}
