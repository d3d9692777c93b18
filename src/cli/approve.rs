//! This module is the `steward approve` command.

use anyhow::Result;

use super::print::{self, OutputFormat, WriteArgs};
use crate::engine::Verdict;
use crate::git::{Commit, Repo, short_id};
use crate::output::json::{self, approve::ApproveJson};
use crate::output::text::GREEN;
use crate::promote;
use crate::scope::approvals;
use crate::secrets::Redactor;
use crate::text::printable;

/// These are the arguments of `steward approve`.
#[derive(clap::Args)]
pub struct Args {
    /// The commit that was reviewed. By default, it is the tip of the work branch
    #[arg(value_name = "REV")]
    revision: Option<String>,

    /// The reviewer's name, as the Reviewed-by trailer will give it
    #[arg(long, value_name = "NAME")]
    by: String,

    /// Also push the record, so that another clone can promote
    #[arg(long)]
    push: bool,

    /// The remote for --push. By default, it is the one that the branches follow
    #[arg(long, value_name = "NAME", requires = "push")]
    remote: Option<String>,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// Runs `steward approve`.
pub fn run(args: &Args) -> Result<Verdict> {
    let reviewer = promote::validate_reviewer(&args.by)?;
    let repo = Repo::discover()?;
    let rules = promote::load_branch_rules(&repo)?;
    let commit = promote::commit_to_approve(&repo, &rules, args.revision.as_deref())?;
    let remote = if args.push {
        Some(promote::choose_remote(
            &repo,
            &rules,
            args.remote.as_deref(),
        )?)
    } else {
        None
    };

    let mut result = ApprovalResult {
        is_new: !promote::has_approved(&repo, commit.id, reviewer)?,
        commit,
        reviewer,
        dry_run: args.write.dry_run,
        pushed_to: None,
    };
    if !result.dry_run {
        if result.is_new {
            approvals::record(&repo, result.commit.id, reviewer)?;
        }
        if let Some(remote) = &remote {
            promote::push_approvals(&repo, result.commit.id, remote)?;
            result.pushed_to = Some(remote);
        }
    }

    match args.write.format {
        OutputFormat::Text => print::to_stdout(&result.to_text()),
        OutputFormat::Json => print::to_stdout(&result.to_json()),
    }
    Ok(Verdict::Pass)
}

/// An `ApprovalResult` is what the command did, or in a dry run would have done.
struct ApprovalResult<'a> {
    commit: Commit,
    reviewer: &'a str,
    /// This says whether the approval is this reviewer's first for the commit.
    is_new: bool,
    dry_run: bool,
    pushed_to: Option<&'a str>,
}

impl ApprovalResult<'_> {
    fn to_text(&self) -> String {
        let heading = if !self.is_new {
            "already approved"
        } else if self.dry_run {
            "dry run, would approve"
        } else {
            "approved"
        };
        let location = match self.pushed_to {
            Some(remote) => format!("pushed to {}", printable(remote)),
            None => "in this clone; --push shares it".to_owned(),
        };
        let subject = printable(&Redactor::default().short_subject(self.commit.subject()));

        format!(
            "{}steward: {GREEN}{heading}{GREEN:#}: {} \"{subject}\" by {} ({location})\n",
            self.diff().unwrap_or_default(),
            short_id(self.commit.id),
            self.reviewer
        )
    }

    fn to_json(&self) -> String {
        json::versioned(ApproveJson {
            commit: self.commit.id.to_string(),
            by: self.reviewer,
            dry_run: self.dry_run,
            diff: self.diff().as_deref(),
            pushed_to: self.pushed_to,
        })
    }

    /// Returns the record that a dry run would add, as a diff.
    fn diff(&self) -> Option<String> {
        if !self.dry_run || !self.is_new {
            return None;
        }

        let folder = approvals::folder_of(self.commit.id);
        let mut diff = format!("--- /dev/null\n+++ {folder}\n");
        for line in approvals::message(self.commit.id, self.reviewer).lines() {
            diff += &format!("+{line}\n");
        }
        Some(diff)
    }
}
