//! These tests cover the `build` check.

mod changed_files;
mod checkout;
mod harm;
mod in_place;
mod isolation;
mod property;
mod python;
mod running;
mod staged;
mod uncommitted;

use crate::support::Repo;

/// This is how a failed build is reported.
pub const FAILED: &str = "error build/failed";

/// Returns a clone with hooks, whose one build runs `script`. `settings` are added to the policy.
pub fn with_build(script: &str, settings: &str) -> Repo {
    let repo = Repo::empty();
    repo.write(
        "steward.toml",
        format!("[[build]]\nname = \"tests\"\nrun = '''{script}'''\n{settings}"),
    );
    repo.write("a.txt", "a\n");
    repo.write("b.txt", "b\n");
    repo.run("git add -A && git commit -qm 'feat: start' && git push -q -u origin master && steward install");
    repo
}

/// Returns the lines that the builds so far have added to `$HOME/runs`.
pub fn runs(repo: &Repo) -> Vec<String> {
    let log = std::fs::read_to_string(repo.sandbox.join("home/runs")).unwrap_or_default();
    log.lines().map(str::to_owned).collect()
}

/// Asserts that the process whose id is in `$HOME/pid` ends. A signal may take a moment to arrive.
#[track_caller]
pub fn assert_background_process_ends(repo: &Repo) {
    // An orphan that has ended, and that nobody has reaped yet, is in the state Z.
    repo.run(
        "pid=$(cat $HOME/pid)
         for try in $(seq 100); do
             kill -0 $pid && ! grep -q ') Z' /proc/$pid/stat || exit 0
             sleep 0.05
         done
         exit 1",
    );
}

/// Commits whatever is changed, and leaves an untracked file, so that a push needs the checkout.
fn commit_and_dirty(repo: &Repo) {
    repo.run("rm -f scratch && echo more >> b.txt");
    repo.commit_all("feat: more");
    repo.write("scratch", "");
}
