//! These tests cover what an update of the records keeps, and which commands write nothing.

use std::fs;

use encoding_rs::Encoding;
use regex::Regex;
use serde_json::json;

use super::records::{ARCHIVE, STATE, two_files};
use crate::support::{Repo, as_saved};

/// A person has edited this state, and has added a key that steward does not know.
const EDITED_STATE: &str = r#"{
    "orchard": {"rows": [1, 2.50, 123456789012345678901234567890], "keeper": "Zo\u00eb"},
    "version": "1.0",
    "session_count" : 2,
    "growth_sessions": 2,
    "suspects": ["lib/csv.py"],
    "notes": "pruned → tidy"
}
"#;

/// A person has edited this archive, and has added a sample and a footer.
const EDITED_ARCHIVE: &str = "\
# Set aside

## Format
```
## [name]
- **Revival conditions**: [when]
```

## Archive

## lib/csv.py + lib/csv.md
- **Revival conditions**: a shop asks for CSV
- **Archived**: 2026-03-01

---

## Coppice Log

### Review: 2026-03-02 (spring)
- **Evaluated**: 1

---

*Kept by the shop team.*
";

/// These steps of `steward forest` only report.
const REPORTS: [&str; 7] = [
    "prescribe",
    "canopy",
    "coppice",
    "undergrowth",
    "undergrowth probe",
    "greenwood cart.py",
    "mycelium",
];

/// These commands write the state.
const UPDATES: [&str; 8] = [
    "forest prescribe Tidy --done-when tidy",
    "forest canopy --record",
    "forest coppice --record",
    "forest undergrowth probe Fast",
    "forest greenwood cart.py --record",
    "forest mycelium record fire",
    "deadwood --archive --path a.txt",
    "grove --record",
];

fn with_edited_records() -> Repo {
    let repo = two_files();
    repo.write(STATE, EDITED_STATE);
    repo.write(ARCHIVE, EDITED_ARCHIVE);
    repo
}

/// Replaces each time and date that steward has just written with `NOW`.
fn undated(text: &str) -> String {
    let time = Regex::new(r"\d{4}-\d\d-\d\dT[\d:]+Z").unwrap();
    let new_date = Regex::new(r"[\d-]{10}( —| \(steward|\n- \*\*Archived by)").unwrap();

    let text = time.replace_all(text, "NOW");
    new_date.replace_all(&text, "NOW$1").into_owned()
}

#[test]
fn an_update_changes_only_its_own_values() {
    let repo = with_edited_records();

    repo.run("steward forest mycelium record growth");

    let new_end = r#",
    "last_session": "NOW",
    "growth_counted_at": "NOW",
    "growth_since_deadwood": 3,
    "recent_sessions": ["growth"],
    "current_season": "growth",
    "last_updated": "NOW"
}"#;
    let expected = EDITED_STATE.replace(": 2,", ": 3,").replace("\n}", new_end);
    assert_eq!(undated(&repo.read(STATE)), expected);
    assert_eq!(repo.read(ARCHIVE), EDITED_ARCHIVE);
}

#[test]
fn archiving_and_retiring_keep_the_prose() {
    let repo = with_edited_records();

    repo.run(
        "steward deadwood --archive --path a.txt --path b.txt --path a.txt \
         --revive-if 'after 2999-01-01' &&
         steward forest coppice --promote ./b.txt --retire lib/csv.md --reason 'Nobody asked.'",
    );

    let archive = undated(&repo.read(ARCHIVE));
    insta::assert_snapshot!(archive);
    assert!(archive.ends_with("team.*\n"), "the last line end was lost");
    assert_eq!(repo.state()["suspects"], json!(["a.txt"]));
    assert_eq!(repo.state()["retired"], json!(["lib/csv.py"]));
    assert!(repo.has("a.txt") && repo.has("b.txt"));
}

/// `FileFormat` says how a file is saved, apart from its text.
#[derive(Debug, PartialEq)]
struct FileFormat {
    /// These hold the byte order mark, if there is one.
    first_bytes: Vec<u8>,
    encoding: &'static Encoding,
    has_crlf: bool,
    has_bare_lf: bool,
}

