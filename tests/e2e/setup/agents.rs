//! Installing for agent hosts.

use serde_json::Value;

use crate::support::{Repo, as_saved};

const START: &str = "<!-- STEWARD_START -->";
const SKILL: &str = ".claude/skills/using-steward/SKILL.md";

/// Installs twice and uninstalls, checking that the second changes nothing and the last restores all; then installs again.
#[track_caller]
fn round_trip(repo: &Repo, flags: &str) {
    let before = repo.snapshot();
    repo.run(&format!(
        "steward install {flags} --dry-run && steward install {flags}"
    ));
    repo.sh("steward install")
        .exits(0)
        .says("nothing to change");
    repo.run("steward uninstall");
    let after = repo.snapshot();
    let different: Vec<_> = after
        .iter()
        .filter(|entry| !before.contains(entry))
        .map(|(path, _, bytes)| (path, String::from_utf8_lossy(bytes)))
        .collect();
    assert!(
        after == before,
        "uninstall left a difference: {different:?}"
    );
    repo.run(&format!("steward install {flags}"));
}

#[test]
fn every_host_gets_entries_a_block_and_the_skill_with_no_local_path() {
    let repo = Repo::empty();
    let home = repo.at("home").snapshot();
    round_trip(&repo, "--host all");
    for file in [
        "CLAUDE.md",
        "AGENTS.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
    ] {
        assert_eq!(repo.read(file).matches(START).count(), 1, "{file}");
    }
    for reference in repo
        .read(SKILL)
        .split("](")
        .skip(1)
        .filter_map(|rest| rest.split(')').next())
    {
        assert!(repo.has(&format!(".agents/skills/using-steward/{reference}")));
    }
    repo.sh("git add -A && git grep -e /target/ -e \"$PWD\"")
        .exits(1);
    repo.check("").finds(&[]);
    assert!(repo.at("home").snapshot() == home);

    let settings: Value = serde_json::from_str(&repo.read(".claude/settings.json")).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    assert_eq!(
        repo.sh(&format!("PATH=/nowhere; {command}"))
            .exits(0)
            .text(),
        ""
    );
}

#[test]
fn by_default_it_follows_the_signs() {
    let repo = Repo::empty();
    repo.run("steward install && steward uninstall && mkdir .cursor && echo Ours. > GEMINI.md");
    assert_eq!(repo.run("ls -A"), ".cursor\n.git\nGEMINI.md");
    round_trip(&repo, "");
    assert_eq!(
        repo.run("ls -A"),
        ".agents\n.cursor\n.gemini\n.git\nAGENTS.md\nGEMINI.md"
    );
    repo.sh("steward install --host claud")
        .exits(2)
        .says("did you mean `claude`?");
}

