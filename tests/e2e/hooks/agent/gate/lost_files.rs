//! A command that would destroy files is put to the person, unless git or a build can bring them back.

use serde_json::json;

use crate::support::{Repo, allowed_name};

const LOST: &str = "agent/lost-work";

#[test]
fn overwriting_an_edit_is_put_to_the_person_with_the_file_and_the_safe_way() {
    let repo = Repo::new();
    repo.run("git branch other && git config alias.undo 'reset --hard' && mkdir below");
    let commands = [
        "git reset --hard",
        "git undo",
        "git -C below reset -q --hard HEAD",
        "cd below && git checkout -- ../a.txt",
        "cd \"$(git rev-parse --show-toplevel)\" && git restore .",
        "echo ${(U)zsh_only} )\ngit reset --hard",
        "git checkout .",
        "git checkout HEAD a.txt",
        "git checkout -f other",
        "git switch --discard-changes other",
        "git restore '*.txt'",
        "git restore --source=other --staged --worktree :/",
        "git rm -f a.txt",
        "sudo rm -rf a.txt",
        "bash -c 'rm -r ./*'",
    ];
    repo.decides("pass", "", &commands);

    repo.write("a.txt", "edited\n");
    let before = repo.snapshot();
    repo.decides("ask", "a.txt (modified)", &commands);
    repo.decides("ask", "git stash push", &commands[..1]);
    repo.decides("pass", "", &["git checkout b.txt", "git restore -S a.txt"]);
    assert!(repo.snapshot() == before);
}

#[test]
fn a_staged_file_is_lost_only_if_the_index_is_overwritten() {
    let repo = Repo::new();
    repo.run("echo new > new.txt && git add new.txt");

    let losing = ["git reset --hard", "git restore -SW .", "git rm -f new.txt"];
    repo.decides("ask", "new.txt (staged)", &losing);

    let harmless = ["git checkout .", "git checkout HEAD -- .", "rm -r new.txt"];
    repo.decides("pass", "", &harmless);
}

#[test]
fn what_the_command_takes_out_of_the_index_or_the_stash_is_no_longer_safe_there() {
    let repo = Repo::new();
    repo.run(
        "echo old >> b.txt && git stash -q && echo 2 > a.txt && echo new > new.txt && git add -A",
    );

    let of_edit = [
        "git restore --staged . && git restore .",
        "git reset HEAD a.txt && git checkout -- a.txt",
    ];
    repo.decides("ask", "a.txt", &of_edit);
    repo.decides("ask", "new.txt", &["git reset && git clean -fd"]);
    repo.decides("ask", "b.txt", &["git stash pop && git checkout ."]);
    repo.decides("ask", LOST, &["git diff > ../saved && git reset --hard"]);

    let harmless = [
        "git reset new.txt && git checkout .",
        "git diff HEAD > ../saved && git reset --hard",
    ];
    repo.decides("pass", "", &harmless);
}

/// Steward reads a small index by itself, and asks git about a larger one or one that ignores case.
#[test]
fn the_files_named_are_those_that_git_clean_would_remove() {
    let repo = Repo::new();
    repo.commit("sub/tracked", "1\n", "feat: add a folder");
    repo.commit(".gitignore", "*.own\nhidden/\n", "chore: ignore");
    let files = [
        "one",
        "two.own",
        "sub/three",
        "new/four",
        "new/five.own",
        "hidden/six",
        "hidden/in/seven",
    ];
    for file in files {
        repo.write(file, file);
    }

    for ignores_case in [false, true] {
        repo.run(&format!("git config core.ignoreCase {ignores_case}"));
        for command in [
            "git clean -f",
            "git clean -fx",
            "git clean -fd",
            "git clean -fdx",
            "git clean -fdX",
            "git clean -f new",
            "git clean -fx hidden/in",
            "git clean -fdx '*.own'",
            "git clean -fd -e new",
            "git -C sub clean -fdx",
        ] {
            let reason = repo.decision(command).reason;
            repo.run(&format!(
                "rm -rf ../copy && cp -a . ../copy && cd ../copy && {command}"
            ));

            for file in files {
                let is_removed = !repo.has(&format!("../copy/{file}"));
                assert_eq!(
                    reason.contains(&format!(" {file} (")),
                    is_removed,
                    "{command}, {file}: {reason}"
                );
            }
        }
    }
}

