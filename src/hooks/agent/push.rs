//! A push proceeds only if steward has judged it, or git's hook is certain to.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};

use super::Decision;
use super::bypass::{self, WAY_OUT};
use super::deferral::{edits_policy, is_hook_certain, weakening_ahead, weakening_promoted};
use super::request::Request;
use crate::engine::{self, Options, Report, Verdict};
use crate::finding::{Finding, Severity};
use crate::git::{self, HookCall, Repo};
use crate::hooks::friction;
use crate::hooks::git::ref_lines;
use crate::hosts::Host;
use crate::output::brief;
use crate::setup;

use crate::hooks::shell::{self, Call, GitCall};
use crate::text::printable;

const ALONE: &str = "Run the other commands first, then a plain `git push` in a call of its own, from the repository";

/// `on_push` is told how long the host will wait, as soon as that matters.
pub fn check_all(request: &Request, calls: &[Call], on_push: impl Fn(Duration)) -> Decision {
    let mut decision = Decision::Silent;
    for (at, call) in calls.iter().enumerate() {
        let is_promotion = bypass::steward_command(call) == Some("promote");
        if !is_promotion && !call.git.as_ref().is_some_and(sends) {
            continue;
        }
        on_push(patience(request));
        let so_far = if call.is_background {
            calls
        } else {
            &calls[..=at]
        };
        let could_not = |error: anyhow::Error| {
            Decision::Deny(format!(
                "this push could not be checked: {}",
                printable(&format!("{error:#}"))
            ))
        };
        decision = decision.max(check(request, call, so_far).unwrap_or_else(could_not));
        if matches!(decision, Decision::Deny(_)) {
            break;
        }
    }
    decision
}

fn sends(git: &GitCall) -> bool {
    let is_short_dry_run = |option: &str| {
        !option.starts_with("--")
            && option
                .split('o')
                .next()
                .is_some_and(|letters| letters.contains('n'))
    };
    let dry_run = |option: &str| match option {
        "-h" | "--help" | "--dry-run" => Some(true),
        _ if option.starts_with("--no-dr") => Some(false),
        _ => is_short_dry_run(option).then_some(true),
    };
    match &*git.command {
        "push" => bypass::options(&git.arguments).filter_map(dry_run).last() != Some(true),
        _ => git.is_push(),
    }
}

fn pushes_submodules(repo: &Repo, git: &GitCall) -> bool {
    let typed = git.arguments.iter().rev().find_map(|word| {
        word.text
            .strip_prefix("--recurse-submodules")
            .map(|mode| mode.trim_start_matches('=').to_owned())
    });
    let implied = || {
        repo.setting("submodule.recurse")
            .filter(|is_on| is_on == "true")
            .map(|_| "on-demand".to_owned())
    };
    let mode = typed
        .or_else(|| repo.setting("push.recurseSubmodules"))
        .or_else(implied);
    mode.is_some_and(|mode| !matches!(&*mode, "no" | "false" | "check"))
        && repo
            .root()
            .is_some_and(|root| root.join(".gitmodules").exists())
}

/// The shortest timeout among steward's entries that this host may be running.
fn patience(request: &Request) -> Duration {
    let root = request
        .dir
        .ancestors()
        .find(|folder| folder.join(".git").exists())
        .unwrap_or(&request.dir);
    let borrowed = matches!(request.host, Host::Copilot | Host::Cursor).then_some(Host::Claude);
    let gates = [request.host]
        .into_iter()
        .chain(borrowed)
        .flat_map(|host| host.gates(root));
    let default = request.host.facts().settings.default_timeout;
    gates
        .map(|gate| gate.timeout.unwrap_or(default))
        .min()
        .unwrap_or(default)
}

