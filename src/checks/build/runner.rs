//! This module runs jobs in a folder that is ready for them. Each lane has a thread.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::thread;
use std::time::Instant;

use anyhow::{Context as _, Result, bail};
use tempfile::NamedTempFile;

use super::selection::Job;
use super::target::Target;
use super::{lanes, output, recursion, script};
use crate::checks::context::Context;
use crate::process::{self, Termination};
use crate::progress::Progress;
use crate::{git, parallel, text};

/// This many folders are built at once even with fewer cores, since a build often waits.
const MIN_LANES: usize = 4;

/// A shell exits with this status when it cannot find a program.
const COMMAND_NOT_FOUND: i32 = 127;

/// Git appends to the file that this variable names, whenever it runs.
const GIT_TRACE_VARIABLE: &str = "GIT_TRACE2";

/// An `Environment` holds what a job's place adds to steward's own variables.
#[derive(Default)]
pub struct Environment {
    pub variables: Vec<(OsString, OsString)>,
    /// This describes something that still leads to a working tree, if anything does.
    pub leak: Option<String>,
}

/// An `Attempt` is one job that has run.
pub struct Attempt<'a> {
    pub job: Job<'a>,
    pub ending: Ending,
    /// This is the redacted end of what a job printed, if it did not pass.
    pub output: Option<String>,
    /// This describes something through which the job may have read a working tree.
    pub leak: Option<String>,
    /// This says whether the job asked git about a tree that is not committed. Git will answer
    /// differently once it is.
    pub depends_on_git: bool,
}

/// An `Ending` says how a job ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Failed(ExitStatus),
    TimedOut,
    /// The tree lacks the job's `dir`.
    NoFolder,
}

impl Ending {
    /// Returns whether the job ran to its end and failed, or could not start.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed(_) | Self::NoFolder)
    }

    /// Returns whether the job found no folder to run in, or no program to run.
    pub fn lacks_its_tools(self) -> bool {
        match self {
            Self::NoFolder => true,
            Self::Failed(status) => status.code() == Some(COMMAND_NOT_FOUND),
            Self::Passed | Self::TimedOut => false,
        }
    }
}

/// A `Runner` runs jobs on one target, whose files are in `root`.
pub struct Runner<'a, 'r> {
    pub context: &'a Context<'a, 'r>,
    pub target: &'a Target,
    pub root: &'a Path,
    pub environment_of: &'a (dyn Fn(&Job<'_>) -> Environment + Sync),
}

impl Runner<'_, '_> {
    /// Runs `jobs`, and returns their attempts in the same order.
    pub fn run_all<'j>(&self, jobs: &[Job<'j>]) -> Result<Vec<Attempt<'j>>> {
        let names: Vec<String> = jobs.iter().map(|job| self.name_of(job)).collect();
        let _progress =
            Progress::start(&format!("building: {}", text::join_with_and(&names)), None);

        let lanes = lanes::assign(self.context.repo, self.target, jobs)?;
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let run_lane = |lane: &Vec<usize>| -> Result<Vec<(usize, Attempt<'j>)>> {
            lane.iter()
                .map(|&index| Ok((index, self.run(&jobs[index])?)))
                .collect()
        };
        let mut attempts = BTreeMap::new();
        for lane in parallel::map_on_limited_threads(&lanes, cores.max(MIN_LANES), run_lane) {
            attempts.extend(lane?);
        }
        Ok(attempts.into_values().collect())
    }

    fn run<'j>(&self, job: &Job<'j>) -> Result<Attempt<'j>> {
        let Environment { variables, leak } = (self.environment_of)(job);
        let mut attempt = Attempt {
            job: job.clone(),
            ending: Ending::Passed,
            output: None,
            leak,
            depends_on_git: false,
        };

        // Collecting the components drops the trailing slash that an empty `dir` would leave.
        let folder: PathBuf = self
            .root
            .join(job.build.folder().as_path())
            .components()
            .collect();
        if !folder.is_dir() {
            attempt.ending = Ending::NoFolder;
            return Ok(attempt);
        }

        let name = self.name_of(job);
        tracing::info!("running the build `{name}` in {}", folder.display());
        let git_trace = (!self.target.is_committed)
            .then(NamedTempFile::new)
            .transpose()?;
        let started = Instant::now();

        for mut command in script::commands(&job.build.run, &job.build.folder(), &job.files) {
            command.envs(variables.iter().cloned());
            command.envs(
                git_trace
                    .as_ref()
                    .map(|file| (GIT_TRACE_VARIABLE, file.path())),
            );
            self.prepare(&mut command, &folder);

            let time_left = job.build.timeout().saturating_sub(started.elapsed());
            let finished = process::supervise(command, time_left)
                .with_context(|| format!("cannot run `{name}`"))?;

            attempt.ending = match finished.termination {
                Termination::Exited(status) if status.success() => continue,
                Termination::Exited(status) => Ending::Failed(status),
                Termination::TimedOut => Ending::TimedOut,
                Termination::Interrupted => {
                    bail!("`{name}` was interrupted; run again when you are ready")
                }
            };
            let folders = [self.root, &folder];
            attempt.output = output::excerpt(&finished.output, self.context.redactor, &folders);
            break;
        }

        if let Some(git_trace) = git_trace {
            attempt.depends_on_git = git_trace.as_file().metadata()?.len() > 0;
        }
        Ok(attempt)
    }

    fn prepare(&self, command: &mut Command, folder: &Path) {
        // Git's variables would point any git command of the build at the repository being pushed.
        git::clear_repository_variables(command);
        command.current_dir(folder);
        command.env("PWD", folder);
        command.env_remove("STEWARD_SKIP");
        recursion::mark_as_build(command, self.context.repo, self.root);

        for name in &self.context.scope.withheld {
            command.env_remove(name);
        }
    }

    fn name_of(&self, job: &Job<'_>) -> String {
        self.context.redactor.redact(job.build.name())
    }
}
