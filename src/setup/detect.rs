//! What a repository already does: how it builds, and how it words its commits.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;

use super::children;
use crate::checks::commit::subject;
use crate::config::{Format, USUAL_TYPES};
use crate::git::{Commit, Repo};
use crate::text;

const RECENT: usize = 100;
/// Folders whose projects are not the repository's product.
const SIDE_FOLDERS: [&str; 14] = [
    "docs",
    "doc",
    "examples",
    "example",
    "samples",
    "test",
    "tests",
    "fixtures",
    "templates",
    "vendor",
    "third_party",
    "node_modules",
    "fuzz",
    "archive",
];
/// `area: text`, as git, Go and the Linux kernel write.
const AREA_PATTERN: &str = r"^[\w./{}, *()-]+: \S";

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Recipes {
    node_scripts: Vec<String>,
    build: Vec<Recipe>,
}

#[derive(Deserialize)]
struct Recipe {
    family: String,
    files: Vec<String>,
    holds: Option<String>,
    #[serde(default)]
    beside: Vec<String>,
    run: String,
    #[serde(default)]
    fallback: bool,
}

pub struct FoundBuild {
    pub name: String,
    pub run: String,
    /// Empty for the root.
    pub dir: String,
    /// The file that showed it.
    pub source: String,
}

/// The builds at the root, and in the folders just below it of families that the root lacks.
pub fn builds(repo: &Repo, root: &Path) -> Result<Vec<FoundBuild>> {
    let recipes: Recipes = toml_edit::de::from_str(include_str!("../../rules/builds.toml"))?;
    let mut found = builds_in(&recipes, root, "");
    let at_root: Vec<_> = found.iter().map(|build| build.name.clone()).collect();
    let ignored = repo.ignored()?;
    for folder in children(root)
        .iter()
        .filter(|folder| folder.is_dir() && !folder.is_symlink() && !folder.join(".git").exists())
    {
        let dir = folder.file_name().unwrap_or_default().to_string_lossy();
        if !dir.starts_with(['.', '_'])
            && !SIDE_FOLDERS.contains(&&*dir.to_lowercase())
            && !ignored.iter().any(|path| path.bytes() == dir.as_bytes())
        {
            let own = builds_in(&recipes, root, &dir)
                .into_iter()
                .filter(|build| !at_root.contains(&build.name) && build.name != "make");
            found.extend(own.map(|build| FoundBuild {
                name: format!("{} in {dir}", build.name),
                ..build
            }));
        }
    }
    Ok(found)
}

fn builds_in(recipes: &Recipes, root: &Path, dir: &str) -> Vec<FoundBuild> {
    let folder = root.join(dir);
    let mut found: Vec<FoundBuild> = Vec::new();
    for recipe in &recipes.build {
        let Some((file, bytes)) = recipe
            .files
            .iter()
            .find_map(|file| Some((file, fs::read(folder.join(file)).ok()?)))
        else {
            continue;
        };
        let content = text::decode(&bytes);
        let fits = found
            .iter()
            .all(|build| build.name != recipe.family && !recipe.fallback)
            && recipe.holds.as_ref().is_none_or(|holds| {
                regex::Regex::new(holds).is_ok_and(|holds| holds.is_match(&content))
            })
            && (recipe.beside.is_empty()
                || recipe
                    .beside
                    .iter()
                    .any(|name| folder.join(name).exists() || root.join(name).exists()));
        let run = if recipe.family == "node" {
            node_command(recipes, &recipe.run, &content)
        } else {
            Some(recipe.run.clone())
        };
        if let Some(run) = run.filter(|_| fits) {
            found.push(FoundBuild {
                name: recipe.family.clone(),
                run,
                dir: dir.to_owned(),
                source: Path::new(dir).join(file).display().to_string(),
            });
        }
    }
    found
}

