//! The recipes of `docs/hooks.md`, with the real managers. `.ci/run` installs them.

use crate::support::{Repo, code_in, has_tool, tokens};

const GITHUB: &str = "secrets/github";
const THEIR_JOB: &str = "echo ran >> ../their-job";

/// The pushes that managers' ordinary jobs miss are blocked, and a clean one runs both steward and their job.
fn assert_no_ref_is_lost(repo: &Repo) {
    repo.run("git branch clean && git switch -qc second");
    repo.commit("key.txt", tokens::github(), "feat: key");
    repo.run(
        "git switch -qc removed && git rm -q key.txt && git commit -qm 'fix: remove' --no-verify",
    );
    repo.run(
        "git switch -q master && git branch root $(git commit-tree -m 'feat: root' second^{tree})",
    );
    for refs in ["clean second", "second clean", "removed", "root"] {
        repo.blocks(&format!("origin {refs}"), GITHUB);
    }
    repo.run("rm -f ../their-job && git branch -qD second removed root");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("origin master clean")
        .says_times("steward: ok", 1);
    assert!(repo.has("../their-job"));
    repo.passes("origin :clean");
    repo.sh("steward doctor").exits(0).lacks("warning");
}

fn without_steward() -> Repo {
    let repo = Repo::new();
    repo.run("steward uninstall");
    repo
}

fn runs_as_the_legacy_hook(manager: &str) {
    let install = format!("{manager} install -t pre-push");
    for steps in [["steward install", &install], [&install, "steward install"]] {
        let repo = without_steward();
        let job = format!(
            "{{id: a, name: a, language: system, always_run: true, entry: sh -c '{THEIR_JOB}'}}"
        );
        repo.write(
            ".pre-commit-config.yaml",
            format!("repos: [{{repo: local, hooks: [{job}]}}]\n"),
        );
        repo.settle();
        repo.run(&format!("{} && {install}", steps.join(" && ")));
        assert_no_ref_is_lost(&repo);
        repo.sh("steward install").says("nothing to change");
        repo.run("steward uninstall");
        assert!(
            !repo.has(".git/hooks/pre-push.legacy")
                && !repo.read(".git/hooks/pre-push").contains("steward")
        );
    }
}

#[test]
fn pre_commit() {
    if has_tool("pre-commit") {
        runs_as_the_legacy_hook("pre-commit");
    }
}

#[test]
fn prek() {
    if has_tool("prek") {
        runs_as_the_legacy_hook("prek");
    }
}

#[test]
fn husky() {
    if !has_tool("husky") {
        return;
    }
    for steps in ["steward install && husky", "husky && steward install"] {
        let repo = without_steward();
        repo.write(".husky/pre-push", format!("{THEIR_JOB}\n"));
        repo.run(&format!("{steps} && husky"));
        repo.settle();
        assert_no_ref_is_lost(&repo);
    }
}

#[test]
fn lefthook() {
    if !has_tool("lefthook") {
        return;
    }
    let repo = without_steward();
    let theirs = format!("    - run: {THEIR_JOB}\n");
    repo.write("lefthook.yml", format!("pre-push:\n  jobs:\n{theirs}"));
    repo.sh("steward install")
        .exits(0)
        .says("lefthook will replace the pre-push hook");
    repo.sh("lefthook install && steward doctor")
        .exits(1)
        .says("use_stdin: true");

    let recipe = |file: &str| {
        code_in("docs/hooks.md", "")
            .into_iter()
            .find(|block| block.starts_with(&format!("# {file}\n")))
            .unwrap()
    };
    let (settings, script) = (
        recipe("lefthook.yml") + &theirs,
        ".lefthook/pre-push/steward.sh",
    );
    repo.write("lefthook.yml", &settings);
    repo.script(script, &recipe(script));
    repo.settle();
    repo.sh("lefthook install && steward install")
        .exits(0)
        .says("through lefthook")
        .lacks("warning");
    assert_no_ref_is_lost(&repo);
    repo.passes("origin master").says("nothing to push");

    repo.commit(
        "lefthook.yml",
        settings.replace("use_stdin: true", ""),
        "chore: a slip",
    );
    repo.blocks("origin master", "not given git's list of refs");
    for slip in ["", "use_stdin: true\n      skip: true", "# use_stdin: true"] {
        repo.write("lefthook.yml", settings.replace("use_stdin: true", slip));
        repo.sh("steward doctor").exits(1).says("use_stdin: true");
    }
    repo.write("lefthook.yml", &settings);
    repo.sh("steward uninstall")
        .says("lefthook still runs steward");
    repo.write("lefthook.yml", "# no pre-push here\n");
    repo.sh("steward install").lacks("warning");
}

#[test]
fn a_manager_that_withholds_the_refs_gets_no_pass() {
    let repo = without_steward();
    repo.commit("c.txt", "c\n", "feat: c");
    repo.script(
        ".git/hooks/pre-push",
        "#!/bin/sh\nsteward hook pre-push \"$@\" </dev/null\n",
    );
    repo.blocks("", "not given git's list of refs");
    let lefthook = "#!/bin/sh\ncall_lefthook() { : | steward hook \"$2\" \"$3\" \"$4\"; }\ncall_lefthook run pre-push \"$@\"\n";
    repo.script(".git/hooks/pre-push", lefthook);
    repo.blocks("", "not given git's list of refs");
    repo.script(
        ".git/hooks/pre-push",
        "#!/bin/sh\nsteward hook pre-push \"$@\"\n",
    );
    repo.passes("");
    repo.sh("git push").exits(0);
}
