//! Reports `links/broken` for the address on GitHub of one of this repository's own files.
//!
//! A README that a package registry shows, and a command that installs, must give whole addresses.
//! Such an address is checked against the tree, and is never requested.

use anyhow::Result;

use super::codes;
use super::destination::{LinkDestination, linked_path};
use super::path_history::PathHistory;
use super::source::{DeadReference, ReferenceKind, SourcePage, Unresolved};
use crate::analysis::absence;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Resolution, Tree};
use crate::checks::tip_findings::Instance;
use crate::finding::Cause;
use crate::fs::path::RepoPath;
use crate::text;

/// An address of a file starts with one of these, and goes on with the repository's owner and name.
const SITES: [&str; 2] = ["://github.com/", "://raw.githubusercontent.com/"];

/// One of these may come between the repository's name and the branch.
const VIEWS: [&str; 4] = ["blob/", "tree/", "raw/", "refs/heads/"];

/// An address that names another branch, a tag or a commit stays true whatever this tree has.
const MAIN_BRANCHES: [&str; 3] = ["main/", "master/", "HEAD/"];

/// These files at the root say where the repository is kept.
const MANIFESTS: [&str; 6] = [
    "package.json",
    "Cargo.toml",
    "pyproject.toml",
    "setup.cfg",
    "go.mod",
    "mkdocs.yml",
];

/// A line of a manifest that has one of these, in lower case, is about the project's own address.
const ADDRESS_KEYS: [&str; 6] = ["repo", "homepage", "source", "\"url\"", "issues", "module "];

/// No more of an address is read.
const MAX_ADDRESS_BYTES: usize = 500;

/// A `FileAddress` is the address of a file on some repository's main branch.
#[derive(Debug, PartialEq, Eq)]
struct FileAddress<'t> {
    /// This is `OWNER/NAME`.
    repository: &'t str,
    path: &'t str,
    /// This is where the path starts in the page.
    offset: usize,
}

/// Returns the addresses in `source` of this repository's files that are not there.
pub fn unresolved(source: &SourcePage<'_, '_>) -> Result<Vec<Unresolved>> {
    let mut unresolved = Vec::new();
    if source.is_history() {
        return Ok(unresolved);
    }

    for address in addresses_in(&source.text) {
        let target = linked_path(&RepoPath::default(), address.path);
        if matches!(source.tree.resolve(target.bytes())?, Resolution::Missing)
            && is_this_repository(source.tree, address.repository)?
        {
            unresolved.push(Unresolved {
                written: address.path.to_owned(),
                offset: address.offset,
                kind: ReferenceKind::OwnUrl,
            });
        }
    }
    Ok(unresolved)
}

/// Makes the finding for `address`, unless it may be an example or a record.
pub fn check(
    tip: &Tip<'_>,
    source: &SourcePage<'_, '_>,
    address: &Unresolved,
) -> Result<Option<Instance>> {
    let Some(target) = linked_path(&RepoPath::default(), &address.written).normalised() else {
        return Ok(None);
    };
    let history = PathHistory::of(tip, &target)?;

    let page = source.page();
    let is_in_code =
        page.fence_at(address.offset).is_some() || page.code_at(address.offset).is_some();
    if (history.removed_by.is_none() && is_in_code)
        || absence::records_removal(page, address.offset)
    {
        return Ok(None);
    }

    let replacement = history
        .sure_successor()
        .map(|path| text::encode_link_target(&path.text()));
    let help = match &replacement {
        Some(path) => format!("end the address with `{path}`"),
        None => "correct the address, or name a commit in it that has the file".into(),
    };
    let dead = DeadReference {
        code: codes::BROKEN,
        message: format!(
            "gives the address of `{}`, which {history}",
            address.written
        ),
        help,
        replacement,
        missing: Some(Cause::MissingPath(target.clone())),
        group: target.to_string(),
        cause: history.cause(),
    };
    Ok(Some(source.report(address, dead)))
}

fn addresses_in(text: &str) -> Vec<FileAddress<'_>> {
    let mut addresses = Vec::new();
    for site in SITES {
        for at in memchr::memmem::find_iter(text.as_bytes(), site) {
            addresses.extend(parse(text, at + site.len()));
        }
    }
    addresses
}

/// Parses the address that goes on at `start` with a repository's owner.
fn parse(text: &str, start: usize) -> Option<FileAddress<'_>> {
    let reach = &text[start..text.floor_char_boundary(start + MAX_ADDRESS_BYTES)];
    let ends_address =
        |c: char| !(c.is_ascii_graphic() || c.is_alphanumeric()) || "\"'`()]>,;".contains(c);
    let address = reach.split(ends_address).next()?.trim_end_matches('*');
    if address.len() == MAX_ADDRESS_BYTES {
        return None;
    }

    let (name_end, _) = address.match_indices('/').nth(1)?;
    let mut rest = &address[name_end + 1..];
    for view in VIEWS {
        rest = rest.strip_prefix(view).unwrap_or(rest);
    }
    let target = MAIN_BRANCHES
        .iter()
        .find_map(|branch| rest.strip_prefix(branch))?;

    let path = LinkDestination::parse(target)?
        .file
        .trim_end_matches(['.', '/', '!', ':', '_']);
    Some(FileAddress {
        repository: &address[..name_end],
        path,
        offset: start + address.len() - target.len(),
    })
}

/// Returns whether a manifest at the root of `tree` gives `repository` as the project's own.
fn is_this_repository(tree: &Tree<'_>, repository: &str) -> Result<bool> {
    for name in MANIFESTS {
        let manifest = tree.text_at(&RepoPath::new(name))?.unwrap_or_default();
        let mut lines = text::lines_containing(&manifest, repository);
        if lines.any(|(_, line)| gives_own_address(line, repository)) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn gives_own_address(line: &str, repository: &str) -> bool {
    let Some((key, rest)) = line.split_once(repository) else {
        return false;
    };
    let is_whole_name = !rest.starts_with(|c: char| c.is_alphanumeric() || "-_".contains(c));
    let key = key.to_lowercase();
    is_whole_name && ADDRESS_KEYS.iter().any(|known| key.contains(known))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_on_the_main_branch_gives_its_path() {
        for text in [
            "[a](https://github.com/team/shop/blob/main/docs/a.md#top)",
            "See https://github.com/team/shop/tree/master/docs/a.md.",
            "curl https://raw.githubusercontent.com/team/shop/refs/heads/main/docs/a.md | sh",
        ] {
            let expected = FileAddress {
                repository: "team/shop",
                path: "docs/a.md",
                offset: text.find("docs").unwrap(),
            };

            assert_eq!(addresses_in(text), [expected]);
        }
    }

    #[test]
    fn a_tag_a_placeholder_or_another_view_is_passed_over() {
        for path in [
            "blob/v1.0/a.md",
            "blob/main/{name}.md",
            "issues/12",
            "blob/mainline/a.md",
        ] {
            let text = format!("https://github.com/team/shop/{path}");

            assert!(addresses_in(&text).is_empty(), "{path}");
        }
    }

    #[test]
    fn a_dependency_is_not_the_project() {
        assert!(gives_own_address(
            "module github.com/team/shop/v2",
            "team/shop"
        ));
        assert!(!gives_own_address(
            "\tgithub.com/team/shop v1.0.0",
            "team/shop"
        ));
        assert!(!gives_own_address(
            "repository = 'team/shop-kit'",
            "team/shop"
        ));
    }
}
