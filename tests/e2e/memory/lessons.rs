//! These tests cover the lessons that steward draws from the codes that keep blocking.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::fixture::text_on_disk;
use crate::support::agent::assert_has_and_lacks;
use crate::support::{CONVENTIONAL, Repo, tokens};

/// Returns an export's record that `code` blocked a push some days ago.
fn blocked(code: &str, days_ago: u64) -> Value {
    let time = SystemTime::now() - Duration::from_hours(24 * days_ago);
    json!({
        "code": code,
        "at": humantime::format_rfc3339_seconds(time).to_string(),
        "message": "m",
        "occasion": days_ago.to_string(),
    })
}

#[test]
fn a_code_that_blocks_twice_at_any_gate_is_a_lesson_until_it_is_forgotten() {
    let repo = Repo::with(CONVENTIONAL);
    let secret = tokens::github();
    repo.commit_all(&format!("sloppy {secret}"));

    // `steward check` blocks nothing, so only the push counts.
    repo.sh("steward check").exits(1);
    repo.blocks("origin master", "commit/format");
    assert_has_and_lacks(&repo.readiness(), &[], &["Lesson"]);

    assert_eq!(repo.decision("git push origin master").verdict, "deny");
    let lessons = [
        "Lesson: commit/format has blocked 2 times lately. Fix: Write the subject",
        "Lesson: secrets/github",
    ];
    assert_has_and_lacks(&repo.readiness(), &lessons, &[]);
    let briefing = repo.briefing("Do it.");
    assert_has_and_lacks(&briefing, &["commit/format has blocked"], &[]);
    assert_has_and_lacks(&text_on_disk(&repo), &[], &[&secret]);

    repo.run("steward memory forget secrets/github");
    assert_has_and_lacks(
        &repo.readiness(),
        &["commit/format has"],
        &["secrets/github"],
    );
}

#[test]
fn a_lesson_fades() {
    let repo = Repo::new();
    let blocks = [
        blocked("build/failed", 10),
        blocked("build/failed", 20),
        // Neither of these is recent.
        blocked("files/private", 16),
        blocked("files/private", 17),
        // One of these is too old to count.
        blocked("rules/coupling", 1),
        blocked("rules/coupling", 40),
    ];
    let export = json!({ "entries": [], "blocks": blocks });
    repo.write("../export", export.to_string());

    repo.run("steward memory import ../export");

    assert_has_and_lacks(
        &repo.readiness(),
        &["build/failed"],
        &["files/private", "rules/coupling"],
    );
}
