//! These tests cover `steward grove`. Each question gets a change that answers it well, and one
//! that does not.

use crate::forest::records::{ARCHIVE, STATE};
use crate::support::{Output, Repo, rule};

/// Commits whatever is changed, and returns the report on that commit as JSON.
#[track_caller]
pub fn commit_and_report(repo: &Repo) -> Output {
    repo.commit_all("feat: change");
    repo.sh("steward grove HEAD~..HEAD --format json").exits(0)
}

#[test]
fn a_new_file_needs_a_reference() {
    let repo = Repo::with_files(&[("src/main.py", "")]);

    repo.write("src/main.py", "import used\n");
    repo.write_empty(&["src/used.py", "src/test_used.py"]);
    let report = commit_and_report(&repo).finds(&[]).json();
    assert_eq!(report["coherence"], "coherent");

    repo.write_empty(&["src/loose.py"]);
    let report = commit_and_report(&repo)
        .finds(&["warning grove/unconnected src/loose.py"])
        .json();
    let next_step = report["next_steps"][0].as_str().unwrap();
    assert_eq!(report["coherence"], "mostly coherent");
    assert!(next_step.starts_with("src/loose.py: import it"));
}

#[test]
fn a_removal_leaves_a_gap_in_each_language_but_not_in_a_word_or_a_route() {
    let go_import = r#"import "example.invalid/go/internal/gone""#;
    let words = "label = 'feed'; get('/feed'); // Run the build.\n";
    let repo = Repo::with_files(&[
        ("rs/main.rs", "mod gone;"),
        ("rs/gone.rs", ""),
        ("py/main.py", "import gone"),
        ("py/gone.py", ""),
        ("js/index.js", "import './gone';"),
        ("js/gone.js", ""),
        ("rb/main.rb", "require 'gone'"),
        ("rb/gone.rb", ""),
        ("go/main.go", go_import),
        ("go/internal/gone/it.go", ""),
        ("Dockerfile", "RUN ci/gone.sh"),
        ("ci/gone.sh", ""),
        ("src/index.js", words),
        ("src/feed.js", ""),
        ("ci/build", ""),
    ]);

    repo.run("rm -r */gone.* go/internal src/feed.js ci/build");

    let report = commit_and_report(&repo).finds(&[
        "warning grove/gap rs/main.rs:1",
        "warning grove/gap py/main.py:1",
        "warning grove/gap js/index.js:1",
        "warning grove/gap rb/main.rb:1",
        "warning grove/gap go/main.go:1",
        "warning grove/gap Dockerfile:1",
    ]);
    assert_eq!(report.json()["coherence"], "needs attention");
}

#[test]
fn a_new_script_needs_a_reference_only_where_nobody_runs_it_by_hand() {
    let repo = Repo::with_files(&[("README.md", "")]);

    repo.write_empty(&["scripts/seed.sh", "hooks/greet.sh"]);

    commit_and_report(&repo).finds(&["warning grove/unconnected hooks/greet.sh"]);
}

