//! A ref's new tip, for the checks that judge a tree as a whole and not line by line.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use anyhow::Result;

use crate::analysis::frontmatter::Document;
use crate::analysis::inventory::{places, plugins};
use crate::analysis::past::{Move, Past};
use crate::analysis::rules::Format;
use crate::analysis::tree::Tree;
use crate::analysis::{Analysis, Memo, conventions, hooks};
use crate::checks::{Outcome, RawFinding};
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::scope::{Scope, Update};
use crate::text;

/// How many published commits are searched for a path's removal: in a survey, and in a run that must be quick.
const LONG_MEMORY: usize = 5000;
const SHORT_MEMORY: usize = 100;

/// From this many, the faults of one cause are one finding.
const MANY_FAULTS: usize = 6;

/// One place where a fault shows.
pub struct Instance {
    pub finding: Finding,
    /// Equal for copies of one fault.
    pub group: String,
    /// Equal for faults that came about together, as when a folder moved.
    pub cause: Option<String>,
}

pub struct Edit {
    pub path: RepoPath,
    pub added: Vec<String>,
    pub removed: Vec<String>,
}

pub struct Tip<'a> {
    pub index: usize,
    pub update: &'a Update,
    pub tree: Arc<Tree<'a>>,
    /// What is published. A finding that any of these has is old.
    pub bases: Vec<Arc<Tree<'a>>>,
    pub is_full_scan: bool,
    touched: Memo<(), Arc<[RepoPath]>>,
    past: Memo<(), Arc<Past<'a>>>,
    edits: Memo<(), Arc<[Edit]>>,
    changes_inventory: Memo<(), bool>,
}

impl<'a> Tip<'a> {
    pub fn all(analysis: &Analysis<'a>, scope: &'a Scope) -> Result<Vec<Self>> {
        let tip = |(index, update): (usize, &'a Update)| {
            let tree = analysis.tree(update.tree?);
            let bases = update
                .baselines()
                .into_iter()
                .map(|base| Ok(analysis.tree(tree.repo().tree_of(base)?)));
            let (touched, past, edits, changes_inventory) = Default::default();
            let bases = bases.collect::<Result<Vec<_>>>();
            tree.repo()
                .keep_in_view(bases.iter().flatten().chain([&tree]).map(|tree| tree.id));
            Some(bases.map(|bases| Self {
                index,
                update,
                tree,
                bases,
                is_full_scan: scope.full_scan,
                touched,
                past,
                edits,
                changes_inventory,
            }))
        };
        scope.updates.iter().enumerate().filter_map(tip).collect()
    }

    /// Whether it is published as it is, so that all that it has is old.
    pub fn is_unchanged(&self) -> bool {
        self.bases.iter().any(|base| base.id == self.tree.id)
    }

    /// The commits that the judged tree is, or would follow.
    pub fn heads(&self) -> Vec<Oid> {
        self.update
            .pending_on
            .clone()
            .unwrap_or_else(|| Vec::from_iter(self.update.new))
    }

    /// The paths that differ from any base. Two sound sides can merge into a faulty whole.
    pub fn touched(&self) -> Result<Arc<[RepoPath]>> {
        self.touched.get(&(), || {
            let repo = self.tree.repo();
            let mut touched = BTreeSet::new();
            for base in self
                .bases
                .iter()
                .map(|base| base.id)
                .chain(self.bases.is_empty().then(|| repo.empty_tree()))
            {
                touched.extend(repo.touched(base, self.tree.id)?);
            }
            Ok(touched.into_iter().collect())
        })
    }

    /// All of the tree's paths in a survey, and otherwise the touched ones.
    pub fn paths_in_view(&self) -> Result<Arc<[RepoPath]>> {
        if self.is_full_scan {
            Ok(self.tree.paths()?.into())
        } else {
            self.touched()
        }
    }

    /// The touched paths that lead nowhere now.
    pub fn lost(&self) -> Result<Vec<RepoPath>> {
        let mut lost = Vec::new();
        for path in self.touched()?.iter() {
            lost.extend((!self.tree.has(path.bytes())?).then(|| path.clone()));
        }
        Ok(lost)
    }

