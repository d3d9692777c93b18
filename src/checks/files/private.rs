//! This module finds the added files that should stay on one machine.

use std::collections::HashSet;
use std::fmt;

use anyhow::Result;

use super::codes::PRIVATE;
use crate::checks::context::Context;
use crate::config::{Config, Evidence};
use crate::finding::{Finding, Repair};
use crate::fs::path::RepoPath;
use crate::git::{Change, Ignores, Oid, Repo};
use crate::hosts;
use crate::scope::{DiffStep, ScopeKind, Update};
use crate::text;

/// A `.env` file with one of these words in its name is an example, ciphertext or code.
#[rustfmt::skip]
const SHARED_ENV_WORDS: &[&str] = &[
    "example", "examples", "sample", "samples", "template", "tpl", "tmpl", "dist", "default", "defaults", "schema", "j2",
    "vault", "enc", "encrypted", "gpg", "age", "sops",
    "md", "js", "mjs", "cjs", "ts", "py",
];

/// People add these by force on purpose, to keep an ignored folder in place.
const FOLDER_KEEPERS: [&str; 5] = [".gitkeep", ".keep", ".gitignore", ".empty", ".placeholder"];

/// A `Reason` says why a file is private.
#[derive(Debug)]
enum Reason {
    Denied,
    EnvFile,
    PersonalAgentFile,
    Ignored { pattern: String },
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Denied => formatter.write_str("`[files] deny` in steward.toml lists this file"),
            Self::EnvFile => formatter
                .write_str("an environment file, which holds one machine's settings and secrets"),
            Self::PersonalAgentFile => {
                formatter.write_str("an agent's file for one person or session")
            }
            Self::Ignored { pattern } => write!(
                formatter,
                "the repository's .gitignore excludes this file (`{pattern}`)"
            ),
        }
    }
}

/// Returns a finding for each private file that `step` adds.
pub fn find(context: &Context<'_, '_>, step: &DiffStep) -> Result<Vec<Finding>> {
    let repo = context.repo;
    let update = &context.scope.updates[step.update];
    let config = update.config();
    let mut ignores = Ignores::of(repo, step.tree);
    let mut added = Vec::new();
    for change in &step.changes {
        if is_addition(change)
            && let Some(reason) = why_private(change, config, &mut ignores)?
            && !is_published(repo, step, &change.path)?
            && !is_let_in_later(repo, update, &change.path, &reason)?
        {
            added.push((change, reason));
        }
    }
    if added.is_empty() {
        return Ok(Vec::new());
    }

    let blobs = added.iter().map(|(change, _)| change.blob).collect();
    let moved = already_private(repo, config, step, &blobs)?;

    let mut findings = Vec::new();
    for (change, reason) in added {
        if !moved.contains(&change.blob) {
            findings.push(finding_with_advice(
                context.scope.kind,
                step,
                &change.path,
                &reason,
            ));
        }
    }
    Ok(findings)
}

/// Returns whether the file at `path` is private for what it holds, and not merely ignored.
pub fn is_confidential(path: &RepoPath, config: &Config) -> bool {
    config.files.deny.matches(path) || is_private_env_name(&path.lower_name())
}

fn is_addition(change: &Change) -> bool {
    change.before.is_empty()
}

/// Returns whether the ref's old tip has a file at `path`, as it may after a rebase.
fn is_published(repo: &Repo, step: &DiffStep, path: &RepoPath) -> Result<bool> {
    let Some(old_tree) = step.old_tree else {
        return Ok(false);
    };
    Ok(repo.blob_at(old_tree, path)?.is_some())
}

/// Returns whether a file was ignored when it was added, but the tip has it and no longer ignores it.
fn is_let_in_later(repo: &Repo, update: &Update, path: &RepoPath, reason: &Reason) -> Result<bool> {
    let (Reason::Ignored { .. }, Some(tip), None) = (reason, update.tree, &update.pending_on)
    else {
        return Ok(false);
    };
    if repo.blob_at(tip, path)?.is_none() {
        return Ok(false);
    }
    Ok(Ignores::of(repo, tip).excluding_pattern(path)?.is_none())
}

fn why_private(
    change: &Change,
    config: &Config,
    ignores: &mut Ignores<'_>,
) -> Result<Option<Reason>> {
    let path = &change.path;
    if config.files.deny.matches(path) {
        return Ok(Some(Reason::Denied));
    }

    let name = path.lower_name();
    // A link holds only the path of the real file.
    if is_private_env_name(&name) && !change.is_link {
        return Ok(Some(Reason::EnvFile));
    }
    if hosts::personal_files().any(|file| path.ends_with(file)) {
        return Ok(Some(Reason::PersonalAgentFile));
    }
    if is_added_by_force_on_purpose(&name) {
        return Ok(None);
    }

    let pattern = ignores.excluding_pattern(path)?;
    Ok(pattern.map(|pattern| Reason::Ignored { pattern }))
}

