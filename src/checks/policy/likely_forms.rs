//! This module lists what a glob or a branch name that matches nothing may have been meant as.
//!
//! These are only candidates. One is suggested if the repository has something that it matches.

use crate::fs::path::RepoPath;
use crate::git::{BRANCHES, TRACKING_REFS};

/// Projects give one branch either name of each pair.
const BRANCH_SYNONYMS: [[&str; 2]; 2] = [["main", "master"], ["dev", "develop"]];

/// A shorter name is never taken for a misspelling of another.
const MIN_RESPELLED_LENGTH: usize = 4;

/// Returns `glob` as it must be written, if its form alone keeps it from matching any path.
pub fn corrected(glob: &str) -> Option<String> {
    // A backslash before a special character is an escape, and before any other it is Windows' slash.
    let mut parts = glob.trim().split('\\');
    let mut fixed = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_escape = part.starts_with(['[', ']', '{', '}', '?']);
        fixed += if is_escape { "\\" } else { "/" };
        fixed += part;
    }

    while fixed.contains("//") {
        fixed = fixed.replace("//", "/");
    }
    let fixed = match fixed.trim_start_matches("../") {
        "" | "." | "./" | "/" => "**",
        rest => rest,
    };
    (fixed != glob).then(|| fixed.to_owned())
}

/// Returns the other globs that `glob` may stand for, the likeliest first. Its build runs in `folder`.
pub fn of_glob(glob: &str, folder: &RepoPath) -> Vec<String> {
    let glob = corrected(glob).unwrap_or_else(|| glob.to_owned());
    let bare = glob.trim_start_matches("./").trim_start_matches('/');

    let mut forms = vec![glob.clone()];
    // `**.py` and `.py` both mean `*.py` in any folder.
    let any_folder = match bare.strip_prefix("**").unwrap_or(bare) {
        ending if ending.starts_with('.') && !ending.contains('/') => {
            vec![format!("**/{ending}"), format!("**/*{ending}")]
        }
        _ if bare.starts_with("**/") => Vec::new(),
        _ => vec![format!("**/{bare}")],
    };
    if !folder.is_root() {
        let folder = globset::escape(&folder.text());
        forms.push(format!("{folder}/{bare}"));
        forms.extend(any_folder.iter().map(|form| format!("{folder}/{form}")));
    }
    forms.extend(any_folder);

    // One star stops at a slash, so `src/*` and `src/*.py` miss every subfolder.
    if let Some((start, name)) = bare.rsplit_once('/')
        && name.starts_with('*')
        && !start.ends_with("**")
    {
        let name = name.trim_start_matches('*');
        forms.push(if name.is_empty() {
            format!("{start}/**")
        } else {
            format!("{start}/**/*{name}")
        });
    }
    forms.push(bare.to_lowercase());
    forms
}

/// Returns `glob` with each plain name in the letter case that `path` has at the same place.
pub fn in_case_of(glob: &str, path: &RepoPath) -> String {
    let path = path.text();
    let mut names = path.split('/');

    let recased = glob.split('/').map(|written| {
        names
            .next()
            .filter(|name| name.eq_ignore_ascii_case(written))
            .unwrap_or(written)
    });
    recased.collect::<Vec<_>>().join("/")
}

/// Returns `written` with its first name replaced by that of `existing`, if the two differ by a slip.
pub fn respelled(written: &str, existing: &str) -> Option<String> {
    let typed = written.split('/').next()?;
    let meant = existing.split('/').next()?;

    // Short names and numbered ones, such as `v1` and `v2`, differ by one character on purpose.
    let is_distinctive = typed.len() >= MIN_RESPELLED_LENGTH
        && !typed.contains(|c: char| c.is_ascii_digit() || c == '*');
    let is_slip = is_distinctive && strsim::damerau_levenshtein(typed, meant) == 1;
    is_slip.then(|| written.replacen(typed, meant, 1))
}

/// Returns the longest run of plain characters in `glob`, in lower case.
///
/// Any path that one of its forms matches has that run, which is much quicker to look for.
pub fn telltale(glob: &str) -> String {
    let outside_brackets = glob.split(['[', '{']).next().unwrap_or_default();
    let runs = outside_brackets
        .trim()
        .split(['*', '?', '/', '\\'])
        .filter(|run| *run != "..");
    runs.max_by_key(|run| run.len())
        .unwrap_or_default()
        .to_lowercase()
}

/// Returns the other names that the branch glob `written` may stand for.
pub fn of_branch(written: &str) -> Vec<String> {
    let mut name = written.trim();
    for prefix in [BRANCHES, TRACKING_REFS, "origin/"] {
        name = name.strip_prefix(prefix).unwrap_or(name);
    }

    let mut forms = vec![name.to_owned(), name.to_lowercase()];
    if let Some(start) = name.strip_suffix('*').filter(|start| !start.ends_with('*')) {
        forms.push(format!("{}/**", start.trim_end_matches('/')));
    }
    forms.retain(|form| form != written);
    forms
}

/// Returns the name that other projects give to the branch `written`.
pub fn synonym_of_branch(written: &str) -> Option<&'static str> {
    let pair = BRANCH_SYNONYMS
        .iter()
        .find(|pair| pair.contains(&written))?;
    pair.iter().copied().find(|name| *name != written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_that_no_path_has_is_corrected() {
        for (glob, expected) in [
            (r"docs\plans\**", Some("docs/plans/**")),
            (" src// ", Some("src/")),
            ("../shared/**", Some("shared/**")),
            (".", Some("**")),
            (r"pages/\[id\].js", None),
            ("/docs/", None),
        ] {
            assert_eq!(corrected(glob).as_deref(), expected, "{glob}");
        }
    }

    #[test]
    fn the_usual_slips_are_among_the_forms() {
        for (glob, folder, meant) in [
            ("src/**", "server", "server/src/**"),
            ("*.py", "", "**/*.py"),
            ("**.py", "", "**/*.py"),
            (".py", "app", "app/**/*.py"),
            (".env", "", "**/.env"),
            ("src/*", "", "src/**"),
            ("src/*.rs", "", "src/**/*.rs"),
            ("**/*.PY", "", "**/*.py"),
        ] {
            let forms = of_glob(glob, &RepoPath::new(folder));

            assert!(forms.iter().any(|form| form == meant), "{glob}: {forms:?}");
            assert!(meant.contains(&telltale(glob)), "{glob}");
        }
        assert_eq!(
            in_case_of("docs/*.md", &RepoPath::new("Docs/a.md")),
            "Docs/*.md"
        );
    }

    #[test]
    fn a_branch_loses_its_prefix() {
        assert_eq!(of_branch("refs/remotes/origin/main")[0], "main");
        assert_eq!(of_branch("release*"), ["release/**"]);
        assert!(of_branch("main").is_empty());
        assert_eq!(synonym_of_branch("main"), Some("master"));
    }
}
