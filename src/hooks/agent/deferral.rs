//! Whether a push that cannot be judged yet may be left to git's own hook.

use std::ffi::OsString;

use super::request::Request;
use super::{Decision, bypass, push};
use crate::analysis::rules::Format;
use crate::checks;
use crate::config::{FILE, GitleaksIgnore};
use crate::engine::{self, Options};
use crate::git::Repo;
use crate::hooks::shell::{Call, PROGRAMS};
use crate::hosts::Host;
use crate::scope::{Scope, local};
use crate::setup::{self, Hook};

/// `calls` are the push and whatever runs before it. Gemini's shell turns git's hooks off, and so can any environment.
pub fn is_hook_certain(request: &Request, repo: &Repo, calls: &[Call]) -> bool {
    let turns_hooks_off = |(name, value): (OsString, OsString)| {
        let names_hooks = value
            .to_string_lossy()
            .to_lowercase()
            .contains("core.hookspath");
        (name.to_string_lossy().starts_with("GIT_CONFIG") && names_hooks)
            || (name == "HUSKY" && value == "0")
    };
    let is_in_working_tree = || {
        !setup::hook_file(repo, Hook::PrePush).is_ok_and(|file| file.starts_with(repo.common_dir()))
    };
    request.host != Host::Gemini
        && !std::env::vars_os().any(turns_hooks_off)
        && !calls
            .iter()
            .any(|call| may_unhook(call) || (replaces_files(call) && is_in_working_tree()))
        && setup::is_live(repo, Hook::PrePush)
}

fn may_unhook(call: &Call) -> bool {
    let names_hooks = |text: &str| {
        [".git", "husky", "lefthook"].contains(&text.trim_start_matches("./").trim_end_matches('/'))
            || [".git/hooks", ".git/config", ".husky", "pre-push"]
                .iter()
                .any(|path| text.contains(path))
    };
    match &call.git {
        Some(git) if git.command == "push" => call
            .env
            .keys()
            .any(|name| name.starts_with("GIT_CONFIG") || name == "HUSKY"),
        Some(git) => git.command == "init",
        None => call
            .words
            .iter()
            .chain(&call.writes)
            .any(|word| names_hooks(&word.text)),
    }
}

/// Whether it can take away a hook that is a file of the working tree.
fn replaces_files(call: &Call) -> bool {
    call.git.as_ref().is_some_and(|git| match &*git.command {
        "checkout" | "switch" => !(git.has(&["-b", "-c"]) && git.operands().len() == 1),
        command => matches!(command, "clean" | "stash" | "restore") || git.has(&["--hard"]),
    })
}

/// Git's hook only warns of a loosened policy, and what this call would write cannot be read yet.
pub fn edits_policy(call: &Call) -> bool {
    let names = || {
        [FILE, GitleaksIgnore::FILE]
            .into_iter()
            .chain(Format::all().map(Format::folder))
    };
    let is_policy = |text: &str| names().any(|name| text.to_lowercase().contains(name));
    let has_waiver = |text: &str| text.contains("steward:allow") || text.contains("gitleaks:allow");
    let may_write =
        call.git.is_none() && (!PROGRAMS.is_inert(call.program()) || !call.writes.is_empty());
    let is_script = call.git.is_none()
        && !PROGRAMS.is_inert(call.program())
        && !PROGRAMS.changes_files(call.program());
    let mut texts = call
        .words
        .iter()
        .map(|word| &*word.text)
        .chain(call.input.as_deref());
    bypass::changed_files(call)
        .iter()
        .any(|file| is_policy(file))
        || texts.any(|text| (may_write && has_waiver(text)) || (is_script && is_policy(text)))
}

/// Whatever stops this look ahead will stop the push too, if the command has not mended it by then.
fn consent_in(repo: &Repo, scope: anyhow::Result<Scope>) -> Decision {
    let report = scope.and_then(|scope| {
        engine::check(
            repo,
            &Scope {
                full_scan: false,
                ..scope
            },
            &Options::default(),
        )
    });
    report.map_or(Decision::Silent, |report| push::consent_for(&report))
}

/// Asks about a loosened policy in the unpushed commits, or on disk.
pub fn weakening_ahead(repo: &mut Repo) -> Decision {
    let scope = local::working_tree(repo, checks::catalog());
    consent_in(repo, scope)
}

/// `steward promote` seals its own push, and like git's hook only warns of a loosened policy.
pub fn weakening_promoted(repo: &Repo) -> Decision {
    consent_in(
        repo,
        crate::promote::rules(repo).and_then(|rules| {
            local::revision(
                repo,
                checks::catalog(),
                &format!("refs/heads/{}", rules.work),
            )
        }),
    )
}
