//! These tests give the reader small trees, and look at the links that it finds.

use super::Reader;
use crate::analysis::file_set::FileSet;
use crate::analysis::link::LinkKind::{
    self, Computed, Entry, Folder, Import, Path, Pattern, Shipped,
};

/// Asserts that the first of `written` has exactly the `expected` links, by their surest kinds.
///
/// The tree also has an empty file for each expected link, and for each of `unlinked`.
#[track_caller]
fn assert_links(written: &[(&str, &str)], expected: &[(LinkKind, &str)], unlinked: &str) {
    let mut wanted = Vec::new();
    for (kind, paths) in expected {
        wanted.extend(
            paths
                .split_whitespace()
                .map(|path| (path.to_owned(), *kind)),
        );
    }
    wanted.sort();

    let mut tree = written.to_vec();
    for path in wanted
        .iter()
        .map(|it| it.0.as_str())
        .chain(unlinked.split_whitespace())
    {
        if tree.iter().all(|(other, _)| *other != path) {
            tree.push((path, ""));
        }
    }
    let files = FileSet::sample(&tree);
    let imports = Reader::default().read(&files).unwrap();

    let links = imports
        .links
        .iter()
        .filter(|link| link.from == files.id(written[0].0));
    let mut found: Vec<_> = links
        .map(|it| (files.path(it.to).to_string(), it.kind))
        .collect();
    found.sort();
    found.dedup_by(|a, b| a.0 == b.0);
    assert_eq!(found, wanted);
}

fn is_program(source: &str) -> bool {
    let files = FileSet::sample(&[("a.ts", source)]);
    !Reader::default().read(&files).unwrap().programs.is_empty()
}

#[test]
fn each_way_to_import_is_followed() {
    let source = r#"
        /// <reference path="a.d.ts" />
        import type { B } from "./b.js";
        export * from "./c";
        export { d } from "./d";
        import e = require("./e");
        type F = import("./f").F;
        /** @type {import("./g").G} */
        const h = await import(isNew ? "./h" : `./i`);
        require.resolve("./j");
        vi.mock("./k");
        new Worker(new URL("l.ts", import.meta.url));
        import text from "./m.txt?raw";
        import "./n";
        // import "./old";
    "#;
    let targets = "a.d.ts b.ts c/index.tsx d.ios.tsx d.android.tsx e.cjs f.ts g.ts h.ts i.vue j.js k.ts l.ts m.txt n.json";

    assert_links(
        &[("main.ts", source)],
        &[(Import, targets)],
        "old.ts c/other.ts",
    );
}

#[test]
fn a_link_starts_where_the_name_is_written() {
    let page = "<p>é</p><script setup generic=\"T<U>\">import a from './a'</script>";
    let files = FileSet::sample(&[("App.vue", page), ("a.ts", "")]);

    let imports = Reader::default().read(&files).unwrap();

    assert_eq!(imports.links[0].offset, page.find("./a"));
}

#[test]
fn pages_and_stylesheets_import_too() {
    let astro = "---\nimport A from './A.astro'\n---\n<script>import './b'</script>";
    assert_links(&[("p.astro", astro)], &[(Import, "A.astro b.ts")], "");

    let html = "<SCRIPT type=module src='/src/main.js'></SCRIPT>";
    assert_links(
        &[("web/index.html", html)],
        &[(Import, "web/src/main.ts")],
        "src/main.ts",
    );

    let mdx = "import A from './a'\r\n\r\n```js\r\nimport b from './b'\r\n```\r\n";
    assert_links(&[("p.mdx", mdx)], &[(Import, "a.tsx")], "b.ts");

    assert_links(
        &[("a.scss", "@use 'kit/colours';")],
        &[(Import, "kit/_colours.scss")],
        "",
    );
}

#[test]
fn globs_and_templates_reach_what_matches() {
    let source = "
        import.meta.glob(['@/widgets/*.{ts,tsx}', '!**/draft.tsx']);
        require.context('./icons', false, /\\.svg$/);
        import(`./locales/${name}.js`);
        require('./drivers/' + name);
    ";
    let matching =
        "src/widgets/Clock.tsx src/icons/a.svg src/locales/en.ts src/drivers/pg/index.js";
    let others = "src/widgets/draft.tsx src/widgets/deep/a.ts src/icons/a.png src/icons/deep/b.svg src/en.ts";

    assert_links(&[("src/main.ts", source)], &[(Pattern, matching)], others);
}

