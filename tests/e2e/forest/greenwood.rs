//! These tests cover `steward forest greenwood`. The rules for names have unit tests beside them.

use serde_json::json;

use super::records::STATE;
use crate::support::Repo;

#[test]
fn a_fire_season_stops_planting_unless_it_is_prescribed() {
    let repo = Repo::empty();

    repo.write(STATE, r#"{"maintenance_sessions": 1}"#);
    repo.sh("steward forest greenwood cart.py")
        .exits(0)
        .says("whether this can wait");

    repo.write(STATE, r#"{"growth_since_deadwood": 15}"#);
    let refusal = repo.sh("steward forest greenwood cart.py --record");
    insta::assert_snapshot!(refusal.snapshot());
    assert!(repo.state()["notes"].is_null());

    repo.run("steward forest prescribe 'Add the cart' --done-when 'it sums'");
    repo.sh("steward forest greenwood wishlist.py").exits(1);
    repo.run("steward forest greenwood cart.py --record");
    let notes = &repo.state()["notes"];
    assert!(notes.as_str().unwrap().ends_with("greenwood: cart.py"));
}

#[test]
fn the_name_and_the_place_are_checked() {
    let repo = Repo::empty();
    repo.write("steward.toml", "[forest]\ntopology = [\"src\"]\n");
    repo.write(".gitignore", "*.db\n");
    repo.write_empty(&["a.txt", "src/price_list.py", "src/shop.db"]);

    let cases = [
        ("src/price_list.py", 1, "there already"),
        ("src/Price_List.py", 1, "there already"),
        ("src/shop.db", 1, "there already"),
        ("a.txt/cart.py", 1, "a.txt is a file"),
        ("src/listPrices.js", 0, "like that of src/price_list.py"),
        ("lib/cart.py", 0, "outside the topology"),
        ("src/shop/web/cart.py", 0, "src/shop, which does not exist"),
        ("src/cart.db", 0, "git ignores"),
        ("../cart.py", 2, "not inside"),
    ];
    for (path, exit_code, words) in cases {
        repo.sh(&format!("steward forest greenwood {path}"))
            .exits(exit_code)
            .says(words);
    }

    // A path is relative to the current folder, and may bring one new folder with it.
    let from_below = repo.at("work/src").forest("greenwood web/cart.py");
    assert_eq!(from_below["path"], "src/web/cart.py");
    assert_eq!(from_below["cautions"], json!([]));
}
