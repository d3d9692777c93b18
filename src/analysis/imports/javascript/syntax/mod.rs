//! Turns the text of a file into its [`Summary`].

mod collector;
mod documents;
mod role;
mod scan;
mod settings;
mod values;

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::summary::{Role, Summary};
use crate::analysis::parser_stack;
use crate::fs::path::RepoPath;

/// A longer script is generated or bundled, so it is searched for imports and not parsed.
const MAX_PARSED_BYTES: usize = 256 << 10;

/// A long script whose lines are longer than this, on average, is minified.
const MINIFIED_LINE_LENGTH: usize = 500;
const MIN_MINIFIED_BYTES: usize = 8 << 10;

/// A `Syntax` is a kind of file that can load JavaScript, or that JavaScript's bundlers follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    /// This is JavaScript or TypeScript that may hold JSX.
    Jsx,
    /// This is TypeScript in which `<T>value` is a cast.
    TypeScript,
    /// This is a `.d.ts` file.
    Declarations,
    /// This is HTML, or a component of Vue, Svelte or Astro.
    Markup,
    /// This is Markdown or MDX.
    Markdown,
    /// This is CSS, Sass or Less.
    Stylesheet,
    /// This is a configuration or a shell script, which may name a file that a build writes.
    Commands,
}

impl Syntax {
    /// Returns the syntax of the file at `path`, if it is one of these.
    pub fn detect(path: &RepoPath) -> Option<Self> {
        let name = path.lower_name();
        let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
        let first_word = name.split('.').next().unwrap_or_default();

        match extension {
            "ts" | "mts" | "cts" if stem.ends_with(".d") => Some(Self::Declarations),
            "ts" | "mts" | "cts" => Some(Self::TypeScript),
            "js" | "jsx" | "mjs" | "cjs" | "tsx" => Some(Self::Jsx),
            "vue" | "svelte" | "astro" | "html" | "htm" => Some(Self::Markup),
            "md" | "mdx" => Some(Self::Markdown),
            "css" | "scss" | "sass" | "less" => Some(Self::Stylesheet),
            _ if name == "package.json" || stem.ends_with("lock") => None,
            "json" | "jsonc" | "toml" | "yml" | "yaml" | "sh" | "service" | "dockerfile" => {
                Some(Self::Commands)
            }
            _ => match first_word {
                "dockerfile" | "containerfile" | "procfile" | "makefile" | "justfile" => {
                    Some(Self::Commands)
                }
                _ => None,
            },
        }
    }

    /// Reads a file that has this syntax.
    pub fn summarise(self, text: &str) -> Summary {
        match self {
            Self::Jsx | Self::TypeScript | Self::Declarations => script(text, self),
            Self::Markup => documents::markup(
                text,
                |code| script(code, Self::Jsx),
                |code| script(code, Self::TypeScript),
            ),
            Self::Markdown => documents::markdown(text),
            Self::Stylesheet => scan::stylesheet(text),
            Self::Commands => scan::commands(text),
        }
    }
}

fn script(text: &str, syntax: Syntax) -> Summary {
    let is_worth_parsing = text.len() <= MAX_PARSED_BYTES && !is_minified(text);
    if is_worth_parsing
        && let Some(Some(summary)) = parser_stack::with_room_for(text, || parse(text, syntax))
    {
        return summary;
    }

    let mut summary = scan::imports(text);
    summary.is_unparsed |= is_worth_parsing;
    if text.starts_with("#!") {
        summary.role = Role::Program;
    } else if syntax == Syntax::Declarations {
        summary.role = Role::Ambient;
    }
    summary
}

fn is_minified(text: &str) -> bool {
    if text.len() < MIN_MINIFIED_BYTES {
        return false;
    }
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    text.len() / lines > MINIFIED_LINE_LENGTH
}

fn parse(text: &str, syntax: Syntax) -> Option<Summary> {
    // TypeScript's grammar also reads JavaScript, and most of Flow's annotations.
    let source_type = match syntax {
        Syntax::Jsx => SourceType::tsx(),
        Syntax::Declarations => SourceType::d_ts(),
        _ => SourceType::ts(),
    };
    let options = ParseOptions {
        allow_return_outside_function: true,
        preserve_parens: false,
        ..ParseOptions::default()
    };

    let allocator = Allocator::default();
    let parser = Parser::new(&allocator, text, source_type).with_options(options);
    let parsed = parser.parse();
    if parsed.panicked {
        return None;
    }

    let mut summary = collector::collect(&parsed.program);
    summary.role = role::of(&parsed.program, syntax == Syntax::Declarations);
    Some(summary)
}