/// `SavedRecord` is a record as it is on disk.
#[derive(Debug)]
struct SavedRecord {
    format: FileFormat,
    /// This is the text with `\n` for line ends, none at its end, and no new dates.
    text: String,
}

impl SavedRecord {
    fn read(repo: &Repo, path: &str) -> Self {
        let bytes = fs::read(repo.path.join(path)).unwrap();
        let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);

        Self {
            format: FileFormat {
                first_bytes: bytes[..3].to_vec(),
                encoding,
                has_crlf: text.contains("\r\n"),
                has_bare_lf: text.replace("\r\n", "").contains('\n'),
            },
            text: undated(text.replace("\r\n", "\n").trim_end()),
        }
    }
}

#[test]
fn both_files_stay_as_they_were_saved() {
    let repo = with_edited_records();
    let update = || repo.run("steward forest coppice --retire lib/csv.py");
    let read_both = || [STATE, ARCHIVE].map(|path| SavedRecord::read(&repo, path));
    update();
    let plain = read_both();

    let archives = as_saved(EDITED_ARCHIVE).map(|(_, bytes)| bytes);
    for ((way, state), archive) in as_saved(EDITED_STATE).into_iter().zip(archives) {
        repo.write(STATE, state);
        repo.write(ARCHIVE, archive);
        let before = read_both();

        update();

        for (index, after) in read_both().iter().enumerate() {
            assert_eq!(after.format, before[index].format, "{way}");
            assert_eq!(after.text, plain[index].text, "{way}");
        }
    }

    let mixed_line_ends = EDITED_ARCHIVE.replacen('\n', "\r\n", 1);
    repo.write(ARCHIVE, mixed_line_ends);
    update();
    let archive = repo.read(ARCHIVE);
    assert!(archive.starts_with("# Set aside\r\n\n## Format\n"));
}

#[test]
fn concurrent_updates_lose_nothing() {
    let repo = Repo::empty();
    repo.write_empty(&["1.txt", "2.txt", "3.txt", "4.txt", "5.txt"]);

    repo.run(
        "for n in $(seq 20); do steward forest mycelium record growth --note \"note $n\" & done
         for file in *.txt; do steward deadwood --archive --path $file & done
         wait",
    );

    let mycelium = repo.forest("mycelium");
    let coppice = repo.forest("coppice");
    assert_eq!(mycelium["sessions"], 20);
    assert_eq!(mycelium["notes"].as_array().unwrap().len(), 20);
    assert_eq!(mycelium["suspects"].as_array().unwrap().len(), 5);
    assert_eq!(coppice["suspects"].as_array().unwrap().len(), 5);
}

/// Runs every report and every dry run in `repo`, and asserts that no file changes.
fn assert_nothing_is_written(repo: &Repo, report_format: &str, dry_run_format: &str) {
    let working_tree = || {
        let mut files = repo.snapshot();
        files.retain(|(path, ..)| !path.starts_with(repo.path.join(".git")));
        files
    };
    let before = working_tree();

    for step in REPORTS {
        let command = format!("steward forest {step} --format {report_format}");
        let report = repo.sh(&command).exits(0);
        if report_format == "json" {
            assert_eq!(report.json()["changed"], json!([]), "{step}");
        } else {
            assert!(report.stdout.starts_with("## "), "{step}");
        }
    }
    for update in UPDATES {
        repo.sh(&format!(
            "steward {update} --dry-run --format {dry_run_format}"
        ))
        .exits(0)
        .says("+++ b/forestry-state.json");
    }

    assert_eq!(working_tree(), before);
}

#[test]
fn reports_and_dry_runs_start_no_records_before_the_first_commit() {
    assert_nothing_is_written(&two_files(), "json", "text");
}

#[test]
fn reports_and_dry_runs_leave_the_records_as_they_are() {
    let repo = with_edited_records();
    repo.commit_all("chore: keep records");

    assert_nothing_is_written(&repo, "markdown", "markdown");
}
