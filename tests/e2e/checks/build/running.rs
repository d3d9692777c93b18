//! These tests cover how builds are selected, run and remembered.

use super::{FAILED, assert_background_process_ends, runs, with_build};
use crate::support::NO_HOOKS;

#[test]
fn the_pushed_tree_is_built_and_the_working_tree_is_left_alone() {
    let repo = with_build("grep -q good state", "");
    repo.commit("state", "bad\n", "feat: break");
    repo.write("state", "good\n");
    let git_state =
        "git --no-optional-locks status --porcelain && git stash list && cksum .git/index";
    let before = repo.run(git_state);

    repo.blocks("", FAILED)
        .says("Only committed files were built");

    assert_eq!(repo.run(git_state), before);
    assert_eq!(repo.read("state"), "good\n");

    repo.commit_all("fix: state");
    repo.write("state", "bad\n");
    repo.passes("").says("build");
}

#[test]
fn a_file_that_git_does_not_see_cannot_make_a_build_pass() {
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
fn a_build_runs_in_place_if_it_can_and_otherwise_in_a_checkout_that_keeps_its_outputs() {
    // Each run logs its folder and the marks in `target`, and leaves an untracked file behind.
    let repo = with_build(
        "mkdir -p target && printf x >> target/marks && touch litter.$$ &&
         echo $PWD:$(cat target/marks) >> $HOME/runs",
        "",
    );
    repo.commit(".gitignore", "target/\n", "chore: ignore");

    repo.passes("");
    for content in ["1", "2"] {
        repo.write("c.txt", content);
        repo.run(&format!(
            "git add c.txt && git {NO_HOOKS} commit -qm 'feat: c'"
        ));
        repo.passes("");
    }

    let runs = runs(&repo);
    assert_eq!(runs[0], format!("{}:x", repo.run("pwd")));
    assert!(runs[1].contains("/.cache/steward/"), "{runs:?}");
    assert!(
        runs[1].ends_with(":x") && runs[2].ends_with(":xx"),
        "{runs:?}"
    );
    assert_eq!(repo.run("find $HOME/.cache -name 'litter.*' | wc -l"), "1");
}

#[test]
fn a_pass_is_remembered_for_its_tree_and_a_failure_is_not() {
    let repo = with_build("echo ran >> $HOME/runs; test -e $HOME/ready", "");
    repo.commit("c.txt", "c\n", "feat: c");

    repo.blocks("", FAILED);
    repo.write("../home/ready", "");
    repo.check("").exits(0);
    assert_eq!(runs(&repo).len(), 2);

    repo.commit_all("chore: keep the same tree");
    repo.passes("").says("build");
    assert_eq!(runs(&repo).len(), 2);

    repo.commit("c.txt", "cc\n", "feat: cc");
    repo.passes("");
    assert_eq!(runs(&repo).len(), 3);
}

#[test]
fn paths_and_branches_select_a_build_and_dir_places_it() {
    let settings = r#"
        dir = "server"
        paths = ["server/**"]

        [[build]]
        run = "echo release >> $HOME/runs"
        branches = ["master", "release/*"]
    "#;
    let repo = with_build("basename $PWD >> $HOME/runs", settings);
    repo.run("git switch -qc topic");

    repo.commit("docs/a.md", "a\n", "docs: a");
    repo.passes("origin topic");
    assert!(runs(&repo).is_empty());

    repo.write("server/b", "b\n");
    repo.commit("server/a", "a\n", "feat: a");
    repo.passes("origin topic");
    repo.run("rm server/b");
    repo.commit_all("fix: remove b");
    repo.passes("origin topic");
    assert_eq!(runs(&repo), ["server", "server"]);

    repo.passes("origin topic:refs/heads/release/1");
    assert_eq!(runs(&repo), ["server", "server", "release"]);
}

#[test]
fn a_failure_shows_the_end_of_the_output() {
    // `cat` would print the refs that git gives the hook, if the build got the hook's input.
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

#[test]
fn a_timeout_ends_the_whole_process_group() {
    let repo = with_build(
        "(trap '' TERM; exec sleep 600) & echo $! > $HOME/pid; echo started; wait",
        "timeout = \"1s\"\n",
    );
    repo.commit("c.txt", "c\n", "feat: c");

    repo.blocks("", "error build/timeout").says("| started");

    assert_background_process_ends(&repo);
}

#[test]
#[cfg(unix)] // Windows interrupts a whole console, which the tests share.
fn an_interrupt_ends_the_whole_process_group_and_is_no_pass() {
    let repo = with_build(
        "sleep 600 & echo $! > $HOME/new && mv $HOME/new $HOME/pid; wait",
        "",
    );
    repo.commit("c.txt", "c\n", "feat: c");
    let steward = repo
        .steward("check")
        .stdout(std::process::Stdio::piped())
        .spawn()
        .unwrap();

    repo.run("until test -e $HOME/pid; do sleep 0.02; done");
    repo.run(&format!("kill -INT {}", steward.id()));
    let output = steward.wait_with_output().unwrap();

    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stdout).contains("interrupted"));
    assert_background_process_ends(&repo);
}

