//! Classing each file by the evidence that it is in use. Unreferenced is not dead: that takes a second signal.

mod names;
mod signals;

use std::collections::BTreeMap;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::file_role::FileRole;
use crate::analysis::file_role::{self};

use super::history::History;
use super::near_duplicates;
use super::references::Graph;
use crate::analysis::inventory::Kind;
use crate::analysis::tip::Tip;
use crate::analysis::tree::Tree;
use crate::analysis::{Analysis, conventions};
use crate::config::{Class, Forest};
use crate::fs::path::RepoPath;
use crate::git::short;
use crate::parallel;
use crate::text::{count, listed};

/// A file that was written within this many commits is being worked on.
const RECENT: usize = 30;

pub struct Component {
    /// A folder's ends with `/`.
    pub path: RepoPath,
    pub kind: &'static str,
    pub class: Class,
    pub evidence: Vec<String>,
}

/// One tree's files, with all that is known of them short of history.
pub struct UsageGraph<'a> {
    pub graph: Graph,
    pub natures: BTreeMap<RepoPath, FileRole>,
    settings: &'a Forest,
}

impl<'a> UsageGraph<'a> {
    pub fn read(analysis: &Analysis<'_>, tree: &Tree<'_>, settings: &'a Forest) -> Result<Self> {
        let (files, inventory) = (tree.files()?, analysis.inventory(tree.id)?);
        let natures = parallel::try_map(&files, |file| {
            let is_root = settings.roots.matches(&file.path);
            Ok((
                file.path.clone(),
                if is_root {
                    FileRole::Loaded("steward.toml declares it a root")
                } else {
                    file_role::of(tree, &inventory, file)?
                },
            ))
        })?;
        Ok(Self {
            graph: Graph::read(tree)?,
            natures: natures.into_iter().collect(),
            settings,
        })
    }

    /// The files that nothing but each other, and `dead`, refers to.
    pub fn unreferenced(&self, dead: &HashSet<RepoPath>) -> Vec<&RepoPath> {
        let is_loaded = |path: &RepoPath| matches!(self.natures[path], FileRole::Loaded(_));
        let is_alone = |path: &RepoPath| {
            self.graph
                .referrers(path)
                .iter()
                .all(|referrer| dead.contains(referrer))
        };
        let mut pending: Vec<_> = self
            .natures
            .keys()
            .filter(|path| {
                !dead.contains(*path)
                    && (is_loaded(path) || is_alone(path) || !self.natures[*path].needs_reference())
            })
            .collect();
        let mut reached = HashSet::default();
        while let Some(path) = pending.pop() {
            pending.extend(
                self.graph
                    .referents(path)
                    .iter()
                    .filter(|next| !dead.contains(*next) && reached.insert(*next)),
            );
        }
        self.natures
            .keys()
            .filter(|path| !reached.contains(path) && !is_loaded(path) && !dead.contains(*path))
            .collect()
    }

    fn lack(&self, path: &RepoPath) -> String {
        match self.graph.referrers(path) {
            [] => "nothing refers to it".into(),
            referrers => format!("nothing in use refers to it, only {}", named(referrers)),
        }
    }

    /// A person's verdict outranks all else.
    fn settled(
        &self,
        path: &RepoPath,
        class: Class,
        mut evidence: Vec<String>,
    ) -> (Class, Vec<String>) {
        if let Some(verdict) = self
            .settings
            .verdict
            .iter()
            .rfind(|verdict| verdict.paths.matches(path))
        {
            return (
                verdict.class,
                vec![format!("a verdict in steward.toml: {}", verdict.reason)],
            );
        }
        let is_outside = self
            .settings
            .topology
            .as_ref()
            .is_some_and(|topology| !topology.matches(path));
        let is_tooling = path.text().starts_with('.')
            || (path.parent().is_root()
                && matches!(self.natures[path], FileRole::Loaded(_) | FileRole::Unknown));
        if is_outside && !is_tooling && !self.settings.roots.matches(path) {
            evidence.push("it is outside the topology that steward.toml declares".into());
            return (class.max(Class::Divergent), evidence);
        }
        (class, evidence)
    }
}

fn named(paths: &[RepoPath]) -> String {
    let mut names: Vec<_> = paths.iter().take(3).map(ToString::to_string).collect();
    names.extend((paths.len() > 3).then(|| format!("{} more", paths.len() - 3)));
    listed(&names)
}

