//! Which commits a push carries.

use crate::support::{CONVENTIONAL, Repo, tokens};

const GITHUB: &str = "error secrets/github";

#[test]
fn a_clean_push_gets_one_line_and_nothing_on_standard_output() {
    let repo = Repo::with(CONVENTIONAL);
    repo.commit("c.txt", "c\n", "feat: c");
    let output = repo.passes("-q");
    assert_eq!(
        output.stderr,
        "steward: ok: 1 commit to master (secrets, files, debug, policy, rules, skills, drift, links, commit)\n"
    );
    assert_eq!(output.stdout, "");
}

#[test]
fn every_ref_is_judged_in_either_order_and_a_shared_commit_once() {
    let repo = Repo::new();
    repo.run("git switch -qc x");
    repo.commit("x.txt", "x\n", "feat: x");
    repo.run("git switch -qc y master");
    repo.commit("y.txt", tokens::github(), "feat: y");
    repo.run("git branch z && git switch -q master");
    repo.blocks("origin x y", GITHUB).says("on y");
    repo.blocks("origin y x", GITHUB).says("on y");
    repo.blocks("origin x y z", GITHUB).says_times(GITHUB, 1);
    repo.passes("origin x");
}

#[test]
fn a_new_branch_is_judged_from_its_fork_point_with_no_cap() {
    let repo = Repo::new();
    repo.run("git switch -qc x");
    let first = repo.commit("x.txt", tokens::github(), "feat: x");
    repo.run("git rm -q x.txt && for n in $(seq 60); do git -c core.hooksPath=/dev/null commit -q --allow-empty -m \"feat: $n\"; done");
    repo.blocks("origin x", GITHUB)
        .says(&first[..10])
        .says("61 commits");
    repo.run("git switch -qc y master");
    repo.commit("y.txt", "y\n", "feat: y");
    repo.commit("y.txt", "yy\n", "feat: yy");
    repo.passes("origin y").says("2 commits to y");
}

#[test]
fn a_push_that_sends_nothing_does_not_fall_back_to_head() {
    let repo = Repo::new();
    repo.run("git switch -qc local");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.passes("origin master:refs/heads/scratch")
        .says("0 commits to scratch");
    repo.passes("origin master").says("nothing to push");
}

#[test]
fn a_deletion_is_not_built_and_does_not_hide_the_other_refs() {
    let repo = Repo::with("[[build]]\nrun = \"echo ran >> $HOME/builds\"\n");
    repo.publish("origin master:refs/heads/old master:refs/heads/older");
    repo.passes("origin :older").says("deleting older");
    repo.passes("origin :refs/heads/nope");
    assert!(!repo.has("../home/builds"));
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.blocks("origin :old master", GITHUB);
}

#[test]
fn tags_are_peeled_whatever_they_name() {
    let repo = Repo::new();
    let token = tokens::github();
    let blob = format!("$(echo {token} | git hash-object -w --stdin)");
    let tree = format!("$(printf '100644 blob %s\\tf\\n' {blob} | git mktree)");
    let commit = format!("$(git commit-tree -p HEAD -m 'feat: loose' {tree})");
    let tags = [
        format!("git tag -a t -m 'release {token}'"),
        format!("git tag t {commit}"),
        format!("git tag t {blob}"),
        format!("git tag -a t -m clean {tree}"),
        format!(
            "git tag -a inner -m {token} && git tag -a t -m clean inner 2>/dev/null && git tag -d inner"
        ),
    ];
    for tag in tags {
        repo.run(&tag);
        repo.blocks("--tags", GITHUB).lacks(&token);
        repo.run("git tag -d t");
    }
    repo.run(
        "git tag -a v1 -m clean && git tag blob $(echo clean | git hash-object -w --stdin) && git tag tree HEAD^{tree}",
    );
    repo.passes("--tags").says("0 commits to 3 refs");
}

#[test]
fn a_commit_that_only_a_tag_published_is_not_blamed_again() {
    let repo = Repo::new();
    repo.passes("origin master:refs/heads/warm");
    repo.run("git switch -qc x");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.run("git tag v2");
    repo.publish("origin v2");
    repo.passes("origin x");
}

#[test]
fn rebasing_on_or_merging_published_faults_does_not_make_them_ours() {
    for update in ["rebase -q master", "merge -q --no-edit master"] {
        let repo = Repo::with(CONVENTIONAL);
        repo.run("git switch -qc f");
        repo.commit("f.txt", "f\n", "feat: f");
        repo.passes("origin f");
        repo.run("git switch -q master");
        repo.write(".env", "A=1\n");
        repo.commit(
            "up.js",
            format!("console.log('{}');\n", tokens::github()),
            "up",
        );
        repo.publish("origin master");
        repo.run(&format!("git switch -q f && git {update}"));
        repo.passes("-f origin f")
            .says("1 commit to f")
            .lacks("warning");
    }
}

#[test]
fn syncing_a_fork_passes_on_format_but_is_still_scanned() {
    let repo = Repo::with(CONVENTIONAL);
    let upstream = repo.teammate("upstream");
    upstream.commit("up.js", "debugger;\n", "Badly titled");
    repo.run("git remote add upstream ../upstream && git pull -q upstream master && git fetch -q upstream");
    repo.passes("origin master").lacks("warning");
    upstream.commit("up.txt", tokens::github(), "Private");
    repo.run("git fetch -q upstream && git merge -q upstream/master");
    repo.blocks("origin master", GITHUB).lacks("commit/format");
}

