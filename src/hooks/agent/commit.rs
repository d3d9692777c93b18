//! After a commit, its warnings reach the agent once.

use std::fs;

use super::request::Request;
use crate::git::Repo;
use crate::hooks::git;
use crate::hooks::shell::Call;
use crate::output::brief;
use crate::scope;

pub fn warnings(
    request: &Request,
    command: &str,
    calls: Option<&[Call]>,
    output: &str,
) -> Option<String> {
    let dir = match calls {
        Some(calls) => calls.iter().rfind(|call| call.commits())?.dir.clone(),
        None => command.contains("commit").then_some(None)?,
    };
    let repo = Repo::at(dir.as_deref().unwrap_or(&request.dir)).ok()?;
    let head = repo.head().ok()??;
    // A commit that failed leaves an old one at HEAD.
    let is_fresh = jiff::Timestamp::now().as_second() - repo.commit(head).ok()?.committed < 600;
    (is_fresh || !scope::is_published(&repo, head).ok()?).then_some(())?;
    let report = git::post_commit(&repo)
        .ok()?
        .filter(|report| !report.findings.is_empty())?;

    // Creating the file is the claim, so of two entries that run at once, one speaks.
    let told = repo.state_dir().join("told");
    fs::create_dir_all(&told)
        .and_then(|()| fs::File::create_new(told.join(head.to_string())))
        .ok()?;
    let git_hook_said_so = report
        .findings
        .iter()
        .all(|finding| output.contains(&format!("warning {}", finding.code)));
    (!git_hook_said_so).then(|| {
        format!(
            "steward found this in the commit that was just made. It is easiest to mend before the next commit.\n{}",
            brief::render(&report, |_| true)
        )
    })
}
