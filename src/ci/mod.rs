//! This module runs steward as a step of a CI job, for `steward ci`.
//!
//! A [`Job`] runs the checks and publishes the result, whatever the forge. It leaves to [`github`]
//! all that is GitHub's own: the event, the checkout, the runner's files and the API.

mod github;
mod job;
mod pending_comment;

pub use job::{Job, JobOptions, JobResult};
pub use pending_comment::CommentOutcome;
