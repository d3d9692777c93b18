//! This module chooses the work and release branches, and drafts the `[branch]` table.

use anyhow::{Result, ensure};

use super::toml;
use crate::checks::branch::sources::branch_tips;
use crate::config::BranchRules;
use crate::git::{BRANCHES, Repo};
use crate::setup::summary::InstallSummary;
use crate::text::shell_quote;

/// These are the usual names of a work branch. The first is the default.
const WORK_NAMES: [&str; 2] = ["dev", "develop"];
/// These are the usual names of a release branch. The first is the default.
const RELEASE_NAMES: [&str; 2] = ["master", "main"];

/// `BranchOptions` are what the user asked of the branch policy.
#[derive(Debug, Default)]
pub struct BranchOptions {
    /// This says whether to set up a policy even if the repository has no work branch.
    pub force: bool,
    pub work: Option<String>,
    pub release: Option<String>,
    /// This says whether a promotion needs an approval.
    pub review: bool,
}

impl BranchOptions {
    /// Returns whether the user asked for a branch policy, which each of the options implies.
    pub(super) fn is_requested(&self) -> bool {
        self.force || self.review || self.work.is_some() || self.release.is_some()
    }
}

/// Returns the rules to write, or `None` if there is no work branch and none was asked for.
pub fn choose(repo: &Repo, options: &BranchOptions) -> Result<Option<BranchRules>> {
    let Some(work) = choose_work(repo, options) else {
        tracing::info!("no branch policy is drafted, as there is no dev or develop branch");
        return Ok(None);
    };
    let release = choose_release(repo, options, &work);

    ensure!(
        work != release && repo.is_branch_name(&work) && repo.is_branch_name(&release),
        "--work and --release name two different branches, like dev and master"
    );
    Ok(Some(BranchRules {
        work,
        release,
        review: options.review,
        ..BranchRules::default()
    }))
}

/// Returns the `[branch]` table for `rules`.
pub fn draft(repo: &Repo, rules: &BranchRules, summary: &mut InstallSummary) -> String {
    let BranchRules {
        work,
        release,
        review,
        ..
    } = rules;

    let mut note = format!("branches: work on {work}, and `steward promote` to {release}");
    if *review {
        note += " after `steward approve`";
    }
    summary.note(note);

    if checked_out_branch(repo).as_ref() != Some(work) {
        let create = if exists(repo, work) { "" } else { "-c " };
        summary.note(format!(
            "next: run `git switch {create}{}`, and commit steward.toml there",
            shell_quote(work)
        ));
    }

    let mut table = String::from(
        "\n# The release branch moves only to work that came from the work branch.\n[branch]\n",
    );
    table += &toml::line("work", work);
    table += &toml::line("release", release);
    table += &format!("review = {review} # whether a promotion needs `steward approve`\n");
    table
}

fn choose_work(repo: &Repo, options: &BranchOptions) -> Option<String> {
    if let Some(name) = &options.work {
        return Some(name.clone());
    }
    if let Some(name) = WORK_NAMES.into_iter().find(|name| exists(repo, name)) {
        return Some(name.to_owned());
    }
    options.is_requested().then(|| WORK_NAMES[0].to_owned())
}

fn choose_release(repo: &Repo, options: &BranchOptions, work: &str) -> String {
    if let Some(name) = &options.release {
        return name.clone();
    }

    let checked_out = checked_out_branch(repo);
    let usual: Vec<String> = RELEASE_NAMES
        .into_iter()
        .filter(|name| exists(repo, name))
        .map(str::to_owned)
        .collect();

    // The candidates are listed with the likeliest first.
    let mut candidates = Vec::from_iter(default_branch_of_origin(repo));
    candidates.extend(checked_out.clone().filter(|name| usual.contains(name)));
    candidates.extend(usual);
    if options.is_requested() {
        candidates.extend(checked_out);
    }
    candidates.extend(repo.setting("init.defaultBranch"));

    candidates
        .into_iter()
        .find(|name| name != work)
        .unwrap_or_else(|| RELEASE_NAMES[0].to_owned())
}

/// Returns whether the branch `name` exists, here or on a remote.
fn exists(repo: &Repo, name: &str) -> bool {
    !branch_tips(repo, name).is_empty()
}

fn checked_out_branch(repo: &Repo) -> Option<String> {
    let full_name = repo.head_branch()?;
    full_name.strip_prefix(BRANCHES).map(str::to_owned)
}

fn default_branch_of_origin(repo: &Repo) -> Option<String> {
    let full_name = repo.full_name("refs/remotes/origin/HEAD")?;
    full_name
        .strip_prefix("refs/remotes/origin/")
        .map(str::to_owned)
}
