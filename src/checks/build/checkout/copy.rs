//! This module copies a file or folder of the user's for a build, leaving no way back to the original.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::path_map::PathMap;
use super::{mirror, yarn};
use crate::checks::build::ignored;
use crate::fs::platform::{canonicalize, link_like, make_private};
use crate::text;

/// A stale copy is dated this long after 1970, which is in 1981.
const STALE_DATE: Duration = Duration::from_hours(100_000);

/// A `Size` is how much there is to copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Size {
    pub bytes: u64,
    pub files: usize,
}

impl Size {
    /// This size is never reached.
    pub const UNLIMITED: Self = Self {
        bytes: u64::MAX,
        files: usize::MAX,
    };

    /// Returns what is left of this size after `other`, or `None` if that does not fit.
    pub fn less(self, other: Self) -> Option<Self> {
        Some(Self {
            bytes: self.bytes.checked_sub(other.bytes)?,
            files: self.files.checked_sub(other.files)?,
        })
    }
}

/// A `CopyStyle` says what a copy is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CopyStyle {
    /// The files may have been made from those on disk, so the build must see them as out of date.
    Stale,
    /// The files keep their dates, so that what was built from them stays fresh.
    Dated,
    /// As with `Stale`, but nothing binary is copied, since it was compiled from the files on disk.
    StaleText,
}

/// A `CopyPlan` lists what a copy of one file or folder consists of.
#[derive(Debug)]
pub struct CopyPlan {
    from: PathBuf,
    /// Each folder comes before what it holds.
    items: Vec<Item>,
    pub size: Size,
}

#[derive(Debug)]
struct Item {
    path: PathBuf,
    kind: ItemKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum ItemKind {
    Folder,
    File,
    /// This link leads into the worktree, so its copy leads into the checkout.
    LinkToProject,
    Packages,
}

impl CopyPlan {
    /// Lists `from`, or returns `None` as soon as it proves larger than `limit`.
    ///
    /// A link that leads out of the `worktree` is listed as what it leads to. The folders in
    /// `excluded` are left out, as is whatever cannot be read.
    pub fn survey(from: &Path, worktree: &Path, excluded: &[PathBuf], limit: Size) -> Option<Self> {
        let mut plan = Self {
            from: from.to_owned(),
            items: Vec::new(),
            size: Size::default(),
        };

        let mut entries = WalkDir::new(from).follow_links(true).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else {
                continue;
            };
            let kind = kind_of(&entry, worktree, excluded);
            if entry.file_type().is_dir() && kind != Some(ItemKind::Folder) {
                entries.skip_current_dir();
            }

            plan.size.files += 1;
            if kind == Some(ItemKind::File) {
                plan.size.bytes += entry.metadata().map_or(0, |metadata| metadata.len());
            }
            limit.less(plan.size)?;

            let path = entry.into_path();
            plan.items.extend(kind.map(|kind| Item { path, kind }));
        }
        Some(plan)
    }

    /// Makes the copy at `to`, where there must be nothing yet. Only its owner can read it.
    pub fn copy_to(&self, to: &Path, path_map: &PathMap, style: CopyStyle) -> io::Result<()> {
        for Item { path, kind } in &self.items {
            let relative = path.components().skip(self.from.components().count());
            let copy: PathBuf = to.components().chain(relative).collect();

            let result = match kind {
                ItemKind::Folder => fs::create_dir(&copy).and_then(|()| make_private(&copy)),
                ItemKind::File => copy_file(path, &copy, path_map, style),
                ItemKind::Packages => mirror::mirror(path_map, path, &copy),
                ItemKind::LinkToProject => mirror::link_target(path_map, path, &copy)
                    .and_then(|target| link_like(path, &target, &copy)),
            };
            mirror::unless_unreadable(result)?;
        }
        Ok(())
    }
}

/// Returns how `entry` is copied, or `None` if it is left out.
fn kind_of(entry: &walkdir::DirEntry, worktree: &Path, excluded: &[PathBuf]) -> Option<ItemKind> {
    let path = entry.path();
    if entry.path_is_symlink() && canonicalize(path).ok()?.starts_with(worktree) {
        return Some(ItemKind::LinkToProject);
    }

    // A `.git` may name the folder of a repository, which git would then write to.
    if path.ends_with(".git") || excluded.iter().any(|folder| folder == path) {
        return None;
    }
    if !entry.file_type().is_dir() {
        return entry.file_type().is_file().then_some(ItemKind::File);
    }

    if ignored::holds_packages(path) {
        Some(ItemKind::Packages)
    } else if ignored::is_cache(path) {
        None
    } else {
        Some(ItemKind::Folder)
    }
}

