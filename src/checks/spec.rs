//! A spec is what a check declares about itself. The engine acts on this, and knows no check by
//! name.

use crate::finding::CheckCodes;

/// A `CheckSpec` holds everything that the engine needs to know of a check. No field has a default.
#[derive(Debug)]
pub struct CheckSpec {
    /// These are the name, page and codes, as [`codes!`](crate::finding::codes) declares them.
    pub codes: CheckCodes,
    pub input: Input,
    pub refs: Refs,
    pub schedule: Schedule,
    pub identity: Identity,
    /// If this is set, the text report shows the `steward allow` command under each finding.
    pub suggests_allow: bool,
}

impl CheckSpec {
    /// Returns the name of the check.
    pub fn name(&self) -> &'static str {
        self.codes.name
    }

    /// Returns whether the check runs the repository's own commands.
    pub fn runs_commands(&self) -> bool {
        self.input == Input::Checkout
    }
}

/// `Input` says what a check reads. This decides which kinds of run it takes part in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// It reads every byte that git sends, so it takes part in every run, even of a whole history.
    Everything,
    /// It reads the changed files, each on its own, and is quick enough to run after each commit.
    ChangedFiles,
    /// It reads commit messages, so it has nothing to say about staged changes.
    Messages,
    /// It reads how a ref moves, whichever of the commits the destination already has.
    RefMoves,
    /// It reads a tip as a whole, which waits for the push.
    Tree,
    /// It runs commands in a checkout of the tip, so it goes last, and only in a trusted clone.
    Checkout,
}

/// `Refs` says the refs that a check applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refs {
    /// It applies to every ref, including notes and others that hold no project history.
    All,
    /// It applies to branches and tags.
    BranchesAndTags,
}

/// A `Schedule` says when a check runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// It runs unless it is skipped or turned off.
    Always,
    /// It reads the whole repository, so it runs only for a report or when `--only` names it.
    OnRequest,
}

/// `Identity` says what makes two of a check's findings the same finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// They have the same fingerprint, file and line.
    Place,
    /// They are about the same secret, on whatever line. Gitleaks' allowances apply to these too.
    Secret,
}
