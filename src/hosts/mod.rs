//! The agent hosts, and where each keeps its files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    Copilot,
    Cursor,
    Kiro,
}

/// Paths relative to a repository's root, or to the home folder.
pub struct Places {
    pub settings: &'static str,
    pub instructions: Option<&'static str>,
    pub skills: &'static str,
}

pub struct Facts {
    pub name: &'static str,
    /// Its settings file, with steward's entries alone.
    pub template: &'static str,
    pub project: Places,
    pub user: Places,
    /// A repository with one of these uses the host.
    pub signs: &'static [&'static str],
    pub shell_tool: &'static str,
    pub before_event: &'static str,
    /// How long it waits for an entry that sets no timeout.
    pub patience: Duration,
}

const SHARED_SKILLS: &str = ".agents/skills";
/// What marks a hook entry as steward's.
pub const COMMAND: &str = "steward hook agent";
/// What ends each file of the skill, and each command, that steward writes.
pub const STAMP: &str =
    "\n<!-- Written by `steward install`, which keeps this file once you edit it. ";
/// The skill that steward installs.
pub const SKILL: &str = "using-steward";

/// What marks steward's block in an instruction file.
pub const BLOCK_START: &str = "<!-- STEWARD_START -->";
pub const BLOCK_END: &str = "<!-- STEWARD_END -->";

/// An instruction file's own words.
pub fn without_block(text: &str) -> String {
    let parts = text
        .split_once(BLOCK_START)
        .and_then(|(before, rest)| Some((before, rest.split_once(BLOCK_END)?.1)));
    parts.map_or_else(
        || text.to_owned(),
        |(before, after)| [before.trim_end(), after].concat(),
    )
}

impl Host {
    pub const ALL: [Self; 6] = [
        Self::Claude,
        Self::Codex,
        Self::Gemini,
        Self::Copilot,
        Self::Cursor,
        Self::Kiro,
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|host| host.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// As its makers write it.
    pub fn title(self) -> &'static str {
        [
            "Claude Code",
            "Codex",
            "Gemini CLI",
            "Copilot",
            "Cursor",
            "Kiro",
        ][self as usize]
    }

    /// The hosts of a `--host` list, which may say `all` or `none`.
    pub fn all_named(list: &[String]) -> anyhow::Result<Vec<Self>> {
        let names = Self::ALL.map(Self::name);
        let typed: Vec<_> = list
            .iter()
            .map(|typed| typed.trim().to_lowercase())
            .collect();
        if let Some(unknown) = typed.iter().find(|typed| {
            !["all", "none"]
                .iter()
                .chain(&names)
                .any(|name| name == typed)
        }) {
            let nearest = text::nearest(unknown, names).unwrap_or_default();
            anyhow::bail!(
                "`{unknown}` is not a host; did you mean `{nearest}`? The hosts are {}",
                names.join(", ")
            );
        }
        Ok(Self::ALL
            .into_iter()
            .filter(|host| {
                typed
                    .iter()
                    .any(|typed| typed == "all" || typed == host.name())
            })
            .collect())
    }

    pub fn facts(self) -> Facts {
        let places = |settings, instructions, skills| Places {
            settings,
            instructions,
            skills,
        };
        match self {
            Self::Claude => Facts {
                name: "claude",
                template: include_str!("../../templates/hosts/claude.json"),
                project: places(".claude/settings.json", Some("CLAUDE.md"), ".claude/skills"),
                user: places(
                    ".claude/settings.json",
                    Some(".claude/CLAUDE.md"),
                    ".claude/skills",
                ),
                signs: &[".claude", "CLAUDE.md"],
                shell_tool: "Bash",
                before_event: "PreToolUse",
                patience: Duration::from_mins(10),
            },
            Self::Codex => Facts {
                name: "codex",
                template: include_str!("../../templates/hosts/codex.json"),
                project: places(".codex/hooks.json", Some("AGENTS.md"), SHARED_SKILLS),
                user: places(".codex/hooks.json", Some(".codex/AGENTS.md"), SHARED_SKILLS),
                signs: &[".codex", "AGENTS.md"],
                shell_tool: "Bash",
                before_event: "PreToolUse",
                patience: Duration::from_mins(10),
            },
            Self::Gemini => Facts {
                name: "gemini",
                template: include_str!("../../templates/hosts/gemini.json"),
                project: places(".gemini/settings.json", Some("GEMINI.md"), SHARED_SKILLS),
                user: places(
                    ".gemini/settings.json",
                    Some(".gemini/GEMINI.md"),
                    SHARED_SKILLS,
                ),
                signs: &[".gemini", "GEMINI.md"],
                shell_tool: "run_shell_command",
                before_event: "BeforeTool",
                patience: Duration::from_mins(1),
            },
            Self::Copilot => Facts {
                name: "copilot",
                template: include_str!("../../templates/hosts/copilot.json"),
                project: places(
                    ".github/hooks/steward.json",
                    Some(".github/copilot-instructions.md"),
                    SHARED_SKILLS,
                ),
                user: places(
                    ".copilot/hooks/steward.json",
                    Some(".copilot/copilot-instructions.md"),
                    SHARED_SKILLS,
                ),
                signs: &[
                    ".github/copilot-instructions.md",
                    ".github/instructions",
                    ".github/hooks",
                    ".github/agents",
                    ".copilot",
                ],
                shell_tool: "bash",
                before_event: "preToolUse",
                patience: Duration::from_secs(30),
            },
            Self::Cursor => Facts {
                name: "cursor",
                template: include_str!("../../templates/hosts/cursor.json"),
                project: places(".cursor/hooks.json", Some("AGENTS.md"), SHARED_SKILLS),
                user: places(".cursor/hooks.json", None, SHARED_SKILLS),
                signs: &[".cursor", ".cursorrules"],
                shell_tool: "Shell",
                before_event: "preToolUse",
                patience: Duration::from_secs(30),
            },
            Self::Kiro => Facts {
                name: "kiro",
                template: include_str!("../../templates/hosts/kiro.json"),
                project: places(
                    ".kiro/hooks/steward.json",
                    Some("AGENTS.md"),
                    ".kiro/skills",
                ),
                user: places(".kiro/hooks/steward.json", None, ".kiro/skills"),
                signs: &[".kiro"],
                shell_tool: "execute_bash",
                before_event: "PreToolUse",
                patience: Duration::from_secs(30),
            },
        }
    }

