//! This module describes Gemini CLI.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::claude;
use super::components::{
    AgentLoading, Collection, ComponentFacts, ComponentKind, SkillLoading, YamlReader,
};
use super::facts::{
    Attribution, Behaviour, FolderVariable, HostFacts, InstallFacts, InstructionFacts, Places,
    SHARED_FOLDER, SHARED_SKILLS,
};
use super::payload::{
    EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind, has_key,
};
use super::reading::{
    COMMAND_HOOK, HookGrammar, ImportFacts, ReadingFacts, ServerList, SettingsFile, SettingsPart,
    Syntax,
};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::settings::{HookFiles, HookSettings, HookSwitch, SettingsForm, SwitchKind, TimeoutUnit};

/// This describes Gemini CLI.
pub static FACTS: HostFacts = HostFacts {
    name: "gemini",
    title: "Gemini CLI",
    folder: ".gemini",
    signs: &[".gemini", "GEMINI.md"],
    project: Places {
        settings: ".gemini/settings.json",
        instructions: Some("GEMINI.md"),
        skills: SHARED_SKILLS,
    },
    user: Places {
        settings: ".gemini/settings.json",
        instructions: Some(".gemini/GEMINI.md"),
        skills: SHARED_SKILLS,
    },
    folder_variables: &[FolderVariable {
        name: "GEMINI_CLI_HOME",
        replaces: "",
    }],
    instructions: InstructionFacts {
        alternative_file: None,
        hides_shared_file: false,
        checked_files: &[],
        personal_file: None,
        session_state: None,
    },
    other_credential_files: &[".gemini/oauth_creds.json"],
    settings: HookSettings {
        form: SettingsForm::Json,
        template: include_str!("../../templates/hosts/gemini.json"),
        personal_file: None,
        hook_files: &[HookFiles::One(".gemini/settings.json")],
        allows_comments: true,
        gate_event: "BeforeTool",
        matcher_aliases: &[],
        command_pointers: &["/command"],
        windows_command_key: None,
        needs_command_type: true,
        timeout_keys: &["timeout"],
        timeout_unit: TimeoutUnit::Milliseconds,
        default_timeout: Duration::from_mins(1),
        switches: &[
            HookSwitch {
                key: "hooksConfig.enabled",
                kind: SwitchKind::Enables,
                overrides_lower_files: true,
            },
            HookSwitch {
                key: "hooks.enabled",
                kind: SwitchKind::Enables,
                overrides_lower_files: false,
            },
            HookSwitch {
                key: "hooksConfig.disabled",
                kind: SwitchKind::ListsDisabled,
                overrides_lower_files: false,
            },
            HookSwitch {
                key: "hooks.disabled",
                kind: SwitchKind::ListsDisabled,
                overrides_lower_files: false,
            },
        ],
        feature_flags: None,
        start_folder_variable: None,
        plugin: None,
    },
    payload: PayloadFormat {
        signs: &[PayloadSign {
            weight: 70,
            needs_flag: false,
            is_in: is_own_payload,
        }],
        events: &[
            EventKind::BeforeTool.named("BeforeTool"),
            EventKind::AfterTool.named("AfterTool"),
            EventKind::SessionStart.named("SessionStart"),
            EventKind::PossibleCompaction.named("PreCompress"),
            EventKind::Prompt.named("BeforeAgent"),
            EventKind::TurnEnd.named("AfterAgent"),
            EventKind::SessionEnd.named("SessionEnd"),
        ],
        shell_tool: SHELL_TOOL,
        shell: ShellKind::NATIVE,
        other_tools: &[
            ToolKind::Edit.named("write_file"),
            ToolKind::Edit.named("replace"),
            ToolKind::Read.named("read_file"),
        ],
        fields: PayloadFields {
            tool_name: &["tool_name"],
            tool_input: &["tool_input"],
            tool_result: &["tool_response"],
            session_id: &["session_id"],
            subagent_id: &[],
            last_message: &["prompt_response"],
            session_dir: &["cwd"],
            input_path: &["file_path", "absolute_path"],
            input_dir: &["dir_path"],
            input_content: &["content"],
            input_old_text: &["old_string"],
            input_new_text: &["new_string"],
            input_edits: &[],
            input_patch: &[],
            input_reads: &[],
            input_typed: &[],
        },
        names_event: true,
        // Gemini escapes the angle brackets of what it puts inside, so the first closing tag ends it.
        prompt_context_tag: Some("hook_context"),
        sample_mcp_tool: "mcp_github_push_files",
        sample_keys: &["transcript_path", "timestamp"],
    },
    replies: ReplyFormat {
        silence: Reply::empty_object,
        deny,
        denial_sign: DenialSign::JsonValue,
        ask: None,
        add_context: Some(claude::add_context),
        notify: None,
        keep_going: Some(deny),
        replace_input: None,
    },
    other_client: None,
    behaviour: Behaviour {
        also_runs_entries_of: None,
        also_loads_rules_of: None,
        // Its shell sets `core.hooksPath` through the environment.
        shell_runs_git_hooks: false,
        shell_variable: Some("GEMINI_CLI"),
        follows_cd: false,
        takes_context_before_tool: false,
        loads_rules_on_edit: false,
        loads_rules_on_shell_read: false,
        has_lifecycle: true,
    },
    rules: None,
    components: ComponentFacts {
        collections: &[Collection {
            folder: "commands",
            extension: "toml",
            kind: ComponentKind::Command,
            needs_name: false,
        }],
        skills: Some(SkillLoading {
            folders: &[".gemini", SHARED_FOLDER],
            yaml: YamlReader::AcceptsUnquoted,
            needs_description: true,
            needs_name: true,
            max_name_chars: None,
            max_description_chars: None,
            finds_grouped: false,
        }),
        agents: Some(AgentLoading {
            needs_name: true,
            is_valid_name: is_valid_agent_name,
            loads_plugin_agents: false,
        }),
        plugin_manifest_folder: None,
        extension_manifest: Some(EXTENSION_MANIFEST),
    },
    install: InstallFacts {
        commands_folder: None,
        subagents_folder: None,
        note: None,
        skill_implies_entries: false,
        attribution: Attribution::Unasked,
    },
    reading: &READING,
};

