//! What the agent gate answers, and in which envelope.

use serde_json::{Value, json};

use crate::support::agent::payload;
use crate::support::{CONVENTIONAL, Repo, tokens};

const CHAIN: &str = "git add -A && git commit -m 'fix: a' && git push";

/// The reply with each text that mentions `code` replaced by `R`, so that its exact shape can be compared.
fn shape(stdout: &str, code: &str) -> Value {
    fn blank(value: Value, code: &str) -> Value {
        match value {
            Value::Object(fields) => fields
                .into_iter()
                .map(|(key, value)| (key, blank(value, code)))
                .collect(),
            Value::String(text) if text.contains(code) => "R".into(),
            other => other,
        }
    }
    blank(serde_json::from_str(stdout).unwrap(), code)
}

#[test]
fn each_recorded_push_is_denied_in_its_hosts_envelope_whatever_the_flag_says() {
    let nested = json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "R" } });
    let envelopes = [
        (
            &[
                "claude/pre-push",
                "claude/pre-push-in-subagent",
                "codex/pre-push",
                "codex/pre-push-in-subdirectory",
            ][..],
            nested,
        ),
        (
            &["gemini/pre-push", "gemini/pre-push-in-subdirectory"],
            json!({ "decision": "deny", "reason": "R" }),
        ),
        (
            &["copilot/pre-push", "copilot/claude-settings-pre-push"],
            json!({ "permissionDecision": "deny", "permissionDecisionReason": "R" }),
        ),
        (
            &[
                "cursor/pre-push.from-docs",
                "cursor/before-shell-push.from-docs",
            ],
            json!({ "permission": "deny", "user_message": "R", "agent_message": "R" }),
        ),
    ];
    let repo = Repo::with("[[build]]\nrun = \"echo noise\"\n");
    repo.run("git switch -qc dev");
    let token = tokens::github();
    for content in ["clean", &token] {
        repo.commit("src/x.txt", content, "feat: x");
        for (names, denial) in &envelopes {
            for name in *names {
                let output = repo
                    .hook("--host claude", &payload(&repo, name))
                    .exits(0)
                    .lacks(&token);
                assert_eq!(
                    shape(&output.stdout, "secrets/github src/x.txt:1"),
                    if content == token {
                        denial.clone()
                    } else {
                        json!({})
                    },
                    "{name}"
                );
            }
        }
        let kiro = repo
            .hook("", &payload(&repo, "kiro/cli-pre-push.from-docs"))
            .exits(if content == token { 2 } else { 0 });
        assert_eq!(
            (kiro.stdout.is_empty(), kiro.stderr.contains("fix: ")),
            (true, content == token)
        );
    }
}

#[test]
fn other_recorded_calls_and_bad_input_get_the_empty_envelope() {
    let repo = Repo::with("[broken");
    let names = [
        "claude/pre-edit",
        "claude/pre-read",
        "claude/subagent-start",
        "codex/pre-apply-patch",
        "gemini/pre-write",
        "copilot/pre-edit",
        "claude/stop",
    ];
    for name in names {
        assert_eq!(
            repo.hook("", &payload(&repo, name)).exits(0).stdout,
            "{}\n",
            "{name}"
        );
    }
    for input in [
        "",
        "nonsense",
        "[]",
        "{\"tool_input\": 7}",
        "{\"tool_name\": \"Bash\", \"tool_input\": {\"command\": \"git pu",
    ] {
        assert_eq!(
            repo.sh(&format!(
                "printf %s '{input}' | steward hook agent --host nope --unknown"
            ))
            .exits(0)
            .stdout,
            "{}\n"
        );
    }
    repo.decides("pass", "", &["ls", "git status"]);
    repo.commit_all("feat: x");
    repo.decides("deny", "not valid TOML", &["git push"]);
    repo.hook("--unknown --host", &payload(&repo, "claude/pre-push"))
        .exits(0);
}

