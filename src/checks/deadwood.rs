//! The `deadwood` check reports the files that seem unused or misplaced.

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::history::History;
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, ChangeUsage, UsageComponent};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::{Origin, Outcome};
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::Class;
use crate::finding::{Code, Finding, codes};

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

const MISPLACED_HELP: &str = "move it, or widen `[forest] topology` in steward.toml";
const UNUSED_HELP: &str = "remove it if it is done with; otherwise refer to it, archive it with \
                           `steward deadwood --archive`, or give it a [[forest.verdict]]";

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

fn check_tip(analysis: &Analysis<'_>, tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let change = ChangeUsage::read(analysis, tip)?;
    let orphans = if change.before.is_empty() {
        Vec::new()
    } else {
        usage::orphaned(tip, &change)?
    };
    for orphan in &orphans {
        outcome.emit_at_tip(tip, finding(orphan), Origin::New)?;
    }

    // Where nothing is published, the change is the whole tree.
    let origin = if tip.bases.is_empty() {
        Origin::New
    } else if tip.is_full_scan {
        Origin::PreExisting
    } else {
        return Ok(());
    };

    let history = History::read(&tip.tree, &tip.heads())?;
    for component in usage::full_scan(analysis, &tip.tree, &change.after, &history)? {
        if component.class < Class::Divergent || component.is_folder() {
            continue;
        }
        if !orphans.iter().any(|orphan| orphan.path == component.path) {
            outcome.emit_at_tip(tip, finding(&component), origin)?;
        }
    }
    Ok(())
}

fn finding(component: &UsageComponent) -> Finding {
    let (code, help) = match component.class {
        Class::Divergent => (DIVERGENT, MISPLACED_HELP),
        Class::Deadwood => (DEADWOOD, UNUSED_HELP),
        _ => (SUSPECT, UNUSED_HELP),
    };

    let path = &component.path;
    Finding::new(code, path.bytes(), component.evidence_line(), help.into()).at(path, None)
}
