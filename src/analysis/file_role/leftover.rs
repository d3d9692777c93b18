//! Recognises the files that tools and slips leave behind.

use crate::analysis::conventions::WORDS;
use crate::fs::path::RepoPath;

const TOOL_FILES: [&str; 5] = [
    ".ds_store",
    "thumbs.db",
    "nohup.out",
    "npm-debug.log",
    "yarn-error.log",
];

/// `Leftover` is a kind of file that nobody means to commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leftover {
    /// It is like `feed.py.orig`.
    MergeResidue,
    /// It is like `feed.py.bak` or `feed.py~`.
    EditorBackup,
    /// It is like `feed.pyc`.
    CompiledOutput,
    /// It is in a folder such as `htmlcov`.
    InOutputFolder,
    /// It is like `=0.4.0`, which `pip install kit>=0.4.0` creates.
    StrayRedirect,
    /// It is like `.DS_Store`.
    ToolFile,
}

impl Leftover {
    /// Returns the kind of leftover that `path` is named like, if any.
    pub fn detect(path: &RepoPath) -> Option<Self> {
        match path.lower_extension().as_str() {
            "orig" | "rej" => return Some(Self::MergeResidue),
            "bak" | "swp" | "swo" | "old" | "backup" => return Some(Self::EditorBackup),
            "pyc" | "tsbuildinfo" => return Some(Self::CompiledOutput),
            _ => {}
        }

        let name = path.lower_name();
        if is_numbered_backup(&name) {
            Some(Self::EditorBackup)
        } else if is_in_output_folder(path) {
            Some(Self::InOutputFolder)
        } else if name.ends_with('~') || (name.starts_with('#') && name.ends_with('#')) {
            Some(Self::EditorBackup)
        } else if name.strip_prefix('=').is_some_and(is_version_range) {
            Some(Self::StrayRedirect)
        } else if TOOL_FILES.contains(&name.as_str()) {
            Some(Self::ToolFile)
        } else {
            None
        }
    }

    /// Returns the words for a report. They feed the fingerprint of `grove/orphan`.
    pub fn evidence(self) -> &'static str {
        match self {
            Self::MergeResidue => "a merge or a patch leaves such a file",
            Self::EditorBackup => "an editor's backup",
            Self::CompiledOutput => "compiled output",
            Self::InOutputFolder => "its folder is a tool's cache or output",
            Self::StrayRedirect => "what a shell leaves of an unquoted `>=` in an install command",
            Self::ToolFile => "a tool leaves such a file",
        }
    }
}

/// Returns whether `name` is like `feed.py.bak.2` or `feed.py.backup-0301`.
fn is_numbered_backup(name: &str) -> bool {
    if !name.ends_with(|c: char| c.is_ascii_digit()) {
        return false;
    }

    // The first two parts are the original's stem and extension.
    name.split('.').skip(2).any(|part| {
        let word = part.trim_end_matches(|c: char| c.is_ascii_digit() || "-_".contains(c));
        matches!(word, "bak" | "backup")
    })
}

fn is_in_output_folder(path: &RepoPath) -> bool {
    path.parent()
        .text()
        .split('/')
        .any(|folder| WORDS.forestry.output_folders.has(folder))
}

/// Returns whether `text` is like `0.4.0` or `1.2,<2`.
fn is_version_range(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_digit() || ".,<".contains(c);
    text.starts_with(|c: char| c.is_ascii_digit()) && text.chars().all(is_allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_is_known_by_its_name() {
        let cases = [
            ("src/feed.py.orig", Leftover::MergeResidue),
            ("src/feed.py.backup", Leftover::EditorBackup),
            ("src/feed.py.bak.2", Leftover::EditorBackup),
            ("src/feed.py.backup-0301", Leftover::EditorBackup),
            ("src/feed.py~", Leftover::EditorBackup),
            ("src/#feed.py#", Leftover::EditorBackup),
            ("tsconfig.tsbuildinfo", Leftover::CompiledOutput),
            (".playwright-mcp/page.png", Leftover::InOutputFolder),
            ("=1.2,<2", Leftover::StrayRedirect),
            ("docs/.DS_Store", Leftover::ToolFile),
        ];
        for (path, expected) in cases {
            let found = Leftover::detect(&RepoPath::new(path));
            assert_eq!(found, Some(expected), "{path}");
        }
    }

    #[test]
    fn a_similar_name_is_no_leftover() {
        for path in ["src/db.backup.sql", "db.backup.2", "=latest", "#notes"] {
            assert_eq!(Leftover::detect(&RepoPath::new(path)), None, "{path}");
        }
    }
}
