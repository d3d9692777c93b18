//! Finds the blocks of added lines that nearly repeat older lines.
//!
//! A line of logic that the older code has only once or twice is an *anchor*. Anchors that follow
//! each other in both files make a block, whose two sides are then compared in full.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::code_lines::CodeLine;

/// A line that the older code has more often is an idiom, or belongs to a family of siblings.
const MAX_PLACES: usize = 2;
/// The next anchor of a block is at most this many lines on, in each file.
const MAX_STEP: usize = 7;

/// A block needs this many different anchors, and this many matching lines.
const MIN_ANCHORS: usize = 4;
const MIN_LINES: usize = 7;

/// These fewer will do if it is a whole function, and all of it matches.
pub const MIN_FUNCTION_ANCHORS: usize = 3;
const MIN_FUNCTION_LINES: usize = 4;

/// A reviewer sees the original in the diff if it is at most this many lines away.
const MAX_NEARBY_LINES: usize = 25;

/// This share of a block's lines must match.
const MIN_MATCHING_PERCENT: usize = 75;

/// `Edit` is the code of one file after a change, with what the change did to it.
#[derive(Debug)]
pub struct Edit {
    /// These are the lines that the file has now.
    pub lines: Vec<CodeLine>,
    /// This says for each of `lines` whether the change added it.
    pub is_added: Vec<bool>,
    /// These are the shapes of the lines that the change took out.
    pub removed: Vec<u64>,
}

impl Edit {
    /// Compares the code that a file had with the code that it has.
    pub fn new(old: &[CodeLine], lines: Vec<CodeLine>) -> Self {
        let mut is_added = vec![false; lines.len()];
        let mut removed = Vec::new();
        for operation in compare(old, &lines) {
            if !matches!(operation, DiffOp::Equal { .. }) {
                is_added[operation.new_range()].fill(true);
                removed.extend(old[operation.old_range()].iter().map(|line| line.shape));
            }
        }
        Self {
            lines,
            is_added,
            removed,
        }
    }

    /// Yields the added lines of logic, each with its index.
    pub fn added_logic(&self) -> impl Iterator<Item = (usize, &CodeLine)> {
        let lines = self.lines.iter().enumerate();
        lines.filter(|(index, line)| self.is_added[*index] && line.is_logic)
    }
}

/// A `Place` is a line of the older code: the index of its file, and its index among that file's lines.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub file: usize,
    pub line: usize,
}

/// A `Chain` is a run of anchors that an edit and one older file have in the same order.
#[derive(Debug)]
pub struct Chain {
    /// This is the index of the older file.
    pub file: usize,
    new: Range<usize>,
    old: Range<usize>,
    anchors: HashSet<u64>,
}

/// A `Block` is added code that nearly repeats older code.
#[derive(Debug)]
pub struct Block {
    /// These are the numbers of its first and last lines.
    pub new: [usize; 2],
    /// These are those of the older code.
    pub old: [usize; 2],
    /// This many lines of code match.
    pub matching: usize,
    /// The longer side has this many lines of code.
    pub length: usize,
    /// This says whether the added code holds a whole function.
    pub is_function: bool,
    /// This says whether it would count even if it were not a function.
    pub is_large: bool,
}

impl Block {
    /// Returns whether the two sides, if they are in one file, are parallel branches of one passage.
    pub fn is_beside_original(&self) -> bool {
        let gap = self.new[0]
            .max(self.old[0])
            .saturating_sub(self.new[1].min(self.old[1]));
        !self.is_function && gap <= MAX_NEARBY_LINES
    }
}

