//! Reports `links/broken` for a path in a plugin's manifest that leads nowhere. A host then fails to
//! install the plugin, or goes without that part.

use anyhow::Result;
use serde_json::Value;

use super::codes;
use super::limits::MAX_DEAD_PER_FILE;
use super::path_history::PathHistory;
use crate::analysis::conventions;
use crate::analysis::hooks::parse_json;
use crate::analysis::inventory::plugins;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Resolution, Tree};
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding};
use crate::fs::path::RepoPath;
use crate::text;

/// These keys of a manifest, or of a marketplace's entry, hold paths from the plugin's root.
const PATH_KEYS: [&str; 5] = ["skills", "commands", "agents", "hooks", "mcpServers"];

/// This many manifests that name one missing path are reported as one finding.
const MIN_GROUP: usize = 2;

/// A `NamedPath` is a path in a manifest.
struct NamedPath<'j> {
    written: &'j str,
    /// This is the same path from the root of the repository.
    target: RepoPath,
}

/// Reports the missing paths in the manifests of `tip`. The change took away the `lost` paths.
pub fn check(tip: &Tip<'_>, lost: &[RepoPath], outcome: &mut Outcome) -> Result<()> {
    let mut manifests = if lost.is_empty() {
        tip.paths_to_check()?.to_vec()
    } else {
        tip.tree.paths()?
    };
    manifests.retain(|path| {
        plugins::root_of(path).is_some_and(|root| !conventions::holds_samples(&root))
    });
    if manifests.is_empty() {
        return Ok(());
    }

    outcome.emit_new_grouped(tip, MIN_GROUP, |tree| {
        let mut instances = Vec::new();
        for manifest in &manifests {
            instances.extend(find_dead(tip, tree, manifest)?);
        }
        Ok(instances)
    })
}

fn find_dead(tip: &Tip<'_>, tree: &Tree<'_>, manifest: &RepoPath) -> Result<Vec<Instance>> {
    // A manifest that is a link is checked under the path of its target.
    let Some(file) = tree.file(manifest)?.filter(|file| file.path == *manifest) else {
        return Ok(Vec::new());
    };
    let content = tree.text(file.blob)?.unwrap_or_default();
    let json = parse_json(&content).unwrap_or_default();
    let root = plugins::root_of(manifest).unwrap_or_default();

    let mut instances = Vec::new();
    for NamedPath { written, target } in dead_paths(tree, &json, &root)? {
        let history = PathHistory::if_at_tip(tip, tree, &target)?;
        let help = match history.sure_successor() {
            Some(successor) => format!("name {successor} in its place"),
            None => "correct the path, or remove it from the manifest".to_owned(),
        };
        let line = content
            .find(&format!("\"{written}\""))
            .map(|at| text::line_number_at(content.as_bytes(), at));

        let identity = format!("{manifest}\0{target}");
        let message = format!("lists `{written}`, which {history}");
        let finding = Finding::new(codes::BROKEN, identity.as_bytes(), message, help);
        instances.push(Instance {
            finding: finding
                .at(manifest, line)
                .caused_by(Cause::MissingPath(target.clone())),
            group: format!("listed {target}"),
            cause: Some(format!("listed in {manifest}")),
        });
    }
    Ok(instances)
}

/// Returns the paths that lead nowhere in `json`, a manifest that describes the folder `root`.
fn dead_paths<'j>(tree: &Tree<'_>, json: &'j Value, root: &RepoPath) -> Result<Vec<NamedPath<'j>>> {
    let mut parts = parts_of(json, root);
    let mut dead = Vec::new();

    for entry in json["plugins"].as_array().into_iter().flatten() {
        // Any other source is a repository or a package, as some hosts take `owner/name` to be.
        let source = plugins::local_source(entry).filter(|source| source.starts_with('.'));
        let Some(written) = source else {
            continue;
        };

        let [first, second] =
            plugins::source_bases(json, root, written).map(|base| base.join(written.as_bytes()));
        if !is_dead(tree, &first)? {
            parts.extend(parts_of(entry, &first));
        } else if !is_dead(tree, &second)? {
            parts.extend(parts_of(entry, &second));
        } else if let Some(target) = first.normalised() {
            dead.push(NamedPath { written, target });
        }
    }

    for part in parts {
        if is_dead(tree, &part.target)? {
            dead.push(part);
        }
    }
    dead.truncate(MAX_DEAD_PER_FILE);
    Ok(dead)
}

/// Returns false also for an ignored path, which a build may make.
fn is_dead(tree: &Tree<'_>, path: &RepoPath) -> Result<bool> {
    let is_missing = matches!(tree.resolve(path.bytes())?, Resolution::Missing);
    Ok(is_missing && !tree.is_ignored(path)?)
}

/// Returns the paths that a manifest or a marketplace's entry gives for the plugin at `root`.
fn parts_of<'j>(entry: &'j Value, root: &RepoPath) -> Vec<NamedPath<'j>> {
    let values = PATH_KEYS
        .iter()
        .flat_map(|key| plugins::one_or_many(&entry[key]));

    let mut named = Vec::new();
    for written in values.filter_map(Value::as_str) {
        if written.starts_with("./")
            && !written.contains(['*', '$'])
            && let Some(target) = root.join(written.as_bytes()).normalised()
        {
            named.push(NamedPath { written, target });
        }
    }
    named
}