/// The unreferenced files that have a second signal, each with its class and evidence.
fn flagged(
    tree: &Tree<'_>,
    stand: &UsageGraph<'_>,
    history: &History,
    successors: &HashMap<&RepoPath, &RepoPath>,
) -> Result<HashMap<RepoPath, (Class, Vec<String>)>> {
    let orphans = stand.unreferenced(&HashSet::default());
    let is_orphan: HashSet<_> = orphans.iter().copied().collect();
    let traceable: Vec<_> = orphans
        .iter()
        .copied()
        .filter(|path| {
            stand.natures[*path].needs_reference() || stand.natures[*path] == FileRole::Script
        })
        .collect();
    let lost = signals::last_references(tree, &stand.graph, history, &traceable)?;
    let mut copies = HashMap::default();
    for pair in near_duplicates::find(tree, near_duplicates::NEAR_COPY)?
        .iter()
        .rev()
    {
        let [one, other] = &pair.paths;
        // One name in two folders is a mirror or a translation more often than a leftover.
        for (copy, live) in [(one, other), (other, one)]
            .into_iter()
            .filter(|(copy, live)| {
                !is_orphan.contains(live)
                    && (copy.name() != live.name() || stand.natures[*copy] == FileRole::Module)
            })
        {
            copies.insert(
                copy.clone(),
                format!(
                    "it is {:.0}% the same as {live}, which is in use",
                    pair.likeness * 100.0
                ),
            );
        }
    }
    let judged = stand
        .natures
        .iter()
        .filter(|(_, nature)| !matches!(nature, FileRole::Loaded(_)));
    let ignored = signals::ignored(tree, judged.map(|(path, _)| path))?;
    let check = |path: &RepoPath| {
        let (nature, age) = (stand.natures[path], history.age(path));
        if let FileRole::Leftover(what) = nature {
            return Some((Class::Deadwood, vec![what.into(), stand.lack(path)]));
        }
        // A file that was edited since is plainly still wanted.
        let lost = lost.get(path).filter(|(commit, _)| {
            history
                .steps
                .iter()
                .take(age.commits + 1)
                .any(|step| step.commit == *commit)
        });
        // Pages are rewritten for many reasons, and a script needs no page to be run, nor anything if it is at the root.
        let lost = lost.filter(|(_, from)| match nature {
            FileRole::Script => !conventions::is_markdown(from) && !path.parent().is_root(),
            FileRole::Module => !conventions::is_markdown(from) || age.is_pre_existing,
            _ => true,
        });
        let is_settled = age.commits >= RECENT || age.is_pre_existing;
        let passing =
            || names::second_try(path, &stand.graph.index).or_else(|| names::one_off(path, nature));
        let name = names::set_aside(path, nature, successors.get(path).copied())
            .or_else(|| is_settled.then(passing).flatten());
        let copy = copies
            .get(path)
            .filter(|_| name.is_some() || !matches!(nature, FileRole::Unknown | FileRole::Page))
            .cloned();
        let lost = lost.map(|(commit, from)| {
            format!(
                "{} removed the last reference to it, from {from}",
                short(*commit)
            )
        });
        let ignored = ignored
            .contains(path)
            .then(|| "it is tracked, though a .gitignore excludes it".to_owned());
        let signals: Vec<_> = [lost, copy, name, ignored].into_iter().flatten().collect();
        let class = if signals.len() >= 2 && age.is_pre_existing {
            Class::Deadwood
        } else {
            Class::Suspect
        };
        let unchanged = is_settled.then(|| {
            format!(
                "it is unchanged for {} and {}{}",
                count(age.commits, "commit"),
                count(age.days.max(0) as usize, "day"),
                if age.is_pre_existing {
                    ", over half of the history read"
                } else {
                    ""
                }
            )
        });
        let is_stray = nature == FileRole::Picture && is_settled && path.parent().is_root();
        let is_stale = is_stray || (age.is_pre_existing && nature.needs_reference());
        (!signals.is_empty() || is_stale).then(|| {
            (
                class,
                [stand.lack(path)]
                    .into_iter()
                    .chain(signals)
                    .chain(unchanged)
                    .collect(),
            )
        })
    };
    let mut flagged: HashMap<_, _> = orphans
        .iter()
        .filter_map(|path| Some(((*path).clone(), check(path)?)))
        .collect();
    // What only those refer to goes with them, if it has a signal of its own.
    for _ in 0..4 {
        let dead = flagged
            .keys()
            .filter(|path| stand.settled(path, Class::Suspect, Vec::new()).0 >= Class::Suspect)
            .cloned()
            .collect();
        let more: Vec<_> = stand
            .unreferenced(&dead)
            .into_iter()
            .filter(|path| !flagged.contains_key(*path))
            .filter_map(|path| Some((path.clone(), check(path)?)))
            .collect();
        if more.is_empty() {
            break;
        }
        flagged.extend(more);
    }
    Ok(flagged)
}

