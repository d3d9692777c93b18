//! The deadwood step classes the files of a tree, and can archive the suspects among them.

use anyhow::{Result, bail, ensure};
use foldhash::HashSet;

use super::records::{
    ARCHIVE, ArchiveEntry, Event, ForestryState, NameList, NewEntry, Records, SuspectIndex,
    storable,
};
use super::revival::REFERENCED_AGAIN;
use super::set_aside;
use crate::analysis::Analysis;
use crate::analysis::file_set::FileId;
use crate::analysis::history::History;
use crate::analysis::language;
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, ChangeUsage, UsageComponent, UsageGraph};
use crate::config::Class;
use crate::fs::path::RepoPath;
use crate::text::join_with_and;

/// `DeadwoodScan` holds the classed files of one tree. It has no `Debug`, because the usage graph
/// has none.
pub struct DeadwoodScan<'a> {
    usage: UsageGraph<'a>,
    /// These are the components, sorted by path.
    pub components: Vec<UsageComponent>,
}

/// `ArchiveRequest` holds what a user asks to have archived. It holds unredacted words, so it has
/// no `Debug`.
pub struct ArchiveRequest<'a> {
    /// These are the paths to archive, whatever their class. With none, the scan's suspects are
    /// archived.
    pub paths: &'a [String],
    /// Any one of these revives a suspect.
    pub conditions: &'a [String],
}

impl ArchiveRequest<'_> {
    fn conditions_line(&self) -> String {
        if self.conditions.is_empty() {
            return REFERENCED_AGAIN.to_owned();
        }
        self.conditions.join("; ")
    }

    /// Returns whether leaving an existing `entry` as it is would ignore what the user asked for.
    fn conflicts_with(&self, entry: &ArchiveEntry) -> bool {
        if self.paths.is_empty() {
            return false;
        }
        let has_other_conditions =
            !self.conditions.is_empty() && entry.conditions != storable(&self.conditions_line());
        entry.is_retired || has_other_conditions
    }
}

impl<'a> DeadwoodScan<'a> {
    /// Classes every file of the tip's tree.
    pub fn of_tree(analysis: &Analysis<'a>, tip: &Tip<'a>) -> Result<Self> {
        let usage = UsageGraph::read(analysis, &tip.tree, &tip.update.config().forest)?;
        let history = History::read(&tip.tree, &tip.heads())?;
        let set_aside = set_aside::read(&tip.tree)?;
        let components = usage::full_scan(analysis, &tip.tree, &usage, &history, &set_aside)?;
        Ok(Self { usage, components })
    }

    /// Classes only the files that the tip's change orphans or misplaces.
    pub fn of_change(analysis: &Analysis<'a>, tip: &Tip<'a>) -> Result<Self> {
        let change = ChangeUsage::read(analysis, tip)?;
        let components = if tip.is_unchanged() {
            Vec::new()
        } else {
            usage::orphaned(&change)
        };
        Ok(Self {
            usage: change.after,
            components,
        })
    }

    /// Returns the component at the `typed` path, and each step of the chain that reaches it.
    pub fn explain(&self, typed: &str) -> Result<(&UsageComponent, Vec<String>)> {
        let path = RepoPath::new(typed).normalised().unwrap_or_default();
        let component = self.components.iter().find(|one| one.path == path);
        let (Some(component), Some(id)) = (component, self.usage.files().find(&path)) else {
            bail!("there is no file {typed}; give a file's path from the repository's root");
        };
        Ok((component, usage::explain_chain(&self.usage, id)?))
    }

    /// Returns the files whose references are not known, because they could not be read or parsed.
    pub fn unread(&self) -> Vec<&RepoPath> {
        let references = &self.usage.references;
        let is_unread = |&id: &FileId| {
            let is_lost =
                language::may_hold_text(self.usage.path(id)) && references.files.is_lost(id);
            is_lost || references.unparsed.contains(&id)
        };
        let unread = references.files.ids().filter(is_unread);
        unread.map(|id| self.usage.path(id)).collect()
    }

    /// Records the scan as a deadwood pass, and proposes its deadwood for removal.
    pub fn record_pass(&self, records: &mut Records<'_>) -> Result<()> {
        let dead = usage::outermost(&self.components, Class::Deadwood);
        let proposed = dead
            .iter()
            .map(|one| one.path.text().into_owned())
            .collect();
        records.record(&Event::Pass { proposed })
    }

