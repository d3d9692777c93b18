//! Tests `drift/count` for the counts that `steward.toml` declares, which can block a push.

use super::fixture::{drift, repo_with_six_skills};
use crate::support::Repo;

const COUNTS_OF_TIERS: &str = r#"
[[count]]
name = "skills"
json = "all.json"
list = "skills"

[[count]]
name = "free skills"
json = "all.json"
list = "skills"
where = { isPro = false }

[[count]]
name = "Pro skills"
json = "all.json"
list = "skills"
where = { isPro = true }
"#;

/// Returns an `all.json` that lists six free skills and `paid` others.
fn catalog(paid: usize) -> String {
    let mut items = vec!["{}"; 6];
    items.extend(vec![r#"{"isPro": true}"#; paid]);
    format!(r#"{{"skills": [{}]}}"#, items.join(","))
}

fn readme_with_tiers(paid: usize) -> String {
    let total = 6 + paid;
    format!(
        "# Kit\n\n{total} skills (6 free + {paid} Pro).\n\n\
        A licence adds the {paid} Pro-exclusive skills.\n"
    )
}

#[test]
fn a_paid_tier_is_left_alone_until_its_counts_are_declared() {
    let repo = repo_with_six_skills();
    repo.write("README.md", readme_with_tiers(3));
    repo.write(
        "hooks/start.sh",
        "echo \"Kit Pro: 3 additional skills available\"\n",
    );
    repo.write("all.json", catalog(3));
    drift(&repo, "").finds(&[]);

    repo.commit("steward.toml", COUNTS_OF_TIERS, "feat: declare");
    repo.passes("origin master").lacks("warning");

    repo.commit("all.json", catalog(4), "feat: one more");
    repo.blocks("origin master", "drift/count")
        .says_times("error drift/count", 4);

    drift(&repo, "--fix").exits(0);
    assert_eq!(repo.read("README.md"), readme_with_tiers(4));
    repo.commit_all("docs: counts");
    repo.passes("origin master");

    repo.commit("all.json", "{", "chore: break it");
    repo.blocks("origin master", "cannot count skills in all.json");
}

#[test]
fn init_declares_a_count_that_the_docs_state_and_it_then_blocks() {
    let repo = repo_with_six_skills();
    repo.write("README.md", "# Kit\n\n6 skills and 2 recipes.\n");
    repo.commit_all("docs: readme");
    repo.backdate();

    repo.sh("steward init --host claude")
        .exits(0)
        .says("count: skills, from skills/**/SKILL.md");

    // The glob matches a retired skill and a sample too, but they do not count.
    let recipes = "\n[[count]]\nname = \"recipes\"\npaths = [\"*.txt\"]\n";
    repo.write("steward.toml", repo.read("steward.toml") + recipes);
    repo.skill("skills/_deprecated/old");
    repo.skill("skills/alpha/assets/sample");
    repo.commit_all("chore: adopt");
    repo.passes("origin master").lacks("drift/");

    repo.skill("skills/eta");
    repo.commit("c.txt", "c\n", "feat: more");
    repo.blocks("origin master", "says 6 skills; there are 7")
        .says("says 2 recipes; there are 3");
}

#[test]
fn a_declared_count_that_is_out_of_date_is_an_error_with_no_fix() {
    let repo = repo_with_six_skills();
    let declaration = "[[count]]\nname = \"skills\"\n";
    repo.write("README.md", "# Kit\n\n6 skills.\n");
    repo.write(
        "steward.toml",
        format!("{declaration}paths = [\"skills/**/SKILL.md\"]\n"),
    );
    repo.settle();

    repo.run("git mv skills lib");
    drift(&repo, "--fix")
        .exits(1)
        .says("their [[count]] in steward.toml finds none");
    assert!(repo.read("README.md").contains("6 skills"));

    repo.write("steward.toml", declaration);
    drift(&repo, "").exits(2).says("either `paths` or `json`");
}

#[test]
fn a_declared_count_is_not_compared_with_the_subtotals_of_categories() {
    let repo = repo_with_six_skills();
    let readme = "# Kit\n\n## All skills (9 total: 6 free + 3 Pro)\n\n\
        ### Core (6 — 4 free + 2 Pro)\n\n### Extras (3 — 2 free + 1 Pro)\n\n\
        2 copies of the free skills are kept, and 2 of the Pro skills need a key.\n";
    repo.write("README.md", readme);
    repo.write(
        "docs/groups.md",
        "# Groups\n\n## Core\n\nIt has 6 skills.\n\n## Extras\n\nIt has 3 skills.\n",
    );
    repo.write("all.json", catalog(3));
    repo.write("steward.toml", COUNTS_OF_TIERS);

    drift(&repo, "--all").finds(&[]);
}

#[test]
fn the_counts_in_the_guide_for_memstack_fix_a_sum_once_its_catalog_agrees() {
    let guide = include_str!("../../../../docs/migrating.md");
    let (_, from_config) = guide.split_once("```toml\n").unwrap();
    let (config, _) = from_config.split_once("```").unwrap();
    let write_catalog = |repo: &Repo, free: usize| {
        let items = "{}, ".repeat(free) + r#"{"isPro": true}, {"isPro": true}"#;
        repo.write(
            "scripts/_generated/skills.public.json",
            format!("[{items}]"),
        );
    };

    let repo = repo_with_six_skills();
    let readme = "# Kit\n\n6 free + 2 Pro = 8 total.\n";
    repo.write("README.md", readme);
    repo.write("steward.toml", config);
    write_catalog(&repo, 6);
    repo.settle();

    repo.skill("skills/eta");
    drift(&repo, "--fix").finds(&["error drift/count README.md:3"]);
    assert_eq!(repo.read("README.md"), readme);

    write_catalog(&repo, 7);
    drift(&repo, "--fix").finds(&[]);
    assert_eq!(
        repo.read("README.md"),
        "# Kit\n\n7 free + 2 Pro = 9 total.\n"
    );
}

#[test]
fn init_declares_only_the_free_skills_where_others_are_sold() {
    let repo = repo_with_six_skills();
    repo.write("README.md", readme_with_tiers(3));
    repo.commit_all("docs: readme");
    repo.backdate();

    repo.sh("steward init --host claude")
        .exits(0)
        .says("count: free skills, from skills/**/SKILL.md");

    drift(&repo, "--all").finds(&[]);
}
