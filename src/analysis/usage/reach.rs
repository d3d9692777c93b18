//! Follows the links from what runs or ships, and keeps the way by which each file is reached.

use std::collections::VecDeque;
use std::iter;

use foldhash::{HashMap, HashSet};

use super::graph::{DeadFiles, UsageGraph};
use super::hold::Hold;
use super::{own_tests, packages};
use crate::analysis::conventions;
use crate::analysis::file_role::{FileRole, Start, is_test_support};
use crate::analysis::file_set::FileId;
use crate::analysis::language;
use crate::analysis::link::{Link, LinkKind};

/// A `Way` says how a file comes to be reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// The file is a start or a test, so it needs no link.
    Loaded,
    /// The file is the README of a folder that holds this file, which is in use.
    Describes(FileId),
    /// This link leads to the file.
    Link(Link),
}

/// A `Reach` says which files of a tree are reached, how surely, and by which way.
#[derive(Debug)]
pub struct Reach {
    ways: Vec<Option<(Way, Hold)>>,
    /// These modules are in a package whose entry point steward seems not to know.
    without_entry: HashSet<FileId>,
}

impl Reach {
    /// Finds what is reached in `usage`, as if the `dead` files were removed.
    pub fn trace(usage: &UsageGraph<'_>, dead: &DeadFiles) -> Self {
        let mut tracer = Tracer::new(usage, dead);
        tracer.follow_starts();
        tracer.follow_doubtful_files();

        // Whether a test keeps a module in use depends on what else is reached, so tests come late.
        tracer.follow_tests();

        let mut without_entry = packages::modules_without_entry(usage, |id| tracer.is_reached(id));
        without_entry.retain(|id| !dead.contains(id));
        tracer.follow(without_entry.iter().copied(), Hold::Loose);

        Self {
            ways: tracer.ways,
            without_entry: without_entry.into_iter().collect(),
        }
    }

    /// Returns how the file `id` is reached and how surely, or `None` if nothing leads to it.
    pub fn way_to(&self, id: FileId) -> Option<(Way, Hold)> {
        self.ways[id.index()]
    }

    /// Returns whether the file `id` is surely in use.
    pub fn is_firm(&self, id: FileId) -> bool {
        matches!(self.way_to(id), Some((_, Hold::Firm)))
    }

    /// Returns whether nothing that may be in use leads to the file `id`.
    pub fn is_unreached(&self, id: FileId) -> bool {
        self.way_to(id).is_none()
    }

    /// Returns whether the module `id` is in a package whose entry point steward seems not to know.
    pub fn lacks_entry(&self, id: FileId) -> bool {
        self.without_entry.contains(&id)
    }

    /// Yields the file `id`, and then each file before it on its way, as far as the start.
    pub fn way_back(&self, id: FileId) -> impl Iterator<Item = FileId> {
        iter::successors(Some(id), |&id| self.previous(id))
    }

    /// Returns the file before `id` on the way to it, if it is surely in use and is no start.
    pub fn previous(&self, id: FileId) -> Option<FileId> {
        match self.way_to(id)? {
            (Way::Link(link), Hold::Firm) => Some(link.from),
            (Way::Describes(file), _) => Some(file),
            _ => None,
        }
    }
}

/// A `Tracer` holds a reach that is still being worked out.
struct Tracer<'a> {
    usage: &'a UsageGraph<'a>,
    dead: &'a DeadFiles,
    ways: Vec<Option<(Way, Hold)>>,
    /// This holds the READMEs of each folder in which nothing is known to be in use yet.
    readmes: HashMap<&'a [u8], Vec<FileId>>,
}

impl<'a> Tracer<'a> {
    fn new(usage: &'a UsageGraph<'a>, dead: &'a DeadFiles) -> Self {
        let mut readmes: HashMap<_, Vec<_>> = HashMap::default();
        for id in usage.files().ids() {
            let path = usage.path(id);
            if usage.role(id) == FileRole::Page
                && conventions::is_readme(path)
                && let Some(folder) = path.folders().last()
            {
                readmes.entry(folder).or_default().push(id);
            }
        }

        Self {
            usage,
            dead,
            ways: vec![None; usage.files().count()],
            readmes,
        }
    }

    fn follow_starts(&mut self) {
        let mut starts = self.living(|role| matches!(role, FileRole::Start(_)));

        // A manifest's word is better evidence than a name such as `index.js`.
        starts.retain(|&id| !self.is_declared_entry(id));
        for &id in &starts {
            self.mark(id, Way::Loaded, Hold::Firm);
        }
        for id in self.living(|role| role == FileRole::Test) {
            self.mark(id, Way::Loaded, Hold::Firm);
        }

        // The chain that starts at a manifest or a workflow tells more than one from a page.
        starts.sort_by_key(|&id| conventions::is_markdown(self.usage.path(id)));
        let first_page =
            starts.partition_point(|&id| !conventions::is_markdown(self.usage.path(id)));
        let (code, pages) = starts.split_at(first_page);
        self.follow(code.iter().copied(), Hold::Firm);
        self.follow(pages.iter().copied(), Hold::Firm);
    }

