//! This module tells an agent which branch it is on, and what the policy expects of its commits.

use super::block::ContextBlock;
use super::context::HookContext;
use crate::checks::commit::subject;
use crate::config::{BranchRules, CommitRules, Judged};
use crate::text::join_with_and;

/// Adds the lines about the branch and the policy to `block`.
pub fn add(context: &HookContext<'_>, block: &mut ContextBlock<'_>) {
    let branch = context.branch();
    let name = branch.as_deref().unwrap_or("none (detached)");
    match context.repo.head() {
        Ok(Some(head)) => block.line("Branch", &format!("{name}, at {head}")),
        _ => block.line("Branch", &format!("{name}, with no commit yet")),
    }

    let Some(config) = context.config else {
        block.line(
            "Policy",
            "steward.toml cannot be read, so pushes are blocked; `steward check` says why",
        );
        return;
    };

    if let Some(rules) = config.promotion() {
        block.line(
            "Branch policy",
            &describe_branches(rules, branch.as_deref()),
        );
    }
    match &config.commit {
        Some(rules) => block.line("Commit format", &describe_commits(rules)),
        None => block.line("Commit format", "any"),
    }

    if !config.build.is_empty() {
        let builds = config.build.iter();
        let commands: Vec<String> = builds.map(|build| format!("`{}`", build.run)).collect();
        block.line("A push runs", &join_with_and(&commands));
    }
}

fn describe_branches(rules: &BranchRules, checked_out: Option<&str>) -> String {
    let mut text = format!(
        "work goes on {}, and {} moves only by `steward promote`",
        rules.work, rules.release
    );
    if rules.review {
        text += ", after an approval";
    }
    if checked_out == Some(&rules.release) {
        text += ". This is the release branch, so a commit made here cannot be pushed";
    }
    text
}

fn describe_commits(rules: &CommitRules) -> String {
    let mut text = if rules.accepts_any_subject() {
        "any subject".to_owned()
    } else {
        subject::expected(rules)
    };

    if !rules.scopes.is_empty() {
        text += &format!("; a scope from {}", rules.scopes.join(", "));
    }
    if let Some(limit) = rules.max_subject() {
        text += &format!("; at most {limit} characters");
    }
    if let Some(limit) = rules.max_body_line() {
        text += &format!("; body lines of at most {limit} characters");
    }
    if !rules.require_trailers.is_empty() {
        text += &format!("; a {} trailer", rules.require_trailers.join(" and a "));
    }
    if !rules.forbid_trailers.is_empty() {
        text += &format!("; no {} trailer", rules.forbid_trailers.join(" or "));
    }
    if !rules.judges(Judged::Commits) {
        text += ". Pull requests are squashed, so on a topic branch only the title needs this form";
    }
    text
}
