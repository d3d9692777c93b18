//! Reports `links/broken` for a link to a file that is not there.
//!
//! History usually says where the file went. If it was never there, [`guess`] looks for the file
//! that was meant. A fix rewrites the link, and [`labels`] renames a label that is as stale.

mod guess;
mod labels;
mod slips;

use std::ops::Range;

use anyhow::Result;
use bstr::ByteSlice;

use super::anchors::AnchorLookup;
use super::destination::{LinkDestination, linked_path};
use super::path_history::PathHistory;
use super::source::{DeadReference, ReferenceKind, SourcePage, Unresolved};
use super::{codes, naming, routes};
use crate::analysis::conventions;
use crate::analysis::markdown::Link;
use crate::analysis::site::Site;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Resolution;
use crate::checks::outcome::Origin;
use crate::checks::tip_findings::Instance;
use crate::finding::Cause;
use crate::fs::path::RepoPath;
use crate::text;

/// A link's destination follows one of these, in Markdown or in HTML.
const LINK_OPENINGS: [&str; 4] = ["](", "]: ", "href=", "src="];

/// A name with one of these extensions is a generated page, or a domain that lacks its scheme.
const WEB_EXTENSIONS: [&str; 5] = ["html", "com", "org", "io", "net"];

/// A line with one of these links to a page that is yet to be written.
const PROMISES: [&str; 3] = ["(planned", "coming soon", "(future"];

/// Returns the links of `source` whose file or heading is missing.
pub fn unresolved(source: &SourcePage<'_, '_>) -> Result<Vec<Unresolved>> {
    if !has_local_link(&source.text) || source.is_history() {
        return Ok(Vec::new());
    }

    let anchors = AnchorLookup::new(source);
    let mut unresolved = Vec::new();
    let contributors = contributors_table(&source.text).unwrap_or_default();
    for link in &source.page().links {
        if link.target.starts_with('#') && contributors.contains(&link.at) {
            continue;
        }
        unresolved.extend(resolve(source, &anchors, link)?);
    }
    Ok(unresolved)
}

/// Makes the finding for `link`, unless it was never meant to lead to a file of this repository.
pub fn check(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    link: &Unresolved,
    origin: Origin,
) -> Result<Option<Instance>> {
    let Some(target) = linked_path(&source.path, &link.written).normalised() else {
        return Ok(None);
    };
    if source.tree.is_ignored(&target)? {
        return Ok(None);
    }

    let history = PathHistory::of(tip, &target)?;
    if history.removed_by.is_none()
        && let Some(dead) = slips::diagnose(source, &link.written, &target)?
    {
        return Ok(Some(source.report(link, dead)));
    }
    if routes::may_be_served(source, &link.written, &target, history.removed_by.is_some())? {
        return Ok(None);
    }

    let mut meant = history.successor.clone();
    let mut is_sure = history.sure_successor().is_some();
    if history.removed_by.is_none() {
        if let Some(guess) = guess::meant_file(tip, source, &link.written, &target)? {
            meant = Some(guess.file);
            is_sure = guess.is_sure;
        }

        // A skill's supporting pages are often copied from a manual, without the pages that they link to.
        let is_supporting_page = source.skill.is_some() && !source.is_skill_file();
        let may_be_copied = is_supporting_page && meant.is_none() && origin == Origin::PreExisting;
        if may_be_copied || !is_meant_to_exist(source, link, &target, meant.as_ref())? {
            return Ok(None);
        }
    }

    let mut dead = diagnose(source, link, &target, &history, meant.as_ref())?;
    if let Some(meant) = &meant
        && (!is_sure || naming::moved_into_served_folder(&source.path, &target, meant))
    {
        dead.replacement = None;
        dead.help = format!("correct the link, which may mean {meant}, or remove it");
    }
    let mut instance = source.report(link, dead);

    let fixes = &mut instance.finding.fixes;
    if let Some(meant) = &meant
        && !fixes.is_empty()
    {
        fixes.extend(labels::fix(source, link, &target, meant)?);
    }
    Ok(Some(instance))
}

