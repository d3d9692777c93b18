//! Finds references by their look, in text that is not parsed.

use std::sync::LazyLock;

use regex::Regex;

use crate::analysis::imports::javascript::summary::{Form, Summary};

/// A longer configuration is data.
const MAX_COMMANDS_BYTES: usize = 64 << 10;

static IMPORT: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"(?:from|import|require)\s*(?:\(\s*)?["'`]([^"'`\s*{]+)["'`]"#));
static TYPE_REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"<reference\s+(?:path|types)\s*=\s*["']([^"']+)"#));
static STYLE_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    compile(
        r#"(?:@(?:import|use|forward|plugin|config|reference)\s*(?:\(\w+\)\s*)?["']|url\(\s*["']?)([^"'\s():*]+)["')]"#,
    )
});
static SOURCE_ATTRIBUTE: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"\s(?:src|SRC)\s*=\s*["']?([^"'\s:<>{*]+)["'\s>]"#));
static SCRIPT_PATH: LazyLock<Regex> = LazyLock::new(|| compile(r"([\w@./-]+\.[cm]?js)(?-u:\b)"));

static RUN_PATH: LazyLock<Regex> = LazyLock::new(|| compile(r#"(?:node|tsx)"?,? +"?([\w./-]+)"#));
static HANDLER_PATH: LazyLock<Regex> =
    LazyLock::new(|| compile(r#"andler"?: *["']?([\w./-]+)\.\w"#));

/// Compiles `pattern` with ASCII's classes, which are far quicker to build than Unicode's.
fn compile(pattern: &str) -> Regex {
    let pattern = pattern
        .replace(r"\s", "[[:space:]]")
        .replace(r"\w", "[[:word:]]");
    Regex::new(&pattern).expect("the pattern is valid")
}

/// Finds what looks like an import of a module.
pub fn imports(text: &str) -> Summary {
    find(&IMPORT, text, &Form::Module)
}

/// Finds the files that a triple-slash directive names.
pub fn type_references(comment: &str) -> Summary {
    find(&TYPE_REFERENCE, comment, &Form::Address)
}

/// Finds what a stylesheet loads.
pub fn stylesheet(text: &str) -> Summary {
    find(&STYLE_IMPORT, text, &Form::Address)
}

/// Finds the values of `src` attributes.
pub fn source_attributes(markup: &str) -> Summary {
    find(&SOURCE_ATTRIBUTE, markup, &Form::Address)
}

/// Finds the paths of scripts in a configuration or among commands.
pub fn commands(text: &str) -> Summary {
    if text.len() > MAX_COMMANDS_BYTES {
        return Summary::default();
    }

    let mut summary = find(&SCRIPT_PATH, text, &Form::Written);
    summary.absorb(find(&RUN_PATH, text, &Form::Written), 0);
    summary.absorb(handlers(text), 0);
    summary
}

/// Finds the modules that serverless functions name, as in `handler: api/pay.run`.
pub fn handlers(text: &str) -> Summary {
    find(&HANDLER_PATH, text, &Form::Written)
}

fn find(pattern: &Regex, text: &str, form: &Form) -> Summary {
    let mut summary = Summary::default();
    for name in pattern.captures_iter(text).filter_map(|found| found.get(1)) {
        summary.add(form.clone(), name.as_str(), name.start());
    }
    summary
}
