//! This module prints tables in Markdown, a row at a time, so that a long run shows its progress.

use std::path::Path;

/// Prints the title of a table, and its row of headings.
pub fn print_heading(title: &str, columns: &[&str]) {
    println!("\n{title}\n");
    println!("| {} |", columns.join(" | "));
    println!("|{}", "---|".repeat(columns.len()));
}

/// Prints one row.
pub fn print_row(cells: &[String]) {
    println!("| {} |", cells.join(" | "));
}

/// Returns the name under which a table lists `repository`.
pub fn name_of(repository: &Path) -> String {
    let name = repository.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}
