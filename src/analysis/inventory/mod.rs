//! A repository's skills, agents, commands, rules, hooks and plugins.

mod component;
pub mod places;
pub mod plugins;

use std::collections::{HashMap, HashSet};

use anyhow::Result;

pub use component::{Component, Kind};
use places::{Confidence, Places};
use plugins::Plugin;

use super::rules::RuleSet;
use super::tree::{File, Tree};
use super::{Memo, conventions, hooks, past};
use crate::fs::path::RepoPath;
use crate::git::Oid;
use crate::hosts;
use crate::parallel;

/// How many namesakes one is compared with, besides those of the same description.
const MOST_COMPARED: usize = 100;

/// The trees of one run have mostly the same files.
pub type Parsed = Memo<(RepoPath, Oid, Confidence), Option<Component>>;

pub struct Inventory {
    /// What counts, by kind and then by path.
    live: Vec<Component>,
    /// Further copies of those that count.
    pub mirrors: Vec<Component>,
    pub deprecated: Vec<Component>,
    /// How many `SKILL.md` files were taken for samples or pages.
    pub samples: usize,
    pub plugins: Vec<Plugin>,
    paths: HashSet<RepoPath>,
    /// None for a name that several places have.
    places: HashMap<String, Option<(RepoPath, bool)>>,
}

impl Inventory {
    pub fn read(tree: &Tree<'_>, rule_set: &RuleSet<'_>, parsed: &Parsed) -> Result<Self> {
        let files = tree.files()?;
        let plugins = plugins::find(tree, &files)?;
        let places = Places::new(&files, &plugins);
        let placed = files
            .iter()
            .filter_map(|file| Some((file, places.kind_of(&file.path)?)));
        let placed: Vec<_> = placed
            .filter(|(file, _)| !is_stewards(&file.path))
            .collect();
        let read = parallel::try_map(&placed, |(file, (kind, confidence))| {
            // A link counts only where it makes a component of a file that would be none.
            let stored = if file.is_link {
                tree.file(&file.path)?
            } else {
                Some((*file).clone())
            };
            let Some(stored) =
                stored.filter(|stored| !file.is_link || places.kind_of(&stored.path).is_none())
            else {
                return Ok(None);
            };
            let confidence = if file.is_link {
                Confidence::IfNamed
            } else {
                *confidence
            };
            let parse = || {
                let text = tree
                    .text(stored.blob)?
                    .map_or_else(|| tree.opening(stored.blob), Ok)?;
                Ok(Component::read(*kind, confidence, &file.path, text)
                    .filter(|one| one.kind == Kind::Skill || !one.text.contains(hosts::STAMP)))
            };
            let component = parsed.get(&(file.path.clone(), stored.blob, confidence), parse)?;
            Ok(component.map(|component| Component {
                plugin: places.plugin_of(&file.path),
                ..component
            }))
        })?;
        let (deprecated, found): (Vec<_>, Vec<_>) = read
            .into_iter()
            .flatten()
            .partition(|found| found.is_deprecated);
        let (mut live, mirrors) = without_mirrors(found);

        // A plugin's own folder may have a SKILL.md, and still has pages about the plugin.
        let extent = |one: &Component| {
            Some(one.path.parent())
                .filter(|folder| {
                    places::is_skill_file(&one.path) && one.plugin.as_ref() != Some(folder)
                })
                .unwrap_or(one.path.clone())
        };
        let paths = live
            .iter()
            .chain(&mirrors)
            .chain(&deprecated)
            .map(extent)
            .collect();
        let named = named_places(&live, &plugins);

        let rules = rule_set.all(files.iter().map(|file| &file.path))?;
        let rules = rules
            .iter()
            .filter(|rule| rule.is_loaded && rule.copy_of.is_none() && !rule.is_private);
        let rules = rules.filter(|rule| !conventions::holds_samples(&rule.base));
        live.extend(rules.map(|rule| Component::bare(Kind::Rule, rule.name.clone(), &rule.path)));
        for file in files.iter().filter(|file| {
            hooks::home_of(&file.path).is_some_and(|home| !conventions::holds_samples(&home))
        }) {
            let own = hooks::read(&tree.text(file.blob)?.unwrap_or_default());
            let own = own.into_iter().filter(|hook| {
                !hook.command.contains(hosts::COMMAND) && hook.event != "statusLine"
            });
            live.extend(own.map(|hook| Component {
                description: hook.command,
                ..Component::bare(Kind::Hook, hook.event, &file.path)
            }));
        }
        live.extend(
            plugins
                .iter()
                .map(|plugin| Component::bare(Kind::Plugin, plugin.name.clone(), &plugin.manifest)),
        );
        live.sort_by(|a, b| (a.kind, &a.path).cmp(&(b.kind, &b.path)));
        let is_sample = |file: &&File| {
            !file.is_link && file.path.ends_with("skill.md") && places.kind_of(&file.path).is_none()
        };
        let samples = files.iter().filter(is_sample).count();
        Ok(Self {
            live,
            mirrors,
            deprecated,
            samples,
            plugins,
            paths,
            places: named,
        })
    }

