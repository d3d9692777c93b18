//! The numbers that would make a claim true.

use anyhow::{Context, Result};
use foldhash::HashSet;
use serde_json::Value;

use super::claims::{Claim, Subject};
use crate::analysis::Memo;
use crate::analysis::conventions::{WORDS, words};
use crate::analysis::inventory::{self, Component, Inventory, Kind};
use crate::analysis::tree::Tree;
use crate::config::{Count, FILE};
use crate::fs::path::RepoPath;

pub struct Tally {
    /// People count in several ways, and any of them makes a claim right. Each way keeps its place in the list.
    pub readings: Vec<Option<usize>>,
    /// Right too, though never the correction.
    pub excuses: Vec<usize>,
    /// The folder that was counted, unless that is all of the repository.
    pub folder: Option<RepoPath>,
    pub is_declared: bool,
    /// The claim names this very count, so its wording need not be weighed.
    pub is_named: bool,
    /// It is about a folder that only its name ties to the claim.
    pub is_guess: bool,
}

impl Tally {
    fn of(readings: Vec<Option<usize>>) -> Self {
        Self {
            readings,
            excuses: Vec::new(),
            folder: None,
            is_declared: false,
            is_named: false,
            is_guess: false,
        }
    }

    pub fn bears_out(&self, claim: &Claim) -> bool {
        let mut numbers = self.readings.iter().flatten().chain(&self.excuses);
        numbers.any(|&actual| {
            actual == claim.phrase.number || (claim.phrase.is_bound && actual > claim.phrase.number)
        })
    }
}

/// A glob that finds skills, agents or commands counts them as the inventory does: without a README, a sample or a retired one.
fn matching(tree: &Tree<'_>, inventory: &Inventory, count: &Count) -> Result<usize> {
    let kind = Kind::named(&count.noun());
    let listed: HashSet<_> = inventory
        .described()
        .filter(|one| Some(one.kind) == kind)
        .map(|one| &one.path)
        .collect();
    let (files, mut counted) = (tree.files()?, HashSet::default());
    for glob in count.each_glob() {
        let found = files.iter().filter(|file| {
            !file.is_link && glob.matches(&file.path) && !inventory::is_stewards(&file.path)
        });
        let (components, others): (Vec<_>, Vec<_>) = found
            .map(|file| &file.path)
            .partition(|path| listed.contains(path));
        counted.extend(if components.is_empty() {
            others
        } else {
            components
        });
    }
    Ok(counted.len())
}

pub fn declared_total(tree: &Tree<'_>, inventory: &Inventory, count: &Count) -> Result<usize> {
    let Some(file) = &count.json else {
        return matching(tree, inventory, count);
    };
    let read = || {
        let text = tree
            .text_at(&RepoPath::new(file))?
            .context("it is missing, or over 4 MiB")?;
        let json: Value = serde_json::from_str(&text).context("it is not valid JSON")?;
        let list = count
            .list
            .iter()
            .flat_map(|keys| keys.split('.'))
            .fold(&json, |value, key| &value[key]);
        let items: Vec<_> = list
            .as_array()
            .map(|items| items.iter().collect())
            .or_else(|| Some(list.as_object()?.values().collect()))
            .context("`list` names no list in it")?;
        // A flag that is left out is false.
        let is_wanted = |item: &&Value| {
            count.filter.iter().all(|(key, wanted)| {
                item[key] == *wanted || (item[key].is_null() && *wanted == false)
            })
        };
        anyhow::Ok(items.into_iter().filter(is_wanted).count())
    };
    read().with_context(|| format!("cannot count {} in {file}, as {FILE} asks", count.name))
}

pub struct Counter<'a, 'r> {
    pub tree: &'a Tree<'r>,
    pub inventory: &'a Inventory,
    pub declared: &'a [Count],
    /// Of the declared counts, by name. Many claims ask for each.
    pub totals: &'a Memo<String, usize>,
}

impl Counter<'_, '_> {
    /// The `[[count]]` whose name has most of the claim's labels, and no other word.
    fn declaration(&self, claim: &Claim) -> Option<&Count> {
        let labels: Vec<_> = claim
            .phrase
            .labels
            .iter()
            .flat_map(|label| words(label))
            .collect();
        let fitting = self.declared.iter().filter(|count| {
            count.noun() == claim.phrase.noun
                && count.labels().iter().all(|label| labels.contains(label))
        });
        fitting.max_by_key(|count| count.labels().len())
    }

    /// None where nothing here answers to the claim.
    pub fn tally(&self, claim: &Claim) -> Result<Option<Tally>> {
        let declaration = self.declaration(claim);
        let declared = |count: &Count| {
            let total = self.totals.get(&count.name, || {
                declared_total(self.tree, self.inventory, count)
            })?;
            Ok(Some(Tally {
                is_declared: true,
                ..Tally::of(vec![Some(total)])
            }))
        };
        if let Some(count) = declaration.filter(|count| !count.labels().is_empty()) {
            return declared(count).map(|tally: Option<Tally>| {
                tally.map(|tally| Tally {
                    is_named: true,
                    ..tally
                })
            });
        } else if claim.phrase.needs_label
            || claim
                .phrase
                .labels
                .iter()
                .any(|label| WORDS.counts.paid.has(label))
        {
            return Ok(None);
        }
        let Some(kind) = Kind::named(&claim.phrase.noun) else {
            return declaration.map_or(Ok(None), declared);
        };
        let found = match &claim.subject {
            _ if kind == Kind::Plugin => Some(self.plugins(claim)),
            Subject::Plugin(name) => self.in_plugin(kind, name),
            Subject::Folder(folder) => Some(self.in_folder(kind, folder)),
            Subject::Named(name) => self.inventory.place_named(name).map(|(folder, is_plugin)| {
                let mut tally = self.in_folder(kind, &folder);
                tally
                    .excuses
                    .extend(self.everywhere(kind).readings.into_iter().flatten());
                Tally {
                    is_guess: !is_plugin,
                    ..tally
                }
            }),
            Subject::Surroundings => Some(self.around(kind, &claim.path)),
        };
        let is_all = |tally: &Tally| {
            tally.folder.as_ref().is_none_or(|folder| {
                self.inventory.within(kind, folder).len() == self.inventory.of(kind).len()
            })
        };
        match declaration {
            Some(count) if found.as_ref().is_some_and(is_all) => declared(count),
            _ => Ok(found),
        }
    }

