//! These tests follow the recipes of `docs/hooks.md` with the real hook managers.

use crate::support::{Repo, code_in, tokens};

/// This is the command of a job that the project had before steward.
const THEIR_JOB: &str = "echo ran >> ../their-job";

const NO_REFS: &str = "not given git's list of refs";
const LEFTHOOK_SETTINGS: &str = "lefthook.yml";
const LEFTHOOK_SCRIPT: &str = ".lefthook/pre-push/steward.sh";

/// Asserts that steward blocks the pushes that a manager's ordinary jobs miss.
#[track_caller]
fn assert_every_ref_is_checked(repo: &Repo) {
    repo.run("git branch clean && git switch -qc leaky");
    repo.commit("key.txt", tokens::github(), "feat: key");

    // `removed` has the key only in its history, and `root` shares no commit with the remote.
    repo.run(
        "git switch -qc removed && git rm -q key.txt && git commit -qm 'fix: remove' --no-verify &&
         git switch -q master && git branch root $(git commit-tree -m 'feat: root' leaky^{tree})",
    );

    for refs in ["clean leaky", "leaky clean", "removed", "root"] {
        repo.blocks(&format!("origin {refs}"), "secrets/github");
    }
    repo.run("git branch -qD leaky removed root");
}

/// Asserts that steward checks every ref, and that a clean push runs the project's own job too.
#[track_caller]
fn assert_both_run(repo: &Repo) {
    assert_every_ref_is_checked(repo);

    repo.run("rm -f ../their-job");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("origin master clean")
        .says_times("steward: ok", 1);
    assert!(repo.has("../their-job"));

    repo.passes("origin :clean");
    repo.sh("steward doctor").exits(0).lacks("warning");
}

/// Tests a `manager` that moves the hook that it finds to `pre-push.legacy`, and runs it there.
fn assert_runs_as_the_legacy_hook(manager: &str) {
    let install_manager = format!("{manager} install -t pre-push");
    let job = format!(
        "{{id: a, name: a, language: system, always_run: true, entry: sh -c '{THEIR_JOB}'}}"
    );
    let settings = format!("repos: [{{repo: local, hooks: [{job}]}}]\n");

    for install_both in [
        format!("steward install && {install_manager}"),
        format!("{install_manager} && steward install"),
    ] {
        let repo = Repo::without_hooks();
        repo.write(".pre-commit-config.yaml", &settings);
        repo.settle();

        // Installing the manager again must not displace steward.
        repo.run(&format!("{install_both} && {install_manager}"));
        assert_both_run(&repo);
        repo.sh("steward install").says("nothing to change");

        repo.run("steward uninstall");
        assert!(!repo.has(".git/hooks/pre-push.legacy"));
        // With a recent git, prek is in the configuration and has no hook file.
        repo.sh("cat .git/config .git/hooks/pre-push")
            .lacks("steward");
    }
}

/// Returns the content that the manual gives for the file at `path`.
fn recipe_for(path: &str) -> String {
    let first_line = format!("# {path}\n");
    let mut blocks = code_in("docs/hooks.md", "").into_iter();
    blocks.find(|block| block.starts_with(&first_line)).unwrap()
}

#[test]
#[ignore = "needs pre-commit; .ci/run runs it"]
fn pre_commit_runs_steward_whichever_is_installed_first() {
    assert_runs_as_the_legacy_hook("pre-commit");
}

#[test]
#[ignore = "needs prek; .ci/run runs it"]
fn prek_runs_steward_whichever_is_installed_first() {
    assert_runs_as_the_legacy_hook("prek");
}

#[test]
#[ignore = "needs husky; .ci/run runs it"]
fn husky_runs_steward_whichever_is_installed_first() {
    for install_both in ["steward install && husky", "husky && steward install"] {
        let repo = Repo::without_hooks();
        repo.write(".husky/pre-push", format!("{THEIR_JOB}\n"));

        // husky runs again at every `npm install`.
        repo.run(&format!("{install_both} && husky"));
        repo.settle();

        assert_both_run(&repo);
    }
}

