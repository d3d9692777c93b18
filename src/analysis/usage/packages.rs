//! Finds the packages whose entry points steward seems not to know.

use foldhash::{HashMap, HashSet};

use super::graph::UsageGraph;
use crate::analysis::file_role::FileRole;
use crate::analysis::file_set::FileId;
use crate::analysis::frameworks::MANIFESTS;
use crate::analysis::language::Language;
use crate::analysis::link::LinkKind;
use crate::fs::path::RepoPath;

/// If this many modules are not reached, and they are most of a package, an entry point is missing.
const MANY_MODULES: usize = 20;

/// A `Package` counts the source files of one language below one manifest.
#[derive(Debug, Default)]
struct Package {
    /// These files are reached, or can be run.
    in_use: usize,
    unreached: Vec<FileId>,
}

/// Returns the unreached modules of libraries, and of each package in which little is reached.
///
/// Such a package is more often started in a way that steward does not know than dead.
pub fn modules_without_entry(
    usage: &UsageGraph<'_>,
    is_reached: impl Fn(FileId) -> bool,
) -> Vec<FileId> {
    let files = usage.files();
    let manifests = MANIFESTS.iter().flat_map(|name| files.named(name));
    let roots: HashSet<RepoPath> = manifests.map(|&id| files.path(id).parent()).collect();

    let mut packages: HashMap<(RepoPath, Language), Package> = HashMap::default();
    for id in files.ids() {
        let path = files.path(id);
        let Some(language) = Language::detect(path) else {
            continue;
        };
        let is_in_use = match usage.role(id) {
            FileRole::Module => is_reached(id),
            // A script that something imports shows no way into the package.
            FileRole::Script if is_reached(id) || usage.users(id).is_empty() => true,
            FileRole::Start(_) | FileRole::OnDemand(_) => true,
            _ => continue,
        };

        let folders = path.folders().map(RepoPath::new);
        let root = folders.filter(|folder| roots.contains(folder)).last();
        let package = packages
            .entry((root.unwrap_or_default(), language))
            .or_default();
        if is_in_use {
            package.in_use += 1;
        } else {
            package.unreached.push(id);
        }
    }

    let lacking = packages.into_values().filter(|package| {
        let unreached = package.unreached.len();
        package.in_use == 0 || (unreached >= MANY_MODULES && unreached > package.in_use)
    });
    let mut modules: Vec<FileId> = lacking.flat_map(|package| package.unreached).collect();

    // A library's entry points are in other repositories.
    modules.extend(
        files
            .ids()
            .filter(|&id| !is_reached(id) && is_shipped(usage, id)),
    );
    modules.sort_unstable();
    modules.dedup();
    modules
}

/// Returns whether a library ships the file `id` for others to import.
pub fn is_shipped(usage: &UsageGraph<'_>, id: FileId) -> bool {
    let mut links = usage.references.links_to(id).iter();
    links.any(|link| link.kind == LinkKind::Shipped)
}
