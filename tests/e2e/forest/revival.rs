//! Archiving suspects, and what brings them back.

use serde_json::{Value, json};

use crate::forest::records::{ARCHIVE, STATE};
use crate::support::Repo;

fn statuses(repo: &Repo) -> Vec<Value> {
    repo.forest("coppice")["suspects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["status"].clone())
        .collect()
}

#[test]
fn conditions_are_tested_where_a_machine_can() {
    let repo = Repo::new();
    repo.write(".gitignore", "*.db\n");
    ["shop.db", "Makefile", "my docs/[id].md"]
        .iter()
        .for_each(|path| repo.write(path, "x\n"));
    let cases = [
        ("b.txt exists", "due"),
        ("Revive if the file ./b.txt Exists.", "due"),
        ("c.txt exists", "dormant"),
        ("shop.db exists", "due"),
        ("`Makefile` exists", "due"),
        ("`my docs/[id].md` exists", "due"),
        ("../message exists", "judgement"),
        ("demand exists", "judgement"),
        ("b.txt no longer exists", "judgement"),
        ("after 2001-01-01", "due"),
        ("2001-01-01 has passed", "due"),
        ("after 2999-01-01", "dormant"),
        ("after 2001-13-01", "judgement"),
        ("not referenced again", "judgement"),
        ("b.txt exists AND after 2999-01-01", "dormant"),
        ("b.txt exists AND a shop asks", "judgement"),
        ("c.txt exists AND a shop asks", "dormant"),
        ("c.txt exists OR after 2001-01-01", "due"),
        ("a shop asks; b.txt exists", "due"),
        ("a shop asks; c.txt exists", "judgement"),
        ("\n  - c.txt exists\n  - b.txt exists", "due"),
        ("", "judgement"),
    ];
    let entry = |(number, (conditions, _)): (usize, &(&str, &str))| {
        format!("\n## old{number}.py\n- **Revival conditions**: {conditions}\n")
    };
    repo.write(
        ARCHIVE,
        format!(
            "## Archive\n{}",
            cases.iter().enumerate().map(entry).collect::<String>()
        ),
    );
    let found = statuses(&repo);
    assert_eq!(
        cases
            .iter()
            .zip(&found)
            .map(|(case, status)| (case.0, status.as_str().unwrap()))
            .collect::<Vec<_>>(),
        cases
    );
    repo.sh("steward forest coppice")
        .says("b.txt exists (met) AND after 2999-01-01 (not met)");
}

#[test]
fn only_a_live_file_revives_by_referring() {
    let repo = Repo::new();
    repo.write("main.py", "print(1)\n");
    repo.write("export.py", "import ledger\n");
    repo.commit("ledger.py", "rows = []\n", "feat: export");
    repo.run("steward deadwood --archive --path export.py --path ledger.py");
    assert_eq!(statuses(&repo), ["dormant", "dormant"]);
    repo.write("main.py", "import ledger\n");
    assert_eq!(statuses(&repo), ["dormant", "due"]);
    repo.run("steward forest coppice --promote ledger.py");
    assert_eq!(repo.state()["suspects"], json!(["export.py"]));
    assert!(
        !repo.read(ARCHIVE).contains("## ledger.py")
            && repo.state()["last_coppice_run"].is_string()
    );
}

#[test]
fn a_pass_archives_its_suspects_once_and_deletes_nothing() {
    let repo = Repo::with(
        "[[forest.verdict]]\npaths = [\"a.txt\"]\nclass = \"suspect\"\nreason = \"unsure\"\n",
    );
    repo.commit("b.txt.orig", "b\n", "chore: leftover");
    repo.run("steward deadwood --archive");
    let archive = repo.read(ARCHIVE);
    repo.run("steward deadwood --archive");
    assert_eq!(repo.read(ARCHIVE), archive);
    assert!(
        archive.contains("\n## a.txt\n") && archive.contains("referenced again"),
        "{archive}"
    );
    assert_eq!(
        [
            &repo.state()["suspects"],
            &repo.state()["deadwood_proposed"]
        ],
        [&json!(["a.txt"]), &json!(["b.txt.orig"])]
    );
    assert!(repo.has("a.txt") && repo.has("b.txt.orig"));
}

#[test]
fn a_suspect_written_as_an_object_is_reviewed_and_kept() {
    let repo = Repo::new();
    let described =
        json!({ "name": "a.txt", "why_suspect": "idle", "revival_conditions": ["b.txt exists"] });
    repo.write(
        STATE,
        json!({ "suspects": [described, "lib/"] }).to_string(),
    );
    assert_eq!(statuses(&repo), ["due"]);
    assert_eq!(
        repo.forest("coppice")["unarchived"],
        json!(["a.txt", "lib/"])
    );
    repo.run("steward forest coppice --retire lib");
    assert_eq!(
        [&repo.state()["suspects"], &repo.state()["retired"]],
        [&json!([described]), &json!(["lib/"])]
    );
}

#[test]
fn a_wrong_name_changes_nothing() {
    let repo = Repo::new();
    repo.run("steward deadwood --archive --path a.txt");
    let before = [STATE, ARCHIVE].map(|path| repo.read(path));
    repo.sh("steward forest coppice --promote a.txt --retire c.txt")
        .exits(2)
        .says("c.txt is not a suspect");
    repo.sh("steward forest coppice --reason idle")
        .exits(2)
        .says("--retire");
    repo.sh("steward deadwood --archive --path c.txt")
        .exits(2)
        .says("c.txt");
    assert_eq!([STATE, ARCHIVE].map(|path| repo.read(path)), before);
}

#[test]
fn archiving_one_path_is_no_pass_and_never_a_silent_nothing() {
    let repo = Repo::new();
    repo.run("steward deadwood --archive --path a.txt");
    assert!(repo.state()["last_deadwood_run"].is_null());
    repo.sh("steward deadwood --archive --path a.txt --revive-if 'c.txt exists'")
        .exits(2)
        .says("already");
    repo.run("steward forest coppice --retire a.txt");
    repo.sh("steward deadwood --archive --path a.txt")
        .exits(2)
        .says("already");
}
