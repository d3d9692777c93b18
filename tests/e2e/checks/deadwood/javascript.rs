//! These tests cover the ways in which JavaScript and TypeScript reach a file.

use super::scan::{age, scan};
use crate::support::{Repo, as_saved};

const MODULE: &str = "export const value = 1\n";

/// Makes a repository of `files`, with a module at each of the paths in `modules`.
fn project(files: &[(&str, &str)], modules: &str) -> Repo {
    let mut files = files.to_vec();
    files.extend(modules.split_whitespace().map(|path| (path, MODULE)));

    let repo = Repo::with_files(&files);
    age(&repo, 40);
    repo
}

#[test]
fn a_workspace_is_followed_from_its_built_entry_through_aliases() {
    let repo = project(
        &[
            (
                "cli/package.json",
                r#"{ "name": "shop", "bin": "dist/run.js" }"#,
            ),
            (
                "cli/tsconfig.json",
                r#"{ "compilerOptions": { "paths": { "%/*": ["./src/*"] } } }"#,
            ),
            (
                "cli/src/run.ts",
                "export * from '%/basket.js'\nexport * from '@shop/kit/price'\n",
            ),
            (
                "kit/package.json",
                r#"{ "name": "@shop/kit", "private": true, "exports": { "./*": "./dist/*.js" } }"#,
            ),
        ],
        "cli/src/basket.ts cli/src/coupon.ts kit/src/price.ts kit/src/voucher.ts",
    );

    scan(&repo).flags(&["SUSPECT cli/src/coupon.ts", "SUSPECT kit/src/voucher.ts"]);
}

#[test]
fn what_a_glob_or_a_loader_may_import_is_no_suspect() {
    let main = "import.meta.glob('./widgets/*.tsx')\n\
                for (const name of readdirSync(join(__dirname, 'jobs'))) require(locate(name))\n";
    let repo = project(
        &[
            ("package.json", r#"{ "main": "src/main.ts" }"#),
            ("src/main.ts", main),
        ],
        "src/widgets/Clock.tsx src/jobs/mail.ts src/coupon.ts",
    );

    scan(&repo).flags(&["SUSPECT src/coupon.ts"]);
}

#[test]
fn a_framework_loads_its_routes_but_not_what_lies_beside_them() {
    let repo = project(
        &[
            ("package.json", r#"{ "dependencies": { "next": "15" } }"#),
            (
                "app/cart/page.tsx",
                "export { value as default } from '@/parts/Total'\n",
            ),
        ],
        "parts/Total.tsx app/cart/Coupon.tsx middleware.ts",
    );

    scan(&repo).flags(&["SUSPECT app/cart/Coupon.tsx"]);
}

#[test]
fn files_are_read_however_they_were_saved() {
    let files = [
        ("package.json", "{\n  \"main\": \"dist/shop.js\"\n}\n"),
        (
            "tsconfig.json",
            "{\n  // Short names.\n  \"compilerOptions\": { \"baseUrl\": \"parts\" },\n}\n",
        ),
        ("src/shop.ts", "export * from './Till'\n"),
        (
            "src/Till.vue",
            "<script>\nexport * from 'basket'\n</script>\n",
        ),
    ];
    let repo = project(&files, "parts/basket.ts parts/coupon.ts");

    for way in 0..as_saved("").len() {
        for (path, text) in files {
            repo.write(path, &as_saved(text)[way].1);
        }
        scan(&repo).flags(&["SUSPECT parts/coupon.ts"]);
    }
}
