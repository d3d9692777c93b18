//! Parses and runs `steward forest greenwood`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::output_args::OutputArgs;
use crate::analysis::Analysis;
use crate::checks;
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::forest::greenwood::PlantingAdvice;
use crate::forest::records::{Event, RecordAccess};
use crate::fs::path::{self, RepoPath};
use crate::git::Repo;
use crate::output::forest::greenwood::sheet;
use crate::output::json::forest::GreenwoodJson;

/// These are the arguments of `steward forest greenwood`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The file or folder that you mean to add
    path: PathBuf,

    /// Record the planting, if it may go ahead
    #[arg(long)]
    record: bool,
}

/// Advises on adding a file. The verdict is a failure if there is an objection.
pub fn run(repo: &mut Repo, args: &Args, output: &OutputArgs) -> Result<Verdict> {
    let tree_id = repo.working_tree()?;
    let path = path_from_root(repo, &args.path)?;
    let mut records = output.open(repo, RecordAccess::write_if(args.record))?;
    let policy = Policy::on_disk(repo, checks::catalog(), Strictness::Strict)?;

    let tree = Analysis::new(repo).tree(tree_id);
    let advice = PlantingAdvice::new(&tree, &policy.config.forest, &records, path)?;
    if advice.is_allowed() && args.record {
        let text = format!("greenwood: {}", advice.path);
        records.record(&Event::Note { text })?;
    }

    let changes = output.save(repo, records)?;
    output.print(sheet(&advice), GreenwoodJson::new(&advice), &changes)?;
    if advice.is_allowed() {
        Ok(Verdict::Pass)
    } else {
        Ok(Verdict::Fail)
    }
}

/// Resolves `typed`, which is relative to the current folder.
fn path_from_root(repo: &Repo, typed: &Path) -> Result<RepoPath> {
    let absolute = path::resolve_folders(&env::current_dir()?.join(typed));
    match RepoPath::from_disk_path(repo.require_root()?, &absolute) {
        Some(path) if !path.is_root() => Ok(path),
        _ => bail!(
            "{} is not inside the working tree; name a path in it",
            typed.display()
        ),
    }
}
