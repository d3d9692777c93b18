//! No command discards an uncommitted edit to a rule's copy or to one of steward's blocks.

use crate::support::{Repo, as_saved, tokens};

const SOURCE: &str = ".claude/rules/a.md";
const COPY: &str = ".cursor/rules/a.mdc";
const BLOCK_END: &str = "<!-- STEWARD_END -->";
const SYNCING_COMMANDS: [&str; 2] = ["steward rules sync", "steward check --fix"];

/// Makes a repository with a rule and its copy, neither of which is committed.
fn with_copy() -> Repo {
    let repo = Repo::new();
    repo.write(SOURCE, "Be kind.\n\nBe brief.\n");
    repo.run("steward rules sync --host cursor");
    repo
}

fn append(repo: &Repo, path: &str, line: &str) {
    repo.write(path, format!("{}{line}\n", repo.read(path)));
}

/// Asserts that each of `commands` stops, shows `line`, and leaves the working tree as it is.
#[track_caller]
fn assert_stops(repo: &Repo, commands: &[&str], line: &str) {
    let state = || repo.run("git status --porcelain -uall && git diff");
    let before = state();

    for command in commands {
        repo.sh(command)
            .exits(2)
            .says("uncommitted edit")
            .says(&format!("\n{line}\n"));
        assert_eq!(state(), before, "{command}");
    }
}

#[test]
fn an_edit_to_a_copy_is_shown_and_kept_until_it_is_committed() {
    for staging in ["true", "git add -A"] {
        for is_copy_committed in [false, true] {
            let repo = with_copy();
            if is_copy_committed {
                repo.settle();
            }
            append(&repo, COPY, "Mine.");
            repo.run(staging);

            assert_stops(&repo, &SYNCING_COMMANDS, "+Mine.");
            assert!(repo.read(COPY).contains("Mine."));

            repo.commit_all("docs: edit the copy");
            repo.run("steward rules sync");
            assert!(!repo.read(COPY).contains("Mine."));
        }
    }
}

#[test]
fn a_removed_line_is_an_edit_and_so_is_a_line_in_a_copy_whose_source_is_gone() {
    let repo = with_copy();
    repo.settle();

    repo.write(COPY, repo.read(COPY).replace("Be brief.\n", ""));
    assert_stops(&repo, &SYNCING_COMMANDS, "-Be brief.");

    append(&repo, COPY, "Mine.");
    repo.run(&format!("rm {SOURCE}"));
    assert_stops(&repo, &SYNCING_COMMANDS, "+Mine.");
}

#[test]
fn a_repeated_line_is_an_edit_and_so_is_a_removal_in_a_copy_whose_source_is_renamed() {
    let repo = with_copy();
    repo.settle();
    let copy = repo.read(COPY);

    append(&repo, COPY, "Be kind.");
    assert_stops(&repo, &SYNCING_COMMANDS, "+Be kind.");

    repo.write(COPY, copy.replace("Be brief.\n", ""));
    repo.run(&format!("git mv {SOURCE} .claude/rules/b.md"));
    assert_stops(&repo, &SYNCING_COMMANDS, "-Be brief.");
}

