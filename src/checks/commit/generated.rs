//! This module recognises the subjects and trailers that tools write, whose form nobody chose.

use super::merge_subject::merged_branch;
use super::subject;
use crate::git::Commit;
use crate::text;

/// GitHub adds this trailer for the author of a suggestion, and for each author of a squash.
pub const CO_AUTHOR: &str = "Co-Authored-By";

/// GitHub is the committer of whatever is committed on its site.
const GITHUB_EMAIL: &str = "noreply@github.com";

/// GitHub's buttons write these subjects. Nobody types them, so they count after a rebase too.
const BUTTON_SUBJECTS: [&str; 4] = [
    "Apply suggestions from code review",
    "Apply batched suggestions from code review",
    "Potential fix for pull request finding",
    "Add files via upload",
];

/// A reviewer's login follows one of these.
const SUGGESTION_STARTS: [&str; 2] = ["Apply suggestion from @", "Apply suggestions from @"];

/// What an automatic fix is for follows one of these.
const AUTOFIX_STARTS: [&str; 2] = [
    "Potential fix for code scanning alert no. ",
    "Potential fix for pull request finding '",
];

/// GitHub's editor follows one of these with a path.
const EDITOR_VERBS: [&str; 3] = ["Create", "Update", "Delete"];

/// Release tools write these subjects, which name no version.
const RELEASE_SUBJECTS: [&str; 4] = [
    "Publish",
    "Version Packages",
    "Version packages",
    "chore: Release",
];

/// Release tools start a subject with these, to sign it.
const RELEASE_SIGNATURES: [&str; 5] = [
    "RELEASING: Releasing ",
    "Version Packages (",
    "[maven-release-plugin] ",
    "[Gradle Release Plugin] ",
    "(cargo-release) ",
];

/// Next to a version, one of these words says that the commit makes a release.
const RELEASE_WORDS: [&str; 5] = ["release", "releases", "releasing", "version", "publish"];

/// These words only join the others in the subject of a release.
#[rustfmt::skip]
const JOINING_WORDS: [&str; 14] = [
    "bump", "bumped", "chore", "prepare", "new", "for", "from", "to", "->", "→", "🔖",
    "skip", "ci", "skip-ci",
];

/// Returns whether git, GitHub or a release tool wrote the subject of `commit`.
pub fn has_tools_subject(commit: &Commit) -> bool {
    let written = text::strip_pr_number(commit.subject());
    commit.is_merge()
        || subject::is_revert(written)
        || is_subtree_squash(written)
        || is_release(written)
        || is_worded_by_github(commit)
}

/// Returns whether `commit` was made on GitHub's site, as a squash or an edit is.
pub fn is_made_on_github(commit: &Commit) -> bool {
    commit.committer_email.eq_ignore_ascii_case(GITHUB_EMAIL)
}

/// Returns whether GitHub wrote the whole message of `commit`.
pub fn is_worded_by_github(commit: &Commit) -> bool {
    let subject = commit.subject();
    if is_buttons_subject(subject) {
        return true;
    }
    is_made_on_github(commit) && (is_editors_subject(subject) || is_flattened_merge(subject))
}

/// Returns whether the trailers with `key` in the message of `commit` are GitHub's doing.
pub fn is_githubs_trailer(commit: &Commit, key: &str) -> bool {
    key.eq_ignore_ascii_case(CO_AUTHOR)
        && (is_made_on_github(commit) || is_worded_by_github(commit))
}

fn is_buttons_subject(subject: &str) -> bool {
    let mut logins = SUGGESTION_STARTS
        .iter()
        .filter_map(|start| subject.strip_prefix(start));

    BUTTON_SUBJECTS.contains(&subject)
        || logins.any(|login| !login.contains(' '))
        || AUTOFIX_STARTS
            .iter()
            .any(|start| subject.starts_with(start))
}

/// A squash ends with the number of its pull request, so it never has one of these forms.
fn is_editors_subject(subject: &str) -> bool {
    let words: Vec<&str> = subject.split(' ').collect();
    match words[..] {
        ["Initial", "commit"]
        | ["Update", "issue", "templates"]
        | ["Delete", _, "directory"]
        | ["Rename", _, "to", _]
        | ["Update", "and", "rename", _, "to", _] => true,
        [verb, _path] => EDITOR_VERBS.contains(&verb),
        _ => false,
    }
}

/// GitHub keeps a merge's subject where it makes one commit of it, as for a security advisory's fix.
fn is_flattened_merge(subject: &str) -> bool {
    subject == "Merge commit from fork" || merged_branch(subject).is_some()
}

