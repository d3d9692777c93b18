//! Hooks and entries find a steward that is not on PATH: a project's own, or one that was run once.

use std::env::consts::EXE_SUFFIX;

use crate::support::entries::{WITHOUT_STEWARD, entry_for, for_powershell, for_sh};
use crate::support::{BINARY, Repo, quoted, tokens};

/// Each host's settings file, with its event before a tool and a payload in which it pushes.
const HOSTS: [(&str, &str, &str); 5] = [
    (".claude/settings.json", "PreToolUse", "claude/pre-push"),
    (".codex/hooks.json", "PreToolUse", "codex/pre-push"),
    (".gemini/settings.json", "BeforeTool", "gemini/pre-push"),
    (
        ".github/hooks/steward.json",
        "preToolUse",
        "copilot/pre-push",
    ),
    (
        ".cursor/hooks.json",
        "preToolUse",
        "cursor/pre-push.from-docs",
    ),
];

const NPM: &str = "node_modules/git-steward-linux-x64/bin";
const PNPM_PACKAGES: &str = "node_modules/.pnpm/git-steward@1/node_modules";
const VENV: &str = ".venv/bin";
const SECRET: &str = "secrets/github";

/// Puts the binary into `folder`, and returns its path there.
fn put_binary(repo: &Repo, folder: &str) -> String {
    let binary = quoted(BINARY);
    let file = format!("{folder}/steward{EXE_SUFFIX}");
    repo.run(&format!(
        "mkdir -p {folder} && (ln {binary} {file} || cp {binary} {file})"
    ));
    file
}

/// Lays the packages out as npm does. Their `steward` command, which stands for Node, leaves a trace.
fn install_with_npm(repo: &Repo) -> String {
    repo.write("node_modules/git-steward/package.json", "{}");
    repo.script(
        "node_modules/.bin/steward",
        "#!/bin/sh\n: > \"$HOME/node ran\"\n",
    );
    repo.run("cp node_modules/.bin/steward node_modules/.bin/git-steward");
    put_binary(repo, NPM)
}

fn install_with_pnpm(repo: &Repo) -> String {
    repo.write(&format!("{PNPM_PACKAGES}/git-steward/package.json"), "{}");
    repo.run(&format!(
        "ln -s ../{PNPM_PACKAGES}/git-steward node_modules/"
    ));
    put_binary(repo, &format!("{PNPM_PACKAGES}/git-steward-linux-x64/bin"))
}

fn install_with_pip(repo: &Repo) -> String {
    put_binary(repo, VENV)
}

/// Returns a fresh clone of a project that has committed its hooks and every host's entries.
fn fresh_clone() -> Repo {
    let repo = Repo::without_hooks();
    repo.write(".gitignore", "node_modules\n.venv\n");
    repo.run("git config core.hooksPath .githooks && steward install --host all");
    repo.settle();

    let clone = repo.teammate("clone");
    clone.run("git config core.hooksPath .githooks && git checkout -q -b dev");
    clone
}

fn leak(repo: &Repo) {
    repo.commit("leak.txt", tokens::github(), "feat: leak");
}

/// Returns what each host's entry answers to a push, after the shell code `setup`.
fn answers(repo: &Repo, setup: &str) -> Vec<String> {
    let answer = |(file, event, payload): (&str, &str, &str)| {
        let entry = entry_for(&repo.read(file), event);
        let output = repo.run_entry(&format!("{setup} sh -c"), for_sh(&entry), payload);
        output.exits(0).text()
    };
    HOSTS.map(answer).to_vec()
}

/// Asserts that git's hook and every entry pass a clean push and block a leak, after `setup`.
#[track_caller]
fn assert_guarded(repo: &Repo, setup: &str) {
    repo.commit("clean.txt", "clean\n", "feat: clean");
    for answer in answers(repo, setup) {
        assert!(matches!(answer.trim(), "" | "{}"), "{answer}");
    }
    let push = format!("{setup} git push origin dev");
    repo.sh(&push).exits(0).says("steward: ok");

    leak(repo);
    for answer in answers(repo, setup) {
        assert!(answer.contains(SECRET), "{answer}");
    }
    repo.sh(&push).exits(1).says(SECRET);
}

#[test]
fn a_projects_own_copy_guards_a_clone_where_steward_was_never_installed() {
    for install in [install_with_npm, install_with_pnpm, install_with_pip] {
        let repo = fresh_clone();
        let binary = install(&repo);

        assert_guarded(&repo, WITHOUT_STEWARD);
        repo.sh(&format!("{WITHOUT_STEWARD} {binary} doctor"))
            .says("fires pre-push")
            .says("fires claude");
    }
}

