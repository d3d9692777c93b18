//! This module writes a workflow as the `[branch]` table, and tells the user what it means.

use anyhow::Result;

use super::Workflow;
use crate::config::{self, BranchRules, FILE, toml};
use crate::git::Repo;
use crate::setup::init::main_line;
use crate::setup::summary::InstallSummary;
use crate::text::shell_quote;

/// Returns the `[branch]` table for `workflow`.
pub fn draft(repo: &Repo, workflow: &Workflow, summary: &mut InstallSummary) -> String {
    let trunk = &workflow.default_branch;
    let trunk_key = format!(
        "trunk = {} # never rewritten or deleted\n",
        toml::string(trunk)
    );

    let Some(rules) = &workflow.promotion else {
        summary.note(describe_trunk(workflow));
        return format!("\n[branch]\n{trunk_key}");
    };
    explain_promotion(repo, rules, summary);

    let mut table = String::from(
        "\n# The release branch moves only to work that came from the work branch.\n[branch]\n",
    );
    table += &promotion_keys(rules);
    if ![&rules.work, &rules.release].contains(&trunk) && main_line::tip(repo, trunk).is_some() {
        table += &trunk_key;
    }
    table
}

/// Returns the policy file `original` with the promotions of `workflow` added to it.
pub fn add_to_existing(
    repo: &Repo,
    workflow: &Workflow,
    original: &[u8],
    summary: &mut InstallSummary,
) -> Result<Vec<u8>> {
    let edited = add_promotion(repo, workflow, original, summary)?;

    let document = config::open(&edited)?;
    let has_new_key = ["trunk", "merge-message"]
        .iter()
        .any(|key| document["branch"].get(key).is_some());
    if has_new_key {
        return config::require_this_version(&edited);
    }
    Ok(edited)
}

fn add_promotion(
    repo: &Repo,
    workflow: &Workflow,
    original: &[u8],
    summary: &mut InstallSummary,
) -> Result<Vec<u8>> {
    let mut document = config::open(original)?;

    let existing = document
        .get_mut("branch")
        .and_then(|item| item.as_table_like_mut());
    let (Some(table), Some(rules)) = (existing, &workflow.promotion) else {
        let table = draft(repo, workflow, summary);
        return Ok(config::append_text(original, table.trim_start()));
    };
    explain_promotion(repo, rules, summary);

    // A trunk that becomes the work or the release branch is guarded as such.
    let trunk = table.get("trunk").and_then(|item| item.as_str());
    if trunk.is_some_and(|trunk| trunk == rules.work || trunk == rules.release) {
        table.remove("trunk");
    }
    for (key, value) in promotion_values(rules) {
        table.insert(key, value.into());
    }
    Ok(config::save_like(original, &document))
}

fn promotion_keys(rules: &BranchRules) -> String {
    let mut keys = String::new();
    for (key, value) in promotion_values(rules) {
        let comment = match key {
            "review" => " # whether a promotion needs `steward approve`",
            "hotfix" => " # these may be merged into the release branch too",
            "merge-message" => " # a promotion may have any subject",
            _ => "",
        };
        keys += &format!("{key} = {value}{comment}\n");
    }
    keys
}

fn promotion_values(rules: &BranchRules) -> Vec<(&'static str, toml_edit::Value)> {
    let mut values = vec![
        ("work", toml::string(&rules.work)),
        ("release", toml::string(&rules.release)),
        ("review", rules.review.into()),
    ];
    if rules.squash {
        values.push(("squash", true.into()));
    }
    if !rules.hotfix.written.is_empty() {
        values.push(("hotfix", toml::list(&rules.hotfix.written).into()));
    }
    if !rules.merge_message {
        values.push(("merge-message", false.into()));
    }
    values
}

fn describe_trunk(workflow: &Workflow) -> String {
    let trunk = &workflow.default_branch;
    let mut note = format!("branches: trunk-based; {trunk} is never rewritten or deleted");

    if let Some(other) = &workflow.bypassed_branch {
        note += &format!(
            ". It takes commits that are not from {other}; `steward init --branch-policy` stops that"
        );
    }
    note
}

fn explain_promotion(repo: &Repo, rules: &BranchRules, summary: &mut InstallSummary) {
    let BranchRules { work, release, .. } = rules;

    let mut note = if rules.hotfix.written.is_empty() {
        format!("branches: work on {work}, and `steward promote` to {release}")
    } else {
        format!("branches: git-flow; {release} takes only {work}, releases and hotfixes")
    };
    if rules.review {
        note += " after `steward approve`";
    }
    summary.note(note);

    if main_line::checked_out_branch(repo).as_ref() != Some(work) {
        let create = match main_line::tip(repo, work) {
            Some(_) => "",
            None => "-c ",
        };
        summary.note(format!(
            "next: run `git switch {create}{}`, and commit {FILE} there",
            shell_quote(work)
        ));
    }
}
