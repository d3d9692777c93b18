//! The plugin guards a session by itself, and gives way to a project's entries.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::support::entries::{WITHOUT_STEWARD, entry_for, for_sh};
use crate::support::{Output, Repo, as_saved, project_file, project_path, tokens};

const PLUGIN: &str = "packaging/plugin";
const SETTINGS: &str = ".claude/settings.json";
const SECRET: &str = "secrets/github";
const BRIEFING: &str = "STEWARD_READINESS";

/// Each host, with its file in the plugin and its settings in a project.
const HOSTS: [(&str, &str, &str); 3] = [
    ("claude", "hooks.json", SETTINGS),
    ("codex", "codex.json", ".codex/hooks.json"),
    ("copilot", "copilot.json", ".github/hooks/steward.json"),
];

/// Returns a repository, in which steward is not installed, with a secret on its branch `dev`.
fn leaking_repo() -> Repo {
    let repo = Repo::without_hooks();
    repo.run("git checkout -q -b dev");
    repo.commit("leak.txt", tokens::github(), "feat: leak");
    repo
}

fn plugins_entries(file: &str) -> String {
    project_file(&format!("{PLUGIN}/hooks/{file}"))
}

/// Runs the entry in `settings` that `host` would run before a push, after the shell code `setup`.
fn push(repo: &Repo, setup: &str, host: &str, settings: &str) -> Output {
    let entry = entry_for(settings, "PreToolUse");
    let runner = format!("{setup} sh -c");
    repo.run_entry(&runner, for_sh(&entry), &format!("{host}/pre-push"))
        .exits(0)
}

/// Runs the entry in `settings` that `host` would run at the start of a session.
fn start(repo: &Repo, setup: &str, host: &str, settings: &str) -> Output {
    let entry = entry_for(settings, "SessionStart");
    let runner = format!("{setup} sh -c");
    repo.run_entry(&runner, for_sh(&entry), &format!("{host}/session-start"))
        .exits(0)
}

fn files_in(folder: &Path) -> BTreeMap<PathBuf, String> {
    let mut files = BTreeMap::new();
    for entry in WalkDir::new(folder) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let relative = path.strip_prefix(folder).unwrap().to_owned();
            files.insert(relative, fs::read_to_string(&path).unwrap());
        }
    }
    files
}

#[test]
fn the_committed_plugin_is_what_the_templates_give() {
    let repo = Repo::empty();

    repo.run("steward generate plugin made");

    assert!(
        files_in(&repo.path.join("made")) == files_in(&project_path(PLUGIN)),
        "delete {PLUGIN}, and run `cargo run -- generate plugin {PLUGIN}`"
    );
    let marketplace = project_file(".claude-plugin/marketplace.json");
    let marketplace: Value = serde_json::from_str(&marketplace).unwrap();
    assert_eq!(marketplace["plugins"][0]["source"], format!("./{PLUGIN}"));
}

#[test]
fn alone_it_briefs_a_session_blocks_a_leak_and_passes_its_clean_twin() {
    for (host, file, _) in HOSTS {
        let repo = leaking_repo();
        let plugin = plugins_entries(file);

        start(&repo, "", host, &plugin)
            .says(BRIEFING)
            .says("this host's gate is installed");
        push(&repo, "", host, &plugin).says(SECRET);

        repo.run("git reset -q --hard HEAD~");
        repo.commit("clean.txt", "clean\n", "feat: clean");
        push(&repo, "", host, &plugin).lacks("deny");
    }
}

#[test]
fn beside_a_projects_entries_it_says_nothing() {
    for (host, file, settings) in HOSTS {
        let repo = leaking_repo();
        repo.run(&format!("steward install --host {host}"));
        let plugin = plugins_entries(file);
        let project = repo.read(settings);

        start(&repo, "", host, &plugin).lacks(BRIEFING);
        start(&repo, "", host, &project).says(BRIEFING);

        push(&repo, "", host, &plugin).lacks(SECRET);
        push(&repo, "", host, &project).says(SECRET);
    }
}

#[test]
fn it_takes_over_from_entries_that_the_host_skips() {
    for (host, file, _) in HOSTS {
        let repo = leaking_repo();
        repo.run(&format!("steward install --host {host}"));
        let plugin = plugins_entries(file);

        // Only the plugin hears of the start, as in a folder that is not trusted.
        start(&repo, "", host, &plugin);

        push(&repo, "", host, &plugin).says(SECRET);
    }
}

#[test]
fn it_answers_when_claude_code_starts_in_a_subfolder() {
    let repo = leaking_repo();
    repo.run("steward install --host claude && mkdir src");
    let plugin = plugins_entries("hooks.json");

    push(&repo, "CLAUDE_PROJECT_DIR=.", "claude", &plugin).lacks(SECRET);

    let in_subfolder = "cd src; CLAUDE_PROJECT_DIR=.";
    push(&repo, in_subfolder, "claude", &plugin).says(SECRET);
    start(&repo, in_subfolder, "claude", &plugin).says(BRIEFING);
}

