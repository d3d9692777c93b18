//! Runs a user's command, such as a build, so that it can be stopped with all that it started.
//!
//! This module also writes the log's line about any command that steward runs.

use std::collections::VecDeque;
use std::io::{self, PipeReader, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, iter, thread};

use anyhow::{Context, Result};
use regex::Regex;
use tracing::{Level, debug, info};

/// Only this many bytes are kept, from the end of a command's output.
const MAX_KEPT_OUTPUT: usize = 256 * 1024;

const READ_CHUNK_SIZE: usize = 16 * 1024;

/// A command gets this long to tidy up after it is asked to stop.
const GRACE_PERIOD: Duration = Duration::from_secs(2);

/// The last of a command's output gets this long to arrive after the command has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(200);

const MIN_POLL_INTERVAL: Duration = Duration::from_micros(500);
const MAX_POLL_INTERVAL: Duration = Duration::from_millis(25);

/// The handlers are registered when the first command runs.
static SIGNALS: LazyLock<Signals> = LazyLock::new(Signals::register);

/// [`stop_now`] sets this.
static OUT_OF_TIME: AtomicBool = AtomicBool::new(false);

/// A `Termination` says how a command came to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Termination {
    /// It ended by itself.
    Exited(ExitStatus),
    /// It was stopped because it ran past its timeout.
    TimedOut,
    /// It was stopped because steward got a signal, or because [`stop_now`] was called.
    Interrupted,
}

impl fmt::Display for Termination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(status) => status.fmt(formatter),
            Self::TimedOut => formatter.write_str("timed out"),
            Self::Interrupted => formatter.write_str("interrupted"),
        }
    }
}

/// A `FinishedCommand` is what is left of a command that has ended.
///
/// It does not derive `Debug`, because the output may hold a secret.
pub struct FinishedCommand {
    /// This says how the command ended.
    pub termination: Termination,
    /// This is the end of what the command printed, from the start of a line.
    pub output: Vec<u8>,
}

/// A `CommandLog` times one command, and logs how it ended.
///
/// It does not derive `Debug`, because the command line has not been redacted yet.
pub struct CommandLog {
    /// This is empty while the log is off.
    command_line: String,
    started: Instant,
}

impl CommandLog {
    /// Notes that `command` is about to be started.
    pub fn start(command: &Command) -> Self {
        let command_line = if tracing::enabled!(Level::INFO) {
            command_line(command)
        } else {
            String::new()
        };

        debug!("running `{command_line}`");
        Self {
            command_line,
            started: Instant::now(),
        }
    }

    /// Logs the command, its `status` and how long it took.
    pub fn finish(self, status: impl fmt::Display) {
        let elapsed = self.started.elapsed();
        info!("ran `{}` in {elapsed:.1?} ({status})", self.command_line);
    }
}

/// Returns a command that runs `script` in the shell.
pub fn shell(script: &str) -> Command {
    let program = if cfg!(unix) { "/bin/sh" } else { "sh" };
    let mut command = Command::new(program);
    command.arg("-c").arg(script);
    command
}

/// Runs `command` with no input, and keeps its standard output and error, interleaved.
///
/// The command gets a process group of its own, which does not outlive the call.
pub fn supervise(mut command: Command, timeout: Duration) -> Result<FinishedCommand> {
    let (reader, writer) = io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    run_in_group(command, reader, timeout)
}

/// Works like [`supervise`], but gives the command `input` and keeps only its standard output.
pub fn supervise_with_input(
    mut command: Command,
    input: &[u8],
    timeout: Duration,
) -> Result<FinishedCommand> {
    // A pipe would fill up if the command did not read it, and a file cannot.
    let mut input_file = tempfile::tempfile()?;
    input_file.write_all(input)?;
    input_file.rewind()?;

    let (reader, writer) = io::pipe()?;
    command
        .stdin(input_file)
        .stdout(writer)
        .stderr(Stdio::null());
    run_in_group(command, reader, timeout)
}

/// Kills the command that another thread is supervising, with no grace period.
pub fn stop_now() {
    OUT_OF_TIME.store(true, Ordering::SeqCst);
}

