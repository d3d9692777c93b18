//! A workflow is the GitHub Actions run that steward is a step of.

use anyhow::{Context, Result, bail};

use super::checkout::{Checkout, Fetching};
use super::client::{ApiAccess, Client};
use super::comment;
use super::event::Event;
use super::prepared_run::PreparedRun;
use super::runner;
use super::scope_builder;
use super::transport::FORBIDDEN;
use crate::ci::pending_comment::{CommentOutcome, CommentTarget, TriggeringRun};
use crate::reports::review_summary::ReviewSummary;

/// A `Workflow` answers all that a job asks of GitHub. It holds the token, so it is not `Debug`.
pub struct Workflow {
    event: Event,
    api: ApiAccess,
    fetching: Fetching,
}

impl Workflow {
    /// Reads the event from the runner's variables. The workflow starts offline, as for a dry run.
    pub fn from_environment() -> Result<Self> {
        let event = Event::from_environment()?;
        runner::hide_environment();
        tracing::info!("the workflow was started by a {} event", event.name);

        Ok(Self {
            event,
            api: ApiAccess::Unavailable("a dry run does not call the API".into()),
            fetching: Fetching::Forbidden,
        })
    }

    /// Allows fetching and calling the API. A missing token matters only once the API is needed.
    pub fn go_online(&mut self) {
        self.fetching = Fetching::Allowed;
        self.api = match Client::connect(&self.event) {
            Ok(client) => ApiAccess::Available(client),
            Err(error) => {
                tracing::info!("the API cannot be used: {error:#}");
                ApiAccess::Unavailable(format!("{error:#}"))
            }
        };
    }

    /// Returns the web address of the repository that the workflow belongs to.
    pub fn web_url(&self) -> Option<String> {
        let server = self.event.server_url.as_ref()?;
        Some(format!("{server}/{}", self.event.repository))
    }

    /// Returns whether the event asks for a report on the whole repository.
    pub fn asks_for_everything(&self) -> bool {
        self.event.asks_for_everything()
    }

    /// Returns why builds must not run for this event, or `None` if they may.
    pub fn reason_not_to_build(&self) -> Option<&'static str> {
        // This event gets the repository's secrets, even for a stranger's pull request.
        if self.event.name == "pull_request_target" {
            return Some("pull_request_target never runs a pull request's code");
        }
        None
    }

    /// Works out which commits the event is about, and fetches those that the checkout lacks.
    pub fn prepare(&self) -> Result<PreparedRun<'_>> {
        let checkout = Checkout::open(&self.event, self.fetching)?;
        scope_builder::build(&self.event, &self.api, checkout)
    }

    /// Writes the step's outputs, and `page` as its summary.
    pub fn write_step_results(summary: &ReviewSummary, page: &str) -> Result<()> {
        // The summary is written even if the outputs could not be.
        let outputs = runner::write_outputs(summary);
        let step_summary = runner::write_step_summary(page);
        outputs.and(step_summary)
    }

    /// Returns the pull request of the event, if it has one.
    pub fn comment_target(&self) -> Option<CommentTarget> {
        let pull = self.event.payload.pull_request.as_ref()?;
        Some(CommentTarget {
            number: pull.number,
            head: pull.head.sha.clone(),
            base_branch: pull.base.branch.clone(),
            head_repository: None,
        })
    }

    /// Returns the run whose end started this one. It fails unless the event is `workflow_run`.
    pub fn triggering_run(&self) -> Result<TriggeringRun> {
        let run = self.event.payload.workflow_run.as_ref();
        let run = run.context("--post needs a workflow_run event")?;

        let repository = run.head_repository.as_ref();
        Ok(TriggeringRun {
            head: run.head_sha.clone(),
            head_repository: repository.and_then(|repository| repository.full_name.clone()),
        })
    }

    /// Makes `body` the text of steward's one comment on the pull request.
    pub fn post_comment(
        &self,
        target: &CommentTarget,
        body: &str,
        author: Option<&str>,
    ) -> Result<CommentOutcome> {
        let client = self.api.client()?;
        client.renew_budget();

        match comment::post(client, target, body, author) {
            Ok(outcome) => Ok(outcome),
            Err(error) if error.status() == Some(FORBIDDEN) => bail!(
                "{error}; commenting needs `pull-requests: write`, which a fork's run never has"
            ),
            Err(error) => Err(error.into()),
        }
    }
}
