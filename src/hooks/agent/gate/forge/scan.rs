//! Runs the engine over what a write sends.
//!
//! Checks read only git trees, so texts and files are first written as a tree into a scratch object
//! store. A text becomes a file that is named after its field.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::write::{ForgeWrite, NewCommit, Upload};
use crate::checks::{self, files::may_be_private, policy::WEAKENED};
use crate::config::{self, Globs, Policy};
use crate::engine::{self, Options, Report};
use crate::finding::{Finding, Severity};
use crate::fs::path::RepoPath;
use crate::fs::platform::canonicalize;
use crate::git::{Oid, Repo, TreeEdits, TreeEntry};
use crate::hooks::agent::decision::Decision;
use crate::hooks::agent::gate::messages::WAY_OUT;
use crate::output::brief;
use crate::scope::local;
use crate::secrets::{self, ScanSource};

/// These apply to whatever is sent. The last tells of an allow comment that comes with a secret.
const FOR_UPLOADS: &str = "secrets,files/private,policy/weakened";

/// These apply to a commit. The other checks need all of a branch, which only the forge has.
const FOR_COMMITS: &str = "secrets,files,policy/weakened";

/// A larger file goes straight to the engine.
const MAX_PLAIN_BYTES: u64 = 256 << 10;

/// Returns whether the engine could find anything in the texts and uploads of `write`.
///
/// Most writes are a clean title and body, and this test spares them the object store. `root` is
/// that of the working tree.
pub fn needs_engine(write: &ForgeWrite, root: Option<&Path>, policies: &[Policy]) -> bool {
    let may_hold_secret = |path: &RepoPath, text: &str| {
        policies.iter().any(|policy| {
            let source = ScanSource {
                path: Some(path),
                custom: &policy.config.secrets.pattern,
                holds_credentials: false,
            };
            let mut parts = [path.bytes(), text.as_bytes()].into_iter();
            parts.any(|part| !secrets::scan(part, source).is_empty())
        })
    };

    for upload in &write.uploads {
        let Some((path, text)) = as_plain_text(upload, root) else {
            return true;
        };
        let is_private = |policy: &Policy| may_be_private(&path, &policy.config);
        if policies.iter().any(is_private) || may_hold_secret(&path, &text) {
            return true;
        }
    }

    let mut texts = write.texts.iter();
    texts.any(|text| may_hold_secret(&path_of_field(&text.field), &text.text))
}

/// Returns the path and the content of `upload`, if it is a small file of prose in UTF-8.
fn as_plain_text(upload: &Upload, root: Option<&Path>) -> Option<(RepoPath, String)> {
    let Upload::OnDisk(file) = upload else {
        return None;
    };
    if file.metadata().ok()?.len() > MAX_PLAIN_BYTES {
        return None;
    }

    let path = path_of_file(root, file);
    let text = fs::read_to_string(file).ok()?;
    let is_prose = matches!(path.lower_extension().as_str(), "md" | "markdown" | "txt");
    (is_prose && !text.contains('\0')).then_some((path, text))
}

/// Stores the texts and uploads of `write`, and returns their tree.
pub fn store_uploads(repo: &Repo, write: &ForgeWrite) -> Result<Oid> {
    let mut edits = TreeEdits::new();
    for text in &write.texts {
        let blob = repo.write_blob(text.text.as_bytes())?;
        add_file(&mut edits, &path_of_field(&text.field), blob);
    }

    for upload in &write.uploads {
        let (mut path, blob) = match upload {
            Upload::Inline { name, content } => (path_of_name(name), repo.write_blob(content)?),
            Upload::OnDisk(file) => (path_of_file(repo.root(), file), repo.store_file(file)?),
        };
        // At the top of the tree, it would be read as the policy.
        if config::is_policy_file(&path) {
            path = RepoPath::new("upload").join(path.bytes());
        }
        add_file(&mut edits, &path, blob);
    }
    repo.edit_tree(repo.empty_tree(), &edits)
}

/// Checks the `tree` that [`store_uploads`] has made of `write`.
pub fn check_uploads(
    repo: &Repo,
    policy: &Policy,
    write: &ForgeWrite,
    tree: Oid,
    skipped: &str,
) -> Result<Report> {
    let mut policy = policy.clone();
    if write.has_assets {
        policy.config.files.deny = Globs::default();
    }

    let scope = local::whole_tree(&Arc::new(policy), tree);
    engine::check(repo, &scope, &options(FOR_UPLOADS, skipped))
}