#[test]
fn the_rest_of_a_settings_file_stays_byte_for_byte() {
    let theirs =
        r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lwc agent hook"}]}"#;
    let spread = format!(
        "{{\n\t\"n\": 1.50,\n\t\"hooks\": {{\n\t\t\"PreToolUse\": [\n\t\t\t{theirs}\n\t\t],\n\t\t\"Stop\": []\n\t}}\n}}\n"
    );
    let typed = [
        "",
        "{}",
        "{\n}\n",
        "{\"hooks\": {}}",
        "{\"hooks\":{\"PreToolUse\":[ ]},\"a\":\"\\u00e9\"}",
        &spread,
    ]
    .map(|text| text.as_bytes().to_vec());
    for bytes in typed
        .into_iter()
        .chain(as_saved(&spread).map(|(_, bytes)| bytes))
    {
        let repo = Repo::empty();
        repo.write(".claude/settings.json", &bytes);
        round_trip(&repo, "");
        let installed = std::fs::read(repo.path.join(".claude/settings.json")).unwrap();
        let settings: Value =
            serde_json::from_str(&encoding_rs::UTF_8.decode(&installed).0).unwrap();
        assert_eq!(
            settings["hooks"]["PreToolUse"]
                .as_array()
                .unwrap()
                .last()
                .unwrap()["hooks"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
        assert!(
            !bytes.starts_with(spread.as_bytes())
                || repo.read(".claude/settings.json").contains(theirs)
        );
    }
    let repo = Repo::empty();
    repo.write(
        ".gemini/settings.json",
        "{\n  // Ours.\n  \"theme\": \"dark\" // Too.\n}\n",
    );
    repo.write(
        ".cursor/hooks.json",
        "{\"hooks\": {\"stop\": [{\"command\": \"x\"}]}}",
    );
    round_trip(&repo, "");
}

#[test]
fn the_rest_of_an_instruction_file_stays_byte_for_byte() {
    let typed = [
        b"".to_vec(),
        b"caf\xe9\n\n\n".to_vec(),
        b"<!-- LWC_AGENT_START -->\n<!-- LWC_AGENT_END -->\n".to_vec(),
    ];
    for bytes in typed
        .into_iter()
        .chain(as_saved("# Ours\n\nBe brief.\n").map(|(_, bytes)| bytes))
    {
        let repo = Repo::empty();
        repo.write("CLAUDE.md", &bytes);
        round_trip(&repo, "--host claude");
        assert!(
            std::fs::read(repo.path.join("CLAUDE.md"))
                .unwrap()
                .starts_with(&bytes)
        );
    }
}

#[test]
fn a_fault_in_any_file_stops_the_whole_install() {
    let faults = [
        ("GEMINI.md", format!("{START}\n"), "unbalanced or repeated"),
        (
            "GEMINI.md",
            format!("{START}<!-- STEWARD_END -->{START}<!-- STEWARD_END -->"),
            "unbalanced or repeated",
        ),
        (
            ".codex/hooks.json",
            "{ // comment\n}".into(),
            "not valid JSON",
        ),
        (
            ".codex/hooks.json",
            "{\"hooks\": []}".into(),
            "`hooks` is not an object",
        ),
        (
            ".gemini/settings.json",
            "{\"a\": 1 \"b\": 2}".into(),
            "not valid JSON",
        ),
    ];
    for (path, content, message) in faults {
        let repo = Repo::empty();
        repo.write(path, content);
        let before = repo.snapshot();
        repo.sh("steward init --host all")
            .exits(2)
            .says(path)
            .says(message);
        assert!(repo.snapshot() == before);
    }
}

#[test]
fn creating_claude_md_does_not_hide_agents_md() {
    let repo = Repo::empty();
    repo.write("AGENTS.md", "Ours.\n");
    round_trip(&repo, "--host claude,codex");
    assert!(repo.read("CLAUDE.md").contains("\n@AGENTS.md\n"));
    repo.run("echo Mine. >> CLAUDE.md && steward install && steward uninstall");
    assert_eq!(repo.read("CLAUDE.md"), "@AGENTS.md\nMine.\n");
}

#[test]
fn a_link_stays_a_link_and_none_is_followed_out_of_the_repository() {
    let repo = Repo::empty();
    repo.write("AGENTS.md", "Ours.\n");
    repo.write("../home/elsewhere/notes.md", "Private.\n");
    repo.run(
        "ln -s AGENTS.md CLAUDE.md && ln -s ../home/elsewhere/notes.md GEMINI.md && ln -s ../home/elsewhere .codex",
    );
    let home = repo.at("home").snapshot();
    round_trip(&repo, "");
    repo.sh("steward install")
        .says("GEMINI.md is a link that leads out")
        .says(".codex/hooks.json is a link");
    assert!(repo.path.join("CLAUDE.md").is_symlink() && repo.at("home").snapshot() == home);
    assert_eq!(repo.read("AGENTS.md").matches(START).count(), 1);
}

#[test]
fn a_refresh_mends_what_is_stewards_and_keeps_what_the_user_changed() {
    let repo = Repo::empty();
    repo.run("steward install --host claude");
    let (settings, block) = (repo.read(".claude/settings.json"), repo.read("CLAUDE.md"));
    repo.write(
        ".claude/settings.json",
        settings
            .replacen("900", "1200", 1)
            .replacen("--host claude", "|| exit 0", 1),
    );
    repo.write(
        "CLAUDE.md",
        format!(
            "Above.\n{}Below.\n",
            block.replace("Steward checks", "An old text checks")
        ),
    );
    repo.run(&format!(
        "echo Mine. >> {SKILL} && rm .claude/skills/using-steward/references/secrets.md"
    ));
    repo.sh("steward install")
        .exits(0)
        .says("SKILL.md has edits, so it was kept");
    assert_eq!(
        repo.read(".claude/settings.json"),
        settings.replacen("900", "1200", 1)
    );
    assert_eq!(repo.read("CLAUDE.md"), format!("Above.\n{block}Below.\n"));
    assert!(repo.has(".claude/skills/using-steward/references/secrets.md"));
    repo.run("steward uninstall");
    assert_eq!(repo.run("find .claude -type f"), SKILL);
    assert_eq!(repo.read("CLAUDE.md"), "Above.\nBelow.\n");
}

#[test]
fn removing_one_host_keeps_what_another_shares() {
    let repo = Repo::empty();
    repo.run("steward install --host codex,cursor && steward uninstall --host codex");
    assert_eq!(repo.run("ls -A"), ".agents\n.cursor\n.git\nAGENTS.md");
}

#[test]
fn a_user_wide_install_is_only_on_request_and_needs_no_repository() {
    let home = Repo::empty().at("home");
    home.write(".claude/settings.json", "{}\n");
    let before = home.snapshot();
    home.run("steward install --user");
    assert!(
        home.read(".claude/settings.json")
            .contains("steward hook agent --user")
            && home.has(".claude/CLAUDE.md")
            && !home.has(".codex")
    );
    home.run("steward uninstall --user");
    assert!(home.snapshot() == before);
}

#[test]
fn a_user_wide_install_leaves_the_clone_that_it_runs_in_alone() {
    let repo = Repo::new();
    for clone in [repo.teammate("stranger"), repo] {
        let before = clone.snapshot();
        for command in ["install", "uninstall"] {
            clone.run(&format!("steward {command} --user --host claude"));
            assert!(clone.snapshot() == before, "{command}");
        }
    }
}

#[test]
fn entries_that_git_would_ignore_get_a_warning() {
    let repo = Repo::new();
    repo.sh("steward install --host claude --dry-run")
        .exits(0)
        .lacks("git ignores");
    repo.write(".gitignore", ".claude/\n");
    repo.sh("steward install --host claude")
        .exits(0)
        .says("git ignores .claude/");
}

#[test]
fn what_only_resembles_stewards_own_is_left_alone() {
    let repo = Repo::empty();
    repo.write(
        "CLAUDE.md",
        format!("Its block is between `{START}` and `<!-- STEWARD_END -->`.\n"),
    );
    repo.write(
        ".claude/settings.json",
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"command": "./log && steward hook agent"}]}]}}"#,
    );
    repo.write(".cursor/hooks.json", r#"{"version": 1}"#);
    round_trip(&repo, "");
    repo.write(
        ".claude/settings.json",
        repo.read(".claude/settings.json")
            .replace("Bash|Edit", "Bash|Task|Edit"),
    );
    repo.sh("steward install").says("nothing to change");
}
