//! These tests cover the log that `-v`, `-vv` and `STEWARD_LOG` turn on.

use crate::support::{Repo, agent, tokens};

#[test]
fn the_log_is_off_unless_it_is_asked_for() {
    let repo = Repo::new();

    assert_eq!(repo.sh("steward check").exits(0).stderr, "");
    assert_eq!(repo.sh("STEWARD_LOG=off steward check").exits(0).stderr, "");
}

#[test]
fn the_log_goes_to_standard_error_and_a_second_flag_adds_detail() {
    let repo = Repo::new();
    repo.commit("c.txt", "c\n", "feat: c");
    let quiet = repo.check("");

    let verbose = repo
        .check("-v")
        .says("steward: info: ")
        .lacks("steward: debug: ");
    let detailed = repo
        .sh("steward -vv check --format json")
        .says("steward: debug: ");

    assert_eq!(verbose.stdout, quiet.stdout);
    assert_eq!(detailed.stdout, quiet.stdout);
}

#[test]
fn the_variable_reaches_a_hook_whose_log_explains_the_run() {
    let policy = r#"
        [[build]]
        run = "true built"

        [[allow]]
        code = "debug"
        reason = "r"
    "#;
    let repo = Repo::with(policy);
    repo.rely_on_hook_files();
    repo.commit("a.js", "debugger;\n", "feat: a");

    let output = repo
        .sh("STEWARD_LOG=info STEWARD_SKIP=links git push -q")
        .exits(0);

    // Windows has its shell elsewhere, has no modes, and has another word for an exit status.
    insta::with_settings!({ filters => [
        (r"`[^`]*sh\.exe'? -c", "`/bin/sh -c"),
        ("core.fileMode=false", "core.fileMode=true"),
        ("exit code:", "exit status:"),
    ] }, {
        insta::assert_snapshot!(output.snapshot());
    });
}

#[test]
fn no_secret_reaches_the_log() {
    let token = tokens::github();
    let repo = Repo::with(&format!("[[build]]\nrun = \"true {token}\"\n"));
    repo.commit(&format!("{token}.txt"), &token, &format!("feat: {token}"));
    repo.run(&format!("git switch -qc {token}"));

    repo.sh("steward -vv check --skip secrets")
        .says("true [redacted]")
        .lacks(&token[4..]);
    repo.sh("STEWARD_LOG=debug git push -q origin HEAD")
        .exits(1)
        .says("steward: debug: ")
        .lacks(&token[4..]);
}

#[test]
fn no_match_of_the_policys_own_pattern_reaches_the_log() {
    let repo = Repo::with("[[secrets.pattern]]\nkind = 'shop'\nregex = 'shop_([0-9a-f]{32})'\n");
    let value = tokens::make("{hex:32}");
    repo.run(&format!("git switch -qc shop_{value}"));
    repo.commit("c.txt", "c\n", "feat: c");

    repo.sh("steward -vv check")
        .says("shop_[redacted]")
        .lacks(&value);
    repo.sh("STEWARD_LOG=debug git push -q origin HEAD")
        .says("shop_[redacted]")
        .lacks(&value);

    let mut call = agent::payload(&repo, "claude/pre-push");
    call["tool_input"]["command"] = format!("git push -o shop_{value} origin master").into();
    repo.hook("-vv", &call)
        .says("-o shop_[redacted]")
        .lacks(&value);
}

#[test]
fn a_misspelled_level_still_gives_a_log_and_names_the_right_ones() {
    Repo::new()
        .sh("STEWARD_LOG=loud steward check")
        .exits(0)
        .says("STEWARD_LOG should be `info`, `debug` or `off`")
        .says("steward: info: ");
}