    pub fn past(&self) -> Result<Arc<Past<'a>>> {
        self.past.get(&(), || {
            let (repo, heads) = (self.tree.repo(), self.heads());
            let to_tip = |old| Move {
                commit: self.update.tip_commit(),
                old,
                new: self.tree.id,
            };
            let mut moves = Vec::new();
            for &parent in self.update.pending_on.iter().flatten() {
                moves.push(to_tip(repo.tree_of(parent)?));
            }
            let limit = self.update.commits.len()
                + if self.is_full_scan {
                    LONG_MEMORY
                } else {
                    SHORT_MEMORY
                };
            let edits = repo.latest_edits(&heads, limit)?;
            moves.extend(edits.into_iter().map(|edit| Move {
                commit: Some(edit.commit),
                old: edit.old,
                new: edit.new,
            }));
            // A rewrite or a merge can drop a file that no plain commit removes.
            moves.extend(self.bases.iter().map(|base| to_tip(base.id)));
            Past::new(self.tree.clone(), &moves).map(Arc::new)
        })
    }

    /// The lines that the change adds to a text file and takes from it, against any base.
    pub fn edit(&self, path: &RepoPath) -> Result<Edit> {
        let now = self.tree.text_at(path)?.unwrap_or_default();
        let mut edit = Edit {
            path: path.clone(),
            added: Vec::new(),
            removed: Vec::new(),
        };
        let befores = self
            .bases
            .iter()
            .map(|base| base.text_at(path))
            .chain(self.bases.is_empty().then_some(Ok(None)));
        for before in befores {
            let before = before?.unwrap_or_default();
            let [old, new] = [&before, &now].map(|text| text.lines().collect::<HashSet<_>>());
            edit.added
                .extend(new.difference(&old).map(|line| (*line).to_owned()));
            edit.removed
                .extend(old.difference(&new).map(|line| (*line).to_owned()));
        }
        Ok(edit)
    }

    pub fn edited_pages(&self) -> Result<Arc<[Edit]>> {
        self.edits.get(&(), || {
            self.touched()?
                .iter()
                .filter(|path| conventions::is_markdown(path))
                .map(|path| self.edit(path))
                .collect()
        })
    }

    /// Whether a skill, agent, command, rule, hook or plugin may have come, gone or changed what it says of itself.
    pub fn changes_inventory(&self) -> Result<bool> {
        self.changes_inventory.get(&(), || {
            for path in self.touched()?.iter() {
                if plugins::root_of(path).is_some() || hooks::home_of(path).is_some() {
                    return Ok(true);
                }
                let is_listed = places::may_be_listed(path) || Format::locate(path).is_some();
                let is_document = conventions::is_markdown(path)
                    || matches!(&*path.lower_extension(), "" | "toml");
                let front = |tree: &Tree<'_>| {
                    Ok(tree.text_at(path)?.map(|text| {
                        text[..text.len() - Document::new(&text).body.len()].to_owned()
                    }))
                };
                let fronts = || {
                    self.bases
                        .iter()
                        .chain([&self.tree])
                        .map(|tree| front(tree))
                        .collect::<Result<HashSet<_>>>()
                };
                if is_listed
                    && is_document
                    && (self.bases.is_empty()
                        || fronts()?.len() > 1
                        || front(&self.tree)?.is_none())
                {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Raises what `look` sees in the tip and in no base. A survey raises the rest too, as old debt.
    pub fn emit(
        &self,
        outcome: &mut Outcome,
        look: impl Fn(&Arc<Tree<'a>>) -> Result<Vec<Finding>>,
    ) -> Result<()> {
        let alone = |finding| Instance {
            finding,
            group: String::new(),
            cause: None,
        };
        self.emit_grouped(outcome, usize::MAX, |tree| {
            Ok(look(tree)?.into_iter().map(alone).collect())
        })
    }

    /// The same, with `alike` or more instances of one group made one finding.
    pub fn emit_grouped(
        &self,
        outcome: &mut Outcome,
        alike: usize,
        look: impl Fn(&Arc<Tree<'a>>) -> Result<Vec<Instance>>,
    ) -> Result<()> {
        let found = look(&self.tree)?;
        let is_unchanged = self.is_unchanged();
        let mut old = HashSet::new();
        for base in self.bases.iter().filter(|_| !is_unchanged) {
            if found
                .iter()
                .any(|one| !old.contains(&one.finding.fingerprint))
            {
                old.extend(look(base)?.into_iter().map(|one| one.finding.fingerprint));
            }
        }
        let sorted = found.into_iter().map(|one| {
            let is_pre_existing = is_unchanged || old.contains(&one.finding.fingerprint);
            (one, is_pre_existing)
        });
        self.emit_sorted(outcome, alike, sorted.collect())
    }

    /// Each instance comes with whether it is old.
    pub fn emit_sorted(
        &self,
        outcome: &mut Outcome,
        alike: usize,
        found: Vec<(Instance, bool)>,
    ) -> Result<()> {
        let mut groups: BTreeMap<_, Vec<RawFinding>> = BTreeMap::new();
        let mut faults: HashMap<_, HashSet<_>> = HashMap::new();
        for (Instance { group, cause, .. }, is_pre_existing) in &found {
            faults
                .entry((*is_pre_existing, cause.clone()))
                .or_default()
                .insert(group.clone());
        }
        for (
            Instance {
                finding,
                group,
                cause,
            },
            is_pre_existing,
        ) in found
            .into_iter()
            .filter(|(_, is_pre_existing)| !is_pre_existing || self.is_full_scan)
        {
            let group = cause
                .filter(|cause| {
                    faults[&(is_pre_existing, Some(cause.clone()))].len() >= MANY_FAULTS
                })
                .unwrap_or(group);
            let raised = self.raised(finding, is_pre_existing)?;
            // An allowance for one place must not accept the others with it.
            if raised.is_waived
                || self
                    .update
                    .config()
                    .allow
                    .iter()
                    .any(|allow| allow.accepts(&raised.finding, &raised.evidence))
            {
                outcome.raised.push(raised);
            } else {
                groups
                    .entry((is_pre_existing, raised.finding.code.clone(), group))
                    .or_default()
                    .push(raised);
            }
        }
        let first = outcome.raised.len();
        for ((.., group), all) in groups {
            outcome.raised.extend(if all.len() < alike {
                all
            } else {
                Vec::from_iter(as_one(&group, all))
            });
        }
        outcome.raised[first..]
            .sort_by_key(|raised| (raised.finding.path.clone(), raised.finding.line));
        Ok(())
    }

    pub fn emit_one(
        &self,
        outcome: &mut Outcome,
        finding: Finding,
        is_pre_existing: bool,
    ) -> Result<()> {
        self.emit_sorted(
            outcome,
            usize::MAX,
            vec![(
                Instance {
                    finding,
                    group: String::new(),
                    cause: None,
                },
                is_pre_existing,
            )],
        )
    }

    fn raised(&self, finding: Finding, is_pre_existing: bool) -> Result<RawFinding> {
        let text = finding
            .path
            .as_ref()
            .filter(|_| finding.line.is_some())
            .map(|path| self.tree.text_at(path));
        let text = text.transpose()?.flatten().unwrap_or_default();
        let start = finding
            .line
            .and_then(|line| memchr::memchr_iter(b'\n', text.as_bytes()).nth(line.checked_sub(2)?))
            .map_or(0, |at| at + 1);
        let line = text[start..].lines().next().unwrap_or_default();
        let mut raised = RawFinding::new(
            self.index,
            finding.in_commit(self.update.tip_commit().filter(|_| !is_pre_existing)),
        );
        (raised.is_pre_existing, raised.is_waived) = (
            is_pre_existing,
            line.to_ascii_lowercase().contains("steward:allow"),
        );
        raised.evidence.line = line.into();
        if is_pre_existing {
            raised.finding.help = raised
                .finding
                .help
                .replace("check --fix", "check --all --fix");
        }
        Ok(raised)
    }
}

/// The first instance, naming the others' places and carrying all their fixes.
fn as_one(group: &str, all: Vec<RawFinding>) -> Option<RawFinding> {
    let mut all = all.into_iter();
    let mut first = all.next()?;
    for RawFinding { finding, .. } in all {
        first
            .finding
            .also
            .extend(finding.path.map(|path| (path, finding.line)));
        first.finding.fixes.extend(finding.fixes);
    }
    let place = |(path, line): &(RepoPath, Option<usize>)| {
        format!(
            "{path}{}",
            line.map(|line| format!(":{line}")).unwrap_or_default()
        )
    };
    first.finding.message += &format!(
        "; likewise {}",
        text::listed(&first.finding.also.iter().map(place).collect::<Vec<_>>())
    );
    first.finding.fingerprint = text::digest([&first.finding.code, group]);
    Some(first)
}