/// Every file of the tip, and each folder in which all files are suspect.
pub fn full_scan(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    stand: &UsageGraph<'_>,
    history: &History,
) -> Result<Vec<Component>> {
    let successors = signals::successors(stand.graph.index.paths());
    let mut flagged = flagged(&tip.tree, stand, history, &successors)?;
    let inventory = analysis.inventory(tip.tree.id)?;
    let mut kinds: HashMap<_, _> = inventory
        .described()
        .chain(&inventory.deprecated)
        .chain(inventory.of(Kind::Rule))
        .map(|one| (&one.path, one.kind.singular()))
        .collect();
    let hooked = inventory.of(Kind::Hook).iter().flat_map(|hook| {
        stand
            .graph
            .referents(&hook.path)
            .iter()
            .filter(|path| hook.description.contains(&*path.name()))
    });
    kinds.extend(hooked.map(|path| (path, "hook")));
    let mut components = Vec::new();
    for (path, nature) in &stand.natures {
        let (referrers, age) = (stand.graph.referrers(path), history.age(path));
        let used = (!referrers.is_empty()).then(|| format!("referred to by {}", named(referrers)));
        let retired = inventory.deprecated.iter().find(|one| one.path == *path);
        let (class, evidence) = match (flagged.remove(path), successors.get(path), retired, nature)
        {
            (Some(verdict), ..) => verdict,
            (_, _, Some(retired), _) => {
                let replacement = retired
                    .replaced_by
                    .as_ref()
                    .map(|next| format!("its successor is {next}"));
                (
                    Class::Pioneer,
                    ["it is marked as deprecated".to_owned()]
                        .into_iter()
                        .chain(replacement)
                        .chain(used)
                        .collect(),
                )
            }
            (.., FileRole::Loaded(how)) => (
                Class::Active,
                [(*how).to_owned()].into_iter().chain(used).collect(),
            ),
            (_, Some(successor), ..) if used.is_some() => (
                Class::Pioneer,
                used.into_iter()
                    .chain([format!("its successor is {successor}")])
                    .collect(),
            ),
            _ if used.is_some() && age.commits >= RECENT => (Class::Nurse, Vec::from_iter(used)),
            _ if used.is_some() => (
                Class::Active,
                used.into_iter()
                    .chain(["it was changed lately".into()])
                    .collect(),
            ),
            _ => (
                Class::Active,
                vec!["nothing refers to it, but there is no second sign of disuse".into()],
            ),
        };
        let (class, evidence) = stand.settled(path, class, evidence);
        let kind = kinds
            .get(path)
            .copied()
            .unwrap_or(if *nature == FileRole::Script {
                "script"
            } else {
                "file"
            });
        components.push(Component {
            path: path.clone(),
            kind,
            class,
            evidence,
        });
    }
    let mut dead_in: BTreeMap<RepoPath, (usize, Class)> = BTreeMap::new();
    for one in components.iter().filter(|one| one.class >= Class::Suspect) {
        for folder in one.path.folders() {
            let (files, class) = dead_in
                .entry(RepoPath::new(folder))
                .or_insert((0, one.class));
            (*files, *class) = (*files + 1, one.class.min(*class));
        }
    }
    dead_in
        .retain(|folder, (files, _)| *files > 1 && *files == stand.graph.index.below(folder).len());
    components.extend(
        dead_in
            .iter()
            .filter(|(folder, _)| !dead_in.contains_key(&folder.parent()))
            .map(|(folder, (files, class))| Component {
                path: folder.join(b""),
                kind: "folder",
                class: *class,
                evidence: vec![format!(
                    "all {files} of its files are {} or worse",
                    class.name()
                )],
            }),
    );
    components.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(components)
}

