//! The inventory, and the `skills` check.

use crate::support::{Repo, as_saved, rule};

fn names(repo: &Repo, kind: &str) -> Vec<String> {
    let json = repo.sh("steward skills list --format json").exits(0).json();
    let mut names: Vec<_> = json[kind]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| one["name"].as_str().unwrap().to_owned())
        .collect();
    names.sort();
    names
}

#[test]
fn the_inventory_counts_what_an_author_means_and_each_once() {
    let repo = Repo::new();
    let counted = [
        "skills/a",
        "skills/group/b",
        "skills/test",
        ".agents/skills/c",
        ".github/skills/d",
        "tools/kit/parts/e",
    ];
    let not_counted = [
        ".codex/skills/a",
        "ignored/skills/x",
        "skills/_deprecated/y",
        "skills/a/assets/z",
        "examples/skills/v",
        "docs/fr/skills/w",
        "skills/skill-template",
        "exports/other-host/b",
    ];
    counted
        .iter()
        .chain(&not_counted)
        .for_each(|folder| repo.skill(folder));
    repo.write(".gitignore", "ignored/\n");
    repo.write("skills/f/skill.md", "No frontmatter.\n");
    repo.write(
        "skills/g/SKILL.md",
        rule("name: g\ndescription: \"open", "Broken."),
    );
    repo.write(
        "skills/old/SKILL.md",
        rule("name: old\ndescription: Old.\ndeprecated: true", "Old."),
    );
    repo.write(
        "tools/kit/.claude-plugin/plugin.json",
        r#"{"name": "kit", "skills": "./parts", "agents": ["./helper.md"], "commands": "./verbs/"}"#,
    );
    repo.write(
        "tools/kit/helper.md",
        rule("name: helper\ndescription: Helps.", "Help."),
    );
    repo.write(
        "tools/kit/verbs/ship.md",
        rule("description: Ships.", "Ship."),
    );
    repo.write(
        ".claude/agents/team/r.md",
        rule("name: reviewer\ndescription: Reviews.", "Review."),
    );
    repo.write(".claude/agents/notes.md", "Documentation.\n");
    repo.write(".claude/commands/README.md", "Documentation.\n");
    repo.write(".claude/commands/changelog.md", "Write it.\n");
    repo.write(".gemini/commands/go.toml", "prompt = 'Go.'\n");
    repo.write(
        "docs/agents/reviewer.md",
        rule("description: A page.", "About it."),
    );
    repo.write(".claude/rules/style.md", "Be brief.\n");
    repo.write(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#,
    );
    repo.run("ln -s ../.agents/skills .claude/skills && mkdir -p .gemini/skills/a && ln -s ../../../skills/a/SKILL.md .gemini/skills/a && steward install");

    assert_eq!(
        names(&repo, "skills"),
        ["a", "b", "c", "d", "e", "f", "g", "test"]
    );
    assert_eq!(names(&repo, "agents"), ["helper", "reviewer"]);
    assert_eq!(names(&repo, "commands"), ["changelog", "go", "ship"]);
    assert_eq!(
        ["rules", "hooks", "plugins"].map(|kind| names(&repo, kind).concat()),
        ["style", "Stop", "kit"]
    );
}

#[test]
fn frontmatter_that_a_host_drops_is_reported_with_the_host() {
    let repo = Repo::new();
    for (how, bytes) in as_saved(&rule(
        "name: a\ndescription: >\n  Use when: tests fail\nmetadata:\n  triggers: {x: 1}",
        "Body.",
    )) {
        repo.write("skills/a/SKILL.md", bytes);
        assert_eq!(repo.check("").places(), [""; 0], "{how}");
    }
    let cases = [
        (
            "name: a\ndescription: Use when: tests fail".to_owned(),
            3,
            "Copilot drops",
        ),
        ("name: a".into(), 1, "Codex and Gemini CLI drop"),
        ("description: Does a.".into(), 1, "Gemini CLI drops"),
        (
            format!("name: {}\ndescription: Does a.", "a".repeat(70)),
            2,
            "Codex and Copilot drop",
        ),
        (
            format!("name: a\ndescription: {}", "word ".repeat(400)),
            3,
            "over 1024",
        ),
        (
            "name: a\ndescription: Does a.\ntools:\n  - *".into(),
            5,
            "cannot be read",
        ),
    ];
    for (frontmatter, line, words) in cases {
        repo.write("skills/a/SKILL.md", rule(&frontmatter, "Body."));
        repo.check("")
            .exits(0)
            .finds(&[&format!(
                "warning skills/frontmatter skills/a/SKILL.md:{line}"
            )])
            .says(words);
        assert_eq!(names(&repo, "skills").len(), 1);
    }
    repo.skill("skills/a");
    repo.run("mv skills/a/SKILL.md skills/a/skill.md");
    repo.write(
        ".claude/agents/x.md",
        rule("name: team:x\ndescription: Does x.", "Body."),
    );
    repo.skill(".claude/skills/group/b");
    let expected = [
        ".claude/agents/x.md:2",
        ".claude/skills/group/b/SKILL.md",
        "skills/a/skill.md",
    ]
    .map(|place| format!("warning skills/frontmatter {place}"));
    repo.check("")
        .says("git mv skills/a/skill.md skills/a/SKILL.md")
        .finds(&expected.each_ref().map(String::as_str));
    repo.settle();
    repo.skill("skills/c");
    repo.commit_all("feat: c");
    repo.passes("origin master").lacks("warning");
}

