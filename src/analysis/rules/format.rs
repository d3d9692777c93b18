//! The hosts' formats for rules: where the files are, and which key holds the globs.

use crate::fs::path::RepoPath;
use crate::hosts::Host;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Format {
    Claude,
    Cursor,
    Copilot,
    Kiro,
}

impl Format {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Cursor, Self::Copilot, Self::Kiro];

    pub fn host(self) -> Host {
        [Host::Claude, Host::Cursor, Host::Copilot, Host::Kiro][self as usize]
    }

    pub fn folder(self) -> &'static str {
        [
            ".claude/rules",
            ".cursor/rules",
            ".github/instructions",
            ".kiro/steering",
        ][self as usize]
    }

    pub fn suffix(self) -> &'static str {
        [".md", ".mdc", ".instructions.md", ".md"][self as usize]
    }

    pub fn key(self) -> &'static str {
        ["paths", "globs", "applyTo", "fileMatchPattern"][self as usize]
    }

    /// Whether a subfolder of the repository may have rules of its own.
    pub fn nests(self) -> bool {
        matches!(self, Self::Claude | Self::Cursor)
    }

    pub fn is_read_by(self, host: Host) -> bool {
        host == self.host() || (host, self) == (Host::Copilot, Self::Claude)
    }

    /// For a path in a folder of rules: the format, the folder that the rules are for, and the rest of the path.
    pub fn locate(path: &RepoPath) -> Option<(Self, RepoPath, String)> {
        let text = path.text();
        Self::ALL.into_iter().find_map(|format| {
            let (base, rest) = text.split_once(format.folder())?;
            let is_whole = (base.is_empty() || (format.nests() && base.ends_with('/')))
                && (rest.is_empty() || rest.starts_with('/'));
            is_whole.then(|| {
                (
                    format,
                    RepoPath::new(base.trim_end_matches('/')),
                    rest.trim_start_matches('/').into(),
                )
            })
        })
    }

    /// `file` without this format's suffix, in any letter case.
    pub fn stem(self, file: &str) -> Option<&str> {
        let (stem, suffix) = file.split_at_checked(file.len().checked_sub(self.suffix().len())?)?;
        suffix.eq_ignore_ascii_case(self.suffix()).then_some(stem)
    }
}
