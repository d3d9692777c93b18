//! Shows one line of a file with its number, and with carets under a part of it, as rustc does.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::text::printable;

/// A longer line is cut down to this many characters.
const MAX_CHARS: usize = 120;
/// A cut line keeps this many characters in front of the underlined part.
const LEADING_CHARS: usize = 40;
/// This is wider than any line that is left, so the renderer does no cutting of its own.
const RENDERER_WIDTH: usize = 10_000;

/// Renders `line_text` beside its number, as plain text that does not end in a newline.
///
/// ```text
///   |
/// 3 | format = []
///   | ^^^^^^
/// ```
///
/// `underline` is a range of bytes in `line_text`, and an empty range gets one caret. Control
/// characters are escaped and a long line is cut. The caller must redact the line first, because
/// half a secret is no longer recognised.
pub fn render(line_number: usize, line_text: &str, underline: Option<Range<usize>>) -> String {
    let line = line_text.trim_end_matches(['\r', '\n']);
    let has_underline = underline.is_some();
    let excerpt = Excerpt::new(line, underline.unwrap_or(0..0));

    let mut snippet = Snippet::source(&excerpt.text)
        .line_start(line_number)
        .fold(false);
    if has_underline {
        snippet = snippet.annotation(AnnotationKind::Primary.span(excerpt.focus.clone()));
    }

    let group = Group::with_level(Level::ERROR).element(snippet);
    let rendered = Renderer::plain()
        .term_width(RENDERER_WIDTH)
        .render(&[group]);
    rendered.trim_end().to_owned()
}

/// An `Excerpt` is the part of a line that is shown, made safe for a terminal.
#[derive(Debug)]
struct Excerpt {
    text: String,
    /// The reader should look at these bytes of `text`.
    focus: Range<usize>,
}

impl Excerpt {
    /// Takes the part of `line` around the bytes `focus`, which may reach past the line's end.
    fn new(line: &str, focus: Range<usize>) -> Self {
        let start = line.floor_char_boundary(focus.start);
        let shown = shown_range(line, start);
        let end = line.ceil_char_boundary(focus.end).clamp(start, shown.end);

        // Escaping changes lengths, so the focus is measured while the text is put together.
        let mut text = String::new();
        if shown.start > 0 {
            text.push('…');
        }
        text += &printable(&line[shown.start..start]);
        let focus_start = text.len();
        text += &printable(&line[start..end]);
        let focus = focus_start..text.len();
        text += &printable(&line[end..shown.end]);
        if shown.end < line.len() {
            text.push('…');
        }

        Self { text, focus }
    }
}

/// Returns the bytes of `line` to show, which include the offset `focus`.
fn shown_range(line: &str, focus: usize) -> Range<usize> {
    let end_from = |start: usize| match line[start..].char_indices().nth(MAX_CHARS) {
        Some((length, _)) => start + length,
        None => line.len(),
    };
    if end_from(0) == line.len() {
        return 0..line.len();
    }

    let leading = line[..focus].char_indices().nth_back(LEADING_CHARS - 1);
    let start = leading.map_or(0, |(start, _)| start);
    start..end_from(start)
}

#[cfg(test)]
mod tests {
    use super::render;

    #[test]
    fn carets_stand_under_the_range() {
        assert_eq!(
            render(12, "max = oops\r\n", Some(6..10)),
            "   |\n12 | max = oops\n   |       ^^^^"
        );
    }

    #[test]
    fn a_line_may_have_no_carets() {
        assert_eq!(render(3, "debugger;", None), "  |\n3 | debugger;\n  |");
    }

    #[test]
    fn a_range_past_the_end_gets_one_caret_after_the_line() {
        assert_eq!(
            render(1, "a = [", Some(9..12)),
            "  |\n1 | a = [\n  |      ^"
        );
    }

    #[test]
    fn an_empty_line_can_be_shown() {
        assert_eq!(render(1, "", Some(0..0)), "  |\n1 |\n  | ^");
    }

    #[test]
    fn carets_allow_for_tabs_and_wide_characters() {
        assert_eq!(
            render(1, "\t日本 = x", Some(10..11)),
            "  |\n1 |     日本 = x\n  |            ^"
        );
    }

    #[test]
    fn a_range_inside_a_character_covers_all_of_it() {
        assert_eq!(render(1, "日本", Some(1..2)), "  |\n1 | 日本\n  | ^^");
    }

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(
            render(1, "\u{1b}[2J x", Some(5..6)),
            "  |\n1 | \\u{1b}[2J x\n  |           ^"
        );
    }

    #[test]
    fn a_long_line_is_cut_around_the_range() {
        let line = format!("{}X{}", "a".repeat(5000), "b".repeat(5000));

        let rendered = render(1, &line, Some(5000..5001));

        let shown = format!("…{}X{}…", "a".repeat(40), "b".repeat(79));
        let indent = " ".repeat(41);
        assert_eq!(rendered, format!("  |\n1 | {shown}\n  | {indent}^"));
    }
}