/// Copies a file. In a text file, paths into the worktree become paths into the checkout.
fn copy_file(from: &Path, to: &Path, path_map: &PathMap, style: CopyStyle) -> io::Result<()> {
    if yarn::is_map(from)
        && let Some(project) = from.parent()
        && let Some(copy) = to.parent()
    {
        fs::write(
            to,
            yarn::relocate(&text::decode(&fs::read(from)?), project, copy),
        )?;
    } else if let Some(text) = mirror::read_text(from)? {
        fs::write(to, path_map.map_text(&text))?;
    } else if style == CopyStyle::StaleText {
        return Ok(());
    } else {
        io::copy(&mut File::open(from)?, &mut File::create(to)?)?;
    }

    let original = fs::metadata(from)?;
    let date = match style {
        CopyStyle::Dated => original.modified()?,
        CopyStyle::Stale | CopyStyle::StaleText => SystemTime::UNIX_EPOCH + STALE_DATE,
    };
    File::options().write(true).open(to)?.set_modified(date)?;
    fs::set_permissions(to, original.permissions())?;
    make_private(to)
}

/// Returns whether `path` is reached through no symbolic link.
///
/// Through a link, removing or replacing `path` could touch the user's own files.
pub fn is_reached_directly(path: &Path) -> bool {
    let mut folders = path.ancestors().skip(1);
    !path.components().any(|name| name == Component::ParentDir) && !folders.any(Path::is_symlink)
}

/// Makes the folder around `path`. It is an error if a file or a link is in the way.
pub fn make_folder_for(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(folder) if is_reached_directly(path) => fs::create_dir_all(folder),
        _ => Err(io::ErrorKind::NotADirectory.into()),
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;
    use crate::fs::platform::{effective_mode, mode_of};

    /// Returns a folder that holds a worktree and a checkout, and the map between the two.
    fn folders() -> (TempDir, PathMap) {
        let owner = tempfile::tempdir().unwrap();
        let root = canonicalize(owner.path()).unwrap();
        let map = PathMap::new(&root.join("disk"), &root.join("checkout"));
        fs::create_dir_all(map.disk.join("local")).unwrap();
        fs::create_dir(&map.checkout).unwrap();
        (owner, map)
    }

    /// Copies the worktree's folder `local`, and returns the copy.
    fn copy_local(map: &PathMap) -> PathBuf {
        let copy = map.checkout.join("local");
        let plan = CopyPlan::survey(&map.disk.join("local"), &map.disk, &[], Size::UNLIMITED);
        plan.unwrap().copy_to(&copy, map, CopyStyle::Stale).unwrap();
        copy
    }

    #[test]
    fn a_copy_is_private_looks_stale_and_names_the_checkout_unless_it_is_binary() {
        let (_owner, map) = folders();
        let binary = format!("\0{}", map.disk.display());
        fs::write(map.disk.join("local/text"), &binary[1..]).unwrap();
        fs::write(map.disk.join("local/binary"), &binary).unwrap();

        let copy = copy_local(&map);

        let text = fs::read_to_string(copy.join("text")).unwrap();
        assert_eq!(Path::new(&text), map.checkout);
        assert_eq!(fs::read_to_string(copy.join("binary")).unwrap(), binary);

        let metadata = copy.join("text").metadata().unwrap();
        assert_eq!(
            metadata.modified().unwrap(),
            SystemTime::UNIX_EPOCH + STALE_DATE
        );
        assert_eq!(mode_of(&metadata), effective_mode(0o600));
    }

    #[cfg(unix)]
    #[test]
    fn no_link_or_git_folder_of_a_copy_leads_back() {
        use std::os::unix::fs::symlink;

        let (owner, map) = folders();
        fs::write(owner.path().join("outside"), "content").unwrap();
        fs::write(map.disk.join("tracked"), "").unwrap();
        fs::write(map.disk.join("local/.git"), "").unwrap();
        symlink(owner.path().join("outside"), map.disk.join("local/out")).unwrap();
        symlink(
            owner.path().join("missing"),
            map.disk.join("local/dangling"),
        )
        .unwrap();
        symlink(map.disk.join("tracked"), map.disk.join("local/in")).unwrap();

        let copy = copy_local(&map);

        assert!(copy.join("out").symlink_metadata().unwrap().is_file());
        assert_eq!(
            fs::read_link(copy.join("in")).unwrap(),
            map.checkout.join("tracked")
        );
        assert!(!copy.join("dangling").is_symlink() && !copy.join(".git").exists());
    }

    #[test]
    fn a_survey_gives_up_past_its_limit() {
        let (_owner, map) = folders();
        fs::write(map.disk.join("local/file"), "four").unwrap();
        let fits = |bytes, files| {
            CopyPlan::survey(
                &map.disk.join("local"),
                &map.disk,
                &[],
                Size { bytes, files },
            )
            .is_some()
        };

        assert!(fits(4, 2));
        assert!(!fits(3, 2) && !fits(4, 1));
    }
}
