//! Tests which wrong counts `check --fix` rewrites, and which it leaves for a person.

use super::fixture::{drift, repo_with_six_skills};
use crate::support::Repo;

const DECLARED: &str = "[[count]]\nname = \"skills\"\npaths = [\"skills/**/SKILL.md\"]\n";

/// Returns a repository in which six skills and `files` are published.
fn published_with(files: &[(&str, &str)]) -> Repo {
    let repo = repo_with_six_skills();
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.settle();
    repo
}

#[test]
fn a_number_that_was_wrong_before_is_rewritten_only_if_it_is_marked_or_in_a_manifest() {
    let readme = "# Kit\n\nThis kit has 5 skills.\n";
    let repo = published_with(&[
        ("README.md", readme),
        ("docs/a.md", "<!-- SKILL_COUNT -->5\n"),
        ("package.json", r#"{"description": "5 skills"}"#),
    ]);

    drift(&repo, "--fix").finds(&[]);
    assert_eq!(repo.run("git status --short"), "");

    drift(&repo, "--all --fix")
        .finds(&["warning drift/count README.md:3"])
        .says("change the number to 6, if it is meant to count them all");
    assert_eq!(repo.read("README.md"), readme);
    assert_eq!(repo.read("docs/a.md"), "<!-- SKILL_COUNT -->6\n");
    assert_eq!(repo.read("package.json"), r#"{"description": "6 skills"}"#);
}

#[test]
fn a_manifest_is_left_if_there_are_two_ways_to_count_and_no_history_picks_one() {
    let manifest = r#"{"description": "4 skills"}"#;
    let repo = repo_with_six_skills();
    repo.skill(".claude/skills/release");
    repo.write("package.json", manifest);
    repo.settle();

    drift(&repo, "--all --fix").finds(&["warning drift/count package.json:1"]);

    assert_eq!(repo.read("package.json"), manifest);
}

#[test]
fn a_declared_number_is_rewritten_where_it_is_the_total_or_once_was() {
    let repo = published_with(&[
        ("steward.toml", DECLARED),
        ("README.md", "# Kit\n\n4 skills.\n"),
        ("INSTALL.md", "# Install\n\n## Linux\n\nGet all 6 skills.\n"),
        ("CLAUDE.md", "6 skills: 5 skills and a router.\n"),
        (
            "docs/web.md",
            "# Web\n\n## Pages\n\nAll 5 skills need Node.\n",
        ),
    ]);
    repo.skill("skills/eta");
    repo.settle();

    drift(&repo, "--all --fix").exits(1);

    assert_eq!(repo.read("README.md"), "# Kit\n\n7 skills.\n");
    assert!(repo.read("INSTALL.md").contains("all 7 skills"));
    assert!(repo.read("CLAUDE.md").contains(": 5 skills and"));
    assert!(repo.read("docs/web.md").contains("All 5 skills"));
}

#[test]
fn a_count_follows_each_addition_and_removal_of_one_change() {
    let repo = published_with(&[("README.md", "# Kit\n\nThis kit has 6 skills.\n")]);
    let assert_fixed_to = |number: usize| {
        drift(&repo, "--fix").finds(&[]);
        let expected = format!("# Kit\n\nThis kit has {number} skills.\n");
        assert_eq!(repo.read("README.md"), expected);
    };

    repo.skill("skills/eta");
    assert_fixed_to(7);
    repo.skill("skills/theta");
    assert_fixed_to(8);
    repo.run("rm -r skills/alpha skills/beta skills/gamma");
    assert_fixed_to(5);
}

#[test]
fn a_count_that_was_right_in_an_unpushed_commit_is_rewritten() {
    let repo = published_with(&[]);
    repo.commit("README.md", "It has 6 skills.\n", "docs: readme");
    repo.skill("skills/eta");
    repo.commit_all("feat: eta");

    drift(&repo, "--fix").finds(&[]);

    assert_eq!(repo.read("README.md"), "It has 7 skills.\n");
}

#[test]
fn a_new_line_does_not_inherit_the_history_of_an_equal_number() {
    let repo = published_with(&[("README.md", "# Kit\n\nIt has 6 skills.\n")]);
    let readme = "# Kit\n\nIt has 7 skills.\n\n## Starter pack\n\nGet the 6 skills.\n";
    repo.skill("skills/eta");
    repo.write("README.md", readme);

    drift(&repo, "--fix").exits(0);

    assert_eq!(repo.read("README.md"), readme);
}

/// Each page is right about six skills, and has the help that it gets when a seventh is added.
const LEFT_WITH_HELP: [(&str, &str); 9] = [
    (
        "It has 6 skills; 3 (50%) are tested.\n",
        "and check the figures beside it that may depend on it",
    ),
    (
        "It has 6 skills.\n\n## Kinds\n\nTotal: 6\n",
        "and correct the total on line 5",
    ),
    (
        "6 free skills + 4 Pro = 10 total.\n",
        "and make the sum on this line add up",
    ),
    (
        "## Skills (6)\n\n- Editing: 4\n- Review: 2\n",
        "and make the sum on lines 1 to 4 add up",
    ),
    ("It has six skills.\n", "and make the wording agree"),
    (
        "It has 6 skills: a, b, c, d, e and f.\n",
        "and correct the list of names that follows it",
    ),
    (
        "[Jump](#all-6-skills)\n\n## All 6 skills\n",
        "and correct the links to this heading",
    ),
    (
        "It has 6 skills, so expect exactly 6 skills.\n",
        "wherever this line states it",
    ),
    (
        "## Use\n\nInstall the 6 writing skills.\n",
        "if it is meant to count them all",
    ),
];

#[test]
fn a_number_that_cannot_change_alone_is_left_and_reported() {
    for (readme, help) in LEFT_WITH_HELP {
        let repo = published_with(&[("README.md", readme)]);
        repo.skill("skills/eta");

        let findings = drift(&repo, "--fix").findings();

        assert_eq!(findings.len(), 1, "{readme}");
        assert_eq!(
            findings[0]["help"],
            format!("change the number to 7, {help}")
        );
        assert_eq!(repo.read("README.md"), readme);
    }
}

#[test]
fn a_count_under_another_projects_version_is_rewritten() {
    let readme = "# Kit\n\n## Setup with Python 3.12.1\n\nThis kit has N skills.\n";
    let repo = published_with(&[("README.md", &readme.replace('N', "6"))]);
    repo.skill("skills/eta");

    drift(&repo, "--fix").finds(&[]);

    assert_eq!(repo.read("README.md"), readme.replace('N', "7"));
}

#[test]
fn a_number_that_is_left_is_pointed_at() {
    let repo = published_with(&[("README.md", "It has six skills.\n")]);
    repo.skill("skills/eta");

    repo.sh("steward check --only drift").says(" ^^^\n");
}

#[test]
fn a_total_is_rewritten_once_its_parts_have_been_corrected() {
    let repo = published_with(&[("README.md", "**6 skills** (4 Editing / 2 Review)\n")]);
    repo.skill("skills/eta");
    repo.write("README.md", "**6 skills** (5 Editing / 2 Review)\n");

    drift(&repo, "--fix").finds(&[]);

    assert_eq!(
        repo.read("README.md"),
        "**7 skills** (5 Editing / 2 Review)\n"
    );
}

#[test]
fn a_badge_and_its_alt_text_change_together() {
    let badge = "![Skills N](https://example.invalid/badge/skills-N-blue)\n";
    let repo = published_with(&[("README.md", &badge.replace('N', "6"))]);
    repo.skill("skills/eta");

    drift(&repo, "--fix").finds(&[]);

    assert_eq!(repo.read("README.md"), badge.replace('N', "7"));
}

#[test]
fn a_part_is_left_if_an_allowance_keeps_its_total_as_it_is() {
    let table = "| Group | Skills |\n|---|---|\n| web | 2 |\n| data | 2 |\n\
        | Total | 4 | <!-- steward:allow -->\n";
    let repo = Repo::new();
    for name in ["web/a", "web/b", "data/c", "data/d"] {
        repo.skill(&format!("skills/{name}"));
    }
    repo.write("README.md", table);
    repo.settle();
    repo.skill("skills/web/e");

    drift(&repo, "--fix").says("make the sum on lines 3 to 5 add up");

    assert_eq!(repo.read("README.md"), table);
}
