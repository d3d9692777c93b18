//! `links/path`: a path that a page names, and that is not there.
//!
//! Most such paths are the reader's, or another project's, or are made at run time. So a finding needs evidence.

use anyhow::Result;
use bstr::ByteSlice;

use super::codes;
use super::mentions::{self, Setting};
use super::{Advice, Dead, PathHistory, Source, Way};
use crate::analysis::conventions::{self, WORDS};
use crate::analysis::inventory::places;
use crate::analysis::markdown::Listing;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Place;
use crate::checks::tip_findings::Instance;
use crate::fs::path::RepoPath;
use crate::git::Item;

/// A skill keeps its own files in these.
const SKILL_FOLDERS: [&str; 4] = ["references", "reference", "scripts", "resources"];
/// How many entries to either side speak for one in a long list.
const NEIGHBOURS: usize = 100;

/// What `written` would be from each folder above the page, the nearest first.
fn readings(source: &Source<'_, '_>, written: &str) -> Vec<(RepoPath, RepoPath)> {
    source
        .folders
        .iter()
        .filter_map(|(folder, _)| {
            Some((
                folder.join(written.as_bytes()).normalised()?,
                folder.clone(),
            ))
        })
        .collect()
}

fn resolves(source: &Source<'_, '_>, written: &str) -> Result<bool> {
    let first = written.split('/').next().unwrap_or_default();
    for (folder, _) in source.folders.iter().filter(|(_, entries)| {
        matches!(first, "." | "..") || entries.get(first.as_bytes()).is_some()
    }) {
        let Some(path) = folder.join(written.as_bytes()).normalised() else {
            continue;
        };
        if !matches!(source.tree.resolve(path.bytes())?, Place::Missing) {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn unresolved(source: &Source<'_, '_>) -> Result<Vec<Dead>> {
    let own_path = source
        .skill
        .as_ref()
        .and_then(|skill| source.path.below(skill));
    let is_component = own_path.is_some()
        || source.is_for_others()
        || source.path.text().starts_with(".claude/rules/");
    let is_record = if is_component {
        conventions::is_history(&RepoPath::new(&*source.path.name()))
    } else {
        conventions::is_record(&source.path)
    };
    let mut dead = Vec::new();
    for (at, written) in mentions::find(if is_record { "" } else { &source.text }) {
        dead.extend((!resolves(source, written)?).then(|| Dead {
            written: written.to_owned(),
            at,
            way: Way::Mention,
        }));
    }
    Ok(dead)
}

/// Whether the line, or its section, may name the path because it is gone or is yet to be made.
fn is_said_to_be_absent(source: &Source<'_, '_>, dead: &Dead, is_strict: bool) -> bool {
    let line = source.page().line(dead.at);
    // Other paths and quoted prompts have words of their own.
    let prose: String = line
        .split(['`', '"'])
        .step_by(2)
        .flat_map(|words| words.split(' '))
        .filter(|word| !word.contains('/'))
        .collect::<Vec<_>>()
        .join(" ");
    let is_aside = |text: &str| {
        WORDS.aside_headings.is_in(text) || WORDS.gone.is_in(text) || conventions::has_date(text)
    };
    WORDS.gone.is_in(&prose)
        || (is_strict && WORDS.unmade.is_in(&prose))
        || line.contains("~~")
        || conventions::has_date(&prose)
        || source
            .page()
            .headings_at(dead.at)
            .any(|heading| heading.level > 1 && is_aside(&heading.text))
}

/// Whether the page says somewhere that `gone`, or the folder that it was in, is no more.
fn knows_of_removal(source: &Source<'_, '_>, gone: &RepoPath) -> bool {
    let folder = gone
        .folders()
        .map(RepoPath::new)
        .find(|folder| !source.tree.has(folder.bytes()).unwrap_or(true));
    let name = folder.as_ref().unwrap_or(gone).to_string();
    let tells = |line: &str| {
        line.split(' ').any(|word| {
            !word.contains('/')
                && ["removed", "deleted", "retired"].contains(&conventions::slug(word).as_str())
        })
    };
    crate::text::lines_with(&source.text, &name).any(|(_, line)| tells(line))
}

/// The removed path that `dead` meant, and the folder that it is written from.
fn once_tracked(
    tip: &Tip<'_>,
    source: &Source<'_, '_>,
    dead: &Dead,
) -> Result<Option<(RepoPath, Option<RepoPath>)>> {
    let (past, written) = (tip.past()?, dead.written.trim_end_matches('/'));
    let is_bare = !written.trim_start_matches("./").contains('/');
    let mut candidates: Vec<_> = readings(source, written)
        .into_iter()
        .map(|(path, folder)| (path, Some(folder)))
        .collect();
    let has_common_stem = WORDS.common_names.has(
        RepoPath::new(written)
            .lower_name()
            .split('.')
            .next()
            .unwrap_or_default(),
    );
    let is_common = has_common_stem || written.starts_with('.');
    let is_hosts_settings = (has_common_stem || written.ends_with("plugin.json"))
        && written.starts_with('.')
        && written.matches('/').count() == 1
        && !written.starts_with("./");
    if is_bare && !source.is_for_others() && !is_common && mentions::has_suffix(written) {
        // A name that many files had, or that samples had, is a convention.
        let named = past.removed_named(written);
        let named = named.first().filter(|_| named.len() <= 3).cloned();
        let is_sample = |path: &RepoPath| {
            path.parent()
                .text()
                .split('/')
                .any(|name| conventions::is_pattern_name(name) || conventions::is_sample_name(name))
        };
        candidates.extend(
            named
                .filter(|path| !is_sample(path))
                .map(|path| (path, None)),
        );
    }
    for (path, folder) in candidates {
        let Some(removal) = past.removal(&path) else {
            continue;
        };
        let is_own = source
            .skill
            .as_ref()
            .is_some_and(|skill| path.is_below(skill));
        let is_readers = source.is_for_others()
            && (is_bare || !(mentions::has_suffix(written) || places::may_be_listed(&path)));
        // A folder's bare name is too often just a word, unless it heads an entry.
        let is_passing = is_bare
            && !mentions::has_suffix(written)
            && !source
                .page()
                .line(dead.at)
                .trim_start_matches(['|', '-', '*', ' ', '`'])
                .starts_with(written);
        let is_made_at_run_time = ["db", "sqlite", "sqlite3", "log", "jsonl", "pid", "cache"]
            .contains(&&*path.lower_extension());
        if ((is_bare && is_common)
            || is_made_at_run_time
            || is_passing
            || is_hosts_settings
            || is_readers)
            && !is_own
        {
            continue;
        }
        let is_plain = !is_said_to_be_absent(source, dead, true);
        let is_specific =
            !is_bare && mentions::has_suffix(written) && (is_own || !source.is_for_others());
        // A name that was here while the file was is the surest evidence. One written since is more often about the removal.
        let was_named = || -> Result<bool> {
            let then = tip.tree.other(removal.by.old);
            let page = match then.file(&source.path)? {
                None => past
                    .former_path(&source.path)?
                    .map(|former| then.file(&former))
                    .transpose()?
                    .flatten(),
                found => found,
            };
            let words = if is_plain {
                written
            } else {
                source.page().line(dead.at).trim()
            };
            Ok(page
                .and_then(|file| past.text(file.blob))
                .is_some_and(|text| text.as_bytes().contains_str(words)))
        };
        if ((is_specific && is_plain) || was_named()?) && !source.tree.is_ignored(&path)? {
            // A bare name still holds while some file has it, and a path that several files end with is a convention.
            let is_elsewhere = source.tree.ending_with(written)?.len() > usize::from(!is_bare);
            return Ok((!is_elsewhere).then_some((path, folder)));
        }
    }
    Ok(None)
}

/// A path that was never tracked is dead where it should plainly be beside others of its kind.
fn missing_among_its_kind(
    source: &Source<'_, '_>,
    dead: &Dead,
    setting: Setting,
) -> Result<Option<RepoPath>> {
    let written = dead.written.trim_start_matches("./");
    let is_skills_own = source.path.ends_with("skill.md")
        && written
            .split_once('/')
            .is_some_and(|(first, _)| SKILL_FOLDERS.contains(&first));
    let path = match &source.skill {
        _ if !mentions::has_suffix(written) || !written.contains('/') => return Ok(None),
        // A skill about writing skills names such files as examples.
        Some(skill) if is_skills_own && source.text.matches("SKILL.md").nth(2).is_none() => {
            skill.join(written.as_bytes())
        }
        _ if !source.is_for_others()
            && (setting == Setting::Run || is_among_live_paths(source, dead)?) =>
        {
            RepoPath::new(written)
        }
        _ => return Ok(None),
    };
    let Place::Found(_, Item::Folder(folder)) = source.tree.resolve(path.parent().bytes())? else {
        return Ok(None);
    };
    let has_kin = source
        .tree
        .folder(folder)?
        .entries()
        .any(|(name, _)| RepoPath::new(name).lower_extension() == path.lower_extension());
    let is_made_up = conventions::words(&path.name()).any(|word| WORDS.made_up.has(&word));
    // The page may be working in another repository, which has a folder of the same name.
    let is_abroad = |(at, _): (usize, &str)| {
        let start = source.text[..at]
            .rsplit(|c: char| !c.is_alphanumeric() && !"-_".contains(c))
            .next()
            .unwrap_or_default();
        source.text[at..].starts_with(&format!("/{written}"))
            || (start.contains('-')
                && !source.tree.has(start.as_bytes()).unwrap_or(true)
                && !source.page().line(at).contains("://")
                && !source.page().line(at).contains("path/to"))
    };
    let is_dead = has_kin
        && (is_skills_own
            || !source
                .text
                .match_indices(&format!("/{}/", path.parent()))
                .any(is_abroad))
        && !is_made_up
        && !is_said_to_be_absent(source, dead, true)
        && !source.tree.is_ignored(&path)?
        && source.tree.ending_with(written)?.is_empty();
    Ok(is_dead.then_some(path))
}

/// Whether it opens an entry of a list or table in which most entries open with a path that is there.
fn is_among_live_paths(source: &Source<'_, '_>, dead: &Dead) -> Result<bool> {
    let place = |listing: &'_ Listing| {
        let at = listing
            .entries
            .partition_point(|entry| entry.end <= dead.at);
        listing
            .entries
            .get(at)
            .is_some_and(|entry| entry.contains(&dead.at))
            .then_some(at)
    };
    let Some((listing, at)) = source
        .page()
        .listings
        .iter()
        .find_map(|listing| Some((listing, place(listing)?)))
    else {
        return Ok(false);
    };
    let entries =
        &listing.entries[at.saturating_sub(NEIGHBOURS)..listing.entries.len().min(at + NEIGHBOURS)];
    let (mut live, mut is_opening) = (0, false);
    for entry in entries {
        let opening = source.text[entry.clone()]
            .trim_start_matches(['|', '-', '*', ' '])
            .strip_prefix('`');
        let Some(path) = opening
            .and_then(|rest| rest.split('`').next())
            .filter(|path| path.contains('/'))
        else {
            continue;
        };
        is_opening |= path == dead.written;
        live += usize::from(
            source.tree.has(path.as_bytes())?
                || source
                    .tree
                    .is_ignored(&RepoPath::new(path.trim_end_matches('/')))?,
        );
    }
    Ok(is_opening && live >= 3 && live * 3 >= entries.len() * 2)
}

/// Most have no evidence of either kind, which shows without parsing the page.
pub(super) fn may_be_dead(tip: &Tip<'_>, source: &Source<'_, '_>, dead: &Dead) -> Result<bool> {
    let (folder, name) = dead
        .written
        .trim_end_matches('/')
        .rsplit_once('/')
        .unwrap_or(("", dead.written.trim_end_matches('/')));
    Ok(tip.past()?.knows_name(name) || (!folder.is_empty() && resolves(source, folder)?))
}

pub(super) fn check(
    tip: &Tip<'_>,
    source: &Source<'_, '_>,
    dead: &Dead,
) -> Result<Option<Instance>> {
    let Some(setting) = mentions::setting(source.page(), dead.at, &dead.written) else {
        return Ok(None);
    };
    let (path, fate, replacement) = match once_tracked(tip, source, dead)? {
        Some(_) if is_said_to_be_absent(source, dead, false) => return Ok(None),
        Some((path, folder)) => {
            let fate = PathHistory::of(tip, &path)?;
            if fate.now.is_none() && knows_of_removal(source, &path) {
                return Ok(None);
            }
            let rewritten = fate.now.clone().map(|now| match &folder {
                None => now.name().into(),
                Some(folder) if dead.written.starts_with("../") => now.relative_to(folder),
                Some(folder) => now.below(folder).unwrap_or(now).to_string(),
            });
            let start = if dead.written.starts_with("./") {
                "./"
            } else {
                ""
            };
            let end = if dead.written.ends_with('/') { "/" } else { "" };
            (
                path,
                fate,
                rewritten.map(|path| format!("{start}{path}{end}")),
            )
        }
        None => match missing_among_its_kind(source, dead, setting)? {
            Some(path) => (path, PathHistory::default(), None),
            None => return Ok(None),
        },
    };
    let help = replacement.as_ref().map_or(
        "correct the path, or remove what is said of it".into(),
        |path| format!("write `{path}`; `steward check --fix` does that"),
    );
    let message = format!("names `{}`, which {fate}", dead.written);
    Ok(Some(source.finding(
        codes::PATH,
        dead,
        message,
        Advice {
            help,
            replacement,
            group: path.to_string(),
            cause: fate.cause(),
        },
    )))
}
