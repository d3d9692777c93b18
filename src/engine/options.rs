//! What the person running steward chose, as against what the repository did.

use anyhow::{Result, anyhow};

use crate::checks;
use crate::checks::check::Check;
use crate::checks::outcome::Skip;
use crate::finding::check_of;
use crate::scope::{Kind, Scope};

#[derive(Default)]
pub struct Options {
    only: Vec<String>,
    /// Each with where it was asked for.
    skip: Vec<(String, &'static str)>,
    /// Report old debt too.
    pub all: bool,
    /// Warnings fail.
    pub strict: bool,
    /// The repository's own commands may run.
    pub trusted: bool,
    /// Others will read the report, so private rules stay out of it.
    pub is_public: bool,
}

fn names(list: &str) -> impl Iterator<Item = String> {
    list.split([',', ' '])
        .map(|name| name.trim().to_lowercase())
        .filter(|name| !name.is_empty())
}

impl Options {
    /// For a hook, which someone chose to install. It honours `STEWARD_SKIP`.
    pub fn for_hook() -> Self {
        Self {
            trusted: true,
            ..Self::choosing(&[], &[])
        }
    }

    pub fn choosing(only: &[String], skip: &[String]) -> Self {
        let only = only.iter().flat_map(|list| names(list)).collect();
        let skip = skip
            .iter()
            .flat_map(|list| names(list))
            .map(|name| (name, "--skip"))
            .collect();
        Self {
            only,
            skip,
            is_public: Self::is_in_ci(),
            ..Self::default()
        }
        .skipping(
            &std::env::var_os("STEWARD_SKIP")
                .unwrap_or_default()
                .to_string_lossy(),
        )
    }

    pub fn is_in_ci() -> bool {
        std::env::var_os("CI").is_some()
    }

    /// As if `list` were in `STEWARD_SKIP`.
    pub fn skipping(self, list: &str) -> Self {
        self.skipping_because(list, "STEWARD_SKIP")
    }

    pub fn skipping_because(mut self, list: &str, reason: &'static str) -> Self {
        self.skip.extend(names(list).map(|name| (name, reason)));
        self
    }

    pub(super) fn validate(&self, scope: &Scope) -> Result<()> {
        let patterns = scope
            .updates
            .iter()
            .flat_map(|update| &update.config().secrets.pattern);
        let custom: Vec<_> = patterns
            .map(|pattern| crate::secrets::code(&pattern.kind))
            .collect();
        for (name, source) in self
            .only
            .iter()
            .map(|name| (name, &"--only"))
            .chain(self.skip.iter().map(|(name, source)| (name, source)))
        {
            checks::catalog()
                .validate(name, &custom)
                .map_err(|message| anyhow!("{source}: {message}"))?;
        }
        Ok(())
    }

    /// Whether this kind of run has no use for the check.
    pub(super) fn out_of_place(&self, check: &str, kind: Kind) -> Option<Skip> {
        let reason = match kind {
            Kind::History if check != "secrets" => "--history looks for secrets only",
            Kind::Message if !matches!(check, "secrets" | "commit") => "only the message is judged",
            Kind::LastCommit
                if !matches!(check, "secrets" | "files" | "debug" | "commit" | "branch") =>
            {
                "it runs at the push"
            }
            Kind::Staged if check == "build" => "staged changes are never built",
            Kind::Staged if matches!(check, "commit" | "branch") => "there is no commit yet",
            _ => return None,
        };
        Some(Skip::routine(reason))
    }

    pub(super) fn skip(&self, check: &dyn Check, kind: Kind) -> Option<Skip> {
        let is_named = self
            .only
            .iter()
            .any(|name| check_of(name) == check.spec().name());
        if let Some(skip) = self.out_of_place(check.spec().name(), kind) {
            Some(Skip {
                is_notable: is_named,
                ..skip
            })
        } else if let Some((_, source)) = self
            .skip
            .iter()
            .find(|(name, _)| name == check.spec().name())
        {
            Some(Skip::notable(*source))
        } else if (check.spec().schedule == crate::checks::spec::Schedule::OnRequest) && !is_named {
            Some(Skip::routine("only in its own report, or with --only"))
        } else if !self.only.is_empty() && !is_named {
            Some(Skip::routine("not named by --only"))
        } else {
            (check.spec().runs_commands() && !self.trusted && !is_named).then(|| {
                Skip::notable(format!(
                    "this clone is not trusted to run commands; run `steward install`, or pass `--only {}`",
                    check.spec().name()
                ))
            })
        }
    }

    pub(super) fn wants(&self, code: &crate::finding::Code) -> bool {
        (self.only.is_empty() || self.only.iter().any(|name| code.is_covered_by(name)))
            && !self.skip.iter().any(|(name, _)| code.is_covered_by(name))
    }

    pub(super) fn skipped_codes(&self) -> impl Iterator<Item = String> {
        self.skip
            .iter()
            .filter(|(name, _)| name.contains('/'))
            .map(|(name, source)| format!("skipped {name} ({source})"))
    }
}
