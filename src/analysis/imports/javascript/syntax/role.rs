//! Tells a program from a module by the statements at the top of its file.

use oxc_ast::ast::{Declaration, Expression, Program, Statement};
use oxc_span::GetSpan;

use crate::analysis::imports::javascript::summary::Role;

/// Code that holds one of these asks whether its file was run, and not imported.
const MAIN_GUARDS: [&str; 5] = [
    "require.main",
    "module.parent",
    "import.meta.main",
    "process.argv[1]",
    "esMain(",
];

/// A file that calls one of these at its top is a program, even if it has exports.
const STARTING_CALLS: [&str; 5] = ["main", "listen", "serve", "parseAsync", "bootstrap"];

/// Returns how the script is used. `is_declarations` says whether it is a `.d.ts` file.
pub fn of(program: &Program<'_>, is_declarations: bool) -> Role {
    let source = program.source_text;
    let mut top = Top::default();
    for statement in &program.body {
        top.read(statement, source);
    }

    let declares_globals = top.augments || (top.has_types && !top.imports && !top.exports);
    if is_declarations {
        let is_ambient = declares_globals || !top.exports || source.contains("declare global");
        return if is_ambient {
            Role::Ambient
        } else {
            Role::Module
        };
    }

    // The condition of a main guard is often a variable that was set before.
    let has_main_guard = top.asks && MAIN_GUARDS.iter().any(|guard| source.contains(guard));
    if program.hashbang.is_some() || top.starts || has_main_guard {
        return Role::Program;
    }
    if top.exports || source.contains("module.exports") {
        return Role::Module;
    }
    if top.runs {
        return Role::Program;
    }
    if declares_globals {
        return Role::Ambient;
    }
    Role::Module
}

/// `Top` says which kinds of statement a file has outside its functions.
#[derive(Default)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact")]
struct Top {
    imports: bool,
    exports: bool,
    has_types: bool,
    /// It has `declare global` or `declare module`.
    augments: bool,
    /// It has a statement that does more than declare.
    runs: bool,
    /// It has an `if`.
    asks: bool,
    /// It has a call that starts a program.
    starts: bool,
}

impl Top {
    fn read(&mut self, statement: &Statement<'_>, source: &str) {
        match statement {
            Statement::ImportDeclaration(_) => self.imports = true,
            // `export {}` exports nothing.
            Statement::ExportNamedDeclaration(it) => self.exports |= !it.specifiers.is_empty(),
            Statement::TSGlobalDeclaration(_)
            | Statement::TSExternalModuleDeclaration(_)
            | Statement::TSNamespaceExportDeclaration(_) => self.augments = true,
            Statement::EmptyStatement(_) => {}
            Statement::IfStatement(_) => {
                self.asks = true;
                self.runs = true;
            }
            Statement::ExpressionStatement(it) => self.read_expression(&it.expression, source),
            _ if statement.is_module_declaration() => self.exports = true,
            _ => match statement.as_declaration() {
                Some(Declaration::VariableDeclaration(it)) if !it.declare => {
                    let mut values = it.declarations.iter().filter_map(|it| it.init.as_ref());
                    self.runs |= values.any(|it| matches!(it, Expression::AwaitExpression(_)));
                }
                Some(declaration) => self.has_types |= declaration.is_typescript_syntax(),
                None => self.runs = true,
            },
        }
    }

    fn read_expression(&mut self, expression: &Expression<'_>, source: &str) {
        let code = expression.span().source_text(source);
        let exporters = [
            "exports.",
            "exports[",
            "Object.defineProperty(exports",
            "define(",
        ];
        if exporters.iter().any(|start| code.starts_with(start)) {
            self.exports = true;
            return;
        }

        self.runs = true;
        self.starts |= starts_program(expression);
    }
}

/// Returns whether `expression` is a chain of calls such as `main().catch(…)`.
fn starts_program(mut expression: &Expression<'_>) -> bool {
    loop {
        expression = match expression {
            Expression::AwaitExpression(it) => &it.argument,
            Expression::UnaryExpression(it) => &it.argument,
            Expression::StaticMemberExpression(it) => &it.object,
            Expression::CallExpression(call) => {
                if STARTING_CALLS.contains(&call.callee_name().unwrap_or_default()) {
                    return true;
                }
                &call.callee
            }
            _ => return false,
        };
    }
}
