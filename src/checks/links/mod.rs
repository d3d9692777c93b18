//! `links`: links, anchors, named paths, symbolic links and hook scripts that lead nowhere.

mod anchors;
pub mod codes;
mod hooks;
mod mentions;
mod path_history;
mod paths;
mod symlinks;
mod targets;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use anyhow::Result;

use crate::analysis::inventory::places::Confidence;
use crate::analysis::inventory::{Component, Kind};
use crate::analysis::markdown::{Page, has_too_much_markup};
use crate::analysis::rules::{Format, copies};
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::analysis::{Analysis, conventions, inventory};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::CheckSpec;
use crate::checks::tip_findings::Instance;
use crate::finding::{Finding, Fix};
use crate::fs::path::RepoPath;
use crate::git::{Folder, Item};
use crate::parallel;
use crate::text::LONGEST_LINE;
use path_history::PathHistory;

const LONGEST_OWN_REFERENCE: usize = 50_000;
/// For one file. Judging each reads the file again.
const MOST_DEAD: usize = 1000;
/// Each path that a page names is tried from each folder above it.
const DEEPEST: usize = 100;
const LIMITS: &str = "4 MiB, 500,000 marks, 100 folders deep, 1,000 dead references, and 16 KiB for a line that has one";

pub struct LinksCheck;

impl Check for LinksCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn prepare(&self, _: &Analysis<'_>, tip: &Tip<'_>) {
        // A failure shows when it is needed.
        let _ = tip.past();
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            let lost = tip.lost()?;
            let (pages, deep): (Vec<_>, Vec<_>) = pages_in_view(tip, &lost)?
                .into_iter()
                .partition(|path| path.folders().count() <= DEEPEST);
            let suspects: Vec<_> = parallel::try_map(&pages, |path| suspects_in(tip, path, &lost))?
                .into_iter()
                .flatten()
                .collect();
            // Read once here, and not by each thread that first needs it.
            (!suspects.is_empty()).then(|| tip.past()).transpose()?;
            let found =
                parallel::try_map(&suspects, |(source, dead)| check_all(tip, source, dead))?;
            let mut unread = Vec::from_iter(&deep);
            for path in &pages {
                let Some(file) = tip.tree.file(path)? else {
                    continue;
                };
                let text = tip
                    .tree
                    .text(file.blob)?
                    .filter(|text| !has_too_much_markup(text));
                unread.extend(text.is_none().then_some(path));
                if let Some(why) = text.and_then(|text| crate::text::illegibility(&text)) {
                    outcome.note(format!(
                        "the links and counts of {path} may be misread: {why}"
                    ));
                }
            }
            let cut_short = suspects
                .iter()
                .zip(&found)
                .filter(|(_, (_, is_whole))| !is_whole);
            unread.extend(cut_short.map(|((source, _), _)| &source.path));
            outcome.note_limit(codes::CODES.name, &unread, LIMITS);
            outcome.emit_classified(
                tip,
                2,
                found.into_iter().flat_map(|(found, _)| found).collect(),
            )?;
            symlinks::check(tip, &lost, outcome)?;
            hooks::check(tip, &lost, outcome)?;
        }
        Ok(())
    }
}

fn is_read(path: &RepoPath) -> bool {
    conventions::is_markdown(path)
        && !conventions::holds_samples(&path.parent())
        && !conventions::is_pattern_name(&path.name())
        && !inventory::is_stewards(path)
        && !conventions::is_edition(path)
}

/// The touched pages, and those that may name what the change took away. Only that calls for reading them all.
fn pages_in_view(tip: &Tip<'_>, lost: &[RepoPath]) -> Result<Vec<RepoPath>> {
    let mut pages: BTreeSet<_> = tip
        .paths_in_view()?
        .iter()
        .filter(|path| is_read(path))
        .cloned()
        .collect();
    let mut names = BTreeSet::new();
    for path in lost.iter().filter(|_| !tip.is_full_scan) {
        for gone in path.folders().map(RepoPath::new).chain([path.clone()]) {
            names.extend((!tip.tree.has(gone.bytes())?).then(|| searchable(&gone)));
        }
    }
    for edit in if tip.is_full_scan {
        Arc::default()
    } else {
        tip.edited_pages()?
    }
    .iter()
    {
        let may_be_heading = |line: &String| {
            line.starts_with(['#', '=', '-']) || line.contains("id=") || line.contains("name=")
        };
        if edit.removed.iter().any(may_be_heading) && anchors::are_lost(tip, &edit.path)? {
            names.insert(searchable(&edit.path));
        }
    }
    if !names.is_empty() {
        let (needles, files) = (AhoCorasick::new(names)?, tip.tree.files()?);
        let others: Vec<_> = files
            .iter()
            .filter(|file| is_read(&file.path) && !pages.contains(&file.path))
            .collect();
        let naming = parallel::try_map(&others, |file| {
            Ok(tip
                .tree
                .text(file.blob)?
                .is_some_and(|text| needles.is_match(&*text))
                .then(|| file.path.clone()))
        })?;
        pages.extend(naming.into_iter().flatten());
    }
    Ok(pages.into_iter().collect())
}

