//! Which files refer to which: by import, by path or by name.

mod extract;
mod resolve;

use anyhow::Result;
use foldhash::HashMap;

pub use extract::{Language, Reference, extract};
pub use resolve::Index;

use crate::analysis::conventions;
use crate::analysis::tree::Tree;
use crate::forest::records;
use crate::fs::path::RepoPath;
use crate::parallel;

pub struct Graph {
    pub index: Index,
    /// For each file, the others that refer to it.
    inbound: HashMap<RepoPath, Vec<RepoPath>>,
    outbound: HashMap<RepoPath, Vec<RepoPath>>,
}

/// Whether being named in `path` keeps a file in use. A record names what it records, dead or not.
pub fn is_witness(path: &RepoPath) -> bool {
    let is_listing = [
        records::STATE,
        records::ARCHIVE,
        crate::config::FILE,
        ".gitignore",
    ]
    .iter()
    .any(|name| path.ends_with(name));
    !(is_listing || (conventions::is_markdown(path) && conventions::is_history(path)))
}

impl Graph {
    pub fn read(tree: &Tree<'_>) -> Result<Self> {
        let files = tree.files()?;
        let index = Index::new(tree.paths()?);
        let targets = parallel::try_map(&files, |file| {
            let text = (is_witness(&file.path) && !Language::is_media(&file.path))
                .then(|| tree.text(file.blob))
                .transpose()?
                .flatten();
            Ok(index.targets(&file.path, &text.unwrap_or_default()))
        })?;
        let (mut inbound, mut outbound) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        for (file, targets) in files.iter().zip(targets) {
            targets.iter().for_each(|target| {
                inbound
                    .entry(target.clone())
                    .or_default()
                    .push(file.path.clone())
            });
            outbound.insert(file.path.clone(), targets);
        }
        Ok(Self {
            index,
            inbound,
            outbound,
        })
    }

    pub fn referrers(&self, path: &RepoPath) -> &[RepoPath] {
        self.inbound.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn referents(&self, path: &RepoPath) -> &[RepoPath] {
        self.outbound.get(path).map_or(&[], Vec::as_slice)
    }
}
