//! This module describes Claude Code. Several other hosts imitate its payloads and its replies.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use super::components::{
    AgentLoading, Collection, ComponentFacts, ComponentKind, SkillLoading, YamlReader,
};
use super::facts::{
    Attribution, AttributionSetting, Behaviour, FolderVariable, HostFacts, InstallFacts,
    InstructionFacts, Places, SHARED_INSTRUCTIONS,
};
use super::marketplace::{PluginFacts, PluginSwitch};
use super::payload::{
    EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind, has_key,
};
use super::reading::{
    COMMAND_HOOK, HookGrammar, HookType, ImportFacts, PermissionFlaw, PermissionGrammar,
    PermissionList, ReadingFacts, ServerList, SettingsFile, SettingsPart, Syntax,
};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::rules::{GlobDialect, GlobSyntax, RuleActivation, RuleFacts, RuleScope, yaml_list};
use super::settings::{HookFiles, HookSettings, HookSwitch, SettingsForm, SwitchKind, TimeoutUnit};

/// This describes Claude Code.
pub static FACTS: HostFacts = HostFacts {
    name: "claude",
    title: "Claude Code",
    folder: ".claude",
    signs: &[".claude", "CLAUDE.md"],
    project: Places {
        settings: ".claude/settings.json",
        instructions: Some("CLAUDE.md"),
        skills: ".claude/skills",
    },
    user: Places {
        settings: ".claude/settings.json",
        instructions: Some(".claude/CLAUDE.md"),
        skills: ".claude/skills",
    },
    folder_variables: &[FolderVariable {
        name: "CLAUDE_CONFIG_DIR",
        replaces: ".claude",
    }],
    instructions: InstructionFacts {
        alternative_file: Some(".claude/CLAUDE.md"),
        hides_shared_file: true,
        checked_files: &["CLAUDE.md", ".claude/CLAUDE.md"],
        personal_file: Some("CLAUDE.local.md"),
        session_state: Some(".claude/context/session-state.md"),
    },
    other_credential_files: &[
        ".mcp.json",
        ".claude.json",
        ".credentials.json",
        "claude_desktop_config.json",
    ],
    settings: HookSettings {
        form: SettingsForm::Json,
        // Its `.+-.+` matches MCP tools as Copilot names them, since Copilot runs these entries too.
        template: include_str!("../../templates/hosts/claude.json"),
        personal_file: Some(".claude/settings.local.json"),
        hook_files: &[
            HookFiles::One(".claude/settings.json"),
            HookFiles::One(".claude-plugin/plugin.json"),
        ],
        allows_comments: false,
        gate_event: GATE_EVENT,
        matcher_aliases: &[],
        command_pointers: &["/command"],
        windows_command_key: None,
        needs_command_type: true,
        timeout_keys: &["timeout"],
        timeout_unit: TimeoutUnit::Seconds,
        default_timeout: Duration::from_mins(10),
        switches: &[DISABLE_ALL_HOOKS],
        feature_flags: None,
        start_folder_variable: Some("CLAUDE_PROJECT_DIR"),
        plugin: Some(PluginFacts {
            manifest: ".claude-plugin/plugin.json",
            hooks_file: "hooks/hooks.json",
            manifest_names_hooks: false,
            switch: PluginSwitch::HookSettings,
            cache_folder: Some(".claude/plugins/cache"),
        }),
    },
    payload: PayloadFormat {
        // Most hosts send this key, so it counts only where nothing else does.
        signs: &[PayloadSign {
            weight: 10,
            needs_flag: false,
            is_in: |payload| has_key(payload, "transcript_path"),
        }],
        events: &[
            EventKind::BeforeTool.named(GATE_EVENT),
            EventKind::AfterTool.named("PostToolUse"),
            EventKind::AfterTool.named("PostToolUseFailure"),
            EventKind::SessionStart.named("SessionStart"),
            EventKind::Compaction.named("PreCompact"),
            EventKind::Prompt.named("UserPromptSubmit"),
            EventKind::SubagentStart.named("SubagentStart"),
            EventKind::SubagentStop.named("SubagentStop"),
            EventKind::TurnEnd.named("Stop"),
            EventKind::SessionEnd.named("SessionEnd"),
        ],
        shell_tool: "Bash",
        shell: ShellKind::Posix,
        other_tools: &[
            ToolKind::Shell(ShellKind::PowerShell).named("PowerShell"),
            ToolKind::Terminal(ShellKind::Posix).named("Monitor"),
            ToolKind::Edit.named("Write"),
            ToolKind::Edit.named("Edit"),
            ToolKind::Edit.named("MultiEdit"),
            ToolKind::Edit.named("NotebookEdit"),
            ToolKind::Read.named("Read"),
            ToolKind::Delegate.named("Agent"),
            ToolKind::Delegate.named("Task"),
        ],
        fields: PayloadFields {
            tool_name: &["tool_name"],
            tool_input: &["tool_input"],
            tool_result: &["tool_response", "error"],
            session_id: &["session_id"],
            subagent_id: &["agent_id"],
            last_message: &["last_assistant_message"],
            session_dir: &["cwd"],
            input_path: &["file_path", "notebook_path"],
            input_dir: &[],
            input_content: &["content"],
            input_old_text: &["old_string"],
            input_new_text: &["new_string", "new_source"],
            input_edits: &["edits"],
            input_patch: &[],
            input_reads: &[],
            input_typed: &["command"],
        },
        names_event: true,
        prompt_context_tag: None,
        sample_mcp_tool: "mcp__github__push_files",
        sample_keys: &["transcript_path"],
    },
    replies: ReplyFormat {
        silence: Reply::empty_object,
        deny,
        denial_sign: DenialSign::JsonValue,
        ask: Some(ask),
        add_context: Some(add_context),
        notify: Some(notify),
        keep_going: Some(keep_going),
        replace_input: Some(replace_input),
    },
    other_client: None,
    behaviour: Behaviour {
        also_runs_entries_of: None,
        also_loads_rules_of: None,
        shell_runs_git_hooks: true,
        shell_variable: Some("CLAUDECODE"),
        follows_cd: true,
        takes_context_before_tool: true,
        loads_rules_on_edit: true,
        loads_rules_on_shell_read: true,
        has_lifecycle: true,
    },
    rules: Some(RuleFacts {
        rank: 1,
        folder: ".claude/rules",
        suffix: ".md",
        globs_key: "paths",
        nests: true,
        activation: RuleActivation::Globs,
        dialect: GlobDialect {
            syntax: GlobSyntax::Gitignore,
            ignores_case: true,
            bare_name_matches_anywhere: true,
            nested_globs_may_start_at_root: false,
        },
        may_load_other_suffixes: false,
        expects_unquoted_globs: false,
        always_loads_broken_rules: true,
        exclusion: None,
        frontmatter: rule_frontmatter,
    }),
    components: ComponentFacts {
        collections: &[Collection {
            folder: "agents",
            extension: "md",
            kind: ComponentKind::Agent,
            needs_name: true,
        }],
        skills: Some(SkillLoading {
            folders: &[".claude"],
            yaml: YamlReader::Forgiving,
            needs_description: false,
            needs_name: false,
            max_name_chars: None,
            max_description_chars: None,
            finds_grouped: false,
        }),
        agents: Some(AgentLoading {
            needs_name: false,
            is_valid_name: |name| !name.contains(':') && !name.starts_with('-'),
            loads_plugin_agents: true,
        }),
        plugin_manifest_folder: None,
        extension_manifest: None,
    },
    install: InstallFacts {
        commands_folder: Some(".claude/commands"),
        subagents_folder: Some(".claude/agents"),
        note: None,
        skill_implies_entries: true,
        attribution: Attribution::Project(AttributionSetting {
            path: ["attribution", "commit"],
            older_switch: "includeCoAuthoredBy",
        }),
    },
    reading: &READING,
};

