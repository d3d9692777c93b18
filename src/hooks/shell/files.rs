//! Works out which files a call reads or edits, as far as its words tell.

use std::path::{Path, PathBuf};

use super::call::Call;
use super::programs::PROGRAMS;
use super::windows::native_path;
use super::word::Word;

/// The first operand of these is a script or a pattern, unless an option has given one.
const SCRIPTED_PROGRAMS: [&str; 6] = ["sed", "perl", "grep", "egrep", "fgrep", "rg"];

/// A `Transfer` says whether the source files stay where they are.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Transfer {
    Copy,
    Move,
}

impl Call {
    /// Returns the files that the call shows, if its program is a reader such as `cat`.
    pub fn reads(&self) -> Vec<PathBuf> {
        let is_editing = self.program() == "sed" && self.is_in_place();
        if is_editing || !PROGRAMS.reads_files(self.program()) {
            return Vec::new();
        }

        let files = self.files_read();
        files.iter().filter_map(|word| self.locate(word)).collect()
    }

    /// Returns the files that a reader names, or else those that are its standard input.
    pub(super) fn files_read(&self) -> Vec<Word> {
        let operands = self.file_operands();
        if operands.is_empty() {
            return self.input_files.clone();
        }
        operands.into_iter().cloned().collect()
    }

    /// Returns the files that the call writes or removes. `None` stands for one that is not known.
    pub fn edits(&self) -> Vec<Option<PathBuf>> {
        let mut edited = self.edited_operands();
        for file in &self.writes {
            if !file.text.starts_with("/dev/") {
                edited.push(self.locate(file));
            }
        }
        edited
    }

    /// Returns whether the call may edit files that [`Call::edits`] does not name, as a script, a
    /// formatter or a patch does.
    pub fn may_edit_unseen(&self) -> bool {
        let program = self.program();
        let is_editor = match &self.git {
            Some(git) => matches!(git.command.as_str(), "apply" | "restore"),
            None => !PROGRAMS.is_inert(program) && PROGRAMS.may_edit(program, self.arguments()),
        };
        if is_editor || self.moves_many() {
            return true;
        }

        let edits = self.edits();
        !edits
            .iter()
            .all(|path| path.as_deref().is_some_and(is_one_file))
    }

    /// Returns whether the call may move or copy a folder, or everything that a glob matches.
    pub fn moves_many(&self) -> bool {
        let program = self.program();
        if program != "mv" && !PROGRAMS.copies(program) && !self.is_git("mv") {
            return false;
        }

        self.arguments().iter().any(|word| {
            word.text.contains('*') || self.locate(word).is_some_and(|path| path.is_dir())
        })
    }

    /// Returns whether the arguments tell sed or perl to edit its files in place.
    pub fn is_in_place(&self) -> bool {
        let mut arguments = self.arguments().iter();
        arguments.any(|word| is_in_place_option(&word.text))
    }

    /// Returns the files that the program itself edits, as opposed to its redirections.
    fn edited_operands(&self) -> Vec<Option<PathBuf>> {
        if let Some(git) = &self.git {
            let arguments = git.arguments.iter();
            let operands: Vec<&Word> = arguments.filter(|word| !word.is_option()).collect();
            return match git.command.as_str() {
                "mv" => self.transferred(&operands, Transfer::Move),
                "rm" => self.locate_all(&operands),
                _ => Vec::new(),
            };
        }

        match self.program() {
            "sed" | "perl" if self.is_in_place() => self.locate_all(&self.file_operands()),
            "tee" | "touch" | "rm" | "unlink" | "truncate" | "sponge" => {
                self.locate_all(&self.file_operands())
            }
            "mv" => self.transferred(&self.file_operands(), Transfer::Move),
            program if PROGRAMS.copies(program) => {
                self.transferred(&self.file_operands(), Transfer::Copy)
            }
            _ => Vec::new(),
        }
    }

    /// Returns where the sources among `operands` arrive, and for a move also where they were.
    fn transferred(&self, operands: &[&Word], transfer: Transfer) -> Vec<Option<PathBuf>> {
        let (target, sources) = match (self.target_option(), operands.split_last()) {
            (Some(target), _) => (target, operands),
            (None, Some((last, rest))) => (*last, rest),
            (None, None) => return Vec::new(),
        };
        let Some(destination) = self.locate(target) else {
            return vec![None];
        };
        let is_folder = target.text.ends_with('/') || sources.len() > 1 || destination.is_dir();

        let mut edited = Vec::new();
        for source in sources {
            if is_folder {
                let source = self.locate(source);
                let name = source.as_deref().and_then(Path::file_name);
                edited.push(name.map(|name| destination.join(name)));
            } else {
                edited.push(Some(destination.clone()));
            }
        }
        if transfer == Transfer::Move {
            edited.extend(self.locate_all(sources));
        }
        edited
    }

    /// Returns the value of `-t`, with which `cp` and `mv` name their target before the sources.
    fn target_option(&self) -> Option<&Word> {
        let arguments = self.arguments();
        let option = arguments.iter().position(|word| word.text == "-t")?;
        arguments.get(option + 1)
    }

    /// Returns the arguments that name files: not options or their values, nor a script or a pattern.
    fn file_operands(&self) -> Vec<&Word> {
        let program = self.program();
        let mut starts_with_script = SCRIPTED_PROGRAMS.contains(&program);

        let mut operands = Vec::new();
        let mut words = self.arguments().iter();
        while let Some(word) = words.next() {
            if word.text == "--" {
                operands.extend(words.by_ref());
            } else if word.is_option() {
                if gives_script(program, &word.text) {
                    starts_with_script = false;
                }
                if takes_value(program, &word.text) {
                    words.next();
                }
            } else if !word.text.is_empty() {
                operands.push(word);
            }
        }

        if starts_with_script && !operands.is_empty() {
            operands.remove(0);
        }
        operands
    }

