//! These tests cover the build that `init` writes for Python, and the environments outside a project.

use super::{FAILED, with_build};
use crate::support::Repo;

const SYNTAX_ERROR: &str = "def broken(:\n";

#[test]
#[ignore = "needs Python; .ci/run runs it"]
fn the_syntax_check_reads_every_new_source_but_no_template_or_test_data() {
    let repo = Repo::without_hooks();
    repo.commit("pyproject.toml", "", "feat: project");
    repo.backdate();
    repo.run("steward init");
    repo.settle();

    for path in ["templates/app.py", "{{name}}/app.py", "tests/data/bad.py"] {
        repo.write(path, SYNTAX_ERROR);
    }
    repo.commit("pathlib.py", "x = 1\n", "feat: data");
    repo.passes("").says("build)");

    for path in [
        "app/email_templates.py",
        "contests/views.py",
        "tests/test_app.py",
    ] {
        repo.write(path, SYNTAX_ERROR);
        repo.check("").finds(&[FAILED]);

        repo.commit_all("feat: break");
        repo.blocks("", FAILED);
        repo.run("git reset -q --hard origin/master");
    }
}

#[test]
fn the_environment_that_a_manager_keys_by_path_is_found_and_leads_to_the_checkout() {
    for (program, manifest) in [("poetry", "pyproject.toml"), ("pipenv", "Pipfile")] {
        let repo = with_build(&format!("{program} run"), "");
        let root = repo.path.display();
        let pointer = "lib/python3.12/site-packages/shop.pth";
        repo.write("../managed/pyvenv.cfg", "");
        repo.write(&format!("../managed/{pointer}"), format!("{root}/src"));

        // As the real tools do, this knows its environment only in the project's own folder.
        let tool = format!(
            r#"#!/bin/sh
            if test "$1" != run; then test "$PWD" = {root} && cd ../managed && pwd; exit; fi
            touch "$VIRTUAL_ENV/installed" && grep -q good "$(cat "$VIRTUAL_ENV/{pointer}")/state""#
        );
        repo.program(&format!("../bin/{program}"), &tool);
        let push = "PATH=$HOME/../bin:$PATH git push";

        repo.write(manifest, "");
        repo.commit("src/state", "bad\n", "feat: break");
        repo.write("src/state", "good\n");
        repo.sh(push).exits(1).says(FAILED);

        repo.commit_all("fix: state");
        repo.write("src/state", "bad\n");
        repo.sh(push).exits(0).lacks("warning");
        assert!(!repo.has("../managed/installed"));
    }
}
