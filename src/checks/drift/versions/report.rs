//! Words the finding for a version that was left behind, and makes its fix.

use super::mentions::Mention;
use crate::analysis::conventions;
use crate::analysis::timeline::Proof;
use crate::analysis::versions::{Declaration, Version};
use crate::checks::drift::codes;
use crate::checks::outcome::Origin;
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding, Fix, SourceLine};
use crate::fs::path::RepoPath;

/// A `LeftBehind` is a place that states a version which its manifest no longer has.
pub struct LeftBehind {
    pub mention: Mention,
    /// This is the declaration that moved on.
    pub source: Declaration,
    /// The commit of the proof gave it this version. Later commits may have changed it again.
    pub moved_to: Option<Version>,
    pub proof: Proof,
    /// This says whether writing the new version is all that the place needs.
    pub is_certain: bool,
}

impl LeftBehind {
    /// Returns the file that has the old version, and its offset there.
    pub fn place(&self) -> (&RepoPath, usize) {
        let mention = &self.mention;
        (&mention.path, mention.line_start + mention.spans[0].start)
    }

    /// Returns the finding, in one group with the other places that state the same old version.
    pub fn instance(&self) -> (Instance, Origin) {
        let source = &self.source;
        let mut instance = Instance {
            finding: self.finding(),
            group: format!(
                "{} {} {}",
                source.root, source.version, self.mention.version
            ),
            cause: Some(source.version.to_string()),
        };

        // A script's comment often gives the release in which the script last changed.
        if self.is_in_comment() {
            instance.finding.fixes.clear();
            if !self.proof.is_new {
                instance = instance.into_note();
            }
        }
        (instance, Origin::pre_existing_if(!self.proof.is_new))
    }

    fn is_in_comment(&self) -> bool {
        let line = self.mention.line.trim_start();
        !conventions::is_markdown(&self.mention.path)
            && (line.starts_with('#') || line.starts_with("//"))
    }

    fn finding(&self) -> Finding {
        let Self {
            mention,
            source,
            proof,
            ..
        } = self;
        let stated = &mention.version;
        let current = &source.version;

        let manifest = match &source.name {
            Some(name) if source.role.is_entry() => format!("`{name}` in {}", source.path),
            _ => source.path.to_string(),
        };
        let moved_to = self.moved_to.as_ref().unwrap_or(current);
        let mut message = format!("says {stated}, but {manifest} went to {moved_to} {proof}");
        if moved_to != current {
            message += &format!(", and is now at {current}");
        }

        let wanted = stated.spell_like(current);
        let mut help = format!("change the version to {wanted}");
        if !self.is_certain {
            help += ", with whatever depends on it, if the two are meant to agree";
        }

        let identity = format!("{}\0{}\0{stated}", mention.path, source.root);
        let identity = format!("{identity}\0{}", mention.line.trim());
        let mut finding = Finding::new(codes::VERSION, identity.as_bytes(), message, help)
            .at(&mention.path, Some(mention.line_number))
            .caused_by(Cause::fault(
                format!("an old version is stated, and {manifest} is at {current}"),
                format!("change each to {current}, where the two are meant to agree"),
            ));
        finding.source_line = SourceLine::new(&mention.line, Some(mention.spans[0].clone()));

        if self.is_certain {
            finding
                .fixes
                .extend(mention.spans.iter().map(|span| Fix::Text {
                    path: mention.path.clone(),
                    line: mention.line_number,
                    lead: mention.line[..span.start].to_owned(),
                    before: mention.line[span.clone()].to_owned(),
                    after: wanted.clone(),
                }));
        }
        finding
    }
}

/// Returns whether the version of `source` can be written as it is in the place of `mention`.
///
/// A lower version may be the mistake. Badges, SemVer and PEP 440 each spell a suffix in their own way.
pub fn can_copy(mention: &Mention, source: &Declaration) -> bool {
    let written = source.version.to_string();
    let has_suffix = written.contains(|c: char| !c.is_ascii_digit() && c != '.');
    let is_spelt_alike = mention.path.lower_extension() == source.path.lower_extension();
    source.version > mention.version && (!has_suffix || is_spelt_alike)
}
