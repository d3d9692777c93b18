//! A mirror is the checkout's own copy of a folder of installed packages.
//!
//! A build can patch, delete or reinstall its packages with no effect on the user's, and Node resolves
//! every import inside the checkout. Workspace links and editable installs are changed to lead there.
//!
//! A mirror stays between runs, and only what differs is replaced.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, DirEntry, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::path_map::PathMap;
use crate::checks::build::ignored::{self, NODE_MODULES, PYCACHE, SITE_PACKAGES, file_name};
use crate::fs::platform::{canonicalize, changed_at, link_like, read_link};
use crate::parallel;
use crate::process::remove_all;

/// A larger file is not searched for paths.
const MAX_TEXT_BYTES: u64 = 4 << 20;

/// A larger file, such as a native library, is shared through a hard link to save room.
const MAX_COPIED_BYTES: u64 = 16 << 20;

/// Beside the packages, these may hold what was compiled from the project's files.
const CACHES: [&str; 5] = [PYCACHE, ".cache", ".vite", ".vite-temp", ".tmp"];

/// In these files, a Python package records where it came from, and what an uninstall must delete.
const INSTALL_RECORDS: [&str; 2] = ["direct_url.json", "RECORD"];

/// A `FolderRole` says what the files directly in a folder of packages are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum FolderRole {
    /// They are a package's own, so they are copied as they are.
    Package,
    /// They are launchers and indexes, which may name the project.
    Index,
    /// A tool generated them and all below them, so any may name the project.
    Generated,
}

/// Makes `to` a mirror of the packages in `from`.
pub fn mirror(path_map: &PathMap, from: &Path, to: &Path) -> io::Result<()> {
    Mirror { path_map }.sync_folder(from, to, FolderRole::Index)
}

#[derive(Clone, Copy, Debug)]
struct Mirror<'a> {
    path_map: &'a PathMap,
}

impl Mirror<'_> {
    fn sync_folder(self, from: &Path, to: &Path, role: FolderRole) -> io::Result<()> {
        if !to
            .symlink_metadata()
            .is_ok_and(|metadata| metadata.is_dir())
        {
            remove_all(to)?;
            fs::create_dir(to)?;
        }
        let wanted = entries_of(from, role)?;
        let present = entries_of(to, role)?;

        for (name, entry) in &present {
            if !wanted.contains_key(name) {
                remove_all(&entry.path())?;
            }
        }

        let wanted = Vec::from_iter(wanted);
        let results = parallel::map(&wanted, |(name, entry)| {
            unless_unreadable(self.sync_entry(entry, &to.join(name), present.get(name), role))
        });
        results.into_iter().collect()
    }

    /// Makes `to` match `entry`. `present` is what is there already.
    fn sync_entry(
        self,
        entry: &DirEntry,
        to: &Path,
        present: Option<&DirEntry>,
        role: FolderRole,
    ) -> io::Result<()> {
        let from = entry.path();
        let kind = entry.file_type()?;

        if kind.is_dir() {
            self.sync_folder(&from, to, role_of(&from, role))
        } else if kind.is_symlink() {
            self.sync_link(&from, to)
        } else if !kind.is_file() {
            Ok(())
        } else if role != FolderRole::Package
            || INSTALL_RECORDS.iter().any(|name| from.ends_with(name))
        {
            self.sync_text(&from, to)
        } else {
            let copy = present.and_then(|present| present.metadata().ok());
            sync_file(&from, &entry.metadata()?, to, copy.as_ref())
        }
    }

    fn sync_link(self, from: &Path, to: &Path) -> io::Result<()> {
        let target = link_target(self.path_map, from, to)?;
        if read_link(to).is_ok_and(|present| present == target) {
            return Ok(());
        }
        remove_all(to)?;
        link_like(from, &target, to)
    }

    fn sync_text(self, from: &Path, to: &Path) -> io::Result<()> {
        let Some(text) = read_text(from)? else {
            return sync_file(
                from,
                &fs::metadata(from)?,
                to,
                to.symlink_metadata().ok().as_ref(),
            );
        };

        let content = self.path_map.map_text(&text);
        if !to.is_symlink() && fs::read(to).is_ok_and(|present| present == content) {
            return Ok(());
        }
        remove_all(to)?;
        fs::write(to, content)?;
        fs::set_permissions(to, fs::metadata(from)?.permissions())
    }
}

