//! Knows how paths and command lines are written on Windows.

use std::env;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::programs::PROGRAMS;
use super::word::Word;

/// Returns `path` as the operand of a POSIX program, with forward slashes.
pub fn operand(path: &Word) -> Word {
    let text = path.text.replace('\\', "/");
    if text.eq_ignore_ascii_case("nul") {
        return path.part("/dev/null");
    }
    if text.starts_with('-') {
        return path.part(&format!("./{text}"));
    }
    path.part(&text)
}

/// Returns the environment variable that `path` names, as `env:NAME` and `Env:\NAME` do.
///
/// The name is in upper case, because Windows ignores the case of these names.
pub fn environment_name(path: &str) -> Option<String> {
    let (drive, name) = path.split_once(':')?;
    if !drive.eq_ignore_ascii_case("env") {
        return None;
    }
    Some(name.trim_start_matches(['/', '\\']).to_uppercase())
}

/// Returns the path that the file at `path` has once it is called `name`.
pub fn renamed(path: &Word, name: &Word) -> Word {
    let name = operand(name);
    match path.text.trim_end_matches('/').rsplit_once('/') {
        Some((folder, _)) if !name.text.contains('/') => {
            Word::joined_with(&[path.part(folder), name], "/")
        }
        _ => name,
    }
}

/// Gives the program among `words`, and each argument that looks like a path, forward slashes.
pub fn make_portable(words: &mut [Word]) {
    let Some((program, arguments)) = words.split_first_mut() else {
        return;
    };
    program.text = program.text.replace('\\', "/").to_lowercase();

    // A shell's arguments are a script, which is read by that shell's own rules.
    if PROGRAMS.is_any_shell(program.program_name()) {
        return;
    }
    for word in arguments
        .iter_mut()
        .filter(|word| looks_like_path(&word.text))
    {
        word.text = word.text.replace('\\', "/");
    }
}

/// Splits a command line into arguments, as a program on Windows does.
pub fn split_arguments(line: &Word) -> Vec<Word> {
    let mut arguments = Vec::new();
    let mut current: Option<String> = None;
    let mut is_quoted = false;

    let mut characters = line.text.chars().peekable();
    while let Some(next) = characters.next() {
        if next.is_whitespace() && !is_quoted {
            arguments.extend(current.take());
            continue;
        }

        let text = current.get_or_insert_default();
        match next {
            '\\' if characters.next_if_eq(&'"').is_some() => text.push('"'),
            '"' => is_quoted = !is_quoted,
            _ => text.push(next),
        }
    }
    arguments.extend(current);
    arguments.iter().map(|text| line.part(text)).collect()
}

/// Decodes the value of PowerShell's `-EncodedCommand`, which is UTF-16 in Base64.
pub fn decode_command(encoded: &str) -> Option<String> {
    let bytes = STANDARD.decode(encoded).ok()?;
    let (script, has_errors) = encoding_rs::UTF_16LE.decode_with_bom_removal(&bytes);
    (!has_errors).then(|| script.into_owned())
}

/// Returns `path` as this system opens it. On Windows, Git Bash writes `C:/a` as `/c/a`, and the
/// folder for temporary files as `/tmp`.
pub fn native_path(path: &str) -> PathBuf {
    if cfg!(windows) {
        if let Some(path) = with_drive_letter(path) {
            return path.into();
        }
        if let Ok(rest) = Path::new(path).strip_prefix("/tmp") {
            return env::temp_dir().join(rest);
        }
    }
    path.into()
}

/// Returns `text` in lower case and with forward slashes, which Windows does not tell apart.
pub fn comparable_path(text: &str) -> String {
    text.replace('\\', "/").to_lowercase()
}

/// Returns `/c/a` as `C:/a`. An editor may write it `/c:/a`, as in a URL.
fn with_drive_letter(path: &str) -> Option<String> {
    let path = path.strip_prefix('/')?;
    let (drive, rest) = path.split_once('/').unwrap_or((path, ""));
    let drive = drive.strip_suffix(':').unwrap_or(drive);

    let is_drive = drive.len() == 1 && drive.starts_with(|c: char| c.is_ascii_alphabetic());
    is_drive.then(|| format!("{}:/{rest}", drive.to_uppercase()))
}

/// Tells a path from a message, in which a backslash must stay.
fn looks_like_path(text: &str) -> bool {
    let has_drive = text.get(1..3) == Some(":\\");
    let starts_as_path = has_drive || text.starts_with(['/', '.']);
    !text.contains(['"', '\n']) && (starts_as_path || !text.contains(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn git_bash_names_a_drive_by_its_letter() {
        assert_eq!(with_drive_letter("/c/a/b").unwrap(), "C:/a/b");
        assert_eq!(with_drive_letter("/c:/a").unwrap(), "C:/a");
        assert_eq!(with_drive_letter("/d").unwrap(), "D:/");
        assert_eq!(with_drive_letter("/dev/null"), None);
        assert_eq!(with_drive_letter("c/a"), None);
    }

    #[test]
    fn a_command_line_is_split_outside_its_quotes() {
        let words = split_arguments(&Word::known(r#" a\b  "c d"e \"f "" "#));
        assert_eq!(Word::joined_with(&words, "|").text, r#"a\b|c de|"f|"#);
    }
}
