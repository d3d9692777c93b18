//! The `links` check finds references that lead nowhere.
//!
//! | Reference | Module | Code |
//! |---|---|---|
//! | A link to a file | [`targets`] | `links/broken` |
//! | A link to a heading | [`anchors`] | `links/broken` |
//! | The address of one of the repository's files | [`own_urls`] | `links/broken` |
//! | A path in a plugin's manifest | [`manifests`] | `links/broken` |
//! | A symbolic link | [`symlinks`] | `links/broken` |
//! | An `@import` in instructions | [`imports`] | `links/broken` |
//! | A path that a page names | [`paths`] | `links/path` |
//! | A script that a hook runs | [`hooks`] | `links/hook` |
//!
//! [`site`] finds the generator that builds a page, and [`routes`] follows a link as it would.
//!
//! Pages are checked in two passes. The first is quick: [`suspects`] lists what does not resolve,
//! and drops what did not resolve before the change either. The second reads history, to say what
//! became of each target and to rule out what was never meant as a file of this repository.
//!
//! The types that hold a file's text do not derive `Debug`, because that text may hold a secret.

mod anchors;
pub mod codes;
mod destination;
mod hooks;
mod imports;
mod limits;
mod manifests;
mod naming;
mod own_urls;
mod pages;
mod path_history;
mod paths;
mod routes;
mod selection;
mod source;
mod suspects;
mod symlinks;
mod targets;

use anyhow::Result;

use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::CheckSpec;

/// This check follows links, anchors, named paths, symbolic links, imports and hook scripts.
#[derive(Debug)]
pub struct LinksCheck;

impl Check for LinksCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn prepare(&self, _: &Analysis<'_>, tip: &Tip<'_>) {
        // This only warms the cache. A failure is reported when the history is needed.
        let _ = tip.removal_history();
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            let lost = tip.lost_paths()?;
            pages::check(tip, &lost, outcome)?;
            symlinks::check(tip, &lost, outcome)?;
            imports::check(tip, &lost, outcome)?;
            manifests::check(tip, &lost, outcome)?;
            hooks::check(tip, &lost, outcome)?;
        }
        Ok(())
    }
}
