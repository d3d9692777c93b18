//! `steward approve`.

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::print::{self, Format, WriteArgs};
use crate::engine::Verdict;
use crate::git::{Repo, short};
use crate::output::json;
use crate::output::text::GREEN;
use crate::promote;
use crate::scope::approvals;
use crate::secrets::Redactor;
use crate::text::{printable, shorten};

#[derive(clap::Args)]
pub struct Args {
    /// The commit that was reviewed. By default, the tip of the work branch
    #[arg(value_name = "REV")]
    revision: Option<String>,

    /// Who confirmed it, as the Reviewed-by trailer will say
    #[arg(long, value_name = "NAME")]
    by: String,

    /// Also push the record, so that another clone can promote
    #[arg(long)]
    push: bool,

    /// With --push, the remote. By default, the one that the branches follow
    #[arg(long, value_name = "NAME", requires = "push")]
    remote: Option<String>,

    #[command(flatten)]
    pub write: WriteArgs,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (reviewer, redactor) = (args.by.trim(), Redactor::default());
    let is_name = !reviewer.is_empty()
        && printable(reviewer) == reviewer
        && redactor.redact(reviewer) == reviewer;
    ensure!(is_name, "--by takes the reviewer's name, on one line");
    let repo = Repo::discover()?;
    let rules = promote::rules(&repo)?;
    let commit = promote::commit_to_approve(&repo, &rules, args.revision.as_deref())?;
    let remote = args
        .push
        .then(|| promote::choose_remote(&repo, &rules, args.remote.as_deref()))
        .transpose()?;

    let is_new = !approvals::reviewers(&repo, commit.id)?
        .iter()
        .any(|known| known == reviewer);
    let dry_run = args.write.dry_run;
    if is_new && !dry_run {
        approvals::record(&repo, commit.id, reviewer)?;
    }
    if let Some(remote) = remote.as_ref().filter(|_| !dry_run)
        && let Some((_, said)) = repo.push(
            remote,
            &approvals::refspecs(&approvals::records(&repo, commit.id)?),
        )?
    {
        bail!(
            "the approval is recorded here, but {remote} did not take it, so promote from this clone: {}",
            said.replace('\n', "; ")
        );
    }

    let added: String = approvals::message(commit.id, reviewer)
        .lines()
        .map(|line| format!("+{line}\n"))
        .collect();
    let diff = (dry_run && is_new).then(|| {
        format!(
            "--- /dev/null\n+++ {}\n{added}",
            approvals::folder_of(commit.id)
        )
    });
    if args.write.format == Format::Json {
        let pushed_to = remote.filter(|_| !dry_run);
        print::to_stdout(&json::versioned(
            json!({ "commit": commit.id.to_string(), "by": reviewer, "dry_run": dry_run, "diff": diff, "pushed_to": pushed_to }),
        ));
        return Ok(Verdict::Pass);
    }
    let done = match (dry_run, is_new) {
        (true, true) => "dry run, would approve",
        (false, true) => "approved",
        (_, false) => "already approved",
    };
    let subject = printable(&shorten(&redactor.redact(commit.subject()), 60));
    let reach = remote
        .filter(|_| !dry_run)
        .map_or("in this clone; --push shares it".to_owned(), |remote| {
            format!("pushed to {}", printable(&remote))
        });
    let line = format!(
        "steward: {GREEN}{done}{GREEN:#}: {} \"{subject}\" by {reviewer} ({reach})\n",
        short(commit.id)
    );
    print::to_stdout(&(diff.unwrap_or_default() + &line));
    Ok(Verdict::Pass)
}
