//! `steward memory`, and the lessons that gates teach.

use serde_json::json;

use crate::support::agent::holds;
use crate::support::{CONVENTIONAL, Repo, as_saved, tokens};

const DATABASE: &str = ".git/steward/memory.db";

fn found(repo: &Repo, arguments: &str) -> Vec<String> {
    let json = repo
        .sh(&format!("steward memory search --format json {arguments}"))
        .exits(0)
        .json();
    json["entries"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["text"].as_str().unwrap().to_owned())
        .collect()
}

fn stored_bytes(repo: &Repo) -> String {
    repo.run("cat .git/steward/memory.db* | tr -cd '[:print:]'")
}

#[test]
fn entries_and_sections_are_ranked_for_any_text() {
    let repo = Repo::new();
    assert!(found(&repo, "anything").is_empty() && !repo.has(DATABASE));
    repo.run(
        "steward memory add 'The cache is warmed at night' && steward memory add '- C++ builds need 数据库迁移, café'",
    );
    repo.sh("steward memory add --kind Decision Cache entries live in SQLite")
        .says("stored decision 3");
    repo.sh("steward memory add --done 'the parser' --next 'its tests' --blockers 'no samples'")
        .says("stored handoff 4");
    repo.sh("steward memory add 'The cache is warmed at night'")
        .says("already had note 1");
    assert_eq!(
        found(&repo, "'why is the cache in sqlite?'"),
        [
            "Cache entries live in SQLite",
            "The cache is warmed at night"
        ]
    );
    assert_eq!(
        found(&repo, "cached --kind note"),
        ["The cache is warmed at night"]
    );
    assert_eq!(
        found(&repo, "sample"),
        ["Done: the parser\nNext: its tests\nBlockers: no samples"]
    );
    ["c++", "迁移", "什么时候迁移数据库", "CAFE"]
        .iter()
        .for_each(|asked| assert!(found(&repo, asked)[0].contains("C++"), "{asked}"));
    for asked in [
        "'\"'",
        "'a AND OR NOT ('",
        "'text: NEAR(x y)'",
        "'*'",
        "'-x ^y'",
        "\"'; DROP TABLE entries; --\"",
        "''",
    ] {
        found(&repo, asked);
    }
    assert_eq!(found(&repo, "").len(), 4);

    for (how, bytes) in as_saved(
        "# App\n\nIntro.\n\n## Deploying\n\nDeploys go through the canary.\n\n```\n# not a heading\n```\n",
    ) {
        repo.write("Agents.md", bytes);
        let output = repo
            .sh("steward memory search 'how to deploy'")
            .says("section  Agents.md:5")
            .says("not a heading")
            .lacks("Intro");
        assert!(!output.stdout.contains('\r'), "{how}");
    }
    repo.run("steward install --host codex && git worktree add -q ../second");
    assert!(found(&repo, "no-verify refused").is_empty());
    assert_eq!(found(&repo.at("second"), "sqlite").len(), 1);
    repo.sh("steward memory add ' '")
        .exits(2)
        .says("nothing to store");
    repo.sh("steward memory add --knd plan x").exits(2);
    repo.sh("head -c 300000 /dev/zero | tr '\\0' x | steward memory add -")
        .exits(2)
        .says("at most 256 KiB");
}

#[test]
fn a_secret_is_never_stored_and_what_is_forgotten_is_erased() {
    let repo = Repo::with("[[secrets.pattern]]\nkind = \"badge\"\nregex = 'BADGE-[0-9]{8}'\n");
    let secret = tokens::github();
    repo.sh(&format!(
        "steward memory add 'The key is {secret}, or BADGE-73920164'"
    ))
    .exits(0)
    .says("a secret taken out");
    repo.run("steward memory add 'Zanzibar is the codename'");
    holds(
        &stored_bytes(&repo),
        &["The key is [redacted]", "Zanzibar"],
        &[&secret[8..], "73920164"],
    );
    repo.sh("steward memory forget 2 9")
        .exits(2)
        .says("no entry or lesson `9`");
    repo.sh("steward memory forget 2 --dry-run")
        .says("-Zanzibar");
    repo.sh("steward memory add more --dry-run").says("+more");
    assert_eq!(
        repo.sh("steward memory stats --format json").json()["entries"],
        2
    );
    repo.run("steward memory forget 2");
    holds(
        &stored_bytes(&repo).to_lowercase(),
        &["the key is"],
        &["zanzibar"],
    );
    repo.sh("steward uninstall").says("the memory is yours too");
    assert_eq!(found(&repo, "key").len(), 1);
}

