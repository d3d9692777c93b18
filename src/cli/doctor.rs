//! `steward doctor`.

use anyhow::Result;
use serde_json::json;

use super::print::{self, Format};
use crate::engine::Verdict;
use crate::git::Repo;
use crate::output::json;
use crate::output::text::{GREEN, RED, YELLOW};
use crate::secrets::Redactor;
use crate::setup::doctor::{self, Fault, Gate};
use crate::text::{count, printable};

#[derive(clap::Args)]
pub struct Args {
    /// How to print the result
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: Format,
}

pub fn run(args: &Args) -> Result<Verdict> {
    let diagnosis = doctor::examine(&Repo::discover()?)?;
    let shown = |text: &str| printable(&Redactor::default().redact(text));
    let dead = diagnosis
        .gates
        .iter()
        .filter(|gate| gate.fault.is_some())
        .count();
    if args.format == Format::Json {
        let gate = |Gate { name, files, fault }: &Gate| {
            let (problem, fix) = fault
                .as_ref()
                .map(|fault| (shown(&fault.problem), shown(&fault.fix)))
                .unzip();
            json!({ "name": name, "fires": fault.is_none(), "files": files, "problem": problem, "fix": fix })
        };
        let warnings: Vec<_> = diagnosis
            .warnings
            .iter()
            .map(|fault| json!({ "problem": shown(&fault.problem), "fix": shown(&fault.fix) }))
            .collect();
        print::to_stdout(&json::versioned(
            json!({ "gates": diagnosis.gates.iter().map(gate).collect::<Vec<_>>(), "warnings": warnings }),
        ));
    } else {
        let told =
            |fault: &Fault| format!("{}\n  fix: {}", shown(&fault.problem), shown(&fault.fix));
        let line = |gate: &Gate| match &gate.fault {
            None => format!(
                "{GREEN}fires{GREEN:#} {}: {}\n",
                gate.name,
                shown(&gate.files.join(", "))
            ),
            Some(fault) => format!("{RED}does not fire{RED:#} {}: {}\n", gate.name, told(fault)),
        };
        let warnings = diagnosis
            .warnings
            .iter()
            .map(|fault| format!("{YELLOW}warning{YELLOW:#}: {}\n", told(fault)));
        let gates = count(diagnosis.gates.len(), "gate");
        let last = if dead == 0 {
            format!(
                "steward: {GREEN}ok{GREEN:#}: {gates} caught a made-up secret and passed its clean twin\n"
            )
        } else {
            format!("steward: {RED}failed{RED:#}: {dead} of {gates} did not fire\n")
        };
        print::to_stdout(
            &diagnosis
                .gates
                .iter()
                .map(line)
                .chain(warnings)
                .chain([last])
                .collect::<String>(),
        );
    }
    Ok(if dead == 0 {
        Verdict::Pass
    } else {
        Verdict::Fail
    })
}
