//! The GitHub Actions workflow that `init` writes on request.

use anyhow::Result;

use super::InstallSummary;
use super::starter::list;
use crate::checks;
use crate::config::{self, FILE, Policy, Reading};
use crate::engine::fixes;
use crate::finding::Fix;
use crate::fs::path::RepoPath;
use crate::fs::plan::Plan;
use crate::git::Repo;
use crate::scope::short_name;

const PATH: &str = ".github/workflows/steward.yml";
const TEMPLATE: &str = include_str!("../../templates/workflows/steward.yml");
/// What the template has in place of the action's address.
pub const UNKNOWN_ACTION: &str = "OWNER/steward@REF";

pub fn action(typed: &str) -> Result<String, String> {
    let is_plain = typed
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "/-_.@".contains(c));
    let is_whole = typed
        .split_once('@')
        .is_some_and(|(name, version)| name.contains('/') && !version.is_empty());
    if is_plain && is_whole {
        Ok(typed.into())
    } else {
        Err(format!("give the action as {UNKNOWN_ACTION}"))
    }
}

/// The branches whose pushes are checked: the policy's two, or else the one that `origin` starts on.
fn trunks(repo: &Repo, plan: &Plan) -> Result<Vec<String>> {
    let drafted = plan
        .text_of(&repo.require_root()?.join(FILE))
        .map(|text| config::parse(&text, checks::catalog()))
        .transpose()?;
    let config = drafted.map_or_else(
        || Policy::on_disk(repo, checks::catalog(), Reading::Strict).map(|policy| policy.config),
        Ok,
    )?;
    if let Some(rules) = config.branch {
        return Ok(vec![rules.work, rules.release]);
    }
    let exists = |name: &&str| {
        ["refs/heads", "refs/remotes/origin"]
            .iter()
            .any(|folder| repo.find_ref(&format!("{folder}/{name}")).is_some())
    };
    let usual: Vec<_> = config
        .protected_branches()
        .into_iter()
        .filter(exists)
        .map(str::to_owned)
        .collect();
    Ok(if usual.is_empty() {
        vec![short_name(&repo.head_branch().unwrap_or("main".into())).into()]
    } else {
        usual
    })
}

pub fn write(
    repo: &Repo,
    action: &str,
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    let root = repo.require_root()?;
    if root.join(PATH).symlink_metadata().is_ok() {
        account.notes.push(format!("kept the {PATH} that is there"));
        return Ok(());
    }
    let after = TEMPLATE
        .replace("[main]", &list(trunks(repo, plan)?).to_string())
        .replace(UNKNOWN_ACTION, action);
    account.notes.push(format!(
        "{PATH} checks pull requests; make its `steward` job a required check"
    ));
    let unfinished = format!(
        "in {PATH}, put the repository and commit or tag that you take steward from in place of {action}"
    );
    account
        .warnings
        .extend((action == UNKNOWN_ACTION).then_some(unfinished));
    account.warnings.extend(fixes::plan(
        root,
        &[Fix::File {
            path: RepoPath::new(PATH),
            before: None,
            after: Some(after),
        }],
        plan,
    )?);
    Ok(())
}
