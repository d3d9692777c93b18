//! These tests give a small project in each language one dead module among its live ones.

use super::scan::{age, scan};
use crate::support::{Repo, as_saved};

const PYTHON_APPLICATION: [(&str, &str); 9] = [
    (
        "pyproject.toml",
        "[build-system]\n[project]\nname = \"shop\"\nscripts.shop = \"shop.command:run\"\n",
    ),
    ("Procfile", "web: uvicorn shop.web:app\n"),
    ("src/shop/__init__.py", ""),
    (
        "src/shop/command.py",
        "def run(name):\n    from . import cart\n    import_module(f\"shop.payments.{name}\")\n",
    ),
    ("src/shop/cart.py", "ITEMS = []\n"),
    ("src/shop/web.py", "app = None\n"),
    ("src/shop/payments/card.py", "FEE = 1\n"),
    ("src/shop/coupon.py", "RATE = 2\n"),
    ("tests/test_coupon.py", "from shop.coupon import RATE\n"),
];

/// Returns a repository in which `files` have not changed for many commits.
fn settled(files: &[(&str, &str)]) -> Repo {
    let repo = Repo::with_files(files);
    age(&repo, 40);
    repo
}

#[test]
fn a_python_application_has_a_dead_module_and_a_library_may_not() {
    let repo = settled(&PYTHON_APPLICATION);
    scan(&repo).flags(&["SUSPECT src/shop/coupon.py"]);

    repo.commit(
        "README.md",
        "```python\nimport shop\n```\n",
        "docs: show the import",
    );
    scan(&repo).flags(&[]);
}

#[test]
fn python_and_its_manifest_are_read_however_they_are_saved() {
    let repo = settled(&PYTHON_APPLICATION);
    let [(manifest, settings), _, _, (module, code), ..] = PYTHON_APPLICATION;

    for ((_, settings), (_, code)) in as_saved(settings).into_iter().zip(as_saved(code)) {
        repo.write(manifest, settings);
        repo.write(module, code);
        scan(&repo).flags(&["SUSPECT src/shop/coupon.py"]);
    }
}

#[test]
fn django_and_alembic_load_their_own_files() {
    let repo = settled(&[
        (
            "manage.py",
            "setdefault('DJANGO_SETTINGS_MODULE', 'web.settings')\n",
        ),
        ("web/settings.py", "MIDDLEWARE = ['blog.timing.Timer']\n"),
        ("blog/__init__.py", ""),
        ("blog/timing.py", "class Timer: ...\n"),
        ("blog/admin.py", "from django.contrib import admin\n"),
        (
            "blog/management/commands/purge.py",
            "class Command(Base): ...\n",
        ),
        (
            "blog/templatetags/money.py",
            "from django import template\n",
        ),
        ("blog/teaser.py", "LENGTH = 80\n"),
        ("store/env.py", "from alembic import context\n"),
        ("store/versions/aa11_start.py", "down_revision = None\n"),
    ]);

    scan(&repo).flags(&["SUSPECT blog/teaser.py"]);
}

#[test]
fn a_rust_file_that_no_module_declares_is_dead() {
    let repo = settled(&[
        ("Cargo.toml", "[package]\nname = \"shop\"\n"),
        ("src/lib.rs", "mod cart;\n// mod coupon;\n"),
        ("src/cart.rs", "#[cfg(unix)]\nmod total;\n"),
        ("src/cart/total.rs", "pub fn total() {}\n"),
        ("src/coupon.rs", "pub fn rate() {}\n"),
    ]);

    scan(&repo).flags(&["SUSPECT src/coupon.rs"]);
}

#[test]
fn an_internal_go_package_that_only_its_test_uses_is_dead() {
    let repo = settled(&[
        ("go.mod", "module example.com/shop\n"),
        (
            "cmd/shop/main.go",
            "package main\n\nimport _ \"example.com/shop/internal/cart\"\n\nfunc main() {}\n",
        ),
        ("internal/cart/cart.go", "package cart\n\nvar Items int\n"),
        ("internal/cart/total.go", "package cart\n\nvar Total int\n"),
        (
            "internal/coupon/rate.go",
            "package coupon\n\nvar Rate int\n",
        ),
        ("internal/coupon/rate_test.go", "package coupon\n"),
        ("client/client.go", "package client\n\nvar Address string\n"),
    ]);

    scan(&repo).flags(&["SUSPECT internal/coupon/rate.go"]);
}

#[test]
fn rails_reaches_a_library_file_by_its_constant() {
    let repo = settled(&[
        ("Gemfile", "gem \"rails\"\n"),
        (
            "app/controllers/carts_controller.rb",
            "class CartsController\n  def show = PriceList.new\nend\n",
        ),
        (
            "db/migrate/20240101000000_add_carts.rb",
            "class AddCarts\nend\n",
        ),
        ("lib/price_list.rb", "class PriceList\nend\n"),
        ("lib/coupon.rb", "class Coupon\nend\n"),
    ]);

    scan(&repo).flags(&["SUSPECT lib/coupon.rb"]);
}
