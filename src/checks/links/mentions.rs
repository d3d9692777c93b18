//! The words of a page that look like paths.

use crate::analysis::markdown::Page;
use crate::text::path_runs;

const SHELLS: [&str; 7] = ["", "sh", "bash", "shell", "console", "zsh", "powershell"];
const RUNNERS: [&str; 11] = [
    "python", "python3", "node", "bash", "sh", "ruby", "perl", "tsx", "bun", "source", "run",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Setting {
    /// A script that the reader is told to run.
    Run,
    Named,
}

pub fn has_suffix(path: &str) -> bool {
    let (stem, suffix) = path
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .rsplit_once('.')
        .unwrap_or_default();
    !stem.is_empty()
        && (1..=5).contains(&suffix.len())
        && suffix.starts_with(|c: char| c.is_ascii_lowercase())
        && suffix
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
}

/// The runs that could be paths, each with its offset.
pub fn find(text: &str) -> impl Iterator<Item = (usize, &str)> {
    path_runs(text).filter(|&(at, path)| {
        let (before, after) = (&text[..at], &text[at + path.len()..]);
        let is_shaped = if before.ends_with('`') {
            has_suffix(path) || path.contains('/')
        } else {
            has_suffix(path) && path.contains('/')
        };
        // Part of a URL, a pattern, a variable's expansion, or a link, which is judged as one.
        let is_part = || {
            (before.ends_with([':', '*', '}', '$', '~', '>', ']', '\\', '%', '='])
                && !before.ends_with("**"))
                || (after.starts_with(['*', '{', '<', '[', '$', '(', ']'])
                    && !after.starts_with("**"))
                || ["](", "]: ", "=\""]
                    .iter()
                    .any(|mark| before.ends_with(mark))
                || after.starts_with("`]")
        };
        is_shaped
            && !path.starts_with('/')
            && !is_part()
            && !path.contains("...")
            && !path.contains("//")
    })
}

/// None where the page only shows it, as in a sample of code.
pub fn setting(page: &Page, at: usize, path: &str) -> Option<Setting> {
    let is_run = || {
        let lead = page.text[page.line_at(at).1.start..at]
            .rsplit('`')
            .next()
            .unwrap_or_default();
        let last = lead.split_whitespace().next_back();
        has_suffix(path)
            && !lead.contains('#')
            && last.map_or(path.starts_with("./"), |word| RUNNERS.contains(&word))
    };
    match (page.fence_at(at), page.code_at(at)) {
        (Some(fence), _) => {
            (SHELLS.contains(&&*fence.language) && is_run()).then_some(Setting::Run)
        }
        (_, Some(span))
            if span.start + 1 == at
                && page.text[at + path.len()..].starts_with(['`', ':', '#']) =>
        {
            Some(Setting::Named)
        }
        (_, Some(_)) if is_run() => Some(Setting::Run),
        _ => path.contains('/').then_some(Setting::Named),
    }
}