/// Returns the chains of `edit`. `places` says where the older code has each shape.
pub fn chains(edit: &Edit, places: &HashMap<u64, Vec<Place>>) -> Vec<Chain> {
    let mut finished = Vec::new();
    let mut open: Vec<Chain> = Vec::new();

    for (index, line) in edit.added_logic() {
        finished.extend(open.extract_if(.., |chain| index >= chain.new.end + MAX_STEP));

        let places = places.get(&line.shape).map_or(&[][..], Vec::as_slice);
        if places.len() > MAX_PLACES {
            continue;
        }
        for place in places {
            match open.iter_mut().find(|chain| chain.leads_to(index, *place)) {
                Some(chain) => {
                    chain.new.end = index + 1;
                    chain.old.end = place.line + 1;
                    chain.anchors.insert(line.shape);
                }
                None => open.push(Chain {
                    file: place.file,
                    new: index..index + 1,
                    old: place.line..place.line + 1,
                    anchors: HashSet::from_iter([line.shape]),
                }),
            }
        }
    }

    finished.extend(open);
    finished.retain(|chain| chain.anchors.len() >= MIN_FUNCTION_ANCHORS);
    finished
}

impl Chain {
    fn leads_to(&self, index: usize, place: Place) -> bool {
        let next_lines = self.old.end..self.old.end + MAX_STEP;
        self.file == place.file && index >= self.new.end && next_lines.contains(&place.line)
    }

    /// Returns whether the change took half of these anchors out somewhere, and so only moved them.
    pub fn is_moved(&self, removed: &HashSet<u64>) -> bool {
        self.anchors.intersection(removed).count() * 2 >= self.anchors.len()
    }

    /// Returns the block around this chain, if it is large and alike enough to report.
    pub fn block(&self, edit: &Edit, older: &[CodeLine]) -> Option<Block> {
        let (new, old) = self.widened(edit, older);
        let is_function = holds_whole_function(&edit.lines, &new, &self.new);

        let new = &edit.lines[new];
        let old = &older[old];
        let mut matching = 0;
        for operation in compare(old, new) {
            if let DiffOp::Equal { len, .. } = operation {
                matching += len;
            }
        }

        let length = new.len().max(old.len());
        let is_large = self.anchors.len() >= MIN_ANCHORS && matching >= MIN_LINES;
        let is_alike = matching * 100 >= length * MIN_MATCHING_PERCENT;
        let is_exact_function = is_function && matching == length;
        if !is_alike || !(is_large || is_exact_function) {
            return None;
        }
        Some(Block {
            new: [new.first()?.number, new.last()?.number],
            old: [old.first()?.number, old.last()?.number],
            matching,
            length,
            is_function,
            is_large,
        })
    }

    /// Returns the two sides of the chain, each with the matching lines before and after it.
    fn widened(&self, edit: &Edit, older: &[CodeLine]) -> (Range<usize>, Range<usize>) {
        let matches = |&(new, old): &(usize, usize)| {
            edit.is_added[new] && edit.lines[new].shape == older[old].shape
        };
        let backwards = (0..self.new.start).rev().zip((0..self.old.start).rev());
        let forwards = (self.new.end..edit.lines.len()).zip(self.old.end..older.len());
        let before = backwards.take_while(matches).count();
        let after = forwards.take_while(matches).count();

        (
            self.new.start - before..self.new.end + after,
            self.old.start - before..self.old.end + after,
        )
    }
}

/// Returns whether `block` holds all of the function in which `anchors` start.
///
/// The function's first line may lie just before the block, since a copy often has another signature.
fn holds_whole_function(lines: &[CodeLine], block: &Range<usize>, anchors: &Range<usize>) -> bool {
    let mut starts = (block.start.saturating_sub(1)..=anchors.start).rev();
    let Some(start) = starts.find(|&index| lines[index].opens_function) else {
        return false;
    };

    let is_inside = |line: &&CodeLine| line.indent > lines[start].indent;
    let body = lines[start + 1..]
        .iter()
        .take(block.len() + 1)
        .take_while(is_inside);
    let end = start + 1 + body.count();
    end - start >= MIN_FUNCTION_LINES
        && end <= block.end
        && anchors.start + MIN_FUNCTION_ANCHORS <= end
}

fn compare(old: &[CodeLine], new: &[CodeLine]) -> Vec<DiffOp> {
    let shapes = |lines: &[CodeLine]| lines.iter().map(|line| line.shape).collect::<Vec<_>>();
    capture_diff_slices(Algorithm::Myers, &shapes(old), &shapes(new))
}