#[test]
fn it_answers_for_a_tool_that_the_projects_entry_misses() {
    let repo = leaking_repo();
    let entry = json!({ "type": "command", "command": "steward hook agent" });
    let group = json!({ "matcher": "Edit", "hooks": [entry] });
    let settings = json!({ "hooks": { "PreToolUse": [group] } });
    repo.write(SETTINGS, settings.to_string());

    push(&repo, "", "claude", &plugins_entries("hooks.json")).says(SECRET);
}

#[test]
fn it_says_when_the_binary_is_missing_and_finds_one_that_was_installed_in_the_clone() {
    // Copilot starts a plugin's entries in the plugin's folder.
    let elsewhere = format!("{WITHOUT_STEWARD} export CLAUDE_PROJECT_DIR=\"$PWD\"; cd ..;");

    for (host, file, _) in HOSTS {
        let repo = leaking_repo();
        let plugin = plugins_entries(file);
        let setup = match host {
            "copilot" => &elsewhere,
            _ => WITHOUT_STEWARD,
        };

        start(&repo, setup, host, &plugin)
            .says("\"systemMessage\":\"steward is not on PATH")
            .says("The plugin does not include the steward program");
        assert_eq!(push(&repo, setup, host, &plugin).stdout, "");

        repo.run("steward install --host none");
        push(&repo, setup, host, &plugin).says(SECRET);
    }
}

#[test]
fn it_runs_no_build_in_a_clone_where_steward_was_not_installed() {
    let repo = Repo::without_hooks();
    repo.run("git checkout -q -b dev");
    let policy = "[[build]]\nname = \"b\"\nrun = \": > \\\"$HOME/built\\\"\"\n";
    repo.commit("steward.toml", policy, "feat: build");
    let plugin = plugins_entries("hooks.json");

    push(&repo, "", "claude", &plugin);
    assert!(!repo.has("../home/built"));

    repo.run("steward install --host none");
    push(&repo, "", "claude", &plugin);
    assert!(repo.has("../home/built"));
}

/// Records the plugin in the home folder, as each host's own install command does.
fn install_in_every_host(repo: &Repo) {
    let is_on = json!({ "enabledPlugins": { "steward@steward": true } }).to_string();
    repo.write("../home/.claude/settings.json", &is_on);
    repo.write("../home/.copilot/settings.json", &is_on);
    let table = "[plugins.\"steward@steward\"]\nenabled = true\n";
    repo.write("../home/.codex/config.toml", table);

    for folder in [".claude", ".codex"] {
        let copy = format!("../home/{folder}/plugins/cache/steward/steward/1.0.0");
        repo.run(&format!("steward generate plugin {copy}"));
    }
}

#[test]
fn doctor_proves_the_plugin_of_each_host() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", "Ours.\n");
    repo.sh("steward doctor").says("claude, which has no gate");

    install_in_every_host(&repo);

    let output = repo.sh("steward doctor").exits(0).lacks("warning");
    HOSTS.into_iter().fold(output, |output, (host, _, _)| {
        output.says(&format!("fires {host}: the plugin steward@steward"))
    });
}

#[test]
fn doctor_reads_the_list_of_plugins_however_it_is_saved() {
    let repo = Repo::new();
    install_in_every_host(&repo);

    for (host, file) in [
        ("codex", ".codex/config.toml"),
        ("copilot", ".copilot/settings.json"),
    ] {
        let file = format!("../home/{file}");
        for (_, bytes) in as_saved(&repo.read(&file)) {
            repo.write(&file, bytes);
            repo.sh("steward doctor").says(&format!("fires {host}"));
        }
    }
}

#[test]
fn doctor_does_not_count_a_plugin_that_is_off_absent_or_broken() {
    let repo = Repo::new();
    install_in_every_host(&repo);
    let personal = ".claude/settings.local.json";
    let cached = "../home/.claude/plugins/cache/steward/steward/1.0.0/hooks/hooks.json";

    repo.write(personal, r#"{"enabledPlugins":{"steward@steward":false}}"#);
    repo.sh("steward doctor").lacks("fires claude");

    repo.write(personal, r#"{"enabledPlugins":{"steward@other":true}}"#);
    repo.sh("steward doctor").lacks("fires claude");

    repo.write(personal, "{}");
    repo.write(
        cached,
        repo.read(cached).replace("; $steward", "; : $steward"),
    );
    repo.sh("steward doctor")
        .exits(1)
        .says("does not fire claude")
        .says("is for another version of steward");
}

#[test]
fn an_agent_is_asked_before_it_turns_the_plugin_off() {
    let repo = Repo::new();
    let file = repo.path.join(".claude/settings.local.json");

    for (plugin, verdict) in [("steward@steward", "ask"), ("other@steward", "pass")] {
        let content = json!({ "enabledPlugins": { plugin: false } }).to_string();
        let answer = repo.tool_decision("Write", &json!({ "file_path": file, "content": content }));

        assert_eq!(answer.verdict, verdict, "{answer:?}");
    }

    let commands = [
        "claude plugin disable steward@steward",
        "codex plugin remove steward@steward",
        "copilot plugin uninstall steward",
    ];
    repo.decides("ask", "turns steward's plugin off", &commands);
    let harmless = [
        "claude plugin disable other",
        "claude plugin update steward",
    ];
    repo.decides("pass", "", &harmless);
}