#[test]
fn gits_variables_do_not_reach_a_build() {
    // With those variables, `git init --bare` would make the pushing repository bare.
    let repo = with_build(
        "git rev-parse --local-env-vars > $HOME/names &&
         ! env | cut -d= -f1 | grep -xFf $HOME/names &&
         cd $HOME && git init -q --bare made",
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
    assert!(runs(&clone).is_empty());

    let asked = clone.check("--only build").exits(0);
    assert_eq!(asked.status_of("build"), "passed");

    clone.run("echo d > c.txt && steward install && steward check");
    assert_eq!(runs(&clone).len(), 2);
}

#[test]
fn a_build_that_runs_steward_does_not_start_itself() {
    let repo = with_build("steward check --only build > $HOME/runs", "");
    repo.commit("c.txt", "c\n", "feat: c");

    repo.passes("");

    assert!(runs(&repo).concat().contains("inside the build"));
}

#[test]
fn a_script_stops_at_its_first_failing_line() {
    let repo = with_build(
        "\ntest ! -e broken && echo checked\necho ran >> $HOME/runs\n",
        "",
    );

    repo.commit("broken", "", "feat: break");
    repo.blocks("", FAILED).says("line 1 of the command failed");
    assert!(runs(&repo).is_empty());

    repo.run("git mv broken mended");
    repo.commit_all("fix: mend");
    repo.passes("");
    assert_eq!(runs(&repo).len(), 1);
}

#[test]
fn builds_in_different_folders_run_side_by_side_and_keep_their_output_apart() {
    // Each waits until the other has begun.
    let meet = |own: &str, other: &str| {
        format!(
            "touch $HOME/{own}; until test -e $HOME/{other}; do sleep 0.02; done; echo from-{own}; test ! -e broken"
        )
    };
    let second = format!(
        "[[build]]\nrun = '{}'\nname = 'web'\ndir = 'web'\ntimeout = '30s'",
        meet("web", "api")
    );
    let repo = with_build(
        &meet("api", "web"),
        &format!("dir = 'api'\ntimeout = '30s'\n{second}"),
    );
    repo.write("api/broken", "");
    repo.commit("web/broken", "", "feat: both");

    let findings = repo.check("").exits(1).findings();
    let outputs: Vec<_> = findings.iter().map(|finding| &finding["output"]).collect();
    assert_eq!(outputs, ["from-api", "from-web"]);

    repo.run("rm $HOME/api $HOME/web && git mv api/broken api/a && git mv web/broken web/a");
    repo.commit_all("fix: both");
    repo.passes("");
}

#[test]
fn builds_keep_their_order_if_one_folder_refers_to_the_other() {
    for (first, second, reference, text) in [
        ("lib", "app", "app/src/main.js", "import '../../lib/dist'"),
        (
            "lib",
            "app",
            "app/package.json",
            r#"{"dependencies": {"@shop/core": "*"}}"#,
        ),
        ("lib", "", "main.go", "//go:embed lib/dist"),
        (
            "",
            "app",
            "app/tsconfig.json",
            r#"{"extends": "../tsconfig.json"}"#,
        ),
    ] {
        let repo = with_build(
            "sleep 0.2; echo first >> $HOME/runs",
            &format!(
                "dir = '{first}'\n[[build]]\nrun = 'echo second >> $HOME/runs'\ndir = '{second}'"
            ),
        );
        repo.write("lib/package.json", r#"{"name": "@shop/core"}"#);
        repo.commit(reference, text, "feat: refer");

        repo.passes("");
        assert_eq!(runs(&repo), ["first", "second"], "{reference}");
    }
}
