//! Compares a file with the others of its kind in its folder.
//!
//! Where a project links to nearly all of a folder's pages or pictures one by one, the folder is
//! not read or served as a whole, and a file that is left out stands out.

use foldhash::HashMap;

use super::graph::UsageGraph;
use super::hold::Hold;
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::fs::path::RepoPath;

/// A habit shows once this many files of a folder are linked, and they are this share of their kind.
const MIN_LINKED_FILES: usize = 3;
const MIN_LINKED_PERCENT: usize = 70;

/// A `PeerGroup` is the pages, or the assets, that are directly in one folder.
#[derive(Debug, PartialEq, Eq, Hash)]
struct PeerGroup {
    folder: RepoPath,
    is_pages: bool,
}

impl PeerGroup {
    fn of(path: &RepoPath) -> Option<Self> {
        let is_pages = language::is_page(path);
        (is_pages || language::is_asset(path)).then(|| Self {
            folder: path.parent(),
            is_pages,
        })
    }
}

#[derive(Debug, Default)]
struct Tally {
    files: usize,
    linked: usize,
}

/// `Peers` counts the linked pages and assets of each folder.
#[derive(Debug)]
pub struct Peers(HashMap<PeerGroup, Tally>);

impl Peers {
    /// Counts the files of `usage`.
    pub fn count(usage: &UsageGraph<'_>) -> Self {
        let mut groups: HashMap<PeerGroup, Tally> = HashMap::default();
        for id in usage.files().ids() {
            if let Some(group) = PeerGroup::of(usage.path(id)) {
                let is_linked = usage.holds_on(id).any(|(_, hold)| hold == Hold::Firm);
                let tally = groups.entry(group).or_default();
                tally.files += 1;
                tally.linked += usize::from(is_linked);
            }
        }
        Self(groups)
    }

    /// Returns the evidence if the unlinked file `id` is the exception in its folder.
    pub fn odd_one_out(&self, usage: &UsageGraph<'_>, id: FileId) -> Option<String> {
        let group = PeerGroup::of(usage.path(id))?;
        let Tally { files, linked } = self.0[&group];
        if linked < MIN_LINKED_FILES || linked * 100 < files * MIN_LINKED_PERCENT {
            return None;
        }

        let kind = if group.is_pages { "pages" } else { "assets" };
        Some(format!(
            "other files name {linked} of the {files} {kind} in its folder"
        ))
    }
}
