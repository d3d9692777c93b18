//! `steward promote`.

use anyhow::Result;
use serde_json::json;

use super::print::{self, Format, WriteArgs};
use crate::checks;
use crate::config::{BranchRules, Policy, Reading};
use crate::engine::{Report, Verdict};
use crate::git::{Refusal, Repo, short};
use crate::output::text::{GREEN, RED};
use crate::output::{self, json};
use crate::promote::{self, Ending, Promotion, Request};
use crate::secrets::Redactor;
use crate::text::{count, printable, shell_word};

#[derive(clap::Args)]
pub struct Args {
    /// What is being released. The subject becomes `merge: TEXT dev->master`, and further lines the body
    #[arg(short, long, value_name = "TEXT")]
    message: String,

    /// By default, the remote that the branches follow
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,

    #[command(flatten)]
    pub write: WriteArgs,
}

/// How a promotion ended, for a program and for a person.
struct Told {
    result: &'static str,
    summary: String,
    /// What to run next.
    commands: Vec<String>,
}

fn tell(promotion: &Promotion, rules: &BranchRules, remote: &str) -> Told {
    let told = |result, summary, commands| Told {
        result,
        summary,
        commands,
    };
    let going = format!(
        "{} from {} to {}",
        count(promotion.commits.len(), "commit"),
        rules.work,
        rules.release
    );
    let by = if promotion.reviewers.is_empty() {
        String::new()
    } else {
        format!(", reviewed by {}", promotion.reviewers.join(", "))
    };
    let [work, release, remote] = [&*rules.work, &rules.release, remote].map(shell_word);
    match &promotion.ending {
        Ending::Promoted(merge) => told(
            "promoted",
            format!("{going}, as {}{by}", short(*merge)),
            Vec::new(),
        ),
        Ending::WouldPromote => told(
            "would-promote",
            format!(
                "{going}{by}, as \"{}\"; the seal was not run",
                promotion.subject
            ),
            Vec::new(),
        ),
        Ending::NothingToPromote => told(
            "nothing-to-promote",
            format!("{release} has all that is on {work}"),
            Vec::new(),
        ),
        Ending::Unreviewed(commit) => told(
            "unreviewed",
            format!(
                "branch/unreviewed: nobody has approved {}, the tip of {work}. Once a reviewer has confirmed it, run",
                short(*commit)
            ),
            vec![format!("steward approve {} --by REVIEWER", short(*commit))],
        ),
        Ending::Conflict(paths) => told(
            "conflict",
            format!(
                "{work} and {release} conflict in {}. Resolve that on {work}, then promote again",
                paths
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join(", ")
            ),
            vec![
                format!("git switch {work}"),
                format!("git fetch {remote}"),
                format!("git merge {remote}/{release}"),
            ],
        ),
        Ending::SealFailed => told(
            "seal-failed",
            format!("the merge did not pass the seal. Mend that on {work}, then promote again"),
            Vec::new(),
        ),
        Ending::Refused(Refusal::Moved, _) => told(
            "remote-moved",
            format!(
                "someone pushed to {remote} in the meantime, so the push was rejected. Promote again"
            ),
            Vec::new(),
        ),
        Ending::Refused(Refusal::Declined, _) => told(
            "declined",
            format!(
                "{remote} rejected the push. If it protects {release}, open a pull request from {work} instead; on GitHub"
            ),
            vec![
                format!("git push {remote} {work}"),
                format!(
                    "gh pr create --base {release} --head {work} --title {} --body ''",
                    shell_word(&promotion.subject)
                ),
            ],
        ),
        Ending::Refused(Refusal::Other, said) if said.contains("--atomic") => told(
            "push-failed",
            format!(
                "{remote} cannot move two branches as one. Push {work} first, then promote again"
            ),
            vec![format!("git push {remote} {work}")],
        ),
        Ending::Refused(Refusal::Other, _) => told(
            "push-failed",
            "the push failed. Mend what git says above, then promote again".into(),
            Vec::new(),
        ),
    }
}

