//! Decides whether an index with gaps was meant to be complete, and words its findings.

use std::collections::HashSet;

use anyhow::Result;

use super::comparison::{Index, UnknownEntry};
use super::marked::{CLOSING, OPENING};
use super::sections::Signal;
use crate::analysis::tip::Tip;
use crate::checks::drift::codes;
use crate::checks::drift::paid_tier::PaidTier;
use crate::checks::outcome::{Origin, Outcome};
use crate::finding::{Cause, Finding};
use crate::fs::path::RepoPath;
use crate::text;

/// An index with a title is meant to be complete if it names this share of the components.
const TITLED_PERCENT: usize = 60;

/// A table without a title must name this share of them.
const UNTITLED_PERCENT: usize = 90;

/// A table without a title names nearly all of fewer components than this by chance.
const MIN_UNTITLED_TOTAL: usize = 10;

/// An earlier index was complete by chance if there were fewer components than this.
const MIN_EARLIER_TOTAL: usize = 3;

/// An index that gained or lost more entries than this is no longer the index that was complete.
const MAX_CHANGE_IN_SIZE: usize = 2;

/// An `IndexReport` is an index with gaps or unknown entries, together with its history.
pub struct IndexReport<'a> {
    /// This is the page that has the index.
    pub path: &'a RepoPath,
    /// This is the index as the tip has it.
    pub index: &'a Index,
    /// This holds the same index in each base that has it.
    pub earlier: Vec<&'a Index>,
}

impl IndexReport<'_> {
    /// Emits the findings, unless the index is only a selection.
    pub fn emit(
        &self,
        tip: &Tip<'_>,
        paid_tier: &PaidTier<'_, '_>,
        outcome: &mut Outcome,
    ) -> Result<()> {
        if !self.is_nearly_complete() && !self.was_complete() {
            return Ok(());
        }

        for origin in [Origin::New, Origin::PreExisting] {
            if let Some(finding) = self.missing_finding(origin) {
                outcome.emit_at_tip(tip, finding, origin)?;
            }
        }

        // With a paid tier, an index rightly names skills that are not here.
        if self.index.unknown.is_empty() || paid_tier.exists()? {
            return Ok(());
        }
        for origin in [Origin::New, Origin::PreExisting] {
            if let Some(finding) = self.unknown_finding(origin) {
                outcome.emit_at_tip(tip, finding, origin)?;
            }
        }
        Ok(())
    }

    fn mentioned(&self) -> usize {
        self.index.total - self.index.missing.len()
    }

    fn is_nearly_complete(&self) -> bool {
        let total = self.index.total;
        let mentions_share = |percent: usize| self.mentioned() * 100 >= total * percent;

        match self.index.signal {
            Signal::Title => mentions_share(TITLED_PERCENT) || self.index.missing.len() <= 1,
            Signal::Column => mentions_share(UNTITLED_PERCENT) && total >= MIN_UNTITLED_TOTAL,
        }
    }

    /// Returns whether the index was complete in a base, and it or the inventory has changed since.
    fn was_complete(&self) -> bool {
        self.earlier.iter().any(|old| {
            let has_changed = old.total != self.index.total || old.named != self.index.named;
            has_changed
                && old.missing.is_empty()
                && old.total >= MIN_EARLIER_TOTAL
                && old.total.abs_diff(self.mentioned()) <= MAX_CHANGE_IN_SIZE
        })
    }

    /// Returns the finding for the missing components of one `origin`, if there are any.
    fn missing_finding(&self, origin: Origin) -> Option<Finding> {
        let mut names = Vec::new();
        for name in &self.index.missing {
            let was_missing = self.earlier.iter().any(|old| old.missing.contains(name));
            if Origin::pre_existing_if(was_missing) == origin {
                names.push(format!("`{name}`"));
            }
        }
        if names.is_empty() {
            return None;
        }

        let plural = self.index.kind.plural();
        let identity = format!("{}\0{}", self.path, names.join("\0"));
        let message = format!(
            "this index of {plural} lacks {}",
            text::join_with_and(&names)
        );
        let help = format!(
            "add what is missing, or put the index between `{OPENING} {plural} -->` and \
            `{CLOSING}` for `--fix` to keep"
        );
        let finding = Finding::new(codes::INDEX, identity.as_bytes(), message, help);
        Some(
            finding
                .at(self.path, Some(self.index.first_line))
                .caused_by(self.cause()),
        )
    }

    /// Returns the finding for the unknown entries of one `origin`, if there are any.
    fn unknown_finding(&self, origin: Origin) -> Option<Finding> {
        let earlier_entries = self.earlier.iter().flat_map(|old| &old.unknown);
        let earlier_names: HashSet<&String> = earlier_entries.map(|entry| &entry.name).collect();
        let entries: Vec<&UnknownEntry> = self
            .index
            .unknown
            .iter()
            .filter(|entry| Origin::pre_existing_if(earlier_names.contains(&entry.name)) == origin)
            .collect();
        let line = entries.first()?.line;

        let names: Vec<String> = entries
            .iter()
            .map(|entry| format!("`{}`", entry.name))
            .collect();
        let identity = format!("{}\0gone\0{}", self.path, names.join("\0"));
        let message = format!(
            "this index names {}, and there is no such {}",
            text::join_with_and(&names),
            self.index.kind.singular()
        );
        let help = "remove the entry, or correct its name".into();
        let finding = Finding::new(codes::INDEX, identity.as_bytes(), message, help);
        Some(finding.at(self.path, Some(line)).caused_by(self.cause()))
    }

    fn cause(&self) -> Cause {
        Cause::Listing(self.index.kind.singular())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::inventory::InventoryKind;

    /// Returns an index that names the first `named` of `total` skills.
    fn index(signal: Signal, named: usize, total: usize) -> Index {
        Index {
            kind: InventoryKind::Skill,
            signal,
            first_line: 1,
            named: (0..named).map(|number| format!("s{number}")).collect(),
            total,
            missing: (named..total).map(|number| format!("s{number}")).collect(),
            unknown: Vec::new(),
        }
    }

    #[test]
    fn a_table_without_a_title_must_be_nearer_to_complete() {
        for (signal, named, total, expected) in [
            (Signal::Title, 6, 10, true),
            (Signal::Title, 5, 10, false),
            (Signal::Title, 1, 2, true),
            (Signal::Column, 9, 10, true),
            (Signal::Column, 8, 10, false),
            (Signal::Column, 8, 9, false),
        ] {
            let report = IndexReport {
                path: &RepoPath::new("a.md"),
                index: &index(signal, named, total),
                earlier: Vec::new(),
            };

            assert_eq!(report.is_nearly_complete(), expected, "{named} of {total}");
        }
    }

    #[test]
    fn an_index_that_was_complete_is_held_to_that() {
        let before = index(Signal::Column, 4, 4);
        let report = IndexReport {
            path: &RepoPath::new("a.md"),
            index: &index(Signal::Column, 4, 9),
            earlier: vec![&before],
        };

        assert!(report.was_complete());
    }

    #[test]
    fn new_and_pre_existing_gaps_are_reported_apart() {
        let before = index(Signal::Title, 4, 5);
        let report = IndexReport {
            path: &RepoPath::new("a.md"),
            index: &index(Signal::Title, 4, 6),
            earlier: vec![&before],
        };

        let message = |origin| report.missing_finding(origin).unwrap().message;

        assert_eq!(message(Origin::New), "this index of skills lacks `s5`");
        assert_eq!(
            message(Origin::PreExisting),
            "this index of skills lacks `s4`"
        );
    }
}
