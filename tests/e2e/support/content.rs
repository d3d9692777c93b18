//! This module holds the contents of files that many tests write.

use super::repo::Repo;

/// This policy asks for conventional commits, and for nothing else.
pub const CONVENTIONAL: &str = "[commit]\nformats = [\"conventional\"]\n";

/// Encodes `text` as UTF-16. `to_bytes` chooses the byte order.
pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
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

/// Returns a Markdown file with frontmatter, such as a rule or a skill.
pub fn rule(frontmatter: &str, body: &str) -> String {
    format!("---\n{frontmatter}\n---\n{body}\n")
}

impl Repo {
    /// Writes a valid skill in `folder`, named after that folder.
    pub fn skill(&self, folder: &str) {
        let name = folder.rsplit('/').next().unwrap();
        let frontmatter = format!("name: {name}\ndescription: Does {name}.");
        let body = format!("How to {name}.");
        self.write(&format!("{folder}/SKILL.md"), rule(&frontmatter, &body));
    }
}