/// Returns whether `text` may link to anything but the web. This spares parsing most pages.
fn has_local_link(text: &str) -> bool {
    for opening in LINK_OPENINGS {
        for at in text.as_bytes().find_iter(opening) {
            let destination = text[at + opening.len()..].trim_start_matches(['"', '\'', '<']);
            if !destination.starts_with("http") {
                return true;
            }
        }
    }
    false
}

/// Returns the span of the table that All Contributors writes, whose anchors only carry tooltips.
fn contributors_table(text: &str) -> Option<Range<usize>> {
    let start = text.find("ALL-CONTRIBUTORS-LIST:START")?;
    let length = text[start..].find("ALL-CONTRIBUTORS-LIST:END")?;
    Some(start..start + length)
}

/// Follows `link`, and returns it as unresolved if its file or its heading is missing.
fn resolve(
    source: &SourcePage<'_, '_>,
    anchors: &AnchorLookup<'_, '_>,
    link: &Link,
) -> Result<Option<Unresolved>> {
    let Some(LinkDestination { file, anchor }) = LinkDestination::parse(&link.target) else {
        return Ok(None);
    };
    let unresolved = |written: &str, kind| Unresolved {
        written: written.to_owned(),
        offset: link.at,
        kind,
    };

    let resolution = source
        .tree
        .resolve(linked_path(&source.path, file).bytes())?;
    if matches!(resolution, Resolution::Missing) && !resolves_another_way(source, file)? {
        return Ok(Some(unresolved(file, ReferenceKind::Link)));
    }

    if let Some(anchor) = anchor
        && let Some(page) = routes::linked_page(source, file)?
        && anchors.is_missing(&page, anchor)?
    {
        return Ok(Some(unresolved(&link.target, ReferenceKind::Anchor)));
    }
    Ok(None)
}

