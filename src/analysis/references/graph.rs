//! Collects the links between all the files of one tree.

use std::sync::Arc;

use anyhow::Result;
use foldhash::{HashMap, HashSet};

use super::context::Referrer;
use super::folders::FolderLinks;
use super::listings::is_listing;
use super::paths::{Mentions, PathFinder};
use super::spellings::{NameKey, Spellings};
use crate::analysis::file_role::is_test;
use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::imports::ImportReader;
use crate::analysis::link::{Link, LinkKind};
use crate::analysis::{conventions, language};
use crate::fs::path::RepoPath;
use crate::parallel;

/// As in git, a file is binary if it has a NUL among this many bytes at its start.
const BINARY_PROBE_BYTES: usize = 8000;

/// An SVG picture can name a file only in one of these.
const SVG_TAGS_WITH_WORDS: [&str; 4] = ["<image", "<text", "<a ", "<foreignObject"];

/// `ReferenceGraph` says which files of a tree refer to which.
pub struct ReferenceGraph<'r> {
    /// These are the files that the links join.
    pub files: FileSet<'r>,
    /// These source files do something when they are run.
    pub programs: HashSet<FileId>,
    /// These source files could not be parsed.
    pub unparsed: HashSet<FileId>,
    /// This holds every link, sorted by the file that it comes from.
    outgoing: Vec<Link>,
    /// This holds the same links, sorted by the file that they lead to.
    incoming: Vec<Link>,
    /// For each name of a file that no code imports, this holds up to two files that have it.
    spelled_in: HashMap<NameKey, Vec<FileId>>,
    /// For each folder that is named, this holds the files that name it.
    folder_referrers: HashMap<RepoPath, Vec<FileId>>,
}

impl<'r> ReferenceGraph<'r> {
    /// Reads the references of every one of `files`.
    pub fn read(files: FileSet<'r>, reader: &ImportReader) -> Result<Self> {
        tracing::debug!("reading the references of {} files", files.count());
        let imports = reader.read(&files)?;
        let mut links = imports.links;
        links.sort_unstable();

        let mut folders = Vec::new();
        let mut spelled_in: HashMap<_, Vec<_>> = HashMap::default();
        for (id, (mentions, keys)) in files.ids().zip(search_texts(&files, &links)?) {
            links.extend(mentions.links);
            folders.extend(mentions.folders);
            for key in keys {
                let spellers = spelled_in.entry(key).or_default();
                if spellers.len() < 2 {
                    spellers.push(id);
                }
            }
        }

        let folders = FolderLinks::new(&files, folders, &links);
        links.extend(folders.links);

        links.retain(|link| link.from != link.to);
        links.sort_unstable();
        links.dedup_by_key(|link| (link.from, link.to, link.kind));
        let mut incoming = links.clone();
        incoming.sort_by_key(|link| link.to);

        Ok(Self {
            files,
            programs: imports.programs.into_iter().collect(),
            unparsed: imports.unparsed.into_iter().collect(),
            outgoing: links,
            incoming,
            spelled_in,
            folder_referrers: folders.referrers,
        })
    }

    /// Returns the links that come from the file `id`, sorted by their targets.
    pub fn links_from(&self, id: FileId) -> &[Link] {
        links_with(&self.outgoing, id, |link| link.from)
    }

    /// Returns the links that lead to the file `id`, sorted by their sources.
    pub fn links_to(&self, id: FileId) -> &[Link] {
        links_with(&self.incoming, id, |link| link.to)
    }

    /// Returns the files that import or name the file `id`, but for those that only list or record it.
    pub fn referrers(&self, id: FileId) -> impl Iterator<Item = FileId> {
        let links = self.links_to(id).iter();
        let sure = links.filter(|link| link.kind <= LinkKind::Path);
        sure.map(|link| link.from).filter(|&from| {
            let path = self.files.path(from);
            let is_changelog = language::is_page(path) && conventions::is_history(path);
            !is_listing(path) && !is_changelog
        })
    }

    /// Returns the files that name `folder`.
    pub fn referrers_of_folder(&self, folder: &RepoPath) -> &[FileId] {
        self.folder_referrers.get(folder).map_or(&[], Vec::as_slice)
    }