/// `so_far` are the calls up to and with this one.
fn check(request: &Request, call: &Call, so_far: &[Call]) -> Result<Decision> {
    let is_settled = !so_far
        .iter()
        .any(|other| !std::ptr::eq(other, call) && other.may_move_refs());
    if !is_settled && so_far.iter().any(edits_policy) {
        return Ok(Decision::Deny(format!(
            "this command changes steward's policy and pushes in one go. {ALONE}."
        )));
    }
    let dir = call
        .dir
        .as_deref()
        .with_context(|| format!("steward cannot tell which repository it is from. {ALONE}"))?;
    let Some(git) = &call.git else {
        let mut repo = Repo::at(dir)?;
        return Ok(if is_settled {
            weakening_promoted(&repo)
        } else {
            weakening_ahead(&mut repo)
        });
    };
    let mut repo = Repo::at(git.git_dir.as_deref().unwrap_or(dir))?;
    if pushes_submodules(&repo, git) {
        let instead = "Push each with `git -C FOLDER push`, then this repository with `--recurse-submodules=check`";
        return Ok(Decision::Deny(format!(
            "this push would send submodules too, which steward cannot judge with it. {instead}."
        )));
    }
    // An argument that is not known could be an option, unless it stands where refs do.
    let first_operand = git
        .arguments
        .iter()
        .position(|word| !word.text.starts_with('-'))
        .unwrap_or(git.arguments.len());
    let may_hide_option = git
        .arguments
        .iter()
        .take(first_operand + 1)
        .any(|word| !word.is_known);
    let rehearsal = if is_settled {
        rehearse(&repo, dir, call, git)
    } else {
        Err("an earlier part of this command may move refs".into())
    };
    let calls = match rehearsal {
        Ok(calls) => calls,
        Err(why) if may_hide_option || !is_hook_certain(request, &repo, so_far) => {
            return Ok(Decision::Deny(format!(
                "this push cannot be judged in advance, as {why}, and git's own hook is not sure to run. {ALONE}."
            )));
        }
        Err(_) => return Ok(weakening_ahead(&mut repo)),
    };

    let skipped = call.env.get("STEWARD_SKIP").map(|list| list.text.clone());
    let mut options = Options::for_hook().skipping(skipped.as_deref().unwrap_or_default());
    options.trusted = !request.flags.is_user_wide || setup::is_installed(&repo);
    // Some hosts run two entries for one call. The second waits, and finds the build's pass.
    let _turn = std::fs::File::open(repo.common_dir()).inspect(|folder| drop(folder.lock()));
    let mut decision = Decision::Silent;
    for HookCall { remote, url, input } in calls {
        let report = engine::check_push(&repo, &remote, &url, &ref_lines(&input)?, &options)?;
        if report.verdict() != Verdict::Pass {
            // A second entry for the same call finds the same, in the same session and at much the same time.
            let occasion = [
                &request.session,
                &input,
                &(crate::memory::now() / 10).to_string(),
            ];
            let is_doubled =
                request.flags.is_user_wide || matches!(request.host, Host::Copilot | Host::Cursor);
            if !request.flags.is_gate_only {
                friction::record(
                    &repo,
                    &report,
                    is_doubled.then(|| crate::text::digest(occasion)),
                );
            }
            return Ok(Decision::Deny(format!(
                "the push is blocked.\n{}\n{WAY_OUT}",
                brief::render(&report, |finding| finding.severity == Severity::Error)
            )));
        }
        decision = decision.max(consent_for(&report));
    }
    Ok(decision)
}

