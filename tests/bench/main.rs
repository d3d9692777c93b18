//! Runs steward beside its peers and git's own floor, interleaved, and prints ratios.
//!
//! `cargo bench --bench speed -- [--generate] [--places] [REPOSITORY]...`

mod agent;
mod generate;
mod history;
mod lab;
mod lifecycle;
mod places;
mod push;
mod survey;
#[path = "../e2e/support/tokens.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod tokens;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use lab::Lab;

#[derive(Parser)]
struct Args {
    /// Repositories to clone and measure
    repositories: Vec<PathBuf>,

    /// Measure a large generated repository beside one a tenth its size. This is the default when nothing is named
    #[arg(long)]
    generate: bool,

    /// Show which hiding places each scanner sees into
    #[arg(long)]
    places: bool,

    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let lab = Lab::new()?;
    let missing: Vec<_> = [
        "gitleaks",
        "kingfisher",
        "committed",
        "prek",
        "lefthook",
        "pre-commit",
    ]
    .into_iter()
    .filter(|peer| !lab.has(peer))
    .collect();
    if !missing.is_empty() {
        println!("Not installed, and left out: {}", missing.join(", "));
    }
    let repositories = args
        .repositories
        .iter()
        .map(std::fs::canonicalize)
        .collect::<Result<Vec<_>, _>>()?;
    if !repositories.is_empty() {
        push::table(&lab, &repositories)?;
        agent::table(&lab, &repositories[..1])?;
        history::table(&lab, &repositories)?;
        survey::table(&lab, &repositories)?;
    }
    if args.places {
        places::table(&lab)?;
    }
    if args.generate || (repositories.is_empty() && !args.places) {
        generate::table(&lab)?;
    }
    // This comes last, since a child's peak memory counts what its parent held.
    repositories
        .first()
        .map(|first| lifecycle::table(&lab, first))
        .transpose()?;
    Ok(())
}