    /// The settings files that the host reads for a repository at `root`.
    pub fn settings_files(self, root: &Path) -> Vec<PathBuf> {
        let facts = self.facts();
        let personal = (self == Self::Claude).then(|| root.join(".claude/settings.local.json"));
        let user = std::env::home_dir().map(|home| home.join(facts.user.settings));
        [Some(root.join(facts.project.settings)), personal, user]
            .into_iter()
            .flatten()
            .collect()
    }

    /// Settings as the host would read them. Only Gemini accepts comments; the others ignore a file that has one.
    pub fn parse_settings(self, bytes: &[u8]) -> Result<Value, String> {
        let source = text::decode(bytes);
        if source.trim().is_empty() {
            return Ok(Value::Object(Default::default()));
        }
        let settings = serde_json::from_str(&source).or_else(|error| {
            let lenient = jsonc_parser::ParseOptions {
                allow_missing_commas: false,
                allow_loose_object_property_names: false,
                ..Default::default()
            };
            let parsed = (self == Self::Gemini).then(|| {
                jsonc_parser::parse_to_ast(&source, &Default::default(), &lenient)
                    .ok()?
                    .value
            });
            parsed
                .flatten()
                .map(Value::from)
                .ok_or_else(|| format!("it is not valid JSON ({error})"))
        })?;
        Some(settings)
            .filter(Value::is_object)
            .ok_or_else(|| "it is not a JSON object".into())
    }

    /// Steward's entries for the event that comes before a tool.
    pub fn gates_in(self, settings: &Value) -> Vec<Gate> {
        let event = self.facts().before_event;
        let groups = settings["hooks"]
            .get(event)
            .unwrap_or(&settings["hooks"])
            .as_array()
            .into_iter()
            .flatten();
        let groups =
            groups.filter(|group| group.get("trigger").is_none_or(|trigger| trigger == event));
        let entries = groups.flat_map(|group| {
            group["hooks"]
                .as_array()
                .map_or(std::slice::from_ref(group), Vec::as_slice)
                .iter()
                .map(move |entry| (group, entry))
        });
        let gate = |(group, entry): (&Value, &Value)| {
            let timeout = entry
                .get("timeoutSec")
                .or(entry.get("timeout"))
                .and_then(Value::as_f64);
            let timeout = timeout.and_then(|number| {
                Duration::try_from_secs_f64(if self == Self::Gemini {
                    number / 1000.0
                } else {
                    number
                })
                .ok()
            });
            Some(Gate {
                command: command_of(entry)?.to_owned(),
                matcher: group["matcher"].as_str().unwrap_or("").to_owned(),
                timeout,
                can_block: can_block(entry)
                    && (entry["type"] == "command" || matches!(self, Self::Cursor | Self::Kiro)),
            })
        };
        entries.filter_map(gate).collect()
    }

    /// Steward's entries in every settings file that the host would read.
    pub fn gates(self, root: &Path) -> Vec<Gate> {
        let read = |file: PathBuf| self.parse_settings(&std::fs::read(file).ok()?).ok();
        self.settings_files(root)
            .into_iter()
            .filter_map(read)
            .flat_map(|settings| self.gates_in(&settings))
            .collect()
    }
}

pub struct Gate {
    pub command: String,
    pub matcher: String,
    pub timeout: Option<Duration>,
    /// Whether the host waits for it on every call of the tools that it matches.
    pub can_block: bool,
}

/// The command of a hook entry that calls steward.
fn command_of(entry: &Value) -> Option<&str> {
    [
        &entry["command"],
        &entry["bash"],
        &entry["action"]["command"],
    ]
    .into_iter()
    .filter_map(Value::as_str)
    .find(|command| command.contains(COMMAND))
}

/// Whether a settings file names steward's command anywhere, even if it is not valid JSON.
pub fn calls_steward(settings: &Path) -> bool {
    std::fs::read(settings).is_ok_and(|bytes| text::decode(&bytes).contains(COMMAND))
}

/// A command that does more than call steward is the user's own, and is left alone.
pub fn is_stewards(entry: &Value) -> bool {
    command_of(entry).is_some_and(|command| {
        command.starts_with(COMMAND) || command.starts_with("command -v steward ")
    })
}

pub fn can_block(entry: &Value) -> bool {
    entry["async"] != true && entry.get("if").is_none()
}
