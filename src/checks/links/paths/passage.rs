//! Finds the text that a reader takes in together with a path.

use std::ops::Range;

use crate::analysis::conventions::words;
use crate::analysis::markdown::MarkdownPage;

/// A passage reaches no further than this many bytes to either side.
const MAX_REACH: usize = 2000;

/// One of these shortly before a path says that it is the first half of a comparison.
const CONTRASTS: [&str; 6] = ["before", "old", "previously", "formerly", "was", "legacy"];

/// Such a word is looked for this many bytes before the path.
const CONTRAST_REACH: usize = 40;

/// Returns the span of the paragraph, list, table or block of code that holds `offset`.
///
/// After a word such as "Before", the other half may have a block of its own, so it reaches further.
pub fn around(page: &MarkdownPage, offset: usize) -> Range<usize> {
    let text = &*page.text;
    let start = text.floor_char_boundary(offset.saturating_sub(MAX_REACH));
    let reach = start..text.floor_char_boundary(offset + MAX_REACH);
    if follows_contrast(text, offset) {
        return reach;
    }

    let fence = page.fence_at(offset).map(|fence| fence.span.clone());
    let block = fence
        .or_else(|| listing_at(page, offset))
        .unwrap_or_else(|| paragraph_at(page, offset, &reach));
    block.start.max(reach.start)..block.end.min(reach.end)
}

fn follows_contrast(text: &str, offset: usize) -> bool {
    let lead = &text[text.floor_char_boundary(offset.saturating_sub(CONTRAST_REACH))..offset];
    let prose = lead.split_whitespace().filter(|word| !word.contains('/'));
    prose
        .flat_map(words)
        .any(|word| CONTRASTS.contains(&word.as_str()))
}

fn listing_at(page: &MarkdownPage, offset: usize) -> Option<Range<usize>> {
    let begun = page.listings.partition_point(|listing| {
        listing
            .entries
            .first()
            .is_none_or(|first| first.start <= offset)
    });
    let entries = &page.listings[..begun].last()?.entries;
    let span = entries.first()?.start..entries.last()?.end;
    span.contains(&offset).then_some(span)
}

fn paragraph_at(page: &MarkdownPage, offset: usize, reach: &Range<usize>) -> Range<usize> {
    let mut paragraph = reach.clone();
    for (start, line) in page.lines_in(reach) {
        if !line.trim().is_empty() {
            continue;
        }
        if start > offset {
            paragraph.end = start;
            break;
        }
        paragraph.start = start;
    }
    paragraph
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_is_one_block_unless_it_opens_a_comparison() {
        for (text, expected) in [
            ("We moved here to\nyonder.", true),
            ("- From here\n\n- To yonder\n", true),
            ("```sh\nrun here\n\nrun yonder\n```", true),
            ("Before:\n\n```sh\nrun here\n```\n\nAfter: yonder", true),
            ("See here.\r\n\r\nSee yonder.", false),
            ("See yonder.\n\n- See here.", false),
        ] {
            let page = MarkdownPage::parse(text.into());

            let passage = around(&page, text.find("here").unwrap());

            assert_eq!(text[passage].contains("yonder"), expected, "{text}");
        }
    }
}
