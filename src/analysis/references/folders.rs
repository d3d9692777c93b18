//! Turns the mentions of a folder into links to the files that may be loaded from it.

use foldhash::{HashMap, HashSet};

use super::listings::is_listing;
use super::paths::{FolderMention, FolderUse};
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::frameworks::MANIFESTS;
use crate::analysis::language::{self, Language};
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

/// Only this many of the files that name a folder are linked to each file in it.
const MAX_REFERRERS_PER_FOLDER: usize = 8;

/// These folders are named for many reasons, and the files in them name what they need.
const UNLOADED_FOLDERS: [&str; 4] = ["doc", "docs", "documentation", "src"];
/// Tools list these folders to compile or check them, which puts no module to use.
const SOURCE_FOLDERS: [&str; 2] = ["lib", "app"];

/// `FolderLinks` holds what the mentions of folders in one tree come to.
#[derive(Debug, Default)]
pub struct FolderLinks {
    pub links: Vec<Link>,
    /// For each folder that is named, this holds the files that name it.
    pub referrers: HashMap<RepoPath, Vec<FileId>>,
}

impl FolderLinks {
    /// Resolves `mentions`. `links` are all the other links of the tree.
    pub fn new(files: &FileSet<'_>, mut mentions: Vec<FolderMention>, links: &[Link]) -> Self {
        mentions.retain(|mention| !is_listing(files.path(mention.from)));

        // Code comes before pages, because it may do more with the folder.
        let is_in_page = |mention: &FolderMention| language::is_page(files.path(mention.from));
        mentions.sort_by_cached_key(|one| (one.folder, one.usage, is_in_page(one), one.from));
        mentions.dedup_by_key(|one| (one.folder, one.from));

        let named_one_by_one = folders_of_named_assets(files, links);
        let mut found = Self::default();
        for mentions in mentions.chunk_by(|a, b| a.folder == b.folder) {
            let folder = &files.folders()[mentions[0].folder];
            let contents = contents_of(files, folder, &named_one_by_one);

            for mention in mentions.iter().take(MAX_REFERRERS_PER_FOLDER) {
                let within_reach = contents.iter().filter(|&&(to, least)| {
                    mention.usage <= least && !is_left_to_reader(files, mention.from, to)
                });
                found.links.extend(within_reach.map(|&(to, _)| Link {
                    from: mention.from,
                    to,
                    kind: LinkKind::Folder,
                    offset: Some(mention.offset),
                }));
            }

            let referrers = mentions.iter().map(|mention| mention.from).collect();
            found.referrers.insert(folder.clone(), referrers);
        }
        found
    }
}

/// Returns whether the reader of JavaScript decides if `from` may load the module `to` from a folder.
///
/// It parses the calls and settings, where a search would take a route or an alias for a loader.
fn is_left_to_reader(files: &FileSet<'_>, from: FileId, to: FileId) -> bool {
    let is_javascript = |id| Language::detect(files.path(id)) == Some(Language::JavaScript);
    is_javascript(to) && (is_javascript(from) || files.path(from).lower_extension() == "json")
}

/// Returns the files that a mention of `folder` can lead to, each with the least use that does so.
fn contents_of(
    files: &FileSet<'_>,
    folder: &RepoPath,
    named_one_by_one: &HashSet<RepoPath>,
) -> Vec<(FileId, FolderUse)> {
    let name = folder.lower_name();
    if UNLOADED_FOLDERS.contains(&name.as_str()) {
        return Vec::new();
    }

    // Naming a package or a folder of source says nothing of the data that is somewhere below it.
    let sources = files
        .below(folder)
        .filter(|&id| language::is_source(files.path(id)));
    let is_package = MANIFESTS
        .iter()
        .any(|name| files.find_in(folder, name).is_some());
    let is_code_folder = is_package || sources.count() * 2 > files.below(folder).len();

    let mut contents = Vec::new();
    for id in files.below(folder) {
        let path = files.path(id);
        let parent = path.parent();

        if language::is_source(path) {
            if parent == *folder && !SOURCE_FOLDERS.contains(&name.as_str()) {
                contents.push((id, FolderUse::Loads));
            }
        } else if language::is_asset(path) && named_one_by_one.contains(&parent) {
            // Only a path that is built in this very folder may still lead to the asset.
            if parent == *folder {
                contents.push((id, FolderUse::Opens));
            }
        } else if !is_code_folder || parent == *folder {
            contents.push((id, FolderUse::Names));
        }
    }
    contents
}

/// Returns the folders in which most assets are named by their own paths.
fn folders_of_named_assets(files: &FileSet<'_>, links: &[Link]) -> HashSet<RepoPath> {
    let sure = links.iter().filter(|link| link.kind <= LinkKind::Path);
    let named: HashSet<FileId> = sure.map(|link| link.to).collect();

    let mut balances: HashMap<RepoPath, isize> = HashMap::default();
    for id in files.ids().filter(|&id| language::is_asset(files.path(id))) {
        let balance = balances.entry(files.path(id).parent()).or_default();
        *balance += if named.contains(&id) { 1 } else { -1 };
    }

    let mostly_named = balances.into_iter().filter(|(_, balance)| *balance > 0);
    mostly_named.map(|(folder, _)| folder).collect()
}
