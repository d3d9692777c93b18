//! The commands: each parses, calls and prints.

mod agent;
mod allow;
mod approve;
mod check;
mod ci;
mod doctor;
mod explain;
mod forest;
mod generate;
mod hook;
mod memory;
mod print;
mod promote;
mod provider;
mod rules;
mod setup;
mod skills;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::engine::{self, Verdict};
use crate::fs::plan::ConcurrentModification;
use print::Format;

/// Keeps a repository honest: one policy for pushes, coding agents and pull requests.
#[derive(Parser)]
#[command(
    name = "steward",
    version,
    after_help = "Start with `steward init`.\nExit codes: 0 passed, 1 errors found, 2 could not check."
)]
struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR")]
    directories: Vec<std::ffi::OsString>,

    #[command(subcommand)]
    command: Command,
}

// Deferred, so that a hook builds the flags of no other command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Run the checks on unpushed commits and the working tree, or on what is named
    Check(check::Args),
    /// Write a steward.toml that fits this repository, then install
    Init(setup::InitArgs),
    /// Add or refresh the git hooks, and the gates of agent hosts
    Install(setup::InstallArgs),
    /// Remove what steward installed, and restore what was there
    Uninstall(setup::HostArgs),
    /// Say what is installed, and prove that each gate fires
    Doctor(doctor::Args),
    /// Record an accepted finding in steward.toml
    Allow(allow::Args),
    /// Say why a code exists and how to fix it, or list the codes
    Explain(explain::Args),
    /// Record that a reviewer confirmed one exact commit of the work branch
    Approve(approve::Args),
    /// Merge the work branch into the release branch, seal the result and push it
    Promote(promote::Args),
    /// List, match and sync path-triggered rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// List skills, agents and commands, or match a prompt against them
    Skills(skills::Args),
    /// Class each file by the evidence that it is in use, and delete nothing
    Deadwood(forest::deadwood::Args),
    /// Report whether the repository, or a change to it, is coherent
    Grove(forest::grove::Args),
    /// Plan, survey and record work: the steps of the forestry cycle
    Forest(forest::Args),
    /// Store and search what this repository remembers
    Memory(memory::Args),
    /// Run your own commands when an agent starts, is prompted, delegates or ends
    #[command(subcommand)]
    Provider(provider::Command),
    /// Run as a GitHub Actions step: check the event's commits, and comment on a pull request
    Ci(ci::Args),
    /// Make shell completions, man pages, or the JSON Schema of steward.toml
    #[command(subcommand)]
    Generate(generate::Command),
    /// Answer a hook of git or of an agent host
    #[command(subcommand)]
    Hook(hook::Hook),
}

impl Command {
    fn format(&self) -> Format {
        match self {
            Self::Check(args) => args.format(),
            Self::Ci(args) => args.format,
            Self::Memory(args) => args.format,
            Self::Provider(command) => command.format(),
            Self::Init(args) => args.install.hosts.write.format,
            Self::Install(args) => args.hosts.write.format,
            Self::Uninstall(args) => args.write.format,
            Self::Doctor(args) => args.format,
            Self::Allow(args) => args.write.format,
            Self::Explain(args) => args.format,
            Self::Approve(args) => args.write.format,
            Self::Promote(args) => args.write.format,
            Self::Rules(command) => command.format(),
            Self::Skills(args) => args.format,
            Self::Deadwood(args) => args.output.format(),
            Self::Grove(args) => args.output.format(),
            Self::Forest(args) => args.output.format(),
            Self::Generate(command) => command.format(),
            Self::Hook(_) => Format::Text,
        }
    }

    fn run(&self) -> Result<Verdict> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Ci(args) => ci::run(args),
            Self::Memory(args) => memory::run(args),
            Self::Provider(command) => provider::run(command),
            Self::Init(args) => setup::init(args),
            Self::Install(args) => setup::install(args),
            Self::Uninstall(args) => setup::uninstall(args),
            Self::Doctor(args) => doctor::run(args),
            Self::Allow(args) => allow::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Approve(args) => approve::run(args),
            Self::Promote(args) => promote::run(args),
            Self::Rules(command) => rules::run(command),
            Self::Skills(args) => skills::run(args),
            Self::Deadwood(args) => forest::deadwood::run(args),
            Self::Grove(args) => forest::grove::run(args),
            Self::Forest(args) => forest::run(args),
            Self::Generate(command) => generate::run(command, Cli::command()),
            Self::Hook(hook) => hook::run(hook),
        }
    }
}

pub fn run() -> ExitCode {
    if let Some(code) = agent::run(&std::env::args_os().collect::<Vec<_>>()) {
        return code;
    }
    engine::warm_up();
    let cli = Cli::parse();
    let enter = |directory: PathBuf| {
        std::env::set_current_dir(&directory)
            .with_context(|| format!("cannot change to {}", directory.display()))
    };
    let entered = cli
        .directories
        .iter()
        .filter(|directory| !directory.is_empty())
        .map(PathBuf::from)
        .try_for_each(enter);
    // A bug must not pass for a verdict, so a panic is "could not check" too.
    let attempt = || {
        std::panic::catch_unwind(|| cli.command.run()).unwrap_or_else(|_| {
            Err(anyhow::anyhow!(
                "this is a bug in steward; please report it"
            ))
        })
    };
    // Of several writers at once, one wins each round, and the others plan afresh.
    let is_overtaken = |result: &Result<Verdict>| {
        result
            .as_ref()
            .is_err_and(|error| error.is::<ConcurrentModification>())
    };
    let settle = || {
        (0..100)
            .map(|_| attempt())
            .find(|result| !is_overtaken(result))
            .unwrap_or_else(attempt)
    };
    let verdict = entered
        .and_then(|()| settle())
        .and_then(print::delivered)
        .unwrap_or_else(|error| {
            print::error(&error, cli.command.format());
            if let Command::Hook(hook::Hook::PrePush { .. }) = cli.command {
                print::to_stderr("steward: push blocked, as it could not be checked\n");
            }
            Verdict::Incomplete
        });
    let is_advice = matches!(cli.command, Command::Hook(hook::Hook::PostCommit));
    ExitCode::from(if is_advice { 0 } else { verdict.exit_code() })
}
