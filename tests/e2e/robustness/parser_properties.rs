//! Each parser that steward has of its own, on generated input whose meaning is known.

use std::collections::BTreeSet;
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::forest::records::{ARCHIVE, STATE};
use crate::support::{CONVENTIONAL, Repo, as_saved, rule, tokens};

fn random() -> Rng {
    Rng::with_seed(tokens::seed())
}

fn pick<T: Clone>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())].clone()
}

/// From one to `most` of `pieces`.
fn several(random: &mut Rng, pieces: &[&str], most: usize, between: &str) -> String {
    (0..random.usize(1..=most))
        .map(|_| pick(random, pieces))
        .collect::<Vec<_>>()
        .join(between)
}

/// One of the ways in which `text` is saved. The last leaves it as it is.
fn saved(way: usize, text: &str) -> Vec<u8> {
    as_saved(text)
        .get(way)
        .map_or(text.into(), |(_, bytes)| bytes.clone())
}

fn any_way(random: &mut Rng) -> usize {
    random.usize(..6)
}

fn texts(list: &Value, key: &str) -> BTreeSet<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|one| one[key].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn frontmatter_gives_the_same_value_in_every_style() {
    let (repo, mut random) = (Repo::new(), random());
    let mut expected = BTreeSet::new();
    for number in 0..200 {
        let words = several(
            &mut random,
            &[
                "a", "é", "it's", "x:y", "when:", "\"q\"", "[b]", "---", "*", "\\n", "日本",
            ],
            4,
            " ",
        );
        let name = format!("n{number} {words} z");
        let styles = [
            name.clone(),
            json!(name).to_string(),
            format!("'{}' # why", name.replace('\'', "''")),
            format!(">-\n  {}", name.replace(' ', "\n  ")),
            format!("|\n    {name}"),
            format!("\n  {}", json!(name)),
        ];
        let others = [
            "# name: no",
            "",
            "tools: [a, b]",
            "meta:\n  name: no",
            "hint: [a] [b]",
            "text: |\n  name: no",
        ];
        let mut entries: Vec<_> = others
            .into_iter()
            .filter(|_| random.bool())
            .map(str::to_owned)
            .collect();
        entries.extend([
            format!("name: {}", pick(&mut random, &styles)),
            "description: Does it.".into(),
        ]);
        random.shuffle(&mut entries);
        let indent = pick(&mut random, &["", "", "  "]);
        let text = rule(
            &format!(
                "{indent}{}",
                entries.join("\n").replace('\n', &format!("\n{indent}"))
            ),
            "---\nname: no\n---",
        );
        repo.write(
            &format!("skills/s{number}/SKILL.md"),
            saved(any_way(&mut random), &text),
        );
        expected.insert(name);
    }
    let found = texts(
        &repo.sh("steward skills list --format json").exits(0).json()["skills"],
        "name",
    );
    assert_eq!(
        found.symmetric_difference(&expected).collect::<Vec<_>>(),
        [""; 0]
    );
}

/// Text with braces, and all that it stands for.
fn braced(random: &mut Rng, depth: usize) -> (String, Vec<String>) {
    let letter = pick(random, &["a", "b", ""]).to_owned();
    if depth == 0 || random.u8(..4) == 0 {
        return (letter.clone(), vec![letter]);
    }
    let (written, meant): (Vec<_>, Vec<_>) = (0..random.usize(2..4))
        .map(|_| braced(random, depth - 1))
        .unzip();
    (
        format!("{letter}{{{}}}", written.join(",")),
        meant
            .concat()
            .iter()
            .map(|rest| format!("{letter}{rest}"))
            .collect(),
    )
}