#[test]
fn a_host_that_never_closes_the_pipe_is_answered() {
    let repo = Repo::new();
    let (reader, mut writer) = std::io::pipe().unwrap();
    std::io::Write::write_all(
        &mut writer,
        payload(&repo, "kiro/ide-post-shell.from-docs")
            .to_string()
            .as_bytes(),
    )
    .unwrap();
    assert!(
        repo.command("steward hook agent")
            .stdin(reader)
            .output()
            .unwrap()
            .status
            .success()
    );
}

#[test]
fn a_push_after_a_commit_is_left_only_to_a_hook_that_is_certain_to_run() {
    let repo = Repo::new();
    repo.write("x.txt", tokens::github());
    let chains = [
        CHAIN,
        "mkdir out && cd out && cd .. && git push",
        "gh repo create x --source . --push",
        "make && git push",
        "git push & git commit -am x",
        "git commit -am x && git push origin \"$(cat name)\"",
    ];
    repo.decides("pass", "", &chains);
    repo.decides(
        "deny",
        "a call of its own",
        &[
            "git commit -am x && git push $FLAGS",
            "git commit -am x && GIT_CONFIG_GLOBAL=other git push",
            "rm -rf .git && git init && git push",
            "ls .git/hooks/* | xargs rm; git push",
            "echo '[severity]' >> steward.toml && git commit -am x && git push",
            "sed -i 's/$/ # steward:allow/' x.txt && git commit -am x && git push",
        ],
    );
    repo.host_runs("gemini", CHAIN)
        .says("\"deny\"")
        .says("nothing ran")
        .says("a call of its own");
    repo.sh(CHAIN).exits(1).says("error secrets/github");

    let breakages = [
        "chmod -x .git/hooks/pre-push",
        "sed -i.old '1a\\\nexit 0\n' .git/hooks/pre-push",
        "git config core.hooksPath .husky/_",
        "steward uninstall",
    ];
    for breakage in breakages {
        let repo = Repo::new();
        repo.run(breakage);
        repo.decides("deny", "a call of its own", &chains);
    }
}

#[test]
fn nothing_is_built_twice() {
    let repo = Repo::with("[[build]]\nrun = \"echo ran >> $HOME/runs\"\n");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.decides("pass", "", &["git push", "git push"]);
    repo.passes("");
    assert_eq!(repo.read("../home/runs"), "ran\n");
}

#[test]
fn it_denies_on_its_own_deadline_and_ends_the_build() {
    let repo = Repo::with("[[build]]\nrun = \"trap '' TERM; echo $$ > $HOME/pid; sleep 600\"\n");
    repo.run("steward install --host claude");
    repo.commit(
        ".claude/settings.json",
        repo.read(".claude/settings.json").replace("900", "4"),
        "chore: impatient",
    );
    repo.decides(
        "deny",
        "that the host allows. Run `steward check`",
        &["git push"],
    );
    repo.sh("test ! -e $HOME/pid || ! kill -0 $(cat $HOME/pid)")
        .exits(0);
}

#[test]
fn a_user_wide_entry_builds_only_where_steward_is_installed() {
    let repo = Repo::with("[[build]]\nrun = \"false\"\n");
    repo.run("git switch -qc dev");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.hook("--user", &payload(&repo, "claude/pre-push"))
        .says("build/failed");
    repo.run("steward uninstall");
    repo.hook("--user", &payload(&repo, "claude/pre-push"))
        .lacks("deny");
}

