//! Decides whether a new path can stand in a text as it is.

use anyhow::Result;

use crate::analysis::conventions::WORDS;
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::text::path_like_words;

/// A site generator serves the files in a folder of such a name from the site's root.
const SERVED_FOLDERS: [&str; 2] = ["public", "static"];

/// Any project may have a file with one of these stems.
const PROJECT_FILES: [&str; 6] = [
    "contributing",
    "license",
    "changelog",
    "code_of_conduct",
    "security",
    "readme",
];

/// Returns true for a file such as `LICENSE`, of which each project or package has its own.
pub fn is_project_file(path: &RepoPath) -> bool {
    PROJECT_FILES.contains(&path.lower_stem().as_str())
}

/// Returns whether the name of `path` is enough to tell which file it is. `SKILL.md` never is.
pub fn has_telling_name(tree: &Tree<'_>, path: &RepoPath) -> Result<bool> {
    if WORDS.common_names.has(&path.lower_stem()) {
        return Ok(false);
    }
    Ok(tree.paths_ending_with(&path.name())?.len() <= 1)
}

/// Returns whether `path` can go into a sentence, a shell command or JSON with no quotes.
pub fn needs_no_quotes(path: &str) -> bool {
    let as_path = format!("./{path}");
    !path.starts_with('-') && path_like_words(&as_path).any(|(_, run)| run == as_path)
}

/// Returns whether `new` is another kind of file than `old`, so that what ran one may not run the other.
pub fn changes_extension(old: &RepoPath, new: &RepoPath) -> bool {
    old.lower_extension() != new.lower_extension()
}

/// Returns whether the move from `old` to `new` put a file where the site that has `page` serves it
/// under another path. Only the site's generator knows that path.
pub fn moved_into_served_folder(page: &RepoPath, old: &RepoPath, new: &RepoPath) -> bool {
    // A page at the root is read in the repository, and not on the site.
    if page.parent().is_root() {
        return false;
    }

    new.folders().map(RepoPath::new).any(|folder| {
        SERVED_FOLDERS.contains(&&*folder.name())
            && page.is_below(&folder.parent())
            && !old.is_below(&folder)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_path_needs_no_quotes() {
        for path in ["a/b.sh", "lint", "../é.md"] {
            assert!(needs_no_quotes(path), "{path}");
        }
        for path in ["a b.sh", "$(x)/a.sh", "-a.sh", "a`.md"] {
            assert!(!needs_no_quotes(path), "{path}");
        }
    }

    #[test]
    fn a_served_folder_matters_only_to_the_pages_of_its_site() {
        for (page, old, expected) in [
            ("docs/index.md", "docs/a.svg", true),
            ("docs/index.md", "docs/public/b.svg", false),
            ("README.md", "docs/a.svg", false),
            ("lib/notes.md", "docs/a.svg", false),
        ] {
            let new = RepoPath::new("docs/public/a.svg");

            let is_served =
                moved_into_served_folder(&RepoPath::new(page), &RepoPath::new(old), &new);

            assert_eq!(is_served, expected, "{page}");
        }
    }
}