    /// Follows every file that is in use or may be, such as a script that someone runs by hand.
    fn follow_doubtful_files(&mut self) {
        let usage = self.usage;
        let doubtful = self.living(|role| !role.needs_reference() && role != FileRole::Test);
        let reached = usage
            .files()
            .ids()
            .filter(|&id| usage.role(id).needs_reference() && self.is_reached(id));

        let mut sources: Vec<FileId> = doubtful.into_iter().chain(reached).collect();
        sources.sort_by_key(|&id| !self.is_reached(id));
        self.follow(sources, Hold::Loose);
    }

    fn follow_tests(&mut self) {
        let usage = self.usage;
        let mut firm = Vec::new();
        let mut loose = Vec::new();

        let tests = self.living(|role| role == FileRole::Test);
        let tested = own_tests::modules_with_own_tests(usage, &tests);
        for test in tests {
            let is_for_unused_code =
                own_tests::tests_unused_code(usage, test, |id| self.is_reached(id));

            for &(link, hold) in usage.holds(test) {
                let is_product =
                    usage.role(link.to).is_code() && !is_test_support(usage.path(link.to));
                let is_script = usage.role(link.to) == FileRole::Script;
                if is_product && (is_for_unused_code || is_script || tested.contains(&link.to)) {
                    continue;
                }

                // A module that only other modules' tests import may be their helper, or be dead.
                if is_product || hold == Hold::Loose {
                    loose.push(link);
                } else {
                    firm.push(link);
                }
            }
        }

        for (links, hold) in [(firm, Hold::Firm), (loose, Hold::Loose)] {
            let mut reached = Vec::new();
            for link in links {
                if self.mark(link.to, Way::Link(link), hold) {
                    reached.push(link.to);
                }
            }

            let followed = self.follow(reached, hold);
            self.follow(followed, Hold::Loose);
        }
    }

    /// Marks all that `sources` lead to by links of at least `least`. Returns the files followed.
    fn follow(&mut self, sources: impl IntoIterator<Item = FileId>, least: Hold) -> Vec<FileId> {
        let usage = self.usage;
        let mut pending: VecDeque<FileId> = sources.into_iter().collect();
        let mut followed = Vec::new();

        while let Some(from) = pending.pop_front() {
            followed.push(from);
            for &(link, hold) in usage.holds(from) {
                if hold >= least && self.mark(link.to, Way::Link(link), least) {
                    pending.push_back(link.to);
                }
            }

            // A `.gitignore` is found in dead folders too.
            if least == Hold::Firm && usage.role(from) != FileRole::Start(Start::DotFile) {
                pending.extend(self.mark_readmes_above(from));
            }
        }
        followed
    }

    /// Marks the README of each folder that holds the file `id`, since a forge shows it there.
    fn mark_readmes_above(&mut self, id: FileId) -> Vec<FileId> {
        let usage = self.usage;
        let mut marked = Vec::new();

        for folder in usage.path(id).folders() {
            for readme in self.readmes.remove(folder).unwrap_or_default() {
                if self.mark(readme, Way::Describes(id), Hold::Firm) {
                    marked.push(readme);
                }
            }
        }
        marked
    }

    /// Records `way`, unless the file is dead or is reached as surely already. Returns whether it did.
    fn mark(&mut self, id: FileId, way: Way, hold: Hold) -> bool {
        let known = &mut self.ways[id.index()];
        if self.dead.contains(&id) || known.is_some_and(|(_, known)| known >= hold) {
            return false;
        }
        *known = Some((way, hold));
        true
    }

    fn is_declared_entry(&self, id: FileId) -> bool {
        let usage = self.usage;
        let is_manifest = |from: FileId| {
            let is_start = matches!(usage.role(from), FileRole::Start(_));
            is_start && !self.dead.contains(&from) && !language::is_source(usage.path(from))
        };

        let mut links = usage.holds_on(id).map(|(link, _)| link);
        language::is_source(usage.path(id))
            && links.any(|link| link.kind == LinkKind::Entry && is_manifest(link.from))
    }

    fn is_reached(&self, id: FileId) -> bool {
        self.ways[id.index()].is_some()
    }

    /// Returns the files that are not dead, and whose role `is_wanted`.
    fn living(&self, is_wanted: impl Fn(FileRole) -> bool) -> Vec<FileId> {
        let ids = self.usage.files().ids();
        ids.filter(|id| is_wanted(self.usage.role(*id)) && !self.dead.contains(id))
            .collect()
    }
}
