//! Pull requests, and who stands behind them.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;

use super::event::{Label, Pull, User};
use super::{Client, Failure};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Review {
    user: Option<User>,
    state: String,
    commit_id: Option<String>,
    author_association: Option<String>,
    /// Gitea keeps the state of a dismissed review.
    dismissed: bool,
    /// Gitea's word for a review by someone with write access.
    official: bool,
}

pub fn current(client: &Client, number: u64) -> Result<Pull, Failure> {
    client.get(&format!("pulls/{number}"))
}

/// None where the server will not say.
fn can_write(client: &Client, login: &str) -> Result<Option<bool>, Failure> {
    #[derive(Deserialize)]
    struct Access {
        permission: String,
    }
    const UNSAFE: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    match client.get::<Access>(&format!(
        "collaborators/{}/permission",
        utf8_percent_encode(login, UNSAFE)
    )) {
        Ok(access) => Ok(Some(
            ["write", "maintain", "admin", "owner"].contains(&&*access.permission),
        )),
        Err(failure) if failure.is_unavailable() => Ok(None),
        Err(failure) => Err(failure),
    }
}

/// Someone with write access whose last word on the pull request approves its head.
pub fn approver(client: &Client, pull: &Pull) -> Result<Option<String>, Failure> {
    let reviews: Vec<Review> = client.list(&format!("pulls/{}/reviews", pull.number))?;
    let verdicts = reviews
        .iter()
        .filter(|review| !["COMMENTED", "COMMENT", "PENDING"].contains(&&*review.state));
    let latest: BTreeMap<_, _> = verdicts
        .filter_map(|review| Some((&review.user.as_ref()?.login, review)))
        .collect();
    for (login, review) in latest {
        let is_current = review.state == "APPROVED"
            && !review.dismissed
            && review.commit_id.as_ref() == Some(&pull.head.sha);
        let is_author = pull
            .user
            .as_ref()
            .is_some_and(|author| author.login == *login);
        let is_insider = review.official
            || matches!(
                review.author_association.as_deref(),
                Some("OWNER" | "MEMBER" | "COLLABORATOR")
            );
        if is_current && !is_author && can_write(client, login)?.unwrap_or(is_insider) {
            return Ok(Some(login.clone()));
        }
    }
    Ok(None)
}

/// Who set `label`, if that is known to be someone who may only triage.
pub fn unentitled_labeller(
    client: &Client,
    number: u64,
    label: &str,
) -> Result<Option<String>, Failure> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Happening {
        event: String,
        actor: Option<User>,
        label: Option<Label>,
    }
    let happenings: Vec<Happening> = match client.list(&format!("issues/{number}/events")) {
        Err(failure) if failure.is_unavailable() => Vec::new(),
        listed => listed?,
    };
    let sets_it = |one: &Happening| {
        one.event == "labeled"
            && one
                .label
                .as_ref()
                .is_some_and(|set| set.name.eq_ignore_ascii_case(label))
    };
    let Some(User { login }) = happenings
        .into_iter()
        .rfind(sets_it)
        .and_then(|one| one.actor)
    else {
        return Ok(None);
    };
    Ok((can_write(client, &login)? == Some(false)).then_some(login))
}

/// The pull request whose merge into `branch` made `commit` its tip.
pub fn merged_as(client: &Client, commit: &str, branch: &str) -> Result<Option<Pull>, Failure> {
    let tied = client
        .list(&format!("commits/{commit}/pulls"))
        .or_else(|failure| match failure {
            // Gitea has one for each commit.
            Failure::Refused(404, _) => client
                .get(&format!("commits/{commit}/pull"))
                .map(|pull| vec![pull]),
            other => Err(other),
        });
    let is_it = |pull: &Pull| {
        pull.merged_at.is_some()
            && pull.base.branch == branch
            && pull.merge_commit_sha.as_deref() == Some(commit)
    };
    match tied {
        Err(Failure::Refused(404, _)) => Ok(None),
        tied => Ok(tied?.into_iter().find(is_it)),
    }
}
