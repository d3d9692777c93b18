//! Walks a script's syntax tree, and collects what it says about other files.

use std::sync::Arc;

use oxc_ast::ast::{
    Argument, BindingIdentifier, BindingPattern, CallExpression, ExportAllDeclaration,
    ExportFromDeclaration, Expression, ImportDeclaration, ImportExpression, MemberExpression,
    NewExpression, ObjectProperty, Program, Statement, StringLiteral, TSExternalModuleReference,
    TSImportType, VariableDeclaration, VariableDeclarationKind,
};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::values::{Values, argument};
use super::{scan, settings};
use crate::analysis::imports::javascript::summary::{Form, HOLE, MAX_PATH_BYTES, Summary};

/// Once a file has defined this many aliases, no more are read.
const MAX_ALIASES: usize = 2000;

/// Returns the references and aliases of `program`.
pub fn collect(program: &Program<'_>) -> Summary {
    let mut collector = Collector {
        source: program.source_text,
        values: Values::default(),
        summary: Summary::default(),
    };

    // A function may use a constant that is declared below it.
    for statement in &program.body {
        if let Statement::VariableDeclaration(declaration) = statement {
            collector.declare(declaration);
        }
    }
    collector.visit_program(program);

    for comment in &program.comments {
        let text = comment.span.source_text(program.source_text);
        let start = comment.span.start as usize;
        if text.starts_with("///") {
            collector.summary.absorb(scan::type_references(text), start);
        } else if text.starts_with("/**") && text.contains("import") {
            collector.read_doc_comment(text, start);
        }
    }
    collector.summary
}

struct Collector<'a> {
    source: &'a str,
    values: Values<'a>,
    summary: Summary,
}

impl<'a> Collector<'a> {
    fn declare(&mut self, declaration: &VariableDeclaration<'a>) {
        if declaration.kind == VariableDeclarationKind::Let {
            return;
        }
        for declarator in &self.alloc(declaration).declarations {
            if let BindingPattern::BindingIdentifier(variable) = &declarator.id
                && let Some(value) = &declarator.init
            {
                self.values.declare(variable.name.as_str(), value);
            }
        }
    }

    /// Reads the types that a doc comment imports, but not the imports in its examples.
    fn read_doc_comment(&mut self, comment: &str, mut start: usize) {
        for line in comment.split_inclusive('\n') {
            let is_tag = line.contains("@import") || line.contains("* } from");
            if is_tag || (line.contains("import(") && !line.contains("await ")) {
                self.summary.absorb(scan::imports(line), start);
            }
            start += line.len();
        }
    }

    fn add_literal(&mut self, form: Form, literal: &StringLiteral<'a>) {
        let offset = literal.span.start as usize + 1;
        self.summary.add(form, literal.value.as_str(), offset);
    }

    fn add(&mut self, form: &Form, name: &Expression<'a>) {
        for text in self.values.texts(name) {
            self.summary
                .add(form.clone(), text, settings::text_start(name));
        }
    }

    /// Adds the globs in `value`, of which those that start with `!` take files away.
    fn add_globs(&mut self, value: &Expression<'a>) {
        let (excluded, globs): (Vec<_>, Vec<_>) = settings::texts_in(value, &self.values)
            .into_iter()
            .partition(|(glob, _)| glob.starts_with('!'));
        let except: Arc<[String]> = excluded.iter().map(|it| it.0[1..].to_owned()).collect();

        for (glob, offset) in globs {
            let except = except.clone();
            self.summary.add(Form::Glob { except }, glob, offset);
        }
    }

    fn add_context(&mut self, folder: &Expression<'a>, arguments: &[Argument<'a>]) {
        let is_deep = !matches!(arguments.get(1), Some(Argument::BooleanLiteral(it)) if !it.value);
        let filter = match arguments.get(2) {
            Some(Argument::RegExpLiteral(filter)) => filter.regex.pattern.text.to_string(),
            _ => String::new(),
        };
        self.add(&Form::Context { is_deep, filter }, folder);
    }

    fn add_texts_in(&mut self, form: &Form, value: &Expression<'a>) {
        for (text, offset) in settings::texts_in(value, &self.values) {
            self.summary.add(form.clone(), text, offset);
        }
    }

    fn read_call(&mut self, call: &CallExpression<'a>, first: &Expression<'a>) {
        let name = call.callee_name().unwrap_or_default();
        let receiver = call.callee.get_member_expr().map(MemberExpression::object);
        let receiver = receiver.map_or("", |it| it.span().source_text(self.source));

        match (receiver, name) {
            ("" | "module", "require")
            | ("", "_require" | "__require" | "proxyquire" | "esmock" | "jiti")
            | ("require" | "import.meta", "resolve")
            | ("jiti", "import")
            | ("mock", "module")
            | (
                "jest" | "vi",
                "mock"
                | "doMock"
                | "unmock"
                | "requireActual"
                | "requireMock"
                | "importActual"
                | "importMock"
                | "unstable_mockModule",
            ) => self.add(&Form::Module, first),
            ("import.meta", "glob" | "globEager") | ("Astro", "glob") => self.add_globs(first),
            ("require", "context") | ("import.meta", "webpackContext") => {
                self.add_context(first, &call.arguments);
            }
            (_, "importScripts") => {
                for script in call.arguments.iter().filter_map(Argument::as_expression) {
                    self.add(&Form::Address, script);
                }
            }
            (_, "readdir" | "readdirSync" | "readDir" | "glob" | "globSync" | "globby")
            | ("", "fg" | "globbySync")
            | ("glob" | "fg" | "globby", "sync") => self.add_texts_in(&Form::Listing, first),
            (_, "join" | "resolve") if receiver != "Promise" => {
                for path in self.values.joined(&call.arguments) {
                    if path.contains('/') && !path.ends_with(HOLE) {
                        self.summary
                            .add(Form::Built, path, settings::text_start(first));
                    }
                }
            }
            _ => {}
        }
    }
}

