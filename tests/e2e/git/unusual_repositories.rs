//! Every kind of repository that git accepts gets the verdicts of a plain one.

use std::os::unix::fs::MetadataExt;

use serde_json::json;

use crate::support::{Repo, has_tool, rule, tokens, utf16};

const GITHUB: &str = "secrets/github";
const FULL: &str = "\"file://$PWD/origin.git\" clone";
const SPARSE: &str = "--filter=blob:none --sparse";
const CONFLICT: &str = "git switch -qc x && echo x > app/x && git add app && git commit -qm x && git switch -q master && echo y > app/x && git add app && git commit -qm y";

/// Published: a broken link, an unused file, a rule and a skill, each in several versions and none in `app`.
fn project(init_flags: &str) -> Repo {
    let repo = Repo::empty_with(init_flags);
    repo.run(
        "git -C ../origin.git config uploadpack.allowFilter true && git config --global protocol.file.allow always",
    );
    repo.write("steward.toml", "[[build]]\nrun = \"test -f lib/used.py\"\n");
    repo.write(
        ".claude/rules/lib.md",
        rule("paths: [\"lib/**\"]", "Be brief."),
    );
    repo.skill(".claude/skills/tidy");
    repo.write(
        "README.md",
        "See [the guide](docs/guide.md), and run `app/main.py`.\n",
    );
    repo.write(
        "docs/guide.md",
        "See [the code](../lib/used.py) and [the rest](rest.md).\n",
    );
    repo.write("app/main.py", "import lib.used\n");
    for version in 0..3 {
        (0..12).for_each(|file| {
            repo.write(&format!("lib/data.t{file}"), format!("{file} {version}\n"))
        });
        repo.write("lib/used_old.py", "old = 1\n");
        repo.commit("lib/used.py", format!("used = {version}\n"), "feat: more");
    }
    repo.publish("-u origin master");
    repo
}

/// Runs `script` in the sandbox, where it must make the folder `clone`.
fn made_by(repo: &Repo, script: &str) -> Repo {
    repo.at("").run(&format!("rm -rf clone && {script}"));
    repo.at("clone")
}

fn cloned(repo: &Repo, flags: &str) -> Repo {
    made_by(repo, &format!("git clone -q {flags} {FULL}"))
}

fn reports(repo: &Repo) -> Vec<String> {
    let printed = |arguments: &str| {
        repo.sh(&format!("steward {arguments} --format json"))
            .exits(0)
    };
    let deadwood = printed("deadwood").json();
    let classes = deadwood["components"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| format!("{} {}", one["path"], one["class"]));
    let findings = ["check --all", "check HEAD --all", "grove"]
        .map(|arguments| printed(arguments).places().join("; "));
    classes
        .chain(findings)
        .chain(["skills list", "forest undergrowth"].map(|other| printed(other).stdout))
        .collect()
}

fn blocks_a_secret_and_passes_its_twin(repo: &Repo) {
    repo.run("steward install");
    repo.write("app/key.txt", tokens::github());
    repo.check("").exits(1).says(GITHUB);
    repo.run("git add app");
    repo.check("--staged").exits(1).says(GITHUB);
    repo.sh("git commit -qm 'feat: key'").says(GITHUB);
    repo.decides("deny", GITHUB, &["git push origin HEAD:refs/heads/topic"]);
    repo.blocks("origin HEAD:refs/heads/topic", GITHUB);
    repo.run("echo clean > app/key.txt && git commit -qa --amend --no-edit");
    repo.passes("origin HEAD:refs/heads/topic").says("build)");
}

/// How many times `script` fetches.
fn fetches(repo: &Repo, script: &str) -> usize {
    repo.write("../trace", "");
    repo.sh(&format!("export GIT_TRACE=\"$HOME/../trace\"; {script}"))
        .exits(0);
    repo.read("../trace").matches("built-in: git fetch").count()
}

