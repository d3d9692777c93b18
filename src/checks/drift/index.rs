//! `drift/index`: a table or list that sets out to name all skills, agents or commands, and does not.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use anyhow::Result;
use bstr::ByteSlice;

use super::codes;
use super::{MOST, claims, marked_index};
use crate::analysis::conventions::{self, WORDS, has_phrase, slug, words};
use crate::analysis::inventory::{Component, Inventory, Kind};
use crate::analysis::markdown::{Listing, Page};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::parallel;
use crate::text::listed;

const KINDS: [Kind; 3] = [Kind::Skill, Kind::Agent, Kind::Command];

/// The kind that `title` promises all of: "Available skills", but not "Testing skills".
fn promised(title: &str) -> Option<Kind> {
    let words: Vec<_> = words(title)
        .filter(|word| word.parse::<u32>().is_err())
        .collect();
    let kind = words
        .iter()
        .rev()
        .find_map(|word| Kind::named(word))
        .filter(|kind| KINDS.contains(kind))?;
    words
        .iter()
        .all(|word| Kind::named(word) == Some(kind) || WORDS.indexes.fillers.has(word))
        .then_some(kind)
}

pub fn may_have_index(text: &str) -> bool {
    let is_title = |line: &str| {
        let title = line
            .strip_prefix('|')
            .map_or(line, |row| row.split('|').next().unwrap_or_default());
        let has_noun = || {
            ["kill", "gent", "ommand", "KILL", "GENT", "OMMAND"]
                .iter()
                .any(|part| title.as_bytes().contains_str(part))
        };
        title.len() < 100
            && (line.starts_with(['#', '|']) || line.trim_end().ends_with([':', '*']))
            && has_noun()
            && promised(title).is_some()
    };
    text.as_bytes().contains_str(marked_index::OPENING) || text.lines().any(is_title)
}

/// The name that an entry opens with.
struct Entry {
    name: String,
    /// The markup before the name, which an index uses alike for all.
    style: String,
    /// The names in the path that it links to.
    linked: Vec<String>,
    at: usize,
}

fn entry(page: &Page, span: &Range<usize>) -> Entry {
    let line = page.text[span.clone()].lines().next().unwrap_or_default();
    let is_number = |cell: &&str| !cell.contains(char::is_alphabetic);
    let cell = line
        .split('|')
        .find(|cell| !is_number(cell))
        .unwrap_or_default();
    let cell = if line.contains('|') {
        cell
    } else {
        cell.trim_start()
            .split_once(' ')
            .map_or("", |(_, rest)| rest)
    }
    .trim();
    let start = cell.find(char::is_alphanumeric).unwrap_or(0);
    let name = cell[start..]
        .split(['`', '*', ']', '(', '—', '–', '<', '['])
        .next()
        .unwrap_or_default();
    let name = name
        .split(" - ")
        .next()
        .unwrap_or_default()
        .split(": ")
        .next()
        .unwrap_or_default()
        .trim_end_matches([':', ' ']);
    let name = name
        .trim_end_matches(".md")
        .trim_end_matches('/')
        .rsplit([':', '/'])
        .next()
        .unwrap_or_default();
    let links = &page.links[page.links.partition_point(|link| link.at < span.start)..];
    let link = links
        .first()
        .filter(|link| link.at < span.end && cell.contains("]("));
    Entry {
        name: name.trim().to_owned(),
        style: cell[..start]
            .chars()
            .filter(char::is_ascii_punctuation)
            .collect(),
        linked: link
            .iter()
            .flat_map(|link| link.target.trim_end_matches(".md").split('/').rev().take(2))
            .map(slug)
            .collect(),
        at: span.start,
    }
}

/// A part of a page that names components.
struct Index {
    kind: Kind,
    named: HashSet<String>,
    /// A heading or a line says that it has them all. Otherwise only a column's name does.
    is_promised: bool,
    first_line: usize,
    total: usize,
    missing: Vec<String>,
    /// Each with its line.
    unknown: Vec<(String, usize)>,
}