/// What the change left with no reference, and the leftovers that it adds.
pub fn orphaned(
    tip: &Tip<'_>,
    stand: &UsageGraph<'_>,
    bases: &[UsageGraph<'_>],
) -> Result<Vec<Component>> {
    let known: HashSet<_> = bases
        .iter()
        .flat_map(|base| base.unreferenced(&HashSet::default()))
        .collect();
    let (mut components, mut dead) = (Vec::new(), HashSet::default());
    loop {
        let found = components.len();
        for path in stand
            .unreferenced(&dead)
            .into_iter()
            .filter(|path| !known.contains(path))
        {
            let before = bases
                .iter()
                .map(|base| base.graph.referrers(path))
                .find(|referrers| !referrers.is_empty());
            let (class, evidence) = match (stand.natures[path], before) {
                (FileRole::Leftover(what), _) => {
                    (Class::Deadwood, vec![what.into(), stand.lack(path)])
                }
                // Tools look for their settings at the root, whatever names them.
                (FileRole::Unknown, _) if path.parent().is_root() => continue,
                (_, Some(referrers)) if !referrers.iter().all(signals::is_passing_note) => (
                    Class::Suspect,
                    vec![
                        format!(
                            "before this change it was referred to by {}",
                            named(referrers)
                        ),
                        stand.lack(path),
                    ],
                ),
                _ => continue,
            };
            let (class, evidence) = stand.settled(path, class, evidence);
            components.extend((class >= Class::Suspect).then(|| Component {
                path: path.clone(),
                kind: "file",
                class,
                evidence,
            }));
        }
        if components.len() == found {
            break;
        }
        dead.extend(components[found..].iter().map(|one| one.path.clone()));
    }
    let is_added = |path: &&RepoPath| {
        stand.natures.contains_key(*path)
            && !dead.contains(*path)
            && bases.iter().all(|base| !base.natures.contains_key(*path))
    };
    for path in tip.touched()?.iter().filter(is_added) {
        let (class, evidence) = stand.settled(path, Class::Active, Vec::new());
        components.extend((class == Class::Divergent).then(|| Component {
            path: path.clone(),
            kind: "file",
            class,
            evidence,
        }));
    }
    components.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(components)
}

/// What was flagged before the change, and is now gone or in use, each with which.
pub fn cleared(analysis: &Analysis<'_>, tip: &Tip<'_>) -> Result<BTreeMap<RepoPath, &'static str>> {
    let (stand, bases) = usage_graphs(analysis, tip)?;
    let Some(base) = bases.first() else {
        return Ok(BTreeMap::new());
    };
    let still: HashSet<_> = stand
        .unreferenced(&HashSet::default())
        .into_iter()
        .collect();
    if base
        .unreferenced(&HashSet::default())
        .iter()
        .all(|path| still.contains(path))
    {
        return Ok(BTreeMap::new());
    }
    let (tree, successors) = (&tip.bases[0], signals::successors(base.graph.index.paths()));
    let history = History::read(tree, &tip.update.baselines()[..1])?;
    let mut cleared = BTreeMap::new();
    for (path, (class, evidence)) in flagged(tree, base, &history, &successors)? {
        let is_here = stand.natures.contains_key(&path);
        let is_moved = !is_here
            && tip
                .past()?
                .follow(&path)?
                .is_some_and(|now| still.contains(&now));
        if !still.contains(&path)
            && !is_moved
            && base.settled(&path, class, evidence).0 >= Class::Suspect
        {
            cleared.insert(
                path,
                if is_here {
                    "it is in use again"
                } else {
                    "it is removed"
                },
            );
        }
    }
    Ok(cleared)
}

/// The tip's stand, then each base's.
pub fn usage_graphs<'a>(
    analysis: &Analysis<'_>,
    tip: &Tip<'a>,
) -> Result<(UsageGraph<'a>, Vec<UsageGraph<'a>>)> {
    let read = |tree: &Tree<'_>| UsageGraph::read(analysis, tree, &tip.update.config().forest);
    let bases = tip.bases.iter().filter(|_| !tip.is_unchanged());
    Ok((
        read(&tip.tree)?,
        bases.map(|base| read(base)).collect::<Result<_>>()?,
    ))
}