/// Runs `command`, whose output goes to the other end of `reader`.
fn run_in_group(
    mut command: Command,
    reader: PipeReader,
    timeout: Duration,
) -> Result<FinishedCommand> {
    let log = CommandLog::start(&command);

    group::isolate(&mut command);
    SIGNALS.is_idle.store(false, Ordering::SeqCst);
    let child = command.spawn();
    // The command holds the pipe's writing end, and the reader sees no end while that is open.
    drop(command);

    let watchdog = child.as_ref().ok().and_then(group::Watchdog::start);
    let tail = OutputTail::start(reader);
    let termination = child.and_then(|child| wait_then_stop_group(child, timeout));
    drop(watchdog);
    SIGNALS.is_idle.store(true, Ordering::SeqCst);

    let output = tail.finish();
    let termination = termination.context("cannot start the shell")?;
    log.finish(termination);
    Ok(FinishedCommand {
        termination,
        output,
    })
}

/// Returns the program and its arguments, for the log. The environment is never shown.
fn command_line(command: &Command) -> String {
    let mut words = Vec::new();
    for word in iter::once(command.get_program()).chain(command.get_args()) {
        let word = hide_url_credentials(&word.to_string_lossy());

        // Nothing is escaped, because the redactor would not recognise an escaped secret.
        if word.is_empty() || word.contains(char::is_whitespace) {
            words.push(format!("'{word}'"));
        } else {
            words.push(word);
        }
    }
    words.join(" ")
}

/// Hides the user, password and query of each URL in `text`.
///
/// A remote's URL can hold a token of any shape in those places, which the redactor may not know.
fn hide_url_credentials(text: &str) -> String {
    static USER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://\S*@").expect("the pattern is valid"));
    static QUERY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(://[^\s?]*\?)\S+").expect("the pattern is valid"));

    let without_user = USER.replace_all(text, "://[redacted]@");
    QUERY
        .replace_all(&without_user, "${1}[redacted]")
        .into_owned()
}

/// Waits for `child`, and then ends whatever is left of its group, politely at first.
fn wait_then_stop_group(mut child: Child, timeout: Duration) -> io::Result<Termination> {
    let started = Instant::now();
    let termination = wait(&mut child, started, timeout)?;

    group::terminate(&child);
    let terminated = Instant::now();
    while child.try_wait()?.is_none() && terminated.elapsed() < GRACE_PERIOD && !is_out_of_time() {
        pause(started);
    }

    group::kill(&child);
    child.wait()?;
    Ok(termination)
}

fn wait(child: &mut Child, started: Instant, timeout: Duration) -> io::Result<Termination> {
    loop {
        if SIGNALS.was_received.load(Ordering::SeqCst) || is_out_of_time() {
            return Ok(Termination::Interrupted);
        }
        if let Some(status) = child.try_wait()? {
            return Ok(Termination::Exited(status));
        }
        if started.elapsed() >= timeout {
            return Ok(Termination::TimedOut);
        }
        pause(started);
    }
}

/// Sleeps for a tenth of the time since `started`, so that a quick command is not kept waiting.
fn pause(started: Instant) {
    let interval = started.elapsed() / 10;
    thread::sleep(interval.clamp(MIN_POLL_INTERVAL, MAX_POLL_INTERVAL));
}

fn is_out_of_time() -> bool {
    OUT_OF_TIME.load(Ordering::SeqCst)
}

/// While a command runs, a signal is only noted. At any other time it ends steward as usual.
#[derive(Debug)]
struct Signals {
    is_idle: Arc<AtomicBool>,
    was_received: Arc<AtomicBool>,
}

impl Signals {
    fn register() -> Self {
        let is_idle = Arc::new(AtomicBool::new(true));
        let was_received = Arc::new(AtomicBool::new(false));

        let signals = signal_hook::consts::TERM_SIGNALS.iter();
        for &signal in signals.chain(group::HANGUP_SIGNALS) {
            let _ = signal_hook::flag::register_conditional_default(signal, is_idle.clone());
            let _ = signal_hook::flag::register(signal, was_received.clone());
        }
        Self {
            is_idle,
            was_received,
        }
    }
}

/// An `OutputTail` reads a pipe on another thread, and keeps the last of what comes through.
struct OutputTail {
    kept: Arc<Mutex<VecDeque<u8>>>,
    /// This disconnects when the pipe has been read to its end.
    drained: Receiver<()>,
}

impl OutputTail {
    fn start(mut reader: PipeReader) -> Self {
        let kept = Arc::new(Mutex::new(VecDeque::new()));
        let (reading, drained) = mpsc::channel();

        let shared = Arc::clone(&kept);
        thread::spawn(move || {
            let mut chunk = [0; READ_CHUNK_SIZE];
            while let Ok(length @ 1..) = reader.read(&mut chunk) {
                let mut kept = shared.lock().expect("no panic holds the lock");
                kept.extend(&chunk[..length]);
                let surplus = kept.len().saturating_sub(MAX_KEPT_OUTPUT);
                kept.drain(..surplus);
            }
            drop(reading);
        });
        Self { kept, drained }
    }

    fn finish(self) -> Vec<u8> {
        // A daemon that left the group may hold the pipe open for ever.
        let _ = self.drained.recv_timeout(DRAIN_TIMEOUT);

        let kept = self.kept.lock().expect("no panic holds the lock");
        without_cut_line(kept.iter().copied().collect())
    }
}

/// Drops the first line of an output that was cut to size.
///
/// The cut may have split a secret, and half of one would escape redaction.
fn without_cut_line(mut output: Vec<u8>) -> Vec<u8> {
    if output.len() == MAX_KEPT_OUTPUT {
        let start = match memchr::memchr(b'\n', &output) {
            Some(newline) => newline + 1,
            None => MAX_KEPT_OUTPUT / 2,
        };
        output.drain(..start);
    }
    output
}

/// This module signals a command together with its descendants, through their process group.
#[cfg(unix)]
mod group {
    use std::ffi::c_int;
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group};

    /// These signals say that the terminal has closed.
    pub const HANGUP_SIGNALS: &[c_int] = &[signal_hook::consts::SIGHUP];

    /// Makes `command` start a process group of its own.
    pub fn isolate(command: &mut Command) {
        command.process_group(0);
    }

    /// Asks the group of `leader` to stop.
    pub fn terminate(leader: &Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::TERM);
    }

    /// Stops the group of `leader` by force.
    pub fn kill(leader: &Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }

    /// A `Watchdog` is a shell that kills a command's group if steward is killed outright.
    ///
    /// A build that was left running would share its checkout with the next one.
    #[derive(Debug)]
    pub struct Watchdog(Child);

    impl Watchdog {
        /// Starts to watch over the group of `leader`, until the value is dropped.
        pub fn start(leader: &Child) -> Option<Self> {
            // `read` returns when its input ends, which is when steward does.
            let script = format!("read _; kill -s KILL -- -{}", leader.id());
            let mut command = super::shell(&script);
            isolate(&mut command);
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            command.spawn().ok().map(Self)
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            if self.0.kill().is_ok() {
                let _ = self.0.wait();
            }
        }
    }
}

