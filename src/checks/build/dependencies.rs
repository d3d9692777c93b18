//! Letting a private checkout use the working tree's ignored dependencies.
//!
//! A package is linked, not copied. But a dependency folder also points back at the project, by a
//! workspace link or an editable install, and following that would build the files on disk. So the
//! folders that hold such pointers are rebuilt in the checkout, with each pointer turned to it.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::{Context, Result};
use bstr::{ByteSlice, ByteVec};
use serde::Deserialize;

use crate::config::Build;
use crate::fs::path::RepoPath;
use crate::fs::plan::symlink;
use crate::git::{Oid, Repo};

pub const PACKAGES: &str = "node_modules";
const LARGEST_POINTER_FILE: u64 = 4 << 20;
/// An unknown ignored folder is copied up to this size, and linked past it.
const LARGEST_COPY: u64 = 20 << 20;
const MOST_COPIED_FILES: usize = 2000;

#[derive(Deserialize)]
struct Folders {
    dependencies: Vec<String>,
    outputs: Vec<String>,
    manifests: Vec<String>,
}

static FOLDERS: LazyLock<Folders> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../../rules/ignored-folders.toml"))
        .expect("the tests load the lists")
});

pub struct Lender {
    disk: PathBuf,
    checkout: PathBuf,
    /// What git ignores on the disk. A `vendor` folder that is committed is source like any other.
    ignored: Vec<RepoPath>,
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir()
}

fn is_dependencies(folder: &Path) -> bool {
    FOLDERS.dependencies.contains(&name_of(folder)) || is_environment(folder)
}

fn is_output(name: &str) -> bool {
    FOLDERS.outputs.iter().any(|output| {
        output
            .strip_prefix('*')
            .map_or(output == name, |ending| name.ends_with(ending))
    })
}

/// Whether a folder inside a dependency folder can hold pointers to the project.
fn holds_pointers(folder: &Path) -> bool {
    let name = name_of(folder);
    let parent = folder.parent().unwrap_or(folder);
    match name_of(parent).as_str() {
        "node_modules" => name == ".bin" || name.starts_with('@'),
        "vendor" => true,
        "lib" | "Lib" => {
            name.starts_with("python") || name.starts_with("pypy") || name == "site-packages"
        }
        _ => {
            name == "site-packages"
                || (is_environment(parent)
                    && matches!(name.as_str(), "bin" | "lib" | "Lib" | "Scripts"))
        }
    }
}

