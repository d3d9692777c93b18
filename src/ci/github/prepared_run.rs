//! A prepared run is a checkout together with the commits to check in it.

use super::checkout::Checkout;
use crate::checks::{build, policy};
use crate::engine::{Report, Status};
use crate::git::Repo;
use crate::scope::Scope;
use crate::scope::pull_request::{Approval, ReviewState};

/// A `PreparedRun` is all that the engine needs to check an event.
pub struct PreparedRun<'a> {
    pub scope: Scope,
    pub(super) checkout: Checkout<'a>,
    /// These say what went wrong while the scope was built, and did not stop the run.
    pub(super) early_warnings: Vec<String>,
}

impl PreparedRun<'_> {
    /// Returns the repository that is checked out.
    pub fn repo(&self) -> &Repo {
        self.checkout.repo()
    }

    /// Returns the web address of the checkout's `origin`, if it is on the workflow's server.
    pub fn origin_web_url(&self) -> Option<String> {
        self.checkout.origin_web_url()
    }

    /// Returns the warnings about the workflow. Some matter only given what `report` found.
    pub fn warnings(&self, report: &Report) -> Vec<String> {
        let mut warnings = self.early_warnings.clone();

        if has_run_build(report) && self.checkout.holds_credentials() {
            warnings.push(
                "the checkout left its token in git's settings, where a build can read it; \
                 set `persist-credentials: false`"
                    .into(),
            );
        }
        if loosens_policy(report) {
            warnings.extend(self.unread_review_warnings());
        }
        warnings
    }

    /// Returns a warning for each pull request that waits for an approval which it may already have.
    fn unread_review_warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for update in &self.scope.updates {
            if update.pr_context.approval == Approval::Held
                && let Some(pull_request) = &update.pr_context.pull_request
                && let ReviewState::Unknown(reason) = &pull_request.review
            {
                warnings.push(format!(
                    "the reviews were not read, so no approval counts: {reason}"
                ));
            }
        }
        warnings
    }
}

fn has_run_build(report: &Report) -> bool {
    report.checks.iter().any(|check| {
        check.name == build::codes::SPEC.name() && !matches!(check.status, Status::Skipped(_))
    })
}

fn loosens_policy(report: &Report) -> bool {
    let mut findings = report.findings.iter();
    findings.any(|finding| finding.code == policy::WEAKENED)
}