#[test]
fn a_loader_may_load_the_folder_that_the_code_shows() {
    let lister = "
        const folder = path.join(path.dirname(fileURLToPath(import.meta.url)), 'commands');
        for (const name of fs.readdirSync(folder)) await import(toAddress(name));
    ";
    assert_links(
        &[("src/cli.js", lister)],
        &[(Computed, "src/commands/add.js")],
        "src/old.js",
    );

    let settings = "export default { migrations: { directory: './steps' }, outDir: 'made' }";
    assert_links(
        &[("db.js", settings)],
        &[(Folder, "steps/one.js")],
        "made/old.js",
    );

    let caller = "import load from './load'; load(join(__dirname, 'jobs'))";
    assert_links(
        &[
            ("main.js", caller),
            ("load.js", "export default (name) => require(name)"),
        ],
        &[(Import, "load.js"), (Computed, "jobs/mail.js")],
        "old.js",
    );
}

#[test]
fn a_loader_of_any_module_is_narrowed_by_the_lists_in_data_files() {
    let loader = (
        "src/load.ts",
        "await import(path.join(findRoot(), 'build', `${id}.js`))",
    );
    let list = (
        "tools.yaml",
        "- module: tools/add\n- module: tools/remove\n",
    );
    let tools = "src/tools/add.ts src/tools/remove.ts src/tools/other.ts";

    assert_links(&[loader, list], &[(Computed, tools)], "src/util/old.ts");
    assert_links(
        &[loader],
        &[(Computed, tools), (Computed, "src/util/old.ts")],
        "",
    );
}

#[test]
fn aliases_come_from_typescript_bundlers_and_manifests() {
    let source =
        "import '@kit/a'; import 'b'; import '%/c'; import '#d'; import 'ui/e'; import '$lib/f'";
    let base = r#"{ "compilerOptions": { "baseUrl": "../web/base", "paths": { "@kit/*": ["../kit/*"], } } } // shared"#;
    let vite = "export default { resolve: { alias: [
        { find: '%', replacement: path.resolve(__dirname, 'one') },
        { find: /^ui\\/(.*)$/, replacement: fromRoot('two/$1') },
    ] } }";

    assert_links(
        &[
            ("web/main.ts", source),
            (
                "web/tsconfig.app.json",
                r#"{ "extends": "../config/base" }"#,
            ),
            ("config/base.json", base),
            ("web/vite.config.ts", vite),
            (
                "web/package.json",
                r##"{ "imports": { "#d": { "node": "./dist/d.js" } } }"##,
            ),
        ],
        &[(
            Import,
            "web/kit/a.ts web/base/b.ts web/one/c.ts web/src/d.ts web/two/e.ts web/src/lib/f.ts",
        )],
        "web/a.ts",
    );
}

#[test]
fn an_unknown_alias_is_matched_by_the_end_of_its_path() {
    assert_links(
        &[
            (
                "web/main.ts",
                "import '@x/cart/sum'; import '@x/twin'; import 'lodash/merge'; import './till'",
            ),
            (
                "web/package.json",
                r#"{ "dependencies": { "lodash": "4" } }"#,
            ),
        ],
        &[(Computed, "deep/cart/sum.ts web/Till.ts")],
        "a/twin.ts b/twin.ts lodash/merge.ts",
    );
}

#[test]
fn a_workspace_package_is_found_by_its_name() {
    let kit = r#"{ "name": "@shop/kit", "exports": { ".": "./dist/esm/index.js", "./ui/*": "./out/*.js" } }"#;

    assert_links(
        &[
            (
                "web/main.ts",
                "import '@shop/kit'; import '@shop/kit/ui/button'",
            ),
            ("kit/package.json", kit),
            (
                "kit/tsconfig.json",
                r#"{ "compilerOptions": { "outDir": "out", "rootDir": "parts" } }"#,
            ),
        ],
        &[(Import, "kit/src/index.ts kit/parts/button.tsx")],
        "kit/parts/old.tsx",
    );
}

#[test]
fn a_manifest_leads_to_the_sources_of_what_it_runs_and_exports() {
    let manifest = r#"{
        "name": "kit",
        "bin": { "kit": "build/cli.js" },
        "exports": { ".": "./dist/kit.min.js", "./rules/*": "./dist/rules/*.js" },
        "files": ["src", "templates"],
        "scripts": { "seed": "cd db && tsx seed", "lint": "eslint src/old.ts", "t": "node --test 'checks/*.js'" }
    }"#;

    assert_links(
        &[("package.json", manifest)],
        &[
            (
                Entry,
                "src/cli.ts src/index.ts src/rules/a.ts db/seed.ts checks/a.js",
            ),
            (Shipped, "templates/app.js"),
        ],
        "src/old.ts",
    );
}

