//! This module reads the targets of a Makefile or a justfile, as far as that needs no evaluation.

use std::collections::HashMap;

use super::arguments::Arguments;
use super::task::{Meaning, Task};
use crate::fs::path::RepoPath;
use crate::setup::init::builds::files::{Files, resolve};
use crate::setup::init::builds::shell::{OnError, UNKNOWN};
use crate::text::shell_quote;

/// Make gives these variables a value itself.
const PREDEFINED: [(&str, &str); 4] = [
    ("MAKE", "make"),
    ("CC", "cc"),
    ("CXX", "c++"),
    ("RM", "rm -f"),
];

/// A longer value is taken for unknown, since each variable could double the one before.
const MAX_VALUE_BYTES: usize = 2000;

/// A `Runner` is a program that runs the targets of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runner {
    Make,
    Just,
}

impl Runner {
    /// Returns the program's name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Make => "make",
            Self::Just => "just",
        }
    }

    /// Returns the file that the program reads in `dir`.
    pub fn file_in(self, files: &Files, dir: &RepoPath) -> Option<RepoPath> {
        match self {
            Self::Make => files.first_of(dir, &["GNUmakefile", "makefile", "Makefile"]),
            Self::Just => files.first_of(dir, &["justfile", "Justfile", ".justfile"]),
        }
    }

    /// Returns the names of the targets in `text`.
    pub fn targets(self, text: &str) -> Vec<String> {
        let rules = self.rules(text).into_iter();
        rules.flat_map(|rule| rule.targets).collect()
    }

    /// Returns what a call with the arguments `words` means in `dir`.
    pub fn meaning(self, files: &Files, words: &[String], dir: &RepoPath) -> Option<Meaning> {
        let folder_options: &[&str] = match self {
            Self::Make => &["-C", "--directory"],
            Self::Just => &["-d", "--working-directory"],
        };
        let file_options = ["-f", "--file", "--justfile"];
        let arguments = Arguments::parse(words, &[folder_options, &file_options].concat());

        let folder = resolve(dir, arguments.value(folder_options).unwrap_or("."))?;
        let file = match (arguments.value(&file_options), self) {
            (Some(file), Self::Make) => resolve(&folder, file)?,
            (Some(file), Self::Just) => resolve(dir, file)?,
            (None, _) => self.file_in(files, &folder)?,
        };
        let rules = self.rules(&files.text(&file)?);

        let mut names = arguments.operands.clone();
        names.retain(|name| !name.contains('=') && name.parse::<u32>().is_err());
        if names.is_empty() {
            let mut targets = rules.iter().flat_map(|rule| &rule.targets);
            names.push(targets.find(|name| !name.starts_with('.'))?);
        }

        let mut tasks = Vec::new();
        for &name in &names {
            let scripts = self.scripts(&rules, name, &file.relative_to(&folder));
            let Some(scripts) = scripts else {
                return Some(Meaning::opaque(&names));
            };
            tasks.push(Task {
                file: file.clone(),
                name: name.to_owned(),
                dir: folder.clone(),
                scripts,
                on_error: OnError::GoOn,
            });
        }
        Some(Meaning::Tasks(tasks))
    }

    /// Returns what the target `name` runs, if `rules` have it. They are those of `file`.
    fn scripts(self, rules: &[Rule], name: &str, file: &str) -> Option<Vec<String>> {
        let defining = |name: &str| {
            let name = name.to_owned();
            rules.iter().filter(move |it| it.targets.contains(&name))
        };
        defining(name).next()?;

        let mut scripts = Vec::new();
        for rule in defining(name) {
            for needed in &rule.needs {
                // A file that no rule names is a source, or is made by a pattern.
                let is_file = needed.contains(['.', '/']) && defining(needed).next().is_none();
                if !is_file {
                    let [file, needed] = [file, needed].map(shell_quote);
                    scripts.push(format!("{} -f {file} {needed}", self.name()));
                }
            }

            if rule.lines.first().is_some_and(|it| it.starts_with("#!")) {
                scripts.push(rule.lines.join("\n"));
                continue;
            }
            for line in &rule.lines {
                let command = line.trim_start_matches(['@', '+', '-', ' ']);
                if line[..line.len() - command.len()].contains('-') {
                    scripts.push(format!("({command}\n) || true"));
                } else {
                    scripts.push(command.to_owned());
                }
            }
        }
        Some(scripts)
    }

    fn rules(self, text: &str) -> Vec<Rule> {
        let predefined = PREDEFINED.map(|(name, value)| (name, value.to_owned()));
        let mut variables = HashMap::from(predefined);
        let mut rules: Vec<Rule> = Vec::new();

        let joined = text.replace("\\\n", " ");
        for line in joined.lines() {
            let is_indented =
                line.starts_with('\t') || (self == Self::Just && line.starts_with(' '));
            if is_indented {
                if let Some(rule) = rules.last_mut() {
                    rule.lines.push(line.trim().to_owned());
                }
                continue;
            }

            let code = line.split('#').next().unwrap_or_default();
            if let Some((name, value)) = self.assignment(code) {
                let value = self.expand(value, &variables);
                variables.insert(name, value);
            } else if let Some(rule) = self.rule(&self.expand(code, &variables)) {
                rules.push(rule);
            }
        }

        for line in rules.iter_mut().flat_map(|rule| &mut rule.lines) {
            *line = self.expand(line, &variables);
        }
        rules
    }

    /// Returns the name and the value that `code` assigns. An addition makes the value unknown.
    fn assignment(self, code: &str) -> Option<(&str, &str)> {
        let (left, value) = code.split_once(if self == Self::Just { ":=" } else { "=" })?;
        let name = left.trim_end_matches([':', '?', '+', '!']);
        if name.contains(':') {
            return None;
        }

        let name = name.split_whitespace().next_back()?;
        if left.ends_with(['+', '!']) {
            return Some((name, UNKNOWN));
        }
        match self {
            Self::Make => Some((name, value.trim())),
            Self::Just => Some((name, value.trim().trim_matches(['"', '\'']))),
        }
    }

    fn rule(self, code: &str) -> Option<Rule> {
        let (left, right) = code.split_once(':')?;
        let mut targets: Vec<String> = left.split_whitespace().map(String::from).collect();
        if self == Self::Just {
            // The other words are parameters.
            targets = vec![targets.first()?.trim_start_matches('@').to_owned()];
        }

        let (needs, inline) = right.split_once(';').unwrap_or((right, ""));
        let mut needs: Vec<String> = needs.split_whitespace().map(String::from).collect();
        needs.retain(|word| !matches!(word.as_str(), ":" | "|" | "&&"));
        // Such a line sets a variable for the target.
        if right.contains('=') && inline.is_empty() {
            needs.clear();
        }

        let lines = inline.lines().map(|line| line.trim().to_owned()).collect();
        Some(Rule {
            targets,
            needs,
            lines,
        })
    }

    /// Replaces each reference to a variable with its value, or with a value that is unknown.
    fn expand(self, text: &str, variables: &HashMap<&str, String>) -> String {
        let sign = if self == Self::Just { "{{" } else { "$" };
        let mut expanded = String::new();
        let mut rest = text;
        while let Some(start) = rest.find(sign) {
            expanded += &rest[..start];
            let from_bracket = &rest[start + 1..];
            let mut length = reference_length(from_bracket);
            let name = from_bracket[..length].trim_matches(['(', ')', '{', '}', ' ']);

            expanded += match variables.get(name) {
                Some(value) if expanded.len() + value.len() <= MAX_VALUE_BYTES => value,
                None if name == "$" => "$",
                _ => UNKNOWN,
            };
            if self == Self::Just && from_bracket[length..].starts_with('}') {
                length += 1;
            }
            rest = &from_bracket[length..];
        }
        expanded + rest
    }
}

