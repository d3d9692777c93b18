//! Git hooks, put in beside whatever is there.
//!
//! A shell hook gets a block at its top. Any other hook moves, under the same name, to a folder
//! beside the hooks folder, so that its name and its relative links still mean what they did.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::hook_script::{self, HEADER};
use super::{InstallSummary, managers};
use crate::fs::path::children;
use crate::fs::plan::{EXECUTABLE, Entry, Plan};
use crate::git::{HooksSetting, Repo};
use crate::text;

#[derive(Clone, Copy, PartialEq)]
pub enum Hook {
    PrePush,
    PostCommit,
    PreCommit,
    CommitMsg,
}

impl Hook {
    pub const ALL: [Self; 4] = [
        Self::PrePush,
        Self::PostCommit,
        Self::PreCommit,
        Self::CommitMsg,
    ];

    pub fn is_optional(self) -> bool {
        matches!(self, Self::PreCommit | Self::CommitMsg)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::PrePush => "pre-push",
            Self::PostCommit => "post-commit",
            Self::PreCommit => "pre-commit",
            Self::CommitMsg => "commit-msg",
        }
    }
}

#[derive(PartialEq)]
struct Folder {
    path: PathBuf,
    /// It is in the working tree, so it may be committed.
    is_shared: bool,
    /// Husky runs each file with `sh`, whatever its mode.
    is_husky: bool,
    /// Husky's own `_`, whose block runs only on a checkout that lacks the committed one.
    is_standby: bool,
}

impl Folder {
    /// None for a folder outside the repository, which other repositories may use.
    fn at(repo: &Repo, path: &Path) -> Option<Self> {
        let existing = path.ancestors().find_map(|ancestor| {
            Some((
                dunce::canonicalize(ancestor).ok()?,
                path.strip_prefix(ancestor).ok()?,
            ))
        });
        let (real, rest) = existing.filter(|(real, rest)| {
            real.is_dir() && !rest.components().any(|part| part.as_os_str() == "..")
        })?;
        let path: PathBuf = real.components().chain(rest.components()).collect();
        let is_private = path.starts_with(repo.common_dir());
        let is_inside = is_private
            || repo
                .root()
                .is_some_and(|root| path.starts_with(root) && path != root);
        // Husky 9 writes `_` afresh at every `npm install`; the hooks that last are one level up.
        let is_generated = path.ends_with("_")
            && (path.join("h").exists()
                || path
                    .parent()
                    .is_some_and(|parent| parent.ends_with(".husky")));
        let path = if is_generated {
            path.parent()?.to_owned()
        } else {
            path
        };
        is_inside.then_some(Self {
            path,
            is_shared: !is_private,
            is_husky: is_generated,
            is_standby: false,
        })
    }

    fn standby(&self) -> Option<Self> {
        let path = self.path.join("_");
        (self.is_husky && path.join("pre-push").is_file()).then_some(Self {
            path,
            is_shared: false,
            is_husky: false,
            is_standby: true,
        })
    }

    /// The file for steward's block: the hook itself, unless its manager runs another first.
    fn home(&self, hook: Hook) -> PathBuf {
        let file = self.path.join(hook.name());
        managers::legacy_hook(&file).unwrap_or(file)
    }

    fn earlier(&self) -> PathBuf {
        self.path.with_file_name(self.earlier_name())
    }

    fn earlier_name(&self) -> String {
        format!(
            "{}.before-steward",
            self.path.file_name().unwrap_or_default().display()
        )
    }
}

/// The folders to install in, the one that git runs first; and the folder that git runs instead, if steward must not write there.
fn folders(repo: &Repo) -> Result<(Vec<Folder>, Option<PathBuf>)> {
    let own = repo.common_dir().join("hooks");
    let setting = repo.hooks_setting()?;
    let live = match &setting {
        Some(HooksSetting {
            is_global: true,
            folder,
        }) if *folder != own => None,
        Some(HooksSetting { folder, .. }) => Folder::at(repo, folder),
        None => Folder::at(repo, &own),
    };
    let foreign = live.is_none().then(|| {
        setting
            .as_ref()
            .map_or(own.clone(), |setting| setting.folder.clone())
    });
    let mut folders = Vec::from_iter(live.or_else(|| Folder::at(repo, &own)));
    // Husky takes the hooks over at the first `npm install`.
    let husky = repo
        .root()
        .map(|root| root.join(".husky"))
        .filter(|husky| setting.is_none() && husky.is_dir());
    folders.extend(husky.and_then(|husky| Folder::at(repo, &husky.join("_"))));
    Ok((folders, foreign))
}