/// Drops the error of a file that has gone or cannot be read, as a build in place could not read it either.
pub fn unless_unreadable(result: io::Result<()>) -> io::Result<()> {
    match result.as_ref().map_err(io::Error::kind) {
        Err(io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied) => Ok(()),
        _ => result,
    }
}

/// Lists `folder`, without the caches of an index. The user's were made from the files on disk.
fn entries_of(folder: &Path, role: FolderRole) -> io::Result<HashMap<OsString, DirEntry>> {
    let mut entries = HashMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();

        let is_cache = || CACHES.iter().any(|cache| name == *cache);
        if role != FolderRole::Index || !is_cache() {
            entries.insert(name, entry);
        }
    }
    Ok(entries)
}

/// Returns the role of `folder`, which is directly in a folder with `outer_role`.
fn role_of(folder: &Path, outer_role: FolderRole) -> FolderRole {
    let name = file_name(folder);
    let parent = folder.parent().unwrap_or(folder);

    let is_index = match &*file_name(parent) {
        NODE_MODULES if name.starts_with('.') => return FolderRole::Generated,
        _ if name == NODE_MODULES || name == SITE_PACKAGES => true,
        "vendor" => name == "composer" || name == "bin",
        _ => matches!(&*name, "bin" | "Scripts") && ignored::is_python_environment(parent),
    };
    match (is_index, outer_role) {
        (true, _) => FolderRole::Index,
        (false, FolderRole::Generated) => FolderRole::Generated,
        (false, _) => FolderRole::Package,
    }
}

/// Returns the content of the file at `path`, unless it is binary or large.
pub fn read_text(path: &Path) -> io::Result<Option<Vec<u8>>> {
    if fs::metadata(path)?.len() > MAX_TEXT_BYTES {
        return Ok(None);
    }
    let content = fs::read(path)?;
    Ok((!content.contains(&0)).then_some(content))
}

/// Makes `to` equal to the file `from`. `original` and `copy` describe the two as they are now.
fn sync_file(
    from: &Path,
    original: &Metadata,
    to: &Path,
    copy: Option<&Metadata>,
) -> io::Result<()> {
    let modified = original.modified()?;
    if let Some(copy) = copy {
        // Some installers give every file the same date, so the copy must also be the later of the two.
        let looks_equal =
            copy.is_file() && copy.len() == original.len() && copy.modified()? == modified;
        if looks_equal && changed_at(copy) >= changed_at(original) {
            return Ok(());
        }
        remove_all(to)?;
    }

    // A hard link cannot reach another file system.
    if original.len() > MAX_COPIED_BYTES && fs::hard_link(from, to).is_ok() {
        return Ok(());
    }

    let mut source = File::open(from)?;
    let mut copy = File::create(to)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_permissions(original.permissions())?;
    copy.set_modified(modified)
}

/// Returns the target for a link at `to`, which stands in for the link at `from`.
pub fn link_target(path_map: &PathMap, from: &Path, to: &Path) -> io::Result<PathBuf> {
    let written = read_link(from)?;
    let target = lexical_target(from, &written);

    // A link may leave the project and come back, as one that `npm link` made does.
    if !path_map.covers(&target) {
        let real = canonicalize(from).ok().filter(|real| path_map.covers(real));
        return Ok(real.map_or(target, |real| path_map.map_path(&real)));
    }

    let mapped = path_map.map_path(&target);
    if lexical_target(to, &written) == mapped {
        return Ok(written);
    }
    Ok(mapped)
}

/// Returns the absolute path that a `link` with the text `written` names, following no other link.
fn lexical_target(link: &Path, written: &Path) -> PathBuf {
    let mut target = PathBuf::new();
    for component in link.parent().unwrap_or(link).join(written).components() {
        if component == Component::ParentDir {
            target.pop();
        } else {
            target.push(component);
        }
    }
    target
}

