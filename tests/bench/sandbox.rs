//! The sandbox is a temporary home folder, in which commands see none of the user's settings.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::sample::Sample;

/// Maintenance is off, because it would run in the background of later measurements.
const GIT_CONFIG: &str = "\
[user]
name = Tester
email = tester@example.invalid
[init]
defaultBranch = main
[maintenance]
auto = false
[gc]
auto = 0
";

/// This variable names a binary to measure in place of the one that cargo built.
const BINARY_VARIABLE: &str = "STEWARD_BENCH_BINARY";

/// This folder of the sandbox comes first on the `PATH`.
const BINARY_FOLDER: &str = "bin";

/// Kingfisher exits with this status when it has findings.
const KINGFISHER_FINDINGS: i32 = 200;

/// A `Sandbox` runs and times commands. Its folder is removed when it is dropped.
#[derive(Debug)]
pub struct Sandbox {
    home: tempfile::TempDir,
}

impl Sandbox {
    /// Makes a sandbox that holds only git's settings and the binary to measure.
    pub fn new() -> Result<Self> {
        let home = tempfile::tempdir()?;
        std::fs::write(home.path().join(".gitconfig"), GIT_CONFIG)?;
        install_steward(&home.path().join(BINARY_FOLDER))?;
        Ok(Self { home })
    }

    /// Makes an empty folder in the sandbox.
    pub fn new_folder(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(self.home.path())?.keep())
    }

    /// Returns whether `program` is on the `PATH`.
    pub fn has_program(&self, program: &str) -> bool {
        let script = format!("command -v {program}");
        self.sh(self.home.path(), &script).is_ok()
    }

    /// Runs a `script` that must succeed, and returns what it printed.
    pub fn sh(&self, folder: &Path, script: &str) -> Result<String> {
        let output = self.command(folder, "sh").args(["-ec", script]).output()?;
        ensure!(
            output.status.success(),
            "`{script}` failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// Clones `source` to `destination` with one more `flag`, packed as over a network.
    pub fn git_clone(&self, flag: &str, source: &Path, destination: &Path) -> Result<()> {
        let status = self
            .command(self.home.path(), "git")
            .args(["clone", "-q", "--no-local", flag])
            .args([source, destination])
            .status()?;
        ensure!(status.success(), "cannot clone {}", source.display());
        Ok(())
    }

    /// Times `line`, which is a program and its arguments. No shell is timed with it.
    pub fn measure(&self, folder: &Path, line: &str) -> Result<Sample> {
        Sample::take(self.silent_command(folder, line))
    }

    /// Works like [`Self::measure`], with the file `input` as the standard input.
    pub fn measure_with_input(&self, folder: &Path, line: &str, input: &Path) -> Result<Sample> {
        let mut command = self.silent_command(folder, line);
        command.stdin(File::open(input)?);
        Sample::take(command)
    }

    /// Works like [`Self::measure`], for a scan that may have findings but must run to its end.
    pub fn measure_scan(&self, folder: &Path, line: &str) -> Result<Sample> {
        let sample = self.measure(folder, line)?;
        ensure!(
            matches!(sample.exit_code, Some(0 | 1 | KINGFISHER_FINDINGS)),
            "`{line}` did not finish its scan"
        );
        Ok(sample)
    }

    fn silent_command(&self, folder: &Path, line: &str) -> Command {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));

        let mut command = self.command(folder, program);
        command
            .args(arguments.split_whitespace())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    }

    fn command(&self, folder: &Path, program: &str) -> Command {
        let binary_folder = self.home.path().join(BINARY_FOLDER);
        let inherited = std::env::var("PATH").unwrap_or_default();

        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .env_clear()
            .env("PATH", format!("{}:{inherited}", binary_folder.display()))
            .env("HOME", self.home.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("STEWARD_SKIP", "build")
            .stdin(Stdio::null());
        command
    }
}

/// Copies the binary to measure into `folder`. Hooks look for `steward`, so the copy has that name.
fn install_steward(folder: &Path) -> Result<()> {
    let binary = match std::env::var_os(BINARY_VARIABLE) {
        Some(path) => PathBuf::from(path),
        None => PathBuf::from(env!("CARGO_BIN_EXE_steward")),
    };

    std::fs::create_dir(folder)?;
    std::fs::copy(&binary, folder.join("steward"))
        .with_context(|| format!("cannot copy {}", binary.display()))?;
    Ok(())
}
