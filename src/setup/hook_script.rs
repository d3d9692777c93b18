//! Steward's block in a hook's text.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::Hook;
use crate::text;

const START: &str = "# >>> steward >>>";
const END: &str = "# <<< steward <<<";
/// Opens a hook that had no file before.
pub const HEADER: &str =
    "#!/bin/sh\n# Written by steward. Lines added below its block run once it has passed.\n";

/// `binary` is none for a hook that others share, which must name no path of this machine.
/// `earlier` is the folder, beside the hooks folder, that holds a hook to run afterwards.
pub fn block(hook: Hook, binary: Option<&Path>, earlier: Option<&str>, is_standby: bool) -> String {
    let name = hook.name();
    let find = match binary {
        Some(binary) => format!(
            "steward_bin={}\n",
            text::shell_word(&binary.to_string_lossy())
        ),
        None => include_str!("../../templates/git-hooks/find-shared.sh").to_owned(),
    };
    let gate =
        |run: &str| include_str!("../../templates/git-hooks/gate.sh").replace("  : RUN\n", run);
    let run = match hook {
        Hook::PrePush => gate(include_str!("../../templates/git-hooks/run-with-refs.sh")),
        Hook::PostCommit => include_str!("../../templates/git-hooks/notice.sh").to_owned(),
        Hook::PreCommit | Hook::CommitMsg => {
            gate(&format!("  \"$steward_bin\" hook {name} \"$@\" || exit\n"))
        }
    };
    let run = run
        + "[ -z \"${STEWARD_DOCTOR-}\" ] || exit 77 # on trial: the rest of this hook must not run\n";
    let run = if is_standby {
        format!("if ! grep -qs '^{START}' \"${{0%/*}}/../{name}\"; then\n{run}fi\n")
    } else {
        run
    };
    let chain = earlier.map(|folder| {
        let path = format!("\"${{0%/*}}\"/../{}/{name}", text::shell_word(folder));
        format!("if [ -x {path} ]; then {path} \"$@\" || exit; fi\n")
    });
    format!(
        "{START} `steward install` refreshes this block, and `steward uninstall` removes it.\n{find}{run}{}{END}\n",
        chain.unwrap_or_default()
    )
}

fn lines(script: &[u8]) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    script.lines_with_terminator().scan(0, |end, line| {
        *end += line.len();
        Some((*end - line.len()..*end, line))
    })
}

pub fn find_block(script: &[u8], path: &Path) -> Result<Option<Range<usize>>> {
    let marked = |mark: &str| {
        lines(script)
            .filter(|(_, line)| line.starts_with(mark.as_bytes()))
            .map(|(span, _)| span)
            .collect::<Vec<_>>()
    };
    match (&marked(START)[..], &marked(END)[..]) {
        ([], []) => Ok(None),
        ([start], [end]) if start.start < end.start => Ok(Some(start.start..end.end)),
        _ => bail!(
            "{} has a damaged steward block; delete everything from `{START}` to `{END}`, then run this again",
            path.display()
        ),
    }
}

/// Where a block can go in a shell script: first, so that no `exit` or `exec` precedes it. None for any other program.
pub fn insertion_point(script: &[u8]) -> Option<usize> {
    let mut point = 0;
    if script.starts_with(b"#!") {
        let (first, line) = lines(script).next()?;
        let program = line[2..]
            .fields()
            .map(|word| word.rsplit_str("/").next().unwrap_or(word))
            .find(|word| *word != b"env" && !word.starts_with(b"-"))?;
        let is_shell = ["sh", "bash", "dash", "ash", "ksh", "zsh"]
            .iter()
            .any(|shell| program == shell.as_bytes());
        point =
            (is_shell && line.ends_with(b"\n") && !line.ends_with(b"\r\n")).then_some(first.end)?;
    } else if script.contains(&0) || encoding_rs::Encoding::for_bom(script).is_some() {
        return None;
    }
    // Husky 5 to 8 runs the whole file again from this line.
    let husky = lines(script).find(|(_, line)| {
        line.starts_with(b". ") && line.contains_str("_/husky.sh") && line.ends_with(b"\n")
    });
    Some(husky.map_or(point, |(span, _)| span.end))
}

/// Whether `script` runs steward before it could exit: by a block as steward wrote it, or by the line that steward gives.
pub fn runs_first(script: &[u8], hook: Hook, binary: &Path) -> bool {
    let Some(point) = insertion_point(script) else {
        return false;
    };
    let code = |text: &[u8]| -> Vec<Vec<u8>> {
        text.lines()
            .map(<[u8]>::trim)
            .filter(|line| !line.is_empty() && !line.starts_with(b"#"))
            .map(<[u8]>::to_vec)
            .collect()
    };
    let found = code(&script[point..]);
    let forms = [
        block(hook, Some(binary), None, false),
        block(hook, None, None, false),
        line(hook, binary),
    ];
    forms
        .iter()
        .any(|form| found.starts_with(&code(form.as_bytes())))
}

/// What to add by hand to a hook that steward must not write to.
pub fn line(hook: Hook, binary: &Path) -> String {
    format!(
        "{} hook {} \"$@\" || exit",
        text::shell_word(&binary.to_string_lossy()),
        hook.name()
    )
}
