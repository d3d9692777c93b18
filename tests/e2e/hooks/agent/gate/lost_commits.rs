//! A command that would leave commits or stashed changes behind is put to the person.

use crate::git::has_reftable;
use crate::support::Repo;

const LOST: &str = "agent/lost-work";

/// Makes a repository on `master`, whose branch `topic` has two commits that are nowhere else.
fn with_topic() -> Repo {
    let repo = Repo::new();
    repo.commit("list.txt", "1\n2\n3\n4\n5\n6\n7\n8\n", "feat: add a list");
    repo.publish("");
    repo.run(
        "git switch -qc topic && echo 9 >> list.txt && git commit -qam 'feat: nine' &&
         echo c > c.txt && git add -A && git commit -qm 'feat: c' && git switch -q master",
    );
    repo
}

/// Runs the command that `reason` gives as the safe way.
fn take_safe_way(repo: &Repo, reason: &str) {
    let (_, advice) = reason.rsplit_once("first run `").unwrap();
    repo.run(advice.split('`').next().unwrap());
}

#[test]
fn leaving_commits_behind_names_them_and_the_safe_way_keeps_them() {
    let repo = with_topic();
    let commands = [
        "git branch -D topic",
        "git branch -df topic",
        "git update-ref -d refs/heads/topic",
        "git branch -f topic master",
        "git checkout -B topic",
        "git switch -C topic origin/master",
        "git branch -M topic",
        "git checkout topic && git reset --hard master",
        "git switch topic && git reset --hard HEAD~2",
        "git checkout - && git reset --hard master",
    ];
    repo.decides("ask", "2 commits that no other", &commands);
    repo.decides("ask", "(feat: nine)", &commands[..1]);

    take_safe_way(&repo, &repo.decision(commands[0]).reason);
    repo.decides("pass", "", &commands);
}

#[test]
fn commits_that_live_on_elsewhere_are_no_loss() {
    for keeping in [
        "git tag kept topic",
        "git push -q origin topic",
        "git merge -q topic",
        "sed -i.old 1d list.txt && git commit -qam 'fix: one' && git cherry-pick master..topic",
        "sed -i.old 1d list.txt && git commit -qam 'fix: one' && git merge -q --squash topic &&
         git commit -qm 'feat: both (#1)' && sed -i.old s/9/ten/ list.txt && git commit -qam 'fix: ten'",
    ] {
        let repo = with_topic();
        repo.run(keeping);

        let answer = repo.decision("git branch -D topic");
        assert_eq!(answer.verdict, "pass", "{keeping}: {}", answer.reason);
    }
}

#[test]
fn a_commit_made_after_a_squash_is_a_loss() {
    let repo = with_topic();
    repo.run(
        "git merge -q --squash topic && git commit -qm 'feat: both' && git switch -q topic &&
         echo 10 >> list.txt && git commit -qam 'feat: ten' && git switch -q master",
    );

    repo.decides("ask", "(feat: ten)", &["git branch -D topic"]);
}

#[test]
fn the_whole_command_counts() {
    let repo = with_topic();
    let keeping = [
        "git merge topic && git branch -D topic",
        "git merge --squash topic && git commit -m 'feat: both' && git branch -D topic",
        "git switch topic && git branch old && git reset --hard master",
        "git push origin topic && git branch -D topic",
    ];
    repo.decides("pass", "", &keeping);

    repo.run("git branch twin topic");
    repo.decides("pass", "", &["git branch -D topic"]);
    let losing = [
        "git branch -D topic twin",
        "git branch -D topic; git branch -D twin",
    ];
    repo.decides("ask", LOST, &losing);
}

#[test]
fn a_reset_is_judged_by_where_the_branch_is_by_then() {
    let repo = with_topic();
    repo.run("git switch -q topic && git commit -q --allow-empty -m 'ci: run again'");

    let harmless = [
        "git reset --hard HEAD~1",
        "git revert --no-edit HEAD~1 && git reset --hard HEAD~2",
        "git checkout --detach && git reset --hard master",
        "git reset --soft master && git checkout .",
    ];
    repo.decides("pass", "", &harmless);

    let losing = [
        "git reset --soft master && git reset --hard",
        "git reset master && git checkout .",
        "git reset --hard $(git merge-base HEAD master)",
    ];
    repo.decides("ask", "(feat: nine)", &losing);
}

#[test]
fn removing_the_repository_loses_what_is_not_pushed() {
    let repo = Repo::new();
    let commands = ["rm -rf .git", "cd .. && rm -rf work"];
    repo.decides("pass", "", &commands);

    repo.commit("c.txt", "c\n", "feat: c");
    repo.decides("ask", "1 commit that no remote has", &commands);
}

