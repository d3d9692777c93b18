//! These tests cover the inventory, through `steward skills list`.

use serde_json::Value;

use crate::support::{Repo, rule};

/// Returns the sorted names of the components of one kind.
fn names<'j>(inventory: &'j Value, kind: &str) -> Vec<&'j str> {
    let components = inventory[kind].as_array().unwrap();
    let mut names: Vec<&str> = components
        .iter()
        .map(|one| one["name"].as_str().unwrap())
        .collect();
    names.sort_unstable();
    names
}

fn write_skills_that_count(repo: &Repo) {
    for folder in [
        "skills/a",
        "skills/group/b",
        "skills/test",
        ".agents/skills/c",
        ".github/skills/d",
    ] {
        repo.skill(folder);
    }
    repo.write("skills/f/skill.md", "No frontmatter.\n");
    repo.write(
        "skills/g/SKILL.md",
        rule("name: g\ndescription: \"open", "Broken."),
    );
}

fn write_skills_that_do_not_count(repo: &Repo) {
    for folder in [
        ".codex/skills/a",
        "ignored/skills/x",
        "skills/_deprecated/y",
        "skills/a/assets/z",
        "examples/skills/v",
        "docs/fr/skills/w",
        "skills/skill-template",
        "exports/other-host/b",
    ] {
        repo.skill(folder);
    }
    repo.write(".gitignore", "ignored/\n");
    repo.write(
        "skills/old/SKILL.md",
        rule("name: old\ndescription: Old.\ndeprecated: true", "Old."),
    );
    repo.run(
        "ln -s ../.agents/skills .claude/skills &&
         mkdir -p .gemini/skills/a &&
         ln -s ../../../skills/a/SKILL.md .gemini/skills/a",
    );
}

/// Writes a plugin whose manifest says where its skill, its agent and its command are.
fn write_plugin(repo: &Repo) {
    repo.write(
        "tools/kit/.claude-plugin/plugin.json",
        r#"{"name": "kit", "skills": "./parts", "agents": ["./helper.md"], "commands": "./verbs/"}"#,
    );
    repo.skill("tools/kit/parts/e");
    repo.write(
        "tools/kit/helper.md",
        rule("name: helper\ndescription: Helps.", "Help."),
    );
    repo.write(
        "tools/kit/verbs/ship.md",
        rule("description: Ships.", "Ship."),
    );
}

/// Writes an agent, two commands, a rule and a hook, and pages that only look like such things.
fn write_other_components(repo: &Repo) {
    repo.write(
        ".claude/agents/team/r.md",
        rule("name: reviewer\ndescription: Reviews.", "Review."),
    );
    repo.write(".claude/commands/changelog.md", "Write it.\n");
    repo.write(".gemini/commands/go.toml", "prompt = 'Go.'\n");
    repo.write(".claude/rules/style.md", "Be brief.\n");
    repo.write(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#,
    );

    repo.write(".claude/agents/notes.md", "Documentation.\n");
    repo.write(".claude/commands/README.md", "Documentation.\n");
    repo.write(
        "docs/agents/reviewer.md",
        rule("description: A page.", "About it."),
    );
}

#[test]
fn the_inventory_counts_what_an_author_means_and_each_once() {
    let repo = Repo::new();
    write_other_components(&repo);
    write_plugin(&repo);
    write_skills_that_count(&repo);
    write_skills_that_do_not_count(&repo);
    // What steward installs for the hosts does not count either.
    repo.run("steward install");

    let inventory = repo.sh("steward skills list --format json").exits(0).json();

    assert_eq!(
        names(&inventory, "skills"),
        ["a", "b", "c", "d", "e", "f", "g", "test"]
    );
    assert_eq!(names(&inventory, "agents"), ["helper", "reviewer"]);
    assert_eq!(names(&inventory, "commands"), ["changelog", "go", "ship"]);
    assert_eq!(names(&inventory, "rules"), ["style"]);
    assert_eq!(names(&inventory, "hooks"), ["Stop"]);
    assert_eq!(names(&inventory, "plugins"), ["kit"]);
    insta::assert_snapshot!(repo.sh("steward skills list").snapshot());
}
