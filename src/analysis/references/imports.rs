//! Reads the import statements of Python, Rust and Ruby.
//!
//! JavaScript and Go import by a quoted path, which `extract` finds as it finds any other path.

use super::reference::{MAX_NAME_LENGTH, Reference};
use crate::analysis::language::Language;
use crate::fs::path::RepoPath;

/// Adds to `found` the modules that `text`, which is the source file at `path`, imports.
pub fn find_imports(language: Language, path: &RepoPath, text: &str, found: &mut Vec<Reference>) {
    match language {
        Language::Python => find_python_imports(text, found),
        Language::Rust => find_rust_modules(path, text, found),
        Language::Ruby => {
            find_ruby_requires(text, found);
            find_ruby_constants(text, found);
        }
        Language::JavaScript | Language::Go => {}
    }
}

/// Returns the path of a dotted Python name: `a.b` is `a/b`, and `..a.b` is `./../a/b`.
pub fn python_module_path(dotted: &str) -> String {
    let name = dotted.trim_start_matches('.');
    let path = name.replace('.', "/");

    match dotted.len() - name.len() {
        0 => path,
        dots => format!("./{}{path}", "../".repeat(dots - 1)),
    }
}

/// Returns whether `c` can be part of a dotted Python name.
pub fn is_dotted_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn find_python_imports(text: &str, found: &mut Vec<Reference>) {
    let mut lines = text.lines().map(str::trim);
    while let Some(line) = lines.next() {
        if let Some(rest) = line.strip_prefix("from ")
            && let Some((package, names)) = rest.split_once(" import")
            && package.len() < MAX_NAME_LENGTH
        {
            let package = python_module_path(package.trim());

            // Each name may be a module of the package, or only an item in it.
            for name in imported_names(&join_continued_lines(names, &mut lines)) {
                let module = format!("{}/{name}", package.trim_end_matches('/'));
                found.push(Reference::Module(module));
            }
            found.push(Reference::Module(package));
        } else if let Some(names) = line.strip_prefix("import ") {
            for name in imported_names(&join_continued_lines(names, &mut lines)) {
                found.push(Reference::Module(python_module_path(name)));
            }
        }
    }
}

/// Returns `first`, joined with the `lines` that a parenthesis or a backslash continues it on.
fn join_continued_lines<'t>(first: &str, lines: &mut impl Iterator<Item = &'t str>) -> String {
    let mut joined = without_comment(first).to_owned();
    let mut is_in_parentheses = joined.contains('(') && !joined.contains(')');

    while is_in_parentheses || joined.ends_with('\\') {
        let Some(next) = lines.next().map(without_comment) else {
            break;
        };
        is_in_parentheses = (is_in_parentheses || next.contains('(')) && !next.contains(')');

        joined.truncate(joined.trim_end_matches('\\').len());
        joined.push(' ');
        joined.push_str(next);
    }
    joined
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim_end()
}

/// Returns the first name of each item in a list such as `(a, b.c as d)`.
fn imported_names(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').filter_map(|item| {
        item.split(|c| !is_dotted_name_char(c))
            .find(|word| !word.is_empty())
    })
}

fn find_rust_modules(path: &RepoPath, text: &str, found: &mut Vec<Reference>) {
    let file_name = path.name();
    let stem = file_name.trim_end_matches(".rs");

    // `contains` is much faster than `split_once`, and few lines pass it.
    for line in text.lines().filter(|line| line.contains("mod ")) {
        let Some(name) = declared_rust_module(line) else {
            continue;
        };

        // A module's children are beside it if it is a crate's root or a `mod.rs`, and below it
        // otherwise.
        found.push(Reference::Module(format!("./{name}")));
        found.push(Reference::Module(format!("./{stem}/{name}")));

        // One that is declared inside an inline module is further down.
        if line.starts_with(' ') {
            found.push(Reference::Module(name.to_owned()));
        }
    }
}

/// Returns the name in a line such as `pub mod name;`.
fn declared_rust_module(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once("mod ")?;
    let (name, _) = rest.split_once(';')?;
    Some(name.trim().trim_start_matches("r#"))
}

fn find_ruby_requires(text: &str, found: &mut Vec<Reference>) {
    for line in text.lines() {
        if line.trim_start().starts_with("require")
            && let Some(quoted) = line.split(['"', '\'']).nth(1)
        {
            found.push(Reference::Module(quoted.to_owned()));
        }
    }
}

/// Finds constants, as an autoloader finds `FooBar` in `foo_bar.rb` with no `require`.
fn find_ruby_constants(text: &str, found: &mut Vec<Reference>) {
    for line in text.lines().filter(|line| !only_defines_constant(line)) {
        for word in line.split(|c: char| !c.is_alphanumeric()) {
            if word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase) {
                found.push(Reference::Guess(snake_case(word)));
            }
        }
    }
}

/// Returns whether `line` opens a Ruby class or module, and names no superclass.
fn only_defines_constant(line: &str) -> bool {
    let code = line.trim_start();
    (code.starts_with("class ") || code.starts_with("module ")) && !code.contains('<')
}

fn snake_case(constant: &str) -> String {
    let mut snake = String::new();
    for c in constant.chars() {
        if c.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(c.to_ascii_lowercase());
    }
    snake
}

#[cfg(test)]
mod tests {
    use super::*;

    fn imports(path: &str, text: &str) -> Vec<String> {
        let path = RepoPath::new(path);
        let mut found = Vec::new();
        find_imports(Language::detect(&path).unwrap(), &path, text, &mut found);

        let written = found.into_iter().map(|reference| match reference {
            Reference::Module(name) => name,
            Reference::Guess(name) => format!("{name}?"),
            other => panic!("{other:?} is no import"),
        });
        written.collect()
    }

    #[test]
    fn leading_dots_climb_from_the_importing_file() {
        assert_eq!(python_module_path("a.b"), "a/b");
        assert_eq!(python_module_path(".a"), "./a");
        assert_eq!(python_module_path("...a.b"), "./../../a/b");
    }

    #[test]
    fn python_imports_each_name_of_a_list() {
        assert_eq!(imports("a.py", "import x.y as z, w  # v, u"), ["x/y", "w"]);
        assert_eq!(imports("a.py", "from x import y"), ["x/y", "x"]);
    }

    #[test]
    fn a_python_import_continues_in_parentheses_or_after_a_backslash() {
        let parenthesised = "from . import (  # sorted (by name)\n    x,\n    y,\n)\nz = 1, w";
        assert_eq!(imports("a.py", parenthesised), ["./x", "./y", "./"]);
        assert_eq!(imports("a.py", "import x, \\\n    y\nz, w"), ["x", "y"]);
        assert_eq!(imports("a.py", "from x import (y,"), ["x/y", "x"]);
    }

    #[test]
    fn a_rust_module_is_beside_or_below_its_parent() {
        assert_eq!(imports("a.rs", "pub mod r#type;"), ["./type", "./a/type"]);
        assert_eq!(imports("a.rs", "    mod x;"), ["./x", "./a/x", "x"]);
        assert!(imports("a.rs", "mod tests {").is_empty());
    }

    #[test]
    fn ruby_refers_by_require_and_by_constant() {
        assert_eq!(imports("a.rb", "require_relative 'lib/x'"), ["lib/x"]);
        assert_eq!(imports("a.rb", "PriceList.new(MAX)"), ["price_list?"]);
        assert_eq!(imports("a.rb", "class Cart < Base"), ["cart?", "base?"]);
        assert!(imports("a.rb", "class Cart").is_empty());
    }
}
