//! This module lists the ways in which a script, a settings file or a variable may name a folder.

use std::borrow::Cow;
use std::path::Path;

use bstr::ByteSlice;

/// A `Spelling` is one way to write a folder, and the same way to write its counterpart.
#[derive(Debug)]
pub struct Spelling {
    /// This is [searchable].
    pub from: Vec<u8>,
    pub to: Vec<u8>,
}

/// Returns `text` in the form in which it is searched for folders. Every offset stays the same.
pub fn searchable(text: &[u8]) -> Cow<'_, [u8]> {
    if cfg!(windows) {
        return text.to_ascii_lowercase().into();
    }
    text.into()
}

/// Returns each way to write the folder `from`, which is to be replaced with `to`.
pub fn spellings_of(from: &Path, to: &Path) -> Vec<Spelling> {
    let from = from.as_os_str().as_encoded_bytes();
    let to = to.as_os_str().as_encoded_bytes();
    let spelling = |from: &[u8], to: &[u8]| Spelling {
        from: searchable(from).into_owned(),
        to: to.to_vec(),
    };

    let mut spellings = vec![spelling(from, to)];
    if cfg!(windows) {
        for respell in [with_slashes, with_escapes, as_in_git_bash] {
            spellings.push(spelling(&respell(from), &respell(to)));
        }
    }

    // On a Mac, `/tmp` and `/var` are links to folders in `/private`.
    if cfg!(target_os = "macos") && from.starts_with(b"/private/") {
        spellings.push(spelling(&from["/private".len()..], to));
    }
    spellings
}

fn with_slashes(path: &[u8]) -> Vec<u8> {
    path.replace(r"\", "/")
}

/// Returns `path` as a string of JSON or Python has it.
fn with_escapes(path: &[u8]) -> Vec<u8> {
    path.replace(r"\", r"\\")
}

/// Returns `C:\a` as `/c/a`.
fn as_in_git_bash(path: &[u8]) -> Vec<u8> {
    match with_slashes(path).as_slice() {
        [drive, b':', rest @ ..] => [&[b'/', drive.to_ascii_lowercase()], rest].concat(),
        other => other.to_vec(),
    }
}