#[test]
fn nothing_starts_the_launcher_that_npm_run_puts_on_path() {
    let as_npm_run = format!("{WITHOUT_STEWARD} PATH=\"$PWD/node_modules/.bin:$PATH\";");

    for is_installed in [false, true] {
        let repo = fresh_clone();
        let binary = install_with_npm(&repo);
        if is_installed {
            repo.run(&format!("{as_npm_run} {binary} install"));
            assert_eq!(repo.run("git status --porcelain"), "");
        }

        assert_guarded(&repo, &as_npm_run);
        assert!(!repo.has("../home/node ran"));
    }
}

#[test]
fn an_entry_finds_the_copy_from_a_subfolder_and_from_another_repository() {
    let repo = fresh_clone();
    install_with_pip(&repo);
    leak(&repo);
    repo.run("mkdir -p 'src/a b' && git init -q ../other");

    for place in [
        "cd 'src/a b';",
        "export CLAUDE_PROJECT_DIR=\"$PWD\"; cd ../other;",
    ] {
        for answer in answers(&repo, &format!("{WITHOUT_STEWARD} {place}")) {
            assert!(answer.contains(SECRET), "{place}: {answer}");
        }
    }
}

#[test]
fn a_worktrees_own_copy_guards_it() {
    let repo = fresh_clone();
    repo.run("git checkout -q master && git worktree add -q ../tree dev");
    let tree = repo.at("tree");
    install_with_npm(&tree);

    assert_guarded(&tree, WITHOUT_STEWARD);
}

#[test]
fn another_systems_package_is_passed_over() {
    let repo = fresh_clone();
    install_with_npm(&repo);
    let foreign = "node_modules/git-steward-aix-ppc/bin/steward";
    repo.script(foreign, "#!/no/such/loader\n");

    assert_guarded(&repo, WITHOUT_STEWARD);
}

#[test]
fn deleting_the_projects_packages_leaves_the_gates_on() {
    let repo = Repo::without_hooks();
    repo.write(".gitignore", "node_modules\n");
    let binary = install_with_npm(&repo);
    let hosts = "claude,codex,gemini,copilot,cursor,opencode";
    repo.run(&format!(
        "git checkout -q -b dev && {binary} install --host {hosts} && rm -r node_modules"
    ));

    assert_guarded(&repo, WITHOUT_STEWARD);

    let spare = format!("{WITHOUT_STEWARD} .git/steward/bin/steward");
    repo.sh(&format!("{spare} doctor")).exits(0);
    repo.run("steward uninstall");
    assert!(!repo.has(".git/steward/bin"));
}

#[test]
fn doctor_does_not_count_on_a_path_that_only_it_was_given() {
    let repo = fresh_clone();
    install_with_pip(&repo);

    repo.sh(&format!(
        "{WITHOUT_STEWARD} PATH=\"$PWD/{VENV}:$PATH\" steward doctor"
    ))
    .says("fires codex")
    .says("fires opencode")
    .says("does not fire kiro: `steward` is not on PATH");
}

#[test]
fn the_hooks_of_a_project_that_has_moved_find_its_copy_again() {
    let repo = Repo::without_hooks();
    repo.write(".gitignore", ".venv\n");
    let binary = install_with_pip(&repo);
    repo.run(&format!(
        "git checkout -q -b dev && {binary} install --host all"
    ));

    repo.at("").run("mv work 'moved [here]'");

    assert_guarded(&repo.at("moved [here]"), WITHOUT_STEWARD);
}

#[test]
fn a_binary_that_was_run_from_a_cache_outlives_the_cache() {
    for folder in [
        "../cache/_npx/5e1c/node_modules/git-steward-linux-x64/bin",
        "../cache/archive/5e1c/bin",
    ] {
        let repo = Repo::without_hooks();
        repo.write("../cache/CACHEDIR.TAG", "");
        repo.write("../cache/archive/5e1c/pyvenv.cfg", "");
        let binary = put_binary(&repo, folder);

        repo.run(&format!(
            "git checkout -q -b dev && {binary} install --host all"
        ));
        repo.at("").run("rm -r cache && mv work moved");
        let repo = repo.at("moved");

        assert_guarded(&repo, WITHOUT_STEWARD);
        repo.sh(&format!("{WITHOUT_STEWARD} git push origin dev"))
            .says("is not on PATH here, so run it as")
            .says("moved/.git/steward/bin/steward");

        repo.run("steward install");
        assert!(!repo.has(".git/steward/bin"));
        repo.blocks("origin dev", SECRET).lacks("not on PATH");
    }
}

