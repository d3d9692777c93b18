//! Commits, tags and blobs.

use std::io::{self, Read};
use std::process::{Child, ChildStdout, Stdio};

use anyhow::{Context, Result};
use bstr::ByteSlice;
use gix::objs::{CommitRef, Find, Kind, TagRef};

use super::command::{Git, MISSING_GIT};
use super::{Oid, Repo, short};

#[derive(Clone, Debug)]
pub struct Commit {
    /// Null for a commit that is still being made.
    pub id: Oid,
    pub tree: Oid,
    /// As the commit names them, even where a shallow clone lacks them.
    pub parents: Vec<Oid>,
    pub author: String,
    pub email: String,
    /// Seconds since 1970.
    pub authored: i64,
    pub committed: i64,
    pub message: String,
    /// The header's free text, which is sent too: names, and a merged tag's message.
    pub header: String,
}

impl Commit {
    /// One that is still being made, by nobody and on nothing.
    pub fn draft(repo: &Repo, message: String) -> Self {
        let (tree, now) = (repo.empty_tree(), jiff::Timestamp::now().as_second());
        let (parents, author, email, header) = Default::default();
        Self {
            id: tree.kind().null(),
            tree,
            parents,
            author,
            email,
            authored: now,
            committed: now,
            message,
            header,
        }
    }

    pub fn subject(&self) -> &str {
        self.message
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_end)
            .find(|line| !line.is_empty())
            .unwrap_or("")
    }

    pub fn is_merge(&self) -> bool {
        self.parents.len() > 1
    }

    pub fn stored_id(&self) -> Option<Oid> {
        Some(self.id).filter(|id| !id.is_null())
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Target {
    Commit(Oid),
    Tree(Oid),
    Blob(Oid),
}

/// An object with its annotated tags taken off.
pub struct Peeled {
    pub tags: Vec<Oid>,
    pub target: Target,
}

pub enum Blob {
    Whole(Vec<u8>),
    /// Too large to hold.
    Stream(Box<dyn Read>),
}

struct GitStream(Child, ChildStdout, Oid);

impl Read for GitStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.1.read(buffer)? {
            0 if !buffer.is_empty() && !self.0.wait()?.success() => Err(io::Error::other(format!(
                "object {} is missing or damaged; run `git fsck`",
                short(self.2)
            ))),
            length => Ok(length),
        }
    }
}

fn parse_commit(id: Oid, bytes: &[u8]) -> Result<CommitRef<'_>> {
    CommitRef::from_bytes(bytes, id.kind())
        .with_context(|| format!("commit {} is malformed; run `git fsck`", short(id)))
}

impl Repo {
    /// None for what only git can read, or can say what is wrong with.
    fn read_with_gix(&self, id: Oid, kind: Kind) -> Result<Option<Vec<u8>>> {
        let find = || {
            let mut bytes = Vec::new();
            let found = self
                .gix()
                .objects
                .try_find(&id, &mut bytes)
                .ok()?
                .filter(|found| found.kind == kind)?;
            let length = found.data.len();
            bytes.truncate(length);
            Some(bytes)
        };
        match find() {
            None if self.is_partial() => self.obtain(id, kind == Kind::Blob).map(|()| find()),
            found => Ok(found),
        }
    }

    pub(super) fn read(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        match self.read_with_gix(id, kind)? {
            Some(bytes) => Ok(bytes),
            None if id.is_empty_tree() => Ok(Vec::new()),
            None => (self
                .git()
                .args(["cat-file", &kind.to_string(), &id.to_string()])
                .bytes())
            .with_context(|| format!("cannot read {kind} {}; run `git fsck`", short(id))),
        }
    }

