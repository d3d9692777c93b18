//! Tests the hooks that git would run in this worktree.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::diagnosis::{Defect, Diagnosis, GateStatus};
use super::replica;
use super::trial::{Trial, Trials};
use crate::config::{Config, GitHook};
use crate::fs::path::display_path;
use crate::git::{ConfiguredHook, Repo};
use crate::setup::binary::is_executable;
use crate::setup::git_hooks::{
    configured, hook_file, is_file_live, lasting_problems, managers, mentions_steward,
    scripts_behind,
};
use crate::setup::{choices, markers};
use crate::text::shell_quote;

/// In a trial, steward's block ends the hook with this exit code once steward has passed.
const PASSED: i32 = 77;
const INSTALL: &str = "run `steward install`";

/// Adds the status of each git hook to `diagnosis`, with any warnings about the hooks.
pub fn examine(repo: &Repo, config: &Config, diagnosis: &mut Diagnosis) -> Result<()> {
    let needed = choices::needed_hooks(config);
    for hook in GitHook::ALL {
        let found = HookOnDisk::find(repo, hook)?;
        let in_config = configured::find(repo, hook);

        let is_installed = found.calls_steward || found.is_displaced || in_config.is_some();
        if hook.is_optional() && !needed.contains(&hook) && !is_installed {
            tracing::info!("the optional {} hook is not installed", hook.name());
            continue;
        }

        let mut status = found.examine(diagnosis)?;
        if let Some(in_config) = in_config {
            found.add_configured(&in_config, &mut status, diagnosis)?;
        }
        diagnosis.gates.push(status);
    }

    for problem in lasting_problems(repo, config.install.require)? {
        diagnosis.warn(Defect::from_message(&problem));
    }
    warn_of_other_worktrees(repo, diagnosis)
}

/// Returns `file` as messages show it, which is relative to the working tree if it is inside.
pub fn display(repo: &Repo, file: &Path) -> String {
    display_path(repo.root().unwrap_or(Path::new("")), file)
}

fn warn_of_other_worktrees(repo: &Repo, diagnosis: &mut Diagnosis) -> Result<()> {
    // All worktrees share the configuration.
    if !markers::is_installed(repo) || configured::find(repo, GitHook::PrePush).is_some() {
        return Ok(());
    }

    for worktree in repo.other_worktrees()? {
        let hook = Repo::at(&worktree).and_then(|other| hook_file(&other, GitHook::PrePush));
        if hook.is_ok_and(|file| !file.exists()) {
            diagnosis.warn(Defect::new(
                format!("the worktree {} has no pre-push hook", worktree.display()),
                "run `steward doctor` there",
            ));
        }
    }
    Ok(())
}

/// A `HookOnDisk` is what git would run for one hook.
struct HookOnDisk<'r> {
    repo: &'r Repo,
    hook: GitHook,
    /// Git runs this file, which may not exist.
    file: PathBuf,
    /// This is `file` as messages show it.
    shown: String,
    /// If `file` is lefthook's, it runs steward through this script.
    lefthook_script: Option<PathBuf>,
    /// This says whether `file`, or a script that it runs, seems to call steward.
    calls_steward: bool,
    /// This says whether steward's hook is in git's default folder, while git runs another.
    is_displaced: bool,
}

impl<'r> HookOnDisk<'r> {
    fn find(repo: &'r Repo, hook: GitHook) -> Result<Self> {
        let file = hook_file(repo, hook)?;
        let lefthook_script = managers::lefthook_script(repo, hook, &file);

        let mut scripts = scripts_behind(&file);
        scripts.extend(lefthook_script.clone());
        let calls_steward = scripts.iter().any(|script| mentions_steward(script));

        let default_file = repo.common_dir().join("hooks").join(hook.name());
        Ok(Self {
            repo,
            hook,
            shown: display(repo, &file),
            file,
            lefthook_script,
            calls_steward,
            is_displaced: !calls_steward && mentions_steward(&default_file),
        })
    }

    /// Returns the status of the gate as far as the hook file decides it.
    fn examine(&self, diagnosis: &mut Diagnosis) -> Result<GateStatus> {
        let mut defect = self.check_file()?;
        if defect.is_none() {
            tracing::info!("trying {}", self.shown);
            let script = self.trial_script();
            let runner = if self.lefthook_script.is_some() {
                "sh "
            } else {
                ""
            };
            let command = format!("{runner}\"$1\"");

            let trials = Trials::run(|content| self.try_content(&command, &[&script], content))?;
            defect = self.check_trials(&trials, &display(self.repo, &script));
        }

        if defect.is_none() && self.lefthook_script.is_none() && !is_file_live(self.repo, self.hook)
        {
            diagnosis.warn(Defect::new(
                format!(
                    "{} fired in the trial, but steward's block is outdated, edited or not first \
                     in it, so here it may not",
                    self.shown
                ),
                format!("move the block to the top, and {INSTALL}"),
            ));
        }

        let mut files = Vec::new();
        if self.calls_steward {
            files.push(self.shown.clone());
        }
        Ok(GateStatus {
            name: self.hook.name(),
            routes: Vec::new(),
            files,
            defect,
        })
    }

