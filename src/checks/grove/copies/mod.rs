//! Finds the code that a change adds although the repository already has nearly the same.

mod code_lines;
mod intent;
mod matching;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::codes::COPY;
use crate::analysis::Memo;
use crate::analysis::file_kind::with_text;
use crate::analysis::generated::Search;
use crate::analysis::tip::Tip;
use crate::analysis::tree::TreeFile;
use crate::checks::tip_findings::Instance;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::{Oid, Repo};
use crate::{parallel, text};
use code_lines::{CodeLine, code_lines};
use intent::Layout;
use matching::{Block, Edit, Place};

pub use code_lines::{CodeFamily, without_inline_tests};

/// A file with more lines of code is not compared, which bounds the time that a diff takes.
const MAX_CODE_LINES: usize = 10_000;

/// Reports each file to which the change adds a near copy of older code.
pub fn check(tip: &Tip<'_>) -> Result<Vec<Instance>> {
    if tip.bases.is_empty() {
        return Ok(Vec::new());
    }
    let change = CodeChange::read(tip)?;

    let mut families = Vec::new();
    for path in change.edits.keys() {
        let family = CodeFamily::of(path);
        if !families.contains(&family) {
            families.push(family);
        }
    }

    let layout = Layout::read(&tip.tree)?;
    let mut findings = Vec::new();
    for family in families {
        let older = OlderCode::read(tip, &change, family)?;
        for (path, edit) in change.edits_in(family) {
            findings.extend(report(path, older.repeated_by(path, edit, &layout)?));
        }
    }
    Ok(findings)
}

/// `CodeChange` is what a change does to the code.
struct CodeChange {
    /// These are the edits to the files of working code.
    edits: BTreeMap<RepoPath, Edit>,
    /// These are the shapes of all the lines that it takes out of any source file.
    removed: HashSet<u64>,
}

impl CodeChange {
    fn read(tip: &Tip<'_>) -> Result<Self> {
        let repo = tip.tree.repo();
        let bases: Vec<Oid> = tip.bases.iter().map(|base| base.id).collect();

        let mut changes = repo.changes(tip.tree.id, &bases)?;
        changes.retain(|change| !change.is_link && CodeFamily::of(&change.path).is_some());
        let edits = parallel::try_map(&changes, |change| {
            let old = match change.before.first() {
                Some(&blob) => read_code(repo, blob)?,
                None => Some(Vec::new()),
            };
            let new = read_code(repo, change.blob)?;

            // Without both versions there is no telling which lines are new.
            let (old, new) = old.zip(new).unwrap_or_default();
            Ok(Edit::new(&old, new))
        })?;

        let mut removed = HashSet::default();
        for file in repo.removed(bases[0], tip.tree.id)? {
            if CodeFamily::of(&file.path).is_some() {
                let lines = read_code(repo, file.blob)?.unwrap_or_default();
                removed.extend(lines.iter().map(|line| line.shape));
            }
        }
        removed.extend(edits.iter().flat_map(|edit| &edit.removed));

        let paths = changes.into_iter().map(|change| change.path);
        let edits = paths
            .zip(edits)
            .filter(|(path, _)| intent::is_working_code(path));
        Ok(Self {
            edits: edits.collect(),
            removed,
        })
    }

    fn edits_in(&self, family: Option<CodeFamily>) -> impl Iterator<Item = (&RepoPath, &Edit)> {
        let edits = self.edits.iter();
        edits.filter(move |(path, _)| CodeFamily::of(path) == family)
    }
}

/// `OlderCode` is the code of one family that was there before a change, and still is.
struct OlderCode<'a, 'r> {
    tip: &'a Tip<'r>,
    change: &'a CodeChange,
    files: Vec<TreeFile>,
    /// This says where those files have each line of logic that the change adds.
    places: HashMap<u64, Vec<Place>>,
    /// These are the lines of the files that a block may repeat, by the index of the file.
    lines: Memo<usize, Arc<[CodeLine]>>,
}

impl<'a, 'r> OlderCode<'a, 'r> {
    /// Reads each file of `family` once, and keeps only the places of the lines that are added.
    fn read(tip: &'a Tip<'r>, change: &'a CodeChange, family: Option<CodeFamily>) -> Result<Self> {
        let added = change
            .edits_in(family)
            .flat_map(|(_, edit)| edit.added_logic());
        let wanted: HashSet<u64> = added.map(|(_, line)| line.shape).collect();

        let mut older = Self {
            tip,
            change,
            files: Vec::new(),
            places: HashMap::default(),
            lines: Memo::default(),
        };
        if wanted.len() < matching::MIN_FUNCTION_ANCHORS {
            return Ok(older);
        }

        older.files = tip.tree.files()?.to_vec();
        older.files.retain(|file| {
            !file.is_link
                && CodeFamily::of(&file.path) == family
                && intent::is_working_code(&file.path)
        });
        let found = parallel::try_map(&older.files, |file| older.find_in(file, &wanted))?;
        for (file, lines) in found.into_iter().enumerate() {
            for (line, shape) in lines {
                older
                    .places
                    .entry(shape)
                    .or_default()
                    .push(Place { file, line });
            }
        }
        Ok(older)
    }

