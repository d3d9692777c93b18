//! Compares the entries of one section of a page with the inventory.

use std::collections::{HashMap, HashSet};

use super::entries::{EntryStyle, IndexEntry};
use super::sections::{IndexSection, Signal};
use crate::analysis::conventions::{WORDS, has_phrase, slug};
use crate::analysis::inventory::{Component, Inventory, InventoryKind};
use crate::analysis::markdown::{Listing, MarkdownPage};
use crate::fs::path::RepoPath;

/// A section is an index once it names this many components, or has a title and no more to name.
const MIN_ENTRIES: usize = 2;

/// A table without a title must have entries for this share of the components.
const MIN_UNTITLED_PERCENT: usize = 75;

/// It may fall short of that share by this many entries, which matters when there are few.
const UNTITLED_SLACK: usize = 2;

/// A list is a selection if it leaves out this many components that another list on its page has.
const MIN_LEFT_OUT: usize = 3;

/// An `Index` is a section that names components, together with what is wrong with it.
pub struct Index {
    /// This is the kind of component that it lists.
    pub kind: InventoryKind,
    /// This is what makes it look like an index.
    pub signal: Signal,
    /// This is the number of the line that has its first entry.
    pub first_line: usize,
    /// These are the stems of the components that have an entry.
    pub named: HashSet<String>,
    /// It should name this many components.
    pub total: usize,
    /// These are the stems of the components that it does not mention.
    pub missing: Vec<String>,
    /// These entries name no component.
    pub unknown: Vec<UnknownEntry>,
}

/// An `UnknownEntry` is written like the entry of a component, but there is no such component.
pub struct UnknownEntry {
    /// This is the name that the entry gives.
    pub name: String,
    /// This is the number of its line.
    pub line: usize,
}

impl Index {
    /// Returns whether it leaves out several components, which one of the page's `others` has.
    pub fn is_selection_from(&self, others: &[Self]) -> bool {
        let mut of_kind = others.iter().filter(|other| other.kind == self.kind);
        self.unknown.is_empty()
            && of_kind.any(|other| {
                let listed_there = self
                    .missing
                    .iter()
                    .filter(|name| other.named.contains(*name));
                other.total == self.total && listed_there.count() >= MIN_LEFT_OUT
            })
    }

    /// Returns the one of `others` that is most likely another version of this index.
    pub fn most_alike<'o>(&self, others: &'o [Self]) -> Option<&'o Self> {
        others
            .iter()
            .filter(|other| !other.named.is_disjoint(&self.named))
            .min_by_key(|other| other.named.symmetric_difference(&self.named).count())
    }
}

/// Compares `section` of the page at `path` with `inventory`. Returns `None` if it is no index.
pub fn compare(
    inventory: &Inventory,
    path: &RepoPath,
    page: &MarkdownPage,
    section: &IndexSection,
) -> Option<Index> {
    let folder = indexed_folder(inventory, path, page, section);
    let mut expected = inventory.within(section.kind, &folder);
    if !has_enough_entries(page, section, expected.len()) {
        return None;
    }

    let mut matcher = EntryMatcher::new(page, &expected);
    for listing in section.listings(page) {
        matcher.read_listing(listing);
    }
    let first_line = page.line_number(matcher.first_entry?);
    let known = matcher.known;

    keep_those_like(&mut expected, &known, inventory);
    expected.retain(|component| !introduces(component, &folder, inventory));

    let is_tiny_and_titled = section.signal == Signal::Title && expected.len() <= MIN_ENTRIES;
    if known.len() < MIN_ENTRIES && !is_tiny_and_titled {
        return None;
    }

    let named: HashSet<String> = known.iter().map(|component| component.stem()).collect();
    Some(Index {
        kind: section.kind,
        signal: section.signal,
        first_line,
        total: expected.len(),
        missing: unmentioned(&expected, &named, page, section),
        unknown: without_other_known_names(matcher.unknown, inventory),
        named,
    })
}

