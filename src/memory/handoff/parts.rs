//! This module joins the parts of a handoff into the text of one entry.

/// The `HandoffParts` are what a handoff can say. Any of them may be blank.
#[derive(Default)]
pub struct HandoffParts<'a> {
    /// This comes first, and has no label.
    pub opening: &'a str,
    pub done: &'a str,
    pub next: &'a str,
    pub blockers: &'a str,
    pub artifacts: &'a str,
}

impl HandoffParts<'_> {
    /// Returns the parts that are not blank, each on a new line after its label.
    pub fn to_text(&self) -> String {
        let labelled = [
            ("", self.opening),
            ("Done: ", self.done),
            ("Next: ", self.next),
            ("Blockers: ", self.blockers),
            ("Artifacts: ", self.artifacts),
        ];

        let mut lines = Vec::new();
        for (label, part) in labelled {
            if !part.trim().is_empty() {
                lines.push(format!("{label}{}", part.trim()));
            }
        }
        lines.join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blank_parts_are_left_out_and_the_rest_are_trimmed() {
        let parts = HandoffParts {
            done: " the parser\n",
            next: " ",
            blockers: "no samples",
            ..HandoffParts::default()
        };

        assert_eq!(parts.to_text(), "Done: the parser\nBlockers: no samples");
    }
}
