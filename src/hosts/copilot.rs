//! This module describes GitHub Copilot, both its CLI and its agent in VS Code.
//!
//! The two run the same entries. VS Code ignores their matchers, has other names for its tools, and
//! reads replies that are shaped like Claude Code's.

use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::claude;
use super::components::{
    Collection, ComponentFacts, ComponentKind, SPEC_MAX_DESCRIPTION_CHARS, SPEC_MAX_NAME_CHARS,
    SkillLoading, YamlReader,
};
use super::facts::{
    Attribution, Behaviour, FolderVariable, HostFacts, InstallFacts, InstructionFacts, OtherClient,
    Places, SHARED_FOLDER, SHARED_INSTRUCTIONS, SHARED_SKILLS,
};
use super::marketplace::{PluginFacts, PluginSwitch};
use super::payload::{
    EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind, has_key,
};
use super::reading::{
    HookGrammar, HookType, ImportFacts, QUOTE_THE_VALUE, ReadingFacts, ServerList, SettingsFile,
    SettingsPart, Syntax, TypedKey,
};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::rules::{
    GlobDialect, GlobSyntax, RuleActivation, RuleExclusion, RuleFacts, RuleScope, yaml_string,
};
use super::settings::{HookFiles, HookSettings, SettingsForm, TimeoutUnit};

