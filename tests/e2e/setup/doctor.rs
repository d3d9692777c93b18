//! `steward doctor` shows which gates fire, and gives a fix for each that does not.

use serde_json::{Value, json};

use crate::support::{BINARY, Output, Repo, quoted};

const DOCTOR: &str = "steward doctor --format json";
const PRE_PUSH: &str = ".git/hooks/pre-push";
const SETTINGS: &str = ".claude/settings.json";

fn gates(output: &Output) -> Vec<Value> {
    output.json()["gates"].as_array().unwrap().clone()
}

fn failed_gates(output: &Output) -> Vec<Value> {
    let mut gates = gates(output);
    gates.retain(|gate| gate["fires"] == false);
    gates
}

fn names(gates: &[Value]) -> String {
    let names: Vec<_> = gates
        .iter()
        .filter_map(|gate| gate["name"].as_str())
        .collect();
    names.join(" ")
}

/// Asserts that `gate` is the first that does not fire, because of `problem`. Returns its fix.
#[track_caller]
fn diagnose(repo: &Repo, gate: &str, problem: &str) -> String {
    let failed = failed_gates(&repo.sh(DOCTOR).exits(1).says(problem));

    assert_eq!(failed[0]["name"], gate, "{problem}");
    failed[0]["fix"].as_str().unwrap().to_owned()
}

/// Runs the command that `fix` quotes, and asserts that every gate then fires.
#[track_caller]
fn apply(repo: &Repo, fix: &str) {
    repo.run(fix.split('`').nth(1).unwrap());
    repo.sh(DOCTOR).exits(0);
}

/// Puts `line` into the pre-push hook, above steward's block.
fn prepend_to_hook(repo: &Repo, line: &str) {
    let hook = repo.read(PRE_PUSH);
    repo.write(PRE_PUSH, hook.replacen('\n', &format!("\n{line}\n"), 1));
}

#[test]
fn it_proves_every_gate_and_changes_nothing() {
    let repo = Repo::with("[[build]]\nrun = \"touch $HOME/built\"\n");
    repo.run(
        "steward install --host all --pre-commit --commit-msg && mkdir $HOME/tmp &&
         for hook in pre-push post-commit; do
             echo 'touch $HOME/ran; exit 1' >> .git/hooks/$hook
         done",
    );
    let sandbox = repo.at("");
    let before = sandbox.snapshot();

    let output = repo.sh(&format!("TMPDIR=$HOME/tmp {DOCTOR}")).exits(0);

    assert_eq!(
        names(&gates(&output)),
        "pre-push post-commit pre-commit commit-msg claude codex gemini copilot cursor kiro opencode"
    );
    assert_eq!(names(&failed_gates(&output)), "");
    assert_eq!(output.json()["warnings"], json!([]));
    assert!(sandbox.snapshot() == before);
}

#[test]
fn a_broken_git_hook_is_caught_with_a_fix_that_works() {
    let repo = Repo::new();
    repo.rely_on_hook_files();

    let sound_hook = repo.read(PRE_PUSH);
    prepend_to_hook(&repo, "exit 0");
    diagnose(&repo, "pre-push", "remove the early `exit`");
    repo.write(PRE_PUSH, sound_hook);

    for (breakage, problem) in [
        #[cfg(unix)] // Windows has no executable bit.
        ("chmod -x .git/hooks/pre-push", "not executable"),
        ("rm .git/hooks/pre-push", "steward is not in"),
        (
            "mkdir .hooks && git config core.hooksPath .hooks",
            "core.hooksPath is set",
        ),
    ] {
        repo.run(breakage);
        apply(&repo, &diagnose(&repo, "pre-push", problem));
    }
}

#[test]
fn a_broken_entry_is_caught_with_a_fix_that_works() {
    let repo = Repo::new();
    repo.run("steward install --host claude");
    let sound = repo.read(SETTINGS);

    for (from, to, problem) in [
        (
            "Bash|PowerShell|",
            "Bash(git push*)|",
            "matches the tool Bash",
        ),
        ("claude; exit 0", "claude; echo hello", "did not deny"),
        ("\"timeout\": 900", "\"async\": true", "can block it"),
    ] {
        repo.write(SETTINGS, sound.replace(from, to));
        apply(&repo, &diagnose(&repo, "claude", problem));
    }

    repo.run(&format!("rm {SETTINGS}"));
    apply(&repo, &diagnose(&repo, "claude", "entries are gone"));
}

