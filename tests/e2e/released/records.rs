//! The approval, the memory and the forestry records of each release still open whole.

use serde_json::{Value, json};

use super::fixtures::{RELEASES, Release};
use crate::support::Repo;

const STATE: &str = "forestry-state.json";
const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";

/// Asserts that `new` has all that `old` has. An object may have gained fields.
#[track_caller]
fn assert_keeps(new: &Value, old: &Value) {
    match old {
        Value::Object(fields) => {
            for (key, field) in fields {
                let kept = new
                    .get(key)
                    .unwrap_or_else(|| panic!("no {key} in {new:#}"));
                assert_keeps(kept, field);
            }
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{new:#}");
            for (index, item) in items.iter().enumerate() {
                assert_keeps(&new[index], item);
            }
        }
        _ => assert_eq!(new, old),
    }
}

/// Returns what a steward command prints as JSON.
#[track_caller]
fn report(repo: &Repo, command: &str) -> Value {
    repo.sh(&format!("steward {command} --format json"))
        .exits(0)
        .json()
}

/// Puts the release's approval of `dev` into `repo`.
fn restore_approval(release: &Release, repo: &Repo) {
    let script = r#"record=$(git hash-object -w -t commit "$RELEASE/approval/commit.txt") &&
        git update-ref "$(cat "$RELEASE/approval/ref.txt")" "$record""#;
    release.sh(repo, script).exits(0);
}

/// Returns the export that the release made of its memory.
fn old_export(release: &Release) -> Value {
    serde_json::from_str(&release.read("memory-export.json")).unwrap()
}

#[test]
fn an_old_approval_lets_a_promotion_through() {
    for release in RELEASES {
        let repo = release.project("reviewed");
        repo.sh("steward promote -m Basket")
            .exits(1)
            .says("branch/unreviewed");

        restore_approval(release, &repo);
        let promotion = report(&repo, "promote -m Basket");
        assert_eq!(promotion["result"], "promoted");
        assert_eq!(promotion["reviewers"], json!(["Robin Reviewer"]));
    }
}

#[test]
fn an_old_approval_lets_a_push_through() {
    for release in RELEASES {
        let repo = release.project("reviewed");
        repo.run("steward install");
        repo.blocks("origin dev:master", "branch/unreviewed");

        restore_approval(release, &repo);
        repo.passes("origin dev:master");
    }
}

#[test]
fn an_old_database_exports_whole_and_can_be_searched_and_added_to() {
    for release in RELEASES {
        let repo = release.project("reviewed");
        release.restore("memory", &repo);
        assert_keeps(&report(&repo, "memory export"), &old_export(release));

        report(&repo, "memory add 'Refunds take three days'");
        let old = report(&repo, "memory search 'why do webhooks repeat?'");
        assert_eq!(
            old["entries"][0]["text"],
            "The bank resends webhooks, so retries must be idempotent"
        );
        let new = report(&repo, "memory search refunds");
        assert_eq!(new["entries"][0]["text"], "Refunds take three days");
    }
}

#[test]
fn an_old_export_imports_whole() {
    for release in RELEASES {
        let repo = release.project("reviewed");
        let import = r#"steward memory import "$RELEASE/memory-export.json""#;
        release.sh(&repo, import).exits(0);

        assert_keeps(&report(&repo, "memory export"), &old_export(release));
    }
}

#[test]
fn old_forestry_records_open() {
    for release in RELEASES {
        let repo = release.project("reviewed");
        release.restore("forestry", &repo);

        let prescription = json!({
            "what": "Add the cart",
            "done_when": "it sums",
            "not_today": ["a.txt"],
            "files": ["src/**"],
        });
        assert_keeps(
            &report(&repo, "forest prescribe")["prescription"],
            &prescription,
        );

        let state = json!({ "season": "balanced", "sessions": 2, "suspects": ["csv.py"] });
        assert_keeps(&report(&repo, "forest mycelium"), &state);

        let suspect = json!({ "name": "csv.py", "status": "due", "revive_if": "after 2001-01-01" });
        let archive = json!({ "suspects": [suspect], "retired": ["xml.py"], "unarchived": [] });
        assert_keeps(&report(&repo, "forest coppice"), &archive);

        let probe = json!({ "question": "Is a cache needed?", "time_box": "1h", "finding": "no" });
        assert_keeps(
            &report(&repo, "forest undergrowth probe")["probes"],
            &json!([probe]),
        );
    }
}

#[test]
fn old_forestry_records_survive_an_edit() {
    for release in RELEASES {
        let repo = release.project("reviewed");
        release.restore("forestry", &repo);
        let mut expected: Value = serde_json::from_str(&repo.read(STATE)).unwrap();
        let old_archive = repo.read(ARCHIVE);

        repo.run("steward deadwood --archive --path basket.txt");

        let state: Value = serde_json::from_str(&repo.read(STATE)).unwrap();
        expected["suspects"] = json!(["csv.py", "basket.txt"]);
        expected["last_updated"] = state["last_updated"].clone();
        assert_keeps(&state, &expected);

        let archive = repo.read(ARCHIVE);
        assert!(archive.contains("## basket.txt"), "{archive}");

        // The search for each old line goes on from where the one before it was found.
        let mut lines = archive.lines();
        for old_line in old_archive.lines() {
            assert!(
                lines.any(|line| line == old_line),
                "`{old_line}` is lost or out of order in\n{archive}"
            );
        }
    }
}
