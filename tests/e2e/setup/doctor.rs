//! `steward doctor`.

use serde_json::Value;

use crate::support::{BINARY, Output, Repo};

fn doctor(repo: &Repo) -> Output {
    repo.sh("steward doctor --format json")
}

fn gates(output: &Output, fires: bool) -> Vec<String> {
    let json = output.json();
    json["gates"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|gate| gate["fires"] == fires)
        .map(|gate| gate["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn it_proves_every_gate_and_leaves_no_trace() {
    let repo = Repo::with("[[build]]\nrun = \"touch $HOME/built\"\n");
    repo.run("steward install --host all --pre-commit --commit-msg && mkdir $HOME/tmp");
    repo.run("for hook in pre-push post-commit; do echo 'touch $HOME/ran; exit 1' >> .git/hooks/$hook; done");
    let before = repo.at("").snapshot();
    let output = repo
        .sh("TMPDIR=$HOME/tmp steward doctor --format json")
        .exits(0);
    let all = [
        "pre-push",
        "post-commit",
        "pre-commit",
        "commit-msg",
        "claude",
        "codex",
        "gemini",
        "copilot",
        "cursor",
        "kiro",
    ];
    assert_eq!(gates(&output, true), all);
    assert_eq!(output.json()["warnings"], Value::Array(Vec::new()));
    assert!(repo.at("").snapshot() == before);
}

#[test]
fn each_fault_is_caught_with_a_fix_that_works() {
    let edit = |file: &str, script: &str| {
        format!("sed '{script}' {file} > ../edited && cat ../edited > {file}")
    };
    let settings = ".claude/settings.json";
    let faults = [
        (
            "chmod -x .git/hooks/pre-push".to_owned(),
            "pre-push",
            "not executable",
            true,
        ),
        (
            "rm .git/hooks/pre-push".into(),
            "pre-push",
            "steward is not in",
            true,
        ),
        (
            edit(".git/hooks/pre-push", "2s/.*/exit 0/"),
            "pre-push",
            "remove the early `exit`",
            false,
        ),
        (
            "mkdir .hooks && git config core.hooksPath .hooks".into(),
            "pre-push",
            "core.hooksPath is set",
            true,
        ),
        (
            "echo '{\"disableAllHooks\": true}' > .claude/settings.local.json".into(),
            "claude",
            "disableAllHooks",
            false,
        ),
        (
            edit(settings, "1s|$| // ours|"),
            "claude",
            "ignores .claude/settings.json",
            false,
        ),
        (
            edit(settings, "s/Bash|Edit|Write/Bash(git push*)/"),
            "claude",
            "matches the tool Bash",
            true,
        ),
        (
            edit(settings, "s/; steward hook/; echo hello; steward hook/"),
            "claude",
            "did not deny",
            true,
        ),
        (
            edit(settings, "s/\"timeout\": 900/\"async\": true/"),
            "claude",
            "can block it",
            true,
        ),
        (format!("rm {settings}"), "claude", "entries are gone", true),
    ];
    for (breakage, gate, problem, has_command) in faults {
        let repo = Repo::new();
        repo.run(&format!("steward install --host claude && {breakage}"));
        let output = doctor(&repo).exits(1).says(problem);
        assert_eq!(gates(&output, false)[0], gate, "{breakage}");
        if has_command {
            let json = output.json();
            let fix = json["gates"]
                .as_array()
                .unwrap()
                .iter()
                .find_map(|gate| gate["fix"].as_str())
                .unwrap();
            repo.run(fix.split('`').nth(1).unwrap());
            doctor(&repo).exits(0);
        }
    }
}

#[test]
fn a_missing_binary_is_caught_for_git_and_for_a_host() {
    let repo = Repo::new();
    repo.run(&format!(
        "cp {BINARY} $HOME/steward && $HOME/steward install --host codex && rm $HOME/steward"
    ));
    let output = repo
        .sh(&format!(
            "PATH=$(dirname $(command -v git)):/usr/bin:/bin {BINARY} doctor --format json"
        ))
        .exits(1);
    assert_eq!(
        gates(
            &output
                .says("the binary that .git/hooks/pre-push runs is gone")
                .says("not on PATH"),
            false
        ),
        ["pre-push", "post-commit", "codex"]
    );
}

#[test]
fn a_worktree_without_hooks_fails_there() {
    let repo = Repo::new();
    repo.run("steward uninstall && git config core.hooksPath .local-hooks && steward install && git worktree add -q ../linked");
    repo.sh("steward doctor")
        .exits(0)
        .says("linked has no pre-push hook");
    repo.at("linked")
        .sh("steward doctor")
        .exits(1)
        .says("this worktree has no .local-hooks/pre-push");
    repo.at("linked").decides(
        "deny",
        "a call of its own",
        &["git commit -am x && git push"],
    );
}

#[test]
fn an_outdated_block_or_skill_and_a_host_with_no_gate_are_warned_of() {
    let repo = Repo::new();
    repo.run("steward install --host claude && mkdir .gemini && rm .claude/skills/using-steward/SKILL.md");
    repo.write(
        "CLAUDE.md",
        "<!-- STEWARD_START -->\nOld.\n<!-- STEWARD_END -->\n",
    );
    repo.sh("steward doctor")
        .exits(0)
        .says("CLAUDE.md is outdated")
        .says("SKILL.md is outdated")
        .says("signs of gemini");
    repo.sh("steward install >/dev/null && steward doctor")
        .exits(0)
        .lacks("warning");
}

#[test]
fn what_the_trial_cannot_show_is_warned_of() {
    let repo = Repo::with("[severity]\nsecrets = \"off\"\n");
    repo.write(
        ".git/hooks/pre-push",
        repo.read(".git/hooks/pre-push")
            .replacen('\n', "\ntest -f .skip && exit 0\n", 1),
    );
    repo.sh("steward doctor")
        .exits(0)
        .says("not first in it")
        .says("lowers `secrets`");
}

#[test]
#[cfg(target_os = "linux")]
fn a_clone_whose_path_is_not_utf_8_is_sound() {
    let script = "git clone -q ../origin.git \"$(printf '../caf\\351')\" && cd ../caf? && steward install && steward doctor";
    Repo::new().sh(script).exits(0).says("fires pre-push");
}
