//! These tests cover `steward deadwood A..B`, which reports what one change orphans.

use super::scan::scan_of;
use crate::support::Repo;

/// Each is a file, a line of it, and the file that the line refers to. `NAME` stands for any name.
#[rustfmt::skip]
const REFERENCES: [(&str, &str, &str); 21] = [
    ("rs/src/main.rs", "mod NAME;", "rs/src/NAME.rs"),
    ("rs/src/lib.rs", "pub mod NAME;", "rs/src/NAME/mod.rs"),
    ("rs/src/commands/main.rs", "mod NAME;", "rs/src/commands/NAME.rs"),
    ("py/main.py", "import kit.NAME as it", "py/kit/NAME.py"),
    ("py/kit/__init__.py", "from . import (  # sorted (by name)\n    NAME,\n)", "py/kit/NAME.py"),
    ("py/cli.py", "from kit.NAME import thing", "py/kit/NAME.py"),
    ("js/index.js", "const it = require('./NAME');", "js/NAME.js"),
    ("ts/index.ts", "import it from './NAME.js';", "ts/NAME.ts"),
    ("ts/main.ts", "import it from '@/parts/NAME';", "ts/parts/NAME.tsx"),
    ("rb/main.rb", "require_relative 'lib/NAME'", "rb/lib/NAME.rb"),
    ("rb/app.rb", r#"require "NAME""#, "rb/lib/NAME.rb"),
    ("go/main.go", r#"import "example.invalid/kit/go/internal/NAME""#, "go/internal/NAME/work.go"),
    ("js/package.json", r#"{"main": "NAME.js"}"#, "js/NAME.js"),
    ("py/pyproject.toml", r#"NAME = "kit.NAME:main""#, "py/kit/NAME.py"),
    (".github/workflows/ci.yml", "- run: ./ci/NAME.sh", "ci/NAME.sh"),
    ("Dockerfile", "CMD python /app/jobs/NAME.py", "jobs/NAME.py"),
    ("bin/run", "python -m jobs.NAME", "jobs/NAME.py"),
    (".claude/settings.json", r#"{"command": "$CLAUDE_PROJECT_DIR/hooks/NAME.sh"}"#, "hooks/NAME.sh"),
    ("README.md", "![view](docs/NAME.png)", "docs/NAME.png"),
    ("CONTRIBUTING.md", "See [this](docs/NAME.md).", "docs/NAME.md"),
    ("bin/pack", "cp -r art/NAME/ out", "art/NAME/one.png"),
];

/// Fills in `NAME`. The case's `index` keeps its files apart from those of the other cases.
fn named(template: &str, name: &str, index: usize) -> String {
    template.replace("NAME", &format!("{name}{index}"))
}

#[test]
fn a_range_reports_what_lost_its_last_reference_of_any_kind() {
    let repo = Repo::empty();
    for (index, (referrer, line, target)) in REFERENCES.into_iter().enumerate() {
        let kept = named(line, "kept", index);
        let lost = named(line, "lost", index);
        repo.write(referrer, format!("{kept}\n{lost}\n"));
        repo.write(&named(target, "kept", index), "");
        repo.write(&named(target, "lost", index), "");
    }
    repo.commit_all("feat: start");

    let mut expected = Vec::new();
    for (index, (referrer, line, target)) in REFERENCES.into_iter().enumerate() {
        repo.write(referrer, named(line, "kept", index));
        expected.push(format!("SUSPECT {}", named(target, "lost", index)));
    }
    repo.commit_all("refactor: use less");

    let mut expected: Vec<&str> = expected.iter().map(String::as_str).collect();
    expected.sort_unstable();
    scan_of(&repo, "HEAD~..HEAD").flags(&expected);
}

#[test]
fn an_orphan_takes_along_what_only_it_used() {
    let repo = Repo::with_files(&[
        ("src/main.py", "import first\nimport shared\n"),
        ("src/first.py", "import second\nimport shared\n"),
        ("src/second.py", "import first\n"),
        ("src/shared.py", ""),
    ]);

    repo.commit("src/main.py", "import shared\n", "refactor: drop");

    scan_of(&repo, "HEAD~..HEAD").flags(&["SUSPECT src/first.py", "SUSPECT src/second.py"]);
}

#[test]
fn a_rename_a_move_a_ticked_task_or_an_unnamed_manifest_is_no_orphan() {
    let repo = Repo::with_files(&[
        ("src/main.py", "import one\nimport two\n"),
        ("src/one.py", "1"),
        ("src/two.py", "2"),
        ("TODO.md", "- try scripts/load.sh\n"),
        ("scripts/load.sh", ""),
        ("README.md", "See web/package.json and renovate.json\n"),
        ("web/package.json", "{}"),
        ("renovate.json", "{}"),
    ]);

    repo.run("mkdir src/kit && mv src/one.py src/uno.py && mv src/two.py src/kit");
    repo.write("src/main.py", "import uno\nfrom kit import two\n");
    repo.write("TODO.md", "");
    repo.write("README.md", "");
    repo.commit_all("refactor: move");

    repo.sh("steward deadwood HEAD~..HEAD")
        .exits(0)
        .says("nothing was orphaned");
}

#[test]
fn a_mention_does_not_hide_a_dropped_import_but_a_new_string_may_replace_one() {
    let repo = Repo::with_files(&[
        ("README.md", "`src/cart.js` has the cart."),
        (
            "src/index.js",
            "import './cart.js'\nimport './price-list.js'\n",
        ),
        ("src/cart.js", "export {}\n"),
        ("src/price-list.js", "export {}\n"),
    ]);

    repo.commit("src/index.js", "load('price-list')\n", "refactor: load");

    scan_of(&repo, "HEAD~..HEAD").flags(&["SUSPECT src/cart.js"]);
    repo.commit("notes.txt", "", "docs: note");
    scan_of(&repo, "HEAD~..HEAD").flags(&[]);
}
