//! Works out which of steward's modules import which, by parsing the source.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};
use walkdir::WalkDir;

use crate::support::{project_path, slashed};

/// An `ItemPath` names a module or an item from the crate's root, such as `["git", "Repo"]`.
pub type ItemPath = Vec<String>;

/// An `Import` is one module's use of something that another module defines.
#[derive(Debug)]
pub struct Import {
    pub from: ItemPath,
    pub to: ItemPath,
}

/// Returns the source of each module but the root.
pub fn sources() -> BTreeMap<ItemPath, String> {
    let root = project_path("src");

    let mut sources = BTreeMap::new();
    for entry in WalkDir::new(&root) {
        let file = entry.unwrap().into_path();
        let relative = slashed(file.strip_prefix(&root).unwrap());
        let Some(name) = relative.strip_suffix(".rs") else {
            continue;
        };

        if name != "lib" && name != "main" {
            let module = name.trim_end_matches("/mod").split('/').map(str::to_owned);
            sources.insert(module.collect(), fs::read_to_string(&file).unwrap());
        }
    }
    sources
}

/// Returns every import outside unit tests. An import through a re-export leads to the definition.
pub fn all() -> &'static [Import] {
    static ALL: LazyLock<Vec<Import>> = LazyLock::new(read_all);
    &ALL
}

fn read_all() -> Vec<Import> {
    let mut modules = BTreeMap::new();
    for (path, source) in sources() {
        if path.last().is_some_and(|name| name == "tests") {
            continue;
        }

        let mut mentions = Mentions::default();
        mentions.visit_file(&syn::parse_file(&source).unwrap());
        modules.insert(path, mentions);
    }

    let mut imports = Vec::new();
    for (from, mentions) in &modules {
        for written in &mentions.paths {
            if let Some(to) = defining_module(&modules, from, written)
                && to != *from
            {
                let from = from.clone();
                imports.push(Import { from, to });
            }
        }
    }
    imports
}

/// Returns the module that defines what `written` names in `module`, or `None` if it is not ours.
fn defining_module(
    modules: &BTreeMap<ItemPath, Mentions>,
    module: &ItemPath,
    written: &[String],
) -> Option<ItemPath> {
    let mut current = module.clone();
    for (index, segment) in written.iter().enumerate() {
        let child = [current.as_slice(), std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => current.clear(),
            "super" => drop(current.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => current = child,
            // This is another crate, or a name that a `use` has brought in.
            _ if index == 0 => return None,
            name => {
                if let Some(target) = modules.get(&current)?.reexports.get(name) {
                    return defining_module(modules, &current, target);
                }
                break;
            }
        }
    }
    Some(current)
}

/// `Mentions` are the paths that one file writes.
#[derive(Debug, Default)]
struct Mentions {
    paths: Vec<Vec<String>>,
    /// These are the paths of its `pub use` items, by their last segment.
    reexports: BTreeMap<String, Vec<String>>,
}

impl Visit<'_> for Mentions {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        if module.ident != "tests" {
            visit::visit_item_mod(self, module);
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        for path in flatten(&item.tree) {
            if matches!(item.vis, Visibility::Inherited) {
                self.paths.push(path);
            } else if path.len() > 1 {
                self.reexports.insert(path.last().unwrap().clone(), path);
            }
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A single name is a variable, or something that a `use` accounts for.
        if path.segments.len() > 1 {
            let segments = path.segments.iter().map(|one| one.ident.to_string());
            self.paths.push(segments.collect());
        }
        visit::visit_path(self, path);
    }
}

/// Turns `a::{b, c::d}` into `a::b` and `a::c::d`.
fn flatten(tree: &UseTree) -> Vec<Vec<String>> {
    match tree {
        UseTree::Name(name) => vec![vec![name.ident.to_string()]],
        UseTree::Rename(rename) => vec![vec![rename.ident.to_string()]],
        UseTree::Glob(_) => vec![Vec::new()],
        UseTree::Group(group) => group.items.iter().flat_map(flatten).collect(),
        UseTree::Path(parent) => {
            let mut paths = flatten(&parent.tree);
            for path in &mut paths {
                path.insert(0, parent.ident.to_string());
            }
            paths
        }
    }
}
