//! This module writes steward's block, and finds it or a place for it in a hook's text.
//!
//! Users commit these blocks, and [`runs_first`] recognises them by their code. So the text of a
//! block is a released format.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use crate::config::GitHook;
use crate::text::{quote_path, shell_quote};

/// This opens a hook that had no file before.
pub const HEADER: &str =
    "#!/bin/sh\n# Written by steward. Lines added below its block run once it has passed.\n";

const START: &str = "# >>> steward >>>";
const END: &str = "# <<< steward <<<";

/// These lines replace a binary that is unknown or gone with the project's own copy, if there is one.
pub const FIND_PROJECT_COPY: &str =
    include_str!("../../../templates/git-hooks/find-project-copy.sh");
const PROJECT_COPY_PLACEHOLDER: &str = ": FIND_PROJECT_COPY\n";
const FIND_BINARY: &str = include_str!("../../../templates/git-hooks/find-shared.sh");
const GATE: &str = include_str!("../../../templates/git-hooks/gate.sh");
const GATE_PLACEHOLDER: &str = "  : RUN\n";
const ABSENT_PLACEHOLDER: &str = "  : ABSENT\n";
const RUN_WITH_REFS: &str = include_str!("../../../templates/git-hooks/run-with-refs.sh");
const NOTICE: &str = include_str!("../../../templates/git-hooks/notice.sh");
const STOP_FOR_DOCTOR: &str =
    "[ -z \"${STEWARD_DOCTOR-}\" ] || exit 77 # on trial: the rest of this hook must not run\n";

/// In a hook, this leads to the folder that holds the hooks folder.
const HOOKS_PARENT: &str = "\"${0%/*}\"/../";

/// These shells can run the block.
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ash", "ksh", "zsh"];

/// An `Edition` is the part of a block that matters in a clone where steward was never installed.
#[derive(Debug)]
struct Edition {
    /// A block that may be committed finds the binary with these lines.
    find_binary: &'static str,
    /// Every block looks for the project's own copy with these lines.
    find_project_copy: &'static str,
    /// This line runs if there is no binary.
    if_absent: &'static str,
}

const HINTING: Edition = Edition {
    find_binary: FIND_BINARY,
    find_project_copy: FIND_PROJECT_COPY,
    if_absent: include_str!("../../../templates/git-hooks/absent-hint.sh"),
};
const REQUIRING: Edition = Edition {
    find_binary: FIND_BINARY,
    find_project_copy: FIND_PROJECT_COPY,
    if_absent: include_str!("../../../templates/git-hooks/absent-block.sh"),
};
/// Steward 0.1.0 wrote this, which looks neither in the project nor on `PATH`.
const RELEASED: Edition = Edition {
    find_binary: include_str!("../../../templates/released/find-shared-0.1.0.sh"),
    find_project_copy: "",
    if_absent: include_str!("../../../templates/released/absent-0.1.0.sh"),
};
const EDITIONS: [Edition; 3] = [HINTING, REQUIRING, RELEASED];

impl Edition {
    fn current(is_required: bool) -> Self {
        if is_required { REQUIRING } else { HINTING }
    }

    /// Returns the lines that find the binary in a block that may be committed.
    fn shared_lookup(&self) -> String {
        self.find_binary
            .replace(PROJECT_COPY_PLACEHOLDER, self.find_project_copy)
    }

    /// Returns whether `script` has all of this edition's code.
    fn is_in(&self, script: &[u8]) -> bool {
        has_code_of(script, &[&self.shared_lookup(), self.if_absent])
    }
}

/// `BlockOptions` are the ways in which the blocks for one hook differ.
#[derive(Debug, Default)]
pub struct BlockOptions<'a> {
    /// This is `None` for a hook that may be committed, which must name no local path.
    pub binary: Option<&'a Path>,
    /// This names the folder, next to the hooks folder, that holds a hook to run afterwards.
    pub aside_folder: Option<String>,
    /// This says whether the block does nothing when the hook one folder up has a block too.
    pub is_fallback: bool,
    /// This says whether the block stops someone who does not have steward.
    pub is_required: bool,
}

