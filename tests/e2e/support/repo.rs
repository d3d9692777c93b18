//! This module makes repositories in a sandbox, which no outside configuration, identity or cache
//! reaches.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::output::Output;
use super::platform::{self, quoted};
use super::template::Template;

/// This is the path of the binary under test. In a shell command, write `quoted(BINARY)`.
pub const BINARY: &str = env!("CARGO_BIN_EXE_steward");

/// A hook that cannot start hangs a push to a local remote, so each command has a time limit.
const TIMEOUT: Duration = Duration::from_mins(2);

/// With these options, a commit runs none of steward's hooks, in files or in git's configuration.
pub const NO_HOOKS: &str = "-c core.hooksPath=/dev/null -c hook.steward-pre-commit.enabled=false \
                            -c hook.steward-commit-msg.enabled=false \
                            -c hook.steward-post-commit.enabled=false";

/// This is the user's git configuration. Housekeeping is off, as it would start a process after
/// each command, and nothing in a sandbox needs to reach the disk. Git for Windows makes links only
/// if it is told to.
const GIT_CONFIG: &str = "\
[user]
name = Tester
email = tester@example.invalid
[core]
fsync = none
symlinks = true
[init]
defaultBranch = master
[maintenance]
auto = false
[receive]
autogc = false
";

/// A `Repo` is one folder of a sandbox, which is usually a clone.
#[derive(Debug)]
pub struct Repo {
    pub path: PathBuf,
    /// This folder holds the clones, `origin.git` and the home folder.
    pub sandbox: PathBuf,
    /// The sandbox is deleted when its last `Repo` is dropped.
    owner: Rc<TempDir>,
}

/// A `FileSnapshot` is a path, with its mode and its content or a link's target.
pub type FileSnapshot = (PathBuf, u32, Vec<u8>);

impl Repo {
    /// Makes a repository that has no `steward.toml`, but is otherwise as [`Repo::with`] makes it.
    pub fn new() -> Self {
        // The install cannot be copied from a template, as it records a hash of the remote's URL.
        let repo = Self::without_hooks();
        repo.run("steward install");
        repo
    }

    /// Makes a repository as [`Repo::new`] does, but does not install steward in it.
    pub fn without_hooks() -> Self {
        static TEMPLATE: LazyLock<Template> =
            LazyLock::new(|| Template::of(&Repo::published("").sandbox));
        Self::from_template(&TEMPLATE)
    }

    /// Makes a repository with the policy `config` and steward's hooks.
    ///
    /// Its `master` holds two commits, which add `a.txt` and `b.txt`, and is on `origin`.
    pub fn with(config: &str) -> Self {
        if config.is_empty() {
            return Self::new();
        }

        let repo = Self::published(config);
        repo.run("steward install");
        repo
    }

    /// Makes the repository of [`Repo::with`], without the hooks.
    fn published(config: &str) -> Self {
        let repo = Self::empty();
        if !config.is_empty() {
            repo.write("steward.toml", config);
        }

        repo.run(
            "echo a > a.txt && git add -A && git commit -qm 'feat: a' &&
             echo b > b.txt && git add -A && git commit -qm 'feat: b' &&
             git push -q -u origin master",
        );
        repo
    }

    /// Makes a repository with no commits and no hooks, whose `origin` is empty too.
    pub fn empty() -> Self {
        static TEMPLATE: LazyLock<Template> =
            LazyLock::new(|| Template::of(&Repo::empty_with("").sandbox));
        Self::from_template(&TEMPLATE)
    }

    /// Makes an empty repository and its `origin`, passing `init_flags` to `git init`.
    pub fn empty_with(init_flags: &str) -> Self {
        let top = Self::blank_sandbox();
        top.write("home/.gitconfig", GIT_CONFIG);
        top.run(&format!(
            "git init -q --bare {init_flags} origin.git &&
             git init -q {init_flags} work &&
             git -C work remote add origin \"$PWD/origin.git\""
        ));
        top.at("work")
    }

    /// Returns the top folder of a new sandbox that holds nothing.
    fn blank_sandbox() -> Self {
        let owner = Rc::new(tempfile::tempdir_in(platform::temporary_folder()).unwrap());
        let sandbox = owner.path().to_owned();
        Self {
            path: sandbox.clone(),
            sandbox,
            owner,
        }
    }

    /// Returns the clone in a new copy of `template`.
    fn from_template(template: &Template) -> Self {
        let top = Self::blank_sandbox();
        template.copy_to(&top.sandbox);
        top.at("work")
    }

    /// Returns another folder of the same sandbox.
    pub fn at(&self, folder: &str) -> Self {
        Self {
            // Collecting the components gives the path the system's own separator throughout.
            path: self.sandbox.join(folder).components().collect(),
            sandbox: self.sandbox.clone(),
            owner: self.owner.clone(),
        }
    }

    /// Clones `origin` into `folder`, as a teammate who has no hooks would.
    pub fn teammate(&self, folder: &str) -> Self {
        self.run(&format!("git clone -q ../origin.git ../{folder}"));
        self.at(folder)
    }