#[test]
fn many_skills_with_one_fault_are_one_finding() {
    let repo = Repo::new();
    (0..30).for_each(|number| {
        repo.write(
            &format!("skills/s{number}/SKILL.md"),
            rule(&format!("name: s{number}"), "See [terms](LICENSE.txt)."),
        )
    });
    let findings = repo.check("").findings();
    assert_eq!(
        findings
            .iter()
            .map(|one| one["also"].as_array().unwrap().len())
            .collect::<Vec<_>>(),
        [29, 29]
    );
}

#[test]
fn a_name_clashes_only_among_skills_that_load_together() {
    let repo = Repo::new();
    for plugin in ["one", "two"] {
        repo.write(
            &format!("plugins/{plugin}/.claude-plugin/plugin.json"),
            format!("{{\"name\": \"{plugin}\"}}"),
        );
        repo.write(
            &format!("plugins/{plugin}/skills/run/SKILL.md"),
            rule(&format!("name: run\ndescription: Runs {plugin}."), plugin),
        );
    }
    repo.check("").finds(&[]);
    repo.write(
        "plugins/one/skills/again/SKILL.md",
        rule("name: run\ndescription: Runs again.", "Again."),
    );
    repo.check("")
        .finds(&["warning skills/duplicate plugins/one/skills/again/SKILL.md:2"]);
}

#[test]
fn deprecating_a_skill_finds_what_still_points_to_it() {
    let repo = Repo::new();
    ["skills/seal", "skills/guard"]
        .iter()
        .for_each(|folder| repo.skill(folder));
    repo.write("CLAUDE.md", "Seal the jar.\nBefore a push, run /seal.\n");
    repo.write("CHANGELOG.md", "Added the seal skill.\n");
    repo.write("docs/use.md", "The `seal` skill is deprecated.\n");
    repo.settle();
    repo.commit(
        "skills/seal/SKILL.md",
        rule(
            "name: seal\ndescription: Seals.\ndeprecated: true\nreplaced_by: guard",
            "Use /seal.",
        ),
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
fn an_owner_settles_a_contested_trigger_and_match_says_why() {
    let repo = Repo::new();
    let descriptions = [
        (
            "ship",
            "Use when the user says 'ship it', 'release' or 'what's out'. Do NOT use for 'roll back'.",
        ),
        (
            "deploy",
            "Use when asked to \\\"Ship it\\\" to a Kubernetes cluster.",
        ),
        ("undo", "Use when the user says 'roll back'."),
    ];
    for (name, description) in descriptions {
        repo.write(
            &format!("skills/{name}/SKILL.md"),
            rule(
                &format!("name: {name}\ndescription: \"{description}\""),
                name,
            ),
        );
    }
    let woken = |text: &str| {
        let json = repo
            .sh(&format!("steward skills match \"{text}\" --format json"))
            .exits(0)
            .json();
        json["matches"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| one["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    repo.check("")
        .finds(&["warning skills/overlap skills/ship/SKILL.md:3"])
        .says("`deploy` and `ship`");
    assert_eq!(woken("OK, ship it!"), ["ship", "deploy"]);
    assert_eq!(woken("roll back the release"), ["undo"]);
    assert_eq!(woken("my kubernetes clusters"), ["deploy"]);
    assert_eq!(woken("bake some bread"), [""; 0]);
    repo.sh("steward skills match \"what's out\"")
        .says("the trigger \"what's out\"");

    repo.write("steward.toml", "[skills.owners]\n\"ship it\" = \"undo\"\n");
    repo.check("").says("skills/overlap");
    repo.write(
        "steward.toml",
        "[skills.owners]\n\"ship it\" = \"deploy\"\n",
    );
    repo.check("").finds(&[]);
    assert_eq!(woken("ship it"), ["deploy"]);
}

#[test]
fn a_skills_name_does_not_hide_it() {
    let repo = Repo::new();
    [".claude/skills/templates", "skills/template"]
        .iter()
        .for_each(|folder| repo.skill(folder));
    repo.write(
        "skills/old-deploy/SKILL.md",
        rule(
            "name: old-deploy\ndescription: Deploys.\ndeprecated: true",
            "Body.",
        ),
    );
    repo.sh("steward skills list")
        .says("1 skill,")
        .says("1 deprecated, 1 sample");
    repo.check("").finds(&[]);
    repo.write("CLAUDE.md", "Use /old-deploy to ship.\n");
    repo.check("")
        .finds(&["warning skills/deprecated CLAUDE.md:1"]);
}
