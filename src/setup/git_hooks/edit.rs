//! This module plans the changes that add steward's block to one hook, or remove it.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};

use super::folder::{FolderKind, HookFolder};
use super::script::{self, BlockOptions, HEADER};
use crate::config::GitHook;
use crate::engine::hand_edits::{self, UncommittedEdits};
use crate::fs::plan::{EXECUTABLE_MODE, FileState, OWNER_EXECUTE, Plan};
use crate::setup::summary::InstallSummary;
use crate::text;

/// A hook manager renames the hook that it finds, by giving it one of these extensions.
const RENAMED_EXTENSIONS: [&str; 2] = ["legacy", "old"];

/// An `IfMissing` says what to do with a hook that has no block yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IfMissing {
    Add,
    Skip,
}

/// A `BlockPlacement` says what a hook's block does once steward has passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BlockPlacement {
    /// It only lets the rest of its file run.
    Inline,
    /// It first runs the hook that was set aside.
    Chained,
}

/// A `BlockTarget` says what a block runs.
#[derive(Clone, Copy, Debug)]
pub struct BlockTarget<'a> {
    pub binary: &'a Path,
    /// This says whether a committed block stops someone who does not have steward.
    pub is_required: bool,
}

/// Plans to add or refresh the block of `hook`. Returns `None` if the hook is skipped.
pub fn add_block(
    folder: &HookFolder,
    hook: GitHook,
    if_missing: IfMissing,
    target: BlockTarget<'_>,
    plan: &mut Plan,
) -> Result<Option<BlockPlacement>> {
    let path = folder.block_file(hook);
    let aside_path = folder.aside_file(hook);
    let current = FileState::read(&path)?;
    let aside = FileState::read(&aside_path)?;

    let mut placement = if aside == FileState::Absent {
        BlockPlacement::Inline
    } else {
        BlockPlacement::Chained
    };

    if let Some(slot) = find_slot(folder, &path, &current, if_missing)? {
        protect_added_lines(&path, &slot.script[slot.span.clone()])?;
        let edited = slot.fill(&block_for(folder, hook, target, placement));
        plan.change(&path, current, edited);
        return Ok(Some(placement));
    }
    if if_missing == IfMissing::Skip {
        return Ok(None);
    }

    if current != FileState::Absent {
        if aside != FileState::Absent && aside != current {
            bail!(
                "{} replaced steward's hook, and {} holds the one before it; \
                 delete the one you no longer want",
                path.display(),
                aside_path.display()
            );
        }
        tracing::info!("{} cannot take a block, and is set aside", path.display());
        plan.change(&aside_path, aside, current.clone());
        placement = BlockPlacement::Chained;
    }

    let script = HEADER.to_owned() + &block_for(folder, hook, target, placement);
    plan.change(&path, current, FileState::file(script, EXECUTABLE_MODE));
    Ok(Some(placement))
}

/// Plans to remove the block of `hook`, and to put back the hook that was set aside for it.
pub fn restore_hook(
    folder: &HookFolder,
    hook: GitHook,
    plan: &mut Plan,
    summary: &mut InstallSummary,
) -> Result<()> {
    let path = folder.block_file(hook);
    let aside_path = folder.aside_file(hook);
    let current = FileState::read(&path)?;
    let aside = FileState::read(&aside_path)?;

    match without_block(&current, &path)? {
        Some(FileState::Absent) => {
            plan.change(&path, current, aside.clone());
            plan.change(&aside_path, aside, FileState::Absent);
            return Ok(());
        }
        None if aside == current => {
            // A run that was killed left the hook in both places.
            plan.change(&aside_path, aside, FileState::Absent);
            return Ok(());
        }
        Some(rest) => plan.change(&path, current, rest),
        None => {}
    }

    if aside != FileState::Absent {
        summary.warn(format!(
            "{} has changed since the install, so your earlier hook was left at {}, \
             where it does not run",
            path.display(),
            aside_path.display()
        ));
    }
    Ok(())
}

/// Plans to remove the block from the file at `path`, if it has one.
pub fn remove_block(path: &Path, plan: &mut Plan) -> Result<()> {
    let current = FileState::read(path)?;
    if let Some(rest) = without_block(&current, path)? {
        plan.change(path, current, rest);
    }
    Ok(())
}

/// Plans to remove the block from the copies of `hook` that a manager made, so that it runs once.
pub fn remove_stray_blocks(folder: &HookFolder, hook: GitHook, plan: &mut Plan) -> Result<()> {
    let original = folder.path.join(hook.name());
    let renamed = RENAMED_EXTENSIONS.map(|extension| original.with_extension(extension));

    let block_file = folder.block_file(hook);
    for copy in [original].into_iter().chain(renamed) {
        if copy != block_file {
            remove_block(&copy, plan)?;
        }
    }
    Ok(())
}

/// A `BlockSlot` is the place for the block in an existing script.
struct BlockSlot<'a> {
    script: &'a [u8],
    /// This is the old block's span, or an empty span if there is none.
    span: Range<usize>,
    /// The script gets this mode.
    mode: u32,
}

impl BlockSlot<'_> {
    fn fill(&self, block: &str) -> FileState {
        FileState::file(splice(self.script, &self.span, block), self.mode)
    }
}

