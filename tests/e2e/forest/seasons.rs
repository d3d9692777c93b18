//! These tests cover how the season follows the commits, and what ends a fire season.
//!
//! The shares and the kinds of commit have unit tests in `src/forest/records`.

use super::records::STATE;
use crate::support::Repo;

const OLD_SESSIONS: &str = r#"{"maintenance_sessions": 3, "last_updated": "2020-01-01T00:00:00Z"}"#;
const FIRE: &str = r#"{"growth_since_deadwood": 15, "growth_counted_at": "2020-01-01T00:00:00Z"}"#;

/// Makes `times` commits with this subject, each of which adds a file.
fn add_files(repo: &Repo, subject: &str, times: usize) {
    repo.run(&format!(
        "for n in $(seq {times}); do
           echo $n > \"file$(git rev-list --count HEAD).txt\" && git add -A && git commit -qm '{subject}'
         done"
    ));
}

#[track_caller]
fn assert_season(repo: &Repo, season: &str, source: &str) {
    let report = repo.forest("mycelium");
    assert_eq!(report["season"], season, "{report}");
    assert_eq!(report["source"], source, "{report}");
}

/// Makes a repository with this `state`, and two leftovers to clear.
fn with_leftovers(state: &str) -> Repo {
    Repo::with_files(&[(STATE, state), ("a.orig", "a"), ("b.orig", "b")])
}

#[test]
fn without_records_the_season_follows_the_commits_and_is_never_fire() {
    let repo = Repo::with_files(&[("a.txt", "")]);
    assert_season(&repo, "balanced", "commits");

    add_files(&repo, "Add a page", 20);
    assert_season(&repo, "growth", "commits");
    repo.sh("steward forest greenwood cart.py").exits(0);

    add_files(&repo, "fix: mend a page", 6);
    repo.sh("steward forest canopy")
        .says("maintenance season, as growth was 40% of the last 10 commits");
    assert!(!repo.has(STATE));
}

#[test]
fn sessions_decide_until_they_are_out_of_date() {
    let repo = Repo::with_files(&[(STATE, OLD_SESSIONS)]);
    add_files(&repo, "feat: add", 9);
    assert_season(&repo, "maintenance", "sessions");

    // Another record does not make the sessions current.
    repo.forest("canopy --record");
    add_files(&repo, "feat: add", 1);
    assert_season(&repo, "growth", "commits");
    repo.sh("steward forest mycelium").says("out of date");

    repo.forest("mycelium record maintenance");
    assert_season(&repo, "maintenance", "sessions");
}

#[test]
fn commits_start_a_fire_that_a_session_does_not_end() {
    let repo = Repo::with_files(&[(STATE, OLD_SESSIONS)]);
    add_files(&repo, "feat: add", 15);
    assert_season(&repo, "fire", "commits");

    assert_eq!(repo.forest("mycelium record fire")["season"], "fire");
    assert_eq!(repo.state()["growth_since_deadwood"], 15);
}

#[test]
fn a_fire_ends_when_something_is_cleared_and_not_with_a_pass() {
    let clearings = [
        "steward deadwood --archive --path a.orig",
        "git rm -q a.orig && git commit -qam 'Tidy up'",
        "git rm -q a.orig && git add -A && git commit -qm 'feat: add the cart'",
        "rm a.orig b.orig && steward deadwood --record",
    ];
    for state in [FIRE, r#"{"fire_scheduled": true}"#] {
        for clearing in clearings {
            let repo = with_leftovers(state);
            repo.sh("steward deadwood --record").says("still fire");
            repo.run("steward deadwood HEAD..HEAD --record");
            assert_season(&repo, "fire", "commits");

            repo.run(clearing);

            assert_season(&repo, "balanced", "commits");
            assert_eq!(repo.forest("mycelium record mixed")["season"], "balanced");
            assert_eq!(repo.state()["current_season"], "balanced", "{clearing}");
        }
    }
}

#[test]
fn retiring_ends_a_fire_and_promoting_does_not() {
    let repo = with_leftovers(r#"{"fire_scheduled": true, "suspects": ["a.orig", "b.orig"]}"#);

    repo.forest("coppice --promote a.orig");
    assert_season(&repo, "fire", "commits");

    repo.forest("coppice --retire b.orig");
    assert_season(&repo, "balanced", "commits");
}

#[test]
fn a_removal_from_before_a_fire_was_scheduled_does_not_end_it() {
    let repo = with_leftovers("{}");
    repo.run("git rm -q a.orig && git commit -qm 'Tidy up'");

    repo.write(STATE, r#"{"fire_scheduled": true}"#);

    assert_season(&repo, "fire", "commits");
}
