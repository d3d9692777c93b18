//! Which of the things seen in a file are new. Old debt never blocks, wherever it is moved.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::contents::Contents;
use crate::checks::context::Context;
use crate::checks::outcome::RawFinding;
use crate::checks::reading::Spot;
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::parallel;
use crate::scope::{Reach, Step};

pub fn emit(context: &Context<'_, '_>, contents: &Contents<'_, '_>) -> Result<Vec<RawFinding>> {
    Ok(
        parallel::try_map(context.steps, |step| in_step(context, contents, step))?
            .into_iter()
            .flatten()
            .collect(),
    )
}

fn in_step(
    context: &Context<'_, '_>,
    contents: &Contents<'_, '_>,
    step: &Step,
) -> Result<Vec<RawFinding>> {
    let update = &context.scope.updates[step.update];
    let readers = contents.readers(step.update);
    let spots_at = |tree: Oid, path: &RepoPath| -> Result<_> {
        Ok(contents
            .repo
            .blob_at(tree, path)?
            .map(|blob| contents.spots(step.update, path, blob))
            .unwrap_or_default())
    };
    let mut new: Vec<Spot> = Vec::new();
    for change in &step.changes {
        let all = contents.spots(step.update, &change.path, change.blob);
        let spots: Vec<&Spot> = all
            .iter()
            .filter(|spot| {
                step.reach == Reach::FullScan || readers[spot.reader].reach() == step.reach
            })
            .collect();
        if spots.is_empty() {
            continue;
        }
        let mut earlier: Vec<_> = change
            .before
            .iter()
            .map(|&blob| contents.spots(step.update, &change.path, blob))
            .collect();
        earlier.extend(
            step.old_tree
                .map(|old| spots_at(old, &change.path))
                .transpose()?,
        );
        let known: Vec<_> = earlier
            .iter()
            .map(|earlier| matched(&spots, earlier))
            .collect();
        new.extend(
            (0..spots.len())
                .filter(|&at| !known.iter().any(|known| known[at]))
                .map(|at| spots[at].clone()),
        );
    }
    for tree in step.known_trees() {
        if !new.is_empty() {
            let moved = departed(context, contents, step, tree)?;
            new.retain(|spot| {
                moved
                    .get(&spot.content_hash)
                    .is_none_or(|&severity| severity < spot.finding.severity)
            });
        }
    }

    // The tip has the last word: a comment added in a later commit accepts the earlier one, and one removed does not.
    let mut waived_at_tip = HashMap::new();
    if let (Reach::Commit, Some(tip)) = (step.reach, update.tree) {
        for path in new
            .iter()
            .filter_map(|spot| spot.finding.path.clone())
            .collect::<HashSet<_>>()
        {
            waived_at_tip.extend(
                spots_at(tip, &path)?
                    .iter()
                    .map(|last| ((Some(path.clone()), last.content_hash.clone()), last.waiver)),
            );
        }
    }
    let emit = |spot: Spot| {
        let waiver = waived_at_tip
            .get(&(spot.finding.path.clone(), spot.content_hash))
            .copied()
            .unwrap_or(spot.waiver);
        let help = readers[spot.reader].help(context, step, &spot.finding);
        let finding = Finding {
            help,
            ..spot.finding
        }
        .in_commit(step.commit);
        Ok(RawFinding {
            origin: crate::checks::outcome::Origin::of(step),
            waiver,
            evidence: spot.evidence,
            ..RawFinding::new(step.update, finding)
        })
    };
    new.into_iter().map(emit).collect()
}

/// For each of `spots`, whether one of `earlier` accounts for it. Among repeats, those that kept their neighbours pair first.
fn matched(spots: &[&Spot], earlier: &[Spot]) -> Vec<bool> {
    let mut unpaired: HashMap<(&str, Severity), HashMap<&str, usize>> = HashMap::new();
    for spot in earlier {
        *unpaired
            .entry((&spot.content_hash, spot.finding.severity))
            .or_default()
            .entry(&spot.context_hash)
            .or_default() += 1;
    }
    let mut is_known = vec![false; spots.len()];
    for needs_neighbours in [true, false] {
        for (spot, is_known) in spots
            .iter()
            .zip(&mut is_known)
            .filter(|(_, is_known)| !**is_known)
        {
            let at_least_as_grave = [Severity::Warning, Severity::Error]
                .into_iter()
                .filter(|&severity| severity >= spot.finding.severity);
            for severity in at_least_as_grave {
                let Some(repeats) = unpaired
                    .get_mut(&(spot.content_hash.as_str(), severity))
                    .filter(|_| !*is_known)
                else {
                    continue;
                };
                let partner = if needs_neighbours {
                    Some(spot.context_hash.as_str())
                } else {
                    repeats.keys().next().copied()
                };
                if let Some((partner, count)) =
                    partner.and_then(|partner| repeats.remove_entry(partner))
                {
                    repeats.extend((count > 1).then_some((partner, count - 1)));
                    *is_known = true;
                }
            }
        }
    }
    is_known
}

/// What was in `tree` and is no longer where it was. Leaving an allowed path does not count: there it was never judged.
fn departed(
    context: &Context<'_, '_>,
    contents: &Contents<'_, '_>,
    step: &Step,
    tree: Oid,
) -> Result<HashMap<String, Severity>> {
    let by_path: Vec<_> = context.scope.updates[step.update]
        .config()
        .allow
        .iter()
        .filter(|allow| allow.is_by_path())
        .collect();
    let gone = contents.repo.changes(tree, &[step.tree])?;
    contents
        .repo
        .prefetch(gone.iter().map(|change| change.blob));
    let departed = parallel::map(&gone, |change| {
        let before = contents.spots(step.update, &change.path, change.blob);
        let before: Vec<&Spot> = before
            .iter()
            .filter(|spot| {
                !by_path
                    .iter()
                    .any(|allow| allow.accepts(&spot.finding, &spot.evidence))
            })
            .collect();
        let now = change
            .before
            .first()
            .filter(|_| !before.is_empty())
            .map(|&blob| contents.spots(step.update, &change.path, blob));
        let stayed = matched(&before, &now.unwrap_or_default());
        before
            .iter()
            .zip(stayed)
            .filter(|(_, stayed)| !stayed)
            .map(|(spot, _)| (spot.content_hash.clone(), spot.finding.severity))
            .collect::<Vec<_>>()
    });
    Ok(departed.into_iter().flatten().collect())
}
