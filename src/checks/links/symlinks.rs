//! Reports `links/broken` for a symbolic link to nothing.

use anyhow::Result;

use super::codes;
use super::path_history::PathHistory;
use crate::analysis::conventions;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Resolution, Tree, TreeFile};
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::{Finding, Fix};
use crate::fs::path::RepoPath;

/// This many dangling links in one collection are reported as one finding.
const MIN_GROUP: usize = 3;

/// A collection is a folder at most this deep, such as `plugins/web`.
const COLLECTION_DEPTH: usize = 2;

/// Reports the dangling symbolic links of `tip`. The change took away the `lost` paths.
pub fn check(tip: &Tip<'_>, lost: &[RepoPath], outcome: &mut Outcome) -> Result<()> {
    // A new link to nothing is itself among the lost paths.
    if !tip.is_full_scan && lost.is_empty() {
        return Ok(());
    }

    outcome.emit_new_grouped(tip, MIN_GROUP, |tree| {
        let mut dangling = Vec::new();
        for file in tree.files()?.iter() {
            if file.is_link && !conventions::holds_samples(&file.path.parent()) {
                dangling.extend(check_link(tip, tree, file)?);
            }
        }
        Ok(dangling)
    })
}

fn check_link(tip: &Tip<'_>, tree: &Tree<'_>, link: &TreeFile) -> Result<Option<Instance>> {
    if !matches!(tree.resolve(link.path.bytes())?, Resolution::Missing) {
        return Ok(None);
    }

    // Git stores a link's target as the content of its blob.
    let written = tree.text(link.blob)?.unwrap_or_default();
    let Some(target) = link.path.parent().join(written.as_bytes()).normalised() else {
        return Ok(None);
    };
    if tree.is_ignored(&target)? {
        return Ok(None);
    }

    let history = PathHistory::if_at_tip(tip, tree, &target)?;
    Ok(Some(Instance {
        finding: finding(&link.path, &written, &history),
        group: collection_of(&link.path).to_string(),
        cause: None,
    }))
}

fn finding(link: &RepoPath, written: &str, history: &PathHistory) -> Finding {
    let successor = history.sure_successor();
    let replacement = successor.map(|path| path.relative_to(&link.parent()));

    let message = format!("a symbolic link to `{written}`, which {history}");
    let help = match &replacement {
        Some(target) => format!("point it at `{target}`"),
        None => "point it at what is meant, or remove it".into(),
    };

    let mut finding = Finding::new(codes::BROKEN, link.bytes(), message, help).at(link, None);
    if let Some(after) = replacement {
        finding.fixes.push(Fix::Link {
            path: link.clone(),
            before: written.to_owned(),
            after,
        });
    }
    finding
}

/// Returns the folder by which links are grouped. One script usually made all the links in it.
fn collection_of(link: &RepoPath) -> RepoPath {
    let folder = link.folders().take(COLLECTION_DEPTH).last();
    folder.map(RepoPath::new).unwrap_or_default()
}