pub fn install(
    repo: &Repo,
    binary: &Path,
    optional: &[Hook],
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<bool> {
    let (folders, foreign) = folders(repo)?;
    let shown = |path: &Path| {
        path.strip_prefix(repo.root().unwrap_or(repo.common_dir()))
            .unwrap_or(path)
            .display()
            .to_string()
    };
    let mut is_active = foreign.is_none();
    for (index, folder) in folders.iter().enumerate() {
        let mut names = Vec::new();
        let mut has_moved = false;
        for hook in Hook::ALL {
            remove_from_copies(folder, hook, plan, account)?;
            let is_wanted = !hook.is_optional() || optional.contains(&hook);
            if let Some(script) = managers::lefthook_script(repo, hook, &folder.home(hook)) {
                remove(&folder.home(hook), None, plan, account)?;
                account.notes.push(format!(
                    "hooks: {} through lefthook's {}",
                    hook.name(),
                    shown(&script)
                ));
            } else if let Some(moved) = add(folder, hook, is_wanted, binary, plan)? {
                names.push(hook.name());
                has_moved |= moved;
            }
        }
        let sharing = if folder.is_shared {
            " (commit them)"
        } else {
            ""
        };
        let added = format!(
            "hooks: {} in {}{sharing}",
            names.join(", "),
            shown(&folder.path)
        );
        account.notes.extend((!names.is_empty()).then_some(added));
        if let Some(standby) = folder.standby() {
            add(&standby, Hook::PrePush, true, binary, plan)?;
        } else if folder.is_shared && index == 0 {
            account.notes.push(
                "git runs no hook on a checkout that lacks these files, such as an older branch"
                    .into(),
            );
        }
        if has_moved {
            link_siblings(folder, plan)?;
            account.notes.push(format!(
                "hooks that cannot take a shell block are in {}, and run after steward",
                shown(&folder.earlier())
            ));
        }
        if index == 0 && folder.is_husky && !folder.path.join("_/pre-push").exists() {
            is_active = false;
            account.warnings.push(
                "git runs no hook in this checkout until husky has set itself up; run `npm install` or `npx husky`"
                    .into(),
            );
        }
    }
    account.warnings.extend(managers::lefthook_warning(repo));
    if let Some(foreign) = foreign {
        let line = |hook| hook_script::line(hook, binary);
        account.warnings.push(format!(
            "the hooks are inactive: git runs hooks from {0}, which is not this repository's own, so steward did not write there. \
             Add this line near the top of {0}/pre-push: `{1}`, and to {0}/post-commit: `{2}`. \
             Or, to use this repository's hooks alone, run `git config core.hooksPath {3}`",
            foreign.display(),
            line(Hook::PrePush),
            line(Hook::PostCommit),
            text::shell_word(&repo.common_dir().join("hooks").to_string_lossy()),
        ));
    }
    Ok(is_active)
}

/// None if the hook is neither wanted nor there; otherwise, whether an earlier hook is chained from the other folder.
fn add(
    folder: &Folder,
    hook: Hook,
    is_wanted: bool,
    binary: &Path,
    plan: &mut Plan,
) -> Result<Option<bool>> {
    let path = folder.home(hook);
    let aside = folder.earlier().join(hook.name());
    let (found, set_aside) = (Entry::read(&path)?, Entry::read(&aside)?);
    let block = |is_chained: bool| {
        hook_script::block(
            hook,
            (!folder.is_shared).then_some(binary),
            is_chained.then(|| folder.earlier_name()).as_deref(),
            folder.is_standby,
        )
    };
    let splice = |script: &[u8], span: std::ops::Range<usize>, block: String| {
        [&script[..span.start], block.as_bytes(), &script[span.end..]].concat()
    };
    let has_earlier = set_aside != Entry::Absent;

    if let Entry::File { bytes, mode } = &found {
        if let Some(span) = hook_script::find_block(bytes, &path)? {
            let mode = if folder.is_husky { *mode } else { mode | 0o100 };
            plan.change(
                &path,
                found.clone(),
                Entry::file(splice(bytes, span, block(has_earlier)), mode),
            );
            return Ok(Some(has_earlier));
        }
        // Git passes over a hook with no run bit, and setting the bit would wake it.
        if let Some(point) = hook_script::insertion_point(bytes)
            .filter(|_| is_wanted && (folder.is_husky || mode & 0o100 != 0))
        {
            plan.change(
                &path,
                found.clone(),
                Entry::file(splice(bytes, point..point, block(has_earlier)), *mode),
            );
            return Ok(Some(has_earlier));
        }
    }
    if !is_wanted {
        return Ok(None);
    }
    if found != Entry::Absent {
        if has_earlier && set_aside != found {
            bail!(
                "{} replaced steward's hook, and {} holds the one before it; delete the one you no longer want",
                path.display(),
                aside.display()
            );
        }
        plan.change(&aside, set_aside, found.clone());
    }
    let is_chained = has_earlier || found != Entry::Absent;
    plan.change(
        &path,
        found,
        Entry::file(format!("{HEADER}{}", block(is_chained)), EXECUTABLE),
    );
    Ok(Some(is_chained))
}

fn sibling_link(folder: &Folder, name: &Path) -> Entry {
    Entry::Link(
        Path::new("..")
            .join(folder.path.file_name().unwrap_or_default())
            .join(name.file_name().unwrap_or_default()),
    )
}

/// A hook may load `pre-push.d/` or a helper from its own folder.
fn link_siblings(folder: &Folder, plan: &mut Plan) -> Result<()> {
    for sibling in children(&folder.path) {
        let is_hook = Hook::ALL
            .iter()
            .any(|hook| sibling.ends_with(hook.name()) || sibling == folder.home(*hook))
            || sibling
                .extension()
                .is_some_and(|extension| extension == "sample");
        let link = folder
            .earlier()
            .join(sibling.file_name().unwrap_or_default());
        if !is_hook && link.symlink_metadata().is_err() {
            plan.set(&link, sibling_link(folder, &sibling))?;
        }
    }
    Ok(())
}

pub fn uninstall(repo: &Repo, plan: &mut Plan, account: &mut InstallSummary) -> Result<()> {
    let (mut folders, _) = folders(repo)?;
    // The hooks path may have moved since the install.
    for usual in [repo.common_dir().join("hooks")]
        .into_iter()
        .chain(repo.root().map(|root| root.join(".husky")))
    {
        folders.extend(
            Folder::at(repo, &usual)
                .filter(|usual| folders.iter().all(|known| known.path != usual.path)),
        );
    }
    folders.extend(
        folders
            .iter()
            .filter_map(Folder::standby)
            .collect::<Vec<_>>(),
    );
    for folder in &folders {
        for hook in Hook::ALL {
            remove(
                &folder.home(hook),
                Some(&folder.earlier().join(hook.name())),
                plan,
                account,
            )?;
            remove_from_copies(folder, hook, plan, account)?;
            account.warnings.extend(managers::lefthook_script(repo, hook, &folder.home(hook)).map(|script| {
                format!("lefthook still runs steward; delete {}, and its job in lefthook's settings", script.display())
            }));
        }
        for link in children(&folder.earlier())
            .iter()
            .filter(|link| link.is_symlink())
        {
            if Entry::read(link)? == sibling_link(folder, link) {
                plan.set(link, Entry::Absent)?;
            }
        }
        plan.prune(folder.earlier());
    }
    Ok(())
}

/// Managers rename the hook that they find. The block stays in one file, so that steward runs once.
fn remove_from_copies(
    folder: &Folder,
    hook: Hook,
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    let (home, copies) = (folder.home(hook), ["", "legacy", "old"]);
    let copies = copies
        .into_iter()
        .map(|ending| folder.path.join(hook.name()).with_extension(ending));
    copies
        .filter(|copy| *copy != home)
        .try_for_each(|copy| remove(&copy, None, plan, account))
}

/// `aside` is where the hook that was here before steward would be.
fn remove(
    path: &Path,
    aside: Option<&Path>,
    plan: &mut Plan,
    account: &mut InstallSummary,
) -> Result<()> {
    let found = Entry::read(path)?;
    let earlier = aside.map(Entry::read).transpose()?.unwrap_or(Entry::Absent);
    if let Entry::File { bytes, mode } = &found
        && let Some(span) = hook_script::find_block(bytes, path)?
    {
        let rest = [&bytes[..span.start], &bytes[span.end..]].concat();
        if rest == HEADER.as_bytes() {
            plan.change(path, found, earlier.clone());
            aside.inspect(|aside| plan.change(aside, earlier, Entry::Absent));
            return Ok(());
        }
        let rest = rest
            .strip_prefix(HEADER.as_bytes())
            .map_or(rest.clone(), |added| [b"#!/bin/sh\n", added].concat());
        plan.change(path, found.clone(), Entry::file(rest, *mode));
    } else if let Some(aside) = aside.filter(|_| earlier == found) {
        // A run that was killed left the hook in both places.
        plan.change(aside, earlier, Entry::Absent);
        return Ok(());
    }
    if let Some(aside) = aside.filter(|_| earlier != Entry::Absent) {
        account.warnings.push(format!(
            "{} has changed since the install, so your earlier hook was left at {}, where it does not run",
            path.display(),
            aside.display()
        ));
    }
    Ok(())
}