#[test]
fn parallel_writers_lose_nothing() {
    let repo = Repo::new();
    repo.run(
        "for n in $(seq 24); do (steward memory add \"note $n\" || touch failed) & done; wait",
    );
    assert!(!repo.has("failed"));
    assert_eq!(found(&repo, "--limit 99").len(), 24);
}

#[test]
fn an_export_is_imported_whole_and_only_once() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("steward memory add --kind plan 'Étape one' && steward memory add --kind lesson 'Lock first'");
    repo.commit_all("sloppy");
    repo.blocks("origin master", "commit/format");
    let export = repo.run("steward memory export");
    for (how, bytes) in as_saved(&export) {
        let clone = repo.teammate("clone");
        clone.write("../export", bytes);
        clone
            .sh("steward memory import ../export --dry-run")
            .says("+Étape one");
        assert!(!clone.has(DATABASE));
        clone
            .sh("steward memory import ../export")
            .says("imported 2, and had 0");
        clone
            .sh("steward memory import ../export")
            .says("imported 0, and had 2");
        assert_eq!(clone.run("steward memory export"), export, "{how}");
        repo.run("rm -rf ../clone");
    }
    for (file, why) in [
        ("[]", "neither"),
        (r#"{"version": 2, "entries": []}"#, "newer steward"),
        (
            r#"{"entries": [{"kind": "note", "text": "new"}, {"kind": "x", "text": "y"}]}"#,
            "entry 2",
        ),
    ] {
        repo.write("../bad", file);
        repo.sh("steward memory import ../bad")
            .exits(2)
            .says("nothing was imported")
            .says(why);
    }
    assert_eq!(repo.run("steward memory export"), export);
}

#[test]
fn memstacks_database_gives_this_projects_entries() {
    let (repo, secret) = (Repo::new(), tokens::github());
    let tables = format!(
        "PRAGMA journal_mode = WAL;
        CREATE TABLE sessions (id INTEGER PRIMARY KEY, project, date, accomplished, files_changed, commits, decisions, problems, next_steps, duration, raw_markdown, created_at);
        CREATE TABLE insights (id INTEGER PRIMARY KEY, project, type, content, context, tags, created_at);
        CREATE TABLE plans (id INTEGER PRIMARY KEY, project, task_number, description, status, blocked_reason, updated_at);
        INSERT INTO sessions (project, date, accomplished, next_steps) VALUES ('Origin', '2026-03-01', 'the parser', 'use {secret}'), ('shop', '2026-03-02', 'the cart', NULL);
        INSERT INTO insights (type, content) VALUES ('decision', 'Prefer plain files');
        INSERT INTO plans (project, task_number, description, status) VALUES ('Origin', 1, 'Ship it', 'pending');"
    );
    rusqlite::Connection::open(repo.path.join("old.db"))
        .unwrap()
        .execute_batch(&tables)
        .unwrap();
    repo.sh("steward memory import old.db --project nothing")
        .exits(2)
        .says("one of Origin and shop");
    repo.sh("steward memory import old.db")
        .exits(0)
        .says("imported 3")
        .says("left out shop");
    assert_eq!(repo.run("git status --short"), "?? old.db");
    repo.sh("steward memory search parser")
        .says("handoff")
        .says("2026-03-01")
        .says("Next: use [redacted]");
    assert_eq!(found(&repo, "--kind decision"), ["Prefer plain files"]);
    repo.sh("steward memory import old.db --project all")
        .says("imported 1, and had 3");
}

