//! An allow comment accepts a finding on its own line. This is the only place that parses them.

use bstr::ByteSlice;

/// An `AllowComment` accepts the findings on its line. It may be written in any letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AllowComment {
    /// Steward's own marker accepts any finding.
    Steward,
    /// The marker of gitleaks accepts secrets only.
    Gitleaks,
}

impl AllowComment {
    /// Returns the allow comment in `text`. If it has both kinds, the wider one wins.
    pub fn find(text: impl AsRef<[u8]>) -> Option<Self> {
        let lower = text.as_ref().to_ascii_lowercase();
        [Self::Steward, Self::Gitleaks]
            .into_iter()
            .find(|comment| lower.contains_str(comment.marker()))
    }

    /// Returns the words that a user writes in the comment.
    pub fn marker(self) -> &'static str {
        match self {
            Self::Steward => "steward:allow",
            Self::Gitleaks => "gitleaks:allow",
        }
    }

    /// Returns whether the comment accepts findings other than secrets.
    pub fn accepts_any_finding(self) -> bool {
        self == Self::Steward
    }
}

#[cfg(test)]
mod tests {
    use super::AllowComment::{self, Gitleaks, Steward};

    #[test]
    fn a_marker_counts_in_any_letter_case() {
        assert_eq!(AllowComment::find("x = 1 # steward:allow"), Some(Steward));
        assert_eq!(AllowComment::find("<!-- STEWARD:Allow -->"), Some(Steward));
        assert_eq!(AllowComment::find("x // GitLeaks:ALLOW"), Some(Gitleaks));
    }

    #[test]
    fn the_wider_marker_wins() {
        let both = "# gitleaks:allow steward:allow";
        assert_eq!(AllowComment::find(both), Some(Steward));
    }

    #[test]
    fn other_text_is_no_marker() {
        for text in ["", "steward allow", "steward: allow", "lint:allow"] {
            assert_eq!(AllowComment::find(text), None, "{text}");
        }
    }

    #[test]
    fn a_line_need_not_be_utf8() {
        assert_eq!(AllowComment::find(b"\xff # steward:allow"), Some(Steward));
    }
}
