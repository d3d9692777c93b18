//! Finds `skills/unlisted`: what a host will not install, because a manifest leaves it out.

use super::codes;
use crate::analysis::inventory::Inventory;
use crate::analysis::inventory::omissions::Omission;
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding};

/// Returns a finding for each component or plugin that a manifest leaves out.
pub fn find(inventory: &Inventory) -> Vec<Instance> {
    inventory.omissions.iter().map(report).collect()
}

fn report(omission: &Omission) -> Instance {
    let Omission {
        name,
        extent,
        manifest,
        ..
    } = omission;
    let kind = omission.kind.singular();

    let message =
        format!("the {kind} `{name}` is never installed, because {manifest} leaves it out");
    let help = format!("list {extent} in that manifest, as its neighbours are");
    let finding = Finding::new(codes::UNLISTED, extent.bytes(), message, help);
    Instance {
        finding: finding
            .at(&omission.path, None)
            .caused_by(Cause::Listing(kind)),
        group: format!("{manifest}\0{kind}"),
        cause: None,
    }
}
