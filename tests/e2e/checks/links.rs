//! Links, anchors, named paths, symbolic links and hook scripts.

use crate::support::{Repo, as_saved, rule};

#[test]
fn a_dead_link_is_found_and_what_only_looks_dead_is_not() {
    let repo = Repo::new();
    repo.write(".gitignore", "build/\n");
    repo.write(
        "docs/my page.md",
        "# Title\n\n## 🚀 Set `up`!\n\n## Twice\n\n## Twice\n\n<a id=\"own\"></a>\n",
    );
    let fine = "[a](../a.txt) [b](/b.txt#L2) [c](my%20page.md#-set-up) [d](<my page.md#twice-1>) [e](my%20page.md#own) [f](./)\n\
        [g](https://example.invalid/x.md) [h](url) [i]({Epic}) [j](/docs/auth) [k](../build/out.md) [l](../../../issues) [m](my%20page)\n\
        `[n](gone.md)` <!-- [o](gone.md) -->\n\n```\n[p](gone.md)\n```\n\n[q](gone.md) <!-- steward:allow -->\n";
    repo.write("docs/fine.md", fine);
    repo.write("docs/later.md", "[next](next.md) (planned)\n");
    repo.write(
        "docs/kept.md",
        "> Superseded by the guide.\n\n[it](gone.md)\n",
    );
    repo.write("docs/pasted.md", "⎿ read [it](gone.md)\n⎿ done\n");
    ["CHANGELOG.md", "templates/page.md", "dist/site/page.md"]
        .iter()
        .for_each(|path| repo.write(path, "[old](gone.md)\n"));
    repo.check("--only links").finds(&[]);

    let dead = "[a](one.md)\n![b](two.png)\n\n[c]: ./three.md\n\n<img src=\"four.png\">\n\n[e](my%20page.md#nowhere)\n";
    for (how, bytes) in as_saved(dead) {
        repo.write("docs/dead.md", bytes);
        let expected =
            [1, 2, 4, 6, 8].map(|line| format!("warning links/broken docs/dead.md:{line}"));
        assert_eq!(repo.check("--only links").places(), expected, "{how}");
    }
    repo.write("docs/dead.md", "[case](../A.txt) [depth](docs/fine.md#)\n");
    repo.check("--only links --fix").finds(&[]);
    assert_eq!(
        repo.read("docs/dead.md"),
        "[case](../a.txt) [depth](fine.md#)\n"
    );
}

#[test]
fn a_file_that_a_skill_will_write_is_not_dead() {
    let repo = Repo::new();
    repo.write(
        "skills/a/references/real.md",
        "See [more](references/real.md).\n",
    );
    let body = "Write `out.md` and `docs/plan.md`.\nSee [this](ref.md).\nRead `references/lost.md`.\nSave it as `references/later.md`.";
    repo.write(
        "skills/a/SKILL.md",
        rule("name: a\ndescription: Does a.", body),
    );
    repo.check("").finds(&[
        "warning links/broken skills/a/SKILL.md:6",
        "warning links/path skills/a/SKILL.md:7",
    ]);
}

#[test]
fn a_rename_is_reported_in_untouched_files_and_fixed() {
    let repo = Repo::new();
    repo.write("lib/tool.py", "one\ntwo\nthree\n");
    repo.write(
        "README.md",
        "See [it](lib/tool.py#L1), in `lib/tool.py`.\n\n[old debt](nothing.md)\n",
    );
    repo.write(
        "docs/run.md",
        "```sh\npython lib/tool.py\n```\n\n[again](../lib/tool.py), and `src/yours.py`.\n",
    );
    repo.write("CHANGELOG.md", "Added `lib/tool.py`.\n");
    repo.write(
        ".claude/settings.json",
        r#"{"hooks": {"Stop": [{"hooks": [{"command": "python \"$CLAUDE_PROJECT_DIR\"/lib/tool.py > log/out.sh"}]}]}}"#,
    );
    repo.run("ln -s lib/tool.py tool");
    repo.settle();
    repo.run("mkdir src && git mv lib/tool.py src/kit.py && echo four >> src/kit.py");
    let moved = repo.commit_all("refactor: move");
    repo.check("")
        .says(&format!("became src/kit.py in {}", &moved[..10]))
        .finds(&[
            "warning links/broken README.md:1",
            "warning links/broken tool",
            "warning links/hook .claude/settings.json:1",
            "warning links/path README.md:1",
        ]);
    repo.passes("origin master")
        .says("likewise docs/run.md:5")
        .lacks("nothing.md");
    repo.commit(
        "README.md",
        repo.read("README.md") + "More.\n",
        "docs: more",
    );
    repo.passes("origin master").lacks("warning");

    repo.check("--all --fix")
        .finds(&["warning links/broken README.md:3"]);
    assert_eq!(
        repo.run("git grep -l lib/tool; readlink tool"),
        "CHANGELOG.md\nsrc/kit.py"
    );
    assert!(repo.read("docs/run.md").contains("[again](../src/kit.py)"));
}

