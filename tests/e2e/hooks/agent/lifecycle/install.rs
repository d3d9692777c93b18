//! These tests cover the flags of `install` that choose the lifecycle's hooks and subagents.

use crate::support::agent::assert_has_and_lacks;
use crate::support::{CONVENTIONAL, Repo};

/// These are the hosts' names for the event of a prompt.
const PROMPT_EVENTS: &[&str] = &["UserPromptSubmit", "BeforeAgent", "userPromptSubmitted"];

/// These are the other events and tools that the gate does not need.
const OTHER_EVENTS: &[&str] = &["SessionEnd", "sessionEnd", "SubagentStop", "|Agent|Task"];

/// Installs for every host with `flags`, and returns the hosts' settings as one text.
fn install(repo: &Repo, flags: &str) -> String {
    repo.run(&format!("steward install --host all {flags}"));
    repo.run(
        "cat .claude/settings.json .codex/hooks.json .gemini/settings.json \
             .github/hooks/* .cursor/hooks.json",
    )
}

#[test]
fn install_leaves_out_the_prompt_hook_or_all_of_them_and_keeps_that_choice() {
    let repo = Repo::with(CONVENTIONAL);
    let all_events = [PROMPT_EVENTS, OTHER_EVENTS].concat();
    assert_has_and_lacks(&install(&repo, ""), &all_events, &[]);

    // Each choice is followed by an install with no flag, which must keep it.
    for flags in ["--no-prompt-hook", ""] {
        assert_has_and_lacks(&install(&repo, flags), OTHER_EVENTS, PROMPT_EVENTS);
    }
    for flags in ["--gate-only", ""] {
        let gate_events = ["PreToolUse", "SessionStart"];
        assert_has_and_lacks(&install(&repo, flags), &gate_events, &all_events);
    }

    // With only the gate, pushes are checked but nothing is remembered.
    repo.sh("steward doctor").exits(0).lacks("warning");
    repo.commit_all("sloppy");
    repo.blocks("origin master", "commit/format");
    assert_eq!(repo.readiness(), "");
    assert!(!repo.has(".git/steward/memory.db"));

    let settings = install(&repo, "--lifecycle");
    assert_has_and_lacks(&settings, &all_events, &["--gate-only"]);
    assert_ne!(repo.readiness(), "");
}

#[test]
fn the_pipelines_agents_are_written_on_request_and_reviewers_cannot_edit() {
    let repo = Repo::new();
    repo.run("steward install --host claude");
    assert!(!repo.has(".claude/agents"));

    let own_coder = "---\nname: coder\ndescription: Mine.\n---\n";
    repo.write(".claude/agents/coder.md", own_coder);
    repo.sh("steward install --agents")
        .exits(0)
        .says("coder.md is your own");

    for name in ["planner", "tester", "reviewer", "doc-reviewer"] {
        let definition = repo.read(&format!(".claude/agents/{name}.md"));
        let sender = format!("**From**: {name}\n");
        assert_has_and_lacks(&definition, &["## Stage Complete", &sender], &[]);

        let is_read_only = definition.contains("tools: Read, Grep, Glob\n");
        assert_eq!(is_read_only, name != "tester", "{name}");
    }
    repo.check("--all").finds(&[]);
    repo.sh("steward skills list").says("1 agent,");

    repo.run("steward uninstall");
    assert_eq!(repo.run("ls .claude/agents"), "coder.md");
}
