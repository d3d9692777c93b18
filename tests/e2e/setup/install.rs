//! Installing git hooks beside whatever is there.

use crate::support::{BINARY, Repo, tokens};

const GITHUB: &str = "error secrets/github";
const LOGGER: &str = "echo \"$(basename \"$0\") $*\" > \"$HOME/log\"; cat >> \"$HOME/log\"; test ! -e \"$HOME/veto\"\n";

fn without_hooks() -> Repo {
    let repo = Repo::new();
    repo.run("steward uninstall");
    repo
}

#[track_caller]
fn assert_gates(repo: &Repo) {
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.blocks("origin HEAD", GITHUB);
    repo.run("echo clean > x.txt && git commit -qa --amend --no-edit");
    repo.passes("origin HEAD").says_times("steward: ok", 1);
}

/// Installs, checks that a second install changes nothing and that an uninstall restores all, and installs again.
#[track_caller]
fn install_reversibly(repo: &Repo) {
    let before = repo.snapshot();
    repo.sh("steward install --dry-run")
        .exits(0)
        .says("+# >>> steward >>>");
    assert!(repo.snapshot() == before, "a dry run wrote");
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
    assert!(repo.snapshot() == before, "uninstall left a difference");
    repo.run("steward install");
}

#[test]
fn a_fresh_install_gates_and_comes_out_whole() {
    let repo = without_hooks();
    install_reversibly(&repo);
    assert_gates(&repo);
    assert_eq!(
        repo.sh("steward install --format json").json()["active"],
        true
    );
}

#[test]
fn an_existing_hook_keeps_its_name_arguments_input_and_veto() {
    let kinds: [fn(&Repo); 5] = [
        |repo| repo.script(".git/hooks/pre-push", &format!("#!/bin/sh\n{LOGGER}exit\n")),
        |repo| {
            repo.script(
                ".git/hooks/pre-push",
                &format!(
                    "#!/usr/bin/env bash\nset -euo pipefail\n{}",
                    LOGGER.trim_end()
                ),
            )
        },
        |repo| repo.script(".git/hooks/pre-push", LOGGER),
        |repo| {
            repo.script("tools/hook", &format!("#!/bin/sh\n{LOGGER}"));
            repo.run("ln -s ../../tools/hook .git/hooks/pre-push");
        },
        |repo| {
            repo.run("ln -s /bin/sh ../interpreter");
            repo.write(".git/hooks/helper", LOGGER);
            repo.script(
                ".git/hooks/pre-push",
                &format!(
                    "#!{}/interpreter\n. \"$(dirname \"$0\")/helper\"\n",
                    repo.sandbox.display()
                ),
            );
        },
    ];
    for make_hook in kinds {
        let repo = without_hooks();
        make_hook(&repo);
        repo.commit("c.txt", "c\n", "feat: c");
        let log_of = |arguments: &str| {
            repo.run(&format!(
                "git push -q --dry-run {arguments} && cksum < $HOME/log && head -1 $HOME/log && rm $HOME/log"
            ))
        };
        let pushes = [
            "origin master 'HEAD^{/feat: b}:refs/heads/$x`y'",
            "origin master~1:master",
        ];
        let before = pushes.map(log_of);
        install_reversibly(&repo);
        assert_eq!(pushes.map(log_of), before);
        repo.sh("touch $HOME/veto && git push").exits(1);
        repo.run("rm $HOME/veto");
        assert_gates(&repo);
    }
}

