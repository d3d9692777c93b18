//! Adds steward's block to an instruction file, and takes it out again.

use std::ops::Range;

use anyhow::{Result, bail};

use crate::analysis::formatting::has_same_meaning;
use crate::hosts::{BLOCK_END, BLOCK_START, SHARED_INSTRUCTIONS};
use crate::text;

const INSTRUCTIONS: &str = include_str!("../../../templates/instructions.md");

/// Earlier releases wrote these instructions. A block with one of them is outdated, and not edited.
const RELEASED_INSTRUCTIONS: [&str; 1] = [include_str!(
    "../../../templates/released/instructions-0.1.0.md"
)];

/// `SharedFile` says what an instruction file does to the one that several hosts share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SharedFile {
    Unaffected,
    /// Once this file exists, its host reads the shared one only if this one imports it.
    Hidden,
}

/// Returns whether `source` holds steward's block and nothing else.
pub fn is_only_block(source: &str) -> bool {
    matches!(find_block(source), Ok(Some(block)) if source[block.clone()] == *source.trim())
}

/// Returns the block in `source`, with its markers, if it has exactly one.
pub fn block_in(source: &str) -> Option<&str> {
    let span = find_block(source).ok()??;
    Some(&source[span])
}

/// Returns whether two blocks differ only in what a formatter changes.
pub fn is_same_block(one: &str, other: &str) -> bool {
    // A formatter may join a marker to the paragraph beside it, so they are left out.
    let inside = |block: &str| block.replace(BLOCK_START, "").replace(BLOCK_END, "");
    has_same_meaning(&inside(one), &inside(other))
}

/// Returns each block that this release or an earlier one writes.
pub fn known_blocks() -> Vec<String> {
    let mut blocks = Vec::new();
    for instructions in [INSTRUCTIONS].into_iter().chain(RELEASED_INSTRUCTIONS) {
        blocks.push(block_of(instructions, false));
        blocks.push(block_of(instructions, true));
    }
    blocks
}

/// Returns `source` with a current block. `source` is `None` if there is no file yet.
pub fn add(source: Option<&str>, shared_file: SharedFile) -> Result<String> {
    let is_hidden = shared_file == SharedFile::Hidden;
    let Some(source) = source else {
        return Ok(render_block(is_hidden) + "\n");
    };
    let newline = text::detect_newline(source);

    if let Some(old) = find_block(source)? {
        let had_import = source[old.clone()].contains(&import_line());
        let needs_import = had_import || (is_hidden && is_only_block(source));
        let block = render_block(needs_import).replace('\n', newline);
        if is_same_block(&source[old.clone()], &block) {
            return Ok(source.to_owned());
        }
        return Ok([&source[..old.start], &block, &source[old.end..]].concat());
    }

    // The newlines around a new block record how the file ended, so that `remove` can restore it.
    let block = render_block(false).replace('\n', newline);
    if source.is_empty() || source.ends_with('\n') {
        Ok([source, newline, &block, newline].concat())
    } else {
        Ok([source, newline, newline, &block].concat())
    }
}

/// Returns `source` without the block, or `None` if steward made the file.
pub fn remove(source: &str) -> Result<Option<String>> {
    let Some(span) = find_block(source)? else {
        return Ok(Some(source.to_owned()));
    };
    let before = &source[..span.start];
    let after = &source[span.end..];
    let block = &source[span];
    let newline = text::detect_newline(block);

    let before_gap = match before.strip_suffix(newline) {
        Some(rest) if rest.is_empty() || rest.ends_with('\n') => rest,
        _ => before,
    };

    if after.is_empty() {
        // The file had no final newline.
        let original = before_gap.strip_suffix(newline).unwrap_or(before_gap);
        return Ok(Some(original.to_owned()));
    }
    let Some(later_lines) = after.strip_prefix(newline) else {
        return Ok(Some([before, after].concat()));
    };
    if before.is_empty() && later_lines.is_empty() {
        return Ok(None);
    }

    // The user's text keeps the file alive, so it goes on hiding the shared one.
    let import = import_line();
    if block.contains(&import) {
        return Ok(Some([before, &import, newline, later_lines].concat()));
    }
    Ok(Some([before_gap, later_lines].concat()))
}

