//! Defines the type of a path inside a repository, and a few helpers for paths on disk.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::{env, fmt, fs, iter};

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

use super::platform::{IGNORES_CASE, canonicalize};
use crate::text;

/// No symbolic link has a longer target.
const MAX_LINK_BYTES: u64 = 4096;

/// A `RepoPath` is a path as git holds it: relative to the root, with `/`, and not always UTF-8.
///
/// The default is the empty path, which names the root. Cloning is cheap.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RepoPath(Arc<[u8]>);

impl RepoPath {
    /// Wraps `path` as it is, without normalising it.
    pub fn new(path: impl AsRef<[u8]>) -> Self {
        Self(path.as_ref().into())
    }

    /// Converts `path` to a path of the working tree at `root`.
    ///
    /// Returns `None` if it is outside that tree, or among git's own files.
    pub fn from_disk_path(root: &Path, path: &Path) -> Option<Self> {
        let mut converted = Self::default();
        for name in path.strip_prefix(root).ok()? {
            if name.eq_ignore_ascii_case(".git") {
                return None;
            }
            converted = match name.to_str() {
                // A Mac's disk may hold a letter and its accent apart, where git holds them as one.
                Some(name) if cfg!(target_os = "macos") => {
                    converted.join(name.nfc().collect::<String>().as_bytes())
                }
                _ => converted.join(name.as_encoded_bytes()),
            };
        }
        Some(converted)
    }

    /// Returns the path of `name` inside this folder.
    pub fn join(&self, name: &[u8]) -> Self {
        if self.is_root() {
            return Self::new(name);
        }
        Self::new([self.bytes(), b"/", name].concat())
    }

    /// Returns the path of `member` inside this archive, as in `backup.zip!app/client.py`.
    ///
    /// If either path is empty, this returns the other.
    pub fn member(&self, member: &Self) -> Self {
        let separator: &[u8] = if self.is_root() || member.is_root() {
            b""
        } else {
            b"!"
        };
        Self::new([self.bytes(), separator, member.bytes()].concat())
    }

    /// Returns whether this is the top of the repository.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// Returns the folder that holds this path. The root is its own parent.
    pub fn parent(&self) -> Self {
        Self::new(self.folders().last().unwrap_or_default())
    }

    /// Yields this path and each folder above it, the root last.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        iter::successors(Some(self.clone()), |path| {
            (!path.is_root()).then(|| path.parent())
        })
    }

    /// Yields the names between the slashes, outermost first.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.split(|&byte| byte == b'/')
    }

    /// Yields the folders above this path, outermost first, without the root.
    pub fn folders(&self) -> impl Iterator<Item = &[u8]> {
        memchr::memchr_iter(b'/', &self.0).map(|slash| &self.0[..slash])
    }

    /// Returns whether this path is inside `folder`, at any depth.
    pub fn is_below(&self, folder: &Self) -> bool {
        folder.is_root() || self.bytes_below(folder).is_some()
    }

    /// Returns whether this path is `other`, or inside it.
    pub fn is_at_or_below(&self, other: &Self) -> bool {
        self == other || self.is_below(other)
    }

    /// Returns the rest of this path, if it is inside `folder`.
    pub fn strip_folder(&self, folder: &Self) -> Option<Self> {
        if folder.is_root() {
            return Some(self.clone());
        }
        self.bytes_below(folder).map(Self::new)
    }

    /// Returns this path without `.`, `..` and empty names, or `None` if it leaves the repository.
    pub fn normalised(&self) -> Option<Self> {
        let mut names = Vec::new();
        for name in self.components() {
            match name {
                b"" | b"." => {}
                b".." => {
                    names.pop()?;
                }
                _ => names.push(name),
            }
        }
        Some(Self::new(names.join(&b'/')))
    }

    /// Returns the relative path by which a file in `folder` would name this one.
    pub fn relative_to(&self, folder: &Self) -> String {
        let own_text = self.text();
        let folder_text = folder.text();
        let own_names = split_names(&own_text);
        let folder_names = split_names(&folder_text);

        let pairs = own_names.iter().zip(&folder_names);
        let shared = pairs.take_while(|(own, other)| own == other).count();

        let mut names = vec![".."; folder_names.len() - shared];
        names.extend(&own_names[shared..]);
        if names.is_empty() {
            return ".".to_owned();
        }
        names.join("/")
    }

    /// Returns whether the last whole names of this path are `tail`, in any letter case.
    pub fn ends_with(&self, tail: &str) -> bool {
        let Some(start) = self.0.len().checked_sub(tail.len()) else {
            return false;
        };

        let starts_a_name = start == 0 || self.0[start - 1] == b'/';
        starts_a_name && self.0[start..].eq_ignore_ascii_case(tail.as_bytes())
    }

    /// Returns the bytes that git holds.
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Returns the path as text, with anything that is not UTF-8 replaced.
    pub fn text(&self) -> Cow<'_, str> {
        self.0.to_str_lossy()
    }

    /// Returns the path in the system's form, to be joined to the working tree's root.
    pub fn as_path(&self) -> Cow<'_, Path> {
        self.0.to_path_lossy()
    }

    /// Returns the last name of the path.
    pub fn name(&self) -> Cow<'_, str> {
        let start = self.0.rfind_byte(b'/').map_or(0, |slash| slash + 1);
        self.0[start..].to_str_lossy()
    }

    /// Returns the path in lower case, for comparing with names that mean the same in any case.
    pub fn lower_text(&self) -> String {
        self.text().to_ascii_lowercase()
    }

    /// Returns the last name in lower case.
    pub fn lower_name(&self) -> String {
        self.name().to_ascii_lowercase()
    }

    /// Returns what comes before the name's first dot, so `a.test.js` gives `a`.
    pub fn stem(&self) -> String {
        self.name().split('.').next().unwrap_or_default().to_owned()
    }

    /// Returns the [stem](Self::stem) in lower case.
    pub fn lower_stem(&self) -> String {
        self.stem().to_ascii_lowercase()
    }

    /// Returns what follows the name's last dot, in lower case. It is empty if there is no dot.
    pub fn lower_extension(&self) -> String {
        match self.name().rsplit_once('.') {
            Some((_, extension)) => extension.to_ascii_lowercase(),
            None => String::new(),
        }
    }

    /// Returns what follows `folder`, which is not the root, and the slash after it.
    fn bytes_below(&self, folder: &Self) -> Option<&[u8]> {
        self.0.strip_prefix(folder.bytes())?.strip_prefix(b"/")
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.as_bstr().fmt(formatter)
    }
}