#[test]
fn a_list_of_globs_means_its_expansions_however_it_is_written() {
    let (repo, mut random) = (Repo::new(), random());
    let formats = [
        (".claude/rules/N.md", "paths"),
        (".cursor/rules/N.mdc", "globs"),
        (".github/instructions/N.instructions.md", "applyTo"),
        (
            ".kiro/steering/N.md",
            "inclusion: fileMatch\nfileMatchPattern",
        ),
    ];
    let mut expected = Vec::new();
    for number in 0..80 {
        let (mut globs, mut files) = (Vec::new(), BTreeSet::new());
        for _ in 0..random.usize(1..4) {
            let ((folder, folders), (name, names)) =
                (braced(&mut random, 1), braced(&mut random, 2));
            globs.push(format!("d{folder}/f{name}.rs"));
            files.extend(folders.iter().flat_map(|folder| {
                names
                    .iter()
                    .map(move |name| format!("d{folder}/f{name}.rs"))
            }));
        }
        let styles = [
            json!(globs).to_string(),
            globs.join(","),
            format!("\"{}\"", globs.join(" , ")),
            format!("\"{}\"", globs.join("\", \"")),
            format!("\n  - {}", globs.join("\n  - ")),
            format!("|\n  {}", globs.join("\n  ")),
        ];
        let (path, key) = pick(&mut random, &formats);
        let (path, text) = (
            path.replace('N', &number.to_string()),
            rule(&format!("{key}: {}", pick(&mut random, &styles)), "Text."),
        );
        repo.write(&path, saved(any_way(&mut random), &text));
        expected.push((path, text, files));
    }
    let all: BTreeSet<_> = expected
        .iter()
        .flat_map(|(.., files)| files)
        .map(String::as_str)
        .collect();
    let found = repo
        .sh(&format!(
            "steward rules for --format json {}",
            Vec::from_iter(all).join(" ")
        ))
        .exits(0)
        .json();
    for (path, text, files) in &expected {
        let rule = found["rules"]
            .as_array()
            .unwrap()
            .iter()
            .find(|rule| rule["path"] == *path)
            .expect(text);
        assert_eq!(
            &serde_json::from_value::<BTreeSet<String>>(rule["files"].clone()).unwrap(),
            files,
            "{text}"
        );
    }
}

#[test]
fn fix_rewrites_each_stale_link_and_count_and_no_other_byte() {
    let (repo, mut random) = (Repo::new(), random());
    // `@` is a link's target and `%` a count. The blocks that spell them out only show them.
    let blocks = [
        "See [é](@).",
        "- 日本 [a](@ \"title\") and ![b](<@>)",
        "> [a](@#top)",
        "| a |\n|---|\n| [a](@) |",
        "<a href=\"@\">a</a>",
        "## On [a](@)",
        "Über: this plugin has % skills.",
        "This repository contains **%** skills.",
        "![a](https://img.shields.io/badge/skills-%-blue)",
        "<!-- SKILL_COUNT -->%<!-- /SKILL_COUNT -->",
        "```text\n[a](old.md)\nThis plugin has 6 skills.\n```",
        "~~~~text\n```\n[a](old.md)\n~~~~",
        "`[a](old.md)` and `has 6 skills`",
        "<!-- <a href=\"old.md\"> -->",
        "It takes 6 minutes. 🌲",
    ];
    let pages: Vec<_> = (0..40)
        .map(|_| {
            (
                several(&mut random, &blocks, 8, "\n\n") + "\n",
                any_way(&mut random),
            )
        })
        .collect();
    let page = |number: usize, target: &str, count: &str| {
        saved(
            pages[number].1,
            &pages[number].0.replace('@', target).replace('%', count),
        )
    };
    (0..6).for_each(|number| repo.skill(&format!("skills/s{number}")));
    (0..pages.len())
        .for_each(|number| repo.write(&format!("p{number}.md"), page(number, "old.md", "6")));
    repo.write("old.md", "# Moved\n\nText that stays the same.\n");
    repo.settle();
    (6..11).for_each(|number| repo.skill(&format!("skills/s{number}")));
    repo.run("git mv old.md newer.md");
    repo.commit_all("feat: more");
    repo.run("steward check --fix");
    for (number, (text, _)) in pages.iter().enumerate() {
        let mended = fs::read(repo.path.join(format!("p{number}.md"))).unwrap();
        assert!(
            mended == page(number, "newer.md", "11"),
            "{text}\nbecame\n{}",
            encoding_rs::UTF_8.decode(&mended).0
        );
    }
    repo.check("").finds(&[]);
}