    /// Returns whether the scan found a suspect, or deadwood, that is neither archived nor retired.
    pub fn has_anything_to_clear(&self, records: &Records<'_>) -> bool {
        let entries = records.archive().entries();
        let mut names = records.state().suspects();
        names.extend(records.state().names(NameList::Retired));
        names.extend(
            entries
                .iter()
                .flat_map(ArchiveEntry::paths)
                .map(str::to_owned),
        );

        let paths = names.iter().filter_map(|it| RepoPath::new(it).normalised());
        let dealt_with: HashSet<RepoPath> = paths.collect();
        let is_dealt_with = |path: &RepoPath| {
            let mut folders = path.folders().map(RepoPath::new);
            dealt_with.contains(path) || folders.any(|folder| dealt_with.contains(&folder))
        };

        self.components
            .iter()
            .any(|one| one.class >= Class::Suspect && !one.is_folder() && !is_dealt_with(&one.path))
    }

    /// Lists each requested path as a suspect in the state, and gives it an entry in the archive.
    pub fn archive(&self, request: &ArchiveRequest<'_>, records: &mut Records<'_>) -> Result<()> {
        let names = self.names_to_archive(request, records.state())?;
        let known = records.archive().entries();
        let index = SuspectIndex::new(&known, &records.state().suspects());

        let mut entries = Vec::new();
        let mut relisted = Vec::new();
        for name in names {
            let name = storable(&name);
            let Some(entry) = index.entry_for(&name) else {
                entries.push(self.new_entry(&name, request));
                continue;
            };

            ensure!(
                !request.conflicts_with(entry),
                "{name} has an entry in {ARCHIVE} already, so nothing was changed; edit it there"
            );
            if entry.is_retired || index.is_suspect(entry) {
                tracing::info!("{name} is not archived again, because it has an entry");
            } else {
                relisted.push(name);
            }
        }

        if !entries.is_empty() {
            records.require_archive()?;
            records.record_clearing()?;
        } else if relisted.is_empty() {
            return Ok(());
        }
        records.record(&Event::Archive { entries, relisted })
    }

    fn names_to_archive(
        &self,
        request: &ArchiveRequest<'_>,
        state: &ForestryState,
    ) -> Result<Vec<String>> {
        if request.paths.is_empty() {
            let suspects = usage::outermost(&self.components, Class::Suspect);
            return Ok(suspects.iter().map(|one| one.path.to_string()).collect());
        }
        request
            .paths
            .iter()
            .map(|typed| self.name_in_records(typed, state))
            .collect()
    }

    /// Returns the name under which the records list a typed path. A folder's ends with `/`.
    fn name_in_records(&self, typed: &str, state: &ForestryState) -> Result<String> {
        let path = RepoPath::new(typed).normalised().unwrap_or_default();
        let files = self.usage.files();
        let is_folder = !path.is_root() && files.has_folder(&path);

        // A suspect whose files are gone may still lack its entry.
        let is_known = is_folder
            || files.find(&path).is_some()
            || state.suspects().iter().any(|name| name == typed);
        ensure!(
            is_known,
            "there is no {typed} to archive; give a path from the repository's root"
        );

        if is_folder || typed.ends_with('/') {
            return Ok(format!("{path}/"));
        }
        Ok(path.to_string())
    }

    fn new_entry(&self, name: &str, request: &ArchiveRequest<'_>) -> NewEntry {
        let path = RepoPath::new(name);
        let usage = &self.usage;
        let file = usage.files().find(&path).into_iter();
        let connected = file.flat_map(|id| [usage.users(id), usage.used_by(id)].concat());
        let connected: Vec<String> = connected.map(|id| usage.path(id).to_string()).collect();
        let connected_to = if connected.is_empty() {
            "nothing that is still here".to_owned()
        } else {
            join_with_and(&connected)
        };

        let evidence = match self.components.iter().find(|one| one.path == path) {
            Some(component) => component.evidence_line(),
            None => "archived on request".to_owned(),
        };
        NewEntry {
            name: name.to_owned(),
            connected_to,
            evidence,
            conditions: request.conditions_line(),
        }
    }
}