    /// Returns the index and the shape of each line of `file` that is `wanted`, and is not new.
    fn find_in(&self, file: &TreeFile, wanted: &HashSet<u64>) -> Result<Vec<(usize, u64)>> {
        let edit = self.change.edits.get(&file.path);

        let mut found = Vec::new();
        for (index, line) in self.read_lines(file)?.iter().enumerate() {
            let is_added = edit.is_some_and(|edit| edit.is_added[index]);
            if !is_added && wanted.contains(&line.shape) {
                found.push((index, line.shape));
            }
        }
        Ok(found)
    }

    fn read_lines(&self, file: &TreeFile) -> Result<Vec<CodeLine>> {
        match self.change.edits.get(&file.path) {
            Some(edit) => Ok(edit.lines.clone()),
            None => Ok(read_code(self.tip.tree.repo(), file.blob)?.unwrap_or_default()),
        }
    }

    /// Returns the blocks that `edit` adds to the file at `path` and that repeat this code.
    fn repeated_by(
        &self,
        path: &RepoPath,
        edit: &Edit,
        layout: &Layout<'_, '_>,
    ) -> Result<Vec<Repeat<'_>>> {
        let mut repeats = Vec::new();
        for chain in matching::chains(edit, &self.places) {
            if chain.is_moved(&self.change.removed) {
                continue;
            }

            let file = &self.files[chain.file];
            let lines = self
                .lines
                .get(&chain.file, || Ok(self.read_lines(file)?.into()))?;
            let Some(block) = chain.block(edit, &lines) else {
                continue;
            };

            let original = &file.path;
            let is_small_helper = !block.is_large && intent::is_standalone_script(path);
            let is_meant = is_small_helper
                || (original == path && block.is_beside_original())
                || layout.are_alike_by_design(path, original)?
                || self.is_excused(path, block.new)?
                || self.is_excused(original, block.old)?;
            if !is_meant {
                repeats.push(Repeat { original, block });
            }
        }
        Ok(repeats)
    }

    /// Returns whether these `lines` of a file are generated, or say that they are repeated.
    fn is_excused(&self, path: &RepoPath, lines: [usize; 2]) -> Result<bool> {
        let text = self.tip.tree.text_at(path)?.unwrap_or_default();
        let generated = self.tip.generators.of_line(path, lines[0], Search::Quick)?;
        Ok(generated.is_some() || intent::admits_repetition(&text, lines))
    }
}

/// A `Repeat` is a block, and the file that has the older code.
struct Repeat<'a> {
    original: &'a RepoPath,
    block: Block,
}

/// Returns the code in `blob`, or `None` if it is too large, is not text or is not fetched.
fn read_code(repo: &Repo, blob: Oid) -> Result<Option<Vec<CodeLine>>> {
    let lines = with_text(repo, blob, code_lines)?;
    Ok(lines.filter(|lines| lines.len() <= MAX_CODE_LINES))
}

/// Returns one finding for the file at `path`, which describes the largest of its `repeats`.
fn report(path: &RepoPath, mut repeats: Vec<Repeat<'_>>) -> Option<Instance> {
    repeats.sort_by_key(|repeat| Reverse(repeat.block.matching));
    let Repeat { original, block } = repeats.first()?;
    let [first, last] = block.new;
    let [old_first, old_last] = block.old;

    let mut message = format!(
        "lines {first}-{last} nearly repeat {original}:{old_first}-{old_last}, which was already there \
         ({} of {} lines of code match)",
        block.matching, block.length
    );
    let others = count_other_blocks(&repeats);
    if others > 0 {
        message += &format!(
            "; the file has {}",
            text::count(others, "more repeated block")
        );
    }

    let identity = format!("{path}\0{original}");
    let help = "use the existing code, or move what the two share into one place".to_owned();
    Some(Instance {
        finding: Finding::new(COPY, identity.as_bytes(), message, help).at(path, Some(first)),
        group: original.to_string(),
        cause: None,
    })
}

/// Counts the blocks besides one. A block that repeats two older places counts once.
fn count_other_blocks(repeats: &[Repeat<'_>]) -> usize {
    let mut spans: Vec<[usize; 2]> = repeats.iter().map(|repeat| repeat.block.new).collect();
    spans.sort_unstable();
    spans.dedup_by(|next, kept| next[0] <= kept[1]);
    spans.len() - 1
}