fn read(
    inventory: &Inventory,
    path: &RepoPath,
    page: &Page,
    kind: Kind,
    span: Range<usize>,
    is_promised: bool,
) -> Option<Index> {
    let folders: Vec<_> = path.folders().map(RepoPath::new).collect();
    let named = page
        .headings_at(span.start)
        .find_map(|heading| inventory.place_named(&slug(&heading.text)))
        .map(|(folder, _)| folder);
    let folder = named
        .or_else(|| {
            folders
                .into_iter()
                .rfind(|folder| !inventory.within(kind, folder).is_empty())
        })
        .unwrap_or_default();
    let mut all = inventory.within(kind, &folder);
    let is_inside = |listing: &&Listing| {
        listing
            .entries
            .first()
            .is_some_and(|first| span.contains(&first.start))
    };
    // What has too few entries is no index of them, whatever it is called.
    let entries: usize = page
        .listings
        .iter()
        .filter(is_inside)
        .map(|listing| listing.entries.len())
        .sum();
    (entries > 0 && (is_promised || entries + 2 >= all.len() * 3 / 4)).then_some(())?;
    let by_slug: HashMap<String, &Component> = all
        .iter()
        .flat_map(|one| one.slugs().map(|slug| (slug, *one)))
        .collect();
    let (mut known, mut unknown, mut first) = (Vec::new(), Vec::new(), None);
    for listing in page.listings.iter().filter(is_inside) {
        let entries: Vec<_> = listing
            .entries
            .iter()
            .map(|span| entry(page, span))
            .collect();
        let find = |entry: &Entry| {
            [slug(&entry.name)]
                .iter()
                .chain(&entry.linked)
                .find_map(|name| by_slug.get(name).copied())
        };
        let (found, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|entry| find(entry).is_some());
        if found.is_empty() || found.len() < others.len() {
            continue;
        }
        first = first.or(Some(entries[0].at));
        known.extend(found.iter().filter_map(|entry| find(entry)));
        let has_spaces =
            |entry: &&Entry| entry.name.contains(' ') || entry.name.starts_with(char::is_uppercase);
        let by_name = found
            .iter()
            .filter(|entry| by_slug.contains_key(&slug(&entry.name)));
        let looks: HashSet<_> = by_name
            .map(|entry| (&entry.style, has_spaces(entry)))
            .collect();
        let is_like_the_rest = |entry: &&Entry| {
            let line = page.line(entry.at);
            looks.contains(&(&entry.style, has_spaces(entry)))
                && entry.name.starts_with(char::is_alphanumeric)
                && !line.contains("](")
                && !line
                    .split('`')
                    .skip(1)
                    .step_by(2)
                    .take(1)
                    .any(|code| by_slug.contains_key(&slug(code)) && entry.style != "`")
                && !WORDS.indexes.absentees.is_in(line)
        };
        unknown.extend(
            others
                .into_iter()
                .filter(is_like_the_rest)
                .map(|entry| (entry.name.clone(), page.line_at(entry.at).0)),
        );
    }
    first?;
    // An index of what a repository offers leaves out what it is worked on with, and the other way round.
    let homes: HashSet<_> = known
        .iter()
        .map(|one| (one.host_folder().is_some(), &one.plugin))
        .collect();
    let is_one_plugin = homes.len() == 1 && inventory.plugins.len() > 1;
    all.retain(|one| {
        homes.iter().any(|(is_hosts, plugin)| {
            *is_hosts == one.host_folder().is_some() && (!is_one_plugin || **plugin == one.plugin)
        })
    });
    // A bundle may have a skill of its own name, which only introduces the others.
    all.retain(|one| {
        one.path.parent() != folder
            && inventory
                .place_named(&one.stem())
                .is_none_or(|(place, _)| place != folder)
    });
    let (said, named): (_, HashSet<_>) = (
        slug(&page.text[span]),
        known.iter().map(|one| one.stem()).collect(),
    );
    let is_said = |one: &&&Component| {
        named.contains(&one.stem()) || one.slugs().iter().any(|name| has_phrase(&said, name))
    };
    let slugs: HashSet<_> = inventory
        .described()
        .chain(&inventory.deprecated)
        .filter(|_| !unknown.is_empty())
        .flat_map(Component::slugs)
        .collect();
    let is_anything =
        |name: &str| slugs.contains(&slug(name)) || inventory.place_named(&slug(name)).is_some();
    unknown.retain(|(name, _)| !is_anything(name));
    let missing = all
        .iter()
        .filter(|one| !is_said(one))
        .map(|one| one.stem())
        .collect();
    let is_index = known.len() >= 2 || (is_promised && all.len() <= 2);
    Some(Index {
        kind,
        named,
        is_promised,
        first_line: page.line_at(first.filter(|_| is_index)?).0,
        total: all.len(),
        missing,
        unknown,
    })
}

