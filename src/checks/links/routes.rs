//! Follows a link as a generated site serves it, where the link names no file of the repository.

use anyhow::Result;

use super::destination::linked_path;
use super::source::SourcePage;
use crate::analysis::conventions;
use crate::analysis::site::Site;
use crate::analysis::tree::TreeFile;
use crate::fs::path::RepoPath;

/// A site generator serves `guide`, `guide/` and `guide.html` from `guide` with one of these.
const PAGE_SUFFIXES: [&str; 7] = [
    ".md",
    ".mdx",
    ".rst",
    "/index.md",
    "/index.mdx",
    "/_index.md",
    "/README.md",
];

/// Returns the files from which a site may serve `file`, in a link on `source`.
///
/// Without a `site`, only a page that lacks its extension is found.
pub fn served_files(
    source: &SourcePage<'_, '_>,
    site: Option<&Site>,
    file: &str,
) -> Result<Vec<TreeFile>> {
    let linked = linked_path(&source.path, file);
    let mut paths = vec![linked.clone()];
    if let Some(site) = site {
        let from_root = linked_path(&RepoPath::default(), file);
        if !file.starts_with('.') {
            paths.push(site.content.join(from_root.bytes()));
        }
        // `guide.md` is served as `guide/`, which is one folder deeper.
        if let Some(rest) = file.trim_start_matches("./").strip_prefix("../")
            && !conventions::is_markdown(&linked)
        {
            paths.push(linked_path(&source.path, rest));
        }
        paths.extend(untranslated(&linked));
    }

    let mut files: Vec<TreeFile> = Vec::new();
    for path in paths {
        let path = path.to_string();
        let route = path.trim_end_matches('/').trim_end_matches(".html");

        let mut candidates = vec![path.clone()];
        candidates.extend(PAGE_SUFFIXES.map(|suffix| format!("{route}{suffix}")));
        if site.is_some()
            && let Some(folder) = route.trim_end_matches(".md").strip_suffix("/index")
        {
            candidates.push(format!("{folder}/README.md"));
        }
        for candidate in candidates {
            files.extend(source.tree.file(&RepoPath::new(candidate))?);
        }
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    files.dedup_by(|a, b| a.path == b.path);
    Ok(files)
}

/// Returns the file that `file` names in a link on `source`, by its path or by a route that fits
/// only one.
pub fn linked_page(source: &SourcePage<'_, '_>, file: &str) -> Result<Option<TreeFile>> {
    if let Some(found) = source.tree.file(&linked_path(&source.path, file))? {
        return Ok(Some(found));
    }
    let Some(site) = Site::of(source.tree, &source.path)? else {
        return Ok(None);
    };

    let mut files = served_files(source, Some(&site), file)?;
    if files.len() > 1 || site.generator.own_routes {
        return Ok(None);
    }
    Ok(files.pop())
}

/// Returns whether the site of `source` may serve the link `written`, although `target` is missing.
pub fn may_be_served(
    source: &SourcePage<'_, '_>,
    written: &str,
    target: &RepoPath,
    was_removed: bool,
) -> Result<bool> {
    let Some(site) = Site::of(source.tree, &source.path)? else {
        return Ok(false);
    };

    // On a site, a leading slash stands for the site's root and not the repository's.
    if written.starts_with('/') && !site.content.is_root() && !target.is_below(&site.content) {
        return Ok(true);
    }
    if was_removed {
        return Ok(false);
    }

    // A route may be set in a page's frontmatter, or belong to a page that the build makes.
    if matches!(&*target.lower_extension(), "" | "html") {
        return Ok(true);
    }
    if !site.generator.own_routes || conventions::is_markdown(target) {
        return Ok(false);
    }
    Ok(!source.tree.paths_ending_with(&target.name())?.is_empty())
}

/// Returns where the original of `path` may be, if it is in the folder of a translation.
///
/// A site serves the original of a page or an image that is not translated.
fn untranslated(path: &RepoPath) -> Vec<RepoPath> {
    let Some(path) = path.normalised() else {
        return Vec::new();
    };

    let mut originals = Vec::new();
    for folder in path.folders().map(RepoPath::new) {
        if is_language(&folder.name())
            && let Some(rest) = path.strip_folder(&folder)
        {
            originals.push(folder.parent().join(b"en").join(rest.bytes()));
        }
    }
    originals
}

/// Returns true for a name of the form `de`, `pt-BR` or `zh_hant`.
fn is_language(name: &str) -> bool {
    let language = name.split(['-', '_']).next().unwrap_or_default();
    language.len() == 2 && name.len() <= 7 && language.bytes().all(|b| b.is_ascii_lowercase())
}