/// Returns the place that a heading names, or else the nearest folder above the page that has any.
fn indexed_folder(
    inventory: &Inventory,
    path: &RepoPath,
    page: &MarkdownPage,
    section: &IndexSection,
) -> RepoPath {
    for heading in page.headings_at(section.span.start) {
        if let Some(place) = inventory.place_named(&slug(&heading.text)) {
            return place.folder.clone();
        }
    }

    let folders: Vec<RepoPath> = path.folders().map(RepoPath::new).collect();
    folders
        .into_iter()
        .rfind(|folder| !inventory.within(section.kind, folder).is_empty())
        .unwrap_or_default()
}

fn has_enough_entries(page: &MarkdownPage, section: &IndexSection, components: usize) -> bool {
    let listings = section.listings(page);
    let entries: usize = listings.map(|listing| listing.entries.len()).sum();
    if entries == 0 {
        return false;
    }

    section.signal == Signal::Title
        || entries + UNTITLED_SLACK >= components * MIN_UNTITLED_PERCENT / 100
}

/// An `EntryMatcher` sorts the entries of a section into components and unknown names.
struct EntryMatcher<'a> {
    page: &'a MarkdownPage,
    by_slug: HashMap<String, &'a Component>,
    /// This is where the first listing of components starts.
    first_entry: Option<usize>,
    known: Vec<&'a Component>,
    unknown: Vec<UnknownEntry>,
}

impl<'a> EntryMatcher<'a> {
    fn new(page: &'a MarkdownPage, components: &[&'a Component]) -> Self {
        let mut by_slug = HashMap::new();
        for &component in components {
            for slug in component.slugs() {
                by_slug.insert(slug, component);
            }
        }

        Self {
            page,
            by_slug,
            first_entry: None,
            known: Vec::new(),
            unknown: Vec::new(),
        }
    }

    fn read_listing(&mut self, listing: &Listing) {
        let spans = listing.entries.iter();
        let entries: Vec<_> = spans
            .map(|span| IndexEntry::read(self.page, span))
            .collect();

        let mut components = Vec::new();
        let mut styles = HashSet::new();
        let mut others = Vec::new();
        for entry in &entries {
            match entry.slugs.iter().find_map(|slug| self.by_slug.get(slug)) {
                Some(&component) => components.push(component),
                None => others.push(entry),
            }
            if self.by_slug.contains_key(entry.name_slug()) {
                styles.insert(&entry.style);
            }
        }

        // A listing that mostly has other entries is about something else.
        if components.is_empty() || components.len() < others.len() {
            return;
        }

        self.first_entry.get_or_insert(entries[0].start);
        self.known.extend(components);
        for entry in others {
            if self.is_written_like_component(entry, &styles) {
                self.unknown.push(UnknownEntry {
                    name: entry.name.clone(),
                    line: self.page.line_number(entry.start),
                });
            }
        }
    }

    /// Returns whether `entry` is meant as a component, given the `styles` of those that are.
    fn is_written_like_component(&self, entry: &IndexEntry, styles: &HashSet<&EntryStyle>) -> bool {
        if !styles.contains(&entry.style) || !entry.name.starts_with(char::is_alphanumeric) {
            return false;
        }

        // A link may lead to another repository, and a word such as "planned" explains the entry.
        let line = self.page.line(entry.start);
        if line.contains("](") || WORDS.indexes.absentees.is_in(line) {
            return false;
        }

        // In "Reviewer: `code-review`", the entry is a nickname, and the code has the real name.
        let first_code = line.split('`').nth(1);
        let is_nickname = entry.style.markup != "`"
            && first_code.is_some_and(|code| self.by_slug.contains_key(&slug(code)));
        !is_nickname
    }
}

/// Keeps the components that live where the `known` ones do.
///
/// An index of what a repository offers leaves out what is in a host's folder, and the other way
/// round. An index whose entries are all from one plugin is of that plugin.
fn keep_those_like(expected: &mut Vec<&Component>, known: &[&Component], inventory: &Inventory) {
    let homes: HashSet<Home<'_>> = known.iter().map(|one| Home::of(one)).collect();
    let is_of_one_plugin = homes.len() == 1 && inventory.plugins.len() > 1;

    // A top folder from which nothing is listed holds another collection.
    let top_folders: HashSet<_> = known.iter().map(|one| top_folder(one)).collect();
    expected.retain(|component| top_folders.contains(&top_folder(component)));

    expected.retain(|component| {
        let own = Home::of(component);
        if is_of_one_plugin {
            homes.contains(&own)
        } else {
            homes
                .iter()
                .any(|home| home.is_in_host_folder == own.is_in_host_folder)
        }
    });
}

