//! The signs, other than a lack of references, that a file has had its day.

use aho_corasick::AhoCorasick;
use anyhow::Result;
use foldhash::{HashMap, HashSet};

use crate::analysis::conventions::{self, WORDS, words};
use crate::analysis::file_role;
use crate::analysis::history::History;
use crate::analysis::references::{self, Graph, Language};
use crate::analysis::tree::Tree;
use crate::fs::path::RepoPath;
use crate::git::{Blob, Ignores, Oid};
use crate::parallel;

/// A larger version is a bundle or data, and reading each of them would take most of the time.
const LARGEST_VERSION: usize = 256 * 1024;

/// Plans and to-do lists mention a file and drop it again as work goes by, which says nothing of its use.
pub fn is_passing_note(path: &RepoPath) -> bool {
    conventions::is_markdown(path) && conventions::is_record(path)
}

/// These are long, change often, and name only other projects' files.
fn is_lock_file(path: &RepoPath) -> bool {
    let name = path.lower_name();
    name == "go.sum"
        || [".lock", "-lock.json", "-lock.yaml"]
            .iter()
            .any(|end| name.ends_with(end))
}

/// Those of `paths` that the tree's own `.gitignore` files exclude.
pub fn ignored<'p>(
    tree: &Tree<'_>,
    paths: impl Iterator<Item = &'p RepoPath>,
) -> Result<HashSet<&'p RepoPath>> {
    let (mut ignores, mut ignored) = (Ignores::of(tree.repo(), tree.id), HashSet::default());
    for path in paths {
        ignored.extend(ignores.excluding(path)?.map(|_| path));
    }
    Ok(ignored)
}

/// For each of `orphans`, the commit that removed the last reference to it, and the file that had that reference.
pub fn last_references(
    tree: &Tree<'_>,
    graph: &Graph,
    history: &History,
    orphans: &[&RepoPath],
) -> Result<HashMap<RepoPath, (Oid, RepoPath)>> {
    let wanted: HashSet<_> = orphans.iter().copied().collect();
    let stem = |path: &&RepoPath| match Language::of(path) {
        Some(Language::Go) => path.parent().name().into_owned(),
        Some(_) => path.name().split('.').next().unwrap_or_default().to_owned(),
        None => path.name().into_owned(),
    };
    let names = AhoCorasick::new(orphans.iter().map(stem).filter(|name| !name.is_empty()))?;
    let is_witness = |path: &RepoPath| {
        references::is_witness(path)
            && !Language::is_media(path)
            && !is_passing_note(path)
            && !is_lock_file(path)
    };
    // A reference that went before the file's last edit says nothing.
    let reach = orphans
        .iter()
        .map(|path| history.age(path).commits + 1)
        .max()
        .unwrap_or(0);
    let versions = history
        .steps
        .iter()
        .take(reach)
        .enumerate()
        .flat_map(|(age, step)| {
            step.replaced
                .iter()
                .map(move |(path, blob)| (path, age, *blob))
        });
    // The versions of one path are stored as differences from each other, so reading them together is faster.
    let mut versions: Vec<_> = versions.filter(|(path, ..)| is_witness(path)).collect();
    versions.sort_unstable();
    tree.repo()
        .prefetch(versions.iter().map(|&(.., blob)| blob));
    let found = parallel::map(&versions, |&(path, _, blob)| {
        // An old version only adds evidence, so one that this clone lacks is done without.
        let Some(Ok(Blob::Whole(bytes))) =
            tree.repo().has(blob).then(|| tree.repo().open_blob(blob))
        else {
            return Vec::new();
        };
        if bytes.len() > LARGEST_VERSION {
            return Vec::new();
        }
        let text = crate::text::decode(&bytes);
        let mut lines: Vec<_> = names
            .find_iter(&*text)
            .map(|found| crate::text::line_around(&text, found.start()))
            .take(200)
            .collect();
        lines.dedup();
        graph
            .index
            .targets(path, &lines.join("\n"))
            .into_iter()
            .filter(|target| wanted.contains(target))
            .collect()
    });
    let mut latest: Vec<_> = versions
        .iter()
        .zip(found)
        .flat_map(|((path, age, _), targets)| {
            targets.into_iter().map(move |target| (*age, target, *path))
        })
        .collect();
    latest.sort_unstable();
    // A file that named itself, or that is an orphan too, kept nothing in use.
    let latest = latest
        .into_iter()
        .rev()
        .filter(|(_, target, from)| target.name() != from.name() && !wanted.contains(from));
    Ok(latest
        .map(|(age, target, from)| (target, (history.steps[age].commit, from.clone())))
        .collect())
}

/// For each file that has one, the file beside it whose name is its own without the worn word, or with a later version.
pub fn successors(paths: &[RepoPath]) -> HashMap<&RepoPath, &RepoPath> {
    let version = |word: &str| word.strip_prefix('v')?.parse::<u32>().ok();
    let mut families: HashMap<_, Vec<_>> = HashMap::default();
    for path in paths {
        let name: Vec<_> = words(&path.name()).collect();
        let own = name.iter().find_map(|word| version(word)).unwrap_or(1);
        let rank = if file_role::worn_word(path).is_some() {
            0
        } else {
            own
        };
        let plain: Vec<_> = name
            .into_iter()
            .filter(|word| !WORDS.forestry.worn.has(word) && version(word).is_none())
            .collect();
        families
            .entry((path.parent(), plain))
            .or_default()
            .push((rank, path));
    }
    let mut successors = HashMap::default();
    for family in families.values() {
        let Some(&(latest, successor)) = family.iter().max() else {
            continue;
        };
        successors.extend(
            family
                .iter()
                .filter(|(rank, _)| *rank < latest)
                .map(|&(_, path)| (path, successor)),
        );
    }
    successors
}
