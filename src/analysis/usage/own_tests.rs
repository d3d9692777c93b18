//! Tells the tests of unused code from the tests that put a helper to use.

use foldhash::HashSet;

use super::graph::UsageGraph;
use super::hold::Hold;
use crate::analysis::file_role::{FileRole, is_test_support, subject_of};
use crate::analysis::file_set::FileId;
use crate::analysis::language::Language;

/// Returns whether `test` is there for a module that nothing else reaches.
///
/// It is if it is named after such a module, or if such modules are all that it imports.
pub fn tests_unused_code(
    usage: &UsageGraph<'_>,
    test: FileId,
    is_reached: impl Fn(FileId) -> bool,
) -> bool {
    let firm = usage
        .holds(test)
        .iter()
        .filter(|(_, hold)| *hold == Hold::Firm);
    let code = firm.map(|(link, _)| link.to).filter(|&id| {
        let path = usage.path(id);
        // Importing a module imports the packages above it too, which shows nothing.
        Language::detect(path).is_some() && path.name() != "__init__.py" && !is_test_support(path)
    });

    let (unused, used): (Vec<FileId>, Vec<FileId>) =
        code.partition(|&id| usage.role(id) == FileRole::Module && !is_reached(id));
    !unused.is_empty() && (used.is_empty() || unused.iter().any(|&id| is_own_test(usage, test, id)))
}

/// Returns the modules that one of `tests` is named after.
pub fn modules_with_own_tests(usage: &UsageGraph<'_>, tests: &[FileId]) -> HashSet<FileId> {
    let subjects: HashSet<String> = tests.iter().map(|&id| subject_of(usage.path(id))).collect();

    let modules = usage
        .files()
        .ids()
        .filter(|&id| usage.role(id) == FileRole::Module);
    modules
        .filter(|&id| subjects.contains(&subject_of(usage.path(id))))
        .collect()
}

/// Returns whether `test` is named after `module`, or in Go is in its package.
fn is_own_test(usage: &UsageGraph<'_>, test: FileId, module: FileId) -> bool {
    let (test, module) = (usage.path(test), usage.path(module));
    if Language::detect(module) == Some(Language::Go) {
        return test.parent() == module.parent();
    }

    let subject = subject_of(module);
    let tested = subject_of(test);
    !subject.is_empty() && (tested.starts_with(&subject) || tested.ends_with(&subject))
}