impl<'a> Visit<'a> for Collector<'a> {
    fn visit_import_declaration(&mut self, it: &ImportDeclaration<'a>) {
        self.add_literal(Form::Module, &it.source);
    }

    fn visit_export_from_declaration(&mut self, it: &ExportFromDeclaration<'a>) {
        self.add_literal(Form::Module, &it.source);
    }

    fn visit_export_all_declaration(&mut self, it: &ExportAllDeclaration<'a>) {
        self.add_literal(Form::Module, &it.source);
    }

    fn visit_ts_external_module_reference(&mut self, it: &TSExternalModuleReference<'a>) {
        self.add_literal(Form::Module, &it.expression);
    }

    fn visit_ts_import_type(&mut self, it: &TSImportType<'a>) {
        self.add_literal(Form::Module, &it.source);
        if let Some(arguments) = &it.type_arguments {
            self.visit_ts_type_parameter_instantiation(arguments);
        }
    }

    fn visit_import_expression(&mut self, it: &ImportExpression<'a>) {
        self.add(&Form::Module, &it.source);
        walk::walk_import_expression(self, it);
    }

    fn visit_call_expression(&mut self, it: &CallExpression<'a>) {
        if let Some(first) = argument(&it.arguments, 0) {
            self.read_call(it, first);
        }
        walk::walk_call_expression(self, it);
    }

    fn visit_new_expression(&mut self, it: &NewExpression<'a>) {
        if let Expression::Identifier(class) = &it.callee
            && let Some(first) = argument(&it.arguments, 0)
        {
            let base = argument(&it.arguments, 1).map(|it| it.span().source_text(self.source));
            match (class.name.as_str(), base) {
                ("URL", Some("import.meta.url")) | ("Worker" | "SharedWorker", _) => {
                    self.add(&Form::Address, first);
                }
                _ => {}
            }
        }
        walk::walk_new_expression(self, it);
    }

    fn visit_object_property(&mut self, it: &ObjectProperty<'a>) {
        let key = it.key.static_name().unwrap_or_default();
        if settings::lists_exclusions(&key, &it.value) {
            return;
        }
        if key == "handler" && it.value.is_string_literal() {
            let found = scan::handlers(it.span.source_text(self.source));
            self.summary.absorb(found, it.span.start as usize);
        }
        if settings::takes_entries(&key) {
            self.add_texts_in(&Form::Entry, &it.value);
        }
        if settings::takes_folders(&key) {
            self.add_texts_in(&Form::Folder, &it.value);
        }

        if self.summary.aliases.len() < MAX_ALIASES {
            let aliases = settings::aliases(&key, &it.value, &self.values);
            self.summary.aliases.extend(aliases);
        }
        walk::walk_object_property(self, it);
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        walk::walk_variable_declaration(self, it);
        self.declare(it);
    }

    fn visit_binding_identifier(&mut self, it: &BindingIdentifier<'a>) {
        self.values.forget(it.name.as_str());
    }

    fn visit_string_literal(&mut self, it: &StringLiteral<'a>) {
        if looks_like_module_path(&it.value) {
            self.add_literal(Form::Written, it);
        }
    }
}

fn looks_like_module_path(text: &str) -> bool {
    let starts = [
        "./",
        "../",
        "src/",
        "/src/",
        "<rootDir>/",
        "~/",
        "@/",
        "@site/",
    ];
    let ends = [".js", ".mjs", ".cjs"];
    let has_mark = starts.iter().any(|start| text.starts_with(start))
        || ends.iter().any(|end| text.ends_with(end));
    has_mark && text.len() <= MAX_PATH_BYTES && !text.contains([' ', '*', '\n'])
}