#[test]
fn an_edit_that_keeps_the_size_is_seen_and_a_file_that_was_only_touched_is_not() {
    let repo = Repo::new();
    repo.run("touch -t 200101010000 b.txt");
    repo.decides("pass", "", &["git reset --hard"]);

    repo.write("a.txt", "z\n");
    repo.decides("ask", "a.txt", &["git reset --hard"]);
}

#[test]
fn work_in_a_submodule_is_seen() {
    let repo = Repo::new();
    repo.run("git -c protocol.file.allow=always submodule add -q ../origin.git sub && git commit -qm 'feat: sub'");
    let commands = [
        "git rm -f sub",
        "git reset --hard --recurse-submodules",
        "rm -rf sub",
        "rm -rf sub/a.txt",
    ];
    repo.decides("pass", "", &commands);

    repo.write("sub/a.txt", "edited\n");
    repo.decides("ask", "sub", &commands);
    repo.decides("pass", "", &["git reset --hard"]);
}

#[test]
fn two_losses_are_told_apart_and_nobody_is_told_to_commit_an_env_file() {
    let repo = Repo::new();
    repo.run("echo edited > a.txt && echo A=1 > .env");

    let commands = ["git checkout . && git clean -f"];
    repo.decides("ask", "`git stash push`\nagent/lost-work", &commands);
    repo.decides("ask", ".env (untracked)\n  to keep: move", &commands);
}

#[test]
fn a_key_among_throwaway_files_is_still_a_loss() {
    let repo = Repo::new();
    repo.commit(
        ".gitignore",
        "tmp/\n**/*.js\n\n# Private notes, not for the build\nnotes.md\n",
        "chore: ignore",
    );
    repo.run("mkdir tmp && echo 1 > tmp/out.txt && echo 1 > compiled.js");
    repo.decides("pass", "", &["git clean -fdx"]);

    repo.run("echo A=1 > tmp/.env && echo mine > notes.md");
    repo.decides(
        "ask",
        "notes.md (ignored), tmp/.env (ignored)",
        &["git clean -fdx"],
    );
}

#[test]
fn an_untracked_file_is_lost_to_a_reset_only_if_the_target_has_its_path() {
    let repo = Repo::new();
    repo.run("git rm -q b.txt && git commit -qm 'fix: remove b' && git branch keep");
    repo.run("echo mine > b.txt && echo mine > c.txt");

    repo.decides("pass", "", &["git reset --hard"]);
    let answer = repo.decision("git reset --hard HEAD~1");
    assert!(answer.reason.contains("b.txt (untracked)"), "{answer:?}");
    assert!(!answer.reason.contains("c.txt"), "{answer:?}");
}

#[test]
fn a_version_that_git_keeps_is_no_loss() {
    for change in [
        "rm a.txt",
        "chmod +x a.txt",
        "printf 'a\\r\\n' > a.txt",
        "git mv a.txt moved.txt",
        "cp a.txt copy.txt && : > empty.txt && ln -s a.txt link",
        "echo 2 > a.txt && git stash -q && git stash apply -q",
        "echo 2 > a.txt && git commit -qam 'fix: 2' && git checkout HEAD~1 a.txt",
        "git switch -qc other && echo 2 > a.txt && git commit -qam 'fix: 2' &&
         git switch -q master && git merge -q --squash other",
        "echo '// @generated' > a.txt && echo '{}' > Cargo.lock",
    ] {
        let repo = Repo::new();
        repo.run(change);

        let answer = repo.decision("git reset --hard && git clean -fdx");
        assert_eq!(answer.verdict, "pass", "{change}: {}", answer.reason);
    }
}

#[test]
fn a_conflict_is_no_work_until_it_is_edited() {
    let repo = Repo::new();
    repo.run(
        "git switch -qc other && echo theirs > a.txt && git commit -qam 'fix: theirs' &&
         git switch -q master && echo ours > a.txt && git commit -qam 'fix: ours' &&
         ! git merge other",
    );
    let commands = ["git checkout --theirs a.txt", "git reset --hard"];
    repo.decides("pass", "", &commands);

    repo.write("a.txt", "both\n");
    repo.decides("ask", "a.txt", &commands);
}

