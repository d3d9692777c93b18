//! A path inside a repository.

use std::borrow::Cow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

/// Relative to the root, with `/`, in the bytes that git holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RepoPath(Arc<[u8]>);

impl RepoPath {
    pub fn new(path: impl AsRef<[u8]>) -> Self {
        Self(path.as_ref().into())
    }

    pub fn join(&self, name: &[u8]) -> Self {
        if self.0.is_empty() {
            Self::new(name)
        } else {
            Self::new([&self.0, &b"/"[..], name].concat())
        }
    }

    /// `path` as a path of the working tree at `root`. None for one outside it, or among git's own files.
    pub fn within(root: &Path, path: &Path) -> Option<Self> {
        let mut names = path.strip_prefix(root).ok()?.iter();
        names.try_fold(Self::default(), |so_far, name| {
            (name != ".git").then(|| so_far.join(name.as_encoded_bytes()))
        })
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn parent(&self) -> Self {
        Self::new(self.folders().last().unwrap_or_default())
    }

    pub fn is_below(&self, folder: &Self) -> bool {
        folder.is_root()
            || self
                .0
                .strip_prefix(folder.bytes())
                .is_some_and(|rest| rest.starts_with(b"/"))
    }

    /// Without `.` and `..`. None if it leaves the repository.
    pub fn normalised(&self) -> Option<Self> {
        let mut names = Vec::new();
        for name in self
            .0
            .split(|&byte| byte == b'/')
            .filter(|name| !matches!(*name, b"" | b"."))
        {
            if name == b".." {
                names.pop()?;
            } else {
                names.push(name);
            }
        }
        Some(Self::new(names.join(&b'/')))
    }

    /// How a file in `folder` would name this path.
    pub fn relative_to(&self, folder: &Self) -> String {
        let (text, from) = (self.text(), folder.text());
        let [own, other] = [&text, &from].map(|path| {
            path.split('/')
                .filter(|name| !name.is_empty())
                .collect::<Vec<_>>()
        });
        let shared = own.iter().zip(&other).take_while(|(a, b)| a == b).count();
        let names: Vec<_> = other[shared..]
            .iter()
            .map(|_| "..")
            .chain(own[shared..].iter().copied())
            .collect();
        if names.is_empty() {
            ".".into()
        } else {
            names.join("/")
        }
    }

    /// The rest of this path, if it is inside `folder`.
    pub fn below(&self, folder: &Self) -> Option<Self> {
        if folder.is_root() {
            return Some(self.clone());
        }
        self.0
            .strip_prefix(folder.bytes())?
            .strip_prefix(b"/")
            .map(Self::new)
    }

    pub fn text(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    pub fn name(&self) -> Cow<'_, str> {
        self.0[self.0.rfind_byte(b'/').map_or(0, |slash| slash + 1)..].to_str_lossy()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> Cow<'_, Path> {
        self.0.to_path_lossy()
    }

    /// For comparing with well-known names, which mean the same in any letter case.
    pub fn lower(&self) -> String {
        self.0.to_str_lossy().to_ascii_lowercase()
    }

    pub fn lower_name(&self) -> String {
        self.name().to_ascii_lowercase()
    }

    pub fn lower_extension(&self) -> String {
        self.lower_name()
            .rsplit_once('.')
            .map(|(_, extension)| extension.to_owned())
            .unwrap_or_default()
    }

    /// Whether the last components are `tail`, in any letter case.
    pub fn ends_with(&self, tail: &str) -> bool {
        self.0.len().checked_sub(tail.len()).is_some_and(|start| {
            self.0[start..].eq_ignore_ascii_case(tail.as_bytes())
                && (start == 0 || self.0[start - 1] == b'/')
        })
    }

    /// The folders above this path, outermost first, without the root.
    pub fn folders(&self) -> impl Iterator<Item = &[u8]> {
        memchr::memchr_iter(b'/', &self.0).map(|slash| &self.0[..slash])
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_bstr().fmt(f)
    }
}

/// With links followed in the folders that exist, and `..` taken out.
pub fn resolved(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}

/// What a folder holds, in order. Nothing if it cannot be read.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    children.sort();
    children
}