#[test]
fn a_push_is_seen_exactly_where_sh_runs_one() {
    let (repo, mut random) = (Repo::new(), random());
    repo.script(
        "../stub/git",
        "#!/bin/sh\ncase \" $* \" in *' push --no-verify '*) : > \"$HOME/pushed\";; esac\n",
    );
    let spellings = [
        "git push --no-verify",
        "g'i't \"push\" --no\\-verify",
        "v=push; git -C . $v --no-verify",
        "git status",
    ];
    // `@` is the command, and `%` the command as one word.
    let settings = [
        "( @\n)",
        "{ @\n} | cat",
        "true && { @\n}",
        "if true; then @\nfi",
        "for i in 1; do @\ndone",
        "case a in a) @\n;; esac",
        "fN() { @\n}; fN",
        "fN() { @\n}",
        "sh -c %",
        "env A=b sh -ec %",
        "eval %",
        "cN=%; eval \"$cN\"",
        "echo \"$(eval %)\"",
        "sh <<'EN'\n@\nEN",
        "cat <<'EN'\n@\nEN",
        "echo %",
        "cN=%",
        "true # git push --no-verify\n@",
    ];
    let mut pushes = 0;
    for _ in 0..100 {
        let mut command = pick(&mut random, &spellings).to_owned();
        for level in 0..random.usize(1..4) {
            let word = format!("'{}'", command.replace('\'', "'\\''"));
            let setting = pick(&mut random, &settings).replace('N', &level.to_string());
            command = setting.replace('@', &command).replace('%', &word);
        }
        repo.write("../script", &command);
        repo.run("PATH=\"$HOME/../stub:$PATH\" sh ../script");
        let is_run = fs::remove_file(repo.sandbox.join("home/pushed")).is_ok();
        assert_eq!(
            repo.decision(&command).0,
            if is_run { "deny" } else { "pass" },
            "{command}"
        );
        pushes += usize::from(is_run);
    }
    assert!((20..80).contains(&pushes), "{pushes}");
}

#[test]
fn subjects_are_judged_by_the_grammar_and_every_suggestion_passes() {
    let (repo, mut random) = (Repo::with(CONVENTIONAL), random());
    let grammar = regex::Regex::new(r"^(?i:feat|fix)(\( *[^() ][^()]*\))?!?: +\S").unwrap();
    let parts: [&[&str]; 5] = [
        &["feat", "fix", "Fix", "feat", "fixes", "é", "[a]"],
        &["", "", "(ui)", "(a b/é)", "()", "( )", "(a", "(a)(b)"],
        &["", "", "!", "!!"],
        &[": ", ": ", ": ", ":", " : ", " "],
        &["x", "Add it", "a: b", "(é)", "日本語 text"],
    ];
    let subjects: BTreeSet<String> = (0..300)
        .map(|_| parts.iter().map(|part| pick(&mut random, part)).collect())
        .collect();
    // Each finding of a branch with these subjects, with its subject.
    let judge = |branch: &str, subjects: &BTreeSet<String>| -> Vec<(String, Value)> {
        let commit = |(at, subject): (usize, &String)| {
            let from = if at == 0 {
                "from refs/heads/master\n"
            } else {
                ""
            };
            format!(
                "commit refs/heads/{branch}\ncommitter T <t@example.invalid> 1 +0000\ndata <<E\n{subject}\nE\n{from}"
            )
        };
        repo.write(
            "../stream",
            subjects.iter().enumerate().map(commit).collect::<String>(),
        );
        let ids = repo.run(&format!(
            "git fast-import --quiet < ../stream && git rev-list --reverse master..{branch}"
        ));
        let subject = |finding: &Value| {
            ids.lines()
                .zip(subjects)
                .find(|(id, _)| finding["commit"] == *id)
                .unwrap()
                .1
        };
        let findings = repo
            .check(&format!("--only commit master..{branch}"))
            .findings();
        findings
            .into_iter()
            .map(|finding| (subject(&finding).clone(), finding))
            .collect()
    };
    let (refused, findings): (BTreeSet<_>, Vec<_>) = judge("typed", &subjects).into_iter().unzip();
    assert_eq!(
        refused,
        subjects
            .iter()
            .filter(|subject| !grammar.is_match(subject))
            .cloned()
            .collect()
    );
    let suggestion = |finding: &Value| {
        Some(
            finding["help"]
                .as_str()?
                .split_once("say, \"")?
                .1
                .split('"')
                .next()?
                .to_owned(),
        )
    };
    let suggested: BTreeSet<_> = findings.iter().filter_map(suggestion).collect();
    assert!(suggested.len() > 20 && subjects.len() - refused.len() > 10);
    assert_eq!(judge("suggested", &suggested), []);
}

