//! These tests cover `steward forest mycelium`. The seasons have tests of their own.

use super::records::two_files;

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