fn remove(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(meta) if meta.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

impl Lender {
    pub fn new(disk: &Path, checkout: &Path, ignored: Vec<RepoPath>) -> Self {
        Self {
            disk: disk.into(),
            checkout: checkout.into(),
            ignored,
        }
    }

    /// For a worktree inside another, whose packages Node finds by looking upwards.
    pub fn lend_packages(outer: &Path, checkout: &Path) -> Result<()> {
        let (lender, lent) = (
            Self::new(outer, checkout, vec![RepoPath::new(PACKAGES)]),
            checkout.join(PACKAGES),
        );
        remove(&lent)
            .and_then(|()| lender.rebuild(&outer.join(PACKAGES), &lent))
            .context("cannot lend the outer worktree's packages")
    }

    /// Returns what still leads back to the working tree, if anything does.
    pub fn lend(&self, repo: &Repo, tree: Oid, builds: &[Build]) -> Result<Option<String>> {
        let files = repo.changes(tree, &[])?;
        let ledger = self.checkout.join(".git/lent");
        // What the last run lent may be gone from the disk now. Through a link, a removal would reach the user's files.
        let is_inside = |path: &Path| {
            path.parent()
                .is_some_and(|folder| dunce::canonicalize(folder).is_ok_and(|real| real == folder))
        };
        let is_tracked = |path: &[u8]| {
            let inside = [path, b"/"].concat();
            let from = |start: &[u8]| {
                files
                    .get(files.partition_point(|file| file.path.bytes() < start))
                    .map(|file| file.path.bytes())
            };
            from(path) == Some(path) || from(&inside).is_some_and(|next| next.starts_with(&inside))
        };
        for path in fs::read(&ledger)
            .unwrap_or_default()
            .split_str("\0")
            .filter(|path| !path.is_empty() && !is_tracked(path))
        {
            let lent = self.checkout.join(path.to_path_lossy());
            if is_inside(&lent) {
                remove(&lent)?;
            }
        }
        let mut wanted = self.ignored.clone();
        wanted.retain(|path| {
            !is_tracked(path.bytes())
                && !is_output(&name_of(&path.as_path()))
                && is_inside(&self.checkout.join(path.as_path()))
        });
        fs::write(
            &ledger,
            bstr::join("\0", wanted.iter().map(|path| path.bytes())),
        )?;
        for path in wanted {
            let (from, to) = (
                self.disk.join(path.as_path()),
                self.checkout.join(path.as_path()),
            );
            remove(&to)
                .and_then(|()| self.lend_one(&from, &to))
                .with_context(|| format!("cannot lend {path} to the private checkout"))?;
        }

        let manifests = files
            .iter()
            .filter(|file| FOLDERS.manifests.contains(&name_of(&file.path.as_path())));
        let mut texts = manifests
            .map(|file| repo.blob(file.blob))
            .collect::<Result<Vec<_>>>()?;
        texts.extend(builds.iter().map(|build| build.run.clone().into_bytes()));
        texts.iter().for_each(|text| self.link_neighbours(text));

        let leads_back = |path: &Path| {
            dunce::canonicalize(self.checkout.join(path))
                .is_ok_and(|target| self.is_source(&target))
        };
        Ok(files
            .iter()
            .find(|file| file.is_link && leads_back(&file.path.as_path()))
            .map(|link| format!("the link {} leads there", link.path)))
    }

    fn lend_one(&self, from: &Path, to: &Path) -> io::Result<()> {
        if from.is_dir() && is_dependencies(from) {
            self.rebuild(from, to)
        } else if from.is_symlink() {
            self.relink(from, to)
        } else if from.join(".git").exists() || !is_small(from) {
            symlink(from, to)
        } else {
            self.copy(from, to)
        }
    }

    fn rebuild(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let entry = entry?;
            let (from, to, kind) = (entry.path(), to.join(entry.file_name()), entry.file_type()?);
            if matches!(
                name_of(&from).as_str(),
                "__pycache__" | ".cache" | ".vite" | ".vite-temp" | ".tmp"
            ) {
                // A cache may hold what was compiled from the disk.
            } else if kind.is_symlink() {
                self.relink(&from, &to)?;
            } else if kind.is_dir() && holds_pointers(&from) {
                self.rebuild(&from, &to)?;
            } else if kind.is_dir()
                && from
                    .parent()
                    .is_some_and(|folder| folder.ends_with("site-packages"))
            {
                // An installer would delete the user's files through a link to a folder. Across devices there is no other way.
                link_files(&from, &to)
                    .or_else(|_| remove(&to).and_then(|()| symlink(&from, &to)))?;
            } else if kind.is_file() && entry.metadata()?.len() <= LARGEST_POINTER_FILE {
                self.copy_file(&from, &to)?;
            } else {
                symlink(&from, &to)?;
            }
        }
        Ok(())
    }

    /// A link to the project leads to the checkout, as does one to a neighbour, such as `lib64` to `lib`.
    fn relink(&self, from: &Path, to: &Path) -> io::Result<()> {
        let written = fs::read_link(from)?;
        let target = match dunce::canonicalize(from) {
            _ if matches!(
                written.components().collect::<Vec<_>>()[..],
                [Component::Normal(_)]
            ) =>
            {
                written
            }
            Ok(real) if self.is_source(&real) => self.repointed(&real),
            Ok(_) if written.is_relative() => from.parent().unwrap_or(from).join(written),
            _ => self.repointed(&written),
        };
        symlink(target, to)
    }

    fn copy(&self, from: &Path, to: &Path) -> io::Result<()> {
        for entry in walkdir::WalkDir::new(from) {
            let entry = entry?;
            let to = counterpart(entry.path(), from, to);
            match entry.file_type() {
                kind if kind.is_dir() => fs::create_dir(to)?,
                kind if kind.is_symlink() => self.relink(entry.path(), &to)?,
                kind if kind.is_file() => self.copy_file(entry.path(), &to)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// The copy is dated long ago: if it is an output made from the disk, the build must see it as stale.
    fn copy_file(&self, from: &Path, to: &Path) -> io::Result<()> {
        let Ok(bytes) = fs::read(from) else {
            return symlink(from, to);
        };
        fs::write(
            to,
            if bytes.contains(&0) {
                bytes
            } else {
                self.repoint_text(&bytes)
            },
        )?;
        fs::File::options()
            .write(true)
            .open(to)?
            .set_modified(SystemTime::UNIX_EPOCH + std::time::Duration::from_hours(100_000))?;
        fs::set_permissions(to, fs::metadata(from)?.permissions())
    }

    /// A manifest may depend on `../library`, beside the repository.
    fn link_neighbours(&self, text: &[u8]) {
        let (Some(beside_disk), Some(beside_checkout)) =
            (self.disk.parent(), self.checkout.parent())
        else {
            return;
        };
        for rest in text.split_str("../").skip(1) {
            let name =
                rest[..rest.find_byteset("/\"' \t\r\n").unwrap_or(rest.len())].to_path_lossy();
            if matches!(name.components().next(), Some(Component::Normal(_)))
                && beside_disk.join(&name).exists()
            {
                let _ = symlink(beside_disk.join(&name), beside_checkout.join(&name));
            }
        }
    }

    /// Whether `path` is one of the project's own files on disk, as against a package installed among them.
    fn is_source(&self, path: &Path) -> bool {
        let Ok(inside) = path.strip_prefix(&self.disk) else {
            return false;
        };
        let is_installed = path
            .ancestors()
            .take_while(|folder| *folder != self.disk)
            .any(is_dependencies)
            && self
                .ignored
                .iter()
                .any(|ignored| inside.starts_with(ignored.as_path()));
        !is_installed && !path.starts_with(&self.checkout)
    }

    pub fn disk(&self) -> &Path {
        &self.disk
    }

    pub fn repointed(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.disk)
            .map_or_else(|_| path.to_owned(), |inside| self.checkout.join(inside))
    }

    /// Where `text` names the working tree, and not some longer path that only starts or ends like it.
    fn mentions<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> {
        let disk = self.disk.as_os_str().as_encoded_bytes();
        let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        text.find_iter(disk).filter(move |&at| {
            !text[..at].last().is_some_and(is_name)
                && !text.get(at + disk.len()).is_some_and(is_name)
        })
    }

    pub fn is_named_in(&self, text: &[u8]) -> bool {
        self.mentions(text).next().is_some()
    }

    fn repoint_text(&self, text: &[u8]) -> Vec<u8> {
        let (mut repointed, mut done) = (Vec::new(), 0);
        for at in self.mentions(text) {
            repointed.extend(&text[done..at]);
            repointed.extend(self.checkout.as_os_str().as_encoded_bytes());
            done = at + self.disk.as_os_str().len();
        }
        repointed.extend(&text[done..]);
        repointed
    }

    /// The search paths that name the working tree, turned to the checkout.
    pub fn environment(&self) -> impl Iterator<Item = (OsString, OsString)> {
        let is_search_path = |name: &OsString| {
            name.to_str().is_some_and(|name| {
                name.ends_with("PATH")
                    || matches!(
                        name,
                        "VIRTUAL_ENV" | "CONDA_PREFIX" | "RUBYLIB" | "PERL5LIB" | "INIT_CWD"
                    )
            })
        };
        let named = std::env::vars_os().filter(move |(name, value)| {
            is_search_path(name) && self.is_named_in(value.as_encoded_bytes())
        });
        named.filter_map(|(name, value)| {
            Some((
                name,
                self.repoint_text(value.as_encoded_bytes())
                    .into_os_string()
                    .ok()?,
            ))
        })
    }
}

/// A folder of its own, whose files are hard links.
fn link_files(from: &Path, to: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let to = counterpart(entry.path(), from, to);
        if entry.file_type().is_dir() {
            fs::create_dir(to)?
        } else {
            fs::hard_link(entry.path(), to)?
        }
    }
    Ok(())
}

/// Where `path`, which is in or at `from`, belongs under `to`.
fn counterpart(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components()
        .chain(path.components().skip(from.components().count()))
        .collect()
}

fn is_small(path: &Path) -> bool {
    let mut bytes = 0;
    walkdir::WalkDir::new(path)
        .into_iter()
        .enumerate()
        .all(|(files, entry)| {
            bytes += entry
                .ok()
                .and_then(|entry| entry.metadata().ok())
                .map_or(LARGEST_COPY, |meta| meta.len());
            bytes < LARGEST_COPY && files < MOST_COPIED_FILES
        })
}
