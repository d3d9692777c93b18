//! `steward grove`: each question, with a change that answers it well and one that does not.

use crate::checks::deadwood::planted;
use crate::support::{Output, Repo};

/// Commits whatever is changed, and judges that commit.
fn grove(repo: &Repo) -> Output {
    repo.commit_all("feat: change");
    repo.sh("steward grove HEAD~..HEAD --format json").exits(0)
}

#[test]
fn new_growth_is_connected() {
    let repo = planted(&[("src/main.py", "")]);
    repo.run("echo import used > src/main.py; touch src/used.py src/test_used.py");
    assert_eq!(grove(&repo).finds(&[]).json()["coherence"], "coherent");
    repo.write("src/loose.py", "");
    let json = grove(&repo)
        .finds(&["warning grove/unconnected src/loose.py"])
        .json();
    assert_eq!(json["coherence"], "mostly coherent");
    assert!(
        json["next_steps"][0]
            .as_str()
            .unwrap()
            .starts_with("src/loose.py: import it")
    );
    repo.run("touch src/x1.py src/x2.py src/x3.py src/x4.py src/x5.py");
    assert_eq!(grove(&repo).json()["coherence"], "needs attention");
}

#[test]
fn a_removal_leaves_a_gap_in_each_language() {
    let cases = [
        ("rs/main.rs", "mod gone;", "rs/gone.rs"),
        ("py/main.py", "import gone", "py/gone.py"),
        ("js/index.js", "import './gone';", "js/gone.js"),
        ("rb/main.rb", "require 'gone'", "rb/gone.rb"),
        (
            "go/main.go",
            "import \"example.invalid/go/internal/gone\"",
            "go/internal/gone/it.go",
        ),
        ("Dockerfile", "RUN ci/gone.sh", "ci/gone.sh"),
    ];
    let repo = planted(
        &cases
            .iter()
            .flat_map(|&(from, text, to)| [(from, text), (to, "")])
            .collect::<Vec<_>>(),
    );
    cases
        .iter()
        .for_each(|(.., gone)| drop(repo.run(&format!("rm {gone}"))));
    let expected = cases.map(|(from, ..)| format!("warning grove/gap {from}"));
    let json = grove(&repo)
        .finds(&expected.each_ref().map(String::as_str))
        .json();
    assert_eq!(json["coherence"], "needs attention");
}

#[test]
fn a_whole_removal_leaves_no_gap_and_a_partial_one_an_orphan() {
    let repo = planted(&[
        ("src/main.py", "import feed, wire\n"),
        ("src/feed.py", ""),
        ("src/wire.py", "import codec\n"),
        ("src/codec.py", ""),
    ]);
    repo.run("rm src/feed.py");
    repo.write("src/main.py", "import wire\nlabel = 'feed'\n");
    grove(&repo).finds(&[]);
    repo.run("rm src/wire.py; : > src/main.py");
    grove(&repo).finds(&["warning grove/orphan src/codec.py"]);
}

#[test]
fn a_word_or_a_route_that_was_also_a_files_name_is_no_gap() {
    let words = "label = 'feed'; get('/feed'); // Run the build.\n";
    let repo = planted(&[
        ("src/index.js", words),
        ("src/feed.js", ""),
        ("ci/build", ""),
    ]);
    repo.run("rm src/feed.js ci/build");
    grove(&repo).finds(&[]);
}

#[test]
fn a_page_follows_the_file_that_it_has_always_changed_with() {
    let repo = planted(&[("src/main.py", ""), ("docs/usage.md", "")]);
    for _ in 0..4 {
        repo.run("echo x >> src/main.py; echo x >> docs/usage.md");
        grove(&repo).finds(&[]);
    }
    repo.run("echo x >> src/main.py");
    grove(&repo)
        .finds(&["warning grove/docs docs/usage.md"])
        .says("in 4 of");
}

#[test]
fn a_page_follows_its_declared_coupling() {
    let rule = crate::support::rule(
        "paths: [\"src/**\"]\nsteward:\n  changes-with: [\"docs/usage.md\"]",
        "Keep the manual true.",
    );
    let repo = planted(&[
        (".claude/rules/manual.md", &rule),
        ("src/main.py", ""),
        ("docs/usage.md", ""),
    ]);
    repo.run("echo x >> src/main.py; echo x >> docs/usage.md");
    grove(&repo).finds(&[]);
    repo.run("echo x >> src/main.py");
    grove(&repo).says("rules/coupling");
}

#[test]
fn references_the_archive_and_the_state_agree() {
    let repo = planted(&[
        ("README.md", "[usage](docs/usage.md)\n"),
        ("docs/usage.md", ""),
        ("forestry-state.json", "{\"suspects\": [\"lib/a.py\"]}"),
        ("docs/SUSPECT_ARCHIVE.md", "## Archive\n\n## lib/a.py\n"),
    ]);
    grove(&repo).finds(&[]);
    repo.run("rm docs/usage.md");
    assert_eq!(grove(&repo).findings()[0]["path"], "README.md");
    repo.write("forestry-state.json", "{\"suspects\": [\"lib/b.py\"]}");
    grove(&repo).finds(&[
        "warning grove/records forestry-state.json",
        "warning grove/records docs/SUSPECT_ARCHIVE.md:3",
    ]);
    repo.write("forestry-state.json", "{\"suspects\": [");
    grove(&repo).finds(&["warning grove/records forestry-state.json"]);
    assert_eq!(repo.read("forestry-state.json"), "{\"suspects\": [");
}

#[test]
fn the_change_is_held_to_its_prescription() {
    let repo = planted(&[("src/main.py", ""), ("web/index.js", ""), ("setup.py", "")]);
    repo.commit_all("chore: start");
    repo.run("steward forest prescribe Parse --done-when 'it parses' --not-today 'anything in web/' --file 'src/**'");
    repo.sh("steward grove HEAD~..HEAD")
        .exits(0)
        .says("the prescription in the working tree");
    repo.write("src/main.py", "x");
    assert_eq!(
        grove(&repo).finds(&[]).json()["prescription"]["done_when"],
        "it parses"
    );
    repo.run("echo x > web/index.js; echo x > setup.py");
    grove(&repo).finds(&[
        "warning grove/prescription web/index.js",
        "warning grove/prescription setup.py",
    ]);
}

#[test]
fn unpushed_work_is_the_change_and_only_record_writes() {
    let repo = planted(&[("src/main.py", ""), ("src/known.py", "")]);
    repo.sh("steward grove")
        .exits(0)
        .says("every file counts as new");
    repo.run("git push -q -u origin master");
    repo.sh("steward grove")
        .exits(0)
        .says("Grove: coherent")
        .lacks("counts as new");
    repo.write("src/loose.py", "");
    let before = repo.snapshot();
    repo.sh("steward grove")
        .exits(0)
        .says("Is new growth connected?\n  src/loose.py")
        .says("Next steps")
        .lacks("known");
    repo.sh("steward grove --format markdown")
        .exits(0)
        .says("## Grove: mostly coherent")
        .says("- src/loose.py");
    assert!(repo.snapshot() == before);
    repo.run("steward grove --record");
    assert!(
        repo.read("forestry-state.json")
            .contains("grove: mostly coherent")
    );
}
