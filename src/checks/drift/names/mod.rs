//! Reports `drift/command` and `drift/name`: a page names something that the project once had.
//!
//! Take a page that says "Call `loadPlugins()` first".
//!
//! 1. In a push, [`losses`] lists the words whose declarations the change takes away. If there is
//!    none, no page is read.
//! 2. [`mentions`] and [`command_lines`] find the names in each page.
//! 3. [`survivors`] drops the names that the tip still has anywhere, so a name that moved is fine.
//! 4. [`past`] tells whether an earlier tree declared the name, as [`declarations`] reads it. With
//!    that, the timeline proves that the line was once true, and finds the commit that ended this.
//! 5. [`fate`] looks in that commit for a new name, and [`report`] words the finding.
//!
//! Steps 3 and 4 are lopsided on purpose. Any use keeps a name alive, but only a declaration shows
//! that the name was ever this project's own.

mod code_lines;
mod command_lines;
mod components;
mod declarations;
mod fate;
mod losses;
mod mentions;
mod name;
mod options;
mod past;
mod programs;
mod renames;
mod report;
mod rewrite;
mod survivors;
mod tasks;
mod word_search;

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::Result;
use tracing::debug;

use super::limits::{self, MAX_PER_FILE};
use crate::analysis::inventory::places;
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::staleness::{self, Mention};
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Tree, TreeFile};
use crate::analysis::{conventions, dated};
use crate::checks::outcome::{Origin, Outcome};
use crate::checks::tip_findings::Instance;
use crate::fs::path::RepoPath;
use crate::parallel;
use fate::Fate;
use mentions::NameMention;
use name::{Name, NameKind, NameSet};
use past::Past;
use programs::Programs;
use word_search::WordSearch;

/// This many mentions of one name are reported as one finding.
const MIN_GROUP: usize = 2;

/// A new name is looked for only for this many of a page's stale mentions.
const MAX_RENAMES_PER_PAGE: usize = 200;

/// A `NamingPage` is a page with the names that it mentions.
struct NamingPage {
    path: RepoPath,
    page: Arc<MarkdownPage>,
    mentions: Vec<NameMention>,
}

/// Reports the names in the pages of `tip` that a commit has taken from the project.
pub fn check(tip: &Tip<'_>, outcome: &mut Outcome) -> Result<()> {
    let mut pages = read_pages(tip)?;
    let mentioned = NameSet::new(names_in(&pages));
    if mentioned.is_empty() {
        return Ok(());
    }

    let Some(missing) = survivors::missing(&tip.tree, &mentioned)? else {
        outcome.note("the names in the docs were not checked, because this partial clone lacks some of the code".to_owned());
        return Ok(());
    };
    debug!(
        mentioned = mentioned.len(),
        missing = missing.len(),
        "drift looks for names that have gone"
    );

    let mut over_limit = Vec::new();
    for page in &mut pages {
        page.mentions.retain(|mention| missing.has(&mention.name));
        if page.mentions.len() > MAX_PER_FILE {
            page.mentions.truncate(MAX_PER_FILE);
            over_limit.push(page.path.clone());
        }
    }
    pages.retain(|page| !page.mentions.is_empty());
    limits::note_unread(outcome, &over_limit.iter().collect::<Vec<_>>());

    let past = Past::new(&tip.tree, &missing);
    let stale = parallel::try_map(&pages, |page| find_stale(tip, &past, page))?;
    outcome.emit_classified(tip, MIN_GROUP, stale.into_iter().flatten().collect())
}

fn names_in(pages: &[NamingPage]) -> impl Iterator<Item = &Name> {
    let mentions = pages.iter().flat_map(|page| &page.mentions);
    mentions.map(|mention| &mention.name)
}

/// Returns the pages with their mentions. Unless all is checked, only what the change took counts.
fn read_pages(tip: &Tip<'_>) -> Result<Vec<NamingPage>> {
    let mut lost = None;
    if !tip.is_full_scan {
        let words = losses::lost_words(tip)?;
        if words.is_empty() {
            return Ok(Vec::new());
        }
        debug!(
            words = words.len(),
            "drift reads every page, because the change removes a name"
        );
        lost = Some(WordSearch::new(words));
    }

    let files = tip.tree.files()?;
    let candidates: Vec<&TreeFile> = files
        .iter()
        .filter(|file| !file.is_link && staleness::is_own_page(&file.path))
        .filter(|file| !staleness::is_record(&file.path))
        .collect();

    let programs = Programs::new(&tip.tree);
    let pages = parallel::try_map(&candidates, |file| {
        read_page(tip, file, lost.as_ref(), &programs)
    })?;
    Ok(pages.into_iter().flatten().collect())
}

