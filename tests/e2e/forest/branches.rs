//! These tests cover branches that record side by side, and the folding of their pending records.

use serde_json::json;

use super::records::{ARCHIVE, STATE, column};
use crate::support::{Repo, as_saved, tokens};

const PENDING: &str = "forestry-pending";

fn published() -> Repo {
    let files = ["a.txt", "b.txt", "a.md", "b.md", "both.txt"];
    let repo = Repo::with_files(&files.map(|path| (path, path)));
    repo.run("git push -q -u origin master");
    repo
}

/// Makes a repository whose `master` has recorded one session.
fn with_records() -> Repo {
    let repo = published();
    record_session(&repo);
    repo.run("git push -q");
    repo
}

fn record_session(repo: &Repo) {
    repo.forest("mycelium record growth");
    repo.commit_all("chore: record");
}

/// Runs every step that records on a new branch off `master`, and commits the records.
fn record_everything(repo: &Repo, name: &str) {
    repo.run(&format!(
        "git switch -qc {name} master &&
         steward forest prescribe 'Goal {name}' --done-when done &&
         steward forest canopy --record &&
         steward deadwood --archive --record --path {name}.txt --path {name}.md &&
         steward deadwood --archive --path both.txt --revive-if 'shop {name} asks' &&
         steward forest coppice --retire {name}.md &&
         steward forest undergrowth probe 'Is {name} fast?' &&
         steward forest greenwood new_{name}.py --record &&
         steward grove --record &&
         steward forest mycelium record maintenance --note 'session {name}'"
    ));
    repo.commit_all("chore: record");
}

/// Asserts that the records hold all that [`record_everything`] did on the branches `a` and `b`.
#[track_caller]
fn assert_nothing_is_lost(repo: &Repo) {
    let mycelium = repo.forest("mycelium");
    assert_eq!(mycelium["suspects"], json!(["a.txt", "both.txt", "b.txt"]));
    let notes = mycelium["notes"].to_string();
    for words in [
        "session a",
        "session b",
        "new_a.py",
        "new_b.py",
        "Goal a",
        "shop b asks",
    ] {
        assert_eq!(notes.matches(words).count(), 1, "{words} in {notes}");
    }

    assert_eq!(repo.forest("coppice")["retired"], json!(["a.md", "b.md"]));
    assert_eq!(repo.forest("prescribe")["prescription"]["what"], "Goal b");
    let probes = &repo.forest("undergrowth probe")["probes"];
    assert_eq!(column(probes, "question"), ["Is a fast?", "Is b fast?"]);
    repo.sh("steward grove --format json")
        .lacks("grove/records");
}

#[test]
fn two_branches_merge_or_rebase_and_the_main_branch_folds_their_records() {
    let cases = [
        (with_records(), "git merge -q --no-edit a"),
        (published(), "git rebase -q a"),
    ];
    for (repo, join) in cases {
        record_everything(&repo, "a");
        record_everything(&repo, "b");

        repo.run(&format!("{join} && git switch -q master && git merge -q b"));
        assert_nothing_is_lost(&repo);

        repo.forest("canopy --record");
        assert!(!repo.has(PENDING));
        assert_nothing_is_lost(&repo);
        assert_eq!(repo.state()["maintenance_sessions"], 2);
        assert_eq!(repo.read(ARCHIVE).matches("### Review").count(), 2);
    }
}

#[test]
fn a_fold_merges_with_a_branch_that_has_gone_on_recording() {
    let repo = with_records();
    repo.run("git switch -qc side");
    record_session(&repo);
    repo.run("git switch -q master && git merge -q side");
    record_session(&repo);
    repo.run("git switch -q side");
    record_session(&repo);

    repo.run("git merge -q --no-edit master");

    assert_eq!(repo.forest("mycelium")["sessions"], 4);
}

