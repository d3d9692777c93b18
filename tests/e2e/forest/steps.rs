//! Prescribe, canopy, undergrowth and greenwood.

use serde_json::json;

use crate::forest::records::STATE;
use crate::support::{Repo, tokens};

#[test]
fn a_prescription_is_recorded_held_to_and_cleared() {
    let repo = Repo::new();
    for wrong in [
        "Tidy",
        "' ' --done-when tidy",
        "Tidy --done-when tidy --file 'a['",
    ] {
        repo.sh(&format!("steward forest prescribe {wrong}"))
            .exits(2);
    }
    assert!(!repo.has(STATE));
    repo.run("steward forest prescribe 'Reword a' --done-when 'it reads well' --not-today b.txt --file a.txt");
    assert_eq!(
        repo.forest("prescribe")["prescription"]["not_today"],
        json!(["b.txt"])
    );
    repo.write("a.txt", "reworded\n");
    repo.sh("steward grove --format json")
        .lacks("grove/prescription");
    repo.write("b.txt", "reworded\n");
    repo.sh("steward grove --format json")
        .says("grove/prescription");
    repo.sh("steward forest mycelium record maintenance")
        .says("prescribe --clear");
    assert!(repo.forest("prescribe --clear")["prescription"].is_null());
    repo.sh("steward grove --format json")
        .lacks("grove/prescription");
}

#[test]
fn canopy_surveys_branches_gates_churn_and_load() {
    let repo = Repo::with("[branch]\nwork = \"dev\"\nrelease = \"master\"\n");
    repo.run("git checkout -q -b dev");
    ["main.py", "cli.py"]
        .iter()
        .for_each(|path| repo.write(path, "import ledger\n"));
    repo.commit("ledger.py", "rows = 1\n", "feat: ledger");
    repo.commit("ledger.py", "rows = 2\n", "fix: ledger");
    repo.write("a.txt.orig", "a\n");
    let canopy = repo.forest("canopy --record");
    assert_eq!(
        canopy["branches"],
        json!([{ "name": "dev", "unpromoted": 2 }, { "name": "master", "unpromoted": 0 }])
    );
    assert_eq!(
        [&canopy["unpushed"], &canopy["gates"], &canopy["suspects"]],
        [&json!(2), &json!(["pre-push"]), &json!(["a.txt.orig"])]
    );
    assert_eq!(
        canopy["churn"],
        json!([{ "path": "ledger.py", "commits": 2 }])
    );
    assert_eq!(
        canopy["load_bearing"],
        json!([{ "path": "ledger.py", "referrers": 2 }])
    );
    assert!(repo.state()["last_canopy_run"].is_string());
    repo.sh("steward forest canopy")
        .says("dev: 2 commits not on origin/master");
}

#[test]
fn every_step_runs_before_the_first_commit() {
    let repo = Repo::empty();
    for step in [
        "prescribe",
        "canopy",
        "coppice",
        "undergrowth",
        "greenwood cart.py",
        "mycelium",
    ] {
        assert_eq!(repo.forest(step)["changed"], json!([]));
    }
}

#[test]
fn health_commands_run_only_where_steward_is_installed() {
    let health = |name, run| format!("[[forest.health]]\nname = \"{name}\"\nrun = '{run}'\n");
    let config = [
        health("up", "touch ../ran; echo fine"),
        health("down", "echo no $SHOP_TOKEN; exit 3"),
        health("slow", "sleep 60"),
    ];
    let clone = Repo::with(&(config.concat() + "timeout = \"1s\"\n")).teammate("clone");
    clone
        .sh("steward forest canopy")
        .exits(0)
        .says_times("skipped", 3);
    assert!(!clone.has("../ran"));
    clone.run("steward install && mkdir below");
    let output = clone
        .sh(&format!(
            "SHOP_TOKEN={} steward -C below forest canopy --format json",
            tokens::github()
        ))
        .exits(0);
    let expected = json!([
        { "name": "up", "status": "passed", "output": "fine" },
        { "name": "down", "status": "failed", "output": "no [redacted]" },
        { "name": "slow", "status": "timed-out", "output": "" },
    ]);
    assert_eq!(output.json()["health"], expected);
    assert!(clone.has("../ran"));
}

