//! Takes apart the paths and names of modules.

use crate::fs::path::RepoPath;

/// An import may leave out one of these extensions.
const MODULE_EXTENSIONS: [&str; 11] = [
    "ts", "tsx", "js", "jsx", "mjs", "cjs", "mts", "cts", "vue", "svelte", "astro",
];

/// Returns where `relative` leads from `folder`, or `None` if that is outside the repository.
pub fn join(folder: &RepoPath, relative: &str) -> Option<RepoPath> {
    folder.join(relative.as_bytes()).normalised()
}

/// Returns `path` without its extension, if it is a module's. `a.d.ts` gives `a`.
pub fn module_stem(path: &str) -> Option<&str> {
    let (stem, extension) = path.rsplit_once('.')?;
    MODULE_EXTENSIONS
        .contains(&extension)
        .then(|| stem.strip_suffix(".d").unwrap_or(stem))
}

/// Returns whether `path` has the extension of a module.
pub fn is_module(path: &RepoPath) -> bool {
    module_stem(&path.text()).is_some()
}

/// Returns whether `specifier` starts at the folder of the file that holds it.
pub fn is_relative(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | ".."))
}

/// Splits `@shop/kit/cart` into the package `@shop/kit` and the subpath `cart`.
pub fn split_package_name(specifier: &str) -> (&str, &str) {
    let slashes_in_name = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(slashes_in_name) {
        Some((slash, _)) => (&specifier[..slash], &specifier[slash + 1..]),
        None => (specifier, ""),
    }
}

/// Returns `specifier` without webpack's loaders before it, and without a suffix such as `?raw`.
pub fn without_decoration(specifier: &str) -> &str {
    let path = specifier.rsplit('!').next().unwrap_or(specifier);
    let path = path.split('?').next().unwrap_or(path);
    match path.rfind('#') {
        Some(fragment) if fragment > 0 && !path[fragment..].contains('/') => &path[..fragment],
        _ => path,
    }
}
