//! Renders the canopy.

use super::prescribe;
use crate::forest::canopy::{Canopy, HealthResult, MAX_LISTED_FILES, RECENT_COMMITS};
use crate::forest::records::{CurrentSeason, ForestryState};
use crate::output::sheet::Sheet;
use crate::text::count;

/// Returns the report of `steward forest canopy`.
pub fn sheet(canopy: &Canopy, state: &ForestryState, season: &CurrentSeason) -> Sheet {
    let mut sheet = Sheet::new(format!("Canopy: {season}"));
    if let Some(prescription) = state.prescription() {
        sheet.section("Prescription", prescribe::lines(&prescription));
    }
    sheet.section("Branches", branch_lines(canopy));
    sheet.section("Gates", [gates_line(&canopy.gates)]);
    sheet.section("Health", canopy.health.iter().map(health_line));

    let churn = canopy
        .churn
        .iter()
        .map(|file| format!("{}: {}", file.path, file.count));
    sheet.section(
        format!("Most changed in the last {RECENT_COMMITS} commits"),
        churn,
    );

    let load_bearing = canopy
        .load_bearing
        .iter()
        .map(|file| format!("{}: {} source files refer to it", file.path, file.count));
    sheet.section("Load-bearing", load_bearing);

    sheet.section("Suspects", suspect_lines(canopy, state));
    sheet
}

fn branch_lines(canopy: &Canopy) -> Vec<String> {
    let current = canopy.branch.as_deref().unwrap_or("no branch");
    let unpushed = count(canopy.unpushed_commits, "unpushed commit");
    let mut lines = vec![format!("on {current}, with {unpushed}")];

    let release = canopy.branches.release.as_deref().unwrap_or_default();
    for (name, &commits) in &canopy.branches.unpromoted {
        if commits > 0 {
            lines.push(format!(
                "{name}: {} not on {release}",
                count(commits, "commit")
            ));
        }
    }
    lines
}

fn gates_line(gates: &[&str]) -> String {
    if gates.is_empty() {
        return "none; run `steward install`".to_owned();
    }
    format!("{}; `steward doctor` proves them", gates.join(", "))
}

fn health_line(result: &HealthResult) -> String {
    let mut line = format!("{}: {}", result.name, result.status.name());
    if !result.output.is_empty() {
        line += &format!("; {}", result.output);
    }
    line
}

fn suspect_lines(canopy: &Canopy, state: &ForestryState) -> Vec<String> {
    let flagged = canopy.suspects.len();
    let archived = state.suspects().len();

    let mut lines = vec![format!(
        "{flagged} flagged by `steward deadwood`; {archived} archived"
    )];
    lines.extend(canopy.suspects.iter().take(MAX_LISTED_FILES).cloned());
    lines
}