#[test]
fn a_library_with_no_exports_ships_every_module() {
    let manifest = r#"{ "name": "kit", "main": "lib", "files": ["lib"] }"#;

    assert_links(
        &[("package.json", manifest)],
        &[(Entry, "lib/index.js"), (Shipped, "lib/extra.js")],
        "tools/old.js",
    );
}

#[test]
fn configurations_name_entries_and_built_files() {
    let tsup = "export default { entry: ['src/bin/*.ts', 'src/index', 'src/**/*.ts'], exclude: ['./src/old'] }";
    assert_links(
        &[("tsup.config.ts", tsup)],
        &[(Entry, "src/bin/a.ts src/index.ts")],
        "src/old.ts",
    );

    assert_links(
        &[("action.yml", "runs:\n  main: dist/run.js\n")],
        &[(Path, "src/run.ts")],
        "",
    );
}

#[test]
fn commands_and_handlers_need_no_extension() {
    let dockerfile = "CMD [\"node\", \"dist/main\"]";
    assert_links(&[("Dockerfile", dockerfile)], &[(Path, "src/main.ts")], "");

    let functions = "functions:\n  pay:\n    handler: api/pay.run\n";
    assert_links(
        &[("serverless.yml", functions)],
        &[(Path, "api/pay.ts")],
        "",
    );
}

#[test]
fn a_referenced_project_gives_its_aliases_to_the_files_that_it_includes() {
    let config = r#"{ "include": ["../src"], "compilerOptions": { "baseUrl": "../src" } }"#;
    let root = (
        "tsconfig.json",
        r#"{ "references": [{ "path": "./config" }] }"#,
    );
    let referenced = ("config/tsconfig.json", config);

    assert_links(
        &[("src/a.ts", "import 'b'"), referenced],
        &[(Import, "src/b.ts")],
        "",
    );
    assert_links(&[root, referenced], &[(Import, "config/tsconfig.json")], "");
}

#[test]
fn ambient_declarations_belong_to_their_project() {
    assert_links(
        &[
            ("tsconfig.json", "{}"),
            ("env.d.ts", "declare const VERSION: string"),
            (
                "window.ts",
                "export {}; declare global { interface Window { a: 1 } }",
            ),
            ("cart.d.ts", "export interface Cart {}"),
        ],
        &[(Pattern, "env.d.ts window.ts")],
        "",
    );
    assert_links(
        &[("a.js", ""), ("a.d.ts", "export const a: 1")],
        &[(Pattern, "a.d.ts")],
        "",
    );
}

#[test]
fn a_program_does_its_work_when_it_is_run() {
    assert!(is_program("#!/usr/bin/env node\nexport const a = 1"));
    assert!(is_program(
        "export function run() {}\nif (import.meta.main) run()"
    ));
    assert!(is_program(
        "import { a } from 'a'; console.log(a); export {}"
    ));
    assert!(is_program("export const a = 1; main().catch(report)"));

    assert!(!is_program("export * from './a'; export { b } from './b'"));
    assert!(!is_program("'use strict'; exports.a = 1; setUp()"));
    assert!(!is_program("function unused() {}"));
}

#[test]
fn a_file_that_cannot_be_parsed_is_searched() {
    let broken = "import a from './a'\nconst = ;";
    assert_links(&[("main.js", broken)], &[(Import, "a.js")], "");

    let files = FileSet::sample(&[("main.js", broken)]);
    assert_eq!(
        Reader::default().read(&files).unwrap().unparsed,
        [files.id("main.js")]
    );
}

#[test]
fn deep_nesting_and_circles_come_to_an_end() {
    for depth in [10_000, 50_000] {
        let source = format!("import './a'; x = {}", "[\n".repeat(depth));
        assert_links(&[("main.js", &source)], &[(Import, "a.js")], "");
    }

    assert_links(&[("main.js", "const a = a + a; require(a)")], &[], "");
    let braces = format!(
        "import.meta.glob('./{}{}')",
        "{".repeat(140),
        "}".repeat(140)
    );
    assert_links(&[("main.js", &braces)], &[], "");
    assert_links(&[("package.json", &"[".repeat(100_000))], &[], "");
    assert_links(
        &[("tsconfig.json", r#"{ "extends": "./tsconfig.json" }"#)],
        &[],
        "",
    );
}