/// Returns steward's block for `hook`, with its two markers.
pub fn block(hook: GitHook, options: &BlockOptions<'_>) -> String {
    block_in(&Edition::current(options.is_required), hook, options)
}

/// Returns whether `script`, a pre-push hook that may be committed, has today's block.
pub fn has_current_shared_block(script: &[u8], is_required: bool) -> bool {
    Edition::current(is_required).is_in(script)
}

/// Returns whether `script` has a block that looks for steward even if it was never installed.
pub fn needs_no_install(script: &[u8]) -> bool {
    has_code_of(script, &[&HINTING.shared_lookup()])
}

/// Returns whether `script` has each line of code that `parts` have.
fn has_code_of(script: &[u8], parts: &[&str]) -> bool {
    let code = code_lines(script);
    parts
        .iter()
        .flat_map(|part| code_lines(part.as_bytes()))
        .all(|line| code.contains(&line))
}

fn block_in(edition: &Edition, hook: GitHook, options: &BlockOptions<'_>) -> String {
    let name = hook.name();
    let mut block = format!(
        "{START} `steward install` refreshes this block, and `steward uninstall` removes it.\n"
    );

    match options.binary {
        Some(binary) => {
            block += &format!("steward_bin={}\n", quote_path(binary));
            block += edition.find_project_copy;
        }
        None => block += &edition.shared_lookup(),
    }

    let run = run_steward(hook).replace(ABSENT_PLACEHOLDER, edition.if_absent) + STOP_FOR_DOCTOR;
    if options.is_fallback {
        block += &format!("if ! grep -qs '^{START}' \"${{0%/*}}/../{name}\"; then\n{run}fi\n");
    } else {
        block += &run;
    }

    if let Some(folder) = &options.aside_folder {
        let path = format!("{HOOKS_PARENT}{}/{name}", shell_quote(folder));
        block += &run_if_executable(&path);
        block.push('\n');
    }

    block + END + "\n"
}

/// Returns `found`, a block of some hook, without the lines that steward does not write.
pub fn without_foreign_lines(found: &str) -> String {
    let options = BlockOptions {
        is_fallback: true,
        ..BlockOptions::default()
    };
    let blocks: Vec<String> = EDITIONS
        .iter()
        .flat_map(|edition| GitHook::ALL.map(|hook| block_in(edition, hook, &options)))
        .collect();

    let mut kept = String::new();
    let mut seen: HashMap<&str, usize> = HashMap::new();
    for line in found.lines() {
        let code = line.trim();
        let earlier = seen.entry(code).or_default();

        // A second `exit 2` is the user's, though steward writes one too.
        let is_own = blocks.iter().any(|own| {
            let mut equal_lines = own.lines().filter(|own| own.trim() == code);
            equal_lines.nth(*earlier).is_some()
        });
        *earlier += 1;

        if code.is_empty() || is_own || only_names_local_path(code) {
            kept += line;
            kept.push('\n');
        }
    }
    kept
}

/// Returns whether `code` is one of the two lines whose path differs from clone to clone.
fn only_names_local_path(code: &str) -> bool {
    if let Some(value) = code.strip_prefix("steward_bin=") {
        return is_one_quoted_word(value);
    }

    let test = code.strip_prefix("if [ -x ");
    let Some((path, _)) = test.and_then(|rest| rest.split_once(" ]; then ")) else {
        return false;
    };
    path.starts_with(HOOKS_PARENT) && code == run_if_executable(path)
}

/// Returns whether a shell takes all of `text` for one word, and runs nothing to work it out.
fn is_one_quoted_word(text: &str) -> bool {
    let words = shlex::split(text).unwrap_or_default();
    let [word] = &words[..] else {
        return false;
    };
    let is_plain = !text.contains([' ', '\t', ';', '&', '|', '$', '`', '<', '>', '(']);
    is_plain || text == shell_quote(word) || text == format!("'{word}'")
}

fn run_if_executable(path: &str) -> String {
    format!("if [ -x {path} ]; then {path} \"$@\" || exit; fi")
}

/// Returns the line that a user adds by hand to a hook that steward must not write to.
pub fn manual_line(hook: GitHook, binary: &Path) -> String {
    format!("{} hook {} \"$@\" || exit", quote_path(binary), hook.name())
}

