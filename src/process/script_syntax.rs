//! Parses a shell script that may be broken.

use std::panic;

use brush_parser::ast::Program;
use brush_parser::{Parser, ParserOptions};

/// Returns the syntax tree of `script`, or `None` if it is not a whole, valid script.
pub fn parse_script(script: &str) -> Option<Program> {
    // The parser panics on some broken here-documents.
    let parsed = panic::catch_unwind(|| {
        Parser::new(script.as_bytes(), &ParserOptions::default()).parse_program()
    });
    parsed.ok()?.ok()
}