fn import_line() -> String {
    format!("@{SHARED_INSTRUCTIONS}")
}

fn render_block(imports_shared_file: bool) -> String {
    block_of(INSTRUCTIONS, imports_shared_file)
}

fn block_of(instructions: &str, imports_shared_file: bool) -> String {
    let mut block = format!("{BLOCK_START}\n\n");
    if imports_shared_file {
        block += &import_line();
        block += "\n\n";
    }
    block + instructions + "\n" + BLOCK_END
}

/// Returns where the block is, with its markers.
fn find_block(source: &str) -> Result<Option<Range<usize>>> {
    let starts = marker_offsets(source, BLOCK_START);
    let ends = marker_offsets(source, BLOCK_END);

    match (starts.as_slice(), ends.as_slice()) {
        ([], []) => Ok(None),
        (&[start], &[end]) if start < end => Ok(Some(start..end + BLOCK_END.len())),
        _ => bail!(
            "its steward markers are unbalanced or repeated; \
             leave one {BLOCK_START} and one {BLOCK_END}, or none"
        ),
    }
}

/// Returns each offset of `marker`, except where prose quotes it in backticks.
fn marker_offsets(source: &str, marker: &str) -> Vec<usize> {
    source
        .match_indices(marker)
        .map(|(offset, _)| offset)
        .filter(|&offset| !source[..offset].ends_with('`'))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_to(source: &str) -> Result<String> {
        add(Some(source), SharedFile::Unaffected)
    }

    #[test]
    fn the_rest_of_the_file_stays_byte_for_byte() {
        for source in [
            "",
            "Ours.\n\n\n",
            "# Ours\n\nBe brief.",
            "# Ours\r\n\r\nBe brief.\r\n",
            "<!-- LWC_AGENT_START -->\n<!-- LWC_AGENT_END -->\n",
            &format!("Its block is between `{BLOCK_START}` and `{BLOCK_END}`.\n"),
        ] {
            let installed = add_to(source).unwrap();

            assert!(installed.starts_with(source));
            assert_eq!(add_to(&installed).unwrap(), installed);
            assert_eq!(remove(&installed).unwrap().unwrap(), source);
        }
    }

    #[test]
    fn a_file_that_steward_made_goes_with_the_block() {
        let made = add(None, SharedFile::Hidden).unwrap();

        assert!(is_only_block(&made));
        assert_eq!(remove(&made).unwrap(), None);
    }

    #[test]
    fn only_a_file_that_steward_made_imports_the_shared_one() {
        let imports = |source| add(source, SharedFile::Hidden).unwrap().contains("\n@");

        assert!(imports(None));
        assert!(!imports(Some("Ours.\n")));
    }

    #[test]
    fn a_block_in_another_layout_stays_and_one_with_other_words_does_not() {
        let current = add(None, SharedFile::Unaffected).unwrap();
        let formatted = current.replace(".\n", ". ").replace(". \n<!--", ". <!--");

        assert_ne!(formatted, current);
        assert_eq!(add_to(&formatted).unwrap(), formatted);
        assert_eq!(add_to(&current.replace("Never", "Do")).unwrap(), current);
    }

    #[test]
    fn unbalanced_or_repeated_markers_are_an_error() {
        for source in [
            format!("{BLOCK_START}\n"),
            format!("{BLOCK_END}{BLOCK_START}"),
            format!("{BLOCK_START}{BLOCK_END}{BLOCK_START}{BLOCK_END}"),
        ] {
            let error = add_to(&source).unwrap_err().to_string();
            assert!(error.contains("unbalanced or repeated"), "{error}");
        }
    }
}