/// The part of a name that every way of writing it has, with or without its suffix and percent signs.
fn searchable(path: &RepoPath) -> String {
    let name = path.name();
    let stem = name
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map_or(&*name, |(stem, _)| stem);
    stem.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
        .max_by_key(|run| run.len())
        .unwrap_or_default()
        .into()
}

/// A page in one tree, with the folders that its paths may start from.
struct Source<'a, 'r> {
    tree: &'a Tree<'r>,
    path: RepoPath,
    text: Arc<str>,
    /// Most pages have nothing that calls for parsing them.
    page: OnceLock<Page>,
    /// The folders above it, the nearest first.
    folders: Vec<(RepoPath, Arc<Folder>)>,
    /// The skill that it is part of.
    skill: Option<RepoPath>,
}

impl<'a, 'r> Source<'a, 'r> {
    /// None for a link, which is judged where it leads, and for a rule's copy.
    fn open(tree: &'a Tree<'r>, path: &RepoPath) -> Result<Option<Self>> {
        let Some(file) = tree.file(path)?.filter(|file| file.path == *path) else {
            return Ok(None);
        };
        let text = tree
            .text(file.blob)?
            .filter(|text| !has_too_much_markup(text))
            .unwrap_or_default();
        let mut folders = vec![(RepoPath::default(), tree.folder(tree.id)?)];
        for folder in path.folders().map(RepoPath::new) {
            if let Some(Item::Folder(id)) = folders[0].1.get(folder.name().as_bytes()) {
                folders.insert(0, (folder, tree.folder(id)?));
            }
        }
        let skill = folders
            .iter()
            .find(|(folder, entries)| !folder.is_root() && entries.get(b"SKILL.md").is_some())
            .map(|(folder, _)| folder.clone());
        let is_copy = Format::locate(path).is_some() && text.contains(copies::MARK[0]);
        // What a skill has among its assets is to be copied into another project.
        let is_asset = skill
            .as_ref()
            .is_some_and(|skill| path.is_below(&skill.join(b"assets")));
        // A long page of reference was mostly pasted from another project's manual, links and all.
        let is_pasted = text.len() > LONGEST_OWN_REFERENCE
            && (path.parent().lower().contains("reference")
                || path.lower_name().starts_with("llms"));
        Ok(
            (!is_copy && !is_asset && !is_pasted && !conventions::reads_as_record(&text)).then(
                || Self {
                    tree,
                    path: path.clone(),
                    text,
                    page: OnceLock::new(),
                    folders,
                    skill,
                },
            ),
        )
    }

    fn page(&self) -> &Page {
        self.page.get_or_init(|| Page::parse(self.text.clone()))
    }

    /// Whether it is written to be read in other people's projects, whose paths it may name.
    fn is_for_others(&self) -> bool {
        let is_component = self.skill.is_some() || inventory::places::may_be_listed(&self.path);
        is_component && inventory::places::host_folder(&self.path).is_none()
    }

    fn finding(
        &self,
        code: crate::finding::Code,
        dead: &Dead,
        message: String,
        advice: Advice,
    ) -> Instance {
        let (line, span) = self.page().line_at(dead.at);
        let identity = format!("{}\0{}", self.path, dead.written);
        let mut finding = Finding::new(code, identity.as_bytes(), message, advice.help)
            .at(&self.path, Some(line));
        if let Some(after) = advice
            .replacement
            .filter(|_| self.text[dead.at..].starts_with(&dead.written))
        {
            let lead = self.text[span.start..dead.at].to_owned();
            finding.fixes.push(Fix::Text {
                path: self.path.clone(),
                line,
                lead,
                before: dead.written.clone(),
                after,
            });
        }
        Instance {
            finding,
            group: advice.group,
            cause: advice.cause.or_else(|| Some(self.path.to_string())),
        }
    }
}