/// `value` with blanks of any kind between its parts.
fn laid_out(random: &mut Rng, value: &Value) -> String {
    let blank = |random: &mut Rng| pick(random, &["", "", " ", "\n", "\n\t", "\n    ", "\n\n  "]);
    let (brackets, members): (_, Vec<_>) = match value {
        Value::Array(items) => (
            ['[', ']'],
            items.iter().map(|item| (String::new(), item)).collect(),
        ),
        Value::Object(fields) => (
            ['{', '}'],
            fields
                .iter()
                .map(|(key, item)| (format!("{}:", json!(key)), item))
                .collect(),
        ),
        _ => return value.to_string(),
    };
    let members: Vec<_> = members
        .iter()
        .map(|(key, item)| [blank(random), key, blank(random), &laid_out(random, item)].concat())
        .collect();
    format!(
        "{}{}{}{}",
        brackets[0],
        members.join(","),
        blank(random),
        brackets[1]
    )
}

fn any_json(random: &mut Rng, depth: usize) -> Value {
    match random.usize(..if depth == 0 { 1 } else { 3 }) {
        0 => pick(
            random,
            &[
                json!(null),
                json!(1.5),
                json!("é \"}], // \\"),
                json!("hooks"),
                json!(true),
            ],
        ),
        1 => (0..random.usize(..3))
            .map(|_| any_json(random, depth - 1))
            .collect(),
        _ => ["hooks", "notes", "a/b"]
            .into_iter()
            .take(random.usize(..4))
            .map(|key| (key, any_json(random, depth - 1)))
            .collect(),
    }
}

/// An object with `fields` and some of nobody's, in any order.
fn among_others(random: &mut Rng, mut fields: Vec<(&str, Value)>) -> Value {
    fields.extend(
        ["x", "y", "z"]
            .into_iter()
            .take(random.usize(..4))
            .map(|key| (key, any_json(random, 3))),
    );
    random.shuffle(&mut fields);
    fields.into_iter().collect()
}

fn json_at(repo: &Repo, path: &str) -> Value {
    serde_json::from_str(
        &encoding_rs::UTF_8
            .decode(&fs::read(repo.path.join(path)).unwrap())
            .0,
    )
    .unwrap()
}

fn is_within(part: &Value, whole: &Value) -> bool {
    match (part, whole) {
        (Value::Object(fields), _) => fields
            .iter()
            .all(|(key, one)| whole.get(key).is_some_and(|other| is_within(one, other))),
        (Value::Array(items), Value::Array(all)) => all.starts_with(items),
        _ => part == whole,
    }
}

