//! The gate stops a hook manager only where it would displace steward's pre-push hook.

use super::{COMMIT_AND_PUSH, PUSH_APART};
use crate::support::{Repo, tokens};

const DISPLACES: &str = "would displace steward's pre-push hook";

const PRE_COMMIT_SETTINGS: &str = ".pre-commit-config.yaml";
const PUSH_BY_DEFAULT: &str = "default_install_hook_types: [pre-push]\nrepos: []\n";
const LEFTHOOK_AT_COMMIT: &str = "pre-commit:\n  jobs:\n    - run: 'true'\n";
const LEFTHOOK_AT_PUSH: &str = "pre-push:\n  jobs:\n    - run: 'true'\n";
const DELETES_HOOKS: &str = r#"{"simple-git-hooks": {"pre-commit": "true"}}"#;
const SPARES_HOOKS: &str = r#"{"simple-git-hooks": {"preserveUnused": true}}"#;

/// Each case is a command, a file of the project, and whether the command then displaces the hook.
const CASES: [(&str, (&str, &str), bool); 17] = [
    (
        "pre-commit install -f -t pre-push",
        (PRE_COMMIT_SETTINGS, "repos: []"),
        true,
    ),
    (
        "pre-commit install -t pre-push",
        (PRE_COMMIT_SETTINGS, "repos: []"),
        false,
    ),
    (
        "pre-commit install --overwrite",
        (PRE_COMMIT_SETTINGS, "repos: []"),
        false,
    ),
    (
        "pre-commit install --overwrite",
        (PRE_COMMIT_SETTINGS, PUSH_BY_DEFAULT),
        true,
    ),
    (
        "prek install",
        (PRE_COMMIT_SETTINGS, PUSH_BY_DEFAULT),
        false,
    ),
    (
        "prek install -f",
        (PRE_COMMIT_SETTINGS, PUSH_BY_DEFAULT),
        true,
    ),
    (
        "lefthook install",
        ("lefthook.yml", LEFTHOOK_AT_COMMIT),
        false,
    ),
    ("lefthook install", ("lefthook.yml", LEFTHOOK_AT_PUSH), true),
    (
        "lefthook uninstall",
        ("lefthook.yml", LEFTHOOK_AT_PUSH),
        false,
    ),
    (
        "lefthook uninstall -f",
        ("lefthook.yml", LEFTHOOK_AT_PUSH),
        true,
    ),
    ("husky", ("package.json", "{}"), true),
    ("husky init", ("package.json", "{}"), true),
    ("simple-git-hooks", ("package.json", DELETES_HOOKS), true),
    ("simple-git-hooks", ("package.json", SPARES_HOOKS), false),
    ("git lfs update --force", ("a.txt", ""), true),
    ("git lfs install --force", ("a.txt", ""), true),
    ("git lfs install --force --skip-repo", ("a.txt", ""), false),
];

/// Makes a repository that has `file`, and in which only the hook files run steward.
fn repo_with((path, content): (&str, &str)) -> Repo {
    let repo = Repo::without_hooks();
    repo.rely_on_hook_files();
    repo.run("steward install");
    repo.write(path, content);
    repo
}

#[test]
fn a_manager_is_stopped_only_where_it_would_displace_the_hook() {
    for (command, file, displaces) in CASES {
        let repo = repo_with(file);

        if displaces {
            repo.decides("deny", DISPLACES, &[command]);
            repo.decides("pass", "", &[&format!("{command} && steward install")]);
        } else {
            repo.decides("pass", "", &[command]);
        }
    }
}

#[test]
#[ignore = "needs the hook managers; .ci/run runs it"]
fn the_real_managers_displace_the_hook_in_just_those_cases() {
    for (command, file, displaces) in CASES {
        let repo = repo_with(file);
        repo.commit("key.txt", tokens::github(), "feat: key");

        repo.run(command);
        let push = repo.sh("git push --dry-run");
        let is_checked = push.stderr.contains("secrets/github");

        // With git 2.54 or later, prek goes into the configuration, and leaves the hook file alone.
        let is_configured = repo.read(".git/config").contains("prek");
        assert_eq!(is_checked, !displaces || is_configured, "{command}");

        repo.run("steward install");
        repo.sh("git push --dry-run").says("secrets/github");
    }
}

#[test]
fn a_manager_passes_if_steward_is_already_in_its_folder_or_is_not_installed() {
    let repo = repo_with((".husky/pre-commit", "true\n"));
    repo.decides("deny", DISPLACES, &["npx husky", "npx husky-init"]);

    repo.run("steward install");
    repo.decides("pass", "", &["npx husky"]);
    repo.decides("deny", DISPLACES, &["npx husky other", "overcommit -i"]);

    repo.run("steward uninstall");
    repo.decides("pass", "", &["npx husky other", "overcommit -i"]);
}

#[test]
fn a_push_is_not_left_to_a_hook_that_the_command_may_displace() {
    let repo = repo_with(("package.json", r#"{"scripts": {"prepare": "tsc"}}"#));
    let after_packages = format!("npm ci && {COMMIT_AND_PUSH}");
    repo.decides("pass", "", &[&after_packages, "prek install && git push"]);

    repo.write("package.json", r#"{"scripts": {"prepare": "husky"}}"#);
    let risky = [
        &after_packages,
        "npm run prepare && git push",
        "git lfs update -f && git push && steward install",
    ];
    repo.decides("deny", PUSH_APART, &risky);
}