/// A `PathKind` is needed to match a pattern, as one that ends in a slash matches only folders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    File,
    Folder,
}

/// Returns `path` without `..`, and with links followed in those of its folders that exist.
///
/// The last name is not followed, and need not exist. Each name is spelled as it is on disk.
pub fn resolve_folders(path: &Path) -> PathBuf {
    let mut so_far = PathBuf::new();
    for component in path.components() {
        // Before its root, a drive's letter stands for the current folder on that drive.
        if component != Component::RootDir
            && let Ok(canonical) = canonicalize(&so_far)
        {
            so_far = canonical;
        }

        if component == Component::ParentDir {
            so_far.pop();
        } else {
            so_far.push(component);
        }
    }

    if IGNORES_CASE && !so_far.is_symlink() {
        return canonicalize(&so_far).unwrap_or(so_far);
    }
    so_far
}

/// Returns what `file` leads to, if it is a symbolic link that git has checked out as a plain file.
///
/// Git for Windows does that by default. The file then holds the link's target, and no line end.
pub fn target_of_flattened_link(file: &Path) -> Option<PathBuf> {
    if fs::metadata(file).ok()?.len() > MAX_LINK_BYTES {
        return None;
    }
    let written = fs::read_to_string(file).ok()?;

    let is_relative_path = !written.is_empty() && !written.contains(['\n', ':', '\\']);
    if !is_relative_path || written.starts_with('/') {
        return None;
    }
    canonicalize(parent_folder(file).join(written)).ok()
}

/// Returns `path` with forward slashes, relative to `root` if it is inside it.
pub fn display_path(root: &Path, path: &Path) -> String {
    text::with_slashes(path.strip_prefix(root).unwrap_or(path))
}

/// Returns the top of the working tree that holds `path`.
///
/// This opens no repository, which would cost more than the rest of most calls of the agent hook.
pub fn working_tree_root(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Returns the paths in `folder`, sorted. A folder that cannot be read has none.
pub fn list_folder(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };

    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// Returns the folders of `PATH`, without those that depend on the current folder.
pub fn absolute_search_path() -> Vec<PathBuf> {
    let search_path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&search_path)
        .filter(|folder| folder.is_absolute())
        .collect()
}

/// Yields each path that the program `name` could have in [`absolute_search_path`], in order.
pub fn candidates_on_path(name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let file = program_file(name);
    let folders = absolute_search_path().into_iter();
    folders.map(move |folder| folder.join(&file))
}

/// Returns the name of the file that holds the program `name` on this system.
pub fn program_file(name: &str) -> String {
    format!("{name}{}", env::consts::EXE_SUFFIX)
}

/// Returns the folder that holds `path`.
pub fn parent_folder(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new("."))
}

