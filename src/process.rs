//! Running a user's command so that it can be stopped whole.

use std::collections::VecDeque;
use std::io::{PipeReader, Read, Seek, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

const KEPT_OUTPUT: usize = 256 * 1024;
/// How long a command may tidy up after it is asked to stop.
const GRACE: Duration = Duration::from_secs(2);

pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
    Interrupted,
}

pub struct Finished {
    pub ending: Ending,
    /// The end of standard output and error, interleaved, from the start of a line.
    pub output: Vec<u8>,
}

/// While a command runs, a signal is noted for it; at any other time it ends steward as usual.
struct Signals {
    idle: Arc<AtomicBool>,
    received: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals {
        idle: Arc::new(true.into()),
        received: Arc::default(),
    };
    #[cfg(unix)]
    let hangup = [signal_hook::consts::SIGHUP];
    #[cfg(not(unix))]
    let hangup = [];
    for &signal in signal_hook::consts::TERM_SIGNALS.iter().chain(&hangup) {
        let _ = signal_hook::flag::register_conditional_default(signal, signals.idle.clone());
        let _ = signal_hook::flag::register(signal, signals.received.clone());
    }
    signals
});

/// Set by a caller that is out of time.
static OUT_OF_TIME: AtomicBool = AtomicBool::new(false);

/// Kills the command that another thread is supervising, with no grace.
pub fn stop_now() {
    OUT_OF_TIME.store(true, Ordering::SeqCst);
}

pub fn shell(script: &str) -> Command {
    let mut command = Command::new(if cfg!(unix) { "/bin/sh" } else { "sh" });
    command.arg("-c").arg(script);
    command
}

/// Runs `command` with no input, in a process group of its own that does not outlive the call.
pub fn supervise(mut command: Command, timeout: Duration) -> Result<Finished> {
    let (reader, writer) = std::io::pipe()?;
    command
        .stdin(Stdio::null())
        .stdout(writer.try_clone()?)
        .stderr(writer);
    watch(command, reader, timeout)
}

/// The same, with `input`, and keeping standard output alone.
pub fn ask(mut command: Command, input: &[u8], timeout: Duration) -> Result<Finished> {
    // A file cannot fill up as a pipe does when nobody reads it.
    let mut file = tempfile::tempfile()?;
    file.write_all(input).and_then(|()| file.rewind())?;
    let (reader, writer) = std::io::pipe()?;
    command.stdin(file).stdout(writer).stderr(Stdio::null());
    watch(command, reader, timeout)
}

fn watch(mut command: Command, mut reader: PipeReader, timeout: Duration) -> Result<Finished> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);

    SIGNALS.idle.store(false, Ordering::SeqCst);
    let child = command.spawn();
    drop(command);
    #[cfg(unix)]
    let keeper = child.as_ref().ok().and_then(Keeper::of);
    let tail = Arc::new(Mutex::new(VecDeque::<u8>::new()));
    let (done, drained) = mpsc::channel::<()>();
    let kept = tail.clone();
    thread::spawn(move || {
        let mut chunk = [0; 16 * 1024];
        while let Ok(length @ 1..) = reader.read(&mut chunk) {
            let mut kept = kept.lock().expect("no panic holds the lock");
            kept.extend(&chunk[..length]);
            let surplus = kept.len().saturating_sub(KEPT_OUTPUT);
            kept.drain(..surplus);
        }
        drop(done);
    });
    let ending = child.and_then(|child| wait(child, timeout));
    #[cfg(unix)]
    drop(keeper);
    SIGNALS.idle.store(true, Ordering::SeqCst);

    // A daemon that left the group may hold the pipe open for ever.
    let _ = drained.recv_timeout(Duration::from_millis(200));
    let mut output: Vec<u8> = tail
        .lock()
        .expect("no panic holds the lock")
        .iter()
        .copied()
        .collect();
    if output.len() == KEPT_OUTPUT {
        // The cut may have split a secret, and half of one would escape redaction.
        let first_line = memchr::memchr(b'\n', &output).map_or(KEPT_OUTPUT / 2, |end| end + 1);
        output.drain(..first_line);
    }
    Ok(Finished {
        ending: ending.context("cannot start the shell")?,
        output,
    })
}

fn wait(mut child: Child, timeout: Duration) -> std::io::Result<Ending> {
    let started = Instant::now();
    let pause = || {
        thread::sleep(
            (started.elapsed() / 10).clamp(Duration::from_micros(500), Duration::from_millis(25)),
        )
    };
    let ending = loop {
        if SIGNALS.received.load(Ordering::SeqCst) || OUT_OF_TIME.load(Ordering::SeqCst) {
            break Ending::Interrupted;
        } else if let Some(status) = child.try_wait()? {
            break Ending::Exited(status);
        } else if started.elapsed() >= timeout {
            break Ending::TimedOut;
        }
        pause();
    };
    end_group(&mut child, false);
    let asked = Instant::now();
    while child.try_wait()?.is_none()
        && asked.elapsed() < GRACE
        && !OUT_OF_TIME.load(Ordering::SeqCst)
    {
        pause();
    }
    end_group(&mut child, true);
    child.wait()?;
    Ok(ending)
}

/// Ends a command's group if steward is killed outright. Left running, a build would share its checkout with the next.
#[cfg(unix)]
struct Keeper(Child);

#[cfg(unix)]
impl Keeper {
    fn of(child: &Child) -> Option<Self> {
        // Its input ends when steward does.
        let mut keeper = shell(&format!("read _; kill -s KILL -- -{}", child.id()));
        std::os::unix::process::CommandExt::process_group(&mut keeper, 0);
        keeper
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .ok()
            .map(Self)
    }
}

#[cfg(unix)]
impl Drop for Keeper {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[cfg(unix)]
fn end_group(child: &mut Child, by_force: bool) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let _ = kill_process_group(
        Pid::from_child(child),
        if by_force { Signal::KILL } else { Signal::TERM },
    );
}

#[cfg(not(unix))]
fn end_group(child: &mut Child, _by_force: bool) {
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &child.id().to_string()])
        .output();
}
