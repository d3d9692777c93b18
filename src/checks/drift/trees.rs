//! A drawing of a folder tree, whose comments may count what a folder holds.

use anyhow::Result;

use crate::analysis::markdown::{Fence, Page};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;

pub struct Branch {
    /// Where the words after the name start.
    pub comment: usize,
    pub path: RepoPath,
}

/// The entries of the drawing in `fence`. There are none unless most of them exist, as otherwise it shows some other tree.
pub fn branches(
    tree: &Tree<'_>,
    home: &RepoPath,
    page: &Page,
    fence: &Fence,
) -> Result<Vec<Branch>> {
    let mut drawn = Vec::new();
    for (start, line) in page.lines_in(&fence.span) {
        let rest = line.trim_start_matches(|c: char| c.is_whitespace() || "│├└─|+`-\\".contains(c));
        let name = rest.split_whitespace().next().unwrap_or_default();
        let indent = line[..line.len() - rest.len()].chars().count();
        if name.starts_with(|c: char| c.is_alphanumeric() || c == '.')
            && !name.starts_with("..")
            && !line.trim_start().starts_with("```")
        {
            drawn.push((
                indent,
                name.trim_end_matches('/'),
                start + line.len() - rest.len() + name.len(),
            ));
        }
    }
    let has_title = drawn
        .iter()
        .skip(1)
        .all(|(indent, ..)| *indent > drawn[0].0)
        && drawn.len() > 1;
    let mut above: Vec<(usize, RepoPath)> = Vec::new();
    let mut branches = Vec::new();
    for (index, &(indent, name, comment)) in drawn.iter().enumerate() {
        above.retain(|(outer, _)| *outer < indent);
        let mut path = above
            .last()
            .map_or(home, |(_, path)| path)
            .join(name.as_bytes());
        if above.is_empty() && !tree.has(path.bytes())? {
            // The top is a path from the root, or the project's own name.
            let is_title = index == 0 && has_title && !tree.has(name.as_bytes())?;
            path = if is_title {
                home.clone()
            } else {
                RepoPath::new(name)
            };
        }
        let path = path.normalised().unwrap_or_default();
        above.push((indent, path.clone()));
        branches.extend(tree.has(path.bytes())?.then_some(Branch { comment, path }));
    }
    Ok(if branches.len() * 3 >= drawn.len() * 2 {
        branches
    } else {
        Vec::new()
    })
}