#[test]
fn a_damaged_or_locked_database_is_reported_kept_and_changes_no_verdict() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("steward memory add first");
    let sound = std::fs::read(repo.path.join(DATABASE)).unwrap();
    repo.sh("steward doctor").exits(0).lacks("memory.db");
    let gates_hold = |problem: &str| {
        repo.sh("steward doctor").exits(0).says(problem);
        repo.commit_all("sloppy");
        repo.blocks("origin master", "commit/format")
            .lacks("memory");
        repo.run("git commit -q --amend --allow-empty -m 'feat: mended'");
        repo.passes("origin master");
        assert_eq!(repo.event("SessionEnd", json!({})), json!({}));
    };
    let newer = [&sound[..63], &[9], &sound[64..]].concat();
    let torn = [&sound[..4096], &vec![7; sound.len() - 4096]].concat();
    for (bytes, problem) in [
        (b"garbage".repeat(99), "is damaged"),
        (Vec::new(), "is damaged"),
        (torn, "is damaged"),
        (newer, "newer steward"),
    ] {
        repo.write(DATABASE, &bytes);
        gates_hold(problem);
        repo.sh("steward memory add more").exits(2).says(problem);
        holds(
            &repo.readiness(),
            &["Branch: master", "Left out: the memory"],
            &[],
        );
        assert_eq!(repo.on_prompt("first"), "");
        assert_eq!(std::fs::read(repo.path.join(DATABASE)).unwrap(), bytes);
    }
    repo.write(DATABASE, sound);
    let other = rusqlite::Connection::open(repo.path.join(DATABASE)).unwrap();
    other.execute_batch("BEGIN EXCLUSIVE").unwrap();
    gates_hold("is locked");
}

#[test]
fn a_code_that_recurs_at_any_gate_becomes_a_lesson_and_then_fades() {
    let repo = Repo::with(CONVENTIONAL);
    let secret = tokens::github();
    repo.commit_all(&format!("sloppy {secret}"));
    repo.run("steward check || true");
    repo.blocks("origin master", "commit/format");
    holds(&repo.readiness(), &[], &["Lesson"]);
    assert_eq!(repo.decision("git push origin master").verdict, "deny");
    holds(
        &repo.readiness(),
        &[
            "Lesson: commit/format has blocked 2 times lately. Fix: Write the subject",
            "Lesson: secrets/github",
        ],
        &[],
    );
    holds(
        &repo.briefing("Do it."),
        &["commit/format has blocked"],
        &[],
    );
    holds(&stored_bytes(&repo), &[], &[&secret]);
    repo.run("steward memory forget secrets/github");
    holds(
        &repo.readiness(),
        &["commit/format has"],
        &["secrets/github"],
    );

    let days_ago = |days: u64| {
        humantime::format_rfc3339_seconds(
            std::time::SystemTime::now() - std::time::Duration::from_hours(24 * days),
        )
        .to_string()
    };
    let ages = [
        ("build/failed", [10, 20]),
        ("files/private", [16, 17]),
        ("rules/coupling", [1, 40]),
    ];
    let blocks = ages.iter().flat_map(|(code, ages)| {
        ages.map(|age| json!({ "code": code, "at": days_ago(age), "message": "m", "occasion": age.to_string() }))
    });
    repo.write(
        "../old",
        json!({ "entries": [], "blocks": blocks.collect::<Vec<_>>() }).to_string(),
    );
    repo.run("steward memory import ../old");
    holds(
        &repo.readiness(),
        &["build/failed"],
        &["files/private", "rules/coupling"],
    );
}

#[test]
fn a_password_that_a_sentence_or_a_command_gives_is_not_stored() {
    let (repo, token) = (Repo::new(), tokens::github());
    let value = &token[4..28];
    for text in [
        format!("the db password is {value}."),
        format!("run mysql -u root -p{value}"),
        format!("use --password {value}"),
    ] {
        repo.sh(&format!("steward memory add '{text}'")).exits(0);
    }
    assert!(!stored_bytes(&repo).contains(value));
    let harmless =
        "the token is refreshed hourly; the key is src/auth/keys.rs, fixed in 3f9a1c0e5b7d";
    repo.run(&format!("steward memory add '{harmless}'"));
    assert_eq!(found(&repo, "hourly"), [harmless]);
}
