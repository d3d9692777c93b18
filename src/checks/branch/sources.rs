//! A source is a branch that the release branch may take work from: the work branch or a hotfix.

use anyhow::Result;

use crate::config::BranchRules;
use crate::git::{BRANCHES, Oid, Ref, Repo};

/// A remote with one of these names is taken to be the project itself, and not someone's fork.
const PROJECT_REMOTES: [&str; 2] = ["origin", "upstream"];

/// Returns the tips of `branch`: the local one first, then each remote's as it was last fetched.
pub fn branch_tips(repo: &Repo, branch: &str) -> Vec<Oid> {
    tips_on_remotes(repo, branch, &repo.remotes())
}

/// Returns the tips of the work branch, here and on the project's own remotes.
///
/// A contributor's fork has a branch of the same name, which must not count. `destination` is the
/// remote that is being pushed to, and always counts.
pub fn work_tips(repo: &Repo, rules: &BranchRules, destination: Option<&str>) -> Vec<Oid> {
    let mut remotes = repo.remotes();

    if remotes.len() > 1 {
        let followed = [
            repo.setting(&format!("branch.{}.remote", rules.work)),
            repo.setting(&format!("branch.{}.remote", rules.release)),
        ];
        remotes.retain(|remote| {
            PROJECT_REMOTES.contains(&remote.as_str())
                || destination == Some(remote)
                || followed.iter().flatten().any(|name| name == remote)
        });
    }
    tips_on_remotes(repo, &rules.work, &remotes)
}

/// Returns whether `branch` is the work branch or a hotfix branch.
pub fn is_source(rules: &BranchRules, branch: &str) -> bool {
    branch == rules.work || is_hotfix(rules, branch)
}

/// Returns whether `branch` is a hotfix branch. The release branch never is, whatever the patterns.
pub fn is_hotfix(rules: &BranchRules, branch: &str) -> bool {
    branch != rules.release && rules.hotfix.matches_branch(branch)
}

/// Returns the local and the remote hotfix branches, each under its short name.
pub fn hotfixes(repo: &Repo, rules: &BranchRules) -> Result<Vec<Ref>> {
    if rules.hotfix.written.is_empty() {
        return Ok(Vec::new());
    }

    let mut hotfixes = Vec::new();
    for folder in branch_folders(&repo.remotes()) {
        for mut branch in repo.refs(&folder)? {
            branch.name.drain(..folder.len());
            if is_hotfix(rules, &branch.name) && repo.has(branch.id) {
                hotfixes.push(branch);
            }
        }
    }
    Ok(hotfixes)
}

fn tips_on_remotes(repo: &Repo, branch: &str, remotes: &[String]) -> Vec<Oid> {
    branch_folders(remotes)
        .iter()
        .filter_map(|folder| repo.find_ref(&format!("{folder}{branch}")))
        .filter_map(|id| repo.as_commit(id))
        .collect()
}

/// Returns the folder of refs that holds the local branches, then that of each of `remotes`.
fn branch_folders(remotes: &[String]) -> Vec<String> {
    let mut folders = vec![BRANCHES.to_owned()];
    for remote in remotes {
        folders.push(format!("refs/remotes/{remote}/"));
    }
    folders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_release_branch_is_no_source_even_if_a_pattern_matches_it() {
        let rules = BranchRules {
            hotfix: vec!["ma*".to_owned()].try_into().unwrap(),
            ..BranchRules::default()
        };

        assert!(is_source(&rules, "dev"));
        assert!(is_source(&rules, "maintenance"));
        assert!(!is_source(&rules, "master"));
        assert!(!is_source(&rules, "topic"));
    }
}
