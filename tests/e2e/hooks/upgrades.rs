//! A git hook picks up a newer steward than the one that installed it.

use crate::support::{Repo, tokens};

/// With this line, a script lists the codes as the real binary does.
const EXPLAINS: &str = concat!(
    "if [ $1 = explain ]; then exec '",
    env!("CARGO_BIN_EXE_steward"),
    "' explain; fi"
);

#[test]
fn another_program_of_the_same_name_does_not_take_over() {
    let repo = Repo::new();
    repo.program("../home/other/steward", "#!/bin/sh\necho steward 999.0.0\n");
    repo.commit("client.py", tokens::github(), "feat: client");

    repo.sh("PATH=$HOME/other:$PATH git push")
        .exits(1)
        .says("secrets/github");
}

#[test]
fn a_hook_hands_over_to_a_newer_steward_on_path_but_not_to_an_older_one() {
    let repo = Repo::without_hooks();
    repo.run("steward install");
    repo.commit("c.txt", "c\n", "feat: c");
    let push = "PATH=$HOME/other:$PATH git push --dry-run";
    let put_on_path = |version: &str| {
        let answer = format!(
            "#!/bin/sh\n\
             if [ $1 = --version ]; then echo >> $HOME/asked; echo steward {version}; exit; fi\n\
             {EXPLAINS}\n\
             echo \"the other got $2 $3 $(cat)\"; exit 1\n"
        );
        repo.program("../home/other/steward", &answer);
    };

    put_on_path("0.0.1");
    for _ in 0..2 {
        repo.sh(push).exits(0).says("steward: ok");
    }
    assert_eq!(repo.read("../home/asked"), "\n", "it is asked only once");

    put_on_path("999.0.0");
    repo.sh(push)
        .exits(1)
        .says_times("the other got pre-push origin refs/heads/master", 1);
}

#[test]
fn a_policy_that_needs_a_newer_steward_finds_one_behind_an_unchanged_shim() {
    let repo = Repo::new();
    let push = "PATH=$HOME/shims:$PATH git push";
    let answer = "if [ $1 = --version ]; then cat $HOME/version; else echo upgraded; fi";
    let shim = format!("#!/bin/sh\n{EXPLAINS}\n{answer}\n");
    repo.program("../home/shims/steward", &shim);
    repo.commit(
        "steward.toml",
        "min-version = \"999.0\"\n",
        "chore: upgrade",
    );

    repo.write("../home/version", "steward 0.0.1\n");
    repo.sh(push).exits(1).says("upgrade steward");

    repo.write("../home/version", "steward 999.0.0\n");
    repo.sh(push).exits(0).says("upgraded");
}
