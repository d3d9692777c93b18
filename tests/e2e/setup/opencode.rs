//! OpenCode gets a plugin in place of hook entries.

use crate::support::entries::WITHOUT_STEWARD;
use crate::support::{BINARY, Repo, quoted, tokens};

const PLUGIN: &str = ".opencode/plugins/steward.js";

/// This script calls the plugin as OpenCode does for a prompt and a push, and prints what happens.
const SESSION: &str = r#"
import { Steward } from "./plugin.mjs";

const showToast = async ({ body }) => console.log("toast:", body.message);
const hooks = await Steward({ client: { tui: { showToast } }, directory: process.cwd() });
const sessionID = "one";

const parts = [{ id: "part", type: "text", text: "Push it." }];
await hooks["chat.message"]({ sessionID }, { message: {}, parts });
console.log("context:", parts[1]?.text);

await hooks["tool.execute.before"]({ tool: "bash", sessionID }, { args: { command: "git push" } })
  .then(() => console.log("the push runs"), (error) => console.log(error.message));
"#;

#[test]
fn the_plugin_is_installed_proved_and_removed() {
    let repo = Repo::empty();
    repo.write("opencode.json", "{}\n");
    repo.write("CLAUDE.md", "Ours.\n");
    let before = repo.snapshot();

    repo.run("steward install --host opencode");

    // OpenCode would stop reading CLAUDE.md if there were an AGENTS.md.
    assert!(repo.has(PLUGIN) && !repo.has("AGENTS.md"));
    repo.sh("steward doctor").exits(0).says("fires opencode");
    repo.run("steward uninstall");
    assert!(repo.snapshot() == before);
}

#[test]
fn a_formatted_plugin_is_still_stewards_and_an_edited_one_is_kept() {
    let repo = Repo::empty();
    repo.write("opencode.json", "{}\n");
    repo.run("steward install");

    let formatted = repo.read(PLUGIN).replace('"', "'").replace(";\n", "\r\n");
    repo.write(PLUGIN, &formatted);
    repo.sh("steward install")
        .says("nothing to change")
        .lacks("warning");

    let edited = formatted.replace("900_000", "1_200_000");
    repo.write(PLUGIN, &edited);
    for command in ["install", "uninstall"] {
        repo.sh(&format!("steward {command}"))
            .exits(0)
            .says("steward.js has edits");
    }
    assert_eq!(repo.read(PLUGIN), edited);
}

#[test]
fn an_edited_plugin_is_not_proved_and_the_fix_brings_it_back() {
    let repo = Repo::empty();
    repo.run("steward install --host opencode");
    let plugin = repo.read(PLUGIN);
    let fix = format!("delete {PLUGIN}, then run `steward install --host opencode`");

    for edited in [
        &plugin[..plugin.len() - 40],
        &plugin.replace("throw ", ""),
        "",
    ] {
        repo.write(PLUGIN, edited);
        repo.sh("steward doctor")
            .exits(1)
            .says(&fix)
            .lacks("fires opencode");
    }

    repo.run(&format!("rm {PLUGIN} && steward install --host opencode"));
    repo.sh("steward doctor").exits(0).says("fires opencode");
}

#[test]
#[ignore = "needs Node.js; .ci/run runs it"]
fn the_plugin_blocks_a_leak_passes_its_clean_twin_and_says_when_steward_is_missing() {
    let repo = Repo::new();
    repo.run("steward install --host opencode");
    repo.write("../plugin.mjs", repo.read(PLUGIN));
    repo.write("../session.mjs", SESSION);

    repo.commit_all("chore: add the plugin");
    repo.sh("node ../session.mjs")
        .says("the push runs")
        .lacks("toast")
        .lacks("undefined");

    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.sh("node ../session.mjs")
        .says("steward refused")
        .says("secrets/github");

    // Off PATH, it runs the binary that was recorded, or else the project's own.
    let session = format!("node=$(command -v node); {WITHOUT_STEWARD} \"$node\" ../session.mjs");
    repo.sh(&session).says("secrets/github");

    let scripts = if cfg!(windows) { "Scripts" } else { "bin" };
    repo.run(&format!(
        "mkdir -p venv/{scripts} && cp {} venv/{scripts} && rm .git/steward/binary",
        quoted(BINARY)
    ));
    repo.sh(&session).says("secrets/github");

    repo.run("rm -r venv");
    repo.sh(&session)
        .says("toast: steward is not on PATH")
        .says("the push runs");
}
