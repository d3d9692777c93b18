//! Five subagents for Claude Code that hand work to each other.

use anyhow::Result;

use super::{Site, skill};
use crate::fs::plan::Plan;
use crate::hosts::Host;
use crate::setup::InstallSummary;

const FOLDER: &str = ".claude/agents";
const ENDING: &str = include_str!("../../../templates/pipeline/ending.md");
const AGENTS: [(&str, &str); 5] = [
    (
        "planner",
        include_str!("../../../templates/pipeline/planner.md"),
    ),
    (
        "coder",
        include_str!("../../../templates/pipeline/coder.md"),
    ),
    (
        "tester",
        include_str!("../../../templates/pipeline/tester.md"),
    ),
    (
        "reviewer",
        include_str!("../../../templates/pipeline/reviewer.md"),
    ),
    (
        "doc-reviewer",
        include_str!("../../../templates/pipeline/doc-reviewer.md"),
    ),
];

impl Site {
    /// Adds them if `is_asked`, and refreshes those that are there. With none, removes them.
    pub(super) fn pipeline(
        &self,
        hosts: &[Host],
        is_asked: Option<bool>,
        plan: &mut Plan,
        account: &mut InstallSummary,
    ) -> Result<()> {
        let is_new = is_asked == Some(true);
        if !hosts.contains(&Host::Claude) {
            account
                .warnings
                .extend(is_new.then(|| "the agents are for claude; add --host claude".into()));
            return Ok(());
        }
        for (name, text) in AGENTS {
            let relative = format!("{FOLDER}/{name}.md");
            let Some(path) = self
                .locate(&relative)
                .filter(|path| is_new || path.is_file())
            else {
                account.warnings.extend(is_new.then(|| {
                    format!("{relative} is behind a link that leads out of the repository, so it was left alone")
                }));
                continue;
            };
            self.rewrite(&path, plan, |source| {
                if source.is_some_and(|source| !skill::is_untouched(source)) {
                    account
                        .warnings
                        .extend(is_new.then(|| format!("{relative} is your own, so it was kept")));
                    return Ok(source.map(str::to_owned));
                }
                account
                    .notes
                    .extend(is_new.then(|| format!("claude: {relative}")));
                Ok(is_asked.map(|_| {
                    skill::refreshed(&format!("{text}\n{}", ENDING.replace("NAME", name)), source)
                }))
            })?;
        }
        Ok(())
    }
}