/// Something written in a page that leads nowhere.
struct Dead {
    written: String,
    at: usize,
    way: Way,
}

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Link,
    Anchor,
    Mention,
}

struct Advice {
    help: String,
    replacement: Option<String>,
    /// Equal for copies of one fault.
    group: String,
    /// The commit behind it. Without one, the page is.
    cause: Option<String>,
}

/// A page, with what leads nowhere in it and whether each is old.
type Suspects<'a, 'r> = (Source<'a, 'r>, Vec<(Dead, bool)>);

fn suspects_in<'a, 'r>(
    tip: &'a Tip<'r>,
    path: &RepoPath,
    lost: &[RepoPath],
) -> Result<Option<Suspects<'a, 'r>>> {
    let dead_in = |source: &Source<'_, '_>| -> Result<Vec<Dead>> {
        Ok(targets::unresolved(source)?
            .into_iter()
            .chain(paths::unresolved(source)?)
            .collect())
    };
    let Some(source) = Source::open(&tip.tree, path)? else {
        return Ok(None);
    };
    let dead = dead_in(&source)?;
    let mut known = BTreeSet::new();
    for base in tip
        .bases
        .iter()
        .filter(|base| base.id != tip.tree.id && !dead.is_empty())
    {
        let mut former = Some(path.clone());
        if !base.has(path.bytes())? {
            former = None;
            for gone in lost
                .iter()
                .filter(|gone| gone.name() == path.name() || lost.len() < 20)
            {
                former = former
                    .or((tip.past()?.follow(gone)?.as_ref() == Some(path)).then(|| gone.clone()));
            }
        }
        if let Some(before) = former
            .map(|former| Source::open(base, &former))
            .transpose()?
            .flatten()
        {
            known.extend(dead_in(&before)?.into_iter().map(|dead| dead.written));
        }
    }
    let aged = dead.into_iter().map(|dead| {
        // A bare name never led anywhere by itself, but held while some file had it.
        let is_just_lost = dead.way == Way::Mention
            && !dead.written.contains('/')
            && lost.iter().any(|gone| gone.ends_with(&dead.written));
        let is_pre_existing =
            tip.is_unchanged() || (known.contains(&dead.written) && !is_just_lost);
        (dead, is_pre_existing)
    });
    let in_view: Vec<_> = aged
        .filter(|(_, is_pre_existing)| !is_pre_existing || tip.is_full_scan)
        .collect();
    Ok((!in_view.is_empty()).then_some((source, in_view)))
}

/// With whether all were judged. The new come first.
fn check_all(
    tip: &Tip<'_>,
    source: &Source<'_, '_>,
    suspects: &[(Dead, bool)],
) -> Result<(Vec<(Instance, crate::checks::outcome::Origin)>, bool)> {
    let (mut found, mut judged, mut is_whole) = (Vec::new(), 0, true);
    let (old, new): (Vec<_>, Vec<_>) = suspects
        .iter()
        .partition(|(_, is_pre_existing)| *is_pre_existing);
    for (dead, is_pre_existing) in new.into_iter().chain(old) {
        if dead.way == Way::Mention && !paths::may_be_dead(tip, source, dead)? {
            continue;
        } else if judged == MOST_DEAD || source.page().line(dead.at).len() > LONGEST_LINE {
            is_whole = false;
            continue;
        }
        judged += 1;
        let instance = match dead.way {
            Way::Link => targets::check(tip, source, dead)?,
            Way::Anchor => Some(anchors::check(source, dead)?),
            Way::Mention => paths::check(tip, source, dead)?,
        };
        found.extend(instance.map(|instance| {
            (
                instance,
                crate::checks::outcome::Origin::pre_existing_if(*is_pre_existing),
            )
        }));
    }
    // Nobody mends a skill that is on its way out.
    if let Some(file) = source
        .skill
        .as_ref()
        .filter(|_| !found.is_empty())
        .map(|skill| skill.join(b"SKILL.md"))
    {
        let skill = Component::read(
            Kind::Skill,
            Confidence::Certain,
            &file,
            source.tree.text_at(&file)?.unwrap_or_default(),
        );
        found.retain(|_| !skill.as_ref().is_some_and(|skill| skill.is_deprecated));
    }
    Ok((found, is_whole))
}
