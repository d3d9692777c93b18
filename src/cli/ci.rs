//! This module is the `steward ci` command.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::print::{self, OutputFormat};
use crate::ci::{CommentOutcome, Job, JobOptions, JobResult};
use crate::engine::{Report, Verdict};
use crate::output::{self, annotations, json};
use crate::text::printable;

/// These are the arguments of `steward ci`.
#[derive(clap::Args)]
pub struct Args {
    /// Print the comment, and do not call the API, fetch or write any file
    #[arg(long)]
    dry_run: bool,

    /// Do not comment on the pull request
    #[arg(long)]
    no_comment: bool,

    /// The login that the token comments as, if the token is a GitHub App's
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,

    /// Also write the findings to FILE as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,

    /// Also save the comment to FILE, so that a workflow with write access can --post it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Post the comment that --save wrote, and run no checks. This needs a workflow_run event
    #[arg(
        long,
        value_name = "FILE",
        conflicts_with_all = ["no_comment", "sarif", "save", "only", "skip", "strict"]
    )]
    post: Option<PathBuf>,

    /// Run only these checks or codes, separated by commas
    #[arg(long, value_name = "LIST")]
    only: Vec<String>,

    /// Leave out these checks or codes, separated by commas
    #[arg(long, value_name = "LIST")]
    skip: Vec<String>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

/// Runs `steward ci`.
pub fn run(args: &Args) -> Result<Verdict> {
    let mut job = Job::start(JobOptions {
        only: &args.only,
        skip: &args.skip,
        strict: args.strict,
        dry_run: args.dry_run,
        author: args.author.as_deref(),
    })?;

    match &args.post {
        Some(file) => post_saved_comment(args, &mut job, file),
        None => check(args, &mut job),
    }
}

fn check(args: &Args, job: &mut Job<'_>) -> Result<Verdict> {
    let result = job.check();
    let verdict = result.summary.verdict();
    print::to_stdout(&render_result(args, job, &result));
    if args.dry_run {
        return Ok(verdict);
    }

    job.write_job_summary(&result.summary);
    let comment = job.prepare_comment(&result.summary);
    if !args.no_comment
        && let Some(comment) = &comment
    {
        print_comment_outcome(job.post_comment(comment));
    }
    print_annotations(args, job, result.report.as_ref(), result.fatal_errors());

    if let Some(file) = &args.sarif {
        result.write_sarif(file)?;
    }
    if let (Some(file), Some(comment)) = (&args.save, &comment) {
        Job::save_comment(comment, file)?;
    }
    Ok(verdict)
}

/// Posts what another workflow saved. That one gave the verdict, so only a bad file fails this one.
fn post_saved_comment(args: &Args, job: &mut Job<'_>, file: &Path) -> Result<Verdict> {
    let comment = job.load_comment(file)?;

    if args.dry_run {
        print::to_stdout(&job.render_comment(&comment.summary));
    } else {
        print_comment_outcome(job.post_comment(&comment));
        print_annotations(args, job, None, &[]);
    }
    Ok(Verdict::Pass)
}

fn render_result(args: &Args, job: &Job<'_>, result: &JobResult) -> String {
    if args.dry_run && args.format == OutputFormat::Text {
        return job.render_comment(&result.summary);
    }

    let error = result.fatal_errors().concat();
    match (&result.report, args.format) {
        (Some(report), OutputFormat::Text) => output::text::render(report),
        (Some(report), OutputFormat::Json) => json::render(report, None),
        (None, OutputFormat::Text) => format!("steward: error: {}\n", printable(&error)),
        (None, OutputFormat::Json) => json::render_error(&error),
    }
}

fn print_comment_outcome(outcome: Option<CommentOutcome>) {
    if let Some(outcome) = outcome {
        print::to_stderr(&format!("steward: {}\n", outcome.message()));
    }
}

fn print_annotations(args: &Args, job: &Job<'_>, report: Option<&Report>, errors: &[String]) {
    let warnings = job.warnings();
    if args.format == OutputFormat::Text {
        print::to_stdout_verbatim(&annotations::render(report, errors, &warnings));
        return;
    }

    // Annotations go to standard output, where they would break the JSON.
    for warning in &warnings {
        print::to_stderr(&format!("steward: warning: {}\n", printable(warning)));
    }
}