/// A `Rule` says what some targets need, and what they run.
#[derive(Debug)]
struct Rule {
    targets: Vec<String>,
    needs: Vec<String>,
    lines: Vec<String>,
}

/// Returns the length of what starts `text`: one character, or a pair of brackets with their inside.
fn reference_length(text: &str) -> usize {
    let mut depth = 0;
    for (offset, character) in text.char_indices() {
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth -= 1,
            _ => {}
        }
        if depth <= 0 {
            return offset + character.len_utf8();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scripts(runner: Runner, text: &str) -> Option<Vec<String>> {
        runner.scripts(&runner.rules(text), "build", "F")
    }

    #[test]
    fn a_target_runs_what_it_needs_and_then_its_lines() {
        let text =
            "GO ?= go\nbuild: lint main.c # all\n\t@$(GO) build \\\n$(shell a $(B)) $$X\n\t-vet\n";

        assert_eq!(
            scripts(Runner::Make, text).unwrap(),
            [
                "make -f F lint",
                "go build  ${UNKNOWN} $X",
                "(vet\n) || true"
            ]
        );
        assert_eq!(scripts(Runner::Make, "build := out\n"), None);
    }

    #[test]
    fn a_recipe_may_have_parameters_and_variables() {
        let text =
            "tool := 'cargo'\n[group('a')]\n@build flag='': lint\n  {{ tool }} build {{flag}}\n";

        assert_eq!(
            scripts(Runner::Just, text).unwrap(),
            ["just -f F lint", "cargo build ${UNKNOWN}"]
        );
    }
}
