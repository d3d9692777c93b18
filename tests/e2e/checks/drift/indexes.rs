//! Tests `drift/index`, for indexes with and without markers.

use super::fixture::{SKILLS, drift, repo_with_six_skills};
use crate::support::rule;

fn table_of(names: &[&str]) -> String {
    let mut table = "| Skill | Use |\n|---|---|\n".to_owned();
    for name in names {
        table += &format!("| `{name}` | x |\n");
    }
    table
}

#[test]
fn an_index_that_promises_all_skills_must_name_each_and_no_other() {
    let repo = repo_with_six_skills();
    let in_two_tables = format!(
        "# Kit\n\n## Available skills\n\n### Early\n\n{}\n### Late\n\n{}",
        table_of(&SKILLS[..3]),
        table_of(&SKILLS[3..])
    );
    let items = SKILLS.map(|name| format!("- **{name}**: x\n")).concat();
    let selections = format!(
        "## Writing skills\n\n{}\n## Skills\n\nSome favourites:\n\n{}",
        table_of(&SKILLS[..4]),
        table_of(&SKILLS[..5])
    );
    repo.write("README.md", in_two_tables);
    repo.write("docs/list.md", format!("All skills:\n\n{items}"));
    repo.write("docs/some.md", selections);
    repo.settle();
    drift(&repo, "--all").finds(&[]);

    repo.skill("skills/eta");
    drift(&repo, "").says("lacks `eta`").finds(&[
        "warning drift/index README.md:9",
        "warning drift/index docs/list.md:3",
    ]);

    repo.run("rm -r skills/eta skills/zeta");
    drift(&repo, "").says("names `zeta`").finds(&[
        "warning drift/index README.md:19",
        "warning drift/index docs/list.md:8",
    ]);
}

#[test]
fn a_marked_index_is_regenerated_unless_its_markers_are_wrong() {
    let repo = repo_with_six_skills();
    repo.write(
        "skills/eta/SKILL.md",
        rule("name: eta\ndescription: Pipes | and <tags>. More.", "Body."),
    );
    repo.write(
        "docs/index.md",
        "Before.\r\n\r\n<!-- steward:index skills -->\r\n<!-- /steward:index -->\r\nAfter.\r\n",
    );
    drift(&repo, "").finds(&["warning drift/index docs/index.md:3"]);

    drift(&repo, "--fix").finds(&[]);
    let page = repo.read("docs/index.md");
    let row = "| [eta](../skills/eta/SKILL.md)         | Pipes \\| and &lt;tags>. |\r\n";
    assert!(page.contains(row), "{page}");
    assert!(page.ends_with("-->\r\nAfter.\r\n"), "{page}");

    repo.settle();
    repo.run("git rm -qr skills/eta");
    repo.commit_all("feat: drop eta");
    repo.passes("origin master").says("out of date");

    let misspelled = "<!-- steward:index skills skils -->\nMine.\n<!-- /steward:index -->\n";
    let unclosed = "<!-- steward:index skills -->\nMine.\n";
    repo.write("docs/misspelled.md", misspelled);
    repo.write("docs/unclosed.md", unclosed);
    drift(&repo, "--fix")
        .says("is of skils, which has no skills")
        .says("markers cannot be read");
    assert_eq!(repo.read("docs/misspelled.md"), misspelled);
    assert_eq!(repo.read("docs/unclosed.md"), unclosed);
}

#[test]
fn an_index_need_not_name_the_skills_of_another_collection() {
    let repo = repo_with_six_skills();
    repo.skill("ports/skills/omega");
    repo.write(
        "README.md",
        format!("## Available skills\n\n{}", table_of(&SKILLS)),
    );
    drift(&repo, "").finds(&[]);

    repo.skill("skills/eta");
    drift(&repo, "").says("eta").lacks("omega");
}

#[test]
fn a_list_is_a_selection_if_its_page_has_a_fuller_one() {
    let repo = repo_with_six_skills();
    let more = ["eta", "theta", "iota"];
    for name in more {
        repo.skill(&format!("skills/{name}"));
    }
    let some = format!("## Skills\n\n{}", table_of(&SKILLS));
    let all = format!(
        "## All skills\n\n{}",
        table_of(&[&SKILLS[..], &more].concat())
    );
    repo.write("README.md", format!("# Kit\n\n{all}\n{some}"));
    repo.write("docs/list.md", format!("# Kit\n\n{some}"));
    repo.settle();

    drift(&repo, "--all").finds(&["warning drift/index docs/list.md:7"]);
}
