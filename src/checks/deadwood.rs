//! The `deadwood` check reports the files that seem unused or misplaced.

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::history::History;
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, ChangeUsage, UsageComponent, UsageGraph};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::{Origin, Outcome};
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::checks::tip_findings::Instance;
use crate::config::Class;
use crate::finding::{Cause, Code, Finding, codes};
use crate::forest::set_aside;

codes! {
    check = "deadwood";

    /// A file is probably unused.
    SUSPECT = Code::warning("deadwood/suspect");

    /// A file is unused.
    DEADWOOD = Code::warning("deadwood/deadwood");

    /// A file is outside the layout that `[forest] topology` describes.
    DIVERGENT = Code::warning("deadwood/divergent");
}

/// This is what the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::OnRequest,
    identity: Identity::Place,
    suggests_allow: false,
};

/// A file that stands alone keeps the fingerprint of its own path.
const MIN_CLUSTER: usize = 2;

const REMOVE_HELP: &str = "remove it, or give it a `[[forest.verdict]]` if it has a use";
const ARCHIVED_HELP: &str = "`steward forest coppice` says whether it should come back or go";
const MISPLACED_HELP: &str = "move it, or widen `[forest] topology` in steward.toml";
const UNUSED_HELP: &str = "remove it if it is done with; otherwise refer to it, archive it with \
                           `steward deadwood --archive`, or give it a `[[forest.verdict]]`";

/// This check reports what a change orphans, and in a full scan every other unused file too.
#[derive(Debug)]
pub struct DeadwoodCheck;

impl Check for DeadwoodCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            check_tip(context.analysis, tip, outcome)?;
        }
        Ok(())
    }
}

fn check_tip<'a>(analysis: &Analysis<'a>, tip: &Tip<'a>, outcome: &mut Outcome) -> Result<()> {
    let change = ChangeUsage::read(analysis, tip)?;
    let orphans = if change.before.is_empty() {
        Vec::new()
    } else {
        usage::orphaned(&change)
    };
    emit_clusters(outcome, tip, &orphans, Origin::New, finding)?;

    // Where nothing is published, the change is the whole tree.
    let origin = if tip.bases.is_empty() {
        Origin::New
    } else if tip.is_full_scan {
        Origin::PreExisting
    } else {
        return Ok(());
    };

    let history = History::read(&tip.tree, &tip.heads())?;
    let set_aside = set_aside::read(&tip.tree)?;
    let graph = UsageGraph::read(analysis, &tip.tree, &tip.update.config().forest)?;
    let mut older = usage::full_scan(analysis, &tip.tree, &graph, &history, &set_aside)?;
    older.retain(|one| {
        orphans
            .binary_search_by(|new| new.path.cmp(&one.path))
            .is_err()
    });
    emit_clusters(outcome, tip, &older, origin, finding)
}

/// Emits one finding for each cluster of flagged `components`. `describe` words a file's finding.
pub(super) fn emit_clusters(
    outcome: &mut Outcome,
    tip: &Tip<'_>,
    components: &[UsageComponent],
    origin: Origin,
    describe: fn(&UsageComponent) -> Finding,
) -> Result<()> {
    let mut instances = Vec::new();
    for component in components {
        if component.class < Class::Divergent || component.is_folder() {
            continue;
        }

        let head = component.cluster.as_ref().unwrap_or(&component.path);
        let mut finding = describe(component);
        if component.cluster.is_some() {
            finding.cause = Some(Cause::Fault {
                statement: format!("nothing in use reaches `{head}`, or the files that go with it"),
                help: finding.help.clone(),
            });
        }

        let instance = Instance {
            finding,
            group: head.to_string(),
            cause: None,
        };
        instances.push((*head != component.path, instance));
    }

    // A group is reported at its first instance, which should be the head.
    instances.sort_by_key(|(follows_head, _)| *follows_head);
    let instances = instances.into_iter().map(|(_, one)| (one, origin));
    outcome.emit_classified(tip, MIN_CLUSTER, instances.collect())
}

fn finding(component: &UsageComponent) -> Finding {
    let (code, help) = match component.class {
        Class::Divergent => (DIVERGENT, MISPLACED_HELP),
        Class::Deadwood => (DEADWOOD, REMOVE_HELP),
        _ if component.is_set_aside => (SUSPECT, ARCHIVED_HELP),
        _ => (SUSPECT, UNUSED_HELP),
    };

    let path = &component.path;
    Finding::new(code, path.bytes(), component.evidence_line(), help.into()).at(path, None)
}
