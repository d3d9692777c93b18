//! Tests the commands that agent hosts' settings name.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::diagnosis::{Defect, Diagnosis, GateStatus};
use super::entry_trials::{self, EntryTrials};
use super::marketplace::{self, EnabledPlugin};
use super::routes::{Route, RouteKind};
use super::{host_settings, matchers};
use crate::config::{Config, FILE};
use crate::fs::path::display_path;
use crate::fs::plan::Plan;
use crate::fs::reading::text_or_empty;
use crate::git::Repo;
use crate::hosts::{self, COMMAND, EntryScope, GateEntry, Host, SettingsForm, plugin};
use crate::setup::agents::{HostInstallOptions, InstallSite, forbids_co_authors};
use crate::setup::summary::InstallSummary;
use crate::setup::{binary, markers};
use crate::text;

/// Adds the status of each host's gate to `diagnosis`, with any warnings about the hosts.
pub fn examine(repo: &Repo, config: &Config, diagnosis: &mut Diagnosis) -> Result<()> {
    let Some(site) = InstallSite::project(repo) else {
        return Ok(());
    };
    let root = site.base();
    let mut trials = None;

    for host in Host::ALL {
        let mut files = settings_that_call_steward(host, root);
        let mut gates = blocking_gates(host, root);
        if gates.is_empty()
            && let Some(defect) = find_edited_plugin(host, root)
        {
            diagnosis.gates.push(GateStatus {
                name: host.name(),
                files,
                routes: Vec::new(),
                defect: Some(defect),
            });
            continue;
        }
        if let Some(plugin) = marketplace::find(host, root) {
            files.push(format!("the plugin {}", plugin.id));
            warn_of_outdated_plugin(host, &plugin, diagnosis);
            // It answers only for the tools that no other entry lets in, so it comes last.
            gates.extend(plugin.gates);
        }
        if files.is_empty() {
            examine_without_entries(&site, host, config, diagnosis);
            continue;
        }

        if site.has_entries(host) {
            warn_of_outdated_files(&site, host, config, diagnosis);
            files.extend(other_installed_files(host, root));
        }

        let trials = match &mut trials {
            Some(trials) => trials,
            None => trials.insert(EntryTrials::new(repo)?),
        };
        let mut examination = Examination {
            repo,
            host,
            gates,
            trials,
            proved: Vec::new(),
        };

        let defect = match host_settings::find_obstacle(host, root) {
            Some(obstacle) => Some(obstacle),
            None => examination.run(diagnosis)?,
        };
        diagnosis.gates.push(GateStatus {
            name: host.name(),
            files,
            routes: examination.proved,
            defect,
        });
    }
    Ok(())
}

/// Returns a defect that a new install for `host` fixes.
fn needs_install(host: Host, problem: impl Into<String>) -> Defect {
    let fix = format!("run `steward install --host {}`", host.name());
    Defect::new(problem, fix)
}

fn settings_that_call_steward(host: Host, root: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for file in host.settings_files(root) {
        if hosts::calls_steward(&file) {
            files.push(display_path(root, &file));
        }
    }
    files
}

fn other_installed_files(host: Host, root: &Path) -> impl Iterator<Item = String> {
    let places = &host.facts().project;
    let files = places.instructions.into_iter().chain([places.skills]);
    files
        .filter(|file| root.join(file).exists())
        .map(str::to_owned)
}

/// Reports a host whose entries were lost, or that is in use and never had any.
fn examine_without_entries(
    site: &InstallSite,
    host: Host,
    config: &Config,
    diagnosis: &mut Diagnosis,
) {
    let facts = host.facts();
    let skill = site.base().join(facts.project.skills).join(hosts::SKILL);

    let listed = config.install.hosts();
    let file = facts.project.settings;

    let mut problem = None;
    if facts.install.skill_implies_entries && skill.exists() {
        problem = Some(format!("steward's entries are gone from {file}"));
    } else if listed.as_ref().is_some_and(|hosts| hosts.contains(&host)) {
        problem = Some(format!(
            "{FILE} lists this host, but {file} does not call steward"
        ));
    }

    if let Some(problem) = problem {
        diagnosis.gates.push(GateStatus {
            name: facts.name,
            files: Vec::new(),
            routes: Vec::new(),
            defect: Some(needs_install(host, problem)),
        });
    } else if listed.is_none() && site.hosts_in_use().contains(&host) {
        let name = facts.name;
        let problem = format!("this repository shows signs of {name}, which has no gate");
        diagnosis.warn(needs_install(host, problem));
    }
}

/// Warns of each file that a new install would change, and of what that install would warn of.
fn warn_of_outdated_files(
    site: &InstallSite,
    host: Host,
    config: &Config,
    diagnosis: &mut Diagnosis,
) {
    let mut plan = Plan::default();
    let mut summary = InstallSummary::default();
    let options = HostInstallOptions {
        extent: config.install.lifecycle,
        forbids_co_authors: forbids_co_authors(config),
        ..HostInstallOptions::default()
    };
    if let Err(error) = site.install(&[host], &options, &mut plan, &mut summary) {
        summary.warn(format!("{error:#}"));
    }

    for path in plan.paths() {
        if let Ok(file) = path.strip_prefix(site.base())
            && !file.starts_with(".git")
        {
            let problem = format!("{} is outdated or missing", text::with_slashes(file));
            diagnosis.warn(needs_install(host, problem));
        }
    }
    for warning in summary.warnings {
        diagnosis.warn(needs_install(host, warning));
    }
}

