//! The hooks that git would run in this worktree.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::{CODE, Diagnosis, Fault, Gate, samples, try_in};
use crate::git::{Repo, ScratchRepo};
use crate::setup::{self, Hook, managers};
use crate::text::shell_word;

/// How steward's block ends a hook that is on trial, once steward has passed.
const PASSED: i32 = 77;
const INSTALL: &str = "run `steward install`";

pub fn examine(repo: &Repo, diagnosis: &mut Diagnosis) -> Result<()> {
    for hook in Hook::ALL {
        let file = setup::hook_file(repo, hook)?;
        let usual = repo.common_dir().join("hooks").join(hook.name());
        let lefthook = managers::lefthook_script(repo, hook, &file);
        let is_ours = setup::scripts_behind(&file)
            .iter()
            .chain(&lefthook)
            .any(|script| setup::mentions_steward(script));
        if hook.is_optional() && !is_ours && !setup::mentions_steward(&usual) {
            continue;
        }
        let shown = shown(repo, &file);
        let fault = if !is_ours && setup::mentions_steward(&usual) {
            Some(Fault::new(
                format!("core.hooksPath is set, so git runs {shown}, and not steward's hook"),
                format!("{INSTALL}, which goes there or says what to add"),
            ))
        } else if !file.exists()
            && file.parent().is_some_and(|folder| !folder.exists())
            && repo.hooks_setting()?.is_some()
        {
            Some(Fault::new(
                format!("this worktree has no {shown}, so git runs no hook here"),
                format!("with husky, run `npm install` here; otherwise {INSTALL}"),
            ))
        } else if !is_ours {
            Some(Fault::new(format!("steward is not in {shown}"), INSTALL))
        } else if !setup::is_executable(&file) {
            Some(Fault::new(
                format!("{shown} is not executable, so git passes over it"),
                format!("run `chmod +x {}`", shell_word(&shown)),
            ))
        } else {
            // A manager would go on to run the user's own jobs, so the trial starts at the script that it calls.
            let legacy =
                managers::legacy_hook(&file).filter(|legacy| setup::mentions_steward(legacy));
            match &lefthook {
                Some(script) => prove(repo, hook, "sh", script)?,
                None => prove(repo, hook, "", &legacy.unwrap_or(file))?,
            }
        };
        if fault.is_none() && lefthook.is_none() && !setup::is_live(repo, hook) {
            let problem = format!(
                "{shown} fired in the trial, but steward's block is outdated, edited or not first in it, so here it may not"
            );
            diagnosis.warnings.push(Fault::new(
                problem,
                format!("move the block to the top, and {INSTALL}"),
            ));
        }
        diagnosis.gates.push(Gate {
            name: hook.name().into(),
            files: Vec::from_iter(is_ours.then_some(shown)),
            fault,
        });
    }
    diagnosis
        .warnings
        .extend(managers::lefthook_warning(repo).map(|warning| Fault::stated(&warning)));
    for worktree in repo.other_worktrees()? {
        if Repo::at(&worktree)
            .and_then(|other| setup::hook_file(&other, Hook::PrePush))
            .is_ok_and(|file| !file.exists())
            && setup::is_installed(repo)
        {
            diagnosis.warnings.push(Fault::new(
                format!("the worktree {} has no pre-push hook", worktree.display()),
                "run `steward doctor` there",
            ));
        }
    }
    Ok(())
}

fn shown(repo: &Repo, file: &Path) -> String {
    repo.root()
        .and_then(|root| file.strip_prefix(root).ok())
        .unwrap_or(file)
        .display()
        .to_string()
}

fn prove(repo: &Repo, hook: Hook, runner: &str, file: &Path) -> Result<Option<Fault>> {
    let run = |content: &str| {
        let practice = ScratchRepo::new(content, matches!(hook, Hook::PrePush | Hook::PostCommit))?;
        // A committed hook finds the binary through the clone that it runs in.
        let state = practice.root().join(".git/steward");
        fs::create_dir_all(&state)?;
        let _ = fs::copy(repo.state_dir().join("binary"), state.join("binary"));
        let (arguments, input) = match hook {
            Hook::PrePush => ("origin ../origin.git", practice.ref_line()?),
            Hook::CommitMsg => ("sample", String::new()),
            Hook::PostCommit | Hook::PreCommit => ("", String::new()),
        };
        try_in(
            &practice,
            &format!("{runner} \"$1\" {arguments}"),
            &[file],
            &input,
        )
    };
    let [secret, clean] = samples();
    let (secret, clean, shown) = (run(&secret)?, run(&clean)?, shown(repo, file));
    let passes = |code| matches!(code, Some(0 | PASSED));
    Ok(
        if secret.output.contains("steward binary is gone")
            || (secret.output.is_empty() && secret.code == Some(PASSED))
        {
            Some(Fault::new(
                format!("the binary that {shown} runs is gone"),
                INSTALL,
            ))
        } else if secret.output.contains("to switch that on here") {
            Some(Fault::new(
                format!("{shown} only prints a hint, as steward is not installed in this clone"),
                INSTALL,
            ))
        } else if !secret.output.contains(CODE) {
            Some(Fault::new(
                format!(
                    "{shown} never judged a made-up secret: it {}",
                    secret.summary()
                ),
                "remove the early `exit`, or whatever else stands above steward's block",
            ))
        } else if passes(secret.code) && hook != Hook::PostCommit {
            Some(Fault::new(
                format!("{shown} saw a made-up secret, but let it through"),
                format!("end steward's line with `|| exit`, or {INSTALL}"),
            ))
        } else {
            (!passes(clean.code)).then(|| {
                Fault::new(
                    format!("{shown} refused a clean commit: it {}", clean.summary()),
                    "mend what it reports",
                )
            })
        },
    )
}
