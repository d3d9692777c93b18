//! This module makes repositories that have a work branch and a release branch.

use crate::support::{CONVENTIONAL, Repo};

// These are the findings, as a blocked push prints them.
pub const DIRECT: &str = "error branch/direct";
pub const MERGE_MESSAGE: &str = "error branch/merge-message";
pub const REWRITE: &str = "error branch/rewrite";
pub const DELETE: &str = "error branch/delete";
pub const UNREVIEWED: &str = "error branch/unreviewed";

// These are the commands that bring `dev` to `master`, and that change or undo the result.
pub const FAST_FORWARD: &str = "git merge -q dev";
pub const MERGE: &str = "git merge -q --no-ff -m 'merge: basket dev->master' dev";
pub const SQUASH: &str =
    "git merge -q --squash -X theirs dev && git commit -qm 'merge: basket dev->master'";
pub const AMEND: &str = "git add -A && git commit -q --amend --no-edit";
pub const RESET_MASTER: &str = "git switch -qC master origin/master";

/// Returns a clone with `settings` in `[branch]`, and with no hooks.
///
/// `dev` is checked out, and is one pushed commit ahead of `master`.
pub fn with_policy(settings: &str) -> Repo {
    let repo = Repo::empty();
    repo.write(
        "steward.toml",
        format!("{CONVENTIONAL}[branch]\n{settings}"),
    );
    repo.run(
        "echo a > a.txt && git add -A && git commit -qm 'feat: a' &&
         echo b > b.txt && git add -A && git commit -qm 'feat: b' &&
         git switch -qc dev &&
         echo one > basket.txt && git add -A && git commit -qm 'feat: basket' &&
         git push -q -u origin master dev",
    );
    repo
}

/// Works like [`with_policy`], with the pre-push hook. The hooks of a commit would only cost time.
pub fn on_dev(settings: &str) -> Repo {
    let repo = with_policy(settings);
    repo.run("steward install && rm .git/hooks/*commit*");
    repo
}

/// Works like [`on_dev`], with `master` checked out.
pub fn on_master(settings: &str) -> Repo {
    let repo = on_dev(settings);
    repo.run("git switch -q master");
    repo
}

/// Runs the commands that a blocked push gives, and asserts that they lose nothing.
///
/// The local `master` must be back at the remote's, `path` must reach it through a promotion, and
/// an uncommitted file must survive.
#[track_caller]
pub fn assert_fix_leads_to_promotion(repo: &Repo, commands: &str, path: &str) {
    repo.write("edit.txt", "not committed");

    repo.run(commands);

    assert_eq!(
        repo.run("git rev-parse master"),
        repo.run("git rev-parse origin/master")
    );
    repo.run(&format!(
        "steward promote -m fixed && git cat-file -e origin/master:{path}"
    ));
    assert_eq!(repo.read("edit.txt"), "not committed");
}
