//! Signals a command together with its descendants, and acts after steward itself is killed.

#[cfg(unix)]
pub use unix::{HANGUP_SIGNALS, Watchdog, is_running, isolate, kill, terminate};
#[cfg(not(unix))]
pub use windows::{HANGUP_SIGNALS, Watchdog, is_running, isolate, kill, terminate};

/// This module reaches the descendants through their process group.
#[cfg(unix)]
mod unix {
    use std::ffi::c_int;
    use std::fs::File;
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

    /// Asks the group of `leader` to stop.
    pub fn terminate(leader: &Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::TERM);
    }

    /// Stops the group of `leader` by force.
    pub fn kill(leader: &Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
    }

    /// A `Watchdog` is a shell that does one last thing if steward ends before dropping it.
    #[derive(Debug)]
    pub struct Watchdog(Child);

    impl Watchdog {
        /// Starts one that kills the group of `leader`.
        ///
        /// A build that was left running would share its checkout with the next one.
        pub fn killing(leader: &Child) -> Option<Self> {
            let action = format!("kill -s KILL -- -{}", leader.id());
            Self::start(&action, &[], Stdio::null())
        }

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

        /// Makes `command` start in this watchdog's process group.
        pub fn adopt(&self, command: &mut Command) {
            command.process_group(Pid::from_child(&self.0).as_raw_pid());
        }

        /// Kills the adopted commands now, with all that they started.
        pub fn kill_adopted(self) {
            kill(&self.0);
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

/// Windows has no groups to signal, so this module ends a command's tree with `taskkill`.
#[cfg(not(unix))]
mod windows {
    use std::ffi::c_int;
    use std::fs::File;
    use std::path::PathBuf;
    use std::process::{Child, Command};

    /// Windows has no signal for a closed terminal.
    pub const HANGUP_SIGNALS: &[c_int] = &[];

    /// Returns false, because the ids in git's shell are not those of Windows.
    pub fn is_running(_pid: u32) -> bool {
        false
    }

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
        pub fn killing(_leader: &Child) -> Option<Self> {
            None
        }

        /// Returns `None`.
        pub fn killing_adopted() -> Option<Self> {
            None
        }

        /// Returns `None`.
        pub fn removing(_paths: &[PathBuf], _lock: Option<File>) -> Option<Self> {
            None
        }

        /// Cannot be called.
        pub fn adopt(&self, _command: &mut Command) {
            match *self {}
        }

        /// Cannot be called.
        pub fn kill_adopted(self) {
            match self {}
        }
    }
}
