//! `steward explain` prints a code's part of the manual, or lists the codes.

use anyhow::{Result, anyhow};

use super::print::{self, OutputFormat};
use crate::checks;
use crate::config::{Policy, Strictness};
use crate::engine::Verdict;
use crate::finding::Code;
use crate::git::Repo;
use crate::output::json;
use crate::output::json::explain::{CodeListJson, ExplanationJson};
use crate::secrets;

/// These are the arguments of `steward explain`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// A code, such as files/private, or a check, such as files
    code: Option<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: OutputFormat,
}

/// Runs the command.
pub fn run(args: &Args) -> Result<Verdict> {
    let output = match &args.code {
        Some(typed) => explain(typed, args.format)?,
        None => list_codes(args.format),
    };

    print::to_stdout(&output);
    Ok(Verdict::Pass)
}

fn list_codes(format: OutputFormat) -> String {
    let catalog = checks::catalog();
    let codes = catalog.codes();

    if format == OutputFormat::Json {
        let codes = codes.iter().map(ToString::to_string).collect();
        return json::versioned(CodeListJson { codes });
    }

    let mut text = String::new();
    for check in catalog.checks() {
        text += &format!("{}\n", check.name);
        for code in codes.iter().filter(|code| code.check() == check.name) {
            text += &format!("  {code}\n");
        }
    }
    text
}

fn explain(typed: &str, format: OutputFormat) -> Result<String> {
    let catalog = checks::catalog();
    let code = typed.trim().to_lowercase();
    catalog
        .validate(&code, &custom_codes())
        .map_err(|message| anyhow!(message))?;

    let explanation = catalog.explain(&code).unwrap_or_default();
    Ok(match format {
        OutputFormat::Text => explanation,
        OutputFormat::Json => json::versioned(ExplanationJson {
            code: &code,
            explanation: &explanation,
        }),
    })
}

/// Returns the codes of this repository's own secret patterns. Outside a repository there are none.
fn custom_codes() -> Vec<Code> {
    let policy = Repo::discover()
        .and_then(|repo| Policy::on_disk(&repo, checks::catalog(), Strictness::Lenient))
        .unwrap_or_default();

    let patterns = policy.config.secrets.pattern.iter();
    patterns
        .map(|pattern| secrets::code(&pattern.kind))
        .collect()
}
