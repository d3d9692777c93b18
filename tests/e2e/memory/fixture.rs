//! This module looks into a repository's memory.

use crate::support::Repo;

/// This is the path of the memory's database.
pub const DATABASE: &str = ".git/steward/memory.db";

/// Returns the texts that `steward memory search` finds with `arguments`, best first.
#[track_caller]
pub fn search(repo: &Repo, arguments: &str) -> Vec<String> {
    let command = format!("steward memory search --format json {arguments}");
    let results = repo.sh(&command).exits(0).json();

    let entries = results["entries"].as_array().unwrap();
    entries
        .iter()
        .map(|entry| entry["text"].as_str().unwrap().to_owned())
        .collect()
}

/// Returns the printable bytes of the database and its journal, including any that SQLite has freed.
pub fn text_on_disk(repo: &Repo) -> String {
    repo.run(&format!("cat {DATABASE}* | tr -cd ' -~'"))
}
