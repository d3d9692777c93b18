//! What steward puts in for an agent host: hook entries, one block of instructions, and one skill.

mod commands;
mod instructions;
mod json_edit;
mod pipeline;
mod settings;
mod skill;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub use commands::STEPS;
pub use settings::Extent;

use super::InstallSummary;
use crate::fs::path::RepoPath;
use crate::fs::path::children;
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::git::Repo;
use crate::hosts::{self, Host, Places};
use crate::text;

/// The files, folders and JSON containers that were there but empty before an install, each with the blank text it held.
/// Uninstalling removes what it leaves empty, except these.
type Empties = BTreeMap<String, String>;

/// In place of blank text, for a folder that an install made. A kill can leave one empty, and it is still not the user's.
const MADE: &str = "made";

/// What an install is asked for beyond the usual.
#[derive(Default)]
pub struct Extras {
    /// The slash commands to add.
    pub commands: Vec<String>,
    pub agents: bool,
    /// None keeps what each host has.
    pub extent: Option<Extent>,
}

/// A repository's working tree, or the home folder.
pub struct Site {
    base: PathBuf,
    is_user_wide: bool,
    /// Where `Empties` are kept.
    record: PathBuf,
}

impl Site {
    pub fn project(repo: &Repo) -> Option<Self> {
        Some(Self {
            base: repo.root()?.to_owned(),
            is_user_wide: false,
            record: repo.state_dir().join("empties.json"),
        })
    }

    pub fn user() -> Result<Self> {
        let base = std::env::home_dir()
            .and_then(|home| dunce::canonicalize(home).ok())
            .context("there is no home folder; set HOME")?;
        Ok(Self {
            record: base.join(".steward-empties.json"),
            base,
            is_user_wide: true,
        })
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    fn places(&self, host: Host) -> &'static Places {
        if self.is_user_wide {
            &host.facts().user
        } else {
            &host.facts().project
        }
    }

    /// Where a write to `relative` would land, so that a link stays a link. None if that is outside a working tree.
    fn locate(&self, relative: &str) -> Option<PathBuf> {
        let mut path = self.base.clone();
        for name in relative.split('/') {
            let next = crate::config::find_on_disk(&path, name)
                .ok()
                .flatten()
                .filter(|_| name.ends_with(".md"))
                .unwrap_or_else(|| path.join(name));
            let dangling = || {
                fs::read_link(&next)
                    .ok()
                    .filter(|target| target.components().count() == 1)
                    .map(|target| path.join(target))
            };
            path = if next.is_symlink() {
                dunce::canonicalize(&next).ok().or_else(dangling)?
            } else {
                next
            };
        }
        (self.is_user_wide || RepoPath::within(&self.base, &path).is_some()).then_some(path)
    }

    fn shown(&self, path: &Path) -> String {
        path.strip_prefix(&self.base)
            .unwrap_or(path)
            .display()
            .to_string()
    }

    /// The hosts that show signs of use. Steward's own block is no sign.
    pub fn hosts_in_use(&self) -> Vec<Host> {
        let is_sign = |sign: &&str| self.base.join(sign).is_dir() || self.has_users_words(sign);
        Host::ALL
            .into_iter()
            .filter(|host| host.facts().signs.iter().any(is_sign))
            .collect()
    }

    pub fn has_entries(&self, host: Host) -> bool {
        hosts::calls_steward(&self.base.join(self.places(host).settings))
    }