/// Returns whether a site generator or an agent would find `file` all the same.
fn resolves_another_way(source: &SourcePage<'_, '_>, file: &str) -> Result<bool> {
    let site = Site::of(source.tree, &source.path)?;
    if !routes::served_files(source, site.as_ref(), file)?.is_empty() {
        return Ok(true);
    }

    // An agent starts from the folder of its skill, or from the root where it works.
    let mut candidates = Vec::new();
    if let Some(skill) = &source.skill {
        candidates.push(skill.join(file.as_bytes()));
    }
    if source.skill.is_some() || source.path.text().starts_with('.') {
        candidates.push(RepoPath::new(file));
    }

    for candidate in candidates {
        if source.tree.has(candidate.bytes())? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Returns whether a `link` to a `target` that never existed should lead to a file here.
///
/// `meant` is the file that it resembles, if there is one.
fn is_meant_to_exist(
    source: &SourcePage<'_, '_>,
    link: &Unresolved,
    target: &RepoPath,
    meant: Option<&RepoPath>,
) -> Result<bool> {
    // `/docs/auth` is a route of a site.
    if link.written.starts_with('/') {
        return Ok(false);
    }

    let line = source.line_of(link).to_lowercase();
    if PROMISES.iter().any(|words| line.contains(words)) {
        return Ok(false);
    }
    if meant.is_some() {
        return Ok(true);
    }

    // `sample/pg/` is a path if there is a folder `sample`.
    let is_in_known_folder = link.written.ends_with('/')
        && link.written.trim_end_matches('/').contains('/')
        && source.tree.has(target.parent().bytes())?;
    let is_path = is_in_known_folder || looks_like_path(&link.written, target);
    Ok(is_path && !is_readers_file(source, target)?)
}

/// Returns true for `guide.md` and `../docs/`, but not for a bare word such as `url`.
fn looks_like_path(written: &str, target: &RepoPath) -> bool {
    let has_extension =
        target.name().contains('.') && !WEB_EXTENSIONS.contains(&target.lower_extension().as_str());
    let is_relative_folder = written.starts_with('.') && written.ends_with('/');
    has_extension || is_relative_folder
}

/// Returns whether `target` is a file of the project that a skill is used in.
///
/// A skill's supporting pages often hold samples of the pages that it writes. Their links lead to
/// a project's usual files, to files that are no pages, or into folders that the skill lacks.
fn is_readers_file(source: &SourcePage<'_, '_>, target: &RepoPath) -> Result<bool> {
    let Some(skill) = &source.skill else {
        return Ok(false);
    };
    if source.is_skill_file() || !target.is_below(skill) {
        return Ok(false);
    }

    Ok(naming::is_project_file(target)
        || !conventions::is_markdown(target)
        || !source.tree.has(target.parent().bytes())?)
}

fn diagnose(
    source: &SourcePage<'_, '_>,
    link: &Unresolved,
    target: &RepoPath,
    history: &PathHistory,
    meant: Option<&RepoPath>,
) -> Result<DeadReference> {
    let written = &link.written;
    let replacement = meant.map(|meant| rewrite(written, &source.path, meant));
    let help = match &replacement {
        Some(path) => format!("link to `{path}`"),
        None => "correct the link, or remove it".into(),
    };

    // All the skills that lack their own `LICENSE.txt` have the same problem.
    let name = written.trim_start_matches("./");
    let group = if source.is_skill_file() && !name.contains('/') {
        name.to_owned()
    } else {
        target.to_string()
    };

    let cause = match history.cause() {
        Some(commit) => Some(commit),
        None => copied_folder(source, written)?,
    };
    Ok(DeadReference {
        code: codes::BROKEN,
        message: format!("links to `{written}`, which {history}"),
        help,
        replacement,
        missing: Some(Cause::MissingPath(target.clone())),
        group,
        cause,
    })
}

/// Returns the link from `page` to `meant`, in the style of the one that is `written`.
fn rewrite(written: &str, page: &RepoPath, meant: &RepoPath) -> String {
    let path = if written.starts_with('/') {
        format!("/{meant}")
    } else {
        meant.relative_to(&page.parent())
    };

    let mut link = text::encode_link_target(&path);
    if written.starts_with("./") && !path.starts_with("../") {
        link.insert_str(0, "./");
    }
    if written.ends_with('/') {
        link.push('/');
    }
    link
}

/// Returns the top folder of `source`, if its link would work from elsewhere in the repository.
///
/// The page was then copied away from its targets, and so were the others in that folder.
fn copied_folder(source: &SourcePage<'_, '_>, written: &str) -> Result<Option<String>> {
    let tail = written.trim_start_matches(['.', '/']);
    if !tail.contains('/') || source.tree.paths_ending_with(tail)?.is_empty() {
        return Ok(None);
    }

    let top = source.path.folders().next();
    Ok(top.map(|top| RepoPath::new(top).to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_with_only_web_links_is_not_parsed() {
        assert!(!has_local_link("[a](https://a) <a href=\"http://b\">"));
        for text in ["[a](a.md)", "[a]: a.md", "<img src='a.png'>", "[a](#b)"] {
            assert!(has_local_link(text), "{text}");
        }
    }

    #[test]
    fn a_bare_word_or_a_domain_is_no_path() {
        for (written, expected) in [
            ("a.md", true),
            ("../docs/", true),
            ("docs/", false),
            ("url", false),
            ("example.com", false),
            ("index.html", false),
        ] {
            let target = RepoPath::new(written.trim_matches(['.', '/']));

            assert_eq!(looks_like_path(written, &target), expected, "{written}");
        }
    }

    #[test]
    fn a_rewritten_link_keeps_its_style() {
        for (written, meant, expected) in [
            ("old.md", "docs/new page.md", "new%20page.md"),
            ("./old.md", "docs/new.md", "./new.md"),
            ("./old.md", "new.md", "../new.md"),
            ("/old.md", "docs/new.md", "/docs/new.md"),
            ("old/", "docs/new", "new/"),
        ] {
            let link = rewrite(written, &RepoPath::new("docs/a.md"), &RepoPath::new(meant));

            assert_eq!(link, expected);
        }
    }
}
