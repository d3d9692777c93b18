//! This module describes Kiro. Its hooks have no reply envelope, so steward can only block a call
//! or stay silent.

use std::time::Duration;

use super::components::{Collection, ComponentFacts, ComponentKind};
use super::facts::{
    Attribution, Behaviour, HostFacts, InstallFacts, InstructionFacts, Places, SHARED_INSTRUCTIONS,
};
use super::payload::{EventKind, PayloadFields, PayloadFormat, PayloadSign, ShellKind, ToolKind};
use super::reading::{ReadingFacts, ServerList, SettingsFile, SettingsPart, Syntax};
use super::reply::{DenialSign, Reply, ReplyFormat};
use super::rules::{GlobDialect, GlobSyntax, RuleActivation, RuleFacts, RuleScope, yaml_list};
use super::settings::{HookFiles, HookSettings, SettingsForm, TimeoutUnit};

/// This describes Kiro.
pub static FACTS: HostFacts = HostFacts {
    name: "kiro",
    title: "Kiro",
    folder: ".kiro",
    signs: &[".kiro"],
    project: Places {
        settings: ".kiro/hooks/steward.json",
        instructions: Some(SHARED_INSTRUCTIONS),
        skills: ".kiro/skills",
    },
    user: Places {
        settings: ".kiro/hooks/steward.json",
        instructions: None,
        skills: ".kiro/skills",
    },
    folder_variables: &[],
    instructions: InstructionFacts {
        alternative_file: None,
        hides_shared_file: false,
        checked_files: &[],
        personal_file: None,
        session_state: None,
    },
    other_credential_files: &[".kiro/settings/mcp.json", ".kiro/settings/cli.json"],
    settings: HookSettings {
        form: SettingsForm::Json,
        template: include_str!("../../templates/hosts/kiro.json"),
        personal_file: None,
        hook_files: &[HookFiles::AllJsonIn(".kiro/hooks")],
        allows_comments: false,
        gate_event: "PreToolUse",
        matcher_aliases: &[],
        command_pointers: &["/command", "/action/command"],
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
            weight: 40,
            needs_flag: false,
            is_in: |payload| {
                let tool = payload["tool_name"].as_str();
                matches!(
                    tool,
                    Some(SHELL_TOOL | "execute_pwsh" | "fs_write" | "fs_append" | "fs_read")
                )
            },
        }],
        events: &[EventKind::BeforeTool.named("PreToolUse")],
        shell_tool: SHELL_TOOL,
        shell: ShellKind::Posix,
        other_tools: &[
            ToolKind::Shell(ShellKind::PowerShell).named("execute_pwsh"),
            ToolKind::Edit.named("fs_write"),
            ToolKind::Edit.named("str_replace"),
            ToolKind::Append.named("fs_append"),
            ToolKind::Delete.named("delete_file"),
            ToolKind::Read.named("fs_read"),
            ToolKind::Read.named("read_file"),
        ],
        fields: PayloadFields {
            tool_name: &["tool_name"],
            tool_input: &["tool_input"],
            tool_result: &["tool_response"],
            session_id: &["session_id"],
            subagent_id: &[],
            last_message: &[],
            session_dir: &["cwd"],
            input_path: &["path", "targetFile"],
            input_dir: &["working_dir", "cwd"],
            input_content: &["file_text", "text"],
            input_old_text: &["old_str", "oldStr"],
            input_new_text: &["new_str", "newStr"],
            input_edits: &[],
            input_patch: &[],
            input_reads: &["operations"],
            input_typed: &[],
        },
        names_event: true,
        prompt_context_tag: None,
        sample_mcp_tool: "mcp_github_push_files",
        sample_keys: &[],
    },
    replies: ReplyFormat {
        // Kiro may hand whatever a hook prints to the model, even `{}`.
        silence: || Reply::text(String::new()),
        deny,
        denial_sign: DenialSign::ExitCode(DENIAL_EXIT_CODE),
        ask: None,
        add_context: None,
        notify: None,
        keep_going: None,
        replace_input: None,
    },
    other_client: None,
    behaviour: Behaviour {
        also_runs_entries_of: None,
        also_loads_rules_of: None,
        shell_runs_git_hooks: true,
        shell_variable: None,
        follows_cd: false,
        takes_context_before_tool: false,
        loads_rules_on_edit: true,
        loads_rules_on_shell_read: false,
        has_lifecycle: false,
    },
    rules: Some(RuleFacts {
        rank: 4,
        folder: ".kiro/steering",
        suffix: ".md",
        globs_key: "fileMatchPattern",
        nests: false,
        activation: RuleActivation::InclusionKey,
        dialect: GlobDialect {
            syntax: GlobSyntax::Rooted,
            ignores_case: false,
            bare_name_matches_anywhere: true,
            nested_globs_may_start_at_root: false,
        },
        may_load_other_suffixes: false,
        expects_unquoted_globs: false,
        always_loads_broken_rules: false,
        exclusion: None,
        frontmatter: |scope| Some(rule_frontmatter(scope)),
    }),
    components: ComponentFacts {
        collections: &[Collection {
            folder: "agents",
            extension: "json",
            kind: ComponentKind::Agent,
            needs_name: false,
        }],
        skills: None,
        agents: None,
        plugin_manifest_folder: None,
        extension_manifest: None,
    },
    install: InstallFacts {
        commands_folder: None,
        subagents_folder: None,
        note: Some(
            "kiro's CLI reads hooks from an agent's own file: \
             add `steward hook agent --host kiro` to its preToolUse",
        ),
        skill_implies_entries: false,
        attribution: Attribution::Unasked,
    },
    reading: &READING,
};

/// This says how Kiro reads a repository's files.
static READING: ReadingFacts = ReadingFacts {
    plugin_sign: None,
    settings_files: &[
        SettingsFile {
            place: HookFiles::AllJsonIn(".kiro/hooks"),
            reader: None,
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[],
        },
        SettingsFile {
            place: HookFiles::One(".kiro/settings/mcp.json"),
            reader: None,
            syntax: Syntax::LenientJson,
            rejects_byte_order_mark: false,
            parts: &[SettingsPart::Servers(ServerList {
                key: "mcpServers",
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

const SHELL_TOOL: &str = "execute_bash";
const DENIAL_EXIT_CODE: u8 = 2;

fn deny(reason: &str) -> Reply {
    Reply {
        stdout: String::new(),
        stderr: format!("{reason}\n"),
        exit_code: DENIAL_EXIT_CODE,
    }
}

fn rule_frontmatter(scope: RuleScope<'_>) -> String {
    match scope {
        RuleScope::Always => "inclusion: always\n".to_owned(),
        RuleScope::OnRequest => "inclusion: manual\n".to_owned(),
        RuleScope::Globs(globs) => {
            format!(
                "inclusion: fileMatch\nfileMatchPattern: {}\n",
                yaml_list(globs)
            )
        }
    }
}