#[test]
fn a_stash_entry_is_lost_unless_its_changes_are_applied_or_committed() {
    let repo = Repo::new();
    repo.run("echo new > new.txt && git stash -qu && echo more >> a.txt && git stash -q");

    repo.decides("ask", "a.txt", &["git stash drop", "git stash clear"]);
    repo.decides(
        "ask",
        "new.txt",
        &["git stash drop 1", "git stash drop stash@{1}"],
    );
    repo.decides(
        "pass",
        "",
        &["git stash apply && git stash drop", "git stash drop 7"],
    );

    repo.decides("ask", "new.txt", &["git stash pop && git stash drop"]);

    repo.run("git stash apply -q && echo later >> a.txt");
    repo.decides("pass", "", &["git stash drop"]);
    repo.run("git commit -qam 'fix: a'");
    repo.decides("pass", "", &["git stash drop"]);

    take_safe_way(&repo, &repo.decision("git stash clear").reason);
    repo.decides("pass", "", &["git stash clear"]);
}

#[test]
fn a_force_push_over_a_teammates_commit_is_put_to_the_person() {
    let repo = Repo::new();
    repo.teammate("theirs")
        .run("echo theirs > a.txt && git commit -qam 'fix: theirs' && git push -q");
    repo.commit("a.txt", "ours\n", "fix: ours");
    let commands = [
        "git push -f",
        "git push origin +master",
        "git fetch && git push --force-with-lease",
        "git commit --amend --no-edit && git push --force origin HEAD",
    ];

    repo.decides("ask", "never fetched", &commands);
    let careful = [
        "git push --force-with-lease",
        "git fetch && git rebase origin/master && git push -f",
    ];
    repo.decides("pass", "", &careful);

    repo.run("git switch -qc other");
    repo.decides(
        "ask",
        "never fetched",
        &["git checkout master && git push -f"],
    );
    repo.run("git switch -q master");

    repo.run("git fetch -q");
    repo.decides("ask", "(fix: theirs)", &commands);
    repo.decides(
        "ask",
        "only origin/master",
        &["git push --force-with-lease"],
    );
    repo.decides("pass", "", &["git pull --rebase && git push -f"]);
}

#[test]
fn a_force_push_after_a_change_of_branch_is_tried_where_git_would_send_it() {
    let repo = Repo::new();
    repo.run("git clone -q --bare ../origin.git ../fork.git && git remote add fork ../fork.git");
    repo.teammate("theirs")
        .run("echo theirs > a.txt && git commit -qam 'fix: theirs' && git push -q");
    repo.run("git switch -qc other");
    let commands = ["git checkout master && git push -f"];
    repo.decides("ask", "never fetched", &commands);

    repo.run("git config remote.pushDefault fork");
    repo.decides("pass", "", &commands);
}

#[test]
fn a_force_push_of_ones_own_rewritten_commits_is_no_loss() {
    for rewrite in [
        "git rm -q c.txt && echo d > d.txt && git add -A && git commit -q --amend -m 'feat: d'",
        "git switch -q master && echo 0 >> a.txt && git commit -qam 'fix: a' && git rebase -q master topic",
        "git reset -q --soft master && echo more >> c.txt && git commit -qam 'feat: all'",
    ] {
        let repo = with_topic();
        repo.run("git switch -q topic && git push -qu origin topic");
        repo.run(rewrite);

        let answer = repo.decision("git push --force");
        assert_eq!(answer.verdict, "pass", "{rewrite}: {}", answer.reason);
    }
}

#[test]
fn a_squash_that_the_command_itself_commits_is_no_loss() {
    let repo = with_topic();
    repo.run("git switch -q topic && git push -qu origin topic && git reset -q --soft master");

    repo.decides("pass", "", &["git commit -m 'feat: all' && git push -f"]);
}

#[test]
fn dropping_a_pushed_commit_or_deleting_its_last_branch_is_a_loss() {
    let repo = with_topic();
    repo.run("git switch -q topic && git push -qu origin topic");

    let harmless = ["git reset --hard HEAD~1", "git push origin --delete topic"];
    repo.decides("pass", "", &harmless);
    let losing = [
        "git reset --hard HEAD~1 && git push -f",
        "git switch master && git branch -D topic && git push origin :topic",
        "git switch master && git push origin --delete topic && git branch -D topic",
    ];
    repo.decides("ask", "(feat: c)", &losing);

    repo.run("git reset -q --hard HEAD~1");
    repo.decides("ask", "(feat: c)", &["git push -f"]);
}

#[test]
fn refs_in_a_reftable_are_read_too() {
    if !has_reftable() {
        return;
    }
    let repo = Repo::empty_with("--ref-format=reftable");
    repo.commit("a.txt", "a\n", "feat: a");
    repo.run("git branch merged && echo 2 > a.txt && git stash -q");
    repo.commit("b.txt", "b\n", "feat: b");

    repo.decides("pass", "", &["git branch -D merged"]);
    repo.decides("ask", LOST, &["git reset --hard merged", "git stash drop"]);
}
