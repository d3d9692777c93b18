//! Gives each of steward's own parsers generated input whose meaning is known.
//!
//! The input is the same in every run. Set `STEWARD_TEST_SEED` to generate other input.

mod commit_subjects;
mod frontmatter;
mod generator;
mod gitleaks_rules;
mod imports;
mod json_edits;
mod markdown_edits;
mod results;
mod shell_commands;
mod stage_blocks;
