//! Holds what the readers of imports find.

use crate::analysis::file_set::FileId;
use crate::analysis::link::{Link, LinkKind};

/// `Imports` holds what the source files and the manifests of a tree say about each other.
#[derive(Debug, Default)]
pub struct Imports {
    /// These lead from each source file to what it imports, and from each manifest to its entries.
    pub links: Vec<Link>,
    /// These source files do something when they are run, so they need no importer.
    pub programs: Vec<FileId>,
    /// These source files could not be parsed, so they may import more than `links` shows.
    pub unparsed: Vec<FileId>,
}

impl Imports {
    /// Links the file `from` to each of `targets` but itself.
    pub(super) fn link(
        &mut self,
        from: FileId,
        targets: impl IntoIterator<Item = FileId>,
        kind: LinkKind,
        offset: Option<usize>,
    ) {
        self.links
            .extend(Link::to_each(from, targets, kind, offset));
    }

    /// Adds what another reader found.
    pub(super) fn merge(&mut self, other: Self) {
        self.links.extend(other.links);
        self.programs.extend(other.programs);
        self.unparsed.extend(other.unparsed);
    }
}

#[cfg(test)]
impl Imports {
    /// Returns the paths that the file at `from` links to, sorted and distinct.
    pub fn targets(
        &self,
        files: &crate::analysis::file_set::FileSet<'_>,
        from: &str,
    ) -> Vec<String> {
        let links = self.links.iter().filter(|link| link.from == files.id(from));
        let mut paths: Vec<_> = links.map(|link| files.path(link.to).to_string()).collect();
        paths.sort();
        paths.dedup();
        paths
    }

    /// Returns the kind and the target of each link from the file at `from`, sorted and distinct.
    pub fn described(
        &self,
        files: &crate::analysis::file_set::FileSet<'_>,
        from: &str,
    ) -> Vec<String> {
        let links = self.links.iter().filter(|link| link.from == files.id(from));
        let mut found: Vec<_> = links
            .map(|link| format!("{:?} {}", link.kind, files.path(link.to)))
            .collect();
        found.sort();
        found.dedup();
        found
    }
}
