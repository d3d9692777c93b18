//! A pending comment is a report on its way to a pull request.
//!
//! The run for a fork's pull request may not write comments. It saves the report to a file, and a
//! second, privileged run posts it. That run cannot trust the file.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::reports::review_summary::ReviewSummary;
use crate::text::byte_size;

const MAX_FILE_BYTES: u64 = 32 << 20;

/// A `CommentTarget` is a pull request as it was when it was checked.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CommentTarget {
    pub number: u64,
    /// This commit was checked.
    pub head: String,
    /// The pull request asked to be merged into this branch.
    #[serde(rename = "target")]
    pub base_branch: String,
    /// This is the repository that `head` must come from, if that is in doubt. No file can claim
    /// this.
    #[serde(skip)]
    pub head_repository: Option<String>,
}

/// A `TriggeringRun` is the run that saved a comment, as the forge describes it.
#[derive(Clone, Debug)]
pub struct TriggeringRun {
    /// The workflow ran on this commit.
    pub head: String,
    /// The commit came from this repository.
    pub head_repository: Option<String>,
}

/// A `PendingComment` is a report together with the pull request that it belongs on.
///
/// This is what `--save` writes. Another version of steward may read it, so its keys never change.
#[derive(Serialize, Deserialize)]
pub struct PendingComment {
    #[serde(flatten)]
    pub pull_request: CommentTarget,
    #[serde(rename = "digest")]
    pub summary: ReviewSummary,
}

impl PendingComment {
    /// Addresses `summary` to `pull_request`.
    pub fn new(pull_request: CommentTarget, summary: ReviewSummary) -> Self {
        Self {
            pull_request,
            summary,
        }
    }

    /// Reads the comment that `run` saved to `file`.
    ///
    /// The file holds data and not Markdown, so its author cannot get markup posted. It is tied to
    /// the commit and repository of `run`, so they can post only on their own pull request.
    pub fn load(file: &Path, run: &TriggeringRun) -> Result<Self> {
        let mut comment = read(file).with_context(|| format!("cannot read {}", file.display()))?;
        ensure!(
            comment.pull_request.head == run.head,
            "{} is not about the commit that the triggering run checked",
            file.display()
        );

        comment.summary.head = Some(run.head.clone());
        let pull_request = &mut comment.pull_request;
        pull_request
            .head_repository
            .clone_from(&run.head_repository);
        Ok(comment)
    }
}

/// A `CommentOutcome` says what posting did to the pull request's comment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommentOutcome {
    /// The pull request had no comment of steward's, and now has one.
    Created,
    /// The comment was edited in place.
    Updated,
    /// The comment already had this text.
    Unchanged,
    /// The pull request has changed since it was checked, so nothing was written.
    Outdated,
}

impl CommentOutcome {
    /// Returns the sentence that the job's log shows.
    pub fn message(self) -> &'static str {
        match self {
            Self::Created => "posted the comment",
            Self::Updated => "updated the comment",
            Self::Unchanged => "the comment is up to date",
            Self::Outdated => {
                "left the comment alone, because the pull request has changed since this run checked it"
            }
        }
    }
}

fn read(file: &Path) -> Result<PendingComment> {
    let mut bytes = Vec::new();
    File::open(file)?
        .take(MAX_FILE_BYTES)
        .read_to_end(&mut bytes)?;

    // The parser's own error is dropped, because it would quote the file.
    serde_json::from_slice(&bytes).ok().with_context(|| {
        format!(
            "it is not what `steward ci --save` writes, or is over {}",
            byte_size(MAX_FILE_BYTES)
        )
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn load(content: &str) -> Result<PendingComment> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, content).unwrap();
        let run = TriggeringRun {
            head: "abc".into(),
            head_repository: Some("stranger/app".into()),
        };
        PendingComment::load(file.path(), &run)
    }

    fn error_for(content: &str) -> String {
        format!("{:#}", load(content).err().expect("the file is refused"))
    }

    #[test]
    fn the_triggering_run_has_the_last_word_on_the_commit_and_the_repository() {
        let saved = json!({
            "version": 1, "number": 7, "head": "abc", "target": "master",
            "head_repository": "team/app", "digest": { "head": "other", "old_debt": 3 },
        });

        let comment = load(&saved.to_string()).unwrap();

        let target = comment.pull_request;
        assert_eq!(target.base_branch, "master");
        assert_eq!(target.head_repository.as_deref(), Some("stranger/app"));
        assert_eq!(comment.summary.head.as_deref(), Some("abc"));
        assert_eq!(comment.summary.pre_existing, 3);
    }

    #[test]
    fn a_file_about_another_commit_is_refused() {
        let saved = json!({ "number": 7, "head": "def", "target": "master", "digest": {} });
        assert!(error_for(&saved.to_string()).contains("not about the commit"));
    }

    #[test]
    fn other_text_is_refused_without_being_quoted() {
        let error = error_for("\"## Markdown\"");

        assert!(error.contains("not what `steward ci --save` writes"));
        assert!(!error.contains("Markdown"));
    }

    #[test]
    fn the_saved_keys_stay_as_they_were_released() {
        let target = CommentTarget {
            number: 7,
            head: "abc".into(),
            base_branch: "master".into(),
            head_repository: None,
        };
        let comment = PendingComment::new(target, ReviewSummary::default());

        insta::assert_snapshot!(serde_json::to_string_pretty(&comment).unwrap());
    }
}
