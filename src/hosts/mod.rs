//! This module describes the agent hosts that steward knows, such as Claude Code and Codex.
//!
//! Each host has one file that fills in one [`HostFacts`]. No field has a default, so a host that
//! leaves something out does not compile. The rest of steward asks the facts, and never tests which
//! host it is dealing with.
//!
//! To add a host, write its file, its hook entries in `templates/hosts`, and its line in the
//! `hosts!` list below.

// A host that is missing from `hosts!` is dead code, so forgetting it fails the build. So does a
// fact that nothing reads.
#![deny(dead_code)]

mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod kiro;
mod opencode;

mod components;
mod facts;
mod lookup;
mod marketplace;
mod marks;
mod payload;
pub mod plugin;
mod reading;
mod reply;
mod rules;
mod settings;

use std::path::{self, Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, iter, ptr};

use anyhow::{Result, bail};
use serde_json::{Value, json};

pub use components::{AgentLoading, Collection, ComponentKind, SkillLoading, YamlReader};
pub use facts::{
    Attribution, AttributionSetting, HostFacts, Places, SHARED_FOLDER, SHARED_INSTRUCTIONS,
    UNSUPPORTED_HOST_FOLDERS,
};
pub use lookup::EntryScope;
pub use marketplace::{PLUGIN_NAME, PluginFacts, PluginSwitch};
pub use marks::{BLOCK_END, BLOCK_START, COMMAND, SKILL, STAMP, calls_steward, without_block};
pub use payload::{EventKind, PayloadFields, ShellKind, ToolKind};
pub use reading::{
    CutOff, HookGrammar, PermissionGrammar, PermissionList, ServerList, SettingsFile, SettingsPart,
    Syntax, TypedKey,
};
pub use reply::{DenialSign, Reply, ReplyFormat};
pub use rules::{GlobDialect, GlobSyntax, RuleActivation, RuleFacts, RuleScope};
pub use settings::{
    GateEntry, HookFiles, HookSwitch, SettingsForm, SwitchKind, is_stewards_command,
    prevents_waiting,
};

use crate::text;

/// Defines [`Host`] from a list of variants, each with its facts.
macro_rules! hosts {
    ($($variant:ident => $facts:path,)+) => {
        /// A `Host` is a program that runs a coding agent and calls steward's hook.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Host {
            $($variant,)+
        }

        impl Host {
            /// This lists every host, in the order in which steward shows them.
            pub const ALL: [Self; [$(stringify!($variant)),+].len()] = [$(Self::$variant),+];

            /// Returns all that steward knows about the host.
            pub fn facts(self) -> &'static HostFacts {
                match self {
                    $(Self::$variant => &$facts,)+
                }
            }
        }
    };
}

hosts! {
    Claude => claude::FACTS,
    Codex => codex::FACTS,
    Gemini => gemini::FACTS,
    Copilot => copilot::FACTS,
    Cursor => cursor::FACTS,
    Kiro => kiro::FACTS,
    OpenCode => opencode::FACTS,
}

impl Host {
    /// The primary host is the one that steward prefers when it must pick one: starter rules go in
    /// its folder, its copy of a skill is the original, and an unrecognised payload is taken as its.
    pub const PRIMARY: Self = Self::Claude;

