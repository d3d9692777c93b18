//! An index between steward's markers, which `--fix` writes afresh.

use anyhow::Result;
use bstr::ByteSlice;

use super::codes;
use crate::analysis::inventory::{Component, Inventory, Kind};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::finding::{Finding, Fix};
use crate::fs::path::RepoPath;
use crate::text;

/// Then the kind, perhaps a folder, and `-->`.
pub const OPENING: &str = "<!-- steward:index";
pub const CLOSING: &str = "<!-- /steward:index -->";
const LONGEST_SUMMARY: usize = 160;

/// Text that stays text in a table's cell.
fn cell(words: &str) -> String {
    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    words
        .replace('\\', "\\\\")
        .replace('|', "\\|")
        .replace('<', "&lt;")
        .replace('[', "\\[")
        .replace(']', "\\]")
}

fn table(kind: Kind, mut components: Vec<&Component>, page: &RepoPath) -> String {
    components.sort_by_key(|one| (one.name.to_lowercase(), &one.path));
    let row = |one: &Component| {
        let first_sentence = one
            .description
            .split_inclusive(". ")
            .next()
            .unwrap_or_default();
        // Cut at a space, since half of a secret would not be redacted.
        let end = first_sentence
            .match_indices(' ')
            .map(|(at, _)| at)
            .find(|at| *at > LONGEST_SUMMARY);
        let summary = end.map_or(first_sentence.to_owned(), |end| {
            format!("{}…", &first_sentence[..end])
        });
        format!(
            "| [{}]({}) | {} |\n",
            cell(&one.name),
            text::link_target(&one.path.relative_to(&page.parent())),
            cell(&summary)
        )
    };
    let (initial, rest) = kind.singular().split_at(1);
    format!(
        "\n| {}{rest} | Description |\n|---|---|\n{}\n",
        initial.to_uppercase(),
        components.into_iter().map(row).collect::<String>()
    )
}

/// Equal for tables that differ only in how a formatter pads them.
fn unpadded(table: &str) -> Vec<String> {
    let rows = table
        .lines()
        .filter(|line| line.contains(char::is_alphanumeric));
    rows.map(|row| row.split_whitespace().collect()).collect()
}

fn stale(tree: &Tree<'_>, inventory: &Inventory, path: &RepoPath) -> Result<Vec<Finding>> {
    let Some(file) = tree.file(path)?.filter(|file| file.path == *path) else {
        return Ok(Vec::new());
    };
    if !tree
        .text(file.blob)?
        .is_some_and(|text| text.as_bytes().contains_str(OPENING))
    {
        return Ok(Vec::new());
    }
    let page = tree.page(file.blob)?;
    if page.is_unread {
        return Ok(Vec::new());
    }
    let mut findings = Vec::new();
    let marks: Vec<_> = page
        .lines()
        .filter(|(at, line)| {
            (line.starts_with(OPENING) || line.starts_with(CLOSING)) && page.fence_at(*at).is_none()
        })
        .collect();
    for (index, &(at, line)) in marks
        .iter()
        .enumerate()
        .filter(|(_, (_, line))| line.starts_with(OPENING))
    {
        let number = page.line_at(at).0;
        let finding = |identity: &str, message: String, help: &str| {
            Finding::new(
                codes::INDEX,
                format!("{path}\0{identity}").as_bytes(),
                message,
                help.into(),
            )
            .at(path, Some(number))
        };
        if index >= 2 * super::MOST {
            let message = "this page is over the limit of 2,000 indexes, and those from here on are not checked";
            findings.push(finding("limit", message.into(), "split the page"));
            break;
        }
        let mut words = line[OPENING.len()..]
            .trim_end()
            .trim_end_matches("-->")
            .split_whitespace();
        let kind = words
            .next()
            .and_then(|word| Kind::named(&word.to_lowercase()))
            .filter(|kind| *kind <= Kind::Command);
        let (Some(kind), Some(&(end, _))) = (
            kind,
            marks
                .get(index + 1)
                .filter(|(_, line)| line.starts_with(CLOSING)),
        ) else {
            let help = format!(
                "open it with `{OPENING} skills -->`, or agents or commands, and close it with `{CLOSING}`"
            );
            findings.push(finding(
                line,
                "this index's markers cannot be read".into(),
                &help,
            ));
            continue;
        };
        let folder = RepoPath::new(words.next().unwrap_or_default())
            .normalised()
            .unwrap_or_default();
        let before = page.text[at..end]
            .split_once('\n')
            .map_or("", |(_, inside)| inside);
        let components = inventory.within(kind, &folder);
        if components.is_empty() && !folder.is_root() {
            let message = format!("this index is of {folder}, which has no {}", kind.plural());
            findings.push(finding(
                line,
                message,
                "correct the folder in the marker, or remove the index",
            ));
            continue;
        }
        let after = table(kind, components, path);
        if unpadded(before) != unpadded(&after) {
            let message = format!("this index of {} is out of date", kind.plural());
            let mut finding = finding(
                &[unpadded(before), unpadded(&after)].concat().concat(),
                message,
                "run `steward check --fix`",
            );
            finding.fixes.push(Fix::Text {
                path: path.clone(),
                line: number + 1,
                lead: String::new(),
                before: before.into(),
                after,
            });
            findings.push(finding);
        }
    }
    Ok(findings)
}

pub fn check(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    paths: &[RepoPath],
    outcome: &mut Outcome,
) -> Result<()> {
    outcome.emit_new(tip, |tree| {
        let inventory = context.analysis.inventory(tree.id)?;
        Ok(crate::parallel::try_map(paths, |path| stale(tree, &inventory, path))?.concat())
    })
}
