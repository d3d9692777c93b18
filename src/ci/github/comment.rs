//! This module keeps steward's one comment on a pull request up to date.

use serde::Deserialize;

use super::client::Client;
use super::payload::{Pull, User};
use super::pulls;
use super::transport::{ApiError, Method};
use crate::ci::pending_comment::{CommentOutcome, CommentTarget};
use crate::output::markdown::COMMENT_MARKER;

/// The token of an Actions run comments under this login.
const ACTIONS_LOGIN: &str = "github-actions[bot]";

/// Creates or edits steward's comment, so that it says `body`.
///
/// `author` is the login that the token comments as, for a token that cannot ask the API.
pub fn post(
    client: &Client,
    target: &CommentTarget,
    body: &str,
    author: Option<&str>,
) -> Result<CommentOutcome, ApiError> {
    let login = match author {
        Some(author) => author.to_owned(),
        None => fetch_own_login(client)?,
    };
    let comments_route = format!("issues/{}/comments", target.number);

    // A write whose response was lost may have been made, so each attempt reads the comments again.
    // If it then finds the right text, the outcome is that of the earlier write.
    let mut outcome = CommentOutcome::Unchanged;
    client.with_retries(|| {
        let comments: Vec<Comment> = client.list(&comments_route)?;
        let existing = comments.iter().find(|comment| comment.is_report_by(&login));
        if existing.is_some_and(|comment| comment.says(body)) {
            return Ok(outcome);
        }
        if has_changed(&pulls::fetch(client, target.number)?, target) {
            return Ok(CommentOutcome::Outdated);
        }

        if let Some(comment) = existing {
            outcome = CommentOutcome::Updated;
            let route = format!("issues/comments/{}", comment.id);
            client.send(Method::Patch(body), &route)?;
        } else {
            outcome = CommentOutcome::Created;
            client.send(Method::Post(body), &comments_route)?;
        }
        Ok(outcome)
    })
}

#[derive(Deserialize)]
struct Comment {
    id: u64,
    body: Option<String>,
    user: Option<User>,
}

impl Comment {
    /// Returns whether this is steward's report. Anyone can paste the marker, so the author counts.
    fn is_report_by(&self, login: &str) -> bool {
        let (Some(body), Some(user)) = (&self.body, &self.user) else {
            return false;
        };
        body.starts_with(COMMENT_MARKER) && user.login.eq_ignore_ascii_case(login)
    }

    /// Returns whether the comment has `text`, apart from the line endings that a server may change.
    fn says(&self, text: &str) -> bool {
        let body = self.body.as_ref();
        body.is_some_and(|body| body.trim_end().lines().eq(text.trim_end().lines()))
    }
}

fn fetch_own_login(client: &Client) -> Result<String, ApiError> {
    match client.get::<User>("/user") {
        Ok(user) => Ok(user.login),
        // The token of an Actions run may not ask who it is.
        Err(ApiError::Refused { .. }) => Ok(ACTIONS_LOGIN.to_owned()),
        Err(error) => Err(error),
    }
}

