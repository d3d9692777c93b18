//! These tests cover what `steward check` looks at, and its flags.

use serde_json::json;

use crate::support::{CONVENTIONAL, Repo, tokens};

#[test]
fn the_default_scope_is_unpushed_commits_and_the_working_tree_without_ignored_files() {
    let repo = Repo::new();
    repo.commit(".gitignore", "ignored.txt\n", "chore: ignore");
    repo.write("ignored.txt", tokens::github());
    repo.check("").exits(0).finds(&[]);

    repo.commit("committed.txt", tokens::github(), "feat: c");
    repo.run("rm committed.txt");
    repo.write("a.txt", format!("a\n{}\n", tokens::github()));
    repo.write("new/untracked.txt", tokens::github());
    let before = repo.snapshot();

    repo.check("").exits(1).finds(&[
        "error secrets/github committed.txt:1",
        "error secrets/github a.txt:2",
        "error secrets/github new/untracked.txt:1",
    ]);
    assert!(repo.snapshot() == before, "check wrote to the repository");
}

#[test]
fn a_pre_existing_finding_is_counted_and_blocks_only_with_all() {
    let repo = Repo::new();
    repo.commit("old.txt", tokens::github(), "feat: old");
    repo.publish("");

    let output = repo
        .sh("steward check")
        .exits(0)
        .says("1 pre-existing finding");
    assert_eq!(output.stdout.lines().count(), 1);
    assert_eq!(repo.check("").json()["old_debt"], 1);

    for scope in ["", "HEAD", "HEAD..HEAD", "--staged"] {
        repo.check(scope).exits(0).finds(&[]);
        repo.check(&format!("--all {scope}"))
            .exits(1)
            .finds(&["error secrets/github old.txt:1"]);
    }
}

#[test]
fn a_revision_and_a_range_use_their_own_tree_and_policy() {
    let repo = Repo::new();
    repo.run("git switch -qc x");
    repo.commit("steward.toml", CONVENTIONAL, "Not conventional");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -q master");
    repo.commit("m.txt", tokens::github(), "feat: m");
    repo.write("dirty.txt", tokens::github());

    repo.check("x").finds(&["error commit/format"]);
    repo.check("master..x").finds(&["error commit/format"]);
    repo.check("x~1..x").exits(0);
    repo.check("x..").finds(&["error secrets/github m.txt:1"]);
}

#[test]
fn staged_reads_the_index_and_never_builds() {
    let repo = Repo::with("[[build]]\nrun = \"false\"\n");
    repo.write("a.txt", tokens::github());
    let unstaged = repo.check("--staged").exits(0);
    assert_eq!(unstaged.status_of("build"), "skipped");

    repo.run("git add a.txt && echo clean > a.txt");
    repo.check("--staged")
        .exits(1)
        .finds(&["error secrets/github a.txt:1"]);
}

#[test]
fn history_reports_each_secret_once_with_its_commit_and_whether_head_has_it() {
    let repo = Repo::new();
    let kept = tokens::github();
    let removed = tokens::github();
    let first = repo.commit("kept.txt", &kept, "feat: kept");
    let second = repo.commit("removed.txt", &removed, "feat: removed");
    repo.run("git rm -q removed.txt");
    repo.commit("copy.txt", format!("copy\n{kept}\n"), "feat: copy");
    repo.publish("");
    repo.run("git switch -qc side master~3");
    let third = repo.commit("side.txt", tokens::github(), "feat: side");
    repo.run("git switch -q master");

    let findings = repo.check("--history").exits(1).findings();

    let seen: Vec<_> = findings
        .iter()
        .map(|finding| json!([finding["commit"], finding["in_head"]]))
        .collect();
    assert_eq!(
        seen,
        [
            json!([first, true]),
            json!([second, false]),
            json!([third, false])
        ]
    );
}

#[test]
fn a_history_without_secrets_passes() {
    Repo::new().check("--history").exits(0);
}

#[test]
fn only_skip_and_strict_take_checks_and_codes() {
    let repo = Repo::new();
    repo.write(
        "x.js",
        format!("debugger;\nconsole.log('{}');\n", tokens::github()),
    );

    repo.check("--only debug").exits(0).finds(&[
        "warning debug/console x.js:2",
        "warning debug/debugger x.js:1",
    ]);

    let strict = repo
        .check("--only debug/console --strict")
        .exits(1)
        .finds(&["warning debug/console x.js:2"]);
    assert_eq!(strict.status_of("secrets"), "skipped");

    repo.sh("steward check --skip secrets,debug/console")
        .exits(0)
        .says("skipped secrets (--skip)")
        .says("skipped debug/console")
        .says("debug/debugger");

    repo.sh("steward check --only secret")
        .exits(2)
        .says("did you mean `secrets`?");
}

#[test]
fn bad_input_gets_one_sentence_and_exit_2() {
    let repo = Repo::new();
    let cases = [
        ("steward -C ../home check", "is not in a git repository"),
        ("steward -C nowhere check", "cannot change to nowhere"),
        ("steward check nope", "`nope` is not a revision"),
        ("steward check nope..HEAD", "`nope` is not a revision"),
        ("steward check HEAD:a.txt", "is not a commit"),
    ];

    for (command, sentence) in cases {
        let output = repo.sh(command).exits(2).says(sentence);
        assert_eq!(output.text().lines().count(), 1, "{command}");
    }
    assert_eq!(repo.check("nope").exits(2).json()["verdict"], "incomplete");
}

#[test]
fn it_works_before_the_first_commit_from_anywhere_and_in_a_bare_repository() {
    let repo = Repo::empty();
    repo.check("").exits(0);

    repo.write("deep/x.txt", tokens::github());
    repo.at("home")
        .sh("steward -C ../work -C deep check --format json")
        .finds(&["error secrets/github deep/x.txt:1"]);

    repo.commit_all("feat: x");
    repo.publish("origin master");
    repo.at("origin.git")
        .check("")
        .finds(&["error secrets/github deep/x.txt:1"]);
}
