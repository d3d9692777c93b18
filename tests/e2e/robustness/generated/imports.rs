//! `deadwood` follows a reference to a file in each way that a language can write it.

use std::collections::BTreeSet;

use super::generator::Generator;
use super::results::{assert_same_set, strings_at};
use crate::support::Repo;

/// A `Language` says how one file refers to others. `@` stands for the name of such a module.
#[derive(Debug)]
struct Language {
    entry_point: &'static str,
    module_path: &'static str,
    imports: &'static [&'static str],
}

const LANGUAGES: [Language; 5] = [
    Language {
        entry_point: "main.py",
        module_path: "kit/@.py",
        imports: &[
            "import kit.@",
            "import os, kit.@ as k",
            "from kit import (\n  a,  # b)\n  @,\n)",
            "from kit import a, \\\n  @",
            "from .kit.@ import *",
        ],
    },
    Language {
        entry_point: "src/main.rs",
        module_path: "src/@.rs",
        imports: &[
            "mod @;",
            "pub(crate) mod @; // why",
            "#[cfg(unix)] mod r#@;",
        ],
    },
    Language {
        entry_point: "index.js",
        module_path: "lib/@.ts",
        imports: &[
            "import a from './lib/@';",
            "require(\"./lib/@.js\")",
            "await import(`./lib/@`)",
        ],
    },
    Language {
        entry_point: "Rakefile.rb",
        module_path: "lib/@.rb",
        imports: &["require_relative 'lib/@'", "require \"@\""],
    },
    Language {
        entry_point: "Makefile",
        module_path: "tools/@.py",
        imports: &[
            "\tpython tools/@.py",
            "\tpython -m tools.@ --x",
            "A = $(ROOT)/tools/@.py",
        ],
    },
];

impl Language {
    /// Returns the path of `module`.
    fn path_of(&self, module: &str) -> String {
        self.module_path.replace('@', module)
    }

    /// Writes the entry point so that it imports each of `modules`, in any of the ways.
    fn write_entry_point(&self, repo: &Repo, random: &mut Generator, modules: &[String]) {
        let mut text = String::new();
        for module in modules {
            text += &random.pick(self.imports).replace('@', module);
            text += "\n";
        }
        repo.write(self.entry_point, random.encode(&text));
    }
}

/// Returns the modules of the language at `index`. No other language has their names.
fn modules_of(index: usize) -> Vec<String> {
    (0..20)
        .map(|number| format!("part{index}x{number}"))
        .collect()
}

#[test]
fn a_file_is_orphaned_exactly_when_its_reference_goes() {
    let repo = Repo::new();
    let mut random = Generator::new();

    for (index, language) in LANGUAGES.iter().enumerate() {
        let modules = modules_of(index);
        for module in &modules {
            repo.write(&language.path_of(module), format!("{module}\n"));
        }
        language.write_entry_point(&repo, &mut random, &modules);
    }
    repo.settle();

    let mut orphans = BTreeSet::new();
    for (index, language) in LANGUAGES.iter().enumerate() {
        let mut kept = Vec::new();
        for module in modules_of(index) {
            if random.one_in(2) {
                kept.push(module);
            } else {
                orphans.insert(language.path_of(&module));
            }
        }
        language.write_entry_point(&repo, &mut random, &kept);
    }
    repo.commit_all("refactor: less");

    let report = repo
        .sh("steward deadwood HEAD~1..HEAD --format json")
        .exits(0)
        .json();
    assert_same_set(&strings_at(&report["components"], "path"), &orphans);
}
