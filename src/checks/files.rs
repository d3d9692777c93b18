//! `files`: files that should not be published, by their name or size.

use std::collections::HashSet;

use anyhow::Result;
use bytesize::ByteSize;

use super::conflict_markers::ConflictMarkers;
use super::reading::Reader;
use super::rewrite::{self, Part};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::outcome::RawFinding;
use crate::checks::spec::{CheckSpec, Identity, Input, Refs, Schedule};
use crate::config::Config;
use crate::finding::{Code, codes};
use crate::finding::{Finding, Severity};
use crate::git::{Change, Ignores, Oid, Repo, short};
use crate::parallel;
use crate::scope::{Reach, Step};
use crate::text;

codes! {
    check = "files";

    /// A commit adds a file that should stay on one machine.
    PRIVATE = Code::error("files/private");

    /// A file has the markers of an unresolved merge. A lone or quoted marker is a warning.
    CONFLICT_MARKER = Code::error("files/conflict-marker").sometimes(Severity::Warning);

    /// A file has grown past `max-size`.
    LARGE = Code::warning("files/large");
}

/// What the engine needs to know of this check.
static SPEC: CheckSpec = CheckSpec {
    codes: CODES,
    input: Input::ChangedFiles,
    refs: Refs::All,
    schedule: Schedule::Always,
    identity: Identity::Place,
    suggests_allow: true,
};

const PERSONAL_FILES: [&str; 3] = [
    ".claude/settings.local.json",
    "CLAUDE.local.md",
    ".claude/context/session-state.md",
];
/// A `.env` file with one of these in its name is an example, ciphertext or code, and is meant to be shared.
const SHARED_ENV_WORDS: [&str; 24] = [
    "example",
    "examples",
    "sample",
    "samples",
    "template",
    "tpl",
    "tmpl",
    "dist",
    "default",
    "defaults",
    "schema",
    "j2",
    "vault",
    "enc",
    "encrypted",
    "gpg",
    "age",
    "sops",
    "md",
    "js",
    "mjs",
    "cjs",
    "ts",
    "py",
];
/// These are added by force on purpose, to keep an ignored folder in place.
const FOLDER_KEEPERS: [&str; 5] = [".gitkeep", ".keep", ".gitignore", ".empty", ".placeholder"];

pub struct FilesCheck;

impl Check for FilesCheck {
    fn spec(&self) -> &'static CheckSpec {
        &SPEC
    }

    fn reader(&self) -> Option<&dyn Reader> {
        Some(&ConflictMarkers)
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        let steps: Vec<_> = context.steps().collect();
        let judged = parallel::try_map(&steps, |step| {
            let config = context.scope.updates[step.update].config();
            let mut findings = Vec::new();
            if step.reach != Reach::Tip {
                findings.extend(private(context.repo, config, step)?);
            }
            if step.reach != Reach::Commit {
                findings.extend(large(context.repo, config, step)?);
            }
            Ok(findings.into_iter().map(|finding| RawFinding {
                origin: crate::checks::outcome::Origin::of(step),
                ..RawFinding::new(step.update, finding)
            }))
        })?;
        outcome.findings.extend(judged.into_iter().flatten());
        Ok(())
    }
}

fn why_private(
    change: &Change,
    config: &Config,
    ignores: &mut Ignores<'_>,
) -> Result<Option<String>> {
    let name = change.path.lower_name();
    let is_env = (name == ".env" || name.starts_with(".env."))
        && !name
            .split(['.', '-', '_'])
            .any(|word| SHARED_ENV_WORDS.contains(&word));
    Ok(if config.files.deny.matches(&change.path) {
        Some("`[files] deny` in steward.toml lists this file".into())
    } else if is_env && !change.is_link {
        Some("an environment file, which holds one machine's settings and secrets".into())
    } else if PERSONAL_FILES
        .iter()
        .any(|file| change.path.ends_with(file))
    {
        Some("an agent's file for one person or session".into())
    } else if FOLDER_KEEPERS.contains(&name.as_str()) || (name.starts_with(".env.") && !is_env) {
        // `.env*` is a common ignore pattern, and its example is then added by force.
        None
    } else {
        ignores
            .excluding(&change.path)?
            .map(|pattern| format!("the repository's .gitignore excludes this file (`{pattern}`)"))
    })
}