#[test]
#[ignore = "needs lefthook; .ci/run runs it"]
fn lefthook_runs_steward_only_by_the_recipe() {
    let repo = Repo::without_hooks();
    repo.rely_on_hook_files();
    let their_job = format!("    - run: {THEIR_JOB}\n");

    // Without the recipe, lefthook displaces steward.
    let their_settings = format!("pre-push:\n  jobs:\n{their_job}");
    repo.write(LEFTHOOK_SETTINGS, their_settings);
    repo.sh("steward install")
        .exits(0)
        .says("lefthook will replace the pre-push hook");
    repo.run("lefthook install");
    repo.sh("steward doctor").exits(1).says("use_stdin: true");

    // With the recipe, both run.
    let settings = recipe_for(LEFTHOOK_SETTINGS) + &their_job;
    repo.write(LEFTHOOK_SETTINGS, &settings);
    repo.script(LEFTHOOK_SCRIPT, &recipe_for(LEFTHOOK_SCRIPT));
    repo.settle();
    repo.sh("lefthook install && steward install")
        .exits(0)
        .says("through lefthook")
        .lacks("warning");
    assert_both_run(&repo);
    repo.passes("origin master").says("nothing to push");

    // Other mistakes have unit tests in `src/setup/git_hooks/managers.rs`.
    let without_stdin = settings.replace("use_stdin: true", "");
    repo.commit(LEFTHOOK_SETTINGS, without_stdin, "chore: make a mistake");
    repo.blocks("origin master", NO_REFS);
    repo.sh("steward doctor").exits(1).says("use_stdin: true");

    // The recipe is the user's own, so an uninstall leaves it.
    repo.write(LEFTHOOK_SETTINGS, &settings);
    repo.sh("steward uninstall")
        .says("lefthook still runs steward");

    // lefthook replaces only the hooks that its settings name.
    repo.write(LEFTHOOK_SETTINGS, "# no pre-push here\n");
    repo.sh("steward install").lacks("warning");
}

#[test]
fn a_push_is_blocked_if_a_manager_withholds_the_refs() {
    let repo = Repo::without_hooks();
    repo.commit("c.txt", "c\n", "feat: c");
    let set_hook = |body: &str| repo.script(".git/hooks/pre-push", &format!("#!/bin/sh\n{body}\n"));

    set_hook(r#"steward hook pre-push "$@" </dev/null"#);
    repo.blocks("", NO_REFS);

    // lefthook gives an empty pipe, as git itself does when there is nothing to push.
    set_hook(
        r#"call_lefthook() { : | steward hook "$2" "$3" "$4"; }
call_lefthook run pre-push "$@""#,
    );
    repo.blocks("", NO_REFS);

    set_hook(r#"steward hook pre-push "$@""#);
    repo.passes("");

    // Now there is nothing to push, so the list is rightly empty.
    repo.sh("git push").exits(0);
}

#[test]
#[ignore = "needs husky; .ci/run runs it"]
fn husky_in_a_subfolder_runs_steward_though_it_is_set_up_later() {
    let repo = Repo::without_hooks();
    repo.rely_on_hook_files();
    let manifest = r#"{"scripts": {"prepare": "cd .. && husky web/.husky"}}"#;
    repo.write("web/package.json", manifest);
    repo.write("web/.husky/pre-push", format!("{THEIR_JOB}\n"));
    let original = repo.snapshot();

    repo.run("steward install && steward uninstall");
    assert!(repo.snapshot() == original);

    repo.run("steward install && cd web && npm run prepare");
    repo.settle();
    assert_eq!(repo.run("git config core.hooksPath"), "web/.husky/_");
    assert_both_run(&repo);
}

#[test]
#[ignore = "needs simple-git-hooks; .ci/run runs it"]
fn simple_git_hooks_is_warned_of_until_steward_comes_after_it() {
    let repo = Repo::without_hooks();
    repo.rely_on_hook_files();
    let set_prepare = |script: &str| {
        let manifest = serde_json::json!({
            "scripts": { "prepare": script },
            "simple-git-hooks": { "pre-push": THEIR_JOB },
        });
        repo.write("package.json", manifest.to_string());
    };

    set_prepare("simple-git-hooks");
    let warning = repo
        .sh("steward install")
        .says("warning: simple-git-hooks deletes");
    repo.run("npm run prepare");
    repo.sh("steward doctor").exits(1);

    set_prepare(warning.stdout.rsplit('`').nth(1).unwrap());
    repo.sh("npm run prepare && npm run prepare")
        .exits(0)
        .lacks("warning");
    repo.settle();
    assert_both_run(&repo);
}
