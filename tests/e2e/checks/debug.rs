//! These tests cover debugging statements. Each pattern has unit tests in `src/checks/debug`.

use crate::support::Repo;

#[test]
fn a_new_statement_is_shown_on_its_line_and_one_in_a_comment_is_not() {
    let repo = Repo::new();
    let code = "// console.log(old);\nif (x) {\n  console.log(x);\n}\n";
    repo.commit("a.js", code, "feat: a");

    insta::assert_snapshot!(repo.sh("steward check --only debug").snapshot());
}

#[test]
fn only_added_lines_count() {
    let repo = Repo::new();
    repo.commit("a.js", "one();\nconsole.log(x);\ntwo();\n", "feat: old");
    repo.publish("");

    let shifted = "zero();\n\none();\n  console.log(x);\ntwo();\n";
    repo.commit("a.js", shifted, "feat: shift");
    repo.run("git mv a.js b.js && git commit -qm 'chore: move'");
    repo.passes("").lacks("warning");

    let repeated = "zero();\nconsole.log(x);\n\none();\n  console.log(x);\ntwo();\n";
    repo.commit("b.js", repeated, "feat: repeat");
    repo.check("").finds(&["warning debug/console b.js:2"]);

    repo.commit("b.js", "zero();\n", "fix: tidy");
    repo.passes("").lacks("warning");
}
