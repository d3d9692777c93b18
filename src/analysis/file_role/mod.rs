//! Works out what a file is for from its name, its place and its text, before any reference to it
//! is counted.

mod disuse_words;
mod leftover;
mod snapshots;
mod start;
mod test_names;

use anyhow::Result;
use foldhash::HashSet;

pub use disuse_words::{disuse_folder, disuse_word, stem_words};
pub use leftover::Leftover;
pub use snapshots::find_snapshots;
pub use start::{Start, Starts};
use test_names::is_among_tests;
pub use test_names::{is_test, is_test_support, subject_of};

use crate::analysis::conventions::{self, WORDS};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::frameworks::Framework;
use crate::analysis::language;
use crate::fs::path::RepoPath;

/// `FileRole` says what a file is for. This decides how much it means when nothing reaches the
/// file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// An editor, a tool or a mistyped command left it behind.
    Leftover(Leftover),
    /// Something runs or loads it, with no reference.
    Start(Start),
    /// A test runner finds it.
    Test,
    /// This tool loads it if something asks for it.
    OnDemand(&'static Framework),
    /// It is among examples, templates, fixtures or another project's files.
    Sample,
    /// It is source that only an import can reach.
    Module,
    /// It is a picture, a font, a style sheet or the like.
    Asset,
    /// Someone may run it by hand.
    Script,
    /// It is a page, which someone may read.
    Page,
    /// It is data, or source whose imports steward cannot follow.
    Other,
}

impl FileRole {
    /// Returns the role of the file `id`. `programs` are the source files that can be run.
    pub fn detect(
        files: &FileSet<'_>,
        id: FileId,
        starts: &Starts<'_>,
        programs: &HashSet<FileId>,
    ) -> Result<Self> {
        let path = files.path(id);
        if let Some(start) = starts.declared(path) {
            return Ok(Self::Start(start));
        }
        if let Some(leftover) = Leftover::detect(files, id)? {
            return Ok(Self::Leftover(leftover));
        }

        // An agent runs or reads the source in a skill's folder, and imports none of it.
        let is_in_skill = language::is_source(path) && starts.is_part_of_component(path);

        let role = if is_test(path) && is_stray_test(files, path) {
            Self::Script
        } else if is_test(path) {
            Self::Test
        } else if let Some(start) = starts.by_convention(id, path) {
            Self::Start(start)
        } else if let Some(tool) = starts.on_demand(id) {
            Self::OnDemand(tool)
        } else if conventions::holds_samples(&path.parent()) || is_among_tests(path) {
            Self::Sample
        } else if files.file(id).is_link || marks_data_package(files, path) {
            Self::Other
        } else if language::is_asset(path) {
            Self::Asset
        } else if language::is_page(path) {
            Self::Page
        } else if programs.contains(&id) || is_script(files, id)? || is_in_skill {
            Self::Script
        } else if language::is_source(path) {
            Self::Module
        } else {
            Self::Other
        };
        Ok(role)
    }

    /// Returns whether nothing but a reference can put the file to use.
    pub fn needs_reference(self) -> bool {
        matches!(self, Self::Module | Self::Asset | Self::Leftover(_))
    }

    /// Returns whether the file is a module or a script.
    pub fn is_code(self) -> bool {
        matches!(self, Self::Module | Self::Script)
    }

    /// Returns whether a tool runs or loads the file of its own accord.
    pub fn is_loaded(self) -> bool {
        matches!(self, Self::Start(_) | Self::Test)
    }
}

/// Returns whether `path` is a Python test at the root of a project that has a folder for its tests.
fn is_stray_test(files: &FileSet<'_>, path: &RepoPath) -> bool {
    let has_test_folder = || {
        ["test", "tests"]
            .iter()
            .any(|name| files.has_folder(&RepoPath::new(name)))
    };
    path.parent().is_root() && path.lower_extension() == "py" && has_test_folder()
}

/// Returns whether `path` is an `__init__.py` that makes a package of the data beside it.
fn marks_data_package(files: &FileSet<'_>, path: &RepoPath) -> bool {
    let is_data =
        |id| !language::is_source(files.path(id)) && !conventions::is_readme(files.path(id));
    path.name() == "__init__.py" && files.below(&path.parent()).any(is_data)
}

/// Returns whether the file's first line, its extension or its place shows that it is to be run.
fn is_script(files: &FileSet<'_>, id: FileId) -> Result<bool> {
    let path = files.path(id);
    if language::is_source(path) {
        return Ok(is_among_scripts(path));
    }
    if language::is_code(path) {
        return Ok(true);
    }

    let text = files.text(id)?.unwrap_or_default();
    Ok(text.starts_with("#!"))
}

/// Returns whether `path` is directly in a folder in which people keep what they run by hand.
fn is_among_scripts(path: &RepoPath) -> bool {
    let folder = path.parent();
    let is_hidden = folder.components().any(|name| name.starts_with(b"."));

    // Below `src`, a folder such as `tools` or `hooks` holds modules.
    let is_in_sources = folder.components().any(|name| name == b"src");
    let is_script_folder = WORDS.forestry.script_folders.has(&folder.lower_name());
    is_hidden || (is_script_folder && !is_in_sources)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_known_by_its_place_its_extension_or_its_first_line() {
        let cases = [
            ("job.py", "", false),
            ("kit/Scripts/job.py", "", true),
            (".github/checks/job.js", "", true),
            ("ops/deploy.sh", "", true),
            ("ops/deploy", "#!/bin/sh", true),
            ("src/scripts/feed.ts", "", false),
            ("src/feed.py", "", false),
            ("ops/deploy", "some words", false),
        ];
        for (path, text, expected) in cases {
            let files = FileSet::sample(&[(path, text)]);

            assert_eq!(
                is_script(&files, files.id(path)).unwrap(),
                expected,
                "{path}"
            );
        }
    }
}
