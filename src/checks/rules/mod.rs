//! `rules`: what path-triggered rules demand of a change, and rules that cannot work.

pub mod codes;
mod coupling;
mod health;
mod reach;
pub mod weakening;

use anyhow::Result;
use bstr::ByteSlice;

use super::reading::{File, Hit, Reader};
use crate::checks::check::Check;
use crate::checks::context::Context;
use crate::checks::outcome::Outcome;
use crate::checks::spec::CheckSpec;
use crate::config::Config;
use crate::finding::Finding;
use crate::scope::{Reach, Step};

pub struct RulesCheck;

impl Check for RulesCheck {
    fn spec(&self) -> &'static CheckSpec {
        &codes::SPEC
    }

    fn reader(&self) -> Option<&dyn Reader> {
        Some(self)
    }

    fn check(&self, context: &Context<'_, '_>, outcome: &mut Outcome) -> Result<()> {
        for tip in context.tips() {
            coupling::check(context, tip, outcome)?;
            health::check(context, tip, outcome)?;
        }
        Ok(())
    }
}

impl Reader for RulesCheck {
    fn reach(&self) -> Reach {
        Reach::Tip
    }

    fn needs_rules(&self) -> bool {
        true
    }

    fn read(&self, file: &File<'_>, _: &Config) -> Vec<Hit> {
        let mut hits = Vec::new();
        for rule in file.rules.iter().filter(|_| !file.is_binary()) {
            let Some(enforcement) = &rule.enforcement else {
                continue;
            };
            for (ban, regex) in enforcement
                .forbid
                .iter()
                .filter_map(|ban| Some((ban, ban.regex().ok()?)))
            {
                let why = ban
                    .message
                    .clone()
                    .unwrap_or_else(|| format!("a line matches `{}`", ban.pattern));
                let mut start = 0;
                for line in file.text.lines_with_terminator() {
                    hits.extend(
                        regex
                            .find(line.trim_end_with(|c| c == '\n' || c == '\r'))
                            .map(|found| Hit {
                                code: codes::FORBIDDEN,
                                severity: enforcement.severity,
                                message: format!("{} ({})", why.trim(), rule.path),
                                span: start + found.start()..start + found.start(),
                                secret: None,
                                cause: Some(ban.pattern.clone()),
                            }),
                    );
                    start += line.len();
                }
            }
        }
        hits
    }

    fn help(&self, _: &Context<'_, '_>, _: &Step, _: &Finding) -> String {
        "change the line as the rule asks; for a true exception, end it with a `steward:allow` comment".into()
    }
}
