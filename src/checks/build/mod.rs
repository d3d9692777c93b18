//! `build`: the repository's own commands, run on the tree being judged.

pub mod codes;
mod dependencies;
mod passes;
mod python;
mod site;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};

use crate::checks::check::Check;
use crate::checks::check::usual_skip_reason;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::Skip;
use crate::checks::spec::CheckSpec;
use crate::config::Build;
use crate::finding::Finding;
use crate::fs::path::RepoPath;
use crate::git::{self, Oid, Repo};
use crate::process::{self, Ending};
use crate::progress::Progress;
use crate::scope::{Kind, Update};
use crate::secrets::Redactor;
use crate::text;
use passes::Passes;
use site::Site;

/// Holds the repositories whose builds this process is inside, so that a build which runs steward does not start itself.
const INSIDE: &str = "STEWARD_BUILDING";
const SHOWN_LINES: usize = 30;
/// Git connects before the hook runs, and servers drop an idle connection after a few minutes.
const IDLE_CONNECTION: Duration = Duration::from_mins(2);

pub struct BuildCheck;

impl Check for BuildCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn skip_reason(&self, update: &Update) -> Option<Skip> {
        usual_skip_reason(self.spec(), update).or_else(|| {
            match (update.tree, update.config().build.is_empty()) {
                (None, _) => Some(Skip::routine("no new tip to build")),
                (_, true) => Some(Skip::routine("no [[build]] in steward.toml")),
                _ => None,
            }
        })
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        let repo = context.repo;
        if std::env::var(INSIDE).is_ok_and(|inside| inside.contains(&site::mark(repo.common_dir())))
        {
            outcome.skip = Some(Skip::notable("this run is inside the build"));
            return Ok(());
        }
        let started = Instant::now();
        let passes = Passes::of(repo);
        let mut tried = Vec::new();
        for (index, update) in context.updates() {
            let Some(tree) = update.tree else { continue };
            let (builds, mut site) = (selected(repo, update, tree)?, None);
            let tree = update
                .pr_context
                .merge
                .map_or(Ok(tree), |merge| repo.tree_of(merge))?;
            for build in builds {
                let key = Passes::key(tree, build);
                let is_repeat = tried.contains(&key);
                tried.push(key.clone());
                if is_repeat || passes.has(&key) {
                    continue;
                }
                let site = match &mut site {
                    Some(site) => site,
                    none => none.insert(Site::prepare(repo, update, tree)?),
                };
                // The run that held the checkout until now may have built this.
                if passes.has(&key) {
                    continue;
                }
                let finding = run(context, site, build)?;
                if finding.is_none() && site.is_unchanged(repo, tree)? {
                    passes.add(&key);
                }
                outcome.findings.extend(finding.map(|finding| {
                    crate::checks::outcome::RawFinding::new(
                        index,
                        finding.in_commit(update.tip_commit()),
                    )
                }));
            }
        }
        if tried.is_empty() {
            outcome.skip = Some(Skip::routine("no change selects a build"));
        } else if context.scope.kind == Kind::Push
            && started.elapsed() > IDLE_CONNECTION
            && outcome.findings.is_empty()
        {
            outcome.notes.push("after so long a build the connection may have closed; if the push fails, push again, as the pass is remembered".into());
        }
        Ok(())
    }
}

/// The builds whose `branches` and `paths` this update meets.
fn selected<'a>(repo: &Repo, update: &'a Update, tree: Oid) -> Result<Vec<&'a Build>> {
    let since = update
        .known_old
        .map_or_else(|| update.bases.clone(), |old| vec![old]);
    let mut touched: Vec<RepoPath> = if since.is_empty() {
        repo.touched(repo.empty_tree(), tree)?
    } else {
        Vec::new()
    };
    for base in since {
        touched.extend(repo.touched(repo.tree_of(base)?, tree)?);
    }
    let is_selected = |build: &&Build| {
        let is_changed = touched
            .iter()
            .any(|path| build.paths.as_ref().is_none_or(|paths| paths.matches(path)));
        match &build.branches {
            // Where the branch is new, its tip was published under a name that did not select this build.
            Some(branches) => {
                update
                    .branch()
                    .is_some_and(|name| branches.matches_branch(name))
                    && (is_changed || (update.old.is_none() && update.commits.is_empty()))
            }
            None => is_changed,
        }
    };
    Ok(update.config().build.iter().filter(is_selected).collect())
}

