//! Decides which of the phrases in a Markdown page are claims.

use anyhow::Result;

use super::claim::{Claim, Strength, Subject};
use super::drawings::{Drawing, DrawnEntry};
use super::finder::ClaimFinder;
use super::weighing::{self, Position};
use crate::analysis::conventions;
use crate::analysis::markdown::{Fence, MarkdownPage};
use crate::checks::drift::asides;
use crate::checks::drift::phrases::tables::CountCell;
use crate::checks::drift::phrases::{CandidateLine, Wording};
use crate::fs::path::RepoPath;

/// Returns the claims of `page`, given the `lines` and table `cells` that have its phrases.
pub fn find(
    finder: &ClaimFinder<'_>,
    path: &RepoPath,
    page: &MarkdownPage,
    lines: &[CandidateLine<'_>],
    cells: Vec<CountCell>,
) -> Result<Vec<Claim>> {
    let first_section = page.headings.iter().find(|heading| heading.level > 1);
    let mut reader = PageReader {
        finder,
        path,
        page,
        is_record: conventions::is_record(path) || conventions::reads_as_record(&page.text),
        introduction_end: first_section.map_or(page.text.len(), |heading| heading.span.start),
        last_drawing: None,
        claims: Vec::new(),
    };

    for line in lines {
        reader.read_line(line)?;
    }
    for cell in cells {
        reader.read_cell(cell);
    }
    Ok(reader.claims)
}

/// A `PageReader` gathers the claims of one page.
struct PageReader<'a> {
    finder: &'a ClaimFinder<'a>,
    path: &'a RepoPath,
    page: &'a MarkdownPage,
    /// This says whether the page is a plan, a report or the like, where only badges and markers
    /// are claims.
    is_record: bool,
    introduction_end: usize,
    /// This is the last code block that was read. Its lines come one after another.
    last_drawing: Option<CachedDrawing>,
    claims: Vec<Claim>,
}

#[derive(Debug)]
struct CachedDrawing {
    fence_start: usize,
    drawing: Drawing,
}

impl PageReader<'_> {
    fn read_line(&mut self, line: &CandidateLine<'_>) -> Result<()> {
        let page = self.page;
        let found = self.finder.claims_in(self.path, page, line.span());
        if found.is_empty() || asides::is_in_aside(page, line.start) {
            return Ok(());
        }

        // A code block may start after the line's indentation, so its last byte is tested.
        if let Some(fence) = page.fence_at(line.span().end - 1) {
            return self.read_line_of_code(line, fence, found);
        }

        for claim in found {
            if !self.is_stated(&claim, line) {
                continue;
            }
            let position = if claim.line_start < self.introduction_end {
                Position::Introduction
            } else {
                Position::Body
            };
            self.add_weighed(claim, position);
        }
        Ok(())
    }

    /// Returns whether the page itself states `claim`, as opposed to showing or recalling it.
    fn is_stated(&self, claim: &Claim, line: &CandidateLine<'_>) -> bool {
        let digit_count = claim.phrase.digits.len();
        let (before, rest) = line.text.split_at(claim.offset() - line.start);
        let after = &rest[digit_count..];

        // "It prints `6 skills found`" shows a sample, but "It has `6` skills" does not.
        let code = self.page.code_at(claim.offset());
        if code.is_some_and(|code| code.len() > digit_count + "``".len()) {
            return false;
        }
        if claim.is_in_badge() || claim.is_marked() {
            return true;
        }

        // A date may follow the number too, as in "6 skills, as of 2026-03-01".
        let rest_of_sentence = after.split(". ").next().unwrap_or_default();
        !self.is_record
            && !asides::is_remark(&before.replace('\n', " "))
            && !conventions::has_date(rest_of_sentence)
    }

    /// Reads a line of a code block. It has a claim only as a comment in a drawing of the tree.
    fn read_line_of_code(
        &mut self,
        line: &CandidateLine<'_>,
        fence: &Fence,
        in_whole_line: Vec<Claim>,
    ) -> Result<()> {
        if self.is_record {
            return Ok(());
        }

        let cached = match self.last_drawing.take() {
            Some(cached) if cached.fence_start == fence.span.start => cached,
            _ => CachedDrawing {
                fence_start: fence.span.start,
                drawing: Drawing::read(self.finder.layout, &self.path.parent(), self.page, fence)?,
            },
        };
        if let Some(entry) = cached.drawing.entry_with_comment_in(&line.span()) {
            self.read_comment(entry, in_whole_line);
        }
        self.last_drawing = Some(cached);
        Ok(())
    }

    /// Takes the first count beside `entry` for a claim about that folder.
    fn read_comment(&mut self, entry: &DrawnEntry, in_whole_line: Vec<Claim>) {
        let line = self.page.line_span(entry.comment_start);
        let comment = entry.comment_start..line.end;
        let in_comment = self.finder.claims_in(self.path, self.page, comment);

        // In `skills/ (12)`, the comment has no phrase, because the folder's name is the noun.
        let Some(mut claim) = in_comment.into_iter().chain(in_whole_line).next() else {
            return;
        };

        // `skills/  # 12 writing skills` counts all that is there, whatever it calls them.
        let phrase = &claim.phrase;
        let counts_whole_folder =
            !phrase.is_narrowed() || entry.path.lower_name().starts_with(&phrase.noun);
        claim.strength = if counts_whole_folder && phrase.wording != Wording::Plain {
            Strength::Strong
        } else {
            Strength::Weak
        };
        claim.subject = Subject::Folder(entry.path.clone());
        self.claims.push(claim);
    }

    fn read_cell(&mut self, cell: CountCell) {
        if self.is_record
            || asides::is_in_aside(self.page, cell.row_start)
            || self.page.fence_at(cell.row_start).is_some()
        {
            return;
        }

        let claim = Claim::new(cell.phrase, self.path, self.page, cell.row_start);
        let offset = claim.offset();
        if self.claims.iter().all(|known| known.offset() != offset) {
            self.add_weighed(claim, Position::Body);
        }
    }

    fn add_weighed(&mut self, claim: Claim, position: Position) {
        let weighed = weighing::weigh(claim, self.page, position, self.finder.layout);
        self.claims.push(weighed);
    }
}
