//! These tests cover `--help`, and the man pages and completions that are made from it.

use crate::support::{Repo, project_path, quoted};

/// A `Help` is what one command prints for `--help`.
#[derive(Debug)]
struct Help {
    /// This is the command as it is typed, such as `steward rules list`.
    command: String,
    text: String,
}

impl Help {
    /// Returns the help of `command` and of every command below it. `flag` is `-h` or `--help`.
    fn all(repo: &Repo, command: &str, flag: &str) -> Vec<Self> {
        let help = Self {
            command: command.to_owned(),
            text: repo.run(&format!("COLUMNS=1000 {command} {flag}")),
        };

        let mut below = Vec::new();
        for name in help.subcommands() {
            below.extend(Self::all(repo, &format!("{command} {name}"), flag));
        }
        below.insert(0, help);
        below
    }

    fn subcommands(&self) -> impl Iterator<Item = &str> {
        self.text
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty())
            .filter_map(|line| line.split_whitespace().next())
            .filter(|name| *name != "help")
    }

    /// Returns the lines that describe a flag or an argument.
    fn entries(&self) -> impl Iterator<Item = &str> {
        let lines = self.text.lines().map(str::trim);
        lines.filter(|line| line.starts_with(['-', '<', '[']))
    }

    /// Returns the long flags without their dashes, but for those that clap adds.
    fn flags(&self) -> Vec<&str> {
        let mut flags = Vec::new();
        for entry in self.entries().filter(|entry| entry.starts_with('-')) {
            let mut words = entry.split_whitespace();
            if let Some(flag) = words.find_map(|word| word.strip_prefix("--")) {
                flags.push(flag.trim_end_matches('.'));
            }
        }

        flags.retain(|flag| !["help", "version"].contains(flag));
        flags
    }
}

#[test]
fn the_help_of_every_command() {
    let mut all = String::new();
    for help in Help::all(&Repo::empty(), "steward", "--help") {
        all += &format!("$ {} --help\n{}\n\n", help.command, help.text);
    }

    insta::assert_snapshot!(all);
}

#[test]
fn each_help_opens_with_the_description_that_its_parent_lists() {
    let helps = Help::all(&Repo::empty(), "steward", "-h");

    for help in &helps[1..] {
        let (parent, name) = help.command.rsplit_once(' ').unwrap();
        let parent = helps.iter().find(|help| help.command == parent).unwrap();
        let mut lines = parent.text.lines();
        let listed = lines.find_map(|line| line.strip_prefix(&format!("  {name} ")));

        assert_eq!(help.text.lines().next(), listed.map(str::trim));
    }
}

#[test]
fn every_flag_has_help_a_man_page_completions_and_a_place_in_the_manual() {
    let repo = Repo::empty();
    let helps = Help::all(&repo, "steward", "-h");
    let manual = repo.run(&format!("cat {}/*.md", quoted(project_path("docs"))));
    let scripts = ["bash", "zsh", "fish", "powershell"]
        .map(|shell| repo.run(&format!("steward generate completions {shell}")));

    repo.run("steward generate man ../man");
    assert_eq!(repo.run("ls ../man").lines().count(), helps.len());

    for help in &helps {
        let command = &help.command;
        for entry in help.entries() {
            let (_, description) = entry.split_once("  ").unwrap_or_default();
            let is_described = description.trim().starts_with(char::is_uppercase);
            assert!(is_described, "`{command}` does not explain {entry}");
        }

        // Roff escapes each hyphen.
        let man_page = repo.read(&format!("../man/{}.1", command.replace(' ', "-")));
        let man_page = man_page.replace("\\-", "-");
        for name in help.flags() {
            let flag = format!("--{name}");
            assert!(
                man_page.contains(&flag),
                "no man page has `{command} {flag}`"
            );
            assert!(
                manual.contains(&flag),
                "the manual lacks `{command} {flag}`"
            );
            for script in &scripts {
                assert!(
                    script.contains(name),
                    "nothing completes `{command} {flag}`"
                );
            }
        }
    }
}

#[test]
fn a_dry_run_writes_no_man_page() {
    let repo = Repo::empty();

    repo.sh("steward generate man ../man --dry-run")
        .exits(0)
        .says("steward-check.1");

    assert!(!repo.has("../man"));
}