/// This describes Copilot.
pub static FACTS: HostFacts = HostFacts {
    name: "copilot",
    title: "Copilot",
    folder: ".github",
    signs: &[
        ".github/copilot-instructions.md",
        ".github/instructions",
        ".github/hooks",
        ".github/agents",
        ".copilot",
    ],
    project: Places {
        settings: ".github/hooks/steward.json",
        instructions: Some(".github/copilot-instructions.md"),
        skills: SHARED_SKILLS,
    },
    user: Places {
        settings: ".copilot/hooks/steward.json",
        instructions: Some(".copilot/copilot-instructions.md"),
        skills: SHARED_SKILLS,
    },
    folder_variables: &[FolderVariable {
        name: "COPILOT_HOME",
        replaces: ".copilot",
    }],
    instructions: InstructionFacts {
        alternative_file: None,
        hides_shared_file: false,
        checked_files: &[],
        personal_file: None,
        session_state: None,
    },
    other_credential_files: &[
        ".copilot/config.json",
        ".copilot/settings.json",
        ".copilot/mcp-config.json",
        ".github/copilot/settings.json",
        ".github/mcp.json",
        ".vscode/mcp.json",
    ],
    settings: HookSettings {
        form: SettingsForm::Json,
        template: include_str!("../../templates/hosts/copilot.json"),
        personal_file: None,
        hook_files: &[HookFiles::AllJsonIn(".github/hooks")],
        allows_comments: false,
        gate_event: "preToolUse",
        matcher_aliases: &[],
        command_pointers: &["/command", "/bash"],
        windows_command_key: Some("powershell"),
        needs_command_type: true,
        timeout_keys: &["timeoutSec", "timeout"],
        timeout_unit: TimeoutUnit::Seconds,
        default_timeout: Duration::from_secs(30),
        switches: &[claude::DISABLE_ALL_HOOKS],
        feature_flags: None,
        start_folder_variable: None,
        plugin: Some(PluginFacts {
            manifest: ".github/plugin/plugin.json",
            hooks_file: "hooks/copilot.json",
            manifest_names_hooks: true,
            switch: PluginSwitch::Json(".copilot/settings.json"),
            cache_folder: None,
        }),
    },
    payload: PayloadFormat {
        signs: &[
            PayloadSign {
                weight: 80,
                needs_flag: false,
                is_in: |payload| has_key(payload, "sessionId") || has_key(payload, "toolName"),
            },
            // In VS Code, and to an entry of Claude Code's, it sends that host's keys and a timestamp.
            PayloadSign {
                weight: 60,
                needs_flag: false,
                is_in: |payload| has_key(payload, "timestamp"),
            },
        ],
        events: &[
            EventKind::BeforeTool.named("preToolUse"),
            EventKind::AfterTool.named("postToolUse"),
            EventKind::SessionStart.named("sessionStart"),
            EventKind::Compaction.named("preCompact"),
            EventKind::Prompt.named("userPromptSubmitted"),
            EventKind::TurnEnd.named("agentStop"),
            EventKind::SessionEnd.named("sessionEnd"),
        ],
        shell_tool: "bash",
        // To an entry of Claude Code's, it gives this name to its PowerShell tool too.
        shell: ShellKind::NATIVE,
        other_tools: &[
            ToolKind::Shell(ShellKind::PowerShell).named("powershell"),
            ToolKind::Terminal(ShellKind::Posix).named("write_bash"),
            ToolKind::Terminal(ShellKind::PowerShell).named("write_powershell"),
            ToolKind::Edit.named("create"),
            ToolKind::Edit.named("edit"),
            ToolKind::Edit.named("str_replace_editor"),
            ToolKind::Patch.named("apply_patch"),
            ToolKind::Read.named("view"),
            // The rest are VS Code's.
            ToolKind::Shell(ShellKind::NATIVE).named(EDITOR_SHELL_TOOL),
            ToolKind::Terminal(ShellKind::NATIVE).named("send_to_terminal"),
            ToolKind::Edit.named("create_file"),
            ToolKind::Edit.named("replace_string_in_file"),
            ToolKind::Edit.named("multi_replace_string_in_file"),
            ToolKind::Edit.named("insert_edit_into_file"),
            ToolKind::Edit.named("edit_notebook_file"),
            ToolKind::Read.named("read_file"),
        ],
        fields: PayloadFields {
            tool_name: &["toolName", "tool_name"],
            tool_input: &["toolArgs", "tool_input"],
            tool_result: &["toolResult", "tool_result"],
            session_id: &["sessionId"],
            subagent_id: &["agentId"],
            last_message: &[],
            session_dir: &["cwd"],
            input_path: &["path", "filePath"],
            input_dir: &[],
            input_content: &["file_text", "content"],
            input_old_text: &["old_str", "oldString"],
            input_new_text: &["new_str", "newString", "code", "newCode"],
            input_edits: &["replacements"],
            input_patch: &["input", "patch"],
            input_reads: &[],
            input_typed: &["input", "command"],
        },
        names_event: false,
        prompt_context_tag: None,
        sample_mcp_tool: "github-push_files",
        sample_keys: &["sessionId"],
    },
    replies: ReplyFormat {
        silence: Reply::empty_object,
        deny: |reason| decide("deny", reason),
        denial_sign: DenialSign::JsonValue,
        ask: Some(|reason| decide("ask", reason)),
        add_context: Some(add_context),
        notify: None,
        keep_going: Some(claude::keep_going),
        replace_input: None,
    },
    other_client: Some(OtherClient {
        title: "VS Code",
        shell_tool: EDITOR_SHELL_TOOL,
        may_have_sent: may_be_from_editor,
        sample_payload: sample_editor_payload,
        replies: ReplyFormat {
            silence: Reply::empty_object,
            deny: |reason| merge(&decide("deny", reason), &claude::deny(reason)),
            denial_sign: DenialSign::JsonValue,
            ask: Some(|reason| merge(&decide("ask", reason), &claude::ask(reason))),
            add_context: Some(|event, context| {
                merge(
                    &add_context(event, context),
                    &claude::add_context(event, context),
                )
            }),
            notify: None,
            keep_going: Some(keep_editor_going),
            replace_input: None,
        },
    }),
    behaviour: Behaviour {
        also_runs_entries_of: Some(&claude::FACTS),
        also_loads_rules_of: Some(&claude::FACTS),
        shell_runs_git_hooks: true,
        shell_variable: Some("COPILOT_CLI"),
        follows_cd: false,
        takes_context_before_tool: true,
        loads_rules_on_edit: false,
        loads_rules_on_shell_read: false,
        has_lifecycle: true,
    },
    rules: Some(RuleFacts {
        rank: 3,
        folder: ".github/instructions",
        suffix: ".instructions.md",
        globs_key: "applyTo",
        nests: false,
        activation: RuleActivation::Globs,
        dialect: GlobDialect {
            syntax: GlobSyntax::Plain,
            ignores_case: false,
            bare_name_matches_anywhere: true,
            nested_globs_may_start_at_root: false,
        },
        may_load_other_suffixes: false,
        expects_unquoted_globs: false,
        always_loads_broken_rules: false,
        exclusion: Some(RuleExclusion {
            key: "excludeAgent",
            coding_agents: &["coding-agent", "cloud-agent"],
        }),
        frontmatter: rule_frontmatter,
    }),
    components: ComponentFacts {
        collections: &[Collection {
            folder: "prompts",
            extension: "md",
            kind: ComponentKind::Command,
            needs_name: false,
        }],
        skills: Some(SkillLoading {
            folders: &[".github", ".claude", SHARED_FOLDER],
            yaml: YamlReader::Strict,
            needs_description: false,
            needs_name: false,
            max_name_chars: Some(SPEC_MAX_NAME_CHARS),
            max_description_chars: Some(SPEC_MAX_DESCRIPTION_CHARS),
            finds_grouped: true,
        }),
        agents: None,
        plugin_manifest_folder: Some(PLUGIN_FOLDER),
        extension_manifest: None,
    },
    install: InstallFacts {
        commands_folder: None,
        subagents_folder: None,
        note: None,
        skill_implies_entries: false,
        attribution: Attribution::Personal("`includeCoAuthoredBy` in ~/.copilot/settings.json"),
    },
    reading: &READING,
};

