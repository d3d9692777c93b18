//! `steward allow` records an accepted finding in `steward.toml`.

use anyhow::{Result, ensure};

use super::print::WriteArgs;
use crate::config;
use crate::engine::Verdict;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::output::json::allow::AllowJson;
use crate::setup::allowances::NewAllowances;
use crate::text;

/// These are the arguments of `steward allow`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The 16 hex digits that a finding shows
    #[arg(required_unless_present = "all", conflicts_with = "all")]
    fingerprint: Option<String>,

    /// Accept every finding in the working tree and in history, for a repository that adopts steward late
    #[arg(long)]
    all: bool,

    /// Why it is harmless, for whoever reviews the change
    #[arg(long, value_name = "TEXT")]
    reason: String,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<Verdict> {
    ensure!(
        !args.reason.trim().is_empty(),
        "--reason is empty; say why the finding is harmless"
    );
    let mut repo = Repo::discover()?;
    let root = repo.require_root()?.to_owned();

    let mut allowances = NewAllowances::new(&args.reason);
    match &args.fingerprint {
        Some(fingerprint) => allowances.accept_one(&mut repo, fingerprint)?,
        None => allowances.accept_all(&mut repo)?,
    }

    let accepted = allowances.count();
    let mut plan = Plan::default();
    let summary = allowances.write_to(&root, &mut plan)?;

    let heading = format!(
        "recorded {}; commit {} for a push to honour it",
        text::count(accepted, "allowance"),
        config::FILE
    );
    args.write
        .apply_and_report(&root, &plan, &summary, &heading, AllowJson { accepted })
}
