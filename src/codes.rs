//! The names of checks and codes, and the pages that explain them.

use crate::finding::check_of;
use crate::secrets;
use crate::text;

/// A page opens with what its check does, then has one `## CODE` section for each code.
const PAGES: [(&str, &str); 13] = [
    ("secrets", include_str!("../docs/checks/secrets.md")),
    ("files", include_str!("../docs/checks/files.md")),
    ("debug", include_str!("../docs/checks/debug.md")),
    ("policy", include_str!("../docs/checks/policy.md")),
    ("rules", include_str!("../docs/checks/rules.md")),
    ("skills", include_str!("../docs/checks/skills.md")),
    ("drift", include_str!("../docs/checks/drift.md")),
    ("links", include_str!("../docs/checks/links.md")),
    ("commit", include_str!("../docs/checks/commit.md")),
    ("branch", include_str!("../docs/checks/branch.md")),
    ("deadwood", include_str!("../docs/checks/deadwood.md")),
    ("grove", include_str!("../docs/checks/grove.md")),
    ("build", include_str!("../docs/checks/build.md")),
];

pub fn checks() -> impl Iterator<Item = &'static str> {
    PAGES.iter().map(|(check, _)| *check)
}

fn sections(page: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    page.split("\n## ")
        .skip(1)
        .filter_map(|section| section.split_once('\n'))
        .map(|(code, text)| (code.trim(), text))
}

/// Every built-in code.
pub fn all() -> Vec<String> {
    let explained = PAGES
        .iter()
        .flat_map(|(_, page)| sections(page))
        .map(|(code, _)| code.to_owned());
    let mut codes: Vec<_> = explained
        .chain(secrets::kinds().map(|kind| format!("secrets/{kind}")))
        .collect();
    codes.sort();
    codes.dedup();
    codes
}

/// Accepts a check or a code. `custom` are the kinds of secret that the repository adds.
pub fn validate(name: &str, custom: &[&str]) -> Result<(), String> {
    let is_custom = name
        .strip_prefix("secrets/")
        .is_some_and(|kind| custom.contains(&kind));
    if is_custom || checks().any(|check| check == name) || all().iter().any(|code| code == name) {
        return Ok(());
    }
    let nearest = text::nearest(name, checks().map(str::to_owned).chain(all())).unwrap_or_default();
    Err(format!(
        "`{name}` is not a check or a code; did you mean `{nearest}`? `steward explain` lists them"
    ))
}

/// A check's whole page, or a code's section under the opening of its page.
pub fn explanation(name: &str) -> Option<String> {
    let (check, page) = PAGES.iter().find(|(check, _)| *check == check_of(name))?;
    if name == *check {
        return Some((*page).to_owned());
    }
    let opening = page.split("\n## ").next().unwrap_or_default();
    Some(match sections(page).find(|(code, _)| *code == name) {
        Some((code, section)) => format!("{opening}\n## {code}\n{section}"),
        None => format!(
            "{opening}\n## {name}\n\nA credential in the format of this vendor or pattern.\n"
        ),
    })
}
