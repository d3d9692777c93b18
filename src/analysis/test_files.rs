//! This module writes small rules and skills for unit tests.

use super::inventory::places::Confidence;
use super::inventory::{Component, InventoryKind};
use super::rules::Rule;
use crate::fs::path::RepoPath;

/// Returns a page with this frontmatter and a body of one line.
pub fn with_frontmatter(frontmatter: &str) -> String {
    format!("---\n{frontmatter}\n---\nBody.\n")
}

/// Returns the rule at `path` that has this frontmatter.
pub fn rule(path: &str, frontmatter: &str) -> Rule {
    rule_with_text(path, &with_frontmatter(frontmatter))
}

/// Returns the rule at `path` whose whole file is `text`.
pub fn rule_with_text(path: &str, text: &str) -> Rule {
    let path = RepoPath::new(path);
    Rule::parse(&path, &path, text.into()).expect("the file is a rule")
}

/// Returns the component at `path` that has this frontmatter.
pub fn component(kind: InventoryKind, path: &str, frontmatter: &str) -> Component {
    let text = with_frontmatter(frontmatter).into();
    Component::read(kind, Confidence::Certain, &RepoPath::new(path), text)
        .expect("the file is a component")
}

/// Returns the skill at `path` that has this frontmatter.
pub fn skill(path: &str, frontmatter: &str) -> Component {
    component(InventoryKind::Skill, path, frontmatter)
}

/// Returns a skill in `skills/NAME` that has this description.
pub fn described_skill(name: &str, description: &str) -> Component {
    let frontmatter = format!("name: {name}\ndescription: >\n  {description}");
    skill(&format!("skills/{name}/SKILL.md"), &frontmatter)
}

/// Returns `text` in each of the ways in which editors and shells save it, with a name for each.
pub fn as_saved(text: &str) -> [(&'static str, Vec<u8>); 5] {
    let with_bom = format!("\u{feff}{text}");
    let windows = with_bom.replace('\n', "\r\n");
    [
        ("bom", with_bom.clone().into_bytes()),
        ("crlf", text.replace('\n', "\r\n").into_bytes()),
        ("utf-16le", utf16(&windows, u16::to_le_bytes)),
        ("utf-16be", utf16(&with_bom, u16::to_be_bytes)),
        ("no final newline", text.trim_end().into()),
    ]
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}
