//! The state and the archive: seasons, and what an update keeps.

use serde_json::{Value, json};

use crate::support::{Repo, as_saved, tokens};

pub const STATE: &str = "forestry-state.json";
pub const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";

const KEPT_STATE: &str = r#"{
    "orchard": {"rows": [1, 2.50, 123456789012345678901234567890], "keeper": "Zo\u00eb"},
    "version": "1.0",
    "session_count" : 2,
    "growth_sessions": 2,
    "suspects": ["lib/csv.py"],
    "notes": "pruned → tidy"
}
"#;
const KEPT_ARCHIVE: &str = "# Set aside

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

impl Repo {
    #[track_caller]
    pub fn forest(&self, arguments: &str) -> Value {
        self.sh(&format!("steward forest {arguments} --format json"))
            .exits(0)
            .json()
    }

    pub fn state(&self) -> Value {
        serde_json::from_str(&self.read(STATE)).unwrap()
    }

    fn log(&self, sessions: &[(&str, usize)]) -> Value {
        for (kind, times) in sessions {
            (0..*times)
                .for_each(|_| drop(self.run(&format!("steward forest mycelium record {kind}"))));
        }
        self.forest("mycelium")["season"].take()
    }
}

fn kept() -> Repo {
    let repo = Repo::new();
    repo.write(STATE, KEPT_STATE);
    repo.write(ARCHIVE, KEPT_ARCHIVE);
    repo
}

/// With each of this run's times and dates as `NOW`.
fn undated(text: &str) -> String {
    let text = regex::Regex::new(r"\d{4}-\d\d-\d\dT[\d:]+Z")
        .unwrap()
        .replace_all(text, "NOW");
    regex::Regex::new(r"[\d-]{10}( —| \(steward|\n- \*\*Archived by)")
        .unwrap()
        .replace_all(&text, "NOW$1")
        .into()
}

#[test]
fn a_season_is_a_share_of_the_last_ten_sessions_or_of_all() {
    let repo = Repo::new();
    assert_eq!(repo.log(&[]), "balanced");
    assert_eq!(repo.log(&[("growth", 1)]), "growth");
    assert_eq!(
        repo.log(&[("growth", 1), ("mixed", 1)]),
        "balanced",
        "2 of 3"
    );
    assert_eq!(
        repo.log(&[("fire", 2), ("growth", 4)]),
        "balanced",
        "6 of 9"
    );
    assert_eq!(repo.log(&[("GROWTH", 1)]), "growth", "7 of 10");
    assert_eq!(
        repo.log(&[("maintenance", 1)]),
        "balanced",
        "6 of the last 10"
    );
    assert_eq!(
        repo.log(&[("maintenance", 4)]),
        "balanced",
        "5 of the last 10"
    );
    assert_eq!(
        repo.log(&[("maintenance", 1)]),
        "maintenance",
        "6 of the last 10"
    );
    let state = repo.state();
    let totals = [
        "session_count",
        "growth_sessions",
        "maintenance_sessions",
        "fire_sessions",
    ]
    .map(|key| &state[key]);
    assert_eq!(totals, [16, 7, 6, 2]);
    assert_eq!(
        (
            state["recent_sessions"].as_array().unwrap().len(),
            &state["current_season"]
        ),
        (10, &json!("maintenance"))
    );
}

#[test]
fn fire_comes_first_and_only_a_recorded_pass_ends_it() {
    let repo = Repo::new();
    assert_eq!(repo.log(&[("growth", 14)]), "growth");
    assert_eq!(repo.log(&[("growth", 1)]), "fire");
    repo.run("steward deadwood && steward deadwood --record --dry-run");
    assert_eq!(repo.log(&[("maintenance", 6), ("fire", 1)]), "fire");
    repo.run("steward deadwood --record");
    assert_eq!(repo.log(&[]), "maintenance");
    assert_eq!(repo.state()["growth_since_deadwood"], 0);
}

