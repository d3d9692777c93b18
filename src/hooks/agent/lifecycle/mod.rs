//! What an agent is told when it starts, is prompted or delegates, and what is kept when it stops.
//!
//! Nothing here writes to the working tree, reads a transcript or builds. Only a provider may use the network.

mod page;
mod readiness;
mod review;
mod session_end;
mod subagents;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::Decision;
use super::request::{Action, LifecycleEvent, Request};
use super::session::Session;
use crate::checks;
use crate::config::{Config, Policy, Reading};
use crate::git::Repo;
use crate::hosts::{self, Host};
use crate::memory::{Memory, Timeout};
use crate::providers;
use crate::scope::short_name;
use crate::secrets::Redactor;
use crate::setup;
use page::Page;

/// For all that is local.
pub const PATIENCE: Duration = Duration::from_secs(3);
const MEMORIES: usize = 3;
/// In bytes, for all providers together.
const PROVIDERS_ROOM: usize = 4000;
const NO_MEMORY: &str = "the memory, which cannot be read (`steward doctor` says why)";

struct HookContext<'a> {
    request: &'a Request,
    repo: &'a Repo,
    root: &'a Path,
    /// None where steward.toml cannot be read.
    config: Option<&'a Config>,
    redactor: &'a Redactor,
    /// Asks the host to be kept waiting this much longer.
    extend: &'a dyn Fn(Duration),
}

/// A user-wide entry, and Claude's when another host runs it, leave the event to the host's own entry in the project.
fn is_anothers(request: &Request, root: &Path) -> bool {
    let is_borrowed = request.flags.host == Some(Host::Claude) && request.host != Host::Claude;
    (request.flags.is_user_wide || is_borrowed)
        && hosts::calls_steward(&root.join(request.host.facts().project.settings))
}

pub fn answer(request: &Request, extend: &dyn Fn(Duration)) -> Result<Decision> {
    let is_due = matches!(
        request.action,
        Action::Life(_)
            | Action::Start {
                has_reply: true,
                ..
            }
    );
    if !is_due || request.flags.is_gate_only || request.host == Host::Kiro {
        return Ok(Decision::Silent);
    }
    let repo = Repo::at(&request.dir)?.offline();
    let root = repo.require_root()?;
    if setup::is_gate_only(&repo) || is_anothers(request, root) {
        return Ok(Decision::Silent);
    }
    let config = Policy::on_disk(&repo, checks::catalog(), Reading::Strict)
        .ok()
        .map(|policy| policy.config);
    let redactor = Redactor::for_storing(
        config
            .as_ref()
            .map(|config| config.secrets.pattern.clone())
            .unwrap_or_default(),
    );
    let scene = HookContext {
        request,
        repo: &repo,
        root,
        config: config.as_ref(),
        redactor: &redactor,
        extend,
    };
    let told = match &request.action {
        Action::Life(LifecycleEvent::Prompt(prompt)) => scene.memories(prompt),
        Action::Life(LifecycleEvent::Delegating(task)) => return subagents::brief(&scene, task),
        Action::Life(LifecycleEvent::SubagentStart(task)) => {
            review::note_start(&scene, task).map(|()| None)?
        }
        Action::Life(LifecycleEvent::SubagentStop(task)) => {
            return Ok(subagents::take_handoff(&scene, task)
                .err()
                .map_or(Decision::Silent, Decision::Remark));
        }
        Action::Life(LifecycleEvent::Delegated(task)) => subagents::debrief(&scene, task)?,
        Action::Life(LifecycleEvent::Turn(reply)) => scene.part("turn", json!({ "reply": reply })),
        Action::Life(LifecycleEvent::End) => scene.part("end", json!({})),
        _ => readiness::block(&scene),
    };
    Ok(told.map_or(Decision::Silent, Decision::Briefing))
}

