//! Prepares what a user types for a record, which will be committed.

use crate::secrets::Redactor;

/// Returns `words` on one line, and with every secret redacted.
pub fn storable(words: &str) -> String {
    let redacted = Redactor::default().redact(words);
    let lines: Vec<&str> = redacted
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    lines.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_joined_and_blank_ones_dropped() {
        assert_eq!(storable(" one\r\n\n  ## two \n"), "one ## two");
        assert_eq!(storable(" \n"), "");
    }
}