fn is_private_env_name(name: &str) -> bool {
    if name != ".env" && !name.starts_with(".env.") {
        return false;
    }

    let mut words = name.split(['.', '-', '_']);
    !words.any(|word| SHARED_ENV_WORDS.contains(&word))
}

fn is_added_by_force_on_purpose(name: &str) -> bool {
    // `.env*` is a common ignore pattern, and it covers `.env.example` too.
    let is_shared_env = name.starts_with(".env.") && !is_private_env_name(name);
    is_shared_env || FOLDER_KEEPERS.contains(&name)
}

/// Returns those of `blobs` that `step` only moves from another private path.
///
/// Such a file was reported where it was. That does not hold if an allowance accepted its old path.
fn already_private(
    repo: &Repo,
    config: &Config,
    step: &DiffStep,
    blobs: &HashSet<Oid>,
) -> Result<HashSet<Oid>> {
    let mut moved = HashSet::new();
    for &parent in &step.against {
        let mut ignores = Ignores::of(repo, parent);

        // Comparing backwards makes each deleted file an addition.
        for deleted in repo.changes(parent, &[step.tree])? {
            if is_addition(&deleted)
                && blobs.contains(&deleted.blob)
                && let Some(reason) = why_private(&deleted, config, &mut ignores)?
                && !is_allowed_by_path(config, &deleted.path, &reason)
            {
                moved.insert(deleted.blob);
            }
        }
    }
    Ok(moved)
}

fn is_allowed_by_path(config: &Config, path: &RepoPath, reason: &Reason) -> bool {
    let finding = finding(path, reason);
    let mut allowances = config.allow.iter();
    allowances.any(|allow| allow.is_by_path() && allow.accepts(&finding, &Evidence::default()))
}

fn finding(path: &RepoPath, reason: &Reason) -> Finding {
    Finding::new(PRIVATE, path.bytes(), reason.to_string(), String::new()).at(path, None)
}

fn finding_with_advice(
    kind: ScopeKind,
    step: &DiffStep,
    path: &RepoPath,
    reason: &Reason,
) -> Finding {
    let mut finding = finding(path, reason).in_commit(step.commit);
    let is_ignored = matches!(reason, Reason::Ignored { .. });
    if is_ignored {
        finding.alternative = Some("if it is meant to be shared, make .gitignore let it in".into());
    }

    if let Some(commit) = step.commit
        && kind != ScopeKind::Landed
    {
        finding.help = Repair::removal_help(commit);
        return finding.repaired_by(Repair::RemoveFile);
    }

    finding.help = "keep it out of git, which leaves it on disk".into();
    if kind == ScopeKind::Landed {
        finding.help = format!(
            "it is published, so revoke any secret in it; then {}",
            finding.help
        );
    }
    if !is_ignored && kind != ScopeKind::Staged {
        finding.commands.push(ignore_command(path));
    }
    let pathspec = text::top_pathspec(&path.text());
    let untrack = format!("git rm --cached --force --ignore-unmatch -- {pathspec}");
    finding.commands.push(untrack);
    finding
}

/// Returns the command that adds exactly `path` to the `.gitignore` at the top of the working tree.
fn ignore_command(path: &RepoPath) -> String {
    let mut pattern = "/".to_owned();
    for character in path.text().chars() {
        if matches!(character, '*' | '?' | '[' | '\\' | ' ') {
            pattern.push('\\');
        }
        pattern.push(character);
    }

    // The file's last line may have no line ending.
    let pattern = text::shell_quote(&pattern);
    format!(r#"printf '\n%s\n' {pattern} >> "$(git rev-parse --show-toplevel)/.gitignore""#)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_env_file_is_private_unless_a_whole_word_says_that_it_is_shared() {
        for name in [".env", ".env.production", ".env.district", ".env.local"] {
            assert!(is_private_env_name(name), "{name}");
        }
        for name in [".env.example", ".env.prod-sample", ".env.d.ts", ".envrc"] {
            assert!(!is_private_env_name(name), "{name}");
        }
    }

    #[test]
    fn examples_and_folder_keepers_may_be_added_against_an_ignore_pattern() {
        assert!(is_added_by_force_on_purpose(".env.example"));
        assert!(is_added_by_force_on_purpose(".gitkeep"));
        assert!(!is_added_by_force_on_purpose(".env.local"));
        assert!(!is_added_by_force_on_purpose("debug.log"));
    }
}
