//! This module excuses a build that a branch fails only because it was cut before the policy existed.
//!
//! Such a branch may lack the scripts and settings that came with the policy.

use anyhow::Result;

use super::judge::{Judgement, judge};
use super::target::Target;
use crate::checks::context::Context;
use crate::scope::Update;

/// Returns whether the job of `judgement` failed, and fails on the branch's earlier commits too.
pub fn never_passed(
    context: &Context<'_, '_>,
    update: &Update,
    judgement: &Judgement<'_>,
) -> Result<bool> {
    let Some(fork_point) = update.cut_before_policy_at else {
        return Ok(false);
    };
    if !judgement.ending.is_failure() {
        return Ok(false);
    }

    let mut earlier = vec![fork_point];
    earlier.extend(update.known_old.filter(|old| *old != fork_point));

    let mut has_failed_before = false;
    for commit in earlier {
        let target = Target::of_commit(context.repo, update, commit)?;
        let Some(job) = judgement.job.clone().on_target(context.repo, &target)? else {
            continue;
        };

        let judgements = judge(context, update, &target, vec![job])?;
        if !judgements.iter().any(|one| one.ending.is_failure()) {
            return Ok(false);
        }
        has_failed_before = true;
    }

    // No earlier commit can tell, if all of the job's files are new.
    Ok(has_failed_before
        || judgement.ending.lacks_its_tools()
        || lacks_its_script(context, update, judgement)?)
}

/// Returns whether the job's output complains of a file that its command names and the tree lacks.
fn lacks_its_script(
    context: &Context<'_, '_>,
    update: &Update,
    judgement: &Judgement<'_>,
) -> Result<bool> {
    let Some(tree) = update.tree.map(|tree| context.analysis.tree(tree)) else {
        return Ok(false);
    };
    let build = judgement.job.build;
    let outputs: Vec<&String> = judgement
        .findings
        .iter()
        .flat_map(|finding| &finding.output)
        .collect();

    for word in build
        .run
        .split([' ', '\n', '='])
        .filter(|word| word.contains(['.', '/']))
    {
        if !word.starts_with('/')
            && let Some(path) = build.folder().join(word.as_bytes()).normalised()
            && outputs.iter().any(|output| output.contains(&*path.name()))
            && !tree.has(path.bytes())?
        {
            return Ok(true);
        }
    }
    Ok(false)
}
