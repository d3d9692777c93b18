//! These tests cover `steward forest canopy`.

use serde_json::json;

use crate::support::{Repo, tokens};

const HEALTH_COMMANDS: &str = r#"
[[forest.health]]
name = "up"
run = "touch ../ran; echo fine"

[[forest.health]]
name = "down"
run = "echo no $SHOP_TOKEN; exit 3"

[[forest.health]]
name = "slow"
run = "sleep 60"
timeout = "100ms"
"#;

#[test]
fn the_canopy_sums_up_branches_gates_churn_and_load() {
    let repo = Repo::with("[branch]\nwork = \"dev\"\nrelease = \"master\"\n");
    repo.run("git checkout -q -b dev");
    repo.write("main.py", "import ledger\n");
    repo.write("cli.py", "import ledger\n");
    repo.commit("ledger.py", "rows = 1\n", "feat: ledger");
    repo.commit("ledger.py", "rows = 2\n", "fix: ledger");
    repo.write("a.txt.orig", "a\n");

    let canopy = repo.forest("canopy --record");

    let expected = json!({
        "branches": [{ "name": "dev", "unpromoted": 2 }, { "name": "master", "unpromoted": 0 }],
        "unpushed": 2,
        "gates": ["pre-push"],
        "suspects": ["a.txt.orig"],
        "churn": [{ "path": "ledger.py", "commits": 2 }],
        "load_bearing": [{ "path": "ledger.py", "referrers": 2 }],
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(&canopy[key], value, "{key}");
    }
    assert!(repo.state()["last_canopy_run"].is_string());
    insta::assert_snapshot!(repo.sh("steward forest canopy").snapshot());
}

#[test]
fn health_commands_run_only_where_steward_is_installed() {
    let repo = Repo::with_files(&[("steward.toml", HEALTH_COMMANDS)]);
    repo.run("git push -q origin master");
    let clone = repo.teammate("clone");

    clone
        .sh("steward forest canopy")
        .exits(0)
        .says_times("skipped", 3);
    assert!(!clone.has("../ran"));

    clone.run("steward install && mkdir below");
    let token = tokens::github();
    let from_below = format!("SHOP_TOKEN={token} steward -C below forest canopy --format json");
    let canopy = clone.sh(&from_below).exits(0).json();

    let expected = json!([
        { "name": "up", "status": "passed", "output": "fine" },
        { "name": "down", "status": "failed", "output": "no [redacted]" },
        { "name": "slow", "status": "timed-out", "output": "" },
    ]);
    assert_eq!(canopy["health"], expected);
    assert!(clone.has("../ran"));
}
