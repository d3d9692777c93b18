//! Reports `links/broken` for an `@import` of a file that is not there. A host skips such an import,
//! and the agent goes without those instructions.

use std::collections::HashSet;

use anyhow::Result;

use super::destination::LinkDestination;
use super::limits::{self, MAX_DEAD_PER_FILE};
use super::path_history::PathHistory;
use super::{codes, naming};
use crate::analysis::import_syntax::Import;
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Resolution, Tree};
use crate::analysis::{conventions, instructions};
use crate::checks::outcome::{Origin, Outcome};
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding, Fix};
use crate::fs::path::RepoPath;
use crate::hosts;
use crate::text::MAX_LINE_LENGTH;

/// This many imports of one missing file are reported as one finding.
const MIN_GROUP: usize = 2;

/// A page that explains imports gives its example one of these stems.
const EXAMPLE_STEMS: [&str; 3] = ["file", "filename", "foo"];

/// A `DeadImport` leads to nothing. It may still turn out to be a name, and no path.
struct DeadImport {
    page: RepoPath,
    import: Import,
    target: RepoPath,
}

/// Reports the imports of `tip` whose file is missing. The change took away the `lost` paths.
pub fn check(tip: &Tip<'_>, lost: &[RepoPath], outcome: &mut Outcome) -> Result<()> {
    let starts = paths_to_start_from(tip, lost)?;
    let dead = find_dead(&tip.tree, &starts)?;
    if dead.is_empty() {
        return Ok(());
    }

    let mut published = HashSet::new();
    for base in &tip.bases {
        published.extend(find_dead(base, &starts)?.iter().map(DeadImport::identity));
    }

    let mut instances = Vec::new();
    let mut unread = Vec::new();
    for of_page in dead.chunk_by(|one, next| one.page == next.page) {
        let mut suspects = Vec::new();
        for suspect in of_page {
            let is_published = published.contains(&suspect.identity());
            if tip.is_full_scan || !is_published {
                suspects.push((suspect, Origin::pre_existing_if(is_published)));
            }
        }
        suspects.sort_by_key(|(_, origin)| *origin);

        let path = &of_page[0].page;
        let page = MarkdownPage::plain(tip.tree.text_at(path)?.unwrap_or_default());
        let count = suspects.len();
        suspects.retain(|(suspect, _)| page.line(suspect.import.offset).len() <= MAX_LINE_LENGTH);
        suspects.truncate(MAX_DEAD_PER_FILE);
        if suspects.len() < count {
            unread.push(path);
        }

        for (suspect, origin) in suspects {
            if let Some(instance) = suspect.diagnose(tip, &page)? {
                instances.push((instance, origin));
            }
        }
    }

    limits::note_unread(outcome, &unread);
    outcome.emit_classified(tip, MIN_GROUP, instances)
}

/// Returns the touched paths, or every path if the change may break an import of an untouched file.
fn paths_to_start_from(tip: &Tip<'_>, lost: &[RepoPath]) -> Result<Vec<RepoPath>> {
    if tip.is_full_scan || !lost.is_empty() {
        return tip.tree.paths();
    }

    let touched = tip.touched()?;
    for path in touched.iter().filter(|path| conventions::is_markdown(path)) {
        // Any instruction file may import this page, and so make its own imports count.
        if !instructions::expands_imports(&tip.tree, path)?
            && let Some(file) = tip.tree.file(path)?
            && instructions::imports_of(&tip.tree, &file)?
                .iter()
                .any(|import| import.written.contains('.'))
        {
            return tip.tree.paths();
        }
    }
    Ok(touched.to_vec())
}

/// Returns the imports that lead nowhere from the files at `starts`, in the order of their pages.
fn find_dead(tree: &Tree<'_>, starts: &[RepoPath]) -> Result<Vec<DeadImport>> {
    let mut dead = Vec::new();
    for (page, imports) in instructions::expanded_files(tree, starts)? {
        for import in imports {
            let Some(target) = instructions::imported_path(&page, &import).normalised() else {
                continue;
            };
            if matches!(tree.resolve(target.bytes())?, Resolution::Missing) {
                let page = page.clone();
                dead.push(DeadImport {
                    page,
                    import,
                    target,
                });
            }
        }
    }
    Ok(dead)
}

impl DeadImport {
    fn identity(&self) -> String {
        format!("{}\0@{}", self.page, self.import.written)
    }

