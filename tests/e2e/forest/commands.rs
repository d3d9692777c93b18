//! The forestry steps as slash commands.

use crate::support::Repo;

const STEPS: [&str; 8] = [
    "prescribe",
    "canopy",
    "deadwood",
    "coppice",
    "undergrowth",
    "greenwood",
    "grove",
    "mycelium",
];

#[test]
fn each_step_installs_on_request_and_uninstalls() {
    let repo = Repo::new();
    repo.run("steward install --host claude,cursor");
    assert!(!repo.has(".claude/commands"));
    repo.sh("steward install --host claude --commands grove,canopy")
        .says("/canopy, /grove in .claude/commands");
    assert_eq!(repo.run("ls .claude/commands"), "canopy.md\ngrove.md");
    repo.run("steward install --host claude,cursor --commands");
    for path in STEPS.iter().flat_map(|step| {
        [".claude", ".cursor"].map(|host| (step, format!("{host}/commands/{step}.md")))
    }) {
        let (step, text) = (path.0, repo.read(&path.1));
        assert!(
            text.contains(&format!("`steward {step}"))
                || text.contains(&format!("`steward forest {step}")),
            "{text}"
        );
    }
    repo.check("--only skills,links").exits(0).finds(&[]);
    repo.sh("steward install --host claude,cursor --commands")
        .says("nothing to change");
    repo.run("steward uninstall");
    assert_eq!(repo.run("git status --porcelain"), "");
    assert!(!repo.has(".claude") && !repo.has(".cursor"));
}

#[test]
fn a_users_own_command_or_skill_is_kept() {
    let repo = Repo::new();
    repo.write(".claude/commands/canopy.md", "Mine.\n");
    repo.skill(".claude/skills/grove");
    repo.write("../shared.md", "Shared.\n");
    repo.run("ln -s ../../../shared.md .claude/commands/mycelium.md");
    repo.sh("steward install --commands")
        .exits(0)
        .says("/canopy is your own")
        .says("/grove is your own")
        .says("mycelium.md is behind a link");
    let edited = repo
        .read(".claude/commands/coppice.md")
        .replace("Run ", "First run ");
    repo.write(".claude/commands/coppice.md", &edited);
    repo.run("steward install --commands && steward uninstall");
    assert_eq!(
        repo.run("ls .claude/commands"),
        "canopy.md\ncoppice.md\nmycelium.md"
    );
    let kept = ["canopy", "coppice", "mycelium"]
        .map(|step| repo.read(&format!(".claude/commands/{step}.md")));
    assert_eq!(kept, ["Mine.\n", &edited, "Shared.\n"]);
}

#[test]
fn a_host_or_step_with_no_command_is_named() {
    let repo = Repo::new();
    repo.sh("steward install --host codex --commands")
        .exits(0)
        .says("slash commands are for claude and cursor");
    repo.sh("steward install --host claude --commands groove")
        .exits(2)
        .says("grove");
}
