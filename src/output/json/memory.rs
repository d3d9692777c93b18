//! These types are the JSON that `steward memory` prints. The export is a stored format of its own.
//!
//! Those that hold an entry's text do not derive `Debug`.

use serde::Serialize;

/// A `MemoryChange` is the result of `add`, `import` or `forget`.
#[derive(Serialize)]
pub struct MemoryChange<T> {
    /// These are the fields of the particular command.
    #[serde(flatten)]
    pub result: T,
    pub dry_run: bool,
    /// These lines would be added or removed. This is null unless it is a dry run.
    pub diff: Option<String>,
}

/// `AddedEntry` describes the entry that `add` stored, or found to be there already.
#[derive(Serialize)]
pub struct AddedEntry<'a> {
    pub id: i64,
    pub kind: &'a str,
    /// This is the text as it is stored, without its secrets.
    pub text: &'a str,
}

/// `ImportResult` counts what `import` read.
#[derive(Debug, Serialize)]
pub struct ImportResult<'a> {
    /// This many entries were new.
    pub imported: usize,
    /// The memory had this many entries already.
    pub known: usize,
    /// These projects in MemStack's database were left out.
    pub other_projects: &'a [String],
}

/// `Forgotten` lists the ids and codes that `forget` erased.
#[derive(Debug, Serialize)]
pub struct Forgotten<'a> {
    pub forgotten: &'a [String],
}

/// `SearchResults` lists what `search` found, the best first.
#[derive(Serialize)]
pub struct SearchResults<'a> {
    pub entries: Vec<FoundEntry<'a>>,
}

/// A `FoundEntry` is one result of a search.
#[derive(Serialize)]
pub struct FoundEntry<'a> {
    /// This is null for a section of a file, and for a lesson from the gates.
    pub id: Option<i64>,
    pub kind: &'a str,
    pub text: &'a str,
    /// This is a time such as `2026-03-01T09:00:00Z`.
    pub created: Option<String>,
    pub branch: Option<&'a str>,
    /// The entry is from this agent, project or file.
    pub source: Option<&'a str>,
}

/// `MemoryStats` counts what is stored.
#[derive(Debug, Serialize)]
pub struct MemoryStats {
    /// This counts the entries of all kinds.
    pub entries: usize,
    /// This is printed as an object from each kind to its number of entries.
    #[serde(serialize_with = "serialize_kinds")]
    pub kinds: Vec<KindCount>,
    /// This many codes have lately blocked more than once.
    pub gate_lessons: usize,
    /// This is the size of the database.
    pub bytes: u64,
    /// This is the path of the database.
    pub path: String,
    /// This is the version of the database's schema.
    pub schema: i64,
}

/// A `KindCount` is the number of entries of one kind.
#[derive(Debug)]
pub struct KindCount {
    pub kind: &'static str,
    pub count: usize,
}

fn serialize_kinds<S: serde::Serializer>(kinds: &[KindCount], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(kinds.iter().map(|kind| (kind.kind, kind.count)))
}
