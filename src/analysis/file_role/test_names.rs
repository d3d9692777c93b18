//! Recognises tests, what they are named after, and the files that only serve them.

use crate::analysis::conventions::WORDS;
use crate::analysis::language;
use crate::fs::path::RepoPath;

/// A test's name has one of these as its first or last word, as in `test_cart` and `cart.spec`.
const TEST_WORDS: [&str; 5] = ["test", "tests", "spec", "cy", "e2e"];
/// A runner takes any source file in a folder of one of these names for a test.
const TEST_FOLDERS: [&str; 4] = ["test", "tests", "__tests__", "spec"];

/// Returns whether a test runner would take the file at `path` for a test.
pub fn is_test(path: &RepoPath) -> bool {
    if !language::is_code(path) {
        return false;
    }
    if is_named_as_test(path) {
        return true;
    }

    let folder = path.parent().lower_text();
    let mut names = folder.rsplit('/');
    let below_tests = names.position(|name| TEST_FOLDERS.contains(&name));
    below_tests.is_some_and(|depth| {
        let mut names_below = folder.rsplit('/').take(depth);
        !names_below.any(is_support_name) && !is_support_name(&path.stem())
    })
}

/// Returns whether `path` is below a folder such as `testsuite` or `__tests_dts__`.
pub fn is_among_tests(path: &RepoPath) -> bool {
    let folder = path.parent().lower_text();
    let mut names = folder.split('/');
    names.any(|name| name.starts_with("__test") || matches!(name, "testsuite" | "testing" | "spec"))
}

/// Returns whether the name or a folder of `path` says that the file is there for tests to use.
pub fn is_test_support(path: &RepoPath) -> bool {
    // Go runs the words of a package's name together, as in `httptest`.
    let is_go_helper = path.lower_extension() == "go" && path.parent().name().ends_with("test");
    is_go_helper || WORDS.forestry.test_support.is_in(&path.text())
}

/// Returns what a file is named after, in lower-case letters and digits alone.
///
/// That is `shoppingcart` for `ShoppingCart.tsx`, `test_shopping_cart.py` and
/// `shopping-cart/index.js`.
pub fn subject_of(path: &RepoPath) -> String {
    let name = if language::stands_for_folder(path) {
        path.parent().lower_name()
    } else {
        let name = path.lower_name();
        let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);
        stem.to_owned()
    };

    let words = name.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !TEST_WORDS.contains(word)).collect()
}

fn is_named_as_test(path: &RepoPath) -> bool {
    let name = path.lower_name();
    let stem = name.rsplit_once('.').map_or(&*name, |(stem, _)| stem);

    let has_test_suffix = stem
        .rsplit_once(['.', '_'])
        .is_some_and(|(_, last)| TEST_WORDS.contains(&last) || last == "test-d");
    let has_test_prefix = stem.starts_with("test_") && !name.ends_with(".go");
    has_test_suffix || has_test_prefix || matches!(stem, "tests" | "conftest")
}

fn is_support_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let mut words = lower.split(|c: char| !c.is_alphanumeric());
    words.any(|word| !TEST_WORDS.contains(&word) && WORDS.forestry.test_support.has(word))
        || lower.contains("util")
        || lower.contains("helper")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_is_known_by_its_name_or_its_folder() {
        let tests = ["src/test_it.py", "a/feed_test.go", "a.spec.ts", "test/a.js"];
        for path in tests {
            assert!(is_test(&RepoPath::new(path)), "{path}");
        }

        let others = [
            "src/contest.py",
            "test/fixtures/a.js",
            "test/helpers.js",
            "test/data.json",
            "docs/api.spec.md",
        ];
        for path in others {
            assert!(!is_test(&RepoPath::new(path)), "{path}");
        }
    }

    #[test]
    fn a_test_and_its_module_have_one_subject() {
        for path in [
            "src/ShoppingCart.tsx",
            "tests/test_shopping_cart.py",
            "shopping-cart/index.js",
            "shopping.cart.spec.ts",
        ] {
            assert_eq!(subject_of(&RepoPath::new(path)), "shoppingcart", "{path}");
        }
    }
}
