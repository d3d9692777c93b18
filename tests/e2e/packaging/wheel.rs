//! These tests install the wheel with the real Python tools.

use super::user::{User, VERSION};
use crate::support::Repo;

fn user() -> User {
    User::with_wheel(Repo::without_hooks())
}

#[test]
#[ignore = "needs the packages; .ci/run runs it"]
fn pip_installs_steward_in_a_projects_environment() {
    let user = user();
    user.repo.write(".gitignore", ".venv\n");
    user.sh("python3 -m venv --without-pip .venv && pip --python .venv install git-steward")
        .exits(0);

    user.adopts(".venv/bin/steward");

    user.sh("rm .venv/bin/steward && .venv/bin/git-steward")
        .exits(2)
        .says("install git-steward again");
}

#[test]
#[ignore = "needs the packages and uv; .ci/run runs it"]
fn uvx_runs_steward_by_the_packages_name() {
    let user = user();
    user.adopts("uvx git-steward");

    user.sh("uv cache clean").exits(0);
    user.is_guarded();
}

#[test]
#[ignore = "needs the packages and pipx; .ci/run runs it"]
fn pipx_links_both_commands() {
    let user = user();
    user.sh("pipx install git-steward").exits(0);

    user.sh("PATH=$HOME/.local/bin:$PATH git steward --version")
        .exits(0)
        .says(VERSION);
    user.adopts("PATH=$HOME/.local/bin:$PATH steward");
}
