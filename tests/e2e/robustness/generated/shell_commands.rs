//! The agent hook sees a push in a command exactly when `sh` would run one.

use std::fs;

use super::generator::Generator;
use crate::support::Repo;

/// This stands in for git, and only records that it was asked to bypass the hooks.
const STUB_GIT: &str = r#"#!/bin/sh
case " $* " in *' push --no-verify '*) : > "$HOME/pushed";; esac
"#;

const SIMPLE_COMMANDS: [&str; 4] = [
    "git push --no-verify",
    "g'i't \"push\" --no\\-verify",
    "v=push; git -C . $v --no-verify",
    "git status",
];

/// Some of these run the command that they wrap, and some only hold its text.
///
/// `@` is the command, `%` is the command quoted as one word, and `N` makes a name unique.
const WRAPPERS: [&str; 18] = [
    "( @\n)",
    "{ @\n} | cat",
    "true && { @\n}",
    "if true; then @\nfi",
    "for i in 1; do @\ndone",
    "case a in a) @\n;; esac",
    "fN() { @\n}; fN",
    "fN() { @\n}",
    "sh -c %",
    "env A=b sh -ec %",
    "eval %",
    "cN=%; eval \"$cN\"",
    "echo \"$(eval %)\"",
    "sh <<'EN'\n@\nEN",
    "cat <<'EN'\n@\nEN",
    "echo %",
    "cN=%",
    "true # git push --no-verify\n@",
];

/// Returns a simple command inside one to three wrappers.
fn any_command(random: &mut Generator) -> String {
    let mut command = random.pick(&SIMPLE_COMMANDS).to_owned();

    for (level, wrapper) in random.several(&WRAPPERS, 3).into_iter().enumerate() {
        let quoted = format!("'{}'", command.replace('\'', "'\\''"));
        command = wrapper
            .replace('N', &level.to_string())
            .replace('@', &command)
            .replace('%', &quoted);
    }
    command
}

/// Runs `command` with the stub for git, and returns whether it pushed.
fn pushes_when_run(repo: &Repo, command: &str) -> bool {
    repo.run(&format!("PATH=\"$HOME/../stub:$PATH\"\n{command}"));
    fs::remove_file(repo.sandbox.join("home/pushed")).is_ok()
}

#[test]
fn a_push_is_seen_exactly_where_sh_runs_one() {
    let repo = Repo::new();
    let mut random = Generator::new();
    repo.script("../stub/git", STUB_GIT);

    let mut pushes = 0;
    for _ in 0..100 {
        let command = any_command(&mut random);
        let decision = repo.decision(&command).verdict;

        if pushes_when_run(&repo, &command) {
            assert_eq!(decision, "deny", "{command}");
            pushes += 1;
        } else {
            assert_eq!(decision, "pass", "{command}");
        }
    }

    // The test proves little unless both outcomes are common.
    assert!((20..80).contains(&pushes), "{pushes}");
}
