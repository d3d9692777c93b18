//! These tests cover what keeps a file in use, and what the report says of it.

use super::scan::{age, scan};
use crate::support::{Repo, as_saved};

const MANIFEST: (&str, &str) = ("package.json", r#"{"main": "src/start.js"}"#);
const EXPORT: &str = "export const one = 1\n";

#[test]
fn a_file_in_use_has_a_chain_and_one_that_steward_cannot_judge_says_so() {
    let repo = Repo::with_files(&[
        MANIFEST,
        ("src/start.js", "\nexport * from './cart.js'\n"),
        ("src/cart.js", EXPORT),
        ("scripts/restock.sh", "node src/stock.js\n"),
        ("src/stock.js", EXPORT),
        ("docs/essay.md", "Words.\n"),
        ("native/main.c", ""),
    ]);

    scan(&repo)
        .flags(&[])
        .explains(
            "ACTIVE file src/cart.js",
            "package.json → src/start.js → src/cart.js",
        )
        .explains("UNKNOWN script scripts/restock.sh", "run it by hand")
        .explains("UNKNOWN file src/stock.js", "scripts/restock.sh names it")
        .explains("UNKNOWN file docs/essay.md", "nothing refers to it")
        .explains("UNKNOWN file native/main.c", "steward cannot tell");

    let why = repo.sh("steward deadwood --why src/cart.js");
    insta::assert_snapshot!("why", why.snapshot());
    let json = repo.sh("steward deadwood --why ./src/cart.js --format json");
    assert_eq!(json.json()["components"][0]["reached_from"], "src/start.js");

    repo.sh("steward deadwood --why src/gone.js")
        .exits(2)
        .says("there is no file src/gone.js");
}

#[test]
fn its_own_test_keeps_no_module_in_use_but_a_test_keeps_its_helper() {
    let repo = Repo::with_files(&[
        MANIFEST,
        ("src/start.js", "export * from './cart.js'\n"),
        ("src/cart.js", EXPORT),
        ("src/coupon.js", EXPORT),
        ("src/rebate.js", EXPORT),
        ("src/clock.js", EXPORT),
        ("src/mock-till.js", EXPORT),
        (
            "test/coupon.test.js",
            "import '../src/coupon.js'\nimport '../src/cart.js'\nimport '../src/mock-till.js'\n",
        ),
        ("test/prices.js", "import '../src/rebate.js'\n"),
        (
            "test/cart.test.js",
            "import '../src/cart.js'\nimport '../src/clock.js'\n",
        ),
    ]);

    scan(&repo)
        .flags(&["SUSPECT src/coupon.js", "SUSPECT src/rebate.js"])
        .explains(
            "SUSPECT file src/coupon.js",
            "only the test test/coupon.test.js refers to it",
        )
        .explains("ACTIVE file src/mock-till.js", "test/coupon.test.js →")
        .explains("UNKNOWN file src/clock.js", "for tests alone");
}

#[test]
fn writing_about_a_module_does_not_use_it_but_showing_its_import_may() {
    let design = "`src/told.js` is a module.\n\n```js\nimport { one } from './src/shown.js'\n```\n";
    let repo = Repo::with_files(&[
        MANIFEST,
        ("README.md", "See [the layout](docs/layout.md)."),
        ("docs/layout.md", design),
        ("src/start.js", "// This was in src/noted.js.\nexport {}\n"),
        (".prettierignore", "src/listed.js\n"),
        ("tsconfig.json", r#"{"exclude": ["src/left.js"]}"#),
        ("src/left.js", EXPORT),
        ("src/told.js", EXPORT),
        ("src/shown.js", EXPORT),
        ("src/noted.js", EXPORT),
        ("src/listed.js", EXPORT),
    ]);

    scan(&repo)
        .flags(&[
            "SUSPECT src/left.js",
            "SUSPECT src/listed.js",
            "SUSPECT src/noted.js",
            "SUSPECT src/told.js",
        ])
        .explains("SUSPECT file src/told.js", "only the page docs/layout.md")
        .explains("SUSPECT file src/left.js", "an exclusion in tsconfig.json")
        .explains("SUSPECT file src/noted.js", "a comment in src/start.js")
        .explains("SUSPECT file src/listed.js", "the list in .prettierignore");
}

#[test]
fn a_dead_cluster_is_one_finding_and_an_allowance_takes_out_one_file() {
    let repo = Repo::with_files(&[
        MANIFEST,
        ("src/start.js", "export * from './money.js'\n"),
        ("src/money.js", EXPORT),
        (
            "src/wishes.js",
            "import './list.css'\nexport * from './gift.js'\nexport * from './money.js'\n",
        ),
        ("src/gift.js", "export * from './box.js'\n"),
        ("src/box.js", "export * from './gift.js'\n"),
        ("src/list.css", ""),
        ("src/alone.js", EXPORT),
    ]);

    repo.sh("steward deadwood")
        .says("With it: src/box.js, src/gift.js and src/list.css")
        .says_times("\n  src/", 2);
    let report = repo.check("--all --only deadwood").finds(&[
        "warning deadwood/suspect src/alone.js",
        "warning deadwood/suspect src/wishes.js",
    ]);
    assert_eq!(report.findings()[1]["also"].as_array().unwrap().len(), 3);

    let allowance =
        "[[allow]]\ncode = 'deadwood'\npaths = ['src/wishes.js']\nreason = 'Next year'\n";
    repo.commit("steward.toml", allowance, "chore: allow");
    repo.check("--all --only deadwood").finds(&[
        "warning deadwood/suspect src/alone.js",
        "warning deadwood/suspect src/box.js",
    ]);
}

#[test]
fn a_folder_that_only_its_own_readme_speaks_for_is_suspect_once_work_on_it_stops() {
    let repo = Repo::with_files(&[
        ("README.md", "The mailer is in [its folder](mailer/)."),
        ("src/main.py", ""),
    ]);
    for folder in ["bot", "mailer", "scripts"] {
        repo.write(&format!("{folder}/README.md"), "Run `python send.py`.\n");
        repo.write(&format!("{folder}/send.py"), "#!/usr/bin/env python3\n");
    }
    repo.commit_all("feat: more");
    scan(&repo).flags(&[]);

    age(&repo, 30);

    scan(&repo)
        .flags(&[
            "SUSPECT bot/",
            "SUSPECT bot/README.md",
            "SUSPECT bot/send.py",
        ])
        .explains("SUSPECT script bot/send.py", "nothing outside bot/");
}

#[test]
fn a_copy_of_earlier_work_is_suspect_though_it_has_a_manifest() {
    let repo = Repo::with_files(&[MANIFEST, ("src/start.js", EXPORT)]);
    for folder in ["backup", "worker"] {
        repo.write(&format!("{folder}/package.json"), MANIFEST.1);
        repo.write(&format!("{folder}/src/start.js"), EXPORT);
    }
    repo.commit_all("feat: more");
    age(&repo, 30);

    scan(&repo).flags(&[
        "SUSPECT backup/",
        "SUSPECT backup/package.json",
        "SUSPECT backup/src/start.js",
    ]);
}

#[test]
fn a_package_with_no_known_entry_point_is_not_called_dead() {
    let repo = Repo::with_files(&[
        ("plugin/package.json", "{}"),
        ("plugin/src/greet.js", "export * from './reply.js'\n"),
        ("plugin/src/reply.js", EXPORT),
    ]);

    scan(&repo)
        .flags(&[])
        .explains("UNKNOWN file plugin/src/greet.js", "no entry point");
}

#[test]
fn nothing_refers_to_it_is_said_only_of_a_name_that_is_nowhere() {
    let readme =
        "![](art/Price%20List.png) ![](ART/Till.PNG) [guide](docs/v2_guide.md). A shelf.\n";
    for (saving, readme) in as_saved(readme) {
        let repo = Repo::with_files(&[
            ("docs/v2_guide.md", "![](../art/guide-map.png)"),
            ("CHANGELOG.md", "![](art/first.png)"),
        ]);
        repo.write("README.md", readme);
        repo.write_empty(&[
            "art/Price List.png",
            "art/till.png",
            "art/guide-map.png",
            "art/first.png",
            "art/shelf.png",
            "art/crate.png",
        ]);
        repo.commit_all(&format!("docs: save as {saving}"));
        age(&repo, 30);

        scan(&repo)
            .flags(&["SUSPECT art/crate.png", "SUSPECT art/shelf.png"])
            .explains("SUSPECT file art/crate.png", "nothing refers to it")
            .explains("SUSPECT file art/shelf.png", "no import or path leads");
    }
}

#[test]
fn a_served_picture_is_suspect_only_among_pictures_that_are_named() {
    let page = r#"<img src="/a/one.png"> <img src="/a/two.png"> <img src="/a/three.png">"#;
    let repo = Repo::with_files(&[("index.html", page)]);
    repo.write_empty(&[
        "public/a/one.png",
        "public/a/two.png",
        "public/a/three.png",
        "public/a/spare.png",
        "public/flags/fr.png",
        "public/flags/it.png",
    ]);
    repo.commit_all("feat: pictures");
    age(&repo, 30);

    scan(&repo)
        .flags(&["SUSPECT public/a/spare.png"])
        .explains("UNKNOWN file public/flags/fr.png", "may load it");
}

#[test]
fn only_a_skill_keeps_pictures_by_naming_their_folder() {
    let repo = Repo::with_files(&[("AGENTS.md", "Posters go in `art/posters/`.\n")]);
    let skill = "---\nname: draw\ndescription: Draws.\n---\nPick a frame from `frames/`.\n";
    repo.write("skills/draw/SKILL.md", skill);
    repo.write_empty(&["art/posters/spring.png", "skills/draw/frames/oak.png"]);
    repo.commit_all("feat: pictures");
    age(&repo, 30);

    scan(&repo).flags(&["SUSPECT art/posters/spring.png"]);
}

#[test]
fn the_records_outrank_a_guess() {
    let repo = Repo::with_files(&[
        ("README.md", "Run ops/sync.sh or ops/seed.sh."),
        ("src/main.py", "import feed\n"),
        ("src/feed.py", ""),
        ("ops/sync.sh", "python src/wire.py\n"),
        ("src/wire.py", ""),
        ("ops/seed.sh", ""),
    ]);
    scan(&repo).flags(&[]);

    repo.run(
        "steward deadwood --archive --path ops/sync.sh --path ops/seed.sh --path src/feed.py &&
         steward forest coppice --retire ops/seed.sh",
    );

    scan(&repo)
        .explains("SUSPECT script ops/sync.sh", "has it archived")
        .explains("DEADWOOD script ops/seed.sh", "has it retired")
        .explains("SUSPECT file src/wire.py", "only the unused ops/sync.sh")
        .explains(
            "SUSPECT file src/feed.py",
            "yet it is reached by src/main.py",
        );
    repo.sh("steward deadwood").says("Set aside");
}

#[test]
fn output_is_found_by_its_content_and_a_fixture_is_not() {
    let report = r#"{"src/a.js": {"statementMap": {}}}"#;
    let snapshot = "// Jest Snapshot v1\n";
    let repo = Repo::with_files(&[
        (
            "package.json",
            r#"{"scripts": {"test": "jest > coverage.json"}}"#,
        ),
        ("coverage.json", report),
        ("coverage-limits.json", r#"{"lines": 80}"#),
        ("test/fixtures/coverage.json", report),
        ("test/cart.test.js", ""),
        ("test/__snapshots__/cart.test.js.snap", snapshot),
        ("test/__snapshots__/till.test.js.snap", snapshot),
    ]);

    scan(&repo).flags(&[
        "DEADWOOD coverage.json",
        "DEADWOOD test/__snapshots__/till.test.js.snap",
    ]);
}