/// Returns the span of steward's block in `script`. An error names the script by its `path`.
pub fn find_block(script: &[u8], path: &Path) -> Result<Option<Range<usize>>> {
    let starts = lines_starting_with(script, START);
    let ends = lines_starting_with(script, END);

    match (&starts[..], &ends[..]) {
        ([], []) => Ok(None),
        ([start], [end]) if start.start < end.start => Ok(Some(start.start..end.end)),
        _ => bail!(
            "{} has a damaged steward block; delete everything from `{START}` to `{END}`, \
             then run this again",
            path.display()
        ),
    }
}

/// Returns the offset at which a block goes in `script`, or `None` if it is no shell script.
///
/// The block goes first, so that no `exit` or `exec` comes before it.
pub fn insertion_point(script: &[u8]) -> Option<usize> {
    let top = if script.starts_with(b"#!") {
        let shebang = script.lines_with_terminator().next()?;
        if !is_shell_shebang(shebang) {
            return None;
        }
        shebang.len()
    } else {
        // Git runs a file without a shebang with `sh`, unless it is a binary.
        if script.contains(&0) || encoding_rs::Encoding::for_bom(script).is_some() {
            return None;
        }
        0
    };

    // Husky 5 to 8 runs the whole file again from its own line, so a block above it would run twice.
    let husky_line = line_spans(script).find(|span| loads_husky(&script[span.clone()]));
    Some(husky_line.map_or(top, |span| span.end))
}

/// Returns whether `script` runs steward before it could exit.
///
/// It does if its code starts with an unchanged block, or with the [`manual_line`].
pub fn runs_first(script: &[u8], hook: GitHook, binary: &Path) -> bool {
    let Some(point) = insertion_point(script) else {
        return false;
    };
    let code = code_lines(&script[point..]);

    let private = BlockOptions {
        binary: Some(binary),
        ..BlockOptions::default()
    };
    let mut openings = vec![manual_line(hook, binary)];
    for edition in &EDITIONS {
        openings.push(block_in(edition, hook, &private));
        openings.push(block_in(edition, hook, &BlockOptions::default()));
    }
    openings
        .iter()
        .any(|opening| code.starts_with(&code_lines(opening.as_bytes())))
}

/// Returns the lines of the block that call steward.
fn run_steward(hook: GitHook) -> String {
    match hook {
        GitHook::PrePush => GATE.replace(GATE_PLACEHOLDER, RUN_WITH_REFS),
        GitHook::PostCommit => NOTICE.to_owned(),
        GitHook::PreCommit | GitHook::CommitMsg => {
            let run = format!("  \"$steward_bin\" hook {} \"$@\" || exit\n", hook.name());
            GATE.replace(GATE_PLACEHOLDER, &run)
        }
    }
}

/// Returns whether `line` names a shell, and ends so that a block can follow it.
fn is_shell_shebang(line: &[u8]) -> bool {
    if !line.ends_with(b"\n") || line.ends_with(b"\r\n") {
        return false;
    }

    let program = line["#!".len()..]
        .fields()
        .map(|word| word.rsplit_str("/").next().unwrap_or(word))
        .find(|word| *word != b"env" && !word.starts_with(b"-"));
    SHELLS.iter().any(|shell| program == Some(shell.as_bytes()))
}

fn loads_husky(line: &[u8]) -> bool {
    line.starts_with(b". ") && line.contains_str("_/husky.sh") && line.ends_with(b"\n")
}

/// Returns the span of each line, with its newline.
fn line_spans(script: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    script.lines_with_terminator().map(move |line| {
        let start = end;
        end += line.len();
        start..end
    })
}

fn lines_starting_with(script: &[u8], marker: &str) -> Vec<Range<usize>> {
    line_spans(script)
        .filter(|span| script[span.clone()].starts_with(marker.as_bytes()))
        .collect()
}

