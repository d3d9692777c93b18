//! `steward init`, `install` and `uninstall` put steward into a repository and take it out again.

use std::path::Path;

use anyhow::{Result, ensure};

use super::print::WriteArgs;
use crate::config::FILE;
use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::output::json::install::InstallStatus;
use crate::setup::{
    self, BranchOptions, GitHook, HookActivity, HookExtent, HostInstallOptions, InstallSite,
    InstallSummary, workflow,
};

/// These are the arguments of `steward init`.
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

    /// Also write a GitHub Actions workflow that uses steward from ACTION, such as OWNER/steward@v0.2.0
    #[arg(
        long,
        value_name = "ACTION",
        num_args = 0..=1,
        default_missing_value = workflow::ACTION_PLACEHOLDER,
        value_parser = workflow::parse_action
    )]
    workflow: Option<String>,

    #[command(flatten)]
    pub install: InstallArgs,
}

/// These are the arguments of `steward install`, which `steward init` takes too.
#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct InstallArgs {
    /// Also refuse a commit whose staged changes have an error
    #[arg(long)]
    pre_commit: bool,

    /// Also refuse a commit whose message has an error
    #[arg(long)]
    commit_msg: bool,

    /// Also add the forestry steps as slash commands: all of them, or those in LIST
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        num_args = 0..=1,
        default_missing_value = "all",
        value_parser = [&["all"][..], &setup::FORESTRY_STEPS].concat()
    )]
    commands: Vec<String>,

    #[arg(long, help = agents_help())]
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

/// These are the arguments of `steward uninstall`, which `steward install` takes too.
#[derive(clap::Args)]
pub struct HostArgs {
    #[arg(long, value_name = "LIST", value_delimiter = ',', help = host_help())]
    host: Vec<String>,

    /// Use the hosts' user-wide settings in your home folder, and leave the repository alone
    #[arg(long)]
    user: bool,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// Runs `steward init`.
pub fn init(args: &InitArgs) -> Result<Verdict> {
    ensure!(
        !args.install.hosts.user,
        "`init` is for one repository; run `steward install --user` by itself"
    );
    let repo = Repo::discover()?;
    let mut plan = Plan::default();
    let mut summary = InstallSummary::default();

    setup::write_config(&repo, &args.branch_options(), &mut plan, &mut summary)?;
    let heading = if plan.is_empty() {
        "installed".to_owned()
    } else {
        format!("wrote {FILE} and installed; commit it to share it")
    };

    if let Some(action) = &args.workflow {
        workflow::write(&repo, action, &mut plan, &mut summary)?;
    }
    finish_install(Some(&repo), &args.install, plan, summary, &heading)
}

/// Runs `steward install`.
pub fn install(args: &InstallArgs) -> Result<Verdict> {
    let repo = args.hosts.repo()?;
    let summary = InstallSummary::default();
    finish_install(repo.as_ref(), args, Plan::default(), summary, "installed")
}

/// Runs `steward uninstall`.
pub fn uninstall(args: &HostArgs) -> Result<Verdict> {
    let repo = args.repo()?;
    let hosts = args.named_hosts()?.unwrap_or_else(|| Host::ALL.to_vec());
    let site = args.site(repo.as_ref())?;
    let mut plan = Plan::default();
    let mut summary = InstallSummary::default();

    if let Some(site) = &site {
        site.uninstall(&hosts, &mut plan, &mut summary)?;
    }
    if let Some(repo) = &repo {
        setup::uninstall(repo, &mut plan, &mut summary)?;
        if !args.host.is_empty() && !plan.is_empty() {
            summary.note("git's hooks go too; `steward install` puts them back");
        }
        setup::remove_checkouts(repo, args.write.dry_run, &mut summary);
    }

    let root = display_root(repo.as_ref(), site.as_ref());
    let heading = format!("uninstalled; {FILE} is yours, and stays");
    args.write
        .apply_and_report(root, &plan, &summary, &heading, ())
}

/// Adds the install to `plan`, and carries out the whole plan. There is no `repo` under `--user`.
fn finish_install(
    repo: Option<&Repo>,
    args: &InstallArgs,
    mut plan: Plan,
    mut summary: InstallSummary,
    heading: &str,
) -> Result<Verdict> {
    let extent = args.extent(repo);
    let mut status = InstallStatus { active: None };

    if let Some(repo) = repo {
        let activity = setup::install(repo, &args.optional_hooks(), &mut plan, &mut summary)?;
        status.active = Some(activity == HookActivity::Active);

        if extent == Some(HookExtent::GateOnly) {
            setup::mark_gate_only(repo, &mut plan)?;
        } else {
            setup::unmark_gate_only(repo, &mut plan)?;
        }
    }

    let named_hosts = args.hosts.named_hosts()?;
    let site = args.hosts.site(repo)?;
    if let Some(site) = &site {
        let hosts = named_hosts.unwrap_or_else(|| site.hosts_in_use());
        let options = HostInstallOptions {
            commands: args.commands.clone(),
            agents: args.agents,
            extent,
        };
        site.install(&hosts, &options, &mut plan, &mut summary)?;
    }

    if let Some(repo) = repo {
        setup::warn_of_ignored(repo, &plan, &mut summary);
    }
    let root = display_root(repo, site.as_ref());
    let write = &args.hosts.write;
    write.apply_and_report(root, &plan, &summary, heading, status)
}

/// Returns the folder that printed paths are relative to.
fn display_root<'a>(repo: Option<&'a Repo>, site: Option<&'a InstallSite>) -> &'a Path {
    match repo {
        Some(repo) => repo.root().unwrap_or(repo.common_dir()),
        None => site.map_or(Path::new(""), InstallSite::base),
    }
}

impl InitArgs {
    fn branch_options(&self) -> BranchOptions {
        BranchOptions {
            force: self.branch_policy,
            work: self.work.clone(),
            release: self.release.clone(),
            review: self.review,
        }
    }
}

impl InstallArgs {
    fn optional_hooks(&self) -> Vec<GitHook> {
        let mut hooks = Vec::new();
        if self.pre_commit {
            hooks.push(GitHook::PreCommit);
        }
        if self.commit_msg {
            hooks.push(GitHook::CommitMsg);
        }
        hooks
    }

