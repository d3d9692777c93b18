//! A `## Stage Complete` block is valid if it is complete, consistent, and true of the disk.

use std::path::Path;

use super::artifacts;
use super::block::{BLOCKED, NEEDS_REVISION, READY, StageBlock, StageField, StageSection};
use crate::analysis::conventions::slug;
use crate::text;

const REQUIRED_FIELDS: [StageField; 4] = [
    StageField::Status,
    StageField::ReadyForNextStage,
    StageField::From,
    StageField::To,
];

const MAX_ARTIFACTS: usize = 500;
const MAX_SHOWN_PATH_CHARS: usize = 200;

/// Returns what is wrong with `block`. An artifact's path may be relative to any of `folders`.
pub fn find_problems(block: &StageBlock, folders: &[&Path]) -> Vec<String> {
    let mut problems = Vec::new();
    check_fields(block, &mut problems);
    check_status(block, &mut problems);
    check_sections(block, &mut problems);
    check_artifacts(block, folders, &mut problems);
    problems
}

fn check_fields(block: &StageBlock, problems: &mut Vec<String>) {
    for field in REQUIRED_FIELDS {
        if block.field(field).is_empty() {
            problems.push(format!("it has no {}", field.label()));
        }
    }
    for name in &block.conflicting_fields {
        problems.push(format!("it gives {name} twice"));
    }
}

fn check_status(block: &StageBlock, problems: &mut Vec<String>) {
    let status = block.status();
    if !matches!(status.as_str(), "" | READY | BLOCKED | NEEDS_REVISION) {
        problems.push("its Status is not one of READY, BLOCKED and NEEDS_REVISION".into());
    }

    let ready = slug(block.field(StageField::ReadyForNextStage));
    if !matches!(ready.as_str(), "" | "yes" | "no") {
        problems.push("Ready for next stage is neither yes nor no".into());
    }

    if let (READY, "no") | (BLOCKED | NEEDS_REVISION, "yes") = (status.as_str(), ready.as_str()) {
        problems.push("its Status and Ready for next stage disagree".into());
    }
}

fn check_sections(block: &StageBlock, problems: &mut Vec<String>) {
    if block.section_text(StageSection::Summary).is_empty() {
        problems.push("it has no Summary".into());
    }

    let has_blocker = !block.section_text(StageSection::Blockers).is_empty();
    if block.status() == BLOCKED && !has_blocker {
        problems.push("it is BLOCKED, and lists no blocker".into());
    }
    if block.is_ready() && has_blocker {
        problems.push("it is READY, and lists a blocker".into());
    }
}

fn check_artifacts(block: &StageBlock, folders: &[&Path], problems: &mut Vec<String>) {
    let lines = block.section_lines(StageSection::Artifacts);
    if lines.len() > MAX_ARTIFACTS {
        problems.push(format!(
            "it lists more than {MAX_ARTIFACTS} artifacts; name their folders"
        ));
    }

    let mut missing = Vec::new();
    for line in lines.iter().take(MAX_ARTIFACTS) {
        // A path with a space in it may not be quoted, so the whole item is tried first.
        if exists(line.trim_start_matches(['-', '*', '+', ' ']), folders) {
            continue;
        }
        if let Some(path) = artifacts::find_path(line)
            && !exists(path, folders)
        {
            missing.push(text::shorten(path, MAX_SHOWN_PATH_CHARS));
        }
    }

    if !missing.is_empty() {
        let missing = text::join_with_and(&missing);
        problems.push(format!("it lists artifacts that do not exist: {missing}"));
    }
}

fn exists(path: &str, folders: &[&Path]) -> bool {
    folders
        .iter()
        .any(|folder| folder.join(path).symlink_metadata().is_ok())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn report(status: &str, ready: &str, sections: &str) -> String {
        format!(
            "## Stage Complete\n**Status**: {status}\n**Ready for next stage**: {ready}\n\
             **From**: coder\n**To**: person\n### Summary\nIt is sound.\n{sections}"
        )
    }

    /// Returns the problems of `report` in a folder that has a few files.
    fn problems(report: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        for name in ["a.txt", "b.txt", "v1.x notes.md"] {
            fs::write(folder.path().join(name), "").unwrap();
        }

        let report = report.replace("$ROOT", folder.path().to_str().unwrap());
        find_problems(&StageBlock::find(&report).unwrap(), &[folder.path()]).join("; ")
    }

    #[test]
    fn the_status_must_be_known_single_and_consistent() {
        for (status, ready, problem) in [
            ("READY | BLOCKED", "yes", "Status is not one of"),
            ("READY", "no", "disagree"),
            ("NEEDS_REVISION", "yes", "disagree"),
            ("READY", "perhaps", "neither yes nor no"),
            ("READY\n**Status**: BLOCKED", "yes", "gives status twice"),
            ("BLOCKED", "no", "lists no blocker"),
        ] {
            let found = problems(&report(status, ready, ""));
            assert!(found.contains(problem), "{status}: {found}");
        }
    }

    #[test]
    fn each_missing_part_is_named() {
        assert_eq!(
            problems("## Stage Complete\n**Status**: READY\n"),
            "it has no Ready for next stage; it has no From; it has no To; it has no Summary"
        );
    }

    #[test]
    fn a_ready_block_may_list_no_blocker() {
        for blockers in [
            "### Blockers\n- Nothing validates the token",
            "### Blockers\n- No files are closed",
            "### Blockers\n- None, except the injection",
            "### Blockers: injection",
            "### Critical blockers\n#### 1. Injection",
            "**Blockers**:\n- injection",
        ] {
            let found = problems(&report(READY, "yes", blockers));
            assert_eq!(found, "it is READY, and lists a blocker", "{blockers}");
        }
    }

    #[test]
    fn an_artifact_must_exist() {
        for list in [
            "- a.txt\n- `src/gone.rs`: new",
            "1. Created: src/gone.rs",
            "- `src/gone.rs` removed the old import",
        ] {
            let found = problems(&report(READY, "yes", &format!("### Artifacts\n{list}")));
            assert_eq!(found, "it lists artifacts that do not exist: src/gone.rs");
        }
    }

    #[test]
    fn too_many_artifacts_are_refused() {
        let list = format!("### Artifacts\n{}", "- a.txt\n".repeat(MAX_ARTIFACTS + 1));
        assert!(problems(&report(READY, "yes", &list)).contains("more than 500"));
    }

    #[test]
    fn a_freely_written_block_is_valid() {
        let sections = "### Artifacts Produced\n- $ROOT/a.txt:3 (edited)\n- [b](b.txt)\n\
                        - v1.x notes.md\n- Notes in this message\n- old.txt (deleted)\n\
                        - a.txt: adds the /health route\n- 12/12 tests pass\n\
                        ### Blockers (if any)\n- None.\nThere are no blocking issues\n\
                        - N/A - it only reads\n### Non-blockers\n- A name";

        assert_eq!(problems(&report(READY, "yes", sections)), "");
    }
}
