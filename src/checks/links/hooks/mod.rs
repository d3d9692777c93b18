//! Reports `links/hook`: a hook command whose script is missing. Hosts say nothing when that happens.

mod scripts;

use std::cell::RefCell;
use std::collections::HashSet;

use anyhow::Result;

use super::codes;
use super::limits::{self, MAX_DEAD_PER_FILE};
use super::naming;
use super::path_history::PathHistory;
use crate::analysis::hooks::{self, HookSource};
use crate::analysis::inventory::{hook_sources, plugins};
use crate::analysis::markdown::MarkdownPage;
use crate::analysis::tip::Tip;
use crate::analysis::tree::{Resolution, Tree};
use crate::checks::outcome::Outcome;
use crate::checks::tip_findings::Instance;
use crate::finding::{Cause, Finding, Fix};
use crate::fs::path::RepoPath;
use crate::text::MAX_LINE_LENGTH;

/// This many settings files that run one missing script are reported as one finding.
const MIN_GROUP: usize = 2;

/// Reports the hooks of `tip` whose script is missing. The change took away the `lost` paths.
pub fn check(tip: &Tip<'_>, lost: &[RepoPath], outcome: &mut Outcome) -> Result<()> {
    let Some(view) = View::of(tip, lost)? else {
        return Ok(());
    };

    // The closure also runs for each base, but only the tip's limits are worth a note.
    let unread = RefCell::new(Vec::new());
    outcome.emit_new_grouped(tip, MIN_GROUP, |tree| {
        let files = tree.files()?;
        let mut sources = hook_sources::find(&files, &plugins::find(tree, &files)?);
        sources.retain(|source| view.has(&source.path));

        let mut instances = Vec::new();
        for source in &sources {
            let result = HookSettingsFile::open(tree, source)?.check(tip)?;
            instances.extend(result.instances);
            if !result.is_complete && tree.id == tip.tree.id {
                unread.borrow_mut().push(source.path.clone());
            }
        }
        Ok(instances)
    })?;

    let unread = unread.into_inner();
    limits::note_unread(outcome, &Vec::from_iter(&unread));
    Ok(())
}

/// A `View` says in which files a change may have broken a hook.
#[derive(Debug)]
enum View {
    All,
    Only(HashSet<RepoPath>),
}

impl View {
    /// Returns `None` if the change, which took away the `lost` paths, cannot have broken a hook.
    fn of(tip: &Tip<'_>, lost: &[RepoPath]) -> Result<Option<Self>> {
        if tip.is_full_scan || !lost.is_empty() {
            return Ok(Some(Self::All));
        }

        let mut paths = HashSet::new();
        for path in tip.touched()?.iter() {
            // A manifest says where its plugin starts, and so what each of its hooks runs.
            if plugins::root_of(path).is_some() {
                return Ok(Some(Self::All));
            }
            if may_hold_hooks(&tip.tree, path)? {
                paths.insert(path.clone());
            }
        }
        Ok((!paths.is_empty()).then_some(Self::Only(paths)))
    }

    fn has(&self, path: &RepoPath) -> bool {
        match self {
            Self::All => true,
            Self::Only(paths) => paths.contains(path),
        }
    }
}

/// Returns whether hosts look for hooks at `path`, or a manifest might send them there.
fn may_hold_hooks(tree: &Tree<'_>, path: &RepoPath) -> Result<bool> {
    if hooks::home_of(path).is_some() {
        return Ok(true);
    }
    if !path.bytes().ends_with(b".json") {
        return Ok(false);
    }
    Ok(tree
        .text_at(path)?
        .is_some_and(|text| text.contains("\"hooks\"")))
}

/// A `HookSettingsFile` is a file that holds hooks, in one tree.
struct HookSettingsFile<'a, 'r> {
    tree: &'a Tree<'r>,
    source: &'a HookSource,
    content: MarkdownPage,
}

/// A `SettingsResult` holds the missing scripts of one file.
struct SettingsResult {
    instances: Vec<Instance>,
    /// This says whether every command was checked. Some are not if the file is past a limit.
    is_complete: bool,
}

impl<'a, 'r> HookSettingsFile<'a, 'r> {
    fn open(tree: &'a Tree<'r>, source: &'a HookSource) -> Result<Self> {
        Ok(Self {
            tree,
            source,
            content: MarkdownPage::plain(tree.text_at(&source.path)?.unwrap_or_default()),
        })
    }