/// Returns the trimmed lines that are neither blank nor comments.
fn code_lines(script: &[u8]) -> Vec<&[u8]> {
    script
        .lines()
        .map(<[u8]>::trim)
        .filter(|line| !line.is_empty() && !line.starts_with(b"#"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const BINARY: &str = "/opt/steward";

    fn find(script: &str) -> Result<Option<Range<usize>>> {
        find_block(script.as_bytes(), Path::new("pre-push"))
    }

    fn runs(script: &str) -> bool {
        runs_first(script.as_bytes(), GitHook::PrePush, Path::new(BINARY))
    }

    fn block_for(binary: &str) -> String {
        let options = BlockOptions {
            binary: Some(Path::new(binary)),
            ..BlockOptions::default()
        };
        block(GitHook::PrePush, &options)
    }

    #[test]
    fn a_block_goes_below_the_shebang_of_any_shell() {
        for shebang in [
            "",
            "#!/bin/sh\n",
            "#! /bin/zsh -e\n",
            "#!/usr/bin/env bash\n",
            "#!/usr/bin/env -S bash -e\n",
        ] {
            let script = format!("{shebang}exit 0\n");
            assert_eq!(insertion_point(script.as_bytes()), Some(shebang.len()));
        }
    }

    #[test]
    fn a_block_goes_below_the_line_that_loads_an_older_husky() {
        let top = "#!/bin/sh\n. \"$(dirname \"$0\")/_/husky.sh\"\n";
        let script = format!("{top}npm test\n");
        assert_eq!(insertion_point(script.as_bytes()), Some(top.len()));
    }

    #[test]
    fn no_other_program_takes_a_block() {
        for script in [
            "#!/usr/bin/env python3\n",
            "#!/usr/bin/fish\n",
            "#!/bin/sh\r\n",
            "#!/bin/sh",
            "#!\n",
            "\x7fELF\0",
            "\u{feff}echo\n",
        ] {
            assert_eq!(insertion_point(script.as_bytes()), None, "{script:?}");
        }
    }

    #[test]
    fn a_block_is_found_with_both_its_markers() {
        let block = block_for(BINARY);

        let span = find(&format!("a\n{block}b\n")).unwrap();

        assert_eq!(span, Some(2..2 + block.len()));
        assert_eq!(find("#!/bin/sh\n").unwrap(), None);
    }

    #[test]
    fn whatever_is_added_to_a_block_is_foreign() {
        let options = BlockOptions {
            binary: Some(Path::new("/opt/Ann's tools/steward")),
            aside_folder: Some("old hooks".into()),
            is_fallback: true,
            is_required: true,
        };
        let own = block(GitHook::PrePush, &options);
        assert_eq!(without_foreign_lines(&own), own);

        for line in own.lines() {
            for addition in ["; lint", ";lint", " && lint", " # ours", "\nexit 2"] {
                let edited = own.replacen(line, &format!("{line}{addition}"), 1);

                assert_ne!(without_foreign_lines(&edited), edited, "{line}{addition}");
            }
        }
    }

    #[test]
    fn a_committed_block_of_0_1_0_is_stewards_own_but_outdated() {
        let old = block_in(&RELEASED, GitHook::PrePush, &BlockOptions::default());

        assert_eq!(without_foreign_lines(&old), old);
        assert!(runs(&old));
        assert!(!needs_no_install(old.as_bytes()));
        assert!(!has_current_shared_block(old.as_bytes(), false));
    }

    #[test]
    fn markers_that_do_not_pair_up_are_an_error() {
        for script in [
            format!("{START}\n"),
            format!("{END}\n{START}\n"),
            block_for(BINARY).repeat(2),
        ] {
            let error = find(&script).unwrap_err().to_string();
            assert!(error.starts_with("pre-push has a damaged steward block"));
        }
    }

    #[test]
    fn steward_runs_first_by_either_block_or_by_the_manual_line() {
        for opening in [
            block_for(BINARY),
            block(GitHook::PrePush, &BlockOptions::default()),
            manual_line(GitHook::PrePush, Path::new(BINARY)),
        ] {
            assert!(runs(&format!("#!/bin/sh\n# Ours.\n\n{opening}\nexit 0\n")));
            assert!(!runs(&format!("#!/bin/sh\nexit 0\n{opening}\n")));
        }
    }

    #[test]
    fn an_edited_block_or_another_binarys_is_not_certain_to_run() {
        assert!(!runs(&block_for(BINARY).replace("|| exit\n", "\n")));
        assert!(!runs(&block_for("/elsewhere/steward")));
    }
}