    /// Writes a file, and makes its folders.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    /// Writes an executable file.
    pub fn script(&self, path: &str, content: &str) {
        self.write(path, content);
        platform::make_executable(&self.path.join(path));
    }

    /// Writes a script that steward can start as a program, with no shell between them.
    pub fn program(&self, path: &str, content: &str) {
        self.script(path, content);
        platform::add_launcher(&self.path.join(path));
    }

    /// Makes `path` run the installed program `name`, whatever PATH is by then.
    #[track_caller]
    pub fn alias(&self, path: &str, name: &str) {
        // A link will not do on Windows, where a program looks for its libraries beside itself.
        let program = quoted(self.run(&format!("command -v {name}")));
        self.program(path, &format!("#!/bin/sh\nexec {program} \"$@\"\n"));
    }

    /// Makes a link to a file that need not exist, which `ln -s` cannot do on Windows.
    pub fn link(&self, path: &str, target: &str) {
        platform::link_to_file(&self.path.join(path), target);
    }

    /// Returns the text of a file.
    #[track_caller]
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Returns whether there is anything at `path`, even a broken link.
    pub fn has(&self, path: &str) -> bool {
        self.path.join(path).symlink_metadata().is_ok()
    }

    /// Commits one file, with whatever else is changed, and returns the commit's id.
    #[track_caller]
    pub fn commit(&self, path: &str, content: impl AsRef<[u8]>, message: &str) -> String {
        self.write(path, content);
        self.commit_all(message)
    }

    /// Commits whatever is changed, and returns the commit's id. No hook runs, and git keeps every
    /// byte of the message.
    #[track_caller]
    pub fn commit_all(&self, message: &str) -> String {
        fs::write(self.sandbox.join("message"), message).unwrap();
        self.run(&format!(
            "git add -A &&
             git {NO_HOOKS} commit -q --allow-empty --cleanup=verbatim -F \"$HOME/../message\" &&
             git rev-parse HEAD",
        ))
    }

    /// Gives the last commit an earlier date. `steward init` waits for the next second if a commit
    /// was made in this one.
    pub fn backdate(&self) {
        self.run(&format!(
            "git {NO_HOOKS} commit -q --amend --no-edit --allow-empty --date='1 minute ago'"
        ));
    }

    /// Has git run steward only from hook files, as every git before 2.54 does.
    pub fn rely_on_hook_files(&self) {
        self.run(
            "for hook in pre-push post-commit pre-commit commit-msg; do
                 git config --global hook.steward-$hook.enabled false
             done",
        );
    }

    /// Prepares a shell command that runs in this folder, with steward first on its PATH. The
    /// sandbox's `bin` comes next.
    pub fn command(&self, script: &str) -> Command {
        self.confine(platform::shell(script))
    }

    /// Prepares to run steward with no shell around it, so that a test can kill the process itself.
    /// The `arguments` are split at spaces.
    pub fn steward(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split(' ')).env_clear();
        self.confine(command)
    }

    /// Gives `command`, which inherits no variable, this folder and the sandbox's environment.
    fn confine(&self, mut command: Command) -> Command {
        let binary_folder = Path::new(BINARY).parent().unwrap();
        let mut search_path = vec![binary_folder.to_owned(), self.sandbox.join("bin")];
        search_path.extend(platform::tool_folders());
        search_path.extend(env::split_paths(&env::var_os("PATH").unwrap()));

        let home = self.sandbox.join("home");
        platform::add_system_variables(&mut command, &home);
        command
            .current_dir(&self.path)
            .stdin(Stdio::null())
            .env("PATH", env::join_paths(search_path).unwrap())
            .env("HOME", home)
            .env("LC_ALL", "C")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CEILING_DIRECTORIES", self.sandbox.parent().unwrap())
            .env("GIT_EDITOR", "true");
        command
    }

    /// Runs a shell command, which may fail.
    #[track_caller]
    pub fn sh(&self, script: &str) -> Output {
        let mut command = self.command(script);
        let (sender, finished) = mpsc::channel();
        thread::spawn(move || sender.send(command.output().unwrap()));

        let Ok(output) = finished.recv_timeout(TIMEOUT) else {
            panic!("`{script}` hung");
        };
        Output::new(script, &output)
    }

    /// Runs a shell command that must succeed, and returns its standard output, trimmed.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        self.sh(script).exits(0).stdout.trim().to_owned()
    }

    /// Runs `steward check` with JSON output.
    #[track_caller]
    pub fn check(&self, arguments: &str) -> Output {
        self.sh(&format!("steward check --format json {arguments}"))
    }

    /// Returns every file under this folder, so that a test can prove that none changed.
    pub fn snapshot(&self) -> Vec<FileSnapshot> {
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.path) {
            let path = entry.unwrap().into_path();
            let mode = platform::mode_of(&path.symlink_metadata().unwrap());
            let content = match fs::read_link(&path) {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) => fs::read(&path).unwrap_or_default(),
            };
            files.push((path, mode, content));
        }

        files.sort();
        files
    }
}
