//! Reads the entry points and aliases that a script gives to a bundler or a runner.

use oxc_ast::ast::{ArrayExpressionElement, Expression, ObjectExpression, ObjectProperty};
use oxc_span::GetSpan;

use super::values::{Values, argument};
use crate::analysis::imports::javascript::summary::{Alias, HOLE};

/// Lists and tables are read to this depth, and to this many values in all.
const MAX_DEPTH: usize = 3;
const MAX_VALUES: usize = 500;

/// Returns whether the setting called `key` takes files that the tool loads.
pub fn takes_entries(key: &str) -> bool {
    matches!(
        key,
        "entry"
            | "entries"
            | "entryPoints"
            | "entrypoints"
            | "input"
            | "inject"
            | "setupFiles"
            | "setupFilesAfterEnv"
            | "globalSetup"
            | "globalTeardown"
            | "stories"
            | "schema"
            | "entities"
            | "migrations"
            | "subscribers"
            | "seeds"
            | "specPattern"
    )
}

/// Returns whether the setting called `key` takes folders whose files the tool may load.
pub fn takes_folders(key: &str) -> bool {
    let is_output = key.starts_with("out") || key.starts_with("root");
    let ends = ["Dir", "Dirs", "Directory", "Folder"];
    matches!(key, "dir" | "dirs" | "directory" | "folder")
        || (!is_output && ends.iter().any(|end| key.ends_with(end)))
}

/// Returns whether the setting called `key` only lists files that the tool leaves out.
pub fn lists_exclusions(key: &str, value: &Expression<'_>) -> bool {
    let Expression::ArrayExpression(list) = value else {
        return false;
    };
    let is_text = |item: &ArrayExpressionElement<'_>| {
        matches!(item, ArrayExpressionElement::StringLiteral(_))
    };

    let excludes =
        key.starts_with("ignore") || key.starts_with("exclude") || key.ends_with("IgnorePatterns");
    excludes && list.elements.iter().all(is_text)
}

/// Returns each text in `value`, which may be a list or a table, with the offset of its start.
pub fn texts_in<'a>(value: &Expression<'a>, values: &Values<'a>) -> Vec<(String, usize)> {
    let mut texts = Vec::new();
    for item in items(value, values) {
        let offset = text_start(item);
        let known = path_texts(item, values).into_iter();
        texts.extend(known.filter(|text| text != HOLE).map(|text| (text, offset)));
    }
    texts
}

/// Returns where the text of `expression` starts, which is after its quote if it has one.
pub fn text_start(expression: &Expression<'_>) -> usize {
    let is_quoted = matches!(
        expression,
        Expression::StringLiteral(_) | Expression::TemplateLiteral(_)
    );
    expression.span().start as usize + usize::from(is_quoted)
}

/// Returns the aliases that the setting called `key` defines, if it is one for aliases.
pub fn aliases<'a>(key: &str, value: &Expression<'a>, values: &Values<'a>) -> Vec<Alias> {
    if !matches!(key, "alias" | "aliases" | "moduleNameMapper") {
        return Vec::new();
    }

    let mut aliases = Vec::new();
    match values.look_up(value) {
        Expression::ObjectExpression(table) => {
            for property in properties(table) {
                let name = property.key.static_name().unwrap_or_default();
                for (target, _) in texts_in(&property.value, values) {
                    if key == "moduleNameMapper" || name.starts_with('^') {
                        aliases.extend(Alias::from_regex(&name, &target));
                    } else {
                        aliases.extend(Alias::with_subpaths(&name, &target));
                    }
                }
            }
        }
        Expression::ArrayExpression(list) => {
            let rules = list.elements.iter().filter_map(|it| it.as_expression());
            aliases.extend(rules.filter_map(|rule| replacement(rule, values)).flatten());
        }
        _ => {}
    }
    aliases
}

/// Reads an alias that is written as `{ find, replacement }`.
fn replacement<'a>(rule: &Expression<'a>, values: &Values<'a>) -> Option<Vec<Alias>> {
    let Expression::ObjectExpression(rule) = rule else {
        return None;
    };
    let field = |name| properties(rule).find(|it| it.key.is_specific_static_name(name));

    let target = path_texts(&field("replacement")?.value, values).pop()?;
    match &field("find")?.value {
        Expression::RegExpLiteral(name) => {
            Some(Alias::from_regex(&name.regex.pattern.text, &target))
        }
        name => Some(Alias::with_subpaths(&values.texts(name).pop()?, &target).into()),
    }
}

/// Returns the values in `value` that are neither lists nor tables.
fn items<'e, 'a>(value: &'e Expression<'a>, values: &Values<'a>) -> Vec<&'e Expression<'a>> {
    let mut items = Vec::new();
    let mut pending = vec![(value, 0)];
    for _ in 0..MAX_VALUES {
        let Some((value, depth)) = pending.pop() else {
            break;
        };
        match values.look_up(value) {
            Expression::ArrayExpression(list) if depth < MAX_DEPTH => {
                let inner = list.elements.iter().filter_map(|it| it.as_expression());
                pending.extend(inner.map(|item| (item, depth + 1)));
            }
            Expression::ObjectExpression(table) if depth < MAX_DEPTH => {
                pending.extend(properties(table).map(|it| (&it.value, depth + 1)));
            }
            item => items.push(item),
        }
    }
    items
}

/// Works like [`Values::texts`], but takes a call such as `fromRoot("src")` for its argument.
fn path_texts<'a>(value: &Expression<'a>, values: &Values<'a>) -> Vec<String> {
    let texts = values.texts(value);
    if texts == [HOLE]
        && let Expression::CallExpression(call) = value
        && let Some(path) = argument(&call.arguments, 0)
    {
        return values.texts(path);
    }
    texts
}

fn properties<'e, 'a>(
    table: &'e ObjectExpression<'a>,
) -> impl Iterator<Item = &'e ObjectProperty<'a>> {
    table.properties.iter().filter_map(|it| it.as_property())
}
