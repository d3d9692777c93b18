//! Reduces source code to the lines that matter when two pieces of it are compared.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use crate::analysis::language::Language;
use crate::analysis::near_duplicates::telling_line;
use crate::fs::path::RepoPath;

/// These are the extensions of the languages that steward compares but whose imports it does not
/// read. Code can be shared among those of one list.
const OTHER_LANGUAGES: [&[&str]; 13] = [
    &["sh", "bash", "zsh"],
    &["c", "h", "cc", "cpp", "cxx", "hpp", "m", "mm"],
    &["java", "kt", "scala"],
    &["cs"],
    &["swift"],
    &["php"],
    &["dart"],
    &["lua"],
    &["ex", "exs"],
    &["zig"],
    &["nix"],
    &["ps1"],
    &["pl", "pm"],
];

/// A line that starts with one of these is a comment, an import or an annotation.
#[rustfmt::skip]
const NOT_CODE: [&str; 17] = [
    "//", "#", "/*", "* ", "*/", "-- ", "@", "import ", "from ", "} from ", "use ", "pub use ", "using ", "package ", "export {",
    "export * ", "require ",
];

/// The tests that a source file holds follow one of these.
const TESTS_FOLLOW: [&str; 3] = ["\nmod tests {", "\nmod test {", "\nif (import.meta.vitest"];

/// A line that starts with one of these decides what runs next.
#[rustfmt::skip]
const CONTROL_WORDS: [&str; 13] = [
    "if", "elif", "else", "for", "while", "return", "match", "switch", "except", "catch", "raise", "throw", "with",
];
const FUNCTION_WORDS: [&str; 5] = ["def", "fn", "func", "function", "fun"];
const OPERATOR_WORDS: [&str; 5] = ["in", "not", "and", "or", "await"];

/// A longer line is data or minified code.
const MAX_LINE_BYTES: usize = 400;
/// A file that has a longer line is a bundler's output.
const MAX_WRITTEN_LINE_BYTES: usize = 5000;

/// A `CodeFamily` is a set of languages whose files can share code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeFamily {
    /// It is one language whose imports steward reads.
    Known(Language),
    /// It is the list at this index of [`OTHER_LANGUAGES`].
    Other(usize),
}

impl CodeFamily {
    /// Returns the family of the file at `path`, or `None` if it is not source code.
    pub fn of(path: &RepoPath) -> Option<Self> {
        if let Some(language) = Language::detect(path) {
            return Some(Self::Known(language));
        }

        let extension = path.lower_extension();
        let has_extension = |list: &&[&str]| list.contains(&extension.as_str());
        OTHER_LANGUAGES
            .iter()
            .position(has_extension)
            .map(Self::Other)
    }
}

/// A `CodeLine` is a line of code that is long enough to mean something.
#[derive(Clone, Copy, Debug)]
pub struct CodeLine {
    /// This hash is equal for lines that differ only in spacing, quotes and variables' names.
    pub shape: u64,
    /// This is the line's number, counted from 1.
    pub number: usize,
    /// This is how far it is indented. The end of a signature, as in `) -> bool {`, counts as indented.
    pub indent: usize,
    /// This says whether it calls, assigns or decides something. Data and declarations do not.
    pub is_logic: bool,
    /// This says whether a function starts here.
    pub opens_function: bool,
}

/// Returns the lines of `text` without its comments, imports, long strings and inline tests.
pub fn code_lines(text: &str) -> Vec<CodeLine> {
    if text.lines().any(|line| line.len() > MAX_WRITTEN_LINE_BYTES) {
        return Vec::new();
    }

    let mut lines = Vec::new();
    let mut is_in_long_string = false;

    for (index, whole) in without_inline_tests(text).lines().enumerate() {
        let Some(line) = code_in(whole, &mut is_in_long_string) else {
            continue;
        };

        let tokens = tokens(line);
        lines.push(CodeLine {
            shape: shape(&tokens),
            number: index + 1,
            indent: whole.len() - whole.trim_start().len() + usize::from(line.starts_with(')')),
            is_logic: is_logic(&tokens),
            opens_function: opens_function(&tokens),
        });
    }
    lines
}

/// Returns the part of a source file that comes before the tests which it holds.
pub fn without_inline_tests(text: &str) -> &str {
    let starts = TESTS_FOLLOW.iter().filter_map(|start| text.find(start));
    &text[..starts.min().unwrap_or(text.len())]
}

/// Returns `line` without its indentation, if it is code. It tracks strings in triple quotes.
fn code_in<'t>(line: &'t str, is_in_long_string: &mut bool) -> Option<&'t str> {
    let triple_quotes = line.matches("\"\"\"").count();
    if triple_quotes % 2 == 1 {
        *is_in_long_string = !*is_in_long_string;
    }
    if triple_quotes > 0 || *is_in_long_string {
        return None;
    }

    let line = telling_line(line)?;
    let is_other_text = NOT_CODE.iter().any(|start| line.starts_with(start));
    if is_other_text || line.len() > MAX_LINE_BYTES || line.contains("= require(") {
        return None;
    }
    Some(line)
}

