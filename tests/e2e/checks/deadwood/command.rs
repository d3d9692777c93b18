//! These tests cover the settings and the output formats of `steward deadwood`.

use super::scan::{scan, scan_of};
use crate::support::Repo;

const SETTINGS: &str = r#"
[forest]
roots = ["src/a_old.py"]
topology = ["src/**"]

[[forest.verdict]]
paths = ["src/c.orig"]
class = "nurse"
reason = "a sample"
"#;

#[test]
fn roots_topology_and_verdicts_overrule_the_evidence() {
    let repo = Repo::with_files(&[
        ("src/a_old.py", "import b_old"),
        ("src/b_old.py", ""),
        ("src/c.orig", ""),
        ("misc/d.txt", ""),
    ]);
    scan(&repo).flags(&[
        "SUSPECT src/",
        "SUSPECT src/a_old.py",
        "SUSPECT src/b_old.py",
        "DEADWOOD src/c.orig",
    ]);

    repo.commit("steward.toml", SETTINGS, "chore: declare");
    scan(&repo)
        .flags(&["DIVERGENT misc/d.txt"])
        .explains("NURSE file src/c.orig", "a sample");

    repo.write_empty(&["src/e.txt", "misc/e.txt"]);
    repo.commit_all("feat: more");
    scan_of(&repo, "HEAD~..HEAD").flags(&["DIVERGENT misc/e.txt"]);

    let without_reason = SETTINGS.replace(r#"reason = "a sample""#, "");
    repo.write("steward.toml", without_reason);
    repo.sh("steward deadwood").exits(2).says("reason");
}

#[test]
fn each_format_tells_the_same_and_writes_nothing() {
    let repo = Repo::with_files(&[("src/main.py", ""), ("src/a_old.py", "")]);
    let before = repo.snapshot();

    let text = repo.sh("steward deadwood");
    insta::assert_snapshot!("text", text.snapshot());

    let markdown = repo.sh("steward deadwood --format markdown");
    insta::assert_snapshot!("markdown", markdown.snapshot());

    repo.check("--all --only deadwood")
        .finds(&["warning deadwood/suspect src/a_old.py"]);
    repo.sh("steward deadwood nowhere").exits(2).says("nowhere");

    assert!(repo.snapshot() == before, "a file was written");
}
