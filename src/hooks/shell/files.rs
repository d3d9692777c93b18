//! The files that a call reads or edits, as far as its words tell.

use std::path::PathBuf;

use super::{Call, PROGRAMS, Word};

/// Options whose value is the next word.
fn takes_value(program: &str, option: &str) -> bool {
    match program {
        "sed" => matches!(option, "-e" | "-f" | "--expression" | "--file"),
        "perl" => option.ends_with(['e', 'E']),
        "head" | "tail" => matches!(option, "-n" | "-c"),
        "grep" | "egrep" | "fgrep" | "rg" => matches!(
            option,
            "-e" | "-f" | "-A" | "-B" | "-C" | "-m" | "-g" | "-t"
        ),
        "truncate" | "install" | "touch" => {
            matches!(option, "-s" | "-m" | "-o" | "-g" | "-d" | "-r")
        }
        _ => option == "-t",
    }
}

impl Call {
    /// Whether sed or perl is told to edit its files.
    pub fn is_in_place(&self) -> bool {
        let letters = |word: &str| {
            Some(
                word.strip_prefix('-')?
                    .trim_start_matches(['p', 'n', 'E', 'r', 'l', '0'])
                    .to_owned(),
            )
        };
        (self.arguments().iter()).any(|word| {
            word.text.starts_with("--in-place")
                || letters(&word.text).is_some_and(|rest| rest.starts_with('i'))
        })
    }

    /// The arguments that name files: not options or their values, nor a script or a pattern.
    fn file_operands(&self) -> Vec<&Word> {
        let program = self.program();
        let mut needs_script =
            matches!(program, "sed" | "perl" | "grep" | "egrep" | "fgrep" | "rg");
        let (mut operands, mut words) = (Vec::new(), self.arguments().iter());
        while let Some(word) = words.next() {
            if word.text == "--" {
                operands.extend(words.by_ref());
            } else if word.text.starts_with('-') {
                let has_value = takes_value(program, &word.text);
                let is_script = word.text.starts_with("--expression")
                    || (has_value && word.text.ends_with(['e', 'E', 'f']));
                needs_script &= !is_script;
                has_value.then(|| words.next());
            } else if !word.text.is_empty() {
                operands.push(word);
            }
        }
        operands.split_off(usize::from(needs_script).min(operands.len()))
    }

    fn located(&self, word: &Word) -> Option<PathBuf> {
        let path = PathBuf::from(&word.text);
        word.is_known.then(|| {
            if path.is_absolute() {
                Some(path)
            } else {
                Some(self.dir.as_ref()?.join(path))
            }
        })?
    }

    /// What it copies or moves into place, and for a move what it takes away.
    fn copied(&self, operands: &[&Word], is_move: bool) -> Vec<Option<PathBuf>> {
        let named = self
            .arguments()
            .windows(2)
            .find(|pair| pair[0].text == "-t")
            .map(|pair| (&pair[1], operands));
        let Some((target, sources)) =
            named.or(operands.split_last().map(|(last, rest)| (*last, rest)))
        else {
            return Vec::new();
        };
        let Some(place) = self.located(target) else {
            return vec![None];
        };
        let is_folder = target.text.ends_with('/') || sources.len() > 1 || place.is_dir();
        let arrived = |source: &&Word| match is_folder {
            true => Some(place.join(self.located(source)?.file_name()?)),
            false => Some(place.clone()),
        };
        sources
            .iter()
            .map(arrived)
            .chain(
                sources
                    .iter()
                    .filter(|_| is_move)
                    .map(|source| self.located(source)),
            )
            .collect()
    }

    /// The files that it writes or removes. None stands for one whose name cannot be told.
    pub fn edits(&self) -> Vec<Option<PathBuf>> {
        let named = |words: Vec<&Word>| words.into_iter().map(|word| self.located(word)).collect();
        let mut edited = match (self.git.as_ref(), self.program()) {
            (Some(git), _) if matches!(&*git.command, "mv" | "rm") => {
                let operands: Vec<_> = git
                    .arguments
                    .iter()
                    .filter(|word| !word.text.starts_with('-'))
                    .collect();
                if git.command == "mv" {
                    self.copied(&operands, true)
                } else {
                    named(operands)
                }
            }
            (_, "sed" | "perl") if self.is_in_place() => named(self.file_operands()),
            (_, "tee" | "touch" | "rm" | "unlink" | "truncate" | "sponge") => {
                named(self.file_operands())
            }
            (_, program) if program == "mv" || PROGRAMS.copies(program) => {
                self.copied(&self.file_operands(), program == "mv")
            }
            _ => Vec::new(),
        };
        edited.extend(
            self.writes
                .iter()
                .filter(|file| !file.text.starts_with("/dev/"))
                .map(|file| self.located(file)),
        );
        edited
    }

    /// The files that it shows, if it is a plain reader.
    pub fn reads(&self) -> Vec<PathBuf> {
        let is_reader = PROGRAMS.reads_files(self.program())
            && !(self.program() == "sed" && self.is_in_place());
        let operands = if is_reader {
            self.file_operands()
        } else {
            Vec::new()
        };
        operands
            .into_iter()
            .filter_map(|word| self.located(word))
            .collect()
    }

    /// Whether it may move or copy a folder, or all that a glob matches.
    pub fn moves_many(&self) -> bool {
        let moves = self.program() == "mv"
            || PROGRAMS.copies(self.program())
            || self.git.as_ref().is_some_and(|git| git.command == "mv");
        let is_many = |word: &Word| {
            word.text.contains('*') || self.located(word).is_some_and(|path| path.is_dir())
        };
        moves && self.arguments().iter().any(is_many)
    }

    /// Whether it is of a kind that edits files which it does not name: a script, a formatter, a patch.
    pub fn may_edit_unseen(&self) -> bool {
        let is_vague = |path: &Option<PathBuf>| {
            path.as_ref()
                .is_none_or(|path| path.to_string_lossy().contains(['*', '?']) || path.is_dir())
        };
        let is_editor = match &self.git {
            Some(git) => matches!(&*git.command, "apply" | "restore"),
            None => {
                !PROGRAMS.is_inert(self.program())
                    && PROGRAMS.may_edit(self.program(), self.arguments())
            }
        };
        is_editor || self.moves_many() || self.edits().iter().any(is_vague)
    }
}
