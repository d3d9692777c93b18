//! These tests cover `steward forest undergrowth`.

use serde_json::json;

use super::records::{STATE, column};
use crate::support::Repo;

/// Returns `count` distinct lines of code, each of which starts with `name`.
fn lines(name: &str, count: usize) -> String {
    let lines: Vec<String> = (0..count)
        .map(|number| format!("{name}_{number} = load({number})\n"))
        .collect();
    lines.concat()
}

#[test]
fn wild_finds_copies_look_alikes_and_namesakes() {
    let repo = Repo::empty();
    repo.write("clock.py", lines("tick", 20));
    repo.write("timer.py", lines("tick", 18));
    repo.write("orders.py", lines("row", 14) + &lines("order", 14));
    repo.write("refunds.py", lines("row", 14) + &lines("refund", 14));
    repo.write("latest_price.py", "a = 1\n");
    repo.write("web/latestPricesV2.js", "let a;\n");
    repo.write("LICENSE", lines("term", 20));
    repo.write("web/LICENSE", lines("term", 20));

    let wild = repo.forest("undergrowth wild");

    assert_eq!(
        wild["near_copies"],
        json!([{ "paths": ["clock.py", "timer.py"], "percent": 90, "shared_lines": 18 }])
    );
    assert_eq!(
        wild["look_alikes"],
        json!([{ "paths": ["orders.py", "refunds.py"], "percent": 50, "shared_lines": 14 }])
    );
    assert_eq!(
        wild["namesakes"],
        json!([["latest_price.py", "web/latestPricesV2.js"]])
    );
    insta::assert_snapshot!(repo.sh("steward forest undergrowth").snapshot());
}

#[test]
fn a_probe_has_a_time_box_and_then_a_finding() {
    let repo = Repo::empty();
    let old_probe = json!({
        "question": "Cache?", "time_box": "1h", "started": "2001-01-01T00:00:00Z", "owner": "shop",
    });
    repo.write(STATE, json!({ "probes": [old_probe] }).to_string());

    let started = repo.sh("steward forest undergrowth probe 'Queue?' --time-box 2h");
    insta::assert_snapshot!(started.snapshot());

    repo.run("steward forest undergrowth probe 'Cache?' --finding no");
    let probes = &repo.forest("undergrowth probe 'Queue?' --finding yes")["probes"];
    assert_eq!(column(probes, "time_box"), ["1h", "2h"]);
    assert_eq!(column(probes, "finding"), ["no", "yes"]);
    assert_eq!(column(probes, "overrun"), [true, false]);
    assert_eq!(repo.state()["probes"][0]["owner"], "shop");

    for invalid in ["'Why?' --finding ' '", "'Why?' --time-box soon"] {
        repo.sh(&format!("steward forest undergrowth probe {invalid}"))
            .exits(2);
    }
}
