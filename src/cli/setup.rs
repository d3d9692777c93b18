//! `steward init`, `install` and `uninstall` put steward into a repository and take it out again.

use std::path::Path;

use anyhow::{Result, ensure};

use super::print::{self, OutputFormat, WriteArgs};
use crate::config::{Config, FILE, GitHook, HookExtent};
use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::hosts::Host;
use crate::output::json::install::InstallStatus;
use crate::setup::{
    self, BranchOptions, HookActivity, HostInstallOptions, InstallFlags, InstallSite,
    InstallSummary, Occasion, workflow,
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
    let flags = args.install.flags()?;
    let config = setup::record_choices(&repo, &flags, &mut plan, &mut summary)?;
    let heading = if plan.is_empty() {
        "installed".to_owned()
    } else {
        format!("wrote {FILE} and installed; commit it to share it")
    };

    if let Some(action) = &args.workflow {
        workflow::write(&repo, action, &mut plan, &mut summary)?;
    }

    // The flags are in the table by now, so this clone gets just what a teammate's will. Only
    // `--lifecycle` and `--no-prompt-hook` still have a marker of this clone's to take away.
    let flags = InstallFlags {
        extent: flags.extent.filter(|it| *it != HookExtent::GateOnly),
        ..InstallFlags::default()
    };
    let mut install = Install {
        args: &args.install,
        repo: Some(&repo),
        plan,
        summary,
    };
    let status = install.plan(&flags, &config)?;

    let advice = setup::advice_for_teammates(&repo, config.install.require)?;
    install.summary.notes.extend(advice);
    install.finish(&heading, status)
}

/// Runs `steward install`.
pub fn install(args: &InstallArgs) -> Result<Verdict> {
    let flags = args.flags()?;
    let write = &args.hosts.write;
    let mut summary = InstallSummary::default();

    let mut repo = None;
    let mut config = Config::default();
    if !args.hosts.user {
        let clone = match Occasion::find()? {
            Occasion::Clone(clone) => clone,
            Occasion::Needless(reason) => return report_no_install(write, reason, summary),
            Occasion::Impossible(reason) => {
                summary.warn(reason);
                return report_no_install(write, "this clone cannot be set up", summary);
            }
        };
        config = setup::read_config(&clone, &mut summary);
        repo = Some(clone);
    }

    let mut install = Install {
        args,
        repo: repo.as_deref(),
        plan: Plan::default(),
        summary,
    };
    let status = install.plan(&flags, &config)?;
    flags.note_if_unshared(&config.install, &mut install.summary);

    // A `prepare` script runs this at every install of the project's packages.
    let is_routine = install.plan.is_empty() || setup::is_package_script();
    if is_routine && write.format == OutputFormat::Text {
        install.summary.notes.clear();
    }
    if !setup::is_package_script()
        && let Some(site) = args.hosts.site(install.repo)?
    {
        flags.note_unlisted_hosts(&site, &config.install, &mut install.summary);
    }
    install.finish("installed", status)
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
        note_listed_hosts(repo, args, &hosts, &mut summary);
        setup::remove_checkouts(repo, args.write.dry_run, &mut summary);
    }

    let root = display_root(repo.as_ref(), site.as_ref());
    let heading = format!("uninstalled; {FILE} is yours, and stays");
    args.write
        .apply_and_report(root, &plan, &summary, &heading, ())
}

/// Says that `[install]` would bring back a host that `--host` has just removed.
fn note_listed_hosts(repo: &Repo, args: &HostArgs, removed: &[Host], summary: &mut InstallSummary) {
    if args.host.is_empty() {
        return;
    }

    let config = setup::read_config(repo, &mut InstallSummary::default());
    for host in config.install.hosts().unwrap_or_default() {
        if removed.contains(&host) {
            let name = host.name();
            summary.note(format!("to keep {name} out, take it off `hosts` in {FILE}"));
        }
    }
}

/// An `Install` is a run of `steward install`, or the last part of `steward init`.
struct Install<'a> {
    args: &'a InstallArgs,
    /// There is none under `--user`.
    repo: Option<&'a Repo>,
    plan: Plan,
    summary: InstallSummary,
}

impl Install<'_> {
    /// Adds git's hooks and the hosts' files to the plan.
    fn plan(&mut self, flags: &InstallFlags, config: &Config) -> Result<InstallStatus> {
        let Self { plan, summary, .. } = self;
        let mut extent = flags.extent;
        let mut status = InstallStatus { active: None };

        if let Some(repo) = self.repo {
            let activity = setup::install(repo, &flags.hook_options(config), plan, summary)?;
            status.active = Some(activity == HookActivity::Active);
            extent = flags.settle_extent(repo, &config.install, plan)?;
        }

        if let Some(site) = self.args.hosts.site(self.repo)? {
            let options = HostInstallOptions {
                commands: self.args.commands.clone(),
                agents: self.args.agents,
                extent,
                forbids_co_authors: setup::forbids_co_authors(config),
            };
            let hosts = flags.hosts_at(&site, &config.install);
            site.install(&hosts, &options, plan, summary)?;

            setup::warn_of_hosts_that_need_path(self.repo, &hosts, summary);
        }

        if let Some(repo) = self.repo {
            setup::warn_of_ignored(repo, plan, summary);
        }
        Ok(status)
    }

    /// Carries out the whole plan, and prints the result.
    fn finish(self, heading: &str, status: InstallStatus) -> Result<Verdict> {
        let site = self.args.hosts.site(self.repo)?;
        let root = display_root(self.repo, site.as_ref());
        let write = &self.args.hosts.write;
        write.apply_and_report(root, &self.plan, &self.summary, heading, status)
    }
}

/// Reports an install that does nothing, for `reason`. That is no failure.
fn report_no_install(
    write: &WriteArgs,
    reason: &str,
    mut summary: InstallSummary,
) -> Result<Verdict> {
    let line = format!("no hook was installed, as {reason}");
    if write.format == OutputFormat::Text && summary.warnings.is_empty() {
        print::to_stdout(&format!("steward: {line}\n"));
        return Ok(Verdict::Pass);
    }

    summary.note(line);
    let status = InstallStatus {
        active: Some(false),
    };
    write.apply_and_report(Path::new(""), &Plan::default(), &summary, "", status)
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
    fn flags(&self) -> Result<InstallFlags> {
        Ok(InstallFlags {
            hooks: self.optional_hooks(),
            hosts: self.hosts.named_hosts()?,
            extent: self.extent(),
        })
    }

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

    /// Returns which lifecycle hooks a flag asks for, if one does.
    fn extent(&self) -> Option<HookExtent> {
        if self.no_prompt_hook {
            Some(HookExtent::NoPrompt)
        } else if self.lifecycle {
            Some(HookExtent::All)
        } else if self.gate_only {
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
         By default, install takes those in [install] or else those that the repository shows signs of, \
         and uninstall all",
        Host::ALL.map(Host::name).join(", ")
    )
}
