//! These tests cover how the agent gate finds a push in a shell command.
//!
//! The spellings that need no repository are in the unit tests of `src/hooks/shell`.

use crate::support::{Repo, tokens};

const SECRET: &str = "secrets/github x.txt:1";

/// Makes a repository with no git hooks, so that only the agent gate can stop a push.
fn repo_without_hooks() -> Repo {
    let repo = Repo::new();
    repo.run("steward uninstall && mkdir sub && git branch clean");
    repo
}

/// Makes a repository with no git hooks, whose `master` has an unpushed secret.
fn repo_with_secret() -> Repo {
    let repo = repo_without_hooks();
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo
}

#[test]
fn every_spelling_of_a_push_passes_when_clean_and_is_denied_with_a_secret() {
    let spellings = [
        "git push",
        "git status && git log -1 | cat; git push -u origin HEAD 2>&1 | tail -3",
        "{ git push; } > /dev/null &",
        "bash -lc \"cd sub; sh -ec 'git push \\\"\\$@\\\"' _ origin master\"",
        "flock lock -c 'git push'",
        "\\git 'pu'\"sh\"",
        "git -C sub -c a.b=c --no-pager push",
        "cd / && git -C \"$HOME/../work\" push",
        "cd ~ && git --git-dir=../work/.git push",
        "git p",
        "git up master",
        "git -C sub sh origin master",
        "git push origin \"$(git branch --show-current)\"",
        "for b in clean master; do git push origin $b; done",
        "git push --all",
        "git push -o ci.skip ../origin.git HEAD:refs/heads/other",
        "git -c push.default=matching push",
        "git push --no-verify --verify",
    ];
    let repo = repo_without_hooks();
    repo.run(
        r#"git config alias.p push &&
           git config alias.up 'p origin' &&
           git config alias.sh '!f() { git status && git push "$@"; }; f'"#,
    );
    let refs_before = repo.remote_refs();

    repo.commit("x.txt", "clean\n", "feat: x");
    repo.decides("pass", "", &spellings);

    repo.commit("x.txt", tokens::github(), "feat: y");
    repo.decides("deny", SECRET, &spellings);

    assert_eq!(repo.remote_refs(), refs_before);
}

#[test]
fn a_command_that_pushes_nothing_is_left_alone() {
    let commands = [
        "echo git push --no-verify",
        "grep -rn 'git push --no-verify' docs",
        "cat > notes.md <<EOF\ngit push --no-verify\nEOF",
        "git commit -m 'docs: say when to git push --no-verify'",
        "git commit -m \"$(cat <<'EOF'\ndocs: steps\n\n1) git push \" it\nEOF\n)\"",
        "git push -n",
        "git push --help",
    ];

    repo_with_secret().decides("pass", "", &commands);
}

#[test]
fn the_gate_checks_the_repository_and_the_refs_that_the_push_would_use() {
    let repo = repo_with_secret();
    repo.teammate("other").commit("o.txt", "o\n", "feat: o");

    let without_the_secret = [
        "git push origin clean",
        "git push origin HEAD~1:master",
        "cd ../other && git push",
        "git -C ../other push",
        "git push --tags",
    ];
    repo.decides("pass", "", &without_the_secret);

    let with_the_secret = [
        "(cd ../other) && git push",
        "cd ../other | cat; git push",
        "git -C ../other push && git push",
    ];
    repo.decides("deny", SECRET, &with_the_secret);

    let from_an_unknown_folder = [
        "cd \"$NOWHERE\" && git push",
        "test -e a && cd ../other; git push",
        "find . -execdir git push ';'",
        "git submodule foreach 'git push'",
    ];
    repo.decides("deny", "which repository", &from_an_unknown_folder);
}

#[test]
fn checking_a_command_runs_nothing_in_it() {
    let repo = repo_without_hooks();
    let commands = [
        "git push origin $(touch ran)",
        "git push --receive-pack='touch ran' origin master",
        "git -c remote.origin.receivepack='touch ran' push",
        "git push 'ext::touch ran' master",
        "git push git@unknown.invalid:a.git master",
    ];

    repo.decides("deny", "in advance", &commands);
    repo.decides("pass", "", &["git -c core.fsmonitor='touch ran' push"]);

    assert!(!repo.has("ran"));
}

#[test]
fn what_cannot_be_parsed_is_denied_only_if_it_may_push() {
    let repo = repo_without_hooks();
    let nested = |inner: &str| format!("{}{inner}{}", "$(".repeat(5000), ")".repeat(5000));

    let may_push = [
        "git push 'unclosed",
        &nested("git push"),
        "f() { f; f; }; git push; fi",
    ];
    repo.decides("deny", "too involved", &may_push);

    repo.decides("pass", "", &["git status 'unclosed", &nested("git status")]);
}

#[test]
fn random_commands_always_get_a_reply() {
    const PIECES: [&str; 24] = [
        "git ", "push ", "sh -c ", "'", "\"", "$(", ")", "(", "`", "<<E\n", "\nE\n", "\\", "é",
        "&& ", "| ", "; ", "env ", "-c ", "-C ", "a=b ", "${", "}", "command ", "p ",
    ];
    let repo = repo_without_hooks();
    let mut random = fastrand::Rng::with_seed(tokens::seed());

    for _ in 0..30 {
        let mut command = "git ".to_owned();
        for _ in 0..random.usize(1..9) {
            command += random.choice(PIECES).unwrap();
        }

        repo.host_runs("claude", &command)
            .lacks("panicked")
            .lacks("is a bug")
            .says("{");
    }
}