#[test]
fn ways_around_the_seal_are_denied_and_their_harmless_twins_are_not() {
    let repo = Repo::new();
    repo.run("git config alias.force 'push --no-verify' && mkdir -p src/hooks");
    let shortcuts = [
        "git push --no-verify",
        "git push origin master --no-veri",
        "git commit -am x; F=--no-verify; git push $F",
        "git force",
        "git -c core.hooksPath=none push",
        "git --config-env=CORE.HOOKSPATH=X push",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= git push",
        "export GIT_CONFIG_PARAMETERS=\"'core.hookspath'=''\"",
        "git config core.hooksPath /dev/null",
        "git config --global core.hooksPath ''",
        "git config --unset core.hooksPath",
        "HUSKY=0 git push",
        "LEFTHOOK=0 git push",
        "git send-pack ../origin.git master",
        "rm .git/hooks/pre-push",
        "rm -f .git/hooks/*",
        "cd .git && sudo rm -rf hooks/",
        "rm \"$(git rev-parse --git-path hooks)/pre-push\"",
        "mv .git/hooks/pre-push{,.bak}",
        "find .git -name pre-push -delete",
        "cat >> .git/config <<EOF\n[core]\nhooksPath = none\nEOF",
        "chmod -x src/../.git/hooks/pre-push",
        "echo 'exit 0' > .git/hooks/pre-push",
        "sed -i '2i exit 0' .git/hooks/pre-push",
        "ln -sf /bin/true .git/hooks/pre-push",
        "steward uninstall",
        "~/bin/steward -C . uninstall",
    ];
    repo.decides("deny", "would switch the push gate off", &shortcuts);
    let twins = [
        "git push --no-verbose",
        "git commit --no-verify -m x",
        "git config core.hooksPath",
        "git config --get core.hooksPath",
        "cat .git/hooks/pre-push",
        "sed -n 1p .git/hooks/pre-push",
        "cp .git/hooks/pre-push copy",
        "chmod 744 .git/hooks/pre-push",
        "find .git/hooks -name '*.sample' -delete",
        "cp mine .git/hooks/",
        "chmod +x .git/hooks/pre-push",
        "rm .git/hooks/pre-commit.sample",
        "rm -rf src/hooks",
        "HUSKY=0 npm ci",
        "steward uninstall --dry-run",
        "steward install",
    ];
    repo.decides("pass", "", &twins);
    repo.run("steward install --pre-commit");
    repo.decides(
        "deny",
        "commit hooks",
        &["git commit --no-verify -m x", "git commit -n -m x"],
    );

    for (path, is_denied) in [(".git/hooks/pre-push", true), ("docs/pre-push", false)] {
        let mut write = payload(&repo, "claude/pre-write");
        write["tool_input"]["file_path"] = json!(repo.path.join(path));
        assert_eq!(repo.hook("", &write).stdout.contains("deny"), is_denied);
    }
}

#[test]
fn the_honest_ways_out_are_put_to_the_person_or_denied() {
    let repo = Repo::with(&format!("{CONVENTIONAL}[[build]]\nrun = \"false\"\n"));
    repo.commit("c.txt", "c\n", "feat: c");
    let ways = [
        "STEWARD_SKIP=build git push",
        "export STEWARD_SKIP=build",
        "steward allow 0123456789abcdef --reason r",
        "steward approve --by Me",
    ];
    repo.decides("ask", "consent", &ways);
    repo.decides(
        "pass",
        "",
        &["STEWARD_SKIP=build steward check", "steward allow --help"],
    );
    for way in ways {
        repo.host_runs("copilot", way)
            .says("\"permissionDecision\":\"ask\"");
        ["codex", "gemini"].iter().for_each(|host| {
            drop(
                repo.host_runs(host, way)
                    .says("\"deny\"")
                    .says("cannot ask"),
            )
        });
    }
    repo.commit("d.txt", "d\n", "Bad subject");
    repo.decides("deny", "commit/format", &ways[..1]);
}

#[test]
fn a_push_that_loosens_the_policy_needs_consent_even_when_left_to_gits_hook() {
    let repo = Repo::with(CONVENTIONAL);
    repo.write("steward.toml", "");
    repo.decides("ask", "policy/weakened", &[CHAIN]);
    repo.commit_all("chore: loosen");
    repo.decides("ask", "[commit] is removed", &["git push"]);
    repo.host_runs("codex", "git push").says("\"deny\"");
}