    /// Makes the finding, unless the word was never meant as a tracked file. `page` has the word.
    fn diagnose(&self, tip: &Tip<'_>, page: &MarkdownPage) -> Result<Option<Instance>> {
        let written = &self.import.written;
        let is_placeholder = LinkDestination::parse(written).is_none();
        if is_placeholder || self.is_untracked_on_purpose(&tip.tree)? {
            return Ok(None);
        }

        let history = PathHistory::of(tip, &self.target)?;
        let mut message = format!("imports `@{written}`, which {history}");
        let mut meant = history.successor.clone();
        let mut is_sure = history.sure_successor().is_some();

        if history.removed_by.is_some() {
            if self.may_be_a_name() {
                return Ok(None);
            }
        } else if let Some(file) = self.file_from_above(&tip.tree)? {
            message =
                format!("imports `@{written}`, but an import starts from its own file's folder");
            is_sure = written.contains('/') || naming::has_telling_name(&tip.tree, &file)?;
            meant = Some(file);
        } else if let Some(file) = self.file_in_other_case(&tip.tree)? {
            is_sure = true;
            meant = Some(file);
        } else if !self.is_plainly_a_file(&tip.tree, page)? {
            return Ok(None);
        }

        let replacement = meant.map(|file| self.rewritten(&file));
        let help = match &replacement {
            Some(path) if is_sure => format!("import `@{path}`"),
            Some(path) => format!("correct the import, which may mean `@{path}`, or remove it"),
            None => "correct the import, or remove it".into(),
        };

        let offset = self.import.offset;
        let line = page.line_number(offset);
        let mut finding = Finding::new(codes::BROKEN, self.identity().as_bytes(), message, help)
            .at(&self.page, Some(line))
            .caused_by(Cause::MissingPath(self.target.clone()));
        if is_sure
            && let Some(after) = replacement
            && naming::needs_no_quotes(&after)
        {
            finding.fixes.push(Fix::Text {
                path: self.page.clone(),
                line,
                lead: page.text[page.line_span(offset).start..offset].to_owned(),
                before: written.clone(),
                after,
            });
        }

        Ok(Some(Instance {
            finding,
            group: format!("@{}", self.target),
            cause: history.cause().or_else(|| Some(format!("@{}", self.page))),
        }))
    }

    /// Returns whether each person is meant to have the file for themselves, or to go without it.
    fn is_untracked_on_purpose(&self, tree: &Tree<'_>) -> Result<bool> {
        let is_personal = self.target.name().contains(".local.")
            || hosts::personal_files().any(|file| self.target.ends_with(file));
        Ok(is_personal || tree.is_ignored(&self.target)?)
    }

    /// Returns true for `@docs` and `@scope/package`, but not for `@README` or `@docs/a.md`.
    fn may_be_a_name(&self) -> bool {
        let name = self.target.name();
        !name.contains('.') && !name.starts_with(char::is_uppercase)
    }

    /// Returns the file that the path names from a folder above the page, the nearest first.
    fn file_from_above(&self, tree: &Tree<'_>) -> Result<Option<RepoPath>> {
        if !self.target.name().contains('.') {
            return Ok(None);
        }

        let mut folder = self.page.parent();
        while !folder.is_root() {
            folder = folder.parent();
            let path = folder.join(self.import.path().as_bytes()).normalised();
            if let Some(path) = path
                && tree.file(&path)?.is_some()
            {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    fn file_in_other_case(&self, tree: &Tree<'_>) -> Result<Option<RepoPath>> {
        if !self.target.name().contains('.') {
            return Ok(None);
        }
        tree.find_in_other_case(&self.target)
    }

    /// Returns whether a word that never named a file can be no person, package or decorator.
    fn is_plainly_a_file(&self, tree: &Tree<'_>, page: &MarkdownPage) -> Result<bool> {
        let written = &self.import.written;
        let has_extension = !self.target.lower_extension().is_empty();
        if !has_extension || EXAMPLE_STEMS.contains(&self.target.lower_stem().as_str()) {
            return Ok(false);
        }

        let slashes = written.matches('/').count();
        if written.starts_with('.') || (slashes > 0 && tree.has(self.target.parent().bytes())?) {
            return Ok(true);
        }

        // A file of a package, such as `@scope/package/README.md`, has two slashes or more.
        let line = page.line(self.import.offset);
        let stands_alone = line.trim_matches([' ', '\t', '-', '*', '@']) == written;
        Ok(conventions::is_markdown(&self.target) && (slashes < 2 || stands_alone))
    }

    /// Returns the path by which the page imports `file`, in the style of the one that is written.
    fn rewritten(&self, file: &RepoPath) -> String {
        let path = file.relative_to(&self.page.parent());
        if self.import.written.starts_with("./") && !path.starts_with("../") {
            return format!("./{path}");
        }
        path
    }
}