/// Returns whether the `current` pull request is no longer the one that was `checked`.
fn has_changed(current: &Pull, checked: &CommentTarget) -> bool {
    let base = &current.base.branch;
    let is_retargeted = !base.is_empty() && *base != checked.base_branch;

    let is_from_elsewhere = match (&checked.head_repository, current.head.repository()) {
        (Some(expected), Some(actual)) => !expected.eq_ignore_ascii_case(actual),
        _ => false,
    };
    current.head.sha != checked.head || is_retargeted || is_from_elsewhere
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use serde_json::{Value, json};

    use super::super::fake_api::FakeApi;
    use super::*;

    const LIST: &str = "GET issues/7/comments";
    const CREATE: &str = "POST issues/7/comments";
    const BODY: &str = "<!-- steward:report -->\nAll is well.\n";

    fn target() -> CommentTarget {
        CommentTarget {
            number: 7,
            head: "abc".into(),
            base_branch: "master".into(),
            head_repository: Some("team/app".into()),
        }
    }

    fn pull(head: &str, base: &str, repository: &str) -> Value {
        json!({ "head": { "sha": head, "repo": { "full_name": repository } }, "base": { "ref": base } })
    }

    fn comment(id: u64, login: &str, body: &str) -> Value {
        json!({ "id": id, "body": body, "user": { "login": login } })
    }

    /// Queues the answers to what one attempt reads before it writes.
    fn expect_attempt(api: &FakeApi, comments: &[Value]) {
        api.answer(LIST, &json!(comments));
        api.answer("GET pulls/7", &pull("abc", "master", "team/app"));
    }

    fn post_to(api: &FakeApi) -> Result<CommentOutcome, ApiError> {
        post(&api.client(), &target(), BODY, None)
    }

    #[test]
    fn only_a_comment_of_ours_that_starts_with_the_marker_is_edited() {
        for (token_owner, author, login) in [
            (None, None, ACTIONS_LOGIN),
            (Some("robot"), None, "robot"),
            (None, Some("app[bot]"), "App[bot]"),
        ] {
            let api = FakeApi::default();
            if let Some(owner) = token_owner {
                api.answer("GET /user", &json!({ "login": owner }));
            }
            let comments = [
                comment(0, "stranger", COMMENT_MARKER),
                json!({ "id": 1, "body": COMMENT_MARKER, "user": null }),
                comment(2, login, &format!("> {COMMENT_MARKER}")),
                comment(3, login, COMMENT_MARKER),
            ];
            expect_attempt(&api, &comments);
            api.answer("PATCH issues/comments/3", &json!({}));

            let outcome = post(&api.client(), &target(), BODY, author);

            assert_eq!(outcome, Ok(CommentOutcome::Updated));
            assert_eq!(api.writes(), ["PATCH issues/comments/3"]);
        }
    }

    #[test]
    fn other_line_endings_are_no_reason_to_edit() {
        let api = FakeApi::default();
        let stored = BODY.trim_end().replace('\n', "\r\n");
        expect_attempt(&api, &[comment(0, ACTIONS_LOGIN, &stored)]);

        assert_eq!(post_to(&api), Ok(CommentOutcome::Unchanged));
        assert!(api.writes().is_empty());
    }

    #[test]
    fn a_pull_request_that_has_changed_is_left_alone() {
        for current in [
            pull("def", "master", "team/app"),
            pull("abc", "other", "team/app"),
            pull("abc", "master", "other/app"),
        ] {
            let api = FakeApi::default();
            api.answer(LIST, &json!([]));
            api.answer("GET pulls/7", &current);

            assert_eq!(post_to(&api), Ok(CommentOutcome::Outdated), "{current}");
            assert!(api.writes().is_empty());
        }
    }

    #[test]
    fn a_write_whose_response_was_lost_is_not_repeated() {
        let api = FakeApi::default();
        api.fail(LIST, 500);
        expect_attempt(&api, &[]);
        api.queue(CREATE, Err(ApiError::Transient("closed".into())));
        expect_attempt(&api, &[comment(0, ACTIONS_LOGIN, BODY)]);

        assert_eq!(post_to(&api), Ok(CommentOutcome::Created));
        assert_eq!(api.writes(), [CREATE]);
    }

    #[test]
    fn a_write_that_was_not_made_is_repeated() {
        for error in [
            ApiError::Transient("status 502".into()),
            ApiError::RateLimited(Duration::from_secs(1)),
        ] {
            let api = FakeApi::default();
            api.fail(LIST, 500);
            expect_attempt(&api, &[]);
            api.queue(CREATE, Err(error));
            expect_attempt(&api, &[]);
            api.answer(CREATE, &json!({}));

            assert_eq!(post_to(&api), Ok(CommentOutcome::Created));
            assert_eq!(api.writes(), [CREATE, CREATE]);
        }
    }

    #[test]
    fn a_silent_server_is_not_asked_twice() {
        let api = FakeApi::default();
        expect_attempt(&api, &[]);
        api.queue(CREATE, Err(ApiError::TimedOut));
        expect_attempt(&api, &[]);

        let error = post_to(&api).unwrap_err();

        assert!(error.to_string().contains("did not answer in time"));
        assert_eq!(api.writes(), [CREATE]);
    }

    #[test]
    fn nothing_is_written_if_the_comments_cannot_be_read() {
        let api = FakeApi::default();
        for _ in 0..9 {
            api.fail(LIST, 503);
        }

        let error = post_to(&api).unwrap_err();

        assert!(error.to_string().contains("status 503"));
        assert!(api.writes().is_empty());
        assert_eq!(api.pauses().len(), 2);
    }
}
