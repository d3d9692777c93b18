//! Running, selecting and remembering builds.

use std::process::Stdio;
use std::time::Duration;

use crate::support::Repo;

const FAILED: &str = "error build/failed";

pub fn with_build(run: &str, more: &str) -> Repo {
    Repo::with(&format!(
        "[[build]]\nname = \"tests\"\nrun = '''{run}'''\n{more}"
    ))
}

fn runs(repo: &Repo) -> String {
    repo.run("cat $HOME/runs 2>/dev/null | tr '\\n' ' '")
}

#[test]
fn the_verdict_is_about_the_pushed_tree() {
    let repo = with_build("grep -q good state", "");
    repo.commit("state", "bad\n", "feat: break");
    repo.write("state", "good\n");
    let before = repo.run("git status --porcelain && git stash list && cksum .git/index");
    repo.blocks("", FAILED)
        .says("Only committed files were built");
    assert_eq!(
        repo.run(
            "git --no-optional-locks status --porcelain && git stash list && cksum .git/index"
        ),
        before
    );
    assert_eq!(repo.read("state"), "good\n");

    repo.commit_all("fix: mend");
    repo.write("state", "bad\n");
    repo.passes("").says("build");
}

#[test]
fn a_file_that_git_does_not_see_does_not_pass() {
    let repo = with_build("grep -q good state", "");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.write("state", "good\n");
    repo.blocks("", FAILED);
    repo.commit("state", "bad\n", "feat: state");
    for flag in ["assume-unchanged", "skip-worktree"] {
        repo.run(&format!(
            "git update-index --{flag} state && echo good > state"
        ));
        repo.blocks("", FAILED);
        repo.run(&format!("git update-index --no-{flag} state"));
    }
}

#[test]
fn a_branch_that_is_not_checked_out_is_built() {
    let repo = with_build("test ! -e broken", "");
    repo.run("git switch -qc x");
    repo.commit("broken", "", "feat: break");
    repo.run("git switch -qc y master");
    repo.commit("y.txt", "y\n", "feat: y");
    repo.run("git switch -q master");
    repo.blocks("origin x y", FAILED)
        .says_times(FAILED, 1)
        .says("on x");
    repo.passes("origin y");
}

#[test]
fn it_runs_in_place_when_it_can_and_otherwise_in_a_checkout_that_stays_warm() {
    let repo = with_build(
        "mkdir -p target && echo x >> target/count && echo $PWD:$(wc -l < target/count) >> $HOME/runs && touch litter.$$",
        "",
    );
    repo.commit(".gitignore", "target/\n", "chore: ignore");
    repo.passes("");
    for content in ["1", "2"] {
        repo.write("c.txt", content);
        repo.run("git add c.txt && git commit -qm 'feat: c'");
        repo.passes("");
    }
    let runs = runs(&repo).replace(": ", ":");
    let runs: Vec<_> = runs.split_whitespace().collect();
    assert_eq!(runs[0], format!("{}:1", repo.path.display()));
    assert!(
        runs[1].contains("/.cache/steward/") && runs[1].ends_with(":1") && runs[2].ends_with(":2"),
        "{runs:?}"
    );
    assert_eq!(repo.run("find $HOME/.cache -name 'litter.*' | wc -l"), "1");
}

#[test]
fn a_pass_is_remembered_by_tree_and_command_and_a_failure_is_not() {
    let repo = with_build("echo ran >> $HOME/runs; test -e $HOME/ready", "");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.blocks("", FAILED);
    repo.run("touch $HOME/ready");
    repo.check("").exits(0);
    repo.run("git commit -q --amend -m 'feat: reworded'");
    repo.passes("").says("build");
    assert_eq!(runs(&repo), "ran ran");
    repo.commit("c.txt", "cc\n", "feat: cc");
    repo.passes("");
    assert_eq!(runs(&repo), "ran ran ran");
}

#[test]
fn a_pass_is_not_remembered_if_the_files_changed_under_it() {
    let repo = with_build("echo ran >> $HOME/runs; echo edit >> a.txt", "");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.check("").exits(0);
    repo.run("git checkout -q a.txt");
    repo.passes("--dry-run");
    repo.run("git checkout -q a.txt");
    repo.passes("");
    assert_eq!(runs(&repo), "ran ran ran");
}

