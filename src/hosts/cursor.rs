//! This module describes Cursor.

use std::time::Duration;

use serde::Serialize;

use super::claude;
use super::components::ComponentFacts;
use super::facts::{
    Attribution, Behaviour, HostFacts, InstallFacts, InstructionFacts, Places, SHARED_INSTRUCTIONS,
    SHARED_SKILLS,
};
use super::payload::{
    EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind, has_key,
};
use super::reading::{
    COMMAND_HOOK, HookGrammar, ReadingFacts, ServerList, SettingsFile, SettingsPart, Syntax,
};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::rules::{GlobDialect, GlobSyntax, RuleActivation, RuleFacts, RuleScope};
use super::settings::{HookFiles, HookSettings, SettingsForm, TimeoutUnit};

/// This describes Cursor.
pub static FACTS: HostFacts = HostFacts {
    name: "cursor",
    title: "Cursor",
    folder: ".cursor",
    signs: &[".cursor", ".cursorrules"],
    project: Places {
        settings: ".cursor/hooks.json",
        instructions: Some(SHARED_INSTRUCTIONS),
        skills: SHARED_SKILLS,
    },
    user: Places {
        settings: ".cursor/hooks.json",
        instructions: None,
        skills: SHARED_SKILLS,
    },
    folder_variables: &[],
    instructions: InstructionFacts {
        alternative_file: None,
        hides_shared_file: false,
        checked_files: &[],
        personal_file: None,
        session_state: None,
    },
    other_credential_files: &[
        ".cursor/mcp.json",
        ".cursor/cli.json",
        ".cursor/cli-config.json",
    ],
    settings: HookSettings {
        form: SettingsForm::Json,
        template: include_str!("../../templates/hosts/cursor.json"),
        personal_file: None,
        hook_files: &[HookFiles::One(".cursor/hooks.json")],
        allows_comments: false,
        gate_event: "preToolUse",
        matcher_aliases: &[],
        command_pointers: &["/command"],
        windows_command_key: None,
        needs_command_type: false,
        timeout_keys: &["timeout"],
        timeout_unit: TimeoutUnit::Seconds,
        default_timeout: Duration::from_secs(30),
        switches: &[],
        feature_flags: None,
        start_folder_variable: None,
        plugin: None,
    },
    payload: PayloadFormat {
        signs: &[PayloadSign {
            weight: 100,
            needs_flag: false,
            is_in: |payload| has_key(payload, "cursor_version"),
        }],
        events: &[
            EventKind::BeforeTool.named("preToolUse"),
            EventKind::AfterTool.named("postToolUse"),
            // These two name no tool, and have the command at the top of the payload.
            EventKind::BeforeTool.named("beforeShellExecution"),
            EventKind::AfterTool.named("afterShellExecution"),
            EventKind::SessionStart.named("sessionStart"),
            EventKind::Compaction.named("preCompact"),
            EventKind::TurnEnd.named("stop"),
            EventKind::SessionEnd.named("sessionEnd"),
        ],
        shell_tool: "Shell",
        shell: ShellKind::NATIVE,
        other_tools: &[
            ToolKind::Edit.named("Write"),
            ToolKind::Delete.named("Delete"),
            ToolKind::Read.named("Read"),
        ],
        fields: PayloadFields {
            tool_name: &["tool_name"],
            tool_input: &["tool_input"],
            tool_result: &["tool_output"],
            session_id: &["session_id", "conversation_id"],
            subagent_id: &[],
            last_message: &[],
            session_dir: &["cwd", "workspace_roots"],
            input_path: &["file_path", "path"],
            input_dir: &["working_directory", "cwd"],
            input_content: &["content", "contents"],
            input_old_text: &["old_string"],
            input_new_text: &["new_string"],
            input_edits: &["edits"],
            input_patch: &[],
            input_reads: &[],
            input_typed: &[],
        },
        names_event: true,
        prompt_context_tag: None,
        sample_mcp_tool: "MCP:push_files",
        sample_keys: &["cursor_version"],
    },
    replies: ReplyFormat {
        silence: Reply::empty_object,
        deny,
        denial_sign: DenialSign::JsonValue,
        ask: None,
        add_context: Some(add_context),
        notify: None,
        keep_going: Some(keep_going),
        replace_input: None,
    },
    other_client: None,
    behaviour: Behaviour {
        also_runs_entries_of: Some(&claude::FACTS),
        also_loads_rules_of: None,
        shell_runs_git_hooks: true,
        shell_variable: Some("CURSOR_AGENT"),
        follows_cd: false,
        takes_context_before_tool: false,
        loads_rules_on_edit: true,
        loads_rules_on_shell_read: false,
        has_lifecycle: true,
    },
    rules: Some(RuleFacts {
        rank: 2,
        folder: ".cursor/rules",
        suffix: ".mdc",
        globs_key: "globs",
        nests: true,
        activation: RuleActivation::AlwaysApplyKey,
        dialect: GlobDialect {
            syntax: GlobSyntax::Rooted,
            ignores_case: false,
            bare_name_matches_anywhere: false,
            // Cursor does not say what a nested rule's globs are relative to, and people write both.
            nested_globs_may_start_at_root: true,
        },
        // Newer versions load `.md` too.
        may_load_other_suffixes: true,
        // It may take quotes as part of a glob.
        expects_unquoted_globs: true,
        always_loads_broken_rules: false,
        exclusion: None,
        frontmatter: |scope| Some(rule_frontmatter(scope)),
    }),
    components: ComponentFacts {
        collections: &[],
        skills: None,
        agents: None,
        plugin_manifest_folder: None,
        extension_manifest: None,
    },
    install: InstallFacts {
        commands_folder: Some(".cursor/commands"),
        subagents_folder: None,
        note: None,
        skill_implies_entries: false,
        attribution: Attribution::Personal(
            "`attribution.attributeCommitsToAgent` in ~/.cursor/cli-config.json",
        ),
    },
    reading: &READING,
};

