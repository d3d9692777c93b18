//! Tells a file's language, or that it is media, from its extension.

use super::conventions;
use crate::fs::path::RepoPath;

const MEDIA_EXTENSIONS: [&str; 20] = [
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "ico", "pdf", "mp3", "mp4", "mov", "webm",
    "wav", "zip", "woff", "woff2", "ttf", "otf", "eot",
];
const STYLE_EXTENSIONS: [&str; 4] = ["css", "scss", "sass", "less"];
const SHELL_EXTENSIONS: [&str; 7] = ["sh", "bash", "zsh", "bats", "ps1", "bat", "cmd"];
const OTHER_PAGE_EXTENSIONS: [&str; 2] = ["rst", "adoc"];

/// A source file with one of these stems is imported by the name of its folder.
const FOLDER_MODULE_STEMS: [&str; 3] = ["index", "mod", "__init__"];

/// `Language` is a language whose imports steward can read.
///
/// A source file in any other language is never called unused for lack of an import.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// Rust declares its modules with `mod`.
    Rust,
    /// Python imports by dotted names.
    Python,
    /// This covers TypeScript, Vue and Svelte too, which import in the same way.
    JavaScript,
    /// Ruby loads a file by `require`, or by the name of a constant.
    Ruby,
    /// Go imports a whole folder.
    Go,
}

impl Language {
    /// Returns the language of the file at `path`, or `None` if it is not one of these.
    pub fn detect(path: &RepoPath) -> Option<Self> {
        match path.lower_extension().as_str() {
            "rs" => Some(Self::Rust),
            "py" => Some(Self::Python),
            "ts" | "tsx" | "js" | "jsx" | "mjs" | "cjs" | "mts" | "cts" | "vue" | "svelte" => {
                Some(Self::JavaScript)
            }
            "rb" | "rake" => Some(Self::Ruby),
            "go" => Some(Self::Go),
            _ => None,
        }
    }
}

/// Returns whether `path` is a source file in one of the [`Language`]s.
pub fn is_source(path: &RepoPath) -> bool {
    Language::detect(path).is_some()
}

/// Returns whether `path` is a source file, or by its extension a shell script.
pub fn is_code(path: &RepoPath) -> bool {
    is_source(path) || SHELL_EXTENSIONS.contains(&path.lower_extension().as_str())
}

/// Returns whether `path` is a source file that is imported by the name of its folder.
pub fn stands_for_folder(path: &RepoPath) -> bool {
    FOLDER_MODULE_STEMS.contains(&path.stem().as_str()) && is_source(path)
}

/// Returns whether `path` is a page of prose, in Markdown or a like markup.
pub fn is_page(path: &RepoPath) -> bool {
    conventions::is_markdown(path)
        || OTHER_PAGE_EXTENSIONS.contains(&path.lower_extension().as_str())
}

/// Returns whether the file at `path` may be text that names other files, as an SVG picture is.
pub fn may_hold_text(path: &RepoPath) -> bool {
    !is_media(path) || path.lower_extension() == "svg"
}

/// Returns whether `path` is media or a style sheet, which is of use only where something names it.
pub fn is_asset(path: &RepoPath) -> bool {
    is_media(path) || STYLE_EXTENSIONS.contains(&path.lower_extension().as_str())
}

/// Returns whether `path` is a picture, a recording a font or an archive.
pub fn is_media(path: &RepoPath) -> bool {
    MEDIA_EXTENSIONS.contains(&path.lower_extension().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_counts_in_any_letter_case() {
        let detect = |path: &str| Language::detect(&RepoPath::new(path));

        assert_eq!(detect("src/App.TSX"), Some(Language::JavaScript));
        assert_eq!(detect("tasks/db.rake"), Some(Language::Ruby));
        assert_eq!(detect("src/main.c"), None);
        assert_eq!(detect("go"), None);
        assert!(is_media(&RepoPath::new("art/Logo.PNG")));
    }
}