pub fn run(args: &Args) -> Result<Verdict> {
    let repo = Repo::discover()?;
    let rules = promote::rules(&repo)?;
    let remote = promote::choose_remote(&repo, &rules, args.remote.as_deref())?;
    let promotion = promote::promote(
        &repo,
        &rules,
        &Request {
            text: &args.message,
            remote: &remote,
            dry_run: args.write.dry_run,
        },
    )?;
    promotion
        .seal
        .iter()
        .filter(|_| !args.write.dry_run)
        .for_each(|seal| crate::hooks::friction::record(&repo, seal, None));
    let verdict = match promotion.ending {
        Ending::Promoted(_) | Ending::WouldPromote | Ending::NothingToPromote => Verdict::Pass,
        _ => promotion
            .seal
            .as_ref()
            .map_or(Verdict::Fail, Report::verdict)
            .max(Verdict::Fail),
    };

    let redactor = Redactor::new(
        Policy::on_disk(&repo, checks::catalog(), Reading::Lenient)?
            .config
            .secrets
            .pattern,
        [],
    );
    let Told {
        result,
        summary,
        commands,
    } = tell(&promotion, &rules, &remote);
    let summary = redactor.redact(&summary);
    let commands: Vec<_> = commands
        .iter()
        .map(|command| redactor.redact(command))
        .collect();
    let commits = promotion
        .commits
        .iter()
        .map(|commit| (commit.id, redactor.redact(commit.subject())));
    let said = if let Ending::Refused(_, said) = &promotion.ending {
        Some(redactor.redact(said))
    } else {
        None
    };
    if args.write.format == Format::Json {
        print::to_stdout(&json::versioned(json!({
            "result": result,
            "message": summary,
            "commands": commands,
            "dry_run": args.write.dry_run,
            "commit": if let Ending::Promoted(merge) = promotion.ending { Some(merge.to_string()) } else { None },
            "commits": commits.map(|(id, subject)| json!({ "commit": id.to_string(), "subject": subject })).collect::<Vec<_>>(),
            "reviewers": promotion.reviewers.iter().map(|name| redactor.redact(name)).collect::<Vec<_>>(),
            "conflicts": if let Ending::Conflict(paths) = &promotion.ending { paths.iter().map(|path| redactor.redact(&path.to_string())).collect() } else { Vec::new() },
            "seal": promotion.seal.as_ref().map(json::value),
            "output": said,
            "notes": promotion.notes,
        })));
        return Ok(verdict);
    }

    let mut lines: Vec<_> = commits
        .filter(|_| args.write.dry_run)
        .map(|(id, subject)| printable(&format!("{} {subject}", short(id))))
        .collect();
    lines.extend(
        promotion
            .seal
            .iter()
            .map(|seal| output::text::render(seal).trim_end().to_owned()),
    );
    lines.extend(
        said.iter()
            .flat_map(|said| said.lines())
            .map(|line| format!("  | {}", printable(line))),
    );
    let heading = match promotion.ending {
        Ending::Promoted(_) => format!("{GREEN}promoted{GREEN:#}"),
        Ending::WouldPromote => format!("{GREEN}dry run, would promote{GREEN:#}"),
        Ending::NothingToPromote => format!("{GREEN}nothing to promote{GREEN:#}"),
        _ => format!("{RED}not promoted, and no branch has moved{RED:#}"),
    };
    lines.push(format!(
        "steward: {heading}: {}{}",
        printable(&summary),
        if commands.is_empty() { "" } else { ":" }
    ));
    lines.extend(
        commands
            .iter()
            .map(|command| format!("    {}", printable(command))),
    );
    lines.extend(
        promotion
            .notes
            .iter()
            .map(|note| format!("  {}", printable(note))),
    );
    print::to_stdout(&(lines.join("\n") + "\n"));
    Ok(verdict)
}
