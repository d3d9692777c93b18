//! Finds the files at which Cargo starts to compile a package.

use anyhow::Result;
use toml_edit::{Document, Item};

use crate::analysis::file_set::{FileId, FileSet};
use crate::analysis::link::{Link, LinkKind};
use crate::fs::path::RepoPath;

/// Each kind of target has a table in the manifest, a key that stops its discovery, and a folder.
const TARGET_KINDS: [(&str, &str, &str); 4] = [
    ("bin", "autobins", "src/bin"),
    ("example", "autoexamples", "examples"),
    ("test", "autotests", "tests"),
    ("bench", "autobenches", "benches"),
];

/// Returns the links from a `Cargo.toml` to its targets, both declared and automatic.
pub fn find(files: &FileSet<'_>, manifest: FileId) -> Result<Vec<Link>> {
    let text = files.text(manifest)?.unwrap_or_default();

    // A manifest that cannot be read, such as a template's, is taken to have the usual targets.
    let document = Document::parse(&*text).ok();
    let setting = |table: &str, key: &str| document.as_ref()?.get(table)?.get(key);
    let is_on = |key: &str| setting("package", key).and_then(Item::as_bool) != Some(false);
    if document
        .as_ref()
        .is_some_and(|document| !document.contains_key("package"))
    {
        return Ok(Vec::new());
    }

    let mut targets = Targets {
        files,
        manifest,
        folder: files.path(manifest).parent(),
        links: Vec::new(),
    };
    if !targets.add_declared(setting("lib", "path")) {
        targets.add("src/lib.rs", None);
    }
    if !targets.add_declared(setting("package", "build")) && is_on("build") {
        targets.add("build.rs", None);
    }
    if is_on("autobins") {
        targets.add("src/main.rs", None);
    }

    for (table, switch, folder) in TARGET_KINDS {
        let declared = document.as_ref().and_then(|document| document.get(table));
        for target in (0..).map_while(|index| declared?.get(index)) {
            if !targets.add_declared(target.get("path"))
                && let Some(name) = target.get("name").and_then(Item::as_str)
            {
                targets.add(&format!("{folder}/{name}.rs"), None);
                targets.add(&format!("{folder}/{name}/main.rs"), None);
                if table == "bin" {
                    targets.add("src/main.rs", None);
                }
            }
        }
        if is_on(switch) {
            targets.discover(folder);
        }
    }
    Ok(targets.links)
}

/// `Targets` collects the targets of one package.
struct Targets<'a, 'r> {
    files: &'a FileSet<'r>,
    manifest: FileId,
    folder: RepoPath,
    links: Vec<Link>,
}

impl Targets<'_, '_> {
    /// Adds the file that a `setting` names, and returns whether it is a path at all.
    fn add_declared(&mut self, setting: Option<&Item>) -> bool {
        let Some(path) = setting.and_then(Item::as_str) else {
            return false;
        };
        let span = setting.and_then(Item::span);
        self.add(path, span.map(|span| span.start + 1));
        true
    }

    /// Adds each Rust file in `folder`, and the `main.rs` of each folder in it.
    fn discover(&mut self, folder: &str) {
        let folder = self.folder.join(folder.as_bytes());
        for id in self.files.below(&folder) {
            let path = self.files.path(id);
            let is_file_target = path.parent() == folder && path.bytes().ends_with(b".rs");
            if is_file_target || (path.parent().parent() == folder && path.ends_with("main.rs")) {
                self.link(id, None);
            }
        }
    }

    fn add(&mut self, path: &str, offset: Option<usize>) {
        if let Some(id) = self.files.find_in(&self.folder, path) {
            self.link(id, offset);
        }
    }

    fn link(&mut self, to: FileId, offset: Option<usize>) {
        self.links.push(Link {
            from: self.manifest,
            to,
            kind: LinkKind::Entry,
            offset,
        });
    }
}
