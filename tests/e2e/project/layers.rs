//! The shape that `docs/architecture.md` describes, and the conventions in `.claude/rules`.

use std::path::Path;

use crate::support::{Repo, project_file};

fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root)
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file());
    let named = files.map(|path| {
        (
            path.strip_prefix(&root)
                .unwrap()
                .to_str()
                .unwrap()
                .to_owned(),
            std::fs::read_to_string(&path).unwrap(),
        )
    });
    named
        .filter(|(name, _)| name != "lib.rs" && name != "main.rs")
        .collect()
}

#[test]
fn imports_point_down_the_documented_list() {
    let manual = project_file("docs/architecture.md");
    let layers: Vec<_> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `src/")?.split(['/', '.']).next())
        .collect();
    let import = regex::Regex::new(r"crate::(?:\{([^}]*)\}|(\w+))").unwrap();
    for (name, source) in sources() {
        let depth = |module: &str| {
            layers
                .iter()
                .position(|layer| *layer == module)
                .unwrap_or_else(|| panic!("{name}: {module} is not in the list"))
        };
        let own = depth(name.split(['/', '.']).next().unwrap());
        for found in import.captures_iter(&source) {
            for module in found
                .get(1)
                .or(found.get(2))
                .unwrap()
                .as_str()
                .split(',')
                .map(str::trim)
            {
                assert!(
                    depth(module) >= own,
                    "{name} imports {module}, which is above it"
                );
            }
        }
    }
}

#[test]
fn the_project_keeps_its_own_rules() {
    let repo = Repo::empty();
    let parts = [".claude/rules", "src", "tests", "rules", "docs"];
    for part in parts {
        repo.run(&format!(
            "mkdir -p {part} && cp -R '{}/{part}/.' {part}",
            env!("CARGO_MANIFEST_DIR")
        ));
    }
    repo.check("--only rules").exits(0).finds(&[]);
    repo.write("src/checks/stray.rs", "use gix::Repository;\n");
    repo.check("--only rules")
        .exits(1)
        .finds(&["error rules/forbidden src/checks/stray.rs:1"]);
}