impl<'a> HookContext<'a> {
    fn page(&self, tag: &'static str, room: usize) -> Page<'a> {
        Page::new(tag, room, self.redactor)
    }

    fn branch(&self) -> Option<String> {
        self.repo
            .head_branch()
            .map(|name| short_name(&name).to_owned())
    }

    /// The notes of the whole session, which outlast a compaction and are shared with its subagents.
    fn session(&self) -> Session {
        Session::new(self.root, &format!("life/{}", self.request.session_id))
    }

    /// Runs `work` on the memory if there is one. A fault costs only what it would have added.
    fn remember(
        &self,
        page: &mut Page<'_>,
        work: impl FnOnce(&Memory, &mut Page<'_>) -> Result<()>,
    ) {
        if Memory::open(self.repo, Timeout::Hook)
            .and_then(|memory| memory.map_or(Ok(()), |memory| work(&memory, page)))
            .is_err()
        {
            page.leave_out(NO_MEMORY);
        }
    }

    fn memories(&self, prompt: &str) -> Option<String> {
        let mut page = self.page("STEWARD_MEMORY", 2000);
        self.remember(&mut page, |memory, page| {
            let recalled = memory.recall(prompt, None)?;
            recalled
                .iter()
                .take(MEMORIES)
                .for_each(|entry| page.entry(&format!("A stored {}", entry.kind), entry, 550));
            if recalled.len() > MEMORIES {
                page.leave_out("weaker matches, which `steward memory search` finds");
            }
            Ok(())
        });
        self.consult("prompt", json!({ "prompt": prompt }), &mut page);
        page.finish()
    }

    /// Nobody is left to tell anything.
    fn part(&self, event: &str, fields: Value) -> Option<String> {
        let _ = session_end::leave_breadcrumb(self);
        self.consult(event, fields, &mut self.page("", 0));
        None
    }

    /// Runs the providers of `event` side by side, and adds what they print.
    fn consult(&self, event: &str, mut fields: Value, page: &mut Page<'_>) {
        let Ok(mut providers) = providers::all(self.repo) else {
            return page.leave_out("the providers, whose file cannot be read");
        };
        providers.retain(|_, provider| {
            provider
                .on
                .iter()
                .any(|own| own.eq_ignore_ascii_case(event))
        });
        let Some(longest) = providers
            .values()
            .map(|provider| provider.timeout().unwrap_or_default())
            .max()
        else {
            return;
        };
        (self.extend)(longest + PATIENCE);
        for field in fields
            .as_object_mut()
            .into_iter()
            .flat_map(|fields| fields.values_mut())
        {
            *field = self
                .redactor
                .redact(field.as_str().unwrap_or_default())
                .into();
        }
        let Request {
            host, session_id, ..
        } = self.request;
        let (root, project) = (self.root.to_string_lossy(), self.repo.project_name());
        let mut input = json!({ "version": 1, "event": event, "host": host.name(), "session_id": session_id, "root": root, "project": project, "branch": self.branch() });
        fields
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| input[key] = value.clone());
        let (providers, input, repo) = (
            Vec::from_iter(providers),
            input.to_string() + "\n",
            self.repo,
        );
        page.widen(PROVIDERS_ROOM);
        let answers = std::thread::scope(|threads| {
            let asked: Vec<_> = providers
                .iter()
                .map(|(_, provider)| threads.spawn(|| provider.ask(repo, &input)))
                .collect();
            asked
                .into_iter()
                .map(|asked| {
                    asked
                        .join()
                        .unwrap_or_else(|_| Err(anyhow::anyhow!("it failed")))
                })
                .collect::<Vec<_>>()
        });
        for ((name, _), answer) in providers.iter().zip(answers) {
            match answer {
                Ok(said) => page.quote(
                    &format!("From the provider {name}"),
                    &said,
                    PROVIDERS_ROOM / providers.len(),
                ),
                Err(why) => page.leave_out(&format!("the provider {name}, as {why}")),
            }
        }
    }
}
