//! Frontmatter means the same in each style in which people write it.

use std::collections::BTreeSet;

use serde_json::json;

use super::generator::Generator;
use super::results::{assert_same_set, strings_at};
use crate::support::{Repo, rule};

/// Most of these words mean something to YAML.
const WORDS: [&str; 11] = [
    "a", "é", "it's", "x:y", "when:", "\"q\"", "[b]", "---", "*", "\\n", "日本",
];

/// None of these entries gives the name, although some look as if they do.
const OTHER_ENTRIES: [&str; 6] = [
    "# name: no",
    "",
    "tools: [a, b]",
    "meta:\n  name: no",
    "hint: [a] [b]",
    "text: |\n  name: no",
];

/// Writes `value` plain, in quotes, as a block, or on the line below its key.
fn scalar_in_any_style(random: &mut Generator, value: &str) -> String {
    random.pick(&[
        value.to_owned(),
        json!(value).to_string(),
        format!("'{}' # why", value.replace('\'', "''")),
        format!(">-\n  {}", value.replace(' ', "\n  ")),
        format!("|\n    {value}"),
        format!("\n  {}", json!(value)),
    ])
}

/// Returns a `SKILL.md` that gives `name` among other entries.
fn skill_named(random: &mut Generator, name: &str) -> String {
    let mut entries = vec![
        format!("name: {}", scalar_in_any_style(random, name)),
        "description: Does it.".to_owned(),
    ];
    for entry in OTHER_ENTRIES {
        if random.one_in(2) {
            entries.push(entry.to_owned());
        }
    }
    random.shuffle(&mut entries);

    let indent = random.pick(&["", "", "  "]);
    let lines = entries.join("\n").replace('\n', &format!("\n{indent}"));
    rule(&format!("{indent}{lines}"), "---\nname: no\n---")
}

#[test]
fn a_value_is_the_same_in_every_style() {
    let repo = Repo::new();
    let mut random = Generator::new();

    let mut names = BTreeSet::new();
    for number in 0..200 {
        let name = format!("n{number} {} z", random.several(&WORDS, 4).join(" "));
        let text = skill_named(&mut random, &name);
        repo.write(&format!("skills/s{number}/SKILL.md"), random.encode(&text));
        names.insert(name);
    }

    let listing = repo.sh("steward skills list --format json").exits(0).json();
    assert_same_set(&strings_at(&listing["skills"], "name"), &names);
}

/// A `Pattern` is text with braces, together with all that it expands to.
#[derive(Debug)]
struct Pattern {
    written: String,
    expansions: Vec<String>,
}

/// Returns a pattern such as `a{b,{a,}}`, whose braces nest at most `depth` deep.
fn any_pattern(random: &mut Generator, depth: usize) -> Pattern {
    let prefix = random.pick(&["a", "b", ""]);
    if depth == 0 || random.one_in(4) {
        return Pattern {
            written: prefix.to_owned(),
            expansions: vec![prefix.to_owned()],
        };
    }

    let mut alternatives = Vec::new();
    let mut expansions = Vec::new();
    for _ in 0..random.number(2..=3) {
        let inner = any_pattern(random, depth - 1);
        alternatives.push(inner.written);
        for rest in inner.expansions {
            expansions.push(format!("{prefix}{rest}"));
        }
    }
    Pattern {
        written: format!("{prefix}{{{}}}", alternatives.join(",")),
        expansions,
    }
}

/// Writes `globs` as a YAML list, or as one of the strings that hosts take for a list.
fn list_in_any_style(random: &mut Generator, globs: &[String]) -> String {
    random.pick(&[
        json!(globs).to_string(),
        globs.join(","),
        format!("\"{}\"", globs.join(" , ")),
        format!("\"{}\"", globs.join("\", \"")),
        format!("\n  - {}", globs.join("\n  - ")),
        format!("|\n  {}", globs.join("\n  ")),
    ])
}

/// Each host has its own path for the rule numbered `N`, and its own key for the globs.
const RULE_FORMATS: [(&str, &str); 4] = [
    (".claude/rules/N.md", "paths"),
    (".cursor/rules/N.mdc", "globs"),
    (".github/instructions/N.instructions.md", "applyTo"),
    (
        ".kiro/steering/N.md",
        "inclusion: fileMatch\nfileMatchPattern",
    ),
];

/// A `SampleRule` is a rule file, together with the files that its globs match.
#[derive(Debug)]
struct SampleRule {
    path: String,
    text: String,
    files: BTreeSet<String>,
}

fn any_rule(random: &mut Generator, number: usize) -> SampleRule {
    let mut globs = Vec::new();
    let mut files = BTreeSet::new();
    for _ in 0..random.number(1..=3) {
        let folders = any_pattern(random, 1);
        let names = any_pattern(random, 2);
        globs.push(format!("d{}/f{}.rs", folders.written, names.written));

        for folder in &folders.expansions {
            for name in &names.expansions {
                files.insert(format!("d{folder}/f{name}.rs"));
            }
        }
    }

    let (path, key) = random.pick(&RULE_FORMATS);
    let list = list_in_any_style(random, &globs);
    SampleRule {
        path: path.replace('N', &number.to_string()),
        text: rule(&format!("{key}: {list}"), "Text."),
        files,
    }
}

#[test]
fn a_list_of_globs_means_its_expansions_in_every_style() {
    let repo = Repo::new();
    let mut random = Generator::new();

    let samples: Vec<_> = (0..80)
        .map(|number| any_rule(&mut random, number))
        .collect();
    let mut all_files = BTreeSet::new();
    for sample in &samples {
        repo.write(&sample.path, random.encode(&sample.text));
        all_files.extend(sample.files.iter().map(String::as_str));
    }

    let arguments = Vec::from_iter(all_files).join(" ");
    let listing = repo
        .sh(&format!("steward rules for --format json {arguments}"))
        .exits(0)
        .json();

    let rules = listing["rules"].as_array().unwrap();
    for sample in &samples {
        let listed = rules
            .iter()
            .find(|rule| rule["path"] == sample.path)
            .expect(&sample.text);
        let files: BTreeSet<String> = serde_json::from_value(listed["files"].clone()).unwrap();
        assert_eq!(files, sample.files, "{}", sample.text);
    }
}