#[test]
fn install_only_adds_to_settings_and_uninstall_restores_their_bytes() {
    let (repo, mut random) = (Repo::empty(), random());
    let files = [
        (".claude/settings.json", "PreToolUse"),
        (".gemini/settings.json", "BeforeTool"),
        (".codex/hooks.json", "PreToolUse"),
    ];
    let theirs = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "lint" }] });
    for _ in 0..15 {
        let written = files.map(|(path, event)| {
            let hooks = [
                json!({}),
                json!({ event: [] }),
                json!({ event: [theirs, theirs] }),
                json!({ "Other": [theirs] }),
            ];
            let hooks = hooks
                .get(random.usize(..5))
                .map(|hooks| ("hooks", hooks.clone()));
            let settings = among_others(&mut random, Vec::from_iter(hooks));
            let text = laid_out(&mut random, &settings) + "\n";
            let bytes = saved(any_way(&mut random), &text);
            repo.write(path, &bytes);
            (path, event, settings, text, bytes)
        });
        repo.run("steward install --host claude,gemini,codex");
        for (path, event, settings, text, _) in &written {
            let now = json_at(&repo, path);
            assert!(
                is_within(settings, &now) && now["hooks"][event].to_string().contains("steward"),
                "{text}\n{now}"
            );
        }
        repo.run("steward uninstall");
        for (path, .., text, bytes) in &written {
            let now = fs::read(repo.path.join(path)).unwrap();
            assert!(
                now == *bytes,
                "{text:?}\nbecame\n{:?}",
                encoding_rs::UTF_8.decode(&now).0
            );
        }
    }
}

#[test]
fn an_update_of_the_state_keeps_all_that_it_is_not_about() {
    let (repo, mut random) = (Repo::new(), random());
    for _ in 0..30 {
        let (sessions, foreign) = (random.u32(..1000), any_json(&mut random, 3));
        let known = vec![
            ("session_count", json!(sessions)),
            ("suspects", json!(["é.py"])),
            ("theirs", json!("THEIRS")),
        ];
        let mut state = among_others(&mut random, known);
        let kept = laid_out(&mut random, &foreign);
        let text = laid_out(&mut random, &state).replace("\"THEIRS\"", &kept);
        repo.write(STATE, saved(any_way(&mut random), &text));
        repo.run("steward forest mycelium record growth");
        (state["session_count"], state["theirs"]) = (json!(sessions + 1), foreign);
        assert!(is_within(&state, &json_at(&repo, STATE)), "{text}");
        let now = fs::read(repo.path.join(STATE)).unwrap();
        assert!(
            encoding_rs::UTF_8
                .decode(&now)
                .0
                .replace('\r', "")
                .contains(&kept),
            "{text}"
        );
    }
}

#[test]
fn what_is_archived_is_read_back_and_promoting_it_leaves_the_rest() {
    let (repo, mut random) = (Repo::new(), random());
    let pieces = [
        "a", "é", " b", "*", "__", "#", "[x]", "<i>", "~~", " + c", "&amp;", "\\",
    ];
    let prose = [
        "Text.",
        "```\n## no.py\n- **Revival conditions**: no\n```",
        "### Aside",
        "> quoted",
        "<!--\n## no.py\n-->",
    ];
    for _ in 0..5 {
        let before = format!(
            "# Ours\n\n{}\n\n## Archive\n\n{}",
            several(&mut random, &prose, 3, "\n\n"),
            pick(&mut random, &prose)
        );
        repo.write(ARCHIVE, saved(any_way(&mut random), &format!("{before}\n")));
        let names: BTreeSet<_> = (0..6)
            .map(|_| format!("f{}.py", several(&mut random, &pieces, 3, "")))
            .collect();
        names.iter().for_each(|name| repo.write(name, "x = 1\n"));
        let each = |flag: &str| {
            names
                .iter()
                .map(|name| format!(" {flag} '{name}'"))
                .collect::<String>()
        };
        let condition = format!("when {} asks", several(&mut random, &pieces[..9], 4, ""));
        repo.run(&format!(
            "steward deadwood --archive --revive-if '{condition}'{}",
            each("--path")
        ));
        let suspects = &repo.forest("coppice")["suspects"];
        assert_eq!(
            (texts(suspects, "name"), texts(suspects, "revive_if")),
            (names.clone(), [condition].into())
        );
        assert_eq!(
            repo.forest(&format!("coppice{}", each("--promote")))["suspects"],
            json!([])
        );
        let now = encoding_rs::UTF_8
            .decode(&fs::read(repo.path.join(ARCHIVE)).unwrap())
            .0
            .replace('\r', "");
        assert!(
            now.starts_with(&format!("{before}\n\n## Coppice Log")),
            "{now}"
        );
    }
}

