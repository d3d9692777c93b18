//! This module adds to a summary what a pull request brings to the release branch.

use std::collections::HashSet;

use super::{carried, shipment};
use crate::engine::{Options, Report};
use crate::git::{Oid, Repo};
use crate::reports::review_summary::{CarriedSecrets, ReviewSummary, Shipment};
use crate::scope::Update;

/// For a pull request to the release branch, adds what it brings from the work branch.
pub fn add_release(
    summary: &mut ReviewSummary,
    repo: &Repo,
    update: &Update,
    options: &Options,
    report: &Report,
) {
    let context = &update.pr_context;
    let (Some(pull_request), Some(target)) = (&context.pull_request, update.branch()) else {
        return;
    };
    let rules = update.config().promotion();
    if !context.is_promotion && rules.is_none_or(|rules| rules.release != target) {
        return;
    }

    let redactor = &report.redactor;
    let is_squashed = rules.is_some_and(|rules| rules.squash);
    let commits = match shipment::commits(repo, update, is_squashed) {
        Ok(commits) => commits,
        Err(error) => {
            summary.carried = Some(CarriedSecrets {
                to: redactor.redact(target),
                gap: Some(redactor.redact(&format!("{error:#}"))),
                ..CarriedSecrets::default()
            });
            return;
        }
    };

    // A hotfix that was cut from the work branch brings commits along that no check reads either.
    let checked: HashSet<Oid> = update.commits.iter().map(|commit| commit.id).collect();
    let mut unchecked: Vec<Oid> = commits.iter().map(|commit| commit.id).collect();
    unchecked.retain(|id| !checked.contains(id));
    let mut search_redactor = None;
    if !unchecked.is_empty() {
        let (carried, knowing) =
            carried::search(repo, update, &unchecked, target, options, redactor);
        summary.carried = Some(carried);
        search_redactor = knowing;
    }

    // The count would call the same secrets old, and harmless.
    if summary
        .carried
        .as_ref()
        .is_some_and(|carried| carried.count > 0)
    {
        summary.pre_existing = 0;
    }

    if context.is_promotion {
        let mut promotion = Shipment {
            from: redactor.redact(&pull_request.source),
            to: redactor.redact(target),
            lines: Vec::new(),
        };
        // A subject may quote a secret that only these commits have.
        let redactor = search_redactor.as_ref().unwrap_or(redactor);
        match shipment::describe(repo, update, &commits, redactor) {
            Ok(lines) => promotion.lines = lines,
            Err(error) => {
                let note = format!("what this ships could not be read: {error:#}");
                summary.notes.push(redactor.redact(&note));
            }
        }
        summary.promotion = Some(promotion);
    }
}