#[test]
fn wild_undergrowth_finds_copies_look_alikes_and_namesakes() {
    let repo = Repo::new();
    let lines = |name: &str, many| {
        (0..many)
            .map(|number| format!("{name}_{number} = load({number})\n"))
            .collect::<String>()
    };
    repo.write("clock.py", lines("tick", 20));
    repo.write("timer.py", lines("tick", 18));
    repo.write("orders.py", lines("row", 14) + &lines("order", 14));
    repo.write("refunds.py", lines("row", 14) + &lines("refund", 14));
    repo.write("latest_price.py", "a = 1\n");
    repo.write("web/latestPricesV2.js", "let a;\n");
    ["LICENSE", "web/LICENSE"]
        .iter()
        .for_each(|path| repo.write(path, lines("term", 20)));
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
}

#[test]
fn a_probe_has_a_time_box_and_then_a_finding() {
    let repo = Repo::new();
    let old = json!({ "question": "Cache?", "time_box": "1h", "started": "2001-01-01T00:00:00Z", "owner": "shop" });
    repo.write(STATE, json!({ "probes": [old] }).to_string());
    repo.sh("steward forest undergrowth probe 'Queue?' --time-box 2h")
        .says_times("past its time box", 1);
    repo.run("steward forest undergrowth probe 'Cache?' --finding no");
    let probes = repo.forest("undergrowth probe 'Queue?' --finding yes")["probes"].take();
    let summary: Vec<_> = probes
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!([one["time_box"], one["finding"], one["overrun"]]))
        .collect();
    assert_eq!(
        summary,
        [json!(["1h", "no", true]), json!(["2h", "yes", false])]
    );
    assert_eq!(repo.state()["probes"][0]["owner"], "shop");
    for wrong in ["''", "'Why?' --finding ' '", "'Why?' --time-box soon"] {
        repo.sh(&format!("steward forest undergrowth probe {wrong}"))
            .exits(2);
    }
}

#[test]
fn greenwood_stops_planting_in_a_fire_season_unless_prescribed() {
    let repo = Repo::new();
    repo.run("steward forest mycelium record maintenance");
    repo.sh("steward forest greenwood cart.py")
        .exits(0)
        .says("whether this can wait");
    repo.write(STATE, r#"{"growth_since_deadwood": 15}"#);
    repo.sh("steward forest greenwood cart.py --record")
        .exits(1)
        .says("fire season");
    assert!(repo.state()["notes"].is_null());
    repo.run("steward forest prescribe 'Add the cart' --done-when 'it sums'");
    repo.sh("steward forest greenwood wishlist.py").exits(1);
    repo.run("steward forest greenwood cart.py --record");
    assert!(
        repo.state()["notes"]
            .as_str()
            .unwrap()
            .ends_with("greenwood: cart.py")
    );
}

#[test]
fn greenwood_checks_the_name_and_the_place() {
    let repo = Repo::with("[forest]\ntopology = [\"src\"]\n");
    repo.write(".gitignore", "*.db\n");
    ["src/price_list.py", "src/shop.db", "README.md"]
        .iter()
        .for_each(|path| repo.write(path, "x\n"));
    for (path, code, words) in [
        ("src/price_list.py", 1, "there already"),
        ("src/Price_List.py", 1, "there already"),
        ("src/shop.db", 1, "there already"),
        ("a.txt/cart.py", 1, "a.txt is a file"),
        ("src/cart_v2.py", 0, "has a version"),
        ("src/listPrices.js", 0, "like that of src/price_list.py"),
        ("src/utils.py", 0, "does not say"),
        ("src/read_and_sort_the_orders.py", 0, "over 4 words"),
        ("lib/cart.py", 0, "outside the topology"),
        ("src/shop/web/cart.py", 0, "src/shop, which does not exist"),
        ("src/cart.db", 0, "git ignores"),
        ("../cart.py", 2, "not inside"),
    ] {
        repo.sh(&format!("steward forest greenwood {path}"))
            .exits(code)
            .says(words);
    }
    for path in [
        "cart.py",
        "new_order.py",
        "0003_add_tax_to_orders.sql",
        "utf_8.py",
        "web/README.md",
    ] {
        let advice = repo
            .sh(&format!(
                "steward -C src forest greenwood {path} --format json"
            ))
            .exits(0)
            .json();
        assert_eq!(
            [&advice["path"], &advice["cautions"]],
            [&json!(format!("src/{path}")), &json!([])]
        );
    }
}
