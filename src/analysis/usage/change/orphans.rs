//! Finds the files that a change leaves unreached, and the leftovers and misplaced files that it adds.

use std::collections::BTreeMap;

use super::graphs::ChangeUsage;
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::usage::component::{Assessment, UsageComponent};
use crate::analysis::usage::evidence::{describe_referrers, list_files};
use crate::analysis::usage::flagging::{MAX_ROUNDS, assess_leftover};
use crate::analysis::usage::graph::{DeadFiles, UsageGraph};
use crate::analysis::usage::hold::Hold;
use crate::analysis::usage::lost_references::is_working_note;
use crate::analysis::usage::reach::Reach;
use crate::config::Class;
use crate::fs::path::RepoPath;

/// Returns the files that a change orphans, and the leftovers and misplaced files that it adds.
pub fn orphaned(change: &ChangeUsage<'_>) -> Vec<UsageComponent> {
    let after = &change.after;
    let mut assessed: BTreeMap<FileId, Assessment> = find_orphans(change).into_iter().collect();

    // The topology may yet object to a new file that is in use.
    for id in after.files().ids() {
        if change.adds(id) && !after.has_verdict(id) {
            let in_use = Assessment::new(Class::Active, []);
            assessed.entry(id).or_insert(in_use);
        }
    }

    let mut flagged = Vec::new();
    for (id, assessment) in assessed {
        let assessment = after.apply_settings(id, assessment);
        if assessment.class >= Class::Divergent {
            flagged.push((id, assessment));
        }
    }
    change.components(flagged)
}

/// Returns the files that the change leaves unreached, and then those that only they used.
fn find_orphans(change: &ChangeUsage<'_>) -> Vec<(FileId, Assessment)> {
    let traced = |base| (base, Reach::trace(base, &DeadFiles::default()));
    let before: Vec<_> = change.before.iter().map(traced).collect();

    let mut orphans = Vec::new();
    let mut dead = DeadFiles::default();
    for _ in 0..MAX_ROUNDS {
        let reach = Reach::trace(&change.after, &dead);
        let found: Vec<_> = change
            .after
            .files()
            .ids()
            .filter(|id| reach.is_unreached(*id) && !dead.contains(id))
            .filter_map(|id| Some((id, assess_orphan(change, id, &before)?)))
            .collect();
        if found.is_empty() {
            break;
        }

        dead.extend(found.iter().map(|(id, _)| *id));
        orphans.extend(found);
    }
    orphans
}

/// Assesses an unreached file, or returns `None` if the change is not the cause.
fn assess_orphan(
    change: &ChangeUsage<'_>,
    id: FileId,
    before: &[(&UsageGraph<'_>, Reach)],
) -> Option<Assessment> {
    let path = change.after.path(id);
    match change.after.role(id) {
        FileRole::Leftover(_) if change.adds(id) => return assess_leftover(&change.after, id),
        FileRole::OnDemand(_) | FileRole::Sample => return None,
        // Tools look for their settings at the root, whatever names them.
        FileRole::Other if path.parent().is_root() => return None,
        _ => {}
    }

    let mut users = Vec::new();
    for (base, reach) in before {
        let Some(old) = base.files().find(path) else {
            continue;
        };
        if reach.is_unreached(old) {
            return None;
        }
        if users.is_empty() {
            users = former_users(base, old);
        }
    }
    if users.iter().all(|user| is_working_note(user)) {
        return None;
    }

    let evidence = [
        format!(
            "before this change it was referred to by {}",
            list_files(&users)
        ),
        describe_referrers(&change.after, id),
    ];
    Some(Assessment::new(Class::Suspect, evidence))
}

/// Returns the files that used the file `id` of `base`, by its path or by a name that they built.
fn former_users<'u>(base: &'u UsageGraph<'_>, id: FileId) -> Vec<&'u RepoPath> {
    let is_asset = base.role(id) == FileRole::Asset;
    let names_own_folder = |link: &Link| {
        let referrers = base.references.referrers_of_folder(&base.path(id).parent());
        referrers.contains(&link.from) && !language::is_page(base.path(link.from))
    };

    let uses = base.holds_on(id).filter(|(link, hold)| match link.kind {
        LinkKind::Computed => true,
        LinkKind::Folder => is_asset && names_own_folder(link),
        _ => *hold == Hold::Firm,
    });
    let mut users: Vec<&RepoPath> = uses.map(|(link, _)| base.path(link.from)).collect();
    users.dedup();
    users
}
