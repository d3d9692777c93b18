//! These tests cover `grove/companion`, and `grove/docs`, which is its code for a page.

use super::grove::commit_and_report;
use crate::support::Repo;

const SETTINGS: [&str; 5] = ["host", "port", "user", "region", "timeout"];

fn project() -> Repo {
    Repo::with("[forest]\nroots = [\"**\"]\n")
}

/// Adds `line` to the end of the file at `path`.
fn append(repo: &Repo, path: &str, line: &str) {
    let old = if repo.has(path) {
        repo.read(path)
    } else {
        String::new()
    };
    repo.write(path, format!("{old}{line}\n"));
}

#[test]
fn a_merged_branch_is_one_change_and_a_habit_can_end() {
    let repo = project();
    repo.commit(".env.example", "", "docs: start a list");
    for name in SETTINGS {
        repo.run(&format!("git switch -qc {name}"));
        repo.write(&format!("settings/{name}.py"), "");
        repo.commit_all("feat: add a setting");
        append(&repo, ".env.example", &format!("{}=", name.to_uppercase()));
        repo.commit_all("docs: list the setting");
        repo.run(&format!(
            "git switch -q master && git merge -q --no-ff --no-edit {name}"
        ));
    }
    let latest = repo.run("git rev-parse --short=10 HEAD");

    repo.write("settings/proxy.py", "");
    commit_and_report(&repo)
        .finds(&["warning grove/companion .env.example"])
        .says("it lacks `proxy`, which this change adds as settings/proxy.py")
        .says(&format!("in 5 of the last 5 such changes ({latest}, "));

    repo.write("settings/locale.py", "");
    commit_and_report(&repo).finds(&[]);
}

#[test]
fn the_pages_that_list_a_folder_lack_its_new_file_and_are_one_finding() {
    let repo = project();
    for name in SETTINGS {
        repo.write(&format!("src/checks/{name}.py"), "");
        for page in ["README.md", "docs/guide.md", "CHANGELOG.md"] {
            append(&repo, page, &format!("The {name} is checked."));
        }
        repo.commit_all("feat: add a check");
    }

    repo.write("src/checks/_shared.py", "");
    commit_and_report(&repo).finds(&[]);

    repo.write("src/checks/proxy.py", "");
    commit_and_report(&repo)
        .finds(&["warning grove/docs README.md"])
        .says("it lacks `proxy`, which this change adds as src/checks/proxy.py")
        .says("likewise docs/guide.md\"");
}

#[test]
fn a_second_pin_keeps_the_old_value_unless_a_bot_raises_each() {
    let repo = project();
    for minor in 1..5 {
        repo.write("Makefile", format!("all:\nLINTER = 1.{minor}.0\n"));
        repo.write("ci.yml", format!("linter: 1.{minor}.0\n"));
        repo.commit_all("chore: raise the linter");
    }

    repo.write("ci.yml", "linter: 1.5.0\n");
    commit_and_report(&repo)
        .finds(&["warning grove/companion Makefile:2"])
        .says("it still has `1.4.0`, which this change makes `1.5.0` in ci.yml");

    repo.run("git commit -q --amend --no-edit --author 'updater[bot] <bot@example.invalid>'");
    repo.sh("steward grove HEAD~..HEAD --format json")
        .finds(&[]);
}

#[test]
fn a_pair_is_reported_only_for_the_part_that_changes_together() {
    let repo = project();
    let write_model = |header: &str, size: usize| {
        repo.write(
            "src/model.py",
            format!("{header}\nimport os\nSIZE = {size}\n"),
        );
    };
    write_model("import re", 0);
    repo.commit_all("feat: start");
    for size in 1..7 {
        write_model("import re", size);
        repo.write("schema.json", format!("{{\"size\": {size}}}"));
        repo.write("uv.lock", size.to_string());
        repo.commit_all("feat: grow");
    }

    write_model("import sys", 6);
    commit_and_report(&repo).finds(&[]);

    repo.run("git reset -q --hard HEAD~");
    write_model("import re", 7);
    commit_and_report(&repo)
        .finds(&["warning grove/companion schema.json"])
        .says("although src/model.py did; it followed in 6 of the last 7 changes");
}

#[test]
fn a_file_that_changes_with_everything_is_no_companion() {
    let repo = project();
    for round in 0..6 {
        for module in ["cart", "order"] {
            repo.write(&format!("src/{module}.py"), format!("SIZE = {round}\n"));
            append(&repo, "build.json", "1");
            repo.commit_all("feat: grow");
        }
    }

    repo.write("src/cart.py", "SIZE = 9\n");

    commit_and_report(&repo).finds(&[]);
}
