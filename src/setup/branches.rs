//! The `[branch]` table that `init` writes.

use anyhow::{Result, ensure};

use super::InstallSummary;
use super::starter::string;
use crate::checks::branch::sources::tips;
use crate::config::BranchRules;
use crate::git::Repo;
use crate::text::shell_word;

/// What the person running `init` asked for.
#[derive(Default)]
pub struct BranchWish {
    /// Set a policy up even with no work branch in sight.
    pub is_wanted: bool,
    pub work: Option<String>,
    pub release: Option<String>,
    pub review: bool,
}

/// None where the repository shows no work branch and none was asked for.
pub fn choose(repo: &Repo, wish: &BranchWish) -> Result<Option<BranchRules>> {
    let existing = |names: [&str; 2]| {
        names
            .into_iter()
            .filter(|name| !tips(repo, name).is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let found_work = existing(["dev", "develop"]).into_iter().next();
    let Some(work) = wish
        .work
        .clone()
        .or(found_work)
        .or_else(|| wish.is_wanted.then(|| "dev".into()))
    else {
        return Ok(None);
    };

    let usual = existing(["master", "main"]);
    let default_branch = repo
        .full_name("refs/remotes/origin/HEAD")
        .and_then(|name| Some(name.strip_prefix("refs/remotes/origin/")?.to_owned()));
    let checked_out = repo
        .head_branch()
        .and_then(|name| Some(name.strip_prefix("refs/heads/")?.to_owned()));
    let likeliest = [
        default_branch,
        checked_out.clone().filter(|name| usual.contains(name)),
    ]
    .into_iter()
    .flatten()
    .chain(usual);
    let found_release = likeliest
        .chain(checked_out.filter(|_| wish.is_wanted))
        .find(|name| *name != work);
    let release = wish
        .release
        .clone()
        .or(found_release)
        .or_else(|| {
            repo.setting("init.defaultBranch")
                .filter(|name| *name != work)
        })
        .unwrap_or_else(|| "master".into());
    ensure!(
        work != release && repo.is_branch_name(&work) && repo.is_branch_name(&release),
        "--work and --release name two different branches, like dev and master"
    );
    Ok(Some(BranchRules {
        work,
        release,
        review: wish.review,
        ..BranchRules::default()
    }))
}

pub fn table(repo: &Repo, rules: &BranchRules, account: &mut InstallSummary) -> String {
    let BranchRules {
        work,
        release,
        review,
        ..
    } = rules;
    account.notes.push(format!(
        "branches: work on {work}, and `steward promote` to {release}{}",
        if *review {
            " after `steward approve`"
        } else {
            ""
        }
    ));
    if repo.head_branch() != Some(format!("refs/heads/{work}")) {
        let create = if tips(repo, work).is_empty() {
            "-c "
        } else {
            ""
        };
        account.notes.push(format!(
            "next: run `git switch {create}{}`, and commit steward.toml there",
            shell_word(work)
        ));
    }
    format!(
        "\n# The release branch moves only to work that came from the work branch.\n[branch]\nwork = {}\nrelease = {}\nreview = {review} # whether a promotion needs `steward approve`\n",
        string(work),
        string(release),
    )
}
