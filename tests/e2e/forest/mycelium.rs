//! These tests cover `steward forest mycelium`. The seasons have unit tests beside them.

use super::records::{STATE, two_files};

#[test]
fn each_kind_of_session_is_counted_and_moves_the_season() {
    let repo = two_files();
    assert_eq!(repo.forest("mycelium")["season"], "balanced");
    assert_eq!(repo.forest("mycelium record GROWTH")["season"], "growth");
    assert_eq!(repo.forest("mycelium record mixed")["season"], "balanced");

    repo.run("steward forest mycelium record fire");
    let last = repo.sh("steward forest mycelium record maintenance --note Tidied");

    insta::assert_snapshot!(last.snapshot());
    let state = repo.state();
    assert_eq!(state["session_count"], 4);
    assert_eq!(state["current_season"], "balanced");
    for key in ["growth_sessions", "maintenance_sessions", "fire_sessions"] {
        assert_eq!(state[key], 1, "{key}");
    }
}

#[test]
fn only_a_recorded_pass_ends_a_fire_season() {
    let repo = two_files();
    repo.write(STATE, r#"{"growth_sessions": 14}"#);
    assert_eq!(repo.forest("mycelium record growth")["season"], "fire");

    repo.run("steward deadwood && steward deadwood --record --dry-run");
    assert_eq!(repo.forest("mycelium")["season"], "fire");

    repo.run("steward deadwood --record");
    assert_eq!(repo.forest("mycelium")["season"], "growth");
    assert_eq!(repo.state()["growth_since_deadwood"], 0);
}
