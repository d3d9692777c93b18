//! These tests cover the builds that `init` chooses.

use serde_json::{Value, json};

use crate::support::{Repo, as_saved};

/// These stand in for the tools. Each leaves a mark, which shows that `init` ran it.
#[rustfmt::skip]
const TOOLS: &[&str] = &[
    "npm", "pnpm", "yarn", "bun", "node", "tsc", "eslint", "vite", "turbo", "run-s", "cargo", "go", "uv", "mypy", "mvn", "just",
    "make",
];

const WORKFLOW: &str = ".github/workflows/ci.yml";

/// Returns a `package.json` that has `scripts`.
fn package(scripts: &Value) -> String {
    json!({ "scripts": scripts }).to_string()
}

/// Returns a workflow for pull requests whose one job has `steps`, each a mapping on one line.
fn workflow(steps: &[&str]) -> String {
    let steps = steps.join("}, {");
    format!("on: [pull_request]\njobs:\n  check:\n    steps: [{{{steps}}}]\n")
}

fn repo_with(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::empty();
    for (path, content) in files {
        repo.write(path, content);
    }
    repo
}

/// Runs `init` with the tools at hand, and returns the policy that it writes.
fn init(repo: &Repo) -> String {
    for tool in TOOLS {
        repo.script(&format!(".git/tools/{tool}"), "#!/bin/sh\ntouch ran\n");
    }
    repo.run(r#"PATH="$PWD/.git/tools:$PATH" steward init"#);

    assert!(!repo.has("ran"));
    repo.read("steward.toml")
}

/// Describes each build of `policy` as `DIR: RUN [PATHS]`.
fn builds_in(policy: &str) -> Vec<String> {
    let policy: Value = toml_edit::de::from_str(policy).unwrap();
    let describe = |build: &Value| {
        let dir = build["dir"].as_str().unwrap_or(".");
        let run = build["run"].as_str().unwrap().lines().next().unwrap();
        let paths = build["paths"].as_array().into_iter().flatten();
        let paths: Vec<&str> = paths.filter_map(Value::as_str).collect();
        format!("{dir}: {run} [{}]", paths.join(" "))
    };
    let builds = policy["build"].as_array().into_iter().flatten();
    builds.map(describe).collect()
}

fn builds(files: &[(&str, &str)]) -> Vec<String> {
    builds_in(&init(&repo_with(files)))
}

#[test]
fn the_check_of_ci_guards_its_project_and_no_other() {
    let repo = repo_with(&[
        ("services/shop/package.json", "{}"),
        ("services/shop/Makefile", "lint:\n\ttest ! -e broken\n"),
        (WORKFLOW, &workflow(&["run: cd services/shop && make lint"])),
    ]);
    repo.commit_all("feat: shop");
    repo.backdate();
    repo.sh("steward init")
        .says("build: `make lint` in services/shop, from .github/workflows/ci.yml");
    repo.commit_all("chore: adopt");
    repo.passes("origin master").lacks("policy/no-match");

    repo.commit("services/shop/broken", "", "feat: break");
    repo.blocks("origin master", "build/failed");
    repo.publish("origin master");

    repo.commit("notes.txt", "Elsewhere.\n", "docs: note");
    repo.passes("origin master");
}

#[test]
fn a_script_that_is_unfit_for_a_push_is_neither_chosen_nor_suggested() {
    for script in [
        "echo 'nothing to build'",
        "rm -rf out && mkdir out",
        "tsc || true",
        "tsc; exit 0",
        "tsc | tee build.log",
        "npm version patch && tsc",
        "node e2e/run.js",
        "npm run soft",
        "echo later && exit 1",
        "tsc --watch",
        "npm run lint -- --fix",
        "tsc && playwright test",
        "run-s lint 'suite:*'",
        "tsc && npm run deploy",
        "docker build .",
        "make -C native",
        "npm run build",
    ] {
        let scripts = json!({
            "build": script,
            "lint": "eslint .",
            "soft": "tsc || echo failed",
            "suite:web": "cypress run",
            "deploy": "node ship.js",
        });
        let policy = init(&repo_with(&[
            ("package.json", &package(&scripts)),
            ("native/Makefile", "all:\n\t-cc main.c\n"),
        ]));

        assert_eq!(builds_in(&policy), [".: npm run lint []"], "{script}");
        assert!(!policy.contains("run build"), "{script}");
    }
}

#[test]
fn only_a_step_that_every_change_must_pass_is_evidence() {
    let manifest = package(&json!({"typecheck": "tsc", "lint": "eslint ."}));
    let lint = "run: npm run lint";
    let typecheck = workflow(&["run: npm run typecheck"]);

    for other in [
        workflow(&["run: npm run typecheck, continue-on-error: true"]),
        workflow(&["run: npm run typecheck || true"]),
        workflow(&["run: npm run typecheck, working-directory: made-by-ci"]),
        workflow(&["run: npm run typecheck, if: \"startsWith(github.ref, 'refs/tags')\""]),
        typecheck.replace("[pull_request]", "{push: {tags: [v*]}}"),
        typecheck.replace("pull_request", "schedule, workflow_call"),
        "jobs: [".to_owned(),
    ] {
        let found = builds(&[
            ("package.json", &manifest),
            (WORKFLOW, &workflow(&[lint])),
            (".github/workflows/other.yaml", &other),
        ]);
        assert_eq!(found, [".: npm run lint []"], "{other}");
    }

    let both = workflow(&[lint, "run: npm run typecheck"]);
    let found = builds(&[("package.json", &manifest), (WORKFLOW, &both)]);
    assert_eq!(found, [".: npm run typecheck []"]);
}

#[test]
fn a_check_that_follows_a_build_in_ci_gives_way_to_that_build() {
    let manifest = package(&json!({"typecheck": "tsc --noEmit", "build": "vite build"}));
    let steps = workflow(&["run: yarn build", "run: yarn typecheck"]);

    let found = builds(&[("package.json", &manifest), (WORKFLOW, &steps)]);

    assert_eq!(found, [".: yarn build []"]);
}

#[test]
fn a_build_that_has_secrets_in_ci_or_runs_tests_is_only_suggested() {
    let manifest = package(&json!({"build": "vite build", "check": "tsc && vitest run"}));
    for step in [
        "run: npm run build, env: {SHOP: '${{ secrets.SHOP }}'}",
        "run: npm run check",
    ] {
        let policy = init(&repo_with(&[
            ("package.json", &manifest),
            (WORKFLOW, &workflow(&[step])),
        ]));

        assert_eq!(builds_in(&policy), [""; 0], "{step}");
        assert!(policy.contains("# run = \"npm run "), "{policy}");
    }
}

#[test]
fn a_build_is_a_comment_until_its_packages_are_installed() {
    let manifest = json!({"scripts": {"build": "tsc"}, "devDependencies": {"typescript": "5"}});
    let repo = repo_with(&[
        ("web/package.json", &manifest.to_string()),
        (".gitignore", "node_modules\n"),
    ]);

    let policy = init(&repo);
    let comment = &policy[policy.find("# This build").unwrap()..];
    insta::assert_snapshot!(comment.split("\n\n").next().unwrap(), @r#"
    # This build is off, because it needs the project's packages to be installed.
    # [[build]]
    # name = "node in web"
    # run = "npm run build"
    # dir = "web"
    # paths = ["web/**"]
    "#);

    repo.run("rm steward.toml && mkdir web/node_modules");
    assert_eq!(builds_in(&init(&repo)), ["web: npm run build [web/**]"]);
}

#[test]
fn a_build_whose_program_is_missing_is_only_suggested() {
    let repo = repo_with(&[("Makefile", "build:\n\tno-such-compiler main\n")]);

    repo.sh("steward init")
        .says("because it needs `no-such-compiler` to be installed");

    assert_eq!(builds_in(&repo.read("steward.toml")), [""; 0]);
}

#[test]
fn the_syntax_check_is_off_where_python_is_older_than_a_project_needs() {
    for (required, expected) in [("3.0", 1), ("3.99", 0)] {
        let manifest = format!("[project]\nrequires-python = \">={required}\"\n");

        let found = builds(&[("pyproject.toml", ""), ("api/pyproject.toml", &manifest)]);

        assert_eq!(found.len(), expected, "{found:?}");
    }
}

#[test]
fn a_members_paths_cover_what_it_depends_on() {
    let member = |name: &str, needs: &str| {
        json!({"name": name, "dependencies": {needs: "workspace:*"}, "scripts": {"build": "tsc"}})
            .to_string()
    };
    let steps = workflow(&["run: pnpm --filter web build"]);

    let found = builds(&[
        ("package.json", "{}"),
        ("pnpm-workspace.yaml", "packages: [apps/*, 'libs/**']"),
        ("apps/web/package.json", &member("@shop/web", "ui")),
        ("libs/ui/package.json", &member("ui", "core")),
        ("libs/deep/core/package.json", &member("core", "left-pad")),
        ("libs/other/package.json", &member("other", "left-pad")),
        ("node_modules/.keep", ""),
        (WORKFLOW, &steps),
    ]);

    assert_eq!(
        found,
        [
            ".: pnpm --filter web build [apps/web/** libs/deep/core/** libs/ui/** package.json pnpm-workspace.yaml]"
        ]
    );
}

#[test]
fn a_large_workspace_gets_one_build() {
    for (scripts, expected) in [
        (json!({}), ".: pnpm -r run build []"),
        (json!({"build": "turbo run build"}), ".: pnpm run build []"),
    ] {
        let root =
            json!({"packageManager": "pnpm@10.0.0", "workspaces": ["p/*"], "scripts": scripts});
        let repo = repo_with(&[("package.json", &root.to_string())]);
        for number in 0..30 {
            let manifest = package(&json!({"build": "tsc"}));
            repo.write(&format!("p/{number}/package.json"), manifest);
        }

        assert_eq!(builds_in(&init(&repo)), [expected]);
    }
}

#[test]
fn many_separate_projects_get_a_few_builds() {
    let repo = Repo::empty();
    for number in 0..30 {
        repo.write(&format!("services/{number}/go.mod"), "module a\n");
    }

    assert_eq!(builds_in(&init(&repo)).len(), 8);
}

#[test]
fn projects_are_found_at_any_depth_but_not_among_examples_or_ignored_files() {
    let manifest = package(&json!({"build": "tsc"}));
    let found = builds(&[
        ("go.work", "use (\n\t./api\n\t./cli // tool\n)\n"),
        ("api/go.mod", ""),
        ("api/main.go", ""),
        ("cli/go.mod", ""),
        ("native/Cargo.toml", "[workspace]\n"),
        ("native/core/Cargo.toml", "a = { path = \"../../a/b/c\" }"),
        ("a/b/c/Cargo.toml", "[package]\n"),
        ("Examples/web/package.json", &manifest),
        ("api/test-fixtures/web/package.json", &manifest),
        ("out/package.json", &manifest),
        (".gitignore", "out\n"),
    ]);

    assert_eq!(
        found,
        [
            ".: go build -o /dev/null ./api/... ./cli/... [**/*.go **/go.mod go.work]",
            "native: cargo build --workspace [native/** a/b/c/**]",
            "a/b/c: cargo build [a/b/c/**]",
        ]
    );
}

#[test]
fn a_matrix_of_folders_and_a_called_workflow_are_followed() {
    let called = "on: workflow_call\njobs:\n  a:\n    strategy: {matrix: {part: [api, jobs]}}\n    \
                  defaults: {run: {working-directory: 'py/${{ matrix.part }}'}}\n    \
                  steps: [{run: uv run mypy .}]\n";

    let found = builds(&[
        ("py/api/pyproject.toml", ""),
        ("py/jobs/pyproject.toml", ""),
        (".github/workflows/python.yml", called),
        (
            WORKFLOW,
            "on: push\njobs: {a: {uses: ./.github/workflows/python.yml}}",
        ),
    ]);

    assert_eq!(
        found,
        [
            "py/api: uv run mypy . [py/api/**]",
            "py/jobs: uv run mypy . [py/jobs/**]"
        ]
    );
}

#[test]
fn a_gitlab_pipeline_is_evidence_too() {
    let pipeline = ".rust: {before_script: [cd core]}\n\
                    soft: {extends: .rust, script: cargo check, allow_failure: true}\n\
                    lint: {extends: .rust, script: [just lint]}\n";

    let found = builds(&[
        ("core/Cargo.toml", ""),
        ("core/justfile", "lint:\n  cargo clippy\n"),
        (".gitlab-ci.yml", pipeline),
    ]);

    assert_eq!(found, ["core: just lint [core/**]"]);
}

#[test]
fn the_files_are_read_however_they_are_saved() {
    let texts = [
        ("package.json", package(&json!({"verify": "make lint"}))),
        ("Makefile", "lint: \\\n  rules\nrules:\n\teslint .\n".into()),
        (WORKFLOW, workflow(&["run: npm run verify"])),
    ];
    for form in 0..as_saved("").len() {
        let repo = Repo::empty();
        for (path, text) in &texts {
            repo.write(path, &as_saved(text)[form].1);
        }

        assert_eq!(builds_in(&init(&repo)), [".: npm run verify []"], "{form}");
    }
}

#[test]
fn a_broken_manifest_is_named_and_the_makefile_stands_in() {
    let repo = repo_with(&[
        ("package.json", "not JSON"),
        ("Makefile", "deploy:\n\ttest a\nall:\n\ttest b\n"),
    ]);

    repo.sh("steward init")
        .says("package.json is not valid JSON");

    assert_eq!(builds_in(&repo.read("steward.toml")), [".: make all []"]);
}

#[test]
fn a_plugin_of_cargo_that_is_not_installed_gives_way_to_cargo_itself() {
    let chosen = |command: &str| {
        builds(&[
            ("Cargo.toml", "[package]\nname = 'shop'\n"),
            (WORKFLOW, &workflow(&[&format!("run: {command}")])),
        ])
    };

    assert_eq!(chosen("cargo check --all"), [".: cargo check --all []"]);
    assert_eq!(chosen("cargo shop-matrix check"), [".: cargo build []"]);
}
