//! An agent host's hooks. Whatever goes wrong, the host gets an answer that it can read, and in time.

mod bypass;
mod commit;
mod deferral;
mod lifecycle;
mod payload;
mod push;
mod reply;
mod request;
mod rules;
mod session;

use std::io::Read;
use std::sync::mpsc::{self, Sender};
use std::time::{Duration, Instant};

use payload::Unread;
use reply::Reply;

use crate::hooks::shell;
use crate::hooks::shell::Call;
use crate::hosts::Host;
use crate::process;
use crate::secrets::Redactor;
use request::{Action, Request};

/// How long reading a command may take, before any push in it is judged.
const READING: Duration = Duration::from_secs(20);
/// The shell parser recurses on nested input.
const STACK: usize = 256 << 20;

/// What the hook's command line said. The payload outranks it, since hosts run each other's settings.
#[derive(Clone, Default)]
pub struct Flags {
    pub host: Option<Host>,
    pub event: Option<String>,
    /// The entry is user-wide, so it also fires in strangers' clones.
    pub is_user_wide: bool,
    /// No lifecycle event is answered, and nothing is remembered.
    pub is_gate_only: bool,
}

/// In order of weight. There is no "allow": that would skip the person's own permission prompt.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Decision {
    Silent,
    /// Context that is redacted already.
    Briefing(String),
    Context(String),
    /// For the person, where the model is not listening.
    Remark(String),
    /// The tool's new input, as JSON.
    Rewrite(String),
    /// What the person must consent to.
    Ask(String),
    Deny(String),
}

enum WorkerMessage {
    /// A push was recognised, and the host will wait this long in all.
    Judging(Duration),
    /// A provider needs this much longer.
    Waiting(Duration),
    Decided(Decision),
}

pub fn answer(flags: &Flags, input: impl Read) -> Reply {
    let started = Instant::now();
    let Some(request) = Request::read(flags, input) else {
        return reply::empty(flags.host);
    };
    let (host, event) = (request.host, request.event.clone());
    let decision = match &request.unread {
        Some(Unread::Excess(limit)) => Decision::Deny(format!(
            "its input is past the limit of {limit}, so it was not checked. Do the work in smaller calls."
        )),
        Some(Unread::Malformed(json)) if may_matter(&json.replace('\0', "").replace("\\n", " ").replace("\\t", " ")) => {
            Decision::Deny("it seems to push or to change the gate, and the host's payload cannot be read. Ask the person to run it, and to run `steward doctor`.".into())
        }
        _ if matches!(request.action, Action::Other) => Decision::Silent,
        _ => decide_in_time(request, started),
    };
    reply::render(host, &event, decision)
}

/// For a command that was not followed.
fn may_matter(command: &str) -> bool {
    shell::may_push(command) || bypass::may_be_in(command)
}

/// Most calls have nothing to do with git, and must cost next to nothing.
fn mentions(text: &str, words: &[&str]) -> bool {
    let plain = shell::unquoted(text);
    words.iter().any(|word| plain.contains(word))
}