    fn plugins(&self, claim: &Claim) -> Tally {
        let number = |is_counted: fn(&inventory::plugins::Plugin) -> bool| {
            Some(
                self.inventory
                    .plugins
                    .iter()
                    .filter(|plugin| is_counted(plugin))
                    .count(),
            )
        };
        let readings = vec![
            number(|plugin| plugin.is_in_marketplace),
            number(|_| true),
            number(|plugin| plugin.root.is_some()),
        ];
        // One plugin is the repository itself, and a count of plugins there is about others.
        Tally {
            is_guess: self.inventory.plugins.len() < 2
                || matches!(claim.subject, Subject::Named(_)),
            ..Tally::of(readings)
        }
    }

    fn everywhere(&self, kind: Kind) -> Tally {
        let all = self.inventory.of(kind);
        let number = |is_counted: &dyn Fn(&Component) -> bool| {
            all.iter().filter(|one| is_counted(one)).count()
        };
        let is_most = |part: &usize| part * 2 > all.len();
        // What is in a host's own folder is often for working on the repository, and no part of what it offers.
        let offered = Some(number(&|one| one.host_folder().is_none()))
            .filter(|part| is_most(part) || (*part > 0 && !self.inventory.plugins.is_empty()));
        let at_top = Some(
            self.inventory
                .within(kind, &RepoPath::new(kind.plural()))
                .len(),
        )
        .filter(is_most);
        let in_claude =
            Some(self.inventory.within(kind, &RepoPath::new(".claude")).len()).filter(is_most);
        let names: HashSet<_> = all.iter().map(|one| &one.name).collect();
        let with_copies = self
            .inventory
            .described()
            .filter(|one| one.kind == kind && one.host_folder().is_none())
            .count();
        Tally {
            excuses: vec![names.len(), with_copies],
            ..Tally::of(vec![Some(all.len()), offered, at_top, in_claude])
        }
    }

    fn in_folder(&self, kind: Kind, folder: &RepoPath) -> Tally {
        if folder.is_root() {
            return self.everywhere(kind);
        }
        let inside = self.inventory.within(kind, folder);
        let number = |is_counted: &dyn Fn(&Component) -> bool| {
            Some(inside.iter().filter(|one| is_counted(one)).count()).filter(|number| *number > 0)
        };
        let own = number(&|one| {
            one.plugin
                .as_ref()
                .is_none_or(|plugin| !plugin.is_below(folder))
        });
        // A bundle often has one more skill, which only introduces the others.
        let is_cover = |one: &Component| {
            one.path.parent() == *folder
                || one.stem().starts_with(&*folder.name())
                || self
                    .inventory
                    .place_named(&one.stem())
                    .is_some_and(|(place, _)| place == *folder)
        };
        let uncovered =
            number(&|one| !is_cover(one)).filter(|rest| rest + 1 == inside.len() && *rest > 3);
        // A plugin inside it may count as one, as all that it holds, or as nothing.
        let excuses = (own.unwrap_or(inside.len())..inside.len())
            .chain(uncovered)
            .collect();
        Tally {
            folder: Some(folder.clone()),
            excuses,
            ..Tally::of(vec![Some(inside.len()), own])
        }
    }

    fn in_plugin(&self, kind: Kind, name: &str) -> Option<Tally> {
        let plugin = self
            .inventory
            .plugins
            .iter()
            .find(|plugin| plugin.name == name)?;
        let mut tally = self.in_folder(kind, plugin.root.as_ref()?);
        let is_listed = |one: &&Component| {
            plugin
                .points_to
                .iter()
                .any(|(_, path)| one.path == *path || one.path.is_below(path))
        };
        let listed = Some(self.inventory.of(kind).iter().filter(is_listed).count())
            .filter(|listed| *listed > 0);
        tally.folder = tally.folder.or(listed
            .filter(|listed| *listed < self.inventory.of(kind).len())
            .map(|_| RepoPath::new(name)));
        tally.readings.insert(0, listed);
        Some(tally)
    }

    /// A page speaks of the nearest folder that has any, or else of the repository.
    fn around(&self, kind: Kind, path: &RepoPath) -> Tally {
        let is_plugin = |folder: &RepoPath| {
            self.inventory
                .plugins
                .iter()
                .any(|plugin| plugin.root.as_ref() == Some(folder))
        };
        let folders: Vec<_> = path.folders().map(RepoPath::new).collect();
        match folders
            .iter()
            .rfind(|folder| is_plugin(folder) || !self.inventory.within(kind, folder).is_empty())
        {
            Some(folder) if !folder.name().starts_with('.') => {
                let mut tally = self.in_folder(kind, folder);
                tally
                    .excuses
                    .extend(self.everywhere(kind).readings.into_iter().flatten());
                tally
            }
            _ => self.everywhere(kind),
        }
    }
}
