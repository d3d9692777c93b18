//! A link is one file's reference to another.

use super::file_set::FileId;

/// A `Link` says that one file refers to another, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// This file holds the reference.
    pub from: FileId,
    /// The reference leads to this file.
    pub to: FileId,
    /// This says what sort of reference it is.
    pub kind: LinkKind,
    /// The name or path starts at this byte of the text of `from`, if it is written there.
    pub offset: Option<usize>,
}

impl Link {
    /// Yields a link of one `kind` from the file `from` to each of `targets` but itself.
    pub fn to_each(
        from: FileId,
        targets: impl IntoIterator<Item = FileId>,
        kind: LinkKind,
        offset: Option<usize>,
    ) -> impl Iterator<Item = Self> {
        let others = targets.into_iter().filter(move |&to| to != from);
        others.map(move |to| Self {
            from,
            to,
            kind,
            offset,
        })
    }
}

/// A `LinkKind` says how one file refers to another. The surest kind comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LinkKind {
    /// Code imports or embeds the file, and fails without it.
    Import,
    /// A manifest makes the file an entry point, an export or a target of its package.
    Entry,
    /// The file comes with something that is imported: it matches a glob, or is part of a package.
    Pattern,
    /// The file's path or name is written, outside any comment.
    Path,
    /// A library ships the file, so that other projects can import it, but does not declare it.
    Shipped,
    /// Code loads a name that it works out as it runs, which may be this file's.
    Computed,
    /// A folder that holds the file is named.
    Folder,
    /// The file's name is written without its extension, or in another spelling.
    Name,
    /// A comment names the file.
    Comment,
    /// A setting lists the file among those that some tool is to leave out.
    Exclusion,
}

impl LinkKind {
    /// Returns whether such a link does not name its target, or may name it only by chance.
    pub fn is_vague(self) -> bool {
        matches!(
            self,
            Self::Shipped | Self::Computed | Self::Folder | Self::Name
        )
    }
}
