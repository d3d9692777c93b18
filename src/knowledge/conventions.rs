//! What a path's names say about the file.

use crate::path::RepoPath;

/// What is in these is about some other, often made-up, project.
const SAMPLE_WORDS: [&str; 22] = [
    "example",
    "examples",
    "sample",
    "samples",
    "template",
    "templates",
    "fixture",
    "fixtures",
    "testdata",
    "test",
    "tests",
    "snapshots",
    "golden",
    "expected",
    "scaffold",
    "boilerplate",
    "starter",
    "demo",
    "demos",
    "vendor",
    "vendored",
    "mocks",
];

/// The words of one name, in lower case: `Test_data-2.md` has `test`, `data`, `2` and `md`.
pub fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether a folder of this name holds samples or another project's files.
pub fn is_sample_name(name: &str) -> bool {
    let words: Vec<_> = words(name).collect();
    let is_sample = |word: &String| SAMPLE_WORDS.contains(&word.as_str());
    matches!(name, "node_modules" | "third_party" | "third-party" | "site-packages")
        || words.first().is_some_and(|first| is_sample(first) && (words.len() == 1 || !first.starts_with("test")))
        || words.last().is_some_and(|last| is_sample(last) && last.ends_with('s') && last != "tests")
}

/// Whether `folder` is, or is below, a folder of samples.
pub fn holds_samples(folder: &RepoPath) -> bool {
    folder.text().split('/').any(is_sample_name)
}
