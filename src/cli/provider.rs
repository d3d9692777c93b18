//! `steward provider` turns providers on and off in this clone.

use anyhow::Result;

use super::print::{self, OutputFormat, WriteArgs};
use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::output::json::provider::{ListedProvider, ProviderList};
use crate::providers::{self, EVENT_NAMES, Provider};
use crate::secrets::Redactor;
use crate::setup::{self, InstallSummary};

/// These are the subcommands of `steward provider`.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Turn on a command of your own, or one of the recipes pps, memstack and tokenstack
    Add(AddArgs),
    /// Turn off a provider
    Remove {
        /// The provider's name, as `steward provider list` shows it
        name: String,
        #[command(flatten)]
        write: WriteArgs,
    },
    /// List the providers that are on in this clone
    List {
        /// How to print the result
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        format: OutputFormat,
    },
}

/// These are the arguments of `steward provider add`.
#[derive(clap::Args)]
pub struct AddArgs {
    /// The name of a recipe, or with --run a name of your own
    name: String,

    /// The shell command to run. It reads the event as JSON, and what it prints goes to the agent
    #[arg(long, value_name = "COMMAND", requires = "on")]
    run: Option<String>,

    /// The events at which it runs, separated by commas
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = EVENT_NAMES)]
    on: Vec<String>,

    /// How long it may take: 5s by default, and at most 45s
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,

    #[command(flatten)]
    write: WriteArgs,
}

impl Command {
    /// Returns the format that the subcommand was asked to print in.
    pub fn format(&self) -> OutputFormat {
        match self {
            Self::Add(args) => args.write.format,
            Self::Remove { write, .. } => write.format,
            Self::List { format } => *format,
        }
    }
}

/// Runs `steward provider`.
pub fn run(command: &Command) -> Result<Verdict> {
    let repo = Repo::discover()?;
    match command {
        Command::Add(args) => add(&repo, args),
        Command::Remove { name, write } => remove(&repo, name, write),
        Command::List { format } => list(&repo, *format),
    }
}

fn add(repo: &Repo, args: &AddArgs) -> Result<Verdict> {
    providers::validate_name(&args.name)?;

    let mut plan = Plan::default();
    let mut provider = match &args.run {
        Some(run) => Provider {
            run: run.clone(),
            on: Vec::new(),
            timeout: None,
        },
        None => providers::from_recipe(repo, &args.name, &mut plan)?,
    };
    if !args.on.is_empty() {
        provider.on.clone_from(&args.on);
    }
    if args.timeout.is_some() {
        provider.timeout.clone_from(&args.timeout);
    }
    providers::add(repo, &args.name, &provider, &mut plan)?;

    let mut summary = InstallSummary::default();
    if setup::is_gate_only(repo) {
        summary.warn(
            "this clone is gate-only, so no provider runs; \
             `steward install --lifecycle` changes that",
        );
    }

    let events = provider.on.join(", ");
    let heading = format!("{} runs in this clone at {events}", args.name);
    let root = repo.root().unwrap_or(repo.common_dir());
    args.write
        .apply_and_report(root, &plan, &summary, &heading, ())
}

fn remove(repo: &Repo, name: &str, write: &WriteArgs) -> Result<Verdict> {
    let mut plan = Plan::default();
    providers::remove(repo, name, &mut plan)?;

    let heading = format!("{name} is off");
    let root = repo.root().unwrap_or(repo.common_dir());
    let summary = InstallSummary::default();
    write.apply_and_report(root, &plan, &summary, &heading, ())
}

fn list(repo: &Repo, format: OutputFormat) -> Result<Verdict> {
    let redactor = Redactor::default();
    let mut rows = Vec::new();
    let mut listed = Vec::new();

    for (name, provider) in providers::load(repo)? {
        let run = redactor.redact(&provider.run);
        rows.push([name.clone(), provider.on.join(","), run.clone()]);
        listed.push(ListedProvider {
            name,
            on: provider.on,
            run,
            timeout: provider.timeout,
        });
    }

    let text = if rows.is_empty() {
        "no provider is on in this clone\n".to_owned()
    } else {
        print::table(&rows)
    };
    print::report(format, &text, ProviderList { providers: listed })
}
