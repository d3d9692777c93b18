//! A report on its way to a pull request, perhaps through a file that a fork's run wrote.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::ci::github::comment::{self, Draft, Outcome};
use crate::ci::github::event::{Pull, WorkflowRun};
use crate::ci::github::{Client, Failure};
use crate::output::markdown::{self, Room};
use crate::output::summary::ReviewSummary;

const LARGEST_FILE: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
pub struct PendingComment {
    number: u64,
    head: String,
    target: String,
    /// The repository that the head must be in.
    #[serde(skip)]
    source: Option<String>,
    digest: ReviewSummary,
}

impl PendingComment {
    pub fn new(pull: &Pull, digest: ReviewSummary) -> Self {
        Self {
            number: pull.number,
            head: pull.head.sha.clone(),
            target: pull.base.branch.clone(),
            source: None,
            digest,
        }
    }

    /// The file is data and not Markdown, so whoever wrote it gets no markup posted, and only on their own pull request.
    pub fn open(file: &Path, run: &WorkflowRun) -> Result<Self> {
        let read = || {
            let mut bytes = Vec::new();
            std::fs::File::open(file)?
                .take(LARGEST_FILE)
                .read_to_end(&mut bytes)?;
            // A parser's complaint would quote the file.
            serde_json::from_slice::<Self>(&bytes)
                .ok()
                .context("it is not what `steward ci --save` writes, or is over 32 MiB")
        };
        let parcel = read().with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            parcel.head == run.head_sha,
            "{} is not of the commit that the triggering run checked",
            file.display()
        );
        let source = run
            .head_repository
            .as_ref()
            .and_then(|repository| repository.full_name.clone());
        Ok(Self {
            source,
            digest: ReviewSummary {
                head: Some(parcel.head.clone()),
                ..parcel.digest
            },
            ..parcel
        })
    }

    pub fn body(&self, site: Option<&str>) -> String {
        markdown::render(&self.digest, site, Room::COMMENT)
    }
}

/// Says what was done, or why nothing was.
pub fn post(
    client: Result<&Client, &str>,
    parcel: &PendingComment,
    site: Option<&str>,
    author: Option<&str>,
) -> Result<&'static str, String> {
    let client = client?;
    client.renew();
    let draft = Draft {
        number: parcel.number,
        head: &parcel.head,
        target: &parcel.target,
        source: parcel.source.as_deref(),
        body: &parcel.body(site),
        author,
    };
    match comment::post(client, &draft) {
        Ok(Outcome::Created) => Ok("posted the comment"),
        Ok(Outcome::Updated) => Ok("updated the comment"),
        Ok(Outcome::Unchanged) => Ok("the comment is up to date"),
        Ok(Outcome::Outdated) => Ok(
            "left the comment alone, as the pull request has moved on from what this run checked",
        ),
        Err(failure @ Failure::Refused(403, _)) => Err(format!(
            "{failure}; commenting needs `pull-requests: write`, which a fork's run never has"
        )),
        Err(failure) => Err(failure.to_string()),
    }
}
