//! These tests cover the `skills` check and `steward skills match`.
//!
//! Each reason for which a host drops a skill has a unit test in `src/checks/skills/loading.rs`.

use crate::support::{Repo, as_saved, rule};

fn write_skill(repo: &Repo, folder: &str, frontmatter: &str) {
    repo.write(&format!("{folder}/SKILL.md"), rule(frontmatter, folder));
}

/// Returns the names of the skills that `prompt` would trigger, the likeliest first.
fn triggered_by(repo: &Repo, prompt: &str) -> Vec<String> {
    let command = format!("steward skills match \"{prompt}\" --format json");
    let json = repo.sh(&command).exits(0).json();

    let matches = json["matches"].as_array().unwrap();
    matches
        .iter()
        .map(|skill| skill["name"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_sound_skill_is_no_finding_however_it_is_saved() {
    let repo = Repo::new();
    let keys = "description: >\n  Use when: tests fail\nmetadata:\n  triggers: {x: 1}";
    for (index, name) in ["a", "b", "c", "d", "e"].into_iter().enumerate() {
        let (_, bytes) = &as_saved(&rule(&format!("name: {name}\n{keys}"), name))[index];
        repo.write(&format!("skills/{name}/SKILL.md"), bytes);
    }

    repo.check("").finds(&[]);
}

#[test]
fn what_a_host_drops_is_reported_once_and_still_listed() {
    let repo = Repo::new();
    repo.skill("skills/a");
    repo.run("cd skills/a && mv SKILL.md moved && mv moved skill.md");
    repo.skill(".claude/skills/group/b");
    write_skill(
        &repo,
        "skills/c",
        "name: c\ndescription: Use when: tests fail",
    );
    write_skill(&repo, "skills/d", "name: d");
    write_skill(&repo, "skills/e", "description: Does e.");
    write_skill(
        &repo,
        "skills/f",
        "name: f\ndescription: Does f.\ntools:\n  - *",
    );
    repo.write(
        ".claude/agents/x.md",
        rule("name: team:x\ndescription: Does x.", "Body."),
    );

    repo.check("").exits(0).finds(&[
        "warning skills/frontmatter .claude/agents/x.md:2",
        "warning skills/frontmatter .claude/skills/group/b/SKILL.md",
        "warning skills/frontmatter skills/a/skill.md",
        "warning skills/frontmatter skills/c/SKILL.md:3",
        "warning skills/frontmatter skills/d/SKILL.md:1",
        "warning skills/frontmatter skills/e/SKILL.md:1",
        "warning skills/frontmatter skills/f/SKILL.md:5",
    ]);
    insta::assert_snapshot!(repo.sh("steward check --only skills").snapshot());
    repo.sh("steward skills list").exits(0).says("6 skills,");

    repo.settle();
    repo.skill("skills/g");
    repo.commit_all("feat: g");
    repo.passes("origin master").lacks("warning");
}

#[test]
fn many_skills_with_one_fault_are_one_finding() {
    let repo = Repo::new();
    for number in 0..30 {
        // Each has two faults: no description, and a broken link.
        let text = rule(&format!("name: s{number}"), "See [terms](LICENSE.txt).");
        repo.write(&format!("skills/s{number}/SKILL.md"), text);
    }

    let findings = repo.check("").findings();

    assert_eq!(findings.len(), 2);
    for finding in findings {
        assert_eq!(finding["also"].as_array().unwrap().len(), 29);
    }
}

#[test]
fn a_name_clashes_only_among_skills_that_load_together() {
    let repo = Repo::new();
    for plugin in ["one", "two"] {
        let manifest = format!(r#"{{"name": "{plugin}"}}"#);
        repo.write(
            &format!("plugins/{plugin}/.claude-plugin/plugin.json"),
            manifest,
        );
        let frontmatter = format!("name: run\ndescription: Runs {plugin}.");
        write_skill(&repo, &format!("plugins/{plugin}/skills/run"), &frontmatter);
    }
    repo.check("").finds(&[]);

    write_skill(
        &repo,
        "plugins/one/skills/again",
        "name: run\ndescription: Runs again.",
    );
    repo.check("")
        .finds(&["warning skills/duplicate plugins/one/skills/again/SKILL.md:2"]);
}

#[test]
fn deprecating_a_skill_finds_what_still_points_to_it() {
    let repo = Repo::new();
    repo.skill("skills/seal");
    repo.skill("skills/guard");
    repo.write("CLAUDE.md", "Seal the jar.\nBefore a push, run /seal.\n");
    repo.write("CHANGELOG.md", "Added the seal skill.\n");
    repo.write("docs/use.md", "The `seal` skill is deprecated.\n");
    repo.settle();

    let deprecated = "name: seal\ndescription: Seals.\ndeprecated: true\nreplaced_by: guard";
    repo.commit(
        "skills/seal/SKILL.md",
        rule(deprecated, "Use /seal."),
        "chore: deprecate",
    );
    repo.check("")
        .finds(&["warning skills/deprecated CLAUDE.md:2"])
        .says("its replacement, guard");
    repo.passes("origin master").says("skills/deprecated");

    repo.commit("docs/more.md", "Use the guard skill.\n", "docs: clean");
    repo.passes("origin master").lacks("warning");

    repo.commit("docs/more.md", "Use the seal skill.\n", "docs: stale");
    repo.passes("origin master")
        .says("skills/deprecated docs/more.md:1")
        .lacks("CLAUDE.md");
}

#[test]
fn a_skills_name_does_not_hide_it() {
    let repo = Repo::new();
    repo.skill(".claude/skills/templates");
    repo.skill("skills/template");
    write_skill(
        &repo,
        "skills/old-deploy",
        "name: old-deploy\ndescription: Deploys.\ndeprecated: true",
    );

    repo.sh("steward skills list")
        .says("1 skill,")
        .says("1 deprecated, 1 sample");
    repo.check("").finds(&[]);

    repo.write("CLAUDE.md", "Use /old-deploy to ship.\n");
    repo.check("")
        .finds(&["warning skills/deprecated CLAUDE.md:1"]);
}

/// More prompts, and an owner that claims no such trigger, are in the unit tests.
#[test]
fn an_owner_settles_a_contested_trigger_and_match_says_why() {
    let repo = Repo::new();
    for (name, description) in [
        (
            "ship",
            "Use when the user says 'ship it', 'release' or 'what's out'. Do NOT use for 'roll back'.",
        ),
        (
            "deploy",
            r#"Use when asked to \"Ship it\" to a Kubernetes cluster."#,
        ),
        ("undo", "Use when the user says 'roll back'."),
    ] {
        let frontmatter = format!("name: {name}\ndescription: \"{description}\"");
        write_skill(&repo, &format!("skills/{name}"), &frontmatter);
    }

    repo.check("")
        .finds(&["warning skills/overlap skills/ship/SKILL.md:3"])
        .says("`deploy` and `ship`");
    assert_eq!(triggered_by(&repo, "OK, ship it!"), ["ship", "deploy"]);
    repo.sh("steward skills match \"what's out\"")
        .says("the trigger \"what's out\"");

    repo.settle();
    repo.check("--all --only skills")
        .finds(&["note skills/overlap skills/ship/SKILL.md:3"]);
    repo.write(
        "steward.toml",
        "[skills.owners]\n\"roll back\" = \"undo\"\n",
    );
    repo.check("--all --only skills")
        .finds(&["warning skills/overlap skills/ship/SKILL.md:3"]);

    repo.write(
        "steward.toml",
        "[skills.owners]\n\"ship it\" = \"deploy\"\n",
    );
    repo.check("").finds(&[]);
    assert_eq!(triggered_by(&repo, "ship it"), ["deploy"]);
}

#[test]
fn a_plugins_skill_does_not_compete_with_the_repositorys_own() {
    let repo = Repo::new();
    let skill = |body| rule("name: quick\ndescription: Does it quickly.", body);
    repo.write(".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    repo.write("skills/fast/SKILL.md", skill("For users."));
    repo.write(
        ".claude/skills/brief/SKILL.md",
        skill("For this repository."),
    );
    repo.check("--only skills/duplicate").finds(&[]);

    repo.write("skills/rapid/SKILL.md", skill("Something else."));
    repo.check("--only skills/duplicate").says("is taken by");
}
