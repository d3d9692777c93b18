//! `check --fix`: findings' mechanical fixes, as a plan for the working tree.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use bstr::ByteSlice;

use crate::finding::Fix;
use crate::fs::path::RepoPath;
use crate::fs::plan::{Entry, PLAIN, Plan};
use crate::text;

/// Returns the files that were left alone, each with the reason.
pub fn plan<'m>(
    root: &Path,
    fixes: impl IntoIterator<Item = &'m Fix>,
    plan: &mut Plan,
) -> Result<Vec<String>> {
    let mut by_file: BTreeMap<&RepoPath, Vec<&Fix>> = BTreeMap::new();
    for fix in fixes {
        let (Fix::File { path, .. } | Fix::Text { path, .. } | Fix::Link { path, .. }) = fix;
        by_file.entry(path).or_default().push(fix);
    }
    let mut refused = Vec::new();
    for (path, fixes) in by_file {
        let file = root.join(path.as_path());
        if path
            .folders()
            .any(|folder| root.join(RepoPath::new(folder).as_path()).is_symlink())
        {
            refused.push(format!("{path} is behind a link, so it was left alone"));
            continue;
        }
        let before = Entry::read(&file)?;
        match mended(&before, &fixes) {
            Some(after) => plan.change(&file, before, after),
            None => refused.push(format!(
                "{path} on disk is not what was judged, so it was left alone"
            )),
        }
    }
    Ok(refused)
}

fn mended(entry: &Entry, fixes: &[&Fix]) -> Option<Entry> {
    match (fixes[0], entry) {
        (Fix::Link { before, after, .. }, Entry::Link(target)) if target == Path::new(before) => {
            Some(Entry::Link(after.into()))
        }
        (
            Fix::File {
                before: None,
                after: Some(after),
                ..
            },
            Entry::Absent,
        ) => Some(Entry::file(&**after, PLAIN)),
        (
            Fix::File {
                before: Some(before),
                after,
                ..
            },
            Entry::File { bytes, mode },
        ) => {
            let found = text::decode(bytes);
            let saved = |after: &String| {
                text::encode_like(bytes, &after.replace('\n', text::newline_of(&found)))
            };
            let after = after
                .as_ref()
                .map_or(Entry::Absent, |after| Entry::file(saved(after), *mode));
            found.lines().eq(before.lines()).then_some(after)
        }
        (Fix::Text { .. }, Entry::File { bytes, mode }) => {
            let (encoding, mark) =
                encoding_rs::Encoding::for_bom(bytes).unwrap_or((encoding_rs::UTF_8, 0));
            // Edited as bytes, so that what is not valid UTF-8 stays as it is.
            let saved = if encoding == encoding_rs::UTF_8 {
                [&bytes[..mark], &spliced(&bytes[mark..], fixes)?].concat()
            } else {
                text::encode_like(
                    bytes,
                    &spliced(text::decode(bytes).as_bytes(), fixes)?.to_str_lossy(),
                )
            };
            Some(Entry::file(saved, *mode))
        }
        _ => None,
    }
}

/// Places are lines and columns, which hold whichever line ends git has given the working tree.
fn spliced(source: &[u8], fixes: &[&Fix]) -> Option<Vec<u8>> {
    let newline = if source.contains_str("\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let starts: Vec<_> = [0]
        .into_iter()
        .chain(memchr::memchr_iter(b'\n', source).map(|at| at + 1))
        .collect();
    let mut splices = Vec::new();
    for fix in fixes {
        let Fix::Text {
            line,
            lead,
            before,
            after,
            ..
        } = fix
        else {
            return None;
        };
        let start = *starts.get(line - 1)?;
        let [before, after] =
            [before, after].map(|text| text.replace("\r\n", "\n").replace('\n', newline));
        let lead_length = source[start..]
            .char_indices()
            .nth(lead.chars().count())
            .map_or(source.len() - start, |(at, ..)| at);
        let at = start + lead_length;
        (source[start..at].to_str_lossy() == *lead && source[at..].starts_with(before.as_bytes()))
            .then_some(())?;
        splices.push((at, at + before.len(), after));
    }
    splices.sort();
    let (mut mended, mut copied) = (Vec::new(), 0);
    for (start, end, after) in splices {
        if start >= copied {
            mended.extend([&source[copied..start], after.as_bytes()].concat());
            copied = end;
        }
    }
    mended.extend(&source[copied..]);
    Some(mended)
}