/// Splits `line` into words, strings and single marks. A comment at its end is left out.
fn tokens(line: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = line;

    while let Some(first) = rest.chars().next() {
        let length = if is_word_part(first) {
            rest.find(|c| !is_word_part(c)).unwrap_or(rest.len())
        } else if matches!(first, '"' | '\'' | '`') {
            // A quote that is not closed on its line, as in a lifetime, is only a mark.
            rest[1..].find(first).map_or(1, |inside| inside + 2)
        } else {
            first.len_utf8()
        };

        let (token, after) = rest.split_at(length);
        tokens.push(token);
        rest = after.trim_start();

        let is_after_space = rest.len() < after.len();
        if is_after_space && (rest.starts_with("// ") || rest.starts_with("# ")) {
            break;
        }
    }

    tokens.pop_if(|last| *last == ";");
    tokens
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn shape(tokens: &[&str]) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    for (index, token) in tokens.iter().enumerate() {
        if is_variable(tokens, index) {
            hasher.write_u8(0);
        } else {
            hasher.write(token.trim_matches(['"', '\'']).as_bytes());
        }
    }
    hasher.finish()
}

/// Returns whether the token at `index` is a name that a copy may have changed.
///
/// What a line calls, and the fields that it reads, say what it does, so they are not variables.
fn is_variable(tokens: &[&str], index: usize) -> bool {
    let token = tokens[index];
    let before = index.checked_sub(1).map(|before| tokens[before]);
    if before.is_some_and(|word| FUNCTION_WORDS.contains(&word)) && token.starts_with(is_word_part)
    {
        return true;
    }
    if !token.starts_with(|c: char| c.is_lowercase() || c == '_') {
        return false;
    }

    let is_keyword = [&CONTROL_WORDS[..], &FUNCTION_WORDS, &OPERATOR_WORDS]
        .iter()
        .any(|words| words.contains(&token));
    let is_called = matches!(tokens.get(index + 1), Some(&("(" | "!")));
    !is_keyword && !is_called && before != Some(".")
}

fn is_logic(tokens: &[&str]) -> bool {
    match tokens {
        // An item of a list, a field, or a tag of markup is data.
        [.., ","] | ["<", ..] => false,
        [first, ..] if CONTROL_WORDS.contains(first) => true,
        [_, ":", next, ..] if !matches!(*next, "=" | ":") => false,
        _ => tokens.windows(2).any(|pair| match pair {
            [name, "("] => name.starts_with(is_word_part) || *name == "!",
            [_, "="] => true,
            _ => false,
        }),
    }
}

fn opens_function(tokens: &[&str]) -> bool {
    let mut words = tokens.iter().take_while(|token| **token != "=");
    let is_declared = tokens.contains(&"(") && words.any(|word| FUNCTION_WORDS.contains(word));
    let is_arrow = tokens.contains(&"const") && tokens.ends_with(&["=", ">", "{"]);
    is_declared || is_arrow || matches!(tokens, [_, "(", ")", "{"])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(text: &str) -> CodeLine {
        code_lines(text)[0]
    }

    #[test]
    fn spacing_quotes_comments_and_variables_leave_the_shape_alone() {
        let plain = line("total = add(price, 'tax');").shape;

        assert_eq!(line("\tsum=add( cost,\"tax\" ) // why\r\n").shape, plain);
        assert_ne!(line("total = take(price, 'tax')").shape, plain);
        assert_ne!(line("total = add(price, 'tip')").shape, plain);
    }

    #[test]
    fn comments_imports_long_strings_and_inline_tests_are_not_code() {
        let text = "import shop.cart\n# load(the_cart)\n\"\"\"\nload(the_cart)\n\"\"\"\n\
                    load(the_cart)\nmod tests {\nload(the_cart)\n";

        let numbers: Vec<_> = code_lines(text).iter().map(|line| line.number).collect();

        assert_eq!(numbers, [6]);
    }

    #[test]
    fn a_bundle_has_no_code() {
        let bundle = format!("load(the_cart)\n{}\n", "a();".repeat(2000));

        assert!(code_lines(&bundle).is_empty());
    }

    #[test]
    fn data_and_declarations_are_not_logic() {
        for data in [
            "entry('a', 1),",
            "limit: int = 50",
            "<Box size={2}>",
            "\"a/b/c/d/e\"",
        ] {
            assert!(!line(data).is_logic, "{data}");
        }
        for logic in [
            "rows, err := load",
            "if is_open {",
            "cart.clear()",
            "größe = «é» + 'x",
        ] {
            assert!(line(logic).is_logic, "{logic}");
        }
    }
}