#[test]
fn two_people_start_the_records_without_seeing_each_other() {
    let repo = published();
    let teammate = repo.teammate("teammate");
    record_everything(&repo, "a");
    teammate.run(
        "git switch -qc b &&
         GIT_COMMITTER_EMAIL=pat@example.invalid steward forest mycelium record growth",
    );
    teammate.commit_all("chore: record");

    repo.run("git pull -q --no-rebase --no-edit ../teammate b");

    assert_eq!(repo.forest("mycelium")["sessions"], 2);
}

#[test]
fn someone_who_records_on_one_branch_finds_the_two_files_current() {
    let repo = published();
    repo.run("git switch -qc garden");

    for sessions in 1..=3 {
        record_session(&repo);
        assert_eq!(repo.state()["session_count"], sessions);
        repo.run("git branch -f master garden");
    }
    assert!(!repo.has(PENDING));
}

#[test]
fn the_main_branch_holds_back_while_another_has_changed_the_files() {
    let repo = published();
    repo.run("git switch -qc garden");
    record_session(&repo);

    repo.sh("git switch -q master && steward forest mycelium record growth")
        .says("because garden has changes to the records");
    repo.commit_all("chore: record");
    repo.run("git merge -q --no-edit garden");

    record_session(&repo);
    assert_eq!(repo.state()["session_count"], 3);
    assert!(repo.state()["kept_on"].is_null());
}

#[test]
fn two_working_trees_do_not_both_start_the_files() {
    let repo = published();
    repo.run("git worktree add -q -b side ../side");
    repo.at("side").forest("mycelium record growth");

    repo.sh("steward forest mycelium record growth")
        .says("because the working tree at");
    assert!(!repo.has(STATE));
}

#[test]
fn the_work_branch_keeps_the_files() {
    let repo = with_records();
    repo.commit("steward.toml", "[branch]\nwork = 'dev'\n", "chore: use dev");

    repo.run("git switch -qc dev");
    record_session(&repo);
    assert_eq!(repo.state()["session_count"], 2);

    repo.sh("git switch -q master && steward forest mycelium record growth")
        .says("because the records are kept on dev");
}

#[test]
fn a_record_that_comes_back_after_a_squash_counts_once() {
    let repo = with_records();
    repo.run("git switch -qc side");
    record_session(&repo);
    repo.run(
        "git switch -q master && git merge -q --squash side && git commit -qm 'chore: squash'",
    );
    record_session(&repo);

    repo.run("git merge -q --no-edit side");

    assert!(repo.has(PENDING));
    assert_eq!(repo.forest("mycelium")["sessions"], 3);
}

#[test]
fn any_branch_folds_on_request_and_then_keeps_the_files() {
    let repo = with_records();
    repo.run("git switch -qc side");
    record_session(&repo);

    repo.forest("mycelium fold --dry-run");
    assert_eq!(repo.state()["session_count"], 1);

    repo.forest("mycelium fold");
    record_session(&repo);
    assert_eq!(repo.state()["session_count"], 3);
    assert!(!repo.has(PENDING));
}

#[test]
fn a_pending_record_holds_no_secret_and_is_read_however_it_is_saved() {
    let repo = with_records();
    let token = tokens::github();
    repo.run("git switch -qc side");

    let report = repo.forest(&format!("mycelium record growth --note {token}"));
    let path = report["changed"][0].as_str().unwrap();
    let record = repo.read(path);
    assert!(path.starts_with(PENDING) && !record.contains(&token));

    for (way, bytes) in as_saved(&record) {
        repo.write(path, bytes);
        assert_eq!(repo.forest("mycelium")["sessions"], 2, "{way}");
    }

    repo.write(path, "{");
    repo.sh("steward forest mycelium fold").exits(2).says(path);
    repo.sh("steward grove --format json").says("grove/records");
    assert_eq!(repo.read(path), "{");
}

#[test]
fn no_record_is_left_where_git_would_ignore_it() {
    let repo = with_records();
    repo.write(".gitignore", "forestry-pending/\n");
    repo.run("git switch -qc side");

    record_session(&repo);

    assert_eq!(repo.state()["session_count"], 2);
}
