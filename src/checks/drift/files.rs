//! Decides by its path whether a file describes the repository, and what kind of file it is.

use anyhow::Result;

use crate::analysis::conventions::{self, WORDS};
use crate::analysis::inventory::{self, Inventory, places, plugins};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::Oid;

/// The `description` in one of these files speaks for the project.
const PACKAGE_FILES: [&str; 5] = [
    "package.json",
    "pyproject.toml",
    "cargo.toml",
    "mkdocs.yml",
    "citation.cff",
];

const SCRIPT_EXTENSIONS: [&str; 4] = ["sh", "bat", "cmd", "ps1"];

/// A script that greets the user is near the top, as `.config/hooks/start.sh` is.
const MAX_SCRIPT_DEPTH: usize = 2;

/// Returns whether `path` is a page, a manifest or a script in which a count could be stated.
pub fn may_hold_claims(path: &RepoPath) -> bool {
    let is_readable_kind = is_page(path)
        || is_manifest(path)
        || (is_script(path) && path.folders().count() <= MAX_SCRIPT_DEPTH);
    is_readable_kind && !places::is_skill_file(path) && !inventory::is_stewards_skill(path)
}

/// Returns whether `path` describes the repository as it is now.
///
/// A changelog, a template and a translation do not. Nor does the text of a skill or an agent,
/// which is addressed to a model and is full of examples.
pub fn describes_repository(inventory: &Inventory, path: &RepoPath) -> bool {
    !inventory.is_part_of_component(path) && is_current(path)
}

/// Returns whether `path` is no sample, template, changelog or translation.
pub fn is_current(path: &RepoPath) -> bool {
    !conventions::holds_samples(&path.parent())
        && !conventions::is_template_name(&path.name())
        && !conventions::is_history(path)
        && !conventions::is_derived_copy(path)
}

/// Returns whether `path` is read as Markdown.
pub fn is_page(path: &RepoPath) -> bool {
    conventions::is_markdown(path) || path.ends_with("llms.txt")
}

/// Returns whether `path` speaks for a whole repository or plugin, as `INSTALL.md` does.
pub fn is_front_page(path: &RepoPath) -> bool {
    WORDS.front_pages.is_in(&path.name())
}

/// Returns whether `path` is a shell or batch script.
pub fn is_script(path: &RepoPath) -> bool {
    SCRIPT_EXTENSIONS.contains(&path.lower_extension().as_str())
}

/// Returns the blob at `path`, unless a symbolic link leads there.
///
/// The target of a link is checked under its own path, so that it is reported once.
pub fn blob_stored_at(tree: &Tree<'_>, path: &RepoPath) -> Result<Option<Oid>> {
    let file = tree.file(path)?.filter(|file| file.path == *path);
    Ok(file.map(|file| file.blob))
}

/// Returns whether `path` is the manifest of a package, a plugin or a marketplace.
pub fn is_manifest(path: &RepoPath) -> bool {
    plugins::root_of(path).is_some() || PACKAGE_FILES.iter().any(|name| path.ends_with(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_manifests_and_scripts_near_the_top_may_hold_claims() {
        for path in [
            "README.md",
            "docs/deep/down/page.mdx",
            "llms.txt",
            "Cargo.toml",
            ".claude-plugin/plugin.json",
            ".claude/hooks/start.sh",
        ] {
            assert!(may_hold_claims(&RepoPath::new(path)), "{path}");
        }
    }

    #[test]
    fn code_skills_and_deep_scripts_hold_none() {
        for path in ["src/main.rs", "a.json", "skills/a/SKILL.md", "a/b/c/run.sh"] {
            assert!(!may_hold_claims(&RepoPath::new(path)), "{path}");
        }
    }

    #[test]
    fn a_front_page_is_known_by_a_word_of_its_name() {
        assert!(is_front_page(&RepoPath::new("GETTING-STARTED.md")));
        assert!(!is_front_page(&RepoPath::new("install/faq.md")));
    }
}
