//! Models what a shell remembers from one command to the next.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use brush_parser::ast::CompoundCommand;

use super::call::Call;
use super::windows::native_path;
use super::word::Word;
use crate::fs::platform::canonicalize;

/// A word takes about this many bytes of memory beyond its text.
pub const WORD_OVERHEAD: usize = 128;

/// A `ShellState` holds one shell's folders, variables and functions. A subshell gets a copy.
///
/// A folder is `None` if it cannot be known.
#[derive(Clone, Default)]
pub struct ShellState {
    /// This is the working directory.
    pub dir: Option<PathBuf>,
    /// This is where `cd -` leads.
    pub previous_dir: Option<PathBuf>,
    /// These are the folders that `pushd` has left, which `popd` returns to.
    pub dir_stack: Vec<Option<PathBuf>>,
    /// These are the variables that the command has set.
    pub variables: BTreeMap<String, Word>,
    /// These are the variables that programs inherit.
    pub exported: BTreeMap<String, Word>,
    /// These are `$1` and so on, inside a function or `sh -c`.
    pub positional: Option<Vec<Word>>,
    /// These are the bodies of the functions that the command has defined.
    pub functions: BTreeMap<String, Rc<CompoundCommand>>,
    /// This is true if nothing waits for this shell.
    pub is_background: bool,
}

impl ShellState {
    /// Makes the state of a new shell that starts in `dir` and passes on the `exported` variables.
    pub fn new(dir: Option<PathBuf>, exported: BTreeMap<String, Word>) -> Self {
        Self {
            dir,
            exported,
            ..Self::default()
        }
    }

    /// Makes the state of the shell that `call` starts.
    pub fn started_by(call: &Call) -> Self {
        Self {
            variables: call.env.clone(),
            is_background: call.is_background,
            ..Self::new(call.dir.clone(), call.env.clone())
        }
    }

    /// Returns a call of `words` in this shell's folder and environment.
    pub fn call(&self, words: Vec<Word>) -> Call {
        Call {
            words,
            dir: self.dir.clone(),
            env: self.exported.clone(),
            is_background: self.is_background,
            ..Call::default()
        }
    }

    /// Returns the state of a subshell that nothing waits for.
    pub fn in_background(&self) -> Self {
        Self {
            is_background: true,
            ..self.clone()
        }
    }

    /// Returns the value of a variable. One that the command has not set comes from steward's own
    /// environment, which the host also gives to the command.
    pub fn variable(&self, name: &str) -> Option<Word> {
        if let Some(value) = self.variables.get(name) {
            return Some(value.clone());
        }
        if name == "PWD" {
            return self.dir.as_ref()?.to_str().map(Word::known);
        }
        match std::env::var(name) {
            Ok(value) => Some(Word::known(value)),
            // Git Bash sets this itself.
            Err(_) if cfg!(windows) && name == "HOME" => {
                std::env::home_dir()?.to_str().map(Word::known)
            }
            Err(_) => None,
        }
    }

    /// Follows `cd` to `target`, or to the home folder if there is none.
    pub fn change_dir(&mut self, target: Option<&Word>) {
        let next = match target.cloned().or_else(|| self.variable("HOME")) {
            Some(target) if target.text == "-" => self.previous_dir.clone(),
            Some(target) => resolve_dir(self.dir.as_deref(), &target),
            None => None,
        };
        self.previous_dir = std::mem::replace(&mut self.dir, next);
    }

    /// Takes in the state after a `branch` that may not have run. What it changed becomes unknown.
    pub fn merge(&mut self, branch: Self) {
        if branch.dir != self.dir {
            self.dir = None;
        }
        if branch.previous_dir != self.previous_dir {
            self.previous_dir = None;
        }
        if branch.dir_stack != self.dir_stack {
            self.dir_stack.clear();
        }
        for (name, value) in branch.variables {
            if self.variables.get(&name) != Some(&value) {
                self.variables.insert(name, Word::unknown(value.text));
            }
        }

        // These are assumed to hold, since either could hide a push or a way around a hook.
        self.exported.extend(branch.exported);
        self.functions.extend(branch.functions);
    }

    /// Returns about how many bytes a copy of the state takes.
    pub fn size(&self) -> usize {
        let mut size = 0;
        for (name, value) in self.variables.iter().chain(&self.exported) {
            size += name.len() + value.text.len() + WORD_OVERHEAD;
        }

        let dirs = [&self.dir, &self.previous_dir];
        for dir in dirs.into_iter().chain(&self.dir_stack).flatten() {
            size += dir.as_os_str().len() + WORD_OVERHEAD;
        }
        for word in self.positional.iter().flatten() {
            size += word.text.len() + WORD_OVERHEAD;
        }
        for name in self.functions.keys() {
            size += name.len() + WORD_OVERHEAD;
        }
        size
    }
}

/// Returns the folder that `target` names when it is seen from `dir`, if that can be known.
pub fn resolve_dir(dir: Option<&Path>, target: &Word) -> Option<PathBuf> {
    if !target.is_known {
        return None;
    }

    let target = native_path(&target.text);
    let mut resolved = if target.is_absolute() {
        PathBuf::new()
    } else {
        dir?.to_owned()
    };

    // Links are resolved step by step, because the command may be about to make the last folders.
    for component in target.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else if component != Component::CurDir {
            resolved.push(component);
        }

        // Before its root, a drive's letter stands for the current folder on that drive.
        if !matches!(component, Component::Prefix(_)) {
            resolved = canonicalize(&resolved).unwrap_or(resolved);
        }
    }
    Some(resolved)
}