    /// Tries the hook in git's configuration too. The gate fires if either that or the file does.
    fn add_configured(
        &self,
        in_config: &ConfiguredHook,
        status: &mut GateStatus,
        diagnosis: &mut Diagnosis,
    ) -> Result<()> {
        let shown = format!("hook.{} in git's configuration", in_config.name);
        tracing::info!("trying {shown}");
        let trials = Trials::run(|content| self.try_content(&in_config.command, &[], content))?;

        if let Some(defect) = self.check_trials(&trials, &shown) {
            diagnosis.warn(Defect::new(
                defect.problem,
                format!("correct it, or {INSTALL}"),
            ));
            return Ok(());
        }

        if let Some(defect) = status.defect.take() {
            let problem = format!(
                "a git older than 2.54 would skip steward: {}",
                defect.problem
            );
            diagnosis.warn(Defect::new(problem, defect.fix));
            status.files.clear();
        }
        status.files.push(shown);
        Ok(())
    }

    /// Returns a defect that shows without running the hook.
    fn check_file(&self) -> Result<Option<Defect>> {
        let shown = &self.shown;
        let lacks_folder = self.file.parent().is_some_and(|folder| !folder.exists());

        let defect = if self.is_displaced {
            Defect::new(
                format!("core.hooksPath is set, so git runs {shown}, and not steward's hook"),
                format!("{INSTALL}, which goes there or says what to add"),
            )
        } else if lacks_folder && self.repo.hooks_setting()?.is_some() {
            Defect::new(
                format!("this worktree has no {shown}, so git runs no hook here"),
                format!("with husky, run `npm install` here; otherwise {INSTALL}"),
            )
        } else if !self.calls_steward {
            Defect::new(format!("steward is not in {shown}"), INSTALL)
        } else if !is_executable(&self.file) {
            Defect::new(
                format!("{shown} is not executable, so git passes over it"),
                format!("run `chmod +x {}`", shell_quote(shown)),
            )
        } else {
            return Ok(None);
        };
        Ok(Some(defect))
    }

    /// Returns the script at which a trial starts. A hook manager would go on to run the user's own
    /// jobs, so this is the script that the manager calls.
    fn trial_script(&self) -> PathBuf {
        if let Some(script) = &self.lefthook_script {
            return script.clone();
        }
        match managers::legacy_hook(&self.file) {
            Some(legacy) if mentions_steward(&legacy) => legacy,
            _ => self.file.clone(),
        }
    }

    /// Runs the hook's shell `command` as git would, on a change that adds `content`. The command
    /// gets `scripts` as its parameters.
    fn try_content(&self, command: &str, scripts: &[&Path], content: &str) -> Result<Trial> {
        let runs_after_commit = matches!(self.hook, GitHook::PrePush | GitHook::PostCommit);
        let scratch = replica::of(self.repo, content)?;
        if runs_after_commit {
            scratch.commit()?;
        }

        let (arguments, input) = match self.hook {
            GitHook::PrePush => ("origin ../origin.git", scratch.ref_line()?),
            GitHook::CommitMsg => ("sample", String::new()),
            GitHook::PostCommit | GitHook::PreCommit => ("", String::new()),
        };
        let script = format!("{command} {arguments}");
        Trial::run(&scratch, &script, scripts, &input, None)
    }

    /// Returns what the trials show to be wrong with the hook that messages call `shown`.
    fn check_trials(&self, Trials { secret, clean }: &Trials, shown: &str) -> Option<Defect> {
        let passes = |trial: &Trial| matches!(trial.exit_code, Some(0 | PASSED));

        // Without its binary, a hook that can block says so, and one that cannot says nothing.
        let passed_silently = secret.output.is_empty() && secret.exit_code == Some(PASSED);
        let defect = if passed_silently || secret.output.contains("steward binary is gone") {
            Defect::new(format!("the binary that {shown} runs is gone"), INSTALL)
        } else if secret.output.contains("to switch that on here") {
            Defect::new(
                format!("{shown} only prints a hint, as steward is not installed in this clone"),
                INSTALL,
            )
        } else if secret.output.contains("repository requires steward") {
            Defect::new(format!("{shown} finds no steward on PATH"), INSTALL)
        } else if !secret.reports_secret() {
            Defect::new(
                format!("{shown} never checked a made-up secret: it {secret}"),
                "remove the early `exit`, or whatever else stands above steward's block",
            )
        } else if passes(secret) && self.hook != GitHook::PostCommit {
            Defect::new(
                format!("{shown} saw a made-up secret, but let it through"),
                format!("end steward's line with `|| exit`, or {INSTALL}"),
            )
        } else if !passes(clean) {
            Defect::new(
                format!("{shown} refused a clean commit: it {clean}"),
                "fix what it reports",
            )
        } else {
            return None;
        };
        Some(defect)
    }
}
