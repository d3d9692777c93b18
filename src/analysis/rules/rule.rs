//! One rule file: when its host loads it, and what is wrong with it.

use std::sync::Arc;

use serde::Deserialize;

use super::{Enforcement, Format, Patterns, copies};
use crate::analysis::frontmatter::{Document, Flaw, Texts};
use crate::config::Globs;
use crate::finding::Severity;
use crate::fs::path::RepoPath;
use crate::text;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Keys {
    paths: Texts,
    globs: Texts,
    apply_to: Texts,
    file_match_pattern: Texts,
    always_apply: Texts,
    inclusion: Texts,
    description: Texts,
}

/// When the host loads a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    /// For a nested rule, whenever a file of its folder is touched.
    Always,
    Paths,
    /// When a person names it, or the model picks it by its description.
    OnRequest,
}

#[derive(Clone)]
pub struct Fault {
    pub severity: Severity,
    pub line: Option<usize>,
    pub message: String,
    pub help: String,
}

impl Fault {
    pub fn error(line: Option<usize>, message: String, help: String) -> Self {
        Self {
            severity: Severity::Error,
            line,
            message,
            help,
        }
    }

    fn warning(line: Option<usize>, message: String, help: String) -> Self {
        Self {
            severity: Severity::Warning,
            line,
            message,
            help,
        }
    }
}

pub struct Rule {
    /// Where the host finds it.
    pub path: RepoPath,
    /// Where it is stored, if that is through a link.
    pub real: RepoPath,
    pub format: Format,
    /// The folder that it is for.
    pub base: RepoPath,
    /// Its path in the folder of rules, less the suffix.
    pub name: String,
    pub trigger: Trigger,
    /// The globs that its author meant, even where a fault hides them from the host.
    pub patterns: Option<Patterns>,
    pub description: String,
    pub text: Arc<str>,
    pub(super) body_start: usize,
    pub enforcement: Option<Enforcement>,
    /// It has a `steward:` key that cannot be read.
    pub is_unenforceable: bool,
    pub faults: Vec<Fault>,
    /// The rule that `rules sync` made it from.
    pub copy_of: Option<RepoPath>,
    pub is_private: bool,
    /// False for a file that the host passes over because of its name.
    pub is_loaded: bool,
}

impl Rule {
    /// None for a file in a folder of rules that is not meant as one.
    pub fn parse(path: &RepoPath, real: &RepoPath, text: Arc<str>) -> Option<Self> {
        let (format, base, file) = Format::locate(path)?;
        let document = Document::new(&text);
        let stem = format.stem(&file);
        let is_scoped = Format::ALL
            .iter()
            .any(|any| document.line_of(any.key()).is_some());
        // Newer versions of Cursor load `.md` too.
        (stem.is_some() || (is_scoped && format != Format::Cursor)).then_some(())?;
        let name = stem
            .unwrap_or(file.rsplit_once('.').map_or(&file, |(stem, _)| stem))
            .to_owned();

        let (keys, flaw) = document.read::<Keys>();
        let mut faults = Vec::new();
        let (trigger, patterns) = scope_of(format, &base, &document, &keys, &mut faults);
        let is_broken = matches!(flaw, Some(Flaw::Broken { .. }));
        faults.extend(flaw.and_then(|flaw| fault_of(flaw, format)));
        faults.extend(document.line_with("- !").map(|line| {
            Fault::warning(
                Some(line),
                "YAML takes an unquoted `!` for a tag, so this glob excludes nothing".into(),
                "put it in double quotes".into(),
            )
        }));
        let enforcement = Enforcement::read(&document);
        faults.extend(enforcement.as_ref().err().filter(|_| !is_broken).cloned());
        if stem.is_none() {
            let message = format!(
                "{} loads only `*{}` files here",
                format.host().title(),
                format.suffix()
            );
            faults = vec![Fault::warning(
                None,
                message,
                format!("rename it to {name}{}", format.suffix()),
            )];
        }
        Some(Self {
            copy_of: copies::source_of(path, format, document.body),
            path: path.clone(),
            real: real.clone(),
            trigger: if is_broken && format == Format::Claude {
                Trigger::Always
            } else {
                trigger
            },
            description: keys.description.joined(),
            body_start: text.len() - document.body.len(),
            is_unenforceable: enforcement.is_err()
                || (stem.is_none() && matches!(enforcement, Ok(Some(_)))),
            enforcement: enforcement.ok().flatten().filter(|_| stem.is_some()),
            is_loaded: stem.is_some(),
            is_private: false,
            text: text.clone(),
            format,
            base,
            name,
            patterns,
            faults,
        })
    }

