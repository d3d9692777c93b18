//! Reads the modules that one Rust file declares, and the files that it embeds.

use super::tokens::tokenize;
use crate::analysis::imports::parsing::{Token, TokenKind, Written};

/// Inline modules that nest more deeply than this add nothing to a path.
const MAX_INLINE_DEPTH: usize = 32;

/// A macro's path is looked for among this many tokens, which allows for `concat!(env!(…), …)`.
const MAX_ARGUMENT_TOKENS: usize = 24;

/// These macros take in a file, or all the files of a folder.
const EMBEDDING_MACROS: [&str; 7] = [
    "include",
    "include_str",
    "include_bytes",
    "include_dir",
    "embed_migrations",
    "migrate",
    "dir",
];

/// A `Source` is what one Rust file says, before any path is resolved.
#[derive(Default)]
pub struct Source {
    pub modules: Vec<Module>,
    /// These files and folders are embedded. A path starts at the file's folder or at the package's.
    pub embedded: Vec<Written>,
    /// These strings are globs for Rust files, as a test of the compiler's messages has.
    pub globs: Vec<Written>,
    /// The file defines these macros, which declare a module by a name that they are given.
    pub declaring_macros: Vec<String>,
    /// Each is a macro that is called outside any function, with the words that it is given.
    pub macro_calls: Vec<(String, Vec<Written>)>,
    pub has_main: bool,
}

/// A `Module` is a declaration such as `mod name;`.
pub struct Module {
    pub name: Written,
    /// The inline modules around it give this path, which is empty or ends with a slash.
    pub inside: String,
    /// Its `path` attributes give these, each perhaps for another platform.
    pub paths: Vec<Written>,
}

/// A `Scanner` keeps track of where in a file each token stands.
#[derive(Default)]
struct Scanner {
    source: Source,
    /// This many brackets of any kind are open.
    depth: usize,
    /// These are the open inline modules, each with the depth outside it.
    inline: Vec<(usize, String)>,
    /// These `path` attributes wait for their item.
    paths: Vec<Written>,
    /// This is the macro that was defined last.
    defined_macro: Option<String>,
    /// The last of the `macro_calls` is open, with this depth outside it.
    call_depth: Option<usize>,
}

impl Source {
    /// Reads `text`, which need not be valid Rust.
    pub fn parse(text: &str) -> Self {
        let tokens = tokenize(text);
        let mut scanner = Scanner::default();
        for (position, token) in tokens.iter().enumerate() {
            match token.kind {
                TokenKind::Word => scanner.read_word(token, &tokens[position + 1..]),
                TokenKind::Mark => scanner.read_mark(token.text),
                TokenKind::String if token.text.contains('*') && token.text.ends_with(".rs") => {
                    scanner.source.globs.push(token.written());
                }
                TokenKind::String => {}
            }
        }
        scanner.source
    }
}

impl Scanner {
    fn read_mark(&mut self, mark: &str) {
        match mark {
            "(" | "[" | "{" => self.depth += 1,
            ")" | "]" | "}" => {
                self.depth = self.depth.saturating_sub(1);
                self.inline.pop_if(|(outside, _)| *outside == self.depth);
                self.call_depth.take_if(|outside| *outside == self.depth);
            }
            _ => {}
        }
        if mark == ";" || mark == "{" {
            self.paths.clear();
        }
    }

    fn read_word(&mut self, word: &Token<'_>, after: &[Token<'_>]) {
        if self.call_depth.is_some()
            && let Some((_, words)) = self.source.macro_calls.last_mut()
        {
            words.push(word.written());
        }

        let [next, second, ..] = after else {
            return;
        };
        let is_assigned_string = next.is("=") && second.kind == TokenKind::String;
        match word.text {
            "mod" => self.read_module(next, second),
            "fn" if next.is("main") && self.depth == 0 => self.source.has_main = true,
            "path" if is_assigned_string => self.paths.push(second.written()),
            // This is the attribute of `rust-embed`.
            "folder" if is_assigned_string => self.source.embedded.push(second.written()),
            "macro_rules" => self.defined_macro = Some(second.text.to_owned()),
            name if next.is("!") && ["(", "[", "{"].contains(&second.text) => {
                self.read_macro_call(name, &after[2..]);
            }
            _ => {}
        }
    }

    fn read_module(&mut self, name: &Token<'_>, next: &Token<'_>) {
        if name.is("$") || name.is("[") {
            self.source
                .declaring_macros
                .extend(self.defined_macro.take());
        } else if next.is(";") {
            let folders = self.inline.iter().map(|(_, folder)| folder.clone() + "/");
            self.source.modules.push(Module {
                name: name.written(),
                inside: folders.collect(),
                paths: std::mem::take(&mut self.paths),
            });
        } else if next.is("{") && self.inline.len() < MAX_INLINE_DEPTH {
            let folder = self.paths.pop().unwrap_or_else(|| name.written());
            self.inline.push((self.depth, folder.text));
        }
    }

    fn read_macro_call(&mut self, name: &str, arguments: &[Token<'_>]) {
        if EMBEDDING_MACROS.contains(&name) {
            let statement = arguments
                .iter()
                .take(MAX_ARGUMENT_TOKENS)
                .take_while(|token| !token.is(";"));
            let mut strings = statement.filter(|token| token.kind == TokenKind::String);
            let path = strings.find(|token| token.text != "CARGO_MANIFEST_DIR");
            self.source.embedded.extend(path.map(Token::written));
        } else if self.depth == self.inline.len() {
            self.source.macro_calls.push((name.to_owned(), Vec::new()));
            self.call_depth = Some(self.depth);
        }
    }
}