    pub fn of(&self, kind: Kind) -> &[Component] {
        let (start, end) = (
            self.live.partition_point(|one| one.kind < kind),
            self.live.partition_point(|one| one.kind <= kind),
        );
        &self.live[start..end]
    }

    /// Whether it has nothing that docs would count. Most repositories have a rule or a hook at most.
    pub fn is_empty(&self) -> bool {
        self.described().next().is_none()
            && self.plugins.is_empty()
            && self.of(Kind::Rule).is_empty()
    }

    pub fn is_component(&self, path: &RepoPath) -> bool {
        self.paths.contains(path)
            || (places::is_skill_file(path) && self.paths.contains(&path.parent()))
    }

    /// Whether `path` is a component's file, or is in a skill's folder.
    pub fn is_part_of_component(&self, path: &RepoPath) -> bool {
        self.paths.contains(path)
            || path
                .folders()
                .any(|folder| self.paths.contains(&RepoPath::new(folder)))
    }

    /// The one plugin, or else the one folder of skills or agents, that has this slug; and whether it is a plugin.
    pub fn place_named(&self, name: &str) -> Option<(RepoPath, bool)> {
        self.places.get(name).cloned().flatten()
    }

    /// The skills, agents and commands, with their mirrors.
    pub fn described(&self) -> impl Iterator<Item = &Component> {
        self.live
            .iter()
            .filter(|one| one.kind <= Kind::Command)
            .chain(&self.mirrors)
    }

    /// Those of `kind` in `folder`, each once, though it may be a mirror of one elsewhere.
    pub fn within(&self, kind: Kind, folder: &RepoPath) -> Vec<&Component> {
        let is_inside = |one: &&Component| one.kind == kind && one.path.is_below(folder);
        let mut inside: Vec<_> = self.of(kind).iter().filter(is_inside).collect();
        let mut names: HashSet<_> = inside.iter().map(|one| &one.name).collect();
        inside.extend(
            self.mirrors
                .iter()
                .filter(is_inside)
                .filter(|mirror| !folder.is_root() && names.insert(&mirror.name)),
        );
        inside
    }
}

fn named_places(
    live: &[Component],
    plugins: &[Plugin],
) -> HashMap<String, Option<(RepoPath, bool)>> {
    let mut places = HashMap::new();
    let home = |one: &Component| {
        if one.kind == Kind::Skill {
            one.path.parent().parent()
        } else {
            one.path.parent()
        }
    };
    let groups = live
        .iter()
        .filter(|one| one.host_folder().is_none())
        .map(home)
        .filter(|folder| Kind::named(&folder.name()).is_none() && !folder.is_root());
    for folder in groups.collect::<HashSet<_>>() {
        places
            .entry(conventions::slug(&folder.name()))
            .and_modify(|place| *place = None)
            .or_insert(Some((folder, false)));
    }
    for (plugin, root) in plugins
        .iter()
        .filter_map(|plugin| Some((plugin, plugin.root.as_ref().filter(|root| !root.is_root())?)))
    {
        places.extend(
            [&plugin.name, &*root.name()]
                .map(|name| (conventions::slug(name), Some((root.clone(), true)))),
        );
    }
    places
}

pub fn is_stewards(path: &RepoPath) -> bool {
    path.folders()
        .any(|folder| folder.ends_with(hosts::SKILL.as_bytes()))
}

/// A copy for another host or bundle is often adapted a little, so being alike is enough.
fn without_mirrors(mut found: Vec<Component>) -> (Vec<Component>, Vec<Component>) {
    found.sort_by_cached_key(|one| {
        (
            conventions::is_edition(&one.path),
            one.host_folder().map(|host| host != ".claude"),
            one.path.folders().count(),
        )
    });
    let (mut originals, mut mirrors): (Vec<Component>, _) = (Vec::new(), Vec::new());
    let mut by_stem: HashMap<(Kind, String), Vec<usize>> = HashMap::new();
    let mut by_description: HashMap<_, Vec<usize>> = HashMap::new();
    for one in found {
        let twins = by_description
            .entry((one.kind, one.stem(), one.description.clone()))
            .or_default();
        let namesakes = by_stem.entry((one.kind, one.stem())).or_default();
        let is_original = |&index: &usize| {
            let other = &originals[index];
            let is_for_another_host = one.host_folder() != other.host_folder();
            let is_in_another_tree = one.path.folders().next() != other.path.folders().next();
            let is_alike = || {
                (!one.description.is_empty() && one.description == other.description)
                    || one.path.lower_extension() != other.path.lower_extension()
                    || past::likeness(&one.text, &other.text) > 0.6
            };
            let is_in_sibling_plugin = one.namespace().0.is_some() && other.namespace().0.is_some();
            (one.text == other.text && (one.kind == Kind::Skill || !is_in_sibling_plugin))
                || conventions::is_edition(&one.path)
                || ((is_for_another_host || (is_in_another_tree && !is_in_sibling_plugin))
                    && is_alike())
        };
        if twins
            .iter()
            .take(MOST_COMPARED)
            .chain(namesakes.iter().take(MOST_COMPARED))
            .any(is_original)
        {
            mirrors.push(one);
        } else {
            twins.push(originals.len());
            namesakes.push(originals.len());
            originals.push(one);
        }
    }
    (originals, mirrors)
}
