//! This module says what to do about a secret, which depends on how far it has got.

use crate::checks::context::Context;
use crate::checks::rewrite;
use crate::fs::path::RepoPath;
use crate::git::{Commit, short_id};
use crate::scope::{DiffStep, Reach, ScopeKind, short_name};
use crate::text;

/// Rewriting history does not help with a secret that others may have fetched.
const PUBLISHED: &str = "revoke it with its issuer, as anyone with a clone can read it; then read it from the environment";

/// Returns the advice for a secret that `step` adds to the file at `path`.
pub fn for_file(context: &Context<'_, '_>, step: &DiffStep, path: Option<&RepoPath>) -> String {
    let kind = context.scope.kind;
    if step.reach == Reach::FullScan || is_published(kind) {
        return PUBLISHED.to_owned();
    }

    let Some(commit) = step.commit else {
        // A pushed ref may point straight at a tree or a blob.
        let advice = if kind == ScopeKind::Push {
            "point the ref at something without it, or do not push the ref"
        } else {
            "take it out before you commit, and read it from the environment or an ignored file"
        };
        return advice.to_owned();
    };

    let file = path
        .map(|path| text::shell_quote(&path.to_string()))
        .unwrap_or_default();
    let change = format!("take it out and `git add {file}`");
    let rewrite = format!(
        "commit {} holds it, so deleting it in a new commit is not enough. Rewrite the history: {}",
        short_id(commit),
        rewrite::files(context.repo, commit, &change)
    );

    if kind == ScopeKind::PullRequest {
        format!("revoke it with its issuer, as it has been pushed; {rewrite}")
    } else {
        rewrite
    }
}

/// Returns the advice for a secret in a commit's message or header. `change` says what to edit.
pub fn for_commit(context: &Context<'_, '_>, commit: &Commit, change: &str) -> String {
    if is_published(context.scope.kind) {
        return PUBLISHED.to_owned();
    }
    let Some(id) = commit.stored_id() else {
        return "take it out of the message".to_owned();
    };

    format!(
        "a new commit cannot take it out of {}: {}",
        short_id(id),
        rewrite::message(context.repo, id, change)
    )
}

/// Returns the advice for a secret in the message of the tag `name`.
pub fn for_tag(context: &Context<'_, '_>, name: &str) -> String {
    if context.scope.kind == ScopeKind::History {
        return PUBLISHED.to_owned();
    }

    let tag = text::shell_quote(short_name(name));
    format!("make the tag again without it: `git tag -f -a {tag} {tag}^{{}}`")
}

fn is_published(kind: ScopeKind) -> bool {
    matches!(kind, ScopeKind::History | ScopeKind::Landed)
}
