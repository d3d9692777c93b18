//! The lists of `rules/programs.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::Word;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Programs {
    inert: Vec<String>,
    shells: Vec<String>,
    elsewhere: Vec<String>,
    script_takers: Vec<String>,
    changers: Vec<String>,
    copiers: Vec<String>,
    git_steady: Vec<String>,
    git_moving: Vec<String>,
    readers: Vec<String>,
    editors: Vec<String>,
    editing_words: Vec<String>,
}

pub static PROGRAMS: LazyLock<Programs> = LazyLock::new(|| {
    toml_edit::de::from_str(include_str!("../../../rules/programs.toml"))
        .expect("the tests load the lists")
});

fn lists(names: &[String], name: &str) -> bool {
    names.iter().any(|known| known == name)
}

impl Programs {
    pub fn is_inert(&self, program: &str) -> bool {
        lists(&self.inert, program)
    }

    pub fn is_shell(&self, program: &str) -> bool {
        lists(&self.shells, program)
    }

    pub fn runs_elsewhere(&self, program: &str) -> bool {
        lists(&self.elsewhere, program)
    }

    pub fn takes_script(&self, program: &str) -> bool {
        lists(&self.script_takers, program)
    }

    pub fn changes_files(&self, program: &str) -> bool {
        lists(&self.changers, program)
    }

    pub fn copies(&self, program: &str) -> bool {
        lists(&self.copiers, program)
    }

    pub fn reads_files(&self, program: &str) -> bool {
        lists(&self.readers, program)
    }

    pub fn may_edit(&self, program: &str, arguments: &[Word]) -> bool {
        let is_script = [".sh", ".py", ".js", ".mjs", ".ts", ".rb", ".pl"]
            .iter()
            .any(|suffix| program.ends_with(suffix));
        let unversioned = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        is_script
            || self.is_shell(program)
            || lists(&self.editors, unversioned)
            || arguments.iter().any(|word| {
                word.text
                    .split(':')
                    .any(|part| lists(&self.editing_words, part))
            })
    }

    pub fn is_steady_git(&self, command: &str) -> bool {
        lists(&self.git_steady, command)
    }

    pub fn is_gits_own(&self, command: &str) -> bool {
        self.is_steady_git(command) || lists(&self.git_moving, command)
    }
}
