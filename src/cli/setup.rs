//! `steward init`, `install` and `uninstall`.

use anyhow::Result;
use serde_json::json;

use super::output::Writing;
use crate::config::FILE;
use crate::engine::Verdict;
use crate::install::{self, Account, BranchWish, Hook};
use crate::plan::Plan;
use crate::repo::Repo;

#[derive(clap::Args)]
pub struct InitArgs {
    /// Set up a work and a release branch, even if there is no dev or develop branch yet
    #[arg(long)]
    branch_policy: bool,

    /// The work branch; implies --branch-policy
    #[arg(long, value_name = "BRANCH")]
    work: Option<String>,

    /// The release branch; implies --branch-policy
    #[arg(long, value_name = "BRANCH")]
    release: Option<String>,

    /// Require an approval for each promotion; implies --branch-policy
    #[arg(long)]
    review: bool,
    #[command(flatten)]
    pub install: InstallArgs,
}

#[derive(clap::Args)]
pub struct InstallArgs {
    /// Also refuse a commit whose staged changes have an error
    #[arg(long)]
    pre_commit: bool,

    /// Also refuse a commit whose message has an error
    #[arg(long)]
    commit_msg: bool,

    #[command(flatten)]
    pub writing: Writing,
}

pub fn init(args: &InitArgs) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let (mut plan, mut account) = (Plan::default(), Account::default());
    let is_wanted = args.branch_policy || args.review || args.work.is_some() || args.release.is_some();
    let wish = BranchWish { is_wanted, work: args.work.clone(), release: args.release.clone(), review: args.review };
    install::write_starter(&repo, &wish, &mut plan, &mut account)?;
    let done = if plan.is_empty() {
        "installed".to_owned()
    } else {
        format!("wrote {FILE} and installed; commit it to share it")
    };
    install_after(&repo, &args.install, plan, account, &done)
}

pub fn install(args: &InstallArgs) -> Result<Verdict> {
    install_after(&Repo::discover()?, args, Plan::default(), Account::default(), "installed")
}

fn install_after(repo: &Repo, args: &InstallArgs, mut plan: Plan, mut account: Account, done: &str) -> Result<Verdict> {
    let optional: Vec<_> = args
        .pre_commit
        .then_some(Hook::PreCommit)
        .into_iter()
        .chain(args.commit_msg.then_some(Hook::CommitMsg))
        .collect();
    let is_active = install::install(repo, &optional, &mut plan, &mut account)?;
    args.writing.carry_out(repo, &plan, &account, done, json!({ "active": is_active }))
}

pub fn uninstall(writing: &Writing) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let (mut plan, mut account) = (Plan::default(), Account::default());
    install::uninstall(&repo, &mut plan, &mut account)?;
    writing.carry_out(&repo, &plan, &account, &format!("uninstalled; {FILE} is yours, and stays"), json!({}))
}
