//! Checks the pushes in a command. A push proceeds only if steward has checked it, or if git's hook
//! is certain to.

use std::time::Duration;
use std::{iter, ptr};

use anyhow::{Context, Result, anyhow};
use tracing::info;

use super::messages::{PUSH_ALONE, WAY_OUT};
use super::{consent, deferral, dry_run, options};
use crate::engine::{self, Options, Report, Verdict};
use crate::finding::Severity;
use crate::fs::path::working_tree_root;
use crate::fs::plan;
use crate::git::{HookCall, Repo};
use crate::hooks::agent::deadline::Deadline;
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::request::HookRequest;
use crate::hooks::friction;
use crate::hooks::git::parse_ref_lines;
use crate::hooks::shell::{Call, GitCall};
use crate::hosts::EntryScope;
use crate::output::brief;
use crate::text::{self, printable};
use crate::{checks, config};
use crate::{memory, setup};

/// Two entries that block the same push in the same period of this length count as one block.
const SAME_BLOCK_SECONDS: i64 = 10;

/// A `PushCall` is a call of `git push` or `steward promote`. It holds a raw command, so it has no `Debug`.
struct PushCall<'a> {
    request: &'a HookRequest,
    call: &'a Call,
    /// These are the calls that may have run by the time it does, itself included.
    calls_so_far: &'a [Call],
}

/// Checks each push and each promotion among `calls`, up to the first that is denied.
pub fn check_all(request: &HookRequest, calls: &[Call], deadline: &Deadline) -> Decision {
    let mut decision = Decision::Silent;

    for (index, call) in calls.iter().enumerate() {
        let is_promotion = options::steward_subcommand(call) == Some("promote");
        if !is_promotion && !call.git.as_ref().is_some_and(options::sends) {
            continue;
        }
        deadline.allow_for_push(host_timeout(request));

        let push = PushCall {
            request,
            call,
            // The rest of the command runs alongside a push in the background.
            calls_so_far: if call.is_background {
                calls
            } else {
                &calls[..=index]
            },
        };
        decision = decision.and(push.check().unwrap_or_else(|error| {
            Decision::Deny(format!(
                "this push could not be checked: {}",
                one_line(&error)
            ))
        }));
        if decision.is_denial() {
            break;
        }
    }
    decision
}

/// Checks the push of a front end, for which git would have made these `hook_calls`.
pub fn check_known(
    request: &HookRequest,
    call: &Call,
    repo: &Repo,
    hook_calls: &[HookCall],
) -> Result<Decision> {
    let push = PushCall {
        request,
        call,
        calls_so_far: std::slice::from_ref(call),
    };
    push.check_now(repo, hook_calls)
}

