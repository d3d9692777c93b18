//! Finding a push, however it is spelled.

use crate::support::{Repo, tokens};

const SECRET: &str = "secrets/github x.txt:1";

/// No git hook is installed, so only the agent gate stands in the way.
fn unhooked() -> Repo {
    let repo = Repo::new();
    repo.run("steward uninstall && mkdir sub && git branch clean && git config alias.p push && git config alias.up 'p origin'");
    repo.run("git config alias.sh '!f() { git status && git push \"$@\"; }; f'");
    repo
}

#[test]
fn every_spelling_is_judged_and_its_clean_twin_passes() {
    let spellings = [
        "git push",
        "git status && git log -1 | cat; git push -u origin HEAD 2>&1 | tail -3",
        "git add -A || true\ngit push",
        "(cd sub && git push)",
        "( ( git push ) )",
        "{ git push; } > /dev/null &",
        "echo $(git push) `true`",
        "X=\"${Y:-$(git push)}\"",
        "cat <(git push)",
        "cat <<EOF\n$(git push)\nEOF",
        "cat <<'EOF'\ntext\nEOF\ngit push",
        "sh -c 'git push'",
        "bash -lc \"cd sub; sh -ec 'git push \\\"\\$@\\\"' _ origin master\"",
        "bash <<'EOF'\ngit push\nEOF",
        "echo 'git push' | sh",
        "eval git \"push\"",
        "env -i A=1 timeout -s KILL 60 nice -n 5 git push",
        "env -C sub git push",
        "time command git push",
        "sudo -u test git push",
        "flock lock -c 'git push'",
        "trap 'git push' EXIT",
        "cd / && cd - && pushd / && popd && git push",
        "/usr/bin/git push",
        "\\git 'pu'\"sh\"",
        "git pu\\\nsh",
        "git 2>/dev/null push",
        "git -C sub -c a.b=c --no-pager push",
        "cd / && git -C \"$HOME/../work\" push",
        "cd ~ && git --git-dir=../work/.git push",
        "git p",
        "git up master",
        "git -C sub sh origin master",
        "git -c alias.go=push go",
        "G=git; B=master; $G push origin $B",
        "git push origin \"$(git branch --show-current)\"",
        "for b in clean master; do git push origin $b; done",
        "ship() { git push \"$1\" master; }; ship origin",
        "if true; then git push; fi",
        "case x in x) git push;; esac",
        "until git push; do sleep 1; done",
        "git push --all",
        "git push -o ci.skip ../origin.git HEAD:refs/heads/other",
        "git -c push.default=matching push",
        "git push --no-verify --verify",
    ];
    let repo = unhooked();
    repo.commit("x.txt", "clean\n", "feat: x");
    let before = repo.remote_refs();
    repo.decides("pass", "", &spellings);
    repo.commit("x.txt", tokens::github(), "feat: y");
    repo.decides("deny", SECRET, &spellings);
    assert_eq!(repo.remote_refs(), before);
}

#[test]
fn text_that_only_mentions_a_push_is_left_alone() {
    let repo = unhooked();
    repo.commit("x.txt", tokens::github(), "feat: x");
    let mentions = [
        "echo \"git push\"",
        "echo git push --no-verify",
        "git log --grep=push",
        "git stash push",
        "git help push",
        "grep -rn 'git push --no-verify' docs",
        "cat > notes.md <<'EOF'\ngit push origin master\nEOF",
        "cat > notes.md <<EOF\ngit push --no-verify\nEOF",
        "git commit -m 'docs: say when to git push --no-verify'",
        "git commit -m \"$(cat <<'EOF'\ndocs: steps\n\n1) git push \" it\nEOF\n)\"",
        "gh pr create --body 'run git push'",
        "# git push\nls",
        "later() { git push; }",
        "git push -n",
        "echo 'git push' | sh lint.sh",
        "git push --help",
    ];
    repo.decides("pass", "", &mentions);
}

#[test]
fn it_judges_the_repository_and_the_refs_that_the_push_would_use() {
    let repo = unhooked();
    repo.teammate("other").commit("o.txt", "o\n", "feat: o");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.decides(
        "pass",
        "",
        &[
            "git push origin clean",
            "git push origin HEAD~1:master",
            "cd ../other && git push",
            "git -C ../other push",
            "git push --tags",
        ],
    );
    repo.decides(
        "deny",
        SECRET,
        &[
            "(cd ../other) && git push",
            "cd ../other | cat; git push",
            "git -C ../other push && git push",
        ],
    );
    repo.decides(
        "deny",
        "which repository",
        &[
            "cd \"$NOWHERE\" && git push",
            "test -e a && cd ../other; git push",
            "find . -execdir git push ';'",
            "git submodule foreach 'git push'",
        ],
    );
}

#[test]
fn nothing_in_the_command_is_run_to_judge_it() {
    let repo = unhooked();
    let commands = [
        "git push origin $(touch ran)",
        "git push --receive-pack='touch ran' origin master",
        "git -c remote.origin.receivepack='touch ran' push",
        "git push 'ext::touch ran' master",
        "git push git@unknown.invalid:a.git master",
    ];
    repo.decides("deny", "cannot be judged in advance", &commands);
    repo.decides("pass", "", &["git -c core.fsmonitor='touch ran' push"]);
    assert!(!repo.has("ran"));
}

#[test]
fn what_cannot_be_parsed_is_denied_only_if_it_may_push() {
    let repo = unhooked();
    let deep = |inner: &str| format!("{}{inner}{}", "$(".repeat(5000), ")".repeat(5000));
    repo.decides(
        "deny",
        "too involved",
        &[
            "git push 'unclosed",
            &deep("git push"),
            "f() { f; f; }; git push; fi",
        ],
    );
    repo.decides("pass", "", &["git status 'unclosed", &deep("git status")]);
}

#[test]
fn random_commands_always_get_an_envelope() {
    let repo = unhooked();
    let pieces = [
        "git ", "push ", "sh -c ", "'", "\"", "$(", ")", "(", "`", "<<E\n", "\nE\n", "\\", "é",
        "&& ", "| ", "; ", "env ", "-c ", "-C ", "a=b ", "${", "}", "command ", "p ",
    ];
    let mut random = fastrand::Rng::with_seed(tokens::seed());
    for _ in 0..120 {
        let command: String = ["git "]
            .into_iter()
            .chain((0..random.usize(1..9)).map(|_| pieces[random.usize(..pieces.len())]))
            .collect();
        repo.host_runs("claude", &command)
            .lacks("panicked")
            .lacks("is a bug")
            .says("{");
    }
}