fn private(repo: &Repo, config: &Config, step: &Step) -> Result<Vec<Finding>> {
    let mut ignores = Ignores::of(repo, step.tree);
    let mut added = Vec::new();
    for change in step
        .changes
        .iter()
        .filter(|change| change.before.is_empty())
    {
        if let Some(why) = why_private(change, config, &mut ignores)?
            && step
                .old_tree
                .map(|old| repo.blob_at(old, &change.path))
                .transpose()?
                .flatten()
                .is_none()
        {
            added.push((change, why));
        }
    }
    // A private file that is only moved was judged where it was. One that moves out of an allowed path was not.
    let blobs: HashSet<Oid> = added.iter().map(|(change, _)| change.blob).collect();
    let mut moved = HashSet::new();
    for &parent in step.against.iter().filter(|_| !added.is_empty()) {
        let mut ignores = Ignores::of(repo, parent);
        for gone in repo
            .changes(parent, &[step.tree])?
            .iter()
            .filter(|gone| gone.before.is_empty() && blobs.contains(&gone.blob))
        {
            let as_it_was = private_finding(gone, String::new(), String::new());
            if why_private(gone, config, &mut ignores)?.is_some()
                && !config.allow.iter().any(|allow| {
                    allow.is_by_path() && allow.accepts(&as_it_was, &Default::default())
                })
            {
                moved.insert(gone.blob);
            }
        }
    }
    let finding = |(change, why): (&Change, String)| {
        let untrack = format!(
            "`git rm --cached {}`",
            text::shell_word(&change.path.to_string())
        );
        let help = match step.commit {
            Some(commit) => {
                let how = rewrite::how(repo, commit, Part::Files, &format!("run {untrack}"));
                format!(
                    "commit {} adds it, so deleting it in a new commit is not enough. Rewrite the history: {how}",
                    short(commit)
                )
            }
            None if why.contains(".gitignore") => {
                format!(
                    "if it is tracked, run {untrack}; or, if it is meant to be shared, make .gitignore let it in"
                )
            }
            None => format!(
                "keep it out of git: list it in .gitignore and, if it is tracked, run {untrack}"
            ),
        };
        private_finding(change, why, help).in_commit(step.commit)
    };
    Ok(added
        .into_iter()
        .filter(|(change, _)| !moved.contains(&change.blob))
        .map(finding)
        .collect())
}

fn private_finding(change: &Change, why: String, help: String) -> Finding {
    Finding::new(PRIVATE, change.path.bytes(), why, help).at(&change.path, None)
}

fn large(repo: &Repo, config: &Config, step: &Step) -> Result<Vec<Finding>> {
    let limit = config.files.max_size.0;
    let sizes = parallel::try_map(&step.changes, |change| repo.blob_size(change.blob))?;
    let was_large = |change: &Change| {
        change
            .before
            .iter()
            .any(|&blob| repo.blob_size(blob).is_ok_and(|size| size > limit))
    };
    let grown: Vec<_> = step
        .changes
        .iter()
        .zip(sizes)
        .filter(|(change, size)| *size > limit && !was_large(change))
        .collect();
    let mut moved = HashSet::new();
    for &base in step.against.iter().filter(|_| !grown.is_empty()) {
        moved.extend(
            repo.changes(base, &[step.tree])?
                .into_iter()
                .map(|gone| gone.blob),
        );
    }
    let finding = |(change, size): (&Change, u64)| {
        let message = format!(
            "{}, over the limit of {}",
            ByteSize(size).display().si(),
            ByteSize(limit).display().si()
        );
        let help = "every clone will carry it for good; keep it in Git LFS or outside the repository, or raise `[files] max-size`";
        Finding::new(LARGE, change.path.bytes(), message, help.into())
            .at(&change.path, None)
            .in_commit(step.commit)
    };
    Ok(grown
        .into_iter()
        .filter(|(change, _)| !moved.contains(&change.blob))
        .map(finding)
        .collect())
}