/// This says how Gemini CLI reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: Some(EXTENSION_MANIFEST),
    settings_files: &[SettingsFile {
        place: HookFiles::One(".gemini/settings.json"),
        reader: None,
        syntax: Syntax::JsonWithComments,
        rejects_byte_order_mark: true,
        parts: &[
            SettingsPart::Hooks,
            SettingsPart::Servers(ServerList {
                key: "mcpServers",
                foreign_extensions: &[],
            }),
        ],
    }],
    hooks: Some(HookGrammar {
        events: &[
            "BeforeTool",
            "AfterTool",
            "BeforeAgent",
            "AfterAgent",
            "BeforeModel",
            "AfterModel",
            "BeforeToolSelection",
            "SessionStart",
            "SessionEnd",
            "PreCompress",
            "Notification",
        ],
        needs_exact_events: true,
        needs_groups: true,
        accepts_lone_group: true,
        needs_type: true,
        types: &[COMMAND_HOOK],
        needs_numeric_timeout: false,
        guarded_events: &[],
        only_keys: None,
    }),
    instruction_files: &["GEMINI.md"],
    imports: Some(ImportFacts {
        in_rules: false,
        max_hops: 5,
    }),
    cut_off: None,
    skill_keys: &[],
};

const EXTENSION_MANIFEST: &str = "gemini-extension.json";

const SHELL_TOOL: &str = "run_shell_command";

#[derive(Serialize)]
struct Denial<'a> {
    decision: &'a str,
    reason: &'a str,
}

fn is_own_payload(payload: &Value) -> bool {
    if payload["tool_name"] == SHELL_TOOL {
        return true;
    }
    if !has_key(payload, "timestamp") || !has_key(payload, "transcript_path") {
        return false;
    }

    // Copilot sends these two keys too. It has other names for all events but a session's start,
    // whose source it calls `new`.
    let event = payload["hook_event_name"].as_str();
    let is_own_event = event.is_none_or(|name| FACTS.payload.event_kind(name).is_some());
    is_own_event && payload["source"] != "new"
}

fn deny(reason: &str) -> Reply {
    Reply::json(&Denial {
        decision: "deny",
        reason,
    })
}

fn is_valid_agent_name(name: &str) -> bool {
    name.chars()
        .all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_' | '-'))
}
