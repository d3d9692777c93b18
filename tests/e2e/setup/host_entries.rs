//! A host's entries go where the host looks, say when steward is missing, and survive an upgrade.

use serde_json::{Value, json};

use crate::support::entries::{WITHOUT_STEWARD, entries, for_sh};
use crate::support::{BINARY, Repo, quoted};

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn without_steward_an_entry_warns_at_the_start_and_never_blocks() {
    let repo = Repo::empty();
    repo.run("steward install --host all && rm .git/steward/binary");

    for file in [
        SETTINGS,
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".github/hooks/steward.json",
        ".cursor/hooks.json",
    ] {
        for (event, entry) in entries(&repo.read(file)) {
            let command = for_sh(&entry);
            let reply = repo.run(&format!("PATH=/nowhere; {command}"));

            if event.eq_ignore_ascii_case("SessionStart") {
                let warning: Value = serde_json::from_str(&reply).unwrap();
                assert!(warning.to_string().contains("steward is not on PATH"));
                repo.sh(&format!("echo {{}} | {{ {command}\n}}"))
                    .exits(0)
                    .lacks("PATH");
            } else {
                assert!(matches!(&*reply, "" | "{}"), "{file}, {event}: {reply}");
            }
        }
    }
}

#[test]
fn install_warns_if_the_entries_would_not_find_steward() {
    let repo = Repo::empty();
    let warning = "`steward` is not on PATH";

    let install = format!("{WITHOUT_STEWARD} {} install", quoted(BINARY));

    for flags in ["--host kiro", "--host codex --user"] {
        repo.sh(&format!("{install} {flags}"))
            .exits(0)
            .says(warning);
        repo.sh(&format!("steward install {flags}"))
            .exits(0)
            .lacks(warning);
    }
    repo.sh(&format!("{install} --host codex"))
        .exits(0)
        .lacks(warning);
}

#[test]
fn an_older_entry_is_widened_and_keeps_the_users_changes() {
    let repo = Repo::empty();
    let command = "command -v steward >/dev/null 2>&1 || exit 0; steward hook agent --host claude";
    let entry = json!({ "type": "command", "command": command, "timeout": 1200, "statusMessage": "Checking" });
    let group = json!({ "matcher": "Bash|Edit|Write|WebFetch", "hooks": [entry] });
    repo.write(
        SETTINGS,
        json!({ "hooks": { "PreToolUse": [group] } }).to_string(),
    );

    repo.run("steward install");

    let settings: Value = serde_json::from_str(&repo.read(SETTINGS)).unwrap();
    let [group] = &settings["hooks"]["PreToolUse"].as_array().unwrap()[..] else {
        panic!("{settings:#}");
    };
    let tools: Vec<&str> = group["matcher"].as_str().unwrap().split('|').collect();
    for tool in ["Bash", "PowerShell", "Read", "mcp__.*", "WebFetch"] {
        assert!(tools.contains(&tool), "{group}");
    }
    assert_eq!(group["hooks"][0]["timeout"], 1200);
    assert_eq!(group["hooks"][0]["statusMessage"], "Checking");
    repo.sh("steward install").says("nothing to change");
}

#[test]
fn a_variable_moves_a_hosts_user_wide_files() {
    let repo = Repo::new();

    for (host, variable, file) in [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("copilot", "COPILOT_HOME", "hooks/steward.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("opencode", "OPENCODE_CONFIG_DIR", "plugins/steward.js"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/steward.js"),
    ] {
        let steward = format!("{variable}=\"$HOME/../moved here\" steward");
        let before = repo.at("").snapshot();

        repo.run(&format!(
            "{steward} install --user --host {host} --commands --agents"
        ));

        assert!(
            repo.read(&format!("../moved here/{file}"))
                .contains("--user")
        );
        assert_eq!(
            repo.run("ls -A $HOME | grep -v -e .agents -e .steward"),
            ".gitconfig"
        );
        repo.sh(&format!("{steward} doctor"))
            .exits(0)
            .says(&format!("fires {host}"));

        repo.run(&format!("{steward} uninstall --user"));
        assert!(repo.at("").snapshot() == before, "{variable}");
    }
}

#[test]
fn a_moved_folder_is_a_sign_of_its_host_and_an_empty_variable_moves_nothing() {
    let repo = Repo::new();
    repo.write("../moved/config.toml", "[features]\nhooks = false\n");

    repo.run("CODEX_HOME=../moved steward install --user");
    repo.sh("CODEX_HOME=../moved steward doctor")
        .exits(1)
        .says("hooks are disabled");

    repo.run("CODEX_HOME= steward install --user --host codex");
    assert!(repo.has("../home/.codex/hooks.json"));
}

#[test]
fn install_says_which_keys_it_removes_and_keeps_the_others() {
    let command = "command -v steward >/dev/null 2>&1 || exit 0; steward hook agent --host claude";
    let entry = json!({
        "type": "command", "command": command, "if": "Bash(git *)", "async": true, "note": "mine",
    });
    let neighbour = json!({ "type": "command", "command": "true" });

    for entries in [json!([entry]), json!([neighbour, entry])] {
        let repo = Repo::empty();
        let group = json!({ "matcher": "Bash", "hooks": entries });
        let settings = json!({ "hooks": { "PreToolUse": [group] } });
        repo.write(SETTINGS, settings.to_string());

        repo.sh("steward install")
            .says("`if` is removed")
            .says("`async` is removed")
            .says("would not wait");

        let installed = repo.read(SETTINGS);
        assert!(installed.contains("mine") && !installed.contains("Bash(git *)"));
        repo.sh("steward install").lacks("is removed");
    }
}
