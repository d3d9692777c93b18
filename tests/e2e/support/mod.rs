//! Repositories in a sealed environment: no outside configuration, identity or cache.

pub mod agent;
pub mod github;
mod output;
pub mod tokens;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

pub use output::Output;

pub const BINARY: &str = env!("CARGO_BIN_EXE_steward");
pub const CONVENTIONAL: &str = "[commit]\nformats = [\"conventional\"]\n";
/// A hook that cannot start hangs a push to a local remote.
const PATIENCE: Duration = Duration::from_mins(2);

pub struct Repo {
    pub path: PathBuf,
    /// Holds the clones, `origin.git` and the home folder.
    pub sandbox: PathBuf,
    owner: Rc<tempfile::TempDir>,
}

impl Repo {
    /// No commits and no hooks, with an empty `origin`.
    pub fn empty() -> Self {
        Self::empty_with("")
    }

    pub fn empty_with(init_flags: &str) -> Self {
        let owner = Rc::new(tempfile::tempdir().unwrap());
        let sandbox = owner.path().canonicalize().unwrap();
        fs::create_dir(sandbox.join("home")).unwrap();
        let identity = "[user]\nname = Tester\nemail = tester@example.invalid\n[init]\ndefaultBranch = master\n[maintenance]\nauto = false\n";
        fs::write(sandbox.join("home/.gitconfig"), identity).unwrap();
        let top = Self {
            path: sandbox.clone(),
            sandbox,
            owner,
        };
        top.run(&format!("git init -q --bare {init_flags} origin.git && git init -q {init_flags} work && git -C work remote add origin \"$PWD/origin.git\""));
        top.at("work")
    }

    /// `master` holds two commits and is on `origin`; the hooks are installed. An empty `config` means no steward.toml.
    pub fn with(config: &str) -> Self {
        let repo = Self::empty();
        if !config.is_empty() {
            repo.write("steward.toml", config);
        }
        repo.commit("a.txt", "a\n", "feat: a");
        repo.commit("b.txt", "b\n", "feat: b");
        repo.run("git push -q -u origin master && steward install");
        repo
    }

    pub fn new() -> Self {
        Self::with("")
    }

    /// Another folder of the sandbox.
    pub fn at(&self, folder: &str) -> Self {
        Self {
            path: self.sandbox.join(folder),
            sandbox: self.sandbox.clone(),
            owner: self.owner.clone(),
        }
    }