    /// Returns the absolute path that `word` names, if that can be known.
    pub fn locate(&self, word: &Word) -> Option<PathBuf> {
        if !word.is_known {
            return None;
        }
        let path = native_path(&word.text);
        if path.is_absolute() {
            return Some(path);
        }
        Some(self.dir.as_ref()?.join(path))
    }

    fn locate_all(&self, words: &[&Word]) -> Vec<Option<PathBuf>> {
        words.iter().map(|word| self.locate(word)).collect()
    }
}

/// Returns whether `path` is neither a glob nor a folder.
fn is_one_file(path: &Path) -> bool {
    !path.to_string_lossy().contains(['*', '?']) && !path.is_dir()
}

fn is_in_place_option(word: &str) -> bool {
    /// These flags take no value, so they may be bundled in front of `i`, as in `perl -pi`.
    const FLAGS: [char; 6] = ['p', 'n', 'E', 'r', 'l', '0'];

    let Some(letters) = word.strip_prefix('-') else {
        return false;
    };
    word.starts_with("--in-place") || letters.trim_start_matches(FLAGS).starts_with('i')
}

/// Returns whether `option` gives the script or the pattern, as `-e` and `-f` do.
fn gives_script(program: &str, option: &str) -> bool {
    option.starts_with("--expression")
        || (takes_value(program, option) && option.ends_with(['e', 'E', 'f']))
}

/// Returns whether the word after `option` is its value.
fn takes_value(program: &str, option: &str) -> bool {
    let options: &[&str] = match program {
        // Perl's script follows a bundle such as `-pe`.
        "perl" => return option.ends_with(['e', 'E']),
        "sed" => &["-e", "-f", "--expression", "--file"],
        "head" | "tail" | "strings" => &["-n", "-c"],
        "base64" => &["-w"],
        "bat" | "xxd" => &["-l", "-c", "-g"],
        "cat" => &[],
        "grep" | "egrep" | "fgrep" | "rg" => &["-e", "-f", "-A", "-B", "-C", "-m", "-g", "-t"],
        "truncate" | "install" | "touch" => &["-s", "-m", "-o", "-g", "-d", "-r"],
        _ => &["-t"],
    };
    options.contains(&option)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hooks::shell::calls;
    use crate::hosts::ShellKind;
    use crate::text::with_slashes;

    const ROOT: &str = "/no-such-folder";

    fn call(command: &str) -> Call {
        calls(command, ShellKind::Posix, Path::new(ROOT))
            .unwrap()
            .remove(0)
    }

    /// Lists `paths` from the root, with `?` for one that is not known.
    fn listed(paths: impl IntoIterator<Item = Option<PathBuf>>) -> String {
        let relative = |path: PathBuf| with_slashes(path.strip_prefix(ROOT).unwrap());
        let paths = paths.into_iter();
        let names: Vec<_> = paths
            .map(|path| path.map_or("?".into(), relative))
            .collect();
        names.join(" ")
    }

    #[test]
    fn edits_are_the_operands_and_the_redirections() {
        for (command, expected) in [
            ("sed -i s/x/y/ a b", "a b"),
            ("sed s/x/y/ a > b 2> /dev/null", "b"),
            ("perl -pi -e s/x/y/ a", "a"),
            ("rm -f -- -a $NO_SUCH_VARIABLE", "-a ?"),
            ("cp a b", "b"),
            ("cp -t d a b", "d/a d/b"),
            ("mv a d/", "d/a a"),
            ("git mv -f a b", "b a"),
        ] {
            assert_eq!(listed(call(command).edits()), expected, "{command}");
        }
    }

    #[test]
    fn a_pattern_or_the_value_of_an_option_is_not_read() {
        for command in [
            "grep -A 3 x a",
            "grep -e x a",
            "head -n 5 a",
            "base64 -w 0 a",
            "less a",
            "grep x < a",
            "echo $(< a)",
        ] {
            let reads = call(command).reads();
            assert_eq!(listed(reads.into_iter().map(Some)), "a", "{command}");
        }
    }

    #[test]
    fn standard_input_is_traced_to_its_files() {
        for (command, expected) in [
            ("gh gist create < a", "a"),
            ("cat a b | timeout 5 gh gist create", "a b"),
            ("cat < a | tee log | env A=1 sudo gh gist create", "a"),
            ("cat a | gh gist create < b", "b"),
            ("cat a | wc -l | gh gist create", ""),
            ("cat a | xargs gh gist create", ""),
        ] {
            let last = calls(command, ShellKind::Posix, Path::new(ROOT))
                .unwrap()
                .pop()
                .unwrap();

            assert_eq!(last.program(), "gh", "{command}");
            assert_eq!(Word::joined(&last.input_files).text, expected, "{command}");
        }
    }

    #[test]
    fn scripts_formatters_and_globs_may_edit_unseen() {
        for command in ["./a.sh", "python3.12 a", "npm run lint:fix", "rm *.txt"] {
            assert!(call(command).may_edit_unseen(), "{command}");
        }
        for command in ["echo fix", "rm a", "git status"] {
            assert!(!call(command).may_edit_unseen(), "{command}");
        }
    }
}
