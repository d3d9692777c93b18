//! The commands that agent hosts' settings name.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::{CODE, Diagnosis, Fault, Gate, samples, try_in};
use crate::fs::plan::Plan;
use crate::git::{Repo, ScratchRepo};
use crate::hosts::{self, Host};
use crate::setup::{self, InstallSummary, Site};
use crate::text;

pub fn examine(repo: &Repo, diagnosis: &mut Diagnosis) -> Result<()> {
    let Some(site) = Site::project(repo) else {
        return Ok(());
    };
    let (root, in_use) = (site.base(), site.hosts_in_use());
    for host in Host::ALL {
        let install = format!("run `steward install --host {}`", host.name());
        let mut files: Vec<_> = host
            .settings_files(root)
            .iter()
            .filter(|file| hosts::calls_steward(file))
            .map(|file| {
                file.strip_prefix(root)
                    .unwrap_or(file)
                    .display()
                    .to_string()
            })
            .collect();
        if files.is_empty() {
            if host == Host::Claude && root.join(".claude/skills/using-steward").exists() {
                diagnosis.gates.push(Gate {
                    name: host.name().into(),
                    files,
                    fault: Some(Fault::new(
                        "steward's entries are gone from .claude/settings.json",
                        install,
                    )),
                });
            } else if in_use.contains(&host) {
                diagnosis.warnings.push(Fault::new(
                    format!(
                        "this repository shows signs of {}, which has no gate",
                        host.name()
                    ),
                    install,
                ));
            }
            continue;
        }
        if site.has_entries(host) {
            let (mut plan, mut account) = (Plan::default(), InstallSummary::default());
            if let Err(error) = site.install(&[host], &Default::default(), &mut plan, &mut account)
            {
                account.warnings.push(format!("{error:#}"));
            }
            let outdated = plan
                .paths()
                .filter_map(|path| path.strip_prefix(root).ok())
                .filter(|path| !path.starts_with(".git"));
            let outdated = outdated.map(|path| {
                Fault::new(
                    format!("{} is outdated or missing", path.display()),
                    &install,
                )
            });
            for fault in outdated.chain(
                account
                    .warnings
                    .into_iter()
                    .map(|warning| Fault::new(warning, &install)),
            ) {
                diagnosis.warnings.extend(
                    diagnosis
                        .warnings
                        .iter()
                        .all(|known| known.problem != fault.problem)
                        .then_some(fault),
                );
            }
            let places = &host.facts().project;
            files.extend(
                places
                    .instructions
                    .into_iter()
                    .chain([places.skills])
                    .filter(|file| root.join(file).exists())
                    .map(str::to_owned),
            );
        }
        let fault = match hindrance(host, root) {
            Some(fault) => Some(fault),
            None => prove(repo, host, root, &install)?,
        };
        diagnosis.gates.push(Gate {
            name: host.name().into(),
            files,
            fault,
        });
    }
    Ok(())
}

/// What makes the host skip its hooks.
fn hindrance(host: Host, root: &Path) -> Option<Fault> {
    let mut is_enabled_above = false;
    let mut files = host.settings_files(root);
    // Personal settings outrank the project's, which outrank the user's.
    files.sort_by_key(|file| !file.ends_with("settings.local.json"));
    for file in files {
        let Ok(bytes) = fs::read(&file) else { continue };
        let shown = file.strip_prefix(root).unwrap_or(&file).display();
        let settings = match host.facts().settings.parse(&bytes) {
            Ok(settings) => settings,
            Err(why) if host.gates(root).is_empty() => {
                return Some(Fault::new(
                    format!("{} ignores {shown}, as {why}", host.name()),
                    "mend the file; it cannot hold comments",
                ));
            }
            Err(_) => continue,
        };
        let is_listed = |list: &Value| {
            list.as_array().is_some_and(|names| {
                names
                    .iter()
                    .any(|name| name.as_str().is_some_and(|name| name.contains("steward")))
            })
        };
        let switches = [
            ("disableAllHooks", settings["disableAllHooks"] == true),
            (
                "hooksConfig.enabled",
                settings["hooksConfig"]["enabled"] == false,
            ),
            ("hooks.enabled", settings["hooks"]["enabled"] == false),
            (
                "hooksConfig.disabled",
                is_listed(&settings["hooksConfig"]["disabled"]),
            ),
            ("hooks.disabled", is_listed(&settings["hooks"]["disabled"])),
        ];
        if let Some((key, _)) = switches
            .into_iter()
            .find(|(_, is_off)| *is_off && !is_enabled_above)
        {
            return Some(Fault::new(
                format!("hooks are disabled by `{key}` in {shown}"),
                "remove that setting",
            ));
        }
        is_enabled_above |=
            settings["disableAllHooks"] == false || settings["hooksConfig"]["enabled"] == true;
    }
    let codex_settings = [Some(root.to_owned()), std::env::home_dir()]
        .into_iter()
        .flatten()
        .map(|base| base.join(".codex/config.toml"))
        .filter(|_| host == Host::Codex);
    let is_off = |file: &std::path::PathBuf| {
        let settings = fs::read(file)
            .ok()
            .and_then(|bytes| toml_edit::de::from_str::<Value>(&text::decode(&bytes)).ok())
            .unwrap_or_default();
        ["hooks", "codex_hooks"]
            .iter()
            .any(|key| settings["features"][key] == false)
    };
    codex_settings.into_iter().find(is_off).map(|file| {
        Fault::new(
            format!("hooks are disabled under [features] in {}", file.display()),
            "remove that setting",
        )
    })
}