fn decide_in_time(request: Request, started: Instant) -> Decision {
    let command = match &request.action {
        Action::Run(command) => command.clone(),
        Action::Write { paths, .. } => paths.join("\n"),
        _ => String::new(),
    };
    let is_lifecycle = matches!(request.action, Action::Life(_) | Action::Start { .. });
    let (sender, news) = mpsc::channel();
    let _ = std::thread::Builder::new()
        .stack_size(STACK)
        .spawn(move || sender.send(WorkerMessage::Decided(decide(&request, &sender))));
    let (mut deadline, mut is_push) = (
        if is_lifecycle {
            lifecycle::PATIENCE
        } else {
            READING
        },
        false,
    );
    let why = loop {
        match news.recv_timeout(deadline.saturating_sub(started.elapsed())) {
            Ok(WorkerMessage::Decided(decision)) => return decision.redacted(),
            Ok(WorkerMessage::Waiting(more)) => deadline += more,
            // The rest of the host's time is for stopping the build and answering.
            Ok(WorkerMessage::Judging(patience)) => {
                (deadline, is_push) = (patience - (patience / 3).min(Duration::from_secs(10)), true)
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => {
                break "steward failed while judging this push, which is a bug. Ask the person to push".to_owned();
            }
            Err(mpsc::RecvTimeoutError::Timeout) => {
                process::stop_now();
                let _ = news.recv_timeout(Duration::from_millis(300));
                let seconds = deadline.as_secs().max(1);
                break format!(
                    "this push could not be checked in the {seconds} s that the host allows. Run `steward check`, which remembers a build's pass, then push again"
                );
            }
        }
    };
    if is_push || may_matter(&command) {
        Decision::Deny(why)
    } else {
        Decision::Silent
    }
}

fn decide(request: &Request, news: &Sender<WorkerMessage>) -> Decision {
    let mut calls = match &request.action {
        Action::Run(command) | Action::Ran { command, .. } => shell::calls(command, &request.dir),
        _ => None,
    };
    // By now some hosts have followed the command's own `cd`, which then leads nowhere.
    for call in calls.iter_mut().flatten().filter(|_| request.is_after()) {
        call.dir = call.dir.take().map(|dir| {
            if dir.is_dir() {
                dir
            } else {
                request.dir.clone()
            }
        });
    }
    let told = lifecycle::answer(request, &|more| {
        drop(news.send(WorkerMessage::Waiting(more)))
    })
    .unwrap_or(Decision::Silent);
    if matches!(request.action, Action::Life(_)) {
        return told;
    }
    let said = match guard(request, calls.as_deref(), news).max(told) {
        Decision::Silent => Vec::new(),
        Decision::Context(said) | Decision::Briefing(said) => vec![said],
        stop => return stop,
    };
    // Kiro has no way to hand context to the model, and a rule that cannot be read is reported at the push.
    let with_rules = (request.host != Host::Kiro)
        .then(|| rules::context(request, &calls.unwrap_or_default(), said.clone()).ok());
    let said = with_rules.flatten().unwrap_or(said);
    if said.is_empty() {
        Decision::Silent
    } else {
        Decision::Context(said.join("\n\n"))
    }
}

/// `calls` are those of a shell command that can be parsed.
fn guard(request: &Request, calls: Option<&[Call]>, news: &Sender<WorkerMessage>) -> Decision {
    match &request.action {
        Action::Run(command) if mentions(command, &["git", "push", "steward", "hook", "husky"]) => {
            let Some(calls) = calls else {
                return push::unparsed(request, command);
            };
            let shortcut = calls
                .iter()
                .map(bypass::in_call)
                .max()
                .unwrap_or(Decision::Silent);
            if matches!(shortcut, Decision::Deny(_)) {
                return shortcut;
            }
            match (
                shortcut,
                push::check_all(request, calls, |patience| {
                    drop(news.send(WorkerMessage::Judging(patience)))
                }),
            ) {
                (Decision::Ask(one), Decision::Ask(other)) => {
                    Decision::Ask(format!("{one}; and {other}"))
                }
                (one, other) => one.max(other),
            }
        }
        Action::Ran { command, output } if mentions(command, &["git"]) => {
            commit::warnings(request, command, calls, output)
                .map_or(Decision::Silent, Decision::Context)
        }
        Action::Write { paths, content }
            if paths
                .iter()
                .any(|path| mentions(path, &[".git/", "pre-push"])) =>
        {
            bypass::in_edit(&request.dir, paths, content)
        }
        _ => Decision::Silent,
    }
}

impl Decision {
    fn redacted(self) -> Self {
        let redact = |text: String| Redactor::default().redact(&text);
        match self {
            Self::Silent | Self::Briefing(_) | Self::Rewrite(_) => self,
            Self::Remark(text) => Self::Remark(redact(text)),
            Self::Context(text) => Self::Context(redact(text)),
            Self::Ask(text) => Self::Ask(redact(text)),
            Self::Deny(text) => Self::Deny(redact(text)),
        }
    }
}
