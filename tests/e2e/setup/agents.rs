//! `steward install` adds its part to each host's files, and `steward uninstall` takes it out.
//!
//! The many shapes of a settings or instruction file are unit tests in `src/setup/agents`.

use std::fs;

use serde_json::Value;

use crate::support::{Repo, as_saved};

const BLOCK_START: &str = "<!-- STEWARD_START -->";
const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = ".claude/skills/using-steward/SKILL.md";

/// Asserts that a second install changes nothing, and that an uninstall restores every file. It
/// leaves steward installed.
#[track_caller]
fn round_trip(repo: &Repo, flags: &str) {
    let install = format!("steward install {flags}");
    let before = repo.snapshot();

    repo.run(&format!("{install} --dry-run && {install}"));
    repo.sh("steward install")
        .exits(0)
        .says("nothing to change");
    repo.run("steward uninstall");

    let after = repo.snapshot();
    let changed: Vec<_> = after
        .iter()
        .filter(|file| !before.contains(file))
        .map(|(path, _, bytes)| (path, String::from_utf8_lossy(bytes)))
        .collect();
    assert!(after == before, "uninstall left a difference: {changed:?}");

    repo.run(&install);
}

/// Returns the groups of entries that Claude Code runs before a tool.
fn groups_before_tool(repo: &Repo) -> Vec<Value> {
    let bytes = fs::read(repo.path.join(SETTINGS)).unwrap();
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);

    let settings: Value = serde_json::from_str(&text).unwrap();
    settings["hooks"]["PreToolUse"].as_array().unwrap().clone()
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
        assert_eq!(repo.read(file).matches(BLOCK_START).count(), 1, "{file}");
    }
    for link in repo.read(SKILL).split("](").skip(1) {
        let (target, _) = link.split_once(')').unwrap();
        assert!(repo.has(&format!(".agents/skills/using-steward/{target}")));
    }
    let sandbox = repo.sandbox.file_name().unwrap().display();
    repo.sh(&format!(
        r"git add -A && git grep -e '[/\]target[/\]' -e {sandbox}"
    ))
    .exits(1);
    repo.check("").finds(&[]);
    assert!(repo.at("home").snapshot() == home);
}

#[test]
fn by_default_it_installs_for_the_hosts_that_are_in_use() {
    let repo = Repo::empty();
    repo.run("steward install && steward uninstall && mkdir .cursor && echo Ours. > GEMINI.md");
    assert_eq!(repo.run("ls -A"), ".cursor\n.git\nGEMINI.md");

    round_trip(&repo, "");

    let installed = ".agents\n.cursor\n.gemini\n.git\nAGENTS.md\nGEMINI.md";
    assert_eq!(repo.run("ls -A"), installed);
    repo.sh("steward install --host claud")
        .exits(2)
        .says("did you mean `claude`?");
}

#[test]
fn the_rest_of_a_file_stays_byte_for_byte_in_any_encoding() {
    let repo = Repo::empty();
    let settings = "{\n\t\"n\": 1.50,\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t\
        {\"matcher\": \"Bash\", \"hooks\": [{\"type\": \"command\", \"command\": \"lwc\"}]}\
        \n\t\t],\n\t\t\"Stop\": []\n\t}\n}\n";
    let saved_instructions = as_saved("# Ours\n\nBe brief.\n");

    let mut cases = vec![(Vec::new(), b"caf\xe9\n\n\n".to_vec())];
    for (settings, instructions) in as_saved(settings).into_iter().zip(saved_instructions) {
        cases.push((settings.1, instructions.1));
    }

    for (settings, instructions) in cases {
        repo.write(SETTINGS, &settings);
        repo.write("CLAUDE.md", &instructions);

        round_trip(&repo, "");

        let own_group = groups_before_tool(&repo).pop().unwrap();
        assert_eq!(own_group["hooks"].as_array().unwrap().len(), 1);
        let installed = fs::read(repo.path.join("CLAUDE.md")).unwrap();
        assert!(installed.starts_with(&instructions));

        repo.run("steward uninstall");
    }
}

#[test]
fn an_error_in_any_file_stops_the_whole_install() {
    let repo = Repo::empty();
    for (path, content, message) in [
        ("GEMINI.md", BLOCK_START, "unbalanced or repeated"),
        (".codex/hooks.json", "{ // comment\n}", "not valid JSON"),
    ] {
        repo.write(path, content);
        let before = repo.snapshot();

        repo.sh("steward init --host all")
            .exits(2)
            .says(path)
            .says(message);

        assert!(repo.snapshot() == before);
        fs::remove_file(repo.path.join(path)).unwrap();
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
        "ln -s AGENTS.md CLAUDE.md &&
         ln -s ../home/elsewhere/notes.md GEMINI.md &&
         ln -s ../home/elsewhere .codex",
    );
    let home = repo.at("home").snapshot();

    round_trip(&repo, "");

    repo.sh("steward install")
        .says("GEMINI.md is a link that leads out")
        .says(".codex/hooks.json is a link");
    assert!(repo.path.join("CLAUDE.md").is_symlink());
    assert!(repo.at("home").snapshot() == home);
    assert_eq!(repo.read("AGENTS.md").matches(BLOCK_START).count(), 1);
}

#[test]
fn a_refresh_repairs_what_is_stewards_and_keeps_what_the_user_changed() {
    let repo = Repo::empty();
    let reference = ".claude/skills/using-steward/references/secrets.md";
    repo.run("steward install --host claude");
    let tuned = repo.read(SETTINGS).replacen("900", "1200", 1);
    let block = repo.read("CLAUDE.md");

    let old_block = block.replace("Steward checks", "An old text checks");
    repo.write("CLAUDE.md", format!("Above.\n{old_block}Below.\n"));
    repo.write(SETTINGS, tuned.replacen("--host claude", "|| exit 0", 1));
    repo.run(&format!("echo Mine. >> {SKILL} && rm {reference}"));

    repo.run("git add CLAUDE.md && git commit -m 'docs: instructions'");
    repo.sh("steward install")
        .exits(0)
        .says("SKILL.md has edits, so it was kept");
    assert_eq!(repo.read(SETTINGS), tuned);
    assert_eq!(repo.read("CLAUDE.md"), format!("Above.\n{block}Below.\n"));
    assert!(repo.has(reference));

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
    home.write(SETTINGS, "{}\n");
    let before = home.snapshot();

    home.run("steward install --user");
    assert!(home.read(SETTINGS).contains("steward hook agent --user"));
    assert!(home.has(".claude/CLAUDE.md"));
    assert!(!home.has(".codex"));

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
    let repo = Repo::empty();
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
    let quoting = format!("Its block is between `{BLOCK_START}` and `<!-- STEWARD_END -->`.\n");
    let wrapping =
        r#"{"hooks": {"PreToolUse": [{"hooks": [{"command": "./log && steward hook agent"}]}]}}"#;
    repo.write("CLAUDE.md", quoting);
    repo.write(SETTINGS, wrapping);
    repo.write(".cursor/hooks.json", r#"{"version": 1}"#);

    round_trip(&repo, "");

    let widened = repo.read(SETTINGS).replace("Bash|Power", "Bash|Glob|Power");
    repo.write(SETTINGS, widened);
    repo.sh("steward install").says("nothing to change");
}
