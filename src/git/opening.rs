//! Opening the repositories that git would, and no others.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, ensure};
use gix::sec::Trust;

use super::WHOLE_OBJECT_LIMIT;
use super::command::{Git, complaint};

/// The `extensions.*` that steward is known to read rightly.
const EXTENSIONS: [&str; 6] = [
    "noop",
    "objectformat",
    "partialclone",
    "preciousobjects",
    "refstorage",
    "worktreeconfig",
];

pub(super) fn open(here: &Path) -> Result<gix::ThreadSafeRepository> {
    // A submodule's `.git` holds a relative path, which leads astray from a link.
    let here = &dunce::canonicalize(here).unwrap_or_else(|_| here.to_owned());
    // A push sends the original objects, whatever replaces them locally.
    let overrides = [
        "core.useReplaceRefs=false".to_owned(),
        format!("gitoxide.objects.allocLimit={WHOLE_OBJECT_LIMIT}"),
    ];
    let unopened = |error: &dyn std::fmt::Display| match here
        .ancestors()
        .any(|folder| folder.join(".git").exists())
    {
        true => anyhow!(
            "cannot open the git repository at {}: {error}; see what `git status` says",
            here.display()
        ),
        false => anyhow!(
            "{} is not in a git repository; change to one, or pass -C DIR",
            here.display()
        ),
    };
    let discover = |trust: Option<Trust>| {
        gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            here,
            Default::default(),
            |options, _| {
                let options = options.config_overrides(overrides.clone());
                if trust.is_some() {
                    options.filter_config_section(|_| true)
                } else {
                    options
                }
            },
        )
        .map_err(|error| unopened(&error))
    };
    let shared = discover(None)?;
    let local = shared.to_thread_local();
    let is_anothers = local.git_dir_trust() != Trust::Full;
    if !is_anothers && !has_unknown_extension(&local) {
        return Ok(shared);
    }
    // gix opens what git refuses. Later calls name the repository outright, which skips git's test of its owner, and
    // would run the filters that the owner has set.
    let answer = Command::new("git")
        .current_dir(here)
        .args(["rev-parse", "--git-dir"])
        .attempt(&[])?;
    ensure!(
        answer.status.success(),
        "git refuses this repository, so steward does too; git said: {}",
        complaint(&answer)
    );
    // Git trusts it, so its remotes count.
    if is_anothers {
        discover(Some(Trust::Full))
    } else {
        Ok(shared)
    }
}

fn has_unknown_extension(repo: &gix::Repository) -> bool {
    let config = repo.config_snapshot();
    let mut sections = config
        .plumbing()
        .sections_by_name("extensions")
        .into_iter()
        .flatten();
    sections.any(|section| {
        section
            .value_names()
            .any(|name| !EXTENSIONS.contains(&&*name.to_string().to_lowercase()))
    })
}
