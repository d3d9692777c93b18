//! This module makes the repository that the tests of git's hooks start from.

use crate::support::Repo;

/// Makes a repository as [`Repo::new`] does, but does not install steward in it.
pub fn repo_without_hooks() -> Repo {
    let repo = Repo::empty();
    repo.run(
        "echo a > a.txt && git add -A && git commit -qm 'feat: a' &&
         echo b > b.txt && git add -A && git commit -qm 'feat: b' &&
         git push -q -u origin master",
    );
    repo
}
