//! Carrying `.gitguard-deny` over into `steward.toml`.

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;

use super::InstallSummary;
use super::starter::{read, string};
use crate::checks;
use crate::config::{self, Globs};

const LARGEST: usize = 64 << 10;

/// Its lines are shell patterns that match at any depth, and in which `*` crosses `/`.
pub fn import(root: &Path, account: &mut InstallSummary) -> Result<String> {
    let lines = read(root, ".gitguard-deny")?.unwrap_or_default();
    let mut toml = String::new();
    if lines.len() > LARGEST {
        let why = "any of it, as it is over the limit of 64 KiB; write wider globs in [files] deny";
        account
            .warnings
            .push(format!("not carried over from .gitguard-deny: {why}"));
        return Ok(toml);
    }
    let mut globs = Vec::new();
    for line in lines
        .split(['\r', '\n'])
        .map(|line| line.split(" #").next().unwrap_or(line).trim())
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        let bare = line
            .trim_start_matches("./")
            .trim_start_matches("*/")
            .trim_matches('/')
            .replace("**", "*");
        let mut forms = vec![String::from("**/")];
        for (index, literal) in bare.split('*').enumerate() {
            let is_at_edge = index == 1 && bare.starts_with('*') || literal.is_empty();
            let stars: &[&str] = if index == 0 {
                &[""]
            } else if is_at_edge || forms.len() > 8 {
                &["*"]
            } else {
                &["*", "*/**/*"]
            };
            forms = forms
                .iter()
                .flat_map(|form| {
                    stars
                        .iter()
                        .map(move |star| format!("{form}{star}{literal}"))
                })
                .collect();
        }
        let inside: Vec<_> = forms.iter().map(|form| format!("{form}/**")).collect();
        let forms = if line.ends_with('/') {
            inside
        } else if bare.ends_with('*') || !bare.contains('.') {
            [forms, inside].concat()
        } else {
            forms
        };
        match Globs::try_from(forms).ok().filter(|_| !line.starts_with('!')) {
            Some(valid) => globs.extend(valid.written),
            None => account.warnings.push(format!(
                "not carried over from .gitguard-deny: `{line}`, which is not a pattern that steward can match"
            )),
        }
    }
    if !globs.is_empty() {
        let lines: String = globs
            .iter()
            .map(|glob| format!("  {},\n", string(glob)))
            .collect();
        writeln!(
            toml,
            "\n[files]\n# From .gitguard-deny.\ndeny = [\n{lines}]"
        )?;
        if let Err(fault) = config::parse(&toml, checks::catalog()) {
            let why = format!("any of it, as steward.toml cannot hold it ({fault})");
            account
                .warnings
                .push(format!("not carried over from .gitguard-deny: {why}"));
            return Ok(String::new());
        }
        account
            .notes
            .push("private files: the patterns of .gitguard-deny".into());
    }
    Ok(toml)
}