#[test]
fn each_route_of_a_host_is_proved() {
    let repo = Repo::new();
    repo.run("steward install --host claude,copilot");

    let proved = gates(&repo.sh(DOCTOR).exits(0));
    let routes = |name: &str| &proved.iter().find(|gate| gate["name"] == name).unwrap()["routes"];
    assert_eq!(
        *routes("claude"),
        json!(["shell", "PowerShell", "edit", "MCP"])
    );
    assert_eq!(
        *routes("copilot"),
        json!(["shell", "PowerShell", "edit", "patch", "MCP", "VS Code"])
    );

    // This command hides one tool from steward.
    let sound = repo.read(SETTINGS);
    repo.write(
        SETTINGS,
        sound.replace("; $steward hook", "; sed s/Write/Glob/ | $steward hook"),
    );
    diagnose(&repo, "claude", "let Write switch git's hooks off");
}

#[test]
fn jj_is_known_to_run_no_git_hook() {
    let repo = Repo::new();
    repo.sh("steward doctor").exits(0).lacks("jj git push");

    repo.write(".jj/.gitignore", "/*\n");
    repo.sh("steward doctor")
        .exits(0)
        .says("`jj git push` runs no git hook");
}

#[test]
fn settings_that_make_a_host_skip_its_hooks_are_caught() {
    let repo = Repo::new();
    repo.rely_on_hook_files();
    repo.run("steward install --host claude,codex,gemini");

    let commented = repo.read(SETTINGS).replacen('\n', " // ours\n", 1);
    repo.write(
        ".claude/settings.local.json",
        r#"{"disableAllHooks": true}"#,
    );
    repo.write(".codex/config.toml", "[features]\nhooks = false\n");
    repo.write(
        "../home/.gemini/settings.json",
        r#"{"hooks": {"enabled": false}}"#,
    );
    insta::assert_snapshot!(repo.sh("steward doctor").snapshot());

    repo.run("rm .claude/settings.local.json");
    repo.write(SETTINGS, commented);
    diagnose(&repo, "claude", "ignores .claude/settings.json");
}

#[test]
fn a_missing_binary_is_caught_for_git_and_for_a_host() {
    let repo = Repo::empty();
    let binary = quoted(BINARY);
    repo.run(&format!(
        "cp {binary} $HOME/steward && $HOME/steward install --host codex && rm $HOME/steward"
    ));

    let without_steward = "PATH=$(dirname $(command -v git)):/usr/bin:/bin";
    let output = repo
        .sh(&format!("{without_steward} {binary} doctor --format json"))
        .exits(1)
        .says("the binary that .git/hooks/pre-push runs is gone")
        .says("not on PATH");

    assert_eq!(names(&failed_gates(&output)), "pre-push post-commit codex");
}

#[test]
fn a_worktree_without_hooks_fails_there() {
    let repo = Repo::new();
    repo.rely_on_hook_files();
    repo.run(
        "steward uninstall && git config core.hooksPath .local-hooks && steward install &&
         git worktree add -q ../linked",
    );
    let linked = repo.at("linked");

    repo.sh("steward doctor")
        .exits(0)
        .says("linked has no pre-push hook");
    linked
        .sh("steward doctor")
        .exits(1)
        .says("this worktree has no .local-hooks/pre-push");
    linked.decides(
        "deny",
        "a call of its own",
        &["git commit -am x && git push"],
    );
}

#[test]
fn an_outdated_block_or_skill_and_a_host_with_no_gate_are_warned_of() {
    let repo = Repo::empty();
    repo.run(
        "steward install --host claude && mkdir .gemini &&
         rm .claude/skills/using-steward/SKILL.md",
    );
    let old_block = "<!-- STEWARD_START -->\nOld.\n<!-- STEWARD_END -->\n";
    repo.commit("CLAUDE.md", old_block, "docs: instructions");

    repo.sh("steward doctor")
        .exits(0)
        .says("CLAUDE.md is outdated")
        .says("SKILL.md is outdated")
        .says("signs of gemini");

    // A log that the user has switched on must not be mistaken for a part of the hook's reply.
    repo.sh("steward install >/dev/null && STEWARD_LOG=info steward doctor")
        .exits(0)
        .lacks("warning");
}

#[test]
fn what_the_trial_cannot_show_is_warned_of() {
    let repo = Repo::with("[severity]\nsecrets = \"off\"\n");
    prepend_to_hook(&repo, "test -f .skip && exit 0");

    repo.sh("steward doctor")
        .exits(0)
        .says("not first in it")
        .says("lowers `secrets`");
}

#[test]
#[cfg(target_os = "linux")] // Elsewhere, the name of a folder must be Unicode.
fn a_clone_whose_path_is_not_utf_8_is_sound() {
    let script = r#"git clone -q ../origin.git "$(printf '../caf\351')" && cd ../caf? &&
        steward install && steward doctor"#;

    Repo::new().sh(script).exits(0).says("fires pre-push");
}