/// A push, as the host would announce it.
fn payload(host: Host, dir: &Path) -> Value {
    let (facts, call) = (host.facts(), json!({ "command": "git push origin main" }));
    let mut payload = json!({ "hook_event_name": facts.settings.gate_event, "cwd": dir, "tool_name": facts.payload.shell_tool, "tool_input": call });
    let marks: &[&str] = match host {
        Host::Claude => &["transcript_path"],
        Host::Codex => &["transcript_path", "turn_id"],
        Host::Gemini => &["transcript_path", "timestamp"],
        Host::Copilot => {
            return json!({ "sessionId": "", "cwd": dir, "toolName": facts.payload.shell_tool, "toolArgs": call });
        }
        Host::Cursor => &["cursor_version"],
        Host::Kiro => &[],
    };
    marks.iter().for_each(|key| payload[key] = "".into());
    payload
}

fn prove(repo: &Repo, host: Host, root: &Path, install: &str) -> Result<Option<Fault>> {
    let facts = host.facts();
    let selects = |matcher: &str| {
        matches!(matcher, "" | "*")
            || regex::Regex::new(&format!("^(?:{matcher})$"))
                .is_ok_and(|matcher| matcher.is_match(facts.payload.shell_tool))
    };
    let Some(gate) = host
        .gates(root)
        .into_iter()
        .find(|gate| gate.can_block && selects(&gate.matcher))
    else {
        return Ok(Some(Fault::new(
            format!(
                "no {} entry of steward's matches the tool {} and can block it",
                facts.settings.gate_event, facts.payload.shell_tool
            ),
            install,
        )));
    };
    let is_stewards_own = facts.settings.template.contains(&format!(
        "\"{}\"",
        gate.command
            .replace(" --user", "")
            .replace(" --gate-only", "")
    ));
    if !is_stewards_own && !setup::is_installed(repo) {
        return Ok(Some(Fault::new(
            "its entry is not the one that steward writes, and this clone is not trusted to run commands",
            install,
        )));
    }
    let run = |content: &str| {
        let practice = ScratchRepo::new(content, true)?;
        try_in(
            &practice,
            &gate.command,
            &[],
            &payload(host, &practice.root()).to_string(),
        )
    };
    let [secret, clean] = samples();
    let (secret, clean) = (run(&secret)?, run(&clean)?);
    // One stray line, or a failing exit, makes some hosts pass the call.
    let is_denied = match host {
        Host::Kiro => secret.code == Some(2),
        _ => {
            secret.code == Some(0)
                && serde_json::from_str::<Value>(&secret.output)
                    .is_ok_and(|reply| reply.to_string().contains(":\"deny\""))
        }
    };
    let on_path = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| setup::is_executable(&folder.join("steward")));
    Ok(if is_denied && secret.output.contains(CODE) {
        let is_passed = clean.code == Some(0) && matches!(clean.output.trim(), "" | "{}");
        (!is_passed).then(|| {
            Fault::new(
                format!(
                    "its command did not pass a clean push: it {}",
                    clean.summary()
                ),
                install,
            )
        })
    } else if !on_path {
        Some(Fault::new(
            "`steward` is not on PATH, so the entry does nothing",
            "put the folder that holds steward on the PATH that the host starts with",
        ))
    } else {
        Some(Fault::new(
            format!(
                "its command did not deny a made-up secret: it {}",
                secret.summary()
            ),
            install,
        ))
    })
}