/// Returns the place for the block in `current`, which is what `path` holds.
fn find_slot<'a>(
    folder: &HookFolder,
    path: &Path,
    current: &'a FileState,
    if_missing: IfMissing,
) -> Result<Option<BlockSlot<'a>>> {
    let FileState::File { bytes, mode } = current else {
        return Ok(None);
    };
    let runnable_mode = match folder.kind {
        FolderKind::Husky => *mode,
        FolderKind::Plain | FolderKind::HuskyFallback => mode | OWNER_EXECUTE,
    };

    let span = match script::find_block(bytes, path)? {
        Some(old_block) => Some(old_block),
        None if if_missing == IfMissing::Skip => None,
        // Git ignores a hook that is not executable, and changing its mode would switch it on.
        None if *mode != runnable_mode => None,
        None => script::insertion_point(bytes).map(|point| point..point),
    };
    Ok(span.map(|span| BlockSlot {
        script: bytes,
        span,
        mode: runnable_mode,
    }))
}

fn block_for(
    folder: &HookFolder,
    hook: GitHook,
    target: BlockTarget<'_>,
    placement: BlockPlacement,
) -> String {
    let options = BlockOptions {
        binary: if folder.is_shared {
            None
        } else {
            Some(target.binary)
        },
        aside_folder: match placement {
            BlockPlacement::Inline => None,
            BlockPlacement::Chained => Some(folder.aside_folder_name()),
        },
        is_fallback: folder.kind == FolderKind::HuskyFallback,
        is_required: folder.is_shared && target.is_required,
    };
    script::block(hook, &options)
}

/// Fails if `block`, in the hook at `path`, has a line of the user's that is not committed.
fn protect_added_lines(path: &Path, block: &[u8]) -> Result<()> {
    let block = hand_edits::normalised(&text::decode(block));
    let original = script::without_foreign_lines(&block);
    if original == block {
        return Ok(());
    }

    let committed = hand_edits::committed_text(path)?.unwrap_or_default();
    if hand_edits::normalised(&committed).contains(&block) {
        return Ok(());
    }

    let name = path.display().to_string();
    let message = format!(
        "nothing was written, as steward's block in {name} has an uncommitted edit; move your \
         lines below the block, or delete them, then run the command again"
    );
    let diff = hand_edits::show(path, &name, &original, &block);
    bail!(UncommittedEdits::new(message, diff))
}

/// Returns what is left of `current` without steward's lines, or `None` if it has no block.
///
/// Nothing is left of a file that steward wrote and that nobody added to.
fn without_block(current: &FileState, path: &Path) -> Result<Option<FileState>> {
    let FileState::File { bytes, mode } = current else {
        return Ok(None);
    };
    let Some(span) = script::find_block(bytes, path)? else {
        return Ok(None);
    };

    protect_added_lines(path, &bytes[span.clone()])?;

    let rest = splice(bytes, &span, "");
    Ok(Some(match rest.strip_prefix(HEADER.as_bytes()) {
        Some([]) => FileState::Absent,
        Some(added) => FileState::file([b"#!/bin/sh\n", added].concat(), *mode),
        None => FileState::file(rest, *mode),
    }))
}

fn splice(script: &[u8], span: &Range<usize>, text: &str) -> Vec<u8> {
    [&script[..span.start], text.as_bytes(), &script[span.end..]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fs::plan::PLAIN_MODE;
    use crate::fs::platform::effective_mode;

    fn file(script: &str) -> FileState {
        FileState::file(script, EXECUTABLE_MODE)
    }

    fn rest_of(before: &str, after: &str) -> Option<FileState> {
        let block = script::block(GitHook::PrePush, &BlockOptions::default());
        without_block(&file(&format!("{before}{block}{after}")), Path::new("")).unwrap()
    }

    fn slot_mode(kind: FolderKind, current: &FileState, if_missing: IfMissing) -> Option<u32> {
        let folder = HookFolder {
            path: "hooks".into(),
            kind,
            is_shared: false,
        };
        let slot = find_slot(&folder, Path::new(""), current, if_missing).unwrap();
        slot.map(|slot| slot.mode)
    }

    #[test]
    fn removing_the_block_leaves_only_the_users_lines() {
        assert!(rest_of(HEADER, "") == Some(FileState::Absent));
        assert!(rest_of(HEADER, "mine\n") == Some(file("#!/bin/sh\nmine\n")));
        assert!(rest_of("#!/bin/zsh\n", "mine\n") == Some(file("#!/bin/zsh\nmine\n")));
    }

    #[cfg(unix)]
    #[test]
    fn a_script_that_is_not_executable_takes_a_block_only_under_husky() {
        let script = FileState::file("npm test\n", PLAIN_MODE);

        assert_eq!(slot_mode(FolderKind::Plain, &script, IfMissing::Add), None);
        assert_eq!(
            slot_mode(FolderKind::Husky, &script, IfMissing::Add),
            Some(PLAIN_MODE)
        );
    }

    #[test]
    fn an_old_block_is_refreshed_and_made_executable_even_if_not_asked_for() {
        let block = script::block(GitHook::PreCommit, &BlockOptions::default());
        let with_block = FileState::file(block, PLAIN_MODE);

        assert_eq!(
            slot_mode(FolderKind::Plain, &with_block, IfMissing::Skip),
            Some(effective_mode(PLAIN_MODE | OWNER_EXECUTE))
        );
        assert_eq!(
            slot_mode(FolderKind::Plain, &file("true\n"), IfMissing::Skip),
            None
        );
    }
}