#[test]
fn a_named_path_needs_evidence() {
    let repo = Repo::new();
    [
        "scripts/build.sh",
        "scripts/gone.sh",
        "notes/diary.md",
        "package.json",
    ]
    .iter()
    .for_each(|path| repo.write(path, format!("{path}\n")));
    repo.write(
        "CLAUDE.md",
        "Run `scripts/gone.sh`.\n\n| File |\n|---|\n| `diary.md` |\n\nEdit `package.json`, or `src/app.ts`.\n",
    );
    repo.settle();
    repo.run("git rm -q scripts/gone.sh notes/diary.md package.json");
    let removal = repo.commit_all("chore: remove");
    repo.check("")
        .says(&format!("was removed in {}", &removal[..10]))
        .finds(&[
            "warning links/path CLAUDE.md:1",
            "warning links/path CLAUDE.md:5",
        ]);
    repo.publish("origin master");
    repo.write(
        "docs/a.md",
        "We removed `scripts/gone.sh`.\n\nSee https://example.invalid/scripts/gone.sh and `other/scripts/x.sh`.\n",
    );
    repo.check("").finds(&[]);
    repo.write(
        "docs/a.md",
        "Start with scripts/gone.sh.\n\n```bash\nbash scripts/deploy.sh\nbash scripts/my-script.sh\n```\n",
    );
    repo.commit_all("docs: a");
    repo.passes("origin master")
        .says("links/path docs/a.md:1")
        .says("links/path docs/a.md:4")
        .says_times("warning links", 2);
}

#[test]
fn renaming_a_heading_or_moving_a_page_breaks_links_too() {
    let repo = Repo::new();
    repo.write("README.md", "[how](docs/guide.md#install)\n");
    repo.write(
        "docs/guide.md",
        "## Install\n\n[a](../a.txt)\n[old debt](nothing.md)\n\nSome\nmore\nlines.\n",
    );
    repo.settle();
    repo.write(
        "docs/guide.md",
        repo.read("docs/guide.md").replace("Install", "Installing"),
    );
    repo.check("")
        .finds(&["warning links/broken README.md:1"])
        .says("`#installing`");
    repo.run("git checkout -q docs && mkdir docs/deep && git mv docs/guide.md docs/deep/");
    repo.check("").finds(&[
        "warning links/broken README.md:1",
        "warning links/broken docs/deep/guide.md:3",
    ]);
    repo.check("--fix").finds(&[]);
    assert!(repo.read("docs/deep/guide.md").contains("[a](../../a.txt)"));
}

#[test]
fn a_moved_folder_is_one_finding_and_an_allowance_covers_only_its_own_files() {
    let repo =
        Repo::with("[[allow]]\ncode = \"links\"\npaths = [\"docs/0.md\"]\nreason = \"frozen\"\n");
    for number in 0..10 {
        repo.write(&format!("old/{number}.txt"), format!("{number}\n"));
        repo.write(
            &format!("docs/{number}.md"),
            format!("[it](../old/{number}.txt)\n"),
        );
    }
    repo.settle();
    repo.run("git mv old new");
    repo.check("")
        .finds(&["warning links/broken docs/1.md:1"])
        .says("\"accepted\": 1");
    repo.check("--fix").finds(&[]);
    assert_eq!(repo.run("git grep -l old/ docs"), "docs/0.md");
}

#[test]
fn a_dangling_link_or_a_missing_hook_script_can_be_made_to_block() {
    let repo = Repo::with("[severity]\nlinks = \"error\"\n");
    repo.write("hooks/start.sh", "true\n");
    let hooks = |script: &str| {
        format!(
            r#"{{"hooks": {{"Stop": [{{"hooks": [{{"command": "${{CLAUDE_PLUGIN_ROOT}}/hooks/{script}"}}, {{"command": "[ -f hooks/x.sh ] && sh hooks/x.sh"}}]}}]}}}}"#
        )
    };
    repo.run("ln -s a.txt live && ln -s ../elsewhere outside");
    repo.commit("hooks/hooks.json", hooks("start.sh"), "feat: hooks");
    repo.passes("origin master");
    repo.run("ln -s nothing dangling && ln -s loop loop");
    repo.commit("hooks/hooks.json", hooks("begin.sh"), "feat: more");
    repo.blocks("origin master", "the Stop hook runs hooks/begin.sh")
        .says("links/broken dangling")
        .says("links/broken loop");
}

#[test]
fn a_label_that_names_what_was_renamed_is_mended_with_its_link() {
    let repo = Repo::new();
    repo.skill("skills/triage");
    repo.write("docs/guide.md", "A guide.\n");
    let page = |skill: &str, guide: &str| {
        format!(
            "[`{skill}`](skills/{skill}/SKILL.md), [docs/{guide}.md](docs/{guide}.md), [a guide](docs/{guide}.md)\n"
        )
    };
    repo.write("README.md", page("triage", "guide"));
    repo.settle();
    repo.run("git mv docs/guide.md docs/manual.md && git mv skills/triage skills/sort");
    repo.write(
        "skills/sort/SKILL.md",
        repo.read("skills/sort/SKILL.md")
            .replace("name: triage", "name: sort"),
    );
    repo.check("--fix").finds(&[]);
    assert_eq!(repo.read("README.md"), page("sort", "manual"));
}

#[test]
fn a_hook_is_followed_into_the_project_and_what_it_only_prints_is_not_run() {
    let repo = Repo::new();
    let commands = [
        r#"cd \"$CLAUDE_PROJECT_DIR\" && ./tools/lint"#,
        r#"echo \"Now run tools/test.sh\""#,
    ];
    let hooks = commands
        .map(|command| format!(r#"{{"command": "{command}"}}"#))
        .join(",");
    repo.write(
        ".claude/settings.json",
        format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{hooks}]}}]}}}}"#),
    );
    repo.check("")
        .finds(&["warning links/hook .claude/settings.json:1"])
        .says("runs tools/lint");
    repo.write("tools/lint", "true\n");
    repo.check("").finds(&[]);
}