#[test]
fn paths_branches_and_dir_select_and_place_a_build() {
    let repo = with_build(
        "basename $PWD >> $HOME/runs",
        "dir = \"server\"\npaths = [\"server/**\"]\n[[build]]\nrun = \"echo release >> $HOME/runs\"\nbranches = [\"master\", \"release/*\"]\n",
    );
    repo.run("git switch -qc topic");
    repo.commit("docs/a.md", "a\n", "docs: a");
    repo.passes("origin topic");
    assert_eq!(runs(&repo), "");
    repo.write("server/b", "b\n");
    repo.commit("server/a", "a\n", "feat: a");
    repo.passes("origin topic");
    repo.run("git rm -q server/b && git commit -qm 'fix: b'");
    repo.passes("origin topic");
    assert_eq!(runs(&repo), "server server");
    repo.passes("origin topic:refs/heads/release/1");
    assert_eq!(runs(&repo), "server server release");
}

#[test]
fn a_failure_shows_the_end_of_the_output() {
    let repo = with_build(
        "seq 500; printf '\\033[31mthe cause\\033[0m\\n' >&2; cat; exit 3",
        "",
    );
    repo.commit("c.txt", "c\n", "feat: c");
    let output = repo
        .blocks("", FAILED)
        .says("`tests` failed (exit 3)")
        .says("| 500\n")
        .says("| the cause\n")
        .lacks("| 400\n")
        .lacks("refs/heads");
    assert_eq!(output.stdout, "");
}

fn is_alive(repo: &Repo) -> bool {
    // The state of an orphan that nobody has reaped is Z.
    (0..100).all(|_| {
        let alive = repo
            .sh("pid=$(cat $HOME/pid); kill -0 $pid && ! grep -q ') Z' /proc/$pid/stat")
            .code
            == Some(0);
        std::thread::sleep(Duration::from_millis(if alive { 50 } else { 0 }));
        alive
    })
}

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let repo = with_build(
        "(trap '' TERM; exec sleep 600) & echo $! > $HOME/pid; echo started; wait",
        "timeout = \"1s\"\n",
    );
    repo.commit("c.txt", "c\n", "feat: c");
    repo.blocks("", "error build/timeout").says("| started");
    assert!(!is_alive(&repo));
}

#[test]
fn an_interrupt_ends_the_whole_process_group_and_is_no_pass() {
    let repo = with_build(
        "sleep 600 & echo $! > $HOME/new && mv $HOME/new $HOME/pid; wait",
        "",
    );
    repo.commit("c.txt", "c\n", "feat: c");
    let steward = repo
        .command("exec steward check")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    repo.run(&format!(
        "until test -e $HOME/pid; do sleep 0.05; done; kill -INT {}",
        steward.id()
    ));
    let output = steward.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stdout).contains("interrupted"));
    assert!(!is_alive(&repo));
}

#[test]
fn gits_variables_do_not_reach_a_build() {
    let repo = with_build(
        "git rev-parse --local-env-vars > $HOME/names && ! env | cut -d= -f1 | grep -xFf $HOME/names && cd $HOME && git init -q --bare made",
        "",
    );
    repo.run("git worktree add -q -b x ../linked");
    let linked = repo.at("linked");
    linked.commit("c.txt", "c\n", "feat: c");
    linked
        .sh("git -c a.b=c push origin x")
        .exits(0)
        .says("build");
    assert_eq!(repo.run("git config core.bare"), "false");
}

#[test]
fn a_strangers_clone_runs_no_command_until_asked() {
    let clone = with_build("echo ran >> $HOME/runs", "").teammate("stranger");
    clone.write("c.txt", "c\n");
    clone
        .sh("steward check")
        .exits(0)
        .says("skipped build (this clone is not trusted");
    assert_eq!(runs(&clone), "");
    assert_eq!(
        clone.check("--only build").exits(0).status_of("build"),
        "passed"
    );
    clone.run("echo d > c.txt && steward install && steward check");
    assert_eq!(runs(&clone), "ran ran");
}

#[test]
fn a_build_that_runs_steward_does_not_start_itself() {
    let repo = with_build("steward check --only build > $HOME/runs", "");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.passes("");
    assert!(runs(&repo).contains("inside the build"));
}
