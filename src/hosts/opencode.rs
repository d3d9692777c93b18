//! This module describes OpenCode. It has no hook entries, so steward installs a plugin, which makes
//! the payloads and reads the replies that are described here.

use std::time::Duration;

use serde_json::json;

use super::components::ComponentFacts;
use super::facts::{
    Attribution, Behaviour, FolderVariable, HostFacts, InstallFacts, InstructionFacts, Places,
    SHARED_INSTRUCTIONS, SHARED_SKILLS,
};
use super::payload::{
    EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind, has_key,
};
use super::reading::{ReadingFacts, ServerList, SettingsFile, SettingsPart, Syntax};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::settings::{HookFiles, HookSettings, SettingsForm, TimeoutUnit};

/// This describes OpenCode.
pub static FACTS: HostFacts = HostFacts {
    name: "opencode",
    title: "OpenCode",
    folder: ".opencode",
    signs: &[".opencode", "opencode.json", "opencode.jsonc", USER_FOLDER],
    project: Places {
        settings: ".opencode/plugins/steward.js",
        instructions: Some(SHARED_INSTRUCTIONS),
        skills: SHARED_SKILLS,
    },
    user: Places {
        settings: ".config/opencode/plugins/steward.js",
        // A new `AGENTS.md` there would hide the user's `CLAUDE.md`.
        instructions: None,
        skills: SHARED_SKILLS,
    },
    folder_variables: &[
        FolderVariable {
            name: "OPENCODE_CONFIG_DIR",
            replaces: USER_FOLDER,
        },
        FolderVariable {
            name: "XDG_CONFIG_HOME",
            replaces: ".config",
        },
    ],
    instructions: InstructionFacts {
        // It reads this file only while there is no `AGENTS.md`.
        alternative_file: Some("CLAUDE.md"),
        hides_shared_file: false,
        checked_files: &[],
        personal_file: None,
        session_state: None,
    },
    other_credential_files: &["opencode.json", "opencode.jsonc", "opencode/auth.json"],
    settings: HookSettings {
        form: SettingsForm::Plugin,
        template: include_str!("../../templates/hosts/opencode.js"),
        personal_file: None,
        hook_files: &[],
        allows_comments: true,
        gate_event: GATE_EVENT,
        matcher_aliases: &[],
        command_pointers: &["/command"],
        windows_command_key: None,
        needs_command_type: true,
        timeout_keys: &[],
        timeout_unit: TimeoutUnit::Milliseconds,
        default_timeout: Duration::from_mins(15),
        switches: &[],
        feature_flags: None,
        start_folder_variable: None,
        plugin: None,
    },
    payload: PayloadFormat {
        signs: &[PayloadSign {
            weight: 100,
            needs_flag: false,
            is_in: |payload| has_key(payload, PLUGIN_KEY),
        }],
        events: &[
            EventKind::BeforeTool.named(GATE_EVENT),
            EventKind::AfterTool.named("tool.execute.after"),
            EventKind::SessionStart.named("session.created"),
            EventKind::Compaction.named("session.compacted"),
            EventKind::Prompt.named("chat.message"),
            EventKind::TurnEnd.named("session.idle"),
            EventKind::SessionEnd.named("dispose"),
        ],
        shell_tool: "bash",
        shell: ShellKind::NATIVE,
        other_tools: &[
            ToolKind::Edit.named("write"),
            ToolKind::Edit.named("edit"),
            ToolKind::Patch.named("apply_patch"),
            ToolKind::Read.named("read"),
        ],
        fields: PayloadFields {
            tool_name: &["tool_name"],
            tool_input: &["tool_input"],
            tool_result: &["tool_response"],
            session_id: &["session_id"],
            subagent_id: &["agent_id"],
            last_message: &["last_assistant_message"],
            session_dir: &["cwd"],
            input_path: &["filePath"],
            input_dir: &["workdir"],
            input_content: &["content"],
            input_old_text: &["oldString"],
            input_new_text: &["newString"],
            input_edits: &[],
            input_patch: &["patchText"],
            input_reads: &[],
            input_typed: &[],
        },
        names_event: true,
        prompt_context_tag: None,
        sample_mcp_tool: "github_push_files",
        sample_keys: &[PLUGIN_KEY],
    },
    replies: ReplyFormat {
        silence: Reply::empty_object,
        deny: |reason| decide("deny", reason),
        denial_sign: DenialSign::JsonValue,
        ask: None,
        add_context: Some(|_, context| Reply::json(&json!({ "context": context }))),
        notify: None,
        keep_going: Some(|reason| decide("continue", reason)),
        replace_input: None,
    },
    other_client: None,
    behaviour: Behaviour {
        also_runs_entries_of: None,
        also_loads_rules_of: None,
        shell_runs_git_hooks: true,
        shell_variable: Some("OPENCODE"),
        follows_cd: false,
        takes_context_before_tool: false,
        loads_rules_on_edit: false,
        loads_rules_on_shell_read: false,
        has_lifecycle: true,
    },
    rules: None,
    components: ComponentFacts {
        collections: &[],
        skills: None,
        agents: None,
        plugin_manifest_folder: None,
        extension_manifest: None,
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

/// This says how OpenCode reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: None,
    settings_files: &[
        SettingsFile {
            place: HookFiles::One("opencode.json"),
            reader: None,
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "mcp",
                foreign_extensions: &[],
            })],
        },
        SettingsFile {
            place: HookFiles::One("opencode.jsonc"),
            reader: None,
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "mcp",
                foreign_extensions: &[],
            })],
        },
    ],
    hooks: None,
    instruction_files: &[SHARED_INSTRUCTIONS],
    imports: None,
    cut_off: None,
    skill_keys: &[],
};

const USER_FOLDER: &str = ".config/opencode";
const GATE_EVENT: &str = "tool.execute.before";
/// The plugin puts this key in each payload.
const PLUGIN_KEY: &str = "opencode_plugin";

fn decide(decision: &str, reason: &str) -> Reply {
    Reply::json(&json!({ "decision": decision, "reason": reason }))
}