    /// Returns whether another file has the name of the file `id` in any spelling, even by chance.
    ///
    /// This is known only for a file that no code but tests imports.
    pub fn is_spelled_elsewhere(&self, id: FileId) -> bool {
        let spellers = self.spelled_in.get(&NameKey::of_file(self.files.path(id)));
        spellers.is_some_and(|spellers| spellers.iter().any(|&speller| speller != id))
    }
}

/// Returns what each file mentions, and the names that it has. `imports` are sorted.
fn search_texts(
    files: &FileSet<'_>,
    imports: &[Link],
) -> Result<Vec<(Mentions, HashSet<NameKey>)>> {
    let ids: Vec<FileId> = files.ids().collect();
    let paths = PathFinder::new(files);
    let spellings = Spellings::new(files, &unimported(files, imports))?;

    parallel::try_map(&ids, |&id| {
        let path = files.path(id);
        let mut mentions = Mentions::default();
        let Some(text) = searchable_text(files, id)? else {
            return Ok((mentions, HashSet::default()));
        };

        let own_imports = links_with(imports, id, |link| link.from).iter();
        let exact = own_imports.filter(|link| link.kind == LinkKind::Import);
        let mut offsets: Vec<usize> = exact.filter_map(|link| link.offset).collect();
        offsets.sort_unstable();

        let from = Referrer::new(id, path, &text);
        paths.search(&from, &offsets, &mut mentions);
        let keys = spellings.search(&from, &paths, &mut mentions);
        Ok((mentions, keys))
    })
}

/// Returns the files that no code but tests imports. Only their names are worth looking for.
fn unimported(files: &FileSet<'_>, imports: &[Link]) -> Vec<FileId> {
    let mut imported = HashSet::default();
    for links in imports.chunk_by(|a, b| a.from == b.from) {
        if !is_test(files.path(links[0].from)) {
            let exact = links.iter().filter(|link| link.kind == LinkKind::Import);
            imported.extend(exact.map(|link| link.to));
        }
    }
    files.ids().filter(|id| !imported.contains(id)).collect()
}

/// Returns the links whose `end` is `id`. They must be sorted by that end.
fn links_with(links: &[Link], id: FileId, end: impl Fn(&Link) -> FileId) -> &[Link] {
    let rest = &links[links.partition_point(|link| end(link) < id)..];
    &rest[..rest.partition_point(|link| end(link) == id)]
}

/// Returns the text of the file `id`, unless it is binary or is a picture of shapes alone.
fn searchable_text(files: &FileSet<'_>, id: FileId) -> Result<Option<Arc<str>>> {
    let path = files.path(id);
    if !language::may_hold_text(path) {
        return Ok(None);
    }

    Ok(files.text(id)?.filter(|text| {
        let is_binary = text.as_bytes()[..text.len().min(BINARY_PROBE_BYTES)].contains(&0);
        let has_words = || SVG_TAGS_WITH_WORDS.iter().any(|tag| text.contains(tag));
        !is_binary && (!language::is_media(path) || has_words())
    }))
}

#[cfg(test)]
impl ReferenceGraph<'_> {
    /// Makes the graph of `files`, each of which is a path and its text.
    pub fn sample(files: &[(&str, &str)]) -> Self {
        Self::read(FileSet::sample(files), &ImportReader::default()).unwrap()
    }
}

#[cfg(test)]
mod tests {
    use super::LinkKind::{Comment, Folder, Name, Path};
    use super::*;

    /// Returns the surest link that `text`, in the file `from`, makes to the file `to`.
    fn link(from: &str, text: &str, to: &str) -> Option<LinkKind> {
        let graph = ReferenceGraph::sample(&[(from, text), (to, "")]);
        let links = graph.links_to(graph.files.id(to));
        links.first().map(|link| link.kind)
    }

