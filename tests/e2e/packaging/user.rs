//! This module acts as someone who has neither Rust nor steward, and who installs a package.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use crate::support::{Output, Repo, project_path, quoted, tokens};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// With these variables, neither Node nor Python can start.
const NO_INTERPRETERS: &str = "NODE_OPTIONS=--no-such-option PYTHONHOME=/no/such/folder";

/// Returns the folder in which `.ci/run` builds the packages.
pub fn packages() -> PathBuf {
    let folder = project_path("target/packages");
    assert!(folder.is_dir(), "run .ci/run, which builds the packages");
    folder
}

/// Returns a PATH that has neither Rust nor steward.
fn search_path() -> OsString {
    // The tools of `.ci/run` come first, because the system may have an older Yarn or pipx.
    let mut folders = vec![
        project_path("target/tools/bin"),
        project_path("target/tools/node_modules/.bin"),
    ];
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));

    let unwanted = ["cargo", "rustc", "steward"];
    folders.retain(|folder| !unwanted.iter().any(|name| folder.join(name).exists()));
    env::join_paths(folders).unwrap()
}

/// A `User` runs commands in one clone, with package managers that reach only the built packages.
#[derive(Debug)]
pub struct User {
    pub repo: Repo,
    variables: String,
}

impl User {
    /// Makes a user whose Python tools install from the built wheel.
    pub fn with_wheel(repo: Repo) -> Self {
        let packages = quoted(packages());
        let variables = format!(
            "PIP_NO_INDEX=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_FIND_LINKS={packages} \
             UV_OFFLINE=1 UV_FIND_LINKS={packages}"
        );
        Self { repo, variables }
    }

    /// Makes a user whose Node tools install from the registry at `url`.
    pub fn with_registry(repo: Repo, url: &str) -> Self {
        let variables = format!(
            "npm_config_registry={url} npm_config_audit=false npm_config_update_notifier=false \
             YARN_NPM_REGISTRY_SERVER={url} YARN_UNSAFE_HTTP_WHITELIST=127.0.0.1 \
             YARN_ENABLE_TELEMETRY=0"
        );
        Self { repo, variables }
    }

    /// Runs a shell command, which may fail.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Output {
        let path = quoted(search_path());
        let variables = &self.variables;
        self.repo
            .sh(&format!("export PATH={path} {variables}\n{script}"))
    }

    /// Sets the repository up by running `steward`, and asserts that its pushes are then guarded.
    #[track_caller]
    pub fn adopts(&self, steward: &str) {
        self.sh(&format!("{steward} init")).exits(0);
        self.repo.settle();

        self.sh(&format!("{steward} doctor")).exits(0);
        self.is_guarded();
    }

    /// Asserts that a secret is blocked and its clean twin passes, with neither Node nor Python.
    #[track_caller]
    pub fn is_guarded(&self) {
        let push = format!("{NO_INTERPRETERS} git push");
        let before = self.repo.remote_refs();

        self.repo.commit("key.txt", tokens::github(), "feat: key");
        self.sh(&push).exits(1).says("secrets/github");
        assert_eq!(self.repo.remote_refs(), before, "the remote moved");

        self.repo.run("git reset -q --hard HEAD~");
        self.repo.commit("key.txt", "none\n", "feat: key");
        self.sh(&push).exits(0).says("steward: ok");
    }
}
