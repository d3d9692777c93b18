//! These are the steps of `steward approve`. The records themselves are in `scope::approvals`.

use anyhow::{Context, Result, bail, ensure};

use crate::checks::branch::sources;
use crate::config::BranchRules;
use crate::git::{BRANCHES, Commit, Oid, Repo, short_id};
use crate::scope::approvals;
use crate::secrets::Redactor;
use crate::text::{printable, shell_quote};

/// Returns `name` without the space around it, if it is fit to be a reviewer's name.
///
/// The name becomes a line of a record and of a commit message, so it must not add lines of its own
/// or hold a secret.
pub fn validate_reviewer(name: &str) -> Result<&str> {
    let name = name.trim();
    let is_valid =
        !name.is_empty() && printable(name) == name && Redactor::default().redact(name) == name;
    ensure!(is_valid, "--by takes the reviewer's name, on one line");
    Ok(name)
}

/// Returns the commit to approve, which must be on the work branch or on a hotfix branch.
///
/// With no `revision`, it is the tip of the hotfix branch that is checked out, or else the tip of
/// the work branch.
pub fn commit_to_approve(
    repo: &Repo,
    rules: &BranchRules,
    revision: Option<&str>,
) -> Result<Commit> {
    let work = &rules.work;
    let mut tips = sources::work_tips(repo, rules, None);

    let commit = if let Some(revision) = revision {
        repo.resolve_commit(revision)?
    } else if is_on_hotfix_branch(repo, rules) {
        repo.resolve_commit("HEAD")?
    } else {
        *tips.first().with_context(|| {
            let work = shell_quote(work);
            format!("there is no branch {work}; start it with `git switch -c {work}`")
        })?
    };

    let hotfixes = sources::hotfixes(repo, rules)?;
    tips.extend(hotfixes.iter().map(|hotfix| hotfix.id));
    ensure!(
        repo.walk(&[commit], &tips)?.is_empty(),
        "{} is not on {work}; merge it there first, or run `git fetch`",
        short_id(commit)
    );
    repo.commit(commit)
}

/// Returns whether this clone has a record that `reviewer` approved `commit`.
pub fn has_approved(repo: &Repo, commit: Oid, reviewer: &str) -> Result<bool> {
    let reviewers = approvals::reviewers(repo, commit)?;
    Ok(reviewers.iter().any(|known| known == reviewer))
}

/// Pushes all of this clone's approvals of `commit` to `remote`.
pub fn push_approvals(repo: &Repo, commit: Oid, remote: &str) -> Result<()> {
    let records = approvals::records(repo, commit)?;

    if let Some(refused) = repo.push(remote, &approvals::refspecs(&records))? {
        bail!(
            "the approval is recorded here, but {remote} did not take it, so promote from this clone: {}",
            refused.git_output.replace('\n', "; ")
        );
    }
    Ok(())
}

fn is_on_hotfix_branch(repo: &Repo, rules: &BranchRules) -> bool {
    let Some(full_name) = repo.head_branch() else {
        return false;
    };
    let branch = full_name.strip_prefix(BRANCHES);
    branch.is_some_and(|branch| sources::is_hotfix(rules, branch))
}

#[cfg(test)]
mod tests {
    use super::validate_reviewer;

    #[test]
    fn a_name_is_trimmed_and_may_have_an_address() {
        let name = validate_reviewer(" Ada <ada@example.invalid>\n").unwrap();
        assert_eq!(name, "Ada <ada@example.invalid>");
    }

    #[test]
    fn a_name_is_one_visible_line() {
        for name in ["", "  ", "a\nCommit: b", "a\u{1b}[2Jb"] {
            let error = validate_reviewer(name).unwrap_err();
            assert!(error.to_string().contains("on one line"), "{name:?}");
        }
    }
}