#[test]
fn each_kind_of_clone_gives_the_reports_and_the_verdicts_of_a_plain_one() {
    let plain = reports(&project(""));
    assert!(
        plain.contains(&"warning links/broken docs/guide.md:1".into()),
        "{plain:?}"
    );
    assert!(
        plain.contains(&"\"lib/used_old.py\" \"SUSPECT\"".into()),
        "{plain:?}"
    );
    let clone =
        |flags: &str, then: &str| format!("git clone -q {flags} {FULL} && cd clone && {then}");
    let submodule = "git init -q top && git -C top submodule -q add \"$PWD/origin.git\" inner && ln -s top/inner clone && ln -s ../payload top";
    let worktree = "git clone -q --bare origin.git bare && git -C bare fetch -q origin master:refs/remotes/origin/master \
                    && git -C bare worktree add -q ../clone master";
    let mut kinds = vec![
        ("sha256", "--object-format=sha256", clone("", ":")),
        ("blobless", "", clone("--filter=blob:none", ":")),
        ("treeless", "", clone("--filter=tree:0", ":")),
        (
            "sparse index",
            "",
            clone("", "git sparse-checkout set --sparse-index app"),
        ),
        (
            "sparse and blobless",
            "",
            clone(SPARSE, "git sparse-checkout set app"),
        ),
        ("shallow", "", clone("--depth 1", ":")),
        (
            "bisecting",
            "",
            clone(
                "",
                "git switch -q --detach && git bisect start && git bisect bad",
            ),
        ),
        (
            "replaced",
            "",
            clone(
                "",
                "git replace --graft HEAD~1 && git replace HEAD:docs/guide.md HEAD:README.md",
            ),
        ),
        (
            "latin-1",
            "",
            clone(
                "",
                r#"git config user.name "$(printf 'Ren\351')" && git switch -qc "$(printf 'caf\351')""#,
            ),
        ),
        ("submodule", "", submodule.into()),
        ("worktree of a bare clone", "", worktree.into()),
    ];
    if Repo::empty()
        .sh("git init -q --ref-format=reftable ../probe")
        .code
        == Some(0)
    {
        kinds.push(("reftable", "", clone("--ref-format=reftable", ":")));
    }
    for (kind, init_flags, script) in kinds {
        println!("{kind}");
        let repo = made_by(&project(init_flags), &script);
        assert_eq!(reports(&repo), plain, "{kind}");
        blocks_a_secret_and_passes_its_twin(&repo);
    }
}

#[test]
fn a_superproject_is_judged_with_its_submodule_or_without() {
    for flags in ["", "--recurse-submodules"] {
        let repo = project("");
        repo.run("git submodule -q add \"$PWD/../origin.git\" module");
        repo.write("docs/guide.md", "See [the module](../module/README.md).\n");
        repo.settle();
        let clone = cloned(&repo, flags);
        clone.check("--all").finds(&[]);
        blocks_a_secret_and_passes_its_twin(&clone);
    }
}

#[test]
fn a_bare_clone_is_judged_at_its_head_and_seals_its_pushes() {
    let repo = project("");
    let bare = cloned(&repo, "--bare");
    assert_eq!(
        bare.sh("steward deadwood").exits(0).stdout,
        repo.sh("steward deadwood").stdout
    );
    bare.check("--staged").exits(2).says("is bare");
    repo.commit("key.txt", "clean\n", "feat: clean");
    repo.commit("key.txt", tokens::github(), "feat: key");
    bare.run("steward install && git fetch -q ../work master:master");
    bare.blocks("origin master", GITHUB);
    bare.passes("origin master~1:master");
}

#[test]
fn a_merge_or_a_rebase_that_has_stopped_is_judged_as_it_stands() {
    for command in ["merge", "rebase"] {
        let repo = project("");
        repo.run(&format!("{CONFLICT} && ! git {command} x"));
        repo.check("")
            .finds(&["error files/conflict-marker app/x:1"]);
        repo.check("--staged").exits(2).says("resolve it");
        repo.write("app/x", tokens::github());
        repo.check("").finds(&["error secrets/github app/x:1"]);
        repo.write("app/x", "resolved\n");
        repo.check("").exits(0);
    }
}

