//! Renames the label of a link whose target moved, if the label is the old path or name.

use anyhow::Result;

use crate::analysis::conventions::slug;
use crate::checks::links::naming;
use crate::checks::links::source::{SourcePage, Unresolved};
use crate::finding::Fix;
use crate::fs::path::RepoPath;

/// Returns the fix for the label of `link`, whose target moved from `old` to `new`.
pub fn fix(
    source: &SourcePage<'_, '_>,
    link: &Unresolved,
    old: &RepoPath,
    new: &RepoPath,
) -> Result<Option<Fix>> {
    let line = source.page().line_number(link.offset);
    let span = source.page().line_span(link.offset);
    let Some(label) = LinkLabel::before_destination(&source.text[span.start..link.offset]) else {
        return Ok(None);
    };

    // A label that is only the file's name stays as it is, if the file keeps that name.
    if label.text == new.name() {
        return Ok(None);
    }

    // Each pair is one way to name the target, before the move and after it.
    let mut names: Vec<(String, String)> = vec![
        (old.name().into(), new.name().into()),
        (old.to_string(), new.to_string()),
        (link.written.clone(), new.relative_to(&source.path.parent())),
    ];
    if !naming::has_telling_name(source.tree, new)? {
        for (_, after) in &mut names {
            if !after.contains('/') {
                *after = new.to_string();
            }
        }
    }

    // A skill that moved to another folder may still go by its old name.
    let new_skill = skill_folder(new);
    if let Some(skill) = source.tree.text_at(&new_skill.join(b"SKILL.md"))?
        && !declares_name(&skill, label.text)
    {
        names.push((skill_folder(old).name().into(), new_skill.name().into()));
    }

    for (before, after) in names {
        let would_break_markup = after.contains(['[', ']', '`', '|', '<']);
        if before == label.text && before != after && !would_break_markup {
            return Ok(Some(Fix::Text {
                path: source.path.clone(),
                line,
                lead: label.lead.to_owned(),
                before,
                after,
            }));
        }
    }
    Ok(None)
}

/// A `LinkLabel` is the text of an inline link, without the markup around it.
struct LinkLabel<'t> {
    /// This is the part of the line that stands before it.
    lead: &'t str,
    text: &'t str,
}

impl<'t> LinkLabel<'t> {
    /// Reads the label from `line`, which is cut just before the link's destination.
    fn before_destination(line: &'t str) -> Option<Self> {
        let line = line.strip_suffix("](")?;
        let start = line.rfind('[')? + 1;

        let marked_up = &line[start..];
        let text = marked_up.trim_matches(['`', '*']);
        let markup_length = marked_up.find(text).unwrap_or(0);
        Some(Self {
            lead: &line[..start + markup_length],
            text,
        })
    }
}

/// Returns the folder of a link to a skill, which may lead to that folder or to its `SKILL.md`.
fn skill_folder(path: &RepoPath) -> RepoPath {
    if path.ends_with("skill.md") {
        path.parent()
    } else {
        path.clone()
    }
}

fn declares_name(skill: &str, name: &str) -> bool {
    skill
        .lines()
        .filter_map(|line| line.strip_prefix("name:"))
        .any(|declared| slug(declared) == slug(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_read_without_its_markup() {
        let label = LinkLabel::before_destination("[a](b) and [**`triage`**](").unwrap();

        assert_eq!(label.lead, "[a](b) and [**`");
        assert_eq!(label.text, "triage");
    }

    #[test]
    fn a_definition_or_an_html_link_has_no_label() {
        assert!(LinkLabel::before_destination("[a]: ").is_none());
        assert!(LinkLabel::before_destination("<a href=\"").is_none());
    }
}
