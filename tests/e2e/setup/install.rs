//! These tests install git's hooks beside whatever is there already.

use crate::support::{BINARY, Repo, as_saved, quoted, slashed, tokens};

const PRE_PUSH: &str = ".git/hooks/pre-push";
const GITHUB_TOKEN: &str = "error secrets/github";

/// This runs a command with git and the system's programs on PATH, but not steward.
const WITHOUT_STEWARD: &str = "PATH=$(dirname $(command -v git)):/usr/bin:/bin";

/// This is the body of a user's hook. It logs its name, arguments and input, and fails if `~/veto` exists.
const LOGGER: &str = r#"echo "$(basename "$0") $*" > "$HOME/log"
cat >> "$HOME/log"
test ! -e "$HOME/veto"
"#;

/// This is the hook that husky 9 generates. It runs the committed hook with `sh -e`.
const HUSKY_RUNNER: &str = r#"#!/bin/sh
own="$(dirname "$0")/../pre-push"
test -f "$own" || exit 0
sh -e "$own" "$@"
"#;

/// Asserts that a commit with a secret is blocked, and that it passes once the secret is gone.
#[track_caller]
fn assert_pushes_are_checked(repo: &Repo) {
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.blocks("origin HEAD", GITHUB_TOKEN);

    repo.run("echo clean > x.txt && git commit -qa --amend --no-edit");
    repo.passes("origin HEAD").says_times("steward: ok", 1);
}

/// Installs steward, after asserting that a dry run and a second install write nothing, and that
/// an uninstall restores every file.
#[track_caller]
fn install_reversibly(repo: &Repo) {
    let original = repo.snapshot();
    repo.sh("steward install --dry-run")
        .exits(0)
        .says("+# >>> steward >>>");
    assert!(repo.snapshot() == original, "a dry run wrote");

    repo.run("steward install --pre-commit");
    let installed = repo.snapshot();
    repo.sh("steward install")
        .exits(0)
        .says("nothing to change");
    repo.run("steward uninstall --dry-run");
    assert!(
        repo.snapshot() == installed,
        "a second install or a dry run wrote"
    );

    repo.run("steward uninstall");
    assert!(repo.snapshot() == original, "uninstall left a difference");

    repo.run("steward install");
}

/// Returns what the user's hook logs for a push of two refs, and for a push of nothing.
fn logs_of_two_pushes(repo: &Repo) -> [String; 2] {
    // The odd name would show if a shell expanded the hook's input.
    let two_refs = "master 'HEAD^{/feat: b}:refs/heads/$x`y'";
    let nothing = "master~1:master";

    [two_refs, nothing].map(|refs| {
        repo.run(&format!(
            "rm -f $HOME/log && git push -q --dry-run origin {refs}"
        ));
        repo.read("../home/log")
    })
}

/// Installs steward beside a hook that runs [`LOGGER`], and asserts that the hook keeps its name,
/// its arguments, its input and its veto.
#[track_caller]
fn assert_existing_hook_is_kept(repo: &Repo) {
    repo.commit("c.txt", "c\n", "feat: c");
    let logs_before = logs_of_two_pushes(repo);

    install_reversibly(repo);

    assert_eq!(logs_of_two_pushes(repo), logs_before);
    repo.sh("touch $HOME/veto && git push").exits(1);
    repo.run("rm $HOME/veto");
    assert_pushes_are_checked(repo);
}

/// Lays out husky's generated and ignored folder, as husky 9 does.
fn set_up_husky(repo: &Repo) {
    repo.write(".husky/_/.gitignore", "*");
    repo.script(".husky/_/pre-push", HUSKY_RUNNER);
    repo.run("git config core.hooksPath .husky/_");
}

#[test]
fn a_fresh_install_checks_pushes_and_can_be_undone() {
    let repo = Repo::without_hooks();

    install_reversibly(&repo);

    assert_pushes_are_checked(&repo);
    let summary = repo.sh("steward install --format json").json();
    assert_eq!(summary["active"], true);
}

#[test]
fn a_shell_hook_that_ends_with_exit_is_kept() {
    let repo = Repo::without_hooks();
    repo.script(PRE_PUSH, &format!("#!/bin/sh\n{LOGGER}exit\n"));

    assert_existing_hook_is_kept(&repo);
}

#[test]
fn a_strict_bash_hook_without_a_final_newline_is_kept() {
    let repo = Repo::without_hooks();
    let hook = format!("#!/usr/bin/env bash\nset -euo pipefail\n{LOGGER}");
    repo.script(PRE_PUSH, hook.trim_end());

    assert_existing_hook_is_kept(&repo);
}