#[test]
fn what_the_command_saves_first_is_no_loss() {
    let repo = Repo::new();
    repo.run("echo edited > a.txt && mkdir notes && echo plan > notes/plan.md");

    let saving = [
        "git stash && git reset --hard",
        "git stash push -m wip -- a.txt; git checkout .",
        "git stash -u && git clean -fd",
        "git commit -am 'fix: a' && git reset --hard",
        "git add -A && git commit -m 'fix: a' && rm -rf notes",
        "git commit -am 'fix: a' && git branch wip && git reset --hard origin/master",
        "git add notes && git clean -fd",
        "git add a.txt && git checkout .",
        "git diff > ../saved.patch && git restore .",
        "cp -r notes ../notes && rm -r notes",
        "git mv a.txt notes && rm -r a.txt",
        "mv notes/* . && rm -r notes",
        "tar czf ../notes.tgz notes && rm -r notes",
    ];
    repo.decides("pass", "", &saving);

    let losing = [
        "git stash && git clean -fd",
        "git stash push b.txt && git reset --hard",
        "git stash && git stash pop && git reset --hard",
        "git stash && git stash drop",
        "git add -A && git reset --hard",
        "git commit -m 'fix: a' && git reset --hard",
        "git commit -am 'fix: a' && git reset --hard origin/master",
        "git diff --stat > ../saved && git reset --hard",
        "git diff b.txt > ../saved && git reset --hard",
        "git add notes && git checkout a.txt",
        "git stash && git add notes && git reset --hard",
        "git reset --hard && git stash",
        "cp a.txt notes && rm -r notes",
    ];
    repo.decides("ask", LOST, &losing);
}

#[test]
fn an_ignored_file_is_lost_unless_something_says_that_a_tool_makes_it() {
    let repo = Repo::new();
    repo.write("Makefile", "clean:\n\trm -rf www\n");
    repo.write(
        ".gitignore",
        "www/\nserver\nenv/\ndist/\n\n# Generated by the schema tool\nclient/\n.env\n\ndata/\n",
    );
    repo.commit_all("chore: ignore");
    repo.run(
        r"for folder in www env dist client; do mkdir $folder && echo made > $folder/file; done &&
          echo home > env/pyvenv.cfg && printf '\177ELF' > server",
    );
    repo.decides(
        "pass",
        "",
        &["git clean -fdx", "rm -rf *", "rm -r www/file"],
    );

    repo.run("mkdir -p data/old && echo rows > data/old/rows.csv && echo A=1 > .env");
    let of_data = ["git clean -fdX", "rm -rf {dist,data}", "rm -r data/old"];
    repo.decides("ask", "data/old/rows.csv (ignored)", &of_data);
    repo.decides("ask", ".env (ignored)", &["git clean -fx", "rm -rf .e*"]);
    repo.decides(
        "pass",
        "",
        &["git clean -fd", "git clean -fdx -e data -e .env"],
    );
}

#[test]
fn a_new_folder_called_build_is_an_output_only_beside_a_recipe() {
    let repo = Repo::new();
    repo.commit("package.json", "{}\n", "chore: add a manifest");
    repo.run("mkdir -p build src/build && echo 1 > build/a.js && echo 2 > src/build/a.js");

    repo.decides("pass", "", &["rm -r build"]);
    repo.decides("ask", "src/build/a.js", &["rm -r src/build", "rm -r src"]);
}

#[test]
fn committed_outputs_may_be_put_back_after_a_build() {
    let repo = Repo::new();
    repo.run("mkdir dist build && echo {} > package.json && echo 1 | tee dist/a.js build/a.js");
    repo.commit_all("chore: commit the outputs");
    repo.run("echo 2 | tee dist/a.js build/a.js");

    repo.decides("pass", "", &["git checkout dist"]);
    repo.decides("ask", "build/a.js", &["git checkout build"]);
}