    /// Returns the host that is called `name`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|host| host.name().eq_ignore_ascii_case(name.trim()))
    }

    /// Returns the hosts of a `--host` list, which may also say `all` or `none`.
    pub fn all_named(list: &[String]) -> Result<Vec<Self>> {
        let mut hosts = Vec::new();
        for typed in list {
            let typed = typed.trim().to_lowercase();
            match typed.as_str() {
                "all" => hosts.extend(Self::ALL),
                "none" => {}
                name => hosts.push(Self::require_named(name)?),
            }
        }

        hosts.sort();
        hosts.dedup();
        Ok(hosts)
    }

    /// Returns the host whose own folder is called `folder`.
    pub fn with_folder(folder: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|host| host.facts().folder == folder)
    }

    /// Returns the name that users type after `--host`.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// Returns the host's name as its makers write it.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// Returns whether this host loads, by itself, the rules that are in the format of `owner`.
    pub fn loads_rules_of(self, owner: Self) -> bool {
        self == owner || owner.is(self.facts().behaviour.also_loads_rules_of)
    }

    /// Returns the other host whose hook entries this host runs, besides its own.
    pub fn also_runs_entries_of(self) -> Option<Self> {
        let other = self.facts().behaviour.also_runs_entries_of;
        Self::ALL.into_iter().find(|host| host.is(other))
    }

    /// Returns whether some other host runs this host's hook entries too.
    pub fn has_entries_run_by_others(self) -> bool {
        Self::ALL
            .into_iter()
            .any(|host| host.also_runs_entries_of() == Some(self))
    }

    /// Returns the settings files that the host reads for the repository at `root`: the project's,
    /// the person's own for that project, and the user-wide one.
    pub fn settings_files(self, root: &Path) -> Vec<PathBuf> {
        let facts = self.facts();

        let mut files = vec![root.join(facts.project.settings)];
        if let Some(personal) = facts.settings.personal_file {
            files.push(root.join(personal));
        }
        files.extend(self.user_path(facts.user.settings));
        files
    }

    /// Returns the same files as [`Self::settings_files`], each before those that it outranks.
    pub fn ranked_settings_files(self, root: &Path) -> Vec<PathBuf> {
        let personal_file = self.facts().settings.personal_file;
        let personal_file = personal_file.map(|file| root.join(file));

        let mut files = self.settings_files(root);
        files.sort_by_key(|file| Some(file) != personal_file.as_ref());
        files
    }

    /// Returns the files whose feature flags can turn the host's hooks off in the repository at `root`.
    pub fn feature_flag_files(self, root: &Path) -> Vec<PathBuf> {
        let Some(flags) = &self.facts().settings.feature_flags else {
            return Vec::new();
        };

        let mut files = vec![root.join(flags.file)];
        files.extend(self.user_path(flags.file));
        files
    }

    /// Returns where the host looks for a user's file, whose usual place in the home folder is
    /// `relative`.
    pub fn user_path(self, relative: &str) -> Option<PathBuf> {
        self.moved_path(relative)
            .or_else(|| Some(env::home_dir()?.join(relative)))
    }

    /// Returns the absolute path to which a variable moves `relative` from the home folder, if one does.
    pub fn moved_path(self, relative: &str) -> Option<PathBuf> {
        self.facts().folder_variables.iter().find_map(|variable| {
            let rest = Path::new(relative).strip_prefix(variable.replaces).ok()?;
            // An empty value has no absolute form, and so counts as unset.
            let folder = path::absolute(env::var_os(variable.name)?).ok()?;
            Some(folder.join(rest))
        })
    }

    /// Returns steward's before-tool entries in every settings file that the host would read.
    pub fn gates(self, root: &Path) -> Vec<GateEntry> {
        let format = &self.facts().settings;

        let mut gates = Vec::new();
        for file in self.settings_files(root) {
            if let Ok(bytes) = fs::read(file)
                && let Ok(settings) = format.parse(&bytes)
            {
                gates.extend(format.gates_in(&settings));
            }
        }
        gates
    }

    /// Returns the host that sent `payload`. `flag` is the host that the hook's command line names,
    /// which counts for less than the payload, since hosts run each other's entries.
    pub fn recognise(payload: &Value, flag: Option<Self>) -> Self {
        let mut best = flag.unwrap_or(Self::PRIMARY);
        let mut best_weight = 0;

        for host in Self::ALL {
            for sign in host.facts().payload.signs {
                let is_eligible = !sign.needs_flag || flag == Some(host);
                if sign.weight > best_weight && is_eligible && (sign.is_in)(payload) {
                    best = host;
                    best_weight = sign.weight;
                }
            }
        }
        best
    }

    /// Returns the format in which the host reads the reply to `payload`.
    pub fn replies_to(self, payload: &Value) -> &'static ReplyFormat {
        let facts = self.facts();
        match &facts.other_client {
            Some(client) if (client.may_have_sent)(payload) => &client.replies,
            _ => &facts.replies,
        }
    }

    /// Returns a payload that the host might send before it runs `tool` on `input` in `dir`.
    pub fn sample_payload(self, dir: &Path, tool: &str, input: &Value) -> Value {
        let facts = self.facts();
        let format = &facts.payload;

        let mut payload = json!({
            format.fields.session_dir[0]: dir.to_string_lossy(),
            format.fields.tool_name[0]: tool,
            format.fields.tool_input[0]: input,
        });
        if format.names_event {
            payload["hook_event_name"] = facts.settings.gate_event.into();
        }
        for key in format.sample_keys {
            payload[key] = "".into();
        }
        payload
    }

    /// Returns what the event called `name` is, in any letter case.
    pub fn event_kind(self, name: &str) -> Option<EventKind> {
        self.vocabularies()
            .find_map(|facts| facts.payload.event_kind(name))
    }

    /// Returns what the tool called `name` does, in any letter case.
    pub fn tool_kind(self, name: &str) -> Option<ToolKind> {
        self.vocabularies()
            .find_map(|facts| facts.payload.tool_kind(name))
    }

    /// Returns every spelling of the payload field that `field` picks, this host's own first.
    pub fn spellings(
        self,
        field: fn(&PayloadFields) -> &'static [&'static str],
    ) -> impl Iterator<Item = &'static str> {
        self.vocabularies()
            .flat_map(move |facts| field(&facts.payload.fields))
            .copied()
    }

    /// Returns the facts of this host, and then those of the others. Hosts imitate each other's
    /// payloads, so a name that any of them uses is understood from all of them.
    fn vocabularies(self) -> impl Iterator<Item = &'static HostFacts> {
        let others = Self::ALL.into_iter().filter(move |host| *host != self);
        iter::once(self).chain(others).map(Self::facts)
    }

    fn is(self, facts: Option<&HostFacts>) -> bool {
        facts.is_some_and(|facts| ptr::eq(facts, self.facts()))
    }

    fn require_named(name: &str) -> Result<Self> {
        if let Some(host) = Self::named(name) {
            return Ok(host);
        }

        let names = Self::ALL.map(Self::name);
        let nearest = text::closest_match(name, names).unwrap_or_default();
        bail!(
            "`{name}` is not a host; did you mean `{nearest}`? The hosts are {}",
            names.join(", ")
        );
    }
}

