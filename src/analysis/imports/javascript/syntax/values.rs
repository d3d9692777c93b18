//! Works out the names and paths that expressions stand for, without running them.

use foldhash::HashMap;
use oxc_ast::ast::{Argument, BinaryOperator, CallExpression, Expression, TemplateLiteral};

use crate::analysis::imports::javascript::summary::{HOLE, MAX_PATH_BYTES};

/// At most this many expressions go into one value, however often constants repeat each other.
const MAX_STEPS: usize = 64;

/// Of the values that conditions allow, this many are kept.
const MAX_CHOICES: usize = 8;

const OWN_FOLDER: &str = ".";

/// This stands for the file itself. Only its folder matters.
const OWN_FILE: &str = "./\0";

/// `Values` knows the constants that a file has declared so far.
#[derive(Default)]
pub struct Values<'a> {
    constants: HashMap<&'a str, &'a Expression<'a>>,
}

impl<'a> Values<'a> {
    /// Records that `name` now stands for `value`.
    pub fn declare(&mut self, name: &'a str, value: &'a Expression<'a>) {
        self.constants.insert(name, value);
    }

    /// Records that `name` now stands for something unknown, such as a parameter.
    pub fn forget(&mut self, name: &str) {
        self.constants.remove(name);
    }

    /// Returns the value of `expression` if it is a constant's name, or else `expression`.
    pub fn look_up<'e>(&self, expression: &'e Expression<'a>) -> &'e Expression<'a> {
        let expression = expression.get_inner_expression();
        if let Expression::Identifier(variable) = expression
            && let Some(value) = self.constants.get(variable.name.as_str())
        {
            return value.get_inner_expression();
        }
        expression
    }

    /// Returns each text that `expression` may give, with a [`HOLE`] for each unknown part.
    pub fn texts(&self, expression: &Expression<'a>) -> Vec<String> {
        self.evaluation().texts(expression)
    }

    /// Returns each path that a call such as `path.join(…)` may give.
    pub fn joined(&self, arguments: &[Argument<'a>]) -> Vec<String> {
        self.evaluation().joined(arguments)
    }

    fn evaluation(&self) -> Evaluation<'_, 'a> {
        Evaluation {
            values: self,
            steps_left: MAX_STEPS,
        }
    }
}

/// Returns the argument at `index`, unless it is missing or spread.
pub fn argument<'e, 'a>(arguments: &'e [Argument<'a>], index: usize) -> Option<&'e Expression<'a>> {
    arguments.get(index)?.as_expression()
}

struct Evaluation<'v, 'a> {
    values: &'v Values<'a>,
    steps_left: usize,
}

impl<'a> Evaluation<'_, 'a> {
    fn texts(&mut self, expression: &Expression<'a>) -> Vec<String> {
        if self.steps_left == 0 {
            return only(HOLE);
        }
        self.steps_left -= 1;

        match expression.get_inner_expression() {
            Expression::StringLiteral(text) => only(&text.value),
            Expression::TemplateLiteral(template) => self.template(template),
            Expression::BinaryExpression(sum) if sum.operator == BinaryOperator::Addition => {
                concatenate(&self.texts(&sum.left), "", &self.texts(&sum.right))
            }
            Expression::ConditionalExpression(it) => self.either(&it.consequent, &it.alternate),
            Expression::LogicalExpression(it) => self.either(&it.left, &it.right),
            Expression::AwaitExpression(it) => self.texts(&it.argument),
            Expression::Identifier(variable) => self.variable(variable.name.as_str()),
            Expression::StaticMemberExpression(member) => {
                match (&member.object, member.property.name.as_str()) {
                    (Expression::ImportMeta(_), "dirname" | "dir") => only(OWN_FOLDER),
                    (Expression::ImportMeta(_), "url" | "filename") => only(OWN_FILE),
                    (address, "href" | "pathname") => self.texts(address),
                    _ => only(HOLE),
                }
            }
            Expression::NewExpression(new) if new.callee.is_specific_id("URL") => {
                let address = self.argument(&new.arguments, 0);
                if new.arguments.len() == 1 {
                    return address;
                }
                concatenate(&self.argument(&new.arguments, 1), "/../", &address)
            }
            Expression::CallExpression(call) => self.call(call),
            _ => only(HOLE),
        }
    }

    fn variable(&mut self, name: &str) -> Vec<String> {
        match (name, self.values.constants.get(name)) {
            ("__dirname", _) => only(OWN_FOLDER),
            ("__filename", _) => only(OWN_FILE),
            (_, Some(value)) => self.texts(value),
            (_, None) => only(HOLE),
        }
    }

    fn call(&mut self, call: &CallExpression<'a>) -> Vec<String> {
        match call.callee_name().unwrap_or_default() {
            "join" | "resolve" => self.joined(&call.arguments),
            "dirname" => concatenate(&self.argument(&call.arguments, 0), "/", &only("..")),
            "fileURLToPath" | "pathToFileURL" | "normalize" | "normalizePath" | "slash" => {
                self.argument(&call.arguments, 0)
            }
            "toString" | "replace" | "replaceAll" => match call.callee.get_member_expr() {
                Some(method) => self.texts(method.object()),
                None => only(HOLE),
            },
            _ => only(HOLE),
        }
    }

    fn joined(&mut self, arguments: &[Argument<'a>]) -> Vec<String> {
        let mut paths = self.argument(arguments, 0);
        for index in 1..arguments.len().min(MAX_STEPS) {
            paths = concatenate(&paths, "/", &self.argument(arguments, index));
        }
        paths
    }

    fn template(&mut self, template: &TemplateLiteral<'a>) -> Vec<String> {
        let mut texts = only("");
        for (index, piece) in template.quasis.iter().enumerate() {
            let value = match template.expressions.get(index) {
                Some(expression) => self.texts(expression),
                None => only(""),
            };
            texts = concatenate(&texts, &piece.value.raw, &value);
        }
        texts
    }

    fn either(&mut self, one: &Expression<'a>, other: &Expression<'a>) -> Vec<String> {
        let mut texts = self.texts(one);
        texts.extend(self.texts(other));
        texts.dedup();
        texts.truncate(MAX_CHOICES);
        texts
    }

    fn argument(&mut self, arguments: &[Argument<'a>], index: usize) -> Vec<String> {
        match argument(arguments, index) {
            Some(expression) => self.texts(expression),
            None => only(HOLE),
        }
    }
}

fn only(text: &str) -> Vec<String> {
    let text = if text.len() > MAX_PATH_BYTES {
        HOLE
    } else {
        text
    };
    vec![text.to_owned()]
}

fn concatenate(starts: &[String], separator: &str, ends: &[String]) -> Vec<String> {
    let pairs = starts
        .iter()
        .flat_map(|start| ends.iter().map(move |end| (start, end)));
    pairs
        .take(MAX_CHOICES)
        .flat_map(|(start, end)| only(&format!("{start}{separator}{end}")))
        .collect()
}