fn read_page(
    tip: &Tip<'_>,
    file: &TreeFile,
    lost: Option<&WordSearch>,
    programs: &Programs<'_, '_>,
) -> Result<Option<NamingPage>> {
    let text = tip.tree.text_if_fetched(file.blob)?.unwrap_or_default();
    if text.is_empty()
        || lost.is_some_and(|lost| !lost.is_in(&text))
        || conventions::reads_as_record(&text)
    {
        return Ok(None);
    }

    let page = tip.tree.page(file.blob)?;
    if dated::is_dated_page(&file.path, &page) {
        return Ok(None);
    }

    let mut mentions = mentions::find(&file.path, &page, programs)?;
    if let Some(lost) = lost {
        mentions.retain(|mention| lost.is_in(&mention.name.text));
    }
    Ok(Some(NamingPage {
        path: file.path.clone(),
        page,
        mentions,
    }))
}

/// Returns a finding for each mention of `page` that history shows to have been right.
fn find_stale<'r>(
    tip: &Tip<'r>,
    past: &Past<'_, 'r>,
    page: &NamingPage,
) -> Result<Vec<(Instance, Origin)>> {
    let mut stale = Vec::new();
    // One word may be read as several kinds of name.
    let mut reported = HashSet::new();
    for NameMention {
        name,
        offset,
        evidence,
    } in &page.mentions
    {
        if reported.contains(offset) {
            continue;
        }

        let mention = Mention {
            path: &page.path,
            page: &page.page,
            offset: *offset,
            written: &name.text,
        };
        let declared_in = |tree| past.declaring_file(tree, name, *evidence);
        let Some(proof) = mention.prove(tip, |tree| Ok(declared_in(tree.id)?.is_some()))? else {
            continue;
        };
        let Some(home) = declared_in(proof.made_false_by.old)? else {
            continue;
        };
        let last_tree = tip.tree.other_tree(proof.made_false_by.old);
        if name.kind != NameKind::Component && is_in_other_skill(&last_tree, &home, &page.path)? {
            continue;
        }

        // Each search compares two whole files.
        let fate = if stale.len() < MAX_RENAMES_PER_PAGE {
            fate::find(tip, name, &home, proof.made_false_by)?
        } else {
            Fate::Removed
        };
        let successor = match fate {
            Fate::Removed => None,
            Fate::Renamed(successor) => Some(successor),
            Fate::Unknown => continue,
        };

        if successor.is_none() && !proof.is_new && may_outlive_code(name, &mention) {
            continue;
        }

        let successor = successor.as_ref();
        let Some(mut instance) = report::stale_name(&mention, name, &home, proof, successor) else {
            continue;
        };

        // A page that was written once and left is often the sketch of a design.
        let is_old_symbol = name.kind == NameKind::Symbol && !proof.is_new;
        if is_old_symbol && !staleness::is_in_use(tip, &page.path)? {
            instance = instance.into_note();
        }
        stale.push((instance, Origin::pre_existing_if(!proof.is_new)));
        reported.insert(offset);
    }
    Ok(stale)
}

/// Returns true for a name that may have another meaning, so that only its remover can judge the line.
///
/// A skill's name without a slash may mean its namesake elsewhere. A word with hyphens is often a term
/// of the docs or another tool's key, which the code only happened to have.
fn may_outlive_code(name: &Name, mention: &Mention<'_>) -> bool {
    match name.kind {
        NameKind::Component => !report::has_slash(mention),
        NameKind::Symbol => name.text.contains('-'),
        NameKind::Flag | NameKind::Subcommand | NameKind::Task(_) => false,
    }
}

/// Returns whether `page` is part of one skill, and the file `home` was part of another in `tree`.
///
/// Each skill is about a subject of its own, so such a match of names is chance.
fn is_in_other_skill(tree: &Tree<'_>, home: &RepoPath, page: &RepoPath) -> Result<bool> {
    if !places::may_be_listed(page) {
        return Ok(false);
    }

    for folder in home.folders().map(RepoPath::new) {
        if tree.has(folder.join(b"SKILL.md").bytes())? {
            let skill = folder.name();
            return Ok(!page.components().any(|name| name == skill.as_bytes()));
        }
    }
    Ok(false)
}
