//! These tests resolve Go's imports in a small tree.

use super::*;

const MAIN: &str = "/* import \"example.com/kit/internal/old\" */\r\npackage main\r\n\r\nimport (\r\n\t\"fmt\"\r\n\
    \t_ \"example.com/kit/internal/feed\" // \"example.com/kit/internal/old\"\r\n\tx `other.org/text/wrap`\r\n)\r\n\
    //go:generate go run gen.go\r\n//go:embed all:web \"*.txt\"\r\nvar site embed.FS\r\nfunc main() {}";

fn links(from: &str) -> Vec<String> {
    let set = FileSet::sample(&[
        (
            "go.mod",
            "module example.com/kit // ours\nreplace (\n other.org/text v1.0.0 => ./fork\n)",
        ),
        ("cmd/kit/main.go", MAIN),
        (
            "cmd/kit/gen.go",
            "//go:build ignore\n\npackage main\nfunc main() {}",
        ),
        ("cmd/kit/a.txt", ""),
        ("cmd/kit/web/css/a.css", ""),
        ("fork/wrap/wrap.go", "package wrap\nvar A int"),
        ("internal/feed/a.go", "package feed\nvar A int"),
        ("internal/feed/a_test.go", "package feed"),
        ("internal/feed/feed.go", "package feed"),
        ("internal/feed/sum_amd64.s", ""),
        ("internal/old/old.go", "package old\nvar A int"),
    ]);
    Reader::default().read(&set).unwrap().described(&set, from)
}

#[test]
fn imports_and_directives_are_followed_but_comments_are_not() {
    assert_eq!(
        links("cmd/kit/main.go"),
        [
            "Import fork/wrap/wrap.go",
            "Import internal/feed/feed.go",
            "Path cmd/kit/gen.go",
            "Pattern cmd/kit/a.txt",
            "Pattern cmd/kit/web/css/a.css",
        ]
    );
}

#[test]
fn a_package_holds_all_of_its_files_but_its_tests() {
    assert_eq!(
        links("internal/feed/feed.go"),
        [
            "Pattern internal/feed/a.go",
            "Pattern internal/feed/sum_amd64.s"
        ]
    );
    assert_eq!(
        links("internal/feed/a_test.go"),
        ["Import internal/feed/feed.go"]
    );
}

#[test]
fn a_module_ships_what_is_not_internal() {
    assert_eq!(
        links("go.mod"),
        ["Entry cmd/kit/main.go", "Shipped fork/wrap/wrap.go"]
    );
}