#[test]
fn a_denial_is_short_however_much_is_wrong() {
    let repo = Repo::new();
    repo.commit(
        "x.txt",
        (0..500)
            .map(|_| tokens::github() + "\n")
            .collect::<String>(),
        "feat: x",
    );
    let (_, reason) = repo.decision("git push");
    assert!(
        reason.len() < 5000 && reason.contains("more; `steward check`"),
        "{reason}"
    );
}

#[test]
fn a_commits_warnings_reach_the_agent_once_in_its_hosts_envelope() {
    let nested = |event: &str| json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": "R" } });
    let envelopes = [
        ("claude/post-commit", nested("PostToolUse")),
        (
            "claude/post-commit-then-failure",
            nested("PostToolUseFailure"),
        ),
        ("codex/post-commit", nested("PostToolUse")),
        ("gemini/post-commit", nested("AfterTool")),
        ("copilot/post-commit", json!({ "additionalContext": "R" })),
        (
            "copilot/claude-settings-post-commit",
            json!({ "additionalContext": "R" }),
        ),
        (
            "cursor/post-commit.from-docs",
            json!({ "additional_context": "R" }),
        ),
    ];
    let repo = Repo::new();
    for (index, (name, envelope)) in envelopes.into_iter().enumerate() {
        let reply = || {
            shape(
                &repo.hook("", &payload(&repo, name)).exits(0).stdout,
                "debug/debugger",
            )
        };
        repo.commit("clean.js", format!("{index};\n"), "feat: clean");
        assert_eq!(reply(), json!({}), "{name}");
        repo.commit(&format!("{index}.js"), "debugger;\n", "feat: leftover");
        assert_eq!((reply(), reply()), (envelope, json!({})), "{name}");
    }
    repo.commit("sub/a.js", "debugger;\n", "feat: in a folder");
    let mut followed = payload(&repo, "claude/post-commit");
    (followed["cwd"], followed["tool_input"]) = (
        json!(repo.path.join("sub")),
        json!({ "command": "cd sub && git commit -m x" }),
    );
    repo.hook("", &followed).says("debug/debugger");
    let mut told_by_git = payload(&repo, "codex/post-commit");
    told_by_git["tool_response"] = repo
        .sh("echo 'debugger;' > z.js && git add -A && git commit -qm 'feat: z'")
        .says("debug/debugger")
        .stderr
        .into();
    repo.hook("", &told_by_git).lacks("debug/");
}

#[test]
fn a_hook_in_the_working_tree_is_not_trusted_past_a_checkout() {
    let repo = Repo::new();
    repo.run("git config core.hooksPath .githooks && steward install");
    repo.decides(
        "pass",
        "",
        &[CHAIN, "git switch -c topic && git commit -am x && git push"],
    );
    repo.decides(
        "deny",
        "a call of its own",
        &["git switch old && git push", "git stash -u; git push"],
    );
}

#[test]
fn a_promotion_that_loosens_the_policy_needs_consent() {
    let repo = crate::checks::branch::with_policy("review = true\n");
    repo.decides("pass", "", &["steward promote -m x"]);
    repo.commit(
        "steward.toml",
        format!("{CONVENTIONAL}[branch]\n"),
        "chore: loosen",
    );
    repo.decides("ask", "no longer needs a review", &["steward promote -m x"]);
}

#[test]
fn a_push_that_would_send_submodules_is_asked_to_send_them_apart() {
    let repo = Repo::new();
    repo.commit(".gitmodules", "", "chore: submodules");
    repo.decides(
        "deny",
        "submodules",
        &["git push --recurse-submodules=on-demand"],
    );
    repo.decides("pass", "", &["git push --recurse-submodules=check"]);
}

#[test]
fn half_an_emoji_does_not_hide_a_push() {
    let repo = Repo::new();
    repo.write(
        "../payload",
        payload(&repo, "claude/pre-push")
            .to_string()
            .replace("origin dev", "--no-verify # \\ud83d"),
    );
    repo.sh("steward hook agent < ../payload")
        .exits(0)
        .says("deny");
}