/// None for a page with too many.
fn indexes(tree: &Tree<'_>, inventory: &Inventory, path: &RepoPath) -> Result<Option<Vec<Index>>> {
    let Some(file) = tree.file(path)?.filter(|file| file.path == *path) else {
        return Ok(Some(Vec::new()));
    };
    let is_account = !conventions::is_record(path);
    if !is_account
        || !tree
            .text(file.blob)?
            .is_some_and(|text| may_have_index(&text) && !text.contains(marked_index::OPENING))
    {
        return Ok(Some(Vec::new()));
    }
    let page = tree.page(file.blob)?;
    let by_heading = page
        .headings
        .iter()
        .enumerate()
        .filter_map(|(at, heading)| Some((promised(&heading.text)?, page.section(at), true)));
    let by_listing = page.listings.iter().filter_map(|listing| {
        let span = listing.entries.first()?.start..listing.entries.last()?.end;
        let lead = page.text[..span.start]
            .lines()
            .rev()
            .take(6)
            .find(|line| !line.trim().is_empty() && !line.starts_with('|'));
        let by_lead = lead
            .filter(|lead| !lead.starts_with('#'))
            .and_then(promised)
            .map(|kind| (kind, span.clone(), true));
        by_lead.or_else(|| Some((promised(listing.column.as_deref()?)?, span, false)))
    });
    // A promise outranks a column's name, and a section the parts of it.
    let mut parts: Vec<_> = by_heading.chain(by_listing).collect();
    if parts.len() > MOST {
        return Ok(None);
    }
    parts.sort_by_key(|(_, span, is_promised)| (!is_promised, std::cmp::Reverse(span.len())));
    let mut taken: Vec<(Kind, Range<usize>)> = Vec::new();
    let mut found = Vec::new();
    for (kind, span, is_promised) in parts {
        let is_partial = |text: &str| {
            WORDS.indexes.partial.is_in(text) || text.contains("...") || text.contains('…')
        };
        let lead = page.text[span.clone()]
            .lines()
            .take_while(|line| !line.starts_with(['|', '-', '*']))
            .take(8)
            .any(is_partial);
        let is_cut_short = page.text[span.clone()].lines().any(|line| {
            line.len() < 80
                && (slug(line).contains("and-more")
                    || line.trim_matches(['|', ' ', '-']).starts_with("..."))
        });
        if taken
            .iter()
            .any(|(other, outer)| *other == kind && outer.contains(&span.start))
            || claims::is_aside(&page, span.start)
        {
            continue;
        }
        taken.push((kind, span.clone()));
        found.extend(
            read(inventory, path, &page, kind, span, is_promised).map(|index| Index {
                missing: if lead || is_cut_short {
                    Vec::new()
                } else {
                    index.missing.clone()
                },
                ..index
            }),
        );
    }
    Ok(Some(found))
}