    fn instruction_file(&self, host: Host) -> Option<&'static str> {
        let is_nested = host == Host::Claude
            && !self.base.join("CLAUDE.md").exists()
            && self.base.join(".claude/CLAUDE.md").exists();
        if is_nested {
            Some(".claude/CLAUDE.md")
        } else {
            self.places(host).instructions
        }
    }

    fn empties(&self) -> Empties {
        fs::read(&self.record)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or_default()
    }

    fn stored(empties: &Empties) -> Result<Entry> {
        Ok(if empties.is_empty() {
            Entry::Absent
        } else {
            Entry::file(serde_json::to_string_pretty(empties)? + "\n", PLAIN)
        })
    }

    /// Plans a change to a text file, in its own encoding. `change` gets and returns none for no file.
    fn rewrite(
        &self,
        path: &Path,
        plan: &mut Plan,
        change: impl FnOnce(Option<&str>) -> Result<Option<String>>,
    ) -> Result<()> {
        let before = Entry::read(path)?;
        let (bytes, mode) = if let Entry::File { bytes, mode } = &before {
            (Some(&bytes[..]), *mode)
        } else {
            (None, PLAIN)
        };
        // Bytes that are not UTF-8 are carried through one for one.
        let is_lossless =
            bytes.is_none_or(|bytes| text::encode_like(bytes, &text::decode(bytes)) == bytes);
        let source = bytes.map(|bytes| {
            if is_lossless {
                text::decode(bytes)
            } else {
                encoding_rs::mem::decode_latin1(bytes)
            }
        });
        let changed = change(source.as_deref()).with_context(|| {
            format!(
                "nothing was written, as {} cannot be changed",
                self.shown(path)
            )
        })?;
        let encode = |changed: String| {
            if is_lossless {
                text::encode_like(bytes.unwrap_or_default(), &changed)
            } else {
                encoding_rs::mem::encode_latin1_lossy(&changed).into_owned()
            }
        };
        let after = changed.map_or(Entry::Absent, |changed| Entry::file(encode(changed), mode));
        plan.change(path, before, after);
        Ok(())
    }

    pub fn install(
        &self,
        hosts: &[Host],
        extras: &Extras,
        plan: &mut Plan,
        account: &mut InstallSummary,
    ) -> Result<()> {
        let mut empties = self.empties();
        let mut done = BTreeSet::new();
        let planned_before = plan.paths().count();
        for &host in hosts {
            let places = self.places(host);
            let mut warnings = Vec::new();
            let mut locate = |relative: &str| {
                let path = self.locate(relative);
                warnings.extend(path.is_none().then(|| {
                        format!("{relative} is a link that leads out of the repository, so it was left alone")
                    }));
                path.filter(|path| done.insert(path.clone()))
            };
            if let Some(path) = locate(places.settings) {
                self.rewrite(&path, plan, |source| {
                    settings::add(host, source, self.is_user_wide, extras.extent, &mut empties)
                        .map(Some)
                })?;
            }
            if let Some(path) = self.instruction_file(host).and_then(&mut locate) {
                let would_hide = host == Host::Claude
                    && path == self.base.join("CLAUDE.md")
                    && self.has_users_words("AGENTS.md");
                self.rewrite(&path, plan, |source| {
                    instructions::add(source, would_hide).map(Some)
                })?;
            }
            if let Some(folder) = locate(&format!("{}/{}", places.skills, hosts::SKILL)) {
                skill::add(self, &folder, plan, account)?;
            }
            account.warnings.extend(warnings);
            let files: Vec<_> = [
                Some(places.settings),
                self.instruction_file(host),
                Some(places.skills),
            ]
            .into_iter()
            .flatten()
            .collect();
            account.notes.push(format!(
                "{}: {}{}",
                host.name(),
                files.join(", "),
                if self.is_user_wide {
                    " in your home folder"
                } else {
                    " (commit them)"
                }
            ));
            match host {
                Host::Codex => account.notes.push("codex skips a hook, silently, until you trust the folder and approve the hook there".into()),
                Host::Kiro => account.notes.push("kiro's CLI reads hooks from an agent's own file: add `steward hook agent --host kiro` to its preToolUse".into()),
                _ => {}
            }
        }
        self.commands(hosts, Some(&extras.commands), plan, account)?;
        self.pipeline(hosts, Some(extras.agents), plan, account)?;
        for folder in self.folders_planned(plan, planned_before) {
            if !folder.exists() {
                empties.insert(self.shown(folder), MADE.into());
            } else if children(folder).is_empty() {
                empties.entry(self.shown(folder)).or_default();
            }
        }
        // First, since what it records cannot be seen once the other files are written.
        plan.set_first(&self.record, Self::stored(&empties)?)
    }

    /// The folders above each path of `plan`, less its first `skipped`.
    fn folders_planned<'p>(
        &self,
        plan: &'p Plan,
        skipped: usize,
    ) -> impl Iterator<Item = &'p Path> {
        plan.paths().skip(skipped).flat_map(|path| {
            path.ancestors()
                .skip(1)
                .take_while(|folder| *folder != self.base)
        })
    }

    fn has_users_words(&self, file: &str) -> bool {
        fs::read(self.base.join(file))
            .is_ok_and(|bytes| !instructions::is_only_ours(&text::decode(&bytes)))
    }

    /// A file that another installed host reads too stays.
    pub fn uninstall(
        &self,
        hosts: &[Host],
        plan: &mut Plan,
        account: &mut InstallSummary,
    ) -> Result<()> {
        let mut empties = self.empties();
        let skill_of =
            |host| self.locate(&format!("{}/{}", self.places(host).skills, hosts::SKILL));
        let instructions_of = |host| {
            self.instruction_file(host)
                .and_then(|file| self.locate(file))
        };
        let staying: Vec<_> = Host::ALL
            .into_iter()
            .filter(|host| !hosts.contains(host) && self.has_entries(*host))
            .collect();
        let mut done: BTreeSet<_> = staying
            .iter()
            .flat_map(|&host| [skill_of(host), instructions_of(host)])
            .flatten()
            .collect();
        let planned_before = plan.paths().count();
        for &host in hosts {
            if let Some(path) = self
                .locate(self.places(host).settings)
                .filter(|_| self.has_entries(host))
            {
                self.rewrite(&path, plan, |source| {
                    settings::remove(host, source.unwrap_or_default(), &mut empties)
                })?;
            }
            if let Some(path) =
                instructions_of(host).filter(|path| path.is_file() && done.insert(path.clone()))
            {
                self.rewrite(&path, plan, |source| {
                    instructions::remove(source.unwrap_or_default())
                })?;
            }
            if let Some(folder) = skill_of(host).filter(|folder| done.insert(folder.clone())) {
                skill::remove(self, &folder, plan, account)?;
            }
        }
        self.commands(hosts, None, plan, account)?;
        self.pipeline(hosts, None, plan, account)?;
        let made = empties
            .iter()
            .filter(|(_, held)| *held == MADE)
            .map(|(folder, _)| self.base.join(folder));
        let folders: BTreeSet<_> = self
            .folders_planned(plan, planned_before)
            .map(Path::to_owned)
            .chain(made)
            .collect();
        for folder in folders.into_iter().rev() {
            let name = self.shown(&folder);
            if empties.get(&name).is_none_or(|held| held == MADE) {
                plan.prune(folder);
            } else {
                empties.remove(&name);
            }
        }
        if staying.is_empty() {
            empties.clear();
        }
        plan.set(&self.record, Self::stored(&empties)?)
    }
}
