//! Renders the work that was done twice, and the probes.

use crate::analysis::near_duplicates::NearDuplicates;
use crate::forest::records::Probe;
use crate::forest::undergrowth::Undergrowth;
use crate::output::sheet::Sheet;
use crate::text::{count, join_with_and};

/// Returns the report of `steward forest undergrowth wild`.
pub fn wild_sheet(undergrowth: &Undergrowth) -> Sheet {
    let pairs = count(undergrowth.near_copies.len(), "pair");
    let alike = undergrowth.look_alikes.len() + undergrowth.namesakes.len();

    let mut sheet = Sheet::new(format!(
        "Undergrowth: {pairs} of near copies, {alike} that look alike"
    ));
    sheet.section("Near copies", undergrowth.near_copies.iter().map(pair_line));
    sheet.section(
        "Look-alike work",
        undergrowth.look_alikes.iter().map(pair_line),
    );
    sheet.section(
        "Look-alike names",
        undergrowth
            .namesakes
            .iter()
            .map(|paths| join_with_and(paths)),
    );
    sheet
}

/// Returns the report of `steward forest undergrowth probe`, with the latest probe first.
pub fn probes_sheet(probes: &[Probe]) -> Sheet {
    let mut sheet = Sheet::new(format!("Undergrowth: {}", count(probes.len(), "probe")));
    sheet.section("Probes", probes.iter().rev().map(probe_line));
    sheet
}

fn pair_line(pair: &NearDuplicates) -> String {
    let [first, second] = &pair.paths;
    let lines = count(pair.shared_lines, "line");
    format!(
        "{first} and {second}: {:.0}% alike, {lines} shared",
        pair.percent()
    )
}

fn probe_line(probe: &Probe) -> String {
    let mut timing = format!("{}, from {}", probe.time_box, probe.started);
    if probe.is_overrun() {
        timing += ", past its time box";
    }

    let finding = probe.finding.as_deref().unwrap_or("open");
    format!("{} ({timing}): {finding}", probe.question)
}
