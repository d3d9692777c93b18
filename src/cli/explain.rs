//! `steward explain`.

use anyhow::{Result, anyhow};
use serde_json::json;

use super::print::{self, Format};
use crate::checks;
use crate::config::{Policy, Reading};
use crate::engine::Verdict;
use crate::finding::check_of;
use crate::git::Repo;
use crate::output::json;

#[derive(clap::Args)]
pub struct Args {
    /// A code, such as files/private, or a check, such as files
    code: Option<String>,

    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let (text, fields) = match &args.code {
        None => {
            let all = checks::catalog()
                .codes()
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>();
            let line = |check| {
                let kinds: Vec<_> = all
                    .iter()
                    .filter(|code| check_of(code) == check)
                    .map(String::as_str)
                    .collect();
                format!("{check}\n  {}\n", kinds.join("\n  "))
            };
            (
                checks::catalog()
                    .checks()
                    .iter()
                    .map(|check| check.name)
                    .map(line)
                    .collect::<String>(),
                json!({ "codes": all }),
            )
        }
        Some(typed) => {
            let code = typed.trim().to_lowercase();
            let policy = Repo::discover()
                .and_then(|repo| Policy::on_disk(&repo, checks::catalog(), Reading::Lenient))
                .unwrap_or_default();
            let custom: Vec<_> = policy
                .config
                .secrets
                .pattern
                .iter()
                .map(|pattern| crate::secrets::code(&pattern.kind))
                .collect();
            checks::catalog()
                .validate(&code, &custom)
                .map_err(|message| anyhow!(message))?;
            let page = checks::catalog().explain(&code).unwrap_or_default();
            (page.clone(), json!({ "code": code, "explanation": page }))
        }
    };
    print::to_stdout(&if args.format == Format::Json {
        json::versioned(fields)
    } else {
        text
    });
    Ok(Verdict::Pass)
}
