//! `links/broken`: a symbolic link to nothing.

use anyhow::Result;

use super::PathHistory;
use super::codes;
use crate::analysis::conventions;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{File, Place, Tree};
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::{Finding, Fix};
use crate::fs::path::RepoPath;

pub(super) fn check(tip: &Tip<'_>, lost: &[RepoPath], outcome: &mut Outcome) -> Result<()> {
    // A new link to nothing is itself among the lost paths.
    if !tip.is_full_scan && lost.is_empty() {
        return Ok(());
    }
    outcome.emit_new_grouped(tip, 3, |tree| {
        let files = tree.files()?;
        let links = files
            .iter()
            .filter(|file| file.is_link && !conventions::holds_samples(&file.path.parent()));
        links
            .filter_map(|link| dangling(tip, tree, link).transpose())
            .collect()
    })
}

fn dangling(tip: &Tip<'_>, tree: &Tree<'_>, link: &File) -> Result<Option<Instance>> {
    if !matches!(tree.resolve(link.path.bytes())?, Place::Missing) {
        return Ok(None);
    }
    let written = tree.text(link.blob)?.unwrap_or_default();
    let Some(target) = link.path.parent().join(written.as_bytes()).normalised() else {
        return Ok(None);
    };
    if tree.is_ignored(&target)? {
        return Ok(None);
    }
    // A base's findings are only compared.
    let fate = if tree.id == tip.tree.id {
        PathHistory::of(tip, &target)?
    } else {
        PathHistory::default()
    };
    let after = fate
        .now
        .as_ref()
        .map(|now| now.relative_to(&link.path.parent()));
    let help = after
        .as_ref()
        .map_or("point it at what is meant, or remove it".into(), |after| {
            format!("point it at `{after}`; `steward check --fix` does that")
        });
    let message = format!("a symbolic link to `{written}`, which {fate}");
    let mut finding =
        Finding::new(codes::BROKEN, link.path.bytes(), message, help).at(&link.path, None);
    finding.fixes.extend(after.map(|after| Fix::Link {
        path: link.path.clone(),
        before: written.to_string(),
        after,
    }));
    // One script usually made all the links of a collection.
    let group = link
        .path
        .folders()
        .take(2)
        .last()
        .map(RepoPath::new)
        .unwrap_or_default()
        .to_string();
    Ok(Some(Instance {
        finding,
        group,
        cause: None,
    }))
}