    /// Returns which lifecycle hooks to install, or `None` to keep what each host has.
    fn extent(&self, repo: Option<&Repo>) -> Option<HookExtent> {
        if self.no_prompt_hook {
            Some(HookExtent::NoPrompt)
        } else if self.lifecycle {
            Some(HookExtent::All)
        } else if self.gate_only || repo.is_some_and(setup::is_gate_only) {
            Some(HookExtent::GateOnly)
        } else {
            None
        }
    }
}

impl HostArgs {
    /// Returns the hosts of `--host`, or `None` if the flag was not given.
    fn named_hosts(&self) -> Result<Option<Vec<Host>>> {
        if self.host.is_empty() {
            return Ok(None);
        }
        Host::all_named(&self.host).map(Some)
    }

    /// Returns the repository to change.
    ///
    /// A user-wide install has none: it neither changes nor trusts the clone that it runs in.
    fn repo(&self) -> Result<Option<Repo>> {
        if self.user {
            return Ok(None);
        }
        Repo::discover().map(Some)
    }

    /// Returns where the hosts' files go. A bare repository has no such place.
    fn site(&self, repo: Option<&Repo>) -> Result<Option<InstallSite>> {
        if self.user {
            return InstallSite::user().map(Some);
        }
        Ok(repo.and_then(InstallSite::project))
    }
}

fn agents_help() -> String {
    let titles: Vec<&str> = Host::ALL
        .into_iter()
        .filter(|host| host.facts().install.subagents_folder.is_some())
        .map(Host::title)
        .collect();
    format!(
        "Also add a planner, a coder, a tester and two reviewers for {}",
        titles.join(" and ")
    )
}

fn host_help() -> String {
    format!(
        "Agent hosts, separated by commas: {}; or all, or none. \
         By default, install takes those that the repository shows signs of, and uninstall all",
        Host::ALL.map(Host::name).join(", ")
    )
}