#[test]
fn a_state_with_totals_alone_has_a_season() {
    let repo = Repo::new();
    let passed = "2026-03-01T09:00:00Z";
    for (state, season) in [
        (json!({}), "balanced"),
        (
            json!({ "session_count": 6, "growth_sessions": 3, "maintenance_sessions": 3, "current_season": "growth" }),
            "balanced",
        ),
        (
            json!({ "session_count": 5, "maintenance_sessions": 3 }),
            "maintenance",
        ),
        (
            json!({ "session_count": 20, "growth_sessions": 15 }),
            "fire",
        ),
        (
            json!({ "session_count": 20, "growth_sessions": 15, "last_deadwood_run": passed }),
            "growth",
        ),
        (json!({ "fire_scheduled": true }), "fire"),
    ] {
        repo.write(STATE, state.to_string());
        assert_eq!(repo.log(&[]), season, "{state}");
        repo.log(&[("mixed", 1)]);
        assert_eq!(
            repo.state()["session_count"],
            state["session_count"].as_u64().unwrap_or(0) + 1
        );
    }
    repo.write(
        STATE,
        r#"{"growth_sessions": 3, "maintenance_sessions": 3}"#,
    );
    assert_eq!(repo.log(&[("growth", 1)]), "balanced");
    assert_eq!(repo.state()["session_count"], 7);
}

#[test]
fn an_update_changes_only_its_own_values() {
    let repo = kept();
    repo.run("steward forest mycelium record growth");
    let added = ",\n    \"growth_since_deadwood\": 3,\n    \"recent_sessions\": [\n        \"growth\"\n    ],\n    \"current_season\": \"growth\",\n    \"last_updated\": \"NOW\"\n}";
    assert_eq!(
        undated(&repo.read(STATE)),
        KEPT_STATE.replace(": 2,", ": 3,").replace("\n}", added)
    );
    assert_eq!(repo.read(ARCHIVE), KEPT_ARCHIVE);
}

#[test]
fn archiving_and_retiring_keep_the_prose() {
    let repo = kept();
    repo.run("steward deadwood --archive --path a.txt --path b.txt --path a.txt --revive-if 'after 2999-01-01'");
    repo.run(
        "steward forest coppice --promote ./b.txt --retire lib/csv.md --reason 'Nobody asked.'",
    );
    let expected = KEPT_ARCHIVE.replace("## lib/csv.py + lib/csv.md", "## ~~lib/csv.py + lib/csv.md~~ → RETIRED").replace(
        "1\n\n---\n\n*Kept",
        "1\n\n### Review: NOW (steward coppice)\n- **Evaluated**: 3 items\n- **Promoted**: 1 — ./b.txt\n- **Retired**: 1 — lib/csv.md\n- **Reason**: Nobody asked.\n\n---\n\n*Kept",
    );
    let text = undated(&repo.read(ARCHIVE));
    let (above, rest) = text
        .split_once(
            "\n- **Coppice review**: NOW — Nobody asked. **RETIRED to DEADWOOD.**\n\n## a.txt\n",
        )
        .unwrap();
    let (entry, below) = rest
        .split_once("\n- **Archived by**: steward deadwood")
        .unwrap();
    assert_eq!(format!("{above}{below}"), expected);
    assert!(
        entry.contains("- **Revival conditions**: after 2999-01-01"),
        "{entry}"
    );
    assert_eq!(
        [&repo.state()["suspects"], &repo.state()["retired"]],
        [&json!(["a.txt"]), &json!(["lib/csv.py"])]
    );
    assert!(repo.has("a.txt") && repo.has("b.txt"));
}

#[test]
fn an_archive_with_no_landmarks_keeps_its_footer() {
    let repo = Repo::new();
    repo.write(
        ARCHIVE,
        "# Set aside\n\n## Why\nFor later.\n\n## a.txt\nRevival conditions: b.txt exists\n\n---\nThe footer.\n",
    );
    assert_eq!(
        repo.forest("coppice")["suspects"].as_array().unwrap().len(),
        1
    );
    repo.run("steward forest coppice --promote a.txt");
    let text = repo.read(ARCHIVE);
    assert!(
        text.starts_with("# Set aside\n\n## Why\nFor later.\n")
            && text.contains("\n---\nThe footer.\n"),
        "{text}"
    );
    assert!(
        !text.contains("## a.txt") && text.contains("## Coppice Log"),
        "{text}"
    );
}