/// A `HostRules` is a host that has a format for rules, together with that format.
#[derive(Clone, Copy, Debug)]
pub struct HostRules {
    pub host: Host,
    pub facts: &'static RuleFacts,
}

/// Returns every format for rules, ordered by [`RuleFacts::rank`]. The primary host's is first.
pub fn rule_formats() -> &'static [HostRules] {
    static FORMATS: LazyLock<Vec<HostRules>> = LazyLock::new(|| {
        let mut formats = Vec::new();
        for host in Host::ALL {
            if let Some(facts) = &host.facts().rules {
                formats.push(HostRules { host, facts });
            }
        }
        formats.sort_by_key(|format| format.facts.rank);
        formats
    });
    &FORMATS
}

/// Returns the facts of every host.
pub fn all() -> impl Iterator<Item = &'static HostFacts> + Clone {
    Host::ALL.into_iter().map(Host::facts)
}

/// Returns whether an agent, and not a person, started this process.
pub fn is_agents_shell() -> bool {
    /// Several hosts set this, including some that steward does not know.
    const SHARED_VARIABLE: &str = "AI_AGENT";

    let own_variables = all().filter_map(|host| host.behaviour.shell_variable);
    let mut variables = own_variables.chain([SHARED_VARIABLE]);
    variables.any(|name| std::env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Returns the name of every folder in which some agent host keeps skills, agents or commands.
pub fn folders() -> impl Iterator<Item = &'static str> {
    all()
        .map(|facts| facts.folder)
        .chain([SHARED_FOLDER])
        .chain(UNSUPPORTED_HOST_FOLDERS)
}

/// Returns the instruction files that steward searches and holds to a length budget.
pub fn checked_instruction_files() -> impl Iterator<Item = &'static str> {
    all()
        .flat_map(|facts| facts.instructions.checked_files)
        .copied()
}

