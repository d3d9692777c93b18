//! This module is the `steward promote` command.

use anyhow::Result;

use super::print::{self, OutputFormat, WriteArgs};
use crate::checks;
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::hooks::friction;
use crate::promote::{self, PromotionReport, PromotionRequest};
use crate::secrets::Redactor;

/// These are the arguments of `steward promote`.
#[derive(clap::Args)]
pub struct Args {
    /// Describe the release. The subject becomes `merge: TEXT dev->master`, and further lines
    /// become the body
    #[arg(short, long, value_name = "TEXT")]
    message: String,

    /// The remote to push to. By default, it is the one that the branches follow
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// Runs `steward promote`.
pub fn run(args: &Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let rules = promote::load_branch_rules(&repo)?;
    let remote = promote::choose_remote(&repo, &rules, args.remote.as_deref())?;
    let request = PromotionRequest {
        message: &args.message,
        remote: &remote,
        dry_run: args.write.dry_run,
    };

    let promotion = promote::promote(&repo, &rules, request)?;
    if let Some(seal) = &promotion.seal {
        friction::record(&repo, seal, None);
    }

    let policy = Policy::on_disk(&repo, checks::catalog(), Strictness::Lenient)?;
    let report = PromotionReport {
        promotion: &promotion,
        rules: &rules,
        request,
        redactor: &Redactor::new(policy.config.secrets.pattern, []),
    };
    match args.write.format {
        OutputFormat::Text => print::to_stdout(&report.to_text()),
        OutputFormat::Json => print::to_stdout(&report.to_json()),
    }
    Ok(promotion.verdict())
}
