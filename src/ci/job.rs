//! A job is one run of `steward ci`. It runs the checks, and then publishes the result.

use std::path::Path;

use anyhow::{Error, Result};

use super::github::Workflow;
use super::pending_comment::{CommentOutcome, PendingComment};
use crate::checks::build;
use crate::engine::{self, Options, Report};
use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::output::markdown::{self, SizeLimit};
use crate::output::{json, sarif};
use crate::reports::review;
use crate::reports::review_summary::{CarriedSecrets, ReviewSummary};
use crate::secrets::Redactor;

/// `JobOptions` holds what the workflow asked for on the command line.
#[derive(Clone, Copy, Debug)]
pub struct JobOptions<'a> {
    /// `--only` gave these lists of checks and codes.
    pub only: &'a [String],
    /// `--skip` gave these lists of checks and codes.
    pub skip: &'a [String],
    /// This says whether warnings fail the job.
    pub strict: bool,
    /// In a dry run, the job must neither fetch nor call the API.
    pub dry_run: bool,
    /// The token is taken to comment under this login, if the API cannot tell.
    pub author: Option<&'a str>,
}

/// A `JobResult` is what the checks found, or why they could not run.
pub struct JobResult {
    /// This is the engine's report. It is `None` if the checks could not start.
    pub report: Option<Report>,
    /// The comment and the job's summary show this.
    pub summary: ReviewSummary,
}

impl JobResult {
    /// Returns the errors that kept the checks from starting. They are already redacted.
    pub fn fatal_errors(&self) -> &[String] {
        match self.report {
            Some(_) => &[],
            None => &self.summary.gaps,
        }
    }

    /// Writes the findings to `file` as SARIF.
    pub fn write_sarif(&self, file: &Path) -> Result<()> {
        let content = sarif::render(self.report.as_ref(), self.fatal_errors());
        write_file(file, &content)
    }
}

/// A `Job` is one run of `steward ci`.
///
/// Trouble with publishing never changes the verdict, so it is collected as warnings.
pub struct Job<'a> {
    options: JobOptions<'a>,
    workflow: Workflow,
    redactor: Redactor,
    /// This is the repository's address on the web, which the links in the comment start with.
    web_url: Option<String>,
    warnings: Vec<String>,
}

impl<'a> Job<'a> {
    /// Reads the event that started the job. It fails outside CI.
    pub fn start(options: JobOptions<'a>) -> Result<Self> {
        let mut workflow = Workflow::from_environment()?;
        if !options.dry_run {
            workflow.go_online();
        }

        Ok(Self {
            options,
            redactor: Redactor::new(Vec::new(), Redactor::secrets_in_environment()),
            web_url: workflow.web_url(),
            workflow,
            warnings: Vec::new(),
        })
    }

    /// Runs the checks on what the event names.
    ///
    /// A run that cannot start has a result too. It must be published like any other, or the
    /// comment of an earlier run would still say that the pull request passed.
    pub fn check(&mut self) -> JobResult {
        match self.run_checks() {
            Ok(result) => result,
            Err(error) => self.failure(&error),
        }
    }

    /// Returns the text of the pull request comment for `summary`.
    pub fn render_comment(&self, summary: &ReviewSummary) -> String {
        markdown::render(summary, self.web_url.as_deref(), SizeLimit::COMMENT)
    }

    /// Hands the verdict and the job's summary page to the runner.
    pub fn write_job_summary(&mut self, summary: &ReviewSummary) {
        let page = markdown::render(summary, self.web_url.as_deref(), SizeLimit::SUMMARY);
        if let Err(error) = Workflow::write_step_results(summary, &page) {
            self.warnings.push(format!("{error:#}"));
        }
    }

    /// Returns the comment for the event's pull request, or `None` if the event has none.
    pub fn prepare_comment(&self, summary: &ReviewSummary) -> Option<PendingComment> {
        let pull_request = self.workflow.comment_target()?;
        Some(PendingComment::new(pull_request, summary.clone()))
    }

    /// Saves `comment` to `file`, so that a job that may write can post it.
    pub fn save_comment(comment: &PendingComment, file: &Path) -> Result<()> {
        write_file(file, &json::versioned(comment))
    }

    /// Reads the comment that the run which triggered this one saved to `file`.
    pub fn load_comment(&self, file: &Path) -> Result<PendingComment> {
        PendingComment::load(file, &self.workflow.triggering_run()?)
    }

    /// Posts `comment`, and returns what was done. On failure it adds a warning and returns `None`.
    pub fn post_comment(&mut self, comment: &PendingComment) -> Option<CommentOutcome> {
        let body = self.render_comment(&comment.summary);
        let posted = self
            .workflow
            .post_comment(&comment.pull_request, &body, self.options.author);

        match posted {
            Ok(outcome) => Some(outcome),
            Err(error) => {
                self.warnings.push(format!(
                    "the comment was not posted, and the report is in the job's summary: {error}"
                ));
                None
            }
        }
    }

    /// Returns, redacted, what has gone wrong so far without stopping the job.
    pub fn warnings(&self) -> Vec<String> {
        let redact = |warning: &String| self.redactor.redact(warning);
        self.warnings.iter().map(redact).collect()
    }

    fn run_checks(&mut self) -> Result<JobResult> {
        let prepared = self.workflow.prepare()?;
        let options = self.engine_options();
        let report = engine::check(prepared.repo(), &prepared.scope, &options)?;

        self.warnings = prepared.warnings(&report);

        // One workflow may scan many repositories, so link to the one that is checked out.
        if options.all
            && let Some(web_url) = prepared.origin_web_url()
        {
            self.web_url = Some(web_url);
        }

        let summary = review::summarize(prepared.repo(), &prepared.scope, &options, &report);
        // The checks passed these commits over, so the log would not tell of them.
        self.warnings
            .extend(summary.carried.as_ref().and_then(CarriedSecrets::warning));

        Ok(JobResult {
            report: Some(report),
            summary,
        })
    }

    fn engine_options(&self) -> Options {
        let mut options = Options::from_flags(self.options.only, self.options.skip);
        options.all = self.workflow.asks_for_everything();
        options.strict = self.options.strict;
        options.trusted = true;
        options.is_public = true;

        match self.workflow.reason_not_to_build() {
            Some(reason) => options.skipping_check(&build::codes::SPEC, reason),
            None => options,
        }
    }

    fn failure(&self, error: &Error) -> JobResult {
        let reason = self.redactor.redact(&format!("{error:#}"));
        let head = self.workflow.comment_target().map(|target| target.head);
        JobResult {
            report: None,
            summary: ReviewSummary::incomplete(reason, head),
        }
    }
}

fn write_file(file: &Path, content: &str) -> Result<()> {
    let mut plan = Plan::default();
    plan.set(
        &std::path::absolute(file)?,
        FileState::file(content, PLAIN_MODE),
    )?;
    plan.apply()
}