/// The hook runs before the person has agreed to the command, so nothing in it may choose a program to run or a host to reach.
fn rehearse(repo: &Repo, dir: &Path, call: &Call, git: &GitCall) -> Result<Vec<HookCall>, String> {
    let arguments: Option<Vec<_>> = git
        .arguments
        .iter()
        .map(|word| word.is_known.then_some(&*word.text))
        .collect();
    let mut arguments = arguments
        .filter(|_| git.command == "push")
        .ok_or("its refs are not known until it runs")?;
    arguments.retain(|word| !word.starts_with("--recurse-submodules="));
    if arguments.iter().any(|word| {
        ["--e", "--rec", "--rep", "--no-dr"]
            .iter()
            .any(|start| word.starts_with(start))
    }) {
        return Err("it has an option that steward will not try".into());
    } else if names_new_host(repo, &arguments) {
        return Err("it goes to a URL that is not one of the repository's remotes".into());
    } else if call
        .env
        .keys()
        .any(|name| name.starts_with("GIT_CONFIG") || matches!(&**name, "HOME" | "GIT_NAMESPACE"))
    {
        return Err("it changes git's configuration".into());
    }

    let mut options = Vec::from_iter(
        git.git_dir
            .as_ref()
            .map(|git_dir| format!("--git-dir={}", git_dir.display())),
    );
    for (key, value) in &git.settings {
        let picks_refs =
            key.starts_with("push.") || key.ends_with(".push") || key.ends_with(".mirror");
        if ["remote.", "branch.", "url.", "include"]
            .iter()
            .any(|start| key.starts_with(start))
            && !picks_refs
            || (picks_refs && !value.is_known)
        {
            return Err("it changes where git pushes".into());
        }
        options.extend(
            picks_refs
                .then(|| ["-c".to_owned(), format!("{key}={}", value.text)])
                .into_iter()
                .flatten(),
        );
    }
    git::rehearse_push(dir, &options, &arguments).map_err(|error| printable(&format!("{error:#}")))
}

/// Whether the push goes over the network to somewhere that no remote does.
fn names_new_host(repo: &Repo, arguments: &[&str]) -> bool {
    let is_value = |at: usize| {
        at > 0
            && (arguments[at - 1].starts_with("--pu") && !arguments[at - 1].contains('=')
                || arguments[at - 1].starts_with('-')
                    && !arguments[at - 1].starts_with("--")
                    && arguments[at - 1].ends_with('o'))
    };
    let Some(destination) = (0..arguments.len())
        .find(|&at| !arguments[at].starts_with('-') && !is_value(at))
        .map(|at| arguments[at])
    else {
        return false;
    };
    let is_local = destination.starts_with("file://")
        || !destination
            .split('/')
            .next()
            .is_some_and(|start| start.contains(':'));
    !is_local
        && !repo.remotes().iter().any(|remote| {
            repo.remote_urls(remote, "url")
                .iter()
                .any(|url| url == destination)
        })
}

pub fn consent_for(report: &Report) -> Decision {
    let is_weakening = |finding: &Finding| finding.code == crate::checks::policy::WEAKENED;
    if report.findings.iter().any(is_weakening) {
        Decision::Ask(format!(
            "this push loosens the gate.\n{}",
            brief::render(report, is_weakening)
        ))
    } else {
        Decision::Silent
    }
}

/// For a command that the parser cannot follow.
pub fn unparsed(request: &Request, command: &str) -> Decision {
    let plain = shell::unquoted(command);
    let may_push = shell::may_push(command);
    if may_push && (plain.contains("--no-v") || plain.contains("hookspath")) {
        return bypass::refusal("`--no-verify` or core.hooksPath");
    } else if bypass::may_be_in(command) {
        return Decision::Deny(
            "this command seems to change the gate, and is too involved for steward to follow. Run that part in a call of its own.".into(),
        );
    } else if !may_push {
        return Decision::Silent;
    }
    let is_simple = ![
        "cd ",
        "-c ",
        "git-dir",
        "git_",
        "steward_skip",
        "husky",
        "hooks",
    ]
    .iter()
    .any(|word| plain.contains(word));
    match Repo::at(&request.dir) {
        Ok(mut repo) if is_simple && is_hook_certain(request, &repo, &[]) => {
            weakening_ahead(&mut repo)
        }
        _ => Decision::Deny(format!(
            "this command seems to push, and is too involved for steward to follow. {ALONE}."
        )),
    }
}
