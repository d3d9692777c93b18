//! This module reads the value that a JavaScript or TypeScript file exports, without running it.

use std::collections::HashMap;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    ArrayExpression, ArrayExpressionElement, BindingPattern, Expression, ObjectExpression,
    ObjectPropertyKind, Statement, VariableDeclaration,
};
use oxc_parser::Parser;
use oxc_span::{GetSpan, SourceType};
use serde_json::{Map, Value};

use crate::analysis::parser_stack;

/// At most this many bytes of source go into one value, however often constants repeat each other.
///
/// A part counts once for each bracket around it.
const MAX_BYTES_READ: usize = 1 << 20;

const COMMONJS_EXPORT: &str = "module.exports";

/// An object has this key if a part of it, such as `...others`, has no name that can be read.
pub const UNREAD_KEY: &str = "...";

/// Returns the default export of `source`, with `null` for each part that only running it would give.
pub fn exported_value(source: &str) -> Option<Value> {
    parser_stack::with_room_for(source, || read(source))?
}

fn read(source: &str) -> Option<Value> {
    let allocator = Allocator::default();
    let parsed = Parser::new(&allocator, source, SourceType::ts()).parse();
    if parsed.panicked {
        return None;
    }

    let mut reader = Reader {
        constants: HashMap::new(),
        bytes_left: MAX_BYTES_READ,
    };
    let mut exported = None;
    let mut other_code = String::new();
    for statement in &parsed.program.body {
        if let Statement::VariableDeclaration(declaration) = statement {
            reader.declare(declaration);
        } else if let Some(expression) = export_in(statement, source) {
            exported = Some(expression);
        } else if !matches!(statement, Statement::ImportDeclaration(_)) {
            other_code += statement.span().source_text(source);
            other_code.push('\n');
        }
    }

    // Code such as `scopes.push("ui")` may change whatever it names.
    let is_in_name = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$');
    for name in other_code.split(|letter| !is_in_name(letter)) {
        reader.constants.remove(name);
    }
    if other_code.contains(COMMONJS_EXPORT) {
        return None;
    }
    Some(reader.value(exported?))
}

/// Returns what `statement` makes the file's default export, if it does that.
fn export_in<'a>(statement: &'a Statement<'a>, source: &str) -> Option<&'a Expression<'a>> {
    match statement {
        Statement::ExportDefaultDeclaration(export) => export.declaration.as_expression(),
        Statement::TSExportAssignment(export) => Some(&export.expression),
        Statement::ExpressionStatement(statement) => {
            let Expression::AssignmentExpression(assignment) = &statement.expression else {
                return None;
            };
            let target = assignment.left.span().source_text(source);
            (target == COMMONJS_EXPORT).then_some(&assignment.right)
        }
        _ => None,
    }
}

/// A `Reader` turns literals into JSON values.
struct Reader<'a> {
    /// This has what each variable at the top of the file was set to.
    constants: HashMap<&'a str, &'a Expression<'a>>,
    bytes_left: usize,
}

impl<'a> Reader<'a> {
    fn declare(&mut self, declaration: &'a VariableDeclaration<'a>) {
        for declarator in &declaration.declarations {
            if let BindingPattern::BindingIdentifier(variable) = &declarator.id
                && let Some(value) = &declarator.init
            {
                self.constants.insert(variable.name.as_str(), value);
            }
        }
    }

    fn value(&mut self, expression: &'a Expression<'a>) -> Value {
        let size = expression.span().size() as usize;
        let Some(bytes_left) = self.bytes_left.checked_sub(size) else {
            return Value::Null;
        };
        self.bytes_left = bytes_left;

        // This looks through parentheses, and through TypeScript's `as` and `satisfies`.
        match expression.get_inner_expression() {
            Expression::StringLiteral(text) => text.value.as_str().into(),
            Expression::TemplateLiteral(text) => {
                text.single_quasi().map(|text| text.as_str()).into()
            }
            Expression::BooleanLiteral(flag) => flag.value.into(),
            Expression::NumericLiteral(number) => {
                number.value.to_string().parse().unwrap_or_default()
            }
            Expression::ArrayExpression(array) => self.array(array),
            Expression::ObjectExpression(object) => self.object(object),
            Expression::Identifier(variable) => self.variable(variable.name.as_str()),
            Expression::StaticMemberExpression(member) => {
                severity(member.property.name.as_str()).into()
            }
            // `defineConfig({…})` only gives its argument a type.
            Expression::CallExpression(call) if call.callee_name() == Some("defineConfig") => {
                let argument = call
                    .arguments
                    .first()
                    .and_then(|first| first.as_expression());
                argument.map_or(Value::Null, |argument| self.value(argument))
            }
            _ => Value::Null,
        }
    }

