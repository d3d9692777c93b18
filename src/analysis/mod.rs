//! This module reads what a repository's own files say: Markdown, frontmatter, rules, skills and
//! references.
//!
//! Each file is parsed once in a run, and the checks share the result through an [`Analysis`].

pub mod absence;
mod cache;
pub mod conventions;
pub mod dated;
pub mod disk;
pub mod drawings;
pub mod file_kind;
pub mod file_role;
pub mod file_set;
pub mod formatting;
pub mod frameworks;
pub mod frontmatter;
pub mod generated;
pub mod history;
pub mod hooks;
pub mod host_use;
mod html;
pub mod import_syntax;
pub mod imports;
pub mod instructions;
pub mod inventory;
pub mod language;
pub mod limits;
pub mod link;
pub mod markdown;
mod memo;
pub mod near_duplicates;
pub mod parser_stack;
pub mod record_files;
pub mod references;
pub mod releases;
pub mod removal_history;
pub mod rules;
pub mod site;
pub mod spelled_numbers;
pub mod staleness;
pub mod task_files;
#[cfg(test)]
pub mod test_files;
pub mod timeline;
pub mod tip;
pub mod tree;
pub mod triggers;
pub mod usage;
pub mod versions;
mod weight;
mod word_lists;

pub use cache::Analysis;
pub use memo::Memo;