#[test]
fn the_edit_is_redacted_and_the_next_step_works() {
    let repo = with_copy();
    repo.settle();
    append(&repo, COPY, &format!("Use {}\u{1b}[2J", tokens::github()));

    insta::assert_snapshot!(repo.sh("steward rules sync").exits(2).text(), @r"
    steward: error: nothing was written, as .cursor/rules/a.mdc has an uncommitted edit; move what you want to keep into its source, .claude/rules/a.md, then delete the copy and run `steward rules sync`
    --- .cursor/rules/a.mdc
    @@
     Be brief.
    +Use [redacted]\u{1b}[2J
    ");

    repo.run(&format!("rm {COPY} && steward rules sync"));
    assert_eq!(repo.run("git status --porcelain"), "");
}

#[test]
fn an_edit_that_the_source_has_too_stops_nothing() {
    let repo = with_copy();
    repo.settle();
    append(&repo, COPY, "Mine.");
    append(&repo, SOURCE, "Mine.\nMore.");

    repo.run("steward rules sync");

    assert!(repo.read(COPY).ends_with("Mine.\nMore.\n"));
}

#[test]
fn an_unedited_copy_is_refreshed_and_removed_though_nothing_is_committed() {
    let repo = with_copy();
    repo.write(COPY, repo.read(COPY).replace('\n', "\r\n"));
    for (index, command) in SYNCING_COMMANDS.into_iter().enumerate() {
        repo.write(SOURCE, format!("Version {index}.\n"));

        repo.sh(command).exits(0).lacks(".git/");
        assert!(repo.read(COPY).contains(&format!("Version {index}.")));
    }

    repo.run(&format!("rm {SOURCE} && steward rules sync"));
    assert!(!repo.has(COPY));
}

#[test]
fn a_copy_that_this_clone_has_no_record_of_is_known_by_its_source() {
    for keeping in [
        "git add .claude",
        "git add .claude && git commit -m 'docs: rule'",
    ] {
        let repo = with_copy();
        repo.run(&format!("{keeping} && rm -r .git/steward/copies"));
        repo.write(SOURCE, "Other words.\n");

        repo.run("steward rules sync");

        assert!(repo.read(COPY).contains("Other words."));
    }
}

#[test]
fn a_path_that_is_fixed_in_a_rule_is_fixed_in_its_copy() {
    let repo = with_copy();
    repo.write("lib/tool.py", "one\n");
    append(&repo, SOURCE, "Run `lib/tool.py`.");
    repo.run("steward rules sync");
    repo.settle();
    repo.run("git mv lib src");

    repo.check("--fix").finds(&[]);

    assert!(repo.read(COPY).contains("`src/tool.py`"));
}

#[test]
fn an_edit_inside_the_block_is_shown_and_kept_until_it_is_committed() {
    let repo = Repo::new();
    repo.write("CLAUDE.md", "# Ours\n");
    repo.run("steward install");
    let edited = repo
        .read("CLAUDE.md")
        .replace(BLOCK_END, &format!("Rest on Friday.\n{BLOCK_END}"));
    repo.write("CLAUDE.md", &edited);

    for command in ["steward install", "steward init", "steward uninstall"] {
        repo.sh(command)
            .exits(0)
            .says("has an uncommitted edit, so it was left alone")
            .says("\n+Rest on Friday.\n");
        assert_eq!(repo.read("CLAUDE.md"), edited);
    }

    repo.commit_all("docs: instructions");
    repo.sh("steward install").exits(0).says("a committed edit");
    assert!(!repo.read("CLAUDE.md").contains("Friday"));
}

#[test]
fn a_block_that_is_only_saved_or_wrapped_in_another_way_has_no_edit() {
    let repo = Repo::empty();
    repo.run("steward install --host claude");
    let wrapped = repo.read("CLAUDE.md").replace(". ", ".\n");

    for (_, bytes) in as_saved(&wrapped) {
        repo.write("CLAUDE.md", bytes);
        repo.sh("steward install").exits(0).lacks("edit");
    }
}

#[test]
fn a_line_inside_the_block_of_a_git_hook_is_shown_and_kept() {
    let repo = Repo::new();
    let hook = ".git/hooks/pre-push";
    let end = "# <<< steward <<<";
    let edited = repo.read(hook).replace(end, &format!("make lint\n{end}"));
    repo.script(hook, &edited);

    assert_stops(
        &repo,
        &["steward install", "steward uninstall"],
        "+make lint",
    );
    assert_eq!(repo.read(hook), edited);
}

#[test]
fn a_command_after_the_path_of_the_binary_is_kept() {
    let repo = Repo::new();
    let hook = ".git/hooks/pre-push";
    let edited = repo
        .read(hook)
        .replacen("\nif [ -z", "; make lint\nif [ -z", 1);
    repo.script(hook, &edited);

    repo.sh("steward install").exits(2).says("; make lint\n");

    assert_eq!(repo.read(hook), edited);
}