#[test]
fn a_partial_clone_fetches_in_bulk_and_only_what_a_verdict_needs() {
    let repo = project("");
    repo.commit(
        "lib/notes.txt",
        utf16(&format!("\u{feff}{}", tokens::github()), u16::to_le_bytes),
        "a",
    );
    repo.run("git rm -q lib/notes.txt");
    repo.settle();
    assert_eq!(
        fetches(
            &cloned(&repo, "--filter=tree:0"),
            "steward check --history | grep lib/notes.txt:1"
        ),
        2
    );
    assert!(fetches(&cloned(&repo, SPARSE), "steward deadwood") <= 7);

    let clone = cloned(&repo, SPARSE);
    clone
        .sh("steward check")
        .exits(0)
        .says("old findings were not counted");
    assert_eq!(fetches(&clone, "steward check --all"), 1);
    assert_eq!(fetches(&clone, "steward check --all"), 0);

    let clone = cloned(&repo, "--filter=tree:0 --sparse");
    for event in [
        "SessionStart",
        "UserPromptSubmit",
        "SubagentStop",
        "Stop",
        "SessionEnd",
    ] {
        let payload = json!({ "session_id": "one", "cwd": clone.path, "hook_event_name": event, "prompt": "tidy" });
        clone.write("../payload", payload.to_string());
        assert_eq!(
            fetches(&clone, "steward hook agent --host claude < ../payload"),
            0,
            "{event}"
        );
    }
    assert!(clone.readiness().contains("Last session"));
}

#[test]
fn a_partial_clone_that_cannot_fetch_says_so_once_and_still_judges_what_it_has() {
    for filter in ["--filter=blob:none", "--filter=tree:0"] {
        let clone = cloned(&project(""), filter);
        clone.run("git config remote.origin.pushurl ../origin.git && git config remote.origin.url ../gone.git");
        clone
            .sh("steward check --history")
            .exits(2)
            .says_times("this partial clone lacks", 1);
        blocks_a_secret_and_passes_its_twin(&clone);
    }
}

#[test]
fn a_pass_on_a_disk_that_hides_files_from_git_does_not_stand_for_the_commit() {
    let hide = [
        "git sparse-checkout set app",
        "git update-index --assume-unchanged lib/broken && rm lib/broken",
    ];
    for hide in hide {
        let repo = Repo::with("[[build]]\nrun = \"test ! -e lib/broken\"\n");
        repo.commit("lib/broken", "", "feat: break it");
        repo.run(hide);
        repo.check("").exits(0);
        repo.blocks("", "build/failed");
    }
}

#[test]
fn what_is_not_on_disk_still_counts_and_is_never_written_over() {
    let repo = project("");
    repo.write(
        "steward.toml",
        "[[allow]]\npaths = [\"key.txt\"]\ncode = \"secrets\"\nreason = \"A sample\"\n",
    );
    repo.write("key.txt", tokens::github());
    repo.write(".claude/settings.json", "{}\n");
    repo.run("steward deadwood --archive");
    repo.settle();
    cloned(&repo, "--bare").check("--history").exits(0);

    let clone = cloned(&repo, "--filter=blob:none --no-checkout");
    clone.run("git sparse-checkout set --no-cone /app/ && git checkout -q");
    clone.write(
        "../payload",
        json!({ "cwd": clone.path, "hook_event_name": "SessionStart" }).to_string(),
    );
    assert_eq!(
        fetches(&clone, "steward hook agent --host claude < ../payload"),
        0
    );
    clone.check("--history").exits(0);
    for command in ["install --host claude", "deadwood --archive"] {
        clone
            .sh(&format!("steward {command}"))
            .exits(2)
            .says("git sparse-checkout add");
    }
    assert_eq!(clone.run("git status --porcelain"), "");
    clone.run("git sparse-checkout add /forestry-state.json /docs/");
    clone
        .sh("steward forest greenwood lib/used.py")
        .exits(1)
        .says("is there already");
}