impl PushCall<'_> {
    fn check(&self) -> Result<Decision> {
        let refs_may_move = self.refs_may_move();
        if refs_may_move && self.follows_a_policy_edit() {
            return Ok(Decision::Deny(format!(
                "this command changes steward's policy and pushes in one go. {PUSH_ALONE}."
            )));
        }

        let dir = self.call.dir.as_deref().with_context(|| {
            format!("steward cannot tell which repository it is from. {PUSH_ALONE}")
        })?;
        config::mask_patterns_in_log(dir, checks::catalog());

        let Some(git) = &self.call.git else {
            return Ok(self.check_promotion(&mut Repo::at(dir)?));
        };

        let mut repo = Repo::at(git.git_dir.as_deref().unwrap_or(dir))?;
        if pushes_submodules(&repo, git) {
            let why = "this push would send submodules too, which steward cannot check with it. \
                       Push each with `git -C FOLDER push`, \
                       then this repository with `--recurse-submodules=check`.";
            return Ok(Decision::Deny(why.to_owned()));
        }

        let hook_calls = if refs_may_move {
            Err(anyhow!("an earlier part of this command may move refs"))
        } else {
            dry_run::hook_calls(&repo, dir, self.call, git)
        };
        match hook_calls {
            Ok(hook_calls) => self.check_now(&repo, &hook_calls),
            Err(why) => Ok(self.leave_to_git(&mut repo, git, &one_line(&why))),
        }
    }

    /// Returns whether another call may change what this one pushes.
    fn refs_may_move(&self) -> bool {
        self.calls_so_far
            .iter()
            .any(|other| !ptr::eq(other, self.call) && other.may_move_refs())
    }

    fn follows_a_policy_edit(&self) -> bool {
        let calls = self.calls_so_far;
        let dir = self.call.dir.as_deref();
        calls.iter().any(deferral::edits_policy)
            || dir.is_some_and(|dir| deferral::edits_extended_policy(calls, dir))
    }

    /// `steward promote` checks its own push, so only the question of consent is left.
    fn check_promotion(&self, repo: &mut Repo) -> Decision {
        let on_approval = consent::for_approval(repo, self.call, self.calls_so_far);
        let mut on_work = consent::for_promotion(repo);
        if self.refs_may_move() {
            on_work = on_work.and(consent::for_work_after(repo, self.calls_so_far));
        }
        on_approval.and(on_work)
    }

    /// Decides on a push whose refs are not known yet, for the reason `why`.
    fn leave_to_git(&self, repo: &mut Repo, git: &GitCall, why: &str) -> Decision {
        if options::may_hide_option(git)
            || !deferral::is_git_hook_certain(self.request.host, repo, self.calls_so_far)
        {
            return Decision::Deny(format!(
                "this push cannot be checked in advance, as {why}, \
                 and git's own hook is not sure to run. {PUSH_ALONE}."
            ));
        }

        info!("the push is left to git's hook, as {why}");
        consent::for_pending_push(repo, self.calls_so_far)
    }

    fn check_now(&self, repo: &Repo, hook_calls: &[HookCall]) -> Result<Decision> {
        info!("the refs of the push are known, so it is checked now");
        let mut options = Options::for_hook().skipping(self.call.skipped_checks());
        options.trusted = !self.request.flags.scope.is_user_wide() || setup::is_installed(repo);

        // Some hosts run two entries for one call. The second waits, and then finds the build cached.
        let _lock = plan::lock_folder(repo.common_dir());

        let mut decision = Decision::Silent;
        for HookCall { remote, url, input } in hook_calls {
            let lines = parse_ref_lines(input)?;
            let report = engine::check_push(repo, remote, url, &lines, &options)?;
            if report.verdict() != Verdict::Pass {
                self.record_block(repo, &report, input);
                let errors = brief::render(&report, |finding| finding.severity == Severity::Error);
                return Ok(Decision::Deny(format!(
                    "the push is blocked.\n{errors}\n{WAY_OUT}"
                )));
            }
            decision = decision
                .and(consent::for_release(repo, remote, &lines))
                .and(consent::for_checked_push(repo, &report, &lines));
        }
        Ok(decision)
    }

    fn record_block(&self, repo: &Repo, report: &Report, pushed_refs: &str) {
        let request = self.request;
        if request.flags.is_gate_only {
            return;
        }

        // A second entry for the same call blocks the same refs, in the same session, at much the
        // same time. Both then give the block the same id.
        let may_run_twice =
            request.flags.scope.is_user_wide() || request.host.also_runs_entries_of().is_some();
        let block_id = may_run_twice.then(|| {
            let period = (memory::now() / SAME_BLOCK_SECONDS).to_string();
            text::digest([request.context_id().as_str(), pushed_refs, &period])
        });
        friction::record(repo, report, block_id);
    }
}

fn one_line(error: &anyhow::Error) -> String {
    printable(&format!("{error:#}"))
}

fn pushes_submodules(repo: &Repo, git: &GitCall) -> bool {
    repo.pushes_submodules(options::submodule_mode(git))
        && repo
            .root()
            .is_some_and(|root| root.join(".gitmodules").exists())
}

/// Returns the shortest timeout among steward's entries that this host may be running.
pub fn host_timeout(request: &HookRequest) -> Duration {
    let root = working_tree_root(&request.dir).unwrap_or(&request.dir);
    let settings = &request.host.facts().settings;
    let default = settings.default_timeout;

    let gates = if request.flags.scope == EntryScope::Plugin {
        settings.gates_in_template(EntryScope::Plugin)
    } else {
        let owners = iter::once(request.host).chain(request.host.also_runs_entries_of());
        owners.flat_map(|host| host.gates(root)).collect()
    };

    let timeouts = gates.iter().map(|gate| gate.timeout.unwrap_or(default));
    timeouts.min().unwrap_or(default)
}
