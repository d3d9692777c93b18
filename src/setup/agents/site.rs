//! Finds and edits hosts' files under one folder, without replacing a link or changing an encoding.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use encoding_rs::mem::{decode_latin1, encode_latin1_lossy};

use super::instructions;
use crate::fs::path::{RepoPath, display_path, target_of_flattened_link};
use crate::fs::plan::{FileState, PLAIN_MODE, Plan};
use crate::fs::platform::canonicalize;
use crate::git::Repo;
use crate::hosts::{self, EntryScope, Host, Places};
use crate::{config, text};

/// An `InstallSite` is where an install goes: a repository's working tree, or the home folder.
#[derive(Debug)]
pub struct InstallSite {
    base: PathBuf,
    scope: EntryScope,
    empties_file: PathBuf,
}

impl InstallSite {
    /// Returns the working tree of `repo`, or `None` if it is bare.
    pub fn project(repo: &Repo) -> Option<Self> {
        Some(Self {
            base: repo.root()?.to_owned(),
            scope: EntryScope::Project,
            empties_file: repo.state_dir().join("empties.json"),
        })
    }

    /// Returns the home folder.
    pub fn user() -> Result<Self> {
        let base = env::home_dir()
            .and_then(|home| canonicalize(home).ok())
            .context("there is no home folder; set HOME")?;
        Ok(Self {
            empties_file: base.join(".steward-empties.json"),
            base,
            scope: EntryScope::User,
        })
    }

    /// Returns the folder that hosts' paths are relative to.
    pub fn base(&self) -> &Path {
        &self.base
    }

    /// Returns the hosts that show signs of use. Steward's own block is not such a sign.
    pub fn hosts_in_use(&self) -> Vec<Host> {
        let is_in_use = |&host: &Host| {
            let mut signs = host.facts().signs.iter().map(|sign| self.place(host, sign));
            signs.any(|sign| self.base.join(&sign).is_dir() || self.has_users_text(&sign))
        };
        Host::ALL.into_iter().filter(is_in_use).collect()
    }

    /// Returns whether the host's settings here call steward.
    pub fn has_entries(&self, host: Host) -> bool {
        hosts::calls_steward(&self.base.join(self.settings_file(host)))
    }

    /// Returns whether this is the home folder.
    pub(super) fn is_user_wide(&self) -> bool {
        self.scope.is_user_wide()
    }

    /// Returns the scope of the entries that go here.
    pub(super) fn scope(&self) -> EntryScope {
        self.scope
    }

    /// Returns the file that records what was empty before an install.
    pub(super) fn empties_file(&self) -> &Path {
        &self.empties_file
    }

    /// Returns where the host keeps what is usually at `relative`. That is `relative` itself, or an
    /// absolute path if a variable moves the user's files.
    pub(super) fn place(&self, host: Host, relative: &str) -> PathBuf {
        if self.is_user_wide()
            && let Some(moved) = host.moved_path(relative)
        {
            return moved;
        }
        PathBuf::from(relative)
    }

    /// Returns the file that takes steward's entries for `host`.
    pub(super) fn settings_file(&self, host: Host) -> PathBuf {
        self.place(host, self.places(host).settings)
    }

    /// Returns the file that takes steward's block for `host`.
    pub(super) fn instruction_file(&self, host: Host) -> Option<PathBuf> {
        let usual = self.places(host).instructions?;
        let exists = |file: &str| self.base.join(file).exists();

        if let Some(alternative) = host.facts().instructions.alternative_file
            && !self.is_user_wide()
            && exists(alternative)
            && !exists(usual)
        {
            return Some(PathBuf::from(alternative));
        }
        Some(self.place(host, usual))
    }

    /// Returns the folder in which `host` looks for skills.
    pub(super) fn skills_folder(&self, host: Host) -> PathBuf {
        self.place(host, self.places(host).skills)
    }

    /// Returns the folder of steward's skill for `host`.
    pub(super) fn skill_folder(&self, host: Host) -> PathBuf {
        self.skills_folder(host).join(hosts::SKILL)
    }

    /// Returns whether `file` exists, and holds anything but steward's block.
    pub(super) fn has_users_text(&self, file: &Path) -> bool {
        fs::read(self.base.join(file))
            .is_ok_and(|bytes| !instructions::is_only_block(&text::decode(&bytes)))
    }