fn run(context: &Context<'_, '_>, site: &Site, build: &Build) -> Result<Option<Finding>> {
    let name = context.redactor.redact(build.name());
    let finding = |code, message, help| Finding::new(code, build.name().as_bytes(), message, help);
    let folder: PathBuf = site.root.join(&build.dir).components().collect();
    if !folder.is_dir() {
        let help = "commit that folder, or correct `dir` in steward.toml".into();
        return Ok(Some(finding(
            codes::FAILED,
            format!("`{name}` runs in {}, which is not in this tree", build.dir),
            help,
        )));
    }
    let mut command = process::shell(&build.run);
    let inside = format!(
        "{}{} {} ",
        std::env::var(INSIDE).unwrap_or_default(),
        site::mark(context.repo.common_dir()),
        site::mark(&site.root.join(".git"))
    );
    git::forget_repository(&mut command)
        .current_dir(&folder)
        .env("PWD", &folder)
        .env_remove("STEWARD_SKIP")
        .env(INSIDE, inside);
    context
        .scope
        .withheld
        .iter()
        .for_each(|name| _ = command.env_remove(name));
    let leak = site.isolate(&mut command, &build.run);

    let progress = Progress::start(&format!("building: {name}"), None);
    let finished = process::supervise(command, build.timeout())
        .with_context(|| format!("cannot run `{name}`"))?;
    drop(progress);
    let output = || {
        Some(tail(context, &[&site.root, &folder], &finished.output))
            .filter(|output| !output.is_empty())
    };
    Ok(match finished.ending {
        Ending::Interrupted => bail!("`{name}` was interrupted; run again when you are ready"),
        Ending::Exited(status) if status.success() => leak.map(|leak| {
            let help =
                "push from a clean checkout that has its own environment, so that the build can run in place".into();
            finding(
                codes::UNISOLATED,
                format!("`{name}` passed, but could not be isolated from the working tree: {leak}"),
                help,
            )
        }),
        Ending::Exited(status) => {
            let ending = status.code().map_or_else(|| status.to_string(), |code| format!("exit {code}"));
            let help = match (status.code(), site.is_private()) {
                (Some(127), _) => {
                    "a program was not found; install it, or put it on the PATH that git runs with".into()
                }
                (_, true) => format!(
                    "commit a fix. Only committed files were built, so look for a change or a file that you have not added{}",
                    site.caveat()
                ),
                (_, false) if context.repo.is_sparse() => {
                    "it ran in this sparse checkout, and may need a file that is left out; `steward check HEAD` builds the whole commit".into()
                }
                (_, false) => format!("run `{}` to see all of it, and commit a fix", build.run),
            };
            Some(Finding {
                output: output(),
                ..finding(codes::FAILED, format!("`{name}` failed ({ending})"), help)
            })
        }
        Ending::TimedOut => {
            let message = format!("`{name}` was stopped after {}", humantime::format_duration(build.timeout()));
            Some(Finding {
                output: output(),
                ..finding(
                    codes::TIMEOUT,
                    message,
                    format!("see what it waits for, or raise its `timeout` in steward.toml{}", site.caveat()),
                )
            })
        }
    })
}

/// Colour codes go first, as one inside a secret would hide it. The cut comes last, for the same reason.
fn tail(context: &Context<'_, '_>, folders: &[&Path], output: &[u8]) -> String {
    let plain = text::decode(output)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\t', "    ");
    let loaded = Redactor::new(
        Vec::new(),
        folders
            .iter()
            .flat_map(|folder| Redactor::from_env_files(folder)),
    );
    let redacted = loaded.redact(
        &context
            .redactor
            .redact(&strip_ansi_escapes::strip_str(plain)),
    );
    let lines: Vec<_> = redacted.trim_end().lines().collect();
    lines[lines.len().saturating_sub(SHOWN_LINES)..]
        .iter()
        .map(|line| text::shorten(line, 400))
        .collect::<Vec<_>>()
        .join("\n")
}