/// This says how Copilot reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: Some(PLUGIN_FOLDER),
    settings_files: &[
        SettingsFile {
            place: HookFiles::AllJsonIn(".github/hooks"),
            reader: None,
            syntax: Syntax::Json,
            rejects_byte_order_mark: true,
            parts: &[SettingsPart::Hooks],
        },
        SettingsFile {
            place: HookFiles::One(".vscode/mcp.json"),
            reader: Some("VS Code"),
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "servers",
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
            "userPromptSubmitted",
            "agentStop",
            "subagentStart",
            "subagentStop",
            "preCompact",
            "errorOccurred",
            "permissionRequest",
            "notification",
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "SessionStart",
            "SessionEnd",
            "UserPromptSubmit",
            "Stop",
            "SubagentStart",
            "SubagentStop",
            "PreCompact",
            "ErrorOccurred",
            "PermissionRequest",
            "Notification",
        ],
        needs_exact_events: true,
        needs_groups: false,
        accepts_lone_group: false,
        needs_type: false,
        types: &[
            // The last three are those of VS Code.
            HookType {
                name: "command",
                keys: &[
                    "bash",
                    "command",
                    "powershell",
                    "exec",
                    "linux",
                    "osx",
                    "windows",
                ],
            },
        ],
        needs_numeric_timeout: true,
        guarded_events: &[],
        only_keys: None,
    }),
    instruction_files: &[".github/copilot-instructions.md", SHARED_INSTRUCTIONS],
    imports: Some(ImportFacts {
        in_rules: false,
        max_hops: 5,
    }),
    cut_off: None,
    skill_keys: &[
        TypedKey {
            name: "name",
            accepts: |value| value.is_string() || value.is_null(),
            help: QUOTE_THE_VALUE,
        },
        TypedKey {
            name: "description",
            accepts: |value| value.is_string() || value.is_null(),
            help: QUOTE_THE_VALUE,
        },
        TypedKey {
            name: "argument-hint",
            accepts: |value| value.is_string() || value.is_null(),
            help: QUOTE_THE_VALUE,
        },
        TypedKey {
            name: "disable-model-invocation",
            accepts: Value::is_boolean,
            help: "write `true` or `false`, without quotes",
        },
        TypedKey {
            name: "user-invocable",
            accepts: Value::is_boolean,
            help: "write `true` or `false`, without quotes",
        },
        TypedKey {
            name: "allowed-tools",
            accepts: |value| value.is_string() || value.is_array(),
            help: "write a list of tools, or remove the key",
        },
    ],
};

const PLUGIN_FOLDER: &str = ".github/plugin";

const EDITOR_SHELL_TOOL: &str = "run_in_terminal";

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Permission<'a> {
    permission_decision: &'a str,
    permission_decision_reason: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct AddedContext<'a> {
    additional_context: &'a str,
}

fn decide(decision: &str, reason: &str) -> Reply {
    Reply::json(&Permission {
        permission_decision: decision,
        permission_decision_reason: reason,
    })
}

fn add_context(_event: &str, context: &str) -> Reply {
    Reply::json(&AddedContext {
        additional_context: context,
    })
}

/// Returns whether VS Code may have sent `payload`. Only a tool's events tell it apart from the CLI
/// running an entry of Claude Code's, so these replies hold the shapes of both.
fn may_be_from_editor(payload: &Value) -> bool {
    if has_key(payload, "tool_name") {
        return has_key(payload, "tool_use_id") || has_key(payload, "transcript_path");
    }
    has_key(payload, "hook_event_name") || has_key(payload, "hookEventName")
}

fn sample_editor_payload(dir: &Path, input: &Value) -> Value {
    json!({
        "timestamp": "",
        "transcript_path": "",
        "hook_event_name": "PreToolUse",
        "cwd": dir.to_string_lossy(),
        "tool_name": EDITOR_SHELL_TOOL,
        "tool_input": input,
    })
}

fn keep_editor_going(reason: &str) -> Reply {
    let nested = json!({
        "hookSpecificOutput": { "hookEventName": "Stop", "decision": "block", "reason": reason },
    });
    merge(&claude::keep_going(reason), &Reply::json(&nested))
}

/// Returns one reply with the keys of two.
fn merge(one: &Reply, other: &Reply) -> Reply {
    let keys_of = |reply: &Reply| -> Map<String, Value> {
        serde_json::from_str(&reply.stdout).expect("each of these replies is a JSON object")
    };

    let mut keys = keys_of(one);
    keys.extend(keys_of(other));
    Reply::json(&keys)
}

fn rule_frontmatter(scope: RuleScope<'_>) -> Option<String> {
    let globs = match scope {
        RuleScope::Always => "**".to_owned(),
        RuleScope::OnRequest => return None,
        RuleScope::Globs(globs) => globs.join(","),
    };
    Some(format!("applyTo: {}\n", yaml_string(&globs)))
}
