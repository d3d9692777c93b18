//! This module defines what a call can stand for, such as a package's script or a Makefile's target.

use crate::fs::path::RepoPath;
use crate::setup::init::builds::shell::OnError;

/// A `Task` is a named piece of shell that a project defines.
#[derive(Debug)]
pub struct Task {
    /// This file defines it.
    pub file: RepoPath,
    pub name: String,
    pub dir: RepoPath,
    /// These tasks run first.
    pub needs: Vec<Task>,
    /// These run in turn, until one fails.
    pub scripts: Vec<String>,
    pub on_error: OnError,
}

/// A `Provider` is where a call finds its program, besides the search path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Provider {
    System,
    NodeModules,
    VirtualEnvironment,
    /// The program that wraps the call fetches it.
    Wrapper,
}

/// A `Meaning` is what one call comes down to.
#[derive(Debug)]
pub enum Meaning {
    /// The call runs these tasks.
    Tasks(Vec<Task>),
    /// The call runs another command.
    Wraps {
        words: Vec<String>,
        dir: RepoPath,
        provider: Option<Provider>,
    },
    /// The call runs tasks of these names, which cannot be read.
    Opaque(Vec<String>),
    /// The call does its own work.
    Itself,
}

impl Meaning {
    /// Returns the meaning of a call that runs tasks called `names`, which cannot be read.
    pub fn opaque(names: &[&str]) -> Self {
        Self::Opaque(names.iter().map(|&name| name.to_owned()).collect())
    }
}