/// Returns the files that belong to one person, and that should not be committed.
pub fn personal_files() -> impl Iterator<Item = &'static str> {
    all().flat_map(|facts| {
        let notes = facts.instructions.personal_file.into_iter();
        let settings = facts.settings.personal_file.into_iter();
        settings
            .chain(notes)
            .chain(facts.instructions.session_state)
    })
}

/// Returns the endings of the paths of hosts' files that may hold credentials. Every settings file
/// is one, since it can set environment variables for hooks or MCP servers.
pub fn credential_files() -> impl Iterator<Item = &'static str> {
    all().flat_map(|facts| {
        [facts.project.settings, facts.user.settings]
            .into_iter()
            .chain(facts.settings.personal_file)
            .chain(facts.other_credential_files.iter().copied())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_list(list: &[&str]) -> Result<Vec<Host>> {
        let list: Vec<String> = list.iter().map(|name| (*name).to_owned()).collect();
        Host::all_named(&list)
    }

    #[test]
    fn a_list_of_hosts_is_read_in_any_case_and_order() {
        let hosts = parse_list(&["Kiro", " claude ", "kiro"]).unwrap();
        assert_eq!(hosts, [Host::Claude, Host::Kiro]);

        assert_eq!(parse_list(&["codex", "ALL"]).unwrap(), Host::ALL);
        assert_eq!(parse_list(&["none"]).unwrap(), []);
    }

    #[test]
    fn a_misspelt_host_gets_a_suggestion() {
        let error = parse_list(&["cluade"]).unwrap_err().to_string();
        assert!(error.contains("did you mean `claude`?"), "{error}");
    }

    #[test]
    fn the_payload_outranks_the_flag() {
        let cases = [
            (
                json!({ "cursor_version": "", "sessionId": "" }),
                Host::Cursor,
            ),
            (
                json!({ "toolName": "", "timestamp": 1, "transcript_path": "" }),
                Host::Copilot,
            ),
            (
                json!({ "timestamp": 1, "transcript_path": "" }),
                Host::Gemini,
            ),
            (json!({ "tool_name": "run_shell_command" }), Host::Gemini),
            (
                json!({ "timestamp": 1, "transcript_path": "", "hook_event_name": "Stop" }),
                Host::Copilot,
            ),
            (
                json!({ "timestamp": 1, "transcript_path": "", "hook_event_name": "SessionStart", "source": "new" }),
                Host::Copilot,
            ),
            (json!({ "timestamp": 1, "turn_id": "" }), Host::Copilot),
            (json!({ "turn_id": "", "transcript_path": "" }), Host::Codex),
            (
                json!({ "tool_name": "execute_bash", "transcript_path": "" }),
                Host::Kiro,
            ),
            (json!({ "transcript_path": "" }), Host::Claude),
        ];
        for (payload, sender) in cases {
            for flag in Host::ALL {
                assert_eq!(Host::recognise(&payload, Some(flag)), sender, "{payload}");
            }
        }
    }

    #[test]
    fn each_hosts_sample_payload_is_recognised_as_its_own() {
        for host in Host::ALL {
            let tool = host.facts().payload.shell_tool;
            let payload = host.sample_payload(Path::new("/"), tool, &Value::Null);
            assert_eq!(Host::recognise(&payload, None), host, "{payload}");
        }
    }

    #[test]
    fn the_flag_decides_when_the_payload_does_not() {
        let start = json!({ "hook_event_name": "SessionStart", "transcript_path": "" });
        assert_eq!(Host::recognise(&start, Some(Host::Codex)), Host::Codex);
        assert_eq!(Host::recognise(&start, Some(Host::Kiro)), Host::Claude);

        assert_eq!(Host::recognise(&json!({}), Some(Host::Kiro)), Host::Kiro);
        assert_eq!(Host::recognise(&json!({}), None), Host::PRIMARY);
    }

    /// The compiler never sees a file that has no `mod` line.
    #[test]
    fn every_template_belongs_to_a_listed_host() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("templates/hosts");
        for entry in fs::read_dir(folder).unwrap() {
            let template = entry.unwrap().path();
            let name = template.file_stem().unwrap().to_str().unwrap();
            assert!(Host::named(name).is_some(), "{name} is not in `hosts!`");
        }
    }

    #[test]
    fn every_template_holds_one_gate_that_can_block() {
        for facts in all().filter(|facts| facts.settings.form == SettingsForm::Json) {
            let gates = facts.settings.gates_in_template(EntryScope::Project);

            assert_eq!(gates.len(), 1, "{}", facts.name);
            assert!(gates[0].can_block, "{}", facts.name);
            assert!(gates[0].matcher.contains(facts.payload.shell_tool));
            assert_eq!(gates[0].timeout.unwrap().as_secs(), 900, "{}", facts.name);
        }
    }

    #[test]
    fn every_event_of_a_template_is_in_its_hosts_vocabulary() {
        for facts in all() {
            let format = &facts.settings;
            let template = format
                .parse(format.entries(EntryScope::Project).as_bytes())
                .unwrap();
            for (event, _) in template["hooks"].as_object().into_iter().flatten() {
                let is_known = facts.payload.events.iter().any(|known| known.name == event);
                assert!(is_known, "{} has no {event}", facts.name);
            }

            let gate_event = facts.payload.event_kind(facts.settings.gate_event);
            assert_eq!(gate_event, Some(EventKind::BeforeTool));
        }
    }

    #[test]
    fn every_event_that_steward_answers_is_one_that_its_host_accepts() {
        for facts in all() {
            let Some(grammar) = &facts.reading.hooks else {
                continue;
            };
            for event in facts.payload.events {
                assert!(grammar.events.contains(&event.name), "{}", event.name);
            }
        }
    }

    #[test]
    fn one_hosts_names_are_understood_from_another() {
        assert_eq!(
            Host::Claude.tool_kind("EXECUTE_BASH"),
            Some(ToolKind::Shell(ShellKind::Posix))
        );
        assert_eq!(
            Host::Kiro.event_kind("aftertool"),
            Some(EventKind::AfterTool)
        );
        assert_eq!(Host::Claude.tool_kind("WebFetch"), None);
    }

    #[test]
    fn a_host_may_use_the_files_of_another() {
        assert!(Host::Copilot.loads_rules_of(Host::Claude));
        assert!(!Host::Cursor.loads_rules_of(Host::Claude));
        assert_eq!(Host::Cursor.also_runs_entries_of(), Some(Host::Claude));
        assert!(Host::Claude.has_entries_run_by_others());
        assert!(!Host::Codex.has_entries_run_by_others());
    }

    #[test]
    fn the_primary_hosts_rule_format_is_first() {
        let hosts: Vec<Host> = rule_formats().iter().map(|format| format.host).collect();
        assert_eq!(
            hosts,
            [Host::PRIMARY, Host::Cursor, Host::Copilot, Host::Kiro]
        );
    }

    #[test]
    fn settings_and_mcp_files_are_credential_files() {
        let files: Vec<&str> = credential_files().collect();
        for file in [
            ".claude/settings.json",
            ".gemini/settings.json",
            ".codex/config.toml",
        ] {
            assert!(files.contains(&file), "{file}");
        }
    }
}
