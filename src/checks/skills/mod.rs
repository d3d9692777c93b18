//! `skills`: skills and agents that a host would drop, confuse, or be sent to in vain.

mod clashes;
mod deprecated;
mod loading;

use anyhow::Result;

use super::tip::Tip;
use super::{Check, Context, Outcome};
use crate::knowledge::Knowledge;

pub struct SkillsCheck;

impl Check for SkillsCheck {
    fn name(&self) -> &'static str {
        "skills"
    }

    fn prepare(&self, knowledge: &Knowledge<'_>, tip: &Tip<'_>) {
        // A failure shows when it is needed.
        let _ = knowledge.inventory(tip.tree.id);
    }

    fn judge(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            let is_everywhere = tip.is_survey || tip.changes_inventory()?;
            let inventory = |tree| context.knowledge.inventory(tree);
            if is_everywhere {
                tip.raise_grouped(outcome, loading::ALIKE, |tree| loading::faults(&*inventory(tree.id)?, tree))?;
                tip.raise(outcome, |tree| {
                    let (inventory, owners) = (inventory(tree.id)?, &tip.update.config().skills.owners);
                    Ok([clashes::duplicates(&inventory), clashes::overlaps(&inventory, owners)].concat())
                })?;
            }
            deprecated::judge(context, tip, is_everywhere, outcome)?;
        }
        Ok(())
    }
}