    /// A file past the limit keeps its frontmatter, so that it is still enforced.
    pub fn oversized(path: &RepoPath, real: &RepoPath, opening: &str) -> Option<Self> {
        let frontmatter = &opening[..opening.len() - Document::new(opening).body.len()];
        let mut rule = Self::parse(
            path,
            real,
            format!("{frontmatter}This rule is too long to show; read {path}.\n").into(),
        )?;
        let message = "it is over a rule's limit of 4 MiB, so only its frontmatter is read";
        rule.faults
            .insert(0, Fault::error(None, message.into(), "split it".into()));
        Some(rule)
    }

    pub fn body(&self) -> &str {
        self.text[self.body_start..]
            .trim_start_matches(['\r', '\n'])
            .trim_end()
    }

    /// Equal for rules that say the same, however they were saved.
    pub fn content_hash(&self) -> String {
        text::digest(
            self.body()
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty()),
        )
    }

    pub fn line_with(&self, words: &str) -> Option<usize> {
        Document::new(&self.text).line_with(words)
    }

    /// Why it cannot be enforced in full.
    pub fn impediment(&self) -> Option<String> {
        let bans = self
            .enforcement
            .iter()
            .flat_map(|enforcement| &enforcement.forbid);
        let is_partial = self.is_unenforceable
            || self
                .patterns
                .as_ref()
                .is_some_and(|patterns| !patterns.faults.is_empty());
        let fault = self
            .faults
            .iter()
            .max_by_key(|fault| fault.severity)
            .filter(|_| is_partial)
            .map(|fault| fault.message.clone());
        fault.or_else(|| bans.filter_map(|ban| ban.regex().err()).next().cloned())
    }

    pub fn partners(&self) -> Option<&Globs> {
        self.enforcement.as_ref()?.changes_with.as_ref()
    }

    pub fn is_always_loaded(&self) -> bool {
        self.is_loaded && self.trigger == Trigger::Always && self.base.is_root()
    }

    /// Whether the host would load it for `path`, and by which glob if it has a condition.
    pub fn loads_for(&self, path: &RepoPath) -> Option<Option<&str>> {
        match (self.trigger, &self.patterns) {
            _ if !self.is_loaded => None,
            (Trigger::Always, _) => path.below(&self.base).map(|_| None),
            (Trigger::Paths, Some(patterns)) => patterns.matching(path).map(Some),
            _ => None,
        }
    }

    /// Whether its enforcement is for `path`. A rule's own text may spell what it forbids, so rules are exempt.
    pub fn governs(&self, path: &RepoPath) -> bool {
        let is_within = match &self.patterns {
            Some(patterns) => patterns.matching(path).is_some(),
            None => path.below(&self.base).is_some(),
        };
        is_within && *path != self.real && Format::locate(path).is_none()
    }
}

