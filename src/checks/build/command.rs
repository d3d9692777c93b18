//! This module runs the command of one build, and words the finding if there is one.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};

use anyhow::{Context as _, Result, bail};

use super::workspace::Workspace;
use super::{codes, output, recursion};
use crate::checks::context::Context;
use crate::config::Build;
use crate::finding::{Code, Finding};
use crate::git;
use crate::process::{self, Termination};
use crate::progress::Progress;

/// A shell exits with this status when it cannot find a program.
const COMMAND_NOT_FOUND: i32 = 127;

/// Runs `build` in `workspace`. Returns `None` if it passed, and was isolated from the disk.
pub fn run_build(
    context: &Context<'_, '_>,
    workspace: &Workspace,
    build: &Build,
) -> Result<Option<Finding>> {
    let run = BuildRun {
        context,
        workspace,
        build,
        name: context.redactor.redact(build.name()),
    };
    let name = &run.name;

    // Collecting the components drops the trailing slash that an empty `dir` would leave.
    let folder: PathBuf = workspace.root().join(&build.dir).components().collect();
    if !folder.is_dir() {
        return Ok(Some(run.missing_folder()));
    }

    let mut command = run.command(&folder);
    let leak = workspace.isolate(&mut command, &build.run);

    tracing::info!("running the build `{name}` in {}", folder.display());
    let progress = Progress::start(&format!("building: {name}"), None);
    let finished = process::supervise(command, build.timeout())
        .with_context(|| format!("cannot run `{name}`"))?;
    drop(progress);

    let mut finding = match finished.termination {
        Termination::Exited(status) if status.success() => {
            return Ok(leak.map(|leak| run.unisolated(&leak)));
        }
        Termination::Exited(status) => run.failure(status),
        Termination::TimedOut => run.timeout(),
        Termination::Interrupted => bail!("`{name}` was interrupted; run again when you are ready"),
    };
    let folders = [workspace.root(), &folder];
    finding.output = output::excerpt(&finished.output, context.redactor, &folders);
    Ok(Some(finding))
}

struct BuildRun<'a, 'r> {
    context: &'a Context<'a, 'r>,
    workspace: &'a Workspace,
    build: &'a Build,
    /// This is the build's name, redacted. A build with no name of its own is named by its command.
    name: String,
}

impl BuildRun<'_, '_> {
    fn command(&self, folder: &Path) -> Command {
        let mut command = process::shell(&self.build.run);

        // Git's variables would point any git command of the build at the repository being pushed.
        git::clear_repository_variables(&mut command);
        command.current_dir(folder);
        command.env("PWD", folder);
        command.env_remove("STEWARD_SKIP");
        recursion::mark_as_build(&mut command, self.context.repo, self.workspace.root());

        for name in &self.context.scope.withheld {
            command.env_remove(name);
        }
        command
    }

    fn missing_folder(&self) -> Finding {
        let dir = &self.build.dir;
        self.finding(
            codes::FAILED,
            &format!("runs in {dir}, which is not in this tree"),
            "commit that folder, or correct `dir` in steward.toml".into(),
        )
    }

    fn unisolated(&self, leak: &str) -> Finding {
        self.finding(
            codes::UNISOLATED,
            &format!("passed, but could not be isolated from the working tree: {leak}"),
            "push from a clean checkout that has its own environment, \
             so that the build can run in place"
                .into(),
        )
    }

    fn failure(&self, status: ExitStatus) -> Finding {
        let problem = match status.code() {
            Some(code) => format!("failed (exit {code})"),
            None => format!("failed ({status})"),
        };
        self.finding(codes::FAILED, &problem, self.failure_help(status))
    }

    fn failure_help(&self, status: ExitStatus) -> String {
        if status.code() == Some(COMMAND_NOT_FOUND) {
            return "a program was not found; install it, or put it on the PATH that git runs with"
                .into();
        }
        if self.workspace.is_private() {
            return format!(
                "commit a fix. Only committed files were built, \
                 so look for a change or a file that you have not added{}",
                self.location_note()
            );
        }
        if self.context.repo.is_sparse() {
            return "it ran in this sparse checkout, and may need a file that is left out; \
                    `steward check HEAD` builds the whole commit"
                .into();
        }
        format!(
            "run `{}` to see all of it, and commit a fix",
            self.build.run
        )
    }

    fn timeout(&self) -> Finding {
        let timeout = humantime::format_duration(self.build.timeout());
        let help = format!(
            "see what it waits for, or increase its `timeout` in steward.toml{}",
            self.location_note()
        );
        self.finding(
            codes::TIMEOUT,
            &format!("was stopped after {timeout}"),
            help,
        )
    }

    /// Returns a sentence to append to the help, if the build ran in a private checkout.
    fn location_note(&self) -> String {
        if !self.workspace.is_private() {
            return String::new();
        }

        let root = self.workspace.root();
        let mut note = format!(". It ran in {}", root.display());

        // Some tools, such as static file servers, ignore any path that has a dot folder in it.
        let mut folders = root.iter();
        if folders.any(|name| name.as_encoded_bytes().starts_with(b".")) {
            note += "; if a dot folder in that path upsets it, set XDG_CACHE_HOME to a plain one";
        }
        note
    }

    /// Makes a finding whose message is the build's name, followed by `problem`.
    fn finding(&self, code: Code, problem: &str, help: String) -> Finding {
        let message = format!("`{}` {problem}", self.name);
        Finding::new(code, self.build.name().as_bytes(), message, help)
    }
}
