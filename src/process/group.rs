//! Signals a command together with its descendants, and acts after steward itself is killed.

#[cfg(unix)]
pub use unix::{Group, HANGUP_SIGNALS, Watchdog, is_running, isolate};
#[cfg(windows)]
pub use windows::{Group, HANGUP_SIGNALS, Watchdog, is_running, isolate};

/// This module reaches the descendants through their process group.
#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::fs::File;
    use std::io;
    use std::os::unix::process::CommandExt;
    use std::path::PathBuf;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process};

    /// These signals say that the terminal has closed.
    pub const HANGUP_SIGNALS: &[c_int] = &[signal_hook::consts::SIGHUP];

    /// Returns whether this user has a process with the id `pid`.
    pub fn is_running(pid: u32) -> bool {
        let pid = i32::try_from(pid).ok().and_then(Pid::from_raw);
        pid.is_some_and(|pid| test_kill_process(pid).is_ok())
    }

    /// Makes `command` start a process group of its own.
    pub fn isolate(command: &mut Command) {
        command.process_group(0);
    }

    /// A `Group` is a running command with all that it starts. It does not outlive steward.
    #[derive(Debug)]
    pub struct Group {
        pub leader: Child,
        /// A build that was left running would share its checkout with the next one.
        _watchdog: Option<Watchdog>,
    }

    impl Group {
        /// Starts `command` as the leader of a new group.
        pub fn start(command: &mut Command) -> io::Result<Self> {
            isolate(command);
            let leader = command.spawn()?;

            let action = format!("kill -s KILL -- -{}", leader.id());
            Ok(Self {
                leader,
                _watchdog: Watchdog::start(&action, &[], Stdio::null()),
            })
        }

        /// Asks the group to stop.
        pub fn terminate(&mut self) {
            signal_group(&self.leader, Signal::TERM);
        }

        /// Stops the group by force.
        pub fn kill(&mut self) {
            signal_group(&self.leader, Signal::KILL);
        }
    }

    fn signal_group(leader: &Child, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(leader), signal);
    }

    /// A `Watchdog` is a shell that does one last thing if steward ends before dropping it.
    #[derive(Debug)]
    pub struct Watchdog(Child);

    impl Watchdog {
        /// Starts one that kills the commands which it has [adopted](Self::adopt).
        pub fn killing_adopted() -> Option<Self> {
            Self::start("kill -s KILL 0", &[], Stdio::null())
        }

        /// Starts one that removes `paths`, and holds `lock` until it has.
        pub fn removing(paths: &[PathBuf], lock: Option<File>) -> Option<Self> {
            // A child of steward may still be writing there at first.
            let action = r#"rm -rf -- "$@" || { sleep 1; rm -rf -- "$@"; }"#;
            Self::start(action, paths, lock.map_or(Stdio::null(), Stdio::from))
        }

        /// Starts `command` in this watchdog's process group.
        pub fn adopt(&self, command: &mut Command) -> io::Result<Child> {
            command.process_group(Pid::from_child(&self.0).as_raw_pid());
            command.spawn()
        }

        /// Kills the adopted commands now, with all that they started.
        pub fn kill_adopted(self) {
            signal_group(&self.0, Signal::KILL);
        }

        fn start(action: &str, arguments: &[PathBuf], held_open: Stdio) -> Option<Self> {
            let mut command = Command::new("/bin/sh");
            isolate(&mut command);

            // `read` returns when its input ends, which is when steward does.
            command
                .args(["-c", &format!("read _; {action}"), "sh"])
                .args(arguments)
                .stdin(Stdio::piped())
                .stdout(held_open)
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

/// This module reaches the descendants through a job, whose processes Windows kills when it is closed.
#[cfg(windows)]
mod windows {
    use std::ffi::c_int;
    use std::fs::File;
    use std::io;
    use std::os::windows::io::AsRawHandle;
    use std::os::windows::process::CommandExt;
    use std::path::PathBuf;
    use std::process::{Child, Command};

    use win32job::{ExtendedLimitInfo, Job};

    /// Windows has no signal for a closed terminal.
    pub const HANGUP_SIGNALS: &[c_int] = &[];

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

    /// Returns false, because the ids in git's shell are not those of Windows.
    pub fn is_running(_pid: u32) -> bool {
        false
    }

    /// Keeps Ctrl-C from reaching `command`.
    pub fn isolate(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP);
    }

    /// A `Group` is a running command with all that it starts. It does not outlive steward.
    #[derive(Debug)]
    pub struct Group {
        pub leader: Child,
        job: Option<Job>,
    }

    impl Group {
        /// Starts `command` as the leader of a new group.
        pub fn start(command: &mut Command) -> io::Result<Self> {
            let job = new_job();
            isolate(command);
            let leader = command.spawn()?;

            if let Some(job) = &job {
                assign(job, &leader);
            }
            Ok(Self { leader, job })
        }

        /// Stops the group by force, as a console program cannot be asked politely.
        pub fn terminate(&mut self) {
            self.kill();
        }

        /// Stops the group by force.
        pub fn kill(&mut self) {
            self.job = None;
            // This is for a leader that could not be put in a job.
            let _ = self.leader.kill();
        }
    }

    /// A `Watchdog` kills some commands if steward ends before dropping it.
    #[derive(Debug)]
    pub struct Watchdog(Option<Job>);

    impl Watchdog {
        /// Starts one that kills the commands which it has [adopted](Self::adopt).
        pub fn killing_adopted() -> Option<Self> {
            Some(Self(Some(new_job()?)))
        }

        /// Returns `None`, because a job can do nothing but kill.
        pub fn removing(_paths: &[PathBuf], _lock: Option<File>) -> Option<Self> {
            None
        }

        /// Starts `command` in this watchdog's job.
        pub fn adopt(&self, command: &mut Command) -> io::Result<Child> {
            let child = command.spawn()?;
            if let Some(job) = &self.0 {
                assign(job, &child);
            }
            Ok(child)
        }

        /// Kills the adopted commands now, with all that they started.
        pub fn kill_adopted(mut self) {
            self.0 = None;
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            // A helper may have started a service of the user's, such as git's file monitor.
            if let Some(job) = &self.0 {
                let _ = job.set_extended_limit_info(&ExtendedLimitInfo::new());
            }
        }
    }

    fn new_job() -> Option<Job> {
        Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close()).ok()
    }

    fn assign(job: &Job, child: &Child) {
        if let Err(error) = job.assign_process(child.as_raw_handle() as isize) {
            tracing::debug!("what process {} starts may outlive it: {error}", child.id());
        }
    }
}
