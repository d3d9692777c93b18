//! This test types the tutorial into a shell, and compares what it sees with what the page shows.

use regex::Regex;

use crate::support::{Repo, code_in};

const PAGE: &str = "docs/getting-started.md";

/// The script prints this line before each command, to keep their outputs apart.
const SEPARATOR: &str = "--- next command ---\n";

/// An `Example` is one command of the page, with the output that the page shows for it.
#[derive(Debug)]
struct Example {
    command: String,
    shown: String,
}

fn examples() -> Vec<Example> {
    let mut examples: Vec<Example> = Vec::new();
    for line in code_in(PAGE, "console").concat().lines() {
        match line.strip_prefix("$ ") {
            Some(command) => examples.push(Example {
                command: command.to_owned(),
                shown: String::new(),
            }),
            None => examples.last_mut().unwrap().shown += &format!("{line}\n"),
        }
    }
    examples
}

/// Returns a pattern for the output that `shown` stands for, with any commit ids and omitted lines.
fn pattern(shown: &str) -> Regex {
    let commit_id = Regex::new(r"\b[0-9a-f]{10}\b").unwrap();

    let mut pattern = String::new();
    for line in shown.lines() {
        if line == "..." {
            pattern += r"(.*\n)+";
        } else {
            pattern += &commit_id.replace_all(&regex::escape(line), "[0-9a-f]{10}");
            pattern.push('\n');
        }
    }
    Regex::new(&format!("^{pattern}$")).unwrap()
}

#[test]
fn each_command_prints_what_the_tutorial_shows() {
    let examples = examples();
    assert!(examples.len() > 30, "the page has lost its examples");

    let mut script = "exec 2>&1; mkdir ../tutorial; cd ../tutorial\n".to_owned();
    for example in &examples {
        script += &format!("printf '%s' '{SEPARATOR}'\n{}\n", example.command);
    }
    let transcript = Repo::empty().sh(&script).stdout;

    let outputs: Vec<&str> = transcript.split(SEPARATOR).skip(1).collect();
    assert_eq!(outputs.len(), examples.len(), "{transcript}");
    for (Example { command, shown }, output) in examples.iter().zip(outputs) {
        assert!(
            pattern(shown).is_match(output),
            "$ {command}\n{PAGE} shows:\n{shown}\nbut it printed:\n{output}"
        );
    }
}
