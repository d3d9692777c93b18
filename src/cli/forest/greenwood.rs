//! `steward forest greenwood`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;

use super::{OutputArgs, storable};
use crate::analysis::Analysis;
use crate::checks;
use crate::config::{Policy, Reading};
use crate::engine::Verdict;
use crate::forest::planting;
use crate::fs::path::{self, RepoPath};
use crate::git::Repo;
use crate::output::sheet::Sheet;

#[derive(clap::Args)]
pub struct Args {
    /// The file or folder that you mean to add
    path: PathBuf,

    /// Record the planting in forestry-state.json, if it may go ahead
    #[arg(long)]
    record: bool,
}

pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let tree = repo.working_tree()?;
    let path = RepoPath::within(
        repo.require_root()?,
        &path::resolved(&std::env::current_dir()?.join(&args.path)),
    );
    let path = path.filter(|path| !path.is_root()).with_context(|| {
        format!(
            "{} is not inside the working tree; name a path in it",
            args.path.display()
        )
    })?;
    let mut records = output.open(repo, args.record)?;
    let settings = Policy::on_disk(repo, checks::catalog(), Reading::Strict)?
        .config
        .forest;
    let advice = planting::advise(
        &Analysis::new(repo).tree(tree),
        &settings,
        &records.state,
        &path,
    )?;
    let (may_plant, season) = (
        advice.objections.is_empty(),
        records.state.season().0.name(),
    );
    if may_plant && args.record {
        records.state.note(&storable(&format!("greenwood: {path}")));
    }
    let mut sheet = Sheet::new(format!(
        "Greenwood: {path} {} be planted, in a {season} season",
        if may_plant { "may" } else { "should not" }
    ));
    sheet.section("Against it", advice.objections.clone());
    sheet.section("To weigh", advice.cautions.clone());
    let fields = json!({ "path": path.to_string(), "season": season, "allowed": may_plant, "objections": advice.objections, "cautions": advice.cautions });
    output.finish(repo, Some(records), sheet, fields)?;
    Ok(if may_plant {
        Verdict::Pass
    } else {
        Verdict::Fail
    })
}