    fn variable(&mut self, name: &'a str) -> Value {
        if name == "Infinity" {
            return u64::MAX.into();
        }

        // It is out of the table while it is read, so that one which names itself comes to an end.
        let Some(expression) = self.constants.remove(name) else {
            return Value::Null;
        };
        let value = self.value(expression);
        self.constants.insert(name, expression);
        value
    }

    fn array(&mut self, array: &'a ArrayExpression<'a>) -> Value {
        let mut items = Vec::new();
        for element in &array.elements {
            match element {
                ArrayExpressionElement::SpreadElement(spread) => match self.value(&spread.argument)
                {
                    Value::Array(more) => items.extend(more),
                    _ => items.push(Value::Null),
                },
                _ => items.push(
                    element
                        .as_expression()
                        .map_or(Value::Null, |item| self.value(item)),
                ),
            }
        }
        items.into()
    }

    fn object(&mut self, object: &'a ObjectExpression<'a>) -> Value {
        let mut entries = Map::new();
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => {
                    let key = property.key.static_name().unwrap_or(UNREAD_KEY.into());
                    entries.insert(key.into_owned(), self.value(&property.value));
                }
                ObjectPropertyKind::SpreadProperty(spread) => match self.value(&spread.argument) {
                    Value::Object(more) => entries.extend(more),
                    _ => entries.extend([(UNREAD_KEY.to_owned(), Value::Null)]),
                },
            }
        }
        entries.into()
    }
}

/// Returns the number of a member of commitlint's `RuleConfigSeverity`.
fn severity(member: &str) -> Option<usize> {
    ["Disabled", "Warning", "Error"]
        .iter()
        .position(|name| *name == member)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_that_other_code_may_change_is_not_read() {
        let pushed = "const a = ['api']; a.push('ui'); export default { a, b: ['c'] }";
        assert_eq!(
            exported_value(pushed),
            Some(json!({ "a": null, "b": ["c"] }))
        );

        let assigned = "module.exports = { a: 1 }; module.exports.a = 2";
        assert_eq!(exported_value(assigned), None);
    }

    #[test]
    fn each_way_to_export_a_literal_is_read() {
        for source in [
            "module.exports = { rules: { 'a': [2, `b`,] } } // the end",
            "export default { rules: { a: [2, \"b\"] } };",
            "const b = ['b'] as const;\nconst config: Config = { rules: { a: [Severity.Error, ...b] } };\n\
             export default config;",
            "const rules = { a: [2, 'b'] };\nexport default defineConfig({ rules } satisfies Config);",
        ] {
            let expected = json!({ "rules": { "a": [2, "b"] } });
            assert_eq!(exported_value(source), Some(expected), "{source}");
        }
    }

    #[test]
    fn what_needs_running_is_null_and_the_rest_is_still_read() {
        let source = "module.exports = { a: [(m) => /[}']/.test(m)], ...base(), b: list(), c: 1 }";

        assert_eq!(
            exported_value(source),
            Some(json!({ "a": [null], "...": null, "b": null, "c": 1 }))
        );
    }

    #[test]
    fn a_file_with_no_export_or_no_end_has_no_value() {
        assert_eq!(exported_value("const a = {}"), None);
        assert_eq!(exported_value(&"[".repeat(20_000)), None);
        assert_eq!(
            exported_value("const a = [a]; export default a"),
            Some(json!([null]))
        );
    }
}
