//! These tests resolve Python's names in small trees.

use super::*;

/// Returns each file that the first of `files` links to, after the kind of the link.
fn links(files: &[(&str, &str)]) -> Vec<String> {
    let set = FileSet::sample(files);
    Reader::default()
        .read(&set)
        .unwrap()
        .described(&set, files[0].0)
}

#[test]
fn a_name_is_found_from_the_roots_of_its_own_project() {
    let found = links(&[
        (
            "a/tests/test_feed.py",
            "from kit import feed, Item\nimport json",
        ),
        ("a/pyproject.toml", ""),
        ("a/src/kit/__init__.py", "Item = 1"),
        ("a/src/kit/feed.py", ""),
        ("a/src/kit/json.py", ""),
        ("b/pyproject.toml", ""),
        ("b/src/kit/feed.py", ""),
    ]);

    assert_eq!(
        found,
        ["Import a/src/kit/__init__.py", "Import a/src/kit/feed.py"]
    );
}

#[test]
fn a_module_brings_its_package_and_its_stub() {
    let found = links(&[
        (
            "kit/io/feed.py",
            "from ..text import wrap\nfrom .... import far",
        ),
        ("kit/io/feed.pyi", ""),
        ("kit/__init__.py", ""),
        ("kit/text.py", ""),
    ]);

    assert_eq!(
        found,
        [
            "Import kit/text.py",
            "Pattern kit/__init__.py",
            "Pattern kit/io/feed.pyi"
        ]
    );
}

#[test]
fn an_edit_of_the_search_path_adds_a_root() {
    let found = links(&[
        (
            "hooks/start.py",
            "sys.path.insert(0, str(ROOT / 'lib' / 'py'))\nimport store",
        ),
        ("lib/py/store.py", ""),
        ("old/store.py", ""),
    ]);

    assert_eq!(found, ["Import lib/py/store.py"]);
}

#[test]
fn a_computed_name_reaches_only_the_package_that_the_code_shows() {
    for code in [
        "importlib.import_module(f'kit.plugins.{name}')",
        "__import__('kit.plugins.' + name)",
        "spec_from_file_location(name, HERE / 'plugins' / f'{name}.py')",
        "import_module('.plugins.%s' % name, __package__)",
        "from kit import plugins\npkgutil.iter_modules(plugins.__path__)",
    ] {
        let found = links(&[
            ("kit/load.py", code),
            ("kit/plugins/a.py", ""),
            ("kit/other.py", ""),
        ]);

        assert_eq!(found, ["Computed kit/plugins/a.py"], "{code}");
    }
}

#[test]
fn one_word_names_a_module_only_with_an_item_that_it_has() {
    let found = |command| links(&[("Procfile", command), ("api/server.py", "app = make()")]);

    assert_eq!(found("web: uvicorn server:app"), ["Path api/server.py"]);
    assert!(found("web: curl server:8000 server.example.com").is_empty());
}

#[test]
fn a_library_ships_its_public_modules_and_an_application_does_not() {
    let found = |manifest: &str, readme| {
        links(&[
            (
                "pyproject.toml",
                &format!("[build-system]\n[project]\nname = 'kit'\n{manifest}"),
            ),
            ("README.md", readme),
            ("kit/cli.py", ""),
            ("kit/feed.py", ""),
            ("kit/_old.py", ""),
        ])
    };
    let command = "scripts.kit = 'kit.cli:main'\n[tool.mypy]\nmodule = 'kit.feed'";

    assert_eq!(found("", ""), ["Shipped kit/cli.py", "Shipped kit/feed.py"]);
    assert_eq!(found(command, "Run `kit`."), ["Entry kit/cli.py"]);
    assert!(found(command, "import kit").contains(&"Shipped kit/feed.py".to_owned()));
}

#[test]
fn setuptools_declares_entries_in_either_of_its_files() {
    let script =
        "from setuptools import setup\nsetup(entry_points={'console_scripts': ['k=kit.cli:main']})";
    let settings = "[options.entry_points]\r\nconsole_scripts =\r\n  k = kit.cli:main\r\n";

    for manifest in [("setup.py", script), ("setup.cfg", settings)] {
        let found = links(&[manifest, ("lib/kit/cli.py", "")]);

        assert!(
            found.contains(&"Entry lib/kit/cli.py".to_owned()),
            "{found:?}"
        );
    }
}

#[test]
fn a_package_that_is_handed_to_a_walker_may_be_loaded_whole() {
    let found = |code| {
        links(&[
            ("kit/jobs/__init__.py", code),
            ("kit/jobs/mail.py", ""),
            (
                "kit/scan.py",
                "def load_all(name):\n    pkgutil.walk_packages(name)",
            ),
            ("kit/log.py", "def logger(name): ..."),
        ])
    };

    assert_eq!(
        found("from ..scan import load_all\nload_all(__name__)"),
        ["Computed kit/jobs/mail.py", "Import kit/scan.py"]
    );
    assert_eq!(
        found("from ..log import logger\nlogger(__name__)"),
        ["Import kit/log.py"]
    );
}

#[test]
fn one_word_that_no_root_has_is_another_projects_package() {
    let found = links(&[
        ("kit/cloud.py", "import openai, yaml"),
        ("kit/__init__.py", ""),
        ("kit/openai.py", ""),
        ("kit/util/yaml.py", ""),
    ]);

    assert_eq!(found, ["Pattern kit/__init__.py"]);
}

#[test]
fn a_package_is_preferred_to_a_stub_or_a_module_of_its_name() {
    let found = links(&[
        ("run.py", "import pack"),
        ("pack.py", ""),
        ("pack.pyi", ""),
        ("pack/__init__.py", ""),
    ]);

    assert_eq!(found, ["Import pack/__init__.py"]);
}
