//! `deadwood`, as a check.

use anyhow::Result;

use crate::analysis::history::History;
use crate::analysis::usage::{self, Component};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::Class;
use crate::finding::Finding;
use crate::finding::{Code, codes};

codes! {
    check = "deadwood";

    /// A file is probably unused.
    SUSPECT = Code::warning("deadwood/suspect");

    /// A file is unused.
    DEADWOOD = Code::warning("deadwood/deadwood");

    /// A file is outside the layout that `[forest] topology` describes.
    DIVERGENT = Code::warning("deadwood/divergent");
}

/// What the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::Tree,
    refs: Refs::BranchesAndTags,
    schedule: Schedule::OnRequest,
    identity: Identity::Place,
    suggests_allow: false,
};

pub struct DeadwoodCheck;

impl Check for DeadwoodCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            let (stand, bases) = usage::usage_graphs(context.analysis, tip)?;
            let new = if bases.is_empty() {
                Vec::new()
            } else {
                usage::orphaned(tip, &stand, &bases)?
            };
            let mut old = Vec::new();
            if tip.is_full_scan || tip.bases.is_empty() {
                old = usage::full_scan(
                    context.analysis,
                    tip,
                    &stand,
                    &History::read(&tip.tree, &tip.heads())?,
                )?;
                old.retain(|one| {
                    one.class >= Class::Divergent
                        && one.kind != "folder"
                        && !new.iter().any(|new| new.path == one.path)
                });
            }
            let aged = new
                .iter()
                .map(|one| (one, false))
                .chain(old.iter().map(|one| (one, !tip.bases.is_empty())));
            for (component, is_pre_existing) in aged {
                outcome.emit_at_tip(
                    tip,
                    finding(component),
                    crate::checks::outcome::Origin::pre_existing_if(is_pre_existing),
                )?;
            }
        }
        Ok(())
    }
}

fn finding(
    Component {
        path,
        class,
        evidence,
        ..
    }: &Component,
) -> Finding {
    let help = match class {
        Class::Divergent => "move it, or widen `[forest] topology` in steward.toml",
        _ => {
            "remove it if it is done with; otherwise refer to it, archive it with `steward deadwood --archive`, or give it a [[forest.verdict]]"
        }
    };
    let code = match class {
        Class::Divergent => DIVERGENT,
        Class::Deadwood => DEADWOOD,
        _ => SUSPECT,
    };
    Finding::new(code, path.bytes(), evidence.join("; "), help.into()).at(path, None)
}
