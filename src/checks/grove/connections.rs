//! Reports the files that a change adds without using them, and those that it leaves unused.

use anyhow::Result;

use super::codes::{ORPHAN, UNCONNECTED, finding};
use crate::analysis::Analysis;
use crate::analysis::tip::Tip;
use crate::analysis::usage::{self, ChangeUsage, UsageComponent};
use crate::checks::deadwood::emit_clusters;
use crate::checks::outcome::{Origin, Outcome};
use crate::finding::Finding;

/// Reports what the change adds that nothing in use reaches, and what it leaves unreached.
pub fn check(
    analysis: &Analysis<'_>,
    tip: &Tip<'_>,
    change: &ChangeUsage<'_>,
    outcome: &mut Outcome,
) -> Result<()> {
    let added = usage::unconnected(analysis, tip, change)?;
    emit_clusters(outcome, tip, &added, Origin::New, unconnected)?;

    if !change.before.is_empty() {
        let orphans = usage::orphaned(change);
        emit_clusters(outcome, tip, &orphans, Origin::New, orphan)?;
    }
    Ok(())
}

fn unconnected(added: &UsageComponent) -> Finding {
    let help = "import it, run it from somewhere or name it in the docs; \
                if it is an entry point, list it in `[forest] roots`";

    // The fingerprint is made from these words, so it does not change with what mentions the file.
    let identity = "it is new, and nothing in use refers to it".to_owned();
    Finding {
        message: format!("it is new, and {}", added.evidence_line()),
        ..finding(UNCONNECTED, &added.path, identity, help)
    }
}

fn orphan(orphan: &UsageComponent) -> Finding {
    let help = "remove it, or connect it again; `steward deadwood` says more";

    let evidence = orphan.evidence_line();
    let identity = evidence.replace(usage::NO_PATH_LEADS_TO_IT, usage::NOTHING_REFERS_TO_IT);
    Finding {
        message: evidence,
        ..finding(ORPHAN, &orphan.path, identity, help)
    }
}