#[test]
fn removing_a_link_or_something_outside_the_repository_loses_nothing_of_its_own() {
    let repo = Repo::new();
    repo.run(
        "mkdir notes ../outside && echo 1 > notes/a && echo 1 > ../outside/a && ln -s notes link",
    );

    let harmless = [
        "rm -rf link",
        "rm -rf ../outside",
        "git restore ../outside/a",
    ];
    repo.decides("pass", "", &harmless);
    repo.decides(
        "ask",
        "notes/a",
        &["rm -rf link/", "cd .. && rm -r work/notes"],
    );
}

#[test]
fn a_clone_inside_the_working_tree_is_lost_only_with_work_of_its_own() {
    let repo = Repo::new();
    repo.run("git clone -q ../origin.git inner");
    let commands = ["rm -rf inner", "git clean -ffd"];
    repo.decides("pass", "", &commands);

    repo.run("cd inner && echo 2 > a.txt && git commit -qam 'fix: 2'");
    repo.decides("ask", "inner", &commands);
    repo.decides("pass", "", &["git clean -fd"]);
}

#[test]
fn a_worktree_is_lost_only_with_files_or_commits_that_are_nowhere_else() {
    let repo = Repo::new();
    repo.commit(".gitignore", ".env\n", "chore: ignore");
    repo.run("git worktree add -q --detach ../second && echo A=1 > .env && cp .env ../second");
    let commands = [
        "git worktree remove --force ../second",
        "git worktree remove -f second",
        "rm -rf ../second",
    ];
    repo.decides("pass", "", &commands);

    repo.write("../second/new.txt", "new\n");
    repo.decides("ask", "new.txt (untracked)", &commands);
    repo.decides("ask", "second stash push", &["rm -r ../second/new.txt"]);

    repo.run("cd ../second && git add -A && git commit -qm 'feat: detached'");
    repo.decides("ask", "(feat: detached)", &commands);
}

#[test]
fn a_hostile_name_stays_text_and_a_long_list_is_cut() {
    let repo = Repo::new();
    let name = allowed_name("\u{1b}[2J \"é\".txt");
    repo.write(&name, "work\n");
    repo.run("for n in $(seq 30); do echo $n > file$n; done");

    let reason = repo.decision("git clean -f").reason;

    assert!(
        reason.contains(&name.replace('\u{1b}', "\\u{1b}")),
        "{reason}"
    );
    assert!(
        reason.contains("and more") && !reason.contains("file9"),
        "{reason}"
    );
}

#[test]
fn the_policy_turns_the_question_off_makes_it_a_denial_or_lets_some_paths_go() {
    let allowance = "[[allow]]\ncode = 'agent/lost-work'\npaths = ['a.txt']\nreason = 'scratch'\n";
    for (policy, verdict) in [
        ("[severity]\n'agent/lost-work' = 'off'\n", "pass"),
        ("[severity]\nagent = 'off'\n", "pass"),
        ("[severity]\n'agent/lost-work' = 'error'\n", "deny"),
        (allowance, "pass"),
        (&allowance.replace("a.txt", "b.txt"), "ask"),
    ] {
        let repo = Repo::with(policy);
        repo.write("a.txt", "edited\n");

        repo.decides(verdict, "", &["git reset --hard"]);
    }
}

#[test]
fn powershell_removes_files_as_rm_does() {
    let repo = Repo::new();
    repo.run("mkdir -p notes/old node_modules && echo 1 | tee notes/old/a node_modules/a");
    let verdict = |command: &str| {
        let answer = repo.tool_decision("PowerShell", &json!({ "command": command }));
        answer.verdict
    };

    assert_eq!(verdict(r"Remove-Item -Recurse -Force .\notes\old"), "ask");
    assert_eq!(verdict("cmd /c rd /s /q notes"), "ask");
    assert_eq!(verdict("Remove-Item notes -Recurse -WhatIf"), "pass");
    assert_eq!(verdict(r"rm -r -fo .\node_modules"), "pass");
}

#[test]
fn a_host_that_cannot_ask_denies() {
    let repo = Repo::new();
    repo.host_runs("codex", "git reset --hard").lacks("deny");

    repo.write("a.txt", "edited\n");
    repo.host_runs("codex", "git reset --hard")
        .says("deny")
        .says("a.txt");
}