    /// Returns where a write to `place` must go, so that a link stays a link. Returns `None` if a
    /// link leads out of the working tree.
    pub(super) fn locate(&self, place: &Path) -> Option<PathBuf> {
        // The root of an absolute place replaces the base.
        let mut path = self.base.clone();
        for name in place {
            path = resolve_name(&path, name)?;
        }

        let is_allowed =
            self.is_user_wide() || RepoPath::from_disk_path(&self.base, &path).is_some();
        is_allowed.then_some(path)
    }

    /// Returns `path` as messages show it.
    pub(super) fn display(&self, path: &Path) -> String {
        display_path(&self.base, path)
    }

    /// Plans a change to a text file, which keeps its encoding and its mode. In what `change` takes
    /// and returns, `None` means that there is no file.
    pub(super) fn rewrite(
        &self,
        path: &Path,
        plan: &mut Plan,
        change: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<()> {
        let before = FileState::read(path)?;
        let (bytes, mode) = match &before {
            FileState::File { bytes, mode } => (Some(bytes.as_slice()), *mode),
            _ => (None, PLAIN_MODE),
        };

        let changed = change_text(bytes, change).with_context(|| {
            let file = self.display(path);
            format!("nothing was written, as {file} cannot be changed")
        })?;

        let after = changed.map_or(FileState::Absent, |bytes| FileState::file(bytes, mode));
        plan.change(path, before, after);
        Ok(())
    }

    fn places(&self, host: Host) -> &'static Places {
        if self.is_user_wide() {
            &host.facts().user
        } else {
            &host.facts().project
        }
    }
}

/// Returns the path of `name` in `folder`, or its target if it is a link. A Markdown file is found
/// in any letter case.
fn resolve_name(folder: &Path, name: &OsStr) -> Option<PathBuf> {
    let is_markdown = Path::new(name).extension().is_some_and(|end| end == "md");
    let mut path = folder.join(name);
    if is_markdown
        && let Some(name) = name.to_str()
        && let Ok(Some(existing)) = config::find_on_disk(folder, name)
    {
        path = existing;
    }

    // Text that was added to such a file would be committed as a part of the link's target.
    if cfg!(windows)
        && !path.is_symlink()
        && let Some(target) = target_of_flattened_link(&path)
    {
        return Some(target);
    }

    if !path.is_symlink() {
        return Some(path);
    }
    if let Ok(target) = canonicalize(&path) {
        return Some(target);
    }

    // The target does not exist yet. Only a bare name is certain to be in the same folder.
    let target = fs::read_link(&path).ok()?;
    let is_bare_name = target.components().count() == 1;
    is_bare_name.then(|| folder.join(target))
}

/// Applies `change` to the text in `bytes`, and encodes the result as `bytes` were encoded.
fn change_text(
    bytes: Option<&[u8]>,
    change: impl FnOnce(Option<&str>) -> Result<Option<String>>,
) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = bytes else {
        return Ok(change(None)?.map(String::into_bytes));
    };

    let source = text::decode(bytes);
    if text::encode_like(bytes, &source) == bytes {
        let changed = change(Some(&source))?;
        return Ok(changed.map(|changed| text::encode_like(bytes, &changed)));
    }

    // The encoding is unknown. Latin-1 carries every byte through as it is.
    let changed = change(Some(&decode_latin1(bytes)))?;
    Ok(changed.map(|changed| encode_latin1_lossy(&changed).into_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_keeps_the_encoding() {
        let cases: [(&[u8], &[u8]); 4] = [
            (b"caf\xe9", b"caf\xe9!"),
            (b"\xef\xbb\xbfa", b"\xef\xbb\xbfa!"),
            (b"\xff\xfea\0", b"\xff\xfea\0!\0"),
            (b"\xfe\xff\0a", b"\xfe\xff\0a\0!"),
        ];
        for (before, after) in cases {
            let append = |text: Option<&str>| Ok(Some(format!("{}!", text.unwrap())));

            assert_eq!(change_text(Some(before), append).unwrap().unwrap(), after);
        }
    }
}
