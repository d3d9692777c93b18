//! A subagent's `Stage Complete` block is valid or not by its meaning, whatever its markup.

use serde_json::json;

use super::generator::Generator;
use crate::support::Repo;

/// A `Stage` is what a block means.
#[derive(Debug)]
struct Stage {
    status: &'static str,
    /// This says whether "Ready for next stage" agrees with the status.
    readiness_agrees: bool,
    has_blocker: bool,
    artifact_exists: bool,
}

impl Stage {
    fn new(random: &mut Generator) -> Self {
        Self {
            status: random.pick(&["READY", "BLOCKED", "NEEDS_REVISION"]),
            readiness_agrees: !random.one_in(5),
            has_blocker: random.one_in(2),
            artifact_exists: !random.one_in(5),
        }
    }

    fn is_valid(&self) -> bool {
        let blockers_agree = match self.status {
            "READY" => !self.has_blocker,
            "BLOCKED" => self.has_blocker,
            _ => true,
        };
        self.readiness_agrees && blockers_agree && self.artifact_exists
    }

    /// Writes a subagent's last message, which ends with this block.
    fn message(&self, random: &mut Generator) -> String {
        // Only the last block of a message counts.
        let preamble = random.pick(&["", "Done.\n\n", "## Stage Complete\nStatus: theirs\n\n"]);
        let fields = self.fields(random);
        let sections = self.sections(random);

        let line_end = random.pick(&["\n", "\r\n", "\n\n"]);
        format!("{preamble}## Stage complete\n{fields}\n\n{sections}").replace('\n', line_end)
    }

    fn fields(&self, random: &mut Generator) -> String {
        let is_ready = self.status == "READY";
        let says_ready = if self.readiness_agrees {
            is_ready
        } else {
            !is_ready
        };
        let readiness = if says_ready { "yes" } else { "no" };

        let mut lines = [
            field_in_any_markup(random, "Status", self.status),
            field_in_any_markup(random, "Ready for next stage", readiness),
            field_in_any_markup(random, "From", "a"),
            field_in_any_markup(random, "To", "b"),
        ];
        random.shuffle(&mut lines);
        lines.join("\n")
    }

    fn sections(&self, random: &mut Generator) -> String {
        let blockers = if self.has_blocker {
            "- The lock is held"
        } else {
            random.pick(&["", "None.", "- N/A"])
        };

        let path = if self.artifact_exists {
            "a.txt"
        } else {
            "gone.txt"
        };
        let artifact = random.pick(&[
            format!("- {path}"),
            format!("* `{path}`: new"),
            format!("- [it]({path})"),
            format!("- **{path}** (edited)"),
            format!("- ./{path}:3"),
        ]);

        let mut sections = [
            "### Summary\nDone.".to_owned(),
            format!("### BLOCKERS (if any)\n{blockers}"),
            format!("### Artifacts\n{artifact}"),
        ];
        random.shuffle(&mut sections);
        sections.join("\n\n")
    }
}

fn field_in_any_markup(random: &mut Generator, key: &str, value: &str) -> String {
    let line = random.pick(&[
        format!("{key}: {value}"),
        format!("**{key}**: {value}"),
        format!("**{key}:** {value}"),
        format!("- **{key}**: `{value}`"),
        format!("  {key}:{value}  "),
    ]);
    random.pick(&[line.to_lowercase(), line.to_uppercase(), line])
}

#[test]
fn a_stage_block_is_checked_by_its_meaning_in_any_markup() {
    let repo = Repo::new();
    let mut random = Generator::new();

    for _ in 0..60 {
        let stage = Stage::new(&mut random);
        let message = stage.message(&mut random);

        let reply = repo.event("SubagentStop", json!({ "last_assistant_message": message }));

        let is_accepted = !reply.to_string().contains("is invalid");
        assert_eq!(is_accepted, stage.is_valid(), "{message}\n{reply}");
    }
}
