//! Plans an install or an uninstall for a list of hosts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tracing::info;

use super::empties::{Empties, EmptyPlace};
use super::instructions::{self, SharedFile};
use super::site::InstallSite;
use super::{attribution, commands, edited_block, plugin, settings, skill, subagents};
use crate::config::HookExtent;
use crate::fs::path::list_folder;
use crate::fs::plan::Plan;
use crate::hosts::{Attribution, Host, SHARED_INSTRUCTIONS, SettingsForm};
use crate::setup::summary::InstallSummary;

/// `HostInstallOptions` are what an install is asked for beyond the usual.
#[derive(Debug, Default)]
pub struct HostInstallOptions {
    /// These name the slash commands to add. The name `all` stands for each of them.
    pub commands: Vec<String>,
    /// This says whether to add the subagents.
    pub agents: bool,
    /// This chooses the events that call steward. With `None`, each host keeps what it has.
    pub extent: Option<HookExtent>,
    /// This says whether to keep the hosts' agents from naming themselves as co-authors.
    pub forbids_co_authors: bool,
}

impl InstallSite {
    /// Plans to install steward in `hosts`, or to refresh it there.
    pub fn install(
        &self,
        hosts: &[Host],
        options: &HostInstallOptions,
        plan: &mut Plan,
        summary: &mut InstallSummary,
    ) -> Result<()> {
        let mut edit = SiteEdit::new(self, plan, summary);
        for &host in hosts {
            edit.add_host(host, options)?;
        }
        if options.forbids_co_authors {
            attribution::describe_hosts_without_setting(hosts, edit.summary);
        }
        commands::add(self, hosts, &options.commands, edit.plan, edit.summary)?;
        if options.agents {
            subagents::add(self, hosts, edit.plan, edit.summary)?;
        } else {
            subagents::refresh(self, hosts, edit.plan)?;
        }
        edit.remember_folders();

        // What the record says cannot be seen once the other files are written, so it goes first.
        let record = edit.empties.to_file()?;
        plan.set_first(self.empties_file(), record)
    }

    /// Plans to remove steward from `hosts`. A file that another installed host reads too is kept.
    pub fn uninstall(
        &self,
        hosts: &[Host],
        plan: &mut Plan,
        summary: &mut InstallSummary,
    ) -> Result<()> {
        let mut remaining = Host::ALL.to_vec();
        remaining.retain(|host| !hosts.contains(host) && self.has_entries(*host));

        let mut edit = SiteEdit::new(self, plan, summary);
        for &host in &remaining {
            edit.visited.extend(self.locate(&self.skill_folder(host)));
            edit.visited.extend(self.locate_instructions(host));
        }
        for &host in hosts {
            edit.remove_host(host)?;
        }
        commands::remove(self, hosts, edit.plan)?;
        subagents::remove(self, hosts, edit.plan)?;
        edit.prune_folders();

        if remaining.is_empty() {
            edit.empties = Empties::default();
        }
        let record = edit.empties.to_file()?;
        plan.set(self.empties_file(), record)
    }

    fn locate_instructions(&self, host: Host) -> Option<PathBuf> {
        self.locate(&self.instruction_file(host)?)
    }

    /// Returns what `file`, once it exists, does to the host's reading of the shared instructions.
    fn effect_on_shared_file(&self, host: Host, file: &Path) -> SharedFile {
        let facts = host.facts();
        let usual_file = facts.project.instructions;
        let is_usual_file = usual_file.is_some_and(|usual| file == self.base().join(usual));

        let hides = facts.instructions.hides_shared_file && is_usual_file;
        if hides && self.has_users_text(Path::new(SHARED_INSTRUCTIONS)) {
            SharedFile::Hidden
        } else {
            SharedFile::Unaffected
        }
    }
}

/// A `SiteEdit` is an install or an uninstall that is being planned.
struct SiteEdit<'a> {
    site: &'a InstallSite,
    plan: &'a mut Plan,
    summary: &'a mut InstallSummary,
    empties: Empties,
    /// These paths need no more work. Hosts share files, by name or through links.
    visited: BTreeSet<PathBuf>,
    /// The plan held this many paths at the start.
    earlier_paths: usize,
}

impl<'a> SiteEdit<'a> {
    fn new(site: &'a InstallSite, plan: &'a mut Plan, summary: &'a mut InstallSummary) -> Self {
        Self {
            site,
            empties: Empties::load(site.empties_file()),
            visited: BTreeSet::new(),
            earlier_paths: plan.paths().count(),
            plan,
            summary,
        }
    }

