//! Parses and runs `steward forest`, `steward deadwood` and `steward grove`.
//!
//! The arguments that hold a user's own words do not derive `Debug`, because those may be secret.

mod canopy;
mod coppice;
pub mod deadwood;
mod greenwood;
pub mod grove;
mod mycelium;
mod output_args;
mod prescribe;
mod revisions;
mod undergrowth;

use anyhow::Result;

use crate::engine::Verdict;
use crate::git::Repo;
use output_args::OutputArgs;

/// These are the arguments of `steward forest`.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Record what this piece of work is for, or show what is recorded
    Prescribe(prescribe::Args),
    /// Sum up the repository on one page
    Canopy(canopy::Args),
    /// Review the archived suspects, and promote or retire them
    Coppice(coppice::Args),
    /// Find near copies and look-alike work, or record a time-boxed probe
    Undergrowth(undergrowth::Args),
    /// Check the season, the name and the place before adding something
    Greenwood(greenwood::Args),
    /// Show the season and the state, or record a finished session
    Mycelium(mycelium::Args),
}

/// Runs one step of `steward forest`.
pub fn run(Args { command, output }: &Args) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    match command {
        Command::Prescribe(args) => prescribe::run(&repo, args, output),
        Command::Canopy(args) => canopy::run(&mut repo, args, output),
        Command::Coppice(args) => coppice::run(&mut repo, args, output),
        Command::Undergrowth(args) => undergrowth::run(&mut repo, args, output),
        Command::Greenwood(args) => greenwood::run(&mut repo, args, output),
        Command::Mycelium(args) => mycelium::run(&repo, args, output),
    }
}