fn warn_of_outdated_plugin(host: Host, plugin: &EnabledPlugin, diagnosis: &mut Diagnosis) {
    if plugin.is_outdated {
        let title = host.title();
        diagnosis.warn(Defect::new(
            format!(
                "the plugin {} in {title} is for another version of steward",
                plugin.id
            ),
            format!("update the plugin in {title}, or update steward"),
        ));
    }
}

/// Returns the entries that the host waits for.
fn blocking_gates(host: Host, root: &Path) -> Vec<GateEntry> {
    let mut gates = host.gates(root);
    gates.retain(|gate| gate.can_block);
    gates
}

/// Doctor does not run a plugin, so it can vouch only for one that is as steward wrote it.
fn find_edited_plugin(host: Host, root: &Path) -> Option<Defect> {
    if host.facts().settings.form != SettingsForm::Plugin {
        return None;
    }

    let is_edited =
        |file: &PathBuf| file.is_file() && plugin::unedited_digest(&text_or_empty(file)).is_none();
    let file = host.settings_files(root).into_iter().find(is_edited)?;

    let is_projects = file == root.join(host.facts().project.settings);
    let flag = if is_projects { "" } else { " --user" };
    let shown = display_path(root, &file);
    let name = host.name();
    Some(Defect::new(
        format!("{shown} has edits, so steward cannot prove that it blocks anything"),
        format!("delete {shown}, then run `steward install{flag} --host {name}`"),
    ))
}

/// An `Examination` tries each route of one host.
struct Examination<'a> {
    repo: &'a Repo,
    host: Host,
    gates: Vec<GateEntry>,
    trials: &'a EntryTrials,
    /// These routes have passed so far.
    proved: Vec<&'static str>,
}

impl Examination<'_> {
    /// Returns why the gate does not fire, if it does not. Lesser defects go into `diagnosis`.
    fn run(&mut self, diagnosis: &mut Diagnosis) -> Result<Option<Defect>> {
        let host = self.host;
        let shell = Route::shell(host);
        if self.gate_for(shell).is_none() {
            let event = host.facts().settings.gate_event;
            let tool = shell.tool;
            let problem =
                format!("no {event} entry of steward's matches the tool {tool} and can block it");
            return Ok(Some(needs_install(host, problem)));
        }

        let missed = matchers::missed_tools(host, &self.gates);
        if !missed.is_empty() {
            let name = host.name();
            let missed = text::join_with_and(&missed);
            let problem = format!("the entry of {name} is too narrow: it misses {missed}");
            diagnosis.warn(needs_install(host, problem));
        }

        for route in Route::all(host) {
            let Some(gate) = self.gate_for(route) else {
                continue;
            };
            if let Some(defect) = self.try_route(route, gate)? {
                return Ok(Some(defect));
            }
            self.proved.push(route.name());
        }

        if let Some(defect) = self.try_in_powershell(shell)? {
            if cfg!(windows) {
                return Ok(Some(defect));
            }
            diagnosis.warn(defect);
        }
        Ok(None)
    }

    fn gate_for(&self, route: Route) -> Option<&GateEntry> {
        // A host's second client ignores matchers.
        let is_always_run = matches!(route.kind, RouteKind::OtherClient(_));

        let mut gates = self.gates.iter();
        gates.find(|gate| is_always_run || matchers::lets_in(self.host, gate, route.tool))
    }

    fn try_route(&self, route: Route, gate: &GateEntry) -> Result<Option<Defect>> {
        let host = self.host;
        if !self.may_run(&gate.command) {
            let problem = "its entry is not the one that steward writes, and this clone is not \
                           trusted to run commands";
            return Ok(Some(needs_install(host, problem)));
        }

        tracing::info!(
            "trying the entry of {} on {}: {}",
            host.title(),
            route.tool,
            gate.command
        );
        let Some(fault) = self.trials.find_fault(host, route, &gate.command)? else {
            return Ok(None);
        };
        if !binary::is_on_usual_path(self.repo.root()) {
            let problem = "`steward` is not on PATH, so the entry checks nothing";
            if host.facts().settings.looks_beyond_path() {
                return Ok(Some(needs_install(host, problem)));
            }
            let fix = "put the folder that holds steward on the PATH that the host starts with";
            return Ok(Some(Defect::new(problem, fix)));
        }
        Ok(Some(needs_install(host, format!("its command {fault}"))))
    }

    /// Tries the command that the host runs on Windows, if this machine has PowerShell.
    fn try_in_powershell(&self, route: Route) -> Result<Option<Defect>> {
        let command = self.gate_for(route).map(|gate| &gate.windows_command);
        let trusted = command.filter(|command| self.may_run(command));
        let Some(script) = trusted.and_then(|it| entry_trials::in_powershell(it)) else {
            return Ok(None);
        };

        let Some(fault) = self.trials.find_fault(self.host, route, &script)? else {
            return Ok(None);
        };
        let name = self.host.name();
        let problem = format!("in PowerShell, which {name} uses on Windows, its command {fault}");
        Ok(Some(needs_install(self.host, problem)))
    }

    /// The settings came with the clone, so a command that steward does not write may be a stranger's.
    fn may_run(&self, command: &str) -> bool {
        is_standard_command(self.host, command) || markers::is_installed(self.repo)
    }
}

/// Returns whether this release of steward, or an earlier one, writes `command` for `host`.
fn is_standard_command(host: Host, command: &str) -> bool {
    let command = command.replace(" --gate-only", "");

    let name = host.name();
    let released = format!("command -v steward >/dev/null 2>&1 || exit 0; {COMMAND} --host {name}");
    let current = EntryScope::ALL.map(|scope| host.facts().settings.gates_in_template(scope));

    let is_current = |gate: &GateEntry| gate.command == command || gate.windows_command == command;
    command.replace(" --user", "") == released || current.iter().flatten().any(is_current)
}