fn node_command(recipes: &Recipes, by_lock_file: &str, manifest: &str) -> Option<String> {
    let package: serde_json::Value = serde_json::from_str(manifest).ok()?;
    let declared = package["packageManager"]
        .as_str()
        .and_then(|named| named.split('@').next());
    let manager = declared
        .filter(|name| ["npm", "pnpm", "yarn", "bun"].contains(name))
        .unwrap_or(by_lock_file);
    let ends = |name: &&String| {
        package["scripts"][name].as_str().is_some_and(|script| {
            !script.contains("no test specified") && !script.contains("--watch")
        })
    };
    recipes
        .node_scripts
        .iter()
        .find(ends)
        .map(|script| format!("{manager} run {script}"))
}

pub struct Habits {
    /// How many commits the rest is drawn from.
    pub sample: usize,
    /// Empty where history has a form of its own, or none.
    pub formats: Vec<Format>,
    pub pattern: Option<&'static str>,
    pub has_evidence: bool,
    pub extra_types: Vec<String>,
    /// Nine subjects in ten are no longer than this.
    pub long_subject: usize,
    pub co_authored: usize,
    pub bots: BTreeSet<String>,
}

pub fn habits(repo: &Repo) -> Result<Habits> {
    let recent = repo.recent_commits(RECENT)?;
    let (by_bots, by_people): (Vec<&Commit>, Vec<&Commit>) = recent
        .iter()
        .partition(|commit| commit.author.ends_with("[bot]"));
    let subjects = |with_roots: bool| -> Vec<&str> {
        let subjects = by_people
            .iter()
            .filter(|commit| with_roots || !commit.parents.is_empty())
            .map(|commit| text::without_number(commit.subject()));
        subjects
            .filter(|subject| !subject::is_revert(subject) && !subject::is_unfinished(subject))
            .collect()
    };
    let (all, later) = (subjects(true), subjects(false));
    let mut types: BTreeMap<String, usize> = BTreeMap::new();
    all.iter()
        .filter_map(|subject| subject::conventional(subject))
        .for_each(|(kind, _)| *types.entry(kind.to_lowercase()).or_default() += 1);
    let (usual, unusual): (Vec<_>, Vec<_>) = types
        .into_iter()
        .partition(|(kind, _)| USUAL_TYPES.contains(&kind.as_str()));
    let total = |types: &[(String, usize)]| types.iter().map(|(_, uses)| uses).sum::<usize>();

    // "Initial commit" says nothing of a project's habits, so a first commit can count for a format but not against it.
    let is_common = |uses: usize| uses > 0 && uses * 5 >= later.len();
    let is_conventional = is_common(total(&usual)) && total(&usual) > total(&unusual);
    let is_bracketed = is_common(
        all.iter()
            .filter(|subject| subject::bracketed(subject).is_some())
            .count(),
    );
    let formats: Vec<_> = [
        (is_conventional, Format::Conventional),
        (is_bracketed, Format::Bracketed),
    ]
    .into_iter()
    .filter_map(|(is_used, format)| is_used.then_some(format))
    .collect();
    let area = regex::bytes::RegexBuilder::new(AREA_PATTERN)
        .unicode(false)
        .build()?;
    let uses_areas = !is_conventional
        && later.len() >= 5
        && later
            .iter()
            .filter(|subject| area.is_match(subject.as_bytes()))
            .count()
            * 2
            > later.len();
    let has_evidence = uses_areas || !formats.is_empty();
    Ok(Habits {
        sample: recent.len(),
        formats: if has_evidence {
            formats
        } else {
            Format::ALL.to_vec()
        },
        pattern: uses_areas.then_some(AREA_PATTERN),
        has_evidence,
        extra_types: unusual
            .into_iter()
            .filter(|(_, uses)| is_conventional && *uses >= 2)
            .map(|(kind, _)| kind)
            .collect(),
        long_subject: {
            let mut lengths: Vec<_> = all.iter().map(|subject| subject.chars().count()).collect();
            lengths.sort_unstable();
            lengths
                .get(lengths.len().saturating_sub(1) * 9 / 10)
                .copied()
                .unwrap_or(0)
        },
        co_authored: by_people
            .iter()
            .filter(|commit| {
                commit
                    .message
                    .to_lowercase()
                    .lines()
                    .any(|line| line.trim().starts_with("co-authored-by:"))
            })
            .count(),
        bots: by_bots.iter().map(|commit| commit.author.clone()).collect(),
    })
}
