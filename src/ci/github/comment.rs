//! The one comment on a pull request.

use serde::Deserialize;

use super::client::Call;
use super::event::{Pull, User};
use super::{Client, Failure, pulls};

pub const MARKER: &str = "<!-- steward:report -->";
/// The Actions token may not ask who it is.
const ACTIONS: &str = "github-actions[bot]";

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
}

#[derive(Clone, Copy)]
pub enum Outcome {
    Created,
    Updated,
    Unchanged,
    /// The pull request has moved on from the commit that the report is of.
    Outdated,
}

pub struct Draft<'a> {
    pub number: u64,
    /// The commit that it is of.
    pub head: &'a str,
    /// The branch that it was to go to.
    pub target: &'a str,
    /// The repository that the commit must be from, if that is in doubt.
    pub source: Option<&'a str>,
    pub body: &'a str,
    /// Whom the token speaks as, where it cannot say.
    pub author: Option<&'a str>,
}

fn own_login(client: &Client) -> Result<String, Failure> {
    match client.get::<User>("/user") {
        Err(Failure::Refused(..)) => Ok(ACTIONS.into()),
        user => Ok(user?.login),
    }
}

/// Anyone can paste the marker, so a comment is ours by its author too.
pub fn post(client: &Client, draft: &Draft<'_>) -> Result<Outcome, Failure> {
    let login = draft
        .author
        .map_or_else(|| own_login(client), |author| Ok(author.into()))?;
    let is_ours = |comment: &Comment| {
        comment
            .body
            .as_ref()
            .is_some_and(|body| body.starts_with(MARKER))
            && comment
                .user
                .as_ref()
                .is_some_and(|user| user.login.eq_ignore_ascii_case(&login))
    };
    let route = format!("issues/{}/comments", draft.number);
    let mut tried = None;
    // Each try looks again, since a write whose reply was lost may have been made.
    client.retrying(|| {
        let ours = client.list(&route)?.into_iter().find(is_ours);
        if ours
            .as_ref()
            .and_then(|ours| ours.body.as_ref())
            .is_some_and(|body| body.trim_end().lines().eq(draft.body.trim_end().lines()))
        {
            return Ok(tried.unwrap_or(Outcome::Unchanged));
        }
        let Pull {
            head: now, base, ..
        } = pulls::current(client, draft.number)?;
        let is_retargeted = !base.branch.is_empty() && base.branch != draft.target;
        if now.sha != draft.head
            || is_retargeted
            || draft
                .source
                .zip(now.repository())
                .is_some_and(|(ours, its)| !ours.eq_ignore_ascii_case(its))
        {
            return Ok(Outcome::Outdated);
        }
        let (outcome, call, route) = match ours {
            Some(ours) => (
                Outcome::Updated,
                Call::Patch(draft.body),
                &format!("issues/comments/{}", ours.id),
            ),
            None => (Outcome::Created, Call::Post(draft.body), &route),
        };
        tried = Some(outcome);
        client.send(call, route).map(|()| outcome)
    })
}