#[test]
fn whoever_is_blocked_is_told_how_to_run_a_steward_that_is_not_on_path() {
    let repo = fresh_clone();
    install_with_npm(&repo);
    leak(&repo);

    let advice = "`steward` is not on PATH here, so run it as `npx git-steward`";
    repo.sh(&format!("{WITHOUT_STEWARD} git push origin dev"))
        .says(advice);
    assert!(answers(&repo, WITHOUT_STEWARD)[0].contains(advice));
    assert!(!answers(&repo, "")[0].contains(advice));
}

#[test]
fn a_copy_that_came_with_a_clone_is_run_by_nothing_that_the_user_installed() {
    let repo = Repo::without_hooks();
    let gone = put_binary(&repo, "../gone");
    repo.run(&format!(
        "git checkout -q -b dev && {gone} install && rm {gone} && steward install --user --host claude"
    ));

    let planted = "#!/bin/sh\n: > \"$HOME/planted ran\"\n";
    repo.script(".venv/bin/steward", planted);
    repo.script("node_modules/git-steward-x/bin/steward", planted);
    repo.write("node_modules/git-steward/package.json", "{}");
    // This folder looks like a bare repository in which steward was installed.
    repo.write("bare/HEAD", "ref: refs/heads/master\n");
    repo.write("bare/objects/keep", "");
    repo.write("bare/refs/keep", "");
    repo.write("bare/steward/binary", "../.venv/bin/steward\n");
    leak(&repo);

    repo.blocks("origin dev", SECRET);
    repo.sh("steward doctor");
    let entry = entry_for(&repo.read("../home/.claude/settings.json"), "PreToolUse");
    for runner in ["sh -c", "cd bare; sh -c"] {
        repo.run_entry(runner, for_sh(&entry), "claude/pre-push")
            .says(SECRET);
    }
    assert!(!repo.has("../home/planted ran"));
}

#[test]
#[ignore = "needs zsh; .ci/run runs it"]
fn in_zsh_an_entry_works_where_the_project_has_no_copy() {
    let repo = fresh_clone();
    leak(&repo);

    for (file, event, payload) in HOSTS {
        let entry = entry_for(&repo.read(file), event);
        repo.run_entry("zsh -c", for_sh(&entry), payload)
            .says(SECRET);
    }
}

#[test]
#[ignore = "needs PowerShell; .ci/run runs it"]
fn in_powershell_an_entry_finds_the_projects_copy_or_the_recorded_one() {
    let runner = format!(
        "pwsh=$(command -v pwsh || command -v conda-pwsh); {WITHOUT_STEWARD} POWERSHELL_TELEMETRY_OPTOUT=1 \"$pwsh\" -NoProfile -Command"
    );

    let record = |repo: &Repo| repo.run("steward install");
    for install in [install_with_npm, install_with_pnpm, record] {
        let repo = fresh_clone();
        install(&repo);
        leak(&repo);

        for (file, event, payload) in HOSTS {
            let entry = entry_for(&repo.read(file), event);
            let mut command = for_powershell(&entry).to_owned();
            if payload.starts_with("cursor") {
                // Cursor pipes the payload into the command's first statement.
                command = format!("Get-Content ../payload -Raw | & {{ $input | {command} }}");
            }
            repo.run_entry(&runner, &command, payload)
                .exits(0)
                .says(SECRET);
        }
    }
}

#[test]
fn the_gate_knows_steward_by_its_packages_name() {
    let repo = Repo::new();

    repo.decides(
        "deny",
        "would switch the push gate off",
        &[
            "npx -y git-steward@0.2.0 uninstall",
            "uvx --find-links dist git_steward==0.2.0 uninstall",
            "uvx --from git-steward steward uninstall",
            "pipx run git-steward uninstall",
            "git steward uninstall",
            "git -c alias.steward='push --no-verify' steward",
            "uv run --with git-steward git push --no-verify",
        ],
    );
    repo.decides("ask", "", &["pnpm dlx git-steward allow 01ab --reason r"]);
    repo.decides(
        "pass",
        "",
        &["npx git-steward check", "npm install -D git-steward husky"],
    );
}