/// Windows has no groups to signal, so this module ends a command's tree with `taskkill`.
#[cfg(not(unix))]
mod group {
    use std::ffi::c_int;
    use std::process::{Child, Command};

    /// Windows has no signal for a closed terminal.
    pub const HANGUP_SIGNALS: &[c_int] = &[];

    /// Does nothing, because `taskkill` finds the descendants by itself.
    pub fn isolate(_command: &mut Command) {}

    /// Stops the tree of `leader`. A console program cannot be asked politely.
    pub fn terminate(leader: &Child) {
        kill(leader);
    }

    /// Stops the tree of `leader` by force.
    pub fn kill(leader: &Child) {
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &leader.id().to_string()])
            .output();
    }

    /// There is no `Watchdog` on Windows.
    #[derive(Debug)]
    pub enum Watchdog {}

    impl Watchdog {
        /// Returns `None`.
        pub fn start(_leader: &Child) -> Option<Self> {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_that_was_not_cut_is_kept_whole() {
        assert_eq!(without_cut_line(b"one\ntwo".to_vec()), b"one\ntwo");
    }

    #[test]
    fn output_that_was_cut_loses_its_first_line_or_else_its_first_half() {
        let mut output = vec![b'x'; MAX_KEPT_OUTPUT];
        assert_eq!(without_cut_line(output.clone()).len(), MAX_KEPT_OUTPUT / 2);

        output[9] = b'\n';
        assert_eq!(without_cut_line(output).len(), MAX_KEPT_OUTPUT - 10);
    }

    #[test]
    fn the_logged_command_line_leaves_out_the_environment() {
        let mut command = Command::new("make");
        command.arg("two words").env("PRIVATE", "hidden");

        assert_eq!(command_line(&command), "make 'two words'");
    }

    #[test]
    fn the_logged_command_line_hides_what_a_url_may_hold() {
        let cases = [
            ("https://me:p@ss/x@host/a", "https://[redacted]@host/a"),
            ("https://token@host/a", "https://[redacted]@host/a"),
            ("https://host/a?key=x b?c", "https://host/a?[redacted] b?c"),
            ("https://host/a.git", "https://host/a.git"),
            ("git@host:a.git", "git@host:a.git"),
        ];

        for (url, shown) in cases {
            assert_eq!(hide_url_credentials(url), shown);
        }
    }
}