fn split_names(path: &str) -> Vec<&str> {
    path.split('/').filter(|name| !name.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(text: &str) -> RepoPath {
        RepoPath::new(text)
    }

    #[test]
    fn joining_to_the_root_adds_no_slash() {
        assert_eq!(path("").join(b"a"), path("a"));
        assert_eq!(path("a").join(b"b"), path("a/b"));
    }

    #[test]
    fn a_disk_path_converts_only_inside_the_working_tree() {
        let convert = |text| RepoPath::from_disk_path(Path::new("/repo"), Path::new(text));

        assert_eq!(convert("/repo/a/b"), Some(path("a/b")));
        assert_eq!(convert("/repo"), Some(path("")));
        assert_eq!(convert("/repo/.github/a"), Some(path(".github/a")));
        for outside in ["/repository/a", "/repo/.GIT/config", "/repo/module/.git"] {
            assert_eq!(convert(outside), None, "{outside}");
        }
    }

    #[test]
    fn folders_come_outermost_first_and_the_last_is_the_parent() {
        let file = path("a/b/c");

        assert_eq!(file.folders().collect::<Vec<_>>(), [&b"a"[..], b"a/b"]);
        assert_eq!(file.parent(), path("a/b"));
        assert!(path("a").parent().is_root());
        assert!(path("").parent().is_root());
    }

    #[test]
    fn a_path_is_below_whole_folders_only() {
        let cases = [
            ("src/a/b", "src", Some("a/b")),
            ("src/a", "", Some("src/a")),
            ("", "", Some("")),
            ("src", "src", None),
            ("src2/a", "src", None),
        ];
        for (file, folder, rest) in cases {
            assert_eq!(path(file).strip_folder(&path(folder)), rest.map(path));
            assert_eq!(path(file).is_below(&path(folder)), rest.is_some());
        }
    }

    #[test]
    fn normalising_resolves_dots_and_refuses_to_leave_the_repository() {
        assert_eq!(path("./a//b/../c/").normalised(), Some(path("a/c")));
        assert_eq!(path("a/..").normalised(), Some(path("")));
        assert_eq!(path("...").normalised(), Some(path("...")));
        assert_eq!(path("a/../../a").normalised(), None);
    }

    #[test]
    fn a_relative_path_climbs_only_as_far_as_it_must() {
        let cases = [
            ("docs/a.md", "", "docs/a.md"),
            ("docs/a.md", "docs", "a.md"),
            ("docs/a.md", "docs/checks", "../a.md"),
            ("docs/a.md", "doc/x", "../../docs/a.md"),
            ("docs", "docs", "."),
            ("", "docs", ".."),
        ];
        for (file, folder, relative) in cases {
            assert_eq!(path(file).relative_to(&path(folder)), relative);
        }
    }

    #[test]
    fn a_tail_matches_whole_names_in_any_case() {
        let file = path("a/Docs/README.md");

        for tail in ["readme.md", "docs/readme.md", "a/docs/readme.md"] {
            assert!(file.ends_with(tail), "{tail}");
        }
        for tail in ["me.md", "/readme.md", "x/a/docs/readme.md", ""] {
            assert!(!file.ends_with(tail), "{tail}");
        }
    }

    #[test]
    fn the_extension_comes_from_the_last_name() {
        assert_eq!(path("A/B.tar.GZ").lower_name(), "b.tar.gz");
        assert_eq!(path("A/B.tar.GZ").lower_extension(), "gz");
        assert_eq!(path("A.d/B.tar.GZ").lower_stem(), "b");
        assert_eq!(path(".env").lower_extension(), "env");
        assert_eq!(path("a.d/Makefile").lower_extension(), "");
    }

    #[test]
    fn a_name_that_is_not_utf8_keeps_its_bytes() {
        let file = RepoPath::new(b"caf\xe9");

        assert_eq!(file.bytes(), b"caf\xe9");
        assert_eq!(file.to_string(), "caf\u{fffd}");
    }

    #[test]
    fn a_flattened_link_holds_only_the_path_of_something_that_exists() {
        let folder = tempfile::tempdir().unwrap();
        let root = canonicalize(folder.path()).unwrap();
        fs::write(root.join("target"), "").unwrap();
        let target_with = |content: &str| {
            fs::write(root.join("link"), content).unwrap();
            target_of_flattened_link(&root.join("link"))
        };

        assert_eq!(target_with("./target"), Some(root.join("target")));
        for content in ["target\n", "absent", "", "/"] {
            assert_eq!(target_with(content), None, "{content}");
        }
    }

    #[test]
    fn a_name_in_another_case_is_resolved_where_the_disk_takes_it() {
        let folder = tempfile::tempdir().unwrap();
        let root = canonicalize(folder.path()).unwrap();
        fs::write(root.join("notes"), "").unwrap();
        let typed = root.join("NOTES");

        let expected = if typed.exists() { "notes" } else { "NOTES" };
        assert_eq!(display_path(&root, &resolve_folders(&typed)), expected);
    }

    #[cfg(unix)]
    #[test]
    fn links_are_followed_in_folders_but_not_in_the_last_name() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        fs::create_dir_all(root.join("real/inner")).unwrap();
        std::os::unix::fs::symlink("real/inner", root.join("link")).unwrap();

        assert_eq!(
            resolve_folders(&root.join("link/../new")),
            root.join("real/new")
        );
        assert_eq!(resolve_folders(&root.join("link")), root.join("link"));
        assert_eq!(list_folder(&root), [root.join("link"), root.join("real")]);
        assert!(list_folder(&root.join("absent")).is_empty());
    }
}
