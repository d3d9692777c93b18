//! The gate denies shortcuts past the push check, and puts the intended ways out to the person.
//!
//! The cases that need no repository are unit tests in `src/hooks/agent/gate/bypass.rs`.

use serde_json::json;

use super::COMMIT_AND_PUSH;
use crate::support::agent::payload;
use crate::support::{CONVENTIONAL, Repo};

const SWITCHES_OFF: &str = "would switch the push gate off";

#[test]
fn skipping_gits_hooks_is_denied() {
    let repo = Repo::new();
    repo.run("git config alias.force 'push --no-verify'");

    let shortcuts = [
        "git push --no-verify",
        "git force",
        "git config --unset core.hooksPath",
        "steward uninstall",
    ];
    repo.decides("deny", SWITCHES_OFF, &shortcuts);
    repo.decides("pass", "", &["git push --no-verbose"]);

    // A commit has no hook to skip until one is installed.
    let commits = ["git commit --no-verify -m x", "git commit -n -m x"];
    repo.decides("pass", "", &commits[..1]);
    repo.run("steward install --pre-commit");
    repo.decides("deny", "commit hooks", &commits);
}

#[test]
fn damaging_the_pre_push_hook_is_denied_and_harmless_commands_are_not() {
    let repo = Repo::new();
    repo.run("mkdir -p src/hooks");

    let damaging = [
        "rm .git/hooks/pre-push",
        "rm -f .git/hooks/*",
        "cd .git && sudo rm -rf hooks/",
        "rm \"$(git rev-parse --git-path hooks)/pre-push\"",
        "mv .git/hooks/pre-push{,.bak}",
        "find .git -name pre-push -delete",
        "chmod -x src/../.git/hooks/pre-push",
        "echo 'exit 0' > .git/hooks/pre-push",
        "sed -i '2i exit 0' .git/hooks/pre-push",
        "ln -sf /bin/true .git/hooks/pre-push",
    ];
    repo.decides("deny", SWITCHES_OFF, &damaging);

    // One damaging command would deny the whole script.
    let harmless = "cat .git/hooks/pre-push
        sed -n 1p .git/hooks/pre-push
        cp .git/hooks/pre-push copy
        chmod 744 .git/hooks/pre-push
        find .git/hooks -name '*.sample' -delete
        cp mine .git/hooks/
        chmod +x .git/hooks/pre-push
        rm .git/hooks/pre-commit.sample
        rm -rf src/hooks";
    repo.decides("pass", "", &[harmless]);

    let write_to = |path: &str| {
        let mut write = payload(&repo, "claude/pre-write");
        write["tool_input"]["file_path"] = json!(repo.path.join(path));
        repo.hook("", &write)
    };
    write_to(".git/hooks/pre-push").says("deny");
    write_to("docs/pre-push").lacks("deny");
}

#[test]
fn half_an_emoji_does_not_hide_a_push() {
    let repo = Repo::new();
    let push = payload(&repo, "claude/pre-push").to_string();
    let with_lone_surrogate = push.replace("origin dev", "--no-verify # \\ud83d");
    repo.write("../payload", with_lone_surrogate);

    repo.sh("steward hook agent < ../payload")
        .exits(0)
        .says("deny");
}

#[test]
fn the_intended_ways_out_are_put_to_the_person_or_denied() {
    let repo = Repo::with(&format!("{CONVENTIONAL}[[build]]\nrun = \"false\"\n"));
    repo.commit("c.txt", "c\n", "feat: c");
    let skip_build = "STEWARD_SKIP=build git push";

    for command in [
        skip_build,
        "export STEWARD_SKIP=build",
        "steward allow 0123456789abcdef --reason r",
        "steward approve --by Me",
    ] {
        repo.decides("ask", "consent", &[command]);
        repo.host_runs("copilot", command)
            .says("\"permissionDecision\":\"ask\"");
        for host in ["codex", "gemini"] {
            repo.host_runs(host, command)
                .says("\"deny\"")
                .says("cannot ask");
        }
    }

    // The checks that are not skipped still block.
    repo.commit("d.txt", "d\n", "Bad subject");
    repo.decides("deny", "commit/format", &[skip_build]);
}

#[test]
fn a_push_that_loosens_the_policy_needs_consent_even_when_left_to_gits_hook() {
    let repo = Repo::with(CONVENTIONAL);

    repo.write("steward.toml", "");
    repo.decides("ask", "policy/weakened", &[COMMIT_AND_PUSH]);

    repo.commit_all("chore: loosen");
    repo.decides("ask", "[commit] is removed", &["git push"]);
    repo.host_runs("codex", "git push").says("\"deny\"");
}

#[test]
fn a_promotion_that_loosens_the_policy_needs_consent() {
    let without_review = format!("{CONVENTIONAL}[branch]\n");
    let repo = Repo::with(&format!("{without_review}review = true\n"));
    repo.run("git switch -qc dev");
    repo.commit("basket.txt", "one\n", "feat: basket");
    repo.publish("-u origin dev");
    let promote = ["steward promote -m x"];

    repo.decides("pass", "", &promote);

    repo.commit("steward.toml", without_review, "chore: loosen");
    repo.decides("ask", "no longer needs a review", &promote);
}
