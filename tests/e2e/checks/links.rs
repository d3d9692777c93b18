//! Tests the `links` check: links, anchors, named paths, symbolic links and hook scripts.

use serde_json::json;

use crate::support::{Output, Repo, as_saved, rule};

fn links(repo: &Repo, arguments: &str) -> Output {
    repo.check(&format!("--only links {arguments}"))
}

/// Returns a settings file whose `Stop` hook runs each of `commands`.
fn stop_hooks(commands: &[&str]) -> String {
    let hooks: Vec<_> = commands
        .iter()
        .map(|command| json!({ "command": command }))
        .collect();
    json!({ "hooks": { "Stop": [{ "hooks": hooks }] } }).to_string()
}

const PAGE_WITH_ANCHORS: &str =
    "# Title\n\n## 🚀 Set `up`!\n\n## Twice\n\n## Twice\n\n<a id=\"own\"></a>\n";

const LINKS_THAT_ONLY_LOOK_DEAD: &str = "\
[a](../a.txt) [b](/b.txt#L2) [c](my%20page.md#-set-up) [d](<my page.md#twice-1>)
[e](my%20page.md#own) [f](./) [g](https://example.invalid/x.md) [h](url) [i]({Epic})
[j](/docs/auth) [k](../build/out.md) [l](../../../issues) [m](my%20page)
`[n](gone.md)` <!-- [o](gone.md) -->

```
[p](gone.md)
```

[q](gone.md) <!-- steward:allow -->
";

#[test]
fn what_only_looks_dead_is_not_reported_and_a_near_miss_is_fixed() {
    let repo = Repo::new();
    for (path, text) in [
        (".gitignore", "build/\n"),
        ("docs/my page.md", PAGE_WITH_ANCHORS),
        ("docs/fine.md", LINKS_THAT_ONLY_LOOK_DEAD),
        ("docs/later.md", "[next](next.md) (planned)\n"),
        (
            "docs/kept.md",
            "> Superseded by the guide.\n\n[it](gone.md)\n",
        ),
        ("docs/pasted.md", "⎿ read [it](gone.md)\n⎿ done\n"),
        ("CHANGELOG.md", "[old](gone.md)\n"),
        ("templates/page.md", "[old](gone.md)\n"),
        ("dist/site/page.md", "[old](gone.md)\n"),
    ] {
        repo.write(path, text);
    }
    links(&repo, "").finds(&[]);

    repo.write("docs/dead.md", "[case](../A.txt) [depth](docs/fine.md#)\n");
    links(&repo, "--fix").finds(&[]);

    let fixed = "[case](../a.txt) [depth](fine.md#)\n";
    assert_eq!(repo.read("docs/dead.md"), fixed);
}

#[test]
fn each_form_of_dead_link_is_found_in_each_encoding() {
    let repo = Repo::new();
    let page = "[a](one.md)\n![b](two.png)\n\n[c]: ./three.md\n\n<img src=\"four.png\">\n\n\
        [e](my%20page.md#nowhere)\n";

    // Each page has a folder of its own, because links to one target would be one finding.
    let mut expected = Vec::new();
    for (index, (_, bytes)) in as_saved(page).into_iter().enumerate() {
        repo.write(&format!("docs/{index}/my page.md"), PAGE_WITH_ANCHORS);
        repo.write(&format!("docs/{index}/dead.md"), bytes);
        for line in [1, 2, 4, 6, 8] {
            expected.push(format!("warning links/broken docs/{index}/dead.md:{line}"));
        }
    }

    assert_eq!(links(&repo, "").places(), expected);
}

#[test]
fn a_file_that_a_skill_will_write_is_not_dead() {
    let repo = Repo::new();
    let body = "Write `out.md` and `docs/plan.md`.\n\
        See [this](ref.md).\n\
        Read `references/lost.md`.\n\
        Save it as `references/later.md`.";
    repo.write(
        "skills/a/SKILL.md",
        rule("name: a\ndescription: Does a.", body),
    );
    repo.write(
        "skills/a/references/real.md",
        "See [more](references/real.md).\n",
    );

    links(&repo, "").finds(&[
        "warning links/broken skills/a/SKILL.md:6",
        "warning links/path skills/a/SKILL.md:7",
    ]);
}

#[test]
fn a_rename_is_reported_in_untouched_files_and_fixed() {
    let repo = Repo::new();
    let readme = "See [it](lib/tool.py#L1), in `lib/tool.py`.\n\n[long dead](nothing.md)\n";
    let hook = "python \"$CLAUDE_PROJECT_DIR\"/lib/tool.py > log/out.sh";
    repo.write("lib/tool.py", "one\ntwo\nthree\n");
    repo.write("README.md", readme);
    repo.write(
        "docs/run.md",
        "```sh\npython lib/tool.py\n```\n\n[again](../lib/tool.py), and `src/yours.py`.\n",
    );
    repo.write("CHANGELOG.md", "Added `lib/tool.py`.\n");
    repo.write(".claude/settings.json", stop_hooks(&[hook]));
    repo.run("ln -s lib/tool.py tool");
    repo.settle();

    repo.run("mkdir src && git mv lib/tool.py src/kit.py && echo four >> src/kit.py");
    let rename = repo.commit_all("refactor: move");
    links(&repo, "")
        .says(&format!("became src/kit.py in {}", &rename[..10]))
        .finds(&[
            "warning links/broken README.md:1",
            "warning links/broken tool",
            "warning links/hook .claude/settings.json:1",
            "warning links/path README.md:1",
        ]);
    repo.passes("origin master")
        .says("likewise docs/run.md:5")
        .lacks("nothing.md");

    // Once they are published, only a full scan reports and fixes them.
    repo.commit("README.md", format!("{readme}More.\n"), "docs: more");
    repo.passes("origin master").lacks("warning");
    links(&repo, "--all --fix").finds(&["warning links/broken README.md:3"]);

    let left_over = repo.run("git grep -l lib/tool; readlink tool");
    assert_eq!(left_over, "CHANGELOG.md\nsrc/kit.py");
    assert!(repo.read("docs/run.md").contains("[again](../src/kit.py)"));
}

#[test]
fn a_named_path_is_reported_only_with_evidence() {
    let repo = Repo::new();
    for path in [
        "scripts/build.sh",
        "scripts/gone.sh",
        "notes/diary.md",
        "package.json",
    ] {
        repo.write(path, format!("{path}\n"));
    }
    repo.write(
        "CLAUDE.md",
        "Run `scripts/gone.sh`.\n\n| File |\n|---|\n| `diary.md` |\n\n\
        Edit `package.json`, or `src/app.ts`.\n",
    );
    repo.settle();

    repo.run("git rm -q scripts/gone.sh notes/diary.md package.json");
    let removal = repo.commit_all("chore: remove");
    links(&repo, "")
        .says(&format!("was removed in {}", &removal[..10]))
        .finds(&[
            "warning links/path CLAUDE.md:1",
            "warning links/path CLAUDE.md:5",
        ]);
    repo.publish("origin master");

    repo.write(
        "docs/fine.md",
        "We removed `scripts/gone.sh`.\n\n\
        See https://example.invalid/scripts/gone.sh and `other/scripts/x.sh`.\n",
    );
    repo.write(
        "docs/dead.md",
        "Start with scripts/gone.sh.\n\n\
        ```bash\nbash scripts/deploy.sh\nbash scripts/my-script.sh\n```\n",
    );
    repo.commit_all("docs: more");
    repo.passes("origin master")
        .says("links/path docs/dead.md:1")
        .says("links/path docs/dead.md:4")
        .says_times("warning links", 2)
        .lacks("docs/fine.md");
}

#[test]
fn renaming_a_heading_or_moving_a_page_breaks_links_too() {
    let repo = Repo::new();
    let guide = "## Install\n\n[a](../a.txt)\n[long dead](nothing.md)\n\nSome\nmore\nlines.\n";
    repo.write("README.md", "[how](docs/guide.md#install)\n");
    repo.write("docs/guide.md", guide);
    repo.settle();

    repo.write("docs/guide.md", guide.replace("Install", "Installing"));
    links(&repo, "")
        .finds(&["warning links/broken README.md:1"])
        .says("`#installing`");

    repo.write("docs/guide.md", guide);
    repo.run("mkdir docs/deep && git mv docs/guide.md docs/deep/");
    links(&repo, "").finds(&[
        "warning links/broken README.md:1",
        "warning links/broken docs/deep/guide.md:3",
    ]);

    links(&repo, "--fix").finds(&[]);
    assert!(repo.read("docs/deep/guide.md").contains("[a](../../a.txt)"));
}

#[test]
fn a_moved_folder_is_one_finding_and_an_allowance_covers_only_its_own_files() {
    let repo =
        Repo::with("[[allow]]\ncode = \"links\"\npaths = [\"docs/0.md\"]\nreason = \"frozen\"\n");
    for number in 0..10 {
        let target = format!("old/{number}.txt");
        repo.write(&target, format!("{number}\n"));
        repo.write(&format!("docs/{number}.md"), format!("[it](../{target})\n"));
    }
    repo.settle();

    repo.run("git mv old new");
    links(&repo, "")
        .finds(&["warning links/broken docs/1.md:1"])
        .says("\"accepted\": 1");

    links(&repo, "--fix").finds(&[]);
    assert_eq!(repo.run("git grep -l old/ docs"), "docs/0.md");
}

#[test]
fn a_dangling_link_or_a_missing_hook_script_can_be_made_to_block() {
    let repo = Repo::with("[severity]\nlinks = \"error\"\n");
    let hooks_that_run = |script: &str| {
        let guarded = "[ -f hooks/x.sh ] && sh hooks/x.sh";
        stop_hooks(&[&format!("${{CLAUDE_PLUGIN_ROOT}}/hooks/{script}"), guarded])
    };
    repo.write("hooks/start.sh", "true\n");
    repo.link("live", "a.txt");
    repo.link("outside", "../elsewhere");
    repo.commit(
        "hooks/hooks.json",
        hooks_that_run("start.sh"),
        "feat: hooks",
    );
    repo.passes("origin master");

    repo.link("dangling", "nothing");
    repo.link("loop", "loop");
    repo.commit("hooks/hooks.json", hooks_that_run("begin.sh"), "feat: more");

    repo.blocks("origin master", "the Stop hook runs hooks/begin.sh")
        .says("links/broken dangling")
        .says("links/broken loop");
}

#[test]
fn a_label_that_names_what_was_renamed_is_fixed_with_its_link() {
    let repo = Repo::new();
    let readme = |skill: &str, guide: &str| {
        format!(
            "[`{skill}`](skills/{skill}/SKILL.md), [docs/{guide}.md](docs/{guide}.md), \
            [a guide](docs/{guide}.md)\n"
        )
    };
    repo.skill("skills/triage");
    repo.write("docs/guide.md", "A guide.\n");
    repo.write("README.md", readme("triage", "guide"));
    repo.settle();

    repo.run("git mv docs/guide.md docs/manual.md && git mv skills/triage skills/sort");
    let skill = repo.read("skills/sort/SKILL.md");
    let renamed = skill.replace("name: triage", "name: sort");
    repo.write("skills/sort/SKILL.md", renamed);

    links(&repo, "--fix").finds(&[]);
    assert_eq!(repo.read("README.md"), readme("sort", "manual"));
}

#[test]
fn a_hook_is_followed_into_the_project_and_what_it_only_prints_is_not_run() {
    let repo = Repo::new();
    let settings = stop_hooks(&[
        "cd \"$CLAUDE_PROJECT_DIR\" && ./tools/lint",
        "echo \"Now run tools/test.sh\"",
    ]);
    repo.write(".claude/settings.json", settings);

    links(&repo, "")
        .finds(&["warning links/hook .claude/settings.json:1"])
        .says("runs tools/lint");

    repo.write("tools/lint", "true\n");
    links(&repo, "").finds(&[]);
}

/// Publishes `files` and the page `docs/page.md`, runs `change`, and returns the page after `--fix`.
fn page_after(files: &[&str], page: &str, change: &str) -> String {
    let repo = Repo::new();
    for (index, path) in files.iter().enumerate() {
        repo.write(path, format!("File {index}.\n"));
    }
    repo.write("docs/page.md", page);
    repo.settle();
    repo.run(change);

    let output = links(&repo, "--fix");
    let after = repo.read("docs/page.md");
    assert_eq!(output.findings().is_empty(), after != page, "{after}");
    after
}

#[test]
fn a_renamed_path_is_written_so_that_it_means_one_file() {
    let into_skill = "mkdir kit/story && git mv kit/story.md kit/story/SKILL.md";
    for (page, change, expected) in [
        ("`story.md`", into_skill, "`kit/story/SKILL.md`"),
        (
            "[story.md](../kit/story.md)",
            into_skill,
            "[kit/story/SKILL.md](../kit/story/SKILL.md)",
        ),
        ("`story.md`", "git mv kit/story.md kit/tale.md", "`tale.md`"),
        (
            "`story.md`",
            "git mv kit/story.md kit/run.sh",
            "`kit/run.sh`",
        ),
        (
            "`./bin/run.sh`",
            "git mv docs/bin/run.sh kit/go.sh",
            "`../kit/go.sh`",
        ),
        (
            "[story.md](../kit/story.md)",
            "git mv kit/story.md .",
            "[story.md](../story.md)",
        ),
    ] {
        let after = page_after(&["kit/story.md", "docs/bin/run.sh"], page, change);

        assert_eq!(after, expected, "{change}");
    }
}

#[test]
fn a_path_that_is_in_doubt_is_reported_and_left() {
    let files = ["kit/run.sh", "docs/lib/run.sh", "docs/logo.svg", "LICENSE"];
    for (page, change) in [
        ("`kit/run.sh`", "git mv kit lib"),
        ("`kit/run.sh`", "git mv kit/run.sh ."),
        ("`sh kit/run.sh`", "git mv kit '$(touch ran)'"),
        ("`kit/run.sh` → `bin/run.sh`", "git mv kit bin"),
        (
            "- Before: `kit/run.sh`\n- After: `bin/run.sh`",
            "git mv kit bin",
        ),
        ("Move `kit/run.sh` to\n`bin/run.sh`.", "git mv kit bin"),
        ("`bash kit/run.sh`", "git mv kit/run.sh kit/run.py"),
        (
            "```sh\nbash kit/run.sh\n```",
            "git mv kit/run.sh kit/run.py",
        ),
        ("```sh\ncd docs\nsh kit/run.sh\n```", "git mv kit bin"),
        ("[it](../kit/run.sh)", "cp -r kit one && git mv kit two"),
        (
            "![it](logo.svg)",
            "mkdir docs/public && git mv docs/logo.svg docs/public/",
        ),
    ] {
        assert_eq!(page_after(&files, page, change), page, "{change}");
    }
}

#[test]
fn a_link_to_a_missing_licence_is_not_pointed_at_another() {
    let repo = Repo::new();
    repo.write("LICENSE", "Terms.\n");
    repo.write("pkg/README.md", "[Terms](./LICENSE)\n");

    links(&repo, "--fix")
        .finds(&["warning links/broken pkg/README.md:1"])
        .says("may mean LICENSE");
}

#[test]
fn a_path_inside_a_skill_that_the_line_names_stays_true_when_the_skill_moves() {
    let repo = Repo::new();
    repo.write("wiki/guides/flow.md", "Steps.\n");
    repo.write(
        "wiki/README.md",
        "Follow `guides/flow.md` in the notes skill.\n",
    );
    repo.settle();

    repo.run("mkdir -p wiki/skills/notes && git mv wiki/guides wiki/skills/notes/");

    links(&repo, "").finds(&[]);
}

#[test]
fn a_hook_is_fixed_only_where_it_names_the_whole_path() {
    let repo = Repo::new();
    let others = ["sh ~/hooks/a.sh", "sh own/hooks/a.sh", "cat hooks/a.sh.txt"];
    let settings = |commands: [&str; 2]| stop_hooks(&[&commands[..], &others].concat());
    repo.write("hooks/a.sh", "true\n");
    repo.write("own/hooks/a.sh", "false\n");
    repo.write(
        ".claude/settings.json",
        settings(["sh hooks/a.sh", "./hooks/a.sh"]),
    );
    repo.settle();
    repo.run("git mv hooks/a.sh b.sh");

    links(&repo, "--fix").finds(&[]);

    assert_eq!(
        repo.read(".claude/settings.json"),
        settings(["sh ./b.sh", "./b.sh"])
    );
}

#[test]
fn the_address_of_an_own_file_follows_a_rename_and_no_other_address_is_checked() {
    let repo = Repo::new();
    let readme = |script: &str| {
        format!(
            "```sh\ncurl https://raw.githubusercontent.com/team/shop/main/{script} | sh\n```\n\n\
            [Then](https://github.com/team/shop/blob/v1.0/get.sh), \
            [theirs](https://github.com/team/other/blob/main/get.sh)\n"
        )
    };
    repo.write(
        "package.json",
        json!({ "repository": "github:team/shop" }).to_string(),
    );
    repo.write("get.sh", "true\n");
    repo.write("README.md", readme("get.sh"));
    repo.settle();
    links(&repo, "--all").finds(&[]);

    repo.run("git mv get.sh install.sh");
    repo.commit_all("refactor: rename");
    repo.passes("origin master")
        .says("links/broken README.md:2");

    links(&repo, "--all --fix").finds(&[]);
    assert_eq!(repo.read("README.md"), readme("install.sh"));
}

#[test]
fn a_manifest_that_lists_what_is_gone_is_reported() {
    let repo = Repo::new();
    let plugins = json!({ "plugins": [
        { "name": "a", "source": "./", "skills": ["./skills/one", "./skills/two"] },
        { "name": "b", "source": "./more" },
        { "name": "c", "source": { "source": "github", "repo": "team/c" } },
    ] });
    repo.write(".claude-plugin/marketplace.json", format!("{plugins:#}"));
    for folder in ["skills/one", "skills/two", "more/skills/three"] {
        repo.skill(folder);
    }
    repo.commit_all("feat: plugins");
    repo.passes("origin master").lacks("links/");

    repo.run("git rm -qr skills/two more");
    let removal = repo.commit_all("chore: remove");

    repo.passes("origin master")
        .says(&format!(
            "lists `./skills/two`, which was removed in {}",
            &removal[..10]
        ))
        .says("lists `./more`")
        .says_times("warning links/broken", 2);
}

#[test]
fn a_link_without_an_extension_is_reported_only_if_it_is_a_slip() {
    let repo = Repo::new();
    repo.write("docs/user_guide.md", "# Guide\n");
    repo.write(
        "docs/a.md",
        "[a](quick-start)\n[b](user-guide)\n[c](your-link) [d](user_guide)\n\n## Quick start\n",
    );

    links(&repo, "")
        .says("link to `#quick-start`")
        .says("link to `user_guide.md`")
        .finds(&[
            "warning links/broken docs/a.md:1",
            "warning links/broken docs/a.md:2",
        ]);
}

#[test]
fn a_link_that_a_skills_supporting_page_never_had_is_reported_only_when_it_comes() {
    let repo = Repo::new();
    repo.skill("skills/cloud");
    repo.commit(
        "skills/cloud/references/cli.md",
        "See [servers](servers.md).\n",
        "docs: copy",
    );

    repo.passes("origin master")
        .says("links/broken skills/cloud/references/cli.md:1");
    links(&repo, "--all").finds(&[]);
}

#[test]
fn hooks_beside_a_manifest_start_from_the_plugins_root() {
    let repo = Repo::new();
    let hooks = stop_hooks(&["sh ${CLAUDE_PLUGIN_ROOT}/hooks/stop.sh"]);
    repo.write(".claude-plugin/plugin.json", r#"{"name": "kit"}"#);
    repo.write(".claude-plugin/hooks/hooks.json", hooks);
    links(&repo, "").says("runs hooks/stop.sh");

    repo.write("hooks/stop.sh", "true\n");
    links(&repo, "").finds(&[]);
}