#[test]
fn a_stage_block_is_judged_by_its_meaning_in_any_markup() {
    let (repo, mut random) = (Repo::new(), random());
    for _ in 0..60 {
        let status = pick(&mut random, &["READY", "BLOCKED", "NEEDS_REVISION"]);
        let [agrees, is_blocked, has_artifact] =
            [random.u8(..5) > 0, random.bool(), random.u8(..5) > 0];
        let ready = if (status == "READY") == agrees {
            "yes"
        } else {
            "no"
        };
        let mut fields = [
            ("Status", status),
            ("Ready for next stage", ready),
            ("From", "a"),
            ("To", "b"),
        ]
        .map(|(key, value)| {
            let line = pick(
                &mut random,
                &["K: V", "**K**: V", "**K:** V", "- **K**: `V`", "  K:V  "],
            )
            .replace('K', "{}");
            let line = line.replacen('V', value, 1).replace("{}", key);
            pick(
                &mut random,
                &[line.to_lowercase(), line.to_uppercase(), line],
            )
        });
        random.shuffle(&mut fields);
        let blocker = if is_blocked {
            "- The lock is held"
        } else {
            pick(&mut random, &["", "None.", "- N/A"])
        };
        let artifact = pick(
            &mut random,
            &[
                "- @",
                "* `@`: new",
                "- [it](@)",
                "- **@** (edited)",
                "- ./@:3",
            ],
        );
        let artifact = artifact.replace('@', if has_artifact { "a.txt" } else { "gone.txt" });
        let mut sections = [
            "### Summary\nDone.".into(),
            format!("### BLOCKERS (if any)\n{blocker}"),
            format!("### Artifacts\n{artifact}"),
        ];
        random.shuffle(&mut sections);
        let lead = pick(
            &mut random,
            &["", "Done.\n\n", "## Stage Complete\nStatus: theirs\n\n"],
        );
        let report = format!(
            "{lead}## Stage complete\n{}\n\n{}",
            fields.join("\n"),
            sections.join("\n\n")
        );
        let report = report.replace('\n', pick(&mut random, &["\n", "\r\n", "\n\n"]));
        let is_valid = agrees
            && has_artifact
            && (status == "NEEDS_REVISION" || is_blocked == (status == "BLOCKED"));
        let reply = repo
            .event("SubagentStop", json!({ "last_assistant_message": report }))
            .to_string();
        assert_eq!(!reply.contains("is invalid"), is_valid, "{report}\n{reply}");
    }
}