#[test]
fn a_removed_link_leaves_no_gap_where_only_its_name_is_written() {
    let repo = Repo::with_files(&[
        ("package.json", r#"{"name": "price-list"}"#),
        ("kit/price-list/notes.txt", ""),
    ]);
    repo.run("mkdir links && ln -s ../kit/price-list links/price-list");
    repo.commit_all("feat: link");

    repo.run("rm -r links");

    commit_and_report(&repo).finds(&[]);
}

#[test]
fn a_merge_is_not_charged_with_what_happened_since_its_branch_began() {
    let repo = Repo::with_files(&[
        ("README.md", "Run `ops/seed.sh` first.\n"),
        ("ops/seed.sh", ""),
        ("ops/other.txt", ""),
    ]);
    repo.run("git switch -qc topic");
    repo.commit("notes.txt", "", "docs: note");
    repo.run("git switch -q master && git rm -q ops/seed.sh");
    commit_and_report(&repo).finds(&["warning links/path README.md:1"]);

    repo.run("git merge -q --no-ff --no-edit topic");

    repo.sh("steward grove HEAD~..HEAD --format json")
        .finds(&[]);
}

#[test]
fn a_whole_removal_leaves_no_gap_and_a_partial_one_an_orphan() {
    let repo = Repo::with_files(&[
        ("src/main.py", "import feed, wire\n"),
        ("src/feed.py", ""),
        ("src/wire.py", "import codec\n"),
        ("src/codec.py", ""),
    ]);

    repo.run("rm src/feed.py");
    repo.write("src/main.py", "import wire\nlabel = 'feed'\n");
    commit_and_report(&repo).finds(&[]);

    repo.run("rm src/wire.py");
    repo.write("src/main.py", "");
    commit_and_report(&repo).finds(&["warning grove/orphan src/codec.py"]);
}

#[test]
fn a_page_follows_the_file_that_it_has_always_changed_with() {
    let repo = Repo::with_files(&[("src/main.py", ""), ("docs/usage.md", "")]);
    let change_both = |text: &str| {
        repo.write("src/main.py", text);
        repo.write("docs/usage.md", text);
    };
    for text in ["one", "two", "three"] {
        change_both(text);
        repo.commit_all("feat: change");
    }

    change_both("four");
    commit_and_report(&repo).finds(&[]);

    repo.write("src/main.py", "five");
    commit_and_report(&repo)
        .finds(&["warning grove/docs docs/usage.md"])
        .says("in 4 of");
}

#[test]
fn a_page_follows_its_declared_coupling() {
    let frontmatter = "paths: [\"src/**\"]\nsteward:\n  changes-with: [\"docs/usage.md\"]";
    let coupling = rule(frontmatter, "Keep the manual true.");
    let repo = Repo::with_files(&[
        (".claude/rules/manual.md", &coupling),
        ("src/main.py", ""),
        ("docs/usage.md", ""),
    ]);

    repo.write("src/main.py", "one");
    repo.write("docs/usage.md", "one");
    commit_and_report(&repo).finds(&[]);

    repo.write("src/main.py", "two");
    commit_and_report(&repo).says("rules/coupling");
}

#[test]
fn references_the_archive_and_the_state_agree() {
    let repo = Repo::with_files(&[
        ("README.md", "[usage](docs/usage.md)\n"),
        ("docs/usage.md", ""),
        (STATE, r#"{"suspects": ["lib/a.py"]}"#),
        (ARCHIVE, "## Archive\n\n## lib/a.py\n"),
    ]);
    commit_and_report(&repo).finds(&[]);

    repo.run("rm docs/usage.md");
    let findings = commit_and_report(&repo).findings();
    assert_eq!(findings[0]["path"], "README.md");

    repo.write(STATE, r#"{"suspects": ["lib/b.py"]}"#);
    commit_and_report(&repo).finds(&[
        "warning grove/records forestry-state.json",
        "warning grove/records docs/SUSPECT_ARCHIVE.md:3",
    ]);

    let cut_short = r#"{"suspects": ["#;
    repo.write(STATE, cut_short);
    commit_and_report(&repo).finds(&["warning grove/records forestry-state.json"]);
    assert_eq!(repo.read(STATE), cut_short);
}

#[test]
fn old_findings_stand_apart_and_need_no_attention() {
    let links: Vec<_> = (0..6).map(|n| format!("[gone](gone{n}.md)\n")).collect();
    let links = links.concat();
    let repo = Repo::with_files(&[("README.md", &links), (STATE, r#"{"suspects": ["a.py"]}"#)]);
    repo.commit_all("docs: start");
    repo.run("git push -q --no-verify -u origin master");

    repo.sh("steward grove")
        .says("Grove: mostly coherent\n\nOlder than this change\n")
        .says("README.md:6")
        .says(STATE);

    repo.write("notes.txt", "more\n");
    commit_and_report(&repo).finds(&[]);
}

#[test]
fn one_cause_is_one_item() {
    let repo = Repo::with("[[count]]\nname = \"skills\"\npaths = [\"skills/**/SKILL.md\"]\n");
    for name in ["one", "two", "three"] {
        repo.skill(&format!("skills/{name}"));
        repo.write(
            &format!("docs/{name}.md"),
            "This repository has 3 skills.\n",
        );
    }
    repo.commit_all("feat: start");

    repo.skill("skills/four");
    repo.commit_all("feat: add a skill");

    repo.sh("steward grove HEAD~..HEAD")
        .says_times("says 3 skills", 1)
        .says("likewise docs/three.md:1 and docs/two.md:1");
}

#[test]
fn the_change_is_held_to_its_prescription() {
    let repo = Repo::with_files(&[("src/main.py", ""), ("web/index.js", ""), ("setup.py", "")]);
    repo.commit_all("chore: start");

    repo.run(
        "steward forest prescribe Parse --done-when 'it parses' \
         --not-today 'anything in web/' --file 'src/**'",
    );
    repo.sh("steward grove HEAD~..HEAD")
        .exits(0)
        .says("the prescription in the working tree");

    repo.write("src/main.py", "x");
    let report = commit_and_report(&repo).finds(&[]).json();
    assert_eq!(report["prescription"]["done_when"], "it parses");

    repo.write("web/index.js", "x");
    repo.write("setup.py", "x");
    commit_and_report(&repo).finds(&[
        "warning grove/prescription web/index.js",
        "warning grove/prescription setup.py",
    ]);
}

#[test]
fn unpushed_work_is_the_change_and_only_record_writes() {
    let repo = Repo::with_files(&[("src/main.py", ""), ("src/known.py", "")]);
    repo.sh("steward grove")
        .exits(0)
        .says("every file counts as new");

    repo.run("git push -q -u origin master");
    repo.sh("steward grove")
        .exits(0)
        .says("Grove: coherent")
        .lacks("\n\n");

    repo.write_empty(&["src/loose.py"]);
    let before = repo.snapshot();
    let text = repo.sh("steward grove");
    let markdown = repo.sh("steward grove --format markdown");
    insta::assert_snapshot!("text", text.snapshot());
    insta::assert_snapshot!("markdown", markdown.snapshot());
    assert!(repo.snapshot() == before, "a file was written");

    repo.run("steward grove --record");
    assert!(repo.read(STATE).contains("grove: mostly coherent"));
}
