//! These tests cover the warning that a build had what a fresh clone would lack.

use super::{commit_and_dirty, runs, with_build};
use crate::support::Repo;

const UNCOMMITTED: &str = "warning build/uncommitted";

fn with_packages(script: &str) -> Repo {
    let repo = with_build(script, "");
    repo.write(".gitignore", "node_modules/\n");
    repo.write("node_modules/ms/index.js", "");
    repo.write("app/package.json", "{}");
    repo.commit("package.json", r#"{"version": "1"}"#, "feat: package");
    repo
}

#[test]
fn packages_from_another_manifest_are_named_and_the_pass_is_not_remembered() {
    let repo = with_packages("echo ran >> $HOME/runs");
    repo.write("app/package.json", r#"{"dependencies": {"ms": "2"}}"#);
    for _ in 0..2 {
        repo.passes("--dry-run")
            .says(&format!("{UNCOMMITTED} app/package.json"));
    }
    assert_eq!(runs(&repo).len(), 2);

    commit_and_dirty(&repo);
    repo.write("package.json", r#"{"version": "2"}"#);
    repo.passes("").lacks("warning");
}

#[test]
fn packages_count_when_only_their_folders_contents_are_ignored() {
    let repo = with_build(
        ": python; test -e env/lib/out/a.py -a -e node_modules/out/a.js",
        "",
    );
    repo.write(".gitignore", "node_modules/*\n");
    repo.write("env/.gitignore", "*\n");
    for path in [
        "env/pyvenv.cfg",
        "env/lib/out/a.py",
        "node_modules/out/a.js",
    ] {
        repo.write(path, "");
    }
    repo.commit("requirements.txt", "six\n", "feat: requirements");

    repo.write("requirements.txt", "six\nidna\n");
    repo.passes("--dry-run")
        .says(&format!("{UNCOMMITTED} requirements.txt"));

    commit_and_dirty(&repo);
    repo.passes("").lacks("warning");
}

#[test]
fn a_build_with_other_tools_hears_nothing_of_those_packages() {
    let repo = with_packages(": cargo build");
    repo.write("package.json", r#"{"dependencies": {"ms": "2"}}"#);

    repo.passes("").lacks("warning");
}

#[test]
fn a_new_import_of_an_ignored_file_is_named_in_each_language() {
    let repo = with_build("true", "");
    repo.write(".gitignore", "lib/\nbuild/\nlocal.rs\n");
    repo.write("go.mod", "module example.org/shop\n");

    let imports = [
        ("a.js", "require('./src/lib/one')", "src/lib/one.js"),
        (
            "src/b.ts",
            "import { x } from './lib/two.js';",
            "src/lib/two.ts",
        ),
        (
            "src/app/c.tsx",
            "import {\n  x,\n} from '@/lib/three';",
            "src/lib/three/index.ts",
        ),
        (
            "tests/d.py",
            "from shop.lib import four",
            "src/shop/lib/four.py",
        ),
        ("src/main.rs", "mod local;", "src/local.rs"),
        (
            "e.go",
            "import (\n\t\"example.org/shop/lib/five\"\n)",
            "lib/five/f.go",
        ),
        ("f.c", "#include \"lib/six.h\"", "lib/six.h"),
        (
            "java/g/Main.java",
            "import g.build.Seven;",
            "java/g/build/Seven.java",
        ),
        ("ci/h.sh", ". ./lib/eight.sh", "lib/eight.sh"),
    ];
    for (importer, code, imported) in imports {
        repo.write(importer, code);
        repo.write(imported, "");
    }
    repo.commit_all("feat: imports");

    let mut output = repo.passes("").says_times(UNCOMMITTED, imports.len());
    for (_, _, imported) in imports {
        output = output.says(&format!("it imports {imported}, which git ignores"));
    }

    repo.commit("a.js", "require('./src/lib/one'); run()", "feat: use it");
    repo.passes("").lacks("warning");
}

#[test]
fn an_ignored_file_that_the_commit_does_not_need_is_not_named() {
    let repo = with_build("sleep 0.02; echo > src/version.js", "");
    repo.write(
        ".gitignore",
        "version.js\ncompiled.js\nscratch/\nnode_modules/\n",
    );
    for path in [
        "src/version.js",
        "src/compiled.js",
        "src/compiled.ts",
        "scratch/json.py",
        "scratch/old.js",
        "node_modules/ms/index.js",
    ] {
        repo.write(path, "");
    }
    repo.write("a.py", "import json\n");
    repo.commit(
        "src/a.ts",
        "import './version';\nimport './compiled.js';\nimport '../node_modules/ms';\n\
         // import '../scratch/old';\nconst name = '../scratch/old.js';\n",
        "feat: imports",
    );

    repo.passes("").lacks("warning");
}

#[test]
fn a_file_that_is_no_longer_tracked_is_named_for_the_code_that_still_imports_it() {
    let repo = with_build("true", "");
    repo.write("a.py", "import settings\n");
    repo.write("settings.py", "");
    repo.settle();

    repo.run("git rm -q --cached settings.py");
    repo.commit(".gitignore", "settings.py\n", "chore: untrack");

    repo.passes("").says(&format!("{UNCOMMITTED} a.py"));
}

#[test]
fn a_submodules_commit_is_named_until_it_is_pushed() {
    let repo = with_build("test -e module/new", "");
    repo.run("git clone -q --bare ../origin.git ../module.git");
    repo.run("git -c protocol.file.allow=always submodule -q add \"$PWD/../module.git\" module");
    let module = repo.at("work/module");
    module.commit("new", "", "feat: new");
    repo.commit_all("feat: module");

    repo.passes("--dry-run")
        .says(&format!("{UNCOMMITTED} module"));

    module.publish("origin master");
    repo.passes("").lacks("warning");
}
