//! Chooses what a forestry command looks at: the working tree, a revision or a range.

use anyhow::{Context, Result, bail};

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks;
use crate::cli::check::split_range;
use crate::git::Repo;
use crate::scope::{Scope, local};

/// Returns the scope for a typed `REV` or `A..B`. It fails if part of that cannot be read.
pub fn scope_of(repo: &mut Repo, typed: Option<&str>) -> Result<Scope> {
    let catalog = checks::catalog();
    let scope = match typed {
        Some(typed) => match split_range(typed) {
            Some((from, to)) => local::range(repo, catalog, from, to)?,
            None => local::revision(repo, catalog, typed)?,
        },
        // A bare repository has no working tree.
        None if repo.root().is_none() => local::revision(repo, catalog, "HEAD")?,
        None => local::working_tree(repo, catalog)?,
    };

    if !scope.gaps.is_empty() {
        bail!("{}", scope.gaps.join("; "));
    }
    Ok(scope)
}

/// Returns the one tip of a scope that [`scope_of`] made.
pub fn tip_of<'a>(analysis: &Analysis<'a>, scope: &'a Scope) -> Result<Tip<'a>> {
    Tip::all(analysis, scope)?
        .pop()
        .context("there is no tree to look at; make a commit, or name a revision")
}