fn scope_of(
    format: Format,
    base: &RepoPath,
    document: &Document<'_>,
    keys: &Keys,
    faults: &mut Vec<Fault>,
) -> (Trigger, Option<Patterns>) {
    let (host, key) = (format.host().title(), format.key());
    let values = [
        &keys.paths,
        &keys.globs,
        &keys.apply_to,
        &keys.file_match_pattern,
    ];
    let read = |from: Format| {
        Some(Patterns::new(format, base, &values[from as usize].0))
            .filter(|own| !own.is_everything())
    };
    let is_keyed = document.line_of(key).is_some();
    let own = read(format);
    let mut warn =
        |line, message: String, help: String| faults.push(Fault::warning(line, message, help));
    let trigger = match (format, &*keys.inclusion.joined().to_lowercase()) {
        (Format::Cursor, _) if keys.always_apply.is_true() => Trigger::Always,
        (Format::Cursor, _) if keys.globs.joined().is_empty() => Trigger::OnRequest,
        (Format::Kiro, "manual" | "auto") => Trigger::OnRequest,
        (Format::Kiro, "filematch") if keys.file_match_pattern.joined().is_empty() => {
            let message =
                "`inclusion: fileMatch` has no `fileMatchPattern:`, so Kiro never loads this rule"
                    .into();
            warn(
                document.line_of("inclusion"),
                message,
                "add the globs as `fileMatchPattern:`".into(),
            );
            Trigger::OnRequest
        }
        (Format::Kiro, "") if own.is_some() => {
            let message = "without `inclusion: fileMatch`, Kiro loads this rule always".into();
            warn(
                document.line_of(key),
                message,
                "add `inclusion: fileMatch`".into(),
            );
            Trigger::Always
        }
        (Format::Kiro, "" | "always") => Trigger::Always,
        (Format::Kiro, other) if other != "filematch" => {
            let help = "write `always`, `fileMatch`, `manual` or `auto`".into();
            warn(
                document.line_of("inclusion"),
                format!("Kiro has no inclusion `{other}`"),
                help,
            );
            Trigger::Always
        }
        _ if own.is_some() => Trigger::Paths,
        _ => Trigger::Always,
    };
    let meant = || Format::ALL.into_iter().find_map(read);
    let is_mistaken = |typed: &str| {
        let plain = typed.to_lowercase().replace(['-', '_'], "");
        match Format::ALL.into_iter().find(|other| other.key() == typed) {
            Some(other) => read(other).is_some(),
            None => [
                "path",
                "paths",
                "glob",
                "globs",
                "applyto",
                "appliesto",
                "filematchpattern",
            ]
            .contains(&&*plain),
        }
    };
    let mistaken = document.keys().find(|(typed, _)| is_mistaken(typed));
    let mistaken = mistaken.filter(|_| !is_keyed && !keys.always_apply.is_true());
    if let Some((typed, line)) = mistaken {
        let effect = if trigger == Trigger::Always {
            "always loads"
        } else {
            "never loads by path"
        };
        let message = format!("{host} reads `{key}:`, not `{typed}:`, so it {effect} this rule");
        warn(Some(line), message, format!("rename the key to `{key}:`"));
    }
    let is_set_aside = keys.always_apply.is_true() && format == Format::Cursor;
    let patterns = own
        .or_else(|| mistaken.and_then(|_| meant()))
        .filter(|_| !is_set_aside);
    for (glob, reason) in patterns.iter().flat_map(|patterns| &patterns.faults) {
        let help = "mend it; a `\\` makes the next character plain".into();
        faults.push(Fault::error(
            document.line_with(glob),
            format!("`{glob}` is not a glob: {reason}"),
            help,
        ));
    }
    (trigger, patterns)
}

fn fault_of(flaw: Flaw, format: Format) -> Option<Fault> {
    match flaw {
        // This is Cursor's own form, and it may take quotes as part of a glob.
        Flaw::Unquoted { .. } if format == Format::Cursor => None,
        Flaw::Unquoted { key, line } => Some(Fault::warning(
            Some(line),
            format!(
                "the value of `{key}:` is not valid YAML without quotes, so a strict reader drops this rule"
            ),
            "put the value, or each item of its list, in double quotes".into(),
        )),
        Flaw::Broken { reason, line } => {
            let effect = if format == Format::Claude {
                ", so Claude Code loads this rule always"
            } else {
                ""
            };
            let message = format!("the frontmatter cannot be read{effect}: {reason}");
            Some(Fault::error(
                Some(line),
                message,
                "mend the YAML between the `---` lines".into(),
            ))
        }
    }
}
