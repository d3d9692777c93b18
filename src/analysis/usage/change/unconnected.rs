//! Finds the files that a change adds, and that nothing uses.

use anyhow::Result;

use super::graphs::ChangeUsage;
use crate::analysis::cache::Analysis;
use crate::analysis::file_role::FileRole;
use crate::analysis::tip::Tip;
use crate::analysis::usage::component::{Assessment, UsageComponent};
use crate::analysis::usage::evidence::describe_referrers;
use crate::analysis::usage::graph::DeadFiles;
use crate::analysis::usage::reach::Reach;
use crate::config::Class;

/// Returns the modules, scripts and pictures that a change adds, and that nothing in use reaches.
pub fn unconnected(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    change: &ChangeUsage<'_>,
) -> Result<Vec<UsageComponent>> {
    let after = &change.after;
    let reach = Reach::trace(after, &DeadFiles::default());

    // A file that only moved was as unused before.
    let mut moved = Vec::new();
    if !change.before.is_empty() {
        for lost in tip.lost_paths()? {
            moved.extend(tip.removal_history()?.follow(&lost)?);
        }
    }
    moved.sort_unstable();

    let inventory = analysis.inventory(tip.tree.id)?;
    let is_never_run_by_hand = |id| {
        let path = after.path(id);
        let folder = path.parent().lower_name();
        folder == "hooks" || (folder == "scripts" && inventory.is_part_of_component(path))
    };

    let mut assessed = Vec::new();
    for id in after.files().ids() {
        let is_unused = match after.role(id) {
            FileRole::Module => !reach.lacks_entry(id),
            FileRole::Asset => true,
            FileRole::Script => {
                is_never_run_by_hand(id) && after.references.links_to(id).is_empty()
            }
            _ => false,
        };
        let is_new = || change.adds(id) && moved.binary_search(after.path(id)).is_err();

        if is_unused && reach.is_unreached(id) && is_new() && !after.has_verdict(id) {
            let evidence = [describe_referrers(after, id)];
            assessed.push((id, Assessment::new(Class::Suspect, evidence)));
        }
    }
    Ok(change.components(assessed))
}