#[test]
fn a_hook_that_git_passed_over_stays_asleep() {
    let repo = without_hooks();
    repo.write(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n");
    install_reversibly(&repo);
    assert_gates(&repo);
}

#[test]
fn a_local_hooks_path_is_used() {
    for folder in [".git/hooks", ".githooks"] {
        let repo = without_hooks();
        repo.run(&format!(
            "mkdir -p {folder} && git config core.hooksPath {folder}"
        ));
        install_reversibly(&repo);
        assert!(repo.has(&format!("{folder}/pre-push")));
        assert_gates(&repo);
    }
}

#[test]
fn a_hooks_path_that_is_not_the_repositorys_is_never_written_to() {
    for scope in ["--global", "--local"] {
        let repo = without_hooks();
        repo.script("../home/hooks/pre-push", "#!/bin/sh\n");
        repo.run(&format!("git config {scope} core.hooksPath '~/hooks'"));
        let before = repo.at("home").snapshot();
        let output = repo.sh("steward install").exits(0).says("inactive");
        assert_eq!(
            repo.sh("steward install --format json").json()["active"],
            false
        );
        assert!(repo.at("home").snapshot() == before);

        let line = output.stdout.split('`').nth(1).unwrap();
        repo.script("../home/hooks/pre-push", &format!("#!/bin/sh\n{line}\n"));
        assert_gates(&repo);
    }
}

#[test]
fn a_hooks_path_for_one_command_is_ignored() {
    let repo = without_hooks();
    repo.run(
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= steward install",
    );
    assert!(!repo.has("pre-push"));
    assert_gates(&repo);
}

/// As husky 9 lays it out: a generated, ignored `_` whose hooks run the committed ones with `sh -e`.
fn set_up_husky(repo: &Repo) {
    repo.write(".husky/_/.gitignore", "*");
    repo.script(
        ".husky/_/pre-push",
        "#!/bin/sh\nown=\"$(dirname \"$0\")/../pre-push\"\ntest -f \"$own\" || exit 0\nsh -e \"$own\" \"$@\"\n",
    );
    repo.run("git config core.hooksPath .husky/_");
}

#[test]
fn a_committed_hook_names_no_local_path_and_only_hints_to_a_teammate() {
    let repo = without_hooks();
    set_up_husky(&repo);
    repo.write(".husky/pre-push", "echo husky ran\n");
    install_reversibly(&repo);
    assert!(!repo.read(".husky/pre-push").contains(BINARY));
    assert_gates(&repo);

    repo.run("git switch -qc older HEAD~1");
    repo.commit("older.txt", tokens::github(), "feat: older");
    repo.blocks("origin older", GITHUB);

    let teammate = repo.teammate("teammate");
    set_up_husky(&teammate);
    teammate.commit("t.txt", tokens::github(), "feat: t");
    teammate
        .sh("git push --dry-run")
        .exits(0)
        .says("run: steward install")
        .says("husky ran");
    teammate.run("steward install");
    assert_eq!(teammate.run("git status --porcelain"), "");
    teammate.blocks("", GITHUB);
}

#[test]
fn husky_that_is_set_up_after_the_install_keeps_the_gate() {
    let repo = without_hooks();
    repo.write(".husky/pre-commit", "true\n");
    repo.run("steward install");
    assert_gates(&repo);
    set_up_husky(&repo);
    repo.commit("y.txt", tokens::github(), "feat: y");
    repo.blocks("", GITHUB);
}

#[test]
fn the_hook_needs_no_path_and_blocks_when_the_binary_is_gone() {
    let repo = without_hooks();
    repo.run(&format!(
        "mkdir \"$HOME/it's here\" $HOME/bare && cp {BINARY} \"$HOME/it's here\" && \"$HOME/it's here/steward\" install"
    ));
    repo.run("ln -s $(command -v git) $(command -v cat) $HOME/bare");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.sh("PATH=$HOME/bare git push --dry-run")
        .exits(0)
        .says("steward: ok");
    repo.run("rm \"$HOME/it's here/steward\"");
    repo.sh("PATH=$HOME/bare git push")
        .exits(1)
        .says("the steward binary is gone")
        .says("steward install");
    repo.passes("");
}

#[test]
fn lines_added_to_stewards_hook_outlive_it_and_a_damaged_block_stops_everything() {
    let repo = Repo::new();
    repo.run("echo 'echo mine' >> .git/hooks/pre-push && steward install && steward uninstall");
    assert_eq!(repo.read(".git/hooks/pre-push"), "#!/bin/sh\necho mine\n");
    repo.run("echo '# >>> steward >>>' >> .git/hooks/pre-push");
    let before = repo.snapshot();
    repo.sh("steward install")
        .exits(2)
        .says("damaged steward block");
    assert!(repo.snapshot() == before);
}

#[test]
fn a_hook_that_another_manager_renamed_runs_once_and_is_removed_too() {
    let repo = Repo::new();
    repo.run("mv .git/hooks/pre-push .git/hooks/pre-push.legacy");
    let manager = "#!/bin/sh\ntest ! -x \"$0.legacy\" || \"$0.legacy\" \"$@\"\n";
    repo.script(".git/hooks/pre-push", manager);
    repo.run("steward install");
    assert_gates(&repo);
    repo.run("steward uninstall");
    assert_eq!(
        (
            repo.read(".git/hooks/pre-push"),
            repo.has(".git/hooks/pre-push.legacy")
        ),
        (manager.into(), false)
    );
}