/// This says how Cursor reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: Some(".cursor-plugin"),
    settings_files: &[
        SettingsFile {
            place: HookFiles::One(".cursor/hooks.json"),
            reader: None,
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Hooks],
        },
        SettingsFile {
            place: HookFiles::One(".cursor/mcp.json"),
            reader: None,
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "mcpServers",
                foreign_extensions: &[],
            })],
        },
    ],
    hooks: Some(HookGrammar {
        events: &[
            "preToolUse",
            "postToolUse",
            "postToolUseFailure",
            "sessionStart",
            "sessionEnd",
            "subagentStart",
            "subagentStop",
            "beforeShellExecution",
            "afterShellExecution",
            "beforeMCPExecution",
            "afterMCPExecution",
            "beforeReadFile",
            "afterFileEdit",
            "beforeSubmitPrompt",
            "preCompact",
            "stop",
            "afterAgentResponse",
            "afterAgentThought",
            "beforeTabFileRead",
            "afterTabFileEdit",
        ],
        needs_exact_events: false,
        needs_groups: false,
        accepts_lone_group: false,
        needs_type: false,
        types: &[COMMAND_HOOK],
        needs_numeric_timeout: false,
        guarded_events: &[],
        only_keys: None,
    }),
    instruction_files: &[".cursorrules", SHARED_INSTRUCTIONS],
    imports: None,
    cut_off: None,
    skill_keys: &[],
};

#[derive(Serialize)]
struct Denial<'a> {
    permission: &'a str,
    user_message: &'a str,
    agent_message: &'a str,
}

#[derive(Serialize)]
struct AddedContext<'a> {
    additional_context: &'a str,
}

#[derive(Serialize)]
struct FollowUp<'a> {
    followup_message: &'a str,
}

fn keep_going(reason: &str) -> Reply {
    Reply::json(&FollowUp {
        followup_message: reason,
    })
}

fn deny(reason: &str) -> Reply {
    Reply::json(&Denial {
        permission: "deny",
        user_message: reason,
        agent_message: reason,
    })
}

fn add_context(_event: &str, context: &str) -> Reply {
    Reply::json(&AddedContext {
        additional_context: context,
    })
}

fn rule_frontmatter(scope: RuleScope<'_>) -> String {
    match scope {
        RuleScope::Always => "alwaysApply: true\n".to_owned(),
        RuleScope::OnRequest => "alwaysApply: false\n".to_owned(),
        RuleScope::Globs(globs) => format!("globs: {}\nalwaysApply: false\n", globs.join(",")),
    }
}
