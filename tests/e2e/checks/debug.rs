//! Debugging leftovers.

use toml_edit::DocumentMut;

use crate::support::{Repo, project_file};

#[test]
fn every_pattern_finds_its_examples_and_not_its_look_alikes() {
    let library: DocumentMut = project_file("rules/debug.toml").parse().unwrap();
    let repo = Repo::empty();
    let mut expected = Vec::new();
    for language in library["language"].as_array_of_tables().unwrap() {
        let extension = language["extensions"][0].as_str().unwrap();
        for pattern in language["pattern"].as_array_of_tables().unwrap() {
            let kind = pattern["kind"].as_str().unwrap();
            repo.sh(&format!("steward explain debug/{kind}")).exits(0);
            for list in ["examples", "look-alikes"] {
                for (index, code) in pattern[list].as_array().unwrap().iter().enumerate() {
                    let path = format!("src/{kind}-{list}-{index}.{extension}");
                    repo.write(&path, format!("\r\n{}\r\n", code.as_str().unwrap()));
                    expected.extend(
                        (list == "examples").then(|| format!("warning debug/{kind} {path}:2")),
                    );
                }
            }
        }
    }
    expected.sort();
    assert_eq!(repo.check("").exits(0).places(), expected);
}

#[test]
fn only_added_lines_count() {
    let repo = Repo::new();
    repo.commit("a.js", "one();\nconsole.log(x);\ntwo();\n", "feat: old");
    repo.publish("");
    repo.commit(
        "a.js",
        "zero();\n\none();\n  console.log(x);\ntwo();\n",
        "feat: shift",
    );
    repo.run("git mv a.js b.js && git commit -qm 'chore: move'");
    repo.passes("").lacks("warning");
    repo.commit(
        "b.js",
        "zero();\nconsole.log(x);\n\none();\n  console.log(x);\ntwo();\n",
        "feat: repeat",
    );
    repo.check("").finds(&["warning debug/console b.js:2"]);
    repo.commit("b.js", "zero();\n", "fix: tidy");
    repo.passes("").lacks("warning");
}

#[test]
fn output_that_is_meant_or_not_ours_is_left_alone() {
    let repo = Repo::new();
    repo.write("kept.ts", "console.log(x); // keep\n");
    repo.write(
        "tool.js",
        "#!/usr/bin/env node\nconsole.log(x);\ndebugger;\n",
    );
    for path in [
        "scripts/release.js",
        "vendor/lib.js",
        "app.min.js",
        "notes.md",
    ] {
        repo.write(path, "console.log(x);\n");
    }
    repo.check("").finds(&["warning debug/debugger tool.js:3"]);
}
