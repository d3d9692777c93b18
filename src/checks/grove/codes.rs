//! Declares the codes of the `grove` check, and how its findings are identified.

use crate::finding::{Code, Finding, codes};
use crate::fs::path::RepoPath;

codes! {
    check = "grove";

    /// Nothing refers to a new file.
    UNCONNECTED = Code::warning("grove/unconnected");

    /// Something still refers to a removed file.
    GAP = Code::warning("grove/gap");

    /// The change left a file that nothing refers to.
    ORPHAN = Code::warning("grove/orphan");

    /// New code nearly repeats code that was already there.
    COPY = Code::warning("grove/copy");

    /// A page that nearly always changes with these files did not.
    DOCS = Code::warning("grove/docs");

    /// Any other file that nearly always changes with these did not.
    COMPANION = Code::warning("grove/companion");

    /// The forestry records are unreadable, or disagree with each other or with the tree.
    RECORDS = Code::warning("grove/records");

    /// The work went beyond its prescription.
    PRESCRIPTION = Code::warning("grove/prescription");
}

/// Makes a finding at `path`. Its message feeds the fingerprint, so rewording one changes that.
pub(super) fn finding(code: Code, path: &RepoPath, message: String, help: &str) -> Finding {
    // The numbers in a message change with the history, and the finding stays the same one.
    let without_numbers = message.replace(|c: char| c.is_ascii_digit(), "");
    let identity = format!("{path}\0{without_numbers}");
    Finding::new(code, identity.as_bytes(), message, help.into()).at(path, None)
}
