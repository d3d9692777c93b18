//! A hook that fails still answers its host, and leaves a trace for `steward doctor`.

use crate::support::agent::payload;
use crate::support::{Repo, tokens};

const TRACE: &str = ".git/steward/agent-failures.json";

#[test]
fn bad_input_gets_the_empty_reply() {
    let repo = Repo::empty();
    for input in [
        "",
        "nonsense",
        "[]",
        r#"{"tool_input": 7}"#,
        r#"{"tool_name": "Bash", "tool_input": {"command": "git pu"#,
    ] {
        repo.write("../payload", input);

        let output = repo.sh("steward hook agent --host nope --unknown < ../payload");

        assert_eq!(output.exits(0).stdout, "{}\n", "{input}");
    }
}

#[test]
fn doctor_tells_a_broken_hook_from_an_idle_one() {
    let repo = Repo::new();
    repo.rely_on_hook_files();
    let token = tokens::github();

    repo.decides("pass", "", &["ls"]);
    assert!(!repo.has(TRACE));

    repo.write("../payload", format!("{{\"cut short\": \"{token}"));
    let reply = repo.run("steward hook agent --host codex --event PreToolUse < ../payload");
    assert_eq!(reply, "{}");
    assert!(!repo.read(TRACE).contains(&token));
    insta::assert_snapshot!(repo.sh("steward doctor").snapshot());

    repo.run("steward uninstall");
    assert!(!repo.has(TRACE));
}

#[test]
fn the_log_goes_to_standard_error_and_is_redacted() {
    let repo = Repo::new();
    let token = tokens::github();
    let mut call = payload(&repo, "claude/pre-push");
    call["tool_input"]["command"] = format!("echo {token}").into();
    repo.write("../payload", call.to_string());

    let output = repo
        .sh("STEWARD_LOG=debug steward hook agent < ../payload")
        .exits(0)
        .says("Claude Code sent PreToolUse")
        .lacks(&token);

    assert_eq!(output.stdout, "{}\n");
}

#[test]
fn it_denies_on_its_own_deadline_and_ends_the_build() {
    let repo = Repo::with("[[build]]\nrun = \"trap '' TERM; echo $$ > $HOME/pid; sleep 600\"\n");
    repo.run("steward install --host claude");
    let impatient = repo.read(".claude/settings.json").replace("900", "3");
    repo.commit(".claude/settings.json", impatient, "chore: wait less");

    let advice = "that the host allows. Run `steward check`";
    repo.decides("deny", advice, &["git push"]);

    repo.run("test ! -e $HOME/pid || ! kill -0 $(cat $HOME/pid)");
    assert!(repo.read(TRACE).contains("ran out of time"));
}