fn is_subtree_squash(subject: &str) -> bool {
    subject.starts_with("Squashed '")
        && (subject.contains("' content from commit ") || subject.contains("' changes from "))
}

/// Returns whether `subject` announces a version, as `v1.2.3` or `Release shop 1.2: faster carts` do.
pub fn is_release(subject: &str) -> bool {
    let is_signed = RELEASE_SIGNATURES
        .iter()
        .any(|tool| subject.starts_with(tool));
    if is_signed || RELEASE_SUBJECTS.contains(&subject) {
        return true;
    }

    let headline = subject.split_once(": ").map(|(before, _summary)| before);
    names_only_a_release(subject) || headline.is_some_and(is_headline_of_release)
}

/// Any text may follow a headline, so a lone word such as `1.5x` or `docs/1.2` is too little.
fn is_headline_of_release(headline: &str) -> bool {
    let is_explicit = headline.contains(' ') || headline.matches('.').count() >= 2;
    is_explicit && names_only_a_release(headline)
}

fn names_only_a_release(text: &str) -> bool {
    let lowercase = text.to_lowercase();
    let words: Vec<&str> = lowercase
        .split([' ', ':', ',', '(', ')', '[', ']'])
        .filter(|word| !word.is_empty() && !JOINING_WORDS.contains(word))
        .collect();
    if !words.iter().any(|word| is_version(word)) {
        return false;
    }

    // Any other word is the package's name, and then the subject must start by saying "release".
    let is_name = |word: &&&str| !is_version(word) && !RELEASE_WORDS.contains(word);
    match words.iter().filter(is_name).count() {
        0 => true,
        1 => RELEASE_WORDS.contains(&words[0]),
        _ => false,
    }
}

/// Returns whether `word` is a version or a tag, such as `1.2`, `v1.2.3-rc.1` or `shop@1.2.3`.
fn is_version(word: &str) -> bool {
    let after_name = word
        .rsplit_once('@')
        .or_else(|| word.rsplit_once("-v"))
        .or_else(|| word.rsplit_once('/'))
        .map_or(word, |(_name, version)| version);
    let number = after_name.strip_prefix('v').unwrap_or(after_name);

    let Some((major, rest)) = number.split_once('.') else {
        return false;
    };
    major.parse::<u64>().is_ok() && rest.starts_with(|first: char| first.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subjects_of_release_tools_are_releases() {
        for subject in [
            "1.0.1",
            "v2.0.0-beta.3",
            "v1.2.3 [skip ci]",
            "2026.12.1",
            "Release 1.4",
            "2.1.0: faster carts",
            "release: v1.2.3",
            "Release shop-cli 0.3.0",
            "Version 3.1.0rc1",
            "Bump version: 1.0.0 → 1.0.1",
            "bump: version 1.0.0 → 1.1.0",
            "Bump version to 2.2.0",
            "@shop/cart@4.0.0",
            "shop-v0.3.0",
            "(cargo-release) version 0.3.0",
            "[maven-release-plugin] prepare release v1.2",
            "[maven-release-plugin] prepare release shop-1.2",
            "Version Packages",
            "Version Packages (beta)",
            "RELEASING: Releasing 2 package(s)",
        ] {
            assert!(is_release(subject), "{subject}");
        }
    }

    #[test]
    fn a_subject_that_only_mentions_a_version_is_not() {
        for subject in [
            "Bump left-pad to 1.3.0",
            "Fix release 1.2.3",
            "1.2.3 broke the cart",
            "Release the lock",
            "Release",
            "v2",
            "Publish the docs",
            "1.5x: a faster parser",
            "docs/1.2: a new page",
        ] {
            assert!(!is_release(subject), "{subject}");
        }
    }

    #[test]
    fn a_buttons_subject_counts_only_as_it_is_written() {
        for subject in [
            "Apply suggestions from code review",
            "Apply suggestion from @ci",
        ] {
            assert!(is_buttons_subject(subject), "{subject}");
            assert!(!is_buttons_subject(&format!("{subject} and more")));
        }
    }

    #[test]
    fn the_editors_subjects_are_a_verb_and_a_path() {
        for subject in ["Update README.md", "Rename a to b", "Delete docs directory"] {
            assert!(is_editors_subject(subject), "{subject}");
        }
        for subject in ["Update the parser", "Update README.md (#7)", "Fix typo"] {
            assert!(!is_editors_subject(subject), "{subject}");
        }
    }
}