/// Checks `commit` as a child of `tip`, under the policy that a push of it would have.
pub fn check_commit(repo: &Repo, commit: &NewCommit, tip: Oid, skipped: &str) -> Result<Report> {
    let mut edits = TreeEdits::new();
    for (name, content) in &commit.files {
        let path = path_of_name(name);
        match content {
            Some(content) => add_file(&mut edits, &path, repo.write_blob(content)?),
            None => drop(edits.entry(path).or_default()),
        }
    }
    let tree = repo.edit_tree(repo.tree_of(tip)?, &edits)?;

    let message = commit.message.as_deref();
    let id = repo.make_unsigned_commit(tree, tip, message.unwrap_or_default())?;
    let scope = local::range(repo, checks::catalog(), &tip.to_string(), &id.to_string())?;

    // Without a message, the forge writes its own.
    let checks = match message {
        Some(_) => format!("{FOR_COMMITS},commit"),
        None => FOR_COMMITS.to_owned(),
    };
    engine::check(repo, &scope, &options(&checks, skipped))
}

/// Denies a write whose `report` has an error or a gap, and asks about one that loosens the policy.
pub fn decide(mut report: Report) -> Decision {
    // The engine's advice is about a commit in this clone, and there is none.
    for finding in &mut report.findings {
        finding.commit = None;
        finding.commands.clear();
        if matches!(finding.check(), "secrets" | "files") {
            "leave it out, and make the call again".clone_into(&mut finding.help);
        } else if finding.code.is_about_message() && finding.help.contains("steward fix") {
            "make the call again with a corrected message".clone_into(&mut finding.help);
        }
    }

    let is_error = |finding: &Finding| finding.severity == Severity::Error;
    if !report.gaps().is_empty() || report.findings.iter().any(is_error) {
        let errors = brief::render(&report, is_error);
        return Decision::Deny(format!(
            "this write to the forge is blocked.\n{errors}\n{WAY_OUT}"
        ));
    }

    let is_weakening = |finding: &Finding| finding.code == WEAKENED;
    if report.findings.iter().any(is_weakening) {
        let findings = brief::render(&report, is_weakening);
        return Decision::Ask(format!("this write loosens the gate.\n{findings}"));
    }
    Decision::Silent
}

fn options(checks: &str, skipped: &str) -> Options {
    Options::from_flags(&[checks.to_owned()], &[]).skipping(skipped)
}

/// Adds a file at `path`. If that would displace another, it goes into a numbered folder.
fn add_file(edits: &mut TreeEdits, path: &RepoPath, blob: Oid) {
    let entry = Some(TreeEntry::plain_file(blob));
    if edits.get(path) == Some(&entry) {
        return;
    }

    let mut free = path.clone();
    let mut number = 1;
    while is_taken(edits, &free) {
        number += 1;
        free = RepoPath::new(number.to_string()).join(path.bytes());
    }
    edits.insert(free, entry);
}

fn is_taken(edits: &TreeEdits, path: &RepoPath) -> bool {
    let files = edits.iter().filter(|(_, entry)| entry.is_some());
    let mut paths = files.map(|(other, _)| other);
    paths.any(|other| other == path || other.is_below(path) || path.is_below(other))
}

fn path_of_field(field: &str) -> RepoPath {
    path_of_name(&field.replace('/', "."))
}

fn path_of_name(name: &str) -> RepoPath {
    let name = name.replace(['\0', '\\'], "/");
    let is_name = |part: &&str| !matches!(*part, "" | "." | "..");
    let parts: Vec<&str> = name.split('/').filter(is_name).collect();

    if parts.is_empty() {
        return RepoPath::new("input");
    }
    RepoPath::new(parts.join("/"))
}

/// A file of the repository keeps its path, so that the allowances for that path apply.
fn path_of_file(root: Option<&Path>, file: &Path) -> RepoPath {
    let real = canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let inside = root.and_then(|root| real.strip_prefix(root).ok());

    // The folder tells what some files are, as it does in `.aws/credentials`.
    let grandparent = real.ancestors().nth(2);
    let last_two = grandparent.and_then(|folder| real.strip_prefix(folder).ok());
    path_of_name(&inside.or(last_two).unwrap_or(&real).to_string_lossy())
}