#[test]
fn the_first_push_is_judged_from_the_root_in_every_repository_format() {
    let has_reftable = Repo::empty()
        .sh("git init -q --ref-format=reftable ../probe")
        .code
        == Some(0);
    for format in ["", "--object-format=sha256"]
        .into_iter()
        .chain(has_reftable.then_some("--ref-format=reftable"))
    {
        let repo = Repo::empty_with(format);
        repo.run("steward install");
        repo.commit("a.txt", tokens::github(), "feat: a");
        repo.blocks("origin master", GITHUB);
        repo.check("").finds(&["error secrets/github a.txt:1"]);
        repo.run("echo clean > a.txt && git commit -qa --amend --no-edit");
        repo.passes("origin master");
        repo.check("").exits(0);
    }
}

#[test]
fn the_source_is_what_git_names_and_not_what_is_checked_out() {
    let repo = Repo::new();
    repo.commit("c.txt", "c\n", "feat: c d");
    repo.commit("x.txt", tokens::github(), "feat: x y");
    repo.commit("x.txt", "clean\n", "feat: z");
    for source in ["HEAD", "HEAD~1", "'HEAD^{/x y}'", "$(git rev-parse HEAD)"] {
        repo.blocks(&format!("origin {source}:refs/heads/other"), GITHUB);
    }
    repo.passes("origin 'HEAD^{/c d}:refs/heads/other'");
}

#[test]
fn a_forced_push_over_a_tip_that_was_never_fetched_is_judged_from_the_tracking_ref() {
    let repo = Repo::new();
    repo.commit("old.txt", tokens::github(), "feat: old");
    repo.publish("origin master");
    let teammate = repo.teammate("teammate");
    teammate.commit("t.txt", "t\n", "feat: t");
    teammate.publish("");
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.blocks("-f", GITHUB).says("x.txt").lacks("old.txt");
    repo.run("echo clean > x.txt && git commit -qa --amend --no-edit");
    repo.passes("-f").says("1 commit to master");
}

#[test]
fn a_linked_worktree_and_a_subfolder_are_judged_alike() {
    let repo = Repo::new();
    repo.run("git worktree add -q -b x ../linked");
    let linked = repo.at("linked");
    linked.commit("sub/x.txt", "x\n", "feat: x");
    repo.at("linked/sub").passes("origin x");
    linked.commit("sub/x.txt", tokens::github(), "feat: y");
    repo.at("linked/sub")
        .blocks("origin x", GITHUB)
        .says("sub/x.txt:1");
    repo.at("linked/sub")
        .check("")
        .finds(&["error secrets/github sub/x.txt:1"]);
}

#[test]
fn a_shallow_clone_pushes_its_own_commits_and_refuses_a_range_that_it_cannot_see() {
    let repo = Repo::with(CONVENTIONAL);
    repo.commit("old.txt", tokens::github(), "Old and bad");
    repo.run("git switch -qc x");
    repo.commit("x.txt", "1\n", "bad");
    repo.commit("x.txt", "2\n", "feat: good");
    repo.publish("origin master x");
    repo.run("git clone -q --depth 1 --no-single-branch \"file://$PWD/../origin.git\" ../shallow");
    let shallow = repo.at("shallow");
    let range = shallow
        .check("origin/master..origin/x")
        .exits(2)
        .says("fetch-depth: 0");
    assert_eq!(range.json()["verdict"], "incomplete");
    shallow.check("--history").exits(2).says("--unshallow");
    repo.check("origin/master..origin/x")
        .finds(&["error commit/format"]);

    shallow.run("steward install && git switch -qc y");
    shallow.commit("y.txt", "y\n", "feat: y");
    shallow.check("").exits(0);
    shallow.passes("origin y").says("1 commit to y");
    shallow.commit("y.txt", tokens::github(), "feat: z");
    shallow.blocks("origin y", GITHUB).lacks("old.txt");
}

#[test]
fn a_replacement_object_does_not_hide_what_is_sent() {
    let repo = Repo::new();
    repo.commit("x.txt", tokens::github(), "feat: x");
    repo.run("git replace HEAD:x.txt HEAD:a.txt");
    repo.blocks("origin master", GITHUB);
}

#[test]
fn an_unreadable_object_is_never_a_pass() {
    let repo = Repo::new();
    repo.commit("x.txt", "only here\n", "feat: x");
    repo.run("id=$(git rev-parse HEAD:x.txt) && rm -f .git/objects/$(echo $id | cut -c1-2)/$(echo $id | cut -c3-)");
    repo.blocks("origin master", "could not check")
        .says("x.txt");
    assert_eq!(
        repo.check("HEAD").exits(2).status_of("secrets"),
        "incomplete"
    );
}

#[test]
fn other_refs_are_searched_for_secrets_and_nothing_else() {
    let repo = Repo::with(CONVENTIONAL);
    repo.run("git notes add -m 'a plain note'");
    repo.passes("origin refs/notes/commits")
        .says("(secrets, files)");
    repo.run(&format!("git notes append -m {}", tokens::github()));
    repo.blocks("origin refs/notes/commits", GITHUB);
}

#[test]
fn a_skip_is_on_purpose_and_shown() {
    let repo = Repo::with("[[build]]\nrun = \"false\"\n");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.blocks("", "build/failed");
    repo.sh("STEWARD_SKIP=biuld git push")
        .exits(1)
        .says("did you mean `build`?");
    repo.sh("STEWARD_SKIP=build git push")
        .exits(0)
        .says("skipped build (STEWARD_SKIP)");
}

#[test]
fn input_that_is_not_gits_is_refused() {
    Repo::new()
        .sh("echo nonsense | steward hook pre-push origin url")
        .exits(2)
        .says("not git's list of refs");
}
