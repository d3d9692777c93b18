//! A scratch folder with a sealed environment, and measuring commands in it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

/// Without these flags kingfisher sends what it finds to the vendors.
pub const KINGFISHER: &str = "kingfisher scan . --no-validate --no-update-check --redact";
pub const GITLEAKS: &str = "gitleaks git --no-banner --redact";

pub struct Lab(tempfile::TempDir);

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    /// Of the largest single process.
    pub megabytes: f64,
    pub code: Option<i32>,
}

impl Lab {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let settings = "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n[gc]\nauto = 0\n";
        std::fs::write(folder.path().join(".gitconfig"), settings)?;
        Ok(Self(folder))
    }

    pub fn folder(&self) -> Result<PathBuf> {
        Ok(tempfile::tempdir_in(self.0.path())?.keep())
    }

    pub fn command(&self, folder: &Path, program: &str) -> Command {
        let binary = Path::new(env!("CARGO_BIN_EXE_steward"));
        let search_path = format!(
            "{}:{}",
            binary.with_file_name("").display(),
            std::env::var("PATH").unwrap_or_default()
        );
        let mut command = Command::new(program);
        command
            .current_dir(folder)
            .env_clear()
            .env("PATH", search_path)
            .env("HOME", self.0.path());
        command
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("STEWARD_SKIP", "build")
            .stdin(Stdio::null());
        command
    }

    pub fn sh(&self, folder: &Path, script: &str) -> Result<String> {
        let output = self.command(folder, "sh").args(["-ec", script]).output()?;
        ensure!(
            output.status.success(),
            "`{script}` failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    pub fn has(&self, program: &str) -> bool {
        self.sh(self.0.path(), &format!("command -v {program}"))
            .is_ok()
    }

    /// `line` is a program and its arguments, separated by spaces; no shell is timed with it.
    pub fn measure(&self, folder: &Path, line: &str) -> Result<Sample> {
        self.measure_with(folder, line, None)
    }

    pub fn measure_with(&self, folder: &Path, line: &str, input: Option<&Path>) -> Result<Sample> {
        let (program, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let mut command = self.command(folder, program);
        command
            .args(arguments.split_whitespace())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command.stdin(
            input
                .map(std::fs::File::open)
                .transpose()?
                .map_or_else(Stdio::null, Stdio::from),
        );
        let started = Instant::now();
        let used = command.spawn()?.wait4()?;
        Ok(Sample {
            seconds: started.elapsed().as_secs_f64(),
            megabytes: used.rusage.maxrss as f64 / 1e6,
            code: used.status.code(),
        })
    }
}

/// Each contender's median time and peak memory. They take turns, so that load affects all alike, after a round to warm up.
pub fn race<T>(
    contenders: &[T],
    rounds: usize,
    mut run: impl FnMut(&T, usize) -> Result<Sample>,
) -> Result<Vec<Sample>> {
    let mut samples = vec![Vec::new(); contenders.len()];
    for round in 0..=rounds {
        for turn in 0..contenders.len() {
            let index = (turn + round) % contenders.len();
            let sample = run(&contenders[index], round)?;
            samples[index].extend((round > 0).then_some(sample));
        }
    }
    let summarise = |mut samples: Vec<Sample>| {
        samples.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Sample {
            megabytes: samples
                .iter()
                .map(|sample| sample.megabytes)
                .fold(0.0, f64::max),
            ..samples[samples.len() / 2]
        }
    };
    Ok(samples.into_iter().map(summarise).collect())
}

pub fn name_of(repository: &Path) -> String {
    repository
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

pub fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n{title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

pub fn row(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", cells.into_iter().collect::<Vec<_>>().join(" | "));
}