#[test]
fn both_files_stay_as_they_were_saved() {
    let repo = kept();
    let update = "steward forest coppice --retire lib/csv.py";
    let decoded = |path| {
        let bytes = std::fs::read(repo.path.join(path)).unwrap();
        let (text, encoding, _) = encoding_rs::UTF_8.decode(&bytes);
        (
            bytes[..3].to_vec(),
            encoding,
            undated(&text.replace("\r\n", "\n")),
            text.matches("\r\n").count(),
        )
    };
    repo.run(update);
    let clean = [STATE, ARCHIVE].map(|path| decoded(path).2);
    for ((name, state), (_, archive)) in
        as_saved(KEPT_STATE).into_iter().zip(as_saved(KEPT_ARCHIVE))
    {
        repo.write(STATE, state);
        repo.write(ARCHIVE, archive);
        let before = [STATE, ARCHIVE].map(decoded);
        repo.run(update);
        for ((before, after), clean) in before.iter().zip([STATE, ARCHIVE].map(decoded)).zip(&clean)
        {
            let crlf = if before.3 > 0 {
                after.2.matches('\n').count()
            } else {
                0
            };
            assert_eq!(
                (&after.0, after.1, after.2.trim_end(), after.3),
                (&before.0, before.1, clean.trim_end(), crlf),
                "{name}"
            );
        }
    }
    repo.write(ARCHIVE, KEPT_ARCHIVE.replacen('\n', "\r\n", 1));
    repo.run(update);
    assert!(
        repo.read(ARCHIVE)
            .starts_with("# Set aside\r\n\n## Format\n")
    );
}

#[test]
fn concurrent_updates_lose_nothing() {
    let repo = Repo::new();
    (0..5).for_each(|number| repo.write(&format!("part{number}.txt"), "part\n"));
    repo.run(
        "for n in $(seq 20); do steward forest mycelium record growth --note \"note $n\" & done
         for n in 0 1 2 3 4; do steward deadwood --archive --path part$n.txt & done; wait",
    );
    let (mycelium, coppice) = (repo.forest("mycelium"), repo.forest("coppice"));
    assert_eq!(mycelium["sessions"], 20);
    let lengths = [
        &mycelium["notes"],
        &mycelium["suspects"],
        &coppice["suspects"],
    ]
    .map(|list| list.as_array().unwrap().len());
    assert_eq!(lengths, [20, 5, 5]);
}

