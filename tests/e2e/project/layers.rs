//! These tests hold the source to `docs/architecture.md`, and to the conventions in `.claude/rules`.

use std::collections::BTreeSet;
use std::fs;

use super::imports::{self, Import};
use crate::support::{Repo, project_file, project_path, quoted};

#[test]
fn imports_point_down_the_documented_list() {
    let manual = project_file("docs/architecture.md");
    let layers: Vec<&str> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `src/")?.split(['/', '.']).next())
        .collect();
    let depth = |module: &str| {
        let position = layers.iter().position(|layer| *layer == module);
        position.unwrap_or_else(|| panic!("docs/architecture.md does not list {module}"))
    };

    let imports = imports::all();
    assert!(imports.len() > 1000, "the imports were not found");
    for Import { from, to } in imports {
        assert!(
            depth(&to[0]) >= depth(&from[0]),
            "{} imports {}, which is above it",
            from.join("::"),
            to.join("::")
        );
    }
}

#[test]
fn no_folder_has_a_circle_of_imports() {
    let edges = imports::all().iter().map(between_siblings).collect();

    assert_eq!(edges_in_circles(edges), BTreeSet::new());
}

#[test]
fn a_circle_is_told_from_a_chain() {
    let edge = |from: &str, to: &str| (from.to_owned(), to.to_owned());
    let circle = BTreeSet::from([edge("b", "c"), edge("c", "b")]);

    let mut edges = circle.clone();
    edges.extend([edge("a", "b"), edge("c", "d"), edge("d", "e")]);

    assert_eq!(edges_in_circles(edges), circle);
}

/// Returns the two ends of an import as entries of the deepest folder that holds them both.
fn between_siblings(Import { from, to }: &Import) -> (String, String) {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let entry = |module: &[String]| {
        let name = module.get(shared).map_or("mod", String::as_str);
        format!("{}/{name}", module[..shared].join("/"))
    };
    (entry(from), entry(to))
}

/// Drops the edges that nothing leads to or that lead nowhere, until only circles are left.
fn edges_in_circles(mut edges: BTreeSet<(String, String)>) -> BTreeSet<(String, String)> {
    loop {
        let (starts, ends): (BTreeSet<String>, BTreeSet<String>) = edges.iter().cloned().unzip();

        let count = edges.len();
        edges.retain(|(from, to)| ends.contains(from) && starts.contains(to));
        if edges.len() == count {
            return edges;
        }
    }
}

#[test]
fn only_the_hosts_module_names_a_host() {
    // A host's variant, folder and files all have its name, in some letter case.
    let mut spellings = Vec::new();
    for entry in fs::read_dir(project_path("templates/hosts")).unwrap() {
        let template = entry.unwrap().path();
        let name = template.file_stem().unwrap().to_str().unwrap();
        spellings.extend([
            format!("host::{name}"),
            format!("\".{name}"),
            format!("\"{name}.md"),
        ]);
    }

    let mut mentions = Vec::new();
    for (module, source) in imports::sources() {
        let code = source.split("#[cfg(test)]\nmod tests").next().unwrap();
        for line in code.to_lowercase().lines().map(str::trim) {
            let names_a_host = spellings.iter().any(|spelling| line.contains(spelling));
            if names_a_host && module[0] != "hosts" && !line.starts_with("//") {
                mentions.push(format!("{}: {line}", module.join("::")));
            }
        }
    }
    assert!(mentions.is_empty(), "{mentions:#?}");
}

#[test]
fn the_project_keeps_its_own_rules() {
    let repo = Repo::empty();
    for part in [".claude/rules", "src", "tests", "rules", "docs"] {
        let original = quoted(project_path(part));
        repo.run(&format!("mkdir -p {part} && cp -R {original}/. {part}"));
    }
    repo.write("src/checks/stray.rs", "use gix::Repository;\n");

    // The stray file proves that the rules are in force, and it is all that they find.
    repo.check("--only rules")
        .exits(1)
        .finds(&["error rules/forbidden src/checks/stray.rs:1"]);
}