    pub fn has(&self, id: Oid) -> bool {
        self.gix().has_object(id)
    }

    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let bytes = self.read(id, Kind::Commit)?;
        let commit = parse_commit(id, &bytes)?;
        let declared = commit
            .encoding
            .and_then(|label| encoding_rs::Encoding::for_label(label));
        let encoding = declared
            .filter(|encoding| encoding.is_ascii_compatible())
            .unwrap_or(encoding_rs::UTF_8);
        let text = |bytes: &[u8]| encoding.decode(bytes).0.into_owned();
        let author = commit.author().unwrap_or_default().trim();
        let extra = commit
            .extra_headers
            .iter()
            .filter(|(name, _)| !name.starts_with(b"gpgsig"));
        let header = [commit.author, commit.committer]
            .into_iter()
            .chain(extra.map(|(_, value)| value.as_ref()));
        Ok(Commit {
            id,
            tree: commit.tree(),
            parents: commit.parents().collect(),
            author: text(author.name),
            email: text(author.email),
            authored: author.seconds(),
            committed: commit.committer().unwrap_or_default().seconds(),
            message: text(commit.message),
            header: text(&bstr::join("\n", header)),
        })
    }

    /// A commit's tree, time and parents, without the cost of its text.
    pub(super) fn outline(&self, id: Oid) -> Result<(Oid, i64, Vec<Oid>)> {
        let bytes = self.read(id, Kind::Commit)?;
        let commit = parse_commit(id, &bytes)?;
        Ok((
            commit.tree(),
            commit.committer().unwrap_or_default().seconds(),
            commit.parents().collect(),
        ))
    }

    pub fn tree_of(&self, commit: Oid) -> Result<Oid> {
        Ok(self.outline(commit)?.0)
    }

    pub fn empty_tree(&self) -> Oid {
        Oid::empty_tree(self.gix().object_hash())
    }

    /// An annotated tag's whole text: its name, tagger and message.
    pub fn tag_text(&self, id: Oid) -> Result<String> {
        Ok(self.read(id, Kind::Tag)?.to_str_lossy().into_owned())
    }

    pub fn peel(&self, mut id: Oid) -> Result<Peeled> {
        let mut tags = Vec::new();
        loop {
            let unreadable = || format!("cannot read object {}; run `git fsck`", short(id));
            let target = match self.gix().find_header(id).with_context(unreadable)?.kind() {
                Kind::Commit => Target::Commit(id),
                Kind::Tree => Target::Tree(id),
                Kind::Blob => Target::Blob(id),
                Kind::Tag => {
                    tags.push(id);
                    id = TagRef::from_bytes(&self.read(id, Kind::Tag)?, id.kind())
                        .with_context(unreadable)?
                        .target();
                    continue;
                }
            };
            return Ok(Peeled { tags, target });
        }
    }

    /// The commit that `id` is or tags, if this clone has it.
    pub fn as_commit(&self, id: Oid) -> Option<Oid> {
        match self.peel(id).ok()?.target {
            Target::Commit(commit) => Some(commit),
            _ => None,
        }
    }

    /// A small blob, such as a settings file.
    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.read(id, Kind::Blob)
    }

    pub fn open_blob(&self, id: Oid) -> Result<Blob> {
        if let Some(bytes) = self.read_with_gix(id, Kind::Blob)? {
            return Ok(Blob::Whole(bytes));
        }
        // Without the threshold git inflates a packed blob whole, and without the window limit maps all of it.
        let mut child = (self.git())
            .args([
                "-c",
                "core.bigFileThreshold=1m",
                "-c",
                "core.packedGitWindowSize=8m",
                "-c",
                "core.packedGitLimit=16m",
            ])
            .args(["cat-file", "blob", &id.to_string()])
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context(MISSING_GIT)?;
        let output = child.stdout.take().expect("stdout is piped");
        Ok(Blob::Stream(Box::new(GitStream(child, output, id))))
    }

    pub fn blob_size(&self, id: Oid) -> Result<u64> {
        self.obtain(id, true)?;
        match self.gix().find_header(id) {
            Ok(header) => Ok(header.size()),
            Err(_) => Ok(self
                .git()
                .args(["cat-file", "-s", &id.to_string()])
                .text()?
                .parse()?),
        }
    }
}
