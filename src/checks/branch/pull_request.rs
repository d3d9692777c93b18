//! Whether the release branch may take a pull request.

use anyhow::{Result, bail};

use super::codes;
use super::sources;
use crate::config::{BranchRules, Config};
use crate::finding::Finding;
use crate::git::short;
use crate::scope::pull_request::{PullRequest, Review};

pub fn check(
    config: &Config,
    rules: &BranchRules,
    pull_request: &PullRequest,
    is_merged: bool,
) -> Result<Vec<Finding>> {
    let (BranchRules { work, release, .. }, PullRequest { number, source, .. }) =
        (rules, pull_request);
    let finding = |code, message, [open, merged]: [String; 2]| {
        let help = if is_merged { merged } else { open };
        Finding::new(code, number.to_string().as_bytes(), message, help)
    };
    let name = if is_merged {
        format!("pull request {number}")
    } else {
        "this pull request".into()
    };
    let is_source =
        !pull_request.is_from_fork && (source == work || sources::is_hotfix(rules, source));
    if !is_source && !config.names_bot(&pull_request.author) {
        let whose = if pull_request.is_from_fork {
            "a fork's "
        } else {
            ""
        };
        let message = format!(
            "{name} is from {whose}`{source}`, and `{release}` takes only this repository's `{work}`"
        );
        let helps = [
            format!("change its base to `{work}`"),
            format!("merge `{release}` into `{work}`, so that the next promotion has it"),
        ];
        return Ok(vec![finding(codes::DIRECT, message, helps)]);
    }
    match &pull_request.review {
        Review::Unknown(why) if rules.review => bail!("the reviews of {name} were not read: {why}"),
        Review::Lacking if rules.review => {
            let message = format!(
                "nobody with write access has approved {}, the head of {name}",
                short(pull_request.head)
            );
            let helps = [
                "ask for a review; an approval of an earlier commit does not count",
                "have it reviewed now, and revert what the review rejects",
            ];
            Ok(vec![finding(
                codes::UNREVIEWED,
                message,
                helps.map(str::to_owned),
            )])
        }
        _ => Ok(Vec::new()),
    }
}
