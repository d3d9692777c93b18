//! Compares an asset with the others in its folder.
//!
//! A web server hands out whatever is in its folder. But where a project names nearly all of those
//! files one by one, it does not build their paths, and a file that is left out stands out.

use foldhash::HashMap;

use super::graph::UsageGraph;
use super::hold::Hold;
use crate::analysis::language;
use crate::fs::path::RepoPath;

/// A habit shows once this many assets of a folder are named, and they are this share of all.
const MIN_NAMED_ASSETS: usize = 3;
const MIN_NAMED_PERCENT: usize = 70;

#[derive(Debug, Default)]
struct Tally {
    assets: usize,
    named: usize,
}

/// `Peers` counts the assets that are directly in each folder, and those of them that are named.
#[derive(Debug)]
pub struct Peers(HashMap<RepoPath, Tally>);

impl Peers {
    /// Counts the assets of `usage`.
    pub fn count(usage: &UsageGraph<'_>) -> Self {
        let mut folders: HashMap<RepoPath, Tally> = HashMap::default();
        for id in usage.files().ids() {
            let path = usage.path(id);
            if language::is_asset(path) {
                let is_named = usage.holds_on(id).any(|(_, hold)| hold == Hold::Firm);
                let tally = folders.entry(path.parent()).or_default();
                tally.assets += 1;
                tally.named += usize::from(is_named);
            }
        }
        Self(folders)
    }

    /// Returns the evidence if the unnamed asset at `path` is the exception in its folder.
    pub fn odd_one_out(&self, path: &RepoPath) -> Option<String> {
        let &Tally { assets, named } = self.0.get(&path.parent())?;
        if named < MIN_NAMED_ASSETS || named * 100 < assets * MIN_NAMED_PERCENT {
            return None;
        }
        Some(format!(
            "other files name {named} of the {assets} assets in its folder"
        ))
    }
}
