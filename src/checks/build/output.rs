//! This module turns what a failed build printed into an excerpt that is safe to show.

use std::path::Path;

use crate::secrets::Redactor;
use crate::text;

const MAX_LINES: usize = 30;
const MAX_LINE_CHARS: usize = 400;

/// Returns the last lines of `output`, or `None` if it is blank.
///
/// It redacts what `redactor` knows, and the values in the `.env` files of `folders`, which the
/// build may have loaded.
pub fn excerpt(output: &[u8], redactor: &Redactor, folders: &[&Path]) -> Option<String> {
    let env_values = folders
        .iter()
        .flat_map(|folder| Redactor::secrets_in_env_files(folder));
    let env_redactor = Redactor::new(Vec::new(), env_values);

    // A colour code inside a secret would hide it from the redactor, and so would cutting it.
    let plain = to_plain_text(output);
    let redacted = env_redactor.redact(&redactor.redact(&plain));
    let excerpt = last_lines(&redacted);

    if excerpt.is_empty() {
        None
    } else {
        Some(excerpt)
    }
}

fn to_plain_text(output: &[u8]) -> String {
    // Stripping the escapes also drops tabs and carriage returns, so those are replaced first.
    let text = text::decode(output)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\t', "    ");
    strip_ansi_escapes::strip_str(text)
}

fn last_lines(text: &str) -> String {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let first_shown = lines.len().saturating_sub(MAX_LINES);

    let shown: Vec<String> = lines[first_shown..]
        .iter()
        .map(|line| text::shorten(line, MAX_LINE_CHARS))
        .collect();
    shown.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::samples;

    fn excerpt_of(output: &str) -> Option<String> {
        excerpt(output.as_bytes(), &Redactor::default(), &[])
    }

    #[test]
    fn blank_output_has_no_excerpt() {
        assert_eq!(excerpt_of(" \n\x1b[0m\n"), None);
    }

    #[test]
    fn a_progress_bar_becomes_plain_lines() {
        let excerpt = excerpt_of("1%\r99%\r\n\x1b[31m\tfailed\x1b[0m\n");
        assert_eq!(excerpt.unwrap(), "1%\n99%\n    failed");
    }

    #[test]
    fn only_the_last_lines_are_kept() {
        let numbers: Vec<String> = (1..=500).map(|number| number.to_string()).collect();
        assert_eq!(last_lines(&numbers.join("\n")), numbers[470..].join("\n"));
    }

    #[test]
    fn neither_a_colour_code_nor_the_cut_hides_a_secret_from_the_redactor() {
        let secret = samples::github();
        let (start, end) = secret.split_at(20);
        let padding = " ".repeat(MAX_LINE_CHARS - 30);

        for output in [format!("{start}\x1b[1m{end}"), format!("{padding}{secret}")] {
            assert!(!excerpt_of(&output).unwrap().contains(start));
        }
    }
}
