//! `steward init`, `install` and `uninstall`.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::print::WriteArgs;
use crate::config::FILE;
use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::setup::{self, BranchWish, Extent, Extras, Hook, InstallSummary, Site, workflow};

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

    /// Also write a GitHub Actions workflow that uses steward from ACTION, such as OWNER/steward@v0.1.0
    #[arg(long, value_name = "ACTION", num_args = 0..=1, default_missing_value = workflow::UNKNOWN_ACTION, value_parser = workflow::action)]
    workflow: Option<String>,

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

    /// Also add the forestry steps as slash commands: all of them, or those in LIST
    #[arg(long, value_name = "LIST", value_delimiter = ',', num_args = 0..=1, default_missing_value = "all", value_parser = [&["all"][..], &setup::STEPS].concat())]
    commands: Vec<String>,

    /// Also add a planner, a coder, a tester and two reviewers for Claude Code
    #[arg(long)]
    agents: bool,

    /// Leave out the hook that recalls memories for each prompt
    #[arg(long, group = "extent")]
    no_prompt_hook: bool,

    /// Leave out every lifecycle hook, and remember nothing
    #[arg(long, group = "extent", conflicts_with = "agents")]
    gate_only: bool,

    /// Put back the lifecycle hooks that --no-prompt-hook or --gate-only left out
    #[arg(long, group = "extent")]
    lifecycle: bool,

    #[command(flatten)]
    pub hosts: HostArgs,
}

#[derive(clap::Args)]
pub struct HostArgs {
    /// Agent hosts, separated by commas: claude, codex, gemini, copilot, cursor, kiro; or all, or none.
    /// By default, install takes those that the repository shows signs of, and uninstall all
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    host: Vec<String>,

    /// Use the hosts' user-wide settings in your home folder, and leave the repository alone
    #[arg(long)]
    user: bool,

    #[command(flatten)]
    pub write: WriteArgs,
}

impl HostArgs {
    /// None if none was named.
    fn named(&self) -> Result<Option<Vec<Host>>> {
        (!self.host.is_empty())
            .then(|| Host::all_named(&self.host))
            .transpose()
    }

    /// A user-wide install neither changes nor trusts the clone that it happens to run in.
    fn repo(&self) -> Result<Option<Repo>> {
        (!self.user).then(Repo::discover).transpose()
    }

    fn site(&self, repo: Option<&Repo>) -> Result<Option<Site>> {
        if self.user {
            Site::user().map(Some)
        } else {
            Ok(repo.and_then(Site::project))
        }
    }
}

/// What paths are shown relative to.
fn top<'a>(repo: Option<&'a Repo>, site: Option<&'a Site>) -> &'a Path {
    repo.map(|repo| repo.root().unwrap_or(repo.common_dir()))
        .or(site.map(Site::base))
        .unwrap_or(Path::new(""))
}

pub fn init(args: &InitArgs) -> Result<Verdict> {
    anyhow::ensure!(
        !args.install.hosts.user,
        "`init` is for one repository; run `steward install --user` by itself"
    );
    let repo = Repo::discover()?;
    let (mut plan, mut account) = (Plan::default(), InstallSummary::default());
    let is_wanted =
        args.branch_policy || args.review || args.work.is_some() || args.release.is_some();
    let wish = BranchWish {
        is_wanted,
        work: args.work.clone(),
        release: args.release.clone(),
        review: args.review,
    };
    setup::write_starter(&repo, &wish, &mut plan, &mut account)?;
    let done = if plan.is_empty() {
        "installed".to_owned()
    } else {
        format!("wrote {FILE} and installed; commit it to share it")
    };
    args.workflow
        .iter()
        .try_for_each(|action| workflow::write(&repo, action, &mut plan, &mut account))?;
    install_after(Some(&repo), &args.install, plan, account, &done)
}

pub fn install(args: &InstallArgs) -> Result<Verdict> {
    install_after(
        args.hosts.repo()?.as_ref(),
        args,
        Plan::default(),
        InstallSummary::default(),
        "installed",
    )
}

fn install_after(
    repo: Option<&Repo>,
    args: &InstallArgs,
    mut plan: Plan,
    mut account: InstallSummary,
    done: &str,
) -> Result<Verdict> {
    let optional: Vec<_> = args
        .pre_commit
        .then_some(Hook::PreCommit)
        .into_iter()
        .chain(args.commit_msg.then_some(Hook::CommitMsg))
        .collect();
    let is_active = repo
        .map(|repo| setup::install(repo, &optional, &mut plan, &mut account))
        .transpose()?;
    let (named, site) = (args.hosts.named()?, args.hosts.site(repo)?);
    let asked = [
        (args.gate_only, Extent::GateOnly),
        (args.no_prompt_hook, Extent::NoPrompt),
        (args.lifecycle, Extent::All),
    ];
    let mut extent = asked
        .into_iter()
        .find_map(|(is_asked, extent)| is_asked.then_some(extent));
    if let Some(repo) = repo {
        extent = extent.or(setup::is_gate_only(repo).then_some(Extent::GateOnly));
        setup::set_gate_only(repo, extent == Some(Extent::GateOnly), &mut plan)?;
    }
    if let Some(site) = &site {
        let extras = Extras {
            commands: args.commands.clone(),
            agents: args.agents,
            extent,
        };
        site.install(
            &named.unwrap_or_else(|| site.hosts_in_use()),
            &extras,
            &mut plan,
            &mut account,
        )?;
    }
    repo.inspect(|repo| setup::warn_of_ignored(repo, &plan, &mut account));
    args.hosts.write.carry_out(
        top(repo, site.as_ref()),
        &plan,
        &account,
        done,
        json!({ "active": is_active }),
    )
}

pub fn uninstall(args: &HostArgs) -> Result<Verdict> {
    let repo = args.repo()?;
    let (named, site) = (args.named()?, args.site(repo.as_ref())?);
    let (mut plan, mut account) = (Plan::default(), InstallSummary::default());
    if let Some(site) = &site {
        site.uninstall(
            &named.unwrap_or_else(|| Host::ALL.to_vec()),
            &mut plan,
            &mut account,
        )?;
    }
    if let Some(repo) = &repo {
        setup::uninstall(repo, &mut plan, &mut account)?;
        let others = "git's hooks go too; `steward install` puts them back";
        account
            .notes
            .extend((!args.host.is_empty() && !plan.is_empty()).then(|| others.into()));
    }
    args.write.carry_out(
        top(repo.as_ref(), site.as_ref()),
        &plan,
        &account,
        &format!("uninstalled; {FILE} is yours, and stays"),
        json!({}),
    )
}
