//! `deadwood`, as a check.

use anyhow::Result;

use crate::analysis::history::History;
use crate::analysis::usage::{self, Component};
use crate::checks::{Check, Context, Outcome};
use crate::config::Class;
use crate::finding::{Finding, Severity};

pub struct DeadwoodCheck;

impl Check for DeadwoodCheck {
    fn name(&self) -> &'static str {
        "deadwood"
    }

    fn is_on_request(&self) -> bool {
        true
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
                tip.emit_one(outcome, finding(component), is_pre_existing)?;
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
    let code = format!("deadwood/{}", class.name().to_lowercase());
    Finding::new(
        &code,
        Severity::Warning,
        path.bytes(),
        evidence.join("; "),
        help.into(),
    )
    .at(path, None)
}
