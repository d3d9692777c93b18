//! The `build` check runs the repository's own commands on the tree that is being checked.
//!
//! If that tree is not the working tree, the commands run in a private checkout. Most of this
//! folder gives that checkout the project's dependencies, while keeping it from reading the
//! project's own files on disk.

pub mod codes;
mod command;
mod dependencies;
mod ignored_folders;
mod linker;
mod output;
mod passes;
mod path_map;
mod private_checkout;
mod python;
mod recursion;
mod selection;
mod workspace;

use std::collections::HashSet;
use std::time::{Duration, Instant};

use anyhow::Result;

use self::passes::{BuildKey, PassCache};
use self::workspace::Workspace;
use crate::checks::check::{Check, usual_skip_reason};
use crate::checks::context::Context;
use crate::checks::outcome::{Outcome, Skip};
use crate::checks::spec::CheckSpec;
use crate::finding::Finding;
use crate::scope::{ScopeKind, Update};

/// Git connects before the hook runs, and a server may drop a connection that is idle for this long.
const IDLE_CONNECTION_TIMEOUT: Duration = Duration::from_mins(2);

/// `BuildCheck` is the `build` check.
#[derive(Debug)]
pub struct BuildCheck;

impl Check for BuildCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        if let Some(skip) = usual_skip_reason(self.spec(), update) {
            return Some(skip);
        }
        if update.tree.is_none() {
            return Some(Skip::routine("no new tip to build"));
        }
        if update.config().build.is_empty() {
            return Some(Skip::routine("no [[build]] in steward.toml"));
        }
        None
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        if recursion::is_inside_build(context.repo) {
            outcome.skip = Some(Skip::notable("this run is inside the build"));
            return Ok(());
        }

        let started = Instant::now();
        let mut selected = HashSet::new();
        for (index, update) in context.updates() {
            build_update(context, update, &mut selected, |finding| {
                outcome.emit(index, finding.in_commit(update.tip_commit()));
            })?;
        }

        if selected.is_empty() {
            outcome.skip = Some(Skip::routine("no change selects a build"));
        } else if context.scope.kind == ScopeKind::Push
            && started.elapsed() > IDLE_CONNECTION_TIMEOUT
            && outcome.findings.is_empty()
        {
            outcome.notes.push(
                "the build took so long that the connection may have closed. If the push fails, \
                 push again; the build will not be repeated"
                    .into(),
            );
        }
        Ok(())
    }
}

/// Runs the builds that `update` selects, and hands each finding to `emit`.
///
/// `selected` collects the builds of the whole run, so that two refs at one tree are built once.
fn build_update(
    context: &Context<'_, '_>,
    update: &Update,
    selected: &mut HashSet<BuildKey>,
    mut emit: impl FnMut(Finding),
) -> Result<()> {
    let repo = context.repo;
    let Some(tip_tree) = update.tree else {
        return Ok(());
    };
    let builds = selection::select_builds(repo, update, tip_tree)?;

    // A pull request's own changes select the builds, but they run on the result of merging it.
    let tree = match update.pr_context.merge {
        Some(merge) => repo.tree_of(merge)?,
        None => tip_tree,
    };

    let passes = PassCache::new(&repo.state_dir());
    let mut workspace = None;
    for build in builds {
        let key = BuildKey::new(tree, build);
        if !selected.insert(key.clone()) {
            continue;
        }
        if passes.contains(&key) {
            let name = context.redactor.redact(build.name());
            tracing::info!("the build `{name}` has already passed on this tree");
            continue;
        }

        let workspace = match &workspace {
            Some(workspace) => workspace,
            None => &*workspace.insert(Workspace::prepare(repo, update, tree)?),
        };
        // Preparing waits for any other run that has the checkout, which may have built this.
        if passes.contains(&key) {
            continue;
        }

        match command::run_build(context, workspace, build)? {
            Some(finding) => emit(finding),
            None if workspace.is_unchanged(repo, tree)? => passes.insert(&key),
            None => tracing::info!("files changed during the build, so its pass is not kept"),
        }
    }
    Ok(())
}
