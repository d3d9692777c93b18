//! Works out what a file is for from its name, its place and its text, before any reference to it
//! is counted.

mod disuse_words;
mod leftover;
mod loader;

use anyhow::Result;

pub use disuse_words::{disuse_folder, disuse_word, stem_words};
pub use leftover::Leftover;
pub use loader::Loader;

use crate::analysis::conventions;
use crate::analysis::inventory::Inventory;
use crate::analysis::language::{self, Language};
use crate::analysis::tree::{Tree, TreeFile};
use crate::fs::path::RepoPath;

/// Source that holds one of these can be run as a program.
const MAIN_MARKERS: [&str; 5] = [
    "__name__ == \"__main__\"",
    "__name__ == '__main__'",
    "require.main === module",
    "__FILE__ == $",
    "import.meta.main",
];
const SCRIPT_FOLDERS: [&str; 5] = ["scripts", "script", "tools", "hack", "hooks"];
const SHELL_EXTENSIONS: [&str; 4] = ["sh", "bash", "ps1", "bat"];
const PLAIN_JAVASCRIPT_EXTENSIONS: [&str; 3] = ["js", "mjs", "cjs"];

/// `FileRole` says what a file is for. This decides how much it means when nothing refers to the
/// file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// An editor, a merge or a mistyped command left it behind.
    Leftover(Leftover),
    /// A tool or a convention loads it, with no reference.
    Loaded(Loader),
    /// It is source that only an import can reach.
    Module,
    /// It is a picture or a similar asset.
    Media,
    /// Someone may run it by hand.
    Script,
    /// It is Markdown, which someone may read.
    Page,
    /// Some tool may load it, for all that steward knows.
    Unknown,
}

impl FileRole {
    /// Returns the role of `file` in `tree`. It reads the text of source files only.
    pub fn detect(tree: &Tree<'_>, inventory: &Inventory, file: &TreeFile) -> Result<Self> {
        let path = &file.path;

        // A test's fixture may look like a leftover on purpose.
        if let Some(leftover) = Leftover::detect(path)
            && !conventions::holds_samples(&path.parent())
        {
            return Ok(Self::Leftover(leftover));
        }
        if let Some(loader) = Loader::detect(tree, inventory, path)? {
            return Ok(Self::Loaded(loader));
        }
        if file.is_link {
            return Ok(Self::Unknown);
        }

        let Some(language) = Language::detect(path) else {
            return Ok(non_source_role(path));
        };
        let text = tree.text(file.blob)?.unwrap_or_default();
        Ok(source_role(path, language, &text))
    }

    /// Returns whether nothing but a reference can put the file to use.
    pub fn needs_reference(self) -> bool {
        matches!(self, Self::Module | Self::Media)
    }

    /// Returns whether something usually refers to such a file, even if it need not.
    pub fn expects_reference(self) -> bool {
        self.needs_reference() || self == Self::Script
    }

    /// Returns whether the file is a module or a script.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Module | Self::Script)
    }

    /// Returns whether a tool or a convention loads the file.
    pub fn is_loaded(self) -> bool {
        matches!(self, Self::Loaded(_))
    }
}

fn source_role(path: &RepoPath, language: Language, text: &str) -> FileRole {
    match language {
        Language::Go if text.contains("package main") || path.parent().is_root() => {
            FileRole::Loaded(Loader::EntryPoint)
        }
        // Other Go modules may import a package, unless it is internal.
        Language::Go if !path.text().contains("internal/") => FileRole::Unknown,
        Language::Rust if text.contains("fn main(") => FileRole::Loaded(Loader::EntryPoint),
        _ if is_script(path, text) => FileRole::Script,
        _ => FileRole::Module,
    }
}

/// Returns whether a source file is there to be run rather than imported.
fn is_script(path: &RepoPath, text: &str) -> bool {
    if text.starts_with("#!") || MAIN_MARKERS.iter().any(|marker| text.contains(marker)) {
        return true;
    }

    let folder = path.parent().lower_text();
    if folder.is_empty() || folder.split('/').any(|name| SCRIPT_FOLDERS.contains(&name)) {
        return true;
    }

    // Plain JavaScript that exports nothing can only be run.
    PLAIN_JAVASCRIPT_EXTENSIONS.contains(&path.lower_extension().as_str())
        && !text.contains("export")
}

fn non_source_role(path: &RepoPath) -> FileRole {
    if SHELL_EXTENSIONS.contains(&path.lower_extension().as_str()) {
        FileRole::Script
    } else if conventions::is_markdown(path) {
        FileRole::Page
    } else if language::is_media(path) {
        FileRole::Media
    } else {
        FileRole::Unknown
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn source_is_a_module_unless_it_can_be_run() {
        let entry_point = FileRole::Loaded(Loader::EntryPoint);
        let cases = [
            ("src/feed.py", "", FileRole::Module),
            ("src/job.py", "if __name__ == '__main__':", FileRole::Script),
            ("src/job.rb", "#!/usr/bin/env ruby", FileRole::Script),
            ("job.py", "", FileRole::Script),
            ("kit/Tools/job.py", "", FileRole::Script),
            ("extra/by_hand.js", "run();", FileRole::Script),
            ("extra/kit.js", "exports.one = 1;", FileRole::Module),
            ("extra/kit.ts", "run();", FileRole::Module),
            ("src/run.rs", "fn main() {}", entry_point),
            ("tool/run.go", "package main", entry_point),
            ("kit.go", "package kit", entry_point),
            ("kit/kit.go", "package kit", FileRole::Unknown),
            ("internal/kit/kit.go", "package kit", FileRole::Module),
        ];
        for (path, text, expected) in cases {
            let path = RepoPath::new(path);
            let language = Language::detect(&path).unwrap();

            assert_eq!(source_role(&path, language, text), expected, "{path}");
        }
    }

    #[test]
    fn any_other_file_is_known_by_its_extension() {
        let cases = [
            ("ops/deploy.sh", FileRole::Script),
            ("docs/essay.md", FileRole::Page),
            ("art/logo.svg", FileRole::Media),
            ("src/main.c", FileRole::Unknown),
        ];
        for (path, expected) in cases {
            assert_eq!(non_source_role(&RepoPath::new(path)), expected, "{path}");
        }
    }
}
