//! `steward ci`.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::print::{self, Format};
use crate::ci::github::Client;
use crate::ci::github::event::Event;
use crate::ci::posting::{self, PendingComment};
use crate::ci::{self, Checkout, Door, runner};
use crate::engine::{self, Options, Report, Verdict};
use crate::output::markdown::{self, Room};
use crate::output::summary::ReviewSummary;
use crate::output::{annotations, json, sarif, text};
use crate::secrets::Redactor;

#[derive(clap::Args)]
pub struct Args {
    /// Print the comment, and neither call the API, fetch nor write a file
    #[arg(long)]
    dry_run: bool,

    /// Do not comment on the pull request
    #[arg(long)]
    no_comment: bool,

    /// Whom the token comments as, if it is a GitHub App's
    #[arg(long, value_name = "LOGIN")]
    author: Option<String>,

    /// Also write the findings to FILE as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,

    /// Also save the comment to FILE, for --post in a workflow that may write
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// On workflow_run: check nothing, and post the comment that --save wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["no_comment", "sarif", "save", "only", "skip", "strict"])]
    post: Option<PathBuf>,

    /// Run only these checks or codes, separated by commas
    #[arg(long, value_name = "LIST")]
    only: Vec<String>,

    /// Leave out these checks or codes
    #[arg(long, value_name = "LIST")]
    skip: Vec<String>,

    /// Fail on warnings too
    #[arg(long)]
    strict: bool,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

struct Step<'a> {
    args: &'a Args,
    event: &'a Event,
    /// Or why there is none.
    client: Result<Client, String>,
    redactor: Redactor,
    site: Option<String>,
    warnings: Vec<String>,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let event = Event::from_environment()?;
    runner::hide_environment();
    let client = if args.dry_run {
        Err("a dry run calls nothing".into())
    } else {
        Client::new(&event).map_err(|error| format!("{error:#}"))
    };
    let redactor = Redactor::new(Vec::new(), Redactor::from_environment());
    let site = event
        .server
        .as_ref()
        .map(|server| format!("{server}/{}", event.repository));
    let mut step = Step {
        args,
        event: &event,
        client,
        redactor,
        site,
        warnings: Vec::new(),
    };
    match &args.post {
        Some(file) => step.relay(file),
        None => step.check(),
    }
}

impl Step<'_> {
    fn run_checks(&mut self) -> Result<(Report, ReviewSummary)> {
        let (args, event) = (self.args, self.event);
        let checkout = Checkout::open(event, !args.dry_run)?;
        let mut door = Door {
            event,
            client: self.client.as_ref().map_err(String::as_str),
            checkout,
            warnings: Vec::new(),
        };
        let scope = door.scope()?;
        let mut options = Options::choosing(&args.only, &args.skip);
        (
            options.all,
            options.strict,
            options.trusted,
            options.is_public,
        ) = (ci::is_full_scan(event), args.strict, true, true);
        if event.name == "pull_request_target" {
            options = options.skipping_because(
                "build",
                "pull_request_target never runs a pull request's code",
            );
        }
        let report = engine::check(&door.checkout.repo, &scope, &options)?;
        self.warnings = door.closing_warnings(&scope, &report);
        if options.all {
            // A report over many repositories runs in one of them.
            self.site = door.checkout.site().or(self.site.take());
        }
        let digest = ReviewSummary::new(&door.checkout.repo, &scope, &options, &report);
        Ok((report, digest))
    }

    fn check(&mut self) -> Result<Verdict> {
        let (args, pull) = (self.args, self.event.payload.pull_request.as_ref());
        // A run that cannot check says so everywhere too, or an earlier pass would stand.
        let (report, digest) = match self.run_checks() {
            Ok((report, digest)) => (Some(report), digest),
            Err(error) => (
                None,
                ReviewSummary::of_failure(
                    self.redactor.redact(&format!("{error:#}")),
                    pull.map(|pull| pull.head.sha.clone()),
                ),
            ),
        };
        let faults = if report.is_some() {
            Vec::new()
        } else {
            digest.gaps.clone()
        };
        let verdict = digest.verdict();
        print::to_stdout(&match (&report, args.format) {
            (Some(report), Format::Json) => json::render(report, None),
            (None, Format::Json) => json::render_error(&faults.concat()),
            _ if args.dry_run => markdown::render(&digest, self.site.as_deref(), Room::COMMENT),
            (Some(report), Format::Text) => text::render(report),
            (None, Format::Text) => format!(
                "steward: error: {}\n",
                crate::text::printable(&faults.concat())
            ),
        });
        if args.dry_run {
            return Ok(verdict);
        }
        let summary = markdown::render(&digest, self.site.as_deref(), Room::SUMMARY);
        self.warnings.extend(
            runner::tell(&digest, &summary)
                .err()
                .map(|error| format!("{error:#}")),
        );
        let parcel = pull.map(|pull| PendingComment::new(pull, digest));
        if let Some(parcel) = parcel.as_ref().filter(|_| !args.no_comment) {
            self.comment(parcel);
        }
        self.annotate(report.as_ref(), &faults);
        let sarif = args
            .sarif
            .as_ref()
            .map(|file| (file, sarif::render(report.as_ref(), &faults)));
        let saved = args.save.as_ref().zip(parcel.as_ref().map(json::versioned));
        sarif
            .into_iter()
            .chain(saved)
            .try_for_each(|(file, content)| runner::write(file, &content))?;
        Ok(verdict)
    }

    /// The verdict was the other workflow's to give, so only a file that cannot be trusted fails this one.
    fn relay(&mut self, file: &std::path::Path) -> Result<Verdict> {
        let run = self
            .event
            .payload
            .workflow_run
            .as_ref()
            .context("--post needs a workflow_run event")?;
        let parcel = PendingComment::open(file, run)?;
        if self.args.dry_run {
            print::to_stdout(&parcel.body(self.site.as_deref()));
        } else {
            self.comment(&parcel);
            self.annotate(None, &[]);
        }
        Ok(Verdict::Pass)
    }

    fn comment(&mut self, parcel: &PendingComment) {
        let client = self.client.as_ref().map_err(String::as_str);
        match posting::post(
            client,
            parcel,
            self.site.as_deref(),
            self.args.author.as_deref(),
        ) {
            Ok(done) => print::to_stderr(&format!("steward: {done}\n")),
            Err(why) => self.warnings.push(format!(
                "the comment was not posted, and the report is in the job's summary: {why}"
            )),
        }
    }

    fn annotate(&self, report: Option<&Report>, faults: &[String]) {
        let warnings: Vec<_> = self
            .warnings
            .iter()
            .map(|warning| self.redactor.redact(warning))
            .collect();
        if self.args.format == Format::Text {
            print::to_runner(&annotations::render(report, faults, &warnings));
        } else {
            warnings.iter().for_each(|warning| {
                print::to_stderr(&format!(
                    "steward: warning: {}\n",
                    crate::text::printable(warning)
                ))
            });
        }
    }
}