#[cfg(test)]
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
            let root = canonicalize(owner.path()).unwrap();
            let map = PathMap::new(&root.join("disk"), &root.join("checkout"));
            fs::create_dir(&map.checkout).unwrap();
            Self { map, _owner: owner }
        }

        fn write(&self, path: &str, content: &str) {
            let path = self.map.disk.join(NODE_MODULES).join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }

        /// Brings the mirror up to date, and returns where it is.
        fn mirror(&self) -> PathBuf {
            let to = self.map.checkout.join(NODE_MODULES);
            mirror(&self.map, &self.map.disk.join(NODE_MODULES), &to).unwrap();
            to
        }
    }

    #[test]
    fn paths_are_mapped_in_what_a_tool_wrote_and_not_in_a_packages_own_files() {
        let folders = Folders::new();
        let disk = folders.map.disk.display().to_string();
        let own = ["tool/cli", ".pnpm/a@1/node_modules/a/index.js"];
        let written = [
            "a.dist-info/RECORD",
            ".bin/tool",
            ".prisma/client/index.js",
            ".modules.yaml",
        ];
        for path in own.iter().chain(&written) {
            folders.write(path, &disk);
        }

        let mirror = folders.mirror();

        for path in own {
            assert_eq!(
                fs::read_to_string(mirror.join(path)).unwrap(),
                disk,
                "{path}"
            );
        }
        for path in written {
            let content = fs::read_to_string(mirror.join(path)).unwrap();
            assert_eq!(Path::new(&content), folders.map.checkout, "{path}");
        }
    }

    #[cfg(windows)]
    #[test]
    fn a_junction_into_the_project_leads_to_the_checkout_and_goes_with_its_original() {
        let folders = Folders::new();
        let PathMap { disk, checkout, .. } = &folders.map;
        folders.write("tool/cli", "");
        fs::create_dir(disk.join("lib")).unwrap();
        let original = disk.join(NODE_MODULES).join("lib");
        junction::create(disk.join("lib"), &original).unwrap();

        let link = folders.mirror().join("lib");
        fs::create_dir(checkout.join("lib")).unwrap();
        assert_eq!(canonicalize(&link).unwrap(), checkout.join("lib"));

        fs::remove_dir(original).unwrap();
        folders.mirror();
        assert!(!link.is_symlink() && checkout.join("lib").is_dir());
    }

    #[cfg(unix)]
    #[test]
    fn a_link_into_the_project_leads_to_the_checkout_however_it_is_written() {
        use std::os::unix::fs::symlink;

        let folders = Folders::new();
        let PathMap { disk, checkout, .. } = &folders.map;
        folders.write("tool/cli", "");
        fs::create_dir(disk.join("lib")).unwrap();
        let global = disk.with_file_name("global");
        symlink(disk.join("lib"), &global).unwrap();

        let links = [
            ("a", Path::new("../lib")),
            ("b", &disk.join("lib")),
            ("c", &global),
        ];
        for (name, target) in links {
            symlink(target, disk.join(NODE_MODULES).join(name)).unwrap();
        }
        fs::create_dir(checkout.join("lib")).unwrap();
        let mirror = folders.mirror();

        for (name, _) in links {
            assert_eq!(
                canonicalize(mirror.join(name)).unwrap(),
                checkout.join("lib")
            );
        }
    }

    #[test]
    fn a_mirror_follows_the_users_packages_and_keeps_its_own_cache() {
        let folders = Folders::new();
        for path in [
            "old/index.js",
            "kept/index.js",
            "patched/index.js",
            ".cache/users",
        ] {
            folders.write(path, "1");
        }
        let mirror = folders.mirror();
        fs::create_dir(mirror.join(".cache")).unwrap();
        fs::write(mirror.join("kept/added-by-a-build"), "").unwrap();
        fs::write(mirror.join("patched/index.js"), "by a build").unwrap();

        for package in ["old", "kept"] {
            fs::remove_dir_all(folders.map.disk.join(NODE_MODULES).join(package)).unwrap();
        }
        folders.write("kept/index.js", "22");
        folders.mirror();

        assert_eq!(
            fs::read_to_string(mirror.join("kept/index.js")).unwrap(),
            "22"
        );
        assert_eq!(
            fs::read_to_string(mirror.join("patched/index.js")).unwrap(),
            "1"
        );
        assert!(mirror.join(".cache").exists());
        for gone in ["old", "kept/added-by-a-build", ".cache/users"] {
            assert!(!mirror.join(gone).exists(), "{gone}");
        }
    }
}
