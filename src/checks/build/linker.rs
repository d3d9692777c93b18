//! The linker makes an ignored file or folder of the working tree available in a private checkout.
//!
//! Packages are linked and not copied. But a folder of dependencies also points back at the
//! project, through a workspace link or an editable install. Following such a pointer would build
//! the files on disk. So the folders that hold pointers are rebuilt in the checkout, with each
//! pointer changed to lead there.

use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::ignored_folders::{self, SITE_PACKAGES};
use super::path_map::PathMap;
use crate::fs::path::RepoPath;
use crate::fs::plan::symlink;

/// A larger file among the dependencies is linked, without a search for paths in it.
const MAX_POINTER_FILE_BYTES: u64 = 4 << 20;

/// An ignored folder of an unknown kind is copied if it is within both limits, and linked if not.
const MAX_COPY_BYTES: u64 = 20 << 20;
const MAX_COPY_FILES: usize = 2000;

/// Copies are dated this long after 1970, which is in 1981.
const COPY_DATE: Duration = Duration::from_hours(100_000);

/// A `Linker` links or copies paths from a worktree into a checkout.
#[derive(Clone, Copy, Debug)]
pub struct Linker<'a> {
    path_map: &'a PathMap,
    /// Git ignores these paths in the worktree. A committed `vendor` folder is source like any
    /// other.
    ignored: &'a [RepoPath],
}

impl<'a> Linker<'a> {
    /// Makes a linker for a worktree in which git ignores the paths `ignored`.
    pub fn new(path_map: &'a PathMap, ignored: &'a [RepoPath]) -> Self {
        Self { path_map, ignored }
    }

    /// Makes `from` available at `to`, in the way that suits its kind and size.
    pub fn link(self, from: &Path, to: &Path) -> io::Result<()> {
        if from.is_dir() && ignored_folders::holds_dependencies(from) {
            self.rebuild_folder(from, to)
        } else if from.is_symlink() {
            self.copy_link(from, to)
        } else if from.join(".git").exists() || !is_small(from) {
            symlink(from, to)
        } else {
            self.copy_tree(from, to)
        }
    }

    /// Makes `to` a real folder with the dependencies in `from`, none of which leads to the project.
    pub fn rebuild_folder(self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            self.rebuild_entry(&entry, &to.join(entry.file_name()))?;
        }
        Ok(())
    }

    /// Returns whether `path` in the checkout resolves to one of the project's files on disk.
    pub fn leads_to_project(self, path: &RepoPath) -> bool {
        let target = dunce::canonicalize(self.path_map.checkout.join(path.as_path()));
        target.is_ok_and(|target| self.is_project_file(&target))
    }

    fn rebuild_entry(self, entry: &DirEntry, to: &Path) -> io::Result<()> {
        let from = entry.path();
        let kind = entry.file_type()?;

        if ignored_folders::is_cache(&from) {
            Ok(())
        } else if kind.is_symlink() {
            self.copy_link(&from, to)
        } else if kind.is_dir() && ignored_folders::may_point_to_project(&from) {
            self.rebuild_folder(&from, to)
        } else if kind.is_dir() && is_in_site_packages(&from) {
            link_python_package(&from, to)
        } else if kind.is_file() && entry.metadata()?.len() <= MAX_POINTER_FILE_BYTES {
            self.copy_file(&from, to)
        } else {
            symlink(&from, to)
        }
    }

    /// Copies a symbolic link. If it led to the project's files, the copy leads to the checkout's.
    fn copy_link(self, from: &Path, to: &Path) -> io::Result<()> {
        let written = fs::read_link(from)?;

        // A link to a sibling, such as `lib64` to `lib`, must lead to the checkout's own sibling.
        if is_bare_name(&written) {
            return symlink(written, to);
        }

        let target = match dunce::canonicalize(from) {
            Ok(real) if self.is_project_file(&real) => self.path_map.map_path(&real),
            Ok(_) if written.is_relative() => from.parent().unwrap_or(from).join(written),
            _ => self.path_map.map_path(&written),
        };
        symlink(target, to)
    }

    fn copy_tree(self, from: &Path, to: &Path) -> io::Result<()> {
        for entry in WalkDir::new(from) {
            let entry = entry?;
            let copy = counterpart(entry.path(), from, to);
            let kind = entry.file_type();

            if kind.is_dir() {
                fs::create_dir(copy)?;
            } else if kind.is_symlink() {
                self.copy_link(entry.path(), &copy)?;
            } else if kind.is_file() {
                self.copy_file(entry.path(), &copy)?;
            }
        }
        Ok(())
    }

    /// Copies a file. In a text file, paths into the worktree become paths into the checkout.
    fn copy_file(self, from: &Path, to: &Path) -> io::Result<()> {
        let Ok(mut content) = fs::read(from) else {
            return symlink(from, to);
        };
        let is_binary = content.contains(&0);
        if !is_binary {
            content = self.path_map.map_text(&content);
        }
        fs::write(to, content)?;

        // The file may be an output that was made from the disk, so the build must see it as stale.
        let copy = File::options().write(true).open(to)?;
        copy.set_modified(SystemTime::UNIX_EPOCH + COPY_DATE)?;
        fs::set_permissions(to, fs::metadata(from)?.permissions())
    }

    /// Returns whether `path` is one of the project's own files on disk, and no installed package.
    fn is_project_file(self, path: &Path) -> bool {
        let PathMap { disk, checkout } = self.path_map;
        let Ok(relative) = path.strip_prefix(disk) else {
            return false;
        };

        let mut folders = path.ancestors().take_while(|folder| folder != disk);
        let mut ignored = self.ignored.iter();
        let is_installed = folders.any(ignored_folders::holds_dependencies)
            && ignored.any(|ignored| relative.starts_with(ignored.as_path()));

        // The cache folder, and so the checkout, may itself be inside the worktree.
        !is_installed && !path.starts_with(checkout)
    }
}

