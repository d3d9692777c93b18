//! These tests cover the slash commands that `steward install --commands` writes for the steps.

use crate::support::Repo;

/// Each step has a slash command of its name, which runs this.
const STEPS: [(&str, &str); 8] = [
    ("prescribe", "steward forest prescribe"),
    ("canopy", "steward forest canopy"),
    ("deadwood", "steward deadwood"),
    ("coppice", "steward forest coppice"),
    ("undergrowth", "steward forest undergrowth"),
    ("greenwood", "steward forest greenwood"),
    ("grove", "steward grove"),
    ("mycelium", "steward forest mycelium"),
];

#[test]
fn each_step_installs_on_request_and_uninstalls() {
    let repo = Repo::with_files(&[("a.txt", "a\n")]);
    repo.run("steward install --host claude,cursor");
    assert!(!repo.has(".claude/commands"));

    repo.sh("steward install --host claude --commands grove,canopy")
        .says("/canopy, /grove in .claude/commands");
    assert_eq!(repo.run("ls .claude/commands"), "canopy.md\ngrove.md");

    let install_all = "steward install --host claude,cursor --commands";
    repo.run(install_all);
    for folder in [".claude/commands", ".cursor/commands"] {
        for (step, command) in STEPS {
            let text = repo.read(&format!("{folder}/{step}.md"));
            assert!(text.contains(&format!("`{command}")), "{text}");
        }
    }
    repo.check("--only skills,links").exits(0).finds(&[]);
    repo.sh(install_all).says("nothing to change");

    repo.run("steward uninstall");
    assert_eq!(repo.run("git status --porcelain"), "");
    assert!(!repo.has(".claude"));
    assert!(!repo.has(".cursor"));
}

#[test]
fn a_released_command_is_upgraded_after_a_formatter_has_broken_its_digest() {
    let repo = Repo::empty();
    let path = ".claude/commands/mycelium.md";
    repo.run("steward install --host claude --commands mycelium");
    let current = repo.read(path);

    let released = include_str!("../../../templates/released/commands-0.1.0/mycelium.md");
    let stamp = current.lines().last().unwrap();
    repo.write(path, format!("{released}\n\n{stamp}\n"));
    repo.run("steward install --host claude");

    assert_eq!(repo.read(path), current);
}

#[test]
fn a_users_own_command_or_skill_is_kept() {
    let repo = Repo::empty();
    repo.write(".claude/commands/canopy.md", "Mine.\n");
    repo.skill(".claude/skills/grove");
    repo.write("../shared.md", "Shared.\n");
    repo.run("ln -s ../../../shared.md .claude/commands/mycelium.md");

    repo.sh("steward install --commands")
        .exits(0)
        .says("/canopy is your own")
        .says("/grove is your own")
        .says("mycelium.md is behind a link");

    let coppice = ".claude/commands/coppice.md";
    let edited = repo.read(coppice).replace("Run ", "First run ");
    repo.write(coppice, &edited);
    repo.run("steward install --commands && steward uninstall");

    let kept = repo.run("ls .claude/commands");
    assert_eq!(kept, "canopy.md\ncoppice.md\nmycelium.md");
    assert_eq!(repo.read(".claude/commands/canopy.md"), "Mine.\n");
    assert_eq!(repo.read(coppice), edited);
    assert_eq!(repo.read(".claude/commands/mycelium.md"), "Shared.\n");
}

#[test]
fn a_host_or_step_with_no_command_is_named() {
    let repo = Repo::empty();

    repo.sh("steward install --host codex --commands")
        .exits(0)
        .says("slash commands are for claude and cursor");
    repo.sh("steward install --host claude --commands groove")
        .exits(2)
        .says("grove");
}
