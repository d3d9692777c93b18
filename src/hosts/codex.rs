//! This module describes Codex.

use std::time::Duration;

use super::claude;
use super::components::{
    Collection, ComponentFacts, ComponentKind, SPEC_MAX_NAME_CHARS, SkillLoading, YamlReader,
};
use super::facts::{
    Attribution, Behaviour, FolderVariable, HostFacts, InstallFacts, InstructionFacts, Places,
    SHARED_FOLDER, SHARED_INSTRUCTIONS, SHARED_SKILLS,
};
use super::marketplace::{PluginFacts, PluginSwitch};
use super::payload::{
    EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind, has_key,
};
use super::reading::{
    COMMAND_HOOK, CutOff, HookGrammar, QUOTE_THE_VALUE, ReadingFacts, ServerList, SettingsFile,
    SettingsPart, Syntax, TypedKey,
};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::settings::{
    FeatureFlags, HookFiles, HookSettings, MatcherAlias, SettingsForm, TimeoutUnit,
};

/// This describes Codex.
pub static FACTS: HostFacts = HostFacts {
    name: "codex",
    title: "Codex",
    folder: ".codex",
    signs: &[".codex", SHARED_INSTRUCTIONS],
    project: Places {
        settings: ".codex/hooks.json",
        instructions: Some(SHARED_INSTRUCTIONS),
        skills: SHARED_SKILLS,
    },
    user: Places {
        settings: ".codex/hooks.json",
        instructions: Some(".codex/AGENTS.md"),
        skills: SHARED_SKILLS,
    },
    folder_variables: &[FolderVariable {
        name: "CODEX_HOME",
        replaces: ".codex",
    }],
    instructions: InstructionFacts {
        alternative_file: None,
        hides_shared_file: false,
        checked_files: &[SHARED_INSTRUCTIONS],
        personal_file: None,
        session_state: None,
    },
    other_credential_files: &[".codex/auth.json", CONFIG_FILE],
    settings: HookSettings {
        form: SettingsForm::Json,
        template: include_str!("../../templates/hosts/codex.json"),
        personal_file: None,
        hook_files: &[HookFiles::One(".codex/hooks.json")],
        allows_comments: false,
        gate_event: "PreToolUse",
        matcher_aliases: &[
            MatcherAlias {
                name: "Edit",
                tool: "apply_patch",
            },
            MatcherAlias {
                name: "Write",
                tool: "apply_patch",
            },
        ],
        command_pointers: &["/command"],
        windows_command_key: Some("commandWindows"),
        needs_command_type: true,
        timeout_keys: &["timeoutSec", "timeout"],
        timeout_unit: TimeoutUnit::Seconds,
        default_timeout: Duration::from_mins(10),
        switches: &[],
        feature_flags: Some(FeatureFlags {
            file: CONFIG_FILE,
            keys: &["hooks", "codex_hooks"],
        }),
        start_folder_variable: None,
        plugin: Some(PluginFacts {
            manifest: ".codex-plugin/plugin.json",
            hooks_file: "hooks/codex.json",
            manifest_names_hooks: true,
            switch: PluginSwitch::Toml(CONFIG_FILE),
            cache_folder: Some(".codex/plugins/cache"),
        }),
    },
    payload: PayloadFormat {
        signs: &[
            PayloadSign {
                weight: 50,
                needs_flag: false,
                is_in: |payload| has_key(payload, "turn_id"),
            },
            // At a session's start and end, Codex sends just what Claude Code does.
            PayloadSign {
                weight: 20,
                needs_flag: true,
                is_in: |payload| {
                    let event = payload["hook_event_name"].as_str();
                    matches!(event, Some("SessionStart" | "SessionEnd"))
                },
            },
        ],
        events: &[
            EventKind::BeforeTool.named("PreToolUse"),
            EventKind::AfterTool.named("PostToolUse"),
            EventKind::SessionStart.named("SessionStart"),
            EventKind::Compaction.named("PostCompact"),
            EventKind::Prompt.named("UserPromptSubmit"),
            EventKind::TurnEnd.named("Stop"),
            EventKind::SessionEnd.named("SessionEnd"),
        ],
        shell_tool: "Bash",
        shell: ShellKind::NATIVE,
        other_tools: &[ToolKind::Patch.named("apply_patch")],
        fields: PayloadFields {
            tool_name: &["tool_name"],
            tool_input: &["tool_input"],
            tool_result: &["tool_response"],
            session_id: &["session_id"],
            subagent_id: &["agent_id"],
            last_message: &["last_assistant_message"],
            session_dir: &["cwd"],
            input_path: &[],
            input_dir: &["workdir"],
            input_content: &[],
            input_old_text: &[],
            input_new_text: &[],
            input_edits: &[],
            input_patch: &["command"],
            input_reads: &[],
            input_typed: &[],
        },
        names_event: true,
        prompt_context_tag: None,
        sample_mcp_tool: "mcp__github__push_files",
        sample_keys: &["transcript_path", "turn_id"],
    },
    replies: ReplyFormat {
        silence: Reply::empty_object,
        deny: claude::deny,
        denial_sign: DenialSign::JsonValue,
        ask: None,
        add_context: Some(claude::add_context),
        notify: None,
        keep_going: Some(claude::keep_going),
        // Codex takes a new input only together with an "allow".
        replace_input: None,
    },
    other_client: None,
    behaviour: Behaviour {
        also_runs_entries_of: None,
        also_loads_rules_of: None,
        shell_runs_git_hooks: true,
        shell_variable: Some("CODEX_THREAD_ID"),
        follows_cd: false,
        takes_context_before_tool: true,
        loads_rules_on_edit: false,
        loads_rules_on_shell_read: false,
        has_lifecycle: true,
    },
    rules: None,
    components: ComponentFacts {
        collections: &[
            Collection {
                folder: "agents",
                extension: "toml",
                kind: ComponentKind::Agent,
                needs_name: false,
            },
            Collection {
                folder: "prompts",
                extension: "md",
                kind: ComponentKind::Command,
                needs_name: false,
            },
        ],
        skills: Some(SkillLoading {
            folders: &[".codex", SHARED_FOLDER],
            yaml: YamlReader::AcceptsUnquoted,
            needs_description: true,
            needs_name: false,
            max_name_chars: Some(SPEC_MAX_NAME_CHARS),
            max_description_chars: None,
            finds_grouped: true,
        }),
        agents: None,
        plugin_manifest_folder: Some(".agents/plugins"),
        extension_manifest: None,
    },
    install: InstallFacts {
        commands_folder: None,
        subagents_folder: None,
        note: Some(
            "codex skips a hook, silently, until you trust the folder and approve the hook there",
        ),
        skill_implies_entries: false,
        attribution: Attribution::Unasked,
    },
    reading: &READING,
};

