//! When steward edits a Markdown page, it changes what it means to and nothing else.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::generator::{Encoding, Generator};
use super::results::{assert_bytes, decoded_text, strings_at};
use crate::support::{Repo, allowed_name};

/// In these blocks, `@` is a link's target and `%` is the number of skills. The blocks that spell
/// out `old.md` or `6` are only examples, which `--fix` must leave alone.
const BLOCKS: [&str; 15] = [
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

/// A `SamplePage` is made of [`BLOCKS`], and is saved in one encoding.
#[derive(Debug)]
struct SamplePage {
    path: String,
    template: String,
    encoding: Encoding,
}

impl SamplePage {
    fn new(random: &mut Generator, number: usize) -> Self {
        Self {
            path: format!("p{number}.md"),
            template: random.several(&BLOCKS, 8).join("\n\n") + "\n",
            encoding: random.encoding(),
        }
    }

    /// Returns the bytes of the page when it links to `target` and states `count`.
    fn bytes(&self, target: &str, count: &str) -> Vec<u8> {
        let text = self.template.replace('@', target).replace('%', count);
        self.encoding.encode(&text)
    }
}

#[test]
fn fix_rewrites_each_stale_link_and_count_and_no_other_byte() {
    let repo = Repo::new();
    let mut random = Generator::new();
    let pages: Vec<_> = (0..40)
        .map(|number| SamplePage::new(&mut random, number))
        .collect();

    for page in &pages {
        repo.write(&page.path, page.bytes("old.md", "6"));
    }
    for number in 0..6 {
        repo.skill(&format!("skills/s{number}"));
    }
    repo.write("old.md", "# Moved\n\nText that stays the same.\n");
    repo.settle();

    for number in 6..11 {
        repo.skill(&format!("skills/s{number}"));
    }
    repo.run("git mv old.md newer.md");
    repo.commit_all("feat: more");

    repo.run("steward check --fix");

    for page in &pages {
        assert_bytes(&repo, &page.path, &page.bytes("newer.md", "11"));
    }
    repo.check("").finds(&[]);
}

const ARCHIVE: &str = "docs/SUSPECT_ARCHIVE.md";

/// A condition for revival is made of these. Most of them mean something to Markdown.
const CONDITION_PIECES: [&str; 9] = ["a", "é", " b", "*", "__", "#", "[x]", "<i>", "~~"];

/// A file's name may have these too.
const MORE_NAME_PIECES: [&str; 3] = [" + c", "&amp;", "\\"];

/// People write such text in the archive. Some of it looks like an entry, but none of it is one.
const PROSE: [&str; 5] = [
    "Text.",
    "```\n## no.py\n- **Revival conditions**: no\n```",
    "### Aside",
    "> quoted",
    "<!--\n## no.py\n-->",
];

/// Returns up to six names of files that need escaping in Markdown.
fn awkward_file_names(random: &mut Generator) -> BTreeSet<String> {
    let pieces = [CONDITION_PIECES.as_slice(), &MORE_NAME_PIECES].concat();
    (0..6)
        .map(|_| format!("f{}.py", random.several(&pieces, 3).concat()))
        .map(|name| allowed_name(&name))
        .collect()
}

/// Returns `flag` once for each of `values`, as arguments for the shell.
fn repeat_flag(flag: &str, values: &BTreeSet<String>) -> String {
    let arguments: Vec<_> = values
        .iter()
        .map(|value| format!("{flag} '{value}'"))
        .collect();
    arguments.join(" ")
}

/// Runs `steward forest coppice`, and returns the suspects that it lists.
#[track_caller]
fn suspects_after_coppice(repo: &Repo, flags: &str) -> Value {
    let output = repo.sh(&format!("steward forest coppice --format json {flags}"));
    output.exits(0).json()["suspects"].take()
}

#[test]
fn what_is_archived_is_read_back_and_promoting_it_leaves_the_rest() {
    let repo = Repo::new();
    let mut random = Generator::new();

    for _ in 0..5 {
        let introduction = random.several(&PROSE, 3).join("\n\n");
        let remark = random.pick(&PROSE);
        let prose = format!("# Ours\n\n{introduction}\n\n## Archive\n\n{remark}\n");
        repo.write(ARCHIVE, random.encode(&prose));

        let names = awkward_file_names(&mut random);
        for name in &names {
            repo.write(name, "x = 1\n");
        }

        let subject = random.several(&CONDITION_PIECES, 4).concat();
        let condition = format!("when {subject} asks");
        let paths = repeat_flag("--path", &names);
        repo.run(&format!(
            "steward deadwood --archive --revive-if '{condition}' {paths}"
        ));

        let suspects = &suspects_after_coppice(&repo, "");
        assert_eq!(strings_at(suspects, "name"), names);
        assert_eq!(strings_at(suspects, "revive_if"), [condition].into());

        let remaining = suspects_after_coppice(&repo, &repeat_flag("--promote", &names));
        assert_eq!(remaining, json!([]));

        let archive = decoded_text(&repo, ARCHIVE);
        let expected_start = format!("{prose}\n## Coppice Log");
        assert!(archive.starts_with(&expected_start), "{archive}");
    }
}