#[test]
fn a_hook_without_a_shebang_is_kept() {
    let repo = Repo::without_hooks();
    repo.script(PRE_PUSH, LOGGER);

    assert_existing_hook_is_kept(&repo);
}

#[test]
fn a_hook_that_is_a_link_is_kept() {
    let repo = Repo::without_hooks();
    repo.script("tools/hook", &format!("#!/bin/sh\n{LOGGER}"));
    repo.run("ln -s ../../tools/hook .git/hooks/pre-push");

    assert_existing_hook_is_kept(&repo);
}

#[test]
fn a_hook_in_another_language_is_kept_and_still_finds_the_file_beside_it() {
    let repo = Repo::without_hooks();
    // Under another name, the shell is an interpreter that steward does not know.
    repo.alias("../bin/interpreter", "sh");
    let shebang = "#!/usr/bin/env interpreter";
    let body = r#". "$(dirname "$0")/helper""#;
    repo.write(".git/hooks/helper", LOGGER);
    repo.script(PRE_PUSH, &format!("{shebang}\n{body}\n"));

    assert_existing_hook_is_kept(&repo);
}

#[test]
#[cfg(unix)] // Windows has no executable bit.
fn a_hook_that_is_not_executable_still_does_not_run() {
    let repo = Repo::without_hooks();
    repo.write(PRE_PUSH, "#!/bin/sh\nexit 1\n");

    install_reversibly(&repo);

    assert_pushes_are_checked(&repo);
}

#[test]
fn a_hooks_path_in_the_repository_is_used() {
    for folder in [".git/hooks", ".githooks"] {
        let repo = Repo::without_hooks();
        repo.run(&format!(
            "mkdir -p {folder} && git config core.hooksPath {folder}"
        ));

        install_reversibly(&repo);

        assert!(repo.has(&format!("{folder}/pre-push")));
        assert_pushes_are_checked(&repo);
    }
}

#[test]
fn a_hooks_path_outside_the_repository_is_never_written_to() {
    for scope in ["--global", "--local"] {
        let repo = Repo::without_hooks();
        repo.rely_on_hook_files();
        let home = repo.at("home");
        home.script("hooks/pre-push", "#!/bin/sh\n");
        repo.run(&format!("git config {scope} core.hooksPath '~/hooks'"));
        let original = home.snapshot();

        let output = repo.sh("steward install").exits(0).says("inactive");
        let summary = repo.sh("steward install --format json").json();

        assert_eq!(summary["active"], false);
        assert!(home.snapshot() == original);

        // The message gives, in backticks, a line for the user to add to that hook.
        let suggested_line = output.stdout.split('`').nth(1).unwrap();
        home.script("hooks/pre-push", &format!("#!/bin/sh\n{suggested_line}\n"));
        assert_pushes_are_checked(&repo);
    }
}

#[test]
fn a_hooks_path_for_one_command_is_ignored() {
    let repo = Repo::without_hooks();

    repo.run(
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= steward install",
    );

    assert!(!repo.has("pre-push"));
    assert_pushes_are_checked(&repo);
}

#[test]
fn a_committed_hook_names_no_local_path_and_guards_a_teammate_who_has_steward() {
    let repo = Repo::without_hooks();
    set_up_husky(&repo);
    repo.write(".husky/pre-push", "echo husky ran\n");

    install_reversibly(&repo);
    assert!(!repo.read(".husky/pre-push").contains(&slashed(BINARY)));
    assert_pushes_are_checked(&repo);

    // A branch from before the hook was committed is checked too.
    repo.run("git switch -qc older HEAD~1");
    repo.commit("older.txt", tokens::github(), "feat: older");
    repo.blocks("origin older", GITHUB_TOKEN);

    let teammate = repo.teammate("teammate");
    set_up_husky(&teammate);
    teammate.commit("t.txt", tokens::github(), "feat: t");
    teammate.blocks("", GITHUB_TOKEN);
    teammate
        .sh("steward doctor")
        .lacks("does not fire pre-push")
        .lacks("outdated");
    teammate
        .sh(&format!("{WITHOUT_STEWARD} git push --dry-run"))
        .exits(0)
        .says("nothing was checked")
        .says("husky ran");

    teammate.run("steward install");
    assert_eq!(teammate.run("git status --porcelain"), "");
    teammate.blocks("", GITHUB_TOKEN);
}

#[test]
fn a_team_can_require_steward() {
    let repo = Repo::without_hooks();
    repo.write("steward.toml", "[install]\nrequire = true\n");
    repo.sh("steward install")
        .says("no committed hook can enforce that");

    set_up_husky(&repo);
    repo.sh("steward install").lacks("warning");
    repo.settle();

    let teammate = repo.teammate("teammate");
    set_up_husky(&teammate);
    teammate.commit("c.txt", "c\n", "feat: c");
    teammate
        .sh(&format!("{WITHOUT_STEWARD} git push"))
        .exits(1)
        .says("this repository requires steward");
    teammate.passes("");

    repo.write("steward.toml", "");
    repo.sh("steward doctor")
        .says(".husky/pre-push is outdated");
    repo.run("steward install");
    assert!(!repo.read(".husky/pre-push").contains("requires steward"));
}