/// Removes the file, link or folder at `path`, if there is one. It follows no link.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Makes a real folder of hard links, since an installer would delete through a link to the folder.
fn link_python_package(from: &Path, to: &Path) -> io::Result<()> {
    if hard_link_tree(from, to).is_ok() {
        return Ok(());
    }

    // Hard links cannot cross devices, and there a symbolic link is the only way.
    remove(to)?;
    symlink(from, to)
}

fn hard_link_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let link = counterpart(entry.path(), from, to);

        if entry.file_type().is_dir() {
            fs::create_dir(link)?;
        } else {
            fs::hard_link(entry.path(), link)?;
        }
    }
    Ok(())
}

fn is_in_site_packages(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| folder.ends_with(SITE_PACKAGES))
}

fn is_bare_name(path: &Path) -> bool {
    let mut components = path.components();
    matches!(components.next(), Some(Component::Normal(_))) && components.next().is_none()
}

/// Returns where `path`, which is `from` or is inside it, belongs under `to`.
///
/// Unlike `Path::join`, this adds no trailing slash when `path` is `from` itself.
fn counterpart(path: &Path, from: &Path, to: &Path) -> PathBuf {
    let relative = path.components().skip(from.components().count());
    to.components().chain(relative).collect()
}

/// Returns whether `path` is small enough to copy. Anything unreadable makes it too large.
fn is_small(path: &Path) -> bool {
    let mut total_bytes = 0;

    for (count, entry) in WalkDir::new(path).into_iter().enumerate() {
        let Ok(metadata) = entry.and_then(|entry| entry.metadata()) else {
            return false;
        };
        total_bytes += metadata.len();
        if total_bytes >= MAX_COPY_BYTES || count >= MAX_COPY_FILES {
            return false;
        }
    }
    true
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    /// `Folders` are a worktree and a checkout, with no repository.
    struct Folders {
        map: PathMap,
        _owner: tempfile::TempDir,
    }

    impl Folders {
        fn new() -> Self {
            let owner = tempfile::tempdir().unwrap();
            let root = owner.path().canonicalize().unwrap();
            let map = PathMap::new(&root.join("disk"), &root.join("checkout"));
            fs::create_dir(&map.checkout).unwrap();
            Self { map, _owner: owner }
        }

        fn write(&self, path: &str, content: &str) {
            let path = self.map.disk.join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }

        /// Links the ignored `path`, and returns where it is in the checkout.
        fn link(&self, path: &str) -> PathBuf {
            let ignored = [RepoPath::new(path)];
            let linked = self.map.checkout.join(path);
            let linker = Linker::new(&self.map, &ignored);
            linker.link(&self.map.disk.join(path), &linked).unwrap();
            linked
        }
    }

    #[test]
    fn a_package_is_linked_a_workspace_link_is_redirected_and_a_cache_is_left_out() {
        let folders = Folders::new();
        let PathMap { disk, checkout } = &folders.map;
        folders.write("lib/state", "");
        folders.write("node_modules/tool/cli", "");
        folders.write("node_modules/.cache/compiled", "");
        symlink("../lib", disk.join("node_modules/lib")).unwrap();
        symlink("tool", disk.join("node_modules/alias")).unwrap();

        let linked = folders.link("node_modules");

        let target = |name| fs::read_link(linked.join(name)).unwrap();
        assert_eq!(target("tool"), disk.join("node_modules/tool"));
        assert_eq!(target("lib"), checkout.join("lib"));
        assert_eq!(target("alias"), Path::new("tool"));
        assert!(!linked.join(".cache").exists());
    }

    #[test]
    fn a_copy_of_a_text_file_names_the_checkout_and_looks_stale() {
        let folders = Folders::new();
        let PathMap { disk, checkout } = &folders.map;
        folders.write("local.cfg", &format!("{}/lib", disk.display()));

        let copy = folders.link("local.cfg");

        let content = fs::read_to_string(&copy).unwrap();
        let modified = copy.metadata().unwrap().modified().unwrap();
        assert_eq!(Path::new(&content), checkout.join("lib"));
        assert_eq!(modified, SystemTime::UNIX_EPOCH + COPY_DATE);
    }

    #[test]
    fn a_binary_file_is_copied_as_it_is() {
        let folders = Folders::new();
        let content = format!("\0{}", folders.map.disk.display());
        folders.write("data", &content);

        assert_eq!(fs::read_to_string(folders.link("data")).unwrap(), content);
    }

    #[test]
    fn another_repository_is_linked_and_not_copied() {
        let folders = Folders::new();
        folders.write("nested/.git", "");

        assert!(folders.link("nested").is_symlink());
    }
}
