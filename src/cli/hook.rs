//! `steward hook`. Reports go to standard error, since a hook's standard output is git's.

use std::io::{IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::print;
use crate::engine::{Report, Verdict};
use crate::git::Repo;
use crate::hooks::{friction, git};
use crate::output;
use crate::setup::managers;
use crate::text;

#[derive(clap::Subcommand)]
pub enum Hook {
    /// Judge the refs that git lists on standard input
    PrePush {
        /// The remote's name, as git gives it
        #[arg(allow_hyphen_values = true)]
        remote: String,
        /// The remote's URL, as git gives it
        #[arg(allow_hyphen_values = true)]
        url: Option<String>,
    },
    /// Warn of what the new commit holds
    PostCommit,
    /// Judge the staged changes
    PreCommit,
    /// Judge the message in FILE
    CommitMsg {
        /// The file that git names
        file: PathBuf,
    },
    /// Answer an agent host's hook, whose payload is on standard input
    Agent {
        /// The host: claude, codex, gemini, copilot, cursor or kiro. The payload outranks it
        #[arg(long)]
        host: Option<String>,
        /// The event, for a host whose payload does not name it
        #[arg(long)]
        event: Option<String>,
        /// The entry is user-wide: run builds only where `steward install` has run
        #[arg(long)]
        user: bool,
        /// Answer no lifecycle event, and remember nothing
        #[arg(long)]
        gate_only: bool,
    },
}

pub fn run(hook: &Hook) -> Result<Verdict> {
    let mut repo = Repo::discover()?;
    let report = match hook {
        Hook::PrePush { remote, url } => {
            let input = list_of_refs(&repo)?;
            let url = url.as_ref().unwrap_or(remote);
            let report = git::pre_push(&repo, remote, url, &text::decode(&input))?;
            if report.verdict() == Verdict::Pass {
                repo.upload_lfs_objects(remote, url, &input)?;
            }
            Some(report)
        }
        Hook::Agent { .. } => {
            anyhow::bail!("write `steward hook agent` with nothing but -C before it")
        }
        Hook::PostCommit => git::post_commit(&repo)?.filter(has_news),
        Hook::PreCommit => Some(git::pre_commit(&mut repo)?).filter(has_news),
        Hook::CommitMsg { file } => Some(git::commit_msg(&repo, file)?).filter(has_news),
    };
    let Some(report) = report else {
        return Ok(Verdict::Pass);
    };
    print::to_stderr(&output::text::render(&report));
    friction::record(&repo, &report, None);
    Ok(report.verdict())
}

fn list_of_refs(repo: &Repo) -> Result<Vec<u8>> {
    const WITHHELD: &str = "`steward hook pre-push` was not given git's list of refs; a hook manager must pass its input on \
                            (for lefthook, a `script` job with `use_stdin: true`). By hand, run `steward check`";
    ensure!(has_input(), WITHHELD);
    let mut input = Vec::new();
    std::io::stdin()
        .read_to_end(&mut input)
        .context("cannot read git's list of refs")?;
    ensure!(
        !input.is_empty() || !managers::may_withhold_refs(repo),
        WITHHELD
    );
    Ok(input)
}

/// Git always gives a pipe, empty or not. A terminal or `/dev/null` would read as a push of nothing, and pass.
fn has_input() -> bool {
    #[cfg(unix)]
    if std::fs::metadata("/dev/stdin")
        .is_ok_and(|meta| std::os::unix::fs::FileTypeExt::is_char_device(&meta.file_type()))
    {
        return false;
    }
    !std::io::stdin().is_terminal()
}

/// Commits are too frequent for a line that says all is well.
fn has_news(report: &Report) -> bool {
    !report.findings.is_empty() || report.verdict() != Verdict::Pass
}