/// This says how Claude Code reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: Some(".claude-plugin"),
    settings_files: &[
        SettingsFile {
            place: HookFiles::One(".claude/settings.json"),
            reader: None,
            syntax: Syntax::Json,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Hooks, PERMISSIONS],
        },
        SettingsFile {
            place: HookFiles::One(".claude/settings.local.json"),
            reader: None,
            syntax: Syntax::Json,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Hooks, PERMISSIONS],
        },
        // Visual Studio reads a file of this name too, beside a solution.
        SettingsFile {
            place: HookFiles::One(".mcp.json"),
            reader: None,
            syntax: Syntax::Json,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "mcpServers",
                foreign_extensions: &["sln", "slnx"],
            })],
        },
    ],
    hooks: Some(HookGrammar {
        events: &[
            "PreToolUse",
            "PostToolUse",
            "PostToolUseFailure",
            "PostToolBatch",
            "Notification",
            "UserPromptSubmit",
            "UserPromptExpansion",
            "SessionStart",
            "SessionEnd",
            "Stop",
            "StopFailure",
            "Interrupt",
            "SubagentStart",
            "SubagentStop",
            "PreCompact",
            "PostCompact",
            "PreModelSwitch",
            "PostModelSwitch",
            "PermissionRequest",
            "PermissionDenied",
            "Setup",
            "TeammateIdle",
            "TaskCreated",
            "TaskCompleted",
            "Elicitation",
            "ElicitationResult",
            "ConfigChange",
            "WorktreeCreate",
            "WorktreeRemove",
            "InstructionsLoaded",
            "CwdChanged",
            "FileChanged",
            "DirectoryAdded",
            "MessageDisplay",
        ],
        needs_exact_events: true,
        needs_groups: true,
        accepts_lone_group: false,
        needs_type: true,
        types: &[
            COMMAND_HOOK,
            HookType {
                name: "prompt",
                keys: &["prompt"],
            },
            HookType {
                name: "agent",
                keys: &["prompt"],
            },
            HookType {
                name: "http",
                keys: &["url"],
            },
            HookType {
                name: "mcp_tool",
                keys: &["tool"],
            },
        ],
        needs_numeric_timeout: true,
        guarded_events: &["PreToolUse", "PermissionRequest"],
        only_keys: None,
    }),
    instruction_files: &[
        "CLAUDE.md",
        ".claude/CLAUDE.md",
        "CLAUDE.local.md",
        SHARED_INSTRUCTIONS,
    ],
    imports: Some(ImportFacts {
        in_rules: true,
        max_hops: 4,
    }),
    cut_off: None,
    skill_keys: &[],
};