    fn add_host(&mut self, host: Host, options: &HostInstallOptions) -> Result<()> {
        let site = self.site;
        info!("planning the files of {}", host.title());

        if let Some(path) = self.visit(&site.settings_file(host)) {
            site.rewrite(&path, self.plan, |source| {
                let entry_options = settings::EntryOptions {
                    scope: site.scope(),
                    extent: options.extent,
                };
                if host.facts().settings.form == SettingsForm::Plugin {
                    let file = site.display(&path);
                    return Ok(Some(plugin::add(
                        host,
                        &file,
                        source,
                        entry_options,
                        self.summary,
                    )));
                }
                let text = settings::add(host, source, entry_options, &mut self.empties)?;
                for key in settings::removed_keys(host, source.unwrap_or_default(), &text) {
                    self.summary.note(format!(
                        "{}: `{key}` is removed from steward's entries, because with it the host \
                         would not wait for steward's answer to every call",
                        site.display(&path)
                    ));
                }

                if options.forbids_co_authors
                    && let Attribution::Project(setting) = &host.facts().install.attribution
                {
                    let (text, earlier) =
                        settings::clear_attribution(host, setting, &text, &mut self.empties)?;
                    attribution::describe_setting(host, earlier, self.summary);
                    return Ok(Some(text));
                }
                Ok(Some(text))
            })?;
        }

        if let Some(file) = site.instruction_file(host)
            && let Some(path) = self.visit(&file)
        {
            let shared_file = site.effect_on_shared_file(host, &path);
            site.rewrite(&path, self.plan, |source| {
                if let Some(source) = source
                    && edited_block::must_stay(&path, &site.display(&path), source, self.summary)?
                {
                    return Ok(Some(source.to_owned()));
                }
                instructions::add(source, shared_file).map(Some)
            })?;
        }

        if let Some(folder) = self.visit(&site.skill_folder(host)) {
            skill::add(site, &folder, self.plan, self.summary)?;
        }

        self.describe_host(host);
        Ok(())
    }

    /// Returns where to write `place`, unless it is done already or must be left alone.
    fn visit(&mut self, place: &Path) -> Option<PathBuf> {
        let Some(path) = self.site.locate(place) else {
            self.summary.warn(format!(
                "{} is a link that leads out of the repository, so it was left alone",
                place.display()
            ));
            return None;
        };

        let is_first_visit = self.visited.insert(path.clone());
        is_first_visit.then_some(path)
    }

    fn describe_host(&mut self, host: Host) {
        let site = self.site;
        let mut files = vec![site.settings_file(host)];
        files.extend(site.instruction_file(host));
        files.push(site.skills_folder(host));

        let remark = if !site.is_user_wide() {
            "(commit them)"
        } else if files.iter().all(|file| file.is_relative()) {
            "in your home folder"
        } else {
            "for your user"
        };
        let files: Vec<String> = files.iter().map(|file| site.display(file)).collect();
        let files = files.join(", ");
        self.summary
            .note(format!("{}: {files} {remark}", host.name()));

        if let Some(note) = host.facts().install.note {
            self.summary.note(note);
        }
    }

    fn remove_host(&mut self, host: Host) -> Result<()> {
        let site = self.site;

        if site.has_entries(host)
            && let Some(path) = site.locate(&site.settings_file(host))
        {
            site.rewrite(&path, self.plan, |source| {
                let source = source.unwrap_or_default();
                match host.facts().settings.form {
                    SettingsForm::Json => settings::remove(host, source, &mut self.empties),
                    SettingsForm::Plugin => {
                        Ok(plugin::remove(&site.display(&path), source, self.summary))
                    }
                }
            })?;
        }

        if let Some(path) = site.locate_instructions(host)
            && path.is_file()
            && self.visited.insert(path.clone())
        {
            site.rewrite(&path, self.plan, |source| {
                let source = source.unwrap_or_default();
                if edited_block::must_stay(&path, &site.display(&path), source, self.summary)? {
                    return Ok(Some(source.to_owned()));
                }
                instructions::remove(source)
            })?;
        }

        if let Some(folder) = site.locate(&site.skill_folder(host))
            && self.visited.insert(folder.clone())
        {
            skill::remove(site, &folder, self.plan, self.summary)?;
        }
        Ok(())
    }

    /// Records which folders the install makes, and which it finds empty.
    fn remember_folders(&mut self) {
        for folder in self.planned_folders() {
            let name = self.site.display(&folder);
            if !folder.exists() {
                self.empties.remember_made(&name);
            } else if list_folder(&folder).is_empty() && !self.empties.was_made(&name) {
                self.empties.remember(EmptyPlace::Folder(&name), "");
            }
        }
    }

    /// Plans to remove the folders that end up empty, except those that the user had.
    fn prune_folders(&mut self) {
        let mut folders = self.planned_folders();
        for made in self.empties.made_folders() {
            folders.insert(self.site.base().join(made));
        }

        // In reverse order, each folder comes before its parent.
        for folder in folders.into_iter().rev() {
            let name = self.site.display(&folder);
            if self.empties.was_made(&name)
                || self.empties.take(EmptyPlace::Folder(&name)).is_none()
            {
                self.plan.prune(folder);
            }
        }
    }

    /// Returns the folders, inside the site, above each file that this edit changes.
    fn planned_folders(&self) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::new();
        for path in self.plan.paths().skip(self.earlier_paths) {
            let parents = path.ancestors().skip(1);
            let inside = parents.take_while(|folder| *folder != self.site.base());
            folders.extend(inside.map(Path::to_owned));
        }
        folders
    }
}