/// Returns the outermost folder above `component`, apart from a skill's own.
fn top_folder(component: &Component) -> Option<&[u8]> {
    let own_folders = usize::from(component.kind == InventoryKind::Skill);
    let mut folders = component.path.folders();
    let top = folders.next()?;
    (folders.count() >= own_folders).then_some(top)
}

/// A `Home` is the part of a repository that a component lives in.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Home<'c> {
    is_in_host_folder: bool,
    plugin: Option<&'c RepoPath>,
}

impl<'c> Home<'c> {
    fn of(component: &'c Component) -> Self {
        Self {
            is_in_host_folder: component.host_folder().is_some(),
            plugin: component.plugin.as_ref(),
        }
    }
}

/// Returns true for a bundle's skill of its own name, which only introduces the others.
fn introduces(component: &Component, folder: &RepoPath, inventory: &Inventory) -> bool {
    let place = inventory.place_named(&component.stem());
    component.path.parent() == *folder || place.is_some_and(|place| place.folder == *folder)
}

/// Returns the stems of the components that have no entry, and are not in the section's prose either.
fn unmentioned(
    expected: &[&Component],
    named: &HashSet<String>,
    page: &MarkdownPage,
    section: &IndexSection,
) -> Vec<String> {
    if section.admits_gaps(page) {
        return Vec::new();
    }

    let text = slug(&page.text[section.span.clone()]);
    let mut missing = Vec::new();
    for component in expected {
        let stem = component.stem();
        let is_mentioned =
            named.contains(&stem) || component.slugs().iter().any(|name| has_phrase(&text, name));
        // A skill is also a slash command, and the page may list it among those.
        let is_listed_as_command = component.kind == InventoryKind::Skill
            && [format!("[/{stem}]"), format!("`/{stem}`")]
                .iter()
                .any(|entry| page.text.contains(entry))
            && !page.text[section.span.clone()].contains("`/");
        if !is_mentioned && !is_listed_as_command {
            missing.push(stem);
        }
    }
    missing
}

/// Drops the entries that name a plugin, a folder, or a component of another kind or place.
fn without_other_known_names(
    mut unknown: Vec<UnknownEntry>,
    inventory: &Inventory,
) -> Vec<UnknownEntry> {
    if unknown.is_empty() {
        return unknown;
    }

    let components = inventory.described().chain(&inventory.deprecated);
    let slugs: HashSet<String> = components.flat_map(Component::slugs).collect();
    unknown.retain(|entry| {
        let name = slug(&entry.name);
        !slugs.contains(&name) && inventory.place_named(&name).is_none()
    });
    unknown
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the unknown names in `list`, in a repository with the skills `a`, `b` and `c`.
    fn unknown_names(list: &str) -> Vec<String> {
        let skills = ["a", "b", "c"].map(|name| {
            let path = RepoPath::new(format!("skills/{name}/SKILL.md"));
            Component::bare(InventoryKind::Skill, name.into(), &path)
        });
        let page = MarkdownPage::parse(list.into());

        let mut matcher = EntryMatcher::new(&page, &skills.each_ref());
        matcher.read_listing(&page.listings[0]);
        matcher
            .unknown
            .into_iter()
            .map(|entry| entry.name)
            .collect()
    }

    #[test]
    fn a_name_that_is_written_like_the_components_is_unknown() {
        assert_eq!(unknown_names("- `a`\n- `b`\n- `gone`\n"), ["gone"]);
    }

    #[test]
    fn an_entry_that_differs_from_the_components_is_left_alone() {
        for last in [
            "`gone`",
            "**Other things**",
            "**gone** (planned)",
            "**gone**, from [there](https://example.invalid)",
            "**nickname**: `c`",
        ] {
            let list = format!("- **a**\n- **b**\n- {last}\n");

            assert!(unknown_names(&list).is_empty(), "{last}");
        }
    }

    #[test]
    fn a_list_that_mostly_has_other_entries_is_not_read() {
        assert!(unknown_names("- a\n- x\n- y\n").is_empty());
    }
}
