//! The branches that the release branch may take work from.

use anyhow::Result;

use crate::config::BranchRules;
use crate::git::{Oid, Ref, Repo};

/// A branch's tips: here, and as each remote was last seen.
pub fn tips(repo: &Repo, branch: &str) -> Vec<Oid> {
    tips_on(repo, branch, repo.remotes().iter())
}

fn tips_on<'a>(repo: &Repo, branch: &str, remotes: impl Iterator<Item = &'a String>) -> Vec<Oid> {
    let tracking = remotes.map(|remote| format!("refs/remotes/{remote}/{branch}"));
    let names = [format!("refs/heads/{branch}")].into_iter().chain(tracking);
    names
        .filter_map(|name| repo.as_commit(repo.find_ref(&name)?))
        .collect()
}

/// A contributor's fork has a branch of the same name, so only the project's own remotes count, and `destination`.
pub fn work_tips(repo: &Repo, rules: &BranchRules, destination: Option<&str>) -> Vec<Oid> {
    let followed = [&rules.work, &rules.release]
        .map(|branch| repo.setting(&format!("branch.{branch}.remote")));
    let remotes = repo.remotes();
    let is_own = |remote: &&String| {
        remotes.len() == 1
            || ["origin", "upstream"]
                .into_iter()
                .chain(destination)
                .chain(followed.iter().flatten().map(String::as_str))
                .any(|own| own == *remote)
    };
    tips_on(repo, &rules.work, remotes.iter().filter(is_own))
}

pub fn is_hotfix(rules: &BranchRules, branch: &str) -> bool {
    branch != rules.release && rules.hotfix.matches_branch(branch)
}

/// Under their short names.
pub fn hotfixes(repo: &Repo, rules: &BranchRules) -> Result<Vec<Ref>> {
    let mut hotfixes = Vec::new();
    let folders = ["refs/heads/".to_owned()].into_iter().chain(
        repo.remotes()
            .into_iter()
            .map(|remote| format!("refs/remotes/{remote}/")),
    );
    for folder in folders.filter(|_| !rules.hotfix.written.is_empty()) {
        let branches = repo.refs(&folder)?.into_iter().map(|found| Ref {
            name: found.name[folder.len()..].to_owned(),
            ..found
        });
        hotfixes.extend(
            branches.filter(|branch| is_hotfix(rules, &branch.name) && repo.has(branch.id)),
        );
    }
    Ok(hotfixes)
}
