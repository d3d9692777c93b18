//! These tests cover `policy/weakened`. Each key has unit tests in `src/config/loosening.rs`.

use crate::support::{Repo, tokens};

const STRICT: &str = r#"
[commit]
formats = ["conventional"]
forbid-trailers = ["Co-Authored-By"]
max-subject = 72

[[build]]
name = "tests"
run = "true"

[files]
deny = ["plans/**"]

[severity]
debug = "error"
"#;

#[test]
fn each_loosening_is_reported_and_its_reverse_is_not() {
    let repo = Repo::with(STRICT);
    let loose = r#"
        bots = ["b"]

        [commit]
        formats = ["conventional", "bracketed"]
        max-subject = 73
        since = 2020-01-01

        [severity]
        "secrets/aws" = "note"

        [[allow]]
        code = "files"
        reason = "r"
    "#;

    repo.commit("steward.toml", loose, "chore: loosen");
    insta::assert_snapshot!(repo.sh("steward check --only policy/weakened").snapshot());
    repo.passes("").says("warning policy/weakened steward.toml");

    let commented = format!("# A comment.{STRICT}");
    repo.commit("steward.toml", commented, "chore: tighten");
    repo.passes("").lacks("policy/weakened");
}

#[test]
fn dropping_a_severity_that_raised_some_findings_is_a_loosening() {
    let repo = Repo::with("[severity]\nsecrets = \"error\"\n");
    repo.commit("steward.toml", "", "chore: use the defaults");

    repo.passes("")
        .says("secrets is lowered to warning for some findings");
}

#[test]
fn a_change_cannot_silence_its_own_report() {
    let repo = Repo::with("[severity]\npolicy = \"error\"\n");

    for silencer in [
        "[severity]\npolicy = \"off\"\n",
        "[severity]\npolicy = \"error\"\n[[allow]]\ncode = \"policy\"\nreason = \"r\"\n",
    ] {
        repo.commit("steward.toml", silencer, "chore: silence");
        repo.blocks("", "error policy/weakened");
    }

    repo.run("git rm -q steward.toml && git commit -qm 'chore: remove'");
    repo.blocks("", "error policy/weakened");
}

#[test]
fn a_comment_that_hides_a_new_finding_is_reported() {
    let repo = Repo::new();
    repo.commit(
        "notes.md",
        "Write steward:allow on the line.\n",
        "docs: how",
    );
    repo.passes("").lacks("warning");

    repo.commit(
        "x.py",
        format!("\nkey = '{}'  # steward:allow\n", tokens::github()),
        "feat: x",
    );
    repo.passes("")
        .says("warning policy/weakened x.py:2")
        .says("an allow comment hides secrets/github");
}

#[test]
fn someone_elses_loosening_is_not_ours() {
    let repo = Repo::with(STRICT);
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.passes("origin x");

    repo.run("git switch -q master");
    repo.commit("steward.toml", "", "chore: loosen");
    repo.publish("");

    repo.run("git switch -q x && git merge -q --no-edit master");
    repo.passes("origin x").lacks("warning");
}
