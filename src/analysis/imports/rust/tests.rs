//! These tests resolve Rust's modules in small trees.

use super::*;

/// Returns the files that the file `from`, which holds `text`, links to among the empty `others`.
fn targets(from: &str, text: &str, others: &[&str]) -> Vec<String> {
    let mut files: Vec<_> = others.iter().map(|path| (*path, "")).collect();
    files.push((from, text));
    let set = FileSet::sample(&files);
    Reader::default().read(&set).unwrap().targets(&set, from)
}

#[test]
fn cargo_discovers_targets_unless_it_is_told_not_to() {
    let manifest = "[package]\nautotests = false\nbuild = false\n[[test]]\nname = 'all'\n[lib]\npath = 'kit.rs'";
    let files = [
        "build.rs",
        "kit.rs",
        "src/lib.rs",
        "src/bin/a/main.rs",
        "src/bin/a/b.rs",
        "tests/all.rs",
        "tests/old.rs",
    ];

    assert_eq!(
        targets("Cargo.toml", manifest, &files),
        ["kit.rs", "src/bin/a/main.rs", "tests/all.rs"]
    );
}

#[test]
fn a_module_is_found_below_its_file_and_its_inline_modules() {
    let code = "mod a { fn f() { '}'; } pub mod r#type; }\ncfg_if! { mod b; }\n// mod c;\nconst S: &str = \"mod c;\";";
    let files = [
        "src/io/a/type.rs",
        "src/io/b/mod.rs",
        "src/io/c.rs",
        "src/b.rs",
    ];

    assert_eq!(
        targets("src/io.rs", code, &files),
        ["src/io/a/type.rs", "src/io/b/mod.rs"]
    );
}

#[test]
fn each_platform_may_give_a_module_its_own_path() {
    let code = "#[cfg_attr(unix, path = \"unix.rs\")]\n#[cfg_attr(windows, path = r\"../win.rs\")]\npub(crate) mod sys;";

    assert_eq!(
        targets("src/io.rs", code, &["src/unix.rs", "win.rs"]),
        ["src/unix.rs", "win.rs"]
    );
}

#[test]
fn a_macro_may_declare_modules() {
    let code =
        "macro_rules! rules { ($($name:ident),*) => { $(mod $name;)* } }\nrules!(a);\nother!(b);";

    assert_eq!(
        targets("src/mod.rs", code, &["src/a.rs", "src/b.rs"]),
        ["src/a.rs"]
    );
}

#[test]
fn files_folders_and_globs_are_embedded() {
    let code = r#"
        const A: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/a.txt"));
        static B: Dir = include_dir!("$CARGO_MANIFEST_DIR/web");
        fn test() { cases.compile_fail("ui/*.rs"); }
    "#;
    let files = ["a.txt", "web/x/b.css", "ui/c.rs", "ui/deep/d.rs"];

    assert_eq!(
        targets("src/lib.rs", code, &files),
        ["a.txt", "ui/c.rs", "web/x/b.css"]
    );
}

#[test]
fn deep_nesting_is_read_without_recursion() {
    let code = "mod a { (".repeat(50_000) + "\"é";

    assert!(targets("lib.rs", &code, &[]).is_empty());
}