#[test]
fn a_shallow_clone_promotes_only_what_it_can_see() {
    let repo = Repo::with("[branch]\nwork = \"dev\"\nrelease = \"master\"\n");
    repo.run("git switch -qc dev && git rm -q a.txt");
    repo.commit_all("feat: drop a");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.publish("origin dev");
    let clone = cloned(&repo, "--depth 1 --branch dev");
    clone
        .sh("steward promote -m Release")
        .exits(2)
        .says("--unshallow");
    clone.run("git fetch -q --unshallow && steward promote -m Release");
    assert_eq!(
        clone.run("git ls-tree --name-only origin/master"),
        "b.txt\nc.txt\nsteward.toml"
    );
}

#[test]
fn a_graft_cannot_send_what_was_not_read() {
    let repo = Repo::new();
    repo.run("git switch -q --orphan hidden");
    repo.commit("key.txt", tokens::github(), "feat: key");
    repo.run("git switch -q master");
    repo.commit("c.txt", "c\n", "feat: c");
    repo.run("git rev-parse HEAD HEAD~1 hidden | xargs > .git/info/grafts");
    repo.blocks("", "--convert-graft-file");
    repo.run("git replace --convert-graft-file");
    repo.passes("");
    repo.sh("git -C ../origin.git cat-file -e $(git rev-parse hidden)")
        .exits(1);
}

#[test]
fn a_repository_that_git_refuses_is_refused() {
    let repo = project("");
    repo.run("git config extensions.future true");
    repo.check("--history").exits(0);
    repo.run("git config core.repositoryFormatVersion 1");
    repo.check("--history")
        .exits(2)
        .says("unknown repository extension");

    let repo = project("");
    if repo.path.metadata().unwrap().uid() != 0 {
        return println!("only root can give a repository to another user");
    }
    repo.run("git config core.fsmonitor 'touch ../ran' && chown -R 12345 .");
    repo.check("").exits(2).says("safe.directory");
    assert!(!repo.has("../ran"));
    repo.run("git config --global safe.directory \"$PWD\" && git config --unset core.fsmonitor");
    blocks_a_secret_and_passes_its_twin(&repo);
}

#[test]
fn a_damaged_object_is_never_a_pass() {
    for (object, damage) in [
        ("HEAD~1", "rm -f"),
        ("HEAD:app", "rm -f"),
        ("HEAD~1:app/x", "truncate -s -8"),
    ] {
        let repo = Repo::new();
        repo.commit("app/x", "one\n", "feat: one");
        repo.commit("app/x", "two\n", "feat: two");
        let file = format!(
            ".git/objects/{}",
            repo.run(&format!("git rev-parse {object} | sed 's|..|&/|'"))
        );
        repo.run(&format!(
            "git commit-graph write --reachable && chmod u+w {file} && {damage} {file}"
        ));
        ["", "HEAD", "origin/master..", "--history"]
            .iter()
            .for_each(|scope| drop(repo.check(scope).exits(2)));
    }
}

#[test]
fn git_lfs_still_uploads_and_its_files_are_built() {
    if !has_tool("git-lfs") {
        return;
    }
    for setup in [
        "git lfs install --local && steward install",
        "steward install && git lfs install --local --force && steward install",
        "steward install && ! git lfs install --local",
    ] {
        let repo = Repo::empty();
        repo.run(&format!("{setup} && git lfs track '*.bin'"));
        repo.write("steward.toml", "[[build]]\nrun = \"grep -q whole a.bin\"\n");
        repo.write("a.bin", "whole\n");
        repo.commit("key.txt", tokens::github(), "feat: a");
        let uploaded = || {
            repo.run("find ../origin.git -path '*/lfs/objects/*' -type f")
                .lines()
                .count()
        };
        repo.blocks("origin master", GITHUB);
        assert_eq!(uploaded(), 0);
        repo.run("echo clean > key.txt && git commit -qa --amend --no-edit && echo edited > a.bin");
        repo.passes("origin master").says("build)");
        assert_eq!(uploaded(), 1, "{setup}");
    }
}