pub fn check(
    context: &Context<'_, '_>,
    tip: &Tip<'_>,
    paths: &[RepoPath],
    has_paid_tier: &dyn Fn() -> Result<bool>,
    outcome: &mut Outcome,
) -> Result<()> {
    let inventory = context.analysis.inventory(tip.tree.id)?;
    for (path, found) in paths.iter().zip(parallel::try_map(paths, |path| {
        indexes(&tip.tree, &inventory, path)
    })?) {
        let Some(found) = found else {
            super::note_unread(outcome, &[path]);
            continue;
        };
        let faulty: Vec<_> = found
            .iter()
            .filter(|index| !index.missing.is_empty() || !index.unknown.is_empty())
            .collect();
        let bases = tip
            .bases
            .iter()
            .filter(|_| !faulty.is_empty() && !tip.is_unchanged());
        let before =
            bases
                .map(|base| {
                    Ok(indexes(base, &*context.analysis.inventory(base.id)?, path)?
                        .unwrap_or_default())
                })
                .collect::<Result<Vec<_>>>()?;
        for index in faulty {
            let likest = |olds: &&'_ Vec<Index>| -> Option<usize> {
                (0..olds.len())
                    .filter(|&at| !olds[at].named.is_disjoint(&index.named))
                    .min_by_key(|&at| olds[at].named.symmetric_difference(&index.named).count())
            };
            let earlier: Vec<&Index> = if tip.is_unchanged() {
                vec![index]
            } else {
                before
                    .iter()
                    .filter_map(|olds| Some(&olds[likest(&olds)?]))
                    .collect()
            };
            let (noun, named) = (index.kind.singular(), index.total - index.missing.len());
            let was_whole = earlier.iter().any(|old| {
                old.missing.is_empty()
                    && old.total >= 3
                    && old.total.abs_diff(named) <= 2
                    && (old.total != index.total || old.named != index.named)
            });
            let is_meant_whole = if index.is_promised {
                named * 5 >= index.total * 3 || index.missing.len() <= 1
            } else {
                index.total >= 10 && named * 10 >= index.total * 9
            };
            let missing = index.missing.iter().filter(|_| is_meant_whole || was_whole);
            let (old, new): (Vec<_>, Vec<_>) =
                missing.partition(|name| earlier.iter().any(|old| old.missing.contains(name)));
            for (names, is_pre_existing) in [(new, false), (old, true)]
                .into_iter()
                .filter(|(names, _)| !names.is_empty())
            {
                let shown: Vec<_> = names.iter().map(|name| format!("`{name}`")).collect();
                let message = format!("this index of {noun}s lacks {}", listed(&shown));
                let help = format!(
                    "add what is missing, or put the index between `{} {noun}s -->` and `{}` for `--fix` to keep",
                    marked_index::OPENING,
                    marked_index::CLOSING
                );
                let finding = Finding::new(
                    codes::INDEX,
                    format!("{path}\0{}", shown.join("\0")).as_bytes(),
                    message,
                    help,
                );
                outcome.emit_at_tip(
                    tip,
                    finding.at(path, Some(index.first_line)),
                    crate::checks::outcome::Origin::pre_existing_if(is_pre_existing),
                )?;
            }
            // With a paid tier, an index rightly names skills that are not here.
            let is_checked =
                (is_meant_whole || was_whole) && !index.unknown.is_empty() && !has_paid_tier()?;
            let unknown_before: HashSet<_> = earlier
                .iter()
                .flat_map(|old| &old.unknown)
                .map(|(name, _)| name)
                .collect();
            let (old, new): (Vec<_>, Vec<_>) = index
                .unknown
                .iter()
                .filter(|_| is_checked)
                .partition(|(name, _)| unknown_before.contains(name));
            for (entries, is_pre_existing) in [(new, false), (old, true)]
                .into_iter()
                .filter(|(entries, _)| !entries.is_empty())
            {
                let shown: Vec<_> = entries
                    .iter()
                    .map(|(name, _)| format!("`{name}`"))
                    .collect();
                let message = format!(
                    "this index names {}, and there is no such {noun}",
                    listed(&shown)
                );
                let identity = format!("{path}\0gone\0{}", shown.join("\0"));
                let finding = Finding::new(
                    codes::INDEX,
                    identity.as_bytes(),
                    message,
                    "remove the entry, or correct its name".into(),
                );
                outcome.emit_at_tip(
                    tip,
                    finding.at(path, Some(entries[0].1)),
                    crate::checks::outcome::Origin::pre_existing_if(is_pre_existing),
                )?;
            }
        }
    }
    Ok(())
}