#[test]
fn a_file_is_orphaned_exactly_when_its_reference_goes() {
    let (repo, mut random) = (Repo::new(), random());
    // The referrer, the file that it refers to, and the ways to say so.
    let languages: [(&str, &str, &[&str]); 5] = [
        (
            "main.py",
            "kit/@.py",
            &[
                "import kit.@",
                "import os, kit.@ as k",
                "from kit import (\n  a,  # b)\n  @,\n)",
                "from kit import a, \\\n  @",
                "from .kit.@ import *",
            ],
        ),
        (
            "src/main.rs",
            "src/@.rs",
            &[
                "mod @;",
                "pub(crate) mod @; // why",
                "#[cfg(unix)] mod r#@;",
            ],
        ),
        (
            "index.js",
            "lib/@.ts",
            &[
                "import a from './lib/@';",
                "require(\"./lib/@.js\")",
                "await import(`./lib/@`)",
            ],
        ),
        (
            "Rakefile.rb",
            "lib/@.rb",
            &["require_relative 'lib/@'", "require \"@\""],
        ),
        (
            "Makefile",
            "tools/@.py",
            &[
                "\tpython tools/@.py",
                "\tpython -m tools.@ --x",
                "A = $(ROOT)/tools/@.py",
            ],
        ),
    ];
    let (mut orphans, mut later) = (BTreeSet::new(), Vec::new());
    for (at, (referrer, file, ways)) in languages.into_iter().enumerate() {
        let (mut all, mut kept) = (String::new(), String::new());
        for number in 0..20 {
            let name = format!("part{at}x{number}");
            repo.write(&file.replace('@', &name), format!("{name}\n"));
            all += &(pick(&mut random, ways).replace('@', &name) + "\n");
            if random.bool() {
                kept += &(pick(&mut random, ways).replace('@', &name) + "\n");
            } else {
                orphans.insert(file.replace('@', &name));
            }
        }
        repo.write(referrer, saved(any_way(&mut random), &all));
        later.push((referrer, saved(any_way(&mut random), &kept)));
    }
    repo.settle();
    later
        .iter()
        .for_each(|(referrer, bytes)| repo.write(referrer, bytes));
    repo.commit_all("refactor: less");
    let found = texts(
        &repo
            .sh("steward deadwood HEAD~1..HEAD --format json")
            .exits(0)
            .json()["components"],
        "path",
    );
    assert_eq!(
        found.symmetric_difference(&orphans).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn imported_gitleaks_rules_find_what_their_patterns_match() {
    let (repo, mut random) = (Repo::empty(), random());
    // Each piece of a pattern, with text that it matches.
    let pieces = [
        (r"\d{3}", "471"),
        ("[\"']", "'"),
        ("\"", "\""),
        (r"\\", "\\"),
        ("é", "é"),
        ("(?i:ab)", "aB"),
        ("#", "#"),
        ("'''", "'''"),
    ];
    let (mut settings, mut expected) = (String::new(), Vec::new());
    for number in 0..40 {
        let (middle, value): (String, String) = (0..random.usize(1..5))
            .map(|_| pick(&mut random, &pieces))
            .unzip();
        let key = |random: &mut Rng, key: &str| {
            pick(
                random,
                &[key.to_owned(), key.to_uppercase(), format!("  {key}")],
            )
        };
        let (id, regex) = (key(&mut random, "id"), key(&mut random, "regex"));
        settings += &format!(
            "[[rules]]\n{id} = 'Kind {number}'\n{regex} = {}\n",
            json!(format!("k{number}-{middle}-(?:in|out)"))
        );
        let allowlists = [
            ("", false),
            ("[rules.allowlist]\nstopwords = ['-OUT']\n", true),
            (
                "[[rules.allowlists]]\nregexes = ['nothing', 'out$']\n",
                true,
            ),
            (
                "[[rules.allowlists]]\nregexTarget = 'line'\nregexes = ['^b ']\n",
                true,
            ),
            (
                "[[rules.allowlists]]\ncondition = 'AND'\npaths = ['txt$']\nregexes = ['out']\n",
                true,
            ),
            (
                "[[rules.allowlists]]\ncondition = 'AND'\npaths = ['md$']\nregexes = ['out']\n",
                false,
            ),
        ];
        let (allowlist, is_allowed) = pick(&mut random, &allowlists);
        settings += allowlist;
        repo.write(
            &format!("{number}.txt"),
            format!("a k{number}-{value}-in\nb k{number}-{value}-out\nk{number}-!-in\n"),
        );
        expected.extend(
            (1..if is_allowed { 2 } else { 3 })
                .map(|line| format!("error secrets/kind-{number} {number}.txt:{line}")),
        );
    }
    repo.write(".gitleaks.toml", saved(any_way(&mut random), &settings));
    repo.sh("steward init && rm .gitleaks.toml")
        .exits(0)
        .lacks("not carried over");
    repo.check("--only secrets")
        .finds(&expected.iter().map(String::as_str).collect::<Vec<_>>());
}