/// This says how Codex reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: Some(".codex-plugin"),
    settings_files: &[
        SettingsFile {
            place: HookFiles::One(".codex/hooks.json"),
            reader: None,
            syntax: Syntax::Json,
            rejects_byte_order_mark: true,
            parts: &[SettingsPart::Hooks],
        },
        SettingsFile {
            place: HookFiles::One(CONFIG_FILE),
            reader: None,
            syntax: Syntax::Toml,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "mcp_servers",
                foreign_extensions: &[],
            })],
        },
    ],
    hooks: Some(HookGrammar {
        events: &[
            "PreToolUse",
            "PermissionRequest",
            "PostToolUse",
            "PreCompact",
            "PostCompact",
            "SessionStart",
            "SessionEnd",
            "UserPromptSubmit",
            "SubagentStart",
            "SubagentStop",
            "Stop",
            "Interrupt",
        ],
        needs_exact_events: true,
        needs_groups: true,
        accepts_lone_group: false,
        needs_type: true,
        types: &[COMMAND_HOOK],
        needs_numeric_timeout: true,
        guarded_events: &[],
        only_keys: Some(&["hooks", "description"]),
    }),
    instruction_files: INSTRUCTION_FILES,
    imports: None,
    cut_off: Some(CutOff {
        files: INSTRUCTION_FILES,
        bytes: 32 << 10,
        settings_file: CONFIG_FILE,
        key: "project_doc_max_bytes",
    }),
    skill_keys: &[
        TypedKey {
            name: "name",
            accepts: |value| !value.is_array(),
            help: QUOTE_THE_VALUE,
        },
        TypedKey {
            name: "description",
            accepts: |value| !value.is_array(),
            help: QUOTE_THE_VALUE,
        },
        TypedKey {
            name: "metadata",
            accepts: |value| value.is_object() || value.is_null(),
            help: "put keys with their values under it, or remove it",
        },
    ],
};

const CONFIG_FILE: &str = ".codex/config.toml";
const INSTRUCTION_FILES: &[&str] = &["AGENTS.override.md", SHARED_INSTRUCTIONS];