#[test]
fn a_damaged_state_is_reported_and_left() {
    let repo = Repo::new();
    let cases: [(&[u8], &str); 9] = [
        (b"", "not a JSON object"),
        (b"[]", "not a JSON object"),
        (b"{\n<<<<<<< ours\n}", "line 2"),
        (
            br#"{"session_count": "6"}"#,
            "`session_count` is not a whole number",
        ),
        (br#"{"suspects": "a.txt"}"#, "`suspects` is not a list"),
        (br#"{"notes": {"march": "tidy"}}"#, "`notes` is not text"),
        (br#"{"prescription": "tidy"}"#, "`prescription` is not"),
        (br#"{"version": "2.0"}"#, "newer steward"),
        (b"{\"notes\": \"caf\xe9\"}", "not valid UTF-8"),
    ];
    for (content, cause) in cases {
        repo.write(STATE, content);
        for command in [
            "forest mycelium record growth",
            "deadwood --archive --path a.txt",
        ] {
            repo.sh(&format!("steward {command}"))
                .exits(2)
                .says(STATE)
                .says(cause);
        }
        assert_eq!(std::fs::read(repo.path.join(STATE)).unwrap(), content);
        assert!(!repo.has(ARCHIVE));
    }
}

#[test]
fn a_damaged_archive_stops_only_what_needs_it() {
    for (content, cause) in [
        ("## Archive\n<<<<<<< ours\n", "conflict markers"),
        ("~~~\n## Archive\n## b.txt\n", "open code fence"),
        ("#\0 \0", "UTF-16"),
        ("## Archive\n<!--\n## b.txt\n", "open comment"),
        ("## Archive\r## b.txt\r", "carriage returns"),
    ] {
        let repo = Repo::new();
        repo.write(ARCHIVE, content);
        for command in [
            "forest coppice",
            "forest coppice --record",
            "deadwood --archive --path a.txt",
        ] {
            repo.sh(&format!("steward {command}"))
                .exits(2)
                .says(ARCHIVE)
                .says(cause);
        }
        assert!(!repo.has(STATE));
        repo.run("steward forest mycelium record growth");
        assert_eq!(repo.read(ARCHIVE), content);
    }
    let repo = Repo::new();
    repo.write("docs/suspect_archive.md", KEPT_ARCHIVE);
    if !repo.has(ARCHIVE) {
        repo.sh("steward forest coppice")
            .exits(2)
            .says("another letter case");
    }
}

#[test]
fn a_link_is_followed_only_within_the_working_tree() {
    let repo = Repo::new();
    let outside = repo.at("outside");
    outside.write("state.json", "{}");
    let before = outside.snapshot();
    repo.run("ln -s ../outside docs");
    repo.sh("steward deadwood --archive --path a.txt")
        .exits(2)
        .says("out of the working tree");
    repo.write(".git/own.json", "{}");
    for target in [
        "../outside/state.json",
        "../outside/new.json",
        ".git/own.json",
    ] {
        repo.run(&format!("ln -sf {target} {STATE}"));
        repo.sh("steward forest mycelium record growth")
            .exits(2)
            .says("out of the working tree");
    }
    assert_eq!(outside.snapshot(), before);
    repo.write("meta/state.json", "{}");
    repo.run(&format!(
        "ln -sf meta/state.json {STATE} && steward forest mycelium record growth && test -L {STATE}"
    ));
    assert_eq!(repo.state()["session_count"], 1);
}

#[test]
fn reports_and_dry_runs_write_nothing() {
    for repo in [Repo::new(), kept()] {
        let files = || {
            repo.snapshot()
                .into_iter()
                .filter(|(path, ..)| !path.starts_with(repo.path.join(".git")))
                .collect::<Vec<_>>()
        };
        let before = files();
        for step in [
            "prescribe",
            "canopy",
            "coppice",
            "undergrowth",
            "undergrowth probe",
            "greenwood cart.py",
            "mycelium",
        ] {
            assert_eq!(repo.forest(step)["changed"], json!([]));
            assert!(
                repo.run(&format!("steward forest {step} --format markdown"))
                    .starts_with("## ")
            );
        }
        for command in [
            "forest prescribe Tidy --done-when tidy",
            "forest canopy --record",
            "forest coppice --record",
            "forest undergrowth probe Fast",
            "forest greenwood cart.py --record",
            "forest mycelium record fire",
            "deadwood --archive --path a.txt",
            "grove --record",
        ] {
            for format in ["text", "markdown"] {
                repo.sh(&format!("steward {command} --dry-run --format {format}"))
                    .exits(0)
                    .says("+++ b/forestry-state.json");
            }
        }
        assert_eq!(files(), before);
    }
}

#[test]
fn users_words_stay_text() {
    let repo = Repo::new();
    let name = "<b>[id]__x.txt";
    repo.write(name, "x\n");
    repo.write(
        "../words",
        "one\n\n## two\n```\n<img src=x> [a](b) @all \u{1b}[2J",
    );
    repo.run(&format!(
        "steward deadwood --archive --path '{name}' --revive-if \"$(cat ../words)\""
    ));
    let suspects = repo.forest("coppice")["suspects"].take();
    assert_eq!(
        (
            suspects.as_array().unwrap().len(),
            &suspects[0]["name"],
            &suspects[0]["tracked"]
        ),
        (1, &json!(name), &json!(true))
    );
    assert_eq!(
        suspects[0]["revive_if"],
        "one ## two ``` <img src=x> [a](b) @all \\u{1b}[2J"
    );
    assert!(repo.read(ARCHIVE).contains("\\<img src=x> \\[a](b)"));
    repo.sh("steward forest prescribe \"$(cat ../words)\" --done-when never")
        .exits(0)
        .lacks("\u{1b}");
    repo.sh("steward forest prescribe --format markdown")
        .says("\\<img src=x\\> \\[&#8203;a\\](b)")
        .lacks("@all")
        .lacks("\n## two");
    repo.run(&format!("steward forest coppice --retire '{name}'"));
    assert_eq!(repo.forest("coppice")["retired"], json!([name]));
}

#[test]
fn no_secret_is_stored_or_shown() {
    let (repo, token) = (Repo::new(), tokens::github());
    let secret = &token[4..];
    for command in [
        "forest prescribe TOKEN --done-when TOKEN --not-today TOKEN",
        "forest undergrowth probe TOKEN --finding TOKEN",
        "forest mycelium record growth --note TOKEN",
        "deadwood --archive --path a.txt --revive-if TOKEN",
        "forest coppice --retire a.txt --reason TOKEN",
    ] {
        repo.sh(&format!("steward {}", command.replace("TOKEN", &token)))
            .exits(0)
            .lacks(secret);
    }
    assert!(!repo.read(STATE).contains(secret) && !repo.read(ARCHIVE).contains(secret));
    repo.write(
        STATE,
        json!({ "notes": format!("typed in\n{token}") }).to_string(),
    );
    for format in ["text", "markdown", "json"] {
        repo.sh(&format!("steward forest mycelium --format {format}"))
            .exits(0)
            .says("redacted")
            .lacks(secret);
    }
}