    fn check(&self, tip: &Tip<'_>) -> Result<SettingsResult> {
        let mut result = SettingsResult {
            instances: Vec::new(),
            is_complete: !self.tree.is_too_large(&self.source.path)?,
        };
        let mut seen = HashSet::new();

        for hook in self.source.read(&self.content.text) {
            if hook.command.len() > MAX_LINE_LENGTH {
                result.is_complete = false;
                continue;
            }

            for written in scripts::find(&hook.command) {
                if !seen.insert(written.to_owned()) {
                    continue;
                }
                let Some(script) = self.missing_script(written)? else {
                    continue;
                };
                if result.instances.len() == MAX_DEAD_PER_FILE || self.is_on_long_line(written) {
                    result.is_complete = false;
                    return Ok(result);
                }

                let instance = self.report(tip, &hook.event, written, &script)?;
                result.instances.push(instance);
            }
        }

        // `./a/b.sh` and `a/b.sh` are one script.
        let instances = &mut result.instances;
        instances.dedup_by(|a, b| a.finding.fingerprint == b.finding.fingerprint);
        Ok(result)
    }

    /// Returns the path of the script that is `written` in a command, if it is missing.
    fn missing_script(&self, written: &str) -> Result<Option<RepoPath>> {
        let Some(script) = self.source.home.join(written.as_bytes()).normalised() else {
            return Ok(None);
        };

        // Some hosts run a command from the folder of its settings file.
        let beside_settings = self.source.path.parent().join(written.as_bytes());
        let is_missing = matches!(self.tree.resolve(script.bytes())?, Resolution::Missing)
            && !self.tree.has(beside_settings.bytes())?
            && !self.tree.is_ignored(&script)?;
        Ok(is_missing.then_some(script))
    }

    fn is_on_long_line(&self, written: &str) -> bool {
        let mut offsets = self.offsets_of(written);
        offsets.any(|offset| self.content.line(offset).len() > MAX_LINE_LENGTH)
    }

    fn offsets_of(&self, written: &str) -> impl Iterator<Item = usize> {
        let occurrences = self.content.text.match_indices(written);
        occurrences.map(|(offset, _)| offset)
    }

    fn report(
        &self,
        tip: &Tip<'_>,
        event: &str,
        written: &str,
        script: &RepoPath,
    ) -> Result<Instance> {
        let history = PathHistory::if_at_tip(tip, self.tree, script)?;
        // A plugin is installed without what is outside its folder.
        let replacement = history
            .sure_successor()
            .filter(|path| !naming::changes_extension(script, path))
            .and_then(|path| path.strip_folder(&self.source.home))
            .map(|path| path.to_string())
            .filter(|path| naming::needs_no_quotes(path));

        let identity = [self.source.path.bytes(), script.bytes()].join(&0);
        let message = format!("the {event} hook runs {script}, which {history}");
        let help = match &replacement {
            Some(path) => format!("point the hook at `{path}`"),
            None if history.successor.is_some() => "point the hook at its script".into(),
            None => "restore the script, or remove the hook".into(),
        };

        // JSON may escape a slash, and the path is then nowhere in the file as it is.
        let first_offset = self.offsets_of(written).next();
        let line = first_offset.map(|offset| self.content.line_number(offset));

        let mut finding = Finding::new(codes::HOOK, &identity, message, help)
            .at(&self.source.path, line)
            .caused_by(Cause::MissingPath(script.clone()));
        // In a marketplace, another entry may mean a script of its own by the same words.
        if let Some(replacement) = replacement
            && self.source.entry.is_none()
        {
            finding.fixes = self.fixes(written, &replacement);
        }
        Ok(Instance {
            finding,
            group: script.to_string(),
            cause: None,
        })
    }

    /// Returns a fix for each place where the file has `written` as a whole path.
    fn fixes(&self, written: &str, replacement: &str) -> Vec<Fix> {
        let written = written.trim_start_matches("./");
        let text = &self.content.text;

        let mut fixes = Vec::new();
        for offset in self.offsets_of(written).take(MAX_DEAD_PER_FILE) {
            let before = &text[..offset];
            if !scripts::is_whole_path(before, &text[offset + written.len()..]) {
                continue;
            }

            // A shell would look for a bare name on its `PATH`.
            let is_bare = !replacement.contains('/') && !before.ends_with('/');
            let prefix = if is_bare { "./" } else { "" };

            let line = self.content.line_number(offset);
            let span = self.content.line_span(offset);
            fixes.push(Fix::Text {
                path: self.source.path.clone(),
                line,
                lead: self.content.text[span.start..offset].into(),
                before: written.into(),
                after: format!("{prefix}{replacement}"),
            });
        }
        fixes
    }
}
