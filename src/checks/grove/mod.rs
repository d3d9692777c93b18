//! The `grove` check asks whether a change leaves the repository coherent, in the ways that no
//! other check does. `steward grove` reports its findings together with those of other checks.

mod codes;
mod companions;
mod connections;
mod copies;
mod gaps;
mod prescription;
mod records;

use anyhow::Result;

pub use codes::{CODES, COMPANION, COPY, DOCS, GAP, ORPHAN, PRESCRIPTION, RECORDS, UNCONNECTED};
pub use records::recorded_prescription;

use crate::analysis::tip::Tip;
use crate::analysis::usage::ChangeUsage;
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::{Origin, Outcome};
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::finding::Finding;

/// This many copies or companions of one file are one finding.
const MIN_HINTS_IN_GROUP: usize = 2;

/// This is what the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::OnRequest,
    identity: Identity::Place,
    suggests_allow: false,
};

/// This check compares the forestry records with each other, and a change with what it touches.
#[derive(Debug)]
pub struct GroveCheck;

impl Check for GroveCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            outcome.emit_new(tip, |tree| records::check(tree))?;
            if tip.is_unchanged() {
                continue;
            }

            let change = ChangeUsage::read(context.analysis, tip)?;
            connections::check(context.analysis, tip, &change, outcome)?;
            for finding in check_change(tip, &change)? {
                outcome.emit_at_tip(tip, finding, Origin::New)?;
            }

            let hints = copies::check(tip)?
                .into_iter()
                .chain(companions::check(tip)?);
            let hints = hints.map(|instance| (instance, Origin::New));
            outcome.emit_classified(tip, MIN_HINTS_IN_GROUP, hints.collect())?;
        }
        Ok(())
    }
}

fn check_change(tip: &Tip<'_>, change: &ChangeUsage<'_>) -> Result<Vec<Finding>> {
    let mut findings = gaps::check(tip, change)?;
    if let Some(recorded) = recorded_prescription(tip)? {
        findings.extend(prescription::check(&recorded, &tip.touched()?));
    }
    Ok(findings)
}