    /// A teammate's clone, with no hooks.
    pub fn teammate(&self, folder: &str) -> Self {
        self.run(&format!("git clone -q ../origin.git ../{folder}"));
        self.at(folder)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn script(&self, path: &str, content: &str) {
        self.write(path, content);
        self.run(&format!("chmod +x '{path}'"));
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    pub fn has(&self, path: &str) -> bool {
        self.path.join(path).symlink_metadata().is_ok()
    }

    /// Commits one file, with whatever else is changed, and returns the id.
    pub fn commit(&self, path: &str, content: impl AsRef<[u8]>, message: &str) -> String {
        self.write(path, content);
        self.commit_all(message)
    }

    /// Runs no hook, and keeps the message as given.
    pub fn commit_all(&self, message: &str) -> String {
        fs::write(self.sandbox.join("message"), message).unwrap();
        self.run("git add -A && git -c core.hooksPath=/dev/null commit -q --allow-empty --cleanup=verbatim -F \"$HOME/../message\" && git rev-parse HEAD")
    }

    pub fn command(&self, script: &str) -> Command {
        let search_path = format!(
            "{}:{}",
            Path::new(BINARY).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", script])
            .current_dir(&self.path)
            .stdin(Stdio::null())
            .env_clear();
        command
            .env("PATH", search_path)
            .env("HOME", self.sandbox.join("home"))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("LC_ALL", "C");
        command
            .env("GIT_CEILING_DIRECTORIES", self.sandbox.parent().unwrap())
            .env("GIT_EDITOR", "true");
        command
    }

    pub fn sh(&self, script: &str) -> Output {
        let mut command = self.command(script);
        let (sender, finished) = mpsc::channel();
        std::thread::spawn(move || sender.send(command.output().unwrap()));
        Output::new(
            script,
            &finished
                .recv_timeout(PATIENCE)
                .unwrap_or_else(|_| panic!("`{script}` hung")),
        )
    }

    /// A step that must succeed; returns its standard output, trimmed.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        self.sh(script).exits(0).stdout.trim().to_owned()
    }

    pub fn remote_refs(&self) -> String {
        self.run("git --git-dir=\"$HOME/../origin.git\" for-each-ref")
    }

    /// Pushes, and checks that steward let it through.
    #[track_caller]
    pub fn passes(&self, arguments: &str) -> Output {
        self.sh(&format!("git push {arguments}"))
            .exits(0)
            .says("steward: ok")
    }

    /// Pushes, and checks that steward blocked it with `code` and that the remote did not move.
    #[track_caller]
    pub fn blocks(&self, arguments: &str, code: &str) -> Output {
        let before = self.remote_refs();
        let output = self
            .sh(&format!("git push {arguments}"))
            .exits(1)
            .says("steward: push blocked")
            .says(code);
        assert_eq!(self.remote_refs(), before, "the remote moved");
        output
    }

    /// Pushes with no hook, as someone without steward would.
    #[track_caller]
    pub fn publish(&self, arguments: &str) {
        self.run(&format!("git push -q --no-verify {arguments}"));
    }

    pub fn check(&self, arguments: &str) -> Output {
        self.sh(&format!("steward check --format json {arguments}"))
    }

    /// Every path under this folder, with its mode and content.
    pub fn snapshot(&self) -> Vec<(PathBuf, u32, Vec<u8>)> {
        let describe = |entry: walkdir::DirEntry| {
            let path = entry.into_path();
            let content = fs::read_link(&path)
                .map(|target| target.into_os_string().into_encoded_bytes())
                .or_else(|_| fs::read(&path));
            let mode = std::os::unix::fs::MetadataExt::mode(&path.symlink_metadata().unwrap());
            (path, mode, content.unwrap_or_default())
        };
        let mut entries: Vec<_> = walkdir::WalkDir::new(&self.path)
            .into_iter()
            .map(|entry| describe(entry.unwrap()))
            .collect();
        entries.sort();
        entries
    }
}

pub fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

/// `text` as editors and shells save it, each with a name.
pub fn as_saved(text: &str) -> [(&'static str, Vec<u8>); 5] {
    let crlf = text.replace('\n', "\r\n");
    [
        ("bom", format!("\u{feff}{text}").into_bytes()),
        ("crlf", crlf.clone().into_bytes()),
        (
            "utf-16le",
            utf16(&format!("\u{feff}{crlf}"), u16::to_le_bytes),
        ),
        (
            "utf-16be",
            utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
        ),
        ("no final newline", text.trim_end().into()),
    ]
}

pub fn project_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

/// The text of each fenced block of a page whose language starts with `language`.
pub fn code_in(page: &str, language: &str) -> Vec<String> {
    let text = project_file(page);
    let blocks = text
        .split("\n```")
        .skip(1)
        .step_by(2)
        .filter(|block| block.starts_with(language));
    blocks
        .map(|block| block.split_once('\n').unwrap().1.to_owned() + "\n")
        .collect()
}

/// Whether another project's tool is on PATH. `.ci/run` installs them all, and there a missing one fails its test.
pub fn has_tool(name: &str) -> bool {
    let is_found = std::env::split_paths(&std::env::var_os("PATH").unwrap())
        .any(|folder| folder.join(name).is_file());
    assert!(
        is_found || std::env::var_os("STEWARD_TEST_TOOLS").is_none(),
        "{name} is not on PATH"
    );
    if !is_found {
        eprintln!("not tested, as {name} is not on PATH");
    }
    is_found
}

/// A Markdown file with frontmatter.
pub fn rule(frontmatter: &str, body: &str) -> String {
    format!("---\n{frontmatter}\n---\n{body}\n")
}

impl Repo {
    /// A sound skill in `folder`, named after it.
    pub fn skill(&self, folder: &str) {
        let name = folder.rsplit('/').next().unwrap();
        self.write(
            &format!("{folder}/SKILL.md"),
            rule(
                &format!("name: {name}\ndescription: Does {name}."),
                &format!("How to {name}."),
            ),
        );
    }

    /// Commits whatever is changed, and makes it old.
    pub fn settle(&self) {
        self.commit_all("chore: settle");
        self.publish("origin master");
    }
}