const PERMISSIONS: SettingsPart = SettingsPart::Permissions(PermissionGrammar {
    key: "permissions",
    lists: &["allow", "ask", "deny"],
    find_flaw: find_permission_flaw,
});

/// This setting turns every hook off.
pub const DISABLE_ALL_HOOKS: HookSwitch = HookSwitch {
    key: "disableAllHooks",
    kind: SwitchKind::Disables,
    overrides_lower_files: true,
};

const GATE_EVENT: &str = "PreToolUse";

/// Returns the reply that refuses a tool call.
pub fn deny(reason: &str) -> Reply {
    decide("deny", reason)
}

/// Returns the reply that hands `context` to the model.
pub fn add_context(event: &str, context: &str) -> Reply {
    let output = EventOutput::Context {
        additional_context: context,
    };
    reply_to_event(event, output)
}

/// Returns the reply that keeps the agent from ending its turn.
pub fn keep_going(reason: &str) -> Reply {
    Reply::json(&Objection {
        decision: "block",
        reason,
    })
}

#[derive(Serialize)]
struct Objection<'a> {
    decision: &'a str,
    reason: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    hook_specific_output: NamedOutput<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct NamedOutput<'a> {
    hook_event_name: &'a str,
    #[serde(flatten)]
    output: EventOutput<'a>,
}