    #[test]
    fn a_path_is_a_link_and_one_in_a_comment_is_a_comment() {
        let to = "ops/run.sh";

        assert_eq!(link("job", "sh ./ops/run.sh", to), Some(Path));
        assert_eq!(link("job", "sh /app/ops/run.sh", to), Some(Path));
        assert_eq!(link("job", "# ops/run.sh\nops/run.sh", to), Some(Path));
        assert_eq!(link("job", r"cd\nops/run.sh", to), Some(Path));
        assert_eq!(link("job", "# See ops/run.sh.", to), Some(Comment));
        assert_eq!(link("a.md", "# ops/run.sh", to), Some(Path));
        assert_eq!(link("job", "sh $HOME/other/run.sh", to), Some(Name));
        assert_eq!(link("job", "ops/run.sh \0", to), None);
    }

    #[test]
    fn a_name_is_found_in_every_spelling() {
        let to = "docs/Price List.md";
        for text in [
            "`docs/Price List.md`",
            "(Price%20List.md)",
            "Price\\ List.md",
        ] {
            assert_eq!(link("a.md", text, to), Some(Path), "{text}");
        }
        for text in ["[[price list]]", "price-list.html", "`priceList`"] {
            assert_eq!(link("a.md", text, to), Some(Name), "{text}");
        }

        assert_eq!(link("a.md", "art/LOGO.PNG", "art/logo.png"), Some(Name));
        assert_eq!(link("a.md", "(a\\_b.png)", "a_b.png"), Some(Path));
        assert_eq!(link("a.md", "a&amp;b.png", "a&b.png"), Some(Path));
        assert_eq!(link("a.svg", "<image href='b.png'/>", "b.png"), Some(Path));
        assert_eq!(link("a.md", "caf%C3%A9.png", "café.png"), Some(Path));
        assert_eq!(link("a.js", "icon('shut')", "art/shut@2x.png"), Some(Name));
        assert_eq!(link("a.json", "run on-start", "hooks/on-start"), Some(Path));
    }

    #[test]
    fn an_ordinary_word_is_no_link_but_is_still_a_spelling() {
        let files = [
            ("a.md", "The Feed is read."),
            ("feed.py", ""),
            ("b.py", "b"),
        ];
        let graph = ReferenceGraph::sample(&files);

        assert!(graph.links_to(graph.files.id("feed.py")).is_empty());
        assert!(graph.is_spelled_elsewhere(graph.files.id("feed.py")));
        assert!(!graph.is_spelled_elsewhere(graph.files.id("b.py")));
    }

    #[test]
    fn source_is_named_as_it_is_compiled_or_as_a_value() {
        let to = "src/jobs/send-mail.ts";

        let command = "CMD node dist/jobs/send-mail.js";
        assert_eq!(link("Dockerfile", command, to), Some(Path));
        assert_eq!(link("jobs.yml", "job: send-mail", to), Some(Name));
        assert_eq!(link("src/a.ts", "sendMail()", to), None);
        assert_eq!(link("job", "node dist/index.js", "src/a/index.ts"), None);
    }

    #[test]
    fn naming_a_folder_leads_to_its_data_and_listing_it_to_its_modules_too() {
        assert_eq!(link("a.py", "open('art/')", "art/b.png"), Some(Folder));
        assert_eq!(link("a.js", "`art/b-${n}`", "art/b-1.png"), Some(Folder));
        assert_eq!(link("a.py", "open('docs/')", "docs/b.png"), None);

        assert_eq!(link("a.py", "log('jobs')", "jobs/b.py"), None);
        assert_eq!(link("a.py", "join(home, 'jobs')", "jobs/b.py"), None);
        assert_eq!(link("a.py", "join(__file__, 'jobs')", "jobs/b.py"), None);
        assert_eq!(link("a.py", "listdir('jobs')", "jobs/b.py"), Some(Folder));
        assert_eq!(link("a.yml", "run: jobs/*.py", "jobs/b.py"), Some(Folder));
    }

    #[test]
    fn a_web_address_must_have_the_folder_too() {
        let to = "docs/art/b.png";

        assert_eq!(
            link("a.md", "https://a.invalid/x/docs/art/b.png", to),
            Some(Path)
        );
        assert_eq!(link("a.md", "https://a.invalid/art/b.png", to), Some(Name));
        assert_eq!(link("a.md", "https://a.invalid/other/b.png", to), None);
    }
}