#[test]
fn a_folder_that_a_script_will_point_git_at_gets_the_hooks_in_advance() {
    let recipe = "setup:\n\tgit config core.hooksPath $(CURDIR)/.githooks\n";
    let manifest = r#"{"scripts": {"prepare": "git config core.hooksPath .githooks"}}"#;
    let mut scripts = Vec::from(as_saved(manifest).map(|(_, bytes)| ("package.json", bytes)));
    scripts.extend(as_saved(recipe).map(|(_, bytes)| ("Makefile", bytes)));

    for (path, content) in scripts {
        let repo = Repo::without_hooks();
        repo.rely_on_hook_files();
        repo.write(path, content);
        repo.script(".githooks/pre-commit", "#!/bin/sh\n");

        repo.sh("steward install").lacks("warning");
        repo.run("git config core.hooksPath .githooks");

        assert_pushes_are_checked(&repo);
    }
}

#[test]
fn a_script_that_moves_the_hooks_to_an_unknown_place_is_named() {
    let repo = Repo::without_hooks();
    repo.rely_on_hook_files();
    let script = "git config core.hooksPath \"$1\"\n";
    repo.write("tests/setup.sh", script);
    repo.sh("steward install").lacks("warning");

    repo.write("scripts/setup", script);
    for command in ["steward install", "steward doctor"] {
        repo.sh(command)
            .says("warning: scripts/setup sets core.hooksPath");
    }

    repo.write("scripts/setup", format!("{script}steward install\n"));
    repo.sh("steward install").lacks("warning");
}

#[test]
fn pushes_are_still_checked_if_husky_is_set_up_after_the_install() {
    let repo = Repo::without_hooks();
    repo.write(".husky/pre-commit", "true\n");
    repo.run("steward install");
    assert_pushes_are_checked(&repo);

    set_up_husky(&repo);

    repo.commit("y.txt", tokens::github(), "feat: y");
    repo.blocks("", GITHUB_TOKEN);
}

#[test]
fn the_hook_needs_no_path_and_blocks_when_the_binary_is_gone() {
    let repo = Repo::without_hooks();
    let copy = r#""$HOME/it's here/steward""#;
    let binary = quoted(BINARY);
    repo.run(&format!(
        r#"mkdir "$HOME/it's here" && cp {binary} {copy} && {copy} install"#
    ));
    repo.alias("../home/bare/git", "git");
    repo.alias("../home/bare/cat", "cat");
    repo.commit("c.txt", "c\n", "feat: c");

    repo.sh("PATH=$HOME/bare git push --dry-run")
        .exits(0)
        .says("steward: ok");

    repo.run(&format!("rm {copy}"));
    repo.sh("PATH=$HOME/bare git push")
        .exits(1)
        .says("the steward binary is gone")
        .says("steward install");

    // With the usual PATH, the hook falls back on the steward that it finds there.
    repo.passes("");
}

#[test]
fn lines_added_to_stewards_hook_outlive_it() {
    let repo = Repo::new();
    repo.script(PRE_PUSH, &(repo.read(PRE_PUSH) + "echo mine\n"));

    repo.run("steward install && steward uninstall");

    assert_eq!(repo.read(PRE_PUSH), "#!/bin/sh\necho mine\n");
}

#[test]
fn a_damaged_block_stops_the_whole_install() {
    let repo = Repo::empty();
    repo.script(PRE_PUSH, "#!/bin/sh\necho mine\n# >>> steward >>>\n");
    let original = repo.snapshot();

    repo.sh("steward install")
        .exits(2)
        .says("damaged steward block");

    assert!(repo.snapshot() == original);
}

#[test]
fn a_hook_that_another_manager_renamed_runs_once_and_is_removed_too() {
    let repo = Repo::new();
    let managers_hook = "#!/bin/sh\ntest ! -x \"$0.legacy\" || \"$0.legacy\" \"$@\"\n";
    repo.run("mv .git/hooks/pre-push .git/hooks/pre-push.legacy");
    repo.script(PRE_PUSH, managers_hook);

    repo.run("steward install");
    assert_pushes_are_checked(&repo);

    repo.run("steward uninstall");
    assert_eq!(repo.read(PRE_PUSH), managers_hook);
    assert!(!repo.has(".git/hooks/pre-push.legacy"));
}