#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum EventOutput<'a> {
    Permission {
        permission_decision: &'a str,
        permission_decision_reason: &'a str,
    },
    Context {
        additional_context: &'a str,
    },
    Input {
        updated_input: &'a Value,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Notification<'a> {
    system_message: &'a str,
}

/// Returns the reply that has the host ask the person about a tool call.
pub fn ask(reason: &str) -> Reply {
    decide("ask", reason)
}

fn decide(decision: &str, reason: &str) -> Reply {
    let output = EventOutput::Permission {
        permission_decision: decision,
        permission_decision_reason: reason,
    };
    reply_to_event(GATE_EVENT, output)
}

fn notify(message: &str) -> Reply {
    Reply::json(&Notification {
        system_message: message,
    })
}

fn replace_input(event: &str, input: &Value) -> Reply {
    let output = EventOutput::Input {
        updated_input: input,
    };
    reply_to_event(event, output)
}

fn reply_to_event(event: &str, output: EventOutput<'_>) -> Reply {
    Reply::json(&Envelope {
        hook_specific_output: NamedOutput {
            hook_event_name: event,
            output,
        },
    })
}

fn rule_frontmatter(scope: RuleScope<'_>) -> Option<String> {
    match scope {
        RuleScope::Always => Some(String::new()),
        RuleScope::OnRequest => None,
        RuleScope::Globs(globs) => Some(format!("paths: {}\n", yaml_list(globs))),
    }
}

/// Returns why `rule`, which should be `Tool` or `Tool(pattern)`, has no effect in `list`.
fn find_permission_flaw(rule: &str, list: &PermissionList<'_>) -> Option<PermissionFlaw> {
    let flaw = |reason, help| Some(PermissionFlaw { reason, help });

    // JSON has no comments, so people put headings among the rules.
    if !rule.starts_with(|first: char| first.is_ascii_alphabetic() || first == '*') {
        return None;
    }

    let (tool, pattern) = match rule.trim_end().split_once('(') {
        Some((tool, rest)) => (tool, Some(rest)),
        None => (rule.trim_end(), None),
    };
    let is_unclosed = pattern.is_some_and(|rest| !rest.ends_with(')'));
    if is_unclosed || tool.contains([')', ' ']) {
        return flaw(
            "it is neither `Tool` nor `Tool(pattern)`",
            "write it as in `Bash(npm run *)`, with nothing after the last `)`",
        );
    }
    if tool.starts_with(char::is_lowercase) && !tool.contains('_') {
        return flaw(
            "a tool's name starts with a capital letter",
            "name the tool as in `Bash(npm run *)` or `Read`",
        );
    }
    if list.name == "allow" && matches!(tool, "*" | "mcp__*") {
        return flaw(
            "a rule that allows must name its tool or its server",
            "name each tool, or each server as in `mcp__github__*`",
        );
    }
    find_pattern_flaw(tool, pattern?.strip_suffix(')')?, list)
}

/// Returns why `tool` takes no such `pattern` in `list`.
fn find_pattern_flaw(
    tool: &str,
    pattern: &str,
    list: &PermissionList<'_>,
) -> Option<PermissionFlaw> {
    let flaw = |reason, help| Some(PermissionFlaw { reason, help });
    let allows = list.name == "allow";
    let is_covered_by = |other: &str| {
        list.rules.contains(other) || list.rules.contains(format!("{other}({pattern})").as_str())
    };

    match tool {
        _ if pattern == "*" => None,
        _ if pattern.is_empty() || pattern == ":*" => flaw(
            "its pattern is empty",
            "give it a pattern, or remove the parentheses to match every call",
        ),
        _ if tool.starts_with("mcp__") && (allows || !pattern.contains(':')) => flaw(
            "an MCP tool takes no such pattern",
            "remove the parentheses, and name the tool as in `mcp__github__get_issue`",
        ),
        "WebFetch" if !pattern.starts_with("domain:") => flaw(
            "`WebFetch` takes only a domain",
            "write it as in `WebFetch(domain:example.com)`",
        ),
        "WebSearch" if pattern.contains(['*', '?']) => flaw(
            "`WebSearch` takes no wildcard",
            "write `WebSearch` alone, or with the exact words",
        ),
        "Read" | "Edit" | "Write" if pattern.ends_with(":*") => flaw(
            "`:*` is for commands, and not for paths",
            "write a glob, as in `Read(src/**)`",
        ),
        // Among the rules that allow, such a rule costs only a prompt.
        "Write" if !allows && !is_covered_by("Edit") && !is_covered_by("Read") => flaw(
            "only `Edit` rules guard a path against writing",
            "write `Edit` in place of `Write`",
        ),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn has_flaw(name: &'static str, rule: &str) -> bool {
        let rules = [rule, "Edit(covered)"].into();
        find_permission_flaw(rule, &PermissionList { name, rules }).is_some()
    }

    #[test]
    fn a_malformed_permission_rule_has_a_flaw_in_any_list() {
        for rule in [
            "Bash(npm run",
            "Bash npm)",
            "Bash(ls) x",
            "Bash (ls)",
            "Bash()",
            "Bash(:*)",
            "bash(ls)",
            "npm run test",
            "mcp__a__b(x)",
            "WebFetch(https://example.com)",
            "WebSearch(a*)",
            "Read(a:*)",
        ] {
            assert!(has_flaw("allow", rule) && has_flaw("deny", rule), "{rule}");
        }
    }

    #[test]
    fn an_odd_permission_rule_that_works_has_none() {
        for rule in [
            "Bash(echo (a)",
            "Bash(git:* push)",
            "WebFetch(*)",
            "Skill(a:*)",
            "NewTool(x)",
            "mcp__a__*",
            "Write(covered)",
            "// Git (read only",
        ] {
            assert!(
                !has_flaw("allow", rule) && !has_flaw("deny", rule),
                "{rule}"
            );
        }
    }

    #[test]
    fn some_permission_rules_depend_on_their_list() {
        for rule in ["mcp__*", "mcp__a__b(owner:me)"] {
            assert!(has_flaw("allow", rule) && !has_flaw("deny", rule), "{rule}");
        }
        assert!(has_flaw("deny", "Write(.env)") && !has_flaw("allow", "Write(.env)"));
    }
}
