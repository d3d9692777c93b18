//! These tests cover the warning for a `paths`, `branches` or `deny` entry that matches nothing.

use crate::support::Repo;

const NO_MATCH: &str = "warning policy/no-match";

/// Returns a repository with a few published files, and an unpushed commit that adds `policy`.
fn adopting(policy: &str) -> Repo {
    let repo = Repo::new();
    for path in ["server/src/a.py", "Docs/plan.md", "certs/local.crt"] {
        repo.write(path, "one\n");
    }
    repo.settle();
    repo.commit("steward.toml", policy, "chore: policy");
    repo
}

fn build(settings: &str) -> String {
    format!("[[build]]\nrun = 'true'\n{settings}\n")
}

#[test]
fn an_entry_that_matches_nothing_gets_its_likely_form() {
    for (policy, advice) in [
        (
            build("dir = 'server'\npaths = ['src/**']"),
            "`server/src/**`?",
        ),
        (build("paths = ['a.txt', '*.py']"), "`**/*.py`?"),
        (build("paths = ['server/*']"), "`server/**`?"),
        (build(r"paths = ['server\src']"), "`server/src`?"),
        (build("paths = ['docs/**']"), "`Docs/**`?"),
        (build("paths = ['backend/**']"), "correct it or remove it"),
        (build("paths = ['a.txt', 'sever/**']"), "`server/**`?"),
        (build("branches = ['mastr', 'release/*']"), "`master`?"),
        (build("paths = []"), "remove the key"),
        (build("branches = ['main']"), "`master`?"),
        (build("branches = ['refs/heads/master']"), "`master`?"),
        (
            build("branches = ['production']"),
            "correct it or remove it",
        ),
        ("[files]\ndeny = ['*.crt']".to_owned(), "`**/*.crt`?"),
        (
            r"files.deny = ['notes\private']".to_owned(),
            "`notes/private`?",
        ),
    ] {
        adopting(&policy)
            .passes("")
            .says_times(&format!("{NO_MATCH} steward.toml"), 1)
            .says(advice);
    }
}

#[test]
fn an_entry_that_matches_or_only_waits_is_left_alone() {
    let policy = [
        build("paths = ['server', 'build.rs', '**/*.{py,rs}']\nbranches = ['main', 'master']"),
        build("branches = ['release/*']"),
        "[files]\ndeny = ['*.key', 'notes/**', '/*.crt']\n".to_owned(),
    ];

    adopting(&policy.concat()).passes("").lacks("warning");
}

#[test]
fn an_old_entry_is_reported_only_when_a_change_should_have_matched_it() {
    let repo = adopting(&build("paths = ['*.py']"));
    repo.publish("origin master");

    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("").lacks("warning");
    repo.check("--all")
        .finds(&[&format!("{NO_MATCH} steward.toml:3")]);

    repo.commit("server/src/a.py", "two\n", "feat: two");
    repo.passes("").says(NO_MATCH);
}

#[test]
fn a_rename_that_strands_a_build_is_reported() {
    let repo = adopting(&build("paths = ['server/**']"));
    repo.passes("").lacks("warning");

    repo.run("git mv server backend");
    repo.commit_all("refactor: rename");
    repo.passes("").says(NO_MATCH);
}
